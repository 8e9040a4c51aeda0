//! What a module's entry point reads and writes.

use std::collections::HashSet;

use spirv::{BuiltIn, Decoration, Dim, Op, StorageClass};

use crate::module::{self, Constants, Id, ImageAccess, Module, Program, Target, Type};
use crate::test::{Scalar, Stage};

/// A run-time array, or a long one, is followed for as many elements as hold this many numbers, within these bounds.
const ARRAY_LEAVES: usize = 8192;
const ARRAY_ELEMENTS: [usize; 2] = [8, 4096];
const RUNTIME_DESCRIPTORS: u32 = 64;
const MAX_LEAVES: usize = 1 << 18;
const MAX_DEPTH: usize = 64;

pub(super) struct Interface {
    pub module: Module,
    pub stage: Stage,
    pub entry: String,
    pub variables: Vec<Variable>,
    /// With no specialization.
    pub constants: Constants,
}

pub(super) struct Variable {
    pub id: Id,
    /// What it holds, or each of its descriptors.
    pub ty: Id,
    pub name: String,
    pub class: StorageClass,
    pub slot: (u32, u32),
    /// Of an array of descriptors; otherwise 1.
    pub count: u32,
    pub content: Content,
    /// An image or sampler that depths are compared with.
    pub compares: bool,
    /// An image of integers, or a sampler for one.
    pub is_unfiltered: bool,
}

pub(super) enum Content {
    Data(Vec<Leaf>),
    Image(ImageType),
    Sampler,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ImageType {
    pub scalar: Scalar,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub combined: bool,
    /// The number of its `ImageFormat`.
    pub format: u32,
}

/// One scalar of a variable.
#[derive(Clone, Default)]
pub(super) struct Leaf {
    /// What follows the variable's name, such as `.lights[2].color.y`.
    pub name: String,
    pub path: Vec<u32>,
    pub type_id: u32,
    /// `None` for a boolean.
    pub scalar: Option<Scalar>,
    pub offset: usize,
    pub location: u32,
    pub component: u32,
    pub builtin: Option<BuiltIn>,
    /// Of a device address, the type that it points to.
    pub pointee: Option<Id>,
    /// In a matrix, whether it is on the diagonal.
    pub is_diagonal: Option<bool>,
}

impl Interface {
    pub fn read(words: &[u32]) -> Result<Interface, String> {
        let module = Module::read(words)?;
        let first = module.entry_points.first().ok_or("it has no entry point")?;
        let Some(stage @ (Stage::Vertex | Stage::Fragment | Stage::Compute)) = first.stage else {
            let kind = first.stage.map_or("another".to_owned(), |stage| format!("a {}", stage.name()));
            return Err(format!("only vertex, fragment and compute shaders can be compared, and this is {kind} one"));
        };
        let (entry, program) = (first.name.clone(), Program::new(&module, first, &[]));
        let accesses = program.image_accesses();
        let taking_part = |is_wanted: &dyn Fn(&ImageAccess) -> bool| {
            let origins =
                accesses.iter().filter(|it| is_wanted(it)).flat_map(|it| it.images.iter().chain(&it.samplers));
            origins.map(|origin| origin.variable.id).collect::<HashSet<_>>()
        };
        let has_integers =
            |ty| module.image(ty).is_some_and(|it| matches!(module.ty(it.sampled_type), Type::Int { .. }));
        let comparing = taking_part(&|access| access.compares);
        let unfiltered = taking_part(&|access| access.images.iter().any(|image| has_integers(image.variable.ty)));
        let read =
            |variable: &module::Variable| read_variable(&program, variable, [&comparing, &unfiltered]).transpose();
        let variables = with_stage_variables(&program).iter().filter_map(read).collect::<Result<_, _>>()?;
        let constants = program.constants;
        Ok(Interface { module, stage, entry, variables, constants })
    }

    /// The scalars behind a device address.
    pub fn leaves_of(&self, ty: Id) -> Result<Vec<Leaf>, String> {
        let mut flattener =
            Flattener { module: &self.module, constants: &self.constants, leaves: Vec::new(), location: 0 };
        flattener.flatten(ty, &Leaf::default(), (ty, None)).map(|()| flattener.leaves)
    }

    /// The scalars of the stage's inputs or outputs, each with its variable.
    pub fn leaves(&self, class: StorageClass) -> impl Iterator<Item = (&Variable, &Leaf)> {
        let variables = self.variables.iter().filter(move |variable| variable.class == class);
        variables.flat_map(|variable| variable.leaves().iter().map(move |leaf| (variable, leaf)))
    }
}

impl Variable {
    pub fn leaves(&self) -> &[Leaf] {
        if let Content::Data(leaves) = &self.content { leaves } else { &[] }
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.class, StorageClass::PushConstant | StorageClass::StorageBuffer | StorageClass::Uniform)
    }

