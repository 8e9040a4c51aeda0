//! The ways in which HLSL defines and calls a function, beyond those of GLSL.

use std::rc::Rc;

use super::Feature;
use crate::program::{Block, Data, Expr, Storage, Variable};

/// One way to wrap a function of `a` and `b`, which have the type of its result.
#[derive(Clone, Copy)]
pub struct Wrapper {
    pub name: &'static str,
    /// `$T` is the type, and `$B` the function's expression. What must not be chosen gives `b` instead.
    definitions: &'static [&'static str],
    call: &'static str,
}

const fn row(name: &'static str, definitions: &'static [&'static str], call: &'static str) -> Wrapper {
    Wrapper { name, definitions, call }
}

const TEMPLATE: &str = "template<typename T> T apply(T a, T b) { return $B; }";
const DECOY: &str = "template<typename T> T apply(T a, T b) { return b; }";
const BOX: &str = "template<typename T> struct Box { T a; T apply(T b) { return $B; } };";

#[rustfmt::skip]
pub const ALL: &[Wrapper] = &[
    row("template.deduced", &[TEMPLATE], "apply($0, $1)"),
    row("template.explicit", &[TEMPLATE], "apply<$T>($0, $1)"),
    row("template.specialized", &[DECOY, "template<> $T apply<$T>($T a, $T b) { return $B; }"], "apply($0, $1)"),
    row("template.overloaded", &[DECOY, "$T apply($T a, $T b) { return $B; }"], "apply($0, $1)"),
    row("template.structure", &[BOX], "((Box<$T>)$0).apply($1)"),
    row("template.partial", &[
        "template<typename T, int N> struct Choice { static T apply(T a, T b) { return b; } };",
        "template<typename T> struct Choice<T, 3> { static T apply(T a, T b) { return $B; } };",
    ], "Choice<$T, 1 + 2>::apply($0, $1)"),
    row("method.member", &["struct Box_$T { $T a; $T apply($T b) { return $B; } };"], "((Box_$T)$0).apply($1)"),
    row("method.changing", &[
        "struct Box_$T { $T a; void update($T b) { this.a = $B; } };",
        "$T apply($T a, $T b) { Box_$T boxes[2] = { b, a }; boxes[1].update(b); return boxes[1].a; }",
    ], "apply($0, $1)"),
    row("method.static", &["struct Box_$T { static $T apply($T a, $T b) { return $B; } };"], "Box_$T::apply($0, $1)"),
    row("method.inherited", &[
        "struct Base_$T { $T a; $T apply($T b) { return b; } $T first() { return a; } };",
        "struct Box_$T : Base_$T { $T b; $T apply() { $T a = first(); return $B; } };",
        "$T apply($T a, $T b) { Box_$T box = { a, b }; return box.apply(); }",
    ], "apply($0, $1)"),
    row("operator.binary", &[
        "struct Box_$T { $T a; Box_$T operator-(Box_$T other) { $T b = other.a; Box_$T box = { $B }; return box; } };",
    ], "((Box_$T)$0 - (Box_$T)$1).a"),
    row("operator.subscript", &["struct Box_$T { $T a; $T operator[]($T b) { return $B; } };"], "((Box_$T)$0)[$1]"),
    row("operator.call", &["struct Box_$T { $T a; $T operator()($T b) { return $B; } };"], "((Box_$T)$0)($1)"),
    row("function.namespace", &[
        "namespace outer { $T apply($T a, $T b) { return b; } }",
        "namespace outer { namespace middle { $T apply($T a, $T b) { return $B; } } }",
        "namespace outer { namespace middle { namespace inner { $T call($T a, $T b) { return apply(a, b); } } } }",
    ], "outer::middle::inner::call($0, $1)"),
    row("function.default", &["$T apply($T a, $T b, int choice = 7) { return choice == 7 ? $B : b; }"], "apply($0, $1)"),
];

impl Wrapper {
    /// Calls `function` on two operands. Its expression may name no type, since a template has one text for all.
    pub fn call(self, function: fn(&Expr, &Expr) -> Expr, [first, second]: [&Expr; 2]) -> Expr {
        let ty = first.ty.clone();
        let [a, b] = ["a", "b"].map(|name| Expr::variable(&Rc::new(Variable::new(name, ty.clone(), Storage::Local))));
        let body = function(&a, &b);
        let model = move |x: &[Data]| {
            Block::default().value_of(&function(&Expr::from_data(&ty, &x[0]), &Expr::from_data(&ty, &x[1])))
        };
        let feature = Feature::new(&first.ty, self.call, model).defined_by(move |printer| {
            let (ty, body) = (printer.type_name(&body.ty), printer.operand(&body));
            self.definitions.iter().for_each(|text| printer.global(text.replace("$T", &ty).replace("$B", &body)));
        });
        feature.of([first, second])
    }
}
