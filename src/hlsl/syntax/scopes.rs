//! Which names are types and templates, by scope. The parser needs that to tell a cast from a value in parentheses,
//! and template arguments from a comparison. The checker looks every name up again.

use super::ast::{Path, Tree};
use crate::base::{Arena, HashMap, HashSet, Id, Name, define_id};

define_id!(ScopeId);

const GLOBAL: ScopeId = ScopeId::at(0);

/// A scope with more bases and namespaces than this counts as open, so that no lookup is long.
const IMPORTS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Meaning {
    #[default]
    Value,
    Type,
    TypeTemplate,
    /// Of a function or a constant.
    ValueTemplate,
}

impl Meaning {
    pub fn is_type(self) -> bool {
        matches!(self, Meaning::Type | Meaning::TypeTemplate)
    }

    pub fn is_template(self) -> bool {
        matches!(self, Meaning::TypeTemplate | Meaning::ValueTemplate)
    }
}

/// Where a name is looked up.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Within {
    /// The current scope, then those around it.
    Outward,
    Scope(ScopeId),
    /// A template's parameter, whose members are values unless `typename` or `template` says otherwise.
    Parameter,
    /// A type that only the checker can work out, such as that of the object before a `.`.
    Unknown,
}

impl Within {
    pub const GLOBAL: Within = Within::Scope(GLOBAL);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ScopeKind {
    Block,
    /// A template's parameters. What the template declares belongs to the scope around it.
    Parameters,
    /// A namespace or the braces of a structure. Its names also go to this scope, which all the specializations of a
    /// template share.
    Members(ScopeId),
}

struct Scope {
    parent: Option<ScopeId>,
    kind: ScopeKind,
    /// Bases, and namespaces in use.
    imports: Vec<ScopeId>,
    /// It may have members that the parser has not seen, as with a base that an alias names.
    is_open: bool,
}

/// What a name has been in any scope so far.
#[derive(Clone, Copy, Default)]
struct History {
    /// The last meaning other than a value.
    meaning: Meaning,
    is_value_template: bool,
    /// A declaration has taken the name of a built-in type.
    hides_builtin: bool,
}

/// What leaving a scope goes back to.
pub struct Entered {
    outer: ScopeId,
    entries: usize,
}

pub struct Scopes {
    all: Arena<ScopeId, Scope>,
    current: ScopeId,
    meanings: HashMap<(ScopeId, Name), Meaning>,
    /// The names that can stand before `::`. A variable hides none of them.
    qualifiers: HashMap<(ScopeId, Name), Within>,
    /// By name. Most names are never anything but values, and need no lookup.
    histories: Vec<History>,
    /// glslang lets a type be named outside its namespace or structure.
    leaks_types: bool,
}

impl Scopes {
    pub fn new(leaks_types: bool) -> Self {
        let (all, meanings, qualifiers, histories) = Default::default();
        let mut scopes = Self { all, current: GLOBAL, meanings, qualifiers, histories, leaks_types };
        scopes.add(None, ScopeKind::Members(GLOBAL));
        scopes
    }

    fn add(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.all.push(Scope { parent, kind, imports: Vec::new(), is_open: false })
    }

    /// Opens a new scope, until [`Self::leave`].
    pub fn enter(&mut self, kind: ScopeKind) -> Entered {
        let scope = self.add(Some(self.current), kind);
        Entered { outer: self.switch_to(scope), entries: self.entries() }
    }

    /// Most blocks declare nothing that matters here, and their room is used again.
    pub fn leave(&mut self, Entered { outer, entries }: Entered) {
        if self.entries() == entries {
            self.all.pop();
        }
        self.current = outer;
    }

    fn entries(&self) -> usize {
        self.all.len() + self.meanings.len() + self.qualifiers.len()
    }

    /// Gives the scope that was current.
    pub fn switch_to(&mut self, scope: ScopeId) -> ScopeId {
        std::mem::replace(&mut self.current, scope)
    }

