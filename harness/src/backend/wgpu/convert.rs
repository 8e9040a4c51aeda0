//! Vulkan's enumerations in wgpu's terms. A value that wgpu lacks is a skip.

use ash::vk;

use super::lacks;
use crate::Problem;

macro_rules! conversions {
    ($($name:ident($from:ident) -> $to:ident, $what:literal { $($vulkan:ident $wgpu:ident,)* })*) => {$(
        pub fn $name(value: vk::$from) -> Result<wgpu::$to, Problem> {
            match value {
                $(vk::$from::$vulkan => Ok(wgpu::$to::$wgpu),)*
                _ => Err(lacks(format_args!("the {} {value:?}", $what))),
            }
        }
    )*};
}

conversions! {
    texture_format(Format) -> TextureFormat, "image format" {
        R8_UNORM R8Unorm, R8_SNORM R8Snorm, R8_UINT R8Uint, R8_SINT R8Sint, R16_UNORM R16Unorm, R16_SNORM R16Snorm,
        R16_UINT R16Uint, R16_SINT R16Sint, R16_SFLOAT R16Float, R32_UINT R32Uint, R32_SINT R32Sint,
        R32_SFLOAT R32Float, R8G8_UNORM Rg8Unorm, R8G8_SNORM Rg8Snorm, R8G8_UINT Rg8Uint, R8G8_SINT Rg8Sint,
        R16G16_UNORM Rg16Unorm, R16G16_SNORM Rg16Snorm, R16G16_UINT Rg16Uint, R16G16_SINT Rg16Sint,
        R16G16_SFLOAT Rg16Float, R32G32_UINT Rg32Uint, R32G32_SINT Rg32Sint, R32G32_SFLOAT Rg32Float,
        R8G8B8A8_UNORM Rgba8Unorm, R8G8B8A8_SNORM Rgba8Snorm, R8G8B8A8_UINT Rgba8Uint, R8G8B8A8_SINT Rgba8Sint,
        R16G16B16A16_UNORM Rgba16Unorm, R16G16B16A16_SNORM Rgba16Snorm, R16G16B16A16_UINT Rgba16Uint,
        R16G16B16A16_SINT Rgba16Sint, R16G16B16A16_SFLOAT Rgba16Float, R32G32B32A32_UINT Rgba32Uint,
        R32G32B32A32_SINT Rgba32Sint, R32G32B32A32_SFLOAT Rgba32Float, R8G8B8A8_SRGB Rgba8UnormSrgb,
        B8G8R8A8_UNORM Bgra8Unorm, B8G8R8A8_SRGB Bgra8UnormSrgb, A2B10G10R10_UINT_PACK32 Rgb10a2Uint,
        A2B10G10R10_UNORM_PACK32 Rgb10a2Unorm, B10G11R11_UFLOAT_PACK32 Rg11b10Ufloat,
        E5B9G9R9_UFLOAT_PACK32 Rgb9e5Ufloat, D16_UNORM Depth16Unorm, D32_SFLOAT Depth32Float,
        D32_SFLOAT_S8_UINT Depth32FloatStencil8,
    }
    vertex_format(Format) -> VertexFormat, "vertex format" {
        R8_UNORM Unorm8, R8_SNORM Snorm8, R8_UINT Uint8, R8_SINT Sint8, R16_UNORM Unorm16, R16_SNORM Snorm16,
        R16_UINT Uint16, R16_SINT Sint16, R16_SFLOAT Float16, R32_UINT Uint32, R32_SINT Sint32, R32_SFLOAT Float32,
        R8G8_UNORM Unorm8x2, R8G8_SNORM Snorm8x2, R8G8_UINT Uint8x2, R8G8_SINT Sint8x2, R16G16_UNORM Unorm16x2,
        R16G16_SNORM Snorm16x2, R16G16_UINT Uint16x2, R16G16_SINT Sint16x2, R16G16_SFLOAT Float16x2,
        R32G32_UINT Uint32x2, R32G32_SINT Sint32x2, R32G32_SFLOAT Float32x2, R32G32B32_UINT Uint32x3,
        R32G32B32_SINT Sint32x3, R32G32B32_SFLOAT Float32x3, R8G8B8A8_UNORM Unorm8x4, R8G8B8A8_SNORM Snorm8x4,
        R8G8B8A8_UINT Uint8x4, R8G8B8A8_SINT Sint8x4, R16G16B16A16_UNORM Unorm16x4, R16G16B16A16_SNORM Snorm16x4,
        R16G16B16A16_UINT Uint16x4, R16G16B16A16_SINT Sint16x4, R16G16B16A16_SFLOAT Float16x4,
        R32G32B32A32_UINT Uint32x4, R32G32B32A32_SINT Sint32x4, R32G32B32A32_SFLOAT Float32x4,
        B8G8R8A8_UNORM Unorm8x4Bgra, A2B10G10R10_UNORM_PACK32 Unorm10_10_10_2,
    }
    view_dimension(ImageViewType) -> TextureViewDimension, "kind of image" {
        TYPE_1D D1, TYPE_2D D2, TYPE_2D_ARRAY D2Array, TYPE_3D D3, CUBE Cube, CUBE_ARRAY CubeArray,
    }
    filter(Filter) -> FilterMode, "filter" {
        NEAREST Nearest, LINEAR Linear,
    }
    mipmap_filter(SamplerMipmapMode) -> MipmapFilterMode, "filter" {
        NEAREST Nearest, LINEAR Linear,
    }
    address_mode(SamplerAddressMode) -> AddressMode, "address mode" {
        REPEAT Repeat, MIRRORED_REPEAT MirrorRepeat, CLAMP_TO_EDGE ClampToEdge, CLAMP_TO_BORDER ClampToBorder,
    }
    border_color(BorderColor) -> SamplerBorderColor, "border colour" {
        FLOAT_TRANSPARENT_BLACK TransparentBlack, FLOAT_OPAQUE_BLACK OpaqueBlack, FLOAT_OPAQUE_WHITE OpaqueWhite,
    }
    compare(CompareOp) -> CompareFunction, "comparison" {
        NEVER Never, LESS Less, EQUAL Equal, LESS_OR_EQUAL LessEqual, GREATER Greater, NOT_EQUAL NotEqual,
        GREATER_OR_EQUAL GreaterEqual, ALWAYS Always,
    }
    topology(PrimitiveTopology) -> PrimitiveTopology, "topology" {
        POINT_LIST PointList, LINE_LIST LineList, LINE_STRIP LineStrip, TRIANGLE_LIST TriangleList,
        TRIANGLE_STRIP TriangleStrip,
    }
    polygon_mode(PolygonMode) -> PolygonMode, "polygon mode" {
        FILL Fill, LINE Line, POINT Point,
    }
    front_face(FrontFace) -> FrontFace, "winding" {
        COUNTER_CLOCKWISE Ccw, CLOCKWISE Cw,
    }
    face(CullModeFlags) -> Face, "cull mode" {
        FRONT Front, BACK Back,
    }
    step_mode(VertexInputRate) -> VertexStepMode, "input rate" {
        VERTEX Vertex, INSTANCE Instance,
    }
    stencil_op(StencilOp) -> StencilOperation, "stencil operation" {
        KEEP Keep, ZERO Zero, REPLACE Replace, INVERT Invert, INCREMENT_AND_CLAMP IncrementClamp,
        DECREMENT_AND_CLAMP DecrementClamp, INCREMENT_AND_WRAP IncrementWrap, DECREMENT_AND_WRAP DecrementWrap,
    }
    blend_op(BlendOp) -> BlendOperation, "blend operation" {
        ADD Add, SUBTRACT Subtract, REVERSE_SUBTRACT ReverseSubtract, MIN Min, MAX Max,
    }
    blend_factor(BlendFactor) -> BlendFactor, "blend factor" {
        ZERO Zero, ONE One, SRC_COLOR Src, ONE_MINUS_SRC_COLOR OneMinusSrc, DST_COLOR Dst,
        ONE_MINUS_DST_COLOR OneMinusDst, SRC_ALPHA SrcAlpha, ONE_MINUS_SRC_ALPHA OneMinusSrcAlpha, DST_ALPHA DstAlpha,
        ONE_MINUS_DST_ALPHA OneMinusDstAlpha, CONSTANT_COLOR Constant, ONE_MINUS_CONSTANT_COLOR OneMinusConstant,
        SRC_ALPHA_SATURATE SrcAlphaSaturated, SRC1_COLOR Src1, ONE_MINUS_SRC1_COLOR OneMinusSrc1,
        SRC1_ALPHA Src1Alpha, ONE_MINUS_SRC1_ALPHA OneMinusSrc1Alpha,
    }
}
