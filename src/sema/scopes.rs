//! Nested scopes of names.

use crate::base::{Id, IdMap, Name, define_id};

define_id!(BindingId);

/// The symbols in scope. Declaring, finding and leaving each take constant time for one name.
#[derive(Debug)]
pub struct Scopes<Symbol> {
    innermost: IdMap<Name, BindingId>,
    bindings: Vec<Binding<Symbol>>,
    /// For each open scope but the global one, the index of its first binding.
    starts: Vec<usize>,
}

#[derive(Debug)]
struct Binding<Symbol> {
    name: Name,
    /// The binding that this one hides.
    hidden: Option<BindingId>,
    symbol: Symbol,
}

impl<Symbol> Default for Scopes<Symbol> {
    fn default() -> Self {
        Self { innermost: IdMap::default(), bindings: Vec::new(), starts: Vec::new() }
    }
}

impl<Symbol> Scopes<Symbol> {
    pub fn push(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub fn pop(&mut self) {
        let Some(start) = self.starts.pop() else { return };
        for binding in self.bindings.drain(start..).rev() {
            self.innermost.set(binding.name, binding.hidden);
        }
    }

    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    /// Binds `name` in the innermost scope, hiding any other binding of it, even one of this scope.
    pub fn declare(&mut self, name: Name, symbol: Symbol) {
        let hidden = self.innermost.get(name);
        self.innermost.insert(name, BindingId::at(self.bindings.len()));
        self.bindings.push(Binding { name, hidden, symbol });
    }

    pub fn get(&self, name: Name) -> Option<&Symbol> {
        self.position(name).map(|at| &self.bindings[at].symbol)
    }

    /// The binding that the innermost scope itself made.
    pub fn get_here(&self, name: Name) -> Option<&Symbol> {
        let start = self.starts.last().copied().unwrap_or(0);
        self.position(name).filter(|&at| at >= start).map(|at| &self.bindings[at].symbol)
    }

    /// The names in scope, latest first, for suggestions.
    pub fn visible(&self) -> impl Iterator<Item = (Name, &Symbol)> {
        let bindings = self.bindings.iter().enumerate().rev();
        bindings.filter(|&(at, it)| self.position(it.name) == Some(at)).map(|(_, it)| (it.name, &it.symbol))
    }

    fn position(&self, name: Name) -> Option<usize> {
        self.innermost.get(name).map(Id::index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_a_scope_uncovers_what_it_hid() {
        let (mut scopes, name) = (Scopes::default(), Name::at(3));
        scopes.declare(name, "global");
        scopes.push();
        assert_eq!((scopes.get(name), scopes.get_here(name)), (Some(&"global"), None));
        scopes.declare(name, "first");
        scopes.declare(name, "second");
        assert_eq!(scopes.visible().collect::<Vec<_>>(), [(name, &"second")]);
        scopes.pop();
        assert_eq!(scopes.get_here(name), Some(&"global"));
    }
}
