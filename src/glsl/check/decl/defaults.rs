//! Qualifiers that stand alone: defaults for later declarations, modes of the stage, and `invariant x;`.

use super::blocks::declare_reference;
use super::layout_items::Marks;
use super::layout_rules::{check_layout_storage, check_specialization};
use super::qualifiers::{Written, check_invariant, resolve_storage};
use super::redeclare::enable_opacity_micromaps;
use super::stage_items::StageItem;
use crate::base::List;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::symbols::{Symbol, is_builtin_name, is_builtin_variable, lookup, parts_mut};
use crate::glsl::syntax as ast;
use crate::hir::Primitive;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Layout, Packing, Precision, Storage};

impl Checker<'_> {
    pub(super) fn qualifier_statement(&mut self, list: List<ast::Qualifier>, names: &[ast::Ident]) {
        let mut written = self.written(list, false);
        if names.is_empty() {
            let only_intrinsics =
                self.tree[list].iter().all(|qualifier| matches!(qualifier.kind, ast::QualifierKind::Spirv(..)));
            resolve_storage(self.env, &self.symbols, &mut written);
            if !only_intrinsics {
                self.default_qualifiers(&written);
            }
            return;
        }
        forbid_stage_items(self.env, &written);
        for &name in names {
            match lookup(self.env, &self.symbols, &mut self.builtins, name.name) {
                None if written.qualifiers.layout().buffer_reference => {
                    resolve_storage(self.env, &self.symbols, &mut written);
                    declare_reference(self.env, &mut self.symbols, name, &written.qualifiers);
                }
                // `uniform Light;` declares nothing.
                Some(Symbol::Type(_) | Symbol::Error) if !written.has(Flags::INVARIANT | Flags::PRECISE) => {}
                Some(Symbol::Error) => {}
                Some(symbol @ (Symbol::Variable(_) | Symbol::Member { .. })) => self.requalify(name, symbol, &written),
                _ => {
                    self.env.error(
                        name.span,
                        Code::UndeclaredName,
                        format!("there is no variable `{}` to qualify", self.env.text(name.name)),
                    );
                }
            }
        }
    }

    /// `invariant x;`, `precise x;`, or `layout(constant_id = 1) gl_MaxLights;`.
    fn requalify(&mut self, name: ast::Ident, symbol: Symbol, written: &Written) {
        let (Symbol::Variable(variable) | Symbol::Member { variable, .. }) = symbol else { return };
        let (flags, layout) = (written.qualifiers.flags, written.qualifiers.layout());
        let is_builtin = is_builtin_name(self.env.cx, name.name);
        if !(Flags::INVARIANT | Flags::PRECISE).contains(flags)
            || written.storage.is_some()
            || written.qualifiers.precision != Precision::None
            || *layout != (Layout { constant_id: layout.constant_id, ..Layout::NONE })
            || flags.is_empty() && layout.constant_id.is_none()
        {
            self.env
                .error(
                    name.span,
                    Code::BadRedeclaration,
                    "only `invariant` and `precise` can be added to an existing variable",
                )
                .help("to declare a new variable, give it a type");
            return;
        }
        self.globals.forbid_after_use(self.env, name, "qualified");
        let storage = self.env.cx.variables[variable].qualifiers.storage;
        if flags.contains(Flags::INVARIANT) {
            check_invariant(self.env, storage, name.span);
        }
        if let Some(id) = layout.constant_id {
            let ty = self.env.cx.variables[variable].ty;
            if check_specialization(self.env, storage, ty, name.span) {
                self.env.cx.variables[variable].qualifiers.layout_mut().constant_id = Some(id);
                if is_builtin {
                    self.globals.push(variable);
                }
                enable_opacity_micromaps(self.env.cx, &mut self.modes, variable);
            }
        }
        if let Some((_, qualifiers)) = parts_mut(self.env.cx, symbol) {
            qualifiers.flags |= flags;
        }
        if is_builtin && is_builtin_variable(self.env, &mut self.builtins, &self.globals, name.name, variable) {
            self.globals.list_builtin(self.env, &mut self.modes, variable, name.span);
        }
    }

    fn default_qualifiers(&mut self, written: &Written) {
        let (span, qualifiers) = (written.span, &written.qualifiers);
        let (storage, layout) = (qualifiers.storage, qualifiers.layout());
        for &(item, word) in &written.stage_items {
            let shape = self.modes.shape();
            stage_item(self.env, &mut self.modes, item, word, storage);
            if self.modes.shape() != shape && (storage == Storage::Input) == (self.env.stage == Stage::Geometry) {
                self.globals.fit_per_vertex_arrays(self.env, &self.modes, word.span);
            }
        }
        if written.stage_items.iter().any(|(item, _)| *item == StageItem::PrimitiveCulling) {
            if written.has_layout() || written.stage_items.len() > 1 {
                self.env.error(span, Code::MisplacedLayout, "`layout(primitive_culling)` must stand alone");
            }
            return;
        }
        if written.has(Flags::AUXILIARY | Flags::INTERPOLATION | Flags::MEMORY)
            || qualifiers.precision != Precision::None && self.env.obeys_precision()
        {
            self.env.error(span, Code::MisplacedQualifier, "only a layout can be made a default");
        }
        check_layout_storage(self.env, written, span);
        if storage == Storage::Uniform && layout.packing == Some(Packing::Std430) && self.env.is_vulkan() {
            self.env.require_extension(span, "`std430` for uniform blocks", &[GL_EXT_scalar_block_layout]);
        }
        self.defaults.set(storage, layout);
        if storage == Storage::Output
            && let Some(stride) = layout.xfb_stride
        {
            self.modes.set_feedback_stride(self.env, self.defaults.xfb_buffer(), stride, span);
        }
        if !matches!(storage, Storage::Input | Storage::Output | Storage::Uniform | Storage::Buffer | Storage::Shared) {
            self.env.error(
                span,
                Code::MisplacedQualifier,
                "qualifiers without a type need `in`, `out`, `uniform`, `buffer` or `shared`",
            );
            return;
        }
        let numbers = [
            layout.offset,
            layout.align,
            layout.binding,
            layout.location,
            layout.component,
            layout.index,
            layout.xfb_offset,
            layout.constant_id,
        ];
        if numbers.iter().any(Option::is_some)
            || layout.buffer_reference
            || written.marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD)
        {
            self.env
                .error(span, Code::MisplacedLayout, "this layout cannot be a default")
                .help("put it on a variable or block");
        }
    }
}

