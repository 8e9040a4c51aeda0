//! Runs tests on one device, in this process.

pub(crate) mod command_line;
mod compile;
pub(crate) mod compilers;
mod devices;
mod observe;
pub(crate) mod tools;
mod tracer;
mod triage;

use std::collections::BTreeMap;
use std::ops::Index;
use std::time::Duration;

use compile::Extras;
pub use compile::{Compiled, check_given, preprocessed, profile, unoptimized};
use compilers::Compiler;
pub(crate) use observe::BranchRecord;
pub(crate) use tracer::Tracer;
use triage::LastTest;
pub(crate) use triage::{Blame, Triage};

use crate::backend::reference::{self, Observations, Reference};
use crate::backend::vulkan::{Instance, Vulkan};
use crate::backend::{Backend, Execution, Job};
use crate::device::{self, interface, needs, views};
use crate::formats::Saved;
use crate::module::Module;
use crate::test::{Code, Command, ResourceId, Shader, ShaderId, TargetEnv, Test};
use crate::verify::{verify, verify_printed, verify_text};
use crate::{DeviceInfo, Problem};

/// The API through which a device is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, clap::ValueEnum)]
pub(crate) enum Api {
    /// Vulkan itself.
    #[default]
    Vulkan,
    /// wgpu on Vulkan, with the SPIR-V passed through.
    Wgpu,
}

impl Api {
    pub fn name(self) -> &'static str {
        match self {
            Api::Vulkan => "vulkan",
            Api::Wgpu => "wgpu",
        }
    }
}

/// Which device a session uses, and how it checks.
#[derive(Clone, Debug)]
pub struct SessionOptions {
    pub(crate) api: Api,
    /// An index, part of the name of a device or its driver, or `reference`. `None` prefers a discrete GPU, then an
    /// integrated one.
    pub(crate) device: Option<String>,
    /// Errors of the Khronos validation layer fail a test.
    pub(crate) validate: bool,
    /// shaderproof's own modules must pass `spirv-val` too. By default, whether `SHADERPROOF_SPIRV_VAL` is set.
    pub(crate) spirv_val: bool,
    /// Every source is compiled with `-O`.
    pub(crate) optimize: bool,
    /// No source is optimized, whatever its flags say.
    pub(crate) unoptimized: bool,
    /// Other compilers, to use in place of shaderproof.
    pub(crate) compilers: Vec<Compiler>,
    /// What triage compiles with for a second opinion. An empty list is shaderproof.
    pub(crate) second_compilers: Option<Vec<Compiler>>,
    /// For shaders that name no target of their own.
    pub(crate) target: TargetEnv,
    /// How long to wait for the device.
    pub(crate) timeout: Duration,
    /// Of the reference device.
    pub(crate) subgroup_size: Option<u32>,
    /// The instructions after which the reference device calls a loop endless.
    pub(crate) budget: u64,
    /// Set when the device opens, and kept for triage's run. See [`Session::fills_subgroups_by_version`].
    pub(crate) fills_subgroups_by_version: bool,
    /// Keep the branches that each test takes on the reference device.
    pub(crate) coverage: bool,
    /// The library's failures end with a verdict. A worker leaves that to its runner.
    pub(crate) triages: bool,
}

impl Default for SessionOptions {
    fn default() -> SessionOptions {
        SessionOptions {
            api: Api::default(),
            device: None,
            validate: false,
            spirv_val: std::env::var_os("SHADERPROOF_SPIRV_VAL").is_some(),
            optimize: false,
            unoptimized: false,
            compilers: Vec::new(),
            target: TargetEnv::default(),
            timeout: Duration::from_secs(60),
            second_compilers: None,
            subgroup_size: None,
            budget: reference::Settings::default().budget,
            fills_subgroups_by_version: false,
            coverage: false,
            triages: true,
        }
    }
}

/// The bytes of each resource at the end of a test. Those of a multisampled image are empty.
#[derive(Clone, Debug)]
pub struct ReadBacks(Vec<Vec<u8>>);

impl Index<ResourceId> for ReadBacks {
    type Output = [u8];

    fn index(&self, resource: ResourceId) -> &[u8] {
        &self.0[resource.0]
    }
}

