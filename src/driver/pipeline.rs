//! Runs the compiler's steps in order, for the library and the command lines alike.

use super::stack::{Stack, TRUST_CALLER};
use super::warnings::Policy;
use super::{Module, Options, Source, relay};
use crate::base::{HashSet, limits};
use crate::diag::{Code, Diagnostic, Severity};
use crate::hir::{Context, Unit};
use crate::pp::Preprocessed;
use crate::reflect::{self, Reflection, Uses};
use crate::source::{Includer, Span};
use crate::target::{Language, Stage};
use crate::{compat, link, pp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Step {
    Preprocess,
    #[default]
    Check,
    Link,
    Generate,
}

/// How far to go, and what to report on the way.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub last_step: Step,
    /// Print each tree, before and after linking.
    pub trees: bool,
    /// List the built-in symbols that each unit can see.
    pub builtin_symbols: bool,
    pub reflection: bool,
    pub reflection_text: Option<compat::reflection::Options>,
}

/// What concerns one source.
#[derive(Default)]
pub struct UnitOutcome {
    pub name: String,
    pub diagnostics: Vec<Diagnostic>,
    /// The preprocessed text or the tree.
    pub text: String,
}

#[derive(Default)]
pub struct Outcome {
    pub cx: Context,
    pub units: Vec<UnitOutcome>,
    /// From linking and the steps after it.
    pub program_diagnostics: Vec<Diagnostic>,
    pub linked_trees: String,
    pub reflection: Option<Reflection>,
    pub reflection_text: String,
    pub modules: Vec<Module>,
    pub failed_in: Option<Step>,
}

impl Outcome {
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.units.iter().flat_map(|unit| &unit.diagnostics).chain(&self.program_diagnostics)
    }
}

struct Tokens {
    source: Preprocessed,
    language: Language,
    stage: Option<Stage>,
}

/// `stack` is what the caller has.
pub fn run(sources: Vec<Source>, options: &Options, request: &Request, stack: Stack) -> Outcome {
    let include = options.include.as_deref().map(|callback| callback as Includer);
    run_including(sources, options, include, request, stack)
}

/// As [`run`], with `include` in place of the options' callback. It is called only on this thread.
pub fn run_including(
    sources: Vec<Source>,
    options: &Options,
    include: Option<Includer>,
    request: &Request,
    stack: Stack,
) -> Outcome {
    /// How deep the preprocessor may recurse on a small stack. Past that it starts again on a larger one.
    const SMALL_NESTING: usize = 24;
    let on_usual_stack = |sources| {
        relay::run(Stack::Usual, include, |include| run_including(sources, options, include, request, Stack::Usual))
    };
    if stack == Stack::Small && !TRUST_CALLER {
        return on_usual_stack(sources);
    }
    let spare = (stack == Stack::Small).then(|| sources.clone());
    let nesting = if spare.is_some() { SMALL_NESTING } else { limits::NESTING };
    let mut pipeline = Pipeline { options, request, policy: Policy::new(options), outcome: Outcome::default() };
    let tokens: Vec<Tokens> = sources.into_iter().map(|source| pipeline.preprocess(source, include, nesting)).collect();
    if let Some(sources) = spare.filter(|_| tokens.iter().any(|tokens| tokens.source.abandoned)) {
        return on_usual_stack(sources);
    }
    if request.last_step > Step::Preprocess {
        let needs = tokens.iter().map(|tokens| Stack::needed_for(&tokens.source, &pipeline.outcome.cx.names));
        stack.run(needs.fold(Stack::Small, Stack::max), || pipeline.compile(tokens));
    }
    pipeline.outcome
}

struct Pipeline<'a> {
    options: &'a Options,
    request: &'a Request,
    policy: Policy,
    outcome: Outcome,
}

