//! DXC's rules on where a modifier, a register, an attribute or a name may stand. glslang has hardly any.

use super::resources::{ObjectKind, Usage};
use super::{Checked, Declaration, Ident, Modifiers, Numeric, Reported, Tree, ast};
use crate::diag::Code;
use crate::types::Dim;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Global,
    BufferMember,
    Local,
    Field,
    StaticMember,
    Parameter,
    Result,
    Alias,
}

pub const INTERPOLATING: Modifiers = Modifiers::LINEAR
    .union(Modifiers::CENTROID)
    .union(Modifiers::NOPERSPECTIVE)
    .union(Modifiers::SAMPLE)
    .union(Modifiers::CENTER);

/// Whether DXC does not take the word as the name of a variable or function.
fn is_reserved(word: &[u8]) -> bool {
    matches!(word, b"bool" | b"double" | b"float" | b"int" | b"void" | b"snorm" | b"unorm" | b"export" | b"shared")
        || matches!(word, b"centroid" | b"linear" | b"point" | b"line" | b"lineadj" | b"triangle" | b"triangleadj")
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Place::Global => "a global variable",
            Place::BufferMember => "a member of a buffer",
            Place::Local => "a local variable",
            Place::Field => "a member",
            Place::StaticMember => "a `static` member",
            Place::Parameter => "a parameter",
            Place::Result => "a function",
            Place::Alias => "a `typedef`",
        }
    }

    fn modifiers(self) -> Modifiers {
        use Modifiers as M;
        let of_type = M::ROW_MAJOR | M::COLUMN_MAJOR | M::SNORM | M::UNORM | M::UNSIGNED | M::SIGNED;
        let interpolation = INTERPOLATING | M::NOINTERPOLATION;
        let own = match self {
            Place::Global | Place::BufferMember => {
                M::STATIC | M::CONST | M::UNIFORM | M::EXTERN | M::SHARED | M::GROUPSHARED
            }
            Place::Local => M::STATIC | M::CONST | M::VOLATILE,
            Place::Field => interpolation,
            Place::StaticMember => M::STATIC | M::CONST,
            Place::Parameter => M::all() - (M::STATIC | M::EXTERN | M::SHARED | M::VOLATILE | M::INLINE | M::EXPORT),
            Place::Result => interpolation | M::STATIC | M::CONST | M::INLINE | M::EXPORT | M::SHARED,
            Place::Alias => M::CONST | M::VOLATILE,
        };
        own | of_type | M::PRECISE | M::GLOBALLYCOHERENT
    }
}

/// Two of the modifiers that exclude each other.
fn conflict(modifiers: Modifiers) -> Option<(Modifiers, Modifiers)> {
    use Modifiers as M;
    if modifiers.bits().is_power_of_two() {
        return None;
    }
    let primitives = M::POINT | M::LINE | M::TRIANGLE | M::LINEADJ | M::TRIANGLEADJ;
    let mesh = M::VERTICES | M::INDICES | M::PRIMITIVES | M::PAYLOAD;
    let pairs = [
        (M::STATIC, M::UNIFORM | M::EXTERN | M::EXPORT),
        (M::GROUPSHARED, M::EXTERN),
        (M::UNIFORM, if modifiers.contains(M::IN) { M::empty() } else { M::OUT }),
        (M::NOINTERPOLATION, INTERPOLATING - M::CENTER),
        (primitives, primitives),
        (mesh, mesh),
    ];
    pairs.into_iter().find_map(|(left, right)| {
        let first = (modifiers & left).iter().next()?;
        Some((first, ((modifiers & right) - first).iter().next()?))
    })
}

fn spelling(modifiers: Modifiers) -> String {
    modifiers.iter_names().next().map_or(String::new(), |named| named.0.to_ascii_lowercase())
}

