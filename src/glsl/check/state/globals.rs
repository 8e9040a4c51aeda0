//! The unit's global variables, among them its inputs and outputs.

use super::modes::StageModes;
use super::symbols::Symbol;
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::glsl::check::decl::arrays::{
    fit_per_vertex_array, is_array, is_patch_input, is_per_vertex_array, outer_length, set_length,
};
use crate::glsl::check::env::Env;
use crate::glsl::syntax as ast;
use crate::hir::{Context, Variable, VariableId};
use crate::source::Span;
use crate::target::Resource;
use crate::types::{ArrayLength, Dim, Flags, Image, Storage, Type};

#[derive(Default)]
pub struct Globals {
    /// In the order of declaration. A built-in variable joins at its first use.
    list: Vec<VariableId>,
    listed_builtins: HashSet<VariableId>,
    /// The first use of each built-in name, input and output.
    first_uses: HashMap<Name, Span>,
    /// Arrays of inputs or outputs whose length a layout gives.
    per_vertex_arrays: Vec<VariableId>,
    /// `#pragma STDGL invariant(all)`.
    invariant_all: bool,
    /// The first `seen` globals, by storage and location.
    located: HashMap<(Storage, u32), VariableId>,
    seen: usize,
    /// Where the latest subpass input and the latest tile image were declared.
    attachments: [Option<Span>; 2],
}

impl Globals {
    pub fn push(&mut self, variable: VariableId) {
        self.list.push(variable);
    }

    pub fn finish(self) -> Vec<VariableId> {
        self.list
    }

    pub fn lists_builtin(&self, variable: VariableId) -> bool {
        self.listed_builtins.contains(&variable)
    }

    pub fn note_use(&mut self, name: Name, span: Span) {
        self.first_uses.entry(name).or_insert(span);
    }

    /// The global with this storage and location.
    pub fn global_at(&mut self, cx: &Context, storage: Storage, location: i64) -> Option<VariableId> {
        let unseen = std::mem::replace(&mut self.seen, self.list.len());
        for &variable in self.list.iter().skip(unseen) {
            let qualifiers = &cx.variables[variable].qualifiers;
            self.located.extend(qualifiers.layout().location.map(|at| ((qualifiers.storage, at), variable)));
        }
        self.located.get(&(storage, location.try_into().ok()?)).copied()
    }

    /// A shader reads its attachments as subpass inputs or as tile images, never in both ways.
    pub fn note_attachment(&mut self, env: &mut Env, variable: VariableId) {
        let Variable { ty, span, .. } = env.cx.variables[variable];
        let kind = match env.cx.types[env.cx.types.innermost(ty)] {
            Type::Image(Image { dim: Dim::Subpass, .. }) => 0,
            Type::Image(Image { dim: Dim::TileAttachment, .. }) => 1,
            _ => return,
        };
        if self.attachments[kind].replace(span).is_none()
            && let [Some(subpass), Some(tile)] = self.attachments
        {
            env.error(subpass, Code::MisplacedType, "a shader with tile images cannot have subpass inputs")
                .label(tile, "a tile image");
        }
    }

    /// Sizes a new array of inputs or outputs as far as the stage and the layouts so far say.
    pub fn size_io_array(&mut self, env: &mut Env, modes: &StageModes, variable: VariableId, span: Span) {
        let ty = env.cx.variables[variable].ty;
        if is_per_vertex_array(env, variable) {
            self.per_vertex_arrays.push(variable);
            fit_per_vertex_array(env, modes, variable, span);
        } else if is_array(env.cx, ty) && is_patch_input(env, &env.cx.variables[variable].qualifiers) {
            let most = env.settings.limits.get(Resource::MaxPatchVertices).max(1) as u32;
            if outer_length(env.cx, ty).is_some_and(|length| length != most) {
                env.error(
                    span,
                    Code::BadArraySize,
                    format!("a tessellation input has gl_MaxPatchVertices ({most}) elements"),
                )
                .help("leave the size out: `[]`");
            }
            set_length(env.cx, Symbol::Variable(variable), ArrayLength::fixed(most));
        }
    }

    /// For a layout that has just been declared.
    pub fn fit_per_vertex_arrays(&self, env: &mut Env, modes: &StageModes, span: Span) {
        for &variable in &self.per_vertex_arrays {
            fit_per_vertex_array(env, modes, variable, span);
        }
    }

    pub fn make_all_outputs_invariant(&mut self, cx: &mut Context) {
        if std::mem::replace(&mut self.invariant_all, true) {
            return;
        }
        for &variable in &self.list {
            self.apply_invariant_all(cx, variable);
        }
    }

    pub fn apply_invariant_all(&self, cx: &mut Context, variable: VariableId) {
        let Variable { ty, qualifiers, .. } = &mut cx.variables[variable];
        if !self.invariant_all || qualifiers.storage != Storage::Output {
            return;
        }
        match cx.types.innermost_struct(*ty).filter(|&id| cx.types[id].block.is_some()) {
            Some(id) => cx.types[id].members.iter_mut().for_each(|member| member.qualifiers.flags |= Flags::INVARIANT),
            None => qualifiers.flags |= Flags::INVARIANT,
        }
    }

    /// An input or output cannot be qualified further once it is used.
    #[inline]
    pub fn note_interface_use(&mut self, cx: &Context, name: Name, variable: VariableId, span: Span) {
        if matches!(cx.variables[variable].qualifiers.storage, Storage::Input | Storage::Output) {
            self.note_use(name, span);
        }
    }

    /// Makes a built-in variable one of the unit's globals.
    pub fn list_builtin(&mut self, env: &mut Env, modes: &mut StageModes, variable: VariableId, span: Span) {
        let is_workgroup_size = env.text(env.cx.variables[variable].name) == "gl_WorkGroupSize";
        if is_workgroup_size {
            modes.use_workgroup_size(env, variable, span);
        }
        if env.cx.variables[variable].qualifiers.storage != Storage::Const && self.listed_builtins.insert(variable) {
            self.push(variable);
            self.apply_invariant_all(env.cx, variable);
            self.size_io_array(env, modes, variable, span);
        }
    }

    /// Reports `change` to a name that the shader has already used.
    pub fn forbid_after_use(&self, env: &mut Env, name: ast::Ident, change: &str) {
        if let Some(&first) = self.first_uses.get(&name.name) {
            env.error(
                name.span,
                Code::AfterUse,
                format!("`{}` cannot be {change} after its first use", env.text(name.name)),
            )
            .label(first, "first used here");
        }
    }
}
