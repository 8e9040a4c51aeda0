//! Scopes. They outlive their braces, since a namespace is reopened and a template is checked again later.

use smallvec::SmallVec;

use super::bindings::{Binding, Bindings};
use super::overloads::SetId;
use super::templates::{PatternId, TemplateName};
use super::{Access, RecordId, Ty, Value};
use crate::base::{Arena, HashMap, HashSet, Name, define_id};
use crate::hir::VariableId;
use crate::source::Span;

define_id!(ScopeId);

impl ScopeId {
    pub const GLOBAL: ScopeId = ScopeId::at(0);
    /// Never holds a name.
    pub const EMPTY: ScopeId = ScopeId::at(1);
}

#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    Variable(VariableId, Ty, Access),
    /// A name for an expression: an enumerator, a template's argument, a resource or a member of a buffer.
    Value(Value),
    Field(RecordId, usize),
    Functions(SetId),
    Type(Ty),
    Template(TemplateName),
    /// A template's parameter that has no argument yet. Whatever needs its meaning fails without a message.
    Pattern(PatternId),
    Namespace(ScopeId),
    /// Its declaration had an error.
    Broken,
}

impl Symbol {
    pub fn is_any(self) -> bool {
        true
    }

    /// Whether the two are different things that one name cannot stand for, as it can for functions.
    pub fn conflicts_with(self, other: Symbol) -> bool {
        match (self, other) {
            (Symbol::Variable(one, ..), Symbol::Variable(other, ..)) => one != other,
            (Symbol::Value(one), Symbol::Value(other)) => one.expr != other.expr,
            (Symbol::Variable(..), Symbol::Value(_)) | (Symbol::Value(_), Symbol::Variable(..)) => true,
            (Symbol::Type(one), Symbol::Type(other)) => one != other,
            (Symbol::Template(one), Symbol::Template(other)) => one != other,
            (Symbol::Namespace(one), Symbol::Namespace(other)) => one != other,
            _ => false,
        }
    }

    /// Such names live beside those of variables and functions, so that `Light Light;` hides nothing.
    pub fn is_type_or_namespace(self) -> bool {
        matches!(self, Symbol::Type(_) | Symbol::Template(_) | Symbol::Pattern(_) | Symbol::Namespace(_))
    }
}

pub type Found = SmallVec<[Symbol; 1]>;

/// Each symbol with the base or the namespace that declares it.
type Imported = SmallVec<[(ScopeId, Symbol); 1]>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ScopeKind {
    /// Also the file.
    Namespace,
    Record(RecordId),
    Block,
    /// Holds a template's arguments, or enumerators.
    Auxiliary,
}

#[derive(Debug)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// Empty unless it is a part of qualified names.
    pub name: Name,
    /// The bases of a structure, or the namespaces in use.
    pub imports: Vec<ScopeId>,
    /// The bases that depend on a template's parameter. A name without a qualifier is not looked up in them.
    pub dependent_bases: Vec<ScopeId>,
    /// What namespaces gain after this moment cannot be seen from here. A template is checked when it is used, but
    /// its names mean what they did where it was written.
    pub horizon: Moment,
}

pub struct OpenBlock {
    pub scope: ScopeId,
    first_binding: usize,
}

/// Counts the declarations in namespaces.
pub type Moment = u32;

impl Scope {
    fn new(parent: Option<ScopeId>, kind: ScopeKind, name: Name, horizon: Moment) -> Self {
        Self { parent, kind, name, imports: Vec::new(), dependent_bases: Vec::new(), horizon }
    }
}

#[derive(Debug)]
pub struct Scopes {
    pub all: Arena<ScopeId, Scope>,
    pub current: ScopeId,
    bindings: Bindings,
    now: Moment,
    /// The namespaces that declare each name, apart from the file's own.
    namespaces_with: HashMap<Name, SmallVec<[ScopeId; 1]>>,
    /// Each scope with each namespace that it uses.
    uses: HashSet<(ScopeId, ScopeId)>,
}

impl Default for Scopes {
    fn default() -> Self {
        let mut all = Arena::default();
        let current = all.push(Scope::new(None, ScopeKind::Namespace, Name::EMPTY, Moment::MAX));
        all.push(Scope::new(Some(current), ScopeKind::Auxiliary, Name::EMPTY, Moment::MAX));
        Self {
            all,
            current,
            bindings: Bindings::default(),
            now: 0,
            namespaces_with: HashMap::default(),
            uses: HashSet::default(),
        }
    }
}

