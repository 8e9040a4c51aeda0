//! `BUFFER`, `IMAGE` and `SAMPLER`.

use std::fmt::Write;

use ash::vk::{self, ImageViewType as View};

use super::{Verdict, Writer, expect, float, joined, name_in, number};
use crate::formats::amber::buffers::SCALARS;
use crate::formats::element::Element;
use crate::formats::state::Setting;
use crate::test::usage::{self, Use};
use crate::test::{
    Check, Command, Expectation, Format, Image, Probe, Rect, Resource, ResourceId, Sampler, Scalar, Test,
};

/// The most bytes of an image that are listed in the script. Amber reads no image from a binary file.
const MAX_LISTED_BYTES: usize = 1 << 22;

/// The type of a resource in the script, which is also how its expectations read it.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Texels(Format),
    Numbers(Scalar),
}

impl Declared {
    pub fn element(self) -> Element {
        match self {
            Declared::Texels(format) => Element::texel(format).tight(),
            Declared::Numbers(scalar) => Element::vector(scalar, 1),
        }
    }

    pub fn scalar(self) -> Scalar {
        self.element().fields[0].1
    }
}

/// By resource. Where its uses leave a choice, it is the type in which AmberScript can state its expectations.
pub fn declared_types(test: &Test) -> Vec<Declared> {
    use vk::DescriptorType as Kind;
    let as_texels = [Kind::UNIFORM_TEXEL_BUFFER, Kind::STORAGE_TEXEL_BUFFER].map(Use::Descriptor);
    let texels = |(resource, uses): (&Resource, Vec<Use>)| {
        let needs_format = resource.image.is_some() || uses.iter().any(|one| as_texels.contains(one));
        resource.format.filter(|_| needs_format).map(Declared::Texels)
    };
    let mut types: Vec<_> = test.resources.iter().zip(usage::by_resource(test)).map(texels).collect();
    for (id, scalar) in test.pipelines.iter().filter_map(|pipeline| pipeline.as_graphics()?.indices) {
        types[id.0].get_or_insert(Declared::Numbers(scalar));
    }
    let (mut probes, mut pairs) = (vec![Vec::new(); types.len()], Vec::new());
    for command in test.all_commands() {
        match command {
            Command::Expect(Expectation { resource, check: Check::Values(own), .. }) => probes[resource.0].extend(own),
            Command::Expect(Expectation { resource, check, .. }) => {
                let wanted = match check {
                    Check::RootMeanSquare { fields, .. } => fields.first().map(|field| Declared::Numbers(field.1)),
                    Check::Histogram { .. } => Some(Declared::Texels(Format::named("R8G8B8A8_UINT"))),
                    _ => None,
                };
                types[resource.0] = types[resource.0].or(wanted);
                pairs.extend(check.other().map(|other| [resource.0, other.0]));
            }
            Command::Copy { from, to } => pairs.push([from.0, to.0]),
            _ => {}
        }
    }
    for (declared, probes) in types.iter_mut().zip(&probes) {
        *declared = declared.or_else(|| best_scalar(probes).map(Declared::Numbers));
    }
    // Amber compares and copies only buffers of one type.
    for [one, other] in pairs {
        (types[one], types[other]) = (types[one].or(types[other]), types[other].or(types[one]));
    }
    let settle = |(declared, resource): (Option<Declared>, &Resource)| {
        let fits = |declared: &Declared| resource.image.is_some() || resource.size() % declared.element().stride() == 0;
        declared.into_iter().chain([Declared::Numbers(Scalar::U32)]).find(fits).unwrap_or(Declared::Numbers(Scalar::U8))
    };
    types.into_iter().zip(&test.resources).map(settle).collect()
}

/// Exact values of any type can be expected as unsigned integers.
fn best_scalar(probes: &[&Probe]) -> Option<Scalar> {
    let first = probes.first()?.scalar;
    let suits = |&scalar: &Scalar| probes.iter().all(|probe| expect::standard_clauses(probe, scalar).is_some());
    Some([first, Scalar::U32, Scalar::U16, Scalar::U8].into_iter().find(suits).unwrap_or(first))
}

