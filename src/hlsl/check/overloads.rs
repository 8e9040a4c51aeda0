//! The functions that share a name, and the choice among them.

use smallvec::SmallVec;

use super::functions::Signature;
use super::scope::{Moment, ScopeId, ScopeKind, Symbol};
use super::templates::TemplateId;
use super::tree::Cost;
use super::{Access, Call, Checked, Checker, FunctionRef, Ident, Modifiers, Reported, Ty, Value, ast};
use crate::base::{Arena, HashMap, Name, define_id};
use crate::diag::Code;

define_id!(SetId);

pub(super) type Sets = SmallVec<[SetId; 1]>;

/// How many candidates a message lists.
const LISTED: usize = 8;
/// In DXC another overload can tie with an exact one. Past this many the exact one wins, so that time stays linear.
const RANKED: usize = 256;

pub(super) fn sets_of(found: &[Symbol]) -> Sets {
    let mut sets = Sets::new();
    for symbol in found {
        if let &Symbol::Functions(set) = symbol {
            sets.push(set);
        }
    }
    // Two directives may lead to one namespace.
    sets.sort_unstable();
    sets.dedup();
    sets
}

#[derive(Clone, Debug, Default)]
pub struct OverloadSet {
    pub functions: Vec<FunctionRef>,
    pub templates: Vec<TemplateId>,
    /// In a namespace, each later declaration with how many functions and templates came before it.
    history: Vec<(Moment, usize, usize)>,
}

/// What tells overloads apart.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Key {
    set: SetId,
    /// Those of the parameters, or what a conversion operator gives.
    types: SmallVec<[Ty; 4]>,
    is_const: bool,
}

#[derive(Debug, Default)]
pub struct State {
    pub sets: Arena<SetId, OverloadSet>,
    pub exact: HashMap<Key, FunctionRef>,
    /// The sets as they were, by the length of their history.
    earlier: HashMap<(SetId, usize), SetId>,
}

/// The candidates that fit a call best.
#[derive(Debug)]
pub(super) struct Choice {
    pub best: SmallVec<[FunctionRef; 2]>,
    pub cost: Cost,
}

/// Keeps the functions that share each name, and chooses among them.
pub struct Overloads<'c, 'a> {
    checker: &'c mut Checker<'a>,
}

impl<'a> Checker<'a> {
    pub fn overloads(&mut self) -> Overloads<'_, 'a> {
        Overloads { checker: self }
    }
}

impl Overloads<'_, '_> {
    /// The set of this name in the current scope, which is declared if need be.
    pub(super) fn overload_set(&mut self, ident: Ident) -> SetId {
        if let Some((Symbol::Functions(set), _)) =
            self.checker.scopes.own(self.checker.scopes.current, ident.name, false)
        {
            if self.checker.scopes.all[self.checker.scopes.current].kind == ScopeKind::Namespace {
                let OverloadSet { functions, templates, history } = &mut self.checker.overloads.sets[set];
                history.push((self.checker.scopes.tick(), functions.len(), templates.len()));
            }
            return set;
        }
        let set = self.checker.overloads.sets.push(OverloadSet::default());
        self.checker.declare(ident, Symbol::Functions(set));
        set
    }

    /// The part of a set that was declared before the template that is being checked.
    pub(super) fn visible_part(&mut self, set: SetId) -> SetId {
        let (State { sets, earlier, .. }, horizon) = (&mut self.checker.overloads, self.checker.scopes.horizon());
        let seen = sets[set].history.partition_point(|&(since, ..)| since <= horizon);
        let Some(&(_, functions, templates)) = sets[set].history.get(seen) else { return set };
        *earlier.entry((set, seen)).or_insert_with(|| {
            let (functions, templates) =
                (sets[set].functions[..functions].into(), sets[set].templates[..templates].into());
            sets.push(OverloadSet { functions, templates, history: Vec::new() })
        })
    }

    pub(super) fn overload_key(&self, set: SetId, syntax: &ast::Function, signature: &Signature) -> Key {
        let declarations = signature.parameters.iter().chain(syntax.is_conversion.then_some(&signature.result));
        Key {
            set,
            types: declarations.map(|declaration| self.checker.tree.plain(declaration.ty)).collect(),
            is_const: syntax.is_const,
        }
    }

    pub(super) fn add_overload(&mut self, key: Key, function: FunctionRef) {
        self.checker.overloads.sets[key.set].functions.push(function);
        self.checker.overloads.exact.insert(key, function);
    }

    /// `using space::name;`
    pub(super) fn import_overloads(&mut self, ident: Ident, from: SetId) {
        let (set, imported) = (self.overload_set(ident), self.checker.overloads.sets[from].clone());
        if set != from {
            self.checker.overloads.sets[set].functions.extend(imported.functions);
            self.checker.overloads.sets[set].templates.extend(imported.templates);
        }
    }

