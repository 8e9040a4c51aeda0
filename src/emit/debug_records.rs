//! `NonSemantic.Shader.DebugInfo.100`: the unit, its global variables and types.

use spirv::{DebugInfoOp as DebugOp, Op};

use super::{Emitter, Section};
use crate::base::Name;
use crate::ir::{EntryPoint, InstFlags, Operands, Value, ids};
use crate::source::Span;
use crate::types::Scalar;

const VERSION: u32 = 100;
const DWARF_VERSION: u32 = 4;

pub(super) const FLAG_PUBLIC: u32 = 3;
pub(super) const FLAG_LOCAL: u32 = 4;
const FLAG_DEFINITION: u32 = 8;
const TAG_STRUCTURE: u32 = 1;

impl Emitter<'_> {
    fn record_operands(&mut self, op: DebugOp, arguments: &[Value]) -> Operands {
        let mut operands =
            Operands::from_slice(&[self.module.instruction_set(DebugOp::SET).into(), (op as u32).into()]);
        operands.extend(ids(arguments));
        operands
    }

    /// A record at module scope.
    pub(super) fn record(&mut self, op: DebugOp, arguments: &[Value]) -> Value {
        let operands = self.record_operands(op, arguments);
        self.module.global(Op::ExtInst, Value::VOID, &operands)
    }

    /// A record that differs from all others, though another may have the same line and arguments.
    pub(super) fn distinct_record(&mut self, op: DebugOp, arguments: &[Value]) -> Value {
        let operands = self.record_operands(op, arguments);
        let record = self.module.create(Op::ExtInst.into(), Some(Value::VOID), &operands, InstFlags::GLOBAL);
        self.id(record);
        record
    }

    /// A record among the function's instructions.
    pub(super) fn note_in_code(&mut self, op: DebugOp, arguments: &[Value]) {
        let operands = self.record_operands(op, arguments);
        let mut words = vec![self.id(Value::VOID), self.new_id()];
        words.extend(operands.iter().map(|&operand| self.word(operand)));
        self.write(Section::Code, Op::ExtInst as u32, &words);
    }

    pub(super) fn text(&mut self, name: Name) -> Value {
        self.module.string(&self.names[name])
    }

    fn name_of(&self, value: Value) -> Option<Name> {
        self.module.names.get(value)
    }

    /// The source, line and column that most records hold.
    pub(super) fn position(&mut self, span: Span) -> [Value; 3] {
        let line = self.line_of(if span.is_none() { self.span } else { span });
        [line.file, self.module.uint(line.number), self.module.uint(0)]
    }

    pub(super) fn unit(&self) -> Value {
        self.debug.unit.expect("the unit is described before anything in it")
    }

    pub(super) fn describe_unit(&mut self, span: Span) {
        let [version, dwarf, language] = [VERSION, DWARF_VERSION, self.source_language()].map(|n| self.module.uint(n));
        let outermost = self.sources.includers(span).last().unwrap_or(span);
        let source = self.line_of(outermost).file;
        let unit = self.record(DebugOp::DebugCompilationUnit, &[version, dwarf, source, language]);
        self.id(unit);
        self.debug.unit = Some(unit);
    }

    pub(super) fn describe_entry_point(&mut self, entry: &EntryPoint) {
        if let (Some(unit), Some(&function)) = (self.debug.unit, self.debug.records.get(&entry.function)) {
            let [compiler, arguments] = ["shaderproof", ""].map(|text| self.module.string(text));
            let record = self.record(DebugOp::DebugEntryPoint, &[function, unit, compiler, arguments]);
            self.id(record);
        }
    }

    pub(super) fn describe_global_variable(&mut self, variable: Value) {
        let (Some(unit), Some(name)) = (self.debug.unit, self.name_of(variable)) else { return };
        let (name, ty) = (self.text(name), self.describe_type(self.module.pointee(variable)));
        let ([source, line, column], flags) =
            (self.position(self.module[variable].span), self.module.uint(FLAG_DEFINITION));
        let record =
            self.record(DebugOp::DebugGlobalVariable, &[name, ty, source, line, column, unit, name, variable, flags]);
        self.id(record);
    }

    pub(super) fn describe_type(&mut self, ty: Value) -> Value {
        if let Some(&known) = self.debug.records.get(&ty) {
            return known;
        }
        let (op, count) = (self.module.op_of(ty), self.module.part_count(ty).unwrap_or(0));
        let record = match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => {
                self.describe_scalar(self.module.scalar_of(ty).unwrap_or(Scalar::U32))
            }
            // A record for a block's address would have to refer ahead where the block holds one.
            Op::TypePointer if !self.module.has(ty, InstFlags::RESOURCE) => self.describe_scalar(Scalar::U64),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVectorIdEXT => {
                let is_short = (2..=4).contains(&count);
                let (part, count) = (self.describe_type(self.module.part_type(ty, 0)), self.module.uint(count));
                let by_columns = self.module.bool(true);
                match op {
                    Op::TypeVector if is_short => self.record(DebugOp::DebugTypeVector, &[part, count]),
                    Op::TypeMatrix => self.record(DebugOp::DebugTypeMatrix, &[part, count, by_columns]),
                    _ => self.record(DebugOp::DebugTypeArray, &[part, count]),
                }
            }
            _ => self.describe_composite(ty),
        };
        self.debug.records.insert(ty, record);
        record
    }

    fn describe_scalar(&mut self, scalar: Scalar) -> Value {
        let (base, encoding) = match scalar {
            Scalar::Bool => ("bool", 2),
            _ if scalar.is_float() => ("float", 3),
            _ if scalar.is_signed_integer() => ("int", 4),
            _ => ("uint", 6),
        };
        let name = if scalar.bits() == 32 { base.to_owned() } else { format!("{base}{}_t", scalar.bits()) };
        let (name, [bits, encoding, flags]) =
            (self.module.string(&name), [scalar.bits(), encoding, 0].map(|n| self.module.uint(n)));
        self.record(DebugOp::DebugTypeBasic, &[name, bits, encoding, flags])
    }

    /// A structure, or an opaque type as one without members or size.
    fn describe_composite(&mut self, ty: Value) -> Value {
        let [zero, tag, flags] = [0, TAG_STRUCTURE, FLAG_PUBLIC].map(|number| self.module.uint(number));
        let (name, size) = match self.name_of(ty) {
            Some(name) => (self.text(name), zero),
            None => {
                (self.module.string(&format!("@{:?}", self.module.op_of(ty))), self.record(DebugOp::DebugInfoNone, &[]))
            }
        };
        let [source, line, column] = self.position(self.module[ty].span);
        let mut arguments = vec![name, tag, source, line, column, self.unit(), name, size, flags];
        for (index, (name, span)) in self.module.member_names.get(&ty).cloned().into_iter().flatten().enumerate() {
            let (name, member) = (self.text(name), self.describe_type(self.module.part_type(ty, index as u32)));
            let [source, line, column] = self.position(span);
            arguments
                .push(self.record(DebugOp::DebugTypeMember, &[name, member, source, line, column, zero, zero, flags]));
        }
        self.record(DebugOp::DebugTypeComposite, &arguments)
    }
}
