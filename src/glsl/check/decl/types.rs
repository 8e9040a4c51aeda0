//! Type specifiers, and the structures that they define.

use super::arrays::{require_sized, with_own_implicit_lengths};
use super::defaults::forbid_stage_items;
use super::qualifiers::Written;
use crate::base::{HashMap, Name, limits};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::operators::require_array_values;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::builtins::Builtins;
use crate::glsl::check::state::precisions::{check_counter_precision, precision_class};
use crate::glsl::check::state::symbols::{Symbol, Symbols, check_reserved_name, is_builtin_name};
use crate::glsl::syntax as ast;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Dim, Flags, Image, ImageKind, Member, Precision, Scalar, Storage, Struct, Type, TypeId};

/// A member as it was declared, before its structure or block has a say.
pub struct WrittenMember {
    pub name: ast::Ident,
    pub ty: TypeId,
    pub written: Written,
}

impl WrittenMember {
    pub fn finish(self) -> Member {
        Member { name: self.name.name, span: self.name.span, ty: self.ty, qualifiers: self.written.qualifiers }
    }
}

impl Checker<'_> {
    /// Each `[]` gets an implicit length of its own. Gives [`TypeId::ERROR`] after an error.
    pub fn resolve_type(&mut self, id: ast::TypeSpecId) -> TypeId {
        let tree = self.tree;
        let spec = &tree[id];
        let element = match &spec.kind {
            &ast::TypeKind::Builtin(ty) => {
                require_builtin_type(self.env, ty, spec.name);
                self.env.cx.types.intern(with_automatic_sampler(self.env, ty))
            }
            // `members` deals with these.
            ast::TypeKind::InlineBlock(_) => TypeId::ERROR,
            ast::TypeKind::Named => named_type(self.env, &self.symbols, &mut self.builtins, spec.name),
            ast::TypeKind::Struct(body) => self.define_struct(body, spec.name.span),
            &ast::TypeKind::Generic { generic, element, arguments } => {
                self.generic_type(generic, element, arguments, spec.name)
            }
            ast::TypeKind::Spirv(arguments) => self.spirv_type(arguments, spec.name.span),
        };
        self.with_dimensions(element, spec.dimensions)
    }

    /// The type of a declaration, where dimensions before the name came later than those after it.
    pub(super) fn declared_type(&mut self, id: ast::TypeSpecId) -> TypeId {
        if let Some(first) = self.tree[self.tree[id].dimensions].first() {
            require_array_values(self.env, first.span, "an array type");
        }
        self.resolve_type(id)
    }

    fn define_struct(&mut self, body: &ast::StructBody, keyword: Span) -> TypeId {
        if self.in_members && !self.env.separates_functions() {
            self.env
                .error(keyword, Code::MisplacedDeclaration, "a structure cannot be defined inside a structure or block")
                .help("define it first, on its own");
        }
        let mut members = self.members(&body.members);
        for member in &mut members {
            check_struct_member(self.env, &self.symbols, member);
        }
        let members = members.into_iter().map(WrittenMember::finish).collect();
        let name = body.name.unwrap_or(ast::Ident { name: Name::EMPTY, span: keyword });
        let (_, ty) = self.env.cx.types.add_struct(Struct { name: name.name, span: name.span, members, block: None });
        let ty = within_depth_limit(self.env, ty, name.span);
        if body.name.is_some() {
            check_reserved_name(self.env, name);
            self.symbols.declare(self.env, name, Symbol::Type(ty));
        }
        ty
    }

    /// The members of a structure or block, with the checks that the two share.
    pub(super) fn members(&mut self, declarations: &[ast::Variables]) -> Vec<WrittenMember> {
        let tree = self.tree;
        let outer = std::mem::replace(&mut self.in_members, true);
        let (mut members, mut seen) = (Vec::new(), HashMap::default());
        for declaration in declarations {
            let mut written = self.written(declaration.qualifiers, false);
            let base = match &tree[declaration.ty].kind {
                ast::TypeKind::InlineBlock(members) => self.inline_reference(members, &mut written),
                _ => self.declared_type(declaration.ty),
            };
            let type_span = tree[declaration.ty].name.span;
            written.qualifiers.precision =
                self.precisions.resolve_precision(self.env, written.qualifiers.precision, base, type_span);
            forbid_stage_items(self.env, &written);
            if written.qualifiers.flags.intersects(Flags::NONUNIFORM | Flags::BY_REFERENCE | Flags::LITERAL) {
                self.env.error(
                    written.span,
                    Code::MisplacedQualifier,
                    "this qualifier cannot be on a member of a structure or block",
                );
            }
            for declarator in &tree[declaration.declarators] {
                let name = declarator.name;
                let ty = self.declarator_type(base, declarator);
                if let Some(earlier) = seen.insert(name.name, name.span) {
                    self.env
                        .error(
                            name.span,
                            Code::Redefinition,
                            format!("there is already a member named `{}`", self.env.text(name.name)),
                        )
                        .label(earlier, "first declared here");
                }
                members.push(WrittenMember { name, ty, written: written.clone() });
            }
        }
        self.in_members = outer;
        members
    }

    /// The whole type of one name in a declaration.
    pub(super) fn declarator_type(&mut self, base: TypeId, declarator: &ast::Declarator) -> TypeId {
        let base = with_own_implicit_lengths(self.env.cx, base);
        let ty = self.with_dimensions(base, declarator.dimensions);
        if self.env.cx.types.innermost(ty) == TypeId::VOID {
            let name = declarator.name;
            self.env.error(
                name.span,
                Code::MisplacedType,
                format!("`{}` cannot have the type `void`", self.env.text(name.name)),
            );
            return TypeId::ERROR;
        }
        ty
    }

    pub fn precision_statement(&mut self, precision: Precision, spec: ast::TypeSpecId, span: Span) {
        let ty = self.resolve_type(spec);
        match self.env.cx.types[ty] {
            Type::Error => {}
            Type::AtomicCounter => check_counter_precision(self.env, precision, Type::AtomicCounter, span),
            Type::Image(_) | Type::Sampler { .. } | Type::Scalar(Scalar::F32 | Scalar::I32)
                if let Some(class) = precision_class(self.env.cx, ty) =>
            {
                self.precisions.set(class, precision);
            }
            _ => {
                self.env
                    .error(
                        span,
                        Code::BadPrecision,
                        format!("`{}` cannot be given a default precision", type_name(self.env.cx, ty)),
                    )
                    .help("name `float`, `int`, or a sampler or image type");
            }
        }
    }
}

