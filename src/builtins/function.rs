//! What the tables say about a function: its signatures, its checks and how it becomes SPIR-V.

use super::gate::Gate;
use super::pattern::{Element, Pattern, Words};
use super::table::{FUNCTIONS, GATES, OPERANDS, PARAMETERS, ROWS, Run};
use crate::types::{Precision, Scalar};

pub struct Function {
    pub name: Run,
    /// Empty for a function that the tree text shows as a call.
    pub tree: Run,
    pub recipe: Recipe,
    /// For floats, signed integers, unsigned integers and booleans.
    pub opcodes: [u16; 4],
    pub operands: Run,
    pub traits: Traits,
    pub check: Check,
    pub rows: Run,
}

pub struct Row {
    pub gate: u16,
    /// The scalars that `T` may be.
    pub scalars: u32,
    pub parameters: Run,
    pub result: Pattern,
}

/// A parameter as the table declares it.
pub struct Formal {
    pub role: Role,
    pub(super) pattern: Pattern,
}

impl Formal {
    pub fn is(&self, words: Words) -> bool {
        self.pattern.words.intersects(words)
    }

    /// Whether it is one that only some shapes of image take.
    pub(super) fn is_conditional(&self) -> bool {
        matches!(self.role, Role::Compare | Role::Sample)
    }

    pub(super) fn is_rest(&self) -> bool {
        matches!(self.pattern.element, Element::Rest)
    }
}

/// How a call becomes SPIR-V. Most take the opcodes and operands that the table lists.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Recipe {
    /// One instruction.
    Core,
    /// One instruction of `GLSL.std.450`, or of one of AMD's sets.
    Glsl,
    AmdBallot,
    AmdGcn,
    AmdMinMax,
    AmdVertex,
    /// As `Core` and `Glsl`, for operations that Vulkan has only for 32 bits.
    Bits,
    GlslBits,
    Derivative,
    /// As `Core`, with the subgroup scope first.
    Subgroup,
    Ballot,
    IntegerDot,
    BitcastExtract,
    SaturatedConvert,
    Sample,
    Gather,
    Fetch,
    FragmentFetch,
    Footprint,
    Query,
    Read,
    Write,
    Atomic,
    Barrier,
    EmitMeshTasks,
    DebugPrintf,
    Abort,
    /// As `Core`, followed by the memory operands of its `Buffer` or `Array`.
    Load,
    Store,
    MatrixCoordinate,
    MatrixMulAdd,
    /// A change of a matrix's use, decorated as a transposition.
    MatrixTranspose,
    TensorLoad,
    TensorStore,
    /// An instruction without operands: the arguments only make its type.
    Create,
    VectorMultiply,
    TensorRead,
    TensorWrite,
    /// Has no form in SPIR-V.
    Unsupported,
}

/// A rule about calls, beyond those that the parameters' roles and words imply.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Check {
    None,
    Barrier,
    BeginInterlock,
    EndInterlock,
    Subgroup,
    MeshOutputs,
    SaturatedConvert,
    VectorProduct,
    MatrixMulAdd,
    MatrixTranspose,
    MatrixReduce,
    PerElement,
    TensorAddressing,
    CreateTensorLayout,
    CreateTensorView,
    PerDimension,
    ArrayBitcast,
    SubArray,
    MatrixArray,
    OuterProduct,
    TensorAccess,
    TensorSize,
}

