//! Finds the bytes that a device really reads for each member of a block.
//!
//! A shader with the block's types and decorations copies scalars out of it. In run `k` every byte of the block
//! holds byte `k` of its own offset, so the first byte of each copy spells the address that was read.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use spirv::{Capability, Decoration, StorageClass, Word};

use super::{Binding, Block, Measure, Measures, Shape};
use crate::test::{Code, Pipeline, Resource, Scalar, Shader, TargetEnv, Test};
use crate::{Problem, Session};

/// The bytes between copies, which suits every scalar.
const SLOT: usize = 8;
const MAX_BYTES: u64 = 1 << 24;

pub fn measure(session: &mut Session, block: &Block) -> Result<Measures, Problem> {
    let size = block.shape.size(2).min(2 * MAX_BYTES).next_multiple_of(4);
    let limit = match block.binding {
        Binding::Uniform => "maxUniformBufferRange",
        Binding::Storage => "maxStorageBufferRange",
        Binding::PushConstants => "maxPushConstantsSize",
    };
    let parts = block.shape.parts();
    let typed = parts.iter().filter_map(|part| Some((part.telling_scalars(), part.shape.first_scalar()?.1)));
    let scalars: BTreeMap<_, _> =
        typed.flat_map(|(all, scalar)| all.into_iter().map(move |steps| (steps, scalar))).collect();
    if size > MAX_BYTES || scalars.is_empty() {
        return Err(Problem::skip(format!("the probe takes blocks of 1 to {MAX_BYTES} bytes")));
    }

    let mut test = Test::default();
    test.requirements.limits.push((limit.into(), size as i64));
    test.requirements
        .features
        .extend(Some("scalarBlockLayout".to_owned()).filter(|name| session.device().has_feature(name)));
    let shader =
        Shader::new("probe", Code::Words(shader(block, &scalars).map_err(|error| Problem::fail(error.to_string()))?));
    let shader = test.add_shader(shader.with_target(TargetEnv::vulkan(1)));
    let mut copies = Vec::new();
    for run in (0..3).filter(|run| size > 1 << (8 * run) || *run == 0) {
        let bytes: Vec<u8> = (0..size).map(|offset| (offset >> (8 * run)) as u8).collect();
        let input = test.add_resource(Resource::buffer(format!("block{run}"), &bytes));
        let output = test.add_resource(Resource::buffer(format!("copies{run}"), &vec![0u8; SLOT * scalars.len()]));
        let pipeline = Pipeline::compute(shader).bind(0, 1, vk::DescriptorType::STORAGE_BUFFER, output);
        test.dispatch(block.binding.attach(pipeline, input), [1; 3]);
        copies.push(output);
    }
    let read_backs = session.play_and_read(&test)?;
    let address =
        |slot: usize| copies.iter().rev().fold(0, |high, &copy| high << 8 | u64::from(read_backs[copy][SLOT * slot]));
    let addresses: BTreeMap<_, _> = scalars.keys().zip((0..).map(address)).collect();

    let measure = |part: &super::shape::Part<'_>| {
        let found: Vec<u64> = part.telling_scalars().iter().map(|steps| addresses[steps]).collect();
        let steps: Vec<u64> = found.iter().skip(1).map(|next| next.abs_diff(found[0])).collect();
        // Where a structure starts shows only if its first member starts there too.
        let offset = found.first().copied().filter(|_| part.shape.first_scalar().is_some_and(|first| first.2 == 0));
        let row_major = if let [column, row] = steps[..] { Some(row > column) } else { None };
        (part.steps.clone(), Measure { offset, stride: steps.into_iter().max(), row_major })
    };
    Ok(parts.iter().map(measure).collect())
}

