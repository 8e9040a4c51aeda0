//! Blocks as a module's decorations have them.

use spirv::{Decoration, StorageClass};

use super::reflected::unsigned;
use super::shape::count_member;
use super::{Binding, Block, Field, Shape};
use crate::module::{Constants, Id, Module, Target, Type, Variable};
use crate::test::Scalar;

struct Reader<'a> {
    module: &'a Module,
    constants: Constants,
    members: usize,
}

pub fn module_blocks(words: &[u32]) -> Result<Vec<Block>, String> {
    let module = &Module::read(words)?;
    let mut reader = Reader { module, constants: Constants::new(module, &[]), members: 0 };
    module.variables.iter().filter_map(|variable| reader.block(variable)).collect()
}

impl Reader<'_> {
    fn block(&mut self, variable: &Variable) -> Option<Result<Block, String>> {
        let binding = match variable.class {
            _ if variable.ty == 0 => return None,
            StorageClass::StorageBuffer => Binding::Storage,
            StorageClass::Uniform => Binding::Uniform,
            StorageClass::PushConstant => Binding::PushConstants,
            _ => return None,
        };
        let (ty, slot) = (self.module.innermost(variable.ty), self.module.slot(variable.id));
        let name = self.module.name((ty, None)).unwrap_or_default().to_owned();
        Some(self.shape(ty, (ty, None)).map(|shape| Block { name, binding, slot, shape }))
    }

    /// `member` is the innermost member that holds the type: a matrix's decorations are there.
    fn shape(&mut self, id: Id, member: Target) -> Result<Shape, String> {
        let module = self.module;
        let unknown = || format!("type %{id} of the module has no layout that can be read");
        let number = |target, decoration| module.decoration(target, decoration).unwrap_or(0).into();
        Ok(match module.ty(id) {
            float @ Type::Float { encoding: None, .. } => Shape::Scalar(float.scalar().ok_or_else(unknown)?),
            Type::Int { bits, .. } | Type::Float { bits, .. } => Shape::Scalar(unsigned(bits)),
            Type::Pointer { .. } => Shape::Scalar(Scalar::U64),
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => {
                match self.shape(part, member)? {
                    Shape::Scalar(scalar) => Shape::Vector(scalar, count),
                    Shape::Vector(scalar, rows) => Shape::Matrix {
                        scalar,
                        columns: count,
                        rows,
                        stride: number(member, Decoration::MatrixStride),
                        row_major: module.has(member, Decoration::RowMajor),
                    },
                    _ => return Err(unknown()),
                }
            }
            Type::Array { element, length } => Shape::Array {
                element: Box::new(self.shape(element, member)?),
                length: length.map(|length| self.constants.unsigned(length).unwrap_or(1) as u32),
                stride: number((id, None), Decoration::ArrayStride),
            },
            Type::Struct(members) => {
                let field = |(&ty, index): (&Id, u32)| {
                    count_member(&mut self.members)?;
                    let target = (id, Some(index));
                    let name = module.name(target).map_or(format!("_{index}"), str::to_owned);
                    Ok(Field { name, offset: number(target, Decoration::Offset), shape: self.shape(ty, target)? })
                };
                Shape::Struct(members.iter().zip(0..).map(field).collect::<Result<_, String>>()?)
            }
            _ => return Err(unknown()),
        })
    }
}
