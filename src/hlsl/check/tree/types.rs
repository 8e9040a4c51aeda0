//! HLSL's types, each with the shared type that stands for it in the typed tree.
//!
//! One-element vectors become scalars and matrices of one row or column become vectors. A row of any other matrix
//! becomes a SPIR-V column, so that `m[i]` keeps its meaning.

use std::fmt::Write;

use crate::base::{Arena, HashMap, IdMap, Name, define_id, limits};
use crate::diag::Code;
use crate::hir::FunctionId;
use crate::hlsl::check::inline_spirv::SpelledId;
use crate::hlsl::check::resources::{Object, ObjectKind};
use crate::hlsl::check::scope::ScopeId;
use crate::hlsl::check::templates::Instance;
use crate::hlsl::check::{Base, Checked, Declaration, FunctionRef, Modifiers, Numeric, Shape, Tree};
use crate::source::Span;
use crate::types::{ArrayLength, Flags, MatrixOrder, Precision, Qualifiers, Storage, StructId, Type, TypeId};

define_id! {
    /// An interned HLSL type. The type of a [`crate::hlsl::check::Value`] has no [`TypeQualifiers`], so `==` compares those.
    Ty
}
define_id!(RecordId);
define_id!(EnumId);

impl Ty {
    pub const VOID: Ty = Ty::at(0);
    pub const STRING: Ty = Ty::at(1);
    pub const BOOL: Ty = Ty::at(2);
    pub const INT: Ty = Ty::at(3);
    pub const UINT: Ty = Ty::at(4);
    pub const FLOAT: Ty = Ty::at(5);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TyKind {
    Void,
    String,
    Numeric(Numeric),
    /// A vector of more than four components.
    LongVector {
        base: Base,
        length: u16,
    },
    Enum(EnumId),
    /// One written `[]` has the length `Runtime`, unless an initializer sized it.
    Array {
        element: Ty,
        length: ArrayLength,
    },
    Record(RecordId),
    Object(Object),
    /// A type that is given by its SPIR-V instruction.
    Spelled(SpelledId),
}

/// What a declared type says without becoming another type. An array has those of its elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct TypeQualifiers {
    /// In SPIR-V's sense, where a keyword or `#pragma pack_matrix` gave one.
    pub order: Option<MatrixOrder>,
    pub normalization: Option<Normalization>,
    /// From a `typedef const`, or a template's argument.
    pub constant: bool,
    /// This and the next only tell the arguments of a template apart.
    pub volatile: bool,
    /// From the `decltype` of an element.
    pub reference: bool,
    pub precise: bool,
    pub coherent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Normalization {
    Signed,
    Unsigned,
}

/// A structure or class.
#[derive(Debug)]
pub struct Record<'a> {
    pub name: Name,
    pub shared: StructId,
    /// The bases, then the data members, in order.
    pub fields: Vec<Field<'a>>,
    pub scope: ScopeId,
    /// False until the closing brace.
    pub complete: bool,
    pub instance: Option<Instance>,
    pub completion: Completion,
    /// The structures and arrays nested in it, itself included.
    pub depth: usize,
    /// The scalars and objects in it; saturates.
    pub leaves: usize,
    /// See [`Checker::part_count`].
    pub parts: usize,
    pub has_long_vector: bool,
    pub is_interface: bool,
    /// Those among its bases. They have no fields.
    pub interfaces: Vec<RecordId>,
    pub conversions: Vec<Conversion>,
    /// The structure, itself or a base, whose conversions apply to it.
    pub converts_as: Option<RecordId>,
}

/// An `operator T()`.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub function: FunctionRef,
    pub id: FunctionId,
    pub result: Ty,
    pub writes_this: bool,
}

/// How far the definition of a structure has come.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Completion {
    /// An instance of a template whose members nothing has needed yet.
    Deferred,
    Begun,
    /// An instance whose members had errors.
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub declaration: Declaration<'a>,
    /// The member of the shared structure. Neighbouring bit-fields share one.
    pub member: u32,
    pub bits: Option<BitRange>,
    pub is_base: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct BitRange {
    pub offset: u32,
    pub width: u32,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub underlying: Base,
    /// It has no stated base and no negative enumerator. The module holds it as an `int`, but it widens as a `uint`.
    pub is_natural: bool,
    /// So far only declared, or defined without enumerators.
    pub is_empty: bool,
    pub values: Vec<i64>,
    pub scope: ScopeId,
}

#[derive(Debug)]
struct Entry {
    kind: TyKind,
    qualifiers: TypeQualifiers,
    plain: Ty,
    shared: TypeId,
    /// Asked for at nearly every node, so worked out once.
    numeric: Option<Numeric>,
    precision: Precision,
}

