//! Reads reflection off the linked stages.

use std::collections::BTreeMap;

use super::resources::Use;
use super::*;
use crate::base::{HashMap, HashSet, IndexSet, Name};
use crate::consts::to_bits;
use crate::hir::{self, Context, Modes, Unit, VariableId};
use crate::link::{external_name, is_builtin, live_variables};
use crate::types::layout::{Layouts, Rules};
use crate::types::{self, ArrayLength, Dim, Extent, Flags, MatrixOrder, Storage, StructId, TypeId};

type ResourceKey = (Name, ResourceKind, Option<u32>, Option<u32>);

struct Collector<'a> {
    cx: &'a Context,
    layouts: Layouts,
    /// The structures that types have named so far, by their index in the result.
    structs: IndexSet<(StructId, Option<Rules>)>,
    /// What [`lengths::constants_in`] has found so far.
    lengths: HashMap<hir::ExprId, (Option<u32>, Vec<u32>)>,
    resources: Vec<(Resource, Use)>,
    /// The index and the type of the resource that has a name, a kind, a set and a binding.
    listed: HashMap<ResourceKey, (usize, TypeId)>,
}

/// Call it after sets, bindings and locations are assigned.
pub(crate) fn reflect(cx: &Context, units: &[Unit], uses: &Uses) -> Reflection {
    let mut collector = Collector {
        cx,
        layouts: Layouts::default(),
        structs: IndexSet::default(),
        lengths: HashMap::default(),
        resources: Vec::new(),
        listed: HashMap::default(),
    };
    let mut reflection = Reflection::default();
    for unit in units {
        let live: Vec<_> = unit.entry_points.iter().map(|entry| live_variables(cx, unit, entry.function)).collect();
        for (entry, live) in unit.entry_points.iter().zip(&live) {
            reflection.entry_points.push(collector.entry_point(unit, entry, live));
        }
        collector.add_resources(unit, &live, uses);
    }
    for (mut resource, used) in std::mem::take(&mut collector.resources) {
        resource.set_use(used);
        reflection.resources.push(resource);
    }
    reflection.specialization_constants = specialization_constants(cx, units);
    while let Some(&(id, rules)) = collector.structs.get_index(reflection.structs.len()) {
        reflection.structs.push(collector.structure(id, rules));
    }
    reflection
}

/// The size before specialization.
pub(crate) fn workgroup_size(cx: &Context, modes: &Modes) -> [u32; 3] {
    [0, 1, 2].map(|axis| {
        let default = modes.local_size_exprs[axis].and_then(|expr| cx.default_value(expr));
        let specialized = default.and_then(|value| u32::try_from(cx.constants[value].first()?.as_u64()).ok());
        modes.local_size[axis].or(specialized).unwrap_or(1)
    })
}

fn specialization_constants(cx: &Context, units: &[Unit]) -> Vec<SpecializationConstant> {
    let mut constants = BTreeMap::new();
    let mut add = |id, name: &str, scalar, default_bits| {
        constants.entry(id).or_insert_with(|| SpecializationConstant { id, name: name.into(), scalar, default_bits });
    };
    for variable in units.iter().flat_map(|unit| &unit.globals).map(|&id| &cx.variables[id]) {
        if let Some(id) = variable.qualifiers.layout().constant_id
            && let Some(scalar) = cx.types.scalar_of(variable.ty)
            && let Some(default) = variable.initializer.and_then(|value| cx.default_value(value))
            && let [value] = cx.constants[default]
        {
            add(id, &cx.names[variable.name], scalar, to_bits(value, scalar));
        }
    }
    for modes in units.iter().flat_map(|unit| &unit.entry_points).map(|entry| &entry.modes) {
        for (axis, name) in ["local_size_x", "local_size_y", "local_size_z"].into_iter().enumerate() {
            if let Some(id) = modes.local_size_ids[axis] {
                add(id, name, Scalar::U32, workgroup_size(cx, modes)[axis].into());
            }
        }
    }
    constants.into_values().collect()
}

