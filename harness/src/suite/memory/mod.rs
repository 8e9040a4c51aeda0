//! How invocations reach memory, and how they see each other's writes.

mod addresses;
mod barriers;
mod messages;
mod robust;
mod shared;

use super::variant::Variant;
use crate::Case;
use crate::program::{Mode, Program};

const FAMILY: &str = "memory";

/// The memory model that a module declares.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Model {
    Glsl450,
    Vulkan,
}

impl Model {
    const ALL: [Model; 2] = [Model::Glsl450, Model::Vulkan];

    fn declare(self, program: &mut Program) {
        program.modes.extend((self == Model::Vulkan).then(Mode::vulkan_memory_model));
    }
}

pub fn cases() -> impl Iterator<Item = Case> {
    let groups = [barriers::cases, messages::cases, shared::cases, addresses::cases, robust::cases];
    Variant::all().flat_map(move |variant| groups.into_iter().flat_map(move |cases| cases(variant)))
}