#[derive(Debug, Default)]
pub struct TypeTable {
    entries: Arena<Ty, Entry>,
    interned: HashMap<(TyKind, TypeQualifiers), Ty>,
    /// Those without qualifiers that have been made, to spare a hash.
    numerics: [[Option<Ty>; Shape::COUNT]; Base::COUNT],
    records: IdMap<RecordId, Ty>,
}

impl Tree<'_> {
    /// A texture's element as a vector. It may also be a small matrix, or a structure of scalars and vectors.
    pub fn texel_of(&self, element: Ty) -> Option<Numeric> {
        let base = match self.kind(element) {
            TyKind::Record(id) => {
                let mut bases =
                    self.records[id].fields.iter().map(|field| Some(self.numeric(field.declaration.ty)?.base));
                let first = bases.next()??;
                bases.all(|base| base == Some(first)).then_some(first)?
            }
            _ => self.numeric(element)?.base,
        };
        let shape = match self.leaf_count(element) {
            1 => Shape::Scalar,
            size @ 2..=4 => Shape::Vector(size as u8),
            _ => return None,
        };
        (base != Base::F64).then_some(Numeric { base, shape })
    }

    pub fn object_of(&mut self, kind: ObjectKind, element: Ty, number: u32) -> Ty {
        self.intern(TyKind::Object(Object { kind, element, number }))
    }

    pub fn plain_object(&mut self, kind: ObjectKind) -> Ty {
        self.object_of(kind, Ty::VOID, 0)
    }

    pub fn object_name(&self, object: Object) -> String {
        let name = object.kind.name();
        match (object.kind, object.element, object.number) {
            (ObjectKind::RayQuery { micromaps: true }, _, flags) => format!("{name}<{flags}, 1>"),
            (ObjectKind::RayQuery { .. }, _, flags) => format!("{name}<{flags}>"),
            (_, Ty::VOID, _) | (ObjectKind::Slices { .. }, ..) => name,
            (_, element, 0) => format!("{name}<{}>", self.type_name(element)),
            (_, element, number) => format!("{name}<{}, {number}>", self.type_name(element)),
        }
    }

    /// Whether one more level may go around a type of this depth.
    pub fn require_shallow(&mut self, depth: usize, span: Span) -> Checked<()> {
        if depth < limits::TYPE_DEPTH {
            return Ok(());
        }
        self.fail(span, Code::Limit, format!("this type is nested deeper than the limit of {}", limits::TYPE_DEPTH))
    }

    /// What a declaration says wherever it stands: precision, `precise`, `globallycoherent` and the order of matrices.
    pub fn qualifiers(&self, declaration: &Declaration, storage: Storage) -> Qualifiers {
        let mut qualifiers = Qualifiers::new(storage);
        qualifiers.precision = self.precision(declaration.ty);
        qualifiers.flags.set(Flags::PRECISE, declaration.modifiers.contains(Modifiers::PRECISE));
        qualifiers.flags.set(Flags::COHERENT, declaration.modifiers.contains(Modifiers::GLOBALLYCOHERENT));
        // Nothing else can change an invocation's own variable.
        let is_volatile = declaration.modifiers.contains(Modifiers::VOLATILE | Modifiers::GROUPSHARED);
        qualifiers.flags.set(Flags::VOLATILE, is_volatile);
        if self.numeric(self.innermost(declaration.ty)).is_some_and(|numeric| numeric.shape.is_true_matrix()) {
            let default = if self.settings.hlsl.row_major { MatrixOrder::ColumnMajor } else { MatrixOrder::RowMajor };
            qualifiers.layout_mut().matrix_order = Some(self.type_qualifiers(declaration.ty).order.unwrap_or(default));
        }
        // glslang relaxes the alignment of vectors only for scalars of up to 32 bits.
        if let Some(Numeric { base, shape: Shape::Vector(size @ 2..) }) = self.numeric(declaration.ty)
            && base.scalar().bits() == 64
            && !self.is_dxc()
            && self.settings.hlsl.layout == crate::target::HlslLayout::Relaxed
        {
            qualifiers.layout_mut().align = Some(if size == 2 { 16 } else { 32 });
        }
        qualifiers
    }

    pub fn intern_basic_types(&mut self) {
        self.intern(TyKind::Void);
        self.intern(TyKind::String);
        for base in [Base::Bool, Base::I32, Base::U32, Base::F32] {
            self.scalar(base);
        }
    }

    pub fn intern(&mut self, kind: TyKind) -> Ty {
        let qualifiers = match kind {
            TyKind::Record(id) if let Some(ty) = self.types.records.get(id) => return ty,
            TyKind::Array { element, .. } => self.type_qualifiers(element),
            _ => TypeQualifiers::default(),
        };
        self.intern_qualified(kind, qualifiers)
    }

    fn intern_qualified(&mut self, kind: TyKind, qualifiers: TypeQualifiers) -> Ty {
        if let Some(&ty) = self.types.interned.get(&(kind, qualifiers)) {
            return ty;
        }
        let plain = (qualifiers != TypeQualifiers::default()).then(|| match kind {
            TyKind::Array { element, length } => self.array(self.plain(element), length),
            _ => self.intern(kind),
        });
        let shared = self.shared_type_of(kind);
        let plain = plain.unwrap_or(Ty::at(self.types.entries.len()));
        let numeric = match kind {
            TyKind::Numeric(numeric) => Some(numeric),
            TyKind::Enum(id) => Some(Numeric { base: self.enums[id].underlying, shape: Shape::Scalar }),
            _ => None,
        };
        let precision = match kind {
            TyKind::Numeric(Numeric { base, .. }) | TyKind::LongVector { base, .. } if base.is_minimum_precision() => {
                Precision::Medium
            }
            TyKind::Array { element, .. } => self.precision(element),
            _ => Precision::None,
        };
        let ty = self.types.entries.push(Entry { kind, qualifiers, plain, shared, numeric, precision });
        match kind {
            TyKind::Numeric(Numeric { base, shape }) => self.types.numerics[base as usize][shape.index()] = Some(plain),
            TyKind::Record(id) => self.types.records.insert(id, plain),
            _ => {}
        }
        self.types.interned.insert((kind, qualifiers), ty);
        ty
    }

    fn shared_type_of(&mut self, kind: TyKind) -> TypeId {
        match kind {
            TyKind::Void => TypeId::VOID,
            TyKind::String => self.cx.types.intern(Type::String),
            TyKind::Numeric(Numeric { base, shape }) => match shape {
                Shape::Matrix { rows, columns } if rows > 1 && columns > 1 => {
                    self.cx.types.matrix(base.scalar(), rows, columns)
                }
                _ => self.cx.types.vector(base.scalar(), shape.count()),
            },
            TyKind::LongVector { base, length } => {
                let scalar = self.cx.types.scalar(base.scalar());
                self.cx.types.array(scalar, ArrayLength::fixed(length.into()))
            }
            TyKind::Enum(id) => self.cx.types.scalar(self.enums[id].underlying.scalar()),
            TyKind::Array { element, length } => self.cx.types.array(self.shared(element), length),
            TyKind::Record(id) => self.cx.types.intern(Type::Struct(self.records[id].shared)),
            TyKind::Object(object) => self.object_types().object_shared_type(object),
            TyKind::Spelled(id) => self.spelled[id].shared,
        }
    }

    pub fn with_qualifiers(&mut self, ty: Ty, qualifiers: TypeQualifiers) -> Ty {
        match self.kind(ty) {
            _ if qualifiers == self.type_qualifiers(ty) => ty,
            TyKind::Array { element, length } => {
                let element = self.with_qualifiers(element, qualifiers);
                self.array(element, length)
            }
            kind => self.intern_qualified(kind, qualifiers),
        }
    }

    #[inline]
    pub fn kind(&self, ty: Ty) -> TyKind {
        self.types.entries[ty].kind
    }

    #[inline]
    pub fn shared(&self, ty: Ty) -> TypeId {
        self.types.entries[ty].shared
    }

    #[inline]
    pub fn type_qualifiers(&self, ty: Ty) -> TypeQualifiers {
        self.types.entries[ty].qualifiers
    }

    /// The type without its qualifiers.
    #[inline]
    pub fn plain(&self, ty: Ty) -> Ty {
        self.types.entries[ty].plain
    }

    #[inline]
    pub fn numeric_type(&mut self, base: Base, shape: Shape) -> Ty {
        let known = self.types.numerics[base as usize][shape.index()];
        known.unwrap_or_else(|| self.intern(TyKind::Numeric(Numeric { base, shape })))
    }

    #[inline]
    pub fn scalar(&mut self, base: Base) -> Ty {
        self.numeric_type(base, Shape::Scalar)
    }

    /// A vector, or for one component the scalar.
    pub fn vector(&mut self, base: Base, size: u8) -> Ty {
        self.numeric_type(base, if size == 1 { Shape::Scalar } else { Shape::Vector(size) })
    }

    pub fn matrix(&mut self, base: Base, rows: u8, columns: u8) -> Ty {
        self.numeric_type(base, Shape::Matrix { rows, columns })
    }

    pub fn array(&mut self, element: Ty, length: ArrayLength) -> Ty {
        self.intern(TyKind::Array { element, length })
    }

    /// A scalar, vector or matrix. An enumeration counts as its integer.
    #[inline]
    pub fn numeric(&self, ty: Ty) -> Option<Numeric> {
        self.types.entries[ty].numeric
    }

    #[inline]
    pub fn object(&self, ty: Ty) -> Option<Object> {
        if let TyKind::Object(object) = self.kind(ty) { Some(object) } else { None }
    }

    #[inline]
    pub fn record_of(&self, ty: Ty) -> Option<RecordId> {
        if let TyKind::Record(id) = self.kind(ty) { Some(id) } else { None }
    }

    /// The type with every array dimension taken off.
    #[inline]
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while let TyKind::Array { element, .. } = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// Whether the type is or holds a resource or another value without bytes of its own.
    pub fn holds_opaque(&self, ty: Ty) -> bool {
        let types = &self.cx.types;
        let lacks_size = |ty| matches!(ty, Type::Spirv(id) if types[id].size_and_alignment.is_none());
        types.contains(self.shared(ty), &|ty| ty.is_opaque() || lacks_size(ty))
    }

    /// The scalars and objects in a value, which is how many an initializer list must give. Saturates.
    #[inline]
    pub fn leaf_count(&self, ty: Ty) -> usize {
        self.numeric(ty).map_or_else(|| self.count_leaves(ty), |numeric| numeric.shape.count().into())
    }

    fn count_leaves(&self, ty: Ty) -> usize {
        match self.kind(ty) {
            TyKind::Void => 0,
            TyKind::Numeric(numeric) => numeric.shape.count().into(),
            TyKind::Array { element, length } => {
                self.leaf_count(element).saturating_mul(self.cx.types.length(length).unwrap_or(0) as usize)
            }
            TyKind::LongVector { length, .. } => length.into(),
            TyKind::Record(id) => self.records[id].leaves,
            TyKind::String | TyKind::Enum(_) | TyKind::Object(_) | TyKind::Spelled(_) => 1,
        }
    }

    /// The work of taking a value apart: as `leaf_count`, but a vector or matrix counts as one, and so does an empty
    /// structure.
    pub fn part_count(&self, ty: Ty) -> usize {
        match self.kind(ty) {
            TyKind::Array { element, length } => {
                self.part_count(element).saturating_mul(self.cx.types.length(length).unwrap_or(0) as usize)
            }
            TyKind::LongVector { length, .. } => length.into(),
            TyKind::Record(id) => self.records[id].parts.max(1),
            _ => 1,
        }
    }

    /// The structures and arrays nested in a type.
    pub fn type_depth(&self, ty: Ty) -> usize {
        match self.kind(ty) {
            TyKind::Array { element, .. } => self.type_depth(element) + 1,
            TyKind::Record(id) => self.records[id].depth,
            TyKind::Spelled(id) => self.spelled[id].depth,
            _ => 0,
        }
    }

    #[inline]
    pub fn precision(&self, ty: Ty) -> Precision {
        self.types.entries[ty].precision
    }

    /// The type as a message spells it.
    pub fn type_name(&self, ty: Ty) -> String {
        let mut text = String::new();
        self.spell_type(ty, &mut text);
        text
    }

    pub fn spell_type(&self, ty: Ty, text: &mut String) {
        let named = |name, anonymous| if name == Name::EMPTY { anonymous } else { self.text(name) };
        match self.kind(ty) {
            TyKind::Void => *text += "void",
            TyKind::String => *text += "string",
            TyKind::Numeric(numeric) => _ = write!(text, "{numeric}"),
            TyKind::LongVector { base, length } => _ = write!(text, "vector<{}, {length}>", base.name()),
            TyKind::Enum(id) => *text += named(self.enums[id].name, "anonymous enum"),
            TyKind::Record(id) => *text += named(self.records[id].name, "anonymous struct"),
            TyKind::Object(object) => *text += &self.object_name(object),
            TyKind::Spelled(id) => *text += self.text(self.spelled[id].name),
            TyKind::Array { .. } => {
                self.spell_type(self.innermost(ty), text);
                let mut inner = ty;
                while let TyKind::Array { element, length } = self.kind(inner) {
                    *text += &self.cx.types.length(length).map_or("[]".to_owned(), |length| format!("[{length}]"));
                    inner = element;
                }
            }
        }
    }
}

impl Tree<'_> {
    /// Whether a value can have this type.
    pub fn require_complete(&mut self, ty: Ty, span: Span) -> Checked<()> {
        let fault = match self.kind(ty) {
            TyKind::Void => "has no values",
            TyKind::String => "can only be a literal, or a variable that names one",
            TyKind::Array { length: ArrayLength::Runtime, .. } => "needs a length here",
            TyKind::Record(id) if !self.records[id].complete => "is not yet defined here",
            TyKind::Record(id) if self.records[id].is_interface => {
                "is an interface, which only a parameter or an initialized variable can have as its type"
            }
            _ => return Ok(()),
        };
        self.fail(span, Code::IncompleteType, format!("`{}` {fault}", self.type_name(ty)))
    }
}
