//! The layout of one element of a script's buffer. It is worked out here, not by the compiler, so that the two check
//! each other.

use std::ops::Range;

use super::Result;
use super::numbers::Tolerance;
use super::tokens::Tokens;
use crate::test::{Comparison, Format, MAX_RESOURCE_BYTES, Rule, Scalar, Value};

/// The most numbers in one element.
const MAX_FIELDS: usize = 1 << 16;

/// What equality means for doubles in Amber, and so in the scripts that were written for it.
const DOUBLE_TOLERANCE: Tolerance = Tolerance::Percent(1e-6);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Packing {
    Std140,
    Std430,
}

/// A type, as the numbers that a script lists for it.
#[derive(Clone, Debug)]
pub struct Element {
    /// The offset and type of each number. Never empty.
    pub fields: Vec<(usize, Scalar)>,
    /// Up to the end of the last number, or of the padding of an aggregate.
    size: usize,
    alignment: usize,
    /// How many numbers make a vector, or a column.
    pub width: usize,
    pub format: Option<Format>,
}

/// What a script may say about a member of a structure.
#[derive(Clone, Copy, Default, Debug)]
pub struct Placement {
    pub offset: Option<u32>,
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
}

impl Element {
    pub fn vector(scalar: Scalar, width: usize) -> Element {
        Element {
            fields: (0..width).map(|index| (index * scalar.size(), scalar)).collect(),
            size: width * scalar.size(),
            alignment: width.next_power_of_two() * scalar.size(),
            width,
            format: Format::of(scalar, width),
        }
    }

    /// A texel: one number for each component, or one for all of a packed format. A compressed block is words.
    pub fn texel(format: Format) -> Element {
        let first = format.components()[0];
        let element = match format.texel_size() {
            size if format.is_compressed() => Element::vector(Scalar::U32, size / 4),
            _ if !format.is_color() && !format.is_packed() => Element::vector(first.scalar(), 1),
            _ if !format.is_packed() => Element::vector(first.scalar(), format.components().len()),
            1 => Element::vector(Scalar::U8, 1),
            2 => Element::vector(Scalar::U16, 1),
            _ => Element::vector(Scalar::U32, 1),
        };
        Element { format: Some(format), ..element }
    }

    /// Without the padding after a vector of three.
    pub fn tight(self) -> Element {
        Element { alignment: 1, ..self }
    }

    /// The distance from one element of a buffer to the next.
    pub fn stride(&self) -> usize {
        self.size.next_multiple_of(self.alignment)
    }

    /// As an element of an array.
    pub fn in_array(self, packing: Packing) -> Element {
        let alignment = if packing == Packing::Std140 { self.alignment.max(16) } else { self.alignment };
        Element { size: self.size.next_multiple_of(alignment), alignment, ..self }
    }

    /// An array, or a matrix of columns.
    pub fn repeated(self, count: usize, packing: Packing, stride: Option<u32>) -> Result<Element, String> {
        let one = self.in_array(packing);
        let stride = stride.map_or(one.size, |stride| stride as usize);
        let size = checked_size(count, stride)?;
        if count == 0 || count.saturating_mul(one.fields.len()) > MAX_FIELDS {
            return Err(format!("one element holds 1 to {MAX_FIELDS} numbers"));
        }
        let fields =
            (0..count).flat_map(|index| one.fields.iter().map(move |&(at, scalar)| (index * stride + at, scalar)));
        Ok(Element { fields: fields.collect(), size, format: None, ..one })
    }

    /// A matrix whose numbers are listed across the vectors that it is stored as.
    pub fn transposed(self) -> Element {
        let count = self.fields.len() / self.width;
        let fields = (0..self.fields.len()).map(|index| self.fields[index % count * self.width + index / count]);
        Element { fields: fields.collect(), width: count, ..self }
    }

    /// The ranges of bytes that the numbers of `count` elements fill, in order.
    pub fn runs(&self, count: usize) -> Vec<Range<usize>> {
        let mut fields: Vec<_> = (0..count * self.fields.len()).map(|index| self.field(index)).collect();
        fields.sort_by_key(|field| field.0);
        let runs = fields.chunk_by(|one, next| one.0 + one.1.size() == next.0);
        runs.map(|run| run[0].0..run[0].0 + run.iter().map(|field| field.1.size()).sum::<usize>()).collect()
    }

    /// A structure of members, each with the offset that it was given, if any.
    pub fn structure(members: Vec<(Element, Option<u32>)>, packing: Packing) -> Result<Element, String> {
        let mut all = Element { fields: Vec::new(), size: 0, alignment: 1, width: 1, format: None };
        for (member, offset) in members {
            let start = offset.map_or(all.size.next_multiple_of(member.alignment), |offset| offset as usize);
            if start < all.size {
                return Err(format!("the offset {start} lies inside the member before, which ends at {}", all.size));
            }
            all.fields.extend(member.fields.iter().map(|&(at, scalar)| (start + at, scalar)));
            all.size = checked_size(1, start + member.size)?;
            all.alignment = all.alignment.max(member.alignment);
        }
        all.repeated(1, packing, None)
    }

