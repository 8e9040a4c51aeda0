//! Reads of a small texture of whole numbers, at places where filtering and rounding play no part.

use super::Generator;
use crate::fuzz::world::SIDE;
use crate::program::sampling::{Level, Lookup};
use crate::program::texture::Texture;
use crate::program::{Data, Expr, Operation, Printer, Type, Undefined};
use crate::test::Scalar;

#[derive(Clone, Copy)]
enum Method {
    Load,
    Sample,
    Gather(usize),
}

/// Its operands are the image, the sampler and any integer coordinates, which wrap around.
struct Read {
    texture: Texture,
    method: Method,
    offset: Option<[i32; 2]>,
}

impl Operation for Read {
    fn result(&self, _: &[Expr]) -> Type {
        self.texture.ty.texel()
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        let texel = &call.operands[2] & (SIDE - 1);
        let lookup = |within: f32| Lookup {
            offsets: self.offset.map(Expr::join).into_iter().collect(),
            ..Lookup::new((texel.to(Scalar::F32) + within) * (1.0 / SIDE as f32), Level::Zero)
        };
        printer.expr(&match self.method {
            Method::Load => Texture { sampler: None, ..self.texture.clone() }.load(&texel, Some(0.into()), None),
            Method::Sample => self.texture.sample(&lookup(0.5)),
            Method::Gather(channel) => self.texture.gather(Some(channel), &lookup(1.0)),
        })
    }

    fn evaluate(&self, _: &Expr, operands: &[Data]) -> Result<Data, Undefined> {
        let (at, offset) = (operands[2].values()?, self.offset.unwrap_or_default());
        let texel = |step: [i32; 2]| {
            let [x, y] =
                [0, 1].map(|axis| (at[axis].to_int() as i32).wrapping_add(offset[axis] + step[axis]) & (SIDE - 1));
            &operands[0].parts()[(y * SIDE + x) as usize]
        };
        Ok(match self.method {
            Method::Load | Method::Sample => texel([0, 0]).clone(),
            Method::Gather(channel) => {
                [[0, 1], [1, 1], [1, 0], [0, 0]].into_iter().map(|step| texel(step).parts()[channel].clone()).collect()
            }
        })
    }
}

impl Generator<'_> {
    pub(super) fn texture_read(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let texture = self.texture.clone().filter(|_| ty.components() <= 4 && !matches!(ty, Type::Matrix(..)))?;
        let channel = self.random.index(4);
        let method = self.random.pick(&[Method::Load, Method::Sample, Method::Gather(channel)]);
        let has_offset = !matches!(method, Method::Load) && self.random.one_in(2);
        let offset = has_offset.then(|| [(); 2].map(|()| self.random.within(-8..=7)));
        let operands =
            [texture.image.clone(), texture.sampler.clone()?, self.expr(&Type::vector(Scalar::I32, 2), depth)];
        let components: Vec<_> = (0..ty.components()).map(|_| self.random.index(4)).collect();
        Some(Expr::apply(Read { texture, method, offset }, operands).select_components(&components).convert(ty))
    }
}
