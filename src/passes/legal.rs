//! Finds what Vulkan cannot express: handles without one root, and operands that must be constants or inputs.

use spirv::{Capability, ImageOperands, Op, StorageClass};

use crate::base::{HashMap, HashSet};
use crate::diag::{Code, Diagnostics};
use crate::ir::{InstFlags, Module, Operands, Value};
use crate::source::Span;

pub(super) struct Fault {
    pub span: Span,
    pub code: Code,
    pub message: String,
    pub help: Option<&'static str>,
}

impl Fault {
    pub fn report(self, diagnostics: &mut Diagnostics) {
        diagnostics.error(self.span, self.code, self.message).help = self.help.map(str::to_owned);
    }
}

/// A message, and what to change.
type Problem = (&'static str, &'static str);

const UNASSIGNED: Problem = ("this uses a resource that has not been assigned", "assign a global resource to it first");
const AMBIGUOUS: Problem = (
    "which resource this uses is decided at run time, and Vulkan must know it in advance",
    "use each resource in its own branch, or index one global array of resources",
);
const STORED: Problem =
    ("Vulkan cannot keep a resource in this variable or pass it through this call", "use the global resource directly");
const VARIABLE_POINTER: Problem = (
    "Vulkan cannot keep this pointer in a variable, or choose it at run time",
    "use it where it is made, or ask for the capability VariablePointers",
);
const VARIABLE_OFFSET: Problem =
    ("a texel offset must be a constant, except in a gather", "add the offset to the coordinate instead");
const NOT_AN_INPUT: Problem =
    ("only an unchanged input of the stage can be interpolated", "pass the entry point's own parameter or its member");

/// Gives operands that have become constants or inputs their final form, and lists what is still wrong.
pub(super) fn finish(module: &mut Module) -> Vec<Fault> {
    let mut insts = Vec::new();
    for function in module.functions.values() {
        insts.extend(&function.locals);
        function.body.iter().for_each(|body| body.each_inst(&mut |value| insts.push(value)));
    }
    let mut faults: Vec<(Span, Problem)> = Vec::new();
    let mut pointers = HashMap::default();
    // What groups or chooses resources is reported where it is used, and by itself only if nothing else is.
    let is_group = |inst: &mut Value| module.holds_resource(*inst) && Module::groups_resources(module.op_of(*inst));
    let group = insts.extract_if(.., is_group).last();
    for value in insts {
        let problem = handle_problem(module, value)
            .or_else(|| module.has_pointer_values.then(|| pointer_problem(module, value, &mut pointers))?)
            .or_else(|| legalize_offset(module, value))
            .or_else(|| legalize_input(module, value));
        faults.extend(problem.map(|problem| (module[value].span, problem)));
    }
    faults.extend(group.filter(|_| faults.is_empty()).map(|group| (module[group].span, STORED)));
    let mut seen = HashSet::default();
    faults.retain(|fault| seen.insert(*fault));
    let fault = |(span, (message, help)): (Span, Problem)| Fault {
        span,
        code: Code::NotExpressible,
        message: message.into(),
        help: Some(help),
    };
    faults.into_iter().map(fault).collect()
}

fn handle_problem(module: &Module, inst: Value) -> Option<Problem> {
    let first = module.id_at(inst, 0);
    let is_stored = match module.op_of(inst) {
        Op::Variable => module.has(module.pointee(inst), InstFlags::RESOURCE),
        Op::Load => module.holds_resource(inst),
        Op::Store => module.holds_resource(module.id_at(inst, 1)?),
        Op::FunctionCall => module.functions.get(&first?).is_some_and(|callee| callee.must_inline),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
            !matches!(module.op_of(module.type_of(first?)), Op::TypeVector | Op::TypeVectorIdEXT)
        }
        _ => false,
    };
    if is_stored { Some(STORED) } else { module.id_operands(inst).find_map(|operand| root_problem(module, operand)) }
}

