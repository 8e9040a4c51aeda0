//! The standard text form, which `spirv-as` reads back.

use std::fmt::Write;

use super::{Instruction, Module, Operand};
use crate::base::{HashMap, HashSet};

pub fn disassemble(words: &[u32]) -> Result<String, String> {
    let module = Module::read(words)?;
    let [_, major, minor, _] = module.version.to_be_bytes();
    let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n");
    let _ = writeln!(text, "; Generator: {:#x}\n; Bound: {}\n; Schema: 0", module.generator, module.bound);
    let is_raw =
        |instruction: &Instruction| instruction.operands.iter().any(|operand| matches!(operand, Operand::Raw(_)));
    let mut names = Names::default();
    if module.instructions.iter().any(is_raw) {
        text += "; Some words are shown raw and may be ids: assemble this with --preserve-numeric-ids.\n";
    } else {
        module.instructions.iter().for_each(|instruction| names.learn(instruction));
    }
    for instruction in &module.instructions {
        let result = instruction.result.map_or(String::new(), |id| format!("%{} =", names.get(id)));
        let _ = match instruction.name {
            Some(name) => write!(text, "{result:>14} Op{name}"),
            None => write!(text, "{:14} OpUnknown({}, {})", "", instruction.opcode, instruction.operands.len() + 1),
        };
        for operand in instruction.result_type.map(Operand::Id).iter().chain(&instruction.operands) {
            let _ = match operand {
                Operand::Id(id) => write!(text, " %{}", names.get(*id)),
                Operand::Number(digits) => write!(text, " {digits}"),
                Operand::String(string) => write!(text, " {}", quote(string)),
                Operand::Enumerant(name) | Operand::Extended(_, Some(name)) => write!(text, " {name}"),
                Operand::Extended(number, None) => write!(text, " {number}"),
                Operand::Mask(bits) => write!(text, " {}", bits.join("|")),
                Operand::Bits(word) | Operand::Raw(word) => write!(text, " !{word:#x}"),
            };
        }
        text.push('\n');
    }
    Ok(text)
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Readable and distinct names for ids.
#[derive(Default)]
struct Names {
    by_id: HashMap<u32, String>,
    taken: HashSet<String>,
}

impl Names {
    fn get(&self, id: u32) -> String {
        self.by_id.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn learn(&mut self, instruction: &Instruction) {
        use Operand::{Enumerant, Id, Number};
        let name = match (instruction.name.unwrap_or_default(), &instruction.operands[..]) {
            ("Name", [Id(id), Operand::String(name)]) => return self.add(*id, name.split('(').next().unwrap_or(name)),
            ("TypeVoid", _) => "void".into(),
            ("TypeBool", _) => "bool".into(),
            ("TypeInt", [Number(width), Number(signed)]) => {
                format!("{}int{}", if signed == "0" { "u" } else { "" }, if width == "32" { "" } else { width })
            }
            ("TypeFloat", [Number(width)]) => format!("float{}", if width == "32" { "" } else { width }),
            ("TypeVector", [Id(scalar), Number(size)]) => format!("v{size}{}", self.get(*scalar)),
            ("TypeMatrix", [Id(column), Number(size)]) => format!("mat{size}{}", self.get(*column)),
            ("TypePointer", [Enumerant(class), Id(pointee)]) => format!("_ptr_{class}_{}", self.get(*pointee)),
            ("ConstantTrue", _) => "true".into(),
            ("ConstantFalse", _) => "false".into(),
            ("Constant", [Number(digits)]) => {
                let ty = self.get(instruction.result_type.unwrap_or_default());
                format!("{ty}_{}", digits.trim_end_matches(".0").replace('-', "n"))
            }
            _ => return,
        };
        instruction.result.into_iter().for_each(|id| self.add(id, &name));
    }

    fn add(&mut self, id: u32, wanted: &str) {
        // A name that starts with a digit could be the number of another id.
        if self.by_id.contains_key(&id) || !wanted.starts_with(|first: char| !first.is_ascii_digit()) {
            return;
        }
        let letters = wanted.chars().take(80).map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
        let mut name: String = letters.collect();
        while !self.taken.insert(name.clone()) {
            let _ = write!(name, "_{id}");
        }
        self.by_id.insert(id, name);
    }
}