impl Scopes {
    pub fn add(&mut self, parent: ScopeId, kind: ScopeKind, name: Name) -> ScopeId {
        self.all.push(Scope::new(Some(parent), kind, name, self.all[parent].horizon))
    }

    pub fn open_block(&mut self) -> OpenBlock {
        OpenBlock { scope: self.add(self.current, ScopeKind::Block, Name::EMPTY), first_binding: self.bindings.len() }
    }

    /// Gives up a block with its names, unless a structure or a template that was declared in it may still need them.
    pub fn close_block(&mut self, OpenBlock { scope, first_binding }: OpenBlock) {
        let is_alone = scope == ScopeId::at(self.all.len() - 1) && self.all[scope].imports.is_empty();
        if is_alone && self.bindings.release(scope, first_binding) {
            self.all.pop();
        }
    }

    pub fn set_parent(&mut self, scope: ScopeId, parent: ScopeId) {
        (self.all[scope].parent, self.all[scope].horizon) = (Some(parent), self.all[parent].horizon);
    }

    /// A scope for a template that is being declared. It sees what is declared so far, and at most one more name:
    /// the template's own. [`Self::tick`] must follow the declaration.
    pub fn add_for_template(&mut self, parent: ScopeId) -> ScopeId {
        let scope = self.add(parent, ScopeKind::Auxiliary, Name::EMPTY);
        self.all[scope].horizon = self.all[scope].horizon.min(self.now + 1);
        scope
    }

    /// `using namespace`.
    pub fn use_namespace(&mut self, namespace: ScopeId) {
        if self.uses.insert((self.current, namespace)) {
            self.all[self.current].imports.push(namespace);
        }
    }

    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    pub fn horizon(&self) -> Moment {
        self.all[self.current].horizon
    }

    /// Gives what the name stood for in that scope until now.
    pub fn bind(&mut self, scope: ScopeId, name: Name, symbol: Symbol, span: Span) -> Option<(Symbol, Span)> {
        let since = if self.all[scope].kind == ScopeKind::Namespace { self.tick() } else { 0 };
        if let Some(known) = self.bindings.get_mut((scope, name, symbol.is_type_or_namespace())) {
            return Some((std::mem::replace(&mut known.symbol, symbol), std::mem::replace(&mut known.span, span)));
        }
        self.bindings.add(Binding { scope, name, symbol, span, since });
        if since > 0 && scope != ScopeId::GLOBAL {
            let namespaces = self.namespaces_with.entry(name).or_default();
            namespaces.extend((namespaces.last() != Some(&scope)).then_some(scope));
        }
        None
    }

    /// Whether any scope has the name.
    pub fn has_name(&self, name: Name) -> bool {
        self.bindings.has_name(name)
    }

    #[inline]
    pub fn own(&self, scope: ScopeId, name: Name, is_type: bool) -> Option<(Symbol, Span)> {
        self.bindings.get((scope, name, is_type)).map(|binding| (binding.symbol, binding.span))
    }

    #[inline]
    fn own_wanted(&self, scope: ScopeId, name: Name, wanted: impl Fn(Symbol) -> bool) -> Option<Symbol> {
        let visible = |is_type| {
            let &Binding { symbol, since, .. } = self.bindings.get((scope, name, is_type))?;
            (wanted(symbol) && since <= self.horizon()).then_some(symbol)
        };
        visible(false).or_else(|| visible(true))
    }

    /// A name with a qualifier: in that scope, or else in what it imports. There are several only where namespaces or
    /// bases share the name.
    pub fn find_in(&self, scope: ScopeId, name: Name, wanted: fn(Symbol) -> bool) -> Found {
        match self.own_wanted(scope, name, wanted) {
            Some(symbol) => Found::from_buf([symbol]),
            None => self.imported(scope, name, wanted, true).into_iter().map(|(_, symbol)| symbol).collect(),
        }
    }

