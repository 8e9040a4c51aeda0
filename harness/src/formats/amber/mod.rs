//! AmberScript.

mod buffers;
mod commands;
mod expect;
mod pipelines;
mod rays;
mod shaders;
mod text;
pub mod write;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::budget::Budget;
use super::element::Element;
use super::tokens::Tokens;
use super::{Result, ScriptError, Surroundings, suggestion};
use crate::device::features;
use crate::test::{Command, ResourceId, SamplerId, Scalar, ShaderId, StructureId, Test};

type Action = for<'a, 'b> fn(&'b mut Reader<'a>) -> Result<()>;

const DECLARATIONS: &[(&str, Action)] = &[
    ("ACCELERATION_STRUCTURE", |reader| reader.acceleration_structure()),
    ("BUFFER", |reader| reader.buffer(false)),
    ("DERIVE_PIPELINE", |reader| reader.derived_pipeline()),
    ("DEVICE_EXTENSION", |reader| reader.extension(false)),
    ("DEVICE_FEATURE", |reader| reader.feature()),
    ("DEVICE_LIMIT", |reader| reader.limit()),
    ("DEVICE_PROPERTY", |reader| reader.feature()),
    ("IMAGE", |reader| reader.buffer(true)),
    ("INSTANCE_EXTENSION", |reader| reader.extension(true)),
    ("PIPELINE", |reader| reader.pipeline()),
    ("REPEAT", |reader| reader.repeat()),
    ("SAMPLER", |reader| reader.sampler()),
    ("SET", |reader| reader.engine_data()),
    ("SHADER", |reader| reader.shader()),
    ("STRUCT", |reader| reader.structure()),
    ("VIRTUAL_FILE", |reader| reader.virtual_file()),
];

/// The things of one kind that a script has named.
#[derive(Clone)]
struct Names<'a, T> {
    kind: &'static str,
    items: HashMap<&'a str, T>,
}

impl<'a, T> Names<'a, T> {
    fn new(kind: &'static str) -> Self {
        Names { kind, items: HashMap::new() }
    }