impl Pipeline<'_> {
    fn preprocess(&mut self, source: Source, include: Option<Includer>, nesting: usize) -> Tokens {
        let (options, cx) = (self.options, &mut self.outcome.cx);
        let (named_stage, named_language) = Source::classify(&source.name);
        let language = source.language.or(options.language).unwrap_or(named_language);
        let given_stage = source.stage.or(options.stage);
        let named_stage = named_stage.filter(|_| source.suffix_gives_stage);
        let named_stage = source.default_stage.or(named_stage).filter(|_| !options.settings.hlsl.library);
        let mut unit = UnitOutcome { name: source.name.clone(), ..UnitOutcome::default() };
        let input = pp::Input {
            file: cx.sources.add_file(source.name, source.bytes),
            language,
            stage: given_stage.or(named_stage),
            heeds_pragma: given_stage.is_none() && (named_stage.is_none() || source.default_stage.is_some()),
            settings: &options.settings,
            include,
            nesting,
        };
        let source = pp::preprocess(input, &mut cx.names, &mut cx.sources, &mut cx.diagnostics);
        if language == Language::Hlsl {
            self.policy.read_pragmas(&source, &cx.names);
        }
        if self.request.last_step == Step::Preprocess {
            // Nothing shows the text of a source with errors.
            if cx.diagnostics.error_count() == 0 {
                match pp::print(&source, language, &cx.names, &cx.sources) {
                    Some(text) => unit.text = text,
                    None => {
                        let message =
                            format!("the text is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20);
                        cx.diagnostics.error(Span::NONE, Code::Limit, message);
                    }
                }
            }
            let records = cx.diagnostics.take();
            unit.diagnostics = self.conclude(records, Step::Preprocess);
        } else {
            unit.diagnostics = cx.diagnostics.take();
        }
        self.outcome.units.push(unit);
        Tokens { stage: given_stage.or(source.pragma_stage).or(named_stage), source, language }
    }

    fn compile(&mut self, tokens: Vec<Tokens>) {
        let count = tokens.len();
        let units: Vec<Unit> = (0..).zip(tokens).filter_map(|(index, tokens)| self.check(index, tokens)).collect();
        // The linked tree is shown even for a shader with errors.
        let can_link = units.len() == count && (self.outcome.failed_in.is_none() || self.request.trees);
        if self.request.last_step < Step::Link || !can_link {
            return;
        }
        let stages = self.link(units);
        let mut uses = Uses::default();
        if self.request.last_step == Step::Generate {
            for unit in &stages {
                if self.outcome.failed_in.is_none() {
                    self.generate(unit, &mut uses);
                }
            }
        }
        if self.request.reflection && self.outcome.failed_in.is_none() {
            self.outcome.reflection = Some(reflect::reflect(&self.outcome.cx, &stages, &uses));
        }
    }

    fn check(&mut self, index: usize, tokens: Tokens) -> Option<Unit> {
        let (settings, cx) = (&self.options.settings, &mut self.outcome.cx);
        let Tokens { source, language, stage } = tokens;
        let unit = match (language, stage) {
            _ if source.abandoned || source.incomplete && !settings.cascading_errors => None,
            (Language::Glsl, Some(stage)) => {
                if self.request.builtin_symbols {
                    self.outcome.units[index].text += &crate::glsl::list_builtins(cx, source.version, stage, settings);
                }
                Some(crate::glsl::check(cx, source, stage, settings))
            }
            (Language::Hlsl, _) if stage.is_some() || settings.hlsl.library => {
                Some(crate::hlsl::check(cx, source, stage, settings))
            }
            _ => {
                let name = &self.outcome.units[index].name;
                cx.diagnostics
                    .error(Span::NONE, Code::UnknownStage, format!("nothing says which stage `{name}` is for"))
                    .help("give the stage as an option, use a suffix such as `.frag`, or add `#pragma shader_stage`");
                None
            }
        };
        if let Some(unit) = unit.as_ref().filter(|_| self.request.trees) {
            self.outcome.units[index].text +=
                &crate::compat::tree::print(cx, unit, settings, cx.diagnostics.error_count() == 0);
        }
        let mut records = std::mem::take(&mut self.outcome.units[index].diagnostics);
        records.append(&mut self.outcome.cx.diagnostics.take());
        self.outcome.units[index].diagnostics = self.conclude(records, Step::Check);
        unit
    }

    fn link(&mut self, units: Vec<Unit>) -> Vec<Unit> {
        let (settings, cx) = (&self.options.settings, &mut self.outcome.cx);
        let mut stages = link::link(cx, units, settings);
        if self.request.trees {
            self.outcome.linked_trees =
                crate::compat::tree::print_linked(cx, &stages, settings, self.outcome.failed_in.is_none());
        }
        if self.outcome.failed_in.is_some() {
            return stages;
        }
        if settings.validate_io {
            link::check_inputs(cx, &stages);
        }
        if settings.prune_io {
            link::prune_interfaces(cx, &mut stages);
        }
        if cx.diagnostics.error_count() == 0 && settings.client.is_spirv() {
            link::assign(cx, &mut stages, settings);
        }
        if cx.diagnostics.error_count() == 0 {
            self.reflect_as_text(&stages);
        }
        self.conclude_program(Step::Link);
        stages
    }

    fn reflect_as_text(&mut self, stages: &[Unit]) {
        let cx = &mut self.outcome.cx;
        if let Some(options) = self.request.reflection_text {
            match compat::reflection::text(cx, stages, &self.options.settings, options) {
                Ok(text) => self.outcome.reflection_text = text,
                Err(message) => _ = cx.diagnostics.error(Span::NONE, Code::Limit, message),
            }
        }
    }

    fn generate(&mut self, unit: &Unit, uses: &mut Uses) {
        let (settings, cx) = (&self.options.settings, &mut self.outcome.cx);
        let stage = unit.entry_points.first().map_or(Stage::Compute, |entry| entry.stage);
        let words = super::generate::generate(cx, unit, settings, self.request.reflection.then_some(uses));
        self.outcome.modules.extend(words.map(|words| Module { stage, words }));
        self.conclude_program(Step::Generate);
    }

    fn conclude_program(&mut self, step: Step) {
        let records = self.outcome.cx.diagnostics.take();
        let mut records = self.conclude(records, step);
        self.outcome.program_diagnostics.append(&mut records);
    }

    /// Turns a step's records into what the user sees, and notes whether the step failed.
    fn conclude(&mut self, mut records: Vec<Diagnostic>, step: Step) -> Vec<Diagnostic> {
        records.retain_mut(|record| self.policy.severity(record).map(|severity| record.severity = severity).is_some());
        if records.iter().any(is_error) {
            self.outcome.failed_in.get_or_insert(step);
        }
        let sources = &self.outcome.cx.sources;
        // A stray character is dropped, which often breaks the syntax of its line.
        let is_stray = |record: &Diagnostic| record.code == Code::StrayCharacter;
        let damaged: HashSet<_> =
            records.iter().filter(|record| is_stray(record)).map(|record| sources.line_of(record.span)).collect();
        for record in records.iter_mut().filter(|record| !damaged.is_empty() && !is_stray(record)) {
            record.follow_on |= damaged.contains(&sources.line_of(record.span));
        }
        let has_cause = records.iter().any(|record| is_error(record) && !record.follow_on);
        if has_cause && !self.options.settings.cascading_errors {
            records.retain(|record| !record.follow_on);
        }
        let mut seen = HashSet::default();
        records.retain(|record| seen.insert((sources.in_file(record.span).start, record.message.clone())));
        // Faults of the whole unit come last, and on each line a cause comes before what follows from it.
        let mut line_order = sources.line_order();
        records.sort_by_cached_key(|record| {
            let placeless = record.span.is_none() && record.code != Code::Version;
            (placeless, line_order(record.span), record.follow_on, sources.in_file(record.span).start)
        });
        cap(&mut records);
        records
    }
}

fn is_error(record: &Diagnostic) -> bool {
    record.severity == Severity::Error
}

/// Keeps at most the limit of errors, and as many warnings.
fn cap(records: &mut Vec<Diagnostic>) {
    let mut counts = [0, 0];
    records.retain_mut(|record| {
        let count = &mut counts[usize::from(is_error(record))];
        *count += 1;
        if *count == limits::ERRORS + 1 {
            let kind = record.severity.name();
            record.message = format!("further {kind}s are not shown, as they pass the limit of {}", limits::ERRORS);
            (record.code, record.help) = (Code::Limit, None);
            record.labels.clear();
            record.notes.clear();
        }
        *count <= limits::ERRORS + 1
    });
}
