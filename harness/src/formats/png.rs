//! Images from PNG files.

use std::io::Cursor;

use super::element::checked_size;
use crate::test::{Format, MAX_RESOURCE_BYTES};

/// The size of a picture, and its pixels as texels of `format`. An integer format takes the numbers as they are stored.
pub fn read(bytes: &[u8], format: Format) -> Result<([u32; 3], Vec<u8>), String> {
    if format.is_compressed() {
        return Err(format!("a picture cannot be converted to the compressed format {format}"));
    }
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: MAX_RESOURCE_BYTES });
    let wide = format.components()[0].bits > 8;
    let depth = if wide { png::Transformations::EXPAND } else { png::Transformations::normalize_to_color8() };
    decoder.set_transformations(depth | png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
    let ((width, height), (color, depth)) = (reader.info().size(), reader.output_color_type());
    let (samples, bytes) = (color.samples(), depth as usize / 8);
    checked_size((width as usize).saturating_mul(height as usize), format.texel_size().max(samples * bytes))?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    reader.next_frame(&mut pixels).map_err(|error| error.to_string())?;

    let white = f64::from((1u32 << (8 * bytes)) - 1);
    let texel = |pixel: &[u8]| {
        let sample = |index: usize| {
            let stored = pixel.chunks(bytes).nth(index);
            stored.map_or(white, |stored| stored.iter().fold(0.0, |value, &byte| value * 256.0 + f64::from(byte)))
        };
        let channels = if samples == 2 { [0, 0, 0, 1] } else { [0, 1, 2, 3] };
        format.encode(channels.map(|channel| sample(channel) / if format.is_integer() { 1.0 } else { white }))
    };
    Ok(([width, height, 1], pixels.chunks(samples * bytes).flat_map(texel).collect()))
}
