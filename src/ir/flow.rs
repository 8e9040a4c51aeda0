//! Structured control flow.

use super::{DebugScope, Note, Value};
use crate::source::Span;

/// One way into a place where control joins. A phi's operands are pairs of a value and an edge's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Edge(pub u32);

#[derive(Clone, Debug)]
pub struct Block {
    /// Phis come first in a case or a continuing block, and otherwise right after the construct that they merge.
    pub nodes: Vec<Node>,
    pub exit: Exit,
    /// The edge by which control leaves.
    pub edge: Edge,
}

#[derive(Clone, Debug)]
pub enum Node {
    Inst(Value),
    Note(Box<Note>),
    If(Box<If>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Exit {
    /// To what follows: the merge, the next case, the continuing block, or the loop's header.
    Next,
    /// Out of the innermost switch, with no loop in between.
    LeaveSwitch,
    /// Out of the innermost loop.
    LeaveLoop,
    /// To the innermost loop's continuing block.
    Continue,
    /// An instruction that ends the function or the invocation.
    End(Value),
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Value,
    pub accept: Block,
    pub reject: Block,
    pub control: spirv::SelectionControl,
    pub span: Span,
    pub scope: Option<DebugScope>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub entry: Edge,
    /// Over `entry` and the continuing block's edge.
    pub phis: Vec<Value>,
    pub body: Block,
    /// Its exit is `Next`, or `Unreachable` in a loop that never repeats.
    pub continuing: Block,
    /// Tested after the continuing block, whose edge leaves the loop when this is false.
    pub repeat_if: Option<Value>,
    pub control: spirv::LoopControl,
    pub control_parameters: Vec<u32>,
    pub span: Span,
    pub scope: Option<DebugScope>,
}

#[derive(Clone, Debug)]
pub struct Switch {
    pub selector: Value,
    /// From the selector to each case, and past the switch where there is no default.
    pub entry: Edge,
    pub cases: Vec<Case>,
    pub control: spirv::SelectionControl,
    pub span: Span,
    pub scope: Option<DebugScope>,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The bits of each label, as a constant of the selector's type holds them.
    pub labels: Vec<u64>,
    pub default: bool,
    pub body: Block,
}

impl Loop {
    pub fn repeats(&self) -> bool {
        self.continuing.exit == Exit::Next
    }

    pub fn each_inst(&self, visit: &mut dyn FnMut(Value)) {
        self.phis.iter().for_each(|&phi| visit(phi));
        self.body.each_inst(visit);
        self.continuing.each_inst(visit);
    }

    /// The edges to what follows the loop.
    pub fn exits(&self) -> Vec<Edge> {
        fn gather(block: &Block, edges: &mut Vec<Edge>) {
            let others = block.nodes.iter().filter(|node| !matches!(node, Node::Loop(_)));
            others.flat_map(Node::blocks).for_each(|inner| gather(inner, edges));
            edges.extend((block.exit == Exit::LeaveLoop).then_some(block.edge));
        }
        let mut edges = Vec::from_iter(self.repeat_if.map(|_| self.continuing.edge));
        gather(&self.body, &mut edges);
        edges
    }
}

impl Node {
    #[inline]
    pub fn is_construct(&self) -> bool {
        matches!(self, Node::If(_) | Node::Loop(_) | Node::Switch(_))
    }

    /// The span and the scope of a construct.
    pub fn origin(&self) -> (Span, Option<DebugScope>) {
        match self {
            Node::Inst(_) | Node::Note(_) => (Span::NONE, None),
            Node::If(branch) => (branch.span, branch.scope),
            Node::Loop(looped) => (looped.span, looped.scope),
            Node::Switch(switch) => (switch.span, switch.scope),
        }
    }

    /// Whether a block inside takes `exit` to a construct outside this node.
    pub fn takes(&self, exit: Exit) -> bool {
        match self {
            Node::Inst(_) | Node::Note(_) | Node::Loop(_) => false,
            Node::Switch(_) if exit == Exit::LeaveSwitch => false,
            _ => self.blocks().any(|block| block.takes(exit)),
        }
    }

    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (mut first, mut second, mut cases) = match self {
            Node::Inst(_) | Node::Note(_) => (None, None, [].iter()),
            Node::If(branch) => (Some(&branch.accept), Some(&branch.reject), [].iter()),
            Node::Loop(looped) => (Some(&looped.body), Some(&looped.continuing), [].iter()),
            Node::Switch(switch) => (None, None, switch.cases.iter()),
        };
        std::iter::from_fn(move || first.take().or_else(|| second.take()).or_else(|| Some(&cases.next()?.body)))
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (mut first, mut second, mut cases) = match self {
            Node::Inst(_) | Node::Note(_) => (None, None, [].iter_mut()),
            Node::If(branch) => (Some(&mut branch.accept), Some(&mut branch.reject), [].iter_mut()),
            Node::Loop(looped) => (Some(&mut looped.body), Some(&mut looped.continuing), [].iter_mut()),
            Node::Switch(switch) => (None, None, switch.cases.iter_mut()),
        };
        std::iter::from_fn(move || first.take().or_else(|| second.take()).or_else(|| Some(&mut cases.next()?.body)))
    }

    /// The value that a construct branches on.
    pub fn condition(&self) -> Option<Value> {
        match self {
            Node::Inst(_) | Node::Note(_) => None,
            Node::If(branch) => Some(branch.condition),
            Node::Loop(looped) => looped.repeat_if,
            Node::Switch(switch) => Some(switch.selector),
        }
    }

    #[inline]
    pub fn condition_mut(&mut self) -> Option<&mut Value> {
        match self {
            Node::Inst(_) | Node::Note(_) => None,
            Node::If(branch) => Some(&mut branch.condition),
            Node::Loop(looped) => looped.repeat_if.as_mut(),
            Node::Switch(switch) => Some(&mut switch.selector),
        }
    }

    /// Whether control can reach what follows this node.
    pub fn completes(&self) -> bool {
        match self {
            Node::Inst(_) | Node::Note(_) => true,
            Node::If(branch) => branch.accept.exit == Exit::Next || branch.reject.exit == Exit::Next,
            Node::Loop(looped) => looped.repeat_if.is_some() || looped.body.takes(Exit::LeaveLoop),
            Node::Switch(switch) => {
                !switch.cases.iter().any(|case| case.default)
                    || switch.cases.last().is_some_and(|case| case.body.exit == Exit::Next)
                    || switch.cases.iter().any(|case| case.body.takes(Exit::LeaveSwitch))
            }
        }
    }
}

impl Block {
    /// The instructions and constructs, which are all that a decision about the code may depend on.
    pub fn code(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !matches!(node, Node::Note(_)))
    }

