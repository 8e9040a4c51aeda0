//! Barriers, atomic operations, and how far an access is coherent.

use spirv::{Decoration, MemoryModel as Model, MemorySemantics as Bits, Op as Opcode, SourceLanguage, StorageClass};

use super::{Decoded, Decoder, Setting, unsupported};
use crate::backend::reference::code::{Atomic, Op, Space};
use crate::backend::reference::kernels::combine;
use crate::backend::reference::memory::ordering::{Class, Scope, Semantics};
use crate::module::{Id, Instruction, Program, Target, Type};
use crate::test::{Code, Dialect};

const COHERENT: [Decoration; 2] = [Decoration::Coherent, Decoration::Volatile];

/// What a module as a whole says about memory.
pub struct MemoryModel {
    pub is_vulkan: bool,
    /// Some variable or member is decorated as coherent.
    pub has_coherent: bool,
    /// Some barrier or atomic operation makes writes available or visible.
    has_availability: bool,
    /// In HLSL and its relatives, every resource is coherent within a workgroup, and no decoration says so.
    is_coherent_in_workgroup: bool,
}

impl MemoryModel {
    pub fn of(program: &Program, setting: &Setting) -> MemoryModel {
        let declares =
            |test: fn(Opcode, &[u32]) -> bool| program.module.declarations().any(|it| test(it.op(), &it.operands));
        let makes_available = |instruction: &&Instruction| {
            let at = if instruction.op() == Opcode::MemoryBarrier { 1 } else { 2 };
            let has_semantics = instruction.name().ends_with("Barrier") || instruction.name().starts_with("Atomic");
            let bits =
                instruction.operands.get(at).filter(|_| has_semantics).and_then(|&id| program.constants.unsigned(id));
            Bits::from_bits_retain(bits.unwrap_or(0) as u32).intersects(Bits::MAKE_AVAILABLE | Bits::MAKE_VISIBLE)
        };
        let code = &setting.job.test[setting.stage().shader].code;
        MemoryModel {
            is_vulkan: declares(|op, words| op == Opcode::MemoryModel && words.get(1) == Some(&(Model::Vulkan as u32))),
            has_coherent: declares(|op, words| {
                let is_coherent = |at| COHERENT.iter().any(|&it| words.get(at) == Some(&(it as u32)));
                op == Opcode::Decorate && is_coherent(1) || op == Opcode::MemberDecorate && is_coherent(2)
            }),
            has_availability: program.code.iter().any(makes_available),
            is_coherent_in_workgroup: matches!(code, Code::Source(source) if source.dialect != Dialect::Glsl)
                || declares(|op, words| {
                    let language = words.first().copied().and_then(SourceLanguage::from_u32);
                    op == Opcode::Source
                        && matches!(language, Some(SourceLanguage::HLSL | SourceLanguage::Slang | SourceLanguage::WGSL))
                }),
        }
    }

    /// The Vulkan memory model says it in the operands of each access, and the older one in decorations.
    pub fn coherence(&self, is_decorated: bool, is_non_private: bool, scope: Option<Scope>) -> Scope {
        match self.is_vulkan {
            true if is_non_private && self.has_availability => Scope::Device,
            true => scope.unwrap_or_default(),
            false if is_decorated => Scope::Device,
            false if self.is_coherent_in_workgroup => Scope::Workgroup,
            false => Scope::Invocation,
        }
    }
}

