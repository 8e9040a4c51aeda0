//! A ray for each row of a table, with what each must find.

use super::scene::{self, FIRST_HIT, Hit, Ray, SIDE, Scene, Transform, apply};
use crate::program::ray::{self, Launch, Property};
use crate::program::{Block, Expr, Type};
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table};
use crate::test::{Rule, Scalar, Value};

/// Vulkan states no precision for traversal. This is far above rounding, and below any difference that matters.
const TOLERANCE: f64 = 0.005;

/// The number of no card.
pub const NO_CARD: u32 = 99;

pub struct Shot {
    pub ray: Ray,
    /// What is not culled, the nearest first.
    pub candidates: Vec<Hit>,
    pub hit: Option<Hit>,
}

pub struct Bundle<'a> {
    pub scene: &'a Scene,
    pub shots: Vec<Shot>,
}

impl<'a> Bundle<'a> {
    /// `prepare` may change the ray of a row.
    pub fn new(scene: &'a Scene, rows: usize, random: &mut Random, prepare: impl Fn(usize, &mut Ray)) -> Bundle<'a> {
        let mut attempt = |row: usize| {
            let mut ray = Ray::random(0, random);
            prepare(row, &mut ray);
            let candidates = scene.candidates(&ray)?;
            let accepted: Vec<_> = candidates.iter().copied().filter(|hit| ray.accepts(hit)).collect();
            // Which hit is the first is the device's choice. Misses are kept rare.
            let is_sure = ray.flags & FIRST_HIT == 0 || accepted.len() < 2;
            (is_sure && (!accepted.is_empty() || random.one_in(4))).then(|| Shot {
                ray,
                hit: accepted.first().copied(),
                candidates,
            })
        };
        let shot = |row| std::iter::repeat_with(|| attempt(row)).flatten().next().expect("the attempts never end");
        Bundle { scene, shots: (0..rows).map(shot).collect() }
    }

    /// With all operands from the table.
    pub fn launch(&self, table: &mut Table) -> Launch {
        let mut floats = |size, part: fn(&Ray) -> Vec<f64>| {
            table.input(&Type::vector(Scalar::F32, size), |row| {
                part(&self.shots[row].ray).into_iter().map(Value::from).collect()
            })
        };
        Launch {
            scene: ray::scene("scene", FREE_BINDING),
            origin: floats(3, |ray| ray.origin.into()),
            direction: floats(3, |ray| ray.direction.into()),
            near: floats(1, |ray| vec![ray.near]),
            far: floats(1, |ray| vec![ray.far]),
            flags: table.numbers(|row| self.shots[row].ray.flags),
            mask: table.numbers(|row| self.shots[row].ray.mask),
        }
    }

    /// The card that each ray ends on.
    pub fn card(&self, row: usize) -> u32 {
        self.shots[row].hit.map_or(NO_CARD, |hit| hit.card())
    }

    /// Whether the ray lets a card that is not opaque stop it.
    pub fn accepts(&self, table: &mut Table, card: &Expr) -> Expr {
        (table.numbers(|row| self.shots[row].ray.accepted) >> card & 1u32).equals(1u32)
    }

    /// Checks some properties, in the rows for which `is_reached`.
    pub fn check(
        &self,
        (table, block): (&mut Table, &mut Block),
        label: &str,
        properties: impl IntoIterator<Item = (Property, Expr)>,
        is_reached: impl Fn(usize) -> bool,
    ) {
        for (property, value) in properties {
            table.check(block, &format!("{label}: {property:?}"), value, |row| {
                if is_reached(row) { self.expected(property, &self.shots[row]) } else { Expected::Unreached }
            });
        }
    }

    fn expected(&self, property: Property, Shot { ray, hit, .. }: &Shot) -> Expected {
        let columns = |matrix: &Transform| near((0..12).map(|at| matrix[at % 3][at / 3]));
        let Some((hit, placement)) =
            hit.map(|hit| (hit, &self.scene.0[hit.instance])).filter(|_| property >= Property::Distance)
        else {
            return match property {
                Property::Flags => Expected::value(ray.flags),
                Property::Near => Expected::value(ray.near),
                Property::WorldOrigin => Expected::values(ray.origin),
                Property::WorldDirection => Expected::values(ray.direction),
                _ => Expected::value(ray.far),
            };
        };
        match property {
            Property::Instance => Expected::value(hit.instance as u32),
            Property::CustomIndex => Expected::value(placement.custom_index),
            Property::Geometry => Expected::value(hit.depth as u32 / 2),
            Property::Primitive => Expected::value(hit.depth as u32 % 2),
            Property::ObjectOrigin => near(apply(&placement.to_object, ray.origin, 1.0)),
            Property::ObjectDirection => near(apply(&placement.to_object, ray.direction, 0.0)),
            Property::ObjectToWorld => columns(&placement.to_world),
            Property::WorldToObject => columns(&placement.to_object),
            Property::ObjectToWorldRows => near(placement.to_world.concat()),
            Property::WorldToObjectRows => near(placement.to_object.concat()),
            Property::TableOffset => Expected::value(placement.table_offset),
            Property::Barycentrics => near(hit.at),
            Property::IsFront => Expected::value(hit.is_front),
            _ => near([hit.distance]),
        }
    }
}

fn near(values: impl IntoIterator<Item = f64>) -> Expected {
    Expected::Rules(values.into_iter().map(|value| Rule::Near { value, tolerance: TOLERANCE }).collect())
}

/// The flags that a row's ray has, where they vary. No two of them exclude each other.
pub fn varied_flags(row: usize) -> u32 {
    use scene::*;
    [0, OPAQUE, NO_OPAQUE, 0, CULL_OPAQUE, CULL_NO_OPAQUE, 0][row % 7]
        | [0, CULL_BACK, 0, CULL_FRONT, FIRST_HIT][row % 5]
}

/// The shader's side of [`Hit::card`]. `get` reads a property.
pub fn card(get: impl Fn(Property) -> Expr) -> Expr {
    get(Property::Instance) * 4u32 + get(Property::Geometry) * 2u32 + get(Property::Primitive)
}

/// Intersects the square in a box. Gives the distance, and whether the ray is on the square there. A device may
/// offer a box that the ray does not meet.
pub fn meet_square(block: &mut Block, get: impl Fn(Property) -> Expr) -> (Expr, Expr) {
    let (origin, direction) =
        (block.local("origin", get(Property::ObjectOrigin)), block.local("direction", get(Property::ObjectDirection)));
    let distance = block.local("along", ((card(get) % 4u32).to(Scalar::F32) - origin.part(2)) / direction.part(2));
    let at = block.local("at", (origin + direction * &distance).swizzle("xy"));
    let [x, y] = [0, 1].map(|axis| at.part(axis).greater(0f32).and(at.part(axis).less(SIDE as f32)));
    (distance, x.and(y))
}
