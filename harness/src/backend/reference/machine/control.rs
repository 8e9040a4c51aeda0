//! Branches and calls. Of the blocks that lanes wait for, the earliest in structured order runs next. So lanes come
//! together again at every merge block and continue target, which is maximal reconvergence.

use super::{Frame, Machine, Pause};
use crate::Problem;
use crate::backend::reference::code::{Branch, Edge, Op};
use crate::backend::reference::diagnosis::{Fault, Kind, Stop};
use crate::backend::reference::value::{Mask, Site, lanes};

/// The back edges after which the other subgroups get a turn.
const REPEATS_PER_TURN: u32 = 1024;

/// A helper that branches on undefined values may be in a loop that only a real invocation can leave.
const MAX_GUESSES: u32 = 4096;

impl Machine<'_, '_> {
    pub(super) fn call(&mut self, function: usize) -> Result<(), Stop> {
        let subgroup = &mut *self.subgroup;
        if subgroup.frames.len() == self.code.functions.len() {
            return Err(Problem::fail("the module is not valid SPIR-V: a function calls itself").into());
        }
        subgroup.frames.push(Frame { next: subgroup.next, mask: subgroup.mask, base: subgroup.waiting.len() });
        subgroup.next = self.code.functions[function];
        Ok(())
    }

    pub(super) fn end_block(&mut self, op: &Op) -> Result<Option<Pause>, Stop> {
        let (mask, turn) = (self.subgroup.mask, self.subgroup.repeats / REPEATS_PER_TURN);
        match op {
            Op::Jump(edge) => self.take(edge, mask)?,
            Op::Branch(branch) => self.branch(branch)?,
            Op::Kill => self.subgroup.alive &= !mask,
            Op::Unreachable => {
                if let Some(lane) = lanes(self.real_lanes()).next() {
                    return Err(self
                        .fault(Kind::Unreachable, "code that is marked unreachable runs".to_owned(), lane)
                        .into());
                }
            }
            _ => {}
        }
        if !self.resume() {
            return Ok(Some(Pause::Finished));
        }
        if turn == self.subgroup.repeats / REPEATS_PER_TURN {
            return Ok(None);
        }
        self.world.check_time().map(|()| Some(Pause::Yield))
    }

    /// Goes to the next block that a lane waits for, returning from calls that have none left.
    fn resume(&mut self) -> bool {
        let subgroup = &mut *self.subgroup;
        while let Some(frame) = subgroup.frames.last() {
            let block = if subgroup.waiting.len() > frame.base { subgroup.waiting.pop() } else { None };
            let (next, mask) = block.map_or((frame.next, frame.mask), |(block, mask)| (self.code.blocks[block], mask));
            if block.is_none() {
                subgroup.frames.pop();
            }
            (subgroup.next, subgroup.mask) = (next, mask & subgroup.alive);
            if subgroup.mask != 0 {
                return true;
            }
        }
        false
    }

    fn branch(&mut self, branch: &Branch) -> Result<(), Stop> {
        let mut rest = self.subgroup.mask;
        while let Some(first) = lanes(rest).next() {
            let (selector, mut same) = (self.get(branch.selector, first).bits, 0);
            self.suspect(self.get(branch.selector, first).origin);
            for lane in lanes(rest) {
                let value = self.get(branch.selector, lane);
                if !value.is_defined() {
                    self.guess(lane, Fault::value(value.origin, "decides a branch", self.site, lane))?;
                }
                same |= Mask::from(value.bits == selector) << lane;
            }
            let case = branch.cases.binary_search_by_key(&selector, |case| case.0);
            let arm = &branch.arms[case.map_or(0, |at| branch.cases[at].1)];
            arm.taken.update(|count| count + u64::from((same & !self.subgroup.helpers).count_ones()));
            self.take(&arm.edge, same)?;
            rest &= !same;
        }
        Ok(())
    }

    fn guess(&mut self, lane: usize, fault: Fault) -> Result<(), Stop> {
        if !self.is_helper(lane) {
            return Err(fault.into());
        }
        self.subgroup.guesses += 1;
        if self.subgroup.guesses > MAX_GUESSES {
            self.subgroup.alive &= !(1 << lane);
        }
        Ok(())
    }

    fn take(&mut self, edge: &Edge, mask: Mask) -> Result<(), Stop> {
        let subgroup = &mut *self.subgroup;
        edge.copies.iter().for_each(|&(to, from)| subgroup.registers.map(to, [from], mask, |[value]| value));
        let base = subgroup.frames.last().map_or(0, |frame| frame.base);
        let at = base + subgroup.waiting[base..].partition_point(|&(block, _)| block > edge.block);
        match subgroup.waiting.get_mut(at) {
            Some((block, waiting)) if *block == edge.block => *waiting |= mask,
            _ => subgroup.waiting.insert(at, (edge.block, mask)),
        }
        let Some(header) = edge.repeats else { return Ok(()) };
        subgroup.repeats = subgroup.repeats.wrapping_add(1);
        if self.world.steps > self.world.budget { self.overrun(edge.block, header, mask) } else { Ok(()) }
    }

    /// Runs on for a while, so that it blames the outermost loop that repeats, and not a short one inside it.
    fn overrun(&mut self, block: usize, header: Site, mask: Mask) -> Result<(), Stop> {
        let (world, this) = (&mut *self.world, (self.subgroup.frames.len(), block, header));
        let outermost = world.overrun.filter(|old| (old.0, old.1) <= (this.0, this.1)).unwrap_or(this);
        world.overrun = Some(outermost);
        if world.steps - world.budget <= world.budget / 16 {
            return Ok(());
        }
        let Some(lane) = lanes(mask & !self.subgroup.helpers).next() else {
            self.subgroup.alive &= !mask;
            (world.steps, world.overrun) = (0, None);
            return Ok(());
        };
        let what = format!("a loop has not ended within the budget of {} instructions", world.budget);
        Err(Fault::new(Kind::EndlessLoop, what, outermost.2, lane).into())
    }
}
