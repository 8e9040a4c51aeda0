//! From an instruction back to the line that it came from.

use spirv::Op;

use crate::backend::reference::coverage::Branch;
use crate::module::{Id, Instruction, Module, string};
use crate::test::{Code, Scalar, Shader, ShaderId, Test};

/// An instruction of one of a test's shaders.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Place {
    pub shader: ShaderId,
    /// Counts the instructions of the module, from 0.
    pub instruction: usize,
    /// Known for assembly, and for a module with `OpLine`.
    pub line: Option<u32>,
    /// The line's number and text, or else the instruction.
    pub quote: String,
}

/// A shader with its module.
pub struct Listing<'a> {
    pub id: ShaderId,
    pub shader: &'a Shader,
    pub module: &'a Module,
}

impl<'a> Listing<'a> {
    pub fn new(test: &'a Test, modules: &'a [Module], id: ShaderId) -> Listing<'a> {
        Listing { id, shader: &test[id], module: &modules[id.0] }
    }

    pub fn place(&self, position: usize) -> Place {
        let (line, quote) = self.line_of_source(position).or_else(|| self.line_of_assembly(position)).unzip();
        let quote = quote.unwrap_or_else(|| self.instruction_text(position));
        Place { shader: self.id, instruction: position, line, quote }
    }

    /// The name of the variable that an instruction declares or loads from, in backquotes.
    pub fn variable_name(&self, position: usize) -> Option<String> {
        let mut instruction = &self.module.instructions()[position];
        // A bound, since an invalid module may define a pointer by itself.
        for _ in 0..64 {
            match instruction.parts() {
                (Op::Variable | Op::FunctionParameter, _) => {
                    return self.module.name((instruction.result?, None)).map(|name| format!("`{name}`"));
                }
                (Op::CopyMemory, &[_, pointer, ..]) | (_, &[pointer, ..]) => {
                    instruction = self.module.definition(pointer)?;
                }
                _ => break,
            }
        }
        None
    }

    /// `true`, `false`, `default`, or `case` and its values.
    pub fn arm(&self, branch: &Branch) -> String {
        let instruction = &self.module.instructions()[branch.instruction];
        if instruction.op() == Op::BranchConditional {
            return (branch.arm == 0).to_string();
        }
        let scalar = self.module.ty(self.module.type_of(instruction.operands[0])).scalar().unwrap_or(Scalar::U32);
        let cases = self.module.cases(instruction).filter(|case| case.1 == branch.target);
        let values: Vec<_> = cases.map(|(bits, _)| scalar.decode(bits).to_string()).collect();
        if branch.arm == 0 { "default".to_owned() } else { format!("case {}", values.join(", ")) }
    }

    pub fn op(&self, position: usize) -> Op {
        self.module.instructions()[position].op()
    }

    fn line_of_source(&self, position: usize) -> Option<(u32, String)> {
        let earlier = self.module.instructions()[..position].iter().rev();
        let marker =
            earlier.take_while(|it| it.op() != Op::FunctionEnd).find(|it| matches!(it.op(), Op::Line | Op::NoLine))?;
        let &[file, line, ..] = &marker.operands[..] else { return None };
        let name = string(&self.module.definition(file)?.operands);
        let is_main = self.sources().next().is_none_or(|first| first.operands.get(2).is_none_or(|&id| id == file));
        let text = match &self.shader.code {
            Code::Source(source) if is_main => Some(source.text.clone()),
            Code::Source(source) if source.includes.contains_key(&name) => source.includes.get(&name).cloned(),
            _ => self.embedded_text(file),
        };
        // After `#line`, the numbers no longer count the text's lines.
        let text = text.filter(|text| !text.contains("#line")).unwrap_or_default();
        let is_own = is_main && matches!(self.shader.code, Code::Source(_)) && !text.is_empty();
        let number = if is_own { self.number(line) } else { format!("line {line} of {name}") };
        Some((line, with_text(number, text.lines().nth((line as usize).wrapping_sub(1)))))
    }

    fn sources(&self) -> impl Iterator<Item = &Instruction> {
        self.module.declarations().filter(|it| it.op() == Op::Source)
    }

    fn embedded_text(&self, file: Id) -> Option<String> {
        let is_start = |it: &&Instruction| it.op() == Op::Source && it.operands.get(2) == Some(&file);
        let mut rest = self.module.declarations().skip_while(|it| !is_start(it));
        let first = string(&rest.next()?.operands[3..]);
        Some(rest.take_while(|it| it.op() == Op::SourceContinued).fold(first, |text, it| text + &string(&it.operands)))
    }

    /// Works where each instruction has a line to itself.
    fn line_of_assembly(&self, position: usize) -> Option<(u32, String)> {
        let Code::Assembly(text) = &self.shader.code else { return None };
        let has_opcode =
            |line: &str| line.split(';').next().unwrap_or("").split_whitespace().any(|it| it.starts_with("Op"));
        let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| has_opcode(line)).collect();
        let is_aligned = lines.len() == self.module.instructions().len() && self.shader.passes.is_empty();
        lines.get(position).filter(|_| is_aligned).map(|&(line, text)| (line, with_text(self.number(line), Some(text))))
    }

    fn number(&self, line: u32) -> String {
        match self.shader.first_line {
            Some(first) => format!("line {} of the script", (first + line as usize).saturating_sub(1)),
            None => format!("line {line}"),
        }
    }

    fn instruction_text(&self, position: usize) -> String {
        let instruction = &self.module.instructions()[position];
        let result = instruction.result.map_or(String::new(), |id| format!("%{id} = "));
        let operands: String = instruction.ids().iter().take(8).map(|id| format!(" %{id}")).collect();
        format!("instruction {position}: {result}Op{}{operands}", instruction.name())
    }
}

fn with_text(number: String, text: Option<&str>) -> String {
    const MAX_LENGTH: usize = 240;
    match text.map(str::trim) {
        Some(text) => format!("{number}: {}", &text[..text.floor_char_boundary(MAX_LENGTH)]),
        None => number,
    }
}
