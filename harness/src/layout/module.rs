//! Blocks as a module's decorations have them.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use spirv::{Decoration, Op, StorageClass};

use super::reflected::unsigned;
use super::shape::count_member;
use super::{Binding, Block, Field, Shape};
use crate::test::Scalar;

/// An id, or a member of the structure with that id.
type Target = (u32, Option<u32>);

#[derive(Default)]
struct Reader<'a> {
    definitions: HashMap<u32, &'a Instruction>,
    /// With its first number, or 0.
    decorations: HashMap<(Target, Decoration), u32>,
    names: HashMap<Target, &'a str>,
    members: usize,
}

pub fn module_blocks(words: &[u32]) -> Result<Vec<Block>, String> {
    let module = rspirv::dr::load_words(words).map_err(|error| format!("rspirv cannot read the module: {error}"))?;
    let mut reader = Reader::default();
    reader.definitions.extend(module.types_global_values.iter().filter_map(|it| Some((it.result_id?, it))));
    for instruction in module.annotations.iter().chain(&module.debug_names) {
        let (target, rest) = match instruction.operands.as_slice() {
            [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..] => ((*id, Some(*member)), rest),
            [Operand::IdRef(id), rest @ ..] => ((*id, None), rest),
            _ => continue,
        };
        match rest {
            [Operand::Decoration(decoration), values @ ..] => {
                reader.decorations.insert((target, *decoration), values.first().and_then(literal).unwrap_or(0));
            }
            [Operand::LiteralString(name)] => drop(reader.names.insert(target, name)),
            _ => {}
        }
    }
    let variables = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
    variables.filter_map(|variable| reader.block(variable)).collect()
}

fn literal(operand: &Operand) -> Option<u32> {
    if let Operand::LiteralBit32(value) = operand { Some(*value) } else { None }
}

impl<'a> Reader<'a> {
    fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration)).copied()
    }

    fn definition(&self, operand: &Operand) -> Option<&'a Instruction> {
        self.definitions.get(&operand.id_ref_any()?).copied()
    }

    fn block(&mut self, variable: &Instruction) -> Option<Result<Block, String>> {
        let mut ty = self.definition(self.definitions.get(&variable.result_type?)?.operands.get(1)?)?;
        while matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.definition(ty.operands.first()?)?;
        }
        let (own, target) = ((variable.result_id?, None), (ty.result_id?, None));
        let binding = match variable.operands.first()? {
            _ if self.decoration(target, Decoration::BufferBlock).is_some() => Binding::Storage,
            Operand::StorageClass(StorageClass::StorageBuffer) => Binding::Storage,
            Operand::StorageClass(StorageClass::Uniform) => Binding::Uniform,
            Operand::StorageClass(StorageClass::PushConstant) => Binding::PushConstants,
            _ => return None,
        };
        let slot = self.decoration(own, Decoration::DescriptorSet).zip(self.decoration(own, Decoration::Binding));
        let name = self.names.get(&target).copied().unwrap_or_default().to_owned();
        Some(self.shape(ty, target).map(|shape| Block { name, binding, slot, shape }))
    }

    /// `member` is the innermost member that holds the type: a matrix's decorations are there.
    fn shape(&mut self, ty: &Instruction, member: Target) -> Result<Shape, String> {
        let id = ty.result_id.unwrap_or(0);
        let unknown = || format!("type %{id} of the module, an Op{}, has no layout that can be read", ty.class.opname);
        let number = |index: usize| ty.operands.get(index).and_then(literal).ok_or_else(unknown);
        let inner = |reader: &mut Self| {
            let inner = ty.operands.first().and_then(|operand| reader.definition(operand)).ok_or_else(unknown)?;
            reader.shape(inner, member)
        };
        Ok(match ty.class.opcode {
            Op::TypeFloat if ty.operands.len() == 1 => {
                let bits = number(0)? as usize;
                let mut floats = [Scalar::F16, Scalar::F32, Scalar::F64].into_iter();
                Shape::Scalar(floats.find(|it| 8 * it.size() == bits).ok_or_else(unknown)?)
            }
            Op::TypeInt | Op::TypeFloat => Shape::Scalar(unsigned(number(0)?)),
            Op::TypePointer => Shape::Scalar(Scalar::U64),
            Op::TypeVector | Op::TypeMatrix => match inner(self)? {
                Shape::Scalar(scalar) => Shape::Vector(scalar, number(1)?),
                Shape::Vector(scalar, rows) => Shape::Matrix {
                    scalar,
                    columns: number(1)?,
                    rows,
                    stride: self.decoration(member, Decoration::MatrixStride).unwrap_or(0).into(),
                    row_major: self.decoration(member, Decoration::RowMajor).is_some(),
                },
                _ => return Err(unknown()),
            },
            Op::TypeArray | Op::TypeRuntimeArray => Shape::Array {
                element: Box::new(inner(self)?),
                // A length that is computed from specialization constants is at least 1.
                length: ty
                    .operands
                    .get(1)
                    .map(|length| self.definition(length).and_then(|it| literal(it.operands.first()?)).unwrap_or(1)),
                stride: self.decoration((id, None), Decoration::ArrayStride).unwrap_or(0).into(),
            },
            Op::TypeStruct => {
                let field = |(operand, index): (&Operand, u32)| {
                    count_member(&mut self.members)?;
                    let target = (id, Some(index));
                    Ok(Field {
                        name: self.names.get(&target).map_or(format!("_{index}"), |name| (*name).to_owned()),
                        offset: self.decoration(target, Decoration::Offset).unwrap_or(0).into(),
                        shape: self.shape(self.definition(operand).ok_or_else(unknown)?, target)?,
                    })
                };
                Shape::Struct(ty.operands.iter().zip(0..).map(field).collect::<Result<_, String>>()?)
            }
            _ => return Err(unknown()),
        })
    }
}
