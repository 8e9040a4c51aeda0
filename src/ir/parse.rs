//! Reads the text form that `text.rs` writes, so that a test can give a pass just the code that it is about.
//!
//! Before the functions, `%name = (...)` names a type or a constant, and `%name = Variable ...` declares a global.

use spirv::{FunctionControl, LoopControl, Op, SelectionControl};

use super::text::{EXITS, TYPES};
use super::*;

pub struct Parsed {
    pub module: Module,
    pub names: HashMap<Value, String>,
}

struct Parser<'a> {
    ir: Builder,
    /// The words of the lines to come, the last line first.
    lines: Vec<Vec<&'a str>>,
    /// The rest of the current line.
    words: std::collections::VecDeque<&'a str>,
    values: HashMap<&'a str, Value>,
    edges: HashMap<&'a str, Edge>,
}

/// Panics if the text is not well formed. The first function is the entry point.
pub fn parse(text: &str) -> Parsed {
    let text = text.replace('(', " ( ").replace(')', " ) ");
    let lines = text.lines().rev().map(|line| Vec::from_iter(line.split_whitespace())).filter(|line| !line.is_empty());
    let (words, values, edges) = Default::default();
    let mut parser = Parser { ir: Builder::new(Module::new()), lines: lines.collect(), words, values, edges };
    while !parser.lines.is_empty() {
        parser.next_line();
        parser.declaration();
    }
    let names = parser.values.iter().map(|(&name, &value)| (value, name.to_owned())).collect();
    Parsed { module: parser.ir.finish(), names }
}

impl<'a> Parser<'a> {
    fn next_line(&mut self) {
        assert!(self.words.is_empty(), "unexpected {:?}", self.words);
        self.words = self.lines.pop().expect("the text ends early").into();
    }

