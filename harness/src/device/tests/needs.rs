use ash::vk::{self, FormatFeatureFlags2 as Feature, ShaderStageFlags as Stages};

use super::{PORTABILITY, Prepared, ideal};
use crate::device::registry::REGISTRY;
use crate::device::{DeviceInfo, MatrixShape, features, needs};
use crate::test::Format;

const VERTEX: (&str, &str) = ("vertex", "void main() { gl_Position = vec4(0); }");
const FRAGMENT: (&str, &str) = ("fragment", "layout(location = 0) out vec4 color; void main() { color = vec4(1); }");
const DRAW: &str = "DRAW_RECT POS 0 0 SIZE 1 1";

fn compute(source: &str) -> Prepared {
    Prepared::compute(source, "", "")
}

/// Binding 1 is an image of `format`, and binding 2 a sampler.
fn with_image(source: &str, format: &str, role: &str, sampler: &str) -> Prepared {
    let resources = format!("IMAGE image FORMAT {format} DIM_2D WIDTH 2 HEIGHT 2 FILL 0\nSAMPLER s {sampler}");
    let binds =
        format!("\nBIND BUFFER image AS {role} DESCRIPTOR_SET 0 BINDING 1\nBIND SAMPLER s DESCRIPTOR_SET 0 BINDING 2");
    Prepared::compute(source, &resources, &binds)
}

fn sampling(call: &str, sampler: &str) -> Prepared {
    let source = format!(
        "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;
        vec4 get(texture2D t, sampler s) {{ return {call}; }} void main() {{ v = get(t, s); }}"
    );
    with_image(&source, "R32_SFLOAT", "sampled_image", sampler)
}

fn lacking(format: &str, feature: Feature) -> DeviceInfo {
    let mut device = ideal();
    let support = device.formats.get_mut(&Format::named(format).raw()).unwrap();
    (support.image, support.buffer) = (support.image & !feature, support.buffer & !feature);
    device
}

/// The test needs the first feature, and not the second.
#[track_caller]
fn assert_needs(prepared: Prepared, [needed, other]: [&str; 2]) {
    prepared.assert_skips(ideal().without(needed), needed);
    assert!(prepared.on(&ideal().without(other)).unwrap().contains(needed));
}

#[test]
fn the_tables_name_only_what_the_registry_has() {
    let companions = needs::COMPANIONS.iter().flat_map(|(feature, others)| others.split(',').chain([*feature]));
    let choices = REGISTRY.capabilities.values().map(|row| row.1).chain(REGISTRY.spirv_extensions.values().copied());
    let names = companions.chain(REGISTRY.rules.values().copied()).chain(choices.flat_map(|it| it.split(',')));
    let known: std::collections::HashSet<_> = features::all().collect();
    names.filter(|name| !name.starts_with("VK_")).for_each(|name| assert!(known.contains(name), "{name}"));
    assert_eq!(features::find("Float16Int8Features.shaderFloat16"), Some("shaderFloat16"));
    // The second is how saved failures of 0.1.0 spell it.
    assert_eq!(["formatA4R4G4B4", "formatA4r4g4b4"].map(features::find), [Some("formatA4R4G4B4"); 2]);
}

