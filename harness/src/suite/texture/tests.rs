//! The questions must have one answer on every device that Vulkan allows.

use super::*;

fn queries(spec: &Spec, texture: &Texture) -> Vec<Query> {
    let mut random = Random::new(&spec.name());
    let constants = queries::offsets(spec, &mut random, true);
    (0..SIDE * SIDE).map(|index| Query::new(spec, texture, constants, index, &mut random)).collect()
}

#[test]
fn derivatives_select_one_level_however_a_device_rates_them() {
    let derives = |spec: &Spec| spec.operation.needs_derivatives() || spec.operation == Operation::Gradient;
    for spec in catalog::all().into_iter().filter(|spec| derives(spec) && !spec.shape.is_cube()) {
        let texture = Texture::new(&spec);
        for query in queries(&spec, &texture) {
            let bias = if spec.operation == Operation::Bias { query.lod } else { 0.0 };
            let scale = query.step[0] * texture.image.size[0] as f32;
            for level in [scale, scale * std::f32::consts::SQRT_2].map(|scale| scale.log2() + bias) {
                assert!((level - query.level as f32).abs() < 0.3, "{}: level {level}", spec.name());
            }
        }
    }
}

#[test]
fn a_filter_requires_the_precision_that_its_tolerance_allows_for() {
    for spec in catalog::all().into_iter().filter(|spec| spec.operation == Operation::Linear) {
        let mut test = Test::default();
        spec.require(&mut test);
        let (_, bits) = test.requirements.limits.iter().find(|limit| limit.0 == "subTexelPrecisionBits").unwrap();
        let texture = Texture::new(&spec);
        for query in queries(&spec, &texture) {
            // A coordinate that is rounded down by the least amount loses a whole step where the device truncates.
            let (mut truncated, size) = (query, texture.image.level_size(query.level));
            (0..spec.shape.dimensions()).for_each(|axis| truncated.at[axis] -= 1.0 / (size[axis] << bits) as f32);
            for (exact, found) in texture.answer(&query, None).into_iter().zip(texture.answer(&truncated, None)) {
                let error = (exact.unwrap() - found.unwrap()).abs();
                assert!(error + 0.5 / 255.0 <= FILTER_TOLERANCE, "{}: {} steps", spec.name(), error * 255.0);
            }
        }
    }
}
