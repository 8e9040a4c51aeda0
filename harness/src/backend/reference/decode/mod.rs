//! Turns an entry point into [`Code`]. A value becomes a list of registers, so building or taking apart a composite
//! costs nothing when it runs.

mod arithmetic;
mod composite;
mod control;
mod descriptors;
mod group;
mod image;
mod interface;
mod layout;
mod linear;
mod memory;
mod packing;
mod sync;
mod values;
mod variables;
mod watches;

use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use spirv::Op as Opcode;

use self::control::Functions;
use self::memory::Pointer;
use self::sync::MemoryModel;
use super::code::{Arithmetic, Code, Op, Slots, Step};
use super::kernels::Kernel;
use super::number::Width;
use super::trace::Tracing;
use super::value::{Site, Slot};
use crate::Problem;
use crate::backend::Job;
use crate::module::{Id, Instruction, Module, Program, string};
use crate::test::{Pipeline, PipelineStage};

/// The most registers, and the most steps, of one shader.
const MAX_SIZE: usize = 1 << 22;

type Decoded<T = Vec<Slot>> = Result<T, Problem>;

/// Where a shader runs.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub job: Job<'a>,
    pub pipeline: &'a Pipeline,
    /// An index into the pipeline's stages.
    pub stage: usize,
    pub subgroup_size: u32,
    pub tracing: Option<Tracing>,
}

impl Setting<'_> {
    fn stage(&self) -> &PipelineStage {
        &self.pipeline.stages[self.stage]
    }

    fn has(&self, feature: &str) -> bool {
        self.job.enabled.contains(feature)
    }
}

struct Decoder<'a> {
    setting: Setting<'a>,
    program: &'a Program<'a>,
    module: &'a Module,
    model: MemoryModel,
    code: Code,
    functions: Functions,
    values: HashMap<Id, Slots>,
    pointers: HashMap<Id, Pointer>,
    constants: HashMap<(u64, Width), Slot>,
    /// By type, the widths of its scalars.
    scalars: HashMap<Id, Rc<[Width]>>,
    /// Of the instruction at hand: its place, its operands, its result and its result's type.
    site: Site,
    words: &'a [u32],
    id: Id,
    ty: Id,
}

pub fn decode(program: &Program, setting: Setting) -> Result<Code, Problem> {
    let (module, model) = (program.module, MemoryModel::of(program, &setting));
    if module.instructions().len() > Site::MAX_POSITION {
        return Err(too_large());
    }
    let subgroup_size = setting.stage().subgroup_size.unwrap_or(setting.subgroup_size) as usize;
    let (stage, has_robust_buffers) = (setting.stage, setting.has("robustBufferAccess"));
    let code =
        Code { stage, subgroup_size, has_robust_buffers, has_vulkan_memory_model: model.is_vulkan, ..Code::default() };
    let (functions, values, pointers, constants, scalars, site) = Default::default();
    let mut decoder = Decoder {
        setting,
        program,
        module,
        model,
        code,
        functions,
        values,
        pointers,
        constants,
        scalars,
        site,
        words: &[],
        id: 0,
        ty: 0,
    };
    decoder.fixed_regions();
    decoder.specialization()?;
    program.variables.iter().try_for_each(|variable| decoder.global(variable))?;
    decoder.functions(program.entry.function)?;
    Ok(decoder.code)
}

pub fn unsupported(what: impl Display) -> Problem {
    Problem::skip(format!("the reference device lacks {what}"))
}

fn too_large() -> Problem {
    unsupported(format_args!("room for a shader of more than {MAX_SIZE} scalars or steps"))
}

impl<'a> Decoder<'a> {
    fn enter(&mut self, instruction: &'a Instruction) {
        self.site = self.site_of(instruction);
        self.words = &instruction.operands;
        (self.id, self.ty) = (instruction.result.unwrap_or(0), instruction.result_type.unwrap_or(0));
    }

    fn site_of(&self, instruction: &Instruction) -> Site {
        Site::new(self.setting.stage, self.module.instructions().element_offset(instruction).unwrap_or(0))
    }

    fn invalid(&self) -> Problem {
        let (position, name) = (self.site.position(), &self.setting.job.test[self.setting.stage().shader].name);
        let opcode = self.module.instructions()[position].name();
        Problem::fail(format!("the shader '{name}' is not valid SPIR-V at instruction {position}, Op{opcode}"))
    }

    /// Any instruction but those that end a block.
    fn instruction(&mut self, instruction: &'a Instruction) -> Decoded<()> {
        self.enter(instruction);
        let name = instruction.name();
        let slots = match instruction.op() {
            Opcode::Nop if name.is_empty() => return Err(unsupported("an instruction that is newer than its grammar")),
            Opcode::Nop | Opcode::Line | Opcode::NoLine | Opcode::SelectionMerge | Opcode::LoopMerge => return Ok(()),
            Opcode::AssumeTrueKHR | Opcode::ExtInstWithForwardRefsKHR => return Ok(()),
            Opcode::ExtInst => match self.module.definition(self.word(0)?).map(|set| string(&set.operands)) {
                Some(set) if set == "GLSL.std.450" => self.extended()?,
                Some(set) if set.starts_with("NonSemantic.") => return Ok(()),
                set => return Err(unsupported(format_args!("the instruction set {}", set.unwrap_or_default()))),
            },
            Opcode::Variable => self.local()?,
            Opcode::Phi => self.phi()?,
            Opcode::FunctionCall => self.call()?,
            op if name.starts_with("Atomic") => self.atomic(op)?,
            op if name.starts_with("GroupNonUniform") || name.starts_with("Subgroup") => self.group(op)?,
            op if name.starts_with("Image") || op == Opcode::SampledImage => self.image(op, name)?,
            op => self.operation(op)?,
        };
        self.define(slots)
    }

