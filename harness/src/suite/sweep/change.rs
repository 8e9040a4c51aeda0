//! The ways to make an instruction wrong.

use spirv::{ImageOperands, Op};

use super::item::Item;
use crate::module::{Editor, Instruction, Module, Type};
use crate::suite::faults::changed_constant;

/// An operand's number counts from the first that the item has: in an extended instruction from its first argument,
/// and in a decoration or an image operand from its first parameter.
#[derive(Clone, Copy)]
pub enum Change {
    /// Another item of the same kind, with the same operands.
    Becomes(Item),
    Dropped,
    /// Two operands of one type change places.
    Swapped(usize, usize),
    /// The result is this operand, where it has the same type.
    Skipped(usize),
    /// This operand is 0.
    Zeroed(usize),
    /// The result is 0, for an instruction that resembles no other.
    Null,
    /// An operand that is a number in the instruction.
    Literal(usize, fn(u32) -> u32),
    /// An operand that is the id of a constant.
    Constant(usize, fn(u32) -> u32),
    /// It says what it does, and gives `None` where it does not apply.
    Other(&'static str, fn(Instruction, &Module, &mut Editor) -> Option<Instruction>),
}

impl Change {
    pub fn describe(self) -> String {
        match self {
            Change::Becomes(item) => format!("as {}", item.name()),
            Change::Dropped => "dropped".to_owned(),
            Change::Swapped(first, second) => format!("with operands {first} and {second} swapped"),
            Change::Skipped(operand) => format!("giving operand {operand}"),
            Change::Zeroed(operand) => format!("with 0 for operand {operand}"),
            Change::Null => "giving 0".to_owned(),
            Change::Literal(operand, _) | Change::Constant(operand, _) => format!("with another operand {operand}"),
            Change::Other(text, _) => text.to_owned(),
        }
    }

    /// The module with every such item changed, unless it stays the same.
    pub fn plant(self, item: Item, module: &Module) -> Option<Vec<u32>> {
        let (mut editor, mut is_changed) = (Editor::new(module), false);
        let sections: [fn(&mut Editor) -> &mut Vec<Instruction>; 4] =
            [|it| &mut it.preamble, |it| &mut it.annotations, |it| &mut it.globals, |it| &mut it.code];
        for section in sections {
            for at in (0..section(&mut editor).len()).rev() {
                if Item::of(&section(&mut editor)[at], module).all(|other| other != item) {
                    continue;
                }
                let old = section(&mut editor)[at].clone();
                let Some(new) = self.apply(item, old.clone(), module, &mut editor) else { continue };
                is_changed |= new.as_ref().is_none_or(|new| new.parts() != old.parts());
                section(&mut editor).splice(at..=at, new);
            }
        }
        is_changed.then(|| editor.words())
    }

    /// What takes the instruction's place, if the change applies to it.
    fn apply(
        self,
        item: Item,
        mut it: Instruction,
        module: &Module,
        editor: &mut Editor,
    ) -> Option<Option<Instruction>> {
        let (first, ty) = (first_operand(item, &it), it.result_type);
        let operands = &mut it.operands[first..];
        let copy = |id| Instruction::new(Op::CopyObject, ty, it.result, &[id]);
        match (self, item) {
            (Change::Becomes(Item::Opcode(op)), _) => it = Instruction::new(op, ty, it.result, &it.operands),
            (Change::Becomes(Item::Extended(op)), _) => it.operands[first - 1] = op as u32,
            (Change::Becomes(Item::Decoration(decoration)), _) => it.operands[first - 1] = decoration as u32,
            (Change::Becomes(Item::ImageOperand(new)), Item::ImageOperand(old)) => toggle(&mut it, old | new)?,
            (Change::Becomes(_), _) => unreachable!("an item becomes one of its own kind"),
            (Change::Dropped, Item::ImageOperand(operand)) => {
                it.operands.drain(first..first + Instruction::image_parameters(operand));
                toggle(&mut it, operand)?;
            }
            (Change::Dropped, _) => return Some(None),
            (Change::Swapped(one, other), _) => {
                let is_alike = module.type_of(*operands.get(one)?) == module.type_of(*operands.get(other)?);
                is_alike.then(|| operands.swap(one, other))?;
            }
            (Change::Skipped(at), _) => it = copy(Some(operands[at]).filter(|&id| Some(module.type_of(id)) == ty)?),
            (Change::Zeroed(at), _) => {
                *operands.get_mut(at)? = zero(module.type_of(*operands.get(at)?), module, editor)?
            }
            (Change::Null, _) => it = copy(zero(ty?, module, editor)?),
            (Change::Literal(at, change), _) => *operands.get_mut(at)? = change(*operands.get(at)?),
            (Change::Constant(at, change), _) => operands[at] = changed_constant(editor, operands[at], change),
            (Change::Other(_, change), _) => it = change(it, module, editor)?,
        }
        Some(Some(it))
    }
}

fn first_operand(item: Item, instruction: &Instruction) -> usize {
    match item {
        Item::Opcode(_) => 0,
        Item::Extended(_) => 2,
        Item::Decoration(_) => 2 + usize::from(instruction.op() == Op::MemberDecorate),
        Item::ImageOperand(operand) => instruction.image_parameter_place(operand).expect("it has the operand"),
    }
}

fn toggle(instruction: &mut Instruction, bits: ImageOperands) -> Option<()> {
    instruction.image_mask().map(|(at, _)| instruction.operands[at] ^= bits.bits())
}

/// Of a type that holds only numbers.
pub fn zero(ty: u32, module: &Module, editor: &mut Editor) -> Option<u32> {
    match module.ty(ty) {
        Type::Int { bits, .. } => Some(editor.intern(Op::Constant, Some(ty), &vec![0; bits.div_ceil(32) as usize])),
        Type::Bool | Type::Float { .. } | Type::Vector { .. } | Type::Matrix { .. } | Type::Struct(_) => {
            Some(editor.intern(Op::ConstantNull, Some(ty), &[]))
        }
        _ => None,
    }
}
