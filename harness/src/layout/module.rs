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
    depth: u32,
}

/// SPIR-V's limit of nested structures, with room for as many arrays.
const MAX_DEPTH: u32 = 512;

pub fn module_blocks(words: &[u32]) -> Result<Vec<Block>, String> {
    let module = &Module::read(words)?;
    // Every block is declared before the first function.
    if module.declarations().count() == module.instructions().len() {
        return Err("it has no function, so it may have been cut short".into());
    }
    let mut reader = Reader { module, constants: Constants::new(module, &[]), members: 0, depth: 0 };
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
        let name = self.name((ty, None)).or_else(|| self.name((variable.id, None))).unwrap_or_default();
        Some(self.shape(ty, (ty, None)).map(|shape| Block { name, binding, slot, shape }))
    }

    /// A module's names are any text, which must not reach the terminal as control codes.
    fn name(&self, target: Target) -> Option<String> {
        self.module.name(target).map(|name| name.replace(char::is_control, " "))
    }

    /// `member` is the innermost member that holds the type: a matrix's decorations are there.
    fn shape(&mut self, id: Id, member: Target) -> Result<Shape, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("a type is nested deeper than the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let shape = self.nested_shape(id, member);
        self.depth -= 1;
        shape
    }

    fn nested_shape(&mut self, id: Id, member: Target) -> Result<Shape, String> {
        let module = self.module;
        let unknown = || format!("type %{id} of the module has no layout that can be read");
        let number = |target: Target, decoration| {
            let number = module.decoration(target, decoration).map(u64::from);
            number.ok_or_else(|| format!("type %{} of a block lacks a decoration {decoration:?}", target.0))
        };
        Ok(match module.ty(id) {
            float @ Type::Float { encoding: None, .. } => Shape::Scalar(float.scalar().ok_or_else(unknown)?),
            Type::Int { bits, .. } | Type::Float { bits, .. } => Shape::Scalar(unsigned(bits)),
            Type::Pointer { .. } => Shape::Scalar(Scalar::U64),
            Type::Vector { count: ..2, .. } | Type::Matrix { count: ..2 | 5.., .. } => return Err(unknown()),
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => {
                match self.shape(part, member)? {
                    Shape::Scalar(scalar) => Shape::Vector(scalar, count),
                    Shape::Vector(scalar, rows) => Shape::Matrix {
                        scalar,
                        columns: count,
                        rows,
                        stride: number(member, Decoration::MatrixStride)?,
                        row_major: module.has(member, Decoration::RowMajor),
                    },
                    _ => return Err(unknown()),
                }
            }
            Type::Array { element, length } => Shape::Array {
                element: Box::new(self.shape(element, member)?),
                length: length
                    .map(|length| self.constants.unsigned(length).unwrap_or(1).clamp(1, u32::MAX.into()) as u32),
                stride: number((id, None), Decoration::ArrayStride)?,
            },
            Type::Struct(members) => {
                let field = |(&ty, index): (&Id, u32)| {
                    count_member(&mut self.members)?;
                    let target = (id, Some(index));
                    let name = self.name(target).unwrap_or_else(|| format!("_{index}"));
                    Ok(Field { name, offset: number(target, Decoration::Offset)?, shape: self.shape(ty, target)? })
                };
                Shape::Struct(members.iter().zip(0..).map(field).collect::<Result<_, String>>()?)
            }
            _ => return Err(unknown()),
        })
    }
}
