//! The registers of ids, and constants.

use std::rc::Rc;

use spirv::Op as Opcode;

use super::{Decoded, Decoder, MAX_SIZE, too_large, unsupported};
use crate::backend::reference::code::Slots;
use crate::backend::reference::number::{Width, float_bits, ones};
use crate::backend::reference::value::{Slot, Source, Value};
use crate::module::{Id, Type};

impl Decoder<'_> {
    /// The widths of a type's scalars, in order.
    pub(super) fn scalars(&mut self, ty: Id) -> Decoded<Rc<[Width]>> {
        if let Some(known) = self.scalars.get(&ty) {
            return Ok(known.clone());
        }
        let widths = match self.module.ty(ty) {
            Type::Bool => vec![1],
            Type::Int { bits: bits @ (8 | 16 | 32 | 64), .. }
            | Type::Float { bits: bits @ (16 | 32 | 64), encoding: None } => {
                vec![bits as Width]
            }
            Type::Pointer { .. } | Type::Image(_) | Type::Sampler | Type::SampledImage(_) => vec![64],
            Type::Struct(members) => {
                let mut all = Vec::new();
                for &member in members {
                    all.extend_from_slice(&self.scalars(member)?);
                    if all.len() > MAX_SIZE {
                        return Err(too_large());
                    }
                }
                all
            }
            _ => match (self.repeated(ty), self.module.definition(ty)) {
                (Some((element, Some(count))), _) => {
                    let one = self.scalars(element)?;
                    if count.saturating_mul(one.len().max(1) as u64) > MAX_SIZE as u64 {
                        return Err(too_large());
                    }
                    one.repeat(count as usize)
                }
                (_, Some(definition)) if definition.op() == Opcode::TypeVoid => Vec::new(),
                (_, Some(definition)) => {
                    return Err(unsupported(format_args!("values of Op{} %{ty}", definition.name())));
                }
                (_, None) => return Err(self.invalid()),
            },
        };
        Ok(self.scalars.entry(ty).or_insert(widths.into()).clone())
    }

    /// The part of a vector, matrix or array, and how many there are.
    pub(super) fn repeated(&self, ty: Id) -> Option<(Id, Option<u64>)> {
        match self.module.ty(ty) {
            Type::Vector { component: part, count } | Type::Matrix { column: part, count } => {
                Some((part, Some(count.into())))
            }
            Type::Array { element, length: None } => Some((element, None)),
            Type::Array { element, length: Some(length) } => {
                Some((element, Some(self.program.constants.unsigned(length)?)))
            }
            _ => None,
        }
    }

    pub(super) fn constant(&mut self, bits: u64, width: Width) -> Slot {
        let bits = bits & ones(width);
        if let Some(&slot) = self.constants.get(&(bits, width)) {
            return slot;
        }
        let slot = self.register(width);
        self.code.constants.push((slot, Value::new(bits)));
        self.constants.insert((bits, width), slot);
        slot
    }

    pub(super) fn float(&mut self, number: f64, width: Width) -> Slot {
        self.constant(float_bits(number, width), width)
    }

    /// Constants get their registers when they are first used.
    pub(super) fn value(&mut self, id: Id) -> Decoded<Slots> {
        if let Some(known) = self.values.get(&id) {
            return Ok(known.clone());
        }
        let definition = self.module.definition(id).ok_or_else(|| self.invalid())?;
        let ty = definition.result_type.ok_or_else(|| self.invalid())?;
        let widths = self.scalars(ty)?;
        // So that a composite which holds itself is only invalid.
        self.values.insert(id, Rc::default());
        let slots: Vec<Slot> = match (definition.parts(), self.program.constants.unsigned(id), &widths[..]) {
            (_, Some(bits), &[width]) if self.constant_label(id).label().is_some() => {
                self.watch_constant(definition.parts())?;
                let slot = self.register(width);
                self.code.constants.push((slot, Value::derived(bits, self.constant_label(id))));
                vec![slot]
            }
            (_, Some(bits), &[width]) => vec![self.constant(bits, width)],
            ((Opcode::ConstantNull, _), ..) => widths.iter().map(|&width| self.constant(0, width)).collect(),
            ((Opcode::Undef, _), ..) => {
                let undefined = Value::undefined(Source::Declared(self.site_of(definition)).into());
                let slots = self.allocate(&widths)?;
                self.code.constants.extend(slots.iter().map(|&slot| (slot, undefined)));
                slots
            }
            ((Opcode::ConstantComposite | Opcode::SpecConstantComposite, parts), ..) => self.concatenate(parts)?,
            ((Opcode::ConstantCompositeReplicateEXT | Opcode::SpecConstantCompositeReplicateEXT, &[part]), ..) => {
                self.value(part)?.iter().copied().cycle().take(widths.len()).collect()
            }
            _ => return Err(self.invalid()),
        };
        if slots.len() != widths.len() {
            return Err(self.invalid());
        }
        Ok(self.values.entry(id).insert_entry(slots.into()).get().clone())
    }

    pub(super) fn concatenate(&mut self, parts: &[Id]) -> Decoded {
        let mut slots = Vec::new();
        for &part in parts {
            slots.extend_from_slice(&self.value(part)?);
            if slots.len() > MAX_SIZE {
                return Err(too_large());
            }
        }
        Ok(slots)
    }

    /// The operations on specialization constants that the reader has not evaluated run before the entry point.
    pub(super) fn specialization(&mut self) -> Decoded<()> {
        for instruction in self.module.declarations().filter(|it| it.op() == Opcode::SpecConstantOp) {
            self.enter(instruction);
            if self.program.constants.unsigned(self.id).is_none() {
                let op = Opcode::from_u32(self.word(0)?).ok_or_else(|| self.invalid())?;
                self.words = &self.words[1..];
                let slots = self.operation(op)?;
                self.define(slots)?;
            }
        }
        Ok(())
    }
}