    /// Whether both stand for the same image or sampler.
    pub fn is_alias_of(&self, other: &Variable) -> bool {
        self.slot == other.slot
            && match (&self.content, &other.content) {
                (Content::Image(a), Content::Image(b)) => a.kind() == b.kind() && a.scalar == b.scalar,
                (Content::Sampler, Content::Sampler) => true,
                _ => false,
            }
    }
}

impl ImageType {
    /// All that an image must have to fit it, apart from the format.
    pub fn kind(self) -> String {
        format!("{:?} {} {} {}", self.dim, self.arrayed, self.multisampled, self.storage)
    }
}

/// The variables that the code uses, and the inputs and outputs that the entry point only lists.
fn with_stage_variables(program: &Program) -> Vec<module::Variable> {
    let entry = program.module.declarations().find(|it| it.op() == Op::EntryPoint);
    let listed = entry.and_then(|it| it.operands.get(3 + program.entry.name.len() / 4..)).unwrap_or_default();
    let used: HashSet<_> = program.variables.iter().map(|it| it.id).collect();
    let is_listed = |it: &module::Variable| {
        matches!(it.class, StorageClass::Input | StorageClass::Output) && listed.contains(&it.id)
    };
    program.module.variables.iter().copied().filter(|it| used.contains(&it.id) || is_listed(it)).collect()
}

fn read_variable(
    program: &Program,
    variable: &module::Variable,
    [comparing, unfiltered]: [&HashSet<Id>; 2],
) -> Result<Option<Variable>, String> {
    use StorageClass::{Input, Output, PushConstant, StorageBuffer, Uniform, UniformConstant};
    let (module, &module::Variable { id, class, mut ty, .. }) = (program.module, variable);
    if !matches!(class, Input | Output | PushConstant | StorageBuffer | Uniform | UniformConstant) {
        return Ok(None);
    }
    let (own, mut count) = ((id, None), 1);
    if let (Type::Array { element, length: given }, false) = (module.ty(ty), matches!(class, Input | Output)) {
        (ty, count) = (element, length(&program.constants, given)?.unwrap_or(RUNTIME_DESCRIPTORS));
    }
    let name = module.name(own).or(module.name((ty, None))).map_or_else(|| format!("%{id}"), str::to_owned);
    let mut compares = comparing.contains(&id);
    let content = match module.ty(ty) {
        Type::Sampler => Content::Sampler,
        _ if class == UniformConstant => {
            let kind = module.definition(ty).map_or("Type", |it| it.name());
            let refusal = || format!("{name} is an Op{kind}, which cannot be seeded");
            Content::Image(image_type(module, ty, &mut compares).ok_or_else(refusal)?)
        }
        _ => {
            let mut flattener = Flattener { module, constants: &program.constants, leaves: Vec::new(), location: 0 };
            let leaf = flattener.enter(&Leaf::default(), own);
            flattener.flatten(ty, &leaf, own)?;
            Content::Data(flattener.leaves)
        }
    };
    let (slot, is_unfiltered) = (module.slot(id).unwrap_or_default(), unfiltered.contains(&id));
    Ok(Some(Variable { id, ty, name, class, slot, count, content, compares, is_unfiltered }))
}

/// `None` for a run-time array.
fn length(constants: &Constants, length: Option<Id>) -> Result<Option<u32>, String> {
    let known = |id| constants.unsigned(id).and_then(|value| value.try_into().ok()).filter(|&value| value > 0);
    length.map(|id| known(id).ok_or_else(|| "an array's length cannot be worked out".to_owned())).transpose()
}

fn image_type(module: &Module, ty: Id, compares: &mut bool) -> Option<ImageType> {
    let combined = matches!(module.ty(ty), Type::SampledImage(_));
    let module::ImageType { sampled_type, dim, depth, arrayed, multisampled, storage, format } = module.image(ty)?;
    *compares |= combined && depth;
    let scalar = module.ty(sampled_type).scalar()?;
    let storage = storage && dim != Dim::DimSubpassData;
    Some(ImageType { scalar, dim, arrayed, multisampled, storage, combined, format })
}

struct Flattener<'a> {
    module: &'a Module,
    constants: &'a Constants,
    leaves: Vec<Leaf>,
    /// The next free one.
    location: u32,
}

