//! Functions, calls, and instructions that the tree spells out.

use spirv::{Decoration, LinkageType, Op, StorageClass};

use super::memory::Lent;
use super::{Form, Lowerer};
use crate::base::List;
use crate::hir::{self, ExprId, FunctionId, InstructionId, Opcode, StmtId, VariableId};
use crate::ir::{self, InstFlags, Operand, Operands, Value, string_words};
use crate::types::{Flags, Storage, Type, TypeId, TypeOperand};

/// How an argument reaches a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Value,
    /// A pointer to a variable of the caller, which is copied in and out where it must be.
    Copy,
    /// A pointer to the original, which cannot be copied.
    Original(StorageClass),
}

/// The parameters that point into memory of another form than a local variable's, such as a buffer's.
pub(super) type ParameterForms = Vec<(VariableId, Form)>;

/// A function of the source is lowered once for each set of such forms that it is called with.
pub(super) type Instance = (FunctionId, ParameterForms);

impl Lowerer<'_> {
    fn passing(&mut self, parameter: VariableId) -> Passing {
        let (ty, storage) = (self.cx.variables[parameter].ty, self.cx.variables[parameter].qualifiers.storage);
        if self.is_stateful(ty) {
            Passing::Original(StorageClass::Private)
        } else if storage != Storage::ParamIn {
            Passing::Copy
        } else if !self.resources_by_value && self.cx.types.contains(ty, &Type::is_opaque) {
            Passing::Original(self.opaque_class(ty))
        } else {
            Passing::Value
        }
    }

    /// The IR's function, whose body is lowered later.
    pub(super) fn function(&mut self, id: FunctionId) -> Value {
        self.instance((id, Vec::new()))
    }

    fn instance(&mut self, instance: Instance) -> Value {
        if let Some(&known) = self.functions.get(&instance) {
            return known;
        }
        let (id, source) = (instance.0, self.cx.functions[instance.0].clone());
        let result = self.ty(source.result);
        let parameters: Vec<Value> =
            source.parameters.iter().map(|&parameter| self.parameter(parameter, &instance.1)).collect();
        let carries_resource = |&parameter: &Value| match self.ir.storage_class(parameter) {
            Some(StorageClass::UniformConstant) => false,
            _ => self.ir.holds_resource(parameter) || self.ir.has(self.ir.pointee(parameter), InstFlags::RESOURCE),
        };
        let must_inline = !instance.1.is_empty()
            || self.ir.has(result, InstFlags::RESOURCE)
            || parameters.iter().any(carries_resource);
        self.ir.needs_legalizing |= must_inline;
        let value = self.ir.create(Op::Function.into(), Some(result), &[], InstFlags::GLOBAL);
        if source.result_precision.is_relaxed() && self.ir.can_relax(result) {
            self.ir[value].flags |= InstFlags::RELAXED;
        }
        self.ir.qualify(value, None, source.result_flags);
        let hir::Function { name, signature: linkage_name, span, control, .. } = source;
        let (scope, locals, body) = (None, Vec::new(), None);
        let function =
            ir::Function { name, linkage_name, span, scope, result, control, parameters, locals, body, must_inline };
        self.ir.functions.insert(value, function);
        self.functions.insert(instance.clone(), value);
        match source.body {
            Some(_) => self.pending_functions.push(instance),
            None => self.link_function(id, value, LinkageType::Import),
        }
        value
    }

    fn parameter(&mut self, id: VariableId, forms: &ParameterForms) -> Value {
        let form = form_among(forms, id).unwrap_or_else(|| self.variable_form(id));
        let variable = &self.cx.variables[id];
        let (name, span, ty, precision) = (variable.name, variable.span, variable.ty, variable.qualifiers.precision);
        let (flags, pointee) = (variable.qualifiers.flags, self.type_in(ty, form));
        let lowered = match self.passing(id) {
            Passing::Value => pointee,
            Passing::Copy => self.ir.pointer_type(StorageClass::Function as u32, pointee),
            Passing::Original(class) => self.ir.pointer_type(class as u32, pointee),
        };
        let parameter = self.ir.create(Op::FunctionParameter.into(), Some(lowered), &[], InstFlags::empty());
        let relaxed = precision.is_relaxed() && self.ir.can_relax(pointee);
        self.ir[parameter].flags.set(InstFlags::RELAXED, relaxed);
        self.ir[parameter].span = span;
        self.ir.names.insert(parameter, name);
        if lowered != pointee {
            self.ir.qualify(parameter, None, flags);
            let is_varying = flags.contains(Flags::NONUNIFORM) && self.ir.holds_resource(parameter);
            self.ir[parameter].flags.set(InstFlags::NONUNIFORM, is_varying);
            self.decorate_address_holder(parameter, pointee, flags);
        } else if matches!(self.cx.types[ty], Type::Reference(_)) {
            let decoration = if flags.contains(Flags::RESTRICT) { Decoration::Restrict } else { Decoration::Aliased };
            self.ir.decorate(parameter, decoration, &[]);
        }
        parameter
    }

    pub(super) fn keep_function(&mut self, id: FunctionId) {
        let function = self.function(id);
        if self.ir.functions[&function].must_inline {
            return;
        }
        self.ir.kept.push(function);
        let is_entry = self.ir.entry_points.iter().any(|entry| entry.function == function);
        if (self.cx.functions[id].exported || self.settings.no_link) && !is_entry {
            self.link_function(id, function, LinkageType::Export);
        }
    }

    fn link_function(&mut self, id: FunctionId, function: Value, linkage: LinkageType) {
        let name = &self.cx.names[self.cx.functions[id].name];
        let literals: Vec<u32> = string_words(name).chain([linkage as u32]).collect();
        self.ir.decorate(function, Decoration::LinkageAttributes, &literals);
    }

    pub(super) fn lower_pending_functions(&mut self) {
        while let Some(instance) = self.pending_functions.pop() {
            self.function_body(instance, &[]);
        }
    }

    /// Lowers a function's body, after the statements of `prologue`.
    pub(super) fn function_body(&mut self, instance: Instance, prologue: &[StmtId]) {
        let (source, value) = (self.cx.functions[instance.0].clone(), self.functions[&instance]);
        std::mem::take(&mut self.body).locals.into_iter().for_each(|local| self.variables.set(local, None));
        self.body.forms = instance.1;
        self.ir.span = source.span;
        self.enter_function_scope(value);
        let outer = self.ir.open();
        for (index, &variable) in source.parameters.iter().enumerate() {
            let parameter = self.ir.functions[&value].parameters[index];
            if self.passing(variable) == Passing::Value {
                let mut copy = self.variable_place(variable);
                self.store(&mut copy, parameter);
            } else {
                self.bind_local(variable, parameter);
            }
        }
        prologue.iter().copied().chain(source.body).for_each(|stmt| self.unscoped_statement(stmt));
        // Running off the end of a function with a result is allowed, and gives no particular value.
        let result = (source.result != TypeId::VOID && self.ir.is_reachable()).then(|| self.undefined(source.result));
        self.return_with(result);
        let (mut body, locals) = (self.ir.close(outer), std::mem::take(&mut self.ir.locals));
        self.finish_notes(&mut body, &source.parameters);
        let function = &mut self.ir.functions[&value];
        (function.body, function.locals) = (Some(body), locals);
    }

    pub(super) fn return_with(&mut self, result: Option<Value>) {
        match result.filter(|&result| self.ir.type_of(result) != Value::VOID) {
            Some(result) => self.ir.effect_op(Op::ReturnValue, &[result.into()]),
            None => self.ir.effect_op(Op::Return, &[]),
        };
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: List<ExprId>) -> Value {
        let (mut operands, mut lent, mut forms) = (Operands::new(), Vec::new(), Vec::new());
        for index in 0..arguments.len().min(self.cx.functions[id].parameters.len()) {
            let (argument, parameter) = (self.cx.expr_lists[arguments][index], self.cx.functions[id].parameters[index]);
            let passing = self.passing(parameter);
            if passing == Passing::Value {
                operands.push(self.value(argument).into());
                continue;
            }
            let loan = self.lend_argument(argument, parameter, passing, &operands, &mut forms);
            operands.push(loan.pointer.into());
            lent.push((index, loan));
        }
        let function = self.instance((id, forms));
        let parameters = &self.ir.functions[&function].parameters;
        if !lent.iter().all(|(index, loan)| self.ir.can_pass(loan.pointer, parameters[*index])) {
            self.ir.functions[&function].must_inline = true;
            self.ir.needs_legalizing = true;
        }
        operands.insert(0, function.into());
        let ty = self.ir.type_of(function);
        let result = self.ir.op(Op::FunctionCall, ty, &operands);
        lent.into_iter().for_each(|(_, loan)| self.give_back(loan));
        if self.cx.functions[id].result_flags.contains(Flags::NONUNIFORM) { self.ir.nonuniform(result) } else { result }
    }

    fn lend_argument(
        &mut self,
        argument: ExprId,
        parameter: VariableId,
        passing: Passing,
        earlier: &[Operand],
        forms: &mut ParameterForms,
    ) -> Lent {
        use StorageClass::*;
        let mut place = self.place(argument);
        let (ty, qualifiers) = (self.cx.ty(argument), &self.cx.variables[parameter].qualifiers);
        let (by_reference, copies_in) =
            (qualifiers.flags.contains(Flags::BY_REFERENCE), qualifiers.storage != Storage::ParamOut);
        let is_plain = passing != Passing::Copy || self.type_in(place.ty, place.form) == self.ty(place.ty);
        // Only inlining can hand on a buffer or a part of a parameter, which GLSL has no use for.
        let may_inline = by_reference && self.unit.requirements.legalize;
        let is_direct = match (self.ir.storage_class(place.base), self.ir.op_of(place.base)) {
            _ if passing != Passing::Copy => true,
            _ if !place.has_pointer() => false,
            (Some(Function), _) if may_inline && self.ir.op_of(self.ir.root(place.base)) == Op::FunctionParameter => {
                true
            }
            // The callee cannot see a local by any other name, so copying it would change nothing.
            (Some(Function), Op::Variable | Op::FunctionParameter) => {
                is_plain && place.indices.is_empty() && (by_reference || !earlier.contains(&place.base.into()))
            }
            (Some(Workgroup), _) if self.unit.requirements.shared_by_reference => true,
            (Some(Private | Workgroup | TaskPayloadWorkgroupEXT), _) => may_inline || by_reference && is_plain,
            (Some(Uniform | StorageBuffer | IncomingRayPayloadKHR | IncomingCallableDataKHR), _)
            | (Some(RayPayloadKHR | CallableDataKHR | HitObjectAttributeNV | HitObjectAttributeEXT), _) => may_inline,
            _ => false,
        };
        if !is_direct {
            return self.lend_copy(place, ty, copies_in);
        }
        forms.extend((!is_plain).then_some((parameter, place.form)));
        Lent { pointer: self.pointer(&mut place), write_back: None }
    }

    /// An `OpLoad` or `OpStore` of inline SPIR-V. Its pointer may lead to memory with offsets, which a value lacks.
    fn access_through_pointer(
        &mut self,
        instruction: &hir::Instruction,
        operands: &Operands,
        ty: TypeId,
    ) -> Option<Value> {
        let &hir::Operand::Value(pointer) = instruction.operands.first()? else { return None };
        let Type::Spirv(id) = self.cx.type_of(pointer) else { return None };
        let &TypeOperand::Pointee(pointee, rules) = self.cx.types[id].operands.last()? else { return None };
        let stored = Form { rules, ..Form::default() };
        match (instruction.opcode, instruction.operands.get(1)) {
            (Opcode::Core(op), _) if op == Op::Load as u32 && ty == pointee => {
                let lowered = self.type_in(pointee, stored);
                let loaded = self.ir.add(op.into(), Some(lowered), operands);
                Some(self.convert_form(loaded, pointee, stored, Form::default()))
            }
            (Opcode::Core(op), Some(&hir::Operand::Value(value)))
                if op == Op::Store as u32 && self.cx.ty(value) == pointee =>
            {
                let mut operands = operands.clone();
                operands[1] = self.convert_form(operands[1].id()?, pointee, Form::default(), stored).into();
                Some(self.ir.add(op.into(), None, &operands))
            }
            _ => None,
        }
    }

    pub(super) fn instruction(&mut self, id: InstructionId, ty: TypeId) -> Value {
        let instruction = self.cx.instructions[id].clone();
        let mut lent = Vec::new();
        let interpolates = matches!(instruction.opcode, Opcode::Glsl(number)
            if spirv::GlslStd450Op::from_u32(number).is_some_and(ir::Module::is_interpolation));
        let lower = |&operand: &hir::Operand| match operand {
            // The passes trace the value back to its input.
            hir::Operand::Pointer(expr) if interpolates => self.value(expr).into(),
            hir::Operand::Value(expr) => self.value(expr).into(),
            hir::Operand::Pointer(expr) => lent.push_mut(self.lend(expr)).pointer.into(),
            hir::Operand::Literal(literal) => literal.into(),
            hir::Operand::Number(number) => self.ir.uint(number).into(),
        };
        let operands: Operands = instruction.operands.iter().map(lower).collect();
        if let Some(result) = self.access_through_pointer(&instruction, &operands, ty) {
            return result;
        }
        let lowered = self.ty(ty);
        let result = match instruction.opcode {
            Opcode::Core(number) if number == Op::ConstantNull as u32 => self.ir.null(lowered),
            // Its operand is a type, for which a value of that type stands.
            Opcode::Core(number) if number == Op::CooperativeMatrixLengthKHR as u32 => {
                let types = operands.iter().filter_map(|operand| Some(self.ir.type_of(operand.id()?).into()));
                self.ir.add(number.into(), Some(lowered), &types.collect::<Operands>())
            }
            Opcode::Core(number) => self.ir.add(number.into(), (ty != TypeId::VOID).then_some(lowered), &operands),
            Opcode::Glsl(number)
                if self.settings.hlsl.ieee_strict
                    && let Some(result) = self.ignoring_nan(number, &operands) =>
            {
                result
            }
            Opcode::Glsl(number) => self.ir.extended("GLSL.std.450", number, lowered, &operands),
            Opcode::Extended { set, number } => self.ir.extended(&self.cx.names[set], number, lowered, &operands),
        };
        let mask = self.ir.image_operands_position(result).and_then(|position| self.ir.literal_at(result, position));
        self.ir.needs_legalizing |=
            interpolates || mask.is_some_and(|mask| mask & spirv::ImageOperands::OFFSET.bits() != 0);
        lent.into_iter().for_each(|loan| self.give_back(loan));
        result
    }
}

pub(super) fn form_among(forms: &ParameterForms, parameter: VariableId) -> Option<Form> {
    forms.iter().find(|(known, _)| *known == parameter).map(|&(_, form)| form)
}
