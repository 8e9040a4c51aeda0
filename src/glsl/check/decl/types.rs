//! Type specifiers, and the structures that they define.

use super::super::{Checker, ast};
use super::Symbol;
use super::qualifiers::Written;
use crate::base::{HashMap, Name, limits};
use crate::diag::Code;
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Dim, Flags, Image, ImageKind, Member, Scalar, Storage, Struct, Type, TypeId};

/// How many of the latest names are searched for a suggestion.
const SEARCHED_NAMES: usize = 2000;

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
                self.require_builtin_type(ty, spec.name);
                self.cx.types.intern(self.with_automatic_sampler(ty))
            }
            // `members` deals with these.
            ast::TypeKind::InlineBlock(_) => TypeId::ERROR,
            ast::TypeKind::Named => self.named_type(spec.name),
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
            self.require_array_objects(first.span, "an array type");
        }
        self.resolve_type(id)
    }

    /// `--auto-sampled-textures` makes each texture a combined sampler.
    pub fn with_automatic_sampler(&self, ty: Type) -> Type {
        match ty {
            Type::Image(image @ Image { kind: ImageKind::Texture, .. }) if self.settings.hlsl.auto_sampled_textures => {
                Type::Image(Image { kind: ImageKind::Combined, ..image })
            }
            _ => ty,
        }
    }

    /// Most types are gated by being keywords at all. These are the rest.
    fn require_builtin_type(&mut self, ty: Type, word: ast::Ident) {
        match ty {
            Type::AtomicCounter if self.is_vulkan() && !self.settings.glsl.relaxed_vulkan => {
                self.error(word.span, Code::NotInVulkan, "GLSL for Vulkan has no atomic counters")
                    .help("use `atomicAdd` on a member of a buffer, or compile with `-R`");
            }
            Type::Image(Image { dim: Dim::Subpass | Dim::TileAttachment, .. }) => {
                self.require_stage(word.span, "an input attachment", &[Stage::Fragment]);
                if matches!(ty, Type::Image(Image { dim: Dim::Subpass, .. })) && self.has(GL_EXT_shader_tile_image) {
                    self.error(
                        word.span,
                        Code::MisplacedType,
                        "a shader with GL_EXT_shader_tile_image cannot have subpass inputs",
                    );
                }
            }
            Type::Image(Image { dim: Dim::External, .. }) => {
                let extension =
                    if self.version.number < 300 { GL_OES_EGL_image_external } else { GL_OES_EGL_image_external_essl3 };
                self.require_extension(word.span, "`samplerExternalOES`", &[extension]);
            }
            Type::Scalar(Scalar::F64) | Type::Vector(Scalar::F64, _) | Type::Matrix { scalar: Scalar::F64, .. }
                if !self.text(word.name).starts_with("f") =>
            {
                let extensions = [GL_ARB_gpu_shader_fp64, GL_ARB_vertex_attrib_64bit];
                self.require(
                    word.span,
                    "a double-precision type",
                    400,
                    0,
                    if self.is_es() { &[] } else { &extensions },
                );
            }
            _ => {}
        }
    }

    fn named_type(&mut self, name: ast::Ident) -> TypeId {
        if self.is_builtin_name(name.name)
            && let Some(ty) = self.builtin_type(name.name)
        {
            return ty;
        }
        let text = self.text(name.name);
        let (message, help) = match self.scopes.get(name.name) {
            Some(&Symbol::Type(ty)) => return ty,
            Some(Symbol::Error) => return TypeId::ERROR,
            Some(Symbol::BlockName) => (
                format!("`{text}` is a block, not a type"),
                Some("declare a structure, and use it in the block too".into()),
            ),
            Some(_) => (format!("`{text}` is not a type"), None),
            None => (format!("there is no type named `{text}`"), self.suggest_type(text)),
        };
        let diagnostic = self.error(name.span, Code::NotAType, message);
        if let Some(help) = help {
            diagnostic.help(help);
        }
        TypeId::ERROR
    }

    fn suggest_type(&self, word: &str) -> Option<String> {
        ast::how_to_enable(word, self.version, self.stage, self.is_vulkan()).or_else(|| {
            let own =
                self.scopes.visible().take(SEARCHED_NAMES).filter(|(_, symbol)| matches!(symbol, Symbol::Type(_)));
            let common =
                "float int uint bool void vec2 vec3 vec4 ivec2 uvec2 mat3 mat4 sampler2D uniform const".split(' ');
            let similar = sema::nearest(word, common.chain(own.map(|(name, _)| self.text(name))))?;
            Some(format!("did you mean `{similar}`?"))
        })
    }

    fn define_struct(&mut self, body: &ast::StructBody, keyword: Span) -> TypeId {
        if self.declarations.in_members && !self.separates_functions() {
            self.error(
                keyword,
                Code::MisplacedDeclaration,
                "a structure cannot be defined inside a structure or block",
            )
            .help("define it first, on its own");
        }
        let mut members = self.members(&body.members);
        for member in &mut members {
            self.check_struct_member(member);
        }
        let members = members.into_iter().map(WrittenMember::finish).collect();
        let name = body.name.unwrap_or(ast::Ident { name: Name::EMPTY, span: keyword });
        let (_, ty) = self.cx.types.add_struct(Struct { name: name.name, span: name.span, members, block: None });
        let ty = self.within_depth_limit(ty, name.span);
        if body.name.is_some() {
            self.check_reserved_name(name);
            self.declare(name, Symbol::Type(ty));
        }
        ty
    }

    pub(super) fn within_depth_limit(&mut self, ty: TypeId, span: Span) -> TypeId {
        if self.type_depth(ty) <= limits::TYPE_DEPTH {
            return ty;
        }
        self.error(
            span,
            Code::Limit,
            format!("this type nests deeper than the limit of {} levels", limits::TYPE_DEPTH),
        );
        TypeId::ERROR
    }

    fn check_struct_member(&mut self, member: &mut WrittenMember) {
        let (span, written) = (member.name.span, &mut member.written);
        let is_heap_image = self.has(GL_EXT_structured_descriptor_heap)
            && matches!(self.cx.types[self.cx.types.innermost(member.ty)], Type::Image(_));
        let has_access = written.has(Flags::MEMORY) || written.has_layout();
        if written.storage.is_some()
            || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
            || has_access && !is_heap_image
        {
            self.error(span, Code::MisplacedQualifier, "a member of a structure can have no qualifier but a precision")
                .help("qualify the variable or block member that has this structure as its type");
            *written.qualifiers.layout_mut() = Default::default();
        }
        member.written.qualifiers.storage = if self.scopes.is_global() { Storage::Private } else { Storage::Local };
        self.require_sized(member.ty, span, "a member of a structure");
    }

    /// The members of a structure or block, with the checks that the two share.
    pub(super) fn members(&mut self, declarations: &[ast::Variables]) -> Vec<WrittenMember> {
        let tree = self.tree;
        let outer = std::mem::replace(&mut self.declarations.in_members, true);
        let (mut members, mut seen) = (Vec::new(), HashMap::default());
        for declaration in declarations {
            let mut written = self.written(declaration.qualifiers, false);
            let base = match &tree[declaration.ty].kind {
                ast::TypeKind::InlineBlock(members) => self.inline_reference(members, &mut written),
                _ => self.declared_type(declaration.ty),
            };
            let type_span = tree[declaration.ty].name.span;
            written.qualifiers.precision = self.resolve_precision(written.qualifiers.precision, base, type_span);
            self.forbid_stage_items(&written);
            if written.qualifiers.flags.intersects(Flags::NONUNIFORM | Flags::BY_REFERENCE | Flags::LITERAL) {
                self.error(
                    written.span,
                    Code::MisplacedQualifier,
                    "this qualifier cannot be on a member of a structure or block",
                );
            }
            for declarator in &tree[declaration.declarators] {
                let name = declarator.name;
                let ty = self.declarator_type(base, declarator);
                if let Some(earlier) = seen.insert(name.name, name.span) {
                    self.error(
                        name.span,
                        Code::Redefinition,
                        format!("there is already a member named `{}`", self.text(name.name)),
                    )
                    .label(earlier, "first declared here");
                }
                members.push(WrittenMember { name, ty, written: written.clone() });
            }
        }
        self.declarations.in_members = outer;
        members
    }

    /// The whole type of one name in a declaration.
    pub(super) fn declarator_type(&mut self, base: TypeId, declarator: &ast::Declarator) -> TypeId {
        let base = self.with_own_implicit_lengths(base);
        let ty = self.with_dimensions(base, declarator.dimensions);
        if self.cx.types.innermost(ty) == TypeId::VOID {
            let name = declarator.name;
            self.error(
                name.span,
                Code::MisplacedType,
                format!("`{}` cannot have the type `void`", self.text(name.name)),
            );
            return TypeId::ERROR;
        }
        ty
    }
}
