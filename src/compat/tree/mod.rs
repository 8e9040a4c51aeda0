//! The typed tree as the text of glslang's `-i`.

mod expressions;
mod header;
mod precise;
mod qualifiers;
mod statements;
mod types;

use std::cell::RefCell;
use std::fmt::{Display, Write};

use self::precise::Precise;
use crate::base::{HashMap, HashSet};
use crate::hir::{Context, ExprId, FunctionId, Item, Unit, VariableId};
use crate::source::Span;
use crate::target::{Extension, Language, Settings, Stage};
use crate::types::layout::Layouts;
use crate::types::{ArrayLength, Flags, Type};

/// Deeper nodes are indented no further, so that the text of a long chain grows linearly.
const DEEPEST_INDENT: usize = 200;

/// The tree of each stage after linking, under a heading.
pub fn print_linked(cx: &Context, stages: &[Unit], settings: &Settings, complete: bool) -> String {
    let mut text = String::new();
    for unit in stages {
        let _ = write!(
            text,
            "\nLinked {} stage:\n\n\n{}",
            stage_name(stage_of(unit)),
            print_unit(cx, unit, settings, complete, true)
        );
    }
    text
}

fn stage_of(unit: &Unit) -> Stage {
    unit.entry_points.first().map_or(Stage::Vertex, |entry| entry.stage)
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::RayGeneration => "ray-generation",
        Stage::AnyHit => "any-hit",
        Stage::ClosestHit => "closest-hit",
        _ => stage.name(),
    }
}

/// The tree of one unit. `complete` is false if checking it gave errors.
pub fn print(cx: &Context, unit: &Unit, settings: &Settings, complete: bool) -> String {
    print_unit(cx, unit, settings, complete, false)
}

fn print_unit(cx: &Context, unit: &Unit, settings: &Settings, complete: bool, linked: bool) -> String {
    let mut printer = Printer {
        cx,
        unit,
        settings,
        stage: stage_of(unit),
        text: String::new(),
        depth: 0,
        block_numbers: block_numbers(cx, unit),
        layouts: RefCell::default(),
        expanded: HashSet::default(),
        linked,
        precise: if complete { Precise::find(cx, unit) } else { Precise::default() },
    };
    printer.header();
    if complete {
        printer.line(None, "Sequence");
    }
    printer.depth = 1;
    for &item in &unit.items {
        match item {
            Item::Function(function) => printer.function(function),
            Item::Initialize(statement) => printer.statement(statement),
        }
    }
    printer.node(None, "Linker Objects", &mut Printer::linker_objects);
    printer.text
}

/// A source string's number and a line in it.
type Line = Option<(i32, i32)>;

struct Printer<'a> {
    cx: &'a Context,
    unit: &'a Unit,
    settings: &'a Settings,
    stage: Stage,
    linked: bool,
    precise: Precise,
    text: String,
    depth: usize,
    /// Blocks without an instance name are called `anon@N`.
    block_numbers: HashMap<VariableId, u32>,
    layouts: RefCell<Layouts>,
    /// The shared nodes that have been shown.
    expanded: HashSet<ExprId>,
}

