//! Checks a function's control flow: that each value dominates its uses, and that each phi has the edges of its block.
//!
//! The validator runs this on every module. Debug builds also run it after each pass.

use smallvec::SmallVec;
use spirv::Op;

use super::dominators::{BasicBlock, Dominators};
use super::{Block, Edge, Exit, Function, InstFlags, Loop, Module, Node, Operand, Switch, Value};
use crate::base::Id;
use crate::spv::opcodes::{self, Traits};

/// The first broken invariant, with the text of its function.
pub fn verify(module: &Module) -> Result<(), String> {
    let mut verifier = Verifier::new(module);
    for (&id, function) in &module.functions {
        verifier.function(function).map_err(|problem| format!("{problem}\n{}", module.function_text(id)))?;
    }
    Ok(())
}

type Verified = Result<(), String>;

#[cold]
fn broken(value: Value, problem: &str) -> Verified {
    Err(format!("%{} {problem}", value.index()))
}

/// A basic block, or `None` for one that control never reaches. SPIR-V asks no dominance of uses there.
type Place = Option<BasicBlock>;

/// The edges into a basic block, each with the block that it leaves.
type Edges = SmallVec<[(Edge, Place); 2]>;

/// The edges found so far to the places that an exit can name.
#[derive(Default)]
struct Targets {
    after_switch: Option<Edges>,
    after_loop: Option<Edges>,
    continuing: Option<Edges>,
}

pub struct Verifier<'a> {
    module: &'a Module,
    /// For each value, the number of the last function that defined it, and where.
    definitions: Vec<(u32, Place)>,
    /// Counts from 1.
    function: u32,
    dominators: Dominators,
    here: Place,
    targets: Targets,
}

