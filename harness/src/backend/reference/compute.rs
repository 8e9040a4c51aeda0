//! Dispatches. Workgroups run one after the other, and their subgroups take turns from barrier to barrier.

use spirv::BuiltIn;

use super::built_ins;
use super::code::{Code, Meaning};
use super::diagnosis::{Fault, Kind, Other, Stop};
use super::machine::{Pause, Subgroup, World};
use super::memory::SHARED;
use super::memory::ordering::Message;
use super::value::{Origin, Site, Source, Value, first_lanes, lanes};

/// A compute shader, ready to run.
pub struct Compute {
    pub code: Code,
    pub size: [u32; 3],
    /// Each four lanes are a square of invocations, for derivatives.
    pub has_quads: bool,
}

impl Compute {
    pub fn dispatch(&self, world: &mut World, groups: [u32; 3]) -> Result<(), Stop> {
        world.watch(&self.code);
        let size = self.code.subgroup_size;
        let mut subgroups = Subgroup::several(&self.code, size, self.invocations())?;
        let count = subgroups.len() as u32;
        let name = |subgroup: u32, lane: usize| {
            let [x, y, z] = self.local_id((subgroup % count) as usize * size + lane);
            let [i, j, k] = split(u64::from(subgroup / count), groups);
            format!("invocation ({x}, {y}, {z}) of workgroup ({i}, {j}, {k})")
        };
        for index in 0..groups.iter().map(|&side| u64::from(side)).product() {
            self.launch(world, &mut subgroups, split(index, groups), groups)?;
            self.run(world, &mut subgroups).map_err(|(subgroup, stop)| stop.named(subgroup, name))?;
        }
        Ok(())
    }

    fn invocations(&self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    fn local_id(&self, place: usize) -> [u32; 3] {
        let [width, height, depth] = self.size;
        if !self.has_quads {
            return split(place as u64, self.size);
        }
        let [x, y, z] = split(place as u64 / 4, [width.div_ceil(2), height.div_ceil(2), depth]);
        [2 * x + (place & 1) as u32, 2 * y + (place >> 1 & 1) as u32, z]
    }

    fn launch(
        &self,
        world: &mut World,
        subgroups: &mut [Subgroup],
        group: [u32; 3],
        groups: [u32; 3],
    ) -> Result<(), Stop> {
        world.begin(subgroups.len())?;
        world.events.truncate(0);
        if !self.code.shared.is_empty() && !world.messages.is_empty() {
            world.messages.retain(|&(memory, _), _| memory != SHARED);
        }
        for variable in &self.code.shared {
            let origin = if variable.is_zeroed { Origin::DEFINED } else { Source::Declared(variable.site).into() };
            world.memories[SHARED].reset(variable.bytes.clone(), origin);
        }
        let (size, count) = (self.code.subgroup_size, subgroups.len() as u32);
        for (index, subgroup) in subgroups.iter_mut().enumerate() {
            let mask = first_lanes(size.min(self.invocations() - index * size));
            subgroup.launch(world.workgroup.start + index as u32, mask, 0);
            for lane in lanes(mask) {
                let local = self.local_id(index * size + lane);
                for port in &self.code.inputs {
                    let Meaning::BuiltIn(built_in, at) = port.meaning else { continue };
                    let number = match (built_in, at % 3) {
                        (BuiltIn::LocalInvocationId, axis) => local[axis],
                        (BuiltIn::GlobalInvocationId, axis) => group[axis] * self.size[axis] + local[axis],
                        (BuiltIn::WorkgroupId, axis) => group[axis],
                        (BuiltIn::NumWorkgroups, axis) => groups[axis],
                        (BuiltIn::WorkgroupSize, axis) => self.size[axis],
                        (BuiltIn::LocalInvocationIndex, _) => {
                            (local[2] * self.size[1] + local[1]) * self.size[0] + local[0]
                        }
                        (BuiltIn::SubgroupId, _) => index as u32,
                        (BuiltIn::NumSubgroups, _) => count,
                        _ => built_ins::of_any_stage(built_in, at, size, lane),
                    };
                    subgroup.registers.set(port.slot, lane, Value::new(number.into()));
                }
            }
        }
        Ok(())
    }

    /// The error has the subgroup that it arose in.
    fn run(&self, world: &mut World, subgroups: &mut [Subgroup]) -> Result<(), (u32, Stop)> {
        let mut pauses = vec![Pause::Yield; subgroups.len()];
        loop {
            while pauses.iter().any(|pause| matches!(pause, Pause::Yield)) {
                for (subgroup, pause) in subgroups.iter_mut().zip(&mut pauses).filter(|it| matches!(it.1, Pause::Yield))
                {
                    *pause = subgroup.run(&self.code, world, None).map_err(|stop| (subgroup.clock.subgroup, stop))?;
                }
            }
            let barrier = |(index, pause): (usize, &Pause)| match *pause {
                Pause::Barrier(site, semantics) => Some((index, site, semantics)),
                _ => None,
            };
            let Some((first, site, semantics)) = pauses.iter().enumerate().find_map(barrier) else { return Ok(()) };
            if let Some(fault) = absentee(subgroups, &pauses, first, site) {
                return Err((subgroups[first].clock.subgroup, fault.into()));
            }
            let (is_strict, mut message) = (self.code.has_vulkan_memory_model, Message::default());
            subgroups.iter_mut().for_each(|it| it.clock.arrive(it.mask, semantics, is_strict, &mut message));
            subgroups.iter_mut().for_each(|it| it.clock.depart(semantics, is_strict, &message));
            pauses.fill(Pause::Yield);
        }
    }
}

/// Looks for an invocation that is not at the barrier where the subgroup `first` waits.
fn absentee(subgroups: &[Subgroup], pauses: &[Pause], first: usize, site: Site) -> Option<Fault> {
    let leader = &subgroups[first];
    let other = subgroups.iter().zip(pauses).find_map(|(subgroup, pause)| {
        let (absent, what, site) = match *pause {
            Pause::Barrier(..) if subgroup.is_beside(leader) => {
                (subgroup.alive & !subgroup.mask, "does not reach it", None)
            }
            Pause::Barrier(site, _) => (subgroup.mask, "waits at another barrier, or in another call", Some(site)),
            _ => (subgroup.alive, "has ended without reaching it", None),
        };
        let id = (subgroup.clock.subgroup, lanes(absent).next()?);
        Some(Other { what: what.to_owned(), site, id, invocation: String::new() })
    })?;
    let lane = leader.mask.trailing_zeros() as usize;
    let fault = Fault::new(Kind::DivergentBarrier, "a barrier is in divergent control flow", site, lane);
    Some(Fault { other: Some(other), ..fault })
}

/// The coordinates of the `index`th point of a grid.
fn split(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|it| it as u32)
}
