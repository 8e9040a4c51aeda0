//! Compares what was read back with what was expected. Knows nothing of devices.

mod filecheck;
mod listing;
mod perceptual;
mod pictures;
mod rules;

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::test::text::TextExpectation;
use crate::test::{
    Check, Expectation, Format, Measure, Probe, Rect, Resource, ResourceId, Scalar, Test, VISIBLE_DISTANCE,
};
use crate::{Failure, Problem};

/// How many differences a message lists.
const SHOWN: usize = 8;

/// What is wrong, in words, and the bytes that would have been right, where those are known.
struct Difference {
    text: String,
    expected: Option<Vec<u8>>,
}

type Verdict = Result<(), Difference>;

fn words(text: String) -> Verdict {
    Err(Difference { text, expected: None })
}

/// `other` holds the second resource of a check that compares two.
pub fn verify(test: &Test, expectation: &Expectation, actual: &[u8], other: &[u8]) -> Result<(), Problem> {
    let resource = &test[expectation.resource];
    let against = expectation.check.other().map_or("", |id| &test[id].name);
    let verdict = match &expectation.check {
        Check::Values(probes) => values(resource, probes, actual),
        Check::Pixels { rect, color, tolerance } => pixels(resource, *rect, color, tolerance, actual),
        _ if actual.len() != other.len() => {
            words(format!("it has {} bytes, and '{against}' has {}", actual.len(), other.len()))
        }
        Check::SameBytes(_) => same_bytes(resource, actual, other, against),
        Check::SameRecords { stride, .. } => same_records(*stride, actual, other, against),
        Check::RootMeanSquare { fields, stride, tolerance, .. } => {
            within("root mean square error", root_mean_square(fields, *stride, actual, other), *tolerance, other)
        }
        Check::Histogram { tolerance, .. } => {
            within("histogram distance", histogram_distance(actual, other), *tolerance, other)
        }
        Check::LooksLike { limits, .. } => looks_like(resource, actual, other, against, limits),
    };
    verdict.map_err(|Difference { text, expected }| {
        let separator = if expectation.origin.is_empty() { "" } else { ": " };
        let message = format!("{}{separator}'{}': {text}", expectation.origin, resource.name);
        let pictures = expected.and_then(|expected| pictures::compare(resource, &expected, actual));
        Problem::Fail(Failure { message, pictures })
    })
}

