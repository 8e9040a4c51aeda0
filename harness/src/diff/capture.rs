//! Wraps an entry point, so that its outputs start with a known value and a vertex shader's can be read back.

use rspirv::dr::{Builder, Error, Module, Operand};
use spirv::{Decoration, FunctionControl, StorageClass};

use super::interface::{Leaf, Variable};
use crate::test::Scalar;

/// What an output holds if the shader leaves it alone. Every scalar type, and a depth, holds it exactly.
pub(super) fn blank(scalar: Scalar) -> f64 {
    if scalar.is_float() { 0.7578125 } else { 97.0 }
}

/// The type that a scalar is captured as.
pub(super) fn captured(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.is_float() => Scalar::F32,
        _ if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

/// An output, and its type.
pub(super) type StageOutput<'a> = (&'a Variable, &'a Leaf, Scalar);

/// With `binding`, the outputs are also written there in set 0, a word each.
pub(super) fn wrap(module: Module, outputs: &[StageOutput], binding: Option<u32>) -> Result<Module, String> {
    let mut wrapper = Wrapper {
        minor: module.header.as_ref().map_or(0, |header| header.version().1),
        builder: Builder::new_from_module(module),
    };
    wrapper.write(outputs, binding).map_err(|error| format!("its entry point cannot be wrapped: {error}"))?;
    Ok(wrapper.builder.module())
}

struct Wrapper {
    builder: Builder,
    minor: u8,
}

impl Wrapper {
    fn write(&mut self, outputs: &[StageOutput], binding: Option<u32>) -> Result<(), Error> {
        let buffer = binding.filter(|_| !outputs.is_empty()).map(|binding| self.declare_buffer(outputs, binding));
        let original = self.builder.module_ref().entry_points[0].operands[1].clone();
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, []);
        let entry = self.builder.begin_function(void, None, FunctionControl::NONE, signature)?;
        self.builder.begin_block(None)?;
        let mut pointers = Vec::new();
        for &(variable, leaf, scalar) in outputs {
            let (pointer, bits) = (
                self.pointer(StorageClass::Output, leaf.type_id, variable.id, &leaf.path)?,
                scalar.to_bits(blank(scalar).into()),
            );
            let value = match scalar.size() {
                8 => self.builder.constant_bit64(leaf.type_id, bits),
                _ => self.builder.constant_bit32(leaf.type_id, bits as u32),
            };
            self.builder.store(pointer, value, None, [])?;
            pointers.push(pointer);
        }
        self.builder.function_call(void, None, original.id_ref_any().unwrap_or(0), [])?;
        for ((&(_, leaf, scalar), pointer), index) in outputs.iter().zip(pointers).zip(0..) {
            let Some(buffer) = buffer else { break };
            let (value, ty) = (self.builder.load(leaf.type_id, None, pointer, None, [])?, self.word_type(scalar));
            let word = match captured(scalar) {
                word if word == scalar => value,
                Scalar::F32 => self.builder.f_convert(ty, None, value)?,
                Scalar::I32 => self.builder.s_convert(ty, None, value)?,
                _ => self.builder.u_convert(ty, None, value)?,
            };
            let target = self.pointer(self.buffer_class(), ty, buffer, &[index])?;
            self.builder.store(target, word, None, [])?;
        }
        self.builder.ret()?;
        self.builder.end_function()?;
        let module = self.builder.module_mut();
        module.entry_points.truncate(1);
        module.entry_points[0].operands[1] = Operand::IdRef(entry);
        module.entry_points[0].operands.extend(buffer.filter(|_| self.minor >= 4).map(Operand::IdRef));
        module.execution_modes.retain(|mode| mode.operands[0] == original);
        module.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(entry));
        Ok(())
    }

    fn word_type(&mut self, scalar: Scalar) -> u32 {
        if scalar.is_float() {
            self.builder.type_float(32, None)
        } else {
            self.builder.type_int(32, scalar.is_signed().into())
        }
    }

    fn buffer_class(&self) -> StorageClass {
        if self.minor >= 3 { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    fn declare_buffer(&mut self, outputs: &[StageOutput], binding: u32) -> u32 {
        let members: Vec<u32> = outputs.iter().map(|output| self.word_type(output.2)).collect();
        let (block, class) = (self.builder.id(), self.buffer_class());
        self.builder.type_struct_id(Some(block), members);
        self.builder.decorate(block, if self.minor >= 3 { Decoration::Block } else { Decoration::BufferBlock }, []);
        for member in 0..outputs.len() as u32 {
            self.builder.member_decorate(block, member, Decoration::Offset, [Operand::LiteralBit32(member * 4)]);
        }
        let pointer = self.builder.type_pointer(None, class, block);
        let variable = self.builder.variable(pointer, None, class, None);
        self.builder.decorate(variable, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
        self.builder.decorate(variable, Decoration::Binding, [Operand::LiteralBit32(binding)]);
        variable
    }

    fn pointer(&mut self, class: StorageClass, pointee: u32, base: u32, path: &[u32]) -> Result<u32, Error> {
        let (ty, uint) = (self.builder.type_pointer(None, class, pointee), self.builder.type_int(32, 0));
        let indices: Vec<u32> = path.iter().map(|&index| self.builder.constant_bit32(uint, index)).collect();
        if indices.is_empty() { Ok(base) } else { self.builder.access_chain(ty, None, base, indices) }
    }
}
