//! Random declarations of blocks.

use super::{Binding, Dialect, Kind, RUNTIME_LENGTH, Random, Scalar, Shape, model};

/// Which scalars there are besides those of 32 bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Widths {
    Plain,
    Wide,
    Small,
}

#[derive(Clone)]
pub enum Type {
    /// A scalar or a vector. A boolean is stored as a `U32`.
    Numbers { scalar: Scalar, count: u32, boolean: bool },
    /// In SPIR-V's sense, so that `[column][row]` indexes it in both languages.
    Matrix { scalar: Scalar, columns: u32, rows: u32 },
    /// Without a length, a run-time array.
    Array(Box<Type>, Option<u32>),
    /// An index into [`Declaration::structs`].
    Struct(usize),
}

#[derive(Clone)]
pub struct Member {
    pub ty: Type,
    /// In SPIR-V's sense.
    pub row_major: Option<bool>,
    pub offset: Option<u64>,
    pub align: Option<u64>,
}

pub struct Declaration {
    /// Each uses only earlier ones.
    pub structs: Vec<Vec<Member>>,
    /// Of the block, or of a structured buffer's element.
    pub members: Vec<Member>,
    /// The order of matrices that have none of their own, in SPIR-V's sense.
    pub row_major: bool,
}

struct Generator<'a> {
    kind: Kind,
    widths: Widths,
    random: &'a mut Random,
    structs: Vec<Vec<Member>>,
}

impl Kind {
    pub(super) fn is_structured(self) -> bool {
        self.dialect == Dialect::Hlsl && self.binding == Binding::Storage
    }
}

impl Declaration {
    pub(super) fn random(kind: Kind, widths: Widths, random: &mut Random) -> Declaration {
        let limit = if kind.binding == Binding::PushConstants { 128 } else { 1536 };
        loop {
            let declaration = Generator { kind, widths, random, structs: Vec::new() }.declaration();
            let shape = declaration.shape(kind);
            if shape.size(RUNTIME_LENGTH) <= limit && shape.telling_scalars().len() <= 40 {
                return declaration;
            }
        }
    }

    /// Where the model puts every member.
    pub(super) fn shape(&self, kind: Kind) -> Shape {
        model::block(self, kind)
    }

    /// The type that `steps` lead to from the members.
    pub fn type_at<'a>(&'a self, steps: &[u32]) -> &'a Type {
        steps[1..].iter().fold(&self.members[steps[0] as usize].ty, |ty, &step| match ty {
            Type::Array(element, _) => element,
            Type::Struct(index) => &self.structs[*index][step as usize].ty,
            numbers => numbers,
        })
    }

    pub(super) fn is_boolean(&self, kind: Kind, steps: &[u32]) -> bool {
        matches!(self.type_at(&steps[if kind.is_structured() { 2 } else { 0 }..]), Type::Numbers { boolean: true, .. })
    }

    /// In a block with `offset` or `align`, Mesa's GLSL compiler sizes a structure by the block's matrix order even
    /// where the member has its own.
    pub fn misleads_mesa(&self) -> bool {
        let reordered =
            |it: &Member| matches!(it.ty.innermost(), Type::Struct(_)) && it.row_major == Some(!self.row_major);
        self.members.iter().any(reordered) && self.members.iter().any(|it| it.offset.or(it.align).is_some())
    }

    pub fn has_matrix(&self, ty: &Type) -> bool {
        match ty {
            Type::Numbers { .. } => false,
            Type::Matrix { .. } => true,
            Type::Array(element, _) => self.has_matrix(element),
            Type::Struct(index) => self.structs[*index].iter().any(|member| self.has_matrix(&member.ty)),
        }
    }
}

impl Type {
    pub fn innermost(&self) -> &Type {
        if let Type::Array(element, _) = self { element.innermost() } else { self }
    }
}