#[test]
fn atomics_need_the_feature_for_their_storage_class_width_and_operation() {
    let wide = "GL_EXT_shader_atomic_int64 GL_EXT_shader_explicit_arithmetic_types shared uint64_t n; void main() { atomicAdd(n, 1); }";
    assert_needs(compute(wide), ["shaderSharedInt64Atomics", "shaderBufferInt64Atomics"]);
    let float = |call| {
        compute(&format!(
            "GL_EXT_shader_atomic_float GL_EXT_shader_atomic_float2 shared float s; void main() {{ {call}; }}"
        ))
    };
    assert_needs(float("atomicAdd(f, 1.0)"), ["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"]);
    assert_needs(float("atomicMin(s, 1.0)"), ["shaderSharedFloat32AtomicMinMax", "shaderBufferFloat32AtomicMinMax"]);
    assert_needs(float("atomicExchange(f, 1.0)"), ["shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd"]);
    assert!(float("atomicExchange(f, 1.0)").on(&ideal()).unwrap().contains("VK_EXT_shader_atomic_float"));
    let source = "GL_EXT_shader_atomic_float layout(binding = 1, r32f) uniform image2D t; void main() { imageAtomicAdd(t, ivec2(0), f); }";
    let image = || with_image(source, "R32_SFLOAT", "storage_image", "");
    assert_needs(image(), ["shaderImageFloat32AtomicAdd", "shaderBufferFloat32AtomicAdd"]);
    image().assert_skips(lacking("R32_SFLOAT", Feature::STORAGE_IMAGE_ATOMIC), "STORAGE_IMAGE_ATOMIC");
}

#[test]
fn clocks_float_controls_and_small_types_need_their_own_features() {
    let clock = compute("GL_EXT_shader_realtime_clock void main() { u = clockRealtime2x32EXT().x; }");
    clock.assert_skips(ideal().without("shaderDeviceClock"), "shaderDeviceClock");
    let mode = |capability, mode, bits| {
        format!(
            "spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [{capability}], {mode}, {bits}); "
        )
    };
    let (preserve, flush) = (mode(4464, 4459, 32), mode(4465, 4460, 64));
    let controlled = |modes: &str| compute(&format!("GL_EXT_spirv_intrinsics {modes} void main() {{}}"));
    assert_needs(controlled(&preserve), ["shaderDenormPreserveFloat32", "shaderDenormPreserveFloat16"]);
    controlled(&(preserve + &flush)).assert_skips(ideal().with_limit("denormBehaviorIndependence", 2), "Independence");
    let source =
        "GL_EXT_shader_16bit_storage layout(binding = 1) uniform U { float16_t h; }; void main() { f = float(h); }";
    let halves = Prepared::compute(source, "", "\nBIND BUFFER data AS uniform DESCRIPTOR_SET 0 BINDING 1");
    assert_needs(halves, ["uniformAndStorageBuffer16BitAccess", "storagePushConstant16"]);
}

#[test]
fn a_promoted_extension_is_there_only_with_its_feature() {
    const MIRROR: &str = "VK_KHR_sampler_mirror_clamp_to_edge";
    let mirrored = sampling("textureLod(sampler2D(t, s), v.xy, 0)", "ADDRESS_MODE_U mirror_clamp_to_edge");
    assert!(mirrored.on(&ideal().without(MIRROR)).unwrap().contains("samplerMirrorClampToEdge"));
    mirrored.assert_skips(ideal().without(MIRROR).without("samplerMirrorClampToEdge"), MIRROR);
    const LAYER: &str = "VK_EXT_shader_viewport_index_layer";
    assert!(ideal().without(LAYER).has_extension(LAYER));
    assert!(!ideal().without(LAYER).without("shaderOutputLayer").has_extension(LAYER));
}

#[test]
fn extensions_are_enabled_with_their_dependencies_unless_the_version_has_those() {
    let declared = |minor| {
        let test = Prepared::new("#!amber\nDEVICE_FEATURE rayQuery\n").test;
        needs::declared(&test, &DeviceInfo { vulkan: [1, minor, 0], ..ideal() }).unwrap()
    };
    for name in ["VK_KHR_ray_query", "VK_KHR_deferred_host_operations", "accelerationStructure", "bufferDeviceAddress"]
    {
        assert!(declared(1).contains(name) && declared(2).contains(name), "{name}");
    }
    for name in ["VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls", "VK_KHR_buffer_device_address"] {
        assert!(declared(1).contains(name) && !declared(2).contains(name), "{name}");
    }
}

