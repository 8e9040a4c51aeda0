//! Expressions. Each constructor checks its operands' types, and panics on a mistake of its caller.

use std::rc::Rc;

use super::{Binary, Data, Declaration, Kind, Operation, Signature, Storage, Type, Unary, Variable};
use crate::test::{Scalar, Value};

/// Cheap to clone. Rust's operators build expressions, from `Expr`, `&Expr`, `u32`, `i32`, `f32` and `bool`.
#[derive(Clone)]
pub(crate) struct Expr {
    pub ty: Type,
    pub op: Op,
    pub operands: Rc<[Expr]>,
}

#[derive(Clone)]
pub enum Op {
    /// A scalar.
    Constant(Value),
    Variable(Rc<Variable>),
    Member(usize),
    Index,
    Swizzle(Rc<[usize]>),
    Unary(Unary),
    Binary(Binary),
    /// `?:`, with a scalar condition.
    Conditional,
    /// Converts one operand of the same shape, repeats a scalar, or joins the operands. HLSL makes an array or a
    /// structure only in an initializer.
    Construct,
    Call(Rc<Signature>),
    Operation(Rc<dyn Operation>),
}

impl Expr {
    fn new(ty: Type, op: Op, operands: impl Into<Rc<[Expr]>>) -> Expr {
        Expr { ty, op, operands: operands.into() }
    }

    pub fn constant(kind: impl Into<Kind>, value: impl Into<Value>) -> Expr {
        let (kind, value) = (kind.into(), value.into());
        Expr::new(Type::Scalar(kind), Op::Constant(kind.stored().round(value)), [])
    }

    /// A constant of any type.
    #[track_caller]
    pub fn from_data(ty: &Type, data: &Data) -> Expr {
        match (ty, data) {
            (&Type::Scalar(kind), &Data::Scalar(value)) => Expr::constant(kind, value),
            _ => Expr::construct(ty, ty.parts().zip(data.parts()).map(|(ty, part)| Expr::from_data(&ty, part))),
        }
    }

    /// A constant whose every component is `value`.
    pub fn filled(ty: &Type, value: impl Into<Value>) -> Expr {
        let value = value.into();
        match *ty {
            Type::Scalar(kind) => Expr::constant(kind, value),
            Type::Vector(kind, _) => Expr::constant(kind, value).convert(ty),
            _ => Expr::construct(ty, ty.parts().map(|part| Expr::filled(&part, value))),
        }
    }

    pub fn variable(variable: &Rc<Variable>) -> Expr {
        Expr::new(variable.ty.clone(), Op::Variable(variable.clone()), [])
    }

    /// A global of each invocation.
    pub fn private(name: &str, value: impl Into<Expr>) -> Expr {
        let value = value.into();
        Expr::variable(&Rc::new(Variable::new(name, value.ty.clone(), Storage::Private(value))))
    }

    /// A variable that the pipeline provides.
    pub fn declared(name: &str, ty: Type, declaration: impl Declaration + 'static) -> Expr {
        Expr::variable(&Rc::new(Variable::new(name, ty, Storage::Declared(Rc::new(declaration)))))
    }

    /// A vector or a matrix from its components, which may come in vectors, or an aggregate from its parts.
    #[track_caller]
    pub fn construct(ty: &Type, parts: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        let parts: Vec<Expr> = parts.into_iter().map(Into::into).collect();
        if ty.is_aggregate() {
            assert!(ty.parts().eq(parts.iter().map(|part| part.ty.clone())), "wrong parts for {ty:?}");
        } else {
            assert_eq!(parts.iter().map(|part| part.ty.components()).sum::<usize>(), ty.components(), "{ty:?}");
            assert!(parts.iter().all(|part| part.ty.kind() == ty.kind()), "convert the parts of {ty:?} first");
        }
        match &parts[..] {
            [only] if only.ty == *ty => only.clone(),
            _ => Expr::new(ty.clone(), Op::Construct, parts),
        }
    }

    /// The vector of some scalars and vectors of one kind.
    #[track_caller]
    pub fn join(parts: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        let parts: Vec<Expr> = parts.into_iter().map(Into::into).collect();
        let size = parts.iter().map(|part| part.ty.components()).sum();
        Expr::construct(&Type::vector(parts[0].ty.kind(), size), parts)
    }

    /// To a type of the same shape, or from a scalar to a vector.
    #[track_caller]
    pub fn convert(&self, ty: &Type) -> Expr {
        let repeats = self.ty.is_scalar() && matches!(ty, Type::Vector(..));
        assert!(repeats || self.ty.with_kind(ty.kind()) == *ty, "{:?} does not convert to {ty:?}", self.ty);
        if self.ty == *ty { self.clone() } else { Expr::new(ty.clone(), Op::Construct, [self.clone()]) }
    }

    /// Converts each component.
    #[track_caller]
    pub fn to(&self, kind: impl Into<Kind>) -> Expr {
        self.convert(&self.ty.with_kind(kind))
    }

    #[track_caller]
    pub fn at(&self, index: impl Into<Expr>) -> Expr {
        let index = index.into();
        assert!(index.ty.is_scalar() && index.ty.kind().is_integer() && !matches!(self.ty, Type::Struct(_)));
        Expr::new(self.ty.part(0), Op::Index, [self.clone(), index])
    }

    #[track_caller]
    pub fn member(&self, name: &str) -> Expr {
        let Type::Struct(structure) = &self.ty else { panic!("{:?} has no members", self.ty) };
        self.part(structure.fields.iter().position(|field| field.name == name).expect("there is such a member"))
    }

