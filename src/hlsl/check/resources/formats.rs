//! The formats of storage images and texel buffers.

use spirv::ImageFormat::{self, *};

use super::Globals;
use crate::diag::Code;
use crate::hlsl::check::{Checked, Declaration, Ty};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::source::Span;

/// The format that an element type implies. No format has three components, so glslang takes four. DXC gives `half` and
/// the minimum-precision types 16 bits.
pub(super) fn implied(texel: Numeric, is_dxc: bool) -> Option<ImageFormat> {
    let [one, two, four] = match if is_dxc { texel.base.native() } else { texel.base } {
        Base::I64 => [R64i, Unknown, Unknown],
        Base::U64 => [R64ui, Unknown, Unknown],
        Base::F16 => [R16f, Rg16f, Rgba16f],
        Base::I16 => [R16i, Rg16i, Rgba16i],
        Base::U16 => [R16ui, Rg16ui, Rgba16ui],
        base if base.is_float() => [R32f, Rg32f, Rgba32f],
        base if base.scalar().is_signed_integer() => [R32i, Rg32i, Rgba32i],
        _ => [R32ui, Rg32ui, Rgba32ui],
    };
    let format = match texel.shape.count() {
        1 => one,
        2 => two,
        3 if is_dxc => Unknown,
        _ => four,
    };
    (format != Unknown).then_some(format)
}

fn from_name(name: &str) -> Option<ImageFormat> {
    let name = match name {
        "r11g11b10f" => "r11fg11fb10f",
        other => other,
    };
    let formats = (0..).map_while(ImageFormat::from_u32);
    formats.into_iter().find(|format| format!("{format:?}").eq_ignore_ascii_case(name))
}

impl<'a> Globals<'_, 'a> {
    /// Vulkan needs a format of the element's kind, though signedness may differ.
    pub(super) fn check_format(&mut self, format: ImageFormat, element: Ty, span: Span) -> Checked<()> {
        let kind = |format| match format {
            R64i | R64ui => "64-bit integers",
            _ if format as u32 >= Rgba32i as u32 => "integers",
            _ => "floats",
        };
        let own = self
            .checker
            .tree
            .texel_of(element)
            .and_then(|texel| implied(Numeric { shape: Shape::Scalar, ..texel }, false));
        if format == Unknown || own.is_some_and(|own| kind(own) == kind(format)) {
            return Ok(());
        }
        self.checker.tree.fail(
            span,
            Code::ImageFormat,
            format!("this format holds {}, which does not suit the resource", kind(format)),
        )
    }

    /// The format of `[[vk::image_format("name")]]` or glslang's `[[spv::format_name]]`.
    pub(super) fn declared_format(&mut self, declaration: &Declaration<'a>) -> Checked<Option<ImageFormat>> {
        for attribute in declaration.attributes {
            let name = match (
                attribute.namespace.map(|name| self.checker.tree.text(name)),
                self.checker.tree.text(attribute.name),
            ) {
                (Some("vk"), "image_format") => {
                    let name = self.checker.attribute_string(attribute, 0)?;
                    self.checker.tree.text(name)
                }
                (Some("spv"), name) if name.starts_with("format_") => &name["format_".len()..],
                _ => continue,
            };
            return match from_name(name) {
                None => self.checker.tree.fail(
                    attribute.span,
                    Code::ImageFormat,
                    format!("`{name}` is not an image format"),
                ),
                known => Ok(known),
            };
        }
        Ok(None)
    }
}