impl Flattener<'_> {
    /// `leaf` with what a variable's or member's decorations add.
    fn enter(&mut self, leaf: &Leaf, target: Target) -> Leaf {
        let number = |decoration| self.module.decoration(target, decoration);
        let second_source = number(Decoration::Index).unwrap_or(0);
        self.location =
            number(Decoration::Location).map_or(self.location, |location| location.saturating_add(second_source));
        Leaf {
            offset: leaf.offset.saturating_add(number(Decoration::Offset).unwrap_or(0) as usize),
            component: number(Decoration::Component).unwrap_or(leaf.component),
            builtin: number(Decoration::BuiltIn).and_then(BuiltIn::from_u32).or(leaf.builtin),
            ..leaf.clone()
        }
    }

    /// `member` is the innermost member around `ty`, where a matrix's decorations are.
    fn flatten(&mut self, ty: Id, leaf: &Leaf, member: Target) -> Result<(), String> {
        if self.leaves.len() > MAX_LEAVES || leaf.path.len() > MAX_DEPTH {
            return Err(format!("a variable passes the limit of {MAX_LEAVES} numbers or {MAX_DEPTH} levels"));
        }
        let module = self.module;
        match module.ty(ty) {
            Type::Struct(members) => members.iter().zip(0..).try_for_each(|(&part, at)| {
                let target = (ty, Some(at));
                let name = module.name(target).map_or_else(|| format!(".{at}"), |name| format!(".{name}"));
                let leaf = self.enter(&leaf.step(at, &name, 0), target);
                self.flatten(part, &leaf, target)
            }),
            Type::Array { element, length: given } => {
                let stride = module.decoration((ty, None), Decoration::ArrayStride).unwrap_or(0) as usize;
                let (length, before) = (length(self.constants, given)?.unwrap_or(u32::MAX), self.leaves.len());
                self.flatten(element, &leaf.step(0, "[0]", stride), member)?;
                let [least, most] = ARRAY_ELEMENTS;
                let length = length.min((ARRAY_LEAVES / (self.leaves.len() - before).max(1)).clamp(least, most) as u32);
                (1..length).try_for_each(|at| self.flatten(element, &leaf.step(at, &format!("[{at}]"), stride), member))
            }
            Type::Matrix { column, count } => {
                let stride = module.decoration(member, Decoration::MatrixStride).unwrap_or(0) as usize;
                let size = module.component(column).scalar().map_or(0, Scalar::size);
                let (across, down) =
                    if module.has(member, Decoration::RowMajor) { (size, stride) } else { (stride, size) };
                (0..count.min(4)).try_for_each(|at| {
                    let first = self.leaves.len();
                    self.vector(column, &leaf.step(at, &format!("[{at}]"), across), Some(down))?;
                    self.leaves[first..].iter_mut().zip(0..).for_each(|(it, row)| it.is_diagonal = Some(row == at));
                    Ok(())
                })
            }
            Type::Pointer { pointee: pointee @ Some(_), .. } => {
                self.leaves.push(Leaf { scalar: Some(Scalar::U64), type_id: ty, pointee, ..leaf.clone() });
                Ok(())
            }
            _ => self.vector(ty, leaf, None),
        }
    }

    fn vector(&mut self, ty: Id, leaf: &Leaf, stride: Option<usize>) -> Result<(), String> {
        let (type_id, count) = match self.module.ty(ty) {
            Type::Vector { component, count } => (component, Some(count)),
            _ => (ty, None),
        };
        let scalar = self.module.ty(type_id).scalar();
        if scalar.is_none() && self.module.ty(type_id) != Type::Bool {
            return Err(format!(
                "an Op{} cannot be seeded",
                self.module.definition(type_id).map_or("Type", |it| it.name())
            ));
        }
        let size = scalar.map_or(4, Scalar::size);
        let mut slot = leaf.component;
        for at in 0..count.unwrap_or(1).min(1024) {
            let name =
                ["x", "y", "z", "w"].get(at as usize).map_or_else(|| format!("[{at}]"), |letter| format!(".{letter}"));
            let leaf = if count.is_some() { leaf.step(at, &name, stride.unwrap_or(size)) } else { leaf.clone() };
            let location = self.location.saturating_add(slot / 4);
            self.leaves.push(Leaf { scalar, type_id, location, component: slot % 4, ..leaf });
            slot = slot.saturating_add(size.div_ceil(4) as u32);
        }
        self.location = self.location.saturating_add(slot.div_ceil(4));
        Ok(())
    }
}

impl Leaf {
    fn step(&self, index: u32, name: &str, stride: usize) -> Leaf {
        let (name, path) = (format!("{}{name}", self.name), [&self.path[..], &[index]].concat());
        Leaf { name, path, offset: self.offset.saturating_add(stride.saturating_mul(index as usize)), ..self.clone() }
    }

    /// What an input or output is known by in both modules.
    pub fn stage_key(&self) -> String {
        match self.builtin {
            Some(builtin) => format!(
                "{builtin:?} {}",
                self.path.last().filter(|_| self.name.ends_with([']', 'x', 'y', 'z', 'w'])).unwrap_or(&0)
            ),
            None => format!("location {} component {}", self.location, self.component),
        }
    }
}
