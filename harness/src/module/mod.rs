//! The harness's SPIR-V reader. It shares nothing with the compiler, and takes modules of any producer.
//!
//! A [`Module`] is the instructions with an index of their ids. A [`Program`] is one entry point of it, with its
//! specialization constants set. An [`Editor`] makes a changed copy.

mod constants;
mod editor;
mod footprint;
mod instruction;
mod program;
#[cfg(test)]
mod tests;
mod types;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};

pub use constants::Constants;
pub use editor::Editor;
pub use footprint::Footprints;
pub use instruction::Instruction;
pub use instruction::string;
pub use program::{Access, ImageAccess, Origin, Program};
pub use types::{ImageType, Type};

use crate::test::Stage;

pub type Id = u32;

/// An id, or a member of the structure with that id.
pub type Target = (Id, Option<u32>);

const HEADER_WORDS: usize = 5;

#[derive(Default)]
pub struct Module {
    words: Vec<u32>,
    instructions: Vec<Instruction>,
    /// Indices into `instructions`.
    definitions: HashMap<Id, usize>,
    functions: HashMap<Id, Range<usize>>,
    /// The operands of each decoration, by its number.
    decorations: HashMap<Target, BTreeMap<u32, Vec<u32>>>,
    names: HashMap<Target, String>,
    /// By number, since some are newer than [`Capability`].
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
    /// Those outside functions.
    pub variables: Vec<Variable>,
}

pub struct EntryPoint {
    /// `None` for an execution model that the harness does not run.
    pub stage: Option<Stage>,
    pub function: Id,
    pub name: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub id: Id,
    /// A uniform variable of a `BufferBlock` counts as `StorageBuffer`.
    pub class: StorageClass,
    /// What it holds; 0 for an untyped variable that does not say.
    pub ty: Id,
    pub is_initialized: bool,
}

impl Module {
    /// Checks only what reading depends on: the lengths of instructions, and that no type holds itself.
    pub fn read(words: &[u32]) -> Result<Module, String> {
        let Some((&[spirv::MAGIC_NUMBER, ..], mut rest)) = words.split_first_chunk::<HEADER_WORDS>() else {
            return Err("it does not begin with a SPIR-V header".to_owned());
        };
        let mut module = Module { words: words.to_vec(), ..Module::default() };
        let (mut function, mut parts) = (None, HashSet::new());
        while let Some(&first) = rest.first() {
            let at = words.len() - rest.len();
            let operands = rest.split_off(..(first >> 16) as usize).and_then(|all| all.get(1..));
            let instruction = operands.and_then(|operands| Instruction::decode(first & 0xffff, operands));
            let instruction = instruction.ok_or_else(|| format!("the instruction at word {at} has a wrong length"))?;
            let index = module.instructions.len();
            if let Some(id) = instruction.result {
                parts.extend(Type::of(&instruction).parts());
                let is_forward = matches!(Type::of(&instruction), Type::Pointer { .. });
                if module.definitions.insert(id, index).is_some() || (parts.contains(&id) && !is_forward) {
                    return Err(format!("%{id} is defined twice, or after a type that holds it"));
                }
            }
            match instruction.op() {
                Op::Function => function = instruction.result.map(|id| (id, index)),
                Op::FunctionEnd => module.functions.extend(function.take().map(|(id, start)| (id, start..index))),
                _ if function.is_none() => module.note(&instruction),
                _ => {}
            }
            module.instructions.push(instruction);
        }
        Ok(module)
    }

    fn note(&mut self, instruction: &Instruction) {
        match instruction.parts() {
            (Op::Capability, &[capability]) => self.capabilities.push(capability),
            (Op::Extension, name) => self.extensions.push(string(name)),
            (Op::EntryPoint, &[model, function, ref name @ ..]) => {
                self.entry_points.push(EntryPoint { stage: stage_of(model), function, name: string(name) });
            }
            (Op::Name, &[id, ref name @ ..]) => _ = self.names.insert((id, None), string(name)),
            (Op::MemberName, &[id, member, ref name @ ..]) => _ = self.names.insert((id, Some(member)), string(name)),
            (Op::Decorate | Op::DecorateId, &[id, kind, ref values @ ..]) => {
                self.decorations.entry((id, None)).or_default().insert(kind, values.to_vec());
            }
            (Op::MemberDecorate, &[id, member, kind, ref values @ ..]) => {
                self.decorations.entry((id, Some(member))).or_default().insert(kind, values.to_vec());
            }
            (Op::GroupDecorate, &[group, ref ids @ ..]) => ids.iter().for_each(|&id| self.share(group, (id, None))),
            (Op::GroupMemberDecorate, &[group, ref pairs @ ..]) => {
                pairs.as_chunks().0.iter().for_each(|&[id, member]| self.share(group, (id, Some(member))));
            }
            (Op::Variable | Op::UntypedVariableKHR, _) => self.variables.extend(self.variable(instruction)),
            _ => {}
        }
    }

