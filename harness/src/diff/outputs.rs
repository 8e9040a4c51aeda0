//! Finds and names the numbers in which two results differ.

use std::collections::{BTreeMap, BTreeSet};

use super::pair::join;
use super::plan::{Layout, Plan, Shape};
use crate::backend::reference::trace::Trace;
use crate::session::ReadBacks;
use crate::test::{ResourceId, Scalar, Test, Value};

/// One number that a shader may write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    resource: ResourceId,
    /// Of the number, or of its texel.
    offset: usize,
    channel: usize,
}

/// A channel of an image, or a member of a buffer in all elements of the arrays around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member(ResourceId, Option<usize>);

/// The places whose bytes differ. `bytes` gives a resource's two versions.
pub(super) fn changed<'a>(plan: &Plan, test: &Test, bytes: impl Fn(ResourceId) -> [&'a [u8]; 2]) -> Vec<Place> {
    let mut places = BTreeSet::new();
    for resource in plan.ids().take(test.resources.len()).filter(|&id| plan[id].is_output) {
        let ([one, other], format) = (bytes(resource), test[resource].format);
        let size = format.map_or(4, |format| format.texel_size());
        let chunks = one.chunks(size).zip(other.chunks(size)).zip((0..).step_by(size));
        for ((a, b), start) in chunks.take(if one == other { 0 } else { usize::MAX }).filter(|((a, b), _)| a != b) {
            let place = |offset, channel| Place { resource, offset, channel };
            if let Some([a, b]) = format.map(|format| [a, b].map(|texel| format.decode(texel).map(f64::to_bits))) {
                places.extend((0..4).filter(|&channel| a[channel] != b[channel]).map(|channel| place(start, channel)));
                continue;
            }
            let cell = |byte| plan[resource].shape.layout().and_then(|it| it.cell_at(byte)).map_or(start, |it| it.0);
            places.extend((0..a.len().min(b.len())).filter(|&at| a[at] != b[at]).map(|at| place(cell(start + at), 0)));
        }
    }
    places.into_iter().collect()
}

/// The places that a run has changed, but for the addresses that the harness itself wrote.
pub(super) fn written(plan: &Plan, test: &Test, results: &ReadBacks) -> Vec<Place> {
    let mut places = changed(plan, test, |id| [&test[id].data, &results[id]]);
    places.retain(|place| !place.is_address(plan));
    places
}

/// The places of outputs that a run has left undefined.
pub(super) fn spoiled<'a>(plan: &'a Plan, test: &'a Test, trace: &'a Trace) -> impl Iterator<Item = Place> + 'a {
    let of_outputs = trace.spoiled.keys().filter(|&&(resource, _)| plan[resource].is_output);
    let places = of_outputs.flat_map(move |&(resource, offset)| {
        let is_cell = plan[resource].shape.layout().is_some_and(|layout| layout.cells.contains_key(&offset));
        let channels = test[resource].format.map_or(usize::from(is_cell), |format| format.components().len());
        (0..channels).map(move |channel| Place { resource, offset, channel })
    });
    places.filter(|place| place.is_spoiled(trace))
}

impl Place {
    pub fn member(self, plan: &Plan) -> Member {
        let family = |layout: &Layout| layout.cell_at(self.offset).map(|(_, cell)| cell.family);
        Member(self.resource, plan[self.resource].shape.layout().map_or(Some(self.channel), family))
    }

    fn scalar(self, plan: &Plan) -> Scalar {
        plan[self.resource].scalar_at(self.offset).unwrap_or(Scalar::U32)
    }

    pub fn read(self, plan: &Plan, results: &ReadBacks) -> Value {
        self.read_in(plan, &results[self.resource]).unwrap_or(Value::Int(0))
    }

    fn read_in(self, plan: &Plan, bytes: &[u8]) -> Option<Value> {
        let (Shape::Image(_, format) | Shape::Attachment(format, _)) = plan[self.resource].shape else {
            return self.scalar(plan).read(bytes, self.offset);
        };
        let number = format.decode(bytes.get(self.offset..)?.get(..format.texel_size())?)[self.channel];
        Some(if format.is_integer() { Value::Int(number as i128) } else { Value::Float(number) })
    }

    pub fn is_spoiled(self, trace: &Trace) -> bool {
        self.is_among(&trace.spoiled)
    }

    pub fn is_unset(self, trace: &Trace) -> bool {
        self.is_among(&trace.unset)
    }

    fn is_among(self, places: &BTreeMap<(ResourceId, usize), u8>) -> bool {
        places.get(&(self.resource, self.offset)).is_some_and(|channels| channels >> self.channel & 1 != 0)
    }

    pub fn is_address(self, plan: &Plan) -> bool {
        plan[self.resource].addresses.range(self.offset.saturating_sub(4)..=self.offset).next().is_some()
    }

    pub fn name(self, plan: &Plan, test: &Test) -> String {
        let (store, resource) = (&plan[self.resource], &test[self.resource]);
        let texel = self.offset / resource.format.map_or(1, |format| format.texel_size());
        let [width, height, _] = resource.image.map_or([1; 3], |image| image.size.map(|side| side as usize));
        let (x, y, rest) = (texel % width, texel / width % height, texel / width / height);
        match (&store.shape, store.shape.layout().and_then(|layout| layout.cells.get(&self.offset))) {
            (Shape::Attachment(_, names), _) => {
                format!("{} at ({x}, {y})", names[self.channel].as_ref().unwrap_or(&store.name))
            }
            (Shape::Image(..), _) if resource.image.is_none() => {
                format!("{}, texel {texel}, channel {}", store.name, self.channel)
            }
            (Shape::Image(..), _) => format!("{}, texel ({x}, {y}, {rest}), channel {}", store.name, self.channel),
            (_, Some(cell)) => join(&store.name, &cell.name),
            (_, None) => format!("{}, byte {}", store.name, self.offset),
        }
    }

    /// Its value after a run, or that the run has left it.
    pub fn show(self, plan: &Plan, test: &Test, results: &ReadBacks) -> String {
        let value = self.read(plan, results);
        let text = match value {
            Value::Float(number) if f64::from(number as f32) == number => format!("{:?}", number as f32),
            _ => value.to_string(),
        };
        match (self.read_in(plan, &test[self.resource].data) == Some(value), &plan[self.resource].shape) {
            (true, Shape::Captured(_) | Shape::Attachment(..)) => "unwritten".to_owned(),
            (true, _) => format!("{text} (unchanged)"),
            (false, _) => text,
        }
    }
}

/// By how much two numbers differ beyond what the tolerance allows. It is a share of the larger float, and a device may
/// flush what is below the least normal one.
pub(super) fn excess(a: Value, b: Value, tolerance: f64) -> f64 {
    match (a, b, a.distance(b)) {
        (Value::Float(a), Value::Float(b), gap) if gap.is_finite() && gap > 0.0 => {
            gap - (tolerance * a.abs().max(b.abs())).max(f32::MIN_POSITIVE.into())
        }
        (.., gap) => gap,
    }
}
