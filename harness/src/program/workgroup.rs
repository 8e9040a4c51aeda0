//! The forms of shared memory that only GLSL has.

use super::declarations::block_name;
use super::{Declaration, Printer, Variable};
use crate::test::TargetEnv;

/// A shared variable that begins as zeros.
pub struct Cleared;

/// The only member of a shared block. All such blocks begin at the same byte.
pub struct Overlay {
    pub offset: u32,
}

impl Declaration for Cleared {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        printer.extension("GL_EXT_null_initializer");
        let declarator = printer.declarator(&variable.ty, &variable.name);
        printer.global(format!("shared {declarator} = {{}};"));
    }
}

impl Declaration for Overlay {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        printer.extension("GL_EXT_shared_memory_block");
        printer.require_target(TargetEnv::vulkan(2));
        let (block, member) = (block_name(&variable.name), printer.declarator(&variable.ty, &variable.name));
        printer.global(format!("shared {block} {{ layout(offset = {}) {member}; }};", self.offset));
    }
}
