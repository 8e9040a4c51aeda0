//! Appends instructions and constructs to a function's body.

use std::ops::{Deref, DerefMut};

use spirv::{GlslStd450Op, Op, StorageClass};

use super::{Block, DebugScope, Exit, If, Inst, InstFlags, Loop, Module, Node, Opcode, Operand, Operands, Value, ids};
use crate::source::Span;
use crate::spv::opcodes::{self, Effect, Traits};

#[derive(Debug)]
pub struct Builder {
    module: Module,
    current: OpenBlock,
    /// The variables of the function being built.
    pub locals: Vec<Value>,
    /// Given to each new instruction.
    pub span: Span,
    pub scope: Option<DebugScope>,
    /// Given to each new instruction that they suit.
    pub flags: InstFlags,
    /// Operations on constants become specialization constants where SPIR-V allows it.
    pub specializing: bool,
}

/// A block under construction.
#[derive(Debug, Default)]
pub struct OpenBlock {
    nodes: Vec<Node>,
    exit: Option<Exit>,
    depth: usize,
}

impl Builder {
    pub fn new(module: Module) -> Self {
        let (span, scope, flags) = (Span::NONE, None, InstFlags::empty());
        Self { module, current: OpenBlock::default(), locals: Vec::new(), span, scope, flags, specializing: false }
    }

    pub fn finish(self) -> Module {
        self.module
    }

    /// Gives new instructions the span and the scope of `inst`.
    #[inline]
    pub fn locate_as(&mut self, inst: Value) {
        (self.span, self.scope) = (self[inst].span, self[inst].scope);
    }

    /// Starts a nested block. Hand the result to [`Self::close`].
    pub fn open(&mut self) -> OpenBlock {
        let inner = OpenBlock { depth: self.depth() + 1, ..OpenBlock::default() };
        std::mem::replace(&mut self.current, inner)
    }

    /// How many blocks are open.
    pub fn depth(&self) -> usize {
        self.current.depth
    }

    /// Takes a block's nodes, for a pass that appends about as many.
    pub fn take_nodes(&mut self, block: &mut Block) -> Vec<Node> {
        self.expect_nodes(block.nodes.len());
        std::mem::take(&mut block.nodes)
    }

    pub fn expect_nodes(&mut self, count: usize) {
        self.current.nodes.reserve(count);
    }

    pub fn close(&mut self, outer: OpenBlock) -> Block {
        let OpenBlock { nodes, exit, .. } = std::mem::replace(&mut self.current, outer);
        Block { nodes, exit: exit.unwrap_or(Exit::Next), edge: self.module.new_edge() }
    }

    /// As [`Self::close`], for a pass that gives the block its exit and its edge itself.
    pub fn close_nodes(&mut self, outer: OpenBlock) -> Vec<Node> {
        std::mem::replace(&mut self.current, outer).nodes
    }

    /// As [`Self::push`], for a pass that knows itself where control can get.
    #[inline]
    pub fn append(&mut self, node: Node) {
        self.current.nodes.push(node);
    }

    pub fn empty_block(&mut self, exit: Exit) -> Block {
        Block { nodes: Vec::new(), exit, edge: self.module.new_edge() }
    }

    /// Whether control can get here. Whatever is appended where it cannot is dropped.
    pub fn is_reachable(&self) -> bool {
        self.current.exit.is_none()
    }

    pub fn exit(&mut self, exit: Exit) {
        self.current.exit.get_or_insert(exit);
    }

    pub fn push(&mut self, node: Node) {
        if self.is_reachable() {
            if !node.completes() {
                self.exit(Exit::Unreachable);
            }
            self.current.nodes.push(node);
        }
    }

    pub fn push_if(&mut self, condition: Value, accept: Block, reject: Block) {
        let (control, span, scope) = (spirv::SelectionControl::NONE, self.span, self.scope);
        self.push(Node::If(Box::new(If { condition, accept, reject, control, span, scope })));
    }

