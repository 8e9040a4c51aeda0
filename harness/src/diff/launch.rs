//! How a shader is launched, which decides its built-in inputs.

use ash::vk::FrontFace;
use spirv::BuiltIn;

use super::inputs::Inputs;
use super::style::fraction;
use crate::backend::reference::trace::Input;
use crate::suite::random::Random;
use crate::test::{Draw, Pipeline, Rect, Scalar, Stage, Test, Value};

/// Of the square of pixels that is shaded.
const SIDE: u32 = 4;

/// What a search may ask for. Every device has frames of this side.
const MAX_FRAME_SIDE: u32 = 4096;
const MAX_PIXELS: u32 = 1 << 16;
const MAX_INVOCATIONS: u32 = 2048;

pub(super) struct Launch {
    groups: [u32; 3],
    first_vertex: u32,
    first_instance: u32,
    /// Of the square within the frame.
    corner: [u32; 2],
    is_front: bool,
    /// At the triangle's corners.
    pub depths: [f64; 3],
    pub divisors: [f64; 3],
}

/// The type of a built-in input that a launch can change.
pub(super) fn scalar_of(built_in: BuiltIn, component: usize) -> Option<Scalar> {
    use BuiltIn::*;
    match built_in {
        FragCoord if component < 3 => Some(Scalar::F32),
        VertexIndex | BaseVertex | InstanceIndex | BaseInstance | FrontFacing => Some(Scalar::U32),
        WorkgroupId | NumWorkgroups | GlobalInvocationId => Some(Scalar::U32),
        _ => None,
    }
}

impl Launch {
    pub const FRAME: [u32; 2] = [SIDE; 2];

    /// `groups` is the least number of workgroups, and `size` is theirs.
    pub fn new(inputs: &Inputs, groups: u32, size: [u32; 3], random: &mut Random) -> Launch {
        let mut launch = Launch {
            groups: [groups, 1, 1],
            first_vertex: random.below(6),
            first_instance: random.below(3),
            corner: [0; 2],
            is_front: random.one_in(2),
            depths: [(); 3].map(|()| fraction(random) / 2.0),
            divisors: [(); 3].map(|()| random.pick(&[0.5, 1.0, 2.0])),
        };
        for (&input, patch) in &inputs.patches {
            if let Input::BuiltIn(built_in, component) = input {
                launch.include(built_in, component % 3, patch.value, size);
            }
        }
        launch.groups[0] = launch.groups[0].max(groups);
        launch
    }

    /// Has some invocation see `value`, as far as the limits allow.
    fn include(&mut self, built_in: BuiltIn, axis: usize, value: Value, size: [u32; 3]) {
        let number = value.to_int().clamp(0, 1 << 30) as u32;
        let others = (0..3).filter(|&it| it != axis).map(|it| self.groups[it]).chain(size).fold(1, u32::saturating_mul);
        let most_groups = (MAX_INVOCATIONS / others.max(1)).max(2);
        match built_in {
            BuiltIn::VertexIndex | BuiltIn::BaseVertex => self.first_vertex = number,
            BuiltIn::InstanceIndex | BuiltIn::BaseInstance => self.first_instance = number,
            BuiltIn::FrontFacing => self.is_front = number != 0,
            BuiltIn::NumWorkgroups => self.groups[axis] = number.clamp(1, most_groups),
            BuiltIn::WorkgroupId => self.groups[axis] = (number + 1).min(most_groups),
            BuiltIn::GlobalInvocationId => self.groups[axis] = (number / size[axis].max(1) + 1).min(most_groups),
            BuiltIn::FragCoord if axis == 2 => self.depths = [value.to_f64().clamp(0.0, 1.0); 3],
            BuiltIn::FragCoord => {
                let side = (MAX_PIXELS / self.frame()[1 - axis]).min(MAX_FRAME_SIDE);
                self.corner[axis] = number.saturating_sub(1).min(side - SIDE) & !1;
            }
            _ => {}
        }
    }

    pub fn frame(&self) -> [u32; 2] {
        self.corner.map(|start| start + SIDE)
    }

    /// Adds the command that runs `pipeline`.
    pub fn run(&self, stage: Stage, mut pipeline: Pipeline, test: &mut Test) {
        if let Some(graphics) = pipeline.graphics_mut().filter(|_| stage == Stage::Fragment) {
            let [x, y] = self.corner;
            graphics.size = self.frame();
            graphics.viewports = vec![[x as f32, y as f32, SIDE as f32, SIDE as f32, 0.0, 1.0]];
            graphics.scissors = vec![Rect { x, y, width: SIDE, height: SIDE }];
            graphics.front_face = if self.is_front { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE };
        }
        let (first, first_instance) = (self.first_vertex, self.first_instance);
        match stage {
            Stage::Compute => test.dispatch(pipeline, self.groups),
            Stage::Vertex => test.draw(pipeline, Draw { first, first_instance, ..Draw::vertices(1) }),
            _ => test.draw(pipeline, Draw::vertices(3)),
        }
    }
}
