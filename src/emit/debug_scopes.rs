//! `NonSemantic.Shader.DebugInfo.100`: functions, blocks, inlined calls, and the variables in them.

use spirv::{DebugInfoOp as DebugOp, Op};

use super::Emitter;
use super::debug_records::{FLAG_LOCAL, FLAG_PUBLIC};
use crate::base::{Id, IdMap};
use crate::ir::debug::{InlinedCallId, LexicalScope, LexicalScopeId, SourceVariableId, Storage};
use crate::ir::{DebugScope, Function, InstFlags, Note, Value};
use crate::types::Scalar;

/// The records written so far.
#[derive(Default)]
pub(super) struct ScopeRecords {
    lexical_scopes: IdMap<LexicalScopeId, Value>,
    calls: IdMap<InlinedCallId, Value>,
    variables: IdMap<SourceVariableId, Value>,
}

impl Emitter<'_> {
    /// At the start of a function's first block.
    pub(super) fn describe_function(&mut self, value: Value, function: &Function) {
        let Some(scope) = function.scope else { return };
        let record = self.describe_lexical_scope(self.module.debug.lexical(scope));
        self.debug.records.insert(value, record);
        self.mark_line();
        self.note_in_code(DebugOp::DebugFunctionDefinition, &[record, value]);
    }

    /// Says that the next instructions stand in `scope`.
    pub(super) fn mark_scope(&mut self, scope: DebugScope) {
        if self.debug.scope.replace(scope) != Some(scope) {
            let records = self.describe_scope(scope);
            self.note_in_code(DebugOp::DebugScope, &records);
        }
    }

    /// The lexical scope, and then the inlined call if there is one.
    fn describe_scope(&mut self, scope: DebugScope) -> Vec<Value> {
        let (lexical, call) = (self.module.debug.lexical(scope), self.module.debug.inlined_at(scope));
        let lexical = self.describe_lexical_scope(lexical);
        [lexical].into_iter().chain(call.map(|call| self.describe_call(call))).collect()
    }

    fn describe_call(&mut self, id: InlinedCallId) -> Value {
        if let Some(known) = self.debug.scope_records.calls.get(id) {
            return known;
        }
        let call = self.module.debug.calls[id];
        let ([_, line, _], caller) = (self.position(call.span), self.describe_scope(call.scope));
        let record = self.distinct_record(DebugOp::DebugInlinedAt, &[&[line], &caller[..]].concat());
        self.debug.scope_records.calls.insert(id, record);
        record
    }

    fn describe_lexical_scope(&mut self, id: LexicalScopeId) -> Value {
        if let Some(known) = self.debug.scope_records.lexical_scopes.get(id) {
            return known;
        }
        let record = match self.module.debug.lexical_scopes[id].clone() {
            LexicalScope::Block { parent, span } => {
                let (parent, [source, line, column]) = (self.describe_lexical_scope(parent), self.position(span));
                self.distinct_record(DebugOp::DebugLexicalBlock, &[source, line, column, parent])
            }
            LexicalScope::Function { name, linkage_name, span, result, parameter_types } => {
                let (flags, unit) = (self.module.uint(FLAG_PUBLIC), self.unit());
                let mut signature =
                    vec![flags, if result == Value::VOID { result } else { self.describe_type(result) }];
                signature.extend(parameter_types.into_iter().map(|ty| self.describe_type(ty)));
                let (name, linkage_name, [source, line, column]) =
                    (self.text(name), self.text(linkage_name), self.position(span));
                let ty = self.record(DebugOp::DebugTypeFunction, &signature);
                let arguments = [name, ty, source, line, column, unit, linkage_name, flags, line];
                self.distinct_record(DebugOp::DebugFunction, &arguments)
            }
        };
        self.debug.scope_records.lexical_scopes.insert(id, record);
        record
    }

    fn describe_variable(&mut self, id: SourceVariableId) -> Value {
        if let Some(known) = self.debug.scope_records.variables.get(id) {
            return known;
        }
        let variable = self.module.debug.variables[id];
        let (name, ty) = (self.text(variable.name), self.describe_type(variable.ty));
        let (scope, [source, line, column]) =
            (self.describe_lexical_scope(variable.scope), self.position(variable.span));
        let mut arguments = vec![name, ty, source, line, column, scope, self.module.uint(FLAG_LOCAL)];
        arguments.extend(variable.argument.map(|index| self.module.uint(index + 1)));
        let record = self.distinct_record(DebugOp::DebugLocalVariable, &arguments);
        self.debug.scope_records.variables.insert(id, record);
        record
    }

    pub(super) fn note(&mut self, note: &Note) {
        let (op, value) = match note.storage {
            // It has a record of its own.
            Storage::Memory(variable) if self.module.has(variable, InstFlags::GLOBAL) => return,
            Storage::Memory(variable) => (DebugOp::DebugDeclare, variable),
            Storage::Value(value) if self.can_name(value) => (DebugOp::DebugValue, value),
            _ => {
                let whole = self.module.debug.variables[note.variable].ty;
                let ty = note.path.iter().fold(whole, |ty, &index| self.module.part_type(ty, index));
                (DebugOp::DebugValue, self.module.undefined(if self.is_basic(ty) { ty } else { Value::U32 }))
            }
        };
        self.locate(note.span, Some(note.scope));
        if note.span.is_none() {
            self.mark_scope(note.scope)
        } else {
            self.mark_line()
        }
        let mut arguments =
            vec![self.describe_variable(note.variable), value, self.record(DebugOp::DebugExpression, &[])];
        arguments.extend(note.path.iter().map(|&index| self.module.uint(index)));
        self.note_in_code(op, &arguments);
    }

    /// A note must not bring in a specialization constant, or a type or a use that needs a capability.
    fn can_name(&self, value: Value) -> bool {
        let (ty, is_written) = (self.module.type_of(value), self.ids.get(value.index()).is_some_and(|&id| id != 0));
        if is_written {
            !self.module[ty].flags.intersects(self.only_moved)
        } else {
            self.module.is_constant(value) && self.is_basic(ty)
        }
    }

    fn is_basic(&self, ty: Value) -> bool {
        matches!(self.module.op_of(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix)
            && self.module.part_count(ty).is_none_or(|count| count <= 4)
            && matches!(self.module.scalar_of(ty), Some(Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32))
    }
}
