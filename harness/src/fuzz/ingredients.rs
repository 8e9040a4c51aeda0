//! What a program is made of, by which findings are told apart.

use std::collections::BTreeSet;

use crate::program::{Direction, Expr, Kind, Language, Loop, Op, Program, Stmt};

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