    /// Those that may also be specialization constants, and what is left.
    fn operation(&mut self, op: Opcode) -> Decoded {
        use Opcode::*;
        match op {
            Load
            | Store
            | CopyMemory
            | AccessChain
            | InBoundsAccessChain
            | PtrAccessChain
            | InBoundsPtrAccessChain
            | ArrayLength
            | PtrDiff => self.memory(op),
            ControlBarrier | MemoryBarrier => self.barrier(op),
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
                self.derivatives(op)
            }
            DemoteToHelperInvocation => {
                self.push(Op::Demote);
                Ok(Vec::new())
            }
            IsHelperInvocationEXT => {
                let result = self.allocate(&[1])?;
                self.push(Op::IsHelper(result[0]));
                Ok(result)
            }
            Undef
            | CopyObject
            | CopyLogical
            | ExpectKHR
            | CompositeConstruct
            | CompositeConstructReplicateEXT
            | CompositeExtract
            | CompositeInsert
            | VectorShuffle
            | VectorExtractDynamic
            | VectorInsertDynamic => self.composite(op),
            Dot | OuterProduct | Transpose | MatrixTimesVector | VectorTimesMatrix | MatrixTimesMatrix => {
                self.product(op)
            }
            _ => self.arithmetic(op),
        }
    }

    fn define(&mut self, slots: Vec<Slot>) -> Decoded<()> {
        if self.id == 0 {
            return Ok(());
        }
        if !self.scalars(self.ty)?.iter().copied().eq(slots.iter().map(|&slot| self.width(slot))) {
            return Err(self.invalid());
        }
        self.values.insert(self.id, slots.into());
        if self.code.steps.len().max(self.code.widths.len()) > MAX_SIZE { Err(too_large()) } else { Ok(()) }
    }

    fn word(&self, at: usize) -> Decoded<u32> {
        self.words.get(at).copied().ok_or_else(|| self.invalid())
    }

    fn operand(&mut self, at: usize) -> Decoded<Slots> {
        self.value(self.word(at)?)
    }

    /// All operands, of which there must be `N`, and none empty.
    fn operands<const N: usize>(&mut self) -> Decoded<[Slots; N]> {
        let all = (0..N).map(|at| self.operand(at)).collect::<Decoded<Vec<_>>>()?;
        all.try_into().ok().filter(|all: &[Slots; N]| all.iter().all(|it| !it.is_empty())).ok_or_else(|| self.invalid())
    }

    fn scalar(&mut self, at: usize) -> Decoded<Slot> {
        self.operand(at)?.first().copied().ok_or_else(|| self.invalid())
    }

    /// An operand that must be a constant.
    fn literal(&self, at: usize) -> Decoded<u64> {
        self.program.constants.unsigned(self.word(at)?).ok_or_else(|| self.invalid())
    }

    fn width(&self, slot: Slot) -> Width {
        self.code.widths[slot as usize]
    }

    fn register(&mut self, width: Width) -> Slot {
        self.code.widths.push(width);
        self.code.widths.len() as Slot - 1
    }

    /// Consecutive registers.
    fn allocate(&mut self, widths: &[Width]) -> Decoded {
        if self.code.widths.len() + widths.len() > MAX_SIZE {
            return Err(too_large());
        }
        Ok(widths.iter().map(|&width| self.register(width)).collect())
    }

    fn allocate_for(&mut self, ty: Id) -> Decoded {
        let widths = self.scalars(ty)?;
        self.allocate(&widths)
    }

    fn push(&mut self, op: Op) {
        self.code.steps.push(Step { op, site: self.site });
    }

    /// Copies to consecutive registers.
    fn copy(&mut self, to: &[Slot], from: Slots) -> Decoded<()> {
        if to.len() != from.len() {
            return Err(self.invalid());
        }
        to.first().into_iter().for_each(|&to| self.push(Op::Copy { to, from: from.clone() }));
        Ok(())
    }

    /// Applies a kernel to at most four registers.
    fn emit(&mut self, kernel: Kernel, width: Width, slots: &[Slot]) -> Slot {
        let result = self.register(width);
        let operands: [Slot; 4] = std::array::from_fn(|at| slots.get(at).copied().unwrap_or(result));
        self.push(Op::Arithmetic(Arithmetic {
            kernel,
            result,
            width,
            operands,
            widths: operands.map(|it| self.width(it)),
        }));
        result
    }

    /// As [`Decoder::emit`], for a result that is as wide as the last operand.
    fn apply<const N: usize>(&mut self, kernel: Kernel, slots: [Slot; N]) -> Slot {
        self.emit(kernel, self.width(slots[N - 1]), &slots)
    }
}