    fn call_cost(&mut self, function: FunctionRef, arguments: &[Value]) -> Option<Cost> {
        let parameters = &self.checker.functions[function].parameters;
        if parameters.get(arguments.len()..)?.iter().any(|parameter| parameter.declaration.initializer.is_none()) {
            return None;
        }
        let mut cost = 0;
        for (index, &argument) in arguments.iter().enumerate() {
            let declaration = self.checker.functions[function].parameters[index].declaration;
            let (ty, direction) = (self.checker.tree.plain(declaration.ty), declaration.modifiers & Modifiers::INOUT);
            let inward = self.checker.tree.conversion_cost(argument, ty);
            let is_data = self.checker.tree.numeric(ty).is_some();
            cost += match direction {
                Modifiers::OUT if is_data => self.checker.tree.type_cost(ty, argument.ty).or(inward)?,
                _ => inward?,
            };
        }
        Some(cost)
    }

    /// `object` is what a method is called on.
    pub(super) fn choose(&mut self, sets: &[SetId], call: &Call, object: Option<Value>) -> Choice {
        let is_const = object.is_some_and(|object| object.access != Access::Writable);
        let is_plain = call.template_arguments.is_empty();
        if let (&[set], true) = (sets, is_plain)
            && (!self.checker.tree.is_dxc() || self.checker.overloads.sets[set].functions.len() > RANKED)
        {
            let types = call.arguments.iter().map(|&argument| self.checker.tree.concrete_type(argument)).collect();
            if let Some(&function) = self.checker.overloads.exact.get(&Key { set, types, is_const }) {
                return Choice { best: SmallVec::from_slice(&[function]), cost: 0 };
            }
        }
        let (mut best, mut lowest) = (SmallVec::<[_; 2]>::new(), None);
        for &set in sets {
            let OverloadSet { functions, templates, .. } = &self.checker.overloads.sets[set];
            let functions = if is_plain { &functions[..] } else { &[] };
            let mut candidates: SmallVec<[_; 8]> = functions.iter().map(|&function| (function, None)).collect();
            for id in templates.clone() {
                candidates
                    .extend(self.checker.templates().deduce_function(id, call).map(|function| (function, Some(id))));
            }
            for candidate @ (function, template) in candidates {
                let Some(cost) = self.call_cost(function, call.arguments) else { continue };
                let rank =
                    Some((cost, template.is_some(), self.checker.functions[function].syntax.is_const != is_const));
                if lowest.is_none() || rank < lowest {
                    (lowest, best) = (rank, SmallVec::new());
                }
                if rank == lowest && !best.contains(&candidate) {
                    best.push(candidate);
                }
            }
        }
        let best = match best.iter().map(|&(function, id)| Some((function, id?))).collect::<Option<Vec<_>>>() {
            Some(tied) if tied.len() > 1 => {
                self.checker.templates().narrowest_functions(&tied, call.arguments.len()).into()
            }
            _ => best.into_iter().map(|candidate| candidate.0).collect(),
        };
        Choice { best, cost: lowest.map_or(0, |rank| rank.0) }
    }

    /// The one best candidate, or an error that lists them.
    pub(super) fn chosen(&mut self, choice: &Choice, sets: &[SetId], call: &Call) -> Checked<FunctionRef> {
        if let [only] = *choice.best {
            return Ok(only);
        }
        let types = call
            .arguments
            .iter()
            .map(|argument| self.checker.tree.type_name(argument.ty))
            .collect::<Vec<_>>()
            .join(", ");
        let name = self.checker.tree.text(call.name);
        let (code, message, functions, templates) = if choice.best.is_empty() {
            let sets = || sets.iter().map(|&set| &self.checker.overloads.sets[set]);
            let functions = sets().flat_map(|set| &set.functions).take(LISTED).copied().collect();
            let templates = sets().flat_map(|set| &set.templates).take(LISTED).copied().collect();
            (Code::NoMatchingOverload, format!("`{name}` cannot be called with ({types})"), functions, templates)
        } else {
            let message = format!("several overloads of `{name}` fit ({types}) equally well");
            (Code::AmbiguousCall, message, choice.best.iter().take(LISTED).copied().collect::<Vec<_>>(), Vec::new())
        };
        let mut labels: Vec<_> = functions.iter().map(|&function| self.describe_candidate(function)).collect();
        labels.extend(templates.iter().map(|&template| {
            (self.checker.templates().template_ident(template).span, "this template does not fit".to_owned())
        }));
        let follows = self.checker.syntax.skipped_names.contains(&call.name);
        self.checker.tree.error(call.span, code, message).follow_on(follows).labels = labels;
        Err(Reported)
    }

    fn describe_candidate(&self, function: FunctionRef) -> (crate::source::Span, String) {
        let function = &self.checker.functions[function];
        let types: Vec<_> =
            function.parameters.iter().map(|parameter| self.checker.tree.type_name(parameter.declaration.ty)).collect();
        (function.result.ident.span, format!("this takes ({})", types.join(", ")))
    }
}

impl Checker<'_> {
    /// The functions that a name such as `main` or `space::main` stands for at file scope.
    pub(super) fn functions_named(&self, name: Name) -> Vec<FunctionRef> {
        let mut symbol = Some(Symbol::Namespace(ScopeId::GLOBAL));
        for part in self.tree.text(name).split("::") {
            let (Some(Symbol::Namespace(scope)), Some(part)) = (symbol, self.tree.cx.names.find(part)) else {
                return Vec::new();
            };
            symbol = self.scopes.find_in(scope, part, Symbol::is_any).first().copied();
        }
        if let Some(Symbol::Functions(set)) = symbol { self.overloads.sets[set].functions.clone() } else { Vec::new() }
    }
}
