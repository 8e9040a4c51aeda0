//! Runs the lanes of a subgroup together, under a mask.

mod control;
mod group;
mod image;
mod memory;
mod tracing;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::code::{Code, Op, Position};
use super::diagnosis::{Cause, Events, Fault, Kind, Stop};
use super::kernels::Alu;
use super::memory::Memory;
use super::memory::history::History;
use super::memory::ordering::{Clock, Message, Scope, Semantics};
use super::trace::Trace;
use super::value::{Mask, Origin, Registers, Site, Slot, Source, Value, first_lanes, has_lane, lanes};
use crate::Problem;

/// The most values that the registers of a workgroup may hold, which is a gigabyte.
const MAX_VALUES: usize = 1 << 26;

/// What the invocations of one command share.
pub struct World<'a> {
    pub memories: &'a mut [Memory],
    pub events: Events,
    pub trace: Option<&'a mut Trace>,
    /// What release sequences have left at atomic locations, by memory and offset.
    pub messages: HashMap<(usize, usize), Message>,
    /// The subgroups that are running. Outside compute shaders, there is one at a time.
    pub workgroup: std::ops::Range<u32>,
    /// The instructions that those subgroups have executed, each counted once for all lanes.
    steps: u64,
    budget: u64,
    /// The outermost loop that has repeated since the budget ran out: its depth of calls, its block and its header.
    overrun: Option<(usize, usize, Site)>,
    /// The instructions of the command, counted for each invocation.
    pub instructions: u64,
    start: Instant,
    timeout: Duration,
}

impl<'a> World<'a> {
    pub fn new(memories: &'a mut [Memory], budget: u64, timeout: Duration) -> World<'a> {
        let (events, messages, start) = (Events::default(), HashMap::new(), Instant::now());
        World {
            memories,
            events,
            trace: None,
            messages,
            workgroup: 0..0,
            steps: 0,
            budget,
            overrun: None,
            instructions: 0,
            start,
            timeout,
        }
    }

    /// Begins a fresh history for each memory that a shader may write, in granules as small as its smallest access.
    pub fn watch(&mut self, code: &Code) {
        let mut granules = vec![(false, code.narrowest_access.unwrap_or(8)); self.memories.len()];
        for region in &code.regions {
            let Some((is_written, granule)) = region.memory.map(|memory| &mut granules[memory]) else { continue };
            let alignment = region.start | *granule | region.view.as_ref().map_or(0, |view| view.codec.size);
            (*is_written, *granule) = (*is_written || region.is_writable, 1 << alignment.trailing_zeros());
        }
        for (memory, (is_written, granule)) in self.memories.iter_mut().zip(granules) {
            memory.history = is_written.then(|| History::new(memory.bytes.len(), granule));
        }
        self.messages.clear();
    }

    /// Numbers the next subgroups that run together, and gives them a fresh budget.
    pub fn begin(&mut self, subgroups: usize) -> Result<(), Stop> {
        self.workgroup = self.workgroup.end..self.workgroup.end + subgroups as u32;
        (self.steps, self.overrun) = (0, None);
        self.check_time()
    }

    pub fn check_time(&self) -> Result<(), Stop> {
        if self.start.elapsed() > self.timeout { Err(crate::backend::timed_out(self.timeout).into()) } else { Ok(()) }
    }
}

/// What only the rasterizer knows about the lanes of a fragment shader.
pub trait Fragments {
    /// The input whose register is `slot`. A sample is its index, and an offset is in pixels.
    fn interpolate(&self, lane: usize, slot: Slot, at: Position<f64>) -> Value;
    /// x, y and layer.
    fn pixel(&self, lane: usize) -> [i64; 3];
}

/// Why a subgroup has stopped running.
#[derive(Clone, Copy)]
pub enum Pause {
    Finished,
    Barrier(Site, Semantics),
    /// It has looped for a while, and may be waiting for another.
    Yield,
}

struct Frame {
    /// The step after the call.
    next: usize,
    /// The lanes that made the call.
    mask: Mask,
    /// How many entries of [`Subgroup::waiting`] belong to the callers.
    base: usize,
}

pub struct Subgroup {
    pub registers: Registers,
    pub clock: Clock,
    pub size: usize,
    /// The lanes that are running.
    pub mask: Mask,
    /// Those that were launched, and have not been killed.
    pub alive: Mask,
    /// Those whose side effects are dropped.
    pub helpers: Mask,
    next: usize,
    /// Blocks with the lanes that wait for them. Within a call, the earliest block is last.
    waiting: Vec<(usize, Mask)>,
    frames: Vec<Frame>,
    /// Counts back edges.
    repeats: u32,
    /// Counts the branches that helpers have taken on undefined values.
    guesses: u32,
}

impl Subgroup {
    /// Enough subgroups of `size` for some invocations.
    pub fn several(code: &Code, size: usize, invocations: usize) -> Result<Vec<Subgroup>, Problem> {
        if code.widths.len().saturating_mul(invocations) > MAX_VALUES {
            return Err(Problem::out_of_memory());
        }
        Ok((0..invocations)
            .step_by(size)
            .map(|first| Subgroup::new(code, size, size.min(invocations - first)))
            .collect())
    }