/// What a parameter is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Value,
    /// Passed by address.
    Pointer,
    /// A constant that becomes a literal operand.
    Literal,
    /// Receives the instruction's result, or the texel of a sparse one.
    Result,
    /// Receives the second member of a result that is a pair.
    Second,
    /// A fragment shader's input, passed by address.
    Interpolant,
    /// The target of an atomic operation.
    Memory,
    Scope,
    StorageSemantics,
    Semantics,
    /// An invocation's index, which is constant before SPIR-V 1.5.
    Lane,
    Cluster,
    Coordinate,
    Projective,
    /// Present only for a shadow sampler whose coordinate does not hold the reference.
    Compare,
    /// Present only for a multisampled image.
    Sample,
    Bias,
    Lod,
    MinLod,
    Dx,
    Dy,
    Offset,
    Offsets,
    Component,
    /// Samplers that need a decoration for Qualcomm's image processing.
    Weights,
    Block,
    Window,
    /// The location of a variable of that kind; the checker puts the variable in its place.
    Payload,
    CallableData,
    Attributes,
    /// A boolean that chooses a ray query's intersection.
    Committed,
    /// Follows the other operands in the instruction.
    Hint,
    /// An array whose `Element` is passed by address.
    Buffer,
    Element,
    /// An array that is passed by address.
    Array,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Argument(u8),
    /// The id of an unsigned constant.
    Number(u16),
    Literal(u16),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct Traits: u8 {
        /// Scalar arguments are widened to the result's size.
        const WIDEN = 1 << 0;
        /// The instruction is applied to each component or column.
        const EACH = 1 << 1;
        /// Also takes cooperative vectors.
        const COOPVEC = 1 << 2;
        /// A call with constant arguments becomes a constant wherever it stands.
        const FOLD = 1 << 3;
    }
}

/// A row of the table of built-in functions. The types of a call's arguments say which overload it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FunctionId {
    pub(super) function: u16,
    pub(super) row: u16,
}

impl FunctionId {
    pub(super) fn function(self) -> &'static Function {
        &FUNCTIONS[usize::from(self.function)]
    }

    pub(super) fn row(self) -> &'static Row {
        &ROWS[usize::from(self.row)]
    }

    pub(super) fn declared(self) -> &'static [Formal] {
        &PARAMETERS[self.row().parameters.range()]
    }

    pub fn name(self) -> &'static str {
        self.function().name.text()
    }

    /// The operation's name in the tree text. `None` prints as a call.
    pub fn tree_name(self) -> Option<&'static str> {
        Some(self.function().tree.text()).filter(|name| !name.is_empty())
    }

    pub fn gate(self) -> &'static Gate {
        &GATES[usize::from(self.row().gate)]
    }

    pub fn recipe(self) -> Recipe {
        self.function().recipe
    }

    pub fn check(self) -> Check {
        self.function().check
    }

    pub fn has(self, traits: Traits) -> bool {
        self.function().traits.contains(traits)
    }

    /// The instruction for operands of `scalar`.
    pub fn opcode(self, scalar: Option<Scalar>) -> u32 {
        let index = match scalar {
            Some(Scalar::Bool) => 3,
            Some(scalar) if scalar.is_integer() => 1 + usize::from(scalar.is_unsigned_integer()),
            _ => 0,
        };
        self.function().opcodes[index].into()
    }

    /// The instruction's operands. Where there are none, they are the arguments in order.
    pub fn operands(self) -> &'static [Operand] {
        &OPERANDS[self.function().operands.range()]
    }

    /// The parameter for each of a call's `count` arguments.
    pub fn formals(self, count: usize) -> impl Iterator<Item = &'static Formal> + Clone {
        let declared = self.declared();
        let present = declared.iter().filter(move |formal| count >= declared.len() || !formal.is_conditional());
        present.chain(declared.last().into_iter().cycle()).take(count)
    }

    /// The position of the argument with `role`, among `count`.
    pub fn position(self, role: Role, count: usize) -> Option<usize> {
        self.formals(count).position(|formal| formal.role == role)
    }

    /// The precision at which the operation runs, given that of each argument, where precision counts.
    pub fn operation_precision(self, arguments: impl ExactSizeIterator<Item = Precision>) -> Precision {
        let counted = self.formals(arguments.len()).zip(arguments).filter(|(formal, _)| !formal.is(Words::ASIDE));
        counted.map(|(formal, argument)| formal.pattern.precision.max(argument)).max().unwrap_or_default()
    }
}
