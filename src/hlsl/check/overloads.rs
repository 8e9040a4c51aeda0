//! The functions that share a name, and the choice among them.

use smallvec::SmallVec;

use super::convert::Cost;
use super::functions::Signature;
use super::scope::{ScopeId, Symbol};
use super::templates::TemplateId;
use super::{Access, Call, Checked, Checker, FunctionRef, Ident, Modifiers, RecordId, Reported, Ty, Value, ast};
use crate::base::{Arena, HashMap, Name, define_id};
use crate::diag::Code;

define_id!(SetId);

/// How many candidates a message lists.
const LISTED: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct OverloadSet {
    pub functions: Vec<FunctionRef>,
    pub templates: Vec<TemplateId>,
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
pub struct Overloads {
    pub sets: Arena<SetId, OverloadSet>,
    pub exact: HashMap<Key, FunctionRef>,
}

/// The candidates that fit a call best.
#[derive(Debug)]
pub(super) struct Choice {
    pub best: SmallVec<[FunctionRef; 2]>,
    pub cost: Cost,
}

impl Checker<'_> {
    /// The set of this name in the current scope, which is declared if need be.
    pub(super) fn overload_set(&mut self, ident: Ident) -> SetId {
        if let Some((Symbol::Functions(set), _)) = self.scopes.own(self.scopes.current, ident.name, false) {
            return set;
        }
        let set = self.overloads.sets.push(OverloadSet::default());
        self.declare(ident, Symbol::Functions(set));
        set
    }

    pub(super) fn overload_key(&self, set: SetId, syntax: &ast::Function, signature: &Signature) -> Key {
        let declarations = signature.parameters.iter().chain(syntax.is_conversion.then_some(&signature.result));
        Key {
            set,
            types: declarations.map(|declaration| self.plain(declaration.ty)).collect(),
            is_const: syntax.is_const,
        }
    }

    pub(super) fn add_overload(&mut self, key: Key, function: FunctionRef) {
        self.overloads.sets[key.set].functions.push(function);
        self.overloads.exact.insert(key, function);
    }

    /// `using space::name;`
    pub(super) fn import_overloads(&mut self, ident: Ident, from: SetId) {
        let (set, imported) = (self.overload_set(ident), self.overloads.sets[from].clone());
        if set != from {
            self.overloads.sets[set].functions.extend(imported.functions);
            self.overloads.sets[set].templates.extend(imported.templates);
        }
    }

    /// The functions that a name such as `main` or `space::main` stands for at file scope.
    pub fn functions_named(&self, name: Name) -> Vec<FunctionRef> {
        let mut symbol = Some(Symbol::Namespace(ScopeId::GLOBAL));
        for part in self.text(name).split("::") {
            let (Some(Symbol::Namespace(scope)), Some(part)) = (symbol, self.cx.names.find(part)) else {
                return Vec::new();
            };
            symbol = self.scopes.find_in(scope, part, Symbol::is_any).first().copied();
        }
        if let Some(Symbol::Functions(set)) = symbol { self.overloads.sets[set].functions.clone() } else { Vec::new() }
    }

    /// The `operator T()` of a structure whose `T` is nearest to `to`.
    pub(super) fn conversion_operator(&mut self, record: RecordId, to: Ty) -> Option<FunctionRef> {
        let found = self.scopes.find_in(self.records[record].scope, self.cx.names.find("operator")?, Symbol::is_any);
        let &Symbol::Functions(set) = found.first()? else { return None };
        let candidates = self.overloads.sets[set].functions.clone().into_iter();
        let ranked = candidates.filter_map(|function| {
            Some((self.type_cost(self.plain(self.functions[function].result.ty), to)?, function))
        });
        ranked.min().map(|best| best.1)
    }

    fn call_cost(&mut self, function: FunctionRef, arguments: &[Value]) -> Option<Cost> {
        let parameters = &self.functions[function].parameters;
        if parameters.get(arguments.len()..)?.iter().any(|parameter| parameter.declaration.initializer.is_none()) {
            return None;
        }
        let mut cost = 0;
        for (index, &argument) in arguments.iter().enumerate() {
            let declaration = self.functions[function].parameters[index].declaration;
            let (ty, direction) = (self.plain(declaration.ty), declaration.modifiers & Modifiers::INOUT);
            let inward = self.conversion_cost(argument, ty);
            let is_data = self.numeric(ty).is_some();
            cost += match direction {
                Modifiers::OUT if is_data => self.type_cost(ty, argument.ty).or(inward)?,
                _ => inward?,
            };
        }
        Some(cost)
    }

    /// `object` is what a method is called on.
    pub(super) fn choose(&mut self, sets: &[SetId], call: &Call, object: Option<Value>) -> Choice {
        let is_const = object.is_some_and(|object| object.access != Access::Writable);
        let is_plain = call.template_arguments.is_empty();
        if let (&[set], true) = (sets, is_plain) {
            let types = call.arguments.iter().map(|&argument| self.concrete_type(argument)).collect();
            if let Some(&function) = self.overloads.exact.get(&Key { set, types, is_const }) {
                return Choice { best: SmallVec::from_slice(&[function]), cost: 0 };
            }
        }
        let (mut best, mut lowest) = (Vec::new(), None);
        for &set in sets {
            let OverloadSet { functions, templates } = self.overloads.sets[set].clone();
            let mut candidates: Vec<_> =
                functions.into_iter().filter(|_| is_plain).map(|function| (function, None)).collect();
            candidates.extend(templates.into_iter().filter_map(|id| Some((self.deduce_function(id, call)?, Some(id)))));
            for candidate @ (function, template) in candidates {
                let Some(cost) = self.call_cost(function, call.arguments) else { continue };
                let rank = Some((cost, template.is_some(), self.functions[function].syntax.is_const != is_const));
                if lowest.is_none() || rank < lowest {
                    (lowest, best) = (rank, Vec::new());
                }
                if rank == lowest && !best.contains(&candidate) {
                    best.push(candidate);
                }
            }
        }
        let best = match best.iter().map(|&(function, id)| Some((function, id?))).collect::<Option<Vec<_>>>() {
            Some(tied) if tied.len() > 1 => self.narrowest_functions(&tied, call.arguments.len()).into(),
            _ => best.into_iter().map(|candidate| candidate.0).collect(),
        };
        Choice { best, cost: lowest.map_or(0, |rank| rank.0) }
    }

    /// The one best candidate, or an error that lists them.
    pub(super) fn chosen(&mut self, choice: &Choice, sets: &[SetId], call: &Call) -> Checked<FunctionRef> {
        if let [only] = *choice.best {
            return Ok(only);
        }
        let types = call.arguments.iter().map(|argument| self.type_name(argument.ty)).collect::<Vec<_>>().join(", ");
        let name = self.text(call.name);
        let (code, message, functions, templates) = if choice.best.is_empty() {
            let sets = || sets.iter().map(|&set| &self.overloads.sets[set]);
            let functions = sets().flat_map(|set| &set.functions).take(LISTED).copied().collect();
            let templates = sets().flat_map(|set| &set.templates).take(LISTED).copied().collect();
            (Code::NoMatchingOverload, format!("`{name}` cannot be called with ({types})"), functions, templates)
        } else {
            let message = format!("several overloads of `{name}` fit ({types}) equally well");
            (Code::AmbiguousCall, message, choice.best.iter().take(LISTED).copied().collect::<Vec<_>>(), Vec::new())
        };
        let mut labels: Vec<_> = functions.iter().map(|&function| self.describe_candidate(function)).collect();
        labels.extend(
            templates
                .iter()
                .map(|&template| (self.template_ident(template).span, "this template does not fit".to_owned())),
        );
        let follows = self.skipped_names.contains(&call.name);
        self.error(call.span, code, message).follow_on(follows).labels = labels;
        Err(Reported)
    }

    fn describe_candidate(&self, function: FunctionRef) -> (crate::source::Span, String) {
        let function = &self.functions[function];
        let types: Vec<_> =
            function.parameters.iter().map(|parameter| self.type_name(parameter.declaration.ty)).collect();
        (function.result.ident.span, format!("this takes ({})", types.join(", ")))
    }
}
