//! Blocks as an OpenGL driver lays them out from their GLSL source, without this compiler's help.

mod declarations;
mod driver;

use std::collections::HashMap;

use super::shape::Part;
use super::{Block, Measure, Measures, Shape};
use driver::{Driver, Variable};

thread_local! {
    /// A context belongs to the thread that made it current.
    static DRIVER: Result<Driver, String> = Driver::open();
}

/// Asks about `block` of the preprocessed `source`; the error is why OpenGL cannot say.
pub fn measure(source: &str, block: &Block) -> Result<Measures, String> {
    let (shader, is_buffer) = declarations::shader_for(source, &block.name)?;
    let variables = DRIVER.with(|driver| driver.as_ref().map_err(Clone::clone)?.variables(&shader, is_buffer))?;
    let by_path = variables.iter().filter_map(|it| Some((it.name.strip_prefix(&block.name)?.strip_prefix('.')?, it)));
    let query = Query { block, variables: by_path.collect() };
    Ok(block.shape.parts().iter().filter_map(|part| Some((part.steps.clone(), query.measure(part)?))).collect())
}

struct Query<'a> {
    block: &'a Block,
    variables: HashMap<&'a str, &'a Variable>,
}

impl Query<'_> {
    /// OpenGL lists only plain values and arrays of them; what holds them is measured by its first one.
    fn first_in(&self, steps: &[u32], mut shape: &Shape) -> Option<&Variable> {
        let mut steps = steps.to_vec();
        while let Some(inner) = if let Shape::Array { element, .. } = shape {
            Some(&**element)
        } else {
            shape.fields().first().map(|it| &it.shape)
        } {
            steps.push(0);
            shape = inner;
        }
        self.variables.get(self.block.shape.path(&steps).as_str()).copied()
    }

    fn measure(&self, part: &Part<'_>) -> Option<Measure> {
        let first = self.first_in(&part.steps, part.shape)?;
        let (stride, row_major) = match part.shape {
            Shape::Matrix { .. } => (Some(first.matrix_stride), Some(first.row_major)),
            Shape::Array { element, .. } if matches!(**element, Shape::Array { .. } | Shape::Struct(_)) => {
                let second = self.first_in(&[&part.steps[..], &[1]].concat(), element);
                let top_level = Some(first.top_level_stride).filter(|&stride| stride != 0 && part.steps.len() == 1);
                (second.map(|second| second.offset.abs_diff(first.offset)).or(top_level), None)
            }
            Shape::Array { .. } => (Some(first.array_stride), None),
            _ => (None, None),
        };
        Some(Measure { offset: Some(first.offset), stride, row_major })
    }
}