    /// A member, an element, a matrix's vector or a vector's component.
    #[track_caller]
    pub fn part(&self, index: usize) -> Expr {
        match self.ty {
            Type::Struct(_) => Expr::new(self.ty.part(index), Op::Member(index), [self.clone()]),
            Type::Vector(..) => self.select_components(&[index]),
            _ => self.at(index as u32),
        }
    }

    /// Every scalar in it, in order.
    pub fn scalars(&self) -> Vec<Expr> {
        if self.ty.is_scalar() {
            return vec![self.clone()];
        }
        (0..self.ty.part_count()).flat_map(|index| self.part(index).scalars()).collect()
    }

    /// By letters from `xyzw`.
    #[track_caller]
    pub fn swizzle(&self, letters: &str) -> Expr {
        let component = |letter| "xyzw".find(letter).expect("a letter of a component");
        self.select_components(&letters.chars().map(component).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn select_components(&self, components: &[usize]) -> Expr {
        assert!(matches!(self.ty, Type::Vector(_, size) if components.iter().all(|&component| component < size)));
        Expr::new(Type::vector(self.ty.kind(), components.len()), Op::Swizzle(components.into()), [self.clone()])
    }

    pub fn unary(&self, operator: Unary) -> Expr {
        Expr::new(self.ty.clone(), Op::Unary(operator), [self.clone()])
    }

    /// The operands have one type, except that one may be a scalar, and that a shift's count may be any integer.
    #[track_caller]
    pub fn binary(&self, operator: Binary, right: impl Into<Expr>) -> Expr {
        let (mut left, mut right) = (self.clone(), right.into());
        let shape = if left.ty.is_scalar() { right.ty.with_kind(left.ty.kind()) } else { left.ty.clone() };
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        let fits = right.ty.is_scalar() || right.ty.with_kind(shape.kind()) == shape;
        assert!(fits && (is_shift || right.ty.kind() == shape.kind()), "{:?} {operator:?} {:?}", left.ty, right.ty);
        // GLSL lets no scalar stand for a vector in these places.
        let compares = operator.comparison_name().is_some();
        if compares || is_shift {
            left = left.convert(&shape);
        }
        if compares {
            right = right.convert(&shape);
        }
        Expr::new(if compares { shape.with_kind(Kind::Bool) } else { shape }, Op::Binary(operator), [left, right])
    }

    /// `self ? accept : reject`.
    #[track_caller]
    pub fn choose(&self, accept: impl Into<Expr>, reject: impl Into<Expr>) -> Expr {
        let (accept, reject) = (accept.into(), reject.into());
        assert!(self.ty == Type::BOOL && accept.ty == reject.ty, "{:?} ? {:?} : {:?}", self.ty, accept.ty, reject.ty);
        Expr::new(accept.ty.clone(), Op::Conditional, [self.clone(), accept, reject])
    }

    #[track_caller]
    pub fn call(function: &Rc<Signature>, arguments: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        let arguments: Vec<Expr> = arguments.into_iter().map(Into::into).collect();
        let expected = function.parameters.iter().map(|parameter| &parameter.ty);
        assert!(expected.eq(arguments.iter().map(|argument| &argument.ty)), "wrong arguments for {}", function.name);
        Expr::new(function.result.clone(), Op::Call(function.clone()), arguments)
    }

    /// Calls a built-in function or method.
    pub fn apply(operation: impl Operation + 'static, operands: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        let operands: Vec<Expr> = operands.into_iter().map(Into::into).collect();
        Expr::new(operation.result(&operands), Op::Operation(Rc::new(operation)), operands)
    }
}

macro_rules! methods {
    ($($method:ident: $operator:ident),*) => {
        impl Expr {$(
            #[track_caller]
            pub fn $method(&self, right: impl Into<Expr>) -> Expr {
                self.binary(Binary::$operator, right)
            }
        )*}
    };
}
methods!(less: Less, at_most: LessEqual, greater: Greater, at_least: GreaterEqual, equals: Equal, differs: NotEqual);
methods!(and: And, or: Or);

macro_rules! operators {
    ($owner:ty) => {
        operators!($owner; Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder);
        operators!($owner; BitAnd bitand BitAnd, BitOr bitor BitOr, BitXor bitxor BitXor);
        operators!($owner; Shl shl ShiftLeft, Shr shr ShiftRight);

        impl std::ops::Neg for $owner {
            type Output = Expr;
            fn neg(self) -> Expr {
                self.unary(Unary::Negate)
            }
        }

        impl std::ops::Not for $owner {
            type Output = Expr;
            fn not(self) -> Expr {
                self.unary(Unary::Not)
            }
        }
    };
    ($owner:ty; $($name:ident $method:ident $operator:ident),*) => {$(
        impl<T: Into<Expr>> std::ops::$name<T> for $owner {
            type Output = Expr;
            #[track_caller]
            fn $method(self, right: T) -> Expr {
                self.binary(Binary::$operator, right)
            }
        }
    )*};
}
operators!(Expr);
operators!(&Expr);

macro_rules! constants {
    ($($number:ty: $kind:expr),*) => {$(
        impl From<$number> for Expr {
            fn from(number: $number) -> Expr {
                Expr::constant($kind, number)
            }
        }
    )*};
}
constants!(u32: Scalar::U32, i32: Scalar::I32, f32: Scalar::F32, bool: Kind::Bool);

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Expr {
        expr.clone()
    }
}
