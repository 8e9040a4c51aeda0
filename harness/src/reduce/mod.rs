//! Makes a saved failure as small as it can be while it stays the same failure.
//!
//! A [`saved`] test gets its sources back. The [`reducer`] offers smaller versions of its [`script`], and of each
//! [`source`] or [`module`]. The [`judge`] asks each [`opinion`] of the reference device, and then the [`bench`].

mod bench;
pub mod command;
mod expected;
mod judge;
mod module;
mod opinion;
mod reducer;
mod saved;
mod script;
mod source;

use std::path::Path;
use std::time::{Duration, Instant};

use self::bench::Bench;
use self::judge::Judge;
use self::reducer::Reducer;
use self::saved::{Notes, SCRIPT, Saved};
use crate::formats::{read_file, words};
use crate::report::{Symptom, write_file};
use crate::session::compilers::Compiler;
use crate::test::{Code, Dialect, Shader, Test};
use crate::{DeviceInfo, Session, SessionOptions};

/// The reduction of one saved failure.
struct Reduction<'a> {
    folder: &'a Path,
    notes: &'a Notes,
    device: &'a DeviceInfo,
    options: &'a SessionOptions,
    /// For the user.
    remarks: Vec<String>,
}

impl Reduction<'_> {
    /// Saves the result in `output`, and describes it.
    fn run(mut self, output: &Path, time: Duration) -> Result<String, String> {
        let (deadline, mut bench) = (Instant::now() + time, Bench::open(self.device, self.options, self.folder)?);
        let (mut test, symptom) = self.reproduce(&mut bench)?;
        let before = Size::of(&test);
        let mut judge = Judge::new(&mut test, (bench, symptom), self.device, self.options)?;
        if let Some(cause) = judge.obstacle() {
            let why = "nothing would find undefined behaviour in them. The reference device cannot run the test";
            self.remarks.push(format!("the shaders stay whole, since {why}: {cause}"));
        } else {
            let mut reducer = Reducer { judge: &mut judge, test, deadline, tried: 0, kept: 0 };
            reducer.run();
            let late = "the time ran out; reduce the result again to go on";
            self.remarks.extend(reducer.is_out_of_time().then(|| late.to_owned()));
            self.remarks.push(format!("{} smaller versions were tried, and {} kept", reducer.tried, reducer.kept));
            test = reducer.test;
        }
        self.remarks.extend(judge.notes());
        let (verdict, wanted) = (judge.compiler_fault(), judge.symptom.clone());
        let mut record = judge.bench.save(&test, output)?;
        let is_same = std::mem::discriminant(&Symptom::of(&record)) == std::mem::discriminant(&wanted);
        if !is_same || !output.join(SCRIPT).exists() {
            return Err(format!(
                "the reduced test was not saved with its failure: {}\n{}",
                record.verdict(),
                record.message
            ));
        }
        disassemble_modules(output)?;
        record.triage = verdict.or(record.triage);
        let (remarks, after): (String, _) =
            (self.remarks.iter().map(|it| format!("\n  {it}")).collect(), Size::of(&test));
        Ok(format!(
            "from {before} to {after}{remarks}\n{}\nsaved as {}",
            record.explanation(),
            output.join(SCRIPT).display()
        ))
    }

    /// The test with as many of its sources as still give the failure.
    fn reproduce(&mut self, bench: &mut Bench) -> Result<(Test, Symptom), String> {
        let Saved { as_saved, sources } = Saved::read(self.folder, self.notes)?;
        if as_saved.shaders.iter().any(|shader| matches!(shader.code, Code::Source(_))) {
            Compiler::describe_all(&self.options.compilers)?;
        }
        let record = bench.run(&as_saved);
        let symptom = Symptom::of(&record);
        if !symptom.is_failure() {
            let origin = ["Device", "Driver", "API"].map(|name| self.notes.field(name)).join("; ");
            let origin = if self.notes.field("Device").is_empty() {
                String::new()
            } else {
                format!(" It was saved on {origin}.")
            };
            let (name, verdict, advice) =
                (&self.device.name, record.verdict(), "Give the flags of the run that saved it.");
            return Err(format!("it is a {verdict} on {name}.{origin} {advice}\n{}", record.message));
        }
        let compiling = Session::new(&self.options.twin(self.device, self.options.compilers.clone()))?;
        let (mut test, mut are_same) = (as_saved.clone(), true);
        for (shader, source) in test.shaders.iter_mut().zip(sources) {
            let (Code::Words(saved), Some(source)) = (&shader.code, source) else { continue };
            match recompiled(&compiling, source, saved) {
                Ok((source, is_same)) => (*shader, are_same) = (source, are_same && is_same),
                Err(cause) => self.remarks.push(format!("its module is reduced in place of the source, since {cause}")),
            }
        }
        let again = if test.shaders == as_saved.shaders { symptom.clone() } else { bench.symptom(&test) };
        let (test, symptom) = if again == symptom || (are_same && again.is_failure()) {
            (test, again)
        } else {
            self.remarks.push("its modules are reduced, since its sources no longer give the failure".to_owned());
            (as_saved, symptom)
        };
        for shader in &test.shaders {
            let cause = if let Code::Words(words) = &shader.code { module::obstacle(words) } else { None };
            self.remarks.extend(
                cause.map(|it| format!("the module '{}' stays whole: {}", shader.name, it.to_string().trim_end())),
            );
        }
        Ok((test, symptom))
    }
}

/// A source that compiles, and whether it gives the saved module. The first release did not note a run's `-O`.
fn recompiled(session: &Session, source: Shader, saved: &[u32]) -> Result<(Shader, bool), String> {
    let words = session.compile(&source).map_err(|problem| problem.to_string().replace('\n', "\n    "))?.words;
    let is_dxc = matches!(&source.code, Code::Source(it) if it.dialect == Dialect::Hlsl);
    let optimized = source.clone().with_flags([if is_dxc { "-O3" } else { "-O" }]);
    let was_optimized = words != saved && session.compile(&optimized).is_ok_and(|it| it.words == saved);
    Ok(if was_optimized { (optimized, true) } else { (source, words == saved) })
}

/// Gives each module that has no source a text to read.
fn disassemble_modules(folder: &Path) -> Result<(), String> {
    let files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    for module in files.iter().filter(|path| path.extension().is_some_and(|suffix| suffix == "spv")) {
        if files.iter().all(|other| other == module || other.file_stem() != module.file_stem())
            && let Ok(text) = shaderproof::disassemble(&words(&read_file(module)?)?)
        {
            write_file(&module.with_extension("spvasm"), &text)?;
        }
    }
    Ok(())
}

struct Size {
    shader_bytes: usize,
    commands: usize,
}

impl Size {
    fn of(test: &Test) -> Size {
        let bytes = |shader: &Shader| match &shader.code {
            Code::Source(source) => source.text.len(),
            Code::Assembly(text) => text.len(),
            Code::Words(words) => 4 * words.len(),
        };
        Size { shader_bytes: test.shaders.iter().map(bytes).sum(), commands: test.all_commands().len() }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plural = if self.commands == 1 { "" } else { "s" };
        write!(out, "{} bytes of shaders and {} command{plural}", self.shader_bytes, self.commands)
    }
}