/// What a run of a test has produced, as far as it came.
#[derive(Default)]
struct Progress {
    /// The shader that does not fit its pipeline.
    misfit: Option<ShaderId>,
    modules: Vec<Vec<u32>>,
    needed: needs::Enabled,
    /// What had been read back at a failure.
    outputs: BTreeMap<ResourceId, Vec<u8>>,
}

/// A test that did not pass, with all that is known of its run.
pub(crate) struct Evidence {
    pub test: Test,
    problem: Problem,
    progress: Progress,
}

impl Evidence {
    /// Writes it as a script that runs alone.
    pub fn save(&self, session: &Session, folder: &std::path::Path) -> Result<(), String> {
        let (Evidence { test, problem, progress }, SessionOptions { target, api, .. }) = (self, &session.options);
        let (Progress { modules, needed, outputs, .. }, api) = (progress, api.name());
        let command = |shader| compile::command(shader, &session.options, session.backend.mirrors_y());
        let (commands, device) = (&test.shaders.iter().map(command).collect::<Vec<_>>(), &session.info);
        let includes = |shader: &Shader| matches!(&shader.code, Code::Source(it) if it.text.contains("include"));
        let whole = |shader| includes(shader).then(|| preprocessed(shader, *target)).flatten();
        let preprocessed = &test.shaders.iter().map(whole).collect::<Vec<_>>();
        let saved =
            Saved { test, modules, commands, preprocessed, needed, target: *target, device, api, problem, outputs };
        crate::formats::save(&saved, folder)
    }
}

type ModuleHook = Box<dyn FnMut(&mut Vec<u32>)>;
type Gate = Box<dyn FnMut() -> Result<(), Problem>>;

/// An open device. A crash of the driver takes the process with it; [`run_tests`](crate::run_tests) survives one.
pub struct Session {
    backend: Box<dyn Backend>,
    info: DeviceInfo,
    options: SessionOptions,
    hook: Option<ModuleHook>,
    gate: Option<Gate>,
    evidence: Option<Evidence>,
    last: LastTest,
    observations: Option<Observations>,
    branches: Vec<BranchRecord>,
}

impl Session {
    pub(crate) fn new(options: &SessionOptions) -> Result<Session, String> {
        options.check()?;
        if options.wants_reference() {
            return Ok(Session::on_reference(options));
        }
        let instance = Instance::new(options.validate && options.api == Api::Vulkan)?;
        let info = device::select(&instance.devices, options.device.as_deref())?[0].clone();
        let backend: Box<dyn Backend> = match options.api {
            Api::Vulkan => Box::new(Vulkan::new(instance, info.clone())),
            #[cfg(feature = "wgpu")]
            Api::Wgpu => Box::new(crate::backend::wgpu::Wgpu::new(&instance.devices, &info, options.validate)?),
            #[cfg(not(feature = "wgpu"))]
            Api::Wgpu => return Err("this build of the harness lacks the cargo feature `wgpu`".to_owned()),
        };
        let [least, greatest] = info.subgroup_size_range;
        let fills_subgroups_by_version = options.api == Api::Wgpu && least == greatest;
        Ok(Session::on(backend, info, &SessionOptions { fills_subgroups_by_version, ..options.clone() }))
    }

    fn on_reference(options: &SessionOptions) -> Session {
        let settings = options.reference_settings();
        Session::on(Box::new(Reference::new(settings)), reference::describe(settings.subgroup_size), options)
    }

    fn on(backend: Box<dyn Backend>, info: DeviceInfo, options: &SessionOptions) -> Session {
        let (hook, gate, evidence, last, observations, branches) = Default::default();
        Session { backend, info, options: options.clone(), hook, gate, evidence, last, observations, branches }
    }

    pub(crate) fn is_reference(&self) -> bool {
        self.options.wants_reference()
    }

    /// wgpu has no flag for full subgroups, but SPIR-V 1.6 implies them. It also lets their size vary, so that serves only
    /// on a device with one size.
    pub(crate) fn fills_subgroups_by_version(&self) -> bool {
        self.options.fills_subgroups_by_version
    }

    /// Every Vulkan device of this machine.
    pub(crate) fn devices() -> Result<Vec<DeviceInfo>, String> {
        Ok(Instance::new(false)?.devices.clone())
    }

    pub(crate) fn device(&self) -> &DeviceInfo {
        &self.info
    }