    /// A loop that never repeats, for a body that leaves early.
    pub fn loop_once(&mut self, body: Block) -> Loop {
        Loop {
            entry: self.module.new_edge(),
            phis: Vec::new(),
            body,
            continuing: self.empty_block(Exit::Unreachable),
            repeat_if: None,
            control: spirv::LoopControl::NONE,
            control_parameters: Vec::new(),
            span: self.span,
            scope: self.scope,
        }
    }

    pub fn local(&mut self, ty: Value) -> Value {
        let class = StorageClass::Function as u32;
        let pointer = self.pointer_type(class, ty);
        let variable = self.create(Op::Variable.into(), Some(pointer), &[class.into()], InstFlags::empty());
        self.module[variable].span = self.span;
        self.module.needs_legalizing |= self.has(ty, InstFlags::RESOURCE);
        self.locals.push(variable);
        variable
    }

    /// Says of a new variable that holds device addresses that they may alias, since SPIR-V wants to be told.
    pub fn allow_aliasing(&mut self, variable: Value) {
        let held = self.innermost(self.pointee(variable));
        if self.op_of(held) == Op::TypePointer
            && self.literal_at(held, 0) == Some(StorageClass::PhysicalStorageBuffer as u32)
        {
            self.decorate(variable, spirv::Decoration::AliasedPointer, &[]);
        }
    }

    /// An instruction with a result.
    pub fn op(&mut self, opcode: impl Into<Opcode>, ty: Value, operands: &[Operand]) -> Value {
        self.add(opcode.into(), Some(ty), operands)
    }

    /// An instruction without a result.
    pub fn effect_op(&mut self, opcode: impl Into<Opcode>, operands: &[Operand]) -> Value {
        self.add(opcode.into(), None, operands)
    }

    pub fn unary(&mut self, op: Op, ty: Value, operand: Value) -> Value {
        self.op(op, ty, &[operand.into()])
    }

    pub fn binary(&mut self, op: Op, ty: Value, left: Value, right: Value) -> Value {
        self.op(op, ty, &[left.into(), right.into()])
    }

    pub fn glsl(&mut self, op: GlslStd450Op, ty: Value, arguments: &[Value]) -> Value {
        self.extended(GlslStd450Op::SET, op as u32, ty, &ids(arguments))
    }

    pub fn extended(&mut self, set: &str, number: u32, ty: Value, arguments: &[Operand]) -> Value {
        let mut operands = Operands::from_slice(&[self.instruction_set(set).into(), number.into()]);
        operands.extend_from_slice(arguments);
        self.op(Op::ExtInst, ty, &operands)
    }

    /// Appends an instruction that ends no block.
    fn place(&mut self, opcode: Opcode, ty: Option<Value>, operands: &[Operand], flags: InstFlags) -> Value {
        let operands = self.module.operand_lists.add(operands.iter().copied());
        let value = self.module.insts.push(Inst { opcode, flags, ty, operands, span: self.span, scope: self.scope });
        if self.is_reachable() {
            self.current.nodes.push(Node::Inst(value));
        }
        value
    }

    pub fn add(&mut self, opcode: Opcode, ty: Option<Value>, operands: &[Operand]) -> Value {
        let op = opcode.known;
        if let (Op::SampledImage, &[Operand::Id(image), Operand::Id(sampler)]) = (op, operands)
            && let Some(combined) = self.shared_descriptor(image, sampler)
        {
            return combined;
        }
        let ty = ty.map(|ty| self.derived_type(op, operands).unwrap_or(ty));
        let flags = self.flags_for(ty);
        if let Some(ty) = ty {
            if self.specializing && opcodes::has(op, Traits::SPECIALIZABLE) && self.all_constants(operands) {
                let operands: Operands = [opcode.number().into()].into_iter().chain(operands.iter().copied()).collect();
                return self.global(Op::SpecConstantOp, ty, &operands);
            }
            if self.has(ty, InstFlags::RESOURCE) && Module::groups_resources(op) {
                self.module.needs_legalizing = true;
            } else if self.has(ty, InstFlags::RESOURCE) && self.can_float(op, operands) {
                return self.intern(opcode, Some(ty), operands, flags | InstFlags::FLOATING);
            }
        }
        if !opcodes::has(op, Traits::TERMINATOR) {
            return self.place(opcode, ty, operands, flags);
        }
        let value = self.create(opcode, ty, operands, flags);
        (self.module[value].span, self.module[value].scope) = (self.span, self.scope);
        self.exit(Exit::End(value));
        value
    }

