//! The few facts about a SPIR-V module that decide whether it can run. Unknown instructions are passed over, so that
//! modules from newer tools run too.

use std::collections::{BTreeMap, HashMap, HashSet};

use spirv::{Decoration, ExecutionMode, Op, StorageClass};

/// What a module asks of a device and of a pipeline.
#[derive(Debug, Default)]
pub struct ModuleFacts {
    pub spirv_minor: u32,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    /// Execution models and names.
    pub entry_points: Vec<(u32, String)>,
    pub workgroup_sizes: Vec<[u32; 3]>,
    /// The set and binding of each descriptor that some function uses.
    pub used_descriptors: Vec<(u32, u32)>,
    /// Features that instructions need although no capability says so.
    pub features: Vec<&'static str>,
    pub writes_images: bool,
}

#[derive(Default)]
struct Variables {
    sets: HashMap<u32, u32>,
    bindings: BTreeMap<u32, u32>,
    used: HashSet<u32>,
}

/// The types that subgroup operations take only with a feature, and the values that have them.
#[derive(Default)]
struct ExtendedTypes {
    types: HashSet<u32>,
    values: HashSet<u32>,
    in_subgroup_operation: bool,
}

impl ModuleFacts {
    pub fn read(words: &[u32]) -> Result<ModuleFacts, String> {
        let [spirv::MAGIC_NUMBER, version, _, _, _, body @ ..] = words else {
            return Err("it does not begin with a SPIR-V header".to_owned());
        };
        let mut facts = ModuleFacts { spirv_minor: version >> 8 & 0xff, ..ModuleFacts::default() };
        let (mut variables, mut extended, mut rest) = (Variables::default(), ExtendedTypes::default(), body);
        while let Some(&first) = rest.first() {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize) else {
                return Err(format!("the instruction at word {} has a wrong length", words.len() - rest.len()));
            };
            if let Some(op) = Op::from_u32(first & 0xffff) {
                facts.note(op, operands);
                variables.note(op, operands);
                extended.note(op, operands);
            }
            rest = after;
        }
        facts.features.extend(extended.in_subgroup_operation.then_some("shaderSubgroupExtendedTypes"));
        let used = variables.bindings.iter().filter(|(id, _)| variables.used.contains(id));
        facts.used_descriptors = used.map(|(id, &binding)| (*variables.sets.get(id).unwrap_or(&0), binding)).collect();
        Ok(facts)
    }

    fn note(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Capability, &[capability]) => self.capabilities.push(capability),
            (Op::Extension, name) => self.extensions.push(string(name)),
            (Op::EntryPoint, [model, _, name @ ..]) => self.entry_points.push((*model, string(name))),
            (Op::ExecutionMode, &[_, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                self.workgroup_sizes.push([x, y, z]);
            }
            (Op::ExecutionModeId, &[_, mode, ..]) if mode == ExecutionMode::LocalSizeId as u32 => {
                self.features.push("maintenance4");
            }
            (Op::Variable, &[_, _, class, _initializer]) if class == StorageClass::Workgroup as u32 => {
                self.features.push("shaderZeroInitializeWorkgroupMemory");
            }
            (Op::TerminateInvocation, _) => self.features.push("shaderTerminateInvocation"),
            (Op::ImageWrite, _) => self.writes_images = true,
            _ => {}
        }
    }
}

impl Variables {
    fn note(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Decorate, &[id, kind, set]) if kind == Decoration::DescriptorSet as u32 => {
                self.sets.insert(id, set);
            }
            (Op::Decorate, &[id, kind, binding]) if kind == Decoration::Binding as u32 => {
                self.bindings.insert(id, binding);
            }
            (
                Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength | Op::ImageTexelPointer,
                &[_, _, pointer, ..],
            )
            | (Op::Store, &[pointer, ..])
                if self.bindings.contains_key(&pointer) =>
            {
                self.used.insert(pointer);
            }
            _ => {}
        }
    }
}

impl ExtendedTypes {
    fn note(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::TypeInt, &[id, 8 | 16 | 64, ..]) | (Op::TypeFloat, &[id, 16, ..]) => _ = self.types.insert(id),
            (Op::TypeVector, &[id, component, ..]) if self.types.contains(&component) => _ = self.types.insert(id),
            (Op::GroupNonUniformAllEqual, &[_, _, _, value]) => {
                self.in_subgroup_operation |= self.values.contains(&value);
            }
            // Decorations come before the types, so only a result type can stand first here.
            (_, &[result_type, id, ..]) if self.types.contains(&result_type) => {
                let core = Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32;
                self.in_subgroup_operation |= core.contains(&(op as u32)) || op == Op::GroupNonUniformRotateKHR;
                self.values.insert(id);
            }
            _ => {}
        }
    }
}

fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use shaderproof::{Options, Source};

    use super::*;

    #[test]
    fn subgroup_operations_on_small_and_wide_types_need_a_feature() {
        let needs = |expression: &str| {
            let text = format!(
                "RWStructuredBuffer<uint> a; RWStructuredBuffer<uint64_t2> b;
                [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ a[i] = {expression}; }}"
            );
            let options = Options::from_dxc_flags(&["-spirv", "-T", "cs_6_0", "-fspv-target-env=vulkan1.1"]).unwrap();
            let artifact = shaderproof::compile(Source::new("test.hlsl", text.as_str()), &options).unwrap();
            ModuleFacts::read(artifact.words()).unwrap().features.contains(&"shaderSubgroupExtendedTypes")
        };
        assert!(needs("uint(WaveActiveSum(b[i]).y)") && needs("WaveActiveAllEqual(b[i].x)"));
        assert!(!needs("WaveActiveSum(uint(b[i].x))"));
    }
}