    /// Lets `hook` alter each module that a test is about to run, to plant a fault.
    #[cfg(test)]
    pub(crate) fn set_module_hook(&mut self, hook: impl FnMut(&mut Vec<u32>) + 'static) {
        self.hook = Some(Box::new(hook));
    }

    /// Calls `gate` each time that a test is ready for the device. An error ends the test there.
    pub(crate) fn set_gate(&mut self, gate: impl FnMut() -> Result<(), Problem> + 'static) {
        self.gate = Some(Box::new(gate));
    }

    /// Changes the compilers, and those of triage's second opinion.
    pub(crate) fn set_compilers(&mut self, first: Vec<Compiler>, second: Option<Vec<Compiler>>) {
        (self.options.compilers, self.options.second_compilers) = (first, second);
    }

    /// Compiles or assembles a shader, as running a test would.
    pub(crate) fn compile(&self, shader: &Shader) -> Result<Compiled, Problem> {
        compile::compile(shader, &self.options, Extras::default())
    }

    /// Runs a test, up to the first expectation that does not hold.
    pub(crate) fn play(&mut self, test: &Test) -> Result<(), Problem> {
        self.execute(test, false).map(drop)
    }

    /// As [`Session::play`], and reads every resource back.
    pub(crate) fn play_and_read(&mut self, test: &Test) -> Result<ReadBacks, Problem> {
        self.execute(test, true)
    }

    /// The last test that did not pass.
    pub(crate) fn take_evidence(&mut self) -> Option<Evidence> {
        self.evidence.take()
    }

    fn execute(&mut self, test: &Test, read_back: bool) -> Result<ReadBacks, Problem> {
        let plain = self.options.unoptimized.then(|| unoptimized(test));
        let test = plain.as_ref().unwrap_or(test);
        self.last = LastTest::new(test, &self.options);
        self.observations = None;
        test.check().map_err(Problem::Mistake)?;
        needs::declared(test, &self.info)?;
        self.check_unused(test)?;
        let mut progress = Progress::default();
        let compiled = self.compile_all(test, self.options.coverage, &mut progress.modules);
        let mut outcome = compiled.and_then(|()| self.submit(test, &mut progress, read_back));
        if let Some(test) = progress.misfit.and_then(|shader| compile::without_implied_formats(test, shader))
            // An atomic operation needs its format, and then the first message is the one that helps.
            && test.shaders.iter().all(|shader| self.compile(shader).is_ok())
        {
            return self.execute(&test, read_back);
        }
        outcome = self.observe(test, &progress.modules).map_or(outcome, Err);
        let errors = self.backend.take_errors();
        self.last.is_from_device &= errors.is_empty();
        if let (Some(first), Ok(_) | Err(Problem::Fail(_))) = (errors.first(), &outcome) {
            outcome = Err(Problem::fail(format!("validation error 1 of {}: {first}", errors.len())));
        }
        if let Some(problem) = outcome.as_ref().err().filter(|problem| !matches!(problem, Problem::Skip(_))) {
            self.evidence = Some(Evidence { test: test.clone(), problem: problem.clone(), progress });
        }
        outcome
    }

    /// A shader that no pipeline uses must still compile.
    fn check_unused(&self, test: &Test) -> Result<(), Problem> {
        let mut problems = test.unused_shaders.iter().filter_map(|shader| self.compile(shader).err());
        problems.find(|problem| !matches!(problem, Problem::Skip(_))).map_or(Ok(()), Err)
    }

    fn compile_all(&mut self, test: &Test, lines: bool, modules: &mut Vec<Vec<u32>>) -> Result<(), Problem> {
        let extras = Extras { mirror_y: self.backend.mirrors_y(), lines };
        for shader in &test.shaders {
            let mut words = compile::compile(shader, &self.options, extras)?.words;
            if let Some(hook) = &mut self.hook {
                hook(&mut words);
            }
            modules.push(words);
        }
        Ok(())
    }

    /// Pipelines that do not fit their modules are the test's mistake, unless another compiler made the modules.
    fn blame_test(&self, problem: Problem) -> Problem {
        match problem {
            Problem::Fail(failure) if self.options.compilers.is_empty() => Problem::Mistake(failure.message),
            other => other,
        }
    }