#[test]
fn features_pile_up_unless_they_would_change_a_result() {
    let set = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let next = |old, wanted| features::accumulate(&set(old), &set(wanted));
    assert_eq!(next(&["shaderInt8"], &["shaderInt16"]), set(&["shaderInt8", "shaderInt16"]));
    assert_eq!(next(&["robustBufferAccess"], &["shaderInt16"]), set(&["shaderInt16"]));
    assert_eq!(next(&["VK_EXT_depth_range_unrestricted"], &[]), set(&[]));
}

#[test]
fn the_portability_subset_is_enabled_with_the_features_that_a_test_uses() {
    let drawn = |fragment, state| Prepared::graphics(&[VERTEX, fragment], "", state, DRAW);
    let interpolating = "layout(location = 0) in float x; void main() { f = interpolateAtCentroid(x); }";
    let layered = "IMAGE image FORMAT R32_SFLOAT DIM_2D WIDTH 2 HEIGHT 2 LAYERS 2 SAMPLES 4";
    let cases = [
        (sampling("vec4(0)", "COMPARE on COMPARE_OP less"), "mutableComparisonSamplers"),
        (sampling("vec4(0)", "LOD_BIAS 1"), "samplerMipLodBias"),
        (drawn(FRAGMENT, "POLYGON_MODE point"), "pointPolygons"),
        (drawn(FRAGMENT, "STATE stencilTestEnable true\nSTATE front.reference 1"), "separateStencilMaskRef"),
        (drawn(("fragment", interpolating), ""), "shaderSampleRateInterpolationFunctions"),
        (
            Prepared::graphics(&[VERTEX, FRAGMENT], "", "", "DRAW_ARRAY AS TRIANGLE_FAN START_IDX 0 COUNT 3"),
            "triangleFans",
        ),
        (
            Prepared::compute(
                "void main() {}",
                layered,
                "\nBIND BUFFER image AS sampled_image DESCRIPTOR_SET 0 BINDING 1",
            ),
            "multisampleArrayImage",
        ),
    ];
    let mut portable = ideal();
    portable.extensions.insert(PORTABILITY.into());
    for (prepared, feature) in cases {
        let enabled = prepared.on(&portable).unwrap();
        assert!(enabled.contains(PORTABILITY) && enabled.contains(feature), "{feature}");
        prepared.assert_skips(portable.clone().without(feature), feature);
        assert!(!prepared.on(&ideal().without(feature)).unwrap().contains(PORTABILITY));
    }
}

#[test]
fn workgroups_and_shared_memory_are_measured_after_specialization() {
    let source = "layout(local_size_x_id = 0, local_size_y = 4) in; shared vec3 near[gl_WorkGroupSize.x]; shared uint idle[9999];
        void main() { near[u] = v.xyz; }";
    let wide = Prepared::compute(source, "", "SPECIALIZE 0 AS uint32 512");
    wide.assert_skips(ideal().with_limit("maxComputeWorkGroupSize[0]", 256), "needs 512");
    wide.assert_skips(ideal().with_limit("maxComputeWorkGroupInvocations", 1024), "needs 2048");
    wide.assert_skips(ideal().with_limit("maxComputeSharedMemorySize", 4096), "needs 8188");
}

#[test]
fn a_format_must_allow_what_the_shader_does_with_it() {
    let unfiltered = || lacking("R32_SFLOAT", Feature::SAMPLED_IMAGE_FILTER_LINEAR);
    let sample = "textureLod(sampler2D(t, s), v.xy, 0)";
    for sampler in ["MAG_FILTER linear", "MIPMAP_MODE linear"] {
        sampling(sample, sampler).assert_skips(unfiltered(), "FILTER_LINEAR for the format R32_SFLOAT");
    }
    sampling(sample, "").on(&unfiltered()).unwrap();
    sampling("texelFetch(sampler2D(t, s), ivec2(0), 0)", "MAG_FILTER linear").on(&unfiltered()).unwrap();
    let source = "GL_EXT_shader_image_load_formatted layout(binding = 1) uniform image2D t; void main() { v = imageLoad(t, ivec2(0)); }";
    with_image(source, "R8_UNORM", "storage_image", "")
        .assert_skips(lacking("R8_UNORM", Feature::STORAGE_READ_WITHOUT_FORMAT), "READ_WITHOUT_FORMAT");
    sampling("textureGatherOffset(sampler2D(t, s), v.xy, ivec2(3, -20))", "")
        .assert_skips(ideal().with_limit("minTexelGatherOffset", -8), "needs -20");
}