    /// Reads a name that is not yet taken.
    fn fresh(&self, tokens: &mut Tokens<'a>) -> Result<&'a str> {
        let name = tokens.word(&format!("a name for the {}", self.kind))?;
        if self.items.contains_key(name) {
            return Err(tokens.error(format!("there is already a {} called '{name}'", self.kind)));
        }
        Ok(name)
    }

    /// Reads the name of one that exists.
    fn known(&self, tokens: &mut Tokens<'a>) -> Result<&'a str> {
        let name = tokens.word(&format!("the name of a {}", self.kind))?;
        if !self.items.contains_key(name) {
            return Err(tokens.unknown(self.kind, name, self.items.keys().copied()));
        }
        Ok(name)
    }

    fn get(&self, tokens: &mut Tokens<'a>) -> Result<&T> {
        Ok(&self.items[self.known(tokens)?])
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    surroundings: Surroundings<'a>,
    test: Test,
    files: Arc<BTreeMap<String, String>>,
    shaders: Names<'a, shaders::Declared>,
    /// The module that was made of each shader, entry point and list of flags.
    modules: HashMap<(&'a str, String, Vec<String>), ShaderId>,
    structures: Names<'a, buffers::Structure>,
    buffers: Names<'a, ResourceId>,
    elements: HashMap<ResourceId, Element>,
    budget: Budget,
    samplers: Names<'a, SamplerId>,
    accelerations: Names<'a, StructureId>,
    pipelines: Names<'a, pipelines::Draft<'a>>,
    /// Commands with their lines. They are checked at the end, when every attachment has its size.
    unchecked: Vec<(usize, Command)>,
}

pub fn read(text: &str, surroundings: Surroundings) -> Result<Test> {
    let mut reader = Reader {
        tokens: Tokens::new(text, 1),
        surroundings,
        test: Test::default(),
        files: Arc::default(),
        shaders: Names::new("shader"),
        modules: HashMap::new(),
        structures: Names::new("structure"),
        buffers: Names::new("buffer"),
        elements: HashMap::new(),
        budget: Budget::default(),
        samplers: Names::new("sampler"),
        accelerations: Names::new("acceleration structure"),
        pipelines: Names::new("pipeline"),
        unchecked: Vec::new(),
    };
    if !reader.tokens.skip_lines() {
        return Err(reader.tokens.error("the script is empty"));
    }
    while reader.tokens.skip_lines() {
        reader.statement(DECLARATIONS)?;
    }
    reader.finish()
}

impl Reader<'_> {
    /// A command, or one of `declarations`.
    fn statement(&mut self, declarations: &[(&str, Action)]) -> Result<()> {
        let (word, line, before) = (self.tokens.word("a command")?, self.tokens.line, self.test.commands.len());
        let known = || declarations.iter().chain(commands::COMMANDS);
        let Some((_, action)) = known().find(|row| row.0 == word) else {
            return Err(self.tokens.unknown("command", word, known().map(|row| row.0)));
        };
        let pipelines = self.test.pipelines.len();
        action(self)?;
        // The statements inside a loop have paid for their own.
        let new = if word == "REPEAT" { &[] } else { &self.test.pipelines[pipelines..] };
        self.tokens.here(new.iter().try_for_each(|pipeline| self.budget.pipeline(pipeline)))?;
        // Each is held twice, and one `CLEAR` can make hundreds.
        self.tokens.here(self.budget.items::<[Command; 2]>(self.test.commands.len() - before))?;
        let added = self.test.commands[before..].iter().filter(|command| !matches!(command, Command::Repeat { .. }));
        self.unchecked.extend(added.map(|command| (line, command.clone())));
        self.tokens.end_line()
    }

    fn repeat(&mut self) -> Result<()> {
        let (count, start, before) = (self.tokens.count()?, self.tokens.line, self.test.commands.len());
        while self.tokens.in_block(start)? {
            self.statement(&[])?;
        }
        let commands = self.test.commands.split_off(before);
        self.test.commands.push(Command::Repeat { count, commands });
        Ok(())
    }

    fn feature(&mut self) -> Result<()> {
        let name = self.tokens.word("the name of a feature")?;
        let feature = features::find(name).ok_or_else(|| {
            let member = name.rsplit('.').next().unwrap_or(name);
            self.tokens.error(format!("unknown feature '{name}'{}", suggestion(member, features::all())))
        })?;
        self.test.requirements.features.push(feature.to_owned());
        Ok(())
    }

    fn extension(&mut self, of_instance: bool) -> Result<()> {
        let name = self.tokens.word("the name of an extension")?;
        if !name.starts_with("VK_") {
            return Err(self.tokens.error(format!("'{name}' is no Vulkan extension: those begin with VK_")));
        }
        if !of_instance {
            self.tokens.here(self.surroundings.check_extension(name))?;
        }
        let needs = &mut self.test.requirements;
        if of_instance { &mut needs.instance_extensions } else { &mut needs.extensions }.push(name.to_owned());
        Ok(())
    }

    fn limit(&mut self) -> Result<()> {
        let name = self.tokens.word("the name of a limit")?;
        if self.surroundings.device.is_some_and(|device| device.limit(name).is_none()) {
            return Err(self.tokens.unknown("limit", name, []));
        }
        let value = self.tokens.value(Scalar::I64)?.to_int() as i64;
        self.test.requirements.limits.push((name.to_owned(), value));
        Ok(())
    }

    fn engine_data(&mut self) -> Result<()> {
        self.tokens.keyword("ENGINE_DATA")?;
        self.test.timeout = Some(Duration::from_millis(self.tokens.count_after("fence_timeout_ms")?.into()));
        Ok(())
    }

    fn finish(mut self) -> Result<Test> {
        self.shape_remaining_images();
        self.test.unused_shaders = self.unused_shaders()?;
        for (line, command) in &self.unchecked {
            let at_line = |message| ScriptError { line: *line, message };
            if let &Command::Copy { from, to } = command
                && self.test[to].size() == 0
            {
                self.budget.data(self.test[from].size()).map_err(at_line)?;
                self.test[to].image = self.test[from].image;
                self.test[to].data = vec![0; self.test[from].size()];
            }
            self.test.check_step(command).map_err(at_line)?;
        }
        self.tokens.here(self.test.check())?;
        Ok(self.test)
    }
}
