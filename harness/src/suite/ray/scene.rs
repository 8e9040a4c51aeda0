//! A random scene, and a model of how rays traverse it.
//!
//! Each instance is a stack of four cards, at depths 0 to 3 of its own space, in two geometries of which the first is
//! opaque. The cards of an even instance are triangles. Those of an odd one are squares inside boxes, which the shader
//! intersects itself.

use ash::vk::{GeometryFlagsKHR, GeometryInstanceFlagsKHR as Flags, GeometryTypeKHR};

use crate::suite::random::Random;
use crate::test::{AccelerationStructure, Geometry, Instance, StructureId, Test};

pub const INSTANCES: usize = 8;

/// A square reaches from 0 to this, and so do a triangle's legs.
pub const SIDE: f64 = 4.0;

/// Only the instances of triangles have this bit in their masks.
pub const TRIANGLES_MASK: u32 = 0x80;

/// How far a ray stays from each edge, and a hit from any other and from the ray's ends.
const MARGIN: f64 = 0.02;

/// The flags of a ray.
pub const OPAQUE: u32 = 1;
pub const NO_OPAQUE: u32 = 2;
pub const FIRST_HIT: u32 = 4;
pub const SKIP_CLOSEST_HIT: u32 = 8;
pub const CULL_BACK: u32 = 16;
pub const CULL_FRONT: u32 = 32;
pub const CULL_OPAQUE: u32 = 64;
pub const CULL_NO_OPAQUE: u32 = 128;
pub const SKIP_TRIANGLES: u32 = 256;
pub const SKIP_BOXES: u32 = 512;

/// Three rows of four.
pub type Transform = [[f64; 4]; 3];

pub struct Placement {
    pub to_world: Transform,
    pub to_object: Transform,
    pub custom_index: u32,
    pub table_offset: u32,
    mask: u32,
    flags: Flags,
}

pub struct Scene(pub Vec<Placement>);

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: [f64; 3],
    pub direction: [f64; 3],
    pub near: f64,
    pub far: f64,
    pub flags: u32,
    pub mask: u32,
    /// A bit for each [`Hit::card`], which tells the shaders to accept it where it is not opaque.
    pub accepted: u32,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub instance: usize,
    /// Twice the geometry, plus the primitive.
    pub depth: usize,
    pub distance: f64,
    /// A triangle's barycentric coordinates, or the place on a square.
    pub at: [f64; 2],
    pub is_front: bool,
    pub is_opaque: bool,
}

impl Hit {
    /// Its number in the scene.
    pub fn card(&self) -> u32 {
        (4 * self.instance + self.depth) as u32
    }

    pub fn is_triangle(&self) -> bool {
        self.instance.is_multiple_of(2)
    }
}

/// `weight` is 1 for a point, and 0 for a direction.
pub fn apply(transform: &Transform, [x, y, z]: [f64; 3], weight: f64) -> [f64; 3] {
    transform.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3] * weight)
}

/// The corner with the right angle, and the two legs from it. The second of a geometry is wound the other way.
fn triangle(depth: usize) -> [[f64; 2]; 3] {
    if depth.is_multiple_of(2) {
        [[0.0, 0.0], [SIDE, 0.0], [0.0, SIDE]]
    } else {
        [[SIDE, SIDE], [0.0, -SIDE], [-SIDE, 0.0]]
    }
}

impl Placement {
    /// It may exchange x and y, and scales each axis by a power of two, so its inverse is exact.
    fn random(instance: usize, random: &mut Random) -> Placement {
        let (mut to_world, mut to_object) = ([[0.0; 4]; 3], [[0.0; 4]; 3]);
        for (world, object) in random.pick(&[[0, 1, 2], [1, 0, 2]]).into_iter().enumerate() {
            let scale = random.pick(&[-1.0, 1.0]) * random.pick(&[0.5, 1.0, 2.0]);
            let centre = if world == 2 { 8.0 * instance as f64 } else { f64::from(random.within(-2..=2)) };
            let shift = centre - 2.0 * scale;
            (to_world[world][object], to_world[world][3]) = (scale, shift);
            (to_object[object][world], to_object[object][3]) = (1.0 / scale, -shift / scale);
        }
        let flags = match instance {
            2 => Flags::TRIANGLE_FLIP_FACING,
            3 => Flags::FORCE_OPAQUE,
            4 => Flags::TRIANGLE_FACING_CULL_DISABLE | Flags::FORCE_NO_OPAQUE,
            5 => Flags::FORCE_NO_OPAQUE,
            _ => Flags::empty(),
        };
        let mask = 1 << (instance % 7) | if instance.is_multiple_of(2) { TRIANGLES_MASK } else { 0 };
        let table_offset = if instance.is_multiple_of(2) { 0 } else { 4 } + random.below(2);
        Placement { to_world, to_object, custom_index: random.below(1 << 24), table_offset, mask, flags }
    }

