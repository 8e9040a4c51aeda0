//! Splits each combined sampler into a texture and a sampler, which are joined again only where they are sampled.
//!
//! It runs on a legal module, where every handle leads straight back to a global variable or to a parameter.

use spirv::{Decoration, Op};

use super::legal::Fault;
use super::substitution::{Substitution, rebuild};
use crate::base::HashMap;
use crate::diag::Code;
use crate::ir::{Builder, InstFlags, Operand, Operands, Value};
use crate::source::Span;

/// What stands for a combined handle. An image that is only fetched from has no sampler.
#[derive(Clone, Copy)]
struct Halves {
    texture: Value,
    sampler: Option<Value>,
}

struct Splitter<'a> {
    ir: &'a mut Builder,
    halves: HashMap<Value, Halves>,
    substitution: Substitution,
}

pub(super) fn run(ir: &mut Builder) -> Result<(), Fault> {
    let mut functions = std::mem::take(&mut ir.functions);
    let (handles, variables) = (ir.values(), std::mem::take(&mut ir.split_samplers));
    let mut splitter = Splitter { ir, halves: HashMap::default(), substitution: Substitution::default() };
    variables.into_iter().for_each(|(texture, sampler)| splitter.split_root(texture, sampler));
    functions.values_mut().for_each(|function| splitter.split_parameters(&mut function.parameters));
    // A handle is made after those that it is made from.
    handles.for_each(|value| splitter.split_handle(value));
    let mut unsplit = None;
    for body in functions.values_mut().filter_map(|function| function.body.as_mut()) {
        body.each_inst(&mut |inst| unsplit = splitter.split_arguments(inst).err().or(unsplit));
        splitter.substitution.apply(splitter.ir, body);
    }
    ir.functions = functions;
    let message = "this needs the combined sampler as a whole, so it cannot be split";
    unsplit.map_or(Ok(()), |span| Err(Fault { span, code: Code::NotExpressible, message: message.into(), help: None }))
}

impl Splitter<'_> {
    /// Makes a variable or a parameter the texture.
    fn split_root(&mut self, texture: Value, sampler: Option<Value>) {
        let held = self.ir.innermost(self.ir.pointee(texture));
        if self.ir.op_of(held) == Op::TypeSampledImage {
            let image = self.ir.part_type(held, 0);
            self.ir[texture].ty = Some(self.with_element(self.ir.type_of(texture), image));
            self.add_halves(texture, Halves { texture, sampler });
        }
    }

    /// Each half keeps the marks of Qualcomm's image processing that concern it.
    fn add_halves(&mut self, whole: Value, halves: Halves) {
        use Decoration::{BlockMatchSamplerQCOM, BlockMatchTextureQCOM, WeightTextureQCOM};
        self.halves.insert(whole, halves);
        let Halves { texture, sampler: Some(sampler) } = halves else { return };
        if self.ir.is_decorated(whole, BlockMatchSamplerQCOM) && !self.ir.is_decorated(sampler, BlockMatchSamplerQCOM) {
            self.ir.decorate(sampler, BlockMatchSamplerQCOM, &[]);
        }
        for (half, mark) in
            [(texture, BlockMatchSamplerQCOM), (sampler, BlockMatchTextureQCOM), (sampler, WeightTextureQCOM)]
        {
            if let Some(decorations) = self.ir.decorations.get_mut(&half) {
                decorations.retain(|decoration| decoration.number != mark as u32);
            }
        }
    }

    /// The same pointer and array dimensions around another type.
    fn with_element(&mut self, ty: Value, innermost: Value) -> Value {
        let (op, mut operands) = (self.ir.op_of(ty), Operands::from_slice(self.ir.operands(ty)));
        let (Op::TypePointer | Op::TypeArray | Op::TypeRuntimeArray) = op else { return innermost };
        if let Operand::Id(element) = &mut operands[usize::from(op == Op::TypePointer)] {
            *element = self.with_element(*element, innermost);
        }
        self.ir.intern_type(op, &operands)
    }

    fn split_parameters(&mut self, parameters: &mut Vec<Value>) {
        for parameter in std::mem::take(parameters) {
            let held = self.ir.innermost(self.ir.pointee(parameter));
            let image = self.ir.image_type(held).filter(|_| self.ir.op_of(held) == Op::TypeSampledImage);
            let sampler = image.filter(|image| image.dim != spirv::Dim::DimBuffer && !image.multisampled).map(|_| {
                let (element, original) = (self.ir.intern_type(Op::TypeSampler, &[]), self.ir[parameter]);
                let ty = self.with_element(self.ir.type_of(parameter), element);
                let sampler = self.ir.create(original.opcode, Some(ty), &[], original.flags - InstFlags::RELAXED);
                self.ir[sampler].span = original.span;
                sampler
            });
            self.split_root(parameter, sampler);
            parameters.extend([parameter].into_iter().chain(sampler));
        }
    }

    fn split_handle(&mut self, handle: Value) {
        let source = self.ir.id_at(handle, 0).filter(|_| self.ir.has(handle, InstFlags::FLOATING));
        let Some(&Halves { texture, sampler }) = source.and_then(|source| self.halves.get(&source)) else { return };
        match self.ir.op_of(handle) {
            Op::Image => self.substitution.set(handle, texture),
            Op::AccessChain | Op::Load | Op::CopyObject => {
                let mut operands = Operands::from_slice(self.ir.operands(handle));
                let mut follow = |half: Value| {
                    operands[0] = half.into();
                    rebuild(self.ir, handle, &operands)
                };
                let halves = Halves { texture: follow(texture), sampler: sampler.map(follow) };
                self.add_halves(handle, halves);
                let ty = self.ir.type_of(handle);
                if let Some(sampler) = halves.sampler.filter(|_| self.ir.op_of(ty) == Op::TypeSampledImage) {
                    let (operands, flags) = ([halves.texture.into(), sampler.into()], self.ir[handle].flags);
                    let joined = self.ir.intern(Op::SampledImage.into(), Some(ty), &operands, flags);
                    self.substitution.set(handle, joined);
                }
            }
            _ => {}
        }
    }

    /// Gives a call both halves. The error is the place of any other instruction that cannot take them joined.
    fn split_arguments(&mut self, inst: Value) -> Result<(), Span> {
        let is_apart = |value| self.halves.contains_key(&value) && !self.substitution.is_replaced(value);
        if !self.ir.id_operands(inst).any(is_apart) {
            return Ok(());
        } else if self.ir.op_of(inst) != Op::FunctionCall {
            return Err(self.ir[inst].span);
        }
        let mut operands = Operands::new();
        for argument in self.ir.id_operands(inst) {
            let halves = self.halves.get(&argument).copied().unwrap_or(Halves { texture: argument, sampler: None });
            operands.extend([halves.texture].into_iter().chain(halves.sampler).map(Operand::Id));
        }
        self.ir.set_operands(inst, &operands);
        Ok(())
    }
}