#[test]
fn buffers_are_counted_and_aligned() {
    let texels = "BUFFER texels FORMAT R32_SFLOAT SIZE 64 FILL 0";
    let bound = |how: &str| Prepared::compute("void main() {}", texels, &format!("\nBIND BUFFER texels AS {how}"));
    bound("uniform_dynamic DESCRIPTOR_SET 0 BINDING 1 OFFSET 0")
        .assert_skips(ideal().with_limit("maxDescriptorSetUniformBuffersDynamic", 0), "BuffersDynamic");
    let mut view = bound("uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 1");
    view.test.pipelines[0].bindings[1].descriptors[0].offset = 16;
    view.assert_skips(ideal().with_limit("minTexelBufferOffsetAlignment", 64), "needs 16");
    view.assert_skips(ideal().with_limit("maxTexelBufferElements", 32), "needs 60");
}

#[test]
fn a_writable_buffer_before_the_rasterizer_needs_a_feature() {
    let storing = Prepared::graphics(&[("vertex", "void main() { u = 1; }"), FRAGMENT], "", "", DRAW);
    assert_needs(storing, ["vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics"]);
    let source = "layout(binding = 1) readonly buffer R { vec4 p; }; void main() { gl_Position = p; }";
    let reading = Prepared::graphics(
        &[("vertex", source), FRAGMENT],
        "",
        "BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 1",
        DRAW,
    );
    reading.on(&ideal().without("vertexPipelineStoresAndAtomics")).unwrap();
}

fn mesh(body: &str) -> Prepared {
    let source = format!(
        "GL_EXT_mesh_shader GL_KHR_shader_subgroup_quad layout(local_size_x = 64) in; layout(triangles, max_vertices = 100, max_primitives = 50) out;
        layout(location = 2) out vec2 uv[]; void main() {{ uv[0] = v.xy; {body} }}"
    );
    Prepared::graphics(&[("mesh", &source), FRAGMENT], "", "", "5 6 7")
}

#[test]
fn mesh_shaders_have_limits_of_their_own() {
    let limits = [
        ("maxMeshWorkGroupInvocations", 64),
        ("maxMeshWorkGroupCount[1]", 6),
        ("maxMeshWorkGroupTotalCount", 210),
        ("maxMeshOutputVertices", 100),
        ("maxMeshOutputPrimitives", 50),
        ("maxMeshOutputComponents", 12),
        ("maxMeshOutputMemorySize", 1600),
    ];
    let prepared = mesh("");
    for (limit, needed) in limits {
        prepared.assert_skips(ideal().with_limit(limit, needed - 1), limit);
        prepared.on(&ideal().with_limit(limit, needed).with_limit("maxComputeWorkGroupInvocations", 1)).unwrap();
    }
}

