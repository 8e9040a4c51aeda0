//! Redeclarations of built-in variables and blocks.

use super::arrays::{
    check_builtin_array_limit, is_array, outer_length, redeclare_array, set_length, size_view_dimension,
};
use super::blocks::{IO_BLOCKS, assign_feedback_offsets, inherit_block_layout, inherit_block_output_defaults};
use super::defaults::forbid_stage_items;
use super::layout_items::Marks;
use super::qualifiers::Written;
use super::stage_items::StageItem;
use super::types::WrittenMember;
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::variables::{check_builtin_use, is_dormant_member};
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::slots::Slots;
use crate::glsl::check::state::symbols::{Symbol, is_builtin_variable, lookup, parts_mut};
use crate::glsl::syntax as ast;
use crate::hir::{Context, ExecutionMode, ModeFlags, VariableId};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Layout, Member, Qualifiers, Storage, StructId, Type, TypeId};

const OPACITY_MICROMAPS: &str = "gl_EnableOpacityMicromapEXT";

#[derive(Default)]
pub struct Redeclared {
    /// The members that a redeclared block went without, and the place of that block.
    left_out: HashMap<Name, Span>,
    blocks: HashSet<VariableId>,
    /// The conventions that the first redeclaration of `gl_FragCoord` named.
    coordinates: Option<ModeFlags>,
}

