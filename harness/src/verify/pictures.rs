//! Pictures of a wrong image.

use crate::Picture;
use crate::test::{Numeric, Resource};

/// Larger images are scaled down to about this many pixels a side.
const MAX_SIDE: usize = 512;

/// The expected and actual first mip level, with layers and slices stacked, and a mask of where they differ.
pub fn compare(resource: &Resource, expected: &[u8], actual: &[u8]) -> Option<Box<[Picture; 3]>> {
    let (format, image) = resource.as_image()?;
    let (size, width) = (format.texel_size(), image.size[0] as usize);
    let height = image.texels_before(1) / width;
    let step = width.max(height).div_ceil(MAX_SIDE);
    let (columns, rows) = (width.div_ceil(step), height.div_ceil(step));

    // Each pixel stands for a block of texels, and shows a wrong one if there is any.
    let texel = |bytes: &'_ [u8], index: usize| format.decode(&bytes[index * size..][..size]);
    let differs = |index: usize| expected[index * size..][..size] != actual[index * size..][..size];
    let shown: Vec<_> = (0..rows * columns)
        .map(|pixel| {
            let (left, top) = (pixel % columns * step, pixel / columns * step);
            let mut block =
                (top..height.min(top + step)).flat_map(|y| (left..width.min(left + step)).map(move |x| y * width + x));
            block.find(|&index| differs(index)).unwrap_or(top * width + left)
        })
        .collect();

    // Integers and large floats are scaled, so that the brightest expected value is white.
    let largest = shown.iter().flat_map(|&index| texel(expected, index)).filter(|value| value.is_finite());
    let scale = 255.0 / largest.fold(1.0, |largest: f64, value| largest.max(value.abs()));
    let opaque = !matches!(format.numeric(), Numeric::Unorm | Numeric::Srgb);
    let color = |bytes: &[u8], index: usize| {
        let [red, green, blue, alpha] = texel(bytes, index).map(|value| (value.abs() * scale).round() as u8);
        [red, green, blue, if opaque { 255 } else { alpha }]
    };
    let picture = |pixel: &dyn Fn(usize) -> [u8; 4]| Picture {
        width: columns as u32,
        height: rows as u32,
        pixels: shown.iter().map(|&index| pixel(index)).collect(),
    };
    Some(Box::new([
        picture(&|index| color(expected, index)),
        picture(&|index| color(actual, index)),
        picture(&|index| if differs(index) { [255, 48, 48, 255] } else { [24, 24, 24, 255] }),
    ]))
}
