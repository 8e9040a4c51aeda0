//! Points, lines and triangles for geometry and mesh shaders to make, and the pixels that they cover.

use crate::program::interface::POSITION;
use crate::program::primitives::{Member, Primitive};
use crate::program::{Expr, Type};
use crate::suite::scene::{Scene, clip_coordinates, coverage, floats};
use crate::test::{Check, Image};

use super::vertex::POINT_SIZE;

/// The framebuffer has so many bands, each with two figures side by side.
pub const BANDS: usize = 2;
/// Of a figure's part of the framebuffer.
const CELL: [usize; 2] = [8, 4];
const SIZE: [usize; 2] = [2 * CELL[0], BANDS * CELL[1]];

/// The vertices of one figure, which form a strip.
pub const STRIP: usize = 4;
/// A row for each vertex: band by band, and figure by figure.
pub const ROWS: usize = BANDS * 2 * STRIP;

pub const KINDS: [(&str, Primitive); 3] =
    [("points", Primitive::Point), ("lines", Primitive::Line), ("triangles", Primitive::Triangle)];

/// The strips of points and lines run through the centres of these pixels, in the second row of their cell.
const COLUMNS: [usize; STRIP] = [1, 3, 4, 6];

/// The scene, and the outputs of a vertex with their values in its row.
pub fn scene(primitive: Primitive) -> (Scene, Vec<(Member, Expr)>) {
    let mut scene = Scene::of_bytes(ROWS, Image::flat(SIZE[0] as u32, SIZE[1] as u32));
    let position = scene.table.input(&floats(4), |row| {
        let [x, y] = match (primitive, row % STRIP) {
            (Primitive::Triangle, corner) => [[1.0, 1.0], [1.0, 3.0], [7.0, 1.0], [7.0, 3.0]][corner],
            (_, vertex) => [COLUMNS[vertex] as f32 + 0.5, 1.5],
        };
        let [left, top] = [row / STRIP % 2 * CELL[0], row / STRIP / 2 * CELL[1]].map(|it| it as f32);
        clip_coordinates([left + x, top + y], SIZE).map(Into::into).to_vec()
    });
    let size = (primitive == Primitive::Point).then(|| (Member::new("size", Type::FLOAT, POINT_SIZE), 1f32.into()));
    (scene, [(Member::new("position", floats(4), POSITION), position)].into_iter().chain(size).collect())
}

/// Whether a line's first and last pixels are drawn depends on the device.
pub fn picture(primitive: Primitive) -> Check {
    coverage(SIZE[0] * SIZE[1], |pixel| match (primitive, pixel % CELL[0], pixel / SIZE[0] % CELL[1]) {
        (Primitive::Triangle, x, y) => Some((1..7).contains(&x) && (1..3).contains(&y)),
        (Primitive::Line, x, 1) if COLUMNS.contains(&x) => None,
        (Primitive::Line, x, y) => Some(y == 1 && (1..7).contains(&x)),
        (_, x, y) => Some(y == 1 && COLUMNS.contains(&x)),
    })
}
