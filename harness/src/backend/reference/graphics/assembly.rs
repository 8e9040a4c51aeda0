//! From a draw to its vertex indices, and from those to primitives.

use ash::vk::PrimitiveTopology as Topology;

use crate::Problem;
use crate::backend::reference::memory::{FIRST_RESOURCE, Memory};
use crate::backend::reference::number::ones;
use crate::test::{Draw, Graphics};

const MAX_VERTICES: u32 = 1 << 24;

/// `None` restarts a strip or fan.
pub fn indices(graphics: &Graphics, draw: Draw, memories: &[Memory]) -> Result<Vec<Option<u32>>, Problem> {
    if draw.count > MAX_VERTICES {
        return Err(Problem::out_of_memory());
    }
    let Some((resource, scalar)) = graphics.indices else {
        return Ok((0..draw.count).map(|at| Some(draw.first.wrapping_add(at))).collect());
    };
    let (memory, size) = (&memories[FIRST_RESOURCE + resource.0], scalar.size());
    if draw.count as usize * size > memory.bytes.len() {
        return Err(Problem::Mistake(format!("a draw takes more indices than '{}' has", memory.name)));
    }
    let index = |at: usize| {
        let index = memory.read(at * size, size).bits;
        (!graphics.primitive_restart || index != ones(8 * size as u8)).then(|| draw.first.wrapping_add(index as u32))
    };
    Ok((0..draw.count as usize).map(index).collect())
}

/// The corners of each primitive, as places among the indices that are no restart. The provoking vertex is first.
pub fn primitives(topology: Topology, indices: &[Option<u32>]) -> Vec<Vec<usize>> {
    let (mut all, mut start) = (Vec::new(), 0);
    for length in indices.split(Option::is_none).map(<[_]>::len) {
        let corners = |at: usize| match topology {
            Topology::POINT_LIST => vec![at],
            Topology::LINE_LIST => vec![2 * at, 2 * at + 1],
            Topology::LINE_STRIP => vec![at, at + 1],
            Topology::TRIANGLE_STRIP => vec![at, at + 1 + at % 2, at + 2 - at % 2],
            Topology::TRIANGLE_FAN => vec![at + 1, at + 2, 0],
            _ => vec![3 * at, 3 * at + 1, 3 * at + 2],
        };
        let complete = (0..).map(corners).take_while(|corners| corners.iter().all(|&corner| corner < length));
        all.extend(complete.map(|corners| corners.into_iter().map(|corner| start + corner).collect()));
        start += length;
    }
    all
}
