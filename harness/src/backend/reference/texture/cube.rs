//! The faces of a cube.

/// For each face, in the order +x, -x, +y, -y, +z, -z: the axes of s, t and the face itself, each with its sign.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// In a tie, z wins over y, and y over x.
pub fn face_of(direction: [f64; 3]) -> usize {
    let axis = (1..3).fold(0, |best, axis| if direction[axis].abs() >= direction[best].abs() { axis } else { best });
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn turn(face: usize, vector: [f64; 3]) -> [f64; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// The coordinates on a face, from 0 to 1.
pub fn project(face: usize, direction: [f64; 3]) -> [f64; 3] {
    let [s, t, major] = turn(face, direction);
    [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0]
}

/// The derivative of [`project`], from that of the direction.
pub fn project_gradient(face: usize, direction: [f64; 3], gradient: [f64; 3]) -> [f64; 3] {
    let ([s, t, major], [ds, dt, dmajor]) = (turn(face, direction), turn(face, gradient));
    [major * ds - s * dmajor, major * dt - t * dmajor, 0.0].map(|it| 0.5 * it / (major * major))
}

/// The face and texel that lie over the edge, for a texel that is one step outside along one axis.
pub fn neighbour(face: usize, [i, j]: [i64; 2], side: i64) -> (usize, [i64; 2]) {
    // In half texels from the centre. Over the edge, the step outward becomes a step down from the face's plane.
    let [s, t] = [i, j].map(|index| (2 * index + 1 - side).clamp(-side, side) as f64);
    let mut direction = [0.0; 3];
    for ((axis, sign), length) in FACES[face].into_iter().zip([s, t, (side - 1) as f64]) {
        direction[axis] = length * sign;
    }
    let next = face_of(direction);
    let [s, t, _] = turn(next, direction);
    (next, [s, t].map(|half| (half as i64 + side - 1) / 2))
}

#[test]
fn a_step_over_an_edge_lands_on_the_adjoining_texel() {
    assert_eq!(neighbour(4, [4, 1], 4), (0, [0, 1]));
    assert_eq!(neighbour(0, [1, -1], 4), (2, [3, 2]));
    assert_eq!(neighbour(3, [0, 1], 1), (5, [0, 0]));
}
