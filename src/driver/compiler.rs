//! Options together with an include callback that may borrow.

use std::borrow::Cow;
use std::cell::RefCell;

use super::pipeline::{self, Outcome, Request, Step};
use super::stack::Stack;
use super::{Artifact, Diagnostic, Error, Options, Source};
use crate::base::IndexSet;
use crate::source::{Include, IncludeRequest, Includer};
use crate::target::Client;

type Callback<'a> = Box<dyn FnMut(&IncludeRequest) -> Result<Include, String> + 'a>;

/// Compiles with an include callback that borrows or changes local data. It costs nothing to make.
pub struct Compiler<'a> {
    options: Cow<'a, Options>,
    include: Option<Callback<'a>>,
}

/// What the preprocessor leaves of a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preprocessed {
    /// The text.
    pub text: String,
    /// The warnings, in source order.
    pub warnings: Vec<Diagnostic>,
    /// As [`Artifact::included_files`].
    pub included_files: Vec<String>,
}

struct Success {
    outcome: Outcome,
    warnings: Vec<Diagnostic>,
    included_files: Vec<String>,
}

impl<'a> Compiler<'a> {
    /// A compiler that acts as the crate's functions do.
    pub fn new(options: &'a Options) -> Self {
        let include = options.include.as_deref().map(|callback| Box::new(callback) as Callback);
        Self { options: Cow::Borrowed(options), include }
    }

    /// As [`Options::set_include_callback`], and in place of the options' own callback.
    #[must_use]
    pub fn with_include_callback(
        mut self,
        callback: impl FnMut(&IncludeRequest) -> Result<Include, String> + 'a,
    ) -> Self {
        if !self.options.settings.glsl.implicit_includes {
            self.options.to_mut().settings.glsl.implicit_includes = true;
        }
        Self { include: Some(Box::new(callback)), ..self }
    }

    /// As [`compile`](crate::compile).
    ///
    /// # Errors
    /// When the shader is not valid.
    pub fn compile(&mut self, source: Source) -> Result<Artifact, Error> {
        self.compile_program(vec![source])
    }

    /// As [`compile_program`](crate::compile_program).
    ///
    /// # Errors
    /// When a shader is not valid, or the shaders do not link.
    pub fn compile_program(&mut self, sources: Vec<Source>) -> Result<Artifact, Error> {
        let Success { mut outcome, warnings, included_files } =
            run(sources, &self.options, self.include.as_mut(), Step::Generate)?;
        outcome.modules.iter_mut().for_each(|module| module.words.shrink_to_fit());
        let reflection = outcome.reflection.unwrap_or_default();
        Ok(Artifact { modules: outcome.modules, reflection, warnings, included_files })
    }

    /// As [`validate`](crate::validate).
    ///
    /// # Errors
    /// When the shader is not valid.
    pub fn validate(&mut self, source: Source) -> Result<Vec<Diagnostic>, Error> {
        if self.options.validate_for_target {
            // Some of a target's rules are about the module, so only making it shows that they hold.
            return Ok(self.compile(source)?.warnings);
        }
        let mut options = Options::clone(&self.options);
        options.settings.client = Client::None;
        Ok(run(vec![source], &options, self.include.as_mut(), Step::Check)?.warnings)
    }

    /// As [`preprocess`](crate::preprocess), with the warnings and the included files.
    ///
    /// # Errors
    /// When a directive or a macro call is wrong.
    pub fn preprocess(&mut self, source: Source) -> Result<Preprocessed, Error> {
        let Success { outcome, warnings, included_files } =
            run(vec![source], &self.options, self.include.as_mut(), Step::Preprocess)?;
        Ok(Preprocessed { text: outcome.units.into_iter().map(|unit| unit.text).collect(), warnings, included_files })
    }
}

fn run(
    sources: Vec<Source>,
    options: &Options,
    include: Option<&mut Callback>,
    last_step: Step,
) -> Result<Success, Error> {
    if sources.is_empty() {
        return Err(Error::usage("there is no source to compile".into()));
    }
    let (include, names) = (include.map(RefCell::new), RefCell::new(IndexSet::default()));
    let noting = include.as_ref().map(|callback| {
        |request: &IncludeRequest| {
            callback.borrow_mut()(request).inspect(|found| _ = names.borrow_mut().insert(found.file.name.clone()))
        }
    });
    let include = noting.as_ref().map(|callback| callback as Includer);
    let request = Request { last_step, reflection: last_step == Step::Generate, ..Request::default() };
    let outcome = pipeline::run_including(sources, options, include, &request, Stack::Small);
    let diagnostics = outcome.diagnostics().map(|record| Diagnostic::resolve(record, &outcome.cx)).collect();
    let included_files = names.take().into_iter().collect();
    match outcome.failed_in {
        Some(_) => Err(Error { diagnostics, included_files }),
        None => Ok(Success { outcome, warnings: diagnostics, included_files }),
    }
}
