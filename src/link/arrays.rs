//! Gives each array that was declared with `[]` its final length.

use super::{block_of, stage_of};
use crate::base::{HashMap, HashSet};
use crate::diag::Code;
use crate::hir::{Context, Modes, Primitive, Unit, VariableId};
use crate::target::{Resource, Settings, Stage};
use crate::types::{ArrayLength, Flags, ImplicitId, Storage, StructId, Type, TypeId, Types};

/// Sets of implicit lengths that belong to declarations of one array. A set's root knows what all its members do.
#[derive(Default)]
pub struct SharedLengths {
    parents: HashMap<ImplicitId, ImplicitId>,
}

impl SharedLengths {
    fn root(&mut self, id: ImplicitId) -> ImplicitId {
        let mut root = id;
        while let Some(&parent) = self.parents.get(&root) {
            root = parent;
        }
        if root != id {
            self.parents.insert(id, root);
        }
        root
    }

    /// Makes two lengths one, or says how they differ.
    pub fn unify(&mut self, types: &mut Types, first: ArrayLength, second: ArrayLength) -> Result<(), String> {
        let [first, second] = [first, second].map(|length| match length {
            ArrayLength::Implicit(id) => ArrayLength::Implicit(self.root(id)),
            length => length,
        });
        let length = match (types.length(first), types.length(second)) {
            (Some(a), Some(b)) if a != b => {
                return Err(format!("the array has {a} elements in one and {b} in the other"));
            }
            (a, b) => a.or(b),
        };
        let implicits = [first, second].map(|side| if let ArrayLength::Implicit(id) = side { Some(id) } else { None });
        let used = implicits.iter().flatten().map(|&id| types[id].used).max().unwrap_or(0);
        if let Some(length) = length.filter(|&length| used > length) {
            return Err(format!("one gives the array {length} elements, but the other uses element {}", used - 1));
        }
        let dynamic = implicits.iter().flatten().any(|&id| types[id].dynamically_indexed);
        for &id in implicits.iter().flatten() {
            let implicit = &mut types[id];
            (implicit.used, implicit.dynamically_indexed, implicit.length) = (used, dynamic, length);
        }
        if let [Some(root), Some(other)] = implicits
            && root != other
        {
            self.parents.insert(other, root);
        }
        Ok(())
    }
}

pub fn finish(cx: &mut Context, lengths: &mut SharedLengths, stages: &[Unit], settings: &Settings) {
    for unit in stages {
        if let Some(stage) = stage_of(unit) {
            for &variable in &unit.globals {
                size_by_layout(cx, lengths, variable, stage, &unit.entry_points[0].modes, settings);
            }
        }
    }
    let mut seen = HashSet::default();
    for &variable in stages.iter().flat_map(|unit| &unit.globals) {
        let (ty, storage) = (cx.variables[variable].ty, cx.variables[variable].qualifiers.storage);
        let is_resource = matches!(storage, Storage::Uniform | Storage::Buffer);
        let is_block = block_of(cx, variable).is_some();
        let mut sizer = Sizer { types: &mut cx.types, lengths, seen: &mut seen, is_resource };
        sizer.size(ty, false, is_block && storage == Storage::Buffer);
    }
    for id in lengths.parents.keys().copied().collect::<Vec<_>>() {
        cx.types[id] = cx.types[lengths.root(id)];
    }
}

/// An array of vertices takes its length from the stage's layout, which another unit may have declared.
fn size_by_layout(
    cx: &mut Context,
    lengths: &mut SharedLengths,
    id: VariableId,
    stage: Stage,
    modes: &Modes,
    settings: &Settings,
) {
    let variable = &cx.variables[id];
    let Type::Array { length, .. } = cx.types[variable.ty] else { return };
    let is_open = cx.types.length(length).is_none();
    let count = match (stage, variable.qualifiers.storage) {
        _ if !variable.qualifiers.is_arrayed_io(stage) => None,
        (Stage::Geometry, _) => modes.input_primitive.and_then(vertices_of),
        (Stage::TessControl, Storage::Output) => modes.vertices,
        _ if !is_open => None,
        (Stage::Mesh, _) if is_per_primitive(cx, id) => modes.primitives,
        (Stage::Mesh, _) => modes.vertices,
        (Stage::Fragment, _) => Some(3),
        _ => u32::try_from(settings.limits.get(Resource::MaxPatchVertices)).ok(),
    };
    if let Some(count) = count
        && let Err(reason) = lengths.unify(&mut cx.types, length, ArrayLength::fixed(count))
    {
        let name = &cx.names[variable.name];
        let message = format!("`{name}` and the stage's layout disagree about the number of vertices: {reason}");
        cx.diagnostics.error(variable.span, Code::VertexCountMismatch, message);
    }
}

fn is_per_primitive(cx: &Context, id: VariableId) -> bool {
    let variable = &cx.variables[id];
    variable.qualifiers.flags.contains(Flags::PER_PRIMITIVE) || cx.names[variable.name].starts_with("gl_Primitive")
}

fn vertices_of(primitive: Primitive) -> Option<u32> {
    match primitive {
        Primitive::Points => Some(1),
        Primitive::Lines => Some(2),
        Primitive::Triangles => Some(3),
        Primitive::LinesAdjacency => Some(4),
        Primitive::TrianglesAdjacency => Some(6),
        _ => None,
    }
}

struct Sizer<'a> {
    types: &'a mut Types,
    lengths: &'a mut SharedLengths,
    seen: &'a mut HashSet<StructId>,
    /// Only these can be sized by the application.
    is_resource: bool,
}

impl Sizer<'_> {
    /// With `open`, the outermost dimension is a run-time array; with `open_end`, that of the last member is.
    fn size(&mut self, ty: TypeId, open: bool, open_end: bool) {
        match self.types[ty] {
            Type::Array { element, length } => {
                if let ArrayLength::Implicit(id) = length {
                    let implicit = &mut self.types[self.lengths.root(id)];
                    if !(open || self.is_resource && implicit.dynamically_indexed) {
                        implicit.length.get_or_insert(implicit.used.max(1));
                    }
                }
                self.size(element, false, open_end);
            }
            Type::Struct(id) if self.seen.insert(id) => {
                let count = self.types[id].members.len();
                for index in 0..count {
                    self.size(self.types[id].members[index].ty, open_end && index + 1 == count, false);
                }
            }
            _ => {}
        }
    }
}
