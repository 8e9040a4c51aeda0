//! Wraps an entry point, so that its outputs start with a known value and a vertex shader's can be read back.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::interface::{Leaf, Variable};
use crate::module::{Editor, Id, Module};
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

/// The buffer that outputs are written to: its binding in set 0, and the offset of each output's word.
pub(super) struct Capture {
    pub binding: u32,
    pub offsets: Vec<usize>,
}

/// Wraps the first entry point of `module`, and drops the others.
pub(super) fn wrap(module: &Module, editor: &mut Editor, outputs: &[StageOutput], capture: Option<Capture>) {
    let (original, mut wrapper) = (module.entry_points[0].function, Wrapper { editor, minor: module.minor() });
    let lacks_size = capture.is_some() && outputs.iter().all(|output| output.1.builtin != Some(BuiltIn::PointSize));
    let point_size = lacks_size.then(|| wrapper.declare_point_size());
    let buffer = capture.filter(|_| !outputs.is_empty()).map(|capture| wrapper.declare_buffer(outputs, capture));
    let entry = wrapper.function(original, outputs, buffer, point_size);
    separate_blend_sources(module, editor);
    let mut is_first = true;
    editor.preamble.retain_mut(|instruction| match (instruction.op(), &mut instruction.operands[..]) {
        (Op::EntryPoint, [_, function, ..]) => {
            *function = entry;
            instruction.operands.extend(buffer.filter(|_| module.minor() >= 4).into_iter().chain(point_size));
            std::mem::take(&mut is_first)
        }
        (Op::ExecutionMode | Op::ExecutionModeId, [function, ..]) => std::mem::replace(function, entry) == original,
        _ => true,
    });
}

/// The second source of blending goes to the next location, where it can be read back.
fn separate_blend_sources(module: &Module, editor: &mut Editor) {
    for annotation in &mut editor.annotations {
        if let (Op::Decorate, [id, decoration, number]) = (annotation.op(), &mut annotation.operands[..]) {
            match (Decoration::from_u32(*decoration), module.decoration((*id, None), Decoration::Index)) {
                (Some(Decoration::Location), Some(index)) => *number = number.saturating_add(index),
                (Some(Decoration::Index), _) => *number = 0,
                _ => {}
            }
        }
    }
}

struct Wrapper<'a> {
    editor: &'a mut Editor,
    minor: u32,
}

impl Wrapper<'_> {
    fn function(&mut self, original: Id, outputs: &[StageOutput], buffer: Option<Id>, point_size: Option<Id>) -> Id {
        let void = self.editor.intern(Op::TypeVoid, None, &[]);
        let signature = self.editor.intern(Op::TypeFunction, None, &[void]);
        let entry = self.editor.value(Op::Function, Some(void), &[0, signature]);
        self.editor.value(Op::Label, None, &[]);
        if let Some(variable) = point_size {
            let float = self.word_type(Scalar::F32);
            let one = self.editor.intern(Op::Constant, Some(float), &[1f32.to_bits()]);
            self.editor.statement(Op::Store, &[variable, one]);
        }
        let mut pointers = Vec::new();
        for &(variable, leaf, scalar) in outputs {
            let pointer = self.pointer(StorageClass::Output, leaf.type_id, variable.id, &leaf.path);
            let bits = scalar.to_bits(blank(scalar).into());
            let words = &[bits as u32, (bits >> 32) as u32][..scalar.size().div_ceil(4)];
            let value = self.editor.intern(Op::Constant, Some(leaf.type_id), words);
            self.editor.statement(Op::Store, &[pointer, value]);
            pointers.push(pointer);
        }
        self.editor.value(Op::FunctionCall, Some(void), &[original]);
        for ((&(_, leaf, scalar), pointer), index) in outputs.iter().zip(pointers).zip(0..) {
            let Some(buffer) = buffer else { break };
            let (value, ty) = (self.editor.value(Op::Load, Some(leaf.type_id), &[pointer]), self.word_type(scalar));
            let word = match captured(scalar) {
                word if word == scalar => value,
                Scalar::F32 => self.editor.value(Op::FConvert, Some(ty), &[value]),
                Scalar::I32 => self.editor.value(Op::SConvert, Some(ty), &[value]),
                _ => self.editor.value(Op::UConvert, Some(ty), &[value]),
            };
            let target = self.pointer(self.buffer_class(), ty, buffer, &[index]);
            self.editor.statement(Op::Store, &[target, word]);
        }
        self.editor.statement(Op::Return, &[]);
        self.editor.statement(Op::FunctionEnd, &[]);
        entry
    }

    /// A vertex is drawn as a point, and Vulkan wants its size.
    fn declare_point_size(&mut self) -> Id {
        let (class, float) = (StorageClass::Output as u32, self.word_type(Scalar::F32));
        let pointer = self.editor.intern(Op::TypePointer, None, &[class, float]);
        let variable = self.editor.declare(Op::Variable, Some(pointer), &[class]);
        self.editor.annotate(Op::Decorate, &[variable, Decoration::BuiltIn as u32, BuiltIn::PointSize as u32]);
        variable
    }

    fn word_type(&mut self, scalar: Scalar) -> Id {
        match scalar.is_float() {
            true => self.editor.intern(Op::TypeFloat, None, &[32]),
            false => self.editor.intern(Op::TypeInt, None, &[32, scalar.is_signed().into()]),
        }
    }

    fn buffer_class(&self) -> StorageClass {
        if self.minor >= 3 { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    fn declare_buffer(&mut self, outputs: &[StageOutput], Capture { binding, offsets }: Capture) -> Id {
        let members: Vec<Id> = outputs.iter().map(|output| self.word_type(output.2)).collect();
        let (block, class) = (self.editor.declare(Op::TypeStruct, None, &members), self.buffer_class() as u32);
        let kind = if self.minor >= 3 { Decoration::Block } else { Decoration::BufferBlock };
        self.editor.annotate(Op::Decorate, &[block, kind as u32]);
        for (member, offset) in (0..).zip(offsets) {
            self.editor.annotate(Op::MemberDecorate, &[block, member, Decoration::Offset as u32, offset as u32]);
        }
        let pointer = self.editor.intern(Op::TypePointer, None, &[class, block]);
        let variable = self.editor.declare(Op::Variable, Some(pointer), &[class]);
        self.editor.annotate(Op::Decorate, &[variable, Decoration::DescriptorSet as u32, 0]);
        self.editor.annotate(Op::Decorate, &[variable, Decoration::Binding as u32, binding]);
        variable
    }

    fn pointer(&mut self, class: StorageClass, pointee: Id, base: Id, path: &[u32]) -> Id {
        let (ty, uint) =
            (self.editor.intern(Op::TypePointer, None, &[class as u32, pointee]), self.word_type(Scalar::U32));
        let indices = path.iter().map(|&index| self.editor.intern(Op::Constant, Some(uint), &[index]));
        let operands: Vec<Id> = [base].into_iter().chain(indices).collect();
        if path.is_empty() { base } else { self.editor.value(Op::AccessChain, Some(ty), &operands) }
    }
}
