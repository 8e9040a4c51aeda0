//! Types, constants and global variables, with their names and decorations.

use spirv::{Decoration, Op, StorageClass};

use super::{Emitter, Section, Words};
use crate::base::{Id, Name};
use crate::ir::{DebugScope, InstFlags, Operands, Value, string_words};
use crate::source::Span;
use crate::spv::opcodes::{self, Traits};
use crate::target::DebugInfo;

impl Emitter<'_> {
    /// Writes a global that has just been given its id.
    pub(super) fn global(&mut self, value: Value) {
        if self.module[value].ty.is_some() {
            return self.define(value);
        }
        self.open_types += 1;
        self.define(value);
        // Only types may refer to an address type that is merely announced. Its block may hold any type that is open, so
        // it is defined when the outermost one has been written.
        while self.open_types == 1
            && let Some(pointer) = self.unfinished_pointers.pop()
        {
            self.instruction(Section::Globals, pointer, self.ids[pointer.index()]);
        }
        self.open_types -= 1;
    }

    fn define(&mut self, value: Value) {
        let id = self.ids[value.index()];
        let section = match self.module.op_of(value) {
            Op::Function => {
                self.functions.push(value);
                return;
            }
            // Its block may hold addresses of this very type, so it is only announced here.
            Op::TypePointer if self.module.is_block_address(value) => {
                let class = StorageClass::PhysicalStorageBuffer as u32;
                self.unfinished_pointers.push(value);
                return self.write(Section::Globals, Op::TypeForwardPointer as u32, &[id, class]);
            }
            Op::ExtInstImport => Section::Imports,
            Op::String => Section::Strings,
            _ => Section::Globals,
        };
        let outer = (self.span, self.scope);
        self.at(value);
        self.write_decoration_operands(value);
        self.instruction(section, value, id);
        if self.module.op_of(value) == Op::Variable {
            self.describe_global_variable(value);
        }
        (self.span, self.scope) = outer;
    }

    /// What a decoration names must be defined before its target.
    fn write_decoration_operands(&mut self, target: Value) {
        let decorations = self.module.decorations_of(target).iter();
        let named: Vec<Value> =
            decorations.flat_map(|decoration| &decoration.operands).filter_map(|operand| operand.id()).collect();
        for value in named {
            self.id(value);
        }
    }

    pub(super) fn at(&mut self, value: Value) {
        self.locate(self.module[value].span, self.module[value].scope);
    }

    pub(super) fn locate(&mut self, span: Span, scope: Option<DebugScope>) {
        if !span.is_none() {
            (self.span, self.scope) = (span, scope.or(self.scope));
        }
    }

    /// Writes any instruction, after what it refers to. `id` is 0 for one without a result.
    pub(super) fn instruction(&mut self, section: Section, value: Value, id: u32) {
        if self.module.op_of(value) == Op::ImageTexelPointer {
            self.untype_texel_pointer(value);
        }
        let inst = self.module[value];
        let mut words = Words::new();
        if let Some(ty) = inst.ty {
            words.push(self.id(ty));
        }
        if id != 0 {
            words.push(id);
        }
        for index in 0..inst.operands.len() {
            let mut operand = self.module.operand_at(inst, index);
            if let (Op::ImageTexelPointer, 0, Some(image)) = (inst.op(), index, operand.id()) {
                operand = self.module.id_at(self.module.uncopied(image), 0).map_or(operand, Into::into);
            }
            words.push(self.word(operand));
        }
        self.write(section, inst.opcode.number(), &words);
        if id != 0 {
            self.annotate(value, id);
        }
    }

    /// An image in a descriptor heap has no typed pointer, so a pointer to its texel takes another instruction.
    fn untype_texel_pointer(&mut self, value: Value) {
        let module = &mut self.module;
        let Some(image) = module.id_at(value, 0).map(|image| module.uncopied(image)) else { return };
        let is_untyped = |&pointer: &Value| module.op_of(module.type_of(pointer)) == Op::TypeUntypedPointerKHR;
        let Some(pointer) = module.id_at(image, 0).filter(is_untyped) else { return };
        let operands = [&[module.type_of(image).into(), pointer.into()], &module.operands(value)[1..]].concat();
        let ty = module.intern_type(Op::TypeUntypedPointerKHR, &[(StorageClass::Image as u32).into()]);
        (module[value].opcode, module[value].ty) = (Op::UntypedImageTexelPointerEXT.into(), Some(ty));
        module.set_operands(value, &operands);
    }

    pub(super) fn annotate(&mut self, value: Value, id: u32) {
        let inst = self.module[value];
        if inst.flags.intersects(InstFlags::DECORATIONS) {
            let flagged = [
                (inst.flags.contains(InstFlags::RELAXED), Decoration::RelaxedPrecision),
                (inst.flags.contains(InstFlags::NONUNIFORM), Decoration::NonUniform),
                (
                    inst.flags.contains(InstFlags::PRECISE) && can_contract(&self.module, value),
                    Decoration::NoContraction,
                ),
            ];
            for (_, decoration) in flagged.into_iter().filter(|&(applies, _)| applies) {
                self.write(Section::Annotations, Op::Decorate as u32, &[id, decoration as u32]);
            }
        }
        if inst.flags.intersects(InstFlags::GLOBAL | InstFlags::FLOATING | InstFlags::DECORATED)
            || matches!(inst.op(), Op::Variable | Op::FunctionParameter)
        {
            self.write_names(value, id);
            self.write_decorations(value, id);
        }
    }

    fn write_names(&mut self, value: Value, id: u32) {
        if self.settings.output.debug == DebugInfo::Stripped {
            return;
        }
        let name = match self.module.op_of(value) {
            Op::Function => self.module.functions.get(&value).map(|function| function.linkage_name),
            _ => self.module.names.get(value),
        };
        if let Some(name) = name {
            self.write_name(Op::Name, &[id], name);
        }
        for index in 0..self.module.member_names.get(&value).map_or(0, Vec::len) {
            self.write_name(Op::MemberName, &[id, index as u32], self.module.member_names[&value][index].0);
        }
    }

    fn write_name(&mut self, op: Op, target: &[u32], name: Name) {
        let mut words = Words::from_slice(target);
        string_words(&self.names[name]).for_each(|word| words.push(word));
        self.write(Section::Names, op as u32, &words);
    }

    fn write_decorations(&mut self, value: Value, id: u32) {
        for index in 0..self.module.decorations_of(value).len() {
            let decoration = &self.module.decorations_of(value)[index];
            let has_ids = decoration.operands.iter().any(|operand| operand.id().is_some());
            let op = match (decoration.member.is_some(), decoration.strings, has_ids) {
                (false, true, _) => Op::DecorateString,
                (true, true, _) => Op::MemberDecorateString,
                (false, _, true) => Op::DecorateId,
                (true, _, true) => Op::MemberDecorateIdEXT,
                (false, ..) => Op::Decorate,
                (true, ..) => Op::MemberDecorate,
            };
            let mut words = Words::from_slice(&[id]);
            decoration.member.into_iter().for_each(|member| words.push(member));
            words.push(decoration.number);
            for operand in Operands::from_slice(&decoration.operands) {
                words.push(self.word(operand));
            }
            self.write(Section::Annotations, op as u32, &words);
        }
    }
}

/// Whether `NoContraction` applies to an instruction. On `Fma` it demands a single rounding step everywhere.
fn can_contract(module: &crate::ir::Module, value: Value) -> bool {
    opcodes::has(module.op_of(value), Traits::ARITHMETIC) || module.glsl_op(value) == Some(spirv::GlslStd450Op::Fma)
}