    /// What the imports of a scope, and theirs, declare by a name.
    fn imported(&self, scope: ScopeId, name: Name, wanted: fn(Symbol) -> bool, is_qualified: bool) -> Imported {
        let Scope { imports, dependent_bases, .. } = &self.all[scope];
        let declared = |home| Some((home, self.own_wanted(home, name, wanted)?));
        if imports.is_empty() {
            return Imported::new();
        }
        // A file may use many namespaces, of which few have the name.
        let having = self.namespaces_with.get(&name).map_or(&[][..], |having| having);
        if scope == ScopeId::GLOBAL
            && having.len() < imports.len()
            && having.iter().all(|&namespace| self.uses.contains(&(scope, namespace)))
        {
            return having.iter().copied().filter_map(declared).collect();
        }
        let skipped = if is_qualified { &[][..] } else { dependent_bases };
        let mut seen: HashSet<_> = skipped.iter().copied().chain([scope]).collect();
        let (mut found, mut pending) = (Imported::new(), vec![scope]);
        while let Some(home) = pending.pop() {
            let own = declared(home).filter(|_| home != scope);
            found.extend(own);
            if own.is_none() || (!is_qualified && self.all[home].kind == ScopeKind::Namespace) {
                pending.extend(self.all[home].imports.iter().filter(|&&import| seen.insert(import)));
            }
        }
        found
    }

    /// `scope`, then each one around it.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    /// In the innermost scope that has the name, which is also given.
    #[inline]
    pub fn find(&self, name: Name, wanted: fn(Symbol) -> bool) -> Option<(Found, ScopeId)> {
        self.find_outward(self.current, name, wanted)
    }

    /// As [`Self::find`], from another scope than the current one.
    #[inline]
    pub fn find_outward(&self, start: ScopeId, name: Name, wanted: fn(Symbol) -> bool) -> Option<(Found, ScopeId)> {
        // The language's own names are in no scope.
        let mut id = self.bindings.has_name(name).then_some(start)?;
        loop {
            let scope = &self.all[id];
            if scope.imports.len() != scope.dependent_bases.len() {
                return self.find_through_imports(id, name, wanted);
            } else if self.bindings.may_have(id, name)
                && let Some(symbol) = self.own_wanted(id, name, wanted)
            {
                return Some((Found::from_buf([symbol]), id));
            }
            id = scope.parent?;
        }
    }

    /// The names of a namespace that is in use appear in the nearest one around both it and the `using`.
    fn find_through_imports(&self, start: ScopeId, name: Name, wanted: fn(Symbol) -> bool) -> Option<(Found, ScopeId)> {
        let mut used = Imported::new();
        self.outward(start).find_map(|scope| {
            let mut found: Found = self.own_wanted(scope, name, wanted).into_iter().collect();
            match self.all[scope].kind {
                ScopeKind::Record(_) if !found.is_empty() => {}
                ScopeKind::Record(_) => found.extend(self.imported(scope, name, wanted, false).iter().map(|it| it.1)),
                _ => used.extend(self.imported(scope, name, wanted, false)),
            }
            let appears = |it: &&(ScopeId, Symbol)| self.outward(it.0).any(|around| around == scope);
            found.extend(used.iter().filter(appears).map(|it| it.1));
            // A name that has leaked out of a namespace has no place of its own, and yields to any other.
            if found.len() > 1
                && self.own(scope, name, found[0].is_type_or_namespace()).is_some_and(|it| it.1 == Span::NONE)
            {
                found.remove(0);
            }
            (!found.is_empty()).then_some((found, scope))
        })
    }

    /// The innermost scope that is not a template's own.
    pub fn home(&self) -> ScopeId {
        let mut outward = self.outward(self.current);
        outward.find(|&scope| self.all[scope].kind != ScopeKind::Auxiliary).unwrap_or(ScopeId::GLOBAL)
    }

    pub fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        self.outward(scope).find(|&scope| self.all[scope].kind == ScopeKind::Namespace).unwrap_or(ScopeId::GLOBAL)
    }

    /// The names that can be written without a qualifier, for suggestions.
    pub fn visible(&self) -> Vec<Name> {
        let open: HashSet<ScopeId> = self.outward(self.current).collect();
        let mut names: Vec<Name> =
            self.bindings.iter().filter(|it| open.contains(&it.scope)).map(|it| it.name).collect();
        names.sort();
        names
    }
}
