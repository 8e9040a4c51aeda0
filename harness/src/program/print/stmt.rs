//! How each language writes statements.

use super::Printer;
use crate::program::{Block, Expr, Hint, Label, Loop, Stmt, Type};

impl Printer {
    fn line(&mut self, text: &str) {
        self.functions += &format!("{:width$}{text}\n", "", width = self.indent * 4);
    }

    pub(super) fn indented(&mut self, block: &Block) {
        self.indent += 1;
        block.0.iter().for_each(|stmt| self.stmt(stmt));
        self.indent -= 1;
    }

    pub(super) fn braced(&mut self, head: String, block: &Block) {
        self.line(format!("{head} {{").trim_start());
        self.indented(block);
        self.line("}");
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let text = match stmt {
            Stmt::Declare(variable, None) => self.local(variable),
            Stmt::Declare(variable, Some(value)) => format!("{} = {}", self.local(variable), self.expr(value)),
            Stmt::Assign(place, Some(operator), value)
                if self.glsl_function(*operator, &[place.clone(), value.clone()]).is_some() =>
            {
                format!("{} = {}", self.expr(place), self.expr(&place.binary(*operator, value)))
            }
            Stmt::Assign(place, operator, value) => {
                format!("{} {}= {}", self.expr(place), operator.map_or("", |it| it.symbol()), self.expr(value))
            }
            Stmt::Evaluate(expr) => self.expr(expr),
            Stmt::Break => "break".to_owned(),
            Stmt::Continue => "continue".to_owned(),
            Stmt::Return(None) => "return".to_owned(),
            Stmt::Return(Some(value)) => format!("return {}", self.expr(value)),
            Stmt::If(hint, condition, accept, reject) => return self.branch(*hint, condition, accept, reject),
            Stmt::Loop(hint, form, condition, body) => return self.repeat(*hint, form, condition, body),
            Stmt::Switch(selector, cases) => return self.switch(selector, cases),
            Stmt::Scope(block) => return self.braced(String::new(), block),
        };
        self.line(&(text + ";"));
    }

    /// `words` are for `Flatten` and `Keep`.
    fn hint(&mut self, hint: Hint, words: [&str; 2]) -> String {
        if hint == Hint::None {
            return String::new();
        }
        self.extension("GL_EXT_control_flow_attributes");
        let word = words[usize::from(hint == Hint::Keep)];
        self.pick(format!("[[{word}]] "), format!("[{word}] "))
    }

    fn branch(&mut self, hint: Hint, condition: &Expr, accept: &Block, reject: &Block) {
        let head = format!("{}if ({}) {{", self.hint(hint, ["flatten", "branch"]), self.expr(condition));
        self.line(&head);
        self.indented(accept);
        if reject.0.is_empty() { self.line("}") } else { self.braced("} else".to_owned(), reject) }
    }

    fn repeat(&mut self, hint: Hint, form: &Loop, condition: &Expr, body: &Block) {
        let (hint, condition) = (self.hint(hint, ["unroll", "loop"]), self.expr(condition));
        match form {
            Loop::For(counter, first, step) => {
                let (counter, first, step) = (self.local(counter), self.expr(first), self.expr(step));
                self.braced(format!("{hint}for ({counter} = {first}; {condition}; {step})"), body);
            }
            Loop::While => self.braced(format!("{hint}while ({condition})"), body),
            Loop::DoWhile => {
                self.line(&format!("{hint}do {{"));
                self.indented(body);
                self.line(&format!("}} while ({condition});"));
            }
        }
    }

    fn switch(&mut self, selector: &Expr, cases: &[(Label, Block)]) {
        let head = format!("switch ({}) {{", self.expr(selector));
        self.line(&head);
        for (label, body) in cases {
            let label = match label {
                Label::Case(number) if selector.ty == Type::UINT => format!("case {}u:", number.cast_unsigned()),
                Label::Case(number) => format!("case {number}:"),
                Label::Default => "default:".to_owned(),
            };
            self.braced(label, body);
        }
        // glslang takes empty braces for no statement, and the last label needs one.
        if self.is_glsl() && cases.last().is_some_and(|(_, body)| body.0.is_empty()) {
            self.line("break;");
        }
        self.line("}");
    }
}
