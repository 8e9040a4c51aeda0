//! One entry point as a pipeline runs it: the code and variables that it reaches, with its constants specialized.

use std::collections::{HashMap, HashSet};

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::{Constants, EntryPoint, Footprints, Id, Instruction, Module, Type, Variable};

pub struct Program<'a> {
    pub module: &'a Module,
    pub entry: &'a EntryPoint,
    pub constants: Constants,
    pub footprints: Footprints,
    /// The instructions of the entry point and of every function that it calls.
    pub code: Vec<&'a Instruction>,
    /// The variables outside functions that the code uses.
    pub variables: Vec<Variable>,
    /// What the calls in the code pass for each parameter.
    arguments: HashMap<Id, Vec<Id>>,
}

/// The descriptor that an image or sampler comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub variable: Variable,
    /// The index into an array of descriptors, if it is a constant.
    pub element: Option<u64>,
}

/// What an instruction does with an image.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
    Atomic,
    Query,
}

pub struct ImageAccess {
    pub access: Access,
    /// Whether depths are compared with a reference.
    pub compares: bool,
    /// Several where a function gets them as parameters. Those from a descriptor heap have no set and binding.
    pub images: Vec<Origin>,
    pub samplers: Vec<Origin>,
}

impl<'a> Program<'a> {
    /// `specialization` has the bytes of constants by their `SpecId`.
    pub fn new(module: &'a Module, entry: &'a EntryPoint, specialization: &[(u32, Vec<u8>)]) -> Program<'a> {
        let (mut code, mut arguments) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let (mut pending, mut used) = (vec![entry.function], HashSet::from([entry.function]));
        while let Some(id) = pending.pop() {
            for instruction in module.function(id).unwrap_or_default() {
                pending.extend(instruction.ids().into_iter().filter(|&id| used.insert(id)));
                if let (Op::FunctionCall, [callee, passed @ ..]) = instruction.parts() {
                    let parameters = module.function(*callee).unwrap_or_default().iter().skip(1);
                    for (parameter, &argument) in parameters.filter_map(|it| it.result).zip(passed) {
                        arguments.entry(parameter).or_default().push(argument);
                    }
                }
                code.push(instruction);
            }
        }
        let variables = module.variables.iter().copied().filter(|variable| used.contains(&variable.id)).collect();
        let constants = Constants::new(module, specialization);
        Program {
            module,
            entry,
            footprints: Footprints::new(module, &constants),
            constants,
            code,
            variables,
            arguments,
        }
    }

    /// Each execution mode with its operands. Those of `OpExecutionModeId` are evaluated, and are 0 if that fails.
    pub fn modes(&self) -> impl Iterator<Item = (ExecutionMode, Vec<u64>)> {
        self.module.declarations().filter_map(|instruction| {
            let (op @ (Op::ExecutionMode | Op::ExecutionModeId), &[function, mode, ref operands @ ..]) =
                instruction.parts()
            else {
                return None;
            };
            let value = |&word: &u32| match op {
                Op::ExecutionMode => word.into(),
                _ => self.constants.unsigned(word).unwrap_or(0),
            };
            let mode = ExecutionMode::from_u32(mode).filter(|_| function == self.entry.function)?;
            Some((mode, operands.iter().map(value).collect()))
        })
    }

    /// The first operand of an execution mode, or 0 if it has none.
    pub fn mode(&self, wanted: ExecutionMode) -> Option<u64> {
        self.modes().find(|(mode, _)| *mode == wanted).map(|(_, operands)| operands.first().copied().unwrap_or(0))
    }

    /// A constant that is the built-in `WorkgroupSize` takes precedence over the execution mode.
    pub fn workgroup_size(&self) -> Option<[u64; 3]> {
        let is_size =
            |&id: &Id| self.module.decoration((id, None), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
        let built_in = self.module.declarations().filter_map(|it| it.result).find(is_size);
        let sides = built_in.map_or(&[][..], |id| self.constants.parts(id));
        let sides: Vec<_> = sides.iter().filter_map(|&side| self.constants.unsigned(side)).collect();
        sides.try_into().ok().or_else(|| {
            let is_local = |mode| matches!(mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId);
            self.modes().find(|(mode, _)| is_local(*mode))?.1.try_into().ok()
        })
    }

    pub fn image_accesses(&self) -> Vec<ImageAccess> {
        let variables: HashMap<_, _> = self.variables.iter().map(|variable| (variable.id, *variable)).collect();
        let describe = |instruction: &&Instruction| {
            let (name, &handle) = (instruction.name().strip_prefix("Image")?, instruction.operands.first()?);
            let kinds = [
                ("Query", Access::Query),
                ("Sample", Access::Sample),
                ("Gather", Access::Gather),
                ("Fetch", Access::Fetch),
                ("Read", Access::Read),
                ("Write", Access::Write),
                ("TexelPointer", Access::Atomic),
            ];
            let (_, access) = kinds.into_iter().find(|(word, _)| name.contains(word))?;
            let samples = matches!(access, Access::Sample | Access::Gather);
            let samplers = if samples { self.origins(handle, 1, &variables) } else { Vec::new() };
            let images = self.origins(handle, 0, &variables);
            Some(ImageAccess { access, compares: name.contains("Dref"), images, samplers })
        };
        self.code.iter().filter_map(describe).collect()
    }

    /// Follows a handle back to variables. `half` is the operand of `OpSampledImage` to follow.
    fn origins(&self, handle: Id, half: usize, variables: &HashMap<Id, Variable>) -> Vec<Origin> {
        let (mut origins, mut pending, mut seen) = (Vec::new(), vec![(handle, None)], HashSet::new());
        while let Some((id, element)) = pending.pop() {
            let Some(definition) = self.module.definition(id).filter(|_| seen.insert((id, element))) else { continue };
            let sources = match definition.parts() {
                (Op::AccessChain | Op::InBoundsAccessChain, &[base, index, ..]) => {
                    pending.push((base, self.constants.unsigned(index)));
                    continue;
                }
                (Op::Load | Op::CopyObject | Op::Image | Op::AccessChain, operands) => operands.get(..1),
                (Op::SampledImage, operands) => operands.get(half..=half),
                (Op::Select, operands) => operands.get(1..),
                (Op::Phi, operands) => Some(operands),
                (Op::FunctionParameter, _) => self.arguments.get(&id).map(Vec::as_slice),
                _ => None,
            };
            pending.extend(sources.unwrap_or_default().iter().map(|&source| (source, element)));
            origins.extend(variables.get(&id).map(|&variable| {
                let is_array = matches!(self.module.ty(variable.ty), Type::Array { .. });
                Origin { variable, element: if is_array { element } else { Some(0) } }
            }));
        }
        origins
    }
}
