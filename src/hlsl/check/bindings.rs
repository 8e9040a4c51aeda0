//! What each name stands for in each scope.

use super::scope::{Moment, ScopeId, Symbol};
use crate::base::{Arena, HashMap, Id, Name, define_id};
use crate::source::Span;

define_id!(BindingId);

#[derive(Debug)]
pub struct Binding {
    pub scope: ScopeId,
    pub name: Name,
    pub symbol: Symbol,
    pub span: Span,
    pub since: Moment,
}

/// A scope, a name, and whether that is a type or namespace.
type Key = (ScopeId, Name, bool);

/// Nearly every use of a name means its newest binding, so only the others need a hash.
#[derive(Debug, Default)]
pub struct Bindings {
    all: Arena<BindingId, Binding>,
    /// For each binding, the one of its name that was the newest before it.
    shadowed: Vec<Option<BindingId>>,
    /// By name: as a value, and as a type or namespace.
    newest: Vec<[Option<BindingId>; 2]>,
    older: HashMap<Key, BindingId>,
    /// By scope, a [`bit`] for each of its names, which rules out most searches among the older bindings.
    filters: Vec<u64>,
}

fn bit(name: Name) -> u64 {
    1 << (name.index() % 64)
}

impl Bindings {
    /// Whether any scope has the name.
    #[inline]
    pub fn has_name(&self, name: Name) -> bool {
        self.newest.get(name.index()).is_some_and(|newest| newest.iter().any(Option::is_some))
    }

    #[inline]
    fn filter(&self, scope: ScopeId) -> u64 {
        self.filters.get(scope.index()).copied().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// False only if the scope lacks the name.
    #[inline]
    pub fn may_have(&self, scope: ScopeId, name: Name) -> bool {
        self.filter(scope) & bit(name) != 0
    }

    #[inline]
    fn find(&self, key @ (scope, name, is_type): Key) -> Option<BindingId> {
        let newest = self.newest.get(name.index())?[usize::from(is_type)].filter(|_| self.may_have(scope, name))?;
        if self.all[newest].scope == scope { Some(newest) } else { self.older.get(&key).copied() }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&Binding> {
        self.find(key).map(|id| &self.all[id])
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Binding> {
        self.find(key).map(|id| &mut self.all[id])
    }

    /// The scope must not have the name yet.
    pub fn add(&mut self, binding: Binding) {
        let (scope, name, is_type) = (binding.scope, binding.name, binding.symbol.is_type_or_namespace());
        if self.newest.len() <= name.index() {
            self.newest.resize(name.index() + 1, [None; 2]);
        }
        self.filters.resize(self.filters.len().max(scope.index() + 1), 0);
        self.filters[scope.index()] |= bit(name);
        let shadowed = self.newest[name.index()][usize::from(is_type)].replace(self.all.push(binding));
        self.shadowed.push(shadowed);
        if let Some(older) = shadowed {
            self.older.insert((self.all[older].scope, name, is_type), older);
        }
    }

    /// Forgets a scope that was opened when there were `first` bindings. Refuses if another has gained one since.
    pub fn release(&mut self, scope: ScopeId, first: usize) -> bool {
        if (first..self.len()).any(|index| self.all[BindingId::at(index)].scope != scope) {
            return false;
        }
        for shadowed in self.shadowed.drain(first..).rev() {
            let Some(Binding { name, symbol, .. }) = self.all.pop() else { break };
            let is_type = symbol.is_type_or_namespace();
            self.newest[name.index()][usize::from(is_type)] = shadowed;
            if let Some(older) = shadowed {
                self.older.remove(&(self.all[older].scope, name, is_type));
            }
        }
        self.filters.truncate(scope.index());
        true
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.all.iter().map(|(_, binding)| binding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: Name = Name::at(7);

    fn bind(bindings: &mut Bindings, scope: usize, name: Name) {
        bindings.add(Binding { scope: ScopeId::at(scope), name, symbol: Symbol::Broken, span: Span::NONE, since: 0 });
    }

    fn scopes_with(bindings: &Bindings, name: Name) -> Vec<usize> {
        (0..4).filter(|&scope| bindings.get((ScopeId::at(scope), name, false)).is_some()).collect()
    }

    #[test]
    fn a_released_block_uncovers_what_it_hid() {
        let mut bindings = Bindings::default();
        [0, 2, 3].into_iter().for_each(|scope| bind(&mut bindings, scope, NAME));
        assert_eq!(scopes_with(&bindings, NAME), [0, 2, 3]);
        assert!(bindings.release(ScopeId::at(3), 2));
        assert_eq!(scopes_with(&bindings, NAME), [0, 2]);
        assert!(bindings.release(ScopeId::at(2), 1));
        // The next block has the same handle, and a name that passes its filter as the old one did.
        bind(&mut bindings, 2, Name::at(7 + 64));
        assert_eq!(scopes_with(&bindings, NAME), [0]);
    }

    #[test]
    fn a_block_stays_if_another_scope_gained_a_name_meanwhile() {
        let mut bindings = Bindings::default();
        [2, 0].into_iter().for_each(|scope| bind(&mut bindings, scope, NAME));
        assert!(!bindings.release(ScopeId::at(2), 0));
        assert_eq!(scopes_with(&bindings, NAME), [0, 2]);
    }
}