    fn share(&mut self, group: Id, target: Target) {
        let shared = self.decorations.get(&(group, None)).cloned().unwrap_or_default();
        self.decorations.entry(target).or_default().extend(shared);
    }

    fn variable(&self, instruction: &Instruction) -> Option<Variable> {
        let Type::Pointer { class, pointee } = self.ty(instruction.result_type?) else { return None };
        let mut rest = instruction.operands.iter().skip(1).copied();
        let ty = pointee.or_else(|| rest.next()).unwrap_or(0);
        let is_storage = self.has((self.innermost(ty), None), Decoration::BufferBlock);
        let class = if is_storage { StorageClass::StorageBuffer } else { class? };
        Some(Variable { id: instruction.result?, class, ty, is_initialized: rest.next().is_some() })
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The minor version of SPIR-V.
    pub fn minor(&self) -> u32 {
        self.words[1] >> 8 & 0xff
    }

    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The instructions before the first function.
    pub fn declarations(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().take_while(|instruction| instruction.op() != Op::Function)
    }

    /// A function's `OpFunction`, parameters and blocks.
    pub fn function(&self, id: Id) -> Option<&[Instruction]> {
        Some(&self.instructions[self.functions.get(&id)?.clone()])
    }

    pub fn definition(&self, id: Id) -> Option<&Instruction> {
        self.instructions.get(*self.definitions.get(&id)?)
    }

    /// The values of an `OpSwitch`, each with its label.
    pub fn cases<'a>(&self, switch: &'a Instruction) -> impl Iterator<Item = (u64, Id)> + use<'a> {
        let selector = switch.operands.first().and_then(|&id| self.ty(self.type_of(id)).scalar());
        let size = selector.map_or(4, |scalar| scalar.size());
        switch.operands.get(2..).unwrap_or_default().chunks_exact(1 + size.div_ceil(4)).filter_map(move |case| {
            let (&label, words) = case.split_last()?;
            let bits = words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word));
            Some((bits & u64::MAX >> (64 - 8 * size), label))
        })
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    /// The decoration's first operand, or 0 if it has none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        Some(self.decorations.get(&target)?.get(&(decoration as u32))?.first().copied().unwrap_or(0))
    }

    pub fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    pub fn name(&self, target: Target) -> Option<&str> {
        self.names.get(&target).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// A variable's set and binding.
    pub fn slot(&self, variable: Id) -> Option<(u32, u32)> {
        let number = |decoration| self.decoration((variable, None), decoration);
        Some((number(Decoration::DescriptorSet).unwrap_or(0), number(Decoration::Binding)?))
    }
}

fn stage_of(model: u32) -> Option<Stage> {
    use ExecutionModel as Model;
    Some(match Model::from_u32(model)? {
        Model::Vertex => Stage::Vertex,
        Model::TessellationControl => Stage::TessControl,
        Model::TessellationEvaluation => Stage::TessEvaluation,
        Model::Geometry => Stage::Geometry,
        Model::Fragment => Stage::Fragment,
        Model::GLCompute => Stage::Compute,
        Model::RayGenerationKHR => Stage::RayGeneration,
        Model::IntersectionKHR => Stage::Intersection,
        Model::AnyHitKHR => Stage::AnyHit,
        Model::ClosestHitKHR => Stage::ClosestHit,
        Model::MissKHR => Stage::Miss,
        Model::CallableKHR => Stage::Callable,
        Model::TaskEXT | Model::TaskNV => Stage::Task,
        Model::MeshEXT | Model::MeshNV => Stage::Mesh,
        Model::Kernel => return None,
    })
}
