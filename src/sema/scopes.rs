//! Nested scopes of names.

use crate::base::{Id, Name};

/// The symbols in scope. Declaring, finding and leaving each take constant time for one name.
#[derive(Debug)]
pub struct Scopes<Symbol> {
    /// For each name, one more than the index of its innermost binding.
    innermost: Vec<u32>,
    bindings: Vec<Binding<Symbol>>,
    /// For each open scope but the global one, the bindings that it made.
    open: Vec<Vec<u32>>,
}

#[derive(Debug)]
struct Binding<Symbol> {
    name: Name,
    depth: usize,
    /// The binding that this one hides, in the form of `innermost`.
    hidden: u32,
    symbol: Symbol,
}

impl<Symbol> Default for Scopes<Symbol> {
    fn default() -> Self {
        Self { innermost: Vec::new(), bindings: Vec::new(), open: Vec::new() }
    }
}

impl<Symbol> Scopes<Symbol> {
    pub fn push(&mut self) {
        self.open.push(Vec::new());
    }

    pub fn pop(&mut self) {
        for link in self.open.pop().into_iter().flatten().rev() {
            let binding = &self.bindings[link as usize - 1];
            self.innermost[binding.name.index()] = binding.hidden;
        }
    }

    /// 0 in the global scope.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_global(&self) -> bool {
        self.open.is_empty()
    }

    /// Binds `name` in the innermost scope, hiding any other binding of it, even one of this scope.
    pub fn declare(&mut self, name: Name, symbol: Symbol) {
        let link = self.bind(name, self.depth(), self.link(name), symbol);
        self.innermost[name.index()] = link;
        if let Some(scope) = self.open.last_mut() {
            scope.push(link);
        }
    }

    /// Binds `name` in the global scope, below any local bindings of it.
    pub fn declare_global(&mut self, name: Name, symbol: Symbol) {
        let outermost_local = self.chain(name).take_while(|&at| self.bindings[at].depth > 0).last();
        let hidden = outermost_local.map_or(self.link(name), |at| self.bindings[at].hidden);
        let link = self.bind(name, 0, hidden, symbol);
        match outermost_local {
            Some(at) => self.bindings[at].hidden = link,
            None => self.innermost[name.index()] = link,
        }
    }

    pub fn get(&self, name: Name) -> Option<&Symbol> {
        self.get_with_depth(name).map(|(symbol, _)| symbol)
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut Symbol> {
        let at = self.chain(name).next()?;
        Some(&mut self.bindings[at].symbol)
    }

    /// The innermost binding, and the depth of its scope.
    pub fn get_with_depth(&self, name: Name) -> Option<(&Symbol, usize)> {
        self.chain(name).next().map(|at| (&self.bindings[at].symbol, self.bindings[at].depth))
    }

    /// The binding that the innermost scope itself made.
    pub fn get_here(&self, name: Name) -> Option<&Symbol> {
        self.get_with_depth(name).filter(|&(_, depth)| depth == self.depth()).map(|(symbol, _)| symbol)
    }

    /// Every binding of `name`, innermost first, with the depth of its scope.
    pub fn get_all(&self, name: Name) -> impl Iterator<Item = (&Symbol, usize)> {
        self.chain(name).map(|at| (&self.bindings[at].symbol, self.bindings[at].depth))
    }

    /// The names in scope, latest first, for suggestions.
    pub fn visible(&self) -> impl Iterator<Item = (Name, &Symbol)> {
        let bindings = self.bindings.iter().enumerate().rev();
        bindings.filter(|(at, binding)| self.link(binding.name) as usize == at + 1).map(|(_, b)| (b.name, &b.symbol))
    }

    fn link(&self, name: Name) -> u32 {
        self.innermost.get(name.index()).copied().unwrap_or(0)
    }

    fn chain(&self, name: Name) -> impl Iterator<Item = usize> {
        let follow = |link: u32| (link as usize).checked_sub(1);
        std::iter::successors(follow(self.link(name)), move |&at| follow(self.bindings[at].hidden))
    }

    fn bind(&mut self, name: Name, depth: usize, hidden: u32, symbol: Symbol) -> u32 {
        if self.innermost.len() <= name.index() {
            self.innermost.resize(name.index() + 1, 0);
        }
        self.bindings.push(Binding { name, depth, hidden, symbol });
        self.bindings.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_global_declared_late_stays_below_the_locals() {
        let (mut scopes, name) = (Scopes::default(), Name::at(3));
        scopes.push();
        scopes.declare(name, "local");
        scopes.declare_global(name, "global");
        scopes.push();
        assert_eq!((scopes.get(name), scopes.get_here(name)), (Some(&"local"), None));
        scopes.pop();
        scopes.pop();
        assert_eq!(scopes.get_with_depth(name), Some((&"global", 0)));
    }
}