#[test]
fn subgroup_operations_depend_on_the_stage_and_the_type() {
    let only_compute = |property| ideal().with_limit(property, Stages::COMPUTE.as_raw().into());
    let quad = mesh("u = subgroupQuadSwapVertical(u);");
    quad.assert_skips(only_compute("supportedStages"), "subgroup operations in mesh shaders");
    quad.assert_skips(ideal().without("quadOperationsInAllStages"), "quadOperationsInAllStages");
    let vote = |ty| {
        let extensions = "GL_KHR_shader_subgroup_vote GL_EXT_shader_explicit_arithmetic_types GL_EXT_shader_subgroup_extended_types_int64";
        compute(&format!("{extensions} void main() {{ u = uint(subgroupAllEqual({ty}(u))); }}"))
    };
    assert_needs(vote("uint64_t"), ["shaderSubgroupExtendedTypes", "quadOperationsInAllStages"]);
    vote("uint").on(&ideal().without("shaderSubgroupExtendedTypes")).unwrap();

    let sized = |width, control| {
        let (source, features) = (
            format!("layout(local_size_x = {width}) in; void main() {{}}"),
            "DEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl\nDEVICE_FEATURE SubgroupSizeControl.computeFullSubgroups",
        );
        Prepared::compute(&source, features, &format!("\nSUBGROUP compute\n{control}\nEND"))
    };
    sized(128, "REQUIRED_SIZE 32")
        .assert_skips(ideal().with_limit("requiredSubgroupSizeStages", 0), "a required subgroup size");
    sized(128, "REQUIRED_SIZE 32").assert_skips(ideal().with_limit("maxComputeWorkgroupSubgroups", 2), "needs 4");
    sized(32, "FULLY_POPULATED on").assert_skips(DeviceInfo { subgroup_size: 64, ..ideal() }, "width 32 does not fill");
}

#[test]
fn cooperative_matrices_need_a_listed_shape_and_full_subgroups() {
    let product = |width, rows, sum| {
        compute(&format!(
            "GL_KHR_cooperative_matrix GL_KHR_memory_scope_semantics GL_EXT_shader_explicit_arithmetic_types layout(local_size_x = {width}) in;
            layout(constant_id = 0) const int rows = {rows};\n#define M(t, r, use) coopmat<t, gl_ScopeSubgroup, r, 16, gl_MatrixUse##use>(f)
            void main() {{ f = coopMatMulAdd(M(float16_t, rows, A), M(float16_t, 16, B), M({sum}, rows, Accumulator))[0]; }}"
        ))
    };
    let skip = |prepared: Prepared, device| prepared.on(device).unwrap_err();
    let (device, mut flexible) = (ideal(), ideal());
    assert!(product(32, 16, "float").on(&device).unwrap().contains("computeFullSubgroups"));
    assert!(skip(product(8, 16, "float"), &device).contains("width 8 does not fill"));
    assert!(skip(product(32, 32, "float"), &device).contains("of 32x16"));
    assert!(skip(product(32, 16, "float16_t"), &device).contains("C of 16x16 16-bit floats"));
    flexible.matrices.push(MatrixShape { is_flexible: true, ..flexible.matrices[0] });
    assert!(skip(product(32, 32, "float"), &flexible).contains("of 32x16"));
    let asking = |rows| {
        let mut prepared = product(32, rows, "float");
        prepared.test.requirements.features.push("cooperativeMatrixFlexibleDimensions".into());
        prepared
    };
    asking(32).on(&flexible).unwrap();
    assert!(skip(asking(24), &flexible).contains("of 24x16"));
    // Each matrix is in some product, but no product has all three.
    let mut apart = ideal();
    apart.matrices.push(MatrixShape {
        types: [vk::ComponentTypeKHR::FLOAT16; 4],
        saturates: true,
        ..apart.matrices[0]
    });
    assert!(skip(product(32, 16, "float16_t"), &apart).contains("the product of"));
}

#[test]
fn our_scripts_for_cooperative_matrices_run_only_where_their_shapes_exist() {
    let script = |name: &str| {
        let path = format!("{}/../shaders/{name}.amber", env!("CARGO_MANIFEST_DIR"));
        Prepared::new(&std::fs::read_to_string(path).unwrap())
    };
    for subgroup_size in [32, 64] {
        let desktop = DeviceInfo { subgroup_size, ..ideal() };
        script("builtins/cooperative-matrices-16").on(&desktop).unwrap();
        for name in ["builtins/cooperative-matrices", "features/cooperative-matrix-2-sizes"] {
            assert!(script(name).on(&desktop).unwrap_err().starts_with("the device lacks the cooperative matrix"));
        }
    }
}