    fn word(&mut self) -> &'a str {
        self.words.pop_front().expect("a line ends early")
    }

    fn eat(&mut self, word: &str) -> bool {
        self.words.pop_front_if(|next| *next == word).is_some()
    }

    fn expect(&mut self, words: &str) {
        words.split(' ').for_each(|word| assert_eq!(self.word(), word));
    }

    fn declaration(&mut self) {
        if self.eat("function") {
            self.function();
        } else if self.words.get(2) == Some(&"(") {
            let name = self.word();
            self.expect("=");
            let value = self.value();
            self.values.insert(name, value);
        } else {
            let variable = self.inst();
            self.ir[variable].flags |= InstFlags::GLOBAL;
        }
    }

    fn function(&mut self) {
        let (id, result) = (self.value(), self.value());
        self.ir.reshape(id, Op::Function, &[]);
        (self.ir[id].ty, self.ir[id].flags) = (Some(result), InstFlags::GLOBAL);
        let mut body = self.block();
        let mut take = |op| {
            let declarations =
                body.nodes.extract_if(.., |node| matches!(*node, Node::Inst(it) if self.ir.op_of(it) == op));
            Vec::from_iter(declarations.filter_map(|node| if let Node::Inst(inst) = node { Some(inst) } else { None }))
        };
        let (parameters, locals) = (take(Op::FunctionParameter), take(Op::Variable));
        let (name, span, control, body) = (Name::EMPTY, Span::NONE, FunctionControl::NONE, Some(body));
        let function = Function {
            name,
            linkage_name: name,
            span,
            scope: None,
            result,
            control,
            parameters,
            locals,
            body,
            must_inline: false,
        };
        if self.ir.functions.insert_full(id, function).0 == 0 {
            let (model, modes, interface) = (spirv::ExecutionModel::GLCompute, Vec::new(), Vec::new());
            self.ir.entry_points.push(EntryPoint { model, name, function: id, modes, interface });
        }
    }

    /// From `{` to `}`.
    fn block(&mut self) -> Block {
        self.expect("{");
        let mut block = self.ir.empty_block(Exit::Unreachable);
        self.next_line();
        while !self.eat("}") {
            if let Some(&(exit, _)) = EXITS.iter().find(|row| self.eat(row.1)) {
                (block.exit, block.edge) = (exit, self.edge());
            } else if !self.eat("unreachable") {
                match self.node() {
                    Node::Inst(end)
                        if crate::spv::opcodes::has(self.ir.op_of(end), crate::spv::opcodes::Traits::TERMINATOR) =>
                    {
                        block.exit = Exit::End(end);
                    }
                    node => block.nodes.push(node),
                }
            }
            self.next_line();
        }
        block
    }

    fn node(&mut self) -> Node {
        let (span, scope) = (Span::NONE, None);
        if self.eat("if") {
            let (condition, control, accept) =
                (self.value(), SelectionControl::from_bits_retain(self.control()), self.block());
            self.expect("else");
            Node::If(Box::new(If { condition, accept, reject: self.block(), control, span, scope }))
        } else if self.eat("loop") {
            let (entry, control, mut body) = (self.edge(), LoopControl::from_bits_retain(self.control()), self.block());
            let phis = Vec::from_iter(body.nodes.iter().map_while(|node| self.ir.as_phi(node)));
            body.nodes.drain(..phis.len());
            let continuing = if self.eat("continuing") { self.block() } else { self.ir.empty_block(Exit::Unreachable) };
            let (repeat_if, control_parameters) = (self.eat("while").then(|| self.value()), Vec::new());
            Node::Loop(Box::new(Loop {
                entry,
                phis,
                body,
                continuing,
                repeat_if,
                control,
                control_parameters,
                span,
                scope,
            }))
        } else if self.eat("switch") {
            let (selector, entry, control) =
                (self.value(), self.edge(), SelectionControl::from_bits_retain(self.control()));
            let cases = Vec::from_iter(std::iter::from_fn(|| self.case()));
            Node::Switch(Box::new(Switch { selector, entry, cases, control, span, scope }))
        } else {
            Node::Inst(self.inst())
        }
    }

    fn case(&mut self) -> Option<Case> {
        self.eat("case").then_some(())?;
        let mut labels = Vec::new();
        while let Ok(label) = self.words[0].parse() {
            labels.push(label);
            self.word();
        }
        Some(Case { labels, default: self.eat("default"), body: self.block() })
    }

    fn control(&mut self) -> u32 {
        if self.eat("control") { self.word().parse().expect("a mask") } else { 0 }
    }

    fn edge(&mut self) -> Edge {
        let name = self.word();
        *self.edges.entry(name).or_insert_with(|| self.ir.new_edge())
    }

    fn inst(&mut self) -> Value {
        let result = (self.words.get(1) == Some(&"=")).then(|| (self.value(), self.word()).0);
        let (op, ty, operands) = self.operation();
        let inst = result.unwrap_or_else(|| self.placeholder());
        self.ir.reshape(inst, op, &operands);
        self.ir[inst].ty = ty;
        while let Some(flag) = self.words.pop_front() {
            self.ir[inst].flags |= InstFlags::from_name(&flag[1..]).expect("a flag");
        }
        inst
    }

    fn operation(&mut self) -> (Op, Option<Value>, Operands) {
        let name = self.word();
        let op = (0..=u16::MAX.into()).filter_map(Op::from_u32).find(|op| op.entry().name() == name).expect(name);
        let (ty, mut operands) = (op.entry().has_result_type().then(|| self.value()), Operands::new());
        while let Some(&word) = self.words.front().filter(|word| !word.starts_with([')', '!'])) {
            operands.push(match word.parse::<u32>() {
                Ok(literal) => (self.word(), literal).1.into(),
                Err(_) if word.starts_with('@') => self.edge().0.into(),
                Err(_) => self.value().into(),
            });
        }
        (op, ty, operands)
    }

    fn placeholder(&mut self) -> Value {
        self.ir.create(Op::Nop.into(), None, &[], InstFlags::empty())
    }

    fn value(&mut self) -> Value {
        match self.word() {
            "(" => {
                let (op, ty, operands) = self.operation();
                self.expect(")");
                match ty {
                    None => self.ir.intern_type(op, &operands),
                    Some(ty) if op == Op::Undef || op.entry().name().contains("Constant") => {
                        self.ir.global(op, ty, &operands)
                    }
                    Some(ty) => self.ir.op(op, ty, &operands),
                }
            }
            name if name.starts_with('%') => {
                let value = self.values.get(name).copied().unwrap_or_else(|| self.placeholder());
                *self.values.entry(name).or_insert(value)
            }
            word if let Some(row) = TYPES.iter().find(|row| row.1 == word) => row.0,
            word if let Ok(truth) = word.parse() => self.ir.bool(truth),
            word if let Some(digits) = word.strip_suffix('u') => self.ir.uint(digits.parse().expect(word)),
            word if let Some(digits) = word.strip_suffix('i') => self.ir.int(digits.parse().expect(word)),
            word => self.ir.float(word.parse().expect(word)),
        }
    }
}
