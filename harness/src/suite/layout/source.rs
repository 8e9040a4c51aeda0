//! The program of a layout test.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::generate::{self, Declaration, Member};
use super::{Binding, Cell, Random, Scalar, Spec};
use crate::program::{Access, BlockClass, Expr, Field, Kind, PackedBlock, Placement, Program, Struct, Type};

/// Some members are copied whole to a local and back, which changes their layout; the rest are used in place.
pub(super) fn program(spec: &Spec, declaration: &Declaration, cells: &[Cell], random: &mut Random) -> Program {
    let (block, root) = (block(spec, declaration), if spec.kind.is_structured() { 3 } else { 1 });
    let mut by_member: BTreeMap<&[u32], Vec<_>> = BTreeMap::new();
    for (cell, slot) in cells.iter().filter(|cell| cell.tag.is_some()).zip(1u32..) {
        by_member.entry(&cell.steps[..root]).or_default().push((cell, slot));
    }
    let (mut program, results) = (Program::compute([1; 3]), Expr::buffer("results", &Type::UINT, 1, Access::ReadWrite));
    let (zero, main) = (program.main.local("zero", results.at(0u32)), &mut program.main);
    for (number, (steps, cells)) in by_member.into_iter().enumerate() {
        // The first step in a structured buffer is to its array.
        let member = select(&block, &steps[usize::from(root > 1)..], &zero, random);
        let is_copied = !matches!(member.ty, Type::Array(_, None)) && random.one_in(4);
        let whole = if is_copied { main.local(&format!("copy{number}"), &member) } else { member.clone() };
        for (cell, slot) in cells {
            let place = select(&whole, &cell.steps[root..], &zero, random);
            match cell.tag.filter(|_| spec.writes) {
                Some(tag) => main.assign(&place, Expr::constant(place.ty.kind(), tag)),
                None => main.assign(results.at(slot), place.to(Scalar::U32)),
            }
        }
        if is_copied && spec.writes {
            main.assign(member, whole);
        }
    }
    program
}

/// Now and then, the index of an array or a matrix is one that only the device knows.
fn select(whole: &Expr, steps: &[u32], zero: &Expr, random: &mut Random) -> Expr {
    let Some((&step, rest)) = steps.split_first() else { return whole.clone() };
    let mut index = || if random.one_in(6) { zero + step } else { step.into() };
    match whole.ty {
        Type::Matrix(..) => whole.at(index()).at(rest[0]),
        Type::Array(..) => select(&whole.at(index()), rest, zero, random),
        _ => select(&whole.part(step as usize), rest, zero, random),
    }
}

fn block(spec: &Spec, declaration: &Declaration) -> Expr {
    let members = structure("Block".to_owned(), &declaration.members, declaration);
    let class = match spec.kind.binding {
        Binding::Uniform => BlockClass::Uniform,
        Binding::Storage => BlockClass::Storage,
        Binding::PushConstants => BlockClass::PushConstants,
    };
    let ty = if spec.kind.is_structured() { members.runtime_array() } else { members };
    Expr::declared("block", ty, PackedBlock { class, packing: spec.kind.selector, row_major: declaration.row_major })
}

fn structure(name: String, members: &[Member], declaration: &Declaration) -> Type {
    let field = |(index, &Member { ref ty, row_major, offset, align }): (usize, &Member)| Field {
        name: format!("m{index}"),
        ty: program_type(ty, declaration),
        placement: Placement { row_major, offset, align },
    };
    Type::Struct(Rc::new(Struct { name, fields: members.iter().enumerate().map(field).collect() }))
}

fn program_type(ty: &generate::Type, declaration: &Declaration) -> Type {
    match *ty {
        generate::Type::Numbers { scalar, count, boolean } => {
            Type::vector(if boolean { Kind::Bool } else { scalar.into() }, count as usize)
        }
        generate::Type::Matrix { scalar, columns, rows } => Type::Matrix(scalar, columns as usize, rows as usize),
        generate::Type::Array(ref element, length) => {
            Type::Array(Rc::new(program_type(element, declaration)), length.map(|length| length as usize))
        }
        generate::Type::Struct(index) => structure(format!("S{index}"), &declaration.structs[index], declaration),
    }
}
