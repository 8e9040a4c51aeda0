//! `BUFFER`, `IMAGE`, `STRUCT` and `SAMPLER`.

use ash::vk;

use super::Reader;
use crate::formats::element::{Element, Packing, Placement, checked_size};
use crate::formats::state::Setting;
use crate::formats::tokens::Tokens;
use crate::formats::{Result, decode, png};
use crate::test::usage::uses;
use crate::test::{Format, Image, Resource, ResourceId, Sampler, Scalar, Value};

pub const SCALARS: [(&str, Scalar); 11] = [
    ("int8", Scalar::I8),
    ("int16", Scalar::I16),
    ("int32", Scalar::I32),
    ("int64", Scalar::I64),
    ("uint8", Scalar::U8),
    ("uint16", Scalar::U16),
    ("uint32", Scalar::U32),
    ("uint64", Scalar::U64),
    ("float16", Scalar::F16),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
];

const KEYWORDS: &str = "DATA_TYPE FORMAT SIZE WIDTH HEIGHT DEPTH LAYERS MIP_LEVELS SAMPLES DIM_1D DIM_2D DIM_3D DIM_CUBE \
    RESIDENT DATA FILL SERIES_FROM FILE";

const SAMPLER_KEYWORDS: &str = "MAG_FILTER MIN_FILTER MIPMAP_MODE ADDRESS_MODE_U ADDRESS_MODE_V ADDRESS_MODE_W \
    BORDER_COLOR MIN_LOD MAX_LOD LOD_BIAS NORMALIZED_COORDS UNNORMALIZED_COORDS COMPARE COMPARE_OP";

/// A structure in std140 and in std430, or why it cannot be laid out so.
pub type Structure = [Result<Element, String>; 2];

/// What a `BUFFER` or `IMAGE` has said so far.
#[derive(Default)]
struct Declaration {
    element: Option<Element>,
    count: Option<u32>,
    image: Option<Image>,
    layered: bool,
    data: Vec<u8>,
}

impl Declaration {
    fn image(&mut self) -> &mut Image {
        self.image.get_or_insert(Image::flat(1, 1))
    }

    /// How many elements fill the first mip level of an image, and all of them.
    fn texel_counts(&self) -> Option<[usize; 2]> {
        let (image, format) = (self.settled_image()?, self.element.as_ref().and_then(|element| element.format));
        let count = |levels| format.map_or(image.texels_before(levels), |format| image.blocks_before(format, levels));
        Some([1, image.mip_levels].map(count))
    }

    fn settled_image(&self) -> Option<Image> {
        use vk::ImageViewType as View;
        let image = self.image?;
        Some(match (image.view, self.layered) {
            (View::TYPE_1D, true) => Image { view: View::TYPE_1D_ARRAY, ..image },
            (View::TYPE_2D, true) => Image { view: View::TYPE_2D_ARRAY, ..image },
            (View::CUBE, true) => Image { view: View::CUBE_ARRAY, ..image },
            (View::CUBE, false) => image.with_layers(6),
            _ => image,
        })
    }
}