impl Redeclared {
    /// The redeclaration that left this member out of its block.
    pub fn block_without(&self, member: Name) -> Option<Span> {
        self.left_out.get(&member).copied()
    }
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
    /// Says whether this declaration is one of a built-in variable that may be redeclared.
    pub(super) fn redeclare_builtin(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let name = declarator.name;
        if self.env.text(name.name) == OPACITY_MICROMAPS && self.symbols.is_global() {
            return self.redeclare_opacity_micromaps(declarator, written, ty);
        }
        let Some(purpose) = purpose(self.env, self.env.text(name.name)).filter(|_| self.symbols.is_global()) else {
            return false;
        };
        let Some(symbol @ (Symbol::Variable(variable) | Symbol::Member { variable, .. })) =
            lookup(self.env, &self.symbols, &mut self.builtins, name.name)
        else {
            return false;
        };
        let Some((&mut old_ty, old)) = parts_mut(self.env.cx, symbol) else { return false };
        let old_flags = old.flags;
        let keeps_interpolation =
            (old_flags ^ written.qualifiers.flags).intersection(Flags::FLAT | Flags::NOPERSPECTIVE).is_empty();
        if written.qualifiers.storage != self.env.cx.variables[variable].qualifiers.storage
            || written.has(Flags::MEMORY | Flags::AUXILIARY)
            || !keeps_interpolation && !matches!(purpose, Purpose::Interpolation | Purpose::Decoration)
            || written.has_layout()
            || declarator.initializer.is_some()
        {
            self.env.error(
                name.span,
                Code::BadRedeclaration,
                format!("the qualifiers of `{}` cannot be changed in this way", self.env.text(name.name)),
            );
        }
        if is_builtin_variable(self.env, &mut self.builtins, &self.globals, name.name, variable) {
            self.globals.list_builtin(self.env, &mut self.modes, variable, name.span);
        }
        self.env.cx.variables[variable].span = name.span;
        self.redeclare_modes(name, purpose, written);
        if is_array(self.env.cx, ty) && is_array(self.env.cx, old_ty) {
            if purpose == Purpose::Size || outer_length(self.env.cx, old_ty).is_none() {
                redeclare_array(self.env, &self.modes, name, symbol, ty);
            }
        } else if ty != old_ty && ty != TypeId::ERROR {
            self.env.error(
                name.span,
                Code::BadRedeclaration,
                format!("`{}` has the type `{}`", self.env.text(name.name), type_name(self.env.cx, old_ty)),
            );
        }
        if let Some((_, qualifiers)) = parts_mut(self.env.cx, symbol) {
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
        let Some(Symbol::Variable(variable)) = lookup(self.env, &self.symbols, &mut self.builtins, name.name) else {
            return false;
        };
        self.globals.forbid_after_use(self.env, name, "redeclared");
        check_builtin_use(self.env, &self.modes, name.name, name.span);
        let value = declarator.initializer.map(|(equals, value)| self.initializer(value, ty, equals));
        let is_constant = written.qualifiers.storage == Storage::Const
            && value.is_some_and(|value| self.env.cx.constant(value).is_some());
        if is_constant && ty == TypeId::BOOL && !written.has_layout() {
            (self.env.cx.variables[variable].initializer, self.env.cx.variables[variable].span) = (value, name.span);
            self.globals.push(variable);
            enable_opacity_micromaps(self.env.cx, &mut self.modes, variable);
        } else {
            let help = format!(
                "write `const bool {OPACITY_MICROMAPS} = true;` or `layout(constant_id = N) {OPACITY_MICROMAPS};`"
            );
            self.env
                .error(name.span, Code::BadRedeclaration, "this constant cannot be redeclared in this way")
                .help(help);
        }
        true
    }

    fn redeclare_modes(&mut self, name: ast::Ident, purpose: Purpose, written: &Written) {
        let (mut others, mut conventions) = (Written::default(), ModeFlags::empty());
        for &(item, word) in &written.stage_items {
            match (purpose, item) {
                (Purpose::Coordinates, StageItem::Flag(flag)) if item.is_coordinate_convention() => conventions |= flag,
                (Purpose::Depth, StageItem::Depth(_)) | (Purpose::Stencil, StageItem::Stencil(_)) => {
                    self.globals.forbid_after_use(self.env, name, "given a layout");
                    if !self.modes.set_mode(self.env, item, Storage::Output, word.span) {
                        self.env.error(
                            name.span,
                            Code::ConflictingLayout,
                            "every redeclaration of `gl_FragDepth` must have the same layout",
                        );
                    }
                }
                _ => others.stage_items.push((item, word)),
            }
        }
        forbid_stage_items(self.env, &others);
        if purpose == Purpose::Mention {
            self.globals.forbid_after_use(self.env, name, "redeclared");
        }
        if purpose == Purpose::Coordinates {
            // Vulkan's origin is always there.
            conventions.set(
                ModeFlags::ORIGIN_UPPER_LEFT,
                conventions.contains(ModeFlags::ORIGIN_UPPER_LEFT) || self.env.is_vulkan(),
            );
            match self.redeclared.coordinates.replace(conventions) {
                None => self.globals.forbid_after_use(self.env, name, "redeclared"),
                Some(earlier) if earlier != conventions => {
                    self.redeclared.coordinates = Some(earlier | conventions);
                    self.env.error(
                        name.span,
                        Code::ConflictingLayout,
                        "every redeclaration of `gl_FragCoord` must have the same layout",
                    );
                }
                Some(_) => {}
            }
            if conventions.contains(ModeFlags::PIXEL_CENTER_INTEGER) && self.env.is_vulkan() {
                self.env
                    .error(name.span, Code::NotInVulkan, "Vulkan has no `pixel_center_integer`")
                    .help("subtract 0.5 from `gl_FragCoord.xy`");
            }
            self.modes.set_flags(conventions);
        }
    }

    pub(super) fn redeclare_block(
        &mut self,
        block: &ast::Block,
        mut written: Written,
        mut members: Vec<WrittenMember>,
    ) {
        let span = written.span;
        self.env.require_by_profile(
            span,
            "redeclaring a built-in block",
            (410, &[GL_ARB_separate_shader_objects]),
            (320, &IO_BLOCKS),
        );
        let Some((variable, id)) = self.block_to_redeclare(block, &written) else { return };
        inherit_block_output_defaults(self.env, &self.defaults, &mut written.qualifiers, &members);
        members.retain_mut(|member| check_redeclared_member(self.env, id, member, span));
        for member in &mut members {
            inherit_block_layout(self.env, &self.defaults, &written.qualifiers, member);
        }
        let old_members = std::mem::take(&mut self.env.cx.types[id].members);
        members.sort_by_cached_key(|member| old_members.iter().position(|old| old.name == member.name.name));
        assign_feedback_offsets(self.env.cx, &mut written, &mut members);
        self.slots.claim_feedback(self.env, &mut self.modes, &written.qualifiers, TypeId::VOID, span);
        let is_nameless = self.env.cx.variables[variable].name == Name::EMPTY;
        for old in old_members {
            match members.iter().find(|member| member.name.name == old.name) {
                Some(new) => {
                    let index = self.env.cx.types[id].members.len() as u32;
                    if is_nameless {
                        self.symbols.bind(old.name, Symbol::Member { variable, index });
                    }
                    let member = merge_member(self.env, &mut self.modes, &mut self.slots, old, new);
                    self.env.cx.types[id].members.push(member);
                }
                None if is_nameless => drop(self.redeclared.left_out.insert(old.name, block.name.span)),
                None => {}
            }
        }
        self.env.forget_struct(id);
        self.env.cx.types[id].span = block.name.span;
        self.env.cx.variables[variable].span = block.name.span;
        let qualifiers = &mut self.env.cx.variables[variable].qualifiers;
        add_feedback(qualifiers, &written.qualifiers);
        add_decorations(qualifiers, &written.qualifiers);
        self.redeclare_instance(block, variable, &written);
        self.globals.list_builtin(self.env, &mut self.modes, variable, span);
    }

    fn block_to_redeclare(&mut self, block: &ast::Block, written: &Written) -> Option<(VariableId, StructId)> {
        let (span, name) = (written.span, block.name.name);
        let found = self.builtins.builtin_block(self.env, name, written.qualifiers.storage);
        let Some((variable, id)) = found.and_then(|variable| {
            Some((variable, self.env.cx.types.innermost_struct(self.env.cx.variables[variable].ty)?))
        }) else {
            self.env.error(
                span,
                Code::BadRedeclaration,
                format!("this stage has no built-in block `{}` with this storage", self.env.text(name)),
            );
            return None;
        };
        let instance = self.env.cx.variables[variable].name;
        let is_passed_on = block.instance.is_none() && written.marks.contains(Marks::PASSTHROUGH);
        if block.instance.map_or(Name::EMPTY, |instance| instance.name.name) != instance && !is_passed_on {
            let message = match self.env.text(instance) {
                "" => "this built-in block has no instance name".into(),
                instance => format!("the instance name of this built-in block is `{instance}`"),
            };
            self.env.error(span, Code::BadRedeclaration, message);
            return None;
        }
        if !self.redeclared.blocks.insert(variable) || self.globals.lists_builtin(variable) {
            self.env.error(span, Code::AfterUse, "a built-in block can be redeclared only once, and before any use");
            return None;
        }
        Some((variable, id))
    }

    fn redeclare_instance(&mut self, block: &ast::Block, variable: VariableId, written: &Written) {
        let Some(instance) = block.instance else { return };
        let old = self.env.cx.variables[variable].ty;
        let ty = self.with_dimensions(self.env.cx.types.innermost(old), instance.dimensions);
        match (outer_length(self.env.cx, old), self.env.cx.types[ty]) {
            (None, Type::Array { length, .. }) if is_array(self.env.cx, old) => {
                if outer_length(self.env.cx, ty).is_some() {
                    set_length(self.env.cx, Symbol::Variable(variable), length);
                }
            }
            (Some(size), Type::Array { .. }) if outer_length(self.env.cx, ty).is_none_or(|length| length == size) => {}
            _ if ty == old || written.marks.contains(Marks::PASSTHROUGH) => {}
            _ => {
                let message =
                    format!("`{}` has the type `{}`", self.env.text(instance.name.name), type_name(self.env.cx, old));
                self.env.error(written.span, Code::BadRedeclaration, message);
            }
        }
    }
}

fn purpose(env: &Env, name: &str) -> Option<Purpose> {
    let in_es = env.is_es() && (env.version.number >= 320 || env.has_any(&IO_BLOCKS));
    let since = |first| in_es || env.version.at_least(first, 0);
    let (purpose, allowed) = match name {
        "gl_TexCoord" => (Purpose::Size, since(110)),
        "gl_ClipDistance" | "gl_CullDistance" => (Purpose::Size, since(130)),
        "gl_FragDepth" => {
            (Purpose::Depth, since(420) || env.has_any(&[GL_ARB_conservative_depth, GL_EXT_conservative_depth]))
        }
        "gl_FragCoord" => (Purpose::Coordinates, since(140) || env.has(GL_ARB_fragment_coord_conventions)),
        "gl_FragStencilRefARB" => (Purpose::Stencil, env.version.at_least(140, 0)),
        "gl_FrontColor" | "gl_BackColor" | "gl_FrontSecondaryColor" | "gl_BackSecondaryColor" | "gl_SecondaryColor" => {
            (Purpose::Interpolation, since(130))
        }
        "gl_Color" => (Purpose::Interpolation, since(130) && env.stage == Stage::Fragment),
        "gl_SampleMask" | "gl_Layer" => (Purpose::Decoration, since(130)),
        "gl_ShadingRateEXT" | "gl_PrimitiveShadingRateEXT" => (Purpose::Interpolation, since(130)),
        "gl_PrimitiveIndicesNV"
        | "gl_PrimitivePointIndicesEXT"
        | "gl_PrimitiveLineIndicesEXT"
        | "gl_PrimitiveTriangleIndicesEXT" => (Purpose::Size, true),
        "gl_Position" | "gl_PointSize" | "gl_ClipVertex" | "gl_FogFragCoord" => {
            (Purpose::Mention, (130..=140).contains(&env.version.number) && env.has(GL_ARB_separate_shader_objects))
        }
        _ => return None,
    };
    allowed.then_some(purpose)
}

/// If `variable` is the constant that decides whether ray queries use micromaps, tells the module so.
pub fn enable_opacity_micromaps(cx: &mut Context, modes: &mut StageModes, variable: VariableId) {
    if &cx.names[cx.variables[variable].name] == OPACITY_MICROMAPS {
        let ids = vec![crate::sema::variable(cx, variable, Span::NONE)];
        modes.push(ExecutionMode {
            mode: spirv::ExecutionMode::OpacityMicromapIdKHR as u32,
            literals: Vec::new(),
            ids,
        });
    }
}

pub fn is_builtin_block(cx: &Context, name: Name) -> bool {
    let names = [
        "gl_PerVertex",
        "gl_PerFragment",
        "gl_MeshPerVertexNV",
        "gl_MeshPerPrimitiveNV",
        "gl_MeshPerVertexEXT",
        "gl_MeshPerPrimitiveEXT",
    ];
    names.contains(&&cx.names[name])
}

/// Says whether the built-in block has such a member.
fn check_redeclared_member(env: &mut Env, id: StructId, new: &mut WrittenMember, block: Span) -> bool {
    let (name, span) = (new.name.name, new.name.span);
    let Some(old) = env.cx.types[id].members.iter().find(|old| old.name == name) else {
        if is_dormant_member(env, name) {
            return false;
        }
        let message = format!("`{}` has no member `{}`", env.text(env.cx.types[id].name), env.text(name));
        env.error(block, Code::BadRedeclaration, message).label(span, "remove this");
        return false;
    };
    let (old_ty, old_flags, types) = (old.ty, old.qualifiers.flags, &env.cx.types);
    let per_view = old_flags.contains(Flags::PER_VIEW);
    let same_size =
        per_view || outer_length(env.cx, old_ty).is_none_or(|length| outer_length(env.cx, new.ty) == Some(length));
    if types.innermost(old_ty) != types.innermost(new.ty)
        || is_array(env.cx, old_ty) != is_array(env.cx, new.ty)
        || !same_size
    {
        env.error(
            span,
            Code::BadRedeclaration,
            format!("`{}` has the type `{}`", env.text(name), type_name(env.cx, old_ty)),
        );
        new.ty = old_ty;
    } else if per_view {
        new.ty = size_view_dimension(env, new.ty, true, span);
    } else if let Some(size) = outer_length(env.cx, new.ty) {
        check_builtin_array_limit(env, name, size, span);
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
        env.error(span, Code::BadRedeclaration, format!("`{}` cannot be given this qualifier", env.text(name)));
    }
    true
}

fn merge_member(
    env: &mut Env,
    modes: &mut StageModes,
    slots: &mut Slots,
    mut member: Member,
    new: &WrittenMember,
) -> Member {
    let (written, changeable) = (
        &new.written.qualifiers,
        Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT | Flags::PRECISE,
    );
    member.qualifiers.flags = member.qualifiers.flags.difference(changeable) | written.flags & changeable;
    (member.ty, member.span) = (new.ty, new.name.span);
    add_feedback(&mut member.qualifiers, written);
    add_decorations(&mut member.qualifiers, written);
    slots.claim_feedback(env, modes, written, new.ty, new.name.span);
    member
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
