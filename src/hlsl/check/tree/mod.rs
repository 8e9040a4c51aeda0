//! The lower layer of the checker: HLSL's types, and the rules for values, written into the typed tree.
//!
//! Nothing here looks a name up or checks a piece of syntax.

mod access;
mod arguments;
mod assign;
mod bitfields;
mod build;
mod convert;
mod costs;
mod flatten;
mod hit_objects;
mod lenient;
mod long_vectors;
mod operators;
mod records;
pub mod types;

pub use assign::{Loan, Proxy};
pub use convert::common_shape;
pub use costs::Cost;

use super::inline_spirv::{Spelled, SpelledId};
use super::reachability::StrayIndex;
use super::{Checked, EnumId, FunctionRef, RecordId, Reported, Ty, Value, ast, resources};
use crate::base::{Arena, HashMap, HashSet, Name, limits};
use crate::diag::{Code, Diagnostic};
use crate::hir::{self, Context, ExprId};
use crate::source::Span;
use crate::target::{HlslFlavor, Settings, Stage};

pub struct Tree<'a> {
    pub cx: &'a mut Context,
    pub settings: &'a Settings,
    /// `None` in a library.
    pub stage: Option<Stage>,
    /// What is being made. Globals go to `unit.globals` and functions to `unit.items`.
    pub unit: hir::Unit,
    pub frame: Frame,
    /// `using namespace dx` has been seen.
    pub uses_dx: bool,
    /// What asked for the outermost instance of a template that is being checked. Errors point to it.
    pub origin: Option<Span>,

    types: types::TypeTable,
    pub records: Arena<RecordId, types::Record<'a>>,
    pub enums: Arena<EnumId, types::Enum>,
    pub spelled: Arena<SpelledId, Spelled>,

    proxies: HashMap<ExprId, (Proxy, Ty)>,
    signatures: HashSet<Name>,
    /// The conversion operators that are called, and whose bodies are therefore needed.
    pub called_conversions: Vec<(FunctionRef, Span)>,
    /// The work so far that the length of the source does not bound; see [`Tree::spend`].
    expansion: usize,

    /// Nodes before this one belong to other units.
    pub first_expr: usize,

    pub object_types: resources::TypeState,
    pub views: resources::ViewState,
}

/// The function whose nodes are being made.
#[derive(Debug, Default)]
pub struct Frame {
    /// `None` in the initializer of a global.
    pub function: Option<hir::FunctionId>,
    pub this: Option<(hir::VariableId, Ty)>,
    pub writes_this: bool,
    pub stray_indices: Vec<StrayIndex>,
}

impl<'a> Tree<'a> {
    pub fn new(cx: &'a mut Context, settings: &'a Settings, stage: Option<Stage>, unit: hir::Unit) -> Self {
        let mut tree = Tree {
            first_expr: cx.exprs.len(),
            cx,
            settings,
            stage,
            unit,
            frame: Frame::default(),
            uses_dx: false,
            origin: None,
            types: Default::default(),
            records: Default::default(),
            enums: Default::default(),
            spelled: Default::default(),
            proxies: Default::default(),
            signatures: Default::default(),
            called_conversions: Vec::new(),
            expansion: 0,
            object_types: Default::default(),
            views: Default::default(),
        };
        tree.intern_basic_types();
        tree
    }
}

impl Tree<'_> {
    /// Whether glslang's conventions hold. If so, warns that only they allow this.
    pub fn tolerates(&mut self, span: Span, message: impl Into<String>) -> bool {
        if !self.is_dxc() {
            self.warn(span, Code::GlslangOnly, message).note("only glslang accepts this");
        }
        !self.is_dxc()
    }

    /// Reports an error, to which labels and help can be added.
    pub fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        let error = self.cx.diagnostics.error(span, code, message);
        if let Some(origin) = self.origin {
            error.label(origin, "in the instance of a template that is needed here");
        }
        error
    }

    /// Reports an error and gives up.
    pub fn fail<T>(&mut self, span: Span, code: Code, message: impl Into<String>) -> Checked<T> {
        self.error(span, code, message);
        Err(Reported)
    }

    pub fn warn(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.warning(span, code, message)
    }

    /// Counts work that a short text can multiply: aggregates taken apart, instances and nested default arguments.
    pub fn spend(&mut self, steps: usize, span: Span) -> Checked<()> {
        self.expansion = self.expansion.saturating_add(steps);
        let errors = self.cx.diagnostics.error_count();
        if self.expansion <= limits::EXPANDED_INSTRUCTIONS && errors < limits::ERRORS {
            return Ok(());
        }
        if errors == 0 {
            let message = format!(
                "casts, lists, templates and default arguments expand past the limit of {} steps",
                limits::EXPANDED_INSTRUCTIONS
            );
            self.error(span, Code::Limit, message);
        }
        Err(Reported)
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.cx.names[name]
    }

    #[inline]
    pub fn span_of(&self, value: Value) -> Span {
        self.cx.exprs[value.expr].span
    }

    /// Whether DXC's conventions hold, and not glslang's.
    #[inline]
    pub fn is_dxc(&self) -> bool {
        self.settings.hlsl.flavor == HlslFlavor::Dxc
    }

    /// glslang's flags name no shader model, and have every feature.
    pub fn has_shader_model(&self, model: (u8, u8)) -> bool {
        self.settings.hlsl.shader_model.is_none_or(|own| own >= model)
    }

    pub fn require_shader_model(&mut self, model @ (major, minor): (u8, u8), what: &str, span: Span) -> Checked<()> {
        if self.has_shader_model(model) {
            return Ok(());
        }
        self.fail(span, Code::NeedsVersion, format!("{what} needs Shader Model {major}.{minor} or later"))
    }

    /// Whether the language is HLSL 2021 or later, where `&&`, `||` and `?:` take scalars and short-circuit.
    pub fn is_2021(&self) -> bool {
        self.settings.hlsl.language_version.map_or(self.is_dxc(), |year| year >= 2021)
    }

    /// The attribute of this lower-case name. `namespace` is empty for a plain `[name]`.
    #[inline]
    pub fn attribute<'t>(
        &self,
        among: &'t [ast::Attribute],
        namespace: &str,
        name: &str,
    ) -> Option<&'t ast::Attribute> {
        among.iter().find(|attribute| {
            self.text(attribute.name) == name && self.text(attribute.namespace.unwrap_or(Name::EMPTY)) == namespace
        })
    }
}