/// For a declaration with a type, where a layout of the whole stage has no place.
pub fn forbid_stage_items(env: &mut Env, written: &Written) {
    for &(item, word) in &written.stage_items {
        let name = env.text(word.name);
        let help = match item {
            StageItem::Depth(_) => format!("write `layout({name}) out float gl_FragDepth;`"),
            StageItem::Stencil(_) => format!("write `layout({name}) out int gl_FragStencilRefARB;`"),
            _ if item.is_coordinate_convention() => format!("write `layout({name}) in vec4 gl_FragCoord;`"),
            _ => "give it a declaration of its own, without a type, such as `layout(...) in;`".into(),
        };
        env.error(word.span, Code::MisplacedLayout, format!("`layout({name})` cannot be on this declaration"))
            .help(help);
    }
}

fn stage_item(env: &mut Env, modes: &mut StageModes, item: StageItem, word: ast::Ident, storage: Storage) {
    let wanted = match item {
        StageItem::Primitive(Primitive::LineStrip | Primitive::TriangleStrip) => Storage::Output,
        StageItem::Primitive(Primitive::Points) if storage == Storage::Output => Storage::Output,
        StageItem::Primitive(_) if env.stage == Stage::Mesh => Storage::Output,
        StageItem::Vertices(_) | StageItem::Primitives(_) | StageItem::Blend(_) => Storage::Output,
        StageItem::PrimitiveCulling => Storage::Private,
        StageItem::Depth(_) | StageItem::Stencil(_) | StageItem::Views(_) => storage,
        _ => Storage::Input,
    };
    if storage != wanted {
        let word_of_storage = match wanted {
            Storage::Input => " in",
            Storage::Output => " out",
            _ => "",
        };
        let message = format!("expected `layout({}){word_of_storage};`", env.text(word.name));
        env.error(word.span, Code::MisplacedLayout, message);
    } else if !modes.set_mode(env, item, storage, word.span) {
        let message = format!("`layout({})` contradicts an earlier layout", env.text(word.name));
        env.error(word.span, Code::ConflictingLayout, message);
    }
}
