//! The command line.

mod flags;
mod reduce;

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, println};
use clap::{Parser, Subcommand};
use flags::{DeviceFlags, DiffFlags, FuzzFlags, RunFlags};

use self::reduce::ReduceFlags;
use crate::device::REFERENCE;
use crate::report::{self, Outputs};
use crate::runner::{self, Format};
use crate::{Case, Session, SessionOptions, suite};

/// Runs shader tests on Vulkan devices and checks what they compute.
#[derive(Parser)]
#[command(name = "shaderproof-harness", version)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run AmberScript, VkScript and offload-test-suite files
    Run {
        /// Scripts, and folders to search for them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Run only the tests whose names hold this text
        #[arg(long, value_name = "TEXT")]
        filter: Option<String>,
        /// Change to this folder first
        #[arg(short = 'C', value_name = "FOLDER")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Run the generated tests against their reference models
    Conformance(Filtered),
    /// Run random programs against an evaluator, and reduce those that fail
    Fuzz(FuzzFlags),
    /// Compare the offsets of a shader's blocks in reflection, in the module, on the device and in OpenGL
    Layout {
        /// The compiler's flags (glslang's, or with -T DXC's), then the shader; or a SPIR-V module alone
        #[arg(required = true, value_name = "FLAGS_AND_SHADER", allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
        #[command(flatten)]
        device: DeviceFlags,
    },
    /// Run two shaders on the same seeded inputs and compare their outputs
    Diff(DiffFlags),
    /// Make saved failures as small as they can be while they still fail in the same way
    Reduce(ReduceFlags),
    /// List the Vulkan devices, and the reference device
    Devices {
        /// Also list the features and extensions of each
        #[arg(short, long)]
        verbose: bool,
    },
    /// Merge the JSON files of several runs or shards, and check that nothing is missing
    Report {
        /// Files that --json wrote
        #[arg(required = true, value_name = "JSON")]
        inputs: Vec<PathBuf>,
        /// Accept a device that has only some shards of a run, as when they are samples
        #[arg(long)]
        allow_missing_shards: bool,
        #[command(flatten)]
        outputs: Outputs,
    },
    /// List what changed between two runs, and fail unless nothing became worse
    Compare {
        /// The earlier run's --json file
        old: PathBuf,
        /// The later run's
        new: PathBuf,
    },
    /// Write the failures in some results as a list for --baseline
    Baseline {
        /// Files that --json wrote
        #[arg(required = true, value_name = "JSON")]
        inputs: Vec<PathBuf>,
        /// The id of a device in the results, or a part of it, if they have several
        #[arg(long, value_name = "TEXT")]
        device: Option<String>,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(Parser)]
struct Filtered {
    /// Run only the tests whose names hold this text
    filter: Option<String>,
    #[command(flatten)]
    flags: RunFlags,
}

/// A worker starts in the folder that its runner has entered.
fn enter(folder: Option<PathBuf>) -> Result<(), String> {
    let Some(folder) = folder.filter(|_| runner::assigned_device().is_none()) else { return Ok(()) };
    std::env::set_current_dir(&folder).map_err(|error| format!("cannot enter {}: {error}", folder.display()))
}

fn exit_code(outcome: Result<bool, String>) -> ExitCode {
    let success = outcome.inspect_err(|message| eprintln!("error: {message}"));
    if success == Ok(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The program `shaderproof-harness`.
pub fn main() -> ExitCode {
    exit_code(match Program::parse().command {
        Command::Run { paths, filter, folder, flags } => {
            let options = flags.options(filter);
            enter(folder)
                .and_then(|()| Case::find_scripts(paths, options.save_failures.as_deref()))
                .and_then(|cases| runner::run(&cases, options))
        }
        Command::Conformance(Filtered { filter, flags }) => runner::run(&suite::cases(), flags.options(filter)),
        Command::Fuzz(flags) => flags.job().run(),
        Command::Layout { arguments, device } => return crate::layout::command(&device.options(), &arguments),
        Command::Diff(flags) => return flags.job().run(),
        Command::Reduce(flags) => flags.job().run(),
        Command::Devices { verbose } => list_devices(verbose),
        Command::Report { inputs, allow_missing_shards, outputs } => {
            report::merge(&inputs, &outputs, allow_missing_shards)
        }
        Command::Compare { old, new } => report::compare(&old, &new),
        Command::Baseline { inputs, device, output } => {
            runner::write_baseline(&inputs, device.as_deref(), output.as_deref())
        }
    })
}

/// Runs `cases` as the `main` of a test target with `harness = false`, for `cargo test` and cargo-nextest. It takes
/// the flags of `shaderproof-harness conformance`, and prints as libtest does.
///
/// Each worker is the same program started again, so all that comes before this call must be cheap and repeatable.
pub fn run_tests(cases: Vec<Case>) -> ExitCode {
    let Filtered { filter, flags } = Filtered::parse();
    let mut options = flags.options(filter);
    // Cargo hands its filter to every test target, and nextest starts a process for each test.
    options.may_be_empty = options.selection.filter.is_some() || !options.selection.skip.is_empty();
    options.console.format.get_or_insert(Format::Pretty);
    exit_code(runner::run(&cases, options))
}

fn list_devices(verbose: bool) -> Result<bool, String> {
    let vulkan = Session::devices();
    let reference = SessionOptions::new().with_device(REFERENCE).devices()?;
    for device in vulkan.iter().flatten().chain(&reference) {
        let ([major, minor, patch], kind) = (device.vulkan, format!("{:?}", device.kind).replace('_', " "));
        println!("{}: {}", device.selector(), device.name);
        println!(
            "   driver {}, Vulkan {major}.{minor}.{patch}, {kind}, subgroups of {}",
            device.driver_label(),
            device.subgroup_size
        );
        if verbose {
            let names = device.features.iter().copied().chain(device.extensions.iter().map(String::as_str));
            names.for_each(|name| println!("   {name}"));
        }
    }
    vulkan.map(|_| true)
}
