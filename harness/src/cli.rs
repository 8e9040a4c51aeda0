//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use libtest_mimic::{Arguments, ColorSetting, FormatSetting};

use crate::report::{self, Outputs};
use crate::runner::{self, DeqpFlags, Plan};
use crate::session::compilers::Compiler;
use crate::test::TargetEnv;
use crate::{Api, Case, Session, SessionOptions, suite};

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
    /// Compare the offsets of a shader's blocks in reflection, in the module, on the device and in OpenGL
    Layout {
        /// The compiler's flags (glslang's, or with -T DXC's), then the shader
        #[arg(required = true, value_name = "FLAGS_AND_SHADER", allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
        #[command(flatten)]
        device: DeviceFlags,
    },
    /// Run two shaders on the same seeded inputs and compare their outputs
    Diff(crate::diff::command::DiffFlags),
    /// List the Vulkan devices
    Devices {
        /// Also list the features and extensions of each
        #[arg(short, long)]
        verbose: bool,
    },
    /// Merge the JSON files of several runs or shards
    Report {
        /// Files that --json wrote
        #[arg(required = true, value_name = "JSON")]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
    },
}

#[derive(Parser)]
struct Filtered {
    /// Run only the tests whose names hold this text
    filter: Option<String>,
    #[command(flatten)]
    flags: RunFlags,
}

/// The flags that choose and set up a device.
#[derive(Args)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceFlags {
    /// An index, part of the name of a device or its driver, or `all`
    #[arg(long)]
    device: Option<String>,
    /// The API to use it through
    #[arg(long, value_enum, default_value_t)]
    api: Api,
    /// Fail a test on any error of the Khronos validation layer
    #[arg(long)]
    validate: bool,
    /// The time that one test may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
}

#[derive(Args)]
struct RunFlags {
    #[command(flatten)]
    device: DeviceFlags,
    /// The target of shaders that name none, such as vulkan1.2 or spv1.3
    #[arg(long, value_name = "ENV", default_value = "vulkan1.0", help_heading = "Compiling")]
    target_env: TargetEnv,
    /// Compile every shader with the optimizer on
    #[arg(short = 'O', long, help_heading = "Compiling")]
    optimize: bool,
    /// Compile with glslang, glslc or dxc instead, and skip the languages that none of them takes
    #[arg(long, value_name = "NAME[=PROGRAM]", help_heading = "Compiling")]
    compiler: Vec<Compiler>,
    /// Check every compiled module with spirv-val
    #[arg(long, help_heading = "Compiling")]
    spirv_val: bool,
    #[command(flatten)]
    outputs: Outputs,
    /// Known failures, besides those in expected/drivers
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Save each failing test in this folder, as files that run alone
    #[arg(long, value_name = "FOLDER")]
    save_failures: Option<PathBuf>,
    #[command(flatten)]
    libtest: LibtestFlags,
    /// Run only every Nth test, starting with the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
    #[command(flatten)]
    deqp: DeqpFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Selection and output, as in libtest")]
struct LibtestFlags {
    /// List the tests
    #[arg(long)]
    list: bool,
    /// A filter must be the whole name
    #[arg(long)]
    exact: bool,
    /// Leave out the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// The number of workers for each device [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    test_threads: Option<std::num::NonZeroUsize>,
    /// Print a character for each test
    #[arg(short, long)]
    quiet: bool,
    /// Print results in this form, and no progress bar
    #[arg(long, value_enum)]
    format: Option<FormatSetting>,
    /// When to print in colour
    #[arg(long, value_enum, value_name = "WHEN")]
    color: Option<ColorSetting>,
    /// Print results to this file
    #[arg(long, value_name = "FILE")]
    logfile: Option<String>,
    #[arg(long, hide = true)]
    ignored: bool,
    /// libtest's switches that change nothing here.
    #[arg(long = "nocapture", hide = true, action = clap::ArgAction::Count)]
    #[arg(aliases = ["no-capture", "show-output", "include-ignored", "test"])]
    _unused: u8,
    #[arg(short = 'Z', hide = true)]
    _unstable: Option<String>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| "expected a positive number of seconds".to_owned())
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    match text.split_once('/').map(|(index, count)| (index.parse::<usize>(), count.parse())) {
        Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok((index - 1, count)),
        _ => Err("expected a shard and the number of shards, from 1, such as 2/4".to_owned()),
    }
}

impl DeviceFlags {
    pub(crate) fn options(self) -> SessionOptions {
        let DeviceFlags { device, api, validate, timeout } = self;
        SessionOptions { api, device, validate, timeout, ..SessionOptions::default() }
    }
}

impl RunFlags {
    fn plan(self, filter: Option<String>) -> Plan {
        let mut session = SessionOptions { optimize: self.optimize, target: self.target_env, ..self.device.options() };
        session.spirv_val |= self.spirv_val;
        session.compilers = self.compiler;
        let LibtestFlags { list, exact, skip, test_threads, quiet, format, color, logfile, ignored, .. } = self.libtest;
        let test_threads = test_threads.map(Into::into);
        Plan {
            session,
            libtest: Arguments {
                list,
                exact,
                skip,
                test_threads,
                quiet,
                format,
                color,
                logfile,
                ignored,
                filter,
                ..Arguments::default()
            },
            shard: self.shard,
            baselines: self.baseline,
            outputs: self.outputs,
            save_failures: self.save_failures,
            deqp: self.deqp,
            may_be_empty: false,
        }
    }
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
        Command::Run { paths, filter, folder, flags } => enter(folder)
            .and_then(|()| Case::find_scripts(paths))
            .and_then(|cases| runner::run(cases, flags.plan(filter))),
        Command::Conformance(Filtered { filter, flags }) => runner::run(suite::cases(), flags.plan(filter)),
        Command::Layout { arguments, device } => return crate::layout::command(&device.options(), &arguments),
        Command::Diff(flags) => return crate::diff::command::command(flags),
        Command::Devices { verbose } => list_devices(verbose),
        Command::Report { inputs, outputs } => report::merge(&inputs, outputs),
    })
}

/// Runs `cases` as the `main` of a test target with `harness = false`, for `cargo test` and cargo-nextest. It takes
/// the flags of `shaderproof-harness conformance`.
///
/// Each worker is the same program started again, so all that comes before this call must be cheap and repeatable.
pub fn run_tests(cases: Vec<Case>) -> ExitCode {
    let Filtered { filter, flags } = Filtered::parse();
    // Cargo hands its filter to every test target, and nextest starts a process for each test.
    let may_be_empty = filter.is_some() || !flags.libtest.skip.is_empty();
    exit_code(runner::run(cases, Plan { may_be_empty, ..flags.plan(filter) }))
}

fn list_devices(verbose: bool) -> Result<bool, String> {
    for device in Session::devices()? {
        let ([major, minor, patch], kind) = (device.vulkan, format!("{:?}", device.kind).replace('_', " "));
        println!("{}: {}", device.index, device.name);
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
    Ok(true)
}