fn shader(block: &Block, scalars: &BTreeMap<Vec<u32>, Scalar>) -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut module = Builder::new();
    module.set_version(1, 3);
    module.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    declare_capabilities(&mut module, block.binding, scalars.values().copied());
    let class = match block.binding {
        Binding::Uniform => StorageClass::Uniform,
        Binding::Storage => StorageClass::StorageBuffer,
        Binding::PushConstants => StorageClass::PushConstant,
    };
    let slot = |(index, &scalar)| super::Field {
        name: String::new(),
        offset: (SLOT * index) as u64,
        shape: Shape::Scalar(scalar),
    };
    let input = variable(&mut module, &block.shape, class, 0);
    let output = variable(
        &mut module,
        &Shape::Struct(scalars.values().enumerate().map(slot).collect()),
        StorageClass::StorageBuffer,
        1,
    );

    let void = module.type_void();
    let signature = module.type_function(void, []);
    let main = module.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    module.begin_block(None)?;
    let (index_type, mut indices) = (module.type_int(32, 0), BTreeMap::new());
    for ((steps, &scalar), slot) in scalars.iter().zip(0..) {
        let ty = declare(&mut module, &Shape::Scalar(scalar));
        let mut address = |module: &mut Builder, class, base, steps: &[u32]| {
            let mut index =
                |step: &u32| *indices.entry(*step).or_insert_with(|| module.constant_bit32(index_type, *step));
            let steps: Vec<_> = steps.iter().map(&mut index).collect();
            let pointer = module.type_pointer(None, class, ty);
            module.access_chain(pointer, None, base, steps)
        };
        let from = address(&mut module, class, input, steps)?;
        let to = address(&mut module, StorageClass::StorageBuffer, output, &[slot])?;
        let value = module.load(ty, None, from, None, [])?;
        module.store(to, value, None, [])?;
    }
    module.ret()?;
    module.end_function()?;
    module.entry_point(spirv::ExecutionModel::GLCompute, main, "main", []);
    module.execution_mode(main, spirv::ExecutionMode::LocalSize, [1, 1, 1]);
    Ok(module.module().assemble())
}

fn declare_capabilities(module: &mut Builder, binding: Binding, scalars: impl Iterator<Item = Scalar>) {
    use Capability::*;
    let [bytes, halves] = match binding {
        Binding::Uniform => [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess],
        Binding::Storage => [StorageBuffer8BitAccess, StorageBuffer16BitAccess],
        Binding::PushConstants => [StoragePushConstant8, StoragePushConstant16],
    };
    let needs = |scalar: Scalar| match scalar.size() {
        1 => vec![StorageBuffer8BitAccess, bytes],
        2 => vec![StorageBuffer16BitAccess, halves],
        8 => vec![if scalar.is_float() { Float64 } else { Int64 }],
        _ => Vec::new(),
    };
    let capabilities: BTreeSet<_> = scalars.flat_map(needs).chain([Shader]).collect();
    if capabilities.contains(&StorageBuffer8BitAccess) {
        module.extension("SPV_KHR_8bit_storage");
    }
    capabilities.into_iter().for_each(|capability| module.capability(capability));
}

fn variable(module: &mut Builder, shape: &Shape, class: StorageClass, binding: u32) -> Word {
    let ty = declare(module, shape);
    module.decorate(ty, Decoration::Block, []);
    let pointer = module.type_pointer(None, class, ty);
    let variable = module.variable(pointer, None, class, None);
    if class != StorageClass::PushConstant {
        module.decorate(variable, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
        module.decorate(variable, Decoration::Binding, [Operand::LiteralBit32(binding)]);
    }
    variable
}

/// Arrays and structures get ids of their own, since rspirv would merge those that differ only in decorations.
fn declare(module: &mut Builder, shape: &Shape) -> Word {
    let number = |value: u64| [Operand::LiteralBit32(value as u32)];
    match *shape {
        Shape::Scalar(scalar) if scalar.is_float() => module.type_float(8 * scalar.size() as u32, None),
        Shape::Scalar(scalar) => module.type_int(8 * scalar.size() as u32, 0),
        Shape::Vector(scalar, count) => {
            let component = declare(module, &Shape::Scalar(scalar));
            module.type_vector(component, count)
        }
        Shape::Matrix { scalar, columns, rows, .. } => {
            let column = declare(module, &Shape::Vector(scalar, rows));
            module.type_matrix(column, columns)
        }
        Shape::Array { ref element, length, stride } => {
            let (element, index_type, id) = (declare(module, element), module.type_int(32, 0), Some(module.id()));
            let ty = match length.map(|length| module.constant_bit32(index_type, length)) {
                Some(length) => module.type_array_id(id, element, length),
                None => module.type_runtime_array_id(id, element),
            };
            module.decorate(ty, Decoration::ArrayStride, number(stride));
            ty
        }
        Shape::Struct(ref fields) => {
            let members: Vec<_> = fields.iter().map(|field| declare(module, &field.shape)).collect();
            let id = module.id();
            for (field, index) in fields.iter().zip(0..) {
                module.member_decorate(id, index, Decoration::Offset, number(field.offset));
                if let Shape::Matrix { stride, row_major, .. } = *field.shape.innermost() {
                    module.member_decorate(id, index, Decoration::MatrixStride, number(stride));
                    module.member_decorate(
                        id,
                        index,
                        if row_major { Decoration::RowMajor } else { Decoration::ColMajor },
                        [],
                    );
                }
            }
            module.type_struct_id(Some(id), members)
        }
    }
}
