//! The things in a module that the sweep replaces.

use spirv::{Decoration, GlslStd450Op, ImageOperands, Op};

use crate::module::{Instruction, Module, string};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Item {
    Opcode(Op),
    Extended(GlslStd450Op),
    ImageOperand(ImageOperands),
    Decoration(Decoration),
}

impl Item {
    /// As in the manual.
    pub fn name(self) -> String {
        match self {
            Item::Opcode(op) => format!("Op{op:?}"),
            Item::Extended(op) => format!("{op:?}"),
            Item::ImageOperand(operand) => operand.iter_names().map(|(name, _)| name).collect(),
            Item::Decoration(decoration) => format!("{decoration:?}"),
        }
    }

    pub fn all_in(module: &Module) -> impl Iterator<Item = Item> {
        module.instructions().iter().flat_map(|instruction| Item::of(instruction, module))
    }

    pub fn of(instruction: &Instruction, module: &Module) -> impl Iterator<Item = Item> + use<> {
        let is_standard = |set| module.definition(set).is_some_and(|it| string(&it.operands) == "GLSL.std.450");
        let inner = match instruction.parts() {
            (Op::ExtInst, &[set, op, ..]) if is_standard(set) => GlslStd450Op::from_u32(op).map(Item::Extended),
            (Op::Decorate | Op::DecorateId, &[_, kind, ..]) | (Op::MemberDecorate, &[_, _, kind, ..]) => {
                Decoration::from_u32(kind).map(Item::Decoration)
            }
            _ => None,
        };
        let mask = instruction.image_mask().map_or(ImageOperands::empty(), |(_, mask)| mask);
        [inner.unwrap_or(Item::Opcode(instruction.op()))].into_iter().chain(mask.iter().map(Item::ImageOperand))
    }
}