impl Decoder<'_> {
    pub(super) fn is_coherent(&self, target: Target) -> bool {
        self.model.has_coherent && COHERENT.iter().any(|&decoration| self.module.has(target, decoration))
    }

    pub(super) fn has_coherent_member(&self, ty: Id) -> bool {
        let ty = self.module.innermost(ty);
        matches!(self.module.ty(ty), Type::Struct(members) if (0..members.len() as u32).any(|it| self.is_coherent((ty, Some(it)))))
    }

    pub(super) fn scope(&self, id: Id) -> Decoded<Scope> {
        Ok(match self.program.constants.unsigned(id).and_then(|it| spirv::Scope::from_u32(it as u32)) {
            None => return Err(self.invalid()),
            Some(spirv::Scope::Invocation) => Scope::Invocation,
            Some(spirv::Scope::Subgroup) => Scope::Subgroup,
            Some(spirv::Scope::Workgroup) => Scope::Workgroup,
            Some(_) => Scope::Device,
        })
    }

    /// From the operand `at`, which is a scope, and the next. Old compilers name no order for a barrier, and mean both.
    fn semantics(&self, at: usize, is_barrier: bool) -> Decoded<Semantics> {
        let bits = Bits::from_bits_retain(self.literal(at + 1)? as u32);
        let (acquires, releases) = (bits.contains(Bits::ACQUIRE), bits.contains(Bits::RELEASE));
        let both = bits.intersects(Bits::ACQUIRE_RELEASE | Bits::SEQUENTIALLY_CONSISTENT)
            || is_barrier && !acquires && !releases;
        let classes =
            [Bits::UNIFORM_MEMORY, Bits::WORKGROUP_MEMORY, Bits::IMAGE_MEMORY].map(|class| bits.contains(class));
        Ok(Semantics {
            scope: self.scope(self.word(at)?)?,
            acquires: acquires || both,
            releases: releases || both,
            classes,
        })
    }

    pub(super) fn barrier(&mut self, op: Opcode) -> Decoded {
        let op = match op {
            Opcode::MemoryBarrier => Op::Fence(self.semantics(0, true)?),
            _ => {
                let (scope, mut semantics) = (self.scope(self.word(0)?)?, self.semantics(1, true)?);
                // Old compilers gave GLSL's `barrier()` no semantics, and Vulkan's own tests count on what it means.
                if !self.model.is_vulkan && scope == Scope::Workgroup && semantics.classes == [false; 3] {
                    (semantics.scope, semantics.classes[Class::Shared as usize]) = (scope, true);
                }
                Op::Barrier(scope, semantics)
            }
        };
        self.push(op);
        Ok(Vec::new())
    }

    pub(super) fn atomic(&mut self, op: Opcode) -> Decoded {
        let (target, mut semantics) = (self.pointer(self.word(0)?)?, self.semantics(1, false)?);
        let (&[width], Space::Memory | Space::Physical) = (&self.scalars(target.ty)?[..], target.space) else {
            return Err(unsupported("atomic operations on vectors or on an invocation's own variables"));
        };
        let own_class = match target.class {
            StorageClass::Workgroup => Class::Shared,
            StorageClass::Image => Class::Image,
            _ => Class::Buffer,
        };
        semantics.classes[own_class as usize] = true;
        self.note_width(width);
        let compares = matches!(op, Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak);
        let replaces = compares || matches!(op, Opcode::AtomicStore | Opcode::AtomicExchange);
        let update = match op {
            Opcode::AtomicLoad => None,
            Opcode::AtomicIIncrement => Some((self.constant(1, width), combine::ADD)),
            Opcode::AtomicIDecrement => Some((self.constant(1, width), combine::SUBTRACT)),
            _ if replaces => Some((self.scalar(3 + usize::from(compares))?, combine::REPLACE)),
            _ => {
                Some((self.scalar(3)?, combine::of(op, width).ok_or_else(|| unsupported(format_args!("Op{op:?}")))?.0))
            }
        };
        let comparator = if compares { Some(self.scalar(5)?) } else { None };
        let (pointer, space) = (self.handle(self.word(0)?)?, target.space);
        let result = (op != Opcode::AtomicStore).then(|| self.register(width));
        self.push(Op::Atomic(Box::new(Atomic {
            pointer,
            space,
            width,
            result,
            update,
            replaces,
            comparator,
            semantics,
        })));
        Ok(result.into_iter().collect())
    }
}
