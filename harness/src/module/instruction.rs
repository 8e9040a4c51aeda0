//! One instruction, split by what the grammar says about its opcode.

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{ImageOperands, Op};

use super::Id;

type Grammar = &'static grammar::Instruction<'static>;

static GRAMMAR: LazyLock<HashMap<u32, Grammar>> =
    LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|row| (row.opcode as u32, row)).collect());

/// Operands stay words, so an enumerant that is newer than the grammar does no harm.
#[derive(Clone, Debug)]
pub struct Instruction {
    opcode: u32,
    /// `None` for an opcode that is newer than the grammar. All its words are then operands.
    grammar: Option<Grammar>,
    pub result_type: Option<Id>,
    pub result: Option<Id>,
    /// The words after the result.
    pub operands: Vec<u32>,
}

impl Instruction {
    pub fn new(op: Op, result_type: Option<Id>, result: Option<Id>, operands: &[u32]) -> Instruction {
        let (opcode, operands) = (op as u32, operands.to_vec());
        Instruction { opcode, grammar: GRAMMAR.get(&opcode).copied(), result_type, result, operands }
    }

    /// `None` if the words are too few for the result.
    pub(super) fn decode(opcode: u32, mut words: &[u32]) -> Option<Instruction> {
        let grammar = GRAMMAR.get(&opcode).copied();
        let mut take = |kind| match grammar.is_some_and(|row| row.operands.iter().take(2).any(|it| it.kind == kind)) {
            true => words.split_off_first().map(|&id| Some(id)),
            false => Some(None),
        };
        let (result_type, result) = (take(OperandKind::IdResultType)?, take(OperandKind::IdResult)?);
        Some(Instruction { opcode, grammar, result_type, result, operands: words.to_vec() })
    }

    pub(super) fn encode(&self, words: &mut Vec<u32>) {
        let start = words.len();
        words.push(self.opcode);
        words.extend(self.result_type.iter().chain(&self.result).chain(&self.operands));
        words[start] |= ((words.len() - start) as u32) << 16;
    }

    /// `Op::Nop` for an opcode that is newer than the grammar.
    pub fn op(&self) -> Op {
        self.grammar.map_or(Op::Nop, |row| row.opcode)
    }

    /// The name of the opcode without its `Op`; empty for one that is newer than the grammar.
    pub fn name(&self) -> &'static str {
        self.grammar.map_or("", |row| row.opname)
    }

    /// For matching on both at once.
    pub fn parts(&self) -> (Op, &[u32]) {
        (self.op(), &self.operands)
    }

    fn operand_kinds(&self) -> &'static [LogicalOperand] {
        let results = self.result_type.iter().chain(&self.result).count();
        self.grammar.map_or(&[], |row| &row.operands[results..])
    }

    /// The operands that are ids, up to the first string or mask with parameters.
    pub fn ids(&self) -> Vec<Id> {
        use OperandKind::*;
        let mut ids = Vec::new();
        for (at, (operand, &word)) in self.operand_kinds().iter().zip(&self.operands).enumerate() {
            match (&operand.kind, operand.quantifier == OperandQuantifier::ZeroOrMore) {
                (IdRef | PairIdRefIdRef, true) => ids.extend(&self.operands[at..]),
                (IdRef | IdScope | IdMemorySemantics, false) => ids.push(word),
                (LiteralExtInstInteger | StorageClass | GroupOperation | CooperativeMatrixReduce, false) => {}
                _ => break,
            }
        }
        ids
    }

    /// The image operands, and where their mask is among the operands.
    pub fn image_mask(&self) -> Option<(usize, ImageOperands)> {
        let at = self.operand_kinds().iter().position(|operand| operand.kind == OperandKind::ImageOperands)?;
        Some((at, ImageOperands::from_bits_retain(*self.operands.get(at)?)))
    }

    /// How many parameters some image operands have together.
    pub fn image_parameters(mask: ImageOperands) -> usize {
        let without = ImageOperands::NON_PRIVATE_TEXEL
            | ImageOperands::VOLATILE_TEXEL
            | ImageOperands::SIGN_EXTEND
            | ImageOperands::ZERO_EXTEND
            | ImageOperands::NONTEMPORAL;
        (mask - without).bits().count_ones() as usize + usize::from(mask.contains(ImageOperands::GRAD))
    }

    /// Where the parameters of one image operand begin, if the instruction has that operand.
    pub fn image_parameter_place(&self, wanted: ImageOperands) -> Option<usize> {
        let (at, mask) = self.image_mask().filter(|(_, mask)| mask.contains(wanted))?;
        Some(at + 1 + Instruction::image_parameters(ImageOperands::from_bits_retain(mask.bits() & (wanted.bits() - 1))))
    }

    /// The parameter of one image operand, if the instruction has that operand.
    pub fn image_operand(&self, wanted: ImageOperands) -> Option<Id> {
        self.operands.get(self.image_parameter_place(wanted)?).copied()
    }
}

/// The string at the start of some operands.
pub fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
