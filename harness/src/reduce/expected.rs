//! Narrows a wrong result to one number, whose expected value then follows the shaders as they shrink.

use super::bench::Bench;
use crate::test::{
    Check, Command, Comparison, Expectation, Probe, Rect, Resource, ResourceId, Rule, Scalar, Test, Value,
};
use crate::verify::verify;

/// Loops are written out up to this many commands.
const MAX_UNROLLED: usize = 4096;

/// A smaller test must be wrong by half as much as the first, or by these, so that it does not drift into rounding.
const MAX_SHARE: f64 = 0.01;
const MAX_NUMBER_ERROR: f64 = 0.001;
const MAX_PIXEL_ERROR: f64 = 0.01;

/// One number of a resource.
#[derive(Clone, Copy)]
enum Place {
    Number { offset: usize, scalar: Scalar },
    Pixel { x: u32, y: u32, channel: usize },
}

/// How to state a test's last command, which is its only expectation.
pub struct Expected {
    place: Place,
    /// The tolerance is the greater of this share of the value, and `least`.
    share: f64,
    least: f64,
    /// A shader may assume that no number is a NaN or an infinity, so no version may begin to expect one.
    was_finite: bool,
}

pub fn without_expectations(test: &Test) -> Test {
    fn strip(commands: &mut Vec<Command>) {
        commands
            .retain(|it| !matches!(it, Command::Expect(_) | Command::ExpectText(_) | Command::ExpectPrinted { .. }));
        for command in commands {
            if let Command::Repeat { commands, .. } = command {
                strip(commands);
            }
        }
    }
    let mut test = test.clone();
    strip(&mut test.commands);
    test
}

/// A test that gives a wrong result, up to its first expectation that does not hold and without the earlier ones.
pub fn first_failure(original: &Test, bench: &mut Bench) -> Test {
    let mut commands = Vec::new();
    for command in &original.commands {
        match command {
            Command::Repeat { count, commands: body }
                if commands.len() + *count as usize * body.len() < MAX_UNROLLED =>
            {
                (0..*count).for_each(|_| commands.extend_from_slice(body));
            }
            _ => commands.push(command.clone()),
        }
    }
    let up_to = |end: usize| {
        // Printed messages are those since the last look at them.
        let is_needed = |it: &&Command| !matches!(it, Command::Expect(_) | Command::ExpectText(_));
        let needed = commands[..end].iter().filter(is_needed).chain([&commands[end]]);
        Test { commands: needed.cloned().collect(), ..original.clone() }
    };
    let checks: Vec<_> = (0..commands.len()).filter(|&at| commands[at].checks_something()).collect();
    let passes =
        |&end: &usize| !bench.symptom(&Test { commands: commands[..=end].to_vec(), ..original.clone() }).is_failure();
    checks.get(checks.partition_point(passes)).map_or_else(|| original.clone(), |&end| up_to(end))
}

/// Gives the checked number of a buffer a first value that stands out, so that no version passes for it by writing nothing.
pub fn with_marker(original: &Test) -> Option<Test> {
    let Command::Expect(Expectation { resource, check: Check::Values(probes), .. }) = original.commands.last()? else {
        return None;
    };
    let mut test = original.clone();
    for probe in probes {
        test[*resource].data.get_mut(probe.offset..probe.offset + probe.scalar.size())?.fill(0x5a);
    }
    Some(test)
}

impl Expected {
    /// Makes the last expectation one of a single number, where `wrong` is furthest from `right`. Those give what some
    /// resources hold at the end of a test.
    pub fn narrow(
        test: &mut Test,
        right: impl FnOnce(&Test, &[ResourceId]) -> Option<Vec<Vec<u8>>>,
        wrong: &mut Bench,
    ) -> Option<Expected> {
        let Command::Expect(expectation) = test.commands.last()?.clone() else { return None };
        let (ids, bare) = (
            Vec::from_iter(expectation.check.other().into_iter().chain([expectation.resource])),
            without_expectations(test),
        );
        let (right, wrong) = (right(&bare, &ids)?, wrong.read(&bare, &ids)?);
        let (mut best, mut widest) = (None, 0.0);
        for ((&id, right), wrong) in ids.iter().zip(&right).zip(&wrong) {
            for (place, is_exact) in places(test, &expectation, id, wrong) {
                let Some((value, actual)) = place.read(&test[id], right).zip(place.read(&test[id], wrong)) else {
                    continue;
                };
                if value.distance(actual) > widest {
                    (best, widest) = (Some((id, place, is_exact, value, right)), value.distance(actual));
                }
            }
        }
        let (resource, place, is_exact, value, right) = best?;
        let (half, size) = (widest / 2.0, value.to_f64().abs());
        let (share, least) = match (place, value) {
            (_, Value::Int(_)) => (0.0, if is_exact { 0.0 } else { half.floor() }),
            (Place::Number { .. }, _) => ((half / size).min(MAX_SHARE), half.min(MAX_NUMBER_ERROR)),
            (Place::Pixel { .. }, _) => ((half / size).min(MAX_SHARE), half.min(MAX_PIXEL_ERROR)),
        };
        let expected = Expected { place, share, least, was_finite: size.is_finite() };
        let check = expected.check(&test[resource], right)?;
        test.commands.pop();
        test.expect(resource, check);
        Some(expected)
    }

