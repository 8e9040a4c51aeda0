//! What a module's entry point reads and writes.

use std::collections::HashSet;

use rspirv::dr::{Instruction, Module, Operand};
use spirv::{BuiltIn, Capability, Decoration, Dim, ExecutionModel, ImageFormat, Op, StorageClass};

use crate::module_index::{self, ModuleIndex, Target, literal};
use crate::test::{Scalar, Stage};

/// The elements given to a run-time array of data, and of descriptors.
const RUNTIME_ELEMENTS: u32 = 256;
const RUNTIME_DESCRIPTORS: u32 = 8;
const MAX_LEAVES: usize = 1 << 18;
const MAX_DEPTH: usize = 64;

pub(super) struct Interface {
    pub module: Module,
    pub stage: Stage,
    pub entry: String,
    pub variables: Vec<Variable>,
}

pub(super) struct Variable {
    pub id: u32,
    pub name: String,
    pub class: StorageClass,
    pub slot: (u32, u32),
    /// Of an array of descriptors; otherwise 1.
    pub count: u32,
    pub content: Content,
    /// An image or sampler that depths are compared with.
    pub compares: bool,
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
    pub storage: bool,
    pub combined: bool,
    pub format: ImageFormat,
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
}

impl Interface {
    pub fn read(words: &[u32]) -> Result<Interface, String> {
        let module = module_index::load(words)?;
        let (stage, entry) = match module.entry_points.first().map(|entry| &entry.operands[..]) {
            Some([Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..]) => {
                (stage_of(*model)?, name.clone())
            }
            _ => return Err("it has no entry point".to_owned()),
        };
        if has_capability(&module, Capability::PhysicalStorageBufferAddresses) {
            return Err("it uses device addresses, which cannot be seeded".to_owned());
        }
        let index = ModuleIndex::new(&module);
        let code = || module.functions.iter().flat_map(|function| function.all_inst_iter());
        let used: HashSet<u32> = code().flat_map(|it| &it.operands).filter_map(Operand::id_ref_any).collect();
        let comparing =
            code().filter(|it| it.class.opname.contains("Dref")).flat_map(|it| handle_roots(&index, it)).collect();
        let is_wanted = |variable: &&Instruction| {
            variable.class.opcode == Op::Variable && variable.result_id.is_some_and(|id| used.contains(&id))
        };
        let read = |variable| read_variable(&index, variable, &comparing).transpose();
        let variables =
            module.types_global_values.iter().filter(is_wanted).filter_map(read).collect::<Result<_, _>>()?;
        Ok(Interface { module, stage, entry, variables })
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
}

pub(super) fn has_capability(module: &Module, capability: Capability) -> bool {
    module.capabilities.iter().any(|it| it.operands == [Operand::Capability(capability)])
}

fn stage_of(model: ExecutionModel) -> Result<Stage, String> {
    match model {
        ExecutionModel::Vertex => Ok(Stage::Vertex),
        ExecutionModel::Fragment => Ok(Stage::Fragment),
        ExecutionModel::GLCompute => Ok(Stage::Compute),
        _ => Err(format!("only vertex, fragment and compute shaders can be compared, and this is a {model:?} one")),
    }
}

/// The variables that an instruction's image and sampler come from.
fn handle_roots<'a>(index: &'a ModuleIndex, sampling: &Instruction) -> impl Iterator<Item = u32> + use<'a> {
    let handle = index.operand(sampling, 0);
    let sampler = handle.filter(|it| it.class.opcode == Op::SampledImage).and_then(|it| index.operand(it, 1));
    [handle, sampler].into_iter().filter_map(|start| {
        let mut chain = std::iter::successors(start, |it| index.operand(it, 0)).take(MAX_DEPTH);
        chain.find(|it| it.class.opcode == Op::Variable)?.result_id
    })
}

fn read_variable(
    index: &ModuleIndex,
    variable: &Instruction,
    comparing: &HashSet<u32>,
) -> Result<Option<Variable>, String> {
    use StorageClass::{Input, Output, PushConstant, StorageBuffer, Uniform, UniformConstant};
    let malformed = || "a variable's type is malformed".to_owned();
    let (Some(id), Some(&Operand::StorageClass(mut class))) = (variable.result_id, variable.operands.first()) else {
        return Err(malformed());
    };
    if !matches!(class, Input | Output | PushConstant | StorageBuffer | Uniform | UniformConstant) {
        return Ok(None);
    }
    let mut ty =
        variable.result_type.and_then(|pointer| index.operand(index.get(pointer)?, 1)).ok_or_else(malformed)?;
    let (own, mut count) = ((id, None), 1u32);
    if matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray) && !matches!(class, Input | Output) {
        count = length(index, ty)?.unwrap_or(RUNTIME_DESCRIPTORS);
        ty = index.operand(ty, 0).ok_or_else(malformed)?;
    }
    let of_type = (ty.result_id.unwrap_or(0), None);
    if index.decoration(of_type, Decoration::BufferBlock).is_some() {
        class = StorageBuffer;
    }
    let name = index.name(own).or(index.name(of_type)).map_or_else(|| format!("%{id}"), str::to_owned);
    let mut compares = comparing.contains(&id);
    let content = match ty.class.opcode {
        Op::TypeSampler => Content::Sampler,
        _ if class == UniformConstant => {
            Content::Image(image_type(index, ty, &mut compares).ok_or_else(|| format!("{name} cannot be seeded"))?)
        }
        _ => {
            let mut flattener = Flattener { index, leaves: Vec::new(), location: 0 };
            let leaf = flattener.enter(&Leaf::default(), own);
            flattener.flatten(ty, &leaf, own)?;
            Content::Data(flattener.leaves)
        }
    };
    let slot = [Decoration::DescriptorSet, Decoration::Binding].map(|it| index.decoration(own, it).unwrap_or(0)).into();
    Ok(Some(Variable { id, name, class, slot, count, content, compares }))
}

