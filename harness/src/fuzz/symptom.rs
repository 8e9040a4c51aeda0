//! Tells one fault from another.

use std::collections::BTreeSet;

use crate::program::{Direction, Expr, Kind, Language, Loop, Op, Program, Stmt};
use crate::report::{Record, Status};

/// How a test fails. A reduction keeps it.
#[derive(Clone, PartialEq, Debug)]
pub enum Symptom {
    /// A compiler or a validator has said this, but for names and numbers.
    Refused(String),
    OnDevice(Status),
}

impl Symptom {
    /// `None` for a pass or a skip.
    pub fn of(record: &Record) -> Option<Symptom> {
        match record.status {
            Status::Pass | Status::Skip => None,
            Status::Fail if record.triage.is_none() || record.message.contains("does not pass spirv-val") => {
                let mut lines = record.message.lines();
                let cause = lines.clone().skip(1).find(|line| line.to_lowercase().contains("error")).or(lines.next());
                // Names stand in quotes, or have numbers in them.
                let unquoted = cause.unwrap_or_default().split('\'').step_by(2).flat_map(str::split_whitespace);
                let words: Vec<_> = unquoted.filter(|word| !word.contains(|it: char| it.is_ascii_digit())).collect();
                Some(Symptom::Refused(words.join(" ")))
            }
            status => Some(Symptom::OnDevice(status)),
        }
    }
}

/// The kinds of statement and operation in a program. One that has all those of a reduced finding probably has its fault.
pub fn ingredients(program: &Program) -> BTreeSet<String> {
    let (mut program, mut found) = (program.clone(), BTreeSet::new());
    program.visit_exprs(&mut |expr, _| found.extend(operation(expr)));
    program.visit_stmts(&mut |stmt| {
        found.extend(match stmt {
            Stmt::Assign(place, Some(operator), value) => operation(&place.binary(*operator, &*value)),
            Stmt::If(..) => Some("if".to_owned()),
            Stmt::Loop(_, Loop::DoWhile, ..) => Some("do".to_owned()),
            Stmt::Loop(..) => Some("loop".to_owned()),
            Stmt::Switch(..) => Some("switch".to_owned()),
            Stmt::Break => Some("break".to_owned()),
            Stmt::Continue => Some("continue".to_owned()),
            Stmt::Return(None) => Some("return".to_owned()),
            _ => None,
        });
    });
    found
}

fn operation(expr: &Expr) -> Option<String> {
    let kind = |expr: &Expr| expr.ty.try_kind().map_or("other".to_owned(), |kind| kind.name());
    let from = expr.operands.first().map(kind);
    Some(match &expr.op {
        Op::Unary(operator) => format!("{operator:?} {}", from?),
        Op::Binary(operator) => format!("{operator:?} {}", from?),
        Op::Construct if from != Some(kind(expr)) => format!("{} to {}", from?, kind(expr)),
        Op::Conditional => "?:".to_owned(),
        Op::Index if !matches!(expr.operands[1].op, Op::Constant(_)) => format!("index of {}", from?),
        Op::Call(signature) if signature.parameters.iter().any(|it| it.direction() != Direction::In) => {
            "out".to_owned()
        }
        Op::Call(_) => "call".to_owned(),
        Op::Operation(_) => {
            let blank = |it: &Expr| Expr::private("x", Expr { ty: it.ty.clone(), ..0u32.into() });
            let call = Expr { operands: expr.operands.iter().map(blank).collect(), ..expr.clone() };
            // A fault of a function seldom depends on the language, or on the width of a float.
            let is_float = expr.operands.first()?.ty.try_kind().is_some_and(Kind::is_float);
            format!("{} {}", call.text(Language::Glsl), if is_float { "float".to_owned() } else { from? })
        }
        _ => return None,
    })
}
