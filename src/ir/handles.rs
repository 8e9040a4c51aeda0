//! Handles that can be named without the instruction that was asked for.

use spirv::{Decoration, Op};

use super::{Builder, InstFlags, Module, Operand, Operands, Value, Values, ids};

impl Module {
    /// Whether an opcode groups values or chooses among them. Vulkan has no such thing for resources, so for those it
    /// stands in a block until the passes have resolved it.
    pub fn groups_resources(op: Op) -> bool {
        use Op::*;
        matches!(
            op,
            CompositeConstruct
                | CompositeInsert
                | CompositeExtract
                | VectorExtractDynamic
                | VectorInsertDynamic
                | Select
                | Phi
        )
    }
}

impl Builder {
    /// The combined descriptor that `image` and `sampler` are the two halves of.
    pub(super) fn shared_descriptor(&self, image: Value, sampler: Value) -> Option<Value> {
        let combined = self.id_at(image, 0).filter(|_| self.op_of(image) == Op::Image)?;
        let descriptor = |handle: Value| {
            let pointer = self.id_at(handle, 0).filter(|_| self.op_of(handle) == Op::Load)?;
            let decorations = self.decorations_of(self.root(pointer));
            let number =
                |wanted: Decoration| Some(decorations.iter().find(|it| it.number == wanted as u32)?.operands[0]);
            let indices = if self.op_of(pointer) == Op::AccessChain { &self.operands(pointer)[1..] } else { &[] };
            Some((number(Decoration::DescriptorSet)?, number(Decoration::Binding)?, indices))
        };
        (descriptor(combined)? == descriptor(sampler)?).then_some(combined)
    }

    /// The one of `parts` at `index`, if they are small data, or handles that differ only in their own indices.
    pub(super) fn choose(&mut self, parts: &[Value], index: Value) -> Option<Value> {
        let model = *parts.first()?;
        if parts.iter().all(|&part| part == model) {
            return Some(model);
        }
        if !self.holds_resource(model) {
            // The source chose among variables, so it had no reason to call this index non-uniform.
            return self.choose_data(parts, index).map(|chosen| self.nonuniform(chosen));
        }
        let shape = |value: Value| (self[value].opcode, self[value].ty, self.operands(value).len());
        let is_apart = |part| self.has(part, InstFlags::FLOATING) || self.op_of(part) == Op::CompositeConstruct;
        let is_alike = |&part: &Value| is_apart(part) && shape(part) == shape(model);
        if !parts.iter().all(is_alike) {
            return None;
        }
        let mut operands = Operands::from_slice(self.operands(model));
        for (at, operand) in operands.iter_mut().enumerate() {
            if parts.iter().any(|&part| self.operands(part)[at] != *operand) {
                let candidates: Values = parts.iter().map(|&part| self.id_at(part, at)).collect::<Option<_>>()?;
                *operand = Operand::Id(self.choose(&candidates, index)?);
            }
        }
        Some(self.add(self[model].opcode, self[model].ty, &operands))
    }

    fn choose_data(&mut self, parts: &[Value], index: Value) -> Option<Value> {
        let ty = Some(self.type_of(parts[0])).filter(|&ty| parts.iter().all(|&part| self.type_of(part) == ty))?;
        self.scalar_of(ty)?;
        if parts.iter().all(|&part| part == parts[0]) {
            return Some(parts[0]);
        }
        if let Some(count) = self.part_count(ty) {
            let choose_piece = |at| {
                let pieces: Values = parts.iter().map(|&part| self.extract(part, at)).collect();
                self.choose_data(&pieces, index)
            };
            let pieces: Values = (0..count).map(choose_piece).collect::<Option<_>>()?;
            return Some(self.construct(ty, &pieces));
        }
        let index = match self.type_of(index) {
            Value::U32 => index,
            Value::I32 => self.unary(Op::Bitcast, Value::U32, index),
            _ => return None,
        };
        if let Some(first) = self.constant_u32(parts[0]).filter(|_| ty == Value::U32)
            && (0..).zip(parts).all(|(at, &part)| self.constant_u32(part).map(u64::from) == Some(u64::from(first) + at))
        {
            return Some(if first == 0 { index } else { self.binary(Op::IAdd, ty, parts[0], index) });
        }
        let mut chosen = parts[0];
        for (at, &part) in (1..).zip(&parts[1..]) {
            let position = self.uint(at);
            let is_here = self.binary(Op::IEqual, Value::BOOL, index, position);
            chosen = self.op(Op::Select, ty, &ids(&[is_here, part, chosen]));
        }
        Some(chosen)
    }
}
