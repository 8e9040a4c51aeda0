//! Flags that DXC refuses together.

use super::flags::Command;
use crate::cli::Result;
use crate::target::Stage;

/// No flag on the left may be given with one on the right.
const EXCLUSIVE: [(&str, &str); 6] = [
    ("-Zpr", "-Zpc"),
    ("-Zi", "-Zs"),
    ("-Gfa", "-Gfp"),
    ("-pack-optimized -pack_optimized", "-pack-prefix-stable -pack_prefix_stable"),
    ("-fvk-use-dx-layout", "-fvk-use-gl-layout"),
    ("-fvk-bind-register", "-fvk-b-shift -fvk-t-shift -fvk-s-shift -fvk-u-shift"),
];

impl Command {
    pub(super) fn check_conflicts(&self) -> Result<()> {
        let given = |flags: &'static str| flags.split(' ').find(|flag| self.given.iter().any(|word| word == flag));
        if let Some((first, second)) = EXCLUSIVE.iter().find_map(|(left, right)| given(left).zip(given(right))) {
            return Err(format!("`{first}` and `{second}` cannot be used together"));
        }
        let (options, hlsl) = (&self.common.options, &self.common.options.settings.hlsl);
        let before_6_2 = hlsl.shader_model.is_some_and(|model| model < (6, 2));
        let fault = if hlsl.native_16bit_types && (before_6_2 || hlsl.language_version.is_some_and(|year| year < 2018))
        {
            "`-enable-16bit-types` needs Shader Model 6.2 and HLSL 2018, or later"
        } else if hlsl.denormals.is_some() && before_6_2 {
            "`-denorm` needs Shader Model 6.2 or later"
        } else if options.settings.output.invert_y
            && matches!(options.stage, Some(Stage::Fragment | Stage::Compute | Stage::TessControl | Stage::Task))
        {
            "`-fvk-invert-y` is only for vertex, domain, geometry and mesh shaders"
        } else {
            return Ok(());
        };
        Err(fault.into())
    }
}