    fn submit(&mut self, test: &Test, progress: &mut Progress, read_back: bool) -> Result<ReadBacks, Problem> {
        let modules = &progress.modules;
        let read = |(shader, words): (&Shader, &Vec<u32>)| {
            Module::read(words)
                .map_err(|cause| Problem::fail(format!("{} is no SPIR-V module: {cause}", compile::title(shader))))
        };
        let modules = &test.shaders.iter().zip(modules).map(read).collect::<Result<Vec<_>, _>>()?;
        let on_device = &*views::with_declared_signs(test, modules);
        interface::check(on_device, modules).map_err(|(shader, cause)| {
            progress.misfit = Some(shader);
            self.blame_test(Problem::fail(format!("{} {cause}", compile::title(&test[shader]))))
        })?;
        let enabled = needs::resolve(on_device, modules, &self.info)?;
        progress.needed = &enabled - &needs::resolve(&Test::default(), &[], &self.info)?;
        let timeout = test.timeout.map_or(self.options.timeout, |own| own.min(self.options.timeout));
        self.gate.as_mut().map_or(Ok(()), |gate| gate())?;
        self.last.is_from_device = true;
        let execution = self.backend.begin(Job { test: on_device, modules, enabled: &enabled, timeout })?;

        let mut player = Player { test, execution, seen: BTreeMap::new() };
        player.play(&test.commands).inspect_err(|_| progress.outputs = std::mem::take(&mut player.seen))?;
        player.execution.finish()?;
        player.read_back(|_| read_back)
    }
}

/// Takes a back end through a test's commands.
struct Player<'a> {
    test: &'a Test,
    execution: Box<dyn Execution + 'a>,
    /// What has been read back since the last command that could change anything.
    seen: BTreeMap<ResourceId, Vec<u8>>,
}

impl Player<'_> {
    fn play(&mut self, commands: &[Command]) -> Result<(), Problem> {
        commands.iter().try_for_each(|command| self.step(command))
    }

    fn read_back(&mut self, is_wanted: impl Fn(ResourceId) -> bool) -> Result<ReadBacks, Problem> {
        let mut all = Vec::new();
        for (id, resource) in (0..).map(ResourceId).zip(&self.test.resources) {
            let is_read = is_wanted(id) && resource.image.is_none_or(|image| image.samples == 1);
            all.push(if is_read { self.execution.read(id)? } else { Vec::new() });
        }
        Ok(ReadBacks(all))
    }

    fn read(&mut self, resources: impl Iterator<Item = ResourceId>) -> Result<(), Problem> {
        for resource in resources {
            if !self.seen.contains_key(&resource) {
                self.seen.insert(resource, self.execution.read(resource)?);
            }
        }
        Ok(())
    }

    fn step(&mut self, command: &Command) -> Result<(), Problem> {
        if !matches!(command, Command::Expect(_)) {
            self.seen.clear();
        }
        match command {
            &Command::Dispatch { pipeline, groups } => self.execution.dispatch(pipeline, groups),
            &Command::Draw { pipeline, draw } => self.execution.draw(pipeline, draw),
            Command::TraceRays { pipeline, tables, size } => self.execution.trace_rays(*pipeline, tables, *size),
            &Command::Clear { target, value } => self.execution.clear(target, value),
            Command::Write { resource, offset, bytes } => self.execution.write(*resource, *offset, bytes),
            &Command::WriteAddress { of, to, offset } => {
                let address = self.execution.address(of)?;
                self.execution.write(to, offset, &address.to_le_bytes())
            }
            &Command::Copy { from, to } => {
                let bytes = self.execution.read(from)?;
                self.execution.write(to, 0, &bytes)
            }
            Command::Expect(expectation) => {
                let other = expectation.check.other();
                self.read([expectation.resource].into_iter().chain(other))?;
                let other = other.map_or(&[][..], |other| &self.seen[&other]);
                verify(self.test, expectation, &self.seen[&expectation.resource], other)
            }
            Command::ExpectText(text) => {
                self.read(text.resources())?;
                verify_text(text, |resource| &self.seen[&resource])
            }
            Command::ExpectPrinted { messages, origin } => verify_printed(origin, messages, &self.execution.printed()?),
            Command::Repeat { count, commands } => (0..*count).try_for_each(|_| self.play(commands)),
        }
    }
}
