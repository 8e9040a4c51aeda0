//! The formats that a shader can declare for an image.

macro_rules! formats {
    ($($variant:ident $name:literal $vulkan:literal,)*) => {
        /// The format of a storage image or a texel buffer, under its name in SPIR-V.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = concat!("GLSL's `", $name, "`.")] $variant,)*
        }

        impl Format {
            /// GLSL's qualifier, such as `rgba8_snorm`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Format::$variant => $name,)*
                }
            }

            /// The `VkFormat` that an image view must have.
            pub fn vulkan_format(self) -> i32 {
                match self {
                    $(Format::$variant => $vulkan,)*
                }
            }

            pub(super) fn from_spirv(format: spirv::ImageFormat) -> Option<Format> {
                match format {
                    $(spirv::ImageFormat::$variant => Some(Format::$variant),)*
                    spirv::ImageFormat::Unknown => None,
                }
            }
        }
    };
}

formats! {
    Rgba32f "rgba32f" 109,
    Rgba16f "rgba16f" 97,
    R32f "r32f" 100,
    Rgba8 "rgba8" 37,
    Rgba8Snorm "rgba8_snorm" 38,
    Rg32f "rg32f" 103,
    Rg16f "rg16f" 83,
    R11fG11fB10f "r11f_g11f_b10f" 122,
    R16f "r16f" 76,
    Rgba16 "rgba16" 91,
    Rgb10A2 "rgb10_a2" 64,
    Rg16 "rg16" 77,
    Rg8 "rg8" 16,
    R16 "r16" 70,
    R8 "r8" 9,
    Rgba16Snorm "rgba16_snorm" 92,
    Rg16Snorm "rg16_snorm" 78,
    Rg8Snorm "rg8_snorm" 17,
    R16Snorm "r16_snorm" 71,
    R8Snorm "r8_snorm" 10,
    Rgba32i "rgba32i" 108,
    Rgba16i "rgba16i" 96,
    Rgba8i "rgba8i" 42,
    R32i "r32i" 99,
    Rg32i "rg32i" 102,
    Rg16i "rg16i" 82,
    Rg8i "rg8i" 21,
    R16i "r16i" 75,
    R8i "r8i" 14,
    Rgba32ui "rgba32ui" 107,
    Rgba16ui "rgba16ui" 95,
    Rgba8ui "rgba8ui" 41,
    R32ui "r32ui" 98,
    Rgb10a2ui "rgb10_a2ui" 68,
    Rg32ui "rg32ui" 101,
    Rg16ui "rg16ui" 81,
    Rg8ui "rg8ui" 20,
    R16ui "r16ui" 74,
    R8ui "r8ui" 13,
    R64ui "r64ui" 110,
    R64i "r64i" 111,
}
