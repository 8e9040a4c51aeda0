//! The predefined constants, which are all of type `uint`.

use spirv::Scope;

use super::atomic;
use super::ray_queries::FORCE_TWO_STATES;

const CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", 0x0),
    ("RAY_FLAG_FORCE_OPAQUE", 0x1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("RAY_FLAG_FORCE_OMM_2_STATE", FORCE_TWO_STATES),
    ("RAYQUERY_FLAG_NONE", 0x0),
    ("RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS", 0x1),
    ("COMMITTED_NOTHING", 0x0),
    ("COMMITTED_TRIANGLE_HIT", 0x1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 0x2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0x0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 0x1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
    ("CLUSTER_ID_INVALID", u32::MAX),
    ("RAYTRACING_PIPELINE_FLAG_NONE", 0x0),
    ("RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS", 0x400),
    ("UAV_MEMORY", atomic::UAV_MEMORY),
    ("GROUP_SHARED_MEMORY", atomic::GROUP_SHARED_MEMORY),
    ("ALL_MEMORY", atomic::ALL_MEMORY),
    ("GROUP_SYNC", atomic::GROUP_SYNC),
    ("GROUP_SCOPE", atomic::GROUP_SCOPE),
    ("DEVICE_SCOPE", atomic::DEVICE_SCOPE),
    ("REORDER_SCOPE", atomic::REORDER_SCOPE),
    ("NODE_INPUT_MEMORY", 0x4),
    ("NODE_OUTPUT_MEMORY", 0x8),
    ("vk::CrossDeviceScope", Scope::CrossDevice as u32),
    ("vk::DeviceScope", Scope::Device as u32),
    ("vk::WorkgroupScope", Scope::Workgroup as u32),
    ("vk::SubgroupScope", Scope::Subgroup as u32),
    ("vk::InvocationScope", Scope::Invocation as u32),
    ("vk::QueueFamilyScope", Scope::QueueFamily as u32),
];

pub fn find(name: &str) -> Option<u32> {
    CONSTANTS.iter().find(|constant| constant.0 == name).map(|constant| constant.1)
}
