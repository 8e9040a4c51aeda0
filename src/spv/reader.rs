//! Splits a module into instructions with typed operands.

use spirv::{Entry, Kind, Op, Quantity};

use crate::base::HashMap;

pub struct Module {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    pub opcode: u32,
    /// Without `Op`. `None` for an opcode newer than the grammar, whose operands are all raw.
    pub name: Option<&'static str>,
    pub result_type: Option<u32>,
    pub result: Option<u32>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Operand {
    Id(u32),
    /// A literal number, in digits that give back the same bits.
    Number(String),
    String(String),
    Enumerant(&'static str),
    /// The names of a mask's bits.
    Mask(Vec<&'static str>),
    /// An instruction of an extended set, with its name where that is known.
    Extended(u32, Option<&'static str>),
    /// The bits of a number that decimal digits cannot be trusted with.
    Bits(u32),
    /// A word whose meaning the grammar does not give. It may be an id.
    Raw(u32),
}

#[derive(Clone, Copy)]
enum NumberType {
    Integer { width: u32, signed: bool },
    Float { width: u32, ieee: bool },
}

impl Module {
    pub fn read(words: &[u32]) -> Result<Module, String> {
        let &[spirv::MAGIC_NUMBER, version, generator, bound, _, ref rest @ ..] = words else {
            return Err("the words do not start with a SPIR-V header".into());
        };
        let mut reader = Reader { numbers: HashMap::default(), sets: HashMap::default() };
        let (mut instructions, mut rest) = (Vec::new(), rest);
        while let Some(&first) = rest.first() {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked(first as usize >> 16) else {
                return Err(format!("the instruction at word {} has an impossible length", words.len() - rest.len()));
            };
            instructions.push(reader.instruction(first & 0xFFFF, operands));
            rest = after;
        }
        Ok(Module { version, generator, bound, instructions })
    }
}

struct Reader {
    /// For scalar types, and for values of those types.
    numbers: HashMap<u32, NumberType>,
    sets: HashMap<u32, Kind>,
}

/// An instruction being read, and the words that it has left.
struct Cursor<'a> {
    instruction: Instruction,
    words: &'a [u32],
}

impl Cursor<'_> {
    fn take(&mut self, count: usize, operand: Operand) {
        self.words = &self.words[count..];
        self.instruction.operands.push(operand);
    }

    fn first_id(&self) -> Option<u32> {
        if let Some(&Operand::Id(id)) = self.instruction.operands.first() { Some(id) } else { None }
    }
}

impl Reader {
    fn instruction(&mut self, opcode: u32, words: &[u32]) -> Instruction {
        let entry = Kind::Op.entry(opcode);
        let name = entry.map(Entry::name);
        let instruction = Instruction { opcode, name, result_type: None, result: None, operands: Vec::new() };
        let mut cursor = Cursor { instruction, words };
        entry.and_then(|entry| self.operands(entry.words(), &mut cursor));
        let mut instruction = cursor.instruction;
        instruction.operands.extend(cursor.words.iter().copied().map(Operand::Raw));
        self.remember(&instruction, words);
        instruction
    }

    fn remember(&mut self, instruction: &Instruction, words: &[u32]) {
        let Some(result) = instruction.result else { return };
        let number = match (words, &instruction.operands[..]) {
            (&[_, width, signed], _) if instruction.opcode == Op::TypeInt as u32 => {
                Some(NumberType::Integer { width, signed: signed != 0 })
            }
            (&[_, width, ..], _) if instruction.opcode == Op::TypeFloat as u32 => {
                Some(NumberType::Float { width, ieee: words.len() == 2 })
            }
            (_, [Operand::String(name)]) if instruction.opcode == Op::ExtInstImport as u32 => {
                self.sets.extend(Kind::of_set(name).map(|set| (result, set)));
                None
            }
            _ => instruction.result_type.and_then(|ty| self.numbers.get(&ty).copied()),
        };
        self.numbers.extend(number.map(|number| (result, number)));
    }

    /// Stops with `None` where the words run out or the grammar does not know one.
    fn operands(&self, operands: &[spirv::Operand], cursor: &mut Cursor) -> Option<()> {
        for operand in operands {
            self.operand(operand.kind, cursor)?;
            if operand.quantity == Quantity::Any {
                loop {
                    self.operand(operand.kind, cursor)?;
                }
            }
        }
        Some(())
    }

    fn operand(&self, kind: Kind, cursor: &mut Cursor) -> Option<()> {
        let word = *cursor.words.first()?;
        match kind {
            Kind::IdResultType => cursor.instruction.result_type = cursor.words.split_off_first().copied(),
            Kind::IdResult => cursor.instruction.result = cursor.words.split_off_first().copied(),
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics | Kind::PairIdRefIdRef => {
                cursor.take(1, Operand::Id(word))
            }
            Kind::LiteralInteger => cursor.take(1, Operand::Number(word.to_string())),
            Kind::LiteralFloat => number(NumberType::Float { width: 32, ieee: true }, cursor)?,
            Kind::LiteralContextDependentNumber => {
                let typed = cursor.instruction.result_type.or(cursor.first_id())?;
                number(*self.numbers.get(&typed)?, cursor)?;
            }
            Kind::LiteralString => {
                let bytes: Vec<u8> =
                    cursor.words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
                let count = Some(bytes.len() / 4 + 1).filter(|&count| count <= cursor.words.len())?;
                cursor.take(count, Operand::String(String::from_utf8_lossy(&bytes).into()));
            }
            Kind::LiteralExtInstInteger => {
                let entry = cursor.first_id().and_then(|set| self.sets.get(&set)?.entry(word));
                cursor.take(1, Operand::Extended(word, entry.map(Entry::name)));
            }
            Kind::LiteralSpecConstantOpInteger => {
                let entry =
                    Kind::Op.entry(word).filter(|it| it.has_result_type() && word != Op::SpecConstantOp as u32)?;
                cursor.take(1, Operand::Enumerant(entry.name()));
                self.operands(entry.operands(), cursor)?;
            }
            Kind::PairLiteralIntegerIdRef => {
                self.operand(Kind::LiteralContextDependentNumber, cursor)?;
                self.operand(Kind::IdRef, cursor)?;
            }
            Kind::PairIdRefLiteralInteger => {
                self.operand(Kind::IdRef, cursor)?;
                self.operand(Kind::LiteralInteger, cursor)?;
            }
            _ if kind.is_mask() && word != 0 => {
                let entries: Vec<Entry> = super::bits(word).map(|bit| kind.entry(bit)).collect::<Option<_>>()?;
                cursor.take(1, Operand::Mask(entries.iter().map(|entry| entry.name()).collect()));
                entries.iter().try_for_each(|entry| self.operands(entry.operands(), cursor))?;
            }
            _ => {
                let entry = kind.entry(word)?;
                cursor.take(1, Operand::Enumerant(entry.name()));
                self.operands(entry.operands(), cursor)?;
            }
        }
        Some(())
    }
}

fn number(ty: NumberType, cursor: &mut Cursor) -> Option<()> {
    let (NumberType::Integer { width, .. } | NumberType::Float { width, .. }) = ty;
    let words = cursor.words.get(..if width == 64 { 2 } else { 1 })?;
    let bits = words.iter().rev().fold(0u64, |bits, &word| bits << 32 | u64::from(word));
    let text = match ty {
        NumberType::Integer { signed: false, .. } => Some(bits.to_string()),
        NumberType::Integer { width: 64, .. } => Some((bits as i64).to_string()),
        NumberType::Integer { .. } => Some((bits as i32).to_string()),
        NumberType::Float { width: 16, ieee: true } => {
            let value = half::f16::from_bits(bits as u16);
            (value.is_normal() || bits == 0).then(|| format!("{:?}", value.to_f32()))
        }
        NumberType::Float { width: 32, ieee: true } => {
            let value = f32::from_bits(bits as u32);
            (value.is_finite() && !value.is_subnormal()).then(|| format!("{value:?}"))
        }
        NumberType::Float { width: 64, ieee: true } => {
            let value = f64::from_bits(bits);
            (value.is_finite() && !value.is_subnormal()).then(|| format!("{value:?}"))
        }
        NumberType::Float { .. } => None,
    };
    match text {
        Some(text) => cursor.take(words.len(), Operand::Number(text)),
        None => words.iter().for_each(|&word| cursor.take(1, Operand::Bits(word))),
    }
    Some(())
}