    /// Where a ray meets the plane of a card, and how far that is inside the card.
    fn meet(&self, instance: usize, depth: usize, ray: &Ray) -> (Hit, f64) {
        let (origin, direction) = (apply(&self.to_object, ray.origin, 1.0), apply(&self.to_object, ray.direction, 0.0));
        let distance = (depth as f64 - origin[2]) / direction[2];
        let [x, y] = [0, 1].map(|axis| origin[axis] + distance * direction[axis]);
        let [corner, one, other] = triangle(depth);
        let [u, v] = [one, other].map(|leg| ((x - corner[0]) * leg[0] + (y - corner[1]) * leg[1]) / (SIDE * SIDE));
        // The front is the side that the cross product of the legs points to, in the instance's own space.
        let is_front = (one[0] * other[1] - one[1] * other[0]) * direction[2] < 0.0;
        let is_opaque = match ray.flags & (OPAQUE | NO_OPAQUE) {
            0 => {
                (depth < 2 || self.flags.contains(Flags::FORCE_OPAQUE)) && !self.flags.contains(Flags::FORCE_NO_OPAQUE)
            }
            forced => forced == OPAQUE,
        };
        let is_front = is_front != self.flags.contains(Flags::TRIANGLE_FLIP_FACING);
        let hit = Hit { instance, depth, distance, at: [u, v], is_front, is_opaque };
        match hit.is_triangle() {
            true => (hit, u.min(v).min(1.0 - u - v)),
            false => (Hit { at: [x, y], ..hit }, x.min(y).min(SIDE - x.max(y))),
        }
    }

    fn is_culled(&self, hit: &Hit, ray: &Ray) -> bool {
        let has_sides = hit.is_triangle() && !self.flags.contains(Flags::TRIANGLE_FACING_CULL_DISABLE);
        let by_side = if hit.is_front { CULL_FRONT } else { CULL_BACK } * u32::from(has_sides);
        let by_opacity = if hit.is_opaque { CULL_OPAQUE } else { CULL_NO_OPAQUE };
        let by_kind = if hit.is_triangle() { SKIP_TRIANGLES } else { SKIP_BOXES };
        ray.mask & self.mask == 0 || ray.flags & (by_side | by_opacity | by_kind) != 0
    }
}

impl Ray {
    /// Its numbers are exact as floats.
    pub fn random(flags: u32, random: &mut Random) -> Ray {
        let mut number = |bound: i32, unit: f64| f64::from(random.within(-bound..=bound)) / unit;
        let origin = [number(160, 64.0), number(160, 64.0), 28.0 + number(512, 16.0)];
        let direction = [number(16, 512.0), number(16, 512.0), (1.25 + number(3, 4.0)).copysign(number(99, 1.0))];
        let (near, far) = (2.0 + number(16, 8.0), 36.0 + number(30, 1.0));
        Ray { origin, direction, near, far, flags, mask: random.below(256), accepted: random.bits() as u32 }
    }

    pub fn accepts(&self, hit: &Hit) -> bool {
        hit.is_opaque || self.accepted >> hit.card() & 1 == 1
    }
}

impl Scene {
    pub fn random(random: &mut Random) -> Scene {
        Scene((0..INSTANCES).map(|instance| Placement::random(instance, random)).collect())
    }

    /// The cards that a ray meets and does not cull, the nearest first. There is no answer where rounding could change it.
    pub fn candidates(&self, ray: &Ray) -> Option<Vec<Hit>> {
        let mut hits = Vec::new();
        for (instance, depth) in (0..INSTANCES).flat_map(|instance| (0..4).map(move |depth| (instance, depth))) {
            let (hit, inside) = self.0[instance].meet(instance, depth, ray);
            let inside = inside.min(hit.distance - ray.near).min(ray.far - hit.distance);
            if inside.abs() < MARGIN {
                return None;
            }
            hits.extend(Some(hit).filter(|hit| inside > 0.0 && !self.0[instance].is_culled(hit, ray)));
        }
        hits.sort_by(|one, other| one.distance.total_cmp(&other.distance));
        hits.windows(2).all(|pair| pair[1].distance - pair[0].distance > MARGIN).then_some(hits)
    }

    /// Gives the top level.
    pub fn add_to(&self, test: &mut Test) -> StructureId {
        let corners = |depth: usize| {
            let [[x, y], one, other] = triangle(depth);
            [[0.0; 2], one, other].map(|leg| [x + leg[0], y + leg[1], depth as f64]).to_vec()
        };
        let extremes = |depth: usize| vec![[0.0, 0.0, depth as f64 - 0.25], [SIDE, SIDE, depth as f64 + 0.25]];
        let kinds = [(GeometryTypeKHR::TRIANGLES, corners as fn(_) -> _), (GeometryTypeKHR::AABBS, extremes)];
        let bottoms = kinds.map(|(kind, points)| {
            let geometry = |(depth, flags)| {
                let points =
                    [points(depth), points(depth + 1)].concat().into_iter().map(|point| point.map(|it| it as f32));
                Geometry { kind, points: points.collect(), flags }
            };
            let geometries = [(0, GeometryFlagsKHR::OPAQUE), (2, GeometryFlagsKHR::empty())].map(geometry);
            test.add_structure(AccelerationStructure::Bottom(geometries.into()))
        });
        let instance = |(at, placement): (usize, &Placement)| Instance {
            structure: bottoms[at % 2],
            transform: std::array::from_fn(|at| placement.to_world[at / 4][at % 4] as f32),
            index: placement.custom_index,
            mask: placement.mask as u8,
            table_offset: placement.table_offset,
            flags: placement.flags,
        };
        test.add_structure(AccelerationStructure::Top(self.0.iter().enumerate().map(instance).collect()))
    }
}
