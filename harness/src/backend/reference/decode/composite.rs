//! Building composites, and taking them apart.

use std::ops::Range;

use spirv::Op as Opcode;

use super::{Decoded, Decoder};
use crate::backend::reference::code::Op;
use crate::backend::reference::kernels::integer::{CHECK_INDEX, EQUAL, SELECT};
use crate::backend::reference::value::Slot;
use crate::module::{Id, Type};

impl Decoder<'_> {
    pub(super) fn composite(&mut self, op: Opcode) -> Decoded {
        Ok(match op {
            Opcode::Undef => self.value(self.id)?.to_vec(),
            Opcode::CompositeConstruct => self.concatenate(self.words)?,
            Opcode::CompositeConstructReplicateEXT => {
                let count = self.scalars(self.ty)?.len();
                self.operand(0)?.iter().copied().cycle().take(count).collect()
            }
            Opcode::CompositeExtract => self.operand(0)?[self.part_of(self.word(0)?, &self.words[1..])?].to_vec(),
            Opcode::CompositeInsert => {
                let (part, mut whole) = (self.operand(0)?, self.operand(1)?.to_vec());
                whole.splice(self.part_of(self.word(1)?, &self.words[2..])?, part.iter().copied());
                whole
            }
            Opcode::VectorShuffle => {
                let (both, indices) = (self.operands::<2>()?.concat(), &self.words[2..]);
                let pick = |&index: &u32| both.get(index as usize).copied().unwrap_or_else(|| self.unset_like(both[0]));
                indices.iter().map(pick).collect()
            }
            Opcode::VectorExtractDynamic => {
                let [vector, index] = self.operands()?;
                let hits = self.hits(index[0], vector.len());
                vec![
                    hits.into_iter()
                        .zip(vector.iter())
                        .fold(vector[0], |rest, (hit, &it)| self.apply(SELECT, [hit, it, rest])),
                ]
            }
            Opcode::VectorInsertDynamic => {
                let [vector, part, index] = self.operands()?;
                let hits = self.hits(index[0], vector.len());
                hits.into_iter().zip(vector.iter()).map(|(hit, &old)| self.apply(SELECT, [hit, part[0], old])).collect()
            }
            _ => {
                let copied = self.pointers.get(&self.word(0)?).copied();
                self.pointers.extend(copied.map(|pointer| (self.id, pointer)));
                self.operand(0)?.to_vec()
            }
        })
    }

    fn unset_like(&mut self, other: Slot) -> Slot {
        let first = self.register(self.width(other));
        self.push(Op::Unset { first, count: 1 });
        first
    }

    /// For each component of a vector, whether `index` selects it.
    fn hits(&mut self, index: Slot, length: usize) -> Vec<Slot> {
        self.watch_index(index, length as u64);
        let limit = self.constant(length as u64, self.width(index));
        let index = self.apply(CHECK_INDEX, [index, limit]);
        let mut hit = |at| {
            let at = self.constant(at, self.width(index));
            self.emit(EQUAL, 1, &[index, at])
        };
        (0..length as u64).map(&mut hit).collect()
    }

    /// Which of a value's scalars a path of indices leads to.
    fn part_of(&mut self, value: Id, path: &[u32]) -> Decoded<Range<usize>> {
        let (mut ty, mut start) = (self.module.type_of(value), 0);
        for index in path.iter().map(|&index| index as usize) {
            match (self.module.ty(ty), self.repeated(ty)) {
                (Type::Struct(members), _) if index < members.len() => {
                    for &member in &members[..index] {
                        start += self.scalars(member)?.len();
                    }
                    ty = members[index];
                }
                (_, Some((element, Some(count)))) if (index as u64) < count => {
                    (ty, start) = (element, start + index * self.scalars(element)?.len());
                }
                _ => return Err(self.invalid()),
            }
        }
        Ok(start..start + self.scalars(ty)?.len())
    }
}
