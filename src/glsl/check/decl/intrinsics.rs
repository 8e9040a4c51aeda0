//! `GL_EXT_spirv_intrinsics`: instructions, types, decorations and modes that the shader spells out.

use super::qualifiers::Written;
use crate::base::Name;
use crate::consts::to_bits;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::folding::fold_calls_in;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::functions::Functions;
use crate::glsl::check::state::symbols::Symbol;
use crate::glsl::syntax as ast;
use crate::hir::{ExecutionMode, ExprId, ExprKind, FunctionId, Opcode, Operand};
use crate::source::Span;
use crate::types::{Decoration, DecorationOperands, Flags, SpirvType, Storage, TypeId, TypeOperand};
use ast::{SpirvArguments, SpirvOperand, SpirvQualifier};

/// The `name = value` arguments of a qualifier or type.
#[derive(Clone, Default)]
pub struct Instruction {
    id: Option<u32>,
    set: Option<Name>,
    extensions: Vec<Name>,
    capabilities: Vec<u32>,
}

impl Checker<'_> {
    fn named_arguments(&mut self, arguments: &SpirvArguments) -> Instruction {
        let (tree, mut named) = (self.tree, Instruction::default());
        for (at, &(name, values)) in arguments.named.iter().enumerate() {
            if arguments.named[..at].iter().rev().take(4).any(|(earlier, _)| earlier.name == name.name) {
                self.env.error(name.span, Code::BadIntrinsic, format!("`{}` is given twice", self.env.text(name.name)));
            }
            for &value in &tree[values] {
                match self.env.text(name.name) {
                    "extensions" => named.extensions.extend(self.string_argument(value)),
                    "capabilities" => named.capabilities.extend(self.literal_argument(value)),
                    "set" => named.set = self.string_argument(value),
                    "id" => named.id = self.literal_argument(value).first().copied(),
                    _ => drop(self.env.error(
                        name.span,
                        Code::BadIntrinsic,
                        "expected `extensions`, `capabilities`, `set` or `id`",
                    )),
                }
            }
        }
        named
    }

    fn string_argument(&mut self, value: ast::ExprId) -> Option<Name> {
        if let ast::ExprKind::String(text) = self.tree[value].kind {
            return Some(text);
        }
        self.env.error(self.tree[value].span, Code::BadIntrinsic, "expected a string");
        None
    }

    /// The words of a literal operand.
    fn literal_argument(&mut self, value: ast::ExprId) -> Vec<u32> {
        if let ast::ExprKind::String(text) = self.tree[value].kind {
            return crate::spv::string_words(self.env.text(text)).collect();
        }
        let value = self.expression(value);
        literal_words(self.env, value)
    }

    /// A constant, or a variable, as the id of an operand.
    fn id_argument(&mut self, value: ast::ExprId) -> ExprId {
        let checked = self.expression(value);
        let is_global = matches!(self.env.cx.exprs[checked].kind, ExprKind::Variable(id) if self.env.cx.variables[id].qualifiers.storage != Storage::Local);
        if !self.env.cx.is_constant_expression(checked) && !is_global && !self.env.cx.is_poisoned(checked) {
            self.env.error(
                self.tree[value].span,
                Code::NotConstant,
                "this operand must be a constant or a global variable",
            );
        }
        checked
    }

    pub(super) fn spirv_qualifier(
        &mut self,
        written: &mut Written,
        kind: SpirvQualifier,
        arguments: &SpirvArguments,
        span: Span,
    ) {
        let named = self.named_arguments(arguments);
        let operands: Vec<_> = arguments
            .operands
            .iter()
            .filter_map(|operand| if let SpirvOperand::Expr(value) = *operand { Some(value) } else { None })
            .collect();
        if kind == SpirvQualifier::Instruction {
            if named.id.is_none_or(|id| id > u16::MAX.into() && named.set.is_none()) || !arguments.operands.is_empty() {
                self.env.error(
                    span,
                    Code::BadIntrinsic,
                    "expected `spirv_instruction(id = N)`, perhaps with `set`, `extensions` and `capabilities`",
                );
            }
            written.instruction = Some(Box::new(named));
            return;
        }
        add_requirements(self.env, &named);
        let Some((&first, rest)) = operands.split_first().filter(|_| operands.len() == arguments.operands.len()) else {
            self.env.error(span, Code::BadIntrinsic, "expected a number, and then its operands");
            return;
        };
        let Some(&number) = self.literal_argument(first).first() else { return };
        let (mut literals, mut ids) = (Vec::new(), Vec::new());
        match kind {
            SpirvQualifier::DecorateString => {}
            SpirvQualifier::DecorateId | SpirvQualifier::ExecutionModeId => {
                ids.extend(rest.iter().map(|&value| self.id_argument(value)))
            }
            _ => literals.extend(rest.iter().flat_map(|&value| self.literal_argument(value))),
        }
        let operands = match kind {
            SpirvQualifier::StorageClass => return written.qualifiers.storage = Storage::Spirv(number),
            SpirvQualifier::ExecutionMode | SpirvQualifier::ExecutionModeId => {
                return self.modes.push(ExecutionMode { mode: number, literals, ids });
            }
            SpirvQualifier::DecorateId => DecorationOperands::Ids(ids),
            SpirvQualifier::DecorateString => {
                DecorationOperands::Strings(rest.iter().filter_map(|&value| self.string_argument(value)).collect())
            }
            _ if number == spirv::Decoration::BuiltIn as u32
                && let Some(builtin) = literals.first().copied().and_then(spirv::BuiltIn::from_u32) =>
            {
                return written.qualifiers.builtin = Some(builtin);
            }
            _ => DecorationOperands::Literals(literals),
        };
        written.qualifiers.layout_mut().decorations.push(Decoration { number, operands });
    }

    pub(super) fn spirv_type(&mut self, arguments: &SpirvArguments, span: Span) -> TypeId {
        let named = self.named_arguments(arguments);
        add_requirements(self.env, &named);
        let mut operands = Vec::new();
        for &operand in &arguments.operands {
            match operand {
                SpirvOperand::Type(ty) => operands.push(TypeOperand::Type(self.resolve_type(ty))),
                SpirvOperand::Id(value) => operands.push(TypeOperand::Constant(self.id_argument(value))),
                SpirvOperand::Expr(value) => match self.tree[value].kind {
                    ast::ExprKind::Name(name) if let Some(&Symbol::Type(ty)) = self.symbols.get(name) => {
                        operands.push(TypeOperand::Type(ty))
                    }
                    _ => {
                        let checked = self.expression(value);
                        if self.env.cx.is_specialized(checked) {
                            operands.push(TypeOperand::Constant(checked));
                        } else {
                            operands.extend(literal_words(self.env, checked).into_iter().map(TypeOperand::Literal));
                        }
                    }
                },
            }
        }
        let Some(opcode) = named.id.filter(|&id| id <= u16::MAX.into()) else {
            self.env.error(span, Code::BadIntrinsic, "`spirv_type` needs the `id` of an instruction");
            return TypeId::ERROR;
        };
        self.env.cx.types.spirv_type(SpirvType { opcode, operands, size_and_alignment: None })
    }
}

