//! Invocations pass numbers around in rounds, with a barrier between each write and the reads of it.

use super::{FAMILY, Model};
use crate::Case;
use crate::program::ordering::{self, Class, Order, Scope, Semantics, barrier, fence};
use crate::program::{Access, Block, Expr, Language, Mode, Type};
use crate::suite::cells::{Cells, Place};
use crate::suite::random::Random;
use crate::suite::subgroup::play_with_full_subgroups;
use crate::suite::table::{Expected, FREE_BINDING, Table};
use crate::suite::variant::Variant;
use crate::test::{Scalar, Test};

const WORKGROUPS: u32 = 2;
const ROUNDS: u32 = 3;

/// The ways to write a barrier.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Style {
    /// The fence of one class of memory, on both sides of a plain barrier.
    Fence,
    /// The same, on memory that is `volatile` in place of `coherent`.
    Volatile,
    FenceAll,
    FenceGroup,
    /// `controlBarrier`, on memory that is coherent in the workgroup.
    Control,
    /// `controlBarrier`, which itself makes writes available and visible.
    Flush,
    Subgroup,
    /// One intrinsic of HLSL's both orders and waits.
    Sync,
    SyncAll,
    Flags,
}

#[derive(Clone, Copy)]
struct Subject {
    place: Place,
    style: Style,
    model: Model,
}

pub fn cases(variant: Variant) -> Vec<Case> {
    use Style::*;
    let (styles, own_place) = match variant.language {
        Language::Glsl => (&[Fence, Volatile, FenceAll, FenceGroup, Control, Flush, Subgroup][..], Place::Address),
        Language::Hlsl => (&[Fence, FenceAll, Sync, SyncAll, Flags][..], Place::Bytes),
    };
    let common =
        styles.iter().flat_map(|&style| [Place::Shared, Place::Buffer, Place::FLAT].map(|place| (place, style)));
    let pairs = common.chain([(Place::TEXELS, Fence), (own_place, Fence)]);
    let subjects = pairs.flat_map(|(place, style)| Model::ALL.map(|model| Subject { place, style, model }));
    // Only the Vulkan model has a way to say that an address leads to coherent memory.
    let needs_vulkan = |subject: &Subject| matches!(subject.style, Control | Flush) || subject.place == Place::Address;
    let case = |subject: Subject| {
        let name = format!("barrier.{}.{:?}.{:?}", subject.place.name(), subject.style, subject.model).to_lowercase();
        variant.session_case(FAMILY, &name, move |variant, random, session| {
            let width = if subject.style == Subgroup { session.device().subgroup_size } else { 128 };
            let test = test(subject, width, variant, random);
            if subject.style == Subgroup { play_with_full_subgroups(session, test) } else { session.play(&test) }
        })
    };
    subjects.filter(|subject| subject.model == Model::Vulkan || !needs_vulkan(subject)).map(case).collect()
}

impl Style {
    fn access(self) -> Access {
        match self {
            Style::Control => Access::Scoped(Scope::Workgroup),
            Style::Flush => Access::NonPrivate,
            Style::Volatile => Access::Volatile,
            _ => Access::Coherent,
        }
    }

    fn calls(self, class: Class) -> Vec<Expr> {
        let around = |fence: Expr, wait| vec![fence.clone(), wait, fence];
        let control = |flushes| {
            Semantics { scope: Scope::Workgroup, order: Order::AcquireRelease, classes: [class; 2], flushes }.barrier()
        };
        match self {
            Style::Fence | Style::Volatile => around(fence(Scope::Device, Some(class)), barrier()),
            Style::FenceAll => around(fence(Scope::Device, None), barrier()),
            Style::FenceGroup => around(fence(Scope::Workgroup, None), barrier()),
            Style::Control => vec![control(false)],
            Style::Flush => vec![control(true)],
            Style::Subgroup => around(fence(Scope::Subgroup, Some(class)), ordering::subgroup_barrier()),
            Style::Sync => vec![ordering::group_sync(Some(class))],
            Style::SyncAll => vec![ordering::group_sync(None)],
            Style::Flags => vec![ordering::flagged_barrier(class)],
        }
    }
}

/// Each round reads the same cell, so a compiler that keeps a value across a barrier goes wrong.
fn test(Subject { place, style, model }: Subject, width: u32, variant: Variant, random: &mut Random) -> Test {
    let ((mut table, mut program), rows) = (Table::compute(WORKGROUPS, width), (WORKGROUPS * width) as usize);
    model.declare(&mut program);
    program.modes.extend((style == Style::Flags).then(|| Mode { flags: &["-T cs_6_8"], ..Mode::default() }));
    let cells = Cells::new("cells", place, Scalar::U32, rows, FREE_BINDING).with_access(style.access());
    let wait = |block: &mut Block| style.calls(place.class()).into_iter().for_each(|call| block.run(call));
    let function = program.function("synchronize", Type::Void, [], |block, []| wait(block));

    let width = width as usize;
    let sources: Vec<_> = (0..rows).map(|row| row / width * width + random.index(width)).collect();
    let mut values: Vec<_> = (0..rows).map(|_| random.bits() as u32).collect();
    let source = program.main.local("source", table.numbers(|row| sources[row] as u32));
    let value = program.main.local("value", table.numbers(|row| values[row]));
    let own = cells.at(&table.row);
    let pass = |block: &mut Block| {
        own.store(block, &value);
        wait(block);
        block.assign(&value, &value * 3u32 + cells.at(&source).load());
        block.run(Expr::call(&function, [0u32; 0]));
    };
    pass(&mut program.main);
    // The count comes from a buffer, so that the loop stays.
    program.main.repeat("round", table.uniform(ROUNDS - 1), |block, _| pass(block));
    for _ in 0..ROUNDS {
        values = (0..rows).map(|row| values[row].wrapping_mul(3).wrapping_add(values[sources[row]])).collect();
    }
    table.check(&mut program.main, "the value after all rounds", value, |row| Expected::value(values[row]));

    let mut test = Test::default();
    let binding = cells.add_to(&mut test, &[]).map(|(_, binding)| binding);
    table.dispatch(&mut test, variant.shader(&program), WORKGROUPS, binding);
    test
}
