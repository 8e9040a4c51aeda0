//! Bounds the checker's recursion. The parser's limit does not, since an instance or a default argument is checked
//! inside the code that asks for it.

use super::*;
use crate::base::limits;
use crate::diag::Code;

#[derive(Default)]
pub struct Nesting {
    depth: usize,
    /// Where the limit was passed. Nothing is checked after that.
    passed_at: Option<Span>,
}

impl Checker<'_> {
    /// Runs `check` one level deeper.
    #[inline]
    pub(super) fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting.depth == limits::TOTAL_NESTING || self.nesting.passed_at.is_some() {
            return Err(self.report_nesting(span));
        }
        self.nesting.depth += 1;
        let result = check(self);
        self.nesting.depth -= 1;
        result
    }

    #[cold]
    fn report_nesting(&mut self, span: Span) -> Reported {
        let span = *self.nesting.passed_at.get_or_insert(span);
        if self.tree.cx.diagnostics.error_count() == 0 {
            let limit = limits::TOTAL_NESTING;
            let message =
                format!("with its templates and default arguments, this nests deeper than the limit of {limit}");
            self.tree.error(span, Code::Limit, message);
        }
        Reported
    }
}
