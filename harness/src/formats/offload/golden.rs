//! Golden images: what `imgdiff` compares, and its rules.

use ash::vk;

use super::buffers::shape;
use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::{Result, png, suggestion};
use crate::test::{Check, Command, Expectation, Measure, Resource, ResourceId, Test, VISIBLE_DISTANCE};

const RULES: [(&str, Option<Measure>); 5] = [
    ("Furthest", Some(Measure::Furthest)),
    ("RMS", Some(Measure::RootMeanSquare)),
    ("DiffRMS", Some(Measure::VisibleRootMeanSquare)),
    ("PixelPercent", Some(Measure::VisiblePercent)),
    ("Intervals", None),
];

/// The buffer called `name`, as the image that its `OutputProps` describe.
pub fn picture(reader: &mut Reader, name: &str) -> Result<ResourceId, String> {
    let unknown = || format!("unknown buffer '{name}'{}", suggestion(name, reader.buffers.keys().copied()));
    let buffer = reader.buffers.get(name).ok_or_else(unknown)?;
    let (id, image) = (buffer.resources[0], shape(buffer.node, vk::ImageViewType::TYPE_2D));
    reader.test[id].image = Some(reader.test[id].image.map_or(image, Ok).map_err(|error| error.to_string())?);
    reader.test[id].check().map(|()| id)
}

/// Without rules, no pixel may differ visibly.
pub fn limits(rules: Option<&Node>) -> Result<Vec<(Measure, f64)>> {
    let Some(rules) = rules else { return Ok(vec![(Measure::Furthest, VISIBLE_DISTANCE)]) };
    let mut limits = Vec::new();
    for rule in rules.items()? {
        if let Some(measure) = rule.only("Type Val Vals")?.need("Type")?.choice("rule", &RULES)? {
            limits.push((measure, rule.need("Val")?.float()?));
        } else {
            for (index, limit) in (0..).zip(rule.need("Vals")?.items()?) {
                limits.push((Measure::IntervalPercent(index), limit.float()?));
            }
        }
    }
    if limits.is_empty() { Err(rules.error("without a rule, every image would pass")) } else { Ok(limits) }
}

/// A PNG file as an image like `actual`.
pub fn read(actual: &Resource, file: &str, bytes: &[u8]) -> Result<Resource, String> {
    let name = file.rsplit('/').next().unwrap_or(file);
    let image = actual.as_image().filter(|(format, _)| format.is_color() && !format.is_integer());
    let (format, image) = image.ok_or_else(|| format!("'{}' is no image of floating-point colours", actual.name))?;
    let (size, data) = png::read(bytes, format).map_err(|cause| format!("{name}: {cause}"))?;
    if size != image.size || data.len() != actual.size() {
        let ([width, height, _], [across, down, _]) = (size, image.size);
        let (other, bytes) = (&actual.name, actual.size());
        return Err(format!("{name} has {width}x{height} pixels, and '{other}' {across}x{down} in {bytes} bytes"));
    }
    Ok(Resource::image(name, format, image, data))
}

pub fn expect(test: &mut Test, actual: ResourceId, expected: Resource, limits: Vec<(Measure, f64)>, line: usize) {
    let check = Check::LooksLike { other: test.add_resource(expected), limits };
    test.commands.push(Command::Expect(Expectation { resource: actual, check, origin: format!("line {line}") }));
}
