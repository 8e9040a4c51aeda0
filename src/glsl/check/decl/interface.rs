//! What the inputs and outputs of each stage may be.

use super::super::{Checker, ast};
use super::Contents;
use super::layout_items::Marks;
use super::qualifiers::Written;
use crate::diag::Code;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Storage, Type, TypeId};

impl Checker<'_> {
    fn forbid_io(&mut self, span: Span, applies: bool, message: &str) {
        if applies {
            self.error(span, Code::BadInterface, message);
        }
    }

    /// The rules for the qualifiers and type that all variables of one `in` or `out` declaration share.
    pub(super) fn check_io_declaration(&mut self, written: &Written, ty: TypeId) {
        let (span, is_input) = (written.span, written.qualifiers.storage == Storage::Input);
        let (contents, element) = (self.contents(ty), self.cx.types[self.cx.types.innermost(ty)]);
        if self.cx.types.scalar_of(self.cx.types.innermost(ty)).is_some_and(|scalar| !scalar.is_float())
            && !contents.contains(Contents::BOOL)
        {
            self.require(span, "an integer input or output", 130, 300, &[]);
        }
        self.check_io_type(written, ty, span);
        if self.lacks_flat(written.qualifiers.storage, written.qualifiers.flags, ty) {
            self.error(span, Code::NeedsQualifier, format!("`{}` cannot be interpolated", self.type_name(ty)))
                .help("add `flat`");
        }
        self.forbid_io(
            span,
            written.has(Flags::PATCH) && written.has(Flags::INTERPOLATION),
            "a `patch` variable is not interpolated",
        );
        self.forbid_io(span, written.has(Flags::PER_TASK), "only a block can be `taskNV`");
        let is_struct = matches!(element, Type::Struct(_));
        match (self.stage, is_input) {
            (Stage::Vertex, true) => {
                self.forbid_io(span, is_struct, "a vertex input cannot be a structure");
                if contents.contains(Contents::DOUBLE) {
                    self.require_on_desktop(
                        span,
                        "a double-precision vertex input",
                        410,
                        &[GL_ARB_vertex_attrib_64bit, GL_NV_gpu_shader5],
                    );
                }
                let further = Flags::AUXILIARY | Flags::INTERPOLATION | Flags::MEMORY | Flags::INVARIANT;
                self.forbid_io(span, written.has(further), "a vertex input can have only a layout and a precision");
            }
            (Stage::Vertex, false) | (Stage::Fragment, true) if is_struct => {
                self.require(span, "a structure between stages", 150, 300, &[]);
                if self.member_contents(ty).intersects(Contents::STRUCT | Contents::ARRAY) {
                    self.require_on_es(span, "a structure between stages that holds a structure or an array", 0, &[]);
                }
            }
            (Stage::Fragment, false) => {
                self.require_on_es(span, "a fragment output", 300, &[]);
                let is_aggregate = is_struct || matches!(element, Type::Matrix { .. });
                self.forbid_io(span, is_aggregate, "a fragment output cannot be a structure or a matrix");
                self.forbid_io(
                    span,
                    written.has(Flags::AUXILIARY | Flags::INTERPOLATION),
                    "a fragment output is not interpolated",
                );
                self.forbid_io(
                    span,
                    contents.intersects(Contents::DOUBLE | Contents::INT64),
                    "a fragment output cannot be 64 bits wide",
                );
            }
            (Stage::TessControl, true) | (Stage::TessEvaluation, false) => {
                self.forbid_io(
                    span,
                    written.has(Flags::PATCH),
                    "`patch` is for outputs of the control stage and inputs of the evaluation stage",
                );
            }
            (Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Fragment, _)
            | (Stage::Mesh, false) => {}
            (stage, true) if stage.is_ray_tracing() => {}
            (stage, _) => {
                let kind = if is_input { "`in`" } else { "`out`" };
                self.error(
                    span,
                    Code::BadInterface,
                    format!("{} shaders cannot declare {kind} variables", stage.name()),
                );
            }
        }
    }

    /// The rules that hold for members of blocks too.
    fn check_io_type(&mut self, written: &Written, ty: TypeId, span: Span) {
        let contents = self.contents(ty);
        if contents.contains(Contents::BOOL) && written.qualifiers.builtin.is_none() && !written.has(Flags::PER_TASK) {
            self.error(span, Code::BadInterface, "an input or output cannot be or hold a `bool`")
                .help("pass a `flat uint`");
            return;
        }
        let is_unfit = contents.intersects(Contents::EXOTIC_FLOAT | Contents::COOPERATIVE | Contents::LONG_VECTOR);
        self.forbid_io(span, is_unfit, "this type cannot be an input or output");
        if contents.contains(Contents::REFERENCE) {
            self.error(span, Code::BadInterface, "an input or output cannot be or hold a buffer reference")
                .help("pass it as a `uvec2`");
        }
    }

    /// Whether this input or output would be interpolated, though its type cannot be.
    fn lacks_flat(&mut self, storage: Storage, flags: Flags, ty: TypeId) -> bool {
        let needs_flat = match storage {
            Storage::Input => self.stage == Stage::Fragment,
            _ => self.stage == Stage::Vertex && self.version.number == 300,
        };
        let is_flat =
            flags.intersects(Flags::FLAT | Flags::EXPLICIT_INTERPOLATION | Flags::PER_VERTEX | Flags::PER_PRIMITIVE);
        needs_flat && !is_flat && self.contents(ty).intersects(Contents::INTEGER | Contents::DOUBLE)
    }

    pub(super) fn check_io_member(&mut self, block: &Written, member: &Written, ty: TypeId, span: Span) {
        let place = if self.contents(ty).contains(Contents::BOOL) { block.span } else { span };
        self.check_io_type(member, ty, place);
        // Only a warning, since shaders in use get away with it.
        if self.lacks_flat(block.qualifiers.storage, block.qualifiers.flags | member.qualifiers.flags, ty) {
            self.warning(span, Code::NeedsQualifier, format!("`{}` cannot be interpolated", self.type_name(ty)))
                .help("add `flat`");
        }
    }

    /// The rules that depend on the dimensions of one input or output.
    pub(super) fn check_io_variable(&mut self, name: ast::Ident, written: &Written, ty: TypeId) {
        let (span, is_input) = (name.span, written.qualifiers.storage == Storage::Input);
        if self.is_es()
            && is_input
            && !self.is_block(ty)
            && self.member_contents(ty).intersects(Contents::STRUCT | Contents::ARRAY)
        {
            self.error(
                span,
                Code::BadInterface,
                "in ESSL, a structure that is an input cannot hold a structure or an array",
            );
        }
        let Type::Array { element, .. } = self.cx.types[ty] else {
            if written.qualifiers.is_arrayed_io(self.stage)
                && !written.marks.contains(Marks::PASSTHROUGH)
                && ty != TypeId::ERROR
            {
                let help = format!("write `{}[]`", self.text(name.name));
                self.error(span, Code::BadInterface, "this must be an array, with one element for each vertex")
                    .help(help);
            }
            return;
        };
        match (self.stage, is_input, self.cx.types[element]) {
            _ if self.is_block(ty) || written.has(Flags::PER_VERTEX) => true,
            (Stage::Vertex, true, _) => self.require(span, "an array of vertex inputs", 150, 0, &[]),
            (Stage::Vertex | Stage::Fragment, _, Type::Array { .. }) => {
                self.require_on_es(span, "an input or output array of arrays", 0, &[])
            }
            (Stage::Vertex | Stage::Fragment, _, Type::Struct(_)) => {
                self.require_on_es(span, "an input or output array of structures", 0, &[])
            }
            _ => true,
        };
    }
}