    fn new(code: &Code, size: usize, lanes: usize) -> Subgroup {
        let mut registers = Registers::new(code.widths.len(), lanes);
        code.constants.iter().for_each(|&(slot, value)| registers.fill(slot, first_lanes(lanes), value));
        let (clock, waiting, frames) = Default::default();
        Subgroup {
            registers,
            clock,
            size,
            mask: 0,
            alive: 0,
            helpers: 0,
            next: 0,
            waiting,
            frames,
            repeats: 0,
            guesses: 0,
        }
    }

    /// Puts it at the start of the shader. The caller sets the inputs.
    pub fn launch(&mut self, id: u32, mask: Mask, helpers: Mask) {
        (self.clock, self.next, self.repeats, self.guesses) = (Clock::new(id), 0, 0, 0);
        (self.mask, self.alive, self.helpers) = (mask, mask, helpers);
    }

    /// Whether both have come to the same step through the same calls.
    pub fn is_beside(&self, other: &Subgroup) -> bool {
        self.next == other.next && self.frames.iter().map(|it| it.next).eq(other.frames.iter().map(|it| it.next))
    }

    pub fn run(&mut self, code: &Code, world: &mut World, fragments: Option<&dyn Fragments>) -> Result<Pause, Stop> {
        Machine { code, world, subgroup: self, fragments, site: Site::default() }.run()
    }

