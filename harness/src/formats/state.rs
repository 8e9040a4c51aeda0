//! Fixed-function state by the names of Vulkan's structures, as VkScript has it and AmberScript's `STATE` does.

use ash::vk;

use super::Result;
use super::tokens::Tokens;
use crate::test::Graphics;

/// A type of state that scripts can spell.
pub trait Setting: Sized {
    fn read(tokens: &mut Tokens) -> Result<Self>;
    fn show(&self) -> String;
}

macro_rules! enumerations {
    ($($name:ident $prefix:literal $values:expr;)*) => {$(
        impl Setting for vk::$name {
            fn read(tokens: &mut Tokens) -> Result<Self> {
                tokens.variant($prefix, $values.map(vk::$name::from_raw))
            }

            fn show(&self) -> String {
                format!("{self:?}").to_lowercase()
            }
        }
    )*};
}

enumerations! {
    PrimitiveTopology "VK_PRIMITIVE_TOPOLOGY_" 0..=10;
    PolygonMode "VK_POLYGON_MODE_" 0..=2;
    FrontFace "VK_FRONT_FACE_" 0..=1;
    CompareOp "VK_COMPARE_OP_" 0..=7;
    StencilOp "VK_STENCIL_OP_" 0..=7;
    LogicOp "VK_LOGIC_OP_" 0..=15;
    BlendFactor "VK_BLEND_FACTOR_" 0..=18;
    BlendOp "VK_BLEND_OP_" (0..=4).chain(vk::BlendOp::ZERO_EXT.as_raw()..=vk::BlendOp::BLUE_EXT.as_raw());
    Filter "VK_FILTER_" 0..=1;
    SamplerMipmapMode "VK_SAMPLER_MIPMAP_MODE_" 0..=1;
    SamplerAddressMode "VK_SAMPLER_ADDRESS_MODE_" 0..=4;
    BorderColor "VK_BORDER_COLOR_" 0..=5;
    VertexInputRate "VK_VERTEX_INPUT_RATE_" 0..=1;
}

macro_rules! plain {
    ($($name:ty: $read:expr;)*) => {$(
        impl Setting for $name {
            fn read(tokens: &mut Tokens) -> Result<Self> {
                $read(tokens)
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

plain! {
    bool: Tokens::switch;
    u32: Tokens::count;
    f32: |tokens: &mut Tokens| tokens.float().map(|value| value as f32);
}

macro_rules! masks {
    ($($name:ident $prefix:literal $bits:expr;)*) => {$(
        impl Setting for vk::$name {
            fn read(tokens: &mut Tokens) -> Result<Self> {
                read_mask(tokens, $prefix, $bits).map(vk::$name::from_raw)
            }

            fn show(&self) -> String {
                self.as_raw().to_string()
            }
        }
    )*};
}

masks! {
    CullModeFlags "VK_CULL_MODE_" &[("NONE", 0), ("FRONT", 1), ("BACK", 2), ("FRONT_AND_BACK", 3)];
    ColorComponentFlags "VK_COLOR_COMPONENT_" &[("R", 1), ("G", 2), ("B", 4), ("A", 8)];
}

/// Names of bits or numbers, up to the end of the line or an `END`, with or without `|` between them.
pub fn read_mask(tokens: &mut Tokens, prefix: &str, bits: &[(&str, u32)]) -> Result<u32> {
    let (mut mask, all) = (0, bits.iter().fold(0, |all, bit| all | bit.1));
    while tokens.peek().is_some_and(|word| word != "END") {
        for word in tokens.word("a flag")?.split('|').filter(|word| !word.is_empty()) {
            let name = word.trim_start_matches(prefix).trim_end_matches("_BIT");
            let named = bits.iter().find(|bit| bit.0 == name).map(|bit| bit.1);
            let bit = named.or_else(|| Tokens::new(word, 0).count().ok().filter(|number| number & !all == 0));
            mask |= bit.ok_or_else(|| tokens.unknown("flag", word, bits.iter().map(|bit| bit.0)))?;
        }
    }
    Ok(mask)
}

macro_rules! settings {
    ($graphics:ident: $($name:literal => $place:expr,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// Reads the value of the state called `name`. False when there is no such state.
        pub fn set($graphics: &mut Graphics, name: &str, tokens: &mut Tokens) -> Result<bool> {
            match name {
                $($name => $place = Setting::read(tokens)?,)*
                _ => return Ok(false),
            }
            Ok(true)
        }

        /// The value of each of [`NAMES`].
        pub fn values($graphics: &Graphics) -> Vec<String> {
            vec![$($place.show()),*]
        }
    };
}

settings! { graphics:
    "topology" => graphics.topology,
    "primitiveRestartEnable" => graphics.primitive_restart,
    "patchControlPoints" => graphics.patch_control_points,
    "depthClampEnable" => graphics.depth_clamp,
    "rasterizerDiscardEnable" => graphics.rasterizer_discard,
    "polygonMode" => graphics.polygon_mode,
    "cullMode" => graphics.cull_mode,
    "frontFace" => graphics.front_face,
    "depthBiasEnable" => graphics.depth_bias,
    "depthBiasConstantFactor" => graphics.depth_bias_factors[0],
    "depthBiasClamp" => graphics.depth_bias_factors[1],
    "depthBiasSlopeFactor" => graphics.depth_bias_factors[2],
    "lineWidth" => graphics.line_width,
    "viewMask" => graphics.view_mask,
    "logicOpEnable" => graphics.logic_op_enable,
    "logicOp" => graphics.logic_op,
    "blendEnable" => graphics.blend,
    "srcColorBlendFactor" => graphics.blend_equations[0].source,
    "dstColorBlendFactor" => graphics.blend_equations[0].destination,
    "colorBlendOp" => graphics.blend_equations[0].op,
    "srcAlphaBlendFactor" => graphics.blend_equations[1].source,
    "dstAlphaBlendFactor" => graphics.blend_equations[1].destination,
    "alphaBlendOp" => graphics.blend_equations[1].op,
    "colorWriteMask" => graphics.color_write_mask,
    "depthTestEnable" => graphics.depth_test,
    "depthWriteEnable" => graphics.depth_write,
    "depthCompareOp" => graphics.depth_compare,
    "depthBoundsTestEnable" => graphics.depth_bounds_test,
    "minDepthBounds" => graphics.depth_bounds[0],
    "maxDepthBounds" => graphics.depth_bounds[1],
    "stencilTestEnable" => graphics.stencil_test,
    "front.failOp" => graphics.stencil[0].fail,
    "front.passOp" => graphics.stencil[0].pass,
    "front.depthFailOp" => graphics.stencil[0].depth_fail,
    "front.compareOp" => graphics.stencil[0].compare,
    "front.compareMask" => graphics.stencil[0].compare_mask,
    "front.writeMask" => graphics.stencil[0].write_mask,
    "front.reference" => graphics.stencil[0].reference,
    "back.failOp" => graphics.stencil[1].fail,
    "back.passOp" => graphics.stencil[1].pass,
    "back.depthFailOp" => graphics.stencil[1].depth_fail,
    "back.compareOp" => graphics.stencil[1].compare,
    "back.compareMask" => graphics.stencil[1].compare_mask,
    "back.writeMask" => graphics.stencil[1].write_mask,
    "back.reference" => graphics.stencil[1].reference,
}
