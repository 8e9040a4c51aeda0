//! Finds the samples that a polygon covers, in exact integers. A sample on an edge belongs to the polygon below it or
//! to its right.

use std::rc::Rc;

use super::primitive::{Primitive, SUBPIXELS};
use crate::backend::reference::diagnosis::Stop;

/// Two by two pixels.
#[derive(Clone)]
pub struct Quad {
    pub primitive: Rc<Primitive>,
    /// Of its first pixel.
    pub at: [u32; 2],
    /// For each pixel, a bit for each sample.
    pub coverage: [u32; 4],
    /// The one sample that it is shaded for.
    pub sample: Option<usize>,
}

impl Quad {
    #[inline]
    pub fn pixel(&self, corner: usize) -> [u32; 2] {
        [self.at[0] + (corner & 1) as u32, self.at[1] + (corner >> 1 & 1) as u32]
    }
}

/// `a x + b y + c`, which is not negative inside.
type Edge = [i64; 3];

/// The standard locations, in sixteenths of a pixel.
pub fn sample_positions(count: u32) -> &'static [[u8; 2]] {
    match count {
        2 => &[[12, 12], [4, 4]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        16 => &[
            [9, 9],
            [7, 5],
            [5, 10],
            [12, 7],
            [3, 6],
            [10, 13],
            [13, 11],
            [11, 3],
            [6, 14],
            [8, 1],
            [4, 2],
            [2, 12],
            [0, 8],
            [15, 4],
            [14, 15],
            [1, 0],
        ],
        _ => &[[8, 8]],
    }
}

pub fn scan(
    primitive: Rc<Primitive>,
    samples: &[[u8; 2]],
    mut shade: impl FnMut(Quad) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let corners: Vec<_> = primitive.polygon.iter().map(|at| at.map(|it| (it * SUBPIXELS).round() as i64)).collect();
    // Snapping can dent a polygon, so it is cut into triangles.
    let triangles: Vec<_> = corners[1..].windows(2).filter_map(|pair| edges([corners[0], pair[0], pair[1]])).collect();
    let (scissor, unit) = (primitive.scissor, SUBPIXELS as i64);
    let [xs, ys] = [(0, scissor.x, scissor.width), (1, scissor.y, scissor.height)].map(|(axis, start, length)| {
        let pixels = corners.iter().map(|corner| corner[axis].div_euclid(unit));
        let within = |pixel: i64| pixel.clamp(start.into(), (start + length).into()) as u32;
        within(pixels.clone().min().unwrap_or(0))..within(pixels.max().unwrap_or(0).saturating_add(1))
    });
    let coverage = |x: u32, y: u32| {
        let covers = |&[dx, dy]: &[u8; 2]| {
            let [x, y] = [(x, dx), (y, dy)].map(|(pixel, part)| i64::from(pixel) * unit + i64::from(part) * unit / 16);
            triangles.iter().any(|edges| edges.iter().all(|[a, b, c]| a * x + b * y + c >= 0))
        };
        if xs.contains(&x) && ys.contains(&y) {
            samples.iter().rev().fold(0, |mask, it| mask << 1 | u32::from(covers(it)))
        } else {
            0
        }
    };
    for y in (ys.start & !1..ys.end).step_by(2) {
        for x in (xs.start & !1..xs.end).step_by(2) {
            let coverage = [coverage(x, y), coverage(x + 1, y), coverage(x, y + 1), coverage(x + 1, y + 1)];
            if coverage != [0; 4] {
                shade(Quad { primitive: primitive.clone(), at: [x, y], coverage, sample: None })?;
            }
        }
    }
    Ok(())
}

/// `None` for a triangle without area, and for one so far outside that its arithmetic could overflow.
fn edges(corners: [[i64; 2]; 3]) -> Option<[Edge; 3]> {
    if corners.as_flattened().iter().any(|it| it.unsigned_abs() >= 1 << 29) {
        return None;
    }
    let [a, b, c] = corners;
    let sign = ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])).signum();
    let edge = |(from, to): ([i64; 2], [i64; 2])| {
        let (a, b) = (sign * (from[1] - to[1]), sign * (to[0] - from[0]));
        let is_left_or_top = a > 0 || (a == 0 && b > 0);
        [a, b, -(a * from[0] + b * from[1]) - i64::from(!is_left_or_top)]
    };
    (sign != 0).then(|| [(a, b), (b, c), (c, a)].map(edge))
}
