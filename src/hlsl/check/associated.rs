//! Argument-dependent lookup: the functions that are declared beside the types of a call's arguments.

use smallvec::SmallVec;

use super::overloads::{Choice, Sets};
use super::scope::{Moment, ScopeId, Symbol};
use super::{Call, Checker, Numeric, Shape, TemplateArgument, Ty, TyKind};
use crate::base::HashSet;

/// What the arguments add to the functions that a name stands for.
#[derive(Default)]
pub(super) struct Associated {
    /// From the namespaces of structures and enumerations.
    pub declared: Sets,
    /// From the global namespace alone, of which vectors, matrices and objects are classes.
    pub built_in: Sets,
}

impl Checker<'_> {
    pub(super) fn associated(&self, call: &Call) -> Associated {
        let mut associated = Associated::default();
        if !self.scopes.has_name(call.name) {
            return associated;
        }
        let functions = |home| match self.scopes.own(home, call.name, false)?.0 {
            Symbol::Functions(set) => Some(set),
            _ => None,
        };
        let (mut seen, mut has_built_in) = (HashSet::default(), false);
        let mut pending: SmallVec<[Ty; 8]> = call.arguments.iter().rev().map(|argument| argument.ty).collect();
        while let Some(ty) = pending.pop() {
            let scope = match self.tree.kind(ty) {
                TyKind::Enum(id) => self.tree.enums[id].scope,
                TyKind::Record(id) => {
                    let record = &self.tree.records[id];
                    let bases = record.fields.iter().take_while(|field| field.is_base);
                    let given = record.instance.iter().flat_map(|instance| &instance.arguments);
                    let given =
                        given.filter_map(|it| if let TemplateArgument::Type(ty) = *it { Some(ty) } else { None });
                    pending.extend(bases.map(|base| base.declaration.ty).chain(given).filter(|&ty| seen.insert(ty)));
                    record.scope
                }
                TyKind::Array { element, .. } => {
                    pending.push(element);
                    continue;
                }
                TyKind::Object(object) => {
                    pending.push(object.element);
                    has_built_in = true;
                    continue;
                }
                TyKind::Numeric(Numeric { shape: Shape::Scalar, .. }) | TyKind::Void | TyKind::String => continue,
                TyKind::Numeric(_) | TyKind::LongVector { .. } | TyKind::Spelled(_) => {
                    has_built_in = true;
                    continue;
                }
            };
            let set = functions(self.scopes.namespace_around(scope));
            associated.declared.extend(set.filter(|set| !associated.declared.contains(set)));
        }
        let global = functions(ScopeId::GLOBAL).filter(|set| has_built_in && !associated.declared.contains(set));
        associated.built_in.extend(global);
        associated
    }

    /// All candidates for a call of a function, and the best among them.
    pub(super) fn choose_with(&mut self, named: &Sets, associated: Associated, call: &Call) -> (Sets, Choice) {
        let Associated { declared, mut built_in } = associated;
        // glslang does not look beside a built-in type.
        built_in.retain(|_| self.tree.is_dxc() || named.is_empty());
        let sets = self.candidates(named, &declared.iter().chain(&built_in).copied().collect());
        let choice = self.overloads().choose(&sets, call, None);
        // DXC refuses a tie with a global function that the name hides, though the meaning is clear.
        if choice.best.len() > 1 && !built_in.is_empty() {
            let nearer = self.candidates(named, &declared);
            let nearer = self.overloads().choose(&nearer, call, None);
            if nearer.best.len() == 1 && nearer.cost == choice.cost {
                return (sets, nearer);
            }
        }
        (sets, choice)
    }

    /// The functions that a name stands for, with `associated`. A template sees all of those, and of the others only
    /// what came before it.
    pub(super) fn candidates(&mut self, named: &Sets, associated: &Sets) -> Sets {
        let in_template = self.scopes.horizon() != Moment::MAX;
        let visible =
            |&set| if in_template && !associated.contains(&set) { self.overloads().visible_part(set) } else { set };
        let mut sets: Sets = named.iter().map(visible).collect();
        sets.extend(associated.iter().copied().filter(|set| !named.contains(set)));
        sets
    }
}