/// `--auto-sampled-textures` makes each texture a combined sampler.
pub fn with_automatic_sampler(env: &Env, ty: Type) -> Type {
    match ty {
        Type::Image(image @ Image { kind: ImageKind::Texture, .. }) if env.settings.hlsl.auto_sampled_textures => {
            Type::Image(Image { kind: ImageKind::Combined, ..image })
        }
        _ => ty,
    }
}

/// Most types are gated by being keywords at all. These are the rest.
fn require_builtin_type(env: &mut Env, ty: Type, word: ast::Ident) {
    match ty {
        Type::AtomicCounter if env.is_vulkan() && !env.settings.glsl.relaxed_vulkan => {
            env.error(word.span, Code::NotInVulkan, "GLSL for Vulkan has no atomic counters")
                .help("use `atomicAdd` on a member of a buffer, or compile with `-R`");
        }
        Type::Image(Image { dim: Dim::Subpass | Dim::TileAttachment, .. }) => {
            env.require_stage(word.span, "an input attachment", &[Stage::Fragment]);
        }
        Type::Image(Image { dim: Dim::External, .. }) => {
            let extension =
                if env.version.number < 300 { GL_OES_EGL_image_external } else { GL_OES_EGL_image_external_essl3 };
            env.require_extension(word.span, "`samplerExternalOES`", &[extension]);
        }
        Type::Scalar(Scalar::F64) | Type::Vector(Scalar::F64, _) | Type::Matrix { scalar: Scalar::F64, .. }
            if !env.text(word.name).starts_with("f") =>
        {
            let extensions = [GL_ARB_gpu_shader_fp64, GL_ARB_vertex_attrib_64bit];
            env.require(word.span, "a double-precision type", 400, 0, if env.is_es() { &[] } else { &extensions });
        }
        _ => {}
    }
}

fn named_type(env: &mut Env, symbols: &Symbols, builtins: &mut Builtins, name: ast::Ident) -> TypeId {
    if is_builtin_name(env.cx, name.name)
        && let Some(ty) = builtins.builtin_type(env, name.name)
    {
        return ty;
    }
    let text = env.text(name.name);
    let (message, help) = match symbols.get(name.name) {
        Some(&Symbol::Type(ty)) => return ty,
        Some(Symbol::Error) => return TypeId::ERROR,
        Some(Symbol::BlockName) => (
            format!("`{text}` is a block, not a type"),
            Some("declare a structure, and use it in the block too".into()),
        ),
        Some(_) => (format!("`{text}` is not a type"), None),
        None => (format!("there is no type named `{text}`"), symbols.suggest_type(env, text)),
    };
    let diagnostic = env.error(name.span, Code::NotAType, message);
    if let Some(help) = help {
        diagnostic.help(help);
    }
    TypeId::ERROR
}

pub fn within_depth_limit(env: &mut Env, ty: TypeId, span: Span) -> TypeId {
    if env.type_depth(ty) <= limits::TYPE_DEPTH {
        return ty;
    }
    env.error(span, Code::Limit, format!("this type nests deeper than the limit of {} levels", limits::TYPE_DEPTH));
    TypeId::ERROR
}

fn check_struct_member(env: &mut Env, symbols: &Symbols, member: &mut WrittenMember) {
    let (span, written) = (member.name.span, &mut member.written);
    let is_heap_image = env.has(GL_EXT_structured_descriptor_heap)
        && matches!(env.cx.types[env.cx.types.innermost(member.ty)], Type::Image(_));
    let has_access = written.has(Flags::MEMORY) || written.has_layout();
    if written.storage.is_some()
        || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
        || has_access && !is_heap_image
    {
        env.error(span, Code::MisplacedQualifier, "a member of a structure can have no qualifier but a precision")
            .help("qualify the variable or block member that has this structure as its type");
        *written.qualifiers.layout_mut() = Default::default();
    }
    member.written.qualifiers.storage = if symbols.is_global() { Storage::Private } else { Storage::Local };
    require_sized(env, member.ty, span, "a member of a structure");
}
