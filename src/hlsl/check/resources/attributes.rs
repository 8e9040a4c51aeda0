//! The bindings that attributes and `register` give.

use super::{Globals, ObjectKind};
use crate::diag::Code;
use crate::hlsl::check::{Checked, Declaration, Ty};
use crate::hlsl::syntax::ast::{self, Modifiers};
use crate::target::Stage;
use crate::types::{Decoration, DecorationOperands, Flags, Qualifiers, Register};

impl<'a> Globals<'_, 'a> {
    /// The `register` that applies to this stage, preferably one with `letter`.
    pub(super) fn register_for(
        &mut self,
        declaration: &Declaration<'a>,
        letter: char,
    ) -> Checked<Option<ast::Register>> {
        let profile = match self.checker.tree.stage {
            Some(Stage::Vertex) => "vs",
            Some(Stage::TessControl) => "hs",
            Some(Stage::TessEvaluation) => "ds",
            Some(Stage::Geometry) => "gs",
            Some(Stage::Fragment) => "ps",
            _ => "cs",
        };
        let rank = |register: &ast::Register| {
            let for_stage = register.profile.map(|named| self.checker.tree.text(named.name).starts_with(profile));
            (register.slot.is_some_and(|(own, _)| own == letter), for_stage != Some(false), for_stage.is_some())
        };
        let is_binding =
            |register: &ast::Register| register.slot.is_none_or(|(own, _)| (own == 'c') == (letter == 'c'));
        let mut chosen = declaration.annotations.registers.iter().copied().filter(is_binding).max_by_key(rank);
        if let Some(ast::Register { slot: Some((_, number)), subscript: Some(at), .. }) = &mut chosen {
            let subscript = &declaration.annotations.subscripts[*at];
            let value = self.checker.expr(subscript)?;
            let value = self.checker.tree.convert(value, Ty::UINT)?;
            let offset = self.checker.tree.require_integer(value, subscript.span)? as u32;
            if !self.checker.tree.is_dxc() {
                *number = number.saturating_add(offset);
            } else if offset != 0 {
                self.checker
                    .tree
                    .warn(subscript.span, Code::IgnoredQualifier, "as in DXC, a register's subscript is ignored")
                    .help("add it to the register's number");
            }
        }
        Ok(chosen)
    }

    /// Once `-fvk-bind-register` is given, DXC takes every binding from it.
    fn require_mapping(&mut self, declaration: &Declaration<'a>, register: Option<ast::Register>) -> Checked<()> {
        let tree = &mut self.checker.tree;
        let (mappings, name) = (&tree.settings.bindings.registers, tree.text(declaration.ident.name));
        let message = match register.and_then(|register| Some((register.slot?, register.space.unwrap_or(0)))) {
            _ if mappings.is_empty() || !tree.is_dxc() => return Ok(()),
            None => format!("with -fvk-bind-register, `{name}` needs a `register`"),
            Some((slot, space))
                if mappings.iter().any(|it| (it.kind, it.index) == slot && it.space.is_none_or(|own| own == space)) =>
            {
                return Ok(());
            }
            Some(((letter, number), space)) => {
                format!("no -fvk-bind-register maps `{name}`, which is {letter}{number} in space {space}")
            }
        };
        tree.fail(declaration.ident.span, Code::MissingLayout, message)
    }

    /// Records a resource's HLSL type, which the module's types do not always tell. With `-fspv-reflect` the module names
    /// it too, as in `rwtexture2d:<float4>`, unless it is a sampler.
    pub(super) fn record_user_type(&mut self, name: &str, qualifiers: &mut Qualifiers) {
        let tree = &mut self.checker.tree;
        qualifiers.layout_mut().hlsl_type = Some(tree.cx.names.intern(name));
        if tree.settings.hlsl.reflect_decorations && tree.is_dxc() && !name.starts_with("Sampler") {
            let name = match name.split_once('<') {
                Some((kind, arguments)) => format!("{}:<{}", kind.to_ascii_lowercase(), arguments.replace(", ", ",")),
                None => name.to_ascii_lowercase(),
            };
            let operands = DecorationOperands::Strings(vec![tree.cx.names.intern(&name)]);
            let number = spirv::Decoration::UserTypeGOOGLE as u32;
            qualifiers.layout_mut().decorations.push(Decoration { number, operands });
        }
    }

    /// Fills in the binding and the memory qualifiers of a resource.
    pub fn bind(
        &mut self,
        declaration: &Declaration<'a>,
        kind: ObjectKind,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        let letter = kind.register_letter();
        let written = self.register_for(declaration, letter)?;
        self.require_mapping(declaration, written)?;
        let (mut letter, index) =
            written.and_then(|register| register.slot).map_or((letter, None), |(own, index)| (own, Some(index)));
        // The sampler of a combined descriptor follows its texture through the binding shifts.
        if self.checker.tree.attribute(declaration.attributes, "vk", "combinedimagesampler").is_some() {
            letter = 't';
        }
        let mut set = self.checker.layout_number(declaration, "set")?;
        if let Some(attribute) = self.checker.tree.attribute(declaration.attributes, "vk", "binding") {
            let default_set = self.checker.tree.settings.bindings.default_sets.last().map_or(0, |set| set.1);
            let implied = self.checker.tree.is_dxc().then_some(default_set);
            set =
                if attribute.arguments.len() > 1 { Some(self.checker.argument_number(attribute, 1)?) } else { implied };
        }
        let layout = qualifiers.layout_mut();
        layout.register = Some(Register { kind: letter, index, space: written.and_then(|register| register.space) });
        (layout.set, layout.binding) = (set, self.checker.layout_number(declaration, "binding")?);
        layout.input_attachment_index = self.checker.layout_number(declaration, "input_attachment_index")?;
        layout.format = self.declared_format(declaration)?;

        let has = |name| self.checker.tree.attribute(declaration.attributes, "spv", name).is_some();
        let flags = &mut qualifiers.flags;
        // A member of a global structure has the qualifier in its type.
        if declaration.modifiers.contains(Modifiers::GLOBALLYCOHERENT)
            || self.checker.tree.type_qualifiers(declaration.ty).coherent
        {
            *flags |= Flags::COHERENT;
        }
        flags.set(Flags::READONLY, flags.contains(Flags::READONLY) || has("nonwritable"));
        flags.set(Flags::WRITEONLY, has("nonreadable"));
        self.checker.inline_spirv().spelled_decorations(declaration.attributes, qualifiers)
    }
}
