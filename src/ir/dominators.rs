//! The dominator tree of a function, which grows as its basic blocks are met in order.

/// A basic block that control can reach.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct BasicBlock(u32);

#[derive(Clone, Copy)]
struct Links {
    parent: BasicBlock,
    /// A further ancestor, chosen so that any ancestor is a logarithmic number of steps away.
    jump: BasicBlock,
    depth: u32,
}

pub struct Dominators(Vec<Links>);

impl Dominators {
    pub const ENTRY: BasicBlock = BasicBlock(0);

    pub fn new() -> Self {
        Self(vec![Links { parent: Self::ENTRY, jump: Self::ENTRY, depth: 0 }])
    }

    fn links(&self, block: BasicBlock) -> Links {
        self.0[block.0 as usize]
    }

    /// Adds a block, given its immediate dominator.
    pub fn add(&mut self, parent: BasicBlock) -> BasicBlock {
        let near = self.links(parent);
        let far = self.links(near.jump);
        let jump = if near.depth - far.depth == far.depth - self.links(far.jump).depth { far.jump } else { parent };
        self.0.push(Links { parent, jump, depth: near.depth + 1 });
        BasicBlock(self.0.len() as u32 - 1)
    }

    fn ancestor(&self, mut block: BasicBlock, depth: u32) -> BasicBlock {
        while self.links(block).depth > depth {
            let Links { parent, jump, .. } = self.links(block);
            block = if self.links(jump).depth < depth { parent } else { jump };
        }
        block
    }

    #[inline]
    pub fn dominates(&self, above: BasicBlock, below: BasicBlock) -> bool {
        above == below || self.ancestor(below, self.links(above).depth) == above
    }

    /// The nearest block that dominates both.
    pub fn common(&self, first: BasicBlock, second: BasicBlock) -> BasicBlock {
        let mut pair = [self.ancestor(first, self.links(second).depth), self.ancestor(second, self.links(first).depth)];
        while pair[0] != pair[1] {
            let [first, second] = pair.map(|block| self.links(block));
            pair = if first.jump == second.jump { [first.parent, second.parent] } else { [first.jump, second.jump] };
        }
        pair[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_long_branches_meet_where_they_parted() {
        let mut tree = Dominators::new();
        let mut chain = |start, length| (0..length).fold(start, |parent, _| tree.add(parent));
        let fork = chain(Dominators::ENTRY, 11);
        let (left, right) = (chain(fork, 100), chain(fork, 37));
        assert_eq!(tree.common(left, right), fork);
        assert_eq!(tree.common(fork, left), fork);
        assert!(tree.dominates(fork, left) && !tree.dominates(right, left) && !tree.dominates(left, fork));
    }
}
