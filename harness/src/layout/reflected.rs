//! Blocks as the compiler's reflection has them.

use shaderproof::reflect::{self, Reflection, ResourceKind, Type};

use super::shape::count_member;
use super::{Binding, Block, Field, Shape};
use crate::test::Scalar;

pub fn reflected_blocks(reflection: &Reflection) -> Result<Vec<Block>, String> {
    let (mut blocks, mut members) = (Vec::new(), 0);
    for resource in &reflection.resources {
        let binding = match resource.kind {
            ResourceKind::UniformBuffer => Binding::Uniform,
            ResourceKind::StorageBuffer => Binding::Storage,
            ResourceKind::PushConstants => Binding::PushConstants,
            _ => continue,
        };
        let mut ty = &resource.ty;
        while let Type::Array { element, .. } = ty {
            ty = element;
        }
        let Type::Struct(index) = *ty else { continue };
        let (name, slot) = (reflection.structs[index].name.clone(), resource.set.zip(resource.binding));
        blocks.push(Block { name, binding, slot, shape: shape(reflection, ty, &mut members)? });
    }
    Ok(blocks)
}

fn shape(reflection: &Reflection, ty: &Type, members: &mut usize) -> Result<Shape, String> {
    Ok(match *ty {
        Type::Scalar(of) => Shape::Scalar(scalar(of)),
        Type::Vector(of, count) => Shape::Vector(scalar(of), count),
        Type::Matrix { scalar: of, columns, rows, stride, row_major, .. } => {
            Shape::Matrix { scalar: scalar(of), columns, rows, stride: stride.unwrap_or(0), row_major }
        }
        Type::Array { ref element, length, stride, .. } => Shape::Array {
            element: Box::new(shape(reflection, element, members)?),
            length,
            stride: stride.unwrap_or(0),
        },
        Type::Struct(index) => {
            let field = |member: &reflect::Member| {
                count_member(members)?;
                let shape = shape(reflection, &member.ty, members)?;
                Ok(Field { name: member.name.clone(), offset: member.offset.unwrap_or(0), shape })
            };
            Shape::Struct(reflection.structs[index].members.iter().map(field).collect::<Result<_, String>>()?)
        }
        Type::Address(_) => Shape::Scalar(Scalar::U64),
        _ => return Err("a block has a member without bytes of its own".into()),
    })
}

/// Only the width matters to a layout, so kinds that the harness lacks become unsigned integers.
fn scalar(of: reflect::Scalar) -> Scalar {
    match of {
        reflect::Scalar::F16 => Scalar::F16,
        reflect::Scalar::F32 => Scalar::F32,
        reflect::Scalar::F64 => Scalar::F64,
        _ => unsigned(of.bits()),
    }
}

pub fn unsigned(bits: u32) -> Scalar {
    match bits {
        ..=8 => Scalar::U8,
        16 => Scalar::U16,
        64 => Scalar::U64,
        _ => Scalar::U32,
    }
}
