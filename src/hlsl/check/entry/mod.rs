//! Entry points.

use super::*;

#[derive(Default)]
pub struct State;

impl Checker<'_> {
    pub fn declare_entry_points(&mut self) {
        self.error(Span::NONE, "unsupported", "HLSL entry points are not supported yet");
    }
}
