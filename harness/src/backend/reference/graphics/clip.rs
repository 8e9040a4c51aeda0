//! Clipping in homogeneous coordinates.

/// A corner of a clipped primitive, as the weights of the primitive's own vertices.
pub type Weights = [f64; 3];

/// A half-space, as the signed distance of each vertex from its boundary.
pub type Boundary = [f64; 3];

pub fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    // A vertex that has no weight must not count, even if it is infinitely far.
    (0..3).filter(|&at| a[at] != 0.0).map(|at| a[at] * b[at]).sum()
}

/// The boundaries of the view volume, for three positions.
pub fn view_volume(positions: &[[f64; 4]; 3], clips_depth: bool) -> Vec<Boundary> {
    let sides: [fn([f64; 4]) -> f64; 6] = [
        |[x, _, _, w]| w + x,
        |[x, _, _, w]| w - x,
        |[_, y, _, w]| w + y,
        |[_, y, _, w]| w - y,
        |[_, _, z, _]| z,
        |[_, _, z, w]| w - z,
    ];
    sides[..if clips_depth { 6 } else { 4 }].iter().map(|side| positions.map(side)).collect()
}

/// What is left of a point, line or triangle.
pub fn clip(corners: usize, boundaries: &[Boundary]) -> Vec<Weights> {
    let whole = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]][..corners].to_vec();
    boundaries.iter().fold(whole, |polygon, &boundary| {
        if polygon.iter().all(|&corner| dot(corner, boundary) >= 0.0) {
            return polygon;
        }
        let mut kept = Vec::new();
        for (at, &from) in polygon.iter().enumerate() {
            let next = if corners == 3 { polygon.get(at + 1).or(polygon.first()) } else { polygon.get(at + 1) };
            let near = dot(from, boundary);
            kept.extend((near >= 0.0).then_some(from));
            if let Some(&to) = next.filter(|&&to| (dot(to, boundary) >= 0.0) != (near >= 0.0)) {
                let share = near / (near - dot(to, boundary));
                kept.push(std::array::from_fn(|at| from[at] + share * (to[at] - from[at])));
            }
        }
        kept
    })
}
