//! What the wgpu back end runs beyond WebGPU's own limits.

use crate::support::Folder;

#[track_caller]
fn assert_passes(test: &str) {
    Folder::with(&[]).run(&format!("conformance --api wgpu --validate --exact {test}")).expect(true, &["1 passed"]);
}

#[test]
fn it_enables_features_that_wgpu_has_no_name_for() {
    assert_passes("gather.glsl.frag.compare.depth16.2d.const4.border");
    assert_passes("layout.glsl.buffer-scalar.small.write.00");
}

#[test]
fn it_runs_subgroup_tests_where_subgroups_have_one_size() {
    assert_passes("subgroup.glsl.arithmetic.u32.uniform.plain");
}

#[test]
fn it_fills_an_image_of_32_bit_depths() {
    assert_passes("gather.hlsl.frag.compare.depth32.cube-array.no-offset");
}

#[test]
fn it_binds_arrays_of_descriptors() {
    for kind in ["storage_buffer", "sampled_image", "storage_image"] {
        assert_passes(&format!("language.descriptors.{kind}.direct.hlsl.plain"));
    }
    let uniform =
        Folder::with(&[]).run("conformance --api wgpu --validate descriptors.uniform_buffer.direct.hlsl.plain");
    uniform.expect(false, &["wgpu lacks arrays of uniform buffers", "0 failed"]);
}
