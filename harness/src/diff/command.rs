//! The `diff` command. Each comparison runs in a process of its own, since a driver may crash or hang on seeded input.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::{eprintln, println};
use shaderproof::{DebugInfo, Source, Stage};
use walkdir::WalkDir;

use super::{Settings, Side, Verdict, compare};
use crate::session::compilers::{Compiler, Refusal};
use crate::session::tools;
use crate::test::Dialect;
use crate::{Session, SessionOptions, formats, layout};

/// Set in a child process, to the one shader that it compares, or empty for the pair on the command line.
const CHILD: &str = "SHADERPROOF_DIFF_SHADER";
const STATUSES: [&str; 3] = ["equal", "different", "inconclusive"];

pub struct Job {
    pub paths: Vec<PathBuf>,
    pub against: Vec<Compiler>,
    /// For the compilers.
    pub flags: Vec<String>,
    pub allow_inconclusive: bool,
    pub settings: Settings,
    pub session: SessionOptions,
}

/// A module to compare.
struct Loaded {
    name: String,
    words: Vec<u32>,
    /// The same with line numbers, if shaderproof compiled it.
    lined: Option<Vec<u32>>,
}

impl Loaded {
    fn side(&self, session: usize) -> Side<'_> {
        Side { name: &self.name, words: &self.words, lined: self.lined.as_deref(), session }
    }
}

/// The stage that a suffix of a file's name stands for, if shaders of that stage can be compared.
fn comparable_stage(path: &Path) -> Option<Stage> {
    let name = path.file_name()?.to_string_lossy();
    let mut stages = name.split('.').skip(1).filter_map(Stage::from_suffix);
    stages.find(|stage| matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute))
}

impl Job {
    /// The status is 0 for equal, 1 for different, and 2 for inconclusive or a mistake.
    pub fn run(&self) -> ExitCode {
        match std::env::var_os(CHILD) {
            Some(shader) if shader.is_empty() => self.answer(&self.paths),
            Some(shader) => self.answer(&[shader.into()]),
            None => {}
        }
        let outcome = match (self.against.len(), self.paths.len(), self.on_all_devices()) {
            (1.., _, true) => Err("--against needs one device".to_owned()),
            (1.., ..) => Compiler::describe_all(&self.against).and(self.session.devices()).and_then(|_| self.survey()),
            (0, 1, true) | (0, 2, false) => {
                let (status, text) = self.isolated(Path::new(""));
                println!("{text}");
                Ok(status)
            }
            _ => Err("give two shaders, or one with `--device all`, or any number with --against".to_owned()),
        };
        ExitCode::from(outcome.inspect_err(|message| eprintln!("error: {message}")).unwrap_or(2) as u8)
    }

    fn on_all_devices(&self) -> bool {
        self.session.device.as_deref() == Some("all")
    }

