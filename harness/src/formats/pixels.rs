//! Rectangles to draw and colours to expect, as both AmberScript and VkScript have them.

use ash::vk;

use super::numbers::Tolerance;
use crate::test::{Check, Format, Numeric, Pipeline, Rect, Test};

/// Half a step of an 8-bit channel, and a little more.
const DEFAULT_TOLERANCE: f64 = 0.002;

/// The number that stands for a channel of 1 in AmberScript's colours.
pub fn color_unit(format: Option<Format>) -> f64 {
    if format.is_some_and(Format::is_integer) { 1.0 } else { 255.0 }
}

/// How far each channel may be off. The first tolerance stands in for missing ones.
pub fn amounts(color: [Option<f64>; 4], tolerances: &[Tolerance]) -> [f64; 4] {
    std::array::from_fn(|channel| match tolerances.get(channel).or(tolerances.first()) {
        Some(given) => given.around(color[channel].unwrap_or(0.0)) + f64::from(f32::EPSILON),
        None => DEFAULT_TOLERANCE,
    })
}

/// Expects a colour as a shader would read it.
pub fn expect_color(format: Format, rect: Rect, mut color: [Option<f64>; 4], tolerances: &[Tolerance]) -> Check {
    let mut tolerance = amounts(color, tolerances);
    for (value, amount) in color.iter_mut().zip(&mut tolerance).take(3) {
        if let (Some(value), Numeric::Srgb) = (value, format.numeric()) {
            let [least, middle, greatest] = [*value - *amount, *value, *value + *amount].map(encode_srgb);
            (*value, *amount) = (middle, (middle - least).max(greatest - middle));
        }
    }
    Check::Pixels { rect, color, tolerance }
}

fn encode_srgb(linear: f64) -> f64 {
    let linear = linear.clamp(0.0, 1.0);
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// Turns x, y, width and height in pixels into normalized device coordinates.
pub fn normalize([x, y, width, height]: [f32; 4], framebuffer: [u32; 2]) -> [f32; 4] {
    let [across, down] = framebuffer.map(|side| side as f32);
    [x / across * 2.0 - 1.0, y / down * 2.0 - 1.0, width / across * 2.0, height / down * 2.0]
}

fn corners([x, y, width, height]: [f32; 4]) -> [[f32; 2]; 4] {
    [[x, y + height], [x, y], [x + width, y + height], [x + width, y]]
}

/// Draws a rectangle in normalized device coordinates, as a strip or as one patch of four points.
pub fn draw_rect(test: &mut Test, mut pipeline: Pipeline, rect: [f32; 4], patch: bool) {
    if let Some(graphics) = pipeline.graphics_mut() {
        graphics.patch_control_points = 4;
    }
    let topology = if patch { vk::PrimitiveTopology::PATCH_LIST } else { vk::PrimitiveTopology::TRIANGLE_STRIP };
    test.draw_positions(pipeline, topology, &corners(rect));
}

/// Draws a rectangle in normalized device coordinates as a grid of cells, row by row, with two triangles each.
pub fn draw_grid(test: &mut Test, pipeline: Pipeline, [x, y, width, height]: [f32; 4], [columns, rows]: [u32; 2]) {
    let (across, down) = (width / columns as f32, height / rows as f32);
    let cell = |index: u32| {
        let (left, top) = (x + across * (index % columns) as f32, y + down * (index / columns) as f32);
        let [bottom_left, top_left, bottom_right, top_right] = corners([left, top, across, down]);
        [bottom_right, bottom_left, top_left, top_left, top_right, bottom_right]
    };
    let positions: Vec<_> = (0..columns * rows).flat_map(cell).collect();
    test.draw_positions(pipeline, vk::PrimitiveTopology::TRIANGLE_LIST, &positions);
}