    pub fn constructs(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.is_construct())
    }

    /// Whether the block does nothing but take `exit`.
    pub fn only_takes(&self, exit: Exit) -> bool {
        self.exit == exit && self.code().next().is_none()
    }

    /// Whether this block or one inside takes `exit` to a construct outside it.
    pub fn takes(&self, exit: Exit) -> bool {
        self.exit == exit || self.takes_early(exit)
    }

    /// As [`Self::takes`], before the block's end.
    pub fn takes_early(&self, exit: Exit) -> bool {
        self.constructs().any(|node| node.takes(exit))
    }

    /// Visits the exit of this block and of each one inside.
    pub fn each_exit(&self, visit: &mut dyn FnMut(Exit)) {
        self.constructs().flat_map(Node::blocks).for_each(|inner| inner.each_exit(visit));
        visit(self.exit);
    }

    /// Visits every instruction in order, with phis and those that end a block.
    pub fn each_inst(&self, visit: &mut dyn FnMut(Value)) {
        for node in &self.nodes {
            match node {
                Node::Inst(value) => visit(*value),
                Node::Loop(looped) => looped.each_inst(visit),
                _ => node.blocks().for_each(|block| block.each_inst(visit)),
            }
        }
        if let Exit::End(value) = self.exit {
            visit(value);
        }
    }
}