impl Printer<'_> {
    fn obeys_precision(&self) -> bool {
        self.unit.version.is_es() || self.settings.client.is_vulkan()
    }

    fn line_of(&self, span: Span) -> Line {
        self.cx.sources.locate(span).map(|place| (place.string, place.line))
    }

    /// A call or a function is on the line of its closing parenthesis.
    fn last_line_of(&self, span: Span) -> Line {
        self.line_of(Span { start: span.start.max(span.end.saturating_sub(1)), end: span.end })
    }

    fn line(&mut self, line: Line, label: impl Display) {
        let indent = 2 * self.depth.min(DEEPEST_INDENT);
        let _ = match line {
            Some((string, line)) => writeln!(self.text, "{string}:{line}{:indent$}{label}", ""),
            None => writeln!(self.text, "0:? {:indent$}{label}", ""),
        };
    }

    fn indented(&mut self, children: &mut dyn FnMut(&mut Self)) {
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn node(&mut self, line: Line, label: impl Display, children: &mut dyn FnMut(&mut Self)) {
        self.line(line, label);
        self.indented(children);
    }

    fn function(&mut self, id: FunctionId) {
        let (cx, function) = (self.cx, &self.cx.functions[id]);
        let line = self.last_line_of(function.span);
        let result = self.type_text(function.result, &qualifiers::Look::plain("global", function.result_precision));
        self.node(line, format!("Function Definition: {} ({result})", &cx.names[function.signature]), &mut |printer| {
            printer.node(line, "Function Parameters: ", &mut |printer| {
                function.parameters.iter().for_each(|&parameter| printer.symbol(parameter, line));
            });
            function.body.into_iter().for_each(|body| printer.statement(body));
        });
    }

    fn linker_objects(&mut self) {
        let (cx, unit) = (self.cx, self.unit);
        let mut sized = unit.entry_points.first().map(|entry| &entry.modes).filter(|it| !it.local_size_span.is_none());
        let start = |span| cx.sources.in_file(span).start;
        for &global in unit.globals.iter().filter(|&&id| is_own(cx, unit, id) && !is_requalified(cx, id)) {
            if let Some(modes) = sized.take_if(|modes| start(modes.local_size_span) < start(cx.variables[global].span))
            {
                self.workgroup_size(modes);
            }
            self.symbol(global, None);
        }
        sized.into_iter().for_each(|modes| self.workgroup_size(modes));
        let version = self.unit.version;
        if self.unit.language != Language::Glsl || self.stage != Stage::Vertex || self.settings.client.is_vulkan() {
            return;
        }
        let precision = if version.is_es() { " highp" } else { "" };
        if version.at_least(130, 300) {
            self.line(None, format!("'gl_VertexID' ( gl_VertexId{precision} int VertexId)"));
        }
        if version.at_least(140, 300) || self.unit.extensions.contains(Extension::GL_EXT_draw_instanced) {
            self.line(None, format!("'gl_InstanceID' ( gl_InstanceId{precision} int InstanceId)"));
        }
    }
}

/// Whether the shader declares or redeclares this variable, or decides a size in it.
fn is_own(cx: &Context, unit: &Unit, id: VariableId) -> bool {
    let variable = &cx.variables[id];
    let is_implicit = |ty| matches!(ty, Type::Array { length: ArrayLength::Implicit(_), .. });
    match &cx.names[variable.name] {
        _ if !variable.span.is_none() => true,
        "" => cx.types.contains(variable.ty, &is_implicit),
        "gl_in" => stage_of(unit) == Stage::Geometry,
        "gl_out" | "gl_MeshVerticesEXT" | "gl_MeshPrimitivesEXT" | "gl_MeshVerticesNV" | "gl_MeshPrimitivesNV" => true,
        _ => is_implicit(cx.types[variable.ty]),
    }
}

/// Whether `invariant` or `precise` was added to a built-in block, which then has a number but is not listed.
fn is_requalified(cx: &Context, id: VariableId) -> bool {
    let variable = &cx.variables[id];
    let members = cx.types.innermost_struct(variable.ty).map_or(&[][..], |id| &cx.types[id].members);
    variable.span.is_none()
        && members.iter().any(|it| it.qualifiers.flags.intersects(Flags::INVARIANT | Flags::PRECISE))
}

/// A built-in block that the shader leaves as it is has the number 1.
fn block_numbers(cx: &Context, unit: &Unit) -> HashMap<VariableId, u32> {
    let nameless = unit.globals.iter().copied().filter(|&id| cx.names[cx.variables[id].name].is_empty());
    let (own, untouched): (Vec<_>, Vec<_>) = nameless.partition(|&id| is_own(cx, unit, id) || is_requalified(cx, id));
    own.into_iter().zip(0..).chain(untouched.into_iter().map(|id| (id, 1))).collect()
}