/// What follows an image's format.
fn shape(image: Image) -> String {
    let ([width, height, depth], mut text) = (image.size, String::new());
    for (keyword, value) in [("MIP_LEVELS", image.mip_levels), ("SAMPLES", image.samples)] {
        if value > 1 {
            let _ = write!(text, "{keyword} {value} ");
        }
    }
    let _ = match image.view {
        View::TYPE_1D | View::TYPE_1D_ARRAY => write!(text, "DIM_1D WIDTH {width}"),
        View::TYPE_3D => write!(text, "DIM_3D WIDTH {width} HEIGHT {height} DEPTH {depth}"),
        View::CUBE | View::CUBE_ARRAY => write!(text, "DIM_CUBE WIDTH {width} HEIGHT {height}"),
        _ => write!(text, "DIM_2D WIDTH {width} HEIGHT {height}"),
    };
    if [View::TYPE_1D_ARRAY, View::TYPE_2D_ARRAY, View::CUBE_ARRAY].contains(&image.view) {
        let _ = write!(text, " LAYERS {}", image.layers);
    }
    if let Some(Rect { x, y, width, height }) = image.resident {
        let _ = write!(text, " RESIDENT {x} {y} SIZE {width} {height}");
    }
    text
}

/// The texels of an image, a row in each line, if numbers can give them exactly.
fn listed(data: &[u8], format: Format, image: Image) -> Option<String> {
    let (scalar, texel) = (Declared::Texels(format).scalar(), format.texel_size());
    let is_whole =
        [1, image.mip_levels].iter().any(|&levels| image.blocks_before(format, levels) * texel == data.len());
    if !is_whole || data.len() > MAX_LISTED_BYTES || Declared::Texels(format).element().stride() != texel {
        return None;
    }
    let spell = |bytes: &[u8]| Some(number(scalar, scalar.read(bytes, 0).filter(|value| value.to_f64().is_finite())?));
    let row = |row: &[u8]| Some(joined(row.chunks(scalar.size()).map(spell).collect::<Option<Vec<_>>>()?));
    Some(data.chunks(image.size[0] as usize * texel).map(row).collect::<Option<Vec<_>>>()?.join("\n  "))
}

impl Writer<'_> {
    pub(super) fn resource(&mut self, id: ResourceId) -> Verdict {
        let (resource @ Resource { data, .. }, name, declared) = (&self.test[id], self.name(id), self.types[id.0]);
        let (count, is_zero) = (data.len() / declared.element().stride(), data.iter().all(|&byte| byte == 0));
        let (head, contents) = match (resource.as_image(), declared) {
            (Some((format, image)), _) => {
                let texels = || listed(data, format, image).map(|texels| format!(" DATA\n  {texels}\nEND"));
                let contents =
                    if is_zero && data.len() <= resource.texel_bytes() { Some(String::new()) } else { texels() };
                (format!("IMAGE {name} FORMAT {format} {}", shape(image)), contents)
            }
            (None, declared) => {
                let kind = match declared {
                    // As a data type, three wide components would be padded to four.
                    Declared::Texels(format) if format.components().len() == 3 => format!("FORMAT {format}"),
                    Declared::Texels(format) => format!("DATA_TYPE {format}"),
                    Declared::Numbers(scalar) => format!("DATA_TYPE {}", name_in(&SCALARS, scalar)),
                };
                (format!("BUFFER {name} {kind} SIZE {count}"), is_zero.then(|| " FILL 0".to_owned()))
            }
        };
        if contents.is_none() {
            self.file(&format!("{name}.bin"), data)?;
        }
        line!(self, "{head}{}", contents.unwrap_or(format!(" FILE BINARY {name}.bin")));
        Ok(())
    }

    pub(super) fn sampler(&mut self, index: usize, sampler: &Sampler) {
        let [u, v, w] = sampler.address_modes.map(|mode| mode.show());
        let (magnified, minified) = (sampler.mag_filter.show(), sampler.min_filter.show());
        line!(self, "SAMPLER sampler{index} MAG_FILTER {magnified} MIN_FILTER {minified} \\");
        line!(self, "  ADDRESS_MODE_U {u} ADDRESS_MODE_V {v} ADDRESS_MODE_W {w} \\");
        let rare = [
            (sampler.mipmap_mode == vk::SamplerMipmapMode::LINEAR).then(|| "MIPMAP_MODE linear".to_owned()),
            (sampler.lod_bias != 0.0).then(|| format!("LOD_BIAS {:?}", sampler.lod_bias)),
            sampler.compare.map(|op| format!("COMPARE on COMPARE_OP {}", op.show())),
            sampler.unnormalized.then(|| "UNNORMALIZED_COORDS".to_owned()),
        ];
        let (border, rare) = (sampler.border_color.show(), joined(rare.into_iter().flatten()));
        let text = format!(
            "BORDER_COLOR {border} MIN_LOD {} MAX_LOD {} {rare}",
            float(sampler.min_lod),
            float(sampler.max_lod)
        );
        line!(self, "  {}", text.trim_end());
    }
}