/// A count, then the first differences in aligned columns: where, expected, actual.
fn table(wrong: usize, total: usize, what: &str, rows: impl Iterator<Item = [String; 3]>) -> String {
    let header = ["at", "expected", "actual"].map(str::to_owned);
    let rows: Vec<_> = [header].into_iter().chain(rows.take(SHOWN)).collect();
    let [first, second] = [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = format!("{wrong} of {total} {what} differ");
    for [at, expected, actual] in rows {
        let _ = write!(text, "\n  {at:first$}  {expected:second$}  {actual}");
    }
    if wrong > SHOWN {
        let _ = write!(text, "\n  and {} more", wrong - SHOWN);
    }
    text
}

/// A byte offset, and the texel that it lies in.
fn place(resource: &Resource, offset: usize) -> String {
    let texel = resource.as_image().and_then(|(format, image)| {
        let (index, [width, height, _]) = (offset / format.texel_size(), image.size.map(|side| side as usize));
        (index < width * height).then(|| format!(", texel ({}, {})", index % width, index / width))
    });
    format!("byte {offset}{}", texel.unwrap_or_default())
}

fn values(resource: &Resource, probes: &[Probe], actual: &[u8]) -> Verdict {
    let mut wrong = Vec::new();
    for probe in probes {
        let Some(bytes) = actual.get(probe.offset..).and_then(|rest| rest.get(..probe.scalar.size())) else {
            return words(format!(
                "a value is expected at byte {}, but there are only {} bytes",
                probe.offset,
                actual.len()
            ));
        };
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if !rules::holds(&probe.rule, probe.scalar, bits) {
            wrong.push((probe, bits));
        }
    }
    if wrong.is_empty() {
        return Ok(());
    }
    let mut expected = actual.to_vec();
    for (probe, _) in &wrong {
        probe.scalar.write(&mut expected, probe.offset, rules::typical(&probe.rule, probe.scalar));
    }
    let rows = wrong.iter().map(|&(probe, bits)| {
        let separator = if probe.label.is_empty() { "" } else { ", " };
        let at = format!("{}{separator}{}", probe.label, place(resource, probe.offset));
        [at, rules::describe(&probe.rule, probe.scalar), rules::show_actual(&probe.rule, probe.scalar, bits)]
    });
    Err(Difference { text: table(wrong.len(), probes.len(), "values", rows), expected: Some(expected) })
}

fn pixels(resource: &Resource, rect: Rect, color: &[Option<f64>; 4], tolerance: &[f64; 4], actual: &[u8]) -> Verdict {
    let Some((format, image)) = resource.as_image() else { return words("it is no image".to_owned()) };
    let [width, height, _] = image.size;
    if rect.x.saturating_add(rect.width) > width || rect.y.saturating_add(rect.height) > height {
        let Rect { x, y, width: across, height: down } = rect;
        return words(format!("{across}x{down} pixels at ({x}, {y}) do not fit into its {width}x{height}"));
    }
    let mut wanted = [None; 4];
    format.visible().for_each(|(_, channel)| wanted[channel] = color[channel]);
    let close =
        |seen: [f64; 4]| (0..4).all(|i| wanted[i].is_none_or(|value| rules::is_near(seen[i], value, tolerance[i])));

    let size = format.texel_size();
    let (mut wrong, mut last_right) = (Vec::new(), None);
    for y in rect.y..rect.y + rect.height {
        let start = (y as usize * width as usize + rect.x as usize) * size;
        for (column, texel) in actual[start..][..rect.width as usize * size].chunks_exact(size).enumerate() {
            // Neighbours are nearly always equal, which saves decoding them.
            if last_right == Some(texel) || close(format.decode(texel)) {
                last_right = Some(texel);
            } else {
                wrong.push((rect.x as usize + column, y, start + column * size));
            }
        }
    }
    if wrong.is_empty() {
        return Ok(());
    }
    let seen = |offset: usize| format.decode(&actual[offset..][..size]);
    let mut expected = actual.to_vec();
    for &(_, _, offset) in &wrong {
        let right = std::array::from_fn(|channel| wanted[channel].unwrap_or(seen(offset)[channel]));
        expected[offset..][..size].copy_from_slice(&format.encode(right));
    }
    let rows = wrong.iter().map(|&(x, y, offset)| {
        let compared = std::array::from_fn(|channel| wanted[channel].and(Some(seen(offset)[channel])));
        [format!("({x}, {y})"), show_color(format, wanted), show_color(format, compared)]
    });
    let total = rect.width as usize * rect.height as usize;
    Err(Difference { text: table(wrong.len(), total, "pixels", rows), expected: Some(expected) })
}

/// Channels of eight normalized bits are shown from 0 to 255, as scripts give them.
fn show_color(format: Format, color: [Option<f64>; 4]) -> String {
    let bytes = format.components().iter().all(|component| component.unit() == Some(255.0));
    let show = |value: f64| if bytes { (value * 255.0).round().to_string() } else { (value as f32).to_string() };
    color.into_iter().flatten().map(show).collect::<Vec<_>>().join(" ")
}

fn same_bytes(resource: &Resource, actual: &[u8], other: &[u8], against: &str) -> Verdict {
    if actual == other {
        return Ok(());
    }
    let size = resource.as_image().map_or(4, |(format, _)| format.texel_size());
    let show = |bytes: &[u8]| match resource.as_image() {
        Some((format, _)) if bytes.len() == size => show_color(format, format.decode(bytes).map(Some)),
        _ => hexadecimal(bytes),
    };
    let wrong = || actual.chunks(size).zip(other.chunks(size)).enumerate().filter(|(_, (one, two))| one != two);
    let rows = wrong().map(|(index, (seen, wanted))| [place(resource, index * size), show(wanted), show(seen)]);
    let what = if resource.image.is_some() { "texels" } else { "words" };
    let text = format!("beside '{against}', {}", table(wrong().count(), actual.len().div_ceil(size), what, rows));
    Err(Difference { text, expected: Some(other.to_vec()) })
}

/// A table of the items that one side has more often than the other, if there are any.
fn unmatched<T: Ord>(
    expected: impl Iterator<Item = T>,
    actual: impl Iterator<Item = T>,
    what: &str,
    show: impl Fn(&T) -> String,
) -> Option<String> {
    let mut counts = BTreeMap::<T, [usize; 2]>::new();
    expected.for_each(|item| counts.entry(item).or_default()[0] += 1);
    actual.for_each(|item| counts.entry(item).or_default()[1] += 1);
    let wrong: Vec<_> = counts.iter().filter(|(_, [expected, actual])| expected != actual).collect();
    let rows = wrong.iter().map(|(item, [expected, actual])| [show(item), expected.to_string(), actual.to_string()]);
    (!wrong.is_empty()).then(|| format!("the counts of {}", table(wrong.len(), counts.len(), what, rows)))
}

fn same_records(stride: usize, actual: &[u8], other: &[u8], against: &str) -> Verdict {
    let show = |record: &&[u8]| record.chunks(4).map(hexadecimal).collect::<Vec<_>>().join(" ");
    let text = unmatched(other.chunks(stride.max(1)), actual.chunks(stride.max(1)), "records", show);
    text.map_or(Ok(()), |text| words(format!("beside '{against}', {text}")))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().rev().fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

/// Compares the messages that shaders printed, in any order.
pub fn verify_printed(origin: &str, expected: &[String], actual: &[String]) -> Result<(), Problem> {
    let text = unmatched(expected.iter(), actual.iter(), "printed messages", |message| format!("{message:?}"));
    text.map_or(Ok(()), |text| Err(Problem::fail(format!("{origin}: {text}"))))
}

/// `bytes` gives each resource that the text lists.
pub fn verify_text<'a>(expected: &TextExpectation, bytes: impl Fn(ResourceId) -> &'a [u8]) -> Result<(), Problem> {
    filecheck::check(&listing::render(&expected.lines, bytes), &expected.directives).map_err(Problem::fail)
}

fn looks_like(resource: &Resource, actual: &[u8], other: &[u8], against: &str, limits: &[(Measure, f64)]) -> Verdict {
    let Some((format, _)) = resource.as_image() else { return words("it is no image".to_owned()) };
    let Some(excess) = perceptual::excess(format, actual, other, limits) else { return Ok(()) };
    // The picture of the difference marks only what is visible.
    let (mut expected, size) = (other.to_vec(), format.texel_size());
    for (wanted, seen) in expected.chunks_exact_mut(size).zip(actual.chunks_exact(size)) {
        if wanted != seen && perceptual::distance(format.decode(wanted), format.decode(seen)) <= VISIBLE_DISTANCE {
            wanted.copy_from_slice(seen);
        }
    }
    Err(Difference { text: format!("beside '{against}', {excess}"), expected: Some(expected) })
}

fn within(measure: &str, distance: f64, tolerance: f64, other: &[u8]) -> Verdict {
    if distance <= tolerance {
        return Ok(());
    }
    let text = format!("the {measure} is {distance:.6}, and at most {tolerance} is allowed");
    Err(Difference { text, expected: Some(other.to_vec()) })
}

fn root_mean_square(fields: &[(usize, Scalar)], stride: usize, one: &[u8], two: &[u8]) -> f64 {
    let (mut sum, mut count) = (0.0, 0usize);
    for (one, two) in one.chunks(stride.max(1)).zip(two.chunks(stride.max(1))) {
        for (one, two) in fields.iter().filter_map(|&(at, scalar)| scalar.read(one, at).zip(scalar.read(two, at))) {
            sum += (one.to_f64() - two.to_f64()).powi(2);
            count += 1;
        }
    }
    (sum / count.max(1) as f64).sqrt()
}

/// The greatest distance of any of the four channels.
fn histogram_distance(one: &[u8], two: &[u8]) -> f64 {
    let distance = |channel| {
        let mut surplus = [0i64; 256];
        for (&one, &two) in one.iter().zip(two).skip(channel).step_by(4) {
            surplus[usize::from(one)] += 1;
            surplus[usize::from(two)] -= 1;
        }
        let carried = surplus.iter().scan(0, |carried, surplus| {
            *carried += surplus;
            Some(i64::abs(*carried))
        });
        carried.sum::<i64>() as f64 / (one.len() / 4).max(1) as f64 / 255.0
    };
    (0..4).map(distance).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test::Image;

    fn failure(resource: Resource, check: Check) -> Failure {
        let mut test = Test::default();
        let (bytes, resource) = (resource.data.clone(), test.add_resource(resource));
        match verify(&test, &Expectation { resource, check, origin: "line 3".to_owned() }, &bytes, &[]) {
            Err(Problem::Fail(failure)) => failure,
            other => panic!("no failure: {other:?}"),
        }
    }

    #[test]
    fn a_failure_shows_expected_beside_actual() {
        let failure = failure(Resource::buffer("out", &[1i32, -20, 3]), Check::equal(Scalar::I32, [1, 2, 3]));
        assert_eq!(
            failure.message,
            "line 3: 'out': 1 of 3 values differ\n  at      expected  actual\n  byte 4  2         -20"
        );
    }

    #[test]
    fn a_wrong_pixel_comes_with_pictures() {
        let image = Resource::image(
            "frame",
            Format::named("B8G8R8A8_UNORM"),
            Image::flat(2, 1),
            vec![0, 0, 255, 255, 255, 0, 0, 255],
        );
        let rect = Rect { x: 0, y: 0, width: 2, height: 1 };
        let failure =
            failure(image, Check::Pixels { rect, color: [Some(1.0), Some(0.0), Some(0.0), None], tolerance: [0.0; 4] });
        assert!(failure.message.ends_with("(1, 0)  255 0 0   0 0 255"), "{}", failure.message);
        let [expected, actual, difference] = *failure.pictures.unwrap();
        assert_eq!((expected.pixels[1], actual.pixels[1]), ([255, 0, 0, 255], [0, 0, 255, 255]));
        assert_ne!(difference.pixels[0], difference.pixels[1]);
    }

    #[test]
    fn records_and_messages_are_counted_in_any_order() {
        assert!(same_records(2, &[3, 4, 1, 2, 3, 4], &[1, 2, 3, 4, 3, 4], "other").is_ok());
        assert!(same_records(2, &[2, 1, 3, 4], &[1, 2, 3, 4], "other").is_err());
        let text = same_records(2, &[1, 2, 1, 2, 3, 4], &[1, 2, 3, 4, 3, 4], "other").err().unwrap().text;
        assert!(text.ends_with("0x0201  1         2\n  0x0403  2         1"), "{text}");

        let [one, two] = ["one", "two"].map(str::to_owned);
        assert!(verify_printed("line 1", &[one.clone(), two.clone()], &[two.clone(), one.clone()]).is_ok());
        assert!(verify_printed("line 1", std::slice::from_ref(&one), &[one.clone(), two]).is_err());
    }

    #[test]
    fn distances_have_their_textbook_values() {
        assert_eq!(root_mean_square(&[(0, Scalar::U8)], 2, &[1, 99, 10, 0], &[4, 0, 7, 0]), 3.0);
        assert_eq!(histogram_distance(&[0, 0, 0, 0, 9, 0, 0, 0], &[9, 0, 0, 0, 0, 0, 0, 0]), 0.0);
        assert_eq!(histogram_distance(&[0, 0, 0, 0], &[0, 0, 255, 0]), 1.0);
    }
}
