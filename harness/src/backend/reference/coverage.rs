//! Which branches a test took.

use std::collections::BTreeMap;

use super::code::{Code, Op};
use crate::module::Id;
use crate::test::ShaderId;

/// One way out of a conditional branch or a switch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Branch {
    pub shader: ShaderId,
    /// Counts the instructions of the module, from 0.
    pub instruction: usize,
    /// 0 is the true side or the default, and 1 is the false side or the first other target of a switch.
    pub arm: usize,
    /// The label that it leads to.
    pub target: Id,
}

/// For each branch that the test's entry points can reach, how many invocations took it. Helpers do not count.
#[derive(Clone, Debug, Default)]
pub struct Coverage(pub BTreeMap<Branch, u64>);

impl Coverage {
    pub(super) fn add(&mut self, shader: ShaderId, code: &Code) {
        for step in &code.steps {
            // Optimizers wrap code in a switch that has only a default, and that is no choice.
            let Op::Branch(branch) = &step.op else { continue };
            for (arm, it) in branch.arms.iter().enumerate().filter(|_| branch.arms.len() > 1) {
                let branch = Branch { shader, instruction: step.site.position(), arm, target: it.label };
                *self.0.entry(branch).or_default() += it.taken.get();
            }
        }
    }
}