    fn outward(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.current), |&scope| self.all[scope].parent)
    }

    /// The scopes that take a declaration made here: the innermost that is no template's, and the one that it shares.
    fn homes(&self) -> [ScopeId; 2] {
        let home = self.outward().find(|&scope| self.all[scope].kind != ScopeKind::Parameters).unwrap_or(GLOBAL);
        [home, if let ScopeKind::Members(shared) = self.all[home].kind { shared } else { home }]
    }

    /// Whether a declaration made here is a member of a structure or namespace.
    pub fn is_in_members(&self) -> bool {
        self.all[self.homes()[0]].kind != ScopeKind::Block
    }

    #[inline]
    fn history(&self, name: Name) -> History {
        self.histories.get(name.index()).copied().unwrap_or_default()
    }

    fn record(&mut self, name: Name, meaning: Meaning, is_builtin: bool) {
        if meaning == Meaning::Value && !is_builtin {
            return;
        }
        self.histories.resize(self.histories.len().max(name.index() + 1), History::default());
        let history = &mut self.histories[name.index()];
        history.meaning = if meaning == Meaning::Value { history.meaning } else { meaning };
        history.is_value_template |= meaning == Meaning::ValueTemplate;
        history.hides_builtin |= is_builtin;
    }

    /// `is_builtin` tells whether a built-in type has the name.
    pub fn declare(&mut self, name: Name, meaning: Meaning, is_builtin: bool) {
        self.record(name, meaning, is_builtin);
        if !self.needs_lookup(name) && self.all[self.current].kind == ScopeKind::Block {
            return;
        }
        let [home, shared] = self.homes();
        for &scope in &[home, shared][usize::from(home == shared)..] {
            let known = self.meanings.entry((scope, name)).or_insert(meaning);
            // An overload or a specialization leaves a template what it is.
            if !known.is_template() || known.is_type() != meaning.is_type() {
                *known = meaning;
            }
        }
    }

    pub fn declare_parameter(&mut self, name: Name, meaning: Meaning, is_builtin: bool) {
        self.record(name, meaning, is_builtin);
        self.meanings.insert((self.current, name), meaning);
        if meaning.is_type() {
            self.qualifiers.insert((self.current, name), Within::Parameter);
        }
    }

    pub fn is_in_template(&self) -> bool {
        self.outward().any(|scope| self.all[scope].kind == ScopeKind::Parameters)
    }

    pub fn is_parameter(&self, name: Name) -> bool {
        let home = self.outward().find(|&scope| self.meanings.contains_key(&(scope, name)));
        home.is_some_and(|home| self.all[home].kind == ScopeKind::Parameters)
    }

    /// Says where the members of an alias are.
    pub fn declare_qualifier(&mut self, name: Name, members: Within) {
        // Where the alias is named from outside its template, the parameter has an argument.
        let members = if members == Within::Parameter { Within::Unknown } else { members };
        for scope in self.homes() {
            self.qualifiers.insert((scope, name), members);
        }
    }

    /// The scope of the namespace, structure or enumeration that is declared here with this name.
    pub fn members_of(&mut self, name: Name) -> ScopeId {
        let home = self.homes()[0];
        match self.qualifiers.get(&(home, name)) {
            Some(&Within::Scope(scope)) if name != Name::EMPTY => scope,
            _ => {
                let scope = self.add(Some(home), ScopeKind::Members(ScopeId::at(self.all.len())));
                self.declare_qualifier(name, Within::Scope(scope));
                scope
            }
        }
    }

    /// Makes the members of a namespace visible in the current scope.
    pub fn import(&mut self, members: Within) {
        self.inherit(members, false);
    }

    /// Those of a base that depends on a template's parameter are visible only from outside the braces.
    pub fn inherit(&mut self, members: Within, is_dependent: bool) {
        for &home in &self.homes()[usize::from(is_dependent)..] {
            let scope = &mut self.all[home];
            match members {
                Within::Scope(import) if scope.imports.contains(&import) => {}
                Within::Scope(import) if scope.imports.len() < IMPORTS => scope.imports.push(import),
                _ => scope.is_open = true,
            }
        }
    }

    /// For the definition of a member outside its structure or namespace: makes visible what is visible in there.
    pub fn import_with_surroundings(&mut self, members: Within) {
        self.import(members);
        let Within::Scope(scope) = members else { return };
        let around: Vec<_> = std::iter::successors(self.all[scope].parent, |&scope| self.all[scope].parent).collect();
        let open: HashSet<_> = self.outward().collect();
        around.into_iter().filter(|scope| !open.contains(scope)).for_each(|scope| self.import(Within::Scope(scope)));
    }

    /// The first entry for `name` in a scope or what it imports. Without one, tells whether an open scope was met.
    fn find_in<T: Copy>(&self, table: &HashMap<(ScopeId, Name), T>, scope: ScopeId, name: Name) -> Result<T, bool> {
        if let Some(&found) = table.get(&(scope, name)) {
            return Ok(found);
        } else if self.all[scope].imports.is_empty() {
            return Err(self.all[scope].is_open);
        }
        let (mut reached, mut is_open) = (self.all[scope].imports.clone(), self.all[scope].is_open);
        for next in 0..IMPORTS {
            let Some(&import) = reached.get(next) else { return Err(is_open) };
            if let Some(&found) = table.get(&(import, name)) {
                return Ok(found);
            }
            is_open |= self.all[import].is_open;
            for further in &self.all[import].imports {
                reached.extend((!reached.contains(further)).then_some(further));
            }
        }
        Err(true)
    }

    fn find<T: Copy>(&self, table: &HashMap<(ScopeId, Name), T>, within: Within, name: Name) -> Result<T, bool> {
        match within {
            Within::Outward => {
                let mut is_open = self.leaks_types;
                let look = |scope| self.find_in(table, scope, name).inspect_err(|open| is_open |= open).ok();
                self.outward().find_map(look).ok_or(is_open)
            }
            Within::Scope(scope) => self.find_in(table, scope, name),
            Within::Parameter => Err(false),
            Within::Unknown => Err(true),
        }
    }

    #[inline]
    fn needs_lookup(&self, name: Name) -> bool {
        let history = self.history(name);
        history.meaning != Meaning::Value || history.hides_builtin
    }

    /// `None` if the shader declares no such name there. Where the parser cannot know, it goes by what the name has
    /// been elsewhere.
    #[inline]
    pub fn meaning(&self, within: Within, name: Name) -> Option<Meaning> {
        if self.needs_lookup(name) { self.look_up(within, name) } else { None }
    }

    fn look_up(&self, within: Within, name: Name) -> Option<Meaning> {
        match (self.find(&self.meanings, within, name), self.history(name)) {
            (Ok(meaning), _) => Some(meaning),
            (Err(true), History { is_value_template: true, .. }) => Some(Meaning::ValueTemplate),
            (Err(true), History { meaning, .. }) if meaning != Meaning::Value => Some(meaning),
            _ => None,
        }
    }

    /// Where the name after `name::` is looked up.
    pub fn qualifier(&self, within: Within, name: Name) -> Within {
        self.find(&self.qualifiers, within, name).unwrap_or(Within::Unknown)
    }

    /// Where the last name of a path is looked up.
    pub fn home_of(&self, tree: &Tree, path: &Path) -> Within {
        let start = if path.absolute { Within::GLOBAL } else { Within::Outward };
        tree[path.qualifiers].iter().fold(start, |within, segment| self.qualifier(within, segment.ident.name))
    }

    /// Where the members of what a path names are.
    pub fn members_at(&self, tree: &Tree, path: &Path) -> Within {
        self.qualifier(self.home_of(tree, path), path.last.ident.name)
    }
}
