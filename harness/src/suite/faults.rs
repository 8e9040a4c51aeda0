//! Faults that a compiler might have, planted in its modules to show that the suite notices them.

use std::cell::Cell;
use std::rc::Rc;

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Module, Operand};
use spirv::{Decoration, Op};

use crate::{Problem, Session, SessionOptions};

/// Alters a module, and says whether it found anything to alter.
pub type Fault = fn(&mut Module) -> bool;

fn code(module: &mut Module) -> impl Iterator<Item = &mut Instruction> {
    module.functions.iter_mut().flat_map(|function| &mut function.blocks).flat_map(|block| &mut block.instructions)
}

fn definition(module: &Module, id: u32) -> Option<&Instruction> {
    module.types_global_values.iter().find(|instruction| instruction.result_id == Some(id))
}

/// Adds a copy of an integer constant with each of its numbers changed.
fn changed_constant(module: &mut Module, id: u32, change: fn(u32) -> u32) -> u32 {
    let mut constant = definition(module, id).expect("the operand is a constant").clone();
    for operand in &mut constant.operands {
        match operand {
            Operand::LiteralBit32(value) => *value = change(*value),
            Operand::IdRef(part) => *part = changed_constant(module, *part, change),
            _ => {}
        }
    }
    let mut builder = Builder::new_from_module(std::mem::take(module));
    let id = builder.id();
    *module = builder.module();
    module.types_global_values.push(Instruction { result_id: Some(id), ..constant });
    id
}

/// Changes the constant that `pick` finds in each instruction.
fn change_operands(
    module: &mut Module,
    pick: fn(&mut Instruction) -> Option<&mut Operand>,
    change: fn(u32) -> u32,
) -> bool {
    let old: Vec<_> = code(module).filter_map(pick).map(|operand| operand.unwrap_id_ref()).collect();
    let new: Vec<_> = old.iter().map(|&id| changed_constant(module, id, change)).collect();
    code(module).filter_map(pick).zip(new).for_each(|(operand, id)| *operand = Operand::IdRef(id));
    !old.is_empty()
}

pub fn next_gather_component(module: &mut Module) -> bool {
    change_operands(
        module,
        |it| it.operands.get_mut(2).filter(|_| it.class.opcode == Op::ImageGather),
        |channel| (channel + 1) % 4,
    )
}

/// The offset is the last operand. Its bits are inverted, which keeps it within the device's limits.
pub fn opposite_offset(module: &mut Module) -> bool {
    fn offset(instruction: &mut Instruction) -> Option<&mut Operand> {
        let constant = spirv::ImageOperands::CONST_OFFSET | spirv::ImageOperands::CONST_OFFSETS;
        let has_one = instruction
            .operands
            .iter()
            .any(|it| matches!(it, Operand::ImageOperands(mask) if mask.intersects(constant)));
        instruction.operands.last_mut().filter(|_| has_one)
    }
    change_operands(module, offset, |part| !part)
}

/// Moves the second member of each structure one word back.
pub fn shifted_member(module: &mut Module) -> bool {
    let mut found = false;
    for annotation in &mut module.annotations {
        if let [
            _,
            Operand::LiteralBit32(1),
            Operand::Decoration(Decoration::Offset),
            Operand::LiteralBit32(offset @ 4..),
        ] = &mut annotation.operands[..]
        {
            *offset -= 4;
            found = true;
        }
    }
    found
}

pub fn transposed_matrices(module: &mut Module) -> bool {
    let mut found = false;
    for operand in module.annotations.iter_mut().flat_map(|annotation| &mut annotation.operands) {
        if let Operand::Decoration(order @ (Decoration::RowMajor | Decoration::ColMajor)) = operand {
            *order = if *order == Decoration::RowMajor { Decoration::ColMajor } else { Decoration::RowMajor };
            found = true;
        }
    }
    found
}

/// Runs about eight of the tests whose names hold all of `words`. Each must pass, and then fail with the fault.
pub fn assert_caught(fault: Fault, words: &[&str]) {
    let mut cases = super::cases();
    cases.retain(|case| words.iter().all(|word| case.name().contains(word)));
    let mut session = Session::new(&SessionOptions::default()).unwrap();
    let mut caught = 0;
    for case in cases.iter().step_by(cases.len().div_ceil(8)) {
        session.set_module_hook(|_| {});
        match case.run(&mut session) {
            Err(Problem::Skip(_)) => continue,
            outcome => outcome.unwrap_or_else(|problem| panic!("{} fails without a fault: {problem}", case.name())),
        }
        let planted = Rc::new(Cell::new(false));
        let report = planted.clone();
        session.set_module_hook(move |words| {
            let mut module = rspirv::dr::load_words(&*words).unwrap();
            report.set(fault(&mut module) || report.get());
            *words = module.assemble();
        });
        let outcome = case.run(&mut session);
        if planted.get() {
            assert!(matches!(outcome, Err(Problem::Fail(_))), "{} missed the fault: {outcome:?}", case.name());
            caught += 1;
        }
    }
    assert!(caught >= 3, "the fault could be planted in only {caught} tests");
}

#[test]
fn a_wrong_gather_component_is_caught() {
    assert_caught(next_gather_component, &["gather.hlsl.frag.green", ".2d", "no-offset"]);
}

#[test]
fn an_offset_of_the_wrong_sign_is_caught() {
    assert_caught(opposite_offset, &["gather.", ".2d.const1."]);
    assert_caught(opposite_offset, &["sample.", ".level.", ".const1."]);
}

#[test]
fn a_shifted_member_is_caught() {
    assert_caught(shifted_member, &["layout.", "32-bit.read"]);
    assert_caught(shifted_member, &["layout.", "32-bit.write"]);
}

#[test]
fn a_wrong_matrix_order_is_caught() {
    assert_caught(transposed_matrices, &["layout.", "32-bit.read"]);
}