/// `None` for a run-time array.
fn length(index: &ModuleIndex, array: &Instruction) -> Result<Option<u32>, String> {
    let Some(length) = index.operand(array, 1) else { return Ok(None) };
    let value = length.operands.first().and_then(literal).filter(|&value| value > 0);
    value.map(Some).ok_or_else(|| "an array's length is computed from specialization constants".to_owned())
}

fn scalar_type(ty: &Instruction) -> Option<Scalar> {
    use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    let (bits, second) = (ty.operands.first().and_then(literal)?, ty.operands.get(1).map(literal));
    let kinds: &[Scalar] = match (ty.class.opcode, second) {
        (Op::TypeFloat, None) => &[F16, F32, F64],
        (Op::TypeInt, Some(Some(1))) => &[I8, I16, I32, I64],
        (Op::TypeInt | Op::TypeFloat, _) => &[U8, U16, U32, U64],
        _ => return None,
    };
    kinds.iter().copied().find(|kind| kind.size() * 8 == bits as usize)
}

fn image_type(index: &ModuleIndex, ty: &Instruction, compares: &mut bool) -> Option<ImageType> {
    use Operand::LiteralBit32 as Number;
    let combined = ty.class.opcode == Op::TypeSampledImage;
    let image = if combined { index.operand(ty, 0)? } else { ty };
    let [
        _,
        Operand::Dim(dim),
        Number(depth),
        Number(arrayed),
        Number(0),
        Number(sampled),
        Operand::ImageFormat(format),
        ..,
    ] = image.operands[..]
    else {
        return None;
    };
    *compares |= combined && depth == 1;
    let scalar = scalar_type(index.operand(image, 0)?)?;
    (dim != Dim::DimSubpassData).then_some(ImageType {
        scalar,
        dim,
        arrayed: arrayed == 1,
        storage: sampled == 2,
        combined,
        format,
    })
}

struct Flattener<'a> {
    index: &'a ModuleIndex<'a>,
    leaves: Vec<Leaf>,
    /// The next free one.
    location: u32,
}

impl Flattener<'_> {
    /// `leaf` with what a variable's or member's decorations add.
    fn enter(&mut self, leaf: &Leaf, target: Target) -> Leaf {
        let number = |decoration| self.index.decoration(target, decoration);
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
    fn flatten(&mut self, ty: &Instruction, leaf: &Leaf, member: Target) -> Result<(), String> {
        if self.leaves.len() > MAX_LEAVES || leaf.path.len() > MAX_DEPTH {
            return Err(format!("a variable passes the limit of {MAX_LEAVES} numbers or {MAX_DEPTH} levels"));
        }
        let (index, id) = (self.index, ty.result_id.unwrap_or(0));
        let part = |at| index.operand(ty, at).ok_or_else(|| format!("type %{id} is malformed"));
        let count = ty.operands.get(1).and_then(literal).unwrap_or(0);
        match ty.class.opcode {
            Op::TypeStruct => (0..ty.operands.len()).try_for_each(|at| {
                let target = (id, Some(at as u32));
                let name = index.name(target).map_or_else(|| format!(".{at}"), |name| format!(".{name}"));
                let leaf = self.enter(&leaf.step(at as u32, &name, 0), target);
                self.flatten(part(at)?, &leaf, target)
            }),
            Op::TypeArray | Op::TypeRuntimeArray => {
                let stride = index.decoration((id, None), Decoration::ArrayStride).unwrap_or(0) as usize;
                let length = length(index, ty)?.unwrap_or(RUNTIME_ELEMENTS).min(MAX_LEAVES as u32 + 2);
                (0..length)
                    .try_for_each(|at| self.flatten(part(0)?, &leaf.step(at, &format!("[{at}]"), stride), member))
            }
            Op::TypeMatrix => {
                let (column, stride) =
                    (part(0)?, index.decoration(member, Decoration::MatrixStride).unwrap_or(0) as usize);
                let size = index.operand(column, 0).and_then(scalar_type).map_or(0, Scalar::size);
                let (across, down) = if index.decoration(member, Decoration::RowMajor).is_some() {
                    (size, stride)
                } else {
                    (stride, size)
                };
                (0..count.min(4))
                    .try_for_each(|at| self.vector(column, &leaf.step(at, &format!("[{at}]"), across), Some(down)))
            }
            _ => self.vector(ty, leaf, None),
        }
    }

    fn vector(&mut self, ty: &Instruction, leaf: &Leaf, stride: Option<usize>) -> Result<(), String> {
        let is_vector = ty.class.opcode == Op::TypeVector;
        let component = if is_vector { self.index.operand(ty, 0).unwrap_or(ty) } else { ty };
        let scalar = scalar_type(component);
        if scalar.is_none() && component.class.opcode != Op::TypeBool {
            return Err(format!("an Op{} cannot be seeded", component.class.opname));
        }
        let (size, count) =
            (scalar.map_or(4, Scalar::size), ty.operands.get(1).and_then(literal).filter(|_| is_vector));
        let mut slot = leaf.component;
        for at in 0..count.unwrap_or(1).min(1024) {
            let name =
                ["x", "y", "z", "w"].get(at as usize).map_or_else(|| format!("[{at}]"), |letter| format!(".{letter}"));
            let leaf = if is_vector { leaf.step(at, &name, stride.unwrap_or(size)) } else { leaf.clone() };
            let (location, type_id) = (self.location.saturating_add(slot / 4), component.result_id.unwrap_or(0));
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
