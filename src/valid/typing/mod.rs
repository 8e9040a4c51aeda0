//! Checks the types of an instruction's result and operands. A mismatch is a fault of the compiler.

mod composites;
mod images;
mod memory;
mod numeric;

pub use numeric::{Class, Numeric};

use spirv::{Kind, Op, Quantity};

use crate::ir::{Function, Module, Operand, Value};
use crate::spv::opcodes::{self, Shape, Traits, Typing};

/// What is wrong, as the end of a sentence that begins with the opcode.
pub type Typed = Result<(), &'static str>;

const RESULT: &str = "has the wrong result type";
const OPERAND: &str = "has an operand of the wrong type";
const OPERAND_LIST: &str = "has the wrong number or kinds of operands";

fn require(holds: bool, problem: &'static str) -> Typed {
    if holds { Ok(()) } else { Err(problem) }
}

/// An instruction, or the operation inside an `OpSpecConstantOp` or `OpExtInst`.
#[derive(Clone, Copy)]
struct Operation<'a> {
    module: &'a Module,
    op: Op,
    result: Option<Value>,
    operands: &'a [Operand],
}

/// `function` is the one that the instruction stands in.
pub fn check(module: &Module, value: Value, function: Option<&Function>) -> Typed {
    let inst = &module[value];
    let operation = Operation { module, op: inst.op(), result: inst.ty, operands: module.operands(value) };
    match operation.op {
        Op::Nop => Err("is not in the grammar"),
        Op::Return => require(function.is_some_and(|function| function.result == Value::VOID), "lacks a value"),
        Op::ReturnValue => require(function.map(|function| function.result) == Some(operation.type_at(0)?), OPERAND),
        Op::ExtInst => match module.glsl_op(value) {
            Some(op) => Operation { operands: &operation.operands[2..], ..operation }.check(opcodes::glsl_typing(op)),
            None => operation.check(Typing::Grammar),
        },
        op if opcodes::has(op, Traits::TEXELS) => operation.grammar().and_then(|()| images::access(&operation, value)),
        op => operation.check(opcodes::row(op).typing),
    }
}

/// Whether a value can decide a branch (`Shape::Bool`) or a switch (`Shape::Int`).
pub fn has_shape(module: &Module, value: Value, shape: Shape) -> bool {
    let operation = Operation { module, op: Op::Nop, result: None, operands: &[] };
    module[value].ty.is_some_and(|ty| operation.fits(ty, shape))
}

