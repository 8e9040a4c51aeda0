//! Draws: vertices, primitives, clipping, rasterization, fragments, and the framebuffer.

mod assembly;
mod blend;
mod clip;
mod fragment;
mod framebuffer;
mod interpolation;
mod primitive;
mod raster;
mod vertex;

use self::fragment::{FragmentStage, Shading};
use self::framebuffer::Framebuffer;
pub use self::primitive::MAX_WIDTH;
use self::primitive::Setup;
use self::vertex::Vertices;
use super::code::Code;
use super::diagnosis::Stop;
use super::machine::World;
use crate::test::{Draw, Graphics, Test};

/// A graphics pipeline, ready to run.
pub struct Renderer<'a> {
    graphics: &'a Graphics,
    vertex: Code,
    fragment: Option<FragmentStage>,
    framebuffer: Framebuffer<'a>,
}

impl<'a> Renderer<'a> {
    /// The fragment shader comes with whether it asks for early tests.
    pub fn new(test: &Test, graphics: &'a Graphics, vertex: Code, fragment: Option<(Code, bool)>) -> Renderer<'a> {
        let fragment = fragment.map(|(code, has_early_tests)| FragmentStage::new(code, &vertex, has_early_tests));
        Renderer { graphics, vertex, fragment, framebuffer: Framebuffer::new(test, graphics) }
    }

    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        [&self.vertex].into_iter().chain(self.fragment.as_ref().map(|it| &it.code))
    }

    pub fn draw(&self, world: &mut World, draw: Draw) -> Result<(), Stop> {
        let view_mask = self.graphics.view_mask;
        for view in (0..u32::BITS).filter(|view| view_mask.max(1) >> view & 1 != 0) {
            let indices = assembly::indices(self.graphics, draw, world.memories)?;
            world.watch(&self.vertex);
            let vertices = Vertices::shade(&self.vertex, self.graphics, draw, &indices, view, world)?;
            if !self.graphics.rasterizer_discard {
                self.rasterize(world, &vertices, &assembly::primitives(self.graphics.topology, &indices), view)?;
            }
        }
        self.framebuffer.resolve(world.memories);
        Ok(())
    }

    fn rasterize(
        &self,
        world: &mut World,
        vertices: &Vertices,
        primitives: &[Vec<usize>],
        view: u32,
    ) -> Result<(), Stop> {
        self.fragment.iter().for_each(|stage| world.watch(&stage.code));
        let setup = Setup::new(self.graphics, &self.framebuffer, vertices, view);
        let mut shading = Shading::new(self.fragment.as_ref(), &self.framebuffer, vertices, world)?;
        for first in vertices.instances() {
            for corners in primitives {
                let corners: Vec<_> = corners.iter().map(|corner| first + corner).collect();
                for primitive in setup.primitives(&corners)? {
                    raster::scan(primitive.into(), self.framebuffer.sample_positions(), |quad| shading.add(quad))?;
                }
            }
        }
        shading.flush()
    }
}
