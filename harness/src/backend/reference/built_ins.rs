//! The built-in variables that the device has.

use spirv::BuiltIn::{self, *};

use super::value::{Mask, first_lanes};

pub fn is_supported(built_in: BuiltIn) -> bool {
    #[rustfmt::skip]
    const SUPPORTED: &[BuiltIn] = &[
        LocalInvocationId, LocalInvocationIndex, GlobalInvocationId, WorkgroupId, NumWorkgroups, WorkgroupSize, SubgroupId,
        NumSubgroups,
        VertexIndex, InstanceIndex, BaseVertex, BaseInstance, DrawIndex, Position, PointSize, ClipDistance, CullDistance,
        Layer, ViewportIndex, ViewIndex,
        FragCoord, FrontFacing, PointCoord, HelperInvocation, SampleId, SamplePosition, SampleMask, FragDepth,
        FragStencilRefEXT,
        DeviceIndex, SubgroupSize, SubgroupLocalInvocationId, SubgroupEqMask, SubgroupGeMask, SubgroupGtMask,
        SubgroupLeMask, SubgroupLtMask,
    ];
    SUPPORTED.contains(&built_in)
}

/// One component of an input that depends only on the lane. Those that this device has only one of, such as
/// `DeviceIndex` and `DrawIndex`, are 0.
pub fn of_any_stage(built_in: BuiltIn, component: usize, size: usize, lane: usize) -> u32 {
    let mask: Mask = match built_in {
        SubgroupSize => return size as u32,
        SubgroupLocalInvocationId => return lane as u32,
        SubgroupEqMask => 1 << lane,
        SubgroupGeMask => first_lanes(size) & !first_lanes(lane),
        SubgroupGtMask => first_lanes(size) & !first_lanes(lane + 1),
        SubgroupLeMask => first_lanes(lane + 1),
        SubgroupLtMask => first_lanes(lane),
        _ => 0,
    };
    (mask >> (32 * (component % 4))) as u32
}
