//! Faults that a compiler might have, planted in its modules to show that the suite notices them.

use std::cell::Cell;
use std::rc::Rc;

use spirv::{Decoration, ImageOperands, Op};

use crate::module::{Editor, Id, Instruction, Module};
use crate::session::Blame;
use crate::{Problem, Session, SessionOptions};

/// Alters a module, and says whether it found anything to alter.
pub type Fault = fn(&mut Editor) -> bool;

/// Adds a copy of an integer constant with each of its numbers changed.
pub fn changed_constant(module: &mut Editor, id: Id, change: fn(u32) -> u32) -> Id {
    let constant = module.globals.iter().find(|it| it.result == Some(id)).expect("the operand is a constant").clone();
    let is_number = constant.op() == Op::Constant;
    let changed = |&word: &u32| if is_number { change(word) } else { changed_constant(module, word, change) };
    let operands: Vec<_> = constant.operands.iter().map(changed).collect();
    module.declare(constant.op(), constant.result_type, &operands)
}

/// Changes the constant in the operand whose index `pick` gives for each instruction.
fn change_operands(module: &mut Editor, pick: fn(&Instruction) -> Option<usize>, change: fn(u32) -> u32) -> bool {
    let places: Vec<_> = module.code.iter().enumerate().filter_map(|(at, it)| Some((at, pick(it)?))).collect();
    for &(at, operand) in &places {
        module.code[at].operands[operand] = changed_constant(module, module.code[at].operands[operand], change);
    }
    !places.is_empty()
}

pub fn next_gather_component(module: &mut Editor) -> bool {
    change_operands(module, |it| (it.op() == Op::ImageGather).then_some(2), |channel| (channel + 1) % 4)
}

/// The offset is the last operand. Its bits are inverted, which keeps it within the device's limits.
pub fn opposite_offset(module: &mut Editor) -> bool {
    let offset = |it: &Instruction| {
        let offset = it.image_operand(ImageOperands::CONST_OFFSET).or(it.image_operand(ImageOperands::CONST_OFFSETS));
        offset.map(|_| it.operands.len() - 1)
    };
    change_operands(module, offset, |part| !part)
}

/// Calls `change` with the number, the decoration and its operands, for each decorated member.
fn change_members(module: &mut Editor, change: fn(u32, &mut u32, &mut [u32]) -> bool) -> bool {
    let members = module.annotations.iter_mut().filter(|it| it.op() == Op::MemberDecorate);
    let changed = |annotation: &mut Instruction| match &mut annotation.operands[..] {
        [_, member, decoration, values @ ..] => change(*member, decoration, values),
        _ => false,
    };
    members.map(changed).filter(|&found| found).count() > 0
}

/// Moves the second member of each structure one word back.
pub fn shifted_member(module: &mut Editor) -> bool {
    change_members(module, |member, decoration, values| {
        let found = (member, *decoration) == (1, Decoration::Offset as u32) && values[0] >= 4;
        found.then(|| values[0] -= 4).is_some()
    })
}

pub fn lost_non_uniformity(module: &mut Editor) -> bool {
    let count = module.annotations.len();
    module.annotations.retain(|it| it.op() != Op::Decorate || it.operands[1] != Decoration::NonUniform as u32);
    module.annotations.len() < count
}

pub fn transposed_matrices(module: &mut Editor) -> bool {
    change_members(module, |_, decoration, _| {
        let orders = [Decoration::RowMajor, Decoration::ColMajor].map(|it| it as u32);
        orders.iter().position(|it| it == decoration).map(|at| *decoration = orders[1 - at]).is_some()
    })
}

/// Runs about eight of the tests whose names hold all of `words`. Each must pass, and then fail with the fault, which
/// triage must not call the driver's.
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
            let mut module = Editor::new(&Module::read(words).unwrap());
            report.set(fault(&mut module) || report.get());
            *words = module.words();
        });
        let outcome = case.run(&mut session);
        if planted.get() {
            assert!(matches!(outcome, Err(Problem::Fail(_))), "{} missed the fault: {outcome:?}", case.name());
            let triage = session.triage(&|twin| case.run(twin));
            assert!(!matches!(triage.blame, Blame::Driver | Blame::Unknown), "{}: {triage}", case.name());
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

#[test]
fn a_lost_non_uniform_decoration_is_caught() {
    assert_caught(lost_non_uniformity, &["language.descriptors.sampled_image"]);
}