impl<'a> Verifier<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (definitions, dominators) = (vec![(0, None); module.value_count()], Dominators::new());
        Self { module, definitions, function: 0, dominators, here: None, targets: Targets::default() }
    }

    pub fn function(&mut self, function: &Function) -> Verified {
        let Some(body) = &function.body else { return Ok(()) };
        self.function += 1;
        (self.dominators, self.here, self.targets) = (Dominators::new(), Some(Dominators::ENTRY), Targets::default());
        function.parameters.iter().chain(&function.locals).try_for_each(|&value| self.inst(value))?;
        let mut next = Edges::new();
        self.block(body, Edges::new(), &mut next)?;
        if next.is_empty() { Ok(()) } else { Err("the body does not end the function".into()) }
    }

    /// `edges` are those that the block's first phis merge. Its exit is added to `next` or to another target.
    fn block(&mut self, block: &Block, mut edges: Edges, next: &mut Edges) -> Verified {
        let mut takes_phis = true;
        for node in &block.nodes {
            edges = match *node {
                Node::Inst(phi) if self.module.op_of(phi) == Op::Phi && takes_phis => {
                    self.phi(phi, &edges)?;
                    self.define(phi)?;
                    continue;
                }
                Node::Inst(value) => {
                    takes_phis = false;
                    self.ordinary_inst(value)?;
                    continue;
                }
                Node::Note(ref note) => {
                    takes_phis = false;
                    note.value().into_iter().try_for_each(|value| self.used(value, self.here))?;
                    continue;
                }
                Node::If(ref branch) => {
                    self.used(branch.condition, self.here)?;
                    let (header, mut merge) = (self.here, Edges::new());
                    for side in [&branch.accept, &branch.reject] {
                        self.here = header.map(|header| self.dominators.add(header));
                        self.block(side, Edges::new(), &mut merge)?;
                    }
                    merge
                }
                Node::Loop(ref looped) => self.looped(looped)?,
                Node::Switch(ref switch) => self.switch(switch)?,
            };
            self.join(&edges);
            takes_phis = true;
        }
        let target = match block.exit {
            Exit::End(value) if opcodes::has(self.module.op_of(value), Traits::TERMINATOR) => return self.inst(value),
            Exit::End(value) => return broken(value, "cannot end a block"),
            Exit::Unreachable => return Ok(()),
            Exit::Next => Some(next),
            Exit::LeaveSwitch => self.targets.after_switch.as_mut(),
            Exit::LeaveLoop => self.targets.after_loop.as_mut(),
            Exit::Continue => self.targets.continuing.as_mut(),
        };
        target.ok_or_else(|| format!("the exit {:?} has no target", block.exit))?.push((block.edge, self.here));
        Ok(())
    }

    /// Begins the basic block that these edges lead to.
    fn join(&mut self, edges: &Edges) {
        let parent = edges.iter().filter_map(|&(_, from)| from).reduce(|a, b| self.dominators.common(a, b));
        self.here = parent.map(|parent| self.dominators.add(parent));
    }

    /// Gives the edges into the loop's merge block.
    fn looped(&mut self, looped: &Loop) -> Result<Edges, String> {
        let mut header = Edges::from_elem((looped.entry, self.here), 1);
        self.join(&header);
        looped.phis.iter().try_for_each(|&phi| self.define(phi))?;
        let inner = Targets { after_switch: None, after_loop: Some(Edges::new()), continuing: Some(Edges::new()) };
        let (outer, mut continuing) = (std::mem::replace(&mut self.targets, inner), Edges::new());
        self.block(&looped.body, Edges::new(), &mut continuing)?;
        let inner = std::mem::take(&mut self.targets);
        continuing.extend(inner.continuing.into_iter().flatten());
        self.join(&continuing);
        match looped.continuing.exit {
            Exit::Next => self.block(&looped.continuing, continuing, &mut Edges::new())?,
            Exit::Unreachable if self.here.is_none() => {}
            _ => return Err("a continuing block does not lead to its loop's header".into()),
        }
        let (back_edge, mut merge) = ((looped.continuing.edge, self.here), inner.after_loop.unwrap_or_default());
        if let Some(condition) = looped.repeat_if {
            self.used(condition, self.here)?;
            merge.push(back_edge);
        }
        header.push(back_edge);
        looped.phis.iter().try_for_each(|&phi| self.phi(phi, &header))?;
        self.targets = outer;
        Ok(merge)
    }

    /// Gives the edges into the switch's merge block.
    fn switch(&mut self, switch: &Switch) -> Result<Edges, String> {
        self.used(switch.selector, self.here)?;
        let (entry, mut next) = ((switch.entry, self.here), Edges::new());
        let outer = self.targets.after_switch.replace(Edges::new());
        for case in &switch.cases {
            if !case.default && case.labels.is_empty() {
                return Err("a case has no label".into());
            }
            let mut edges = std::mem::take(&mut next);
            edges.push(entry);
            self.join(&edges);
            self.block(&case.body, edges, &mut next)?;
        }
        next.extend(std::mem::replace(&mut self.targets.after_switch, outer).into_iter().flatten());
        next.extend(switch.cases.iter().all(|case| !case.default).then_some(entry));
        Ok(next)
    }

    fn phi(&self, phi: Value, edges: &Edges) -> Verified {
        let wrong_edges = || Err(format!("the phi %{} does not have the edges of its block", phi.index()));
        let mut inputs: SmallVec<[_; 2]> = SmallVec::new();
        for pair in self.module.operands(phi).chunks(2) {
            let &[Operand::Id(value), Operand::Literal(edge)] = pair else { return wrong_edges() };
            inputs.push((Edge(edge), value));
        }
        let mut edges = edges.clone();
        inputs.sort_unstable_by_key(|(edge, _)| edge.0);
        edges.sort_unstable_by_key(|(edge, _)| edge.0);
        if edges.is_empty() || !inputs.iter().map(|input| input.0).eq(edges.iter().map(|edge| edge.0)) {
            return wrong_edges();
        }
        inputs.iter().zip(edges).try_for_each(|(&(_, value), (_, from))| self.used(value, from))
    }

    fn ordinary_inst(&mut self, value: Value) -> Verified {
        let op = self.module.op_of(value);
        if matches!(op, Op::Phi | Op::Variable) || opcodes::has(op, Traits::TERMINATOR) {
            return broken(value, "cannot stand in the middle of a block");
        }
        self.inst(value)
    }

    fn inst(&mut self, value: Value) -> Verified {
        for operand in self.module.operands(value) {
            if let Operand::Id(used) = *operand {
                self.used(used, self.here)?;
            }
        }
        self.define(value)
    }

    #[inline]
    fn define(&mut self, value: Value) -> Verified {
        let (function, _) = std::mem::replace(&mut self.definitions[value.index()], (self.function, self.here));
        if function == 0 { Ok(()) } else { broken(value, "stands in two places") }
    }

    #[inline]
    fn used(&self, value: Value, user: Place) -> Verified {
        let (function, definition) = self.definitions[value.index()];
        let is_available = match (definition, user) {
            _ if function != self.function => {
                return if self.module.has(value, InstFlags::GLOBAL) {
                    Ok(())
                } else {
                    self.used_without_place(value, user)
                };
            }
            (Some(definition), Some(user)) => self.dominators.dominates(definition, user),
            (_, user) => user.is_none(),
        };
        if is_available { Ok(()) } else { broken(value, "does not dominate a use") }
    }

    fn used_without_place(&self, value: Value, user: Place) -> Verified {
        if !self.module.has(value, InstFlags::FLOATING) {
            broken(value, "is used before it is defined")
        } else {
            self.module.id_operands(value).try_for_each(|operand| self.used(operand, user))
        }
    }
}
