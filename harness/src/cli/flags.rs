//! The flags of the commands that use a device.

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::report::{Outputs, Shard};
use crate::runner::{ConsoleFlags, DeqpFlags, RunOptions, Selection};
use crate::session::compilers::{Choice, Compiler};
use crate::test::TargetEnv;
use crate::{Api, SessionOptions, diff, fuzz};

/// The flags that choose and set up a device.
#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceFlags {
    /// An index, part of the name of a device or its driver, `all`, or `reference` for the interpreter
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
    /// The size of the reference device's subgroups, from 4 to 128 [default: 32]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// The instructions of one workgroup after which the reference device calls a loop endless
    #[arg(long, value_name = "N", default_value_t = SessionOptions::default().budget)]
    instruction_budget: u64,
}

#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    compiling: CompileFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    running: ScheduleFlags,
    #[command(flatten)]
    outputs: Outputs,
    /// Save each failing test in this folder, as files that run alone
    #[arg(long, value_name = "FOLDER", help_heading = "Reports")]
    save_failures: Option<PathBuf>,
    /// Report the branches that each test takes on the reference device
    #[arg(long, help_heading = "Reports")]
    coverage: bool,
    #[command(flatten)]
    console: ConsoleFlags,
    #[command(flatten)]
    deqp: DeqpFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Compiling")]
struct CompileFlags {
    /// The target of shaders that name none, such as vulkan1.2 or spv1.3
    #[arg(long, value_name = "ENV", default_value = "vulkan1.0")]
    target_env: TargetEnv,
    /// Compile every shader with the optimizer on
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Compile with glslang, glslc or dxc instead; a test in a language that none of the named ones takes is a skip.
    /// A second one for a language, or any after `shaderproof`, gives triage a second opinion
    #[arg(long, value_name = "NAME[=PROGRAM]")]
    compiler: Vec<Choice>,
    /// Check shaderproof's modules with spirv-val too
    #[arg(long)]
    spirv_val: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
struct SelectionFlags {
    /// List the tests
    #[arg(long)]
    list: bool,
    /// A filter must be the whole name
    #[arg(long)]
    exact: bool,
    /// Leave out the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Run only every Nth test, starting with the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[arg(long, hide = true)]
    ignored: bool,
    /// libtest's switches that change nothing here.
    #[arg(long = "nocapture", hide = true, action = clap::ArgAction::Count)]
    #[arg(aliases = ["no-capture", "show-output", "include-ignored", "test"])]
    _unused: u8,
    #[arg(short = 'Z', hide = true)]
    _unstable: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
struct ScheduleFlags {
    /// The number of tests that run at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    test_threads: Option<NonZeroUsize>,
    /// Run a failing test again, up to N times; another outcome makes it a flake, which still fails the run
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "cases")]
    retries: usize,
    /// Keep the results in this --json file, and run only the tests that it lacks
    #[arg(long, value_name = "FILE", conflicts_with = "cases")]
    resume: Option<PathBuf>,
    /// Known failures, besides the built-in ones and those in expected/drivers
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Leave out the built-in known failures, and those in expected/drivers
    #[arg(long)]
    no_default_baselines: bool,
}

#[derive(Args)]
pub struct FuzzFlags {
    /// Run only the tests whose names hold this text, or the one test of this name
    filter: Option<String>,
    /// How long to look for faults [default: 60, unless --programs is given]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Stop after this many programs, counted over all shards
    #[arg(long, value_name = "N")]
    programs: Option<u64>,
    /// Chooses other programs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Args)]
pub struct DiffFlags {
    /// Two shaders or .spv files; with --against, shaders and folders; with `--device all`, one shader
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compile each shader with glslang, glslc or dxc too; any other name is a program that takes glslang's flags
    #[arg(long, value_name = "NAME[=PROGRAM]", value_parser = compiler_or_program)]
    against: Vec<Compiler>,
    /// Chooses other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The share of the larger value by which floats may differ, beyond their rounding
    #[arg(long, default_value_t = 1e-4, value_parser = not_negative)]
    tolerance: f64,
    /// How long to search for a difference, as a multiple of the usual
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = not_negative)]
    effort: f64,
    /// With --against, give status 0 although some shaders are inconclusive
    #[arg(long, requires = "against")]
    allow_inconclusive: bool,
    /// The least number of workgroups to dispatch for a compute shader
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=65535))]
    groups: u32,
    /// Compiler flags: glslang's, or with -T DXC's
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
    #[command(flatten)]
    device: DeviceFlags,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| "expected a positive number of seconds".to_owned())
}

fn not_negative(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "expected a number that is not negative".to_owned())
}

fn compiler_or_program(text: &str) -> Result<Compiler, Infallible> {
    Ok(text.parse().unwrap_or_else(|_| Compiler::like_glslang(text)))
}

impl DeviceFlags {
    pub fn options(self) -> SessionOptions {
        let DeviceFlags { device, api, validate, timeout, subgroup_size, instruction_budget: budget } = self;
        SessionOptions { api, device, validate, timeout, subgroup_size, budget, ..SessionOptions::default() }
    }
}

impl RunFlags {
    pub fn options(self, filter: Option<String>) -> RunOptions {
        let CompileFlags { target_env: target, optimize, compiler, spirv_val } = self.compiling;
        let ((compilers, second_compilers), coverage) = (Choice::split(compiler), self.coverage);
        let mut session =
            SessionOptions { optimize, target, compilers, second_compilers, coverage, ..self.device.options() };
        session.spirv_val |= spirv_val;
        let SelectionFlags { list, exact, skip, shard, ignored: only_ignored, .. } = self.selection;
        RunOptions {
            session,
            selection: Selection { filter, skip, exact, only_ignored, shard },
            console: self.console,
            list,
            workers: self.running.test_threads,
            retries: self.running.retries,
            outputs: Outputs { json: self.outputs.json.or(self.running.resume.clone()), ..self.outputs },
            resume: self.running.resume,
            baselines: self.running.baseline,
            default_baselines: !self.running.no_default_baselines,
            save_failures: self.save_failures,
            deqp: self.deqp,
            may_be_empty: false,
        }
    }
}

impl FuzzFlags {
    pub fn job(self) -> fuzz::Job {
        let FuzzFlags { filter, seconds, programs, seed, flags } = self;
        let time = seconds.or(programs.is_none().then_some(Duration::from_secs(60)));
        fuzz::Job { compilers: flags.compiling.compiler.clone(), run: flags.options(filter), seed, time, programs }
    }
}

impl DiffFlags {
    pub fn job(self) -> diff::command::Job {
        let DiffFlags { paths, against, seed, tolerance, effort, allow_inconclusive, groups, device, flags } = self;
        let session = device.options();
        let settings = diff::Settings { seed, tolerance, groups, effort, ..diff::Settings::for_session(&session) };
        diff::command::Job { paths, against, flags, allow_inconclusive, settings, session }
    }
}