impl Generator<'_> {
    fn declaration(mut self) -> Declaration {
        let glsl = self.kind.dialect == Dialect::Glsl;
        let count = self.random.within(if self.kind.binding == Binding::PushConstants { 2..=5 } else { 3..=7 });
        let mut members: Vec<_> = (0..count).map(|_| self.member(0)).collect();
        if glsl && self.kind.binding == Binding::Storage && self.random.one_in(2) {
            let member = self.member(1);
            members.push(Member { ty: Type::Array(Box::new(member.ty), None), ..member });
        }
        // HLSL's default, column_major, is SPIR-V's RowMajor.
        let row_major = !glsl || self.random.one_in(3);
        let mut declaration = Declaration { structs: self.structs, members, row_major };
        // GLSL orders the matrices of a structure from the block's member, and HLSL where they are declared.
        for index in (0..declaration.members.len()).filter(|_| glsl) {
            let ordered = declaration.has_matrix(&declaration.members[index].ty) && self.random.one_in(2);
            declaration.members[index].row_major = ordered.then(|| self.random.one_in(2));
        }
        if self.random.one_in(3) {
            place_explicitly(&mut declaration, self.kind, self.random);
        }
        declaration
    }

    fn member(&mut self, depth: u32) -> Member {
        let ty = self.ty(depth);
        let ordered = self.kind.dialect != Dialect::Glsl
            && matches!(ty.innermost(), Type::Matrix { .. })
            && !self.random.one_in(3);
        Member { ty, row_major: ordered.then(|| !self.random.one_in(3)), offset: None, align: None }
    }

    fn ty(&mut self, depth: u32) -> Type {
        match self.random.below(if depth < 3 { 12 } else { 8 }) {
            0..=5 => {
                let (scalar, boolean) = (self.scalar(), self.random.one_in(12));
                Type::Numbers {
                    scalar: if boolean { Scalar::U32 } else { scalar },
                    count: self.random.pick(&[1, 1, 2, 3, 3, 4]),
                    boolean,
                }
            }
            6 | 7 => {
                let scalar = match self.scalar().size() {
                    8 => Scalar::F64,
                    4 => Scalar::F32,
                    _ => Scalar::F16,
                };
                Type::Matrix { scalar, columns: 2 + self.random.below(3), rows: 2 + self.random.below(3) }
            }
            8 | 9 => Type::Array(Box::new(self.ty(depth + 1)), Some(self.random.pick(&[1, 2, 2, 3]))),
            _ => {
                let members = (0..self.random.within(1..=3)).map(|_| self.member(depth + 1)).collect();
                self.structs.push(members);
                Type::Struct(self.structs.len() - 1)
            }
        }
    }

    fn scalar(&mut self) -> Scalar {
        let others: &[Scalar] = match self.widths {
            Widths::Wide if !self.random.one_in(3) => &[Scalar::F64, Scalar::F64, Scalar::I64, Scalar::U64],
            Widths::Small if self.kind.dialect == Dialect::Glsl && self.random.one_in(3) => &[Scalar::I8, Scalar::U8],
            Widths::Small if !self.random.one_in(3) => &[Scalar::F16, Scalar::F16, Scalar::I16, Scalar::U16],
            _ => &[Scalar::F32, Scalar::F32, Scalar::I32, Scalar::U32],
        };
        self.random.pick(others)
    }
}

/// Moves members to later offsets that the rules allow: a multiple of 32 further on keeps every alignment.
fn place_explicitly(declaration: &mut Declaration, kind: Kind, random: &mut Random) {
    // `packoffset` counts in words, and must be on every member or on none.
    let packoffset = kind.dialect == Dialect::Hlsl && kind.binding == Binding::Uniform;
    for index in 0..declaration.members.len() {
        let natural = model::offsets(declaration, kind)[index];
        let member = &mut declaration.members[index];
        match random.below(3) {
            _ if packoffset && (!matches!(member.ty, Type::Numbers { count: 1, .. }) || !natural.is_multiple_of(4)) => {
                member.offset = Some(natural.next_multiple_of(32));
            }
            0 => member.offset = Some(natural + 32),
            1 if kind.dialect == Dialect::Glsl => member.align = Some(random.pick(&[8, 16, 64])),
            _ if packoffset => member.offset = Some(natural),
            _ => {}
        }
    }
}