    /// Runs a stage that has no workgroups.
    pub fn finish(&mut self, code: &Code, world: &mut World, fragments: Option<&dyn Fragments>) -> Result<(), Stop> {
        while !matches!(self.run(code, world, fragments)?, Pause::Finished) {}
        Ok(())
    }
}

struct Machine<'a, 'w> {
    code: &'a Code,
    world: &'a mut World<'w>,
    subgroup: &'a mut Subgroup,
    fragments: Option<&'a dyn Fragments>,
    /// Of the step that is running.
    site: Site,
}

impl Machine<'_, '_> {
    fn run(&mut self) -> Result<Pause, Stop> {
        if self.subgroup.next == 0 {
            self.label_built_ins();
        }
        loop {
            let step = &self.code.steps[self.subgroup.next];
            self.subgroup.next += 1;
            self.site = step.site;
            let (site, mask, registers) = (step.site, self.subgroup.mask, &mut self.subgroup.registers);
            match &step.op {
                Op::Arithmetic(op) => {
                    let rounding = self.world.trace.as_mut().map(|trace| &mut trace.rounding);
                    (op.kernel)(&mut Alu { op, site, mask, registers, events: &mut self.world.events, rounding })
                }
                Op::Watch(watch) => self.watch(watch),
                &Op::Block(instructions) => {
                    self.world.steps += u64::from(instructions);
                    self.world.instructions += u64::from(instructions) * u64::from(mask.count_ones());
                }
                Op::Copy { to, from } => {
                    (*to..).zip(from.iter()).for_each(|(to, &from)| registers.map(to, [from], mask, |[value]| value));
                }
                &Op::Read { to, from, count } => {
                    (0..count)
                        .for_each(|at| registers.map(to + at, [from + at], mask, |[value]| value.loaded_at(site)));
                }
                &Op::Unset { first, count } => {
                    let unset = Value::undefined(Source::Declared(site).into());
                    (first..first + count).for_each(|slot| registers.fill(slot, mask, unset));
                }
                Op::Chain(chain) => self.chain(chain),
                Op::Load(access) => self.load(access)?,
                Op::Store(access) => self.store(access)?,
                Op::Atomic(atomic) => self.atomic(atomic)?,
                &Op::ArrayLength { result, pointer, offset, stride } => {
                    self.array_length(result, pointer, offset, stride)?
                }
                Op::Image(op) => self.image(op)?,
                Op::Group(op) => self.group(op),
                &Op::Derivative { result, value, axis, is_coarse } => self.derivative(result, value, axis, is_coarse),
                Op::Interpolate { results, pointer, at } => self.interpolate(results, *pointer, *at)?,
                &Op::IsHelper(result) => self.each(result, |it, lane| Value::new(it.is_helper(lane).into())),
                Op::Demote => self.subgroup.helpers |= mask,
                &Op::Fence(semantics) => {
                    self.subgroup.clock.acquire(semantics);
                    self.subgroup.clock.release(mask, semantics);
                }
                &Op::Barrier(Scope::Workgroup | Scope::Device, semantics) => {
                    return Ok(Pause::Barrier(site, semantics));
                }
                &Op::Barrier(_, semantics) => {
                    let (is_strict, mut message) = (self.code.has_vulkan_memory_model, Message::default());
                    self.subgroup.clock.arrive(mask, semantics, is_strict, &mut message);
                    self.subgroup.clock.depart(semantics, is_strict, &message);
                }
                &Op::Call(function) => self.call(function)?,
                Op::Jump(_) | Op::Branch(_) | Op::Return | Op::Kill | Op::Unreachable => {
                    if let Some(pause) = self.end_block(&step.op)? {
                        return Ok(pause);
                    }
                }
            }
        }
    }

    #[inline]
    fn get(&self, slot: Slot, lane: usize) -> Value {
        self.subgroup.registers.get(slot, lane)
    }

    #[inline]
    fn set(&mut self, slot: Slot, lane: usize, value: Value) {
        self.subgroup.registers.set(slot, lane, value);
    }

    fn width(&self, slot: Slot) -> u8 {
        self.code.widths[slot as usize]
    }

    /// Computes `result` for each active lane.
    #[inline]
    fn each(&mut self, result: Slot, mut compute: impl FnMut(&mut Self, usize) -> Value) {
        for lane in lanes(self.subgroup.mask) {
            let value = compute(self, lane);
            self.set(result, lane, value);
        }
    }

    fn undefined(&mut self, cause: Cause) -> Value {
        self.world.events.undefined(self.site, cause, Origin::DEFINED)
    }

    #[inline]
    fn is_helper(&self, lane: usize) -> bool {
        has_lane(self.subgroup.helpers, lane)
    }

    /// The active lanes that are no helpers. Only they have side effects, and only they can be at fault.
    #[inline]
    fn real_lanes(&self) -> Mask {
        self.subgroup.mask & !self.subgroup.helpers
    }

    fn fault(&self, kind: Kind, what: String, lane: usize) -> Fault {
        Fault::new(kind, what, self.site, lane)
    }
}