fn add_requirements(env: &mut Env, named: &Instruction) {
    let requirements = &mut env.requirements;
    requirements.inline_spirv = true;
    for &capability in &named.capabilities {
        if !requirements.capabilities.contains(&capability) {
            requirements.capabilities.push(capability);
        }
    }
    for &extension in &named.extensions {
        if !requirements.extensions.contains(&extension) {
            requirements.extensions.push(extension);
        }
    }
}

fn literal_words(env: &mut Env, value: ExprId) -> Vec<u32> {
    fold_calls_in(env.cx, value);
    if let ExprKind::String(text) = env.cx.exprs[value].kind {
        return crate::spv::string_words(env.text(text)).collect();
    }
    let (Some(values), Some(scalar)) = (env.cx.constant_values(value), env.cx.scalar_of(value)) else {
        let poisoned = env.cx.is_poisoned(value);
        env.error(env.cx.exprs[value].span, Code::NotConstant, "a literal operand must be a constant")
            .follow_on(poisoned);
        return Vec::new();
    };
    let words = |bits: u64| [bits as u32, (bits >> 32) as u32].into_iter().take(scalar.bits().div_ceil(32) as usize);
    values.iter().flat_map(|&value| words(to_bits(value, scalar))).collect()
}

/// The instruction for a call, if the function is a `spirv_instruction`.
pub fn spirv_instruction_call(
    env: &mut Env,
    functions: &Functions,
    function: FunctionId,
    arguments: &[ExprId],
    span: Span,
) -> Option<ExprId> {
    let named = functions.instruction(function)?.clone();
    add_requirements(env, &named);
    let mut operands = Vec::new();
    for (parameter, &argument) in env.cx.functions[function].parameters.clone().into_iter().zip(arguments) {
        let flags = env.cx.variables[parameter].qualifiers.flags;
        if flags.contains(Flags::LITERAL) {
            operands.extend(literal_words(env, argument).into_iter().map(Operand::Literal));
        } else {
            operands.push(if flags.contains(Flags::BY_REFERENCE) {
                Operand::Pointer(argument)
            } else {
                Operand::Value(argument)
            });
        }
    }
    let number = named.id.unwrap_or(0);
    let opcode = match named.set {
        None => Opcode::Core(number),
        Some(set) if env.text(set) == "GLSL.std.450" => Opcode::Glsl(number),
        Some(set) => Opcode::Extended { set, number },
    };
    let (result, precision) = (env.cx.functions[function].result, env.cx.functions[function].result_precision);
    let call = env.cx.instruction(opcode, operands, result, span);
    env.cx.exprs[call].precision = precision;
    Some(call)
}
