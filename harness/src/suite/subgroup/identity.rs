//! The built-ins that place an invocation, in workgroups of several subgroups, and at each size that can be required.

use super::{FAMILY, play_with_full_subgroups};
use crate::program::subgroup::{COUNT, COUNT_VOTES, INDEX, LANE, SIZE};
use crate::program::{Mode, Program};
use crate::suite::table::{Expected, Table, workgroup_index};
use crate::suite::variant::Variant;
use crate::test::Test;
use crate::{Case, DeviceInfo};

const WORKGROUPS: u32 = 2;

type RequiredSize = fn(&DeviceInfo) -> Option<u32>;

pub fn cases(variant: Variant) -> impl Iterator<Item = Case> {
    let sizes: [(_, RequiredSize); 3] = [
        ("default", |_| None),
        ("least", |device| Some(device.subgroup_size_range[0])),
        ("greatest", |device| Some(device.subgroup_size_range[1])),
    ];
    sizes.into_iter().map(move |(name, required)| {
        variant.session_case(FAMILY, &format!("size.{name}"), move |variant, _, session| {
            let required = required(session.device());
            let size = required.unwrap_or(session.device().subgroup_size).max(1);
            play_with_full_subgroups(session, test(variant, size, required))
        })
    })
}

/// A row that no invocation takes stays unwritten, so the built-ins must tell all invocations apart.
fn test(variant: Variant, size: u32, required: Option<u32>) -> Test {
    // Every device has workgroups of 128.
    let subgroups = (128 / size).min(3);
    let width = subgroups * size;
    let (mut table, mut program) = (Table::new((WORKGROUPS * width) as usize), Program::compute([width, 1, 1]));
    program.modes.push(Mode { flags: &["-T cs_6_10"], ..Mode::default() });
    program.main.assign(&table.row, (workgroup_index() * subgroups + INDEX.value()) * size + LANE.value());
    let checks = [
        ("size", SIZE.value(), size),
        ("subgroups", COUNT.value(), subgroups),
        ("active", COUNT_VOTES.of([true]), size),
    ];
    for (label, value, expected) in checks {
        table.check(&mut program.main, label, value, |_| Expected::value(expected));
    }
    let mut test = Test::default();
    table.dispatch(&mut test, variant.shader(&program), WORKGROUPS, []);
    test.pipelines[0].stages[0].subgroup_size = required;
    test
}