/// Whether a type is or holds a pointer that the module's capabilities do not let it keep or choose.
fn holds_logical_pointer(module: &Module, ty: Value, known: &mut HashMap<Value, bool>) -> bool {
    let needs = |capability: Capability| !module.capabilities.contains(&(capability as u32));
    match (module.op_of(ty), known.get(&ty)) {
        (_, Some(&answer)) => answer,
        (Op::TypePointer, _) => match module.literal_at(ty, 0).and_then(StorageClass::from_u32) {
            Some(StorageClass::PhysicalStorageBuffer) => false,
            Some(StorageClass::Workgroup) => needs(Capability::VariablePointers),
            Some(StorageClass::StorageBuffer) => {
                needs(Capability::VariablePointers) && needs(Capability::VariablePointersStorageBuffer)
            }
            _ => true,
        },
        (Op::TypeStruct | Op::TypeArray, _) => {
            let answer = module.id_operands(ty).any(|part| holds_logical_pointer(module, part, known));
            *known.entry(ty).or_insert(answer)
        }
        _ => false,
    }
}

fn pointer_problem(module: &Module, inst: Value, known: &mut HashMap<Value, bool>) -> Option<Problem> {
    let mut holds = |ty| holds_logical_pointer(module, ty, known);
    let is_faulty = match module.op_of(inst) {
        Op::Variable => holds(module.pointee(inst)),
        Op::Store => holds(module.type_of(module.id_at(inst, 1)?)),
        Op::Load | Op::Phi | Op::Select | Op::CompositeConstruct | Op::CompositeInsert | Op::CompositeExtract => {
            holds(module.type_of(inst))
        }
        Op::FunctionCall => {
            let is_derived = |&value: &Value| !matches!(module.op_of(value), Op::Variable | Op::FunctionParameter);
            module.id_operands(inst).skip(1).filter(is_derived).chain([inst]).any(|value| holds(module.type_of(value)))
        }
        _ => false,
    };
    is_faulty.then_some(VARIABLE_POINTER)
}

fn root_problem(module: &Module, handle: Value) -> Option<Problem> {
    match module.op_of(handle) {
        _ if !module.holds_resource(handle) => None,
        Op::Undef | Op::ConstantNull => Some(UNASSIGNED),
        op if Module::groups_resources(op) => Some(AMBIGUOUS),
        _ if module.has(handle, InstFlags::FLOATING) => {
            module.id_operands(handle).find_map(|part| root_problem(module, part))
        }
        _ => None,
    }
}

fn legalize_offset(module: &mut Module, inst: Value) -> Option<Problem> {
    let position = module.image_operands_position(inst)?;
    let mask = ImageOperands::from_bits_retain(module.literal_at(inst, position)?);
    if !mask.contains(ImageOperands::OFFSET) {
        return None;
    }
    let before = (mask & (ImageOperands::BIAS | ImageOperands::LOD)).bits().count_ones()
        + 2 * u32::from(mask.contains(ImageOperands::GRAD));
    if !module.is_any_constant(module.id_at(inst, position + 1 + before as usize)?) {
        let is_gather = matches!(
            module.op_of(inst),
            Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather
        );
        return (!is_gather && module.constant_offsets_only).then_some(VARIABLE_OFFSET);
    }
    let mut operands = Operands::from_slice(module.operands(inst));
    operands[position] = ((mask - ImageOperands::OFFSET) | ImageOperands::CONST_OFFSET).bits().into();
    module.set_operands(inst, &operands);
    None
}

/// An interpolation may be given a value in place of a pointer; that value must be read from an input.
fn legalize_input(module: &mut Module, inst: Value) -> Option<Problem> {
    module.glsl_op(inst).filter(|&op| Module::is_interpolation(op))?;
    let interpolant = module.id_at(inst, 2)?;
    if module.storage_class(interpolant) == Some(StorageClass::Input) {
        return None;
    }
    let Some(pointer) = input_pointer(module, interpolant) else { return Some(NOT_AN_INPUT) };
    let mut operands = Operands::from_slice(module.operands(inst));
    operands[2] = pointer.into();
    module.set_operands(inst, &operands);
    None
}

fn input_pointer(module: &mut Module, value: Value) -> Option<Value> {
    let source = module.id_at(value, 0)?;
    match module.op_of(value) {
        Op::Load => Some(source).filter(|&pointer| module.storage_class(pointer) == Some(StorageClass::Input)),
        Op::CompositeExtract => {
            let mut operands = Operands::from_slice(module.operands(value));
            for operand in &mut operands {
                *operand =
                    operand.literal().map(|index| module.uint(index)).or_else(|| input_pointer(module, source))?.into();
            }
            let ty = module.pointer_type(StorageClass::Input as u32, module.type_of(value));
            Some(module.intern(Op::AccessChain.into(), Some(ty), &operands, InstFlags::FLOATING))
        }
        _ => None,
    }
}
