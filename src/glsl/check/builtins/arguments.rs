//! The rules that follow from a parameter's role and qualifiers.

use spirv::BuiltIn;

use super::{Call, fold_calls_in};
use crate::builtins::{Formal, Overload, Recipe, Role, Words};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{ExprId, ExprKind};
use crate::sema::{self, Root};
use crate::target::{Extension, Resource, SpirvVersion};
use crate::types::{Dim, Flags, ImageKind, Storage, Type, TypeId};

impl Checker<'_> {
    pub(super) fn check_arguments(&mut self, call: Call, overload: &Overload) {
        self.require_arithmetic_on(call, overload.result);
        for (at, formal) in call.function.formals(call.arguments.len()).enumerate() {
            let argument = call.arguments[at];
            self.require_arithmetic_on(call, self.cx.ty(argument));
            if formal.is(Words::CONST) {
                self.require_constant(call, at);
            }
            if matches!(self.cx.type_of(argument), Type::Image(_) | Type::Spirv(_)) {
                self.check_image_argument(call, argument, overload.parameters[at].flags);
            }
            self.check_role(call, formal, at);
        }
    }

    fn require_arithmetic_on(&mut self, call: Call, ty: TypeId) {
        if let Type::Scalar(scalar) | Type::Vector(scalar, _) = self.cx.types[ty]
            && scalar.bits() < 32
        {
            self.require_arithmetic(call.span, "a built-in function", ty);
        }
    }

    /// For a number that SPIR-V wants to know before specialization.
    pub(super) fn require_literal(&mut self, call: Call, at: usize) {
        self.require_constant(call, at);
        if self.cx.is_specialized(call.arguments[at]) {
            self.bad_call(
                call,
                Code::NotConstant,
                format_args!("cannot take a specialization constant as argument {}", at + 1),
            );
        }
    }

    fn require_constant(&mut self, call: Call, at: usize) {
        fold_calls_in(self.cx, call.arguments[at]);
        let is_constant = self.cx.is_constant_expression(call.arguments[at]);
        if !is_constant {
            self.bad_call(call, Code::NotConstant, format_args!("needs a constant expression as argument {}", at + 1));
        }
    }

    fn check_image_argument(&mut self, call: Call, image: ExprId, allowed: Flags) {
        let dropped = sema::access_flags(self.cx, image).difference(allowed);
        for (flag, word) in [(Flags::READONLY, "readonly"), (Flags::WRITEONLY, "writeonly")] {
            if dropped.contains(flag) {
                self.bad_call(call, Code::QualifierMismatch, format_args!("cannot be used on what is `{word}`"));
            }
        }
        if matches!(self.cx.type_of(image), Type::Image(it) if it.kind == ImageKind::Texture && (it.dim != Dim::Buffer || call.function.recipe() != Recipe::Fetch))
        {
            let feature = format_args!("`{}` on a texture without a sampler", call.function.name());
            self.require_extension(call.span, feature, &[Extension::GL_EXT_samplerless_texture_functions]);
        }
    }

    fn check_role(&mut self, call: Call, formal: &Formal, at: usize) {
        let argument = call.arguments[at];
        match formal.role {
            Role::Interpolant => self.check_interpolant(call, argument),
            Role::Offset => self.check_offset(call, argument),
            Role::Offsets if !self.has(Extension::GL_NV_gpu_shader5) => self.require_constant(call, at),
            Role::Component => {
                let fits = self.cx.constant_integer(argument).is_none_or(|component| (0..4).contains(&component));
                self.require_argument(call, fits, "gathers component 0, 1, 2 or 3");
            }
            Role::Lane if self.settings.spirv < SpirvVersion::V1_5 => self.require_constant(call, at),
            Role::Cluster => {
                let fits = self.cx.constant_integer(argument).is_none_or(|size| size.count_ones() == 1);
                self.require_argument(call, fits, "needs a cluster size that is a power of two");
            }
            Role::Literal => self.require_literal(call, at),
            Role::Buffer | Role::Array => {
                let is_shared = matches!(self.argument_storage(argument), Some(Storage::Buffer | Storage::Shared));
                self.require_argument(call, is_shared, "needs an array in a storage block or in shared memory");
                let element = self.cx.types.element(self.cx.ty(argument)).map(|element| self.cx.types[element]);
                let is_plain = matches!(element, Some(Type::Scalar(_) | Type::Vector(..)));
                let is_addressed = matches!(call.function.recipe(), Recipe::TensorLoad | Recipe::TensorStore);
                self.require_argument(call, is_plain || is_addressed, "needs an array of scalars or vectors");
            }
            _ => {}
        }
    }

    /// Where a place is. A parameter that is passed by reference may be anywhere, so it counts as a buffer.
    pub(super) fn argument_storage(&self, place: ExprId) -> Option<Storage> {
        let Root::Variable(variable) = sema::place_root(self.cx, place)? else { return Some(Storage::Buffer) };
        let qualifiers = &self.cx.variables[variable].qualifiers;
        Some(if qualifiers.flags.contains(Flags::BY_REFERENCE) { Storage::Buffer } else { qualifiers.storage })
    }

    fn check_interpolant(&mut self, call: Call, interpolant: ExprId) {
        let is_allowed = |step| match self.cx.exprs[step].kind {
            ExprKind::Variable(variable) => !matches!(
                self.cx.variables[variable].qualifiers.builtin,
                Some(BuiltIn::FragCoord | BuiltIn::PointCoord)
            ),
            ExprKind::Swizzle { .. } => self.version.at_least(440, 0),
            ExprKind::Index { base, .. } if matches!(self.cx.type_of(base), Type::Vector(..)) => {
                self.version.at_least(440, 0)
            }
            ExprKind::Member { base, .. } if self.is_es() => {
                matches!(self.cx.type_of(base), Type::Struct(id) if self.cx.types[id].block.is_some())
            }
            _ => true,
        };
        let is_input = self.argument_storage(interpolant) == Some(Storage::Input);
        let is_whole = sema::access_path(self.cx, interpolant).all(is_allowed);
        self.require_argument(call, is_input && is_whole, "needs an input variable, or an element of one");
        if call.function.recipe() == Recipe::AmdVertex {
            let is_explicit = sema::access_flags(self.cx, interpolant).contains(Flags::EXPLICIT_INTERPOLATION);
            self.require_argument(call, is_explicit, "needs an input that is declared `__explicitInterpAMD`");
            let is_vertex = self.cx.constant_integer(call.arguments[1]).is_none_or(|vertex| vertex < 3);
            self.require_argument(call, is_vertex, "takes vertex 0, 1 or 2");
        }
    }

    fn check_offset(&mut self, call: Call, offset: ExprId) {
        use Extension::*;
        let feature = format_args!("`{}` with an offset that is not constant", call.function.name());
        let gathers = call.function.recipe() == Recipe::Gather;
        fold_calls_in(self.cx, offset);
        if !self.cx.is_constant_expression(offset) {
            if gathers {
                let extensions = [GL_EXT_gpu_shader5, GL_OES_gpu_shader5, GL_QCOM_image_processing3];
                self.require_on_es(call.span, feature, 320, &extensions);
            } else {
                self.require_extension(call.span, feature, &[GL_EXT_texture_offset_non_const, GL_NV_gpu_shader5]);
            }
        } else if let Some(values) = self.cx.constant_values(offset).filter(|_| !gathers) {
            let [least, most] = [Resource::MinProgramTexelOffset, Resource::MaxProgramTexelOffset]
                .map(|limit| i64::from(self.settings.limits.get(limit)));
            let fits = values.iter().all(|value| (least..=most).contains(&value.as_i64()));
            self.require_argument(call, fits, format_args!("takes offsets from {least} to {most}"));
        }
    }

    /// The variable that an argument names by its location, where its role says that it does; else the argument.
    pub(super) fn located(&mut self, call: Call, role: Role, argument: ExprId) -> ExprId {
        let (what, kinds) = match role {
            Role::Payload => ("ray payload", [Storage::RayPayload, Storage::IncomingRayPayload]),
            Role::CallableData => ("callable data", [Storage::CallableData, Storage::IncomingCallableData]),
            Role::Attributes => {
                let nv = self.cx.type_of(call.arguments[0]) == Type::HitObject { nv: true };
                ("hit object attribute", [Storage::HitObjectAttribute { nv }; 2])
            }
            _ => return argument,
        };
        let Some(location) = self.cx.default_value(argument).map(|value| self.cx.constants[value][0].as_i64()) else {
            return argument;
        };
        let found = kinds.into_iter().find_map(|kind| self.global_at(kind, location));
        self.require_argument(
            call,
            found.is_some(),
            format_args!("finds no {what} with `layout(location = {location})`"),
        );
        found.filter(|_| self.is_spirv()).map_or(argument, |variable| self.cx.variable_expr(variable, call.span))
    }
}
