//! Message passing: a write, a release and a flag on one side, and the flag, an acquire and a read on the other.
//!
//! No invocation waits for another, since Vulkan does not promise that the other makes progress. Instead the members of
//! a team each draw a ticket, and the one that comes last reads the messages of all.

use super::{FAMILY, Model};
use crate::Case;
use crate::program::atomic::{Atomic, Cell};
use crate::program::ordering::{Class, Order, Scope, Semantics, barrier, fence};
use crate::program::{Access, Block, Expr, Language, Reduction, Type};
use crate::suite::cells::{Cells, Place};
use crate::suite::random::Random;
use crate::suite::table::{FREE_BINDING, Table};
use crate::suite::variant::Variant;
use crate::test::{Scalar, Test};

const ROWS: u32 = 128;
const MEMBERS: u32 = 4;
const TEAMS: u32 = ROWS / MEMBERS;

/// What releases and acquires.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Style {
    /// The languages' named fences, around a relaxed operation.
    Named,
    /// Fences with explicit semantics.
    Fence,
    /// The operation that draws the ticket.
    Atomic,
    /// The same, and it also makes a message available and visible that is not coherent.
    Flush,
    /// An atomic store and an atomic load. The load may come too early, and then nothing is read.
    Store,
}

#[derive(Clone, Copy)]
struct Subject {
    message: Place,
    flag: Place,
    scope: Scope,
    style: Style,
    model: Model,
}

pub fn cases(variant: Variant) -> Vec<Case> {
    let (shared, buffer, image) = (Place::Shared, Place::Buffer, Place::FLAT);
    let far = [(buffer, buffer), (image, buffer), (buffer, image), (Place::TEXELS, image)];
    let near = [(shared, shared), (shared, buffer), (image, shared)];
    let mut routes: Vec<_> = far.map(|(message, flag)| (message, flag, Scope::Device)).into();
    routes.extend(near.map(|(message, flag)| (message, flag, Scope::Workgroup)));
    let mut ways = Model::ALL.map(|model| (Style::Named, model)).to_vec();
    if variant.language == Language::Glsl {
        routes.push((Place::Address, buffer, Scope::QueueFamily));
        ways.extend([Style::Fence, Style::Atomic, Style::Flush, Style::Store].map(|style| (style, Model::Vulkan)));
    } else {
        routes.push((Place::Bytes, Place::Bytes, Scope::Device));
    }
    let subjects = routes.into_iter().flat_map(|(message, flag, scope)| {
        ways.iter().map(move |&(style, model)| Subject { message, flag, scope, style, model })
    });
    let case = |subject @ Subject { message, flag, scope, style, model }: Subject| {
        let name = format!("message.{}.{}.{scope:?}.{style:?}.{model:?}", message.name(), flag.name()).to_lowercase();
        variant.case(FAMILY, &name, move |variant, random| test(subject, variant, random))
    };
    subjects.filter(|subject| subject.model == Model::Vulkan || subject.message != Place::Address).map(case).collect()
}

impl Subject {
    fn semantics(self, order: Order) -> Semantics {
        let classes = [self.message.class(), self.flag.class()];
        Semantics { scope: self.scope, order, classes, flushes: self.style == Style::Flush }
    }

    fn fence(self, block: &mut Block, order: Order) {
        let class: Option<Class> = Some(self.message.class()).filter(|&class| class == self.flag.class());
        match self.style {
            Style::Named => block.run(fence(Scope::Device, class)),
            Style::Fence => block.run(self.semantics(order).fence()),
            _ => {}
        }
    }

    /// Gives the number of members that came earlier.
    fn draw_ticket(self, block: &mut Block, counter: &Cell) -> Expr {
        let semantics = match self.style {
            Style::Named => None,
            Style::Fence => Some(Semantics::relaxed(self.scope)),
            _ => Some(self.semantics(Order::AcquireRelease)),
        };
        let ticket = block.unset("ticket", &Type::UINT);
        self.fence(block, Order::Release);
        block.run(counter.atomic(Atomic::Combine(Reduction::Add), &[1u32.into()], Some(&ticket), semantics));
        self.fence(block, Order::Acquire);
        ticket
    }
}

fn test(subject @ Subject { scope, style, .. }: Subject, variant: Variant, random: &mut Random) -> Test {
    let workgroups = if scope == Scope::Workgroup { 1 } else { MEMBERS };
    let (mut table, mut program) = Table::compute(workgroups, ROWS / workgroups);
    subject.model.declare(&mut program);
    let access = match style {
        Style::Named => Access::Coherent,
        Style::Flush => Access::NonPrivate,
        _ => Access::Scoped(scope),
    };
    let cells = |name, place, binding| Cells::new(name, place, Scalar::U32, ROWS as usize, binding).with_access(access);
    let (messages, flags) =
        (cells("messages", subject.message, FREE_BINDING), cells("flags", subject.flag, FREE_BINDING + 1));
    let (main, row) = (&mut program.main, table.row.clone());
    if subject.flag == Place::Shared {
        flags.at(&row).store(main, &0u32.into());
        main.run(barrier());
    }

    let words: Vec<_> = (0..ROWS).map(|_| random.bits() as u32).collect();
    messages.at(&row).store(main, &table.numbers(|row| words[row]));
    if style == Style::Store {
        let partner = |row: usize| (row + TEAMS as usize) % ROWS as usize;
        let (other, sent) = (table.numbers(|row| partner(row) as u32), table.numbers(|row| words[partner(row)]));
        let seen = main.unset("seen", &Type::UINT);
        main.run(flags.at(&row).atomic(Atomic::Store, &[1u32.into()], None, Some(subject.semantics(Order::Release))));
        main.run(flags.at(&other).atomic(Atomic::Load, &[], Some(&seen), Some(subject.semantics(Order::Acquire))));
        main.when(seen.differs(0u32), |block| {
            table.sum(block, "the stale messages", messages.at(&other).load().differs(sent), 0);
        });
        let own = messages.at(&row).load().equals(table.numbers(|row| words[row]));
        table.sum(main, "the messages that were written", own, ROWS);
    } else {
        let ticket = subject.draw_ticket(main, &flags.at(&row % TEAMS));
        main.when(ticket.equals(MEMBERS - 1), |block| {
            let read = (0..MEMBERS).map(|member| messages.at(&row % TEAMS + member * TEAMS).load());
            let total = words.iter().copied().fold(0, u32::wrapping_add);
            table.sum(block, "the sum of the messages", read.fold(0u32.into(), |sum: Expr, word| sum + word), total);
        });
    }

    let mut test = Test::default();
    let bindings = [messages, flags].map(|cells| cells.add_to(&mut test, &[]).map(|(_, binding)| binding));
    table.dispatch(&mut test, variant.shader(&program), workgroups, bindings.into_iter().flatten());
    test
}