impl Tree<'_> {
    /// Reports each fault, and lets the declaration go on.
    pub fn check_placement(&mut self, place: Place, declaration: &Declaration) {
        if self.is_dxc() {
            self.check_name(place, declaration).ok();
            if !declaration.modifiers.is_empty() {
                self.check_modifiers(place, declaration).ok();
            }
            self.check_annotations(place, declaration).ok();
            for attribute in declaration.attributes {
                self.check_target(place, declaration, attribute).ok();
            }
        }
    }

    /// The same for a `cbuffer` or `tbuffer` as a whole.
    pub fn check_buffer(&mut self, declaration: &Declaration, kind: ObjectKind) {
        self.check_registers(declaration, &kind.register_letter().to_string()).ok();
        if declaration.annotations.packoffset.is_some() {
            self.error(
                declaration.ident.span,
                Code::MisplacedLayout,
                "only the members of a buffer have a `packoffset`",
            );
        }
        let has = |name| self.attribute(declaration.attributes, "vk", name);
        let binding = has("binding").filter(|_| has("push_constant").is_none()).map(|attribute| attribute.span);
        for attribute in declaration.attributes.iter().filter(|attribute| Some(attribute.span) != binding) {
            self.check_target(Place::Global, declaration, attribute).ok();
        }
    }

    fn check_name(&mut self, place: Place, declaration: &Declaration) -> Checked<()> {
        let Ident { name, span } = declaration.ident;
        if place != Place::Result && is_reserved(self.cx.names.bytes(name)) {
            let text = self.text(name);
            return self.fail(span, Code::ReservedWord, format!("`{text}` is a keyword, so it cannot be a name"));
        }
        Ok(())
    }

    /// A name at file scope cannot be that of a built-in type, except in an alias of that same type.
    pub fn check_global_name(&mut self, ident: Ident, alias_of: Option<Numeric>) -> Checked<()> {
        let (text, native) = (self.text(ident.name), self.settings.hlsl.native_16bit_types);
        let is_taken = match Numeric::from_name(text) {
            Some(own) if native => alias_of != Some(Numeric { base: own.base.native(), ..own }),
            Some(own) => alias_of != Some(own) && own.base.scalar().bits() != 16,
            None => matches!(text, "vector" | "matrix" | "string" | "sampler") || is_object_template(text),
        };
        if !is_taken {
            return Ok(());
        }
        self.fail(ident.span, Code::Redefinition, format!("`{text}` is already the name of a built-in type"))
    }

    fn check_modifiers(&mut self, place: Place, declaration: &Declaration) -> Checked<()> {
        let (mut written, span) = (declaration.modifiers, declaration.ident.span);
        if self.type_qualifiers(declaration.ty).constant {
            written -= Modifiers::CONST;
        }
        let misplaced = written - place.modifiers();
        if !misplaced.is_empty() {
            return self.fail(
                span,
                Code::MisplacedQualifier,
                format!("{} cannot be `{}`", place.noun(), spelling(misplaced)),
            );
        } else if let Some((first, second)) = conflict(written) {
            let message = format!("`{}` and `{}` exclude each other", spelling(first), spelling(second));
            return self.fail(span, Code::ConflictingQualifiers, message);
        }
        let element = self.innermost(declaration.ty);
        let is_read_only = |kind: ObjectKind| kind.is_resource() && kind.usage() == Usage::Read;
        if written.contains(Modifiers::GLOBALLYCOHERENT)
            && !matches!(place, Place::Field | Place::Alias)
            && (self.numeric(element).is_some() || self.object(element).is_some_and(|object| is_read_only(object.kind)))
        {
            return self.fail(span, Code::MisplacedQualifier, "only a writable resource can be `globallycoherent`");
        }
        Ok(())
    }

    fn check_annotations(&mut self, place: Place, declaration: &Declaration) -> Checked<()> {
        let (annotations, span) = (declaration.annotations, declaration.ident.span);
        if annotations.packoffset.is_some() && place != Place::BufferMember {
            return self.fail(
                span,
                Code::MisplacedLayout,
                "only a member of a `cbuffer` or `tbuffer` has a `packoffset`",
            );
        } else if let (Some(semantic), Place::Local | Place::Alias) = (annotations.semantic, place) {
            return self.fail(semantic.span, Code::MisplacedLayout, format!("{} cannot have a semantic", place.noun()));
        } else if annotations.registers.is_empty() {
            return Ok(());
        }
        let element = self.innermost(declaration.ty);
        let letters = match self.object(element).map(|object| object.kind) {
            _ if !matches!(place, Place::Global | Place::BufferMember) => "bcistu",
            Some(ObjectKind::Sampler { .. }) => "st",
            Some(ObjectKind::Texture(shape)) if shape.usage == Usage::Read => "ts",
            Some(kind) if kind.is_resource() => {
                return self.check_registers(declaration, &kind.register_letter().to_string());
            }
            _ if self.numeric(element).is_some() => "cbi",
            _ => "bcistu",
        };
        self.check_registers(declaration, letters)
    }

    /// `letters` are those that suit the declaration, the usual one first.
    fn check_registers(&mut self, declaration: &Declaration, letters: &str) -> Checked<()> {
        let (registers, Ident { name, span }) = (&declaration.annotations.registers, declaration.ident);
        let profile = |register: &ast::Register| register.profile.map(|profile| profile.name);
        let mut numbers = crate::base::HashMap::default();
        for register in registers {
            let Some((letter, number)) = register.slot else { continue };
            if !letters.contains(letter) {
                let message = format!("`{}` cannot have a register `{letter}`", self.text(name));
                self.error(span, Code::BadLayoutValue, message)
                    .help(format!("its registers begin with `{}`", &letters[..1]));
                return Err(Reported);
            }
            // A register without a profile is for every profile.
            let (own, general) = (profile(register), numbers.get(&(letter, None)).copied());
            let earlier = numbers.insert((letter, own), number).or(general);
            let differs = |other: &ast::Register| other.slot.is_some_and(|slot| slot.0 == letter && slot.1 != number);
            if earlier.map_or_else(|| own.is_none() && registers.iter().any(differs), |earlier| earlier != number) {
                return self.fail(
                    span,
                    Code::ConflictingLayout,
                    format!("`{}` is given two registers", self.text(name)),
                );
            }
        }
        Ok(())
    }

    fn check_target(&mut self, place: Place, declaration: &Declaration, attribute: &ast::Attribute) -> Checked<()> {
        if attribute.namespace.is_none_or(|namespace| self.text(namespace) != "vk") {
            return Ok(());
        }
        let kind = self.object(self.innermost(declaration.ty)).map(|object| object.kind);
        let texture = if let Some(ObjectKind::Texture(shape)) = kind { Some(shape) } else { None };
        let is_global = matches!(place, Place::Global | Place::BufferMember);
        let is_uniform = is_global && !declaration.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
        let has = |name| self.attribute(declaration.attributes, "vk", name).is_some();
        let (suits, targets) = match self.text(attribute.name) {
            // The parser has reported these.
            _ if matches!(place, Place::Result | Place::Local) => return Ok(()),
            "binding" if has("push_constant") => (false, "what has a descriptor, which push constants lack"),
            "binding" => (
                is_global && (!is_uniform || self.holds_opaque(declaration.ty) || has("ext_storage_class")),
                "a global resource or a buffer",
            ),
            "location" | "builtin" | "index" => {
                (matches!(place, Place::Field | Place::Parameter), "an input or output")
            }
            "offset" => (matches!(place, Place::Field | Place::BufferMember), "a member"),
            "push_constant" | "shader_record_ext" | "shader_record_nv" => (is_uniform, "a uniform structure"),
            "constant_id" => (
                (is_global || place == Place::StaticMember) && self.numeric(declaration.ty).is_some(),
                "a global scalar",
            ),
            "counter_binding" => (kind.is_some_and(has_counter), "a buffer that can have a counter"),
            "input_attachment_index" => (texture.is_some_and(|shape| shape.dim == Dim::Subpass), "a subpass input"),
            "image_format" => {
                let has_format = texture.is_some_and(|shape| shape.usage != Usage::Read || shape.dim == Dim::Buffer);
                (has_format, "a writable texture or a typed buffer")
            }
            "combinedimagesampler" => {
                (texture.is_some() || matches!(kind, Some(ObjectKind::Sampler { .. })), "a texture or sampler")
            }
            _ => return Ok(()),
        };
        if suits {
            Ok(())
        } else {
            self.fail(attribute.span, Code::BadAttribute, format!("this attribute belongs on {targets}"))
        }
    }
}

fn has_counter(kind: ObjectKind) -> bool {
    let is_structured =
        matches!(kind, ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer);
    is_structured && kind.usage() != Usage::Read
}

/// Direct3D 9's types, whose names begin in lower case, are none of DXC's.
fn is_object_template(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && ObjectKind::from_name(name).is_some_and(ObjectKind::has_element)
}