    /// The type of a handle comes from the variable that it leads back to, which alone knows its format.
    fn derived_type(&mut self, op: Op, operands: &[Operand]) -> Option<Value> {
        if !matches!(op, Op::SampledImage | Op::Image) {
            return None;
        }
        let source = self.type_of(operands.first()?.id()?);
        Some(if op == Op::Image {
            self.part_type(source, 0)
        } else {
            self.intern_type(Op::TypeSampledImage, &[source.into()])
        })
    }

    fn all_constants(&self, operands: &[Operand]) -> bool {
        operands.iter().filter_map(|operand| operand.id()).all(|operand| self.is_any_constant(operand))
    }

    fn can_float(&self, op: Op, operands: &[Operand]) -> bool {
        match (op, operands) {
            (Op::Load, [Operand::Id(pointer), ..]) => self.holds_resource(*pointer),
            _ => opcodes::row(op).effect == Effect::Pure,
        }
    }

    fn flags_for(&self, ty: Option<Value>) -> InstFlags {
        let mut flags = self.flags;
        if flags.contains(InstFlags::RELAXED) && !ty.is_some_and(|ty| self.can_relax(ty)) {
            flags.remove(InstFlags::RELAXED);
        }
        flags
    }

    /// Whether `RelaxedPrecision` means anything for a value of this type.
    pub fn can_relax(&self, ty: Value) -> bool {
        use crate::types::Scalar::{F32, I32, U32};
        matches!(self.scalar_of(ty), Some(F32 | I32 | U32))
            || matches!(self.op_of(self.innermost(ty)), Op::TypeImage | Op::TypeSampledImage)
    }

    /// A copy of `value` that is stated to differ between invocations.
    pub fn nonuniform(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if ty == Value::VOID || self.has(value, InstFlags::NONUNIFORM | InstFlags::GLOBAL) {
            return value;
        }
        let outer = self.flags;
        self.flags |= InstFlags::NONUNIFORM;
        let copy = self.unary(Op::CopyObject, ty, value);
        self.flags = outer;
        copy
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.unary(Op::Load, self.pointee(pointer), pointer)
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.effect_op(Op::Store, &[pointer.into(), value.into()]);
    }

    /// A pointer to a part of what `base` points to. A structure's index must be a constant.
    pub fn access(&mut self, base: Value, indices: &[Value]) -> Value {
        let Some((class, pointee)) = self.pointer_parts(base).filter(|_| !indices.is_empty()) else { return base };
        let part = indices.iter().fold(pointee, |ty, &index| self.part_type(ty, self.constant_u32(index).unwrap_or(0)));
        let ty = self.pointer_type(class, part);
        let mut operands = Operands::new();
        operands.push(base.into());
        indices.iter().for_each(|&index| operands.push(index.into()));
        self.op(Op::AccessChain, ty, &operands)
    }

