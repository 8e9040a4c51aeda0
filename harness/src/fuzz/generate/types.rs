//! The types that one program uses, and constants of them.

use super::Generator;
use super::words::float_bound;
use crate::program::{Data, Kind, Language, Type};
use crate::suite::random::Random;
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::test::Value;

/// The most scalars in one variable.
const MAX_COMPONENTS: usize = 24;

/// A few types, so that variables and expressions often fit each other.
pub struct Types {
    kinds: Vec<Kind>,
    pool: Vec<Type>,
}

impl Types {
    pub fn new(random: &mut Random, language: Language) -> Types {
        let mut kinds = vec![U32.into(), I32.into(), Kind::Bool];
        kinds.extend((!random.one_in(3)).then_some(Kind::from(F32)));
        // Half of the programs run on devices that have only 32-bit types.
        if random.one_in(2) {
            let groups: [&[Scalar]; 5] = [&[I64, U64], &[I16, U16], &[F16], &[F64], &[I8, U8]];
            let groups = &groups[..language.pick(5, 4)];
            for _ in 0..2 {
                kinds.extend(random.pick(groups).iter().map(|&scalar| Kind::from(scalar)));
            }
        }
        let mut types = Types { pool: kinds.iter().map(|&kind| Type::Scalar(kind)).collect(), kinds };
        for _ in 0..random.index(5) {
            types.pool.push(Type::Vector(types.kind(random), 2 + random.index(3)));
        }
        if let Some(kind) = types.kind_that(random, Kind::is_float).filter(|_| random.one_in(2)) {
            let matrix = Type::Matrix(kind.stored(), 2 + random.index(3), 2 + random.index(3));
            types.pool.extend([matrix.part(0), matrix]);
        }
        for number in 0..random.index(5) {
            let aggregate = match random.index(2) {
                0 => types.any(random).array(1 + random.index(4)),
                _ => {
                    let fields = (0..1 + random.index(3)).map(|field| (format!("m{field}"), types.any(random)));
                    Type::structure(&format!("S{number}"), fields)
                }
            };
            types.pool.extend((aggregate.components() <= MAX_COMPONENTS).then_some(aggregate));
        }
        types
    }

    pub fn kind(&self, random: &mut Random) -> Kind {
        random.pick(&self.kinds)
    }

    pub fn kind_that(&self, random: &mut Random, fits: fn(Kind) -> bool) -> Option<Kind> {
        let kinds: Vec<_> = self.kinds.iter().copied().filter(|&kind| fits(kind)).collect();
        (!kinds.is_empty()).then(|| random.pick(&kinds))
    }

    pub fn any(&self, random: &mut Random) -> Type {
        self.pool[random.index(self.pool.len())].clone()
    }

    /// A structure that no layout pads.
    pub fn packed(&self, random: &mut Random) -> Type {
        let kind = self.kind_that(random, |kind| kind != Kind::Bool).expect("there are always integers");
        let element = Type::vector(kind, random.pick(&[1, 1, 2, 4]));
        Type::structure("State", [("one", element.clone()), ("many", element.array(3))])
    }
}

/// Often a number at an edge of its type, or a small one.
pub fn value(kind: Kind, random: &mut Random) -> Value {
    let (scalar, any) = (kind.stored(), random.bits());
    let (top, power) = (1 << (scalar.size() * 8 - 1), 1 << random.index(scalar.size() * 8));
    match kind {
        Kind::Bool => (any & 1).into(),
        _ if kind.is_float() => {
            let bound = random.pick(&[2, 8, float_bound(kind)]);
            f64::from(random.within(-bound..=bound)).into()
        }
        _ => {
            let choices = [0, 1, 2, u64::MAX, top, top - 1, power, power - 1, any % 16, any % 100, any, any];
            scalar.decode(random.pick(&choices))
        }
    }
}

impl Generator<'_> {
    pub(super) fn data(&mut self, ty: &Type) -> Data {
        Data::build(ty, &mut |kind| value(kind, self.random).into())
    }
}
