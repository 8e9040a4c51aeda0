//! How different two images look, by the CIE76 distance of their colours.

use crate::test::{Format, Measure, VISIBLE_DISTANCE};

/// The steps of 1 that visible distances are counted in. The last one has no end.
const INTERVALS: usize = 10;

#[derive(Default)]
struct Distances {
    pixels: usize,
    furthest: f64,
    squares: f64,
    visible_squares: f64,
    visible: [usize; INTERVALS],
}

/// The first limit that the images pass, in words.
pub fn excess(format: Format, actual: &[u8], expected: &[u8], limits: &[(Measure, f64)]) -> Option<String> {
    let distances = Distances::between(format, actual, expected);
    limits.iter().find_map(|&(measure, limit)| {
        let (name, value) = distances.get(measure);
        (value > limit || limit.is_nan()).then(|| format!("{name} is {value:.4}, and at most {limit} is allowed"))
    })
}

impl Distances {
    fn between(format: Format, one: &[u8], two: &[u8]) -> Distances {
        let size = format.texel_size();
        let mut all = Distances { pixels: one.len() / size, ..Distances::default() };
        for (one, two) in one.chunks_exact(size).zip(two.chunks_exact(size)).filter(|(one, two)| one != two) {
            let distance = distance(format.decode(one), format.decode(two));
            all.furthest = all.furthest.max(distance);
            all.squares += distance * distance;
            if distance > VISIBLE_DISTANCE {
                all.visible_squares += distance * distance;
                all.visible[((distance - VISIBLE_DISTANCE) as usize).min(INTERVALS - 1)] += 1;
            }
        }
        all
    }

    fn get(&self, measure: Measure) -> (String, f64) {
        let (visible, per) = (self.visible.iter().sum::<usize>(), |sum: f64, count: usize| sum / count.max(1) as f64);
        let percent = |count: usize| per(100.0 * count as f64, self.pixels);
        let (name, value) = match measure {
            Measure::Furthest => ("the greatest colour distance", self.furthest),
            Measure::RootMeanSquare => ("the root mean square distance", per(self.squares, self.pixels).sqrt()),
            Measure::VisibleRootMeanSquare => {
                ("the root mean square of the visible distances", per(self.visible_squares, visible).sqrt())
            }
            Measure::VisiblePercent => ("the percentage of visibly different pixels", percent(visible)),
            Measure::IntervalPercent(index) => {
                let name = format!("the percentage of pixels in interval {index} of the visible distances");
                return (name, percent(self.visible.get(index as usize).copied().unwrap_or(0)));
            }
        };
        (name.to_owned(), value)
    }
}

/// Alpha does not count.
pub fn distance(one: [f64; 4], two: [f64; 4]) -> f64 {
    lab(one).iter().zip(lab(two)).map(|(one, two)| (one - two).powi(2)).sum::<f64>().sqrt()
}

/// L*, a* and b* of an sRGB colour, under D65. As in an image file, channels are clamped and a NaN is black.
fn lab(color: [f64; 4]) -> [f64; 3] {
    let [red, green, blue, _] = color.map(|channel| {
        let channel = if channel.is_nan() { 0.0 } else { channel.clamp(0.0, 1.0) };
        if channel <= 0.040_45 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
    });
    let to_xyz = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];
    let [x, y, z] = to_xyz.map(|[r, g, b]: [f64; 3]| {
        let share = (r * red + g * green + b * blue) / (r + g + b);
        if share > 216.0 / 24389.0 { share.cbrt() } else { share * 841.0 / 108.0 + 4.0 / 29.0 }
    });
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_have_their_textbook_coordinates() {
        assert_eq!(lab([1.0, 0.0, 0.0, 1.0]).map(f64::round), [53.0, 80.0, 67.0]);
        assert_eq!(lab([0.0, 0.0, 1.0, 1.0]).map(f64::round), [32.0, 79.0, -108.0]);
        assert_eq!(distance([2.0; 4], [f64::NAN; 4]).round(), 100.0);
    }

    #[test]
    fn each_measure_counts_its_own_pixels() {
        // Of four pixels, one is white for black, and one is too close to tell.
        let (actual, expected) = ([255, 255, 255, 1, 1, 1, 9, 9, 9, 7, 7, 7], [0, 0, 0, 0, 0, 0, 9, 9, 9, 7, 7, 7]);
        let distances = Distances::between(Format::named("R8G8B8_UNORM"), &actual, &expected);
        let measures = [
            (Measure::Furthest, 100.0),
            (Measure::RootMeanSquare, 50.0),
            (Measure::VisibleRootMeanSquare, 100.0),
            (Measure::VisiblePercent, 25.0),
            (Measure::IntervalPercent(0), 0.0),
            (Measure::IntervalPercent(9), 25.0),
        ];
        measures.into_iter().for_each(|(measure, value)| assert_eq!(distances.get(measure).1.round(), value));
    }
}
