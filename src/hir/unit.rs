//! Variables, functions, and the translation unit that lists them.

use super::{ExprId, FunctionId, Modes, StmtId, VariableId};
use crate::base::{IndexMap, Name};
use crate::source::Span;
use crate::target::{ExtensionSet, Language, Stage, Version};
use crate::types::{Flags, Precision, Qualifiers, TypeId};

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for a block without an instance name and for an unnamed parameter.
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    /// The value of a `Storage::Const` variable (the default, with a `constant_id`), or a uniform's default.
    /// Other initializers are in `Declare` statements.
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// Tells overloads apart, and matches a prototype with its body in another unit: `f(vf4;i1;`.
    pub signature: Name,
    pub span: Span,
    pub result: TypeId,
    pub result_precision: Precision,
    /// The other qualifiers of the result, such as `precise`.
    pub result_flags: Flags,
    /// Their storage is `ParamIn`, `ParamOut` or `ParamInOut`.
    pub parameters: Vec<VariableId>,
    pub body: Option<StmtId>,
    pub control: spirv::FunctionControl,
    /// Visible to a SPIR-V linker.
    pub exported: bool,
}

/// One source file after checking, or all the files of a stage after linking.
#[derive(Clone, Debug)]
pub struct Unit {
    pub language: Language,
    pub version: Version,
    /// The extensions that the source asked for.
    pub extensions: ExtensionSet,
    /// In source order.
    pub items: Vec<Item>,
    /// Every global variable, in the order of declaration; built-in ones once they are used or redeclared.
    pub globals: Vec<VariableId>,
    /// Exactly one, except in an HLSL library.
    pub entry_points: Vec<EntryPoint>,
    pub requirements: Requirements,
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A function with a body.
    Function(FunctionId),
    /// Initializes globals. These statements run in order before the entry point's body.
    Initialize(StmtId),
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub stage: Stage,
    /// Its name in the module.
    pub name: Name,
    /// Takes and returns nothing. `None` in a unit that lacks it.
    pub function: Option<FunctionId>,
    pub modes: Modes,
    /// Inputs and outputs that belong to the interface even if no code names them.
    pub interface: Vec<VariableId>,
}

/// What a unit asks of its module beyond what the code implies.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<Name>,
    pub vulkan_memory_model: bool,
    /// Storage blocks use the `StorageBuffer` class even before SPIR-V 1.3.
    pub storage_buffer_class: bool,
    pub variable_pointers: bool,
    /// The source spells out SPIR-V, for whose types its author vouches.
    pub inline_spirv: bool,
    pub replicated_composites: bool,
    /// Resources may be held in locals, structures and results, so the passes must resolve them.
    pub legalize: bool,
    /// `Halt::Discard` demotes even before SPIR-V 1.6.
    pub discard_demotes: bool,
    /// A condition that decides a `precise` value is `precise` too.
    pub precise_conditions: bool,
    /// An assignment evaluates its value before its target.
    pub assigns_right_to_left: bool,
    /// An `out` or `inout` argument in workgroup memory is not copied, since a copy would race with other invocations.
    pub shared_by_reference: bool,
    /// An array of resources takes as many binding numbers as it has elements, in Vulkan too.
    pub binding_per_element: bool,
    /// The combined samplers that become textures, each with its new sampler if it can be sampled.
    pub split_samplers: IndexMap<VariableId, Option<VariableId>>,
}