impl Operation<'_> {
    fn check(&self, typing: Typing) -> Typed {
        match typing {
            Typing::Signature(result, operands) => self.signature(result, operands),
            Typing::Relation => self.relation(),
            Typing::Grammar => self.grammar().and_then(|()| composites::declared_type(self)),
        }
    }

    fn result(&self) -> Result<Value, &'static str> {
        self.result.ok_or(RESULT)
    }

    fn id_at(&self, index: usize) -> Result<Value, &'static str> {
        if let Some(&Operand::Id(value)) = self.operands.get(index) { Ok(value) } else { Err(OPERAND_LIST) }
    }

    fn type_at(&self, index: usize) -> Result<Value, &'static str> {
        self.module[self.id_at(index)?].ty.ok_or(OPERAND)
    }

    /// The types of exactly `N` operands.
    fn types<const N: usize>(&self) -> Result<[Value; N], &'static str> {
        require(self.operands.len() == N, OPERAND_LIST)?;
        let mut types = [Value::VOID; N];
        for (index, ty) in types.iter_mut().enumerate() {
            *ty = self.type_at(index)?;
        }
        Ok(types)
    }

    fn numeric(&self, ty: Value) -> Result<Numeric, &'static str> {
        Numeric::of(self.module, ty).ok_or(OPERAND)
    }

    fn signature(&self, result: Shape, shapes: &[Shape]) -> Typed {
        require(self.result.map_or(result == Shape::Nothing, |ty| self.fits(ty, result)), RESULT)?;
        for (index, &shape) in shapes.iter().enumerate() {
            match shape {
                Shape::More => return self.grammar(),
                Shape::Literal => require(matches!(self.operands.get(index), Some(Operand::Literal(_))), OPERAND_LIST)?,
                _ => require(self.fits(self.type_at(index)?, shape), OPERAND)?,
            }
        }
        require(self.operands.len() == shapes.len(), OPERAND_LIST)
    }

    #[inline]
    fn fits(&self, ty: Value, shape: Shape) -> bool {
        if shape == Shape::Same { self.result == Some(ty) } else { self.has_shape(ty, shape) }
    }

    fn has_shape(&self, ty: Value, shape: Shape) -> bool {
        let module = self.module;
        let pointee = || module.id_at(ty, 1).filter(|_| module.op_of(ty) == Op::TypePointer);
        match shape {
            Shape::First => self.type_at(0) == Ok(ty),
            Shape::Any => true,
            Shape::Bool => ty == Value::BOOL,
            Shape::Matrix => {
                matches!(module.op_of(ty), Op::TypeMatrix | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
            }
            Shape::Pointer => matches!(module.op_of(ty), Op::TypePointer | Op::TypeUntypedPointerKHR),
            Shape::RayQuery => pointee().is_some_and(|pointee| module.op_of(pointee) == Op::TypeRayQueryKHR),
            Shape::AccelerationStructure => module.op_of(ty) == Op::TypeAccelerationStructureKHR,
            Shape::Component => self.result.is_some_and(|result| numeric::component(module, result) == ty),
            Shape::OfResult => self.result == Some(numeric::component(module, ty)),
            _ => Numeric::of(module, ty).is_some_and(|numeric| self.fits_numeric(numeric, shape)),
        }
    }

    fn fits_numeric(&self, it: Numeric, shape: Shape) -> bool {
        let result = || Numeric::of(self.module, self.result?);
        let is_as_many = || result().is_some_and(|result| result.count == it.count);
        let is_like =
            |other: Option<Numeric>| other.is_some_and(|other| (other.count, other.bits) == (it.count, it.bits));
        match shape {
            Shape::Plain => true,
            Shape::Bools => it.class == Class::Bool,
            Shape::Int => it.is_integer() && it.is_scalar(),
            Shape::Ints => it.is_integer(),
            Shape::Unsigneds => it.class == Class::Unsigned,
            Shape::Floats => it.has_float_arithmetic(),
            Shape::AnyFloats => it.is_float(),
            Shape::ShortFloats => it.has_float_arithmetic() && it.bits <= 32,
            Shape::I32(count) => it.is_integer() && it.is(32, count),
            Shape::F32(count) => it.is_float() && it.is(32, count),
            Shape::F64 => it.is_float() && it.is(64, 1),
            Shape::AsManyInts => it.is_integer() && is_as_many(),
            Shape::AsManyFloats => it.has_float_arithmetic() && is_as_many(),
            Shape::AsManyOfAnyFloats => it.is_float() && is_as_many(),
            Shape::IntsLikeResult => it.is_integer() && is_like(result()),
            Shape::IntsLikeFirst => {
                it.is_integer() && is_like(self.type_at(0).ok().and_then(|first| Numeric::of(self.module, first)))
            }
            _ => false,
        }
    }

    fn relation(&self) -> Typed {
        use Op::*;
        match self.op {
            Load | Store => memory::load_or_store(self),
            AccessChain => memory::access_chain(self),
            ArrayLength => memory::array_length(self),
            Variable => memory::variable(self),
            FunctionCall => memory::call(self),
            Phi => (0..self.operands.len())
                .step_by(2)
                .try_for_each(|at| require(self.type_at(at).ok() == self.result, OPERAND)),
            Select => composites::select(self),
            VectorShuffle => composites::shuffle(self),
            CompositeExtract | CompositeInsert => composites::extract_or_insert(self),
            CompositeConstruct | ConstantComposite | SpecConstantComposite => composites::construct(self),
            CompositeConstructReplicateEXT => {
                require(self.types()? == [self.module.part_type(self.result()?, 0)], OPERAND)
            }
            CopyLogical => composites::copy_logical(self),
            Constant | SpecConstant => numeric::constant(self),
            SpecConstantOp => self.specialized(),
            UConvert | SConvert | FConvert => numeric::change_width(self),
            Bitcast => numeric::bitcast(self),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => numeric::extended_arithmetic(self),
            Transpose | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix | OuterProduct | Dot => {
                numeric::linear_algebra(self)
            }
            SampledImage | Image | ImageTexelPointer => images::handle(self),
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples | ImageQueryLod => {
                self.grammar().and_then(|()| images::query(self))
            }
            op if opcodes::has(op, Traits::ATOMIC) => self.grammar().and_then(|()| memory::atomic(self)),
            _ => Err("has no type rule"),
        }
    }

    fn specialized(&self) -> Typed {
        let [Operand::Literal(number), ref operands @ ..] = *self.operands else { return Err(OPERAND_LIST) };
        let op = Op::from_u32(number)
            .filter(|&op| opcodes::has(op, Traits::SPECIALIZABLE) || op == Op::CooperativeMatrixLengthKHR);
        let op = op.ok_or("has an operation that cannot be specialized")?;
        Operation { op, operands, ..*self }.check(opcodes::row(op).typing)
    }

    /// Checks that ids and literals stand where the grammar has them.
    fn grammar(&self) -> Typed {
        let (entry, mut rest) = (self.op.entry(), self.operands);
        require(entry.has_result_type() == self.result.is_some() || self.op == Op::ExtInst, RESULT)?;
        take_operands(entry.operands(), &mut rest)?;
        require(rest.is_empty(), OPERAND_LIST)
    }
}

/// Whether `operands` are those that an enumerant, such as a decoration or an execution mode, takes.
pub fn are_parameters(entry: spirv::Entry, mut operands: &[Operand]) -> bool {
    take_operands(entry.operands(), &mut operands).is_ok() && operands.is_empty()
}

fn take_operands(expected: &[spirv::Operand], rest: &mut &[Operand]) -> Typed {
    for operand in expected {
        match operand.quantity {
            Quantity::Optional if rest.is_empty() => {}
            Quantity::Optional | Quantity::One => take_operand(operand.kind, rest)?,
            Quantity::Any => {
                while !rest.is_empty() {
                    take_operand(operand.kind, rest)?;
                }
            }
        }
    }
    Ok(())
}

fn take_operand(kind: Kind, rest: &mut &[Operand]) -> Typed {
    let is_id = matches!(kind, Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics);
    let word = match rest.split_off_first() {
        Some(Operand::Id(_)) if is_id => return Ok(()),
        Some(&Operand::Literal(word)) if !is_id => word,
        _ => return Err(OPERAND_LIST),
    };
    let mut parameters = |value| take_operands(kind.entry(value).ok_or("has an unknown enumerant")?.operands(), rest);
    match kind {
        // The word that holds the terminating zero has a zero at its top.
        Kind::LiteralString if word >> 24 != 0 => {
            let last = rest.iter().position(|operand| operand.literal().is_some_and(|word| word >> 24 == 0));
            *rest = &rest[last.ok_or(OPERAND_LIST)? + 1..];
            Ok(())
        }
        _ if kind.is_mask() => crate::spv::bits(word).try_for_each(parameters),
        _ if kind.is_enumerated() => parameters(word),
        _ => Ok(()),
    }
}