    /// A part of a composite, without an instruction where the composite was just made from its parts.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let whole = self.type_of(composite);
        let ty = self.part_type(whole, index);
        let has_parts = Some(self.operands(composite).len() as u32) == self.part_count(whole);
        match (self.op_of(composite), self.id_at(composite, index as usize)) {
            (Op::ConstantNull, _) => self.null(ty),
            (Op::Undef, _) => self.undefined(ty),
            (Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct, Some(part)) if has_parts => {
                part
            }
            (Op::Load, _) if self.has(composite, InstFlags::FLOATING) => {
                let index = self.uint(index);
                self.extract_dynamic(composite, index)
            }
            _ => self.op(Op::CompositeExtract, ty, &[composite.into(), index.into()]),
        }
    }

    /// A component of a vector, or an element of an array of resources.
    pub fn extract_dynamic(&mut self, composite: Value, index: Value) -> Value {
        if let (Op::Load, Some(pointer)) = (self.op_of(composite), self.id_at(composite, 0))
            && self.has(composite, InstFlags::FLOATING)
        {
            let element = self.access(pointer, &[index]);
            return self.load(element);
        }
        let count = self.part_count(self.type_of(composite));
        if let Some(index) = self.constant_u32(index).filter(|&index| Some(index) < count) {
            return self.extract(composite, index);
        }
        if self.op_of(composite) == Op::CompositeConstruct && self.holds_resource(composite) {
            let parts: super::Values = self.id_operands(composite).collect();
            if let Some(chosen) = self.choose(&parts, index) {
                return chosen;
            }
        }
        let ty = self.part_type(self.type_of(composite), 0);
        self.binary(Op::VectorExtractDynamic, ty, composite, index)
    }

    pub fn insert(&mut self, composite: Value, index: u32, part: Value) -> Value {
        self.op(Op::CompositeInsert, self.type_of(composite), &[part.into(), composite.into(), index.into()])
    }

    /// A composite of the given parts; a constant if they are. One part of the type itself is just that.
    pub fn construct(&mut self, ty: Value, parts: &[Value]) -> Value {
        if let [only] = *parts
            && self.type_of(only) == ty
        {
            return only;
        }
        let is_vector = matches!(self.op_of(ty), Op::TypeVector | Op::TypeVectorIdEXT);
        let one_for_each = !is_vector || self.part_count(ty) == Some(parts.len() as u32);
        if one_for_each && parts.iter().all(|&part| self.is_any_constant(part)) && !self.has(ty, InstFlags::RESOURCE) {
            let fixed = parts.iter().all(|&part| self.is_constant(part));
            return self.global(if fixed { Op::ConstantComposite } else { Op::SpecConstantComposite }, ty, &ids(parts));
        }
        self.op(Op::CompositeConstruct, ty, &ids(parts))
    }

    /// `value` in every component of `ty`; itself if it already has as many.
    pub fn splat(&mut self, ty: Value, value: Value) -> Value {
        if self.op_of(self.type_of(value)) == self.op_of(ty) {
            return value;
        }
        let component = self.type_of(value);
        let ty = self.with_component(ty, component);
        match (self.op_of(ty), self.part_count(ty)) {
            (_, Some(size)) if size <= 0xFFFF => self.construct(ty, &super::Values::from_elem(value, size as usize)),
            (Op::TypeVectorIdEXT, _) => self.replicate(ty, value),
            _ => self.construct(ty, &[value]),
        }
    }

    /// A composite with `value` as every part, by `SPV_EXT_replicated_composites`.
    pub fn replicate(&mut self, ty: Value, value: Value) -> Value {
        if self.is_constant(value) {
            self.global(Op::ConstantCompositeReplicateEXT, ty, &[value.into()])
        } else if self.is_any_constant(value) {
            self.global(Op::SpecConstantCompositeReplicateEXT, ty, &[value.into()])
        } else {
            self.unary(Op::CompositeConstructReplicateEXT, ty, value)
        }
    }

    /// The given components of a vector or scalar.
    pub fn shuffle(&mut self, vector: Value, components: &[u8]) -> Value {
        let whole = self.type_of(vector);
        let is_scalar = !matches!(self.op_of(whole), Op::TypeVector | Op::TypeVectorIdEXT);
        let component = if is_scalar { whole } else { self.part_type(whole, 0) };
        let ty = self.vector_type(component, components.len() as u32);
        match components {
            _ if is_scalar => self.splat(ty, vector),
            [only] => self.extract(vector, (*only).into()),
            _ if ty == whole && components.iter().copied().eq(0..components.len() as u8) => vector,
            _ => {
                let mut operands = ids(&[vector, vector]);
                components.iter().for_each(|&component| operands.push(Operand::Literal(component.into())));
                self.op(Op::VectorShuffle, ty, &operands)
            }
        }
    }
}

impl Deref for Builder {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Module {
        &mut self.module
    }
}