impl Collector<'_> {
    fn name(&self, id: VariableId) -> Name {
        Some(self.cx.variables[id].name).filter(|&name| name != Name::EMPTY).unwrap_or(external_name(self.cx, id))
    }

    /// Whether resources of one name and place are one: the linker has matched those that are blocks of one name.
    fn alike(&self, first: TypeId, second: TypeId) -> bool {
        let types = &self.cx.types;
        match (types.innermost_struct(first), types.innermost_struct(second)) {
            (Some(a), Some(b)) => types[a].name == types[b].name && types[a].members.len() == types[b].members.len(),
            _ => types.innermost(first) == types.innermost(second),
        }
    }

    fn entry_point(&mut self, unit: &Unit, entry: &hir::EntryPoint, live: &HashSet<VariableId>) -> EntryPoint {
        let cx = self.cx;
        let own: HashSet<_> = entry.interface.iter().collect();
        let belongs = |id: &VariableId| unit.entry_points.len() == 1 || own.contains(id) || live.contains(id);
        let mut varyings = |storage| {
            let ids = unit.globals.iter().copied().filter(|&id| cx.variables[id].qualifiers.storage == storage);
            ids.filter(|id| belongs(id) && !is_builtin(cx, *id)).map(|id| self.varying(id)).collect()
        };
        EntryPoint {
            name: cx.names[entry.name].into(),
            stage: entry.stage,
            inputs: varyings(Storage::Input),
            outputs: varyings(Storage::Output),
            workgroup_size: entry.stage.has_workgroups().then(|| workgroup_size(cx, &entry.modes)),
        }
    }

    fn varying(&mut self, id: VariableId) -> Varying {
        let variable = &self.cx.variables[id];
        let layout = variable.qualifiers.layout();
        let name = self.cx.names[self.name(id)].into();
        Varying {
            name,
            ty: self.ty(variable.ty, None),
            location: layout.location,
            component: layout.component.unwrap_or(0),
            semantic: layout.semantic.map(|name| self.cx.names[name].into()),
        }
    }

    /// `live` has what each entry point names.
    fn add_resources(&mut self, unit: &Unit, live: &[HashSet<VariableId>], uses: &Uses) {
        let cx = self.cx;
        let slot =
            |id: VariableId| (cx.variables[id].qualifiers.layout().set, cx.variables[id].qualifiers.layout().binding);
        // A second view of a descriptor is not listed, so its uses count for the first.
        let is_view = |&&id: &&VariableId| cx.variables[id].qualifiers.flags.contains(Flags::SHARES_DESCRIPTOR);
        let mut views: HashMap<_, Vec<VariableId>> = HashMap::default();
        unit.globals.iter().filter(is_view).for_each(|&id| views.entry(slot(id)).or_default().push(id));
        let mut indices = HashMap::default();
        for &id in &unit.globals {
            let Some(kind) = resources::kind_of(cx, unit, id) else { continue };
            let index = *indices.entry(id).or_insert(self.resource_index(id, kind));
            let (resource, used) = &mut self.resources[index];
            let users = unit.entry_points.iter().zip(live).filter(|(_, live)| live.contains(&id));
            resource.stages.extend(users.map(|(entry, _)| entry.stage));
            for own in views.get(&slot(id)).into_iter().flatten().chain([&id]).filter_map(|id| uses.get(id)) {
                used.stages.extend(&own.stages);
                used.sampling |= own.sampling;
            }
        }
        for (texture, sampler) in &unit.requirements.split_samplers {
            let Some((&texture, &sampler)) = indices.get(texture).zip(sampler.and_then(|it| indices.get(&it))) else {
                continue;
            };
            self.resources[texture].0.split_sampler = Some(sampler);
            self.resources[sampler].0.stages = self.resources[texture].0.stages.clone();
        }
    }

    /// Lists a resource, unless an earlier stage declares it alike.
    fn resource_index(&mut self, id: VariableId, kind: ResourceKind) -> usize {
        let (cx, name) = (self.cx, self.name(id));
        let (ty, layout) = (cx.variables[id].ty, cx.variables[id].qualifiers.layout());
        let key = (name, kind, layout.set, layout.binding);
        if let Some(&(index, _)) = self.listed.get(&key).filter(|&&(_, known)| self.alike(known, ty)) {
            self.resources[index].0.widen(cx, id);
            return index;
        }
        self.listed.insert(key, (self.resources.len(), ty));
        let resource = resources::declared(cx, id, cx.names[name].into(), kind, self.ty(ty, None));
        self.resources.push((resource, Use::default()));
        self.resources.len() - 1
    }

    /// `rules` are those of the buffer that holds the value, if one does.
    fn ty(&mut self, ty: TypeId, rules: Option<Rules>) -> Type {
        let types = &self.cx.types;
        let mut stride = || rules.map(|rules| self.layouts.of_type(types, ty, rules).stride);
        match types[ty] {
            types::Type::Scalar(scalar) => Type::Scalar(scalar),
            types::Type::Vector(scalar, size) => Type::Vector(scalar, size.into()),
            types::Type::LongVector { scalar, length } => Type::Vector(scalar, length.value()),
            types::Type::Matrix { scalar, columns, rows }
                if rules.map_or(scalar.is_float(), |rules| !rules.keeps_as_array(scalar)) =>
            {
                let row_major = rules.is_some_and(|rules| rules.order == MatrixOrder::RowMajor);
                Type::Matrix { scalar, columns: columns.into(), rows: rows.into(), stride: stride(), row_major }
            }
            types::Type::Matrix { scalar, columns, rows } => {
                let (count, size) = rules.map_or((columns, rows), |rules| rules.vectors_of_matrix(columns, rows));
                let element = Box::new(Type::Vector(scalar, size.into()));
                let (length, stride) = (Some(count.into()), stride());
                Type::Array { element, length, length_constant: None, length_depends_on: Vec::new(), stride }
            }
            types::Type::Array { element, length } => {
                let stride = stride();
                let (length_constant, length_depends_on) = self.length_constants(length);
                let (element, length) = (Box::new(self.ty(element, rules)), types.length(length));
                Type::Array { element, length, length_constant, length_depends_on, stride }
            }
            types::Type::Struct(id) => Type::Struct(self.struct_index(id, rules)),
            types::Type::Reference(id) => Type::Address(self.struct_index(id, None)),
            types::Type::Image(image) => Type::Image {
                dimension: match image.dim {
                    Dim::D1 => Dimension::D1,
                    Dim::D3 => Dimension::D3,
                    Dim::Cube => Dimension::Cube,
                    Dim::Buffer => Dimension::Buffer,
                    _ => Dimension::D2,
                },
                scalar: image.sampled,
                arrayed: image.arrayed,
                multisampled: image.multisampled,
                depth: image.shadow,
            },
            _ => Type::Opaque,
        }
    }

    fn length_constants(&mut self, length: ArrayLength) -> (Option<u32>, Vec<u32>) {
        let ArrayLength::Sized(Extent::Specialized { expr, .. }) = length else { return (None, Vec::new()) };
        self.lengths.entry(expr).or_insert_with(|| lengths::constants_in(self.cx, expr)).clone()
    }

    fn struct_index(&mut self, id: StructId, outer: Option<Rules>) -> usize {
        let block = self.cx.types[id].block.as_ref();
        let in_memory = block.filter(|block| !matches!(block.storage, Storage::Input | Storage::Output));
        self.structs.insert_full((id, outer.or(in_memory.map(Rules::of_block)))).0
    }

    fn structure(&mut self, id: StructId, rules: Option<Rules>) -> Struct {
        let Context { types, names, .. } = self.cx;
        let layout = rules.map(|rules| self.layouts.of_struct(types, id, rules));
        let members = types[id].members.iter().enumerate().map(|(index, member)| Member {
            name: names[member.name].into(),
            ty: self.ty(member.ty, rules.map(|rules| rules.for_member(&member.qualifiers))),
            offset: layout.as_ref().map(|layout| layout.offsets[index]),
            location: member.qualifiers.layout().location,
        });
        Struct { name: names[types[id].name].into(), members: members.collect(), size: layout.map(|layout| layout.end) }
    }
}
