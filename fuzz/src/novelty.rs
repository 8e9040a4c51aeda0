//! Tells whether a module has anything that no earlier one had.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex};

const NAMES_AND_LINES: std::ops::RangeInclusive<u32> = 3..=8;
const TYPES: std::ops::RangeInclusive<u32> = 19..=38;
const CONSTANT: u32 = 43;
const DECORATE: u32 = 71;
const MEMBER_DECORATE: u32 = 72;

/// New is an instruction whose opcode, type and operands' types were not yet seen together, or a pair of adjacent opcodes.
pub fn is_new(words: &[u32]) -> bool {
    static SEEN: LazyLock<Mutex<[HashSet<u64>; 2]>> = LazyLock::new(Mutex::default);
    let mut by_version = SEEN.lock().unwrap();
    // Rules differ most between SPIR-V 1.3 and 1.4.
    let seen = &mut by_version[usize::from(words[1] >= 0x0001_0400)];
    let (known, mut previous, mut rest) = (seen.len(), 0, &words[5..]);
    // What each type is, and the type of each value.
    let (mut types, mut values) = (HashMap::new(), HashMap::new());
    let mut decorations = Vec::new();
    while let Some(&head) = rest.first() {
        let (opcode, operands);
        (opcode, (operands, rest)) = (head & 0xFFFF, rest[1..].split_at((head as usize >> 16) - 1));
        seen.insert(hash((std::mem::replace(&mut previous, opcode), opcode)));
        let shape = |operands: &[u32]| {
            let kind = |word| types.get(word).or(values.get(word)).copied();
            hash((opcode, operands.iter().take(5).map(kind).collect::<Vec<_>>()))
        };
        match *operands {
            _ if NAMES_AND_LINES.contains(&opcode) => {}
            [target, decoration, ..] if opcode == DECORATE => decorations.push((target, decoration)),
            [target, _, decoration, ..] if opcode == MEMBER_DECORATE => decorations.push((target, decoration)),
            // Numbers, vectors and matrices are told apart by their literals too.
            [id, ref parts @ ..] if TYPES.contains(&opcode) => {
                let kind = match (opcode, parts) {
                    (21 | 22, _) => hash((opcode, parts)),
                    (23 | 24, [part, count]) => hash((shape(&[*part]), count)),
                    (32, [class, pointee]) => hash((shape(&[*pointee]), class)),
                    (30, _) => opcode.into(),
                    _ => shape(parts),
                };
                seen.insert(kind);
                types.insert(id, kind);
            }
            [ty, id, ref parts @ ..] if let Some(&ty) = types.get(&ty) => {
                seen.insert(hash((ty, shape(if opcode == CONSTANT { &[] } else { parts }))));
                values.insert(id, ty);
            }
            _ => _ = seen.insert(shape(operands)),
        }
    }
    seen.extend(
        decorations.iter().map(|(target, decoration)| hash((types.get(target), values.get(target), decoration))),
    );
    seen.len() > known
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
