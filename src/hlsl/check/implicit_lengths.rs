//! glslang's arrays without a length.

use super::{Checker, Declaration, TyKind};
use crate::base::HashMap;
use crate::types::{ArrayLength, ImplicitId};
/// Arrays without a length, which the highest constant index sizes. The file is checked once to find those indices,
/// and once more with the lengths known. Declarations go by the address of their syntax.
#[derive(Debug, Default)]
pub struct ImplicitLengths {
    open: Vec<(usize, ImplicitId)>,
    /// `None` in the first round.
    known: Option<HashMap<usize, Option<u32>>>,
}

impl<'a> Checker<'a> {
    /// Gives a length to a variable or member that is declared with `[]` and without an initializer.
    pub(super) fn sized_by_use(&mut self, mut declaration: Declaration<'a>, key: usize) -> Declaration<'a> {
        let TyKind::Array { element, length: ArrayLength::Runtime } = self.tree.kind(declaration.ty) else {
            return declaration;
        };
        if self.tree.is_dxc() || declaration.initializer.is_some() || self.tree.holds_opaque(element) {
            return declaration;
        }
        let length = match &self.implicit_lengths.known {
            Some(known) => match known.get(&key) {
                Some(&Some(length)) => ArrayLength::fixed(length),
                _ => return declaration,
            },
            None => {
                let id = self.tree.cx.types.add_implicit();
                self.tree.cx.types[id].length = Some(1);
                self.implicit_lengths.open.push((key, id));
                ArrayLength::Implicit(id)
            }
        };
        self.tree.tolerates(declaration.ident.span, "this array has no length, so its highest index gives it one");
        declaration.ty = self.tree.array(element, length);
        declaration
    }

    /// What the second round needs, if there must be one. An array with another index than a constant gets no length.
    pub(super) fn found_lengths(&self) -> Option<ImplicitLengths> {
        let mut known = HashMap::default();
        for &(key, id) in &self.implicit_lengths.open {
            let (implicit, length) = (self.tree.cx.types[id], known.entry(key).or_insert(Some(1)));
            *length = length.filter(|_| !implicit.dynamically_indexed).map(|length: u32| length.max(implicit.used));
        }
        (!known.is_empty()).then(|| ImplicitLengths { open: Vec::new(), known: Some(known) })
    }
}