    /// What a resource must hold, given its right bytes.
    pub fn check(&self, resource: &Resource, right: &[u8]) -> Option<Check> {
        let value = self.place.read(resource, right).filter(|it| it.to_f64().is_finite() || !self.was_finite)?;
        let number = value.to_f64();
        let tolerance = if number.is_finite() { self.least.max(self.share * number.abs()) } else { 0.0 };
        Some(match self.place {
            Place::Number { offset, scalar } => {
                let rule = if tolerance == 0.0 { Rule::equal(value) } else { Rule::Near { value: number, tolerance } };
                Check::Values(vec![Probe::new(offset, scalar, rule)])
            }
            Place::Pixel { x, y, channel } => {
                // Standard AmberScript can only check all the channels of a pixel, and only bytes.
                let has_bytes = resource.format?.components().iter().all(|it| it.unit() == Some(255.0));
                let read = |channel| Some(Place::Pixel { x, y, channel }.read(resource, right)?.to_f64());
                let color = std::array::from_fn(|it| read(it).filter(|_| has_bytes || it == channel));
                Check::Pixels { rect: Rect { x, y, width: 1, height: 1 }, color, tolerance: [tolerance; 4] }
            }
        })
    }
}

/// The numbers of a resource that may be why an expectation does not hold, and whether each must be exact.
fn places(test: &Test, expectation: &Expectation, id: ResourceId, actual: &[u8]) -> Vec<(Place, bool)> {
    let fails = |check| verify(test, &Expectation { check, ..expectation.clone() }, actual, &[]).is_err();
    let pixels = |Rect { x, y, width, height }| {
        (y..y + height).flat_map(move |y| (x..x + width).flat_map(move |x| (0..4).map(move |channel| (x, y, channel))))
    };
    let numbers = |fields: &[(usize, Scalar)], stride: usize| {
        let in_element =
            |start: usize| fields.iter().map(move |&(at, scalar)| Place::Number { offset: start + at, scalar });
        (0..actual.len()).step_by(stride.max(1)).flat_map(in_element).collect::<Vec<_>>()
    };
    let places = match (&expectation.check, test[id].image) {
        (Check::Values(probes), _) => {
            let first = probes.iter().find(|&probe| fails(Check::Values(vec![probe.clone()])));
            let is_exact = |rule: &Rule| matches!(rule, Rule::Bits(_) | Rule::Compare(Comparison::Equal, _));
            return Vec::from_iter(
                first.map(|it| (Place::Number { offset: it.offset, scalar: it.scalar }, is_exact(&it.rule))),
            );
        }
        (&Check::Pixels { rect, color, .. }, _) => {
            let checked = pixels(rect).filter(|&(.., channel)| color[channel].is_some());
            checked.map(|(x, y, channel)| Place::Pixel { x, y, channel }).collect()
        }
        (Check::SameRecords { .. }, _) => Vec::new(),
        (_, Some(image))
            if image.texels_before(image.mip_levels) == image.size[0] as usize * image.size[1] as usize =>
        {
            let all = pixels(Rect { x: 0, y: 0, width: image.size[0], height: image.size[1] });
            all.map(|(x, y, channel)| Place::Pixel { x, y, channel }).collect()
        }
        (Check::RootMeanSquare { fields, stride, .. }, _) => numbers(fields, *stride),
        _ => numbers(&[(0, Scalar::U32)], 4),
    };
    let is_exact = matches!(expectation.check, Check::SameBytes(_) | Check::Pixels { .. });
    places.into_iter().map(|place| (place, is_exact)).collect()
}

impl Place {
    fn read(self, resource: &Resource, bytes: &[u8]) -> Option<Value> {
        match self {
            Place::Number { offset, scalar } => scalar.read(bytes, offset),
            Place::Pixel { x, y, channel } => {
                let (format, image) = resource.as_image()?;
                let mut texels = bytes.chunks_exact(format.texel_size());
                let number = format.decode(texels.nth(y as usize * image.size[0] as usize + x as usize)?)[channel];
                Some(if format.is_integer() { Value::Int(number as i128) } else { number.into() })
            }
        }
    }
}