impl Reader<'_> {
    /// A type by its name, such as `vec3<float>`, `mat2x4<double>[3]`, a format or a structure.
    pub(super) fn element(&self, name: &str, packing: Packing, placement: Placement) -> Result<Element, String> {
        let (base, length) = name.strip_suffix(']').and_then(|open| open.split_once('[')).unzip();
        let base = base.unwrap_or(name);
        let element = match (self.structures.items.get(base), Format::parse(base)) {
            (Some(structure), _) => structure[packing as usize].clone()?,
            // No block holds a texel of three small components, so it needs no padding.
            (_, Some(format)) if format.components()[0].bits < 32 => Element::texel(format).tight(),
            (_, Some(format)) => Element::texel(format),
            _ => numeric_element(base, packing, placement.matrix_stride).ok_or_else(|| {
                let known = SCALARS.iter().map(|row| row.0).chain(self.structures.items.keys().copied());
                self.tokens.unknown("type", base, known.chain(Format::all().map(|format| format.name()))).message
            })??,
        };
        match length.map(|length| (length, length.parse())) {
            None => Ok(element),
            Some(("", _)) => Ok(element.in_array(packing)),
            Some((_, Ok(count))) => element.repeated(count, packing, placement.array_stride),
            Some((length, Err(_))) => Err(format!("'{length}' is no array length")),
        }
    }

    /// A type, and the packing after it, if any.
    pub(super) fn data_type(&mut self) -> Result<Element> {
        let name = self.tokens.word("a type")?;
        let packing =
            if !self.tokens.eat("STD430") && self.tokens.eat("STD140") { Packing::Std140 } else { Packing::Std430 };
        self.tokens.here(self.element(name, packing, Placement::default()))
    }

    pub(super) fn structure(&mut self) -> Result<()> {
        let (name, start) = (self.structures.fresh(&mut self.tokens)?, self.tokens.line);
        let stride = self.tokens.optional_count("STRIDE")?;
        let (packings, mut members) = ([Packing::Std140, Packing::Std430], [Vec::new(), Vec::new()]);
        while self.tokens.in_block(start)? {
            let (kind, _name) = (self.tokens.word("a type")?, self.tokens.word("a name for the member")?);
            let mut placement = Placement::default();
            while self.tokens.peek().is_some() {
                let index =
                    self.tokens.choice("keyword", &[("OFFSET", 0), ("ARRAY_STRIDE", 1), ("MATRIX_STRIDE", 2)])?;
                *[&mut placement.offset, &mut placement.array_stride, &mut placement.matrix_stride][index] =
                    Some(self.tokens.count()?);
            }
            for (packing, members) in packings.into_iter().zip(&mut members) {
                let member = self.tokens.here(self.element(kind, packing, placement))?;
                self.tokens.here(self.budget.items::<(usize, Scalar)>(member.fields.len()))?;
                members.push((member, placement.offset));
            }
        }
        let laid_out = packings.map(|packing| {
            let members = std::mem::take(&mut members[packing as usize]);
            Element::structure(members, packing)?.repeated(1, packing, stride)
        });
        self.structures.items.insert(name, laid_out);
        Ok(())
    }

    pub(super) fn buffer(&mut self, is_image: bool) -> Result<()> {
        let name = self.buffers.fresh(&mut self.tokens)?;
        let mut declared = Declaration { image: is_image.then(|| Image::flat(1, 1)), ..Declaration::default() };
        while let Some(keyword) = self.tokens.next() {
            self.buffer_clause(keyword, &mut declared)?;
        }
        let (image, element) = (declared.settled_image(), self.declared_element(&declared)?);
        let mut resource = Resource { name: name.to_owned(), data: Vec::new(), format: element.format, image };
        // The mip levels of an attachment may be declared before its size is known.
        let sized = Resource { image: image.filter(|image| is_image || image.size != [1; 3]), ..resource.clone() };
        self.tokens.here(sized.check())?;
        let size = self.tokens.here(checked_size(declared.count.unwrap_or(0) as usize, element.stride()))?;
        self.tokens.here(self.budget.data(size.max(resource.size()).saturating_sub(declared.data.len())))?;
        self.tokens.here(self.budget.items::<(usize, Scalar)>(element.fields.len()))?;
        resource.data = if declared.data.is_empty() { vec![0; size] } else { declared.data };
        resource.data.resize(size.max(resource.data.len()), 0);
        let id = self.test.add_resource(resource);
        self.elements.insert(id, element);
        self.buffers.items.insert(name, id);
        Ok(())
    }

    fn declared_element(&self, declared: &Declaration) -> Result<Element> {
        let element =
            declared.element.clone().ok_or_else(|| self.tokens.error("DATA_TYPE or FORMAT must come first"))?;
        Ok(if declared.image.is_some() && element.format.is_some() { element.tight() } else { element })
    }

    fn buffer_clause(&mut self, keyword: &str, declared: &mut Declaration) -> Result<()> {
        match keyword {
            "DATA_TYPE" => declared.element = Some(self.data_type()?),
            "FORMAT" => declared.element = Some(Element::texel(self.tokens.format()?).tight()),
            "SIZE" => declared.count = Some(self.tokens.count()?),
            "WIDTH" => declared.image().size[0] = self.tokens.count()?,
            "HEIGHT" => declared.image().size[1] = self.tokens.count()?,
            "DEPTH" => declared.image().size[2] = self.tokens.count()?,
            "LAYERS" => (declared.image().layers, declared.layered) = (self.tokens.count()?, true),
            "MIP_LEVELS" => declared.image().mip_levels = self.tokens.count()?,
            "SAMPLES" => declared.image().samples = self.tokens.count()?,
            "DIM_1D" => declared.image().view = vk::ImageViewType::TYPE_1D,
            "DIM_2D" => declared.image().view = vk::ImageViewType::TYPE_2D,
            "DIM_3D" => declared.image().view = vk::ImageViewType::TYPE_3D,
            "DIM_CUBE" => declared.image().view = vk::ImageViewType::CUBE,
            "RESIDENT" => declared.image().resident = Some(self.tokens.rect()?),
            "DATA" => declared.data = self.listed_data(declared)?,
            "FILL" | "SERIES_FROM" => declared.data = self.series(keyword == "SERIES_FROM", declared)?,
            "FILE" => self.file_data(declared)?,
            _ => return Err(self.tokens.unknown("keyword", keyword, KEYWORDS.split_whitespace())),
        }
        Ok(())
    }

    fn listed_data(&mut self, declared: &Declaration) -> Result<Vec<u8>> {
        let (element, start) = (self.declared_element(declared)?, self.tokens.line);
        let data = element.read(&mut self.tokens, |tokens| tokens.in_block(start))?;
        self.tokens.here(self.budget.data(data.len()))?;
        let count = data.len() / element.stride().max(1);
        match declared.texel_counts() {
            Some([first, all]) if count != first && count != all => {
                let unit = if element.format.is_some_and(Format::is_compressed) { "blocks" } else { "texels" };
                Err(self.tokens.error(format!("the image has {all} {unit}, but the data has {count}")))
            }
            _ => Ok(data),
        }
    }

    fn series(&mut self, increasing: bool, declared: &Declaration) -> Result<Vec<u8>> {
        let element = self.declared_element(declared)?;
        let texels = declared.texel_counts().map(|[_, all]| all);
        let count = declared.count.map(|count| count as usize).or(texels);
        let count = count.ok_or_else(|| self.tokens.error("SIZE must come before the way to fill the buffer"))?;
        let scalar = element.fields[0].1;
        let first = self.tokens.value(scalar)?;
        self.tokens.here(checked_size(count, element.stride()).and_then(|size| self.budget.data(size)))?;
        if !increasing {
            return self.tokens.here(element.fill(count, first));
        }
        self.tokens.keyword("INC_BY")?;
        let step = self.tokens.value(scalar)?;
        self.tokens.here(element.generate(count, |index| match first {
            Value::Int(first) => Value::Int(first + index as i128 * step.to_int()),
            Value::Float(first) => Value::Float(first + index as f64 * step.to_f64()),
        }))
    }

    fn file_data(&mut self, declared: &mut Declaration) -> Result<()> {
        let kind = ["TEXT", "BINARY", "PNG"].into_iter().find(|kind| self.tokens.eat(kind));
        let (name, element) = (self.tokens.word("a file name")?, self.declared_element(declared)?);
        let bytes = self.tokens.here(self.surroundings.file(name))?;
        declared.data = match kind {
            Some("BINARY") => bytes,
            Some("TEXT") => {
                let text = decode(&bytes);
                let data = element.read(&mut Tokens::new(&text, 1), |tokens| Ok(tokens.skip_lines()));
                self.tokens.here(data.map_err(|error| format!("{name}, {error}")))?
            }
            _ => {
                let format = element.format.ok_or_else(|| self.tokens.error("a PNG file needs a FORMAT"))?;
                let (size, data) =
                    self.tokens.here(png::read(&bytes, format).map_err(|cause| format!("{name}: {cause}")))?;
                declared.image().size = size;
                data
            }
        };
        self.tokens.here(self.budget.data(declared.data.len()))
    }

    /// Gives an attachment the size of its framebuffer, which outweighs what it was declared with.
    pub(super) fn shape_attachment(&mut self, id: ResourceId, size: [u32; 2]) -> Result<()> {
        let resource = &mut self.test[id];
        let image = resource.image.get_or_insert(Image::flat(1, 1));
        image.size = [size[0], size[1], 1];
        self.tokens.here(resource.check())
    }

    /// A plain buffer that is bound as an image is one row of texels.
    pub(super) fn shape_remaining_images(&mut self) {
        let images: Vec<_> = self.test.pipelines.iter().flat_map(uses).filter(|(_, usage)| usage.is_image()).collect();
        for (id, _) in images {
            let resource = &mut self.test[id];
            if let (Some(format), None) = (resource.format, resource.image) {
                resource.image = Some(Image::flat((resource.data.len() / format.texel_size()).max(1) as u32, 1));
            }
        }
    }

    pub(super) fn sampler(&mut self) -> Result<()> {
        let name = self.samplers.fresh(&mut self.tokens)?;
        let (tokens, mut sampler) = (&mut self.tokens, Sampler { max_lod: 1.0, ..Sampler::default() });
        let (mut compares, mut compare_op) = (false, vk::CompareOp::NEVER);
        while let Some(keyword) = tokens.next() {
            match keyword {
                "MAG_FILTER" => sampler.mag_filter = Setting::read(tokens)?,
                "MIN_FILTER" => sampler.min_filter = Setting::read(tokens)?,
                "MIPMAP_MODE" => sampler.mipmap_mode = Setting::read(tokens)?,
                "ADDRESS_MODE_U" => sampler.address_modes[0] = Setting::read(tokens)?,
                "ADDRESS_MODE_V" => sampler.address_modes[1] = Setting::read(tokens)?,
                "ADDRESS_MODE_W" => sampler.address_modes[2] = Setting::read(tokens)?,
                "BORDER_COLOR" => sampler.border_color = Setting::read(tokens)?,
                "MIN_LOD" => sampler.min_lod = Setting::read(tokens)?,
                "MAX_LOD" => sampler.max_lod = Setting::read(tokens)?,
                "LOD_BIAS" => sampler.lod_bias = Setting::read(tokens)?,
                "NORMALIZED_COORDS" => sampler.unnormalized = false,
                "UNNORMALIZED_COORDS" => (sampler.unnormalized, sampler.min_lod, sampler.max_lod) = (true, 0.0, 0.0),
                "COMPARE" => compares = tokens.switch()?,
                "COMPARE_OP" => compare_op = Setting::read(tokens)?,
                _ => return Err(tokens.unknown("keyword", keyword, SAMPLER_KEYWORDS.split_whitespace())),
            }
        }
        if sampler.min_lod > sampler.max_lod {
            return Err(tokens.error("MIN_LOD is greater than MAX_LOD"));
        }
        let id = self.test.add_sampler(Sampler { compare: compares.then_some(compare_op), ..sampler });
        self.samplers.items.insert(name, id);
        Ok(())
    }
}

/// A scalar, `vecN<scalar>` or `matCxR<scalar>`.
fn numeric_element(name: &str, packing: Packing, matrix_stride: Option<u32>) -> Option<Result<Element, String>> {
    let (shape, scalar) = name.strip_suffix('>').and_then(|open| open.split_once('<')).unwrap_or(("", name));
    let scalar = SCALARS.iter().find(|row| row.0 == scalar)?.1;
    let side = |digit: u8| usize::from(digit - b'0');
    Some(match *shape.as_bytes() {
        [] => Ok(Element::vector(scalar, 1)),
        [b'v', b'e', b'c', width @ b'2'..=b'4'] => Ok(Element::vector(scalar, side(width))),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            Element::vector(scalar, side(rows)).repeated(side(columns), packing, matrix_stride)
        }
        _ => return None,
    })
}
