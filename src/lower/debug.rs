//! Scopes, and notes that tell a debugger where each variable is declared and kept.

use spirv::StorageClass;

use super::Lowerer;
use crate::base::{HashMap, Name};
use crate::hir::VariableId;
use crate::ir::debug::{LexicalScope, SourceVariable, SourceVariableId, Storage};
use crate::ir::{Block, DebugScope, Node, Note, Value};
use crate::source::Span;
use crate::target::DebugInfo;

/// The variables of the function being lowered that have a note.
pub(super) type Declared = HashMap<SourceVariableId, VariableId>;

impl Lowerer<'_> {
    pub(super) fn enter_function_scope(&mut self, value: Value) {
        if self.settings.output.debug < DebugInfo::NonSemantic {
            return;
        }
        let function = &self.ir.functions[&value];
        let held_type = |&parameter: &Value| match self.ir.storage_class(parameter) {
            None | Some(StorageClass::PhysicalStorageBuffer) => self.ir.type_of(parameter),
            _ => self.ir.pointee(parameter),
        };
        let lexical = LexicalScope::Function {
            name: function.name,
            linkage_name: function.linkage_name,
            span: function.span,
            result: function.result,
            parameter_types: function.parameters.iter().map(held_type).collect(),
        };
        self.ir.scope = Some(self.ir.debug.add_scope(lexical));
        self.ir.functions[&value].scope = self.ir.scope;
    }

    /// Runs `lower` in a new scope, which begins at the current span.
    pub(super) fn in_block_scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = self.ir.scope;
        if let Some(outer) = outer {
            let block = LexicalScope::Block { parent: self.ir.debug.lexical(outer), span: self.ir.span };
            self.ir.scope = Some(self.ir.debug.add_scope(block));
        }
        lower(self);
        self.ir.scope = outer;
    }

    /// A variable gets its memory on first use, if at all, so [`Self::finish_notes`] completes this note.
    pub(super) fn note_declaration(&mut self, id: VariableId) {
        if let Some(scope) = self.ir.scope {
            let note = self.declaration(id, scope, None);
            self.body.declared.insert(note.variable, id);
            self.ir.push(note.into());
        }
    }

    /// Completes the notes of a body, and adds those of the parameters and of other variables that no statement declares.
    pub(super) fn finish_notes(&mut self, body: &mut Block, parameters: &[VariableId]) {
        let Some(scope) = self.ir.scope else { return };
        let (declared, mut locals) = (std::mem::take(&mut self.body.declared), HashMap::default());
        locals.extend(self.body.locals.iter().filter_map(|&id| Some((id, self.variables.get(id)?))));
        body.replace_notes(&mut |note, nodes| {
            let id = declared[&note.variable];
            nodes.extend(locals.remove(&id).and_then(|pointer| self.completed(note, pointer)));
        });
        let mut first = Vec::new();
        for id in self.body.locals.clone() {
            if let Some(pointer) = locals.remove(&id) {
                let argument = parameters.iter().position(|&parameter| parameter == id);
                let note = self.declaration(id, scope, argument.map(|index| index as u32));
                first.extend(self.completed(note, pointer));
            }
        }
        body.nodes.splice(..0, first);
    }

    /// A private global that the passes keep in values becomes a local variable of the entry point.
    pub(super) fn note_private_globals(&mut self) {
        for function in Vec::from_iter(self.ir.entry_points.iter().map(|entry| entry.function)) {
            let Some(scope) = self.ir.functions[&function].scope else { return };
            let mut notes = Vec::new();
            for &id in &self.unit.globals {
                let is_private = |&pointer: &Value| self.ir.storage_class(pointer) == Some(StorageClass::Private);
                if let Some(pointer) = self.variables.get(id).filter(is_private) {
                    let note = self.declaration(id, scope, None);
                    notes.extend(self.completed(note, pointer));
                }
            }
            if let Some(body) = &mut self.ir.functions[&function].body {
                body.nodes.splice(..0, notes);
            }
        }
    }

    fn declaration(&mut self, id: VariableId, scope: DebugScope, argument: Option<u32>) -> Note {
        let (name, span, debug) = (self.cx.variables[id].name, self.cx.variables[id].span, &mut self.ir.debug);
        let variable = SourceVariable { name, ty: Value::VOID, span, scope: debug.lexical(scope), argument };
        let (variable, path) = (debug.variables.push(variable), Default::default());
        Note { variable, path, storage: Storage::OptimizedOut, span: Span::NONE, scope }
    }

    /// `None` for a variable that the compiler made up.
    fn completed(&mut self, note: Note, pointer: Value) -> Option<Node> {
        self.ir.debug.variables[note.variable].ty = self.ir.pointee(pointer);
        let is_named = self.ir.debug.variables[note.variable].name != Name::EMPTY;
        is_named.then(|| Note { storage: Storage::Memory(pointer), ..note }.into())
    }
}
