//! Blocks as a module's decorations have them.

use rspirv::dr::{Instruction, Operand};
use spirv::{Decoration, Op, StorageClass};

use super::reflected::unsigned;
use super::shape::count_member;
use super::{Binding, Block, Field, Shape};
use crate::module_index::{ModuleIndex, Target, literal, load};
use crate::test::Scalar;

struct Reader<'a> {
    index: ModuleIndex<'a>,
    members: usize,
}

pub fn module_blocks(words: &[u32]) -> Result<Vec<Block>, String> {
    let module = load(words)?;
    let mut reader = Reader { index: ModuleIndex::new(&module), members: 0 };
    let variables = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
    variables.filter_map(|variable| reader.block(variable)).collect()
}

impl Reader<'_> {
    fn block(&mut self, variable: &Instruction) -> Option<Result<Block, String>> {
        let mut ty = self.index.operand(self.index.get(variable.result_type?)?, 1)?;
        while matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.index.operand(ty, 0)?;
        }
        let (own, target) = ((variable.result_id?, None), (ty.result_id?, None));
        let binding = match variable.operands.first()? {
            _ if self.index.decoration(target, Decoration::BufferBlock).is_some() => Binding::Storage,
            Operand::StorageClass(StorageClass::StorageBuffer) => Binding::Storage,
            Operand::StorageClass(StorageClass::Uniform) => Binding::Uniform,
            Operand::StorageClass(StorageClass::PushConstant) => Binding::PushConstants,
            _ => return None,
        };
        let slot =
            self.index.decoration(own, Decoration::DescriptorSet).zip(self.index.decoration(own, Decoration::Binding));
        let name = self.index.name(target).unwrap_or_default().to_owned();
        Some(self.shape(ty, target).map(|shape| Block { name, binding, slot, shape }))
    }

    /// `member` is the innermost member that holds the type: a matrix's decorations are there.
    fn shape(&mut self, ty: &Instruction, member: Target) -> Result<Shape, String> {
        let id = ty.result_id.unwrap_or(0);
        let unknown = || format!("type %{id} of the module, an Op{}, has no layout that can be read", ty.class.opname);
        let number = |index: usize| ty.operands.get(index).and_then(literal).ok_or_else(unknown);
        let inner = |reader: &mut Self| {
            let inner = reader.index.operand(ty, 0).ok_or_else(unknown)?;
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
                    stride: self.index.decoration(member, Decoration::MatrixStride).unwrap_or(0).into(),
                    row_major: self.index.decoration(member, Decoration::RowMajor).is_some(),
                },
                _ => return Err(unknown()),
            },
            Op::TypeArray | Op::TypeRuntimeArray => Shape::Array {
                element: Box::new(inner(self)?),
                // A length that is computed from specialization constants is at least 1.
                length: ty
                    .operands
                    .get(1)
                    .map(|_| self.index.operand(ty, 1).and_then(|it| literal(it.operands.first()?)).unwrap_or(1)),
                stride: self.index.decoration((id, None), Decoration::ArrayStride).unwrap_or(0).into(),
            },
            Op::TypeStruct => {
                let field = |index: usize| {
                    count_member(&mut self.members)?;
                    let target = (id, Some(index as u32));
                    Ok(Field {
                        name: self.index.name(target).map_or(format!("_{index}"), str::to_owned),
                        offset: self.index.decoration(target, Decoration::Offset).unwrap_or(0).into(),
                        shape: self.shape(self.index.operand(ty, index).ok_or_else(unknown)?, target)?,
                    })
                };
                Shape::Struct((0..ty.operands.len()).map(field).collect::<Result<_, String>>()?)
            }
            _ => return Err(unknown()),
        })
    }
}
