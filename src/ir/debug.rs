//! What a debugger needs beside lines: scopes, inlined calls, and where each variable of the source is.
//!
//! None of it is a [`Value`], and a [`Note`] is no use of the value that it names. So it cannot change the code.

use smallvec::SmallVec;

use super::{Block, Node, Value};
use crate::base::{Arena, HashMap, Id, IndexSet, Name, define_id};
use crate::source::Span;

define_id! {
    /// A function or block of the source.
    LexicalScopeId
}
define_id! {
    /// One copy of a function's body in a caller.
    InlinedCallId
}
define_id! {
    /// A lexical scope, with the calls through which it was inlined.
    DebugScope
}
define_id! {
    /// A variable as the source declares it.
    SourceVariableId
}

#[derive(Clone, Debug)]
pub enum LexicalScope {
    Function { name: Name, linkage_name: Name, span: Span, result: Value, parameter_types: Vec<Value> },
    Block { parent: LexicalScopeId, span: Span },
}

#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub span: Span,
    /// Where the call stood.
    pub scope: DebugScope,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceVariable {
    pub name: Name,
    pub ty: Value,
    pub span: Span,
    pub scope: LexicalScopeId,
    /// A parameter's place among the others, from 0.
    pub argument: Option<u32>,
}

/// Says where a variable, or a part of it, is from here on.
#[derive(Clone, Debug)]
pub struct Note {
    pub variable: SourceVariableId,
    /// The indices that lead to the part.
    pub path: SmallVec<[u32; 4]>,
    pub storage: Storage,
    /// Of an assignment. Other notes have no line of their own.
    pub span: Span,
    /// The variable is visible here, and in the same copy of its function.
    pub scope: DebugScope,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    /// In this variable, or behind this parameter.
    Memory(Value),
    Value(Value),
    OptimizedOut,
}

impl Note {
    pub fn part(&self, index: u32, storage: Storage) -> Note {
        let mut part = Note { storage, ..self.clone() };
        part.path.push(index);
        part
    }

    pub fn value(&self) -> Option<Value> {
        match self.storage {
            Storage::Memory(value) | Storage::Value(value) => Some(value),
            Storage::OptimizedOut => None,
        }
    }
}

/// Empty unless such information was asked for.
#[derive(Debug, Default)]
pub struct DebugTables {
    pub lexical_scopes: Arena<LexicalScopeId, LexicalScope>,
    pub calls: Arena<InlinedCallId, InlinedCall>,
    pub variables: Arena<SourceVariableId, SourceVariable>,
    scopes: IndexSet<(LexicalScopeId, Option<InlinedCallId>)>,
    /// What an inlined call becomes when its caller is inlined by another.
    nested_calls: HashMap<(InlinedCallId, InlinedCallId), InlinedCallId>,
}

impl DebugTables {
    pub fn is_empty(&self) -> bool {
        self.scopes.is_empty()
    }

    pub fn add_scope(&mut self, lexical: LexicalScope) -> DebugScope {
        let lexical = self.lexical_scopes.push(lexical);
        DebugScope::new(self.scopes.insert_full((lexical, None)).0)
    }

    pub fn lexical(&self, scope: DebugScope) -> LexicalScopeId {
        self.scopes[scope.index()].0
    }

    pub fn inlined_at(&self, scope: DebugScope) -> Option<InlinedCallId> {
        self.scopes[scope.index()].1
    }

    /// What a scope of a callee becomes in the copy for `call`.
    pub fn inlined(&mut self, scope: DebugScope, call: InlinedCallId) -> DebugScope {
        let call = self.inlined_at(scope).map_or(call, |inner| self.nested_call(inner, call));
        DebugScope::new(self.scopes.insert_full((self.lexical(scope), Some(call))).0)
    }

    fn nested_call(&mut self, inner: InlinedCallId, outer: InlinedCallId) -> InlinedCallId {
        if let Some(&known) = self.nested_calls.get(&(inner, outer)) {
            return known;
        }
        let InlinedCall { span, scope } = self.calls[inner];
        let scope = self.inlined(scope, outer);
        *self.nested_calls.entry((inner, outer)).or_insert(self.calls.push(InlinedCall { span, scope }))
    }

    /// The scope inside `outer` that code in `scope` stands in, or was inlined into.
    pub fn seen_from(&self, scope: DebugScope, outer: DebugScope) -> Option<DebugScope> {
        let mut callers = std::iter::successors(Some(scope), |&it| Some(self.calls[self.inlined_at(it)?].scope));
        let scope = callers.find(|&it| self.inlined_at(it) == self.inlined_at(outer))?;
        let parent = |&lexical: &LexicalScopeId| match self.lexical_scopes[lexical] {
            LexicalScope::Block { parent, .. } => Some(parent),
            LexicalScope::Function { .. } => None,
        };
        std::iter::successors(Some(self.lexical(scope)), parent).any(|it| it == self.lexical(outer)).then_some(scope)
    }
}

impl From<Note> for Node {
    fn from(note: Note) -> Node {
        Node::Note(Box::new(note))
    }
}

impl Block {
    /// Lets `replace` append any number of notes in place of each one.
    pub fn replace_notes(&mut self, replace: &mut dyn FnMut(Note, &mut Vec<Node>)) {
        for mut node in std::mem::take(&mut self.nodes) {
            node.blocks_mut().for_each(|inner| inner.replace_notes(replace));
            match node {
                Node::Note(note) => replace(*note, &mut self.nodes),
                node => self.nodes.push(node),
            }
        }
    }
}
