//! Redeclarations of built-in variables and blocks.

use super::super::{Checker, ast};
use super::Symbol;
use super::blocks::IO_BLOCKS;
use super::layout_items::{Marks, StageItem};
use super::qualifiers::Written;
use super::types::WrittenMember;
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::hir::{ExecutionMode, ModeFlags, VariableId};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Layout, Member, Qualifiers, Storage, StructId, Type, TypeId};

const OPACITY_MICROMAPS: &str = "gl_EnableOpacityMicromapEXT";

#[derive(Default)]
pub struct Redeclared {
    /// The members that a redeclared block went without, and the place of that block.
    pub left_out: HashMap<Name, Span>,
    blocks: HashSet<VariableId>,
    /// The conventions that the first redeclaration of `gl_FragCoord` named.
    coordinates: Option<ModeFlags>,
}

/// What a redeclaration of a built-in variable is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Only to name it, for separate shader objects.
    Mention,
    Interpolation,
    Size,
    Coordinates,
    Depth,
    Stencil,
    /// A vendor's layout qualifier.
    Decoration,
}

impl Checker<'_> {
    fn purpose(&self, name: &str) -> Option<Purpose> {
        let in_es = self.is_es() && (self.version.number >= 320 || self.has_any(&IO_BLOCKS));
        let since = |first| in_es || self.version.at_least(first, 0);
        let (purpose, allowed) = match name {
            "gl_TexCoord" => (Purpose::Size, since(110)),
            "gl_ClipDistance" | "gl_CullDistance" => (Purpose::Size, since(130)),
            "gl_FragDepth" => {
                (Purpose::Depth, since(420) || self.has_any(&[GL_ARB_conservative_depth, GL_EXT_conservative_depth]))
            }
            "gl_FragCoord" => (Purpose::Coordinates, since(140) || self.has(GL_ARB_fragment_coord_conventions)),
            "gl_FragStencilRefARB" => (Purpose::Stencil, self.version.at_least(140, 0)),
            "gl_FrontColor"
            | "gl_BackColor"
            | "gl_FrontSecondaryColor"
            | "gl_BackSecondaryColor"
            | "gl_SecondaryColor" => (Purpose::Interpolation, since(130)),
            "gl_Color" => (Purpose::Interpolation, since(130) && self.stage == Stage::Fragment),
            "gl_SampleMask" | "gl_Layer" => (Purpose::Decoration, since(130)),
            "gl_ShadingRateEXT" | "gl_PrimitiveShadingRateEXT" => (Purpose::Interpolation, since(130)),
            "gl_PrimitiveIndicesNV"
            | "gl_PrimitivePointIndicesEXT"
            | "gl_PrimitiveLineIndicesEXT"
            | "gl_PrimitiveTriangleIndicesEXT" => (Purpose::Size, true),
            "gl_Position" | "gl_PointSize" | "gl_ClipVertex" | "gl_FogFragCoord" => (
                Purpose::Mention,
                (130..=140).contains(&self.version.number) && self.has(GL_ARB_separate_shader_objects),
            ),
            _ => return None,
        };
        allowed.then_some(purpose)
    }

    /// Says whether this declaration is one of a built-in variable that may be redeclared.
    pub(super) fn redeclare_builtin(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let name = declarator.name;
        if self.text(name.name) == OPACITY_MICROMAPS && self.scopes.is_global() {
            return self.redeclare_opacity_micromaps(declarator, written, ty);
        }
        let Some(purpose) = self.purpose(self.text(name.name)).filter(|_| self.scopes.is_global()) else {
            return false;
        };
        let Some(symbol @ (Symbol::Variable(variable) | Symbol::Member { variable, .. })) = self.lookup(name.name)
        else {
            return false;
        };
        let Some((&mut old_ty, old)) = self.parts_mut(symbol) else { return false };
        let old_flags = old.flags;
        let keeps_interpolation =
            (old_flags ^ written.qualifiers.flags).intersection(Flags::FLAT | Flags::NOPERSPECTIVE).is_empty();
        if written.qualifiers.storage != self.cx.variables[variable].qualifiers.storage
            || written.has(Flags::MEMORY | Flags::AUXILIARY)
            || !keeps_interpolation && !matches!(purpose, Purpose::Interpolation | Purpose::Decoration)
            || written.has_layout()
            || declarator.initializer.is_some()
        {
            self.error(
                name.span,
                Code::BadRedeclaration,
                format!("the qualifiers of `{}` cannot be changed in this way", self.text(name.name)),
            );
        }
        if self.is_builtin_variable(name.name, variable) {
            self.list_builtin(variable, name.span);
        }
        self.cx.variables[variable].span = name.span;
        self.redeclare_modes(name, purpose, written);
        if self.is_array(ty) && self.is_array(old_ty) {
            if purpose == Purpose::Size || self.outer_length(old_ty).is_none() {
                self.redeclare_array(name, symbol, ty);
            }
        } else if ty != old_ty && ty != TypeId::ERROR {
            self.error(
                name.span,
                Code::BadRedeclaration,
                format!("`{}` has the type `{}`", self.text(name.name), self.type_name(old_ty)),
            );
        }
        if let Some((_, qualifiers)) = self.parts_mut(symbol) {
            if purpose == Purpose::Interpolation {
                qualifiers.flags =
                    old_flags.difference(Flags::INTERPOLATION) | written.qualifiers.flags & Flags::INTERPOLATION;
            }
            qualifiers.flags |= written.qualifiers.flags & (Flags::INVARIANT | Flags::PRECISE);
            add_decorations(qualifiers, &written.qualifiers);
        }
        true
    }

    fn redeclare_opacity_micromaps(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let name = declarator.name;
        let Some(Symbol::Variable(variable)) = self.lookup(name.name) else { return false };
        self.forbid_after_use(name, "redeclared");
        self.check_builtin_use(name.name, name.span);
        let value = declarator.initializer.map(|(equals, value)| self.initializer(value, ty, equals));
        let is_constant = written.qualifiers.storage == Storage::Const
            && value.is_some_and(|value| self.cx.constant(value).is_some());
        if is_constant && ty == TypeId::BOOL && !written.has_layout() {
            (self.cx.variables[variable].initializer, self.cx.variables[variable].span) = (value, name.span);
            self.globals.push(variable);
            self.enable_opacity_micromaps(variable);
        } else {
            let help = format!(
                "write `const bool {OPACITY_MICROMAPS} = true;` or `layout(constant_id = N) {OPACITY_MICROMAPS};`"
            );
            self.error(name.span, Code::BadRedeclaration, "this constant cannot be redeclared in this way").help(help);
        }
        true
    }

    /// If `variable` is the constant that decides whether ray queries use micromaps, tells the module so.
    pub(super) fn enable_opacity_micromaps(&mut self, variable: VariableId) {
        if self.text(self.cx.variables[variable].name) == OPACITY_MICROMAPS {
            let ids = vec![crate::sema::variable(self.cx, variable, Span::NONE)];
            self.modes.other.push(ExecutionMode {
                mode: spirv::ExecutionMode::OpacityMicromapIdKHR as u32,
                literals: Vec::new(),
                ids,
            });
        }
    }

    fn redeclare_modes(&mut self, name: ast::Ident, purpose: Purpose, written: &Written) {
        let (mut others, mut conventions) = (Written::default(), ModeFlags::empty());
        for &(item, word) in &written.stage_items {
            match (purpose, item) {
                (Purpose::Coordinates, StageItem::Flag(flag)) if item.is_coordinate_convention() => conventions |= flag,
                (Purpose::Depth, StageItem::Depth(_)) | (Purpose::Stencil, StageItem::Stencil(_)) => {
                    self.forbid_after_use(name, "given a layout");
                    if !self.set_mode(item, Storage::Output, word.span) {
                        self.error(
                            name.span,
                            Code::ConflictingLayout,
                            "every redeclaration of `gl_FragDepth` must have the same layout",
                        );
                    }
                }
                _ => others.stage_items.push((item, word)),
            }
        }
        self.forbid_stage_items(&others);
        if purpose == Purpose::Mention {
            self.forbid_after_use(name, "redeclared");
        }
        if purpose == Purpose::Coordinates {
            // Vulkan's origin is always there.
            conventions.set(
                ModeFlags::ORIGIN_UPPER_LEFT,
                conventions.contains(ModeFlags::ORIGIN_UPPER_LEFT) || self.is_vulkan(),
            );
            match self.declarations.redeclared.coordinates.replace(conventions) {
                None => self.forbid_after_use(name, "redeclared"),
                Some(earlier) if earlier != conventions => {
                    self.declarations.redeclared.coordinates = Some(earlier | conventions);
                    self.error(
                        name.span,
                        Code::ConflictingLayout,
                        "every redeclaration of `gl_FragCoord` must have the same layout",
                    );
                }
                Some(_) => {}
            }
            if conventions.contains(ModeFlags::PIXEL_CENTER_INTEGER) && self.is_vulkan() {
                self.error(name.span, Code::NotInVulkan, "Vulkan has no `pixel_center_integer`")
                    .help("subtract 0.5 from `gl_FragCoord.xy`");
            }
            self.modes.flags |= conventions;
        }
    }

    pub(super) fn is_builtin_block(&self, name: Name) -> bool {
        let names = [
            "gl_PerVertex",
            "gl_PerFragment",
            "gl_MeshPerVertexNV",
            "gl_MeshPerPrimitiveNV",
            "gl_MeshPerVertexEXT",
            "gl_MeshPerPrimitiveEXT",
        ];
        names.contains(&self.text(name))
    }

    pub(super) fn redeclare_block(
        &mut self,
        block: &ast::Block,
        mut written: Written,
        mut members: Vec<WrittenMember>,
    ) {
        let span = written.span;
        self.require_by_profile(
            span,
            "redeclaring a built-in block",
            (410, &[GL_ARB_separate_shader_objects]),
            (320, &IO_BLOCKS),
        );
        let Some((variable, id)) = self.block_to_redeclare(block, &written) else { return };
        self.inherit_block_output_defaults(&mut written.qualifiers, &members);
        members.retain_mut(|member| self.check_redeclared_member(id, member, span));
        for member in &mut members {
            self.inherit_block_layout(&written.qualifiers, member);
        }
        let old_members = std::mem::take(&mut self.cx.types[id].members);
        members.sort_by_cached_key(|member| old_members.iter().position(|old| old.name == member.name.name));
        self.assign_feedback_offsets(&mut written, &mut members);
        self.claim_feedback(&written.qualifiers, TypeId::VOID, span);
        let is_nameless = self.cx.variables[variable].name == Name::EMPTY;
        for old in old_members {
            match members.iter().find(|member| member.name.name == old.name) {
                Some(new) => {
                    let index = self.cx.types[id].members.len() as u32;
                    if is_nameless {
                        self.scopes.declare(old.name, Symbol::Member { variable, index });
                    }
                    let member = self.merge_member(old, new);
                    self.cx.types[id].members.push(member);
                }
                None if is_nameless => drop(self.declarations.redeclared.left_out.insert(old.name, block.name.span)),
                None => {}
            }
        }
        self.declarations.summaries.remove(&id);
        self.cx.types[id].span = block.name.span;
        self.cx.variables[variable].span = block.name.span;
        let qualifiers = &mut self.cx.variables[variable].qualifiers;
        add_feedback(qualifiers, &written.qualifiers);
        add_decorations(qualifiers, &written.qualifiers);
        self.redeclare_instance(block, variable, &written);
        self.list_builtin(variable, span);
    }

    fn block_to_redeclare(&mut self, block: &ast::Block, written: &Written) -> Option<(VariableId, StructId)> {
        let (span, name) = (written.span, block.name.name);
        let found = self.builtin_block(name, written.qualifiers.storage);
        let Some((variable, id)) = found
            .and_then(|variable| Some((variable, self.cx.types.innermost_struct(self.cx.variables[variable].ty)?)))
        else {
            self.error(
                span,
                Code::BadRedeclaration,
                format!("this stage has no built-in block `{}` with this storage", self.text(name)),
            );
            return None;
        };
        let instance = self.cx.variables[variable].name;
        let is_passed_on = block.instance.is_none() && written.marks.contains(Marks::PASSTHROUGH);
        if block.instance.map_or(Name::EMPTY, |instance| instance.name.name) != instance && !is_passed_on {
            let message = match self.text(instance) {
                "" => "this built-in block has no instance name".into(),
                instance => format!("the instance name of this built-in block is `{instance}`"),
            };
            self.error(span, Code::BadRedeclaration, message);
            return None;
        }
        if !self.declarations.redeclared.blocks.insert(variable)
            || self.declarations.listed_builtins.contains(&variable)
        {
            self.error(span, Code::AfterUse, "a built-in block can be redeclared only once, and before any use");
            return None;
        }
        Some((variable, id))
    }

    /// Says whether the built-in block has such a member.
    fn check_redeclared_member(&mut self, id: StructId, new: &mut WrittenMember, block: Span) -> bool {
        let (name, span) = (new.name.name, new.name.span);
        let Some(old) = self.cx.types[id].members.iter().find(|old| old.name == name) else {
            if self.is_dormant_member(name) {
                return false;
            }
            let message = format!("`{}` has no member `{}`", self.text(self.cx.types[id].name), self.text(name));
            self.error(block, Code::BadRedeclaration, message).label(span, "remove this");
            return false;
        };
        let (old_ty, old_flags, types) = (old.ty, old.qualifiers.flags, &self.cx.types);
        let per_view = old_flags.contains(Flags::PER_VIEW);
        let same_size =
            per_view || self.outer_length(old_ty).is_none_or(|length| self.outer_length(new.ty) == Some(length));
        if types.innermost(old_ty) != types.innermost(new.ty)
            || self.is_array(old_ty) != self.is_array(new.ty)
            || !same_size
        {
            self.error(
                span,
                Code::BadRedeclaration,
                format!("`{}` has the type `{}`", self.text(name), self.type_name(old_ty)),
            );
            new.ty = old_ty;
        } else if per_view {
            new.ty = self.size_view_dimension(new.ty, true, span);
        } else if let Some(size) = self.outer_length(new.ty) {
            self.check_builtin_array_limit(name, size, span);
        }
        let layout = new.written.qualifiers.layout();
        let allowed = Layout {
            xfb_buffer: layout.xfb_buffer,
            xfb_offset: layout.xfb_offset,
            xfb_stride: layout.xfb_stride,
            stream: layout.stream,
            decorations: layout.decorations.clone(),
            ..Layout::NONE
        };
        let changed = (old_flags ^ new.written.qualifiers.flags) & (Flags::PER_VIEW | Flags::PER_PRIMITIVE);
        if new.written.has(Flags::MEMORY | Flags::PATCH) || *layout != allowed || !changed.is_empty() {
            self.error(span, Code::BadRedeclaration, format!("`{}` cannot be given this qualifier", self.text(name)));
        }
        true
    }

    fn merge_member(&mut self, mut member: Member, new: &WrittenMember) -> Member {
        let (written, changeable) = (
            &new.written.qualifiers,
            Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT | Flags::PRECISE,
        );
        member.qualifiers.flags = member.qualifiers.flags.difference(changeable) | written.flags & changeable;
        (member.ty, member.span) = (new.ty, new.name.span);
        add_feedback(&mut member.qualifiers, written);
        add_decorations(&mut member.qualifiers, written);
        self.claim_feedback(written, new.ty, new.name.span);
        member
    }

    fn redeclare_instance(&mut self, block: &ast::Block, variable: VariableId, written: &Written) {
        let Some(instance) = block.instance else { return };
        let old = self.cx.variables[variable].ty;
        let ty = self.with_dimensions(self.cx.types.innermost(old), instance.dimensions);
        match (self.outer_length(old), self.cx.types[ty]) {
            (None, Type::Array { length, .. }) if self.is_array(old) => {
                if self.outer_length(ty).is_some() {
                    self.set_length(Symbol::Variable(variable), length);
                }
            }
            (Some(size), Type::Array { .. }) if self.outer_length(ty).is_none_or(|length| length == size) => {}
            _ if ty == old || written.marks.contains(Marks::PASSTHROUGH) => {}
            _ => {
                let message = format!("`{}` has the type `{}`", self.text(instance.name.name), self.type_name(old));
                self.error(written.span, Code::BadRedeclaration, message);
            }
        }
    }
}

fn add_feedback(qualifiers: &mut Qualifiers, written: &Qualifiers) {
    let new = written.layout();
    if new.xfb_buffer.or(new.stream).is_some() {
        let layout = qualifiers.layout_mut();
        (layout.xfb_buffer, layout.xfb_offset, layout.xfb_stride, layout.stream) =
            (new.xfb_buffer, new.xfb_offset, new.xfb_stride, new.stream);
    }
}

fn add_decorations(qualifiers: &mut Qualifiers, written: &Qualifiers) {
    for decoration in &written.layout().decorations {
        if !qualifiers.layout().decorations.contains(decoration) {
            qualifiers.layout_mut().decorations.push(decoration.clone());
        }
    }
}