    /// The offset and type of the `index`th number from the start of an element.
    pub fn field(&self, index: usize) -> (usize, Scalar) {
        let (offset, scalar) = self.fields[index % self.fields.len()];
        ((index / self.fields.len()).saturating_mul(self.stride()).saturating_add(offset), scalar)
    }

    /// The bytes of `count` elements, whose numbers `value` gives by index.
    pub fn generate(&self, count: usize, value: impl Fn(usize) -> Value) -> Result<Vec<u8>, String> {
        let mut bytes = vec![0; checked_size(count, self.stride())?];
        // Overlapping strides could otherwise make a small buffer take for ever.
        checked_size(count, self.fields.len())?;
        for index in 0..count * self.fields.len() {
            let (offset, scalar) = self.field(index);
            scalar.write(
                &mut bytes,
                offset,
                if scalar == Scalar::F16 { truncate_half(value(index)) } else { value(index) },
            );
        }
        Ok(bytes)
    }

    /// The bytes of `count` elements whose numbers all are `value`.
    pub fn fill(&self, count: usize, value: Value) -> Result<Vec<u8>, String> {
        let (size, one) = (checked_size(count, self.stride())?, self.generate(count.min(1), |_| value)?);
        // Zeros cost no memory until they are used.
        Ok(if one.iter().all(|&byte| byte == 0) { vec![0; size] } else { one[..self.stride()].repeat(count) })
    }

    /// Reads numbers while `more` says so, and lays them out. The last element is filled up with zeros.
    pub fn read<'a>(&self, tokens: &mut Tokens<'a>, more: impl Fn(&mut Tokens<'a>) -> Result<bool>) -> Result<Vec<u8>> {
        let mut values = Vec::new();
        while more(tokens)? {
            values.push(tokens.value(self.field(values.len()).1)?);
        }
        let count = values.len().div_ceil(self.fields.len());
        tokens.here(self.generate(count, |index| values.get(index).copied().unwrap_or(Value::Int(0))))
    }

    /// Reads one or more expected numbers, and makes a rule of each.
    pub fn read_rules(&self, tokens: &mut Tokens, rule: impl Fn(usize, Value) -> Rule) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        while rules.is_empty() || tokens.at_number() {
            rules.push(rule(rules.len(), tokens.value(self.field(rules.len()).1)?));
        }
        Ok(rules)
    }

    /// The rule for the `index`th number. Tolerances go by component, and the first stands in for missing ones.
    pub fn near(&self, index: usize, value: Value, tolerances: &[Tolerance]) -> Rule {
        let Some(tolerance) = tolerances.get(index % self.width).or(tolerances.first()) else {
            return self.compare(index, Comparison::Equal, value);
        };
        let (value, stored) = (value.to_f64(), self.field(index).1.round(value).to_f64());
        let rounding = if stored.is_finite() { (stored - value).abs() } else { 0.0 };
        Rule::Near { value, tolerance: tolerance.around(value) + rounding }
    }

    /// The rule for the `index`th number, where a script gives no tolerance.
    pub fn compare(&self, index: usize, comparison: Comparison, value: Value) -> Rule {
        match (comparison, self.field(index).1) {
            (Comparison::Equal, Scalar::F64) => self.near(index, value, &[DOUBLE_TOLERANCE]),
            _ => Rule::Compare(comparison, value),
        }
    }
}

/// Amber rounds the halves of a buffer towards zero, and the expected results of existing scripts depend on that.
fn truncate_half(value: Value) -> Value {
    let bits = Scalar::F16.to_bits(value);
    let grew = Scalar::F16.decode(bits).to_f64().abs() > f64::from(value.to_f64() as f32).abs();
    Scalar::F16.decode(bits - u64::from(grew))
}

/// The size of `count` things, unless that is past the limit.
pub fn checked_size(count: usize, each: usize) -> Result<usize, String> {
    count.checked_mul(each).filter(|&size| size <= MAX_RESOURCE_BYTES).ok_or_else(|| {
        format!(
            "{count} elements of {each} bytes are more than the limit of {} MiB for one resource",
            MAX_RESOURCE_BYTES >> 20
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(element: &Element) -> Vec<usize> {
        element.fields.iter().map(|field| field.0).collect()
    }

    #[test]
    fn matrix_columns_follow_the_packing() {
        let matrix = |packing| Element::vector(Scalar::F32, 2).repeated(2, packing, None).unwrap();
        assert_eq!(offsets(&matrix(Packing::Std140)), [0, 4, 16, 20]);
        assert_eq!(offsets(&matrix(Packing::Std430)), [0, 4, 8, 12]);
    }

    #[test]
    fn a_scalar_fills_the_gap_after_a_vector_of_three() {
        let members = [3, 1, 2].map(|width| (Element::vector(Scalar::F32, width), None));
        let structure = Element::structure(members.to_vec(), Packing::Std430).unwrap();
        assert_eq!((offsets(&structure), structure.stride()), (vec![0, 4, 8, 12, 16, 20], 32));
    }
}