    /// Compares every shader under the paths.
    fn survey(&self) -> Result<usize, String> {
        let mut shaders = Vec::new();
        for entry in self.paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name()) {
            if entry
                .as_ref()
                .map_or_else(|error| error.path(), |entry| Some(entry.path()))
                .is_some_and(formats::is_litter)
            {
                continue;
            }
            let entry = entry.map_err(|error| error.to_string())?;
            if !entry.file_type().is_dir() && (entry.depth() == 0 || comparable_stage(entry.path()).is_some()) {
                shaders.push(entry.into_path());
            }
        }
        let (queue, counts) = (Mutex::new(shaders.iter()), Mutex::new([0; 3]));
        let work = || {
            while let Some(shader) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                let (status, text) = self.isolated(shader);
                println!("{}: {text}", shader.display());
                _ = counts.lock().map(|mut counts| counts[status] += 1);
            }
        };
        std::thread::scope(|scope| {
            (0..std::thread::available_parallelism().map_or(1, Into::into)).for_each(|_| _ = scope.spawn(work))
        });
        let [equal, different, inconclusive] = counts.into_inner().unwrap_or_default();
        println!("diff: {equal} equal, {different} different, {inconclusive} inconclusive");
        Ok(if different > 0 {
            1
        } else if equal > 0 && (inconclusive == 0 || self.allow_inconclusive) {
            0
        } else {
            2
        })
    }

    /// Runs this program again for one comparison, and gives its status and text.
    fn isolated(&self, shader: &Path) -> (usize, String) {
        let run = || -> std::io::Result<String> {
            let mut command = Command::new(std::env::current_exe()?);
            let mut child = command
                .args(std::env::args_os().skip(1))
                .env(CHILD, shader)
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .spawn()?;
            let (mut text, mut stdout, start) = (String::new(), child.stdout.take(), Instant::now());
            std::thread::scope(|scope| {
                let reader = scope.spawn(|| stdout.as_mut().map(|stdout| stdout.read_to_string(&mut text)));
                // The child reports a shader that runs too long; this is for a driver that hangs elsewhere.
                while !reader.is_finished() && start.elapsed() < self.session.timeout.saturating_mul(2) {
                    std::thread::sleep(Duration::from_millis(5));
                }
                _ = child.kill();
            });
            let status = child.wait()?;
            let cause = if start.elapsed() >= self.session.timeout {
                "it timed out".to_owned()
            } else {
                format!("the driver crashed ({status})")
            };
            Ok(if text.is_empty() { Verdict::Inconclusive(cause).to_string() } else { text })
        };
        let text =
            run().unwrap_or_else(|error| Verdict::Inconclusive(format!("cannot start a worker: {error}")).to_string());
        (STATUSES.iter().position(|status| text.starts_with(status)).unwrap_or(2), text.trim_end().to_owned())
    }

    /// Prints the verdict and ends the process, without waiting for a device that may still be busy.
    fn answer(&self, paths: &[PathBuf]) -> ! {
        let mut sessions = Vec::new();
        println!("{}", self.decide(paths, &mut sessions).unwrap_or_else(Verdict::Inconclusive));
        std::process::exit(0)
    }

    fn decide(&self, paths: &[PathBuf], sessions: &mut Vec<Session>) -> Result<Verdict, String> {
        let first = paths.first().ok_or("there is no shader")?;
        let modules = match (self.against.is_empty(), paths.get(1)) {
            (false, _) => {
                let theirs = self.compile_elsewhere(first)?;
                match self.load(first) {
                    Ok(ours) => [Loaded { name: "shaderproof".to_owned(), ..ours }, theirs],
                    Err(cause) => return Ok(Verdict::Different(format!("only {} compiles it\n{cause}", theirs.name))),
                }
            }
            (true, Some(second)) => [self.load(first)?, self.load(second)?],
            (true, None) => return self.across_devices(&self.load(first)?, sessions),
        };
        sessions.push(Session::new(&self.session)?);
        Ok(compare(sessions, modules.each_ref().map(|module| module.side(0)), self.settings))
    }

    /// Compares each other device with the first. A difference outweighs an inconclusive run.
    fn across_devices(&self, module: &Loaded, sessions: &mut Vec<Session>) -> Result<Verdict, String> {
        let mut names = Vec::new();
        for device in Session::devices()? {
            sessions.push(Session::new(&SessionOptions {
                device: Some(device.index.to_string()),
                ..self.session.clone()
            })?);
            names.push(format!("device {} ({})", device.index, device.driver_label()));
        }
        let side = |session: usize| Side { name: &names[session], ..module.side(session) };
        let verdicts = (1..names.len()).map(|other| compare(sessions, [side(0), side(other)], self.settings));
        let weight = |verdict: &Verdict| match verdict {
            Verdict::Different(_) => 0,
            Verdict::Inconclusive(_) => 1,
            Verdict::Equal(_) => 2,
        };
        verdicts.min_by_key(weight).ok_or_else(|| "there is only one device".to_owned())
    }

    /// A shader's language, and all the flags that compile it. Numbers are assigned where the source has none, since
    /// only running the shader matters here.
    fn flags_for(&self, path: &Path) -> (Dialect, Vec<String>) {
        let has = |prefix: &str| self.flags.iter().any(|flag| flag.starts_with(prefix));
        let is_hlsl = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("hlsl"));
        let stage = comparable_stage(path);
        let (dialect, mut defaults) = match stage {
            _ if has("-T") => (Dialect::Hlsl, "-spirv".to_owned()),
            Some(stage) if is_hlsl && Compiler::choose(&self.against, Dialect::Hlsl).is_ok() => {
                (Dialect::Hlsl, format!("-spirv -T {}_6_6", crate::session::profile(stage)))
            }
            _ if is_hlsl && has("-e") => (Dialect::GlslangHlsl, "-V --amb --aml -D".to_owned()),
            _ if is_hlsl => (Dialect::GlslangHlsl, "-V --amb --aml -D -e main".to_owned()),
            _ => (Dialect::Glsl, "-V --amb --aml".to_owned()),
        };
        // glslc knows no stage by a name such as `blur.frag.hlsl`.
        if let Some(stage) = stage.filter(|_| dialect != Dialect::Hlsl && !has("-S")) {
            defaults += &format!(" -S {}", stage.suffix());
        }
        (dialect, defaults.split(' ').map(str::to_owned).chain(self.flags.iter().cloned()).collect())
    }

    fn load(&self, path: &Path) -> Result<Loaded, String> {
        let (name, bytes) = (path.display().to_string(), formats::read_file(path)?);
        if path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("spv")) {
            return Ok(Loaded { name, words: formats::words(&bytes)?, lined: None });
        }
        let compile = |debug_info: Option<DebugInfo>| {
            let mut options = layout::compiler_options(&self.flags_for(path).1)?;
            debug_info.into_iter().for_each(|level| _ = options.set_debug_info(level));
            shaderproof::compile(Source::new(&name, bytes.clone()), &options).map(|artifact| artifact.words().to_vec())
        };
        let words = compile(None).map_err(|error| format!("{name} does not compile:\n{error}"))?;
        Ok(Loaded { lined: compile(Some(DebugInfo::Lines)).ok(), name, words })
    }

    /// The module of the other compiler that takes a shader.
    fn compile_elsewhere(&self, shader: &Path) -> Result<Loaded, String> {
        let (dialect, flags) = self.flags_for(shader);
        let compiler = Compiler::choose(&self.against, dialect)?;
        let words = compiler.compile_file(shader, &flags, self.session.timeout).map_err(|refusal| match refusal {
            Refusal::Unsupported(reason) => reason,
            Refusal::Failed(message) => format!("{compiler} does not compile it:\n{message}"),
        })?;
        match tools::objection(&words) {
            Some(cause) => Err(format!("{compiler}'s module is invalid:\n{cause}")),
            None => Ok(Loaded { name: compiler.to_string(), words, lined: None }),
        }
    }
}
