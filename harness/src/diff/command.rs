//! The `diff` command. Each comparison runs in a process of its own, since a driver may crash or hang on seeded input.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use shaderproof::{Source, Stage};
use walkdir::WalkDir;

use super::{Settings, Side, Verdict, compare};
use crate::cli::DeviceFlags;
use crate::{Session, SessionOptions, formats, layout};

/// Set in a child process, to the one shader that it compares, or empty for the pair on the command line.
const CHILD: &str = "SHADERPROOF_DIFF_SHADER";
const STATUSES: [&str; 3] = ["equal", "different", "inconclusive"];

#[derive(clap::Args)]
pub struct DiffFlags {
    /// Two shaders or .spv files; with --against, shaders and folders; with `--device all`, one shader
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compile each shader with this program too, which takes glslang's flags
    #[arg(long, value_name = "PROGRAM")]
    against: Option<PathBuf>,
    /// Chooses other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The share of the larger value, or of 1, by which floats may differ
    #[arg(long, default_value_t = 1e-4)]
    tolerance: f64,
    /// The workgroups to dispatch for a compute shader
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=65535))]
    groups: u32,
    #[command(flatten)]
    device: DeviceFlags,
    /// Compiler flags: glslang's, or with -T DXC's
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

struct Job {
    against: Option<PathBuf>,
    flags: Vec<String>,
    settings: Settings,
    session: SessionOptions,
}

/// The status is 0 for equal, 1 for different, and 2 for inconclusive or a mistake.
pub fn command(flags: DiffFlags) -> ExitCode {
    let DiffFlags { paths, against, seed, tolerance, groups, device, flags } = flags;
    let job = Job { against, flags, settings: Settings { seed, tolerance, groups }, session: device.options() };
    if let Some(shader) = std::env::var_os(CHILD) {
        let paths = if shader.is_empty() { paths } else { vec![shader.into()] };
        job.answer(&paths);
    }
    let outcome = match (&job.against, paths.len(), job.on_all_devices()) {
        (Some(_), _, true) => Err("--against needs one device".to_owned()),
        (Some(_), ..) => Session::devices().and_then(|_| job.survey(&paths)),
        (None, 1, true) | (None, 2, false) => {
            let (status, text) = job.isolated(Path::new(""));
            println!("{text}");
            Ok(status)
        }
        _ => Err("give two shaders, or one with `--device all`, or any number with --against".to_owned()),
    };
    ExitCode::from(outcome.inspect_err(|message| eprintln!("error: {message}")).unwrap_or(2) as u8)
}

impl Job {
    fn on_all_devices(&self) -> bool {
        self.session.device.as_deref() == Some("all")
    }

    /// Compares every shader under `paths`. Inconclusive ones decide the status only if all are.
    fn survey(&self, paths: &[PathBuf]) -> Result<usize, String> {
        let mut shaders = Vec::new();
        for entry in paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name()) {
            let entry = entry.map_err(|error| error.to_string())?;
            let suffixes: Vec<_> =
                entry.file_name().to_string_lossy().split('.').skip(1).map(Stage::from_suffix).collect();
            let is_comparable =
                suffixes.iter().any(|stage| matches!(stage, Some(Stage::Vertex | Stage::Fragment | Stage::Compute)));
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_comparable) {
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
        } else if equal > 0 {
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
        let modules = match (&self.against, paths.get(1)) {
            (Some(program), _) => {
                let theirs = (program.display().to_string(), self.compile_with(program, first)?);
                match self.load(first) {
                    Ok(ours) => [("shaderproof".to_owned(), ours), theirs],
                    Err(cause) => return Ok(Verdict::Different(format!("only {} compiles it\n{cause}", theirs.0))),
                }
            }
            (None, Some(second)) => {
                [(first.display().to_string(), self.load(first)?), (second.display().to_string(), self.load(second)?)]
            }
            (None, None) => return self.across_devices(&self.load(first)?, sessions),
        };
        sessions.push(Session::new(&self.session)?);
        Ok(compare(sessions, modules.each_ref().map(|(name, words)| Side { name, words, session: 0 }), self.settings))
    }

    /// Compares each other device with the first. A difference outweighs an inconclusive run.
    fn across_devices(&self, words: &[u32], sessions: &mut Vec<Session>) -> Result<Verdict, String> {
        let mut names = Vec::new();
        for device in Session::devices()? {
            sessions.push(Session::new(&SessionOptions {
                device: Some(device.index.to_string()),
                ..self.session.clone()
            })?);
            names.push(format!("device {} ({})", device.index, device.driver_label()));
        }
        let side = |session: usize| Side { name: &names[session], words, session };
        let verdicts = (1..names.len()).map(|other| compare(sessions, [side(0), side(other)], self.settings));
        let weight = |verdict: &Verdict| match verdict {
            Verdict::Different(_) => 0,
            Verdict::Inconclusive(_) => 1,
            Verdict::Equal(_) => 2,
        };
        verdicts.min_by_key(weight).ok_or_else(|| "there is only one device".to_owned())
    }

    /// Numbers are assigned where the source has none, since only running the shader matters here.
    fn flags_for(&self, path: &Path) -> Vec<String> {
        let has = |prefix: &str| self.flags.iter().any(|flag| flag.starts_with(prefix));
        let is_hlsl = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("hlsl"));
        let defaults: &[&str] = match () {
            () if has("-T") => &[],
            () if is_hlsl && !has("-e") => &["--amb", "--aml", "-D", "-e", "main"],
            () => &["--amb", "--aml"],
        };
        defaults.iter().map(|&flag| flag.to_owned()).chain(self.flags.iter().cloned()).collect()
    }

    fn load(&self, path: &Path) -> Result<Vec<u32>, String> {
        let bytes = formats::read_file(path)?;
        if path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("spv")) {
            return formats::words(&bytes);
        }
        let options = layout::compiler_options(&self.flags_for(path));
        let artifact =
            options.and_then(|options| shaderproof::compile(Source::new(path.to_string_lossy(), bytes), &options));
        artifact
            .map(|artifact| artifact.words().to_vec())
            .map_err(|error| format!("{} does not compile:\n{error}", path.display()))
    }

    fn compile_with(&self, program: &Path, shader: &Path) -> Result<Vec<u32>, String> {
        let cannot = |error| format!("cannot run {}: {error}", program.display());
        let folder = tempfile::tempdir().map_err(cannot)?;
        let module = folder.path().join("module.spv");
        let output = Command::new(program)
            .arg("-V")
            .args(self.flags_for(shader))
            .arg(shader)
            .arg("-o")
            .arg(&module)
            .output()
            .map_err(cannot)?;
        if !output.status.success() {
            return Err(format!("{} does not compile it", program.display()));
        }
        let words = self.load(&module)?;
        match crate::session::tools::validate(&words, &[]) {
            Err(crate::session::tools::ToolError::Refused(_)) => {
                Err(format!("{}'s module is invalid", program.display()))
            }
            _ => Ok(words),
        }
    }
}
