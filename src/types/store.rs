//! The interner of types, and questions about them.

use std::ops::{Index, IndexMut};

use super::*;
use crate::base::{Arena, HashMap};

/// `types[id]` is a [`Type`], a [`Struct`], an [`Implicit`] or a [`SpirvType`], by the kind of id.
#[derive(Debug)]
pub struct Types {
    types: Arena<TypeId, Type>,
    interned: HashMap<Type, TypeId>,
    /// The scalars and vectors made so far, by scalar and size, to spare a hash.
    vectors: [[Option<TypeId>; 4]; Scalar::FloatMxInt8 as usize + 1],
    structs: Arena<StructId, Struct>,
    implicits: Arena<ImplicitId, Implicit>,
    spirv_types: Arena<SpirvTypeId, SpirvType>,
    interned_spirv_types: HashMap<SpirvType, TypeId>,
}

impl TypeId {
    pub const ERROR: TypeId = TypeId::at(0);
    pub const VOID: TypeId = TypeId::at(1);
    pub const BOOL: TypeId = TypeId::at(2);
    pub const I32: TypeId = TypeId::at(3);
    pub const U32: TypeId = TypeId::at(4);
    pub const F32: TypeId = TypeId::at(5);
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            types: Arena::default(),
            interned: HashMap::default(),
            vectors: Default::default(),
            structs: Arena::default(),
            implicits: Arena::default(),
            spirv_types: Arena::default(),
            interned_spirv_types: HashMap::default(),
        };
        types.intern(Type::Error);
        types.intern(Type::Void);
        for scalar in [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32] {
            types.scalar(scalar);
        }
        types
    }
}

impl Types {
    #[inline]
    pub fn intern(&mut self, ty: Type) -> TypeId {
        let (scalar, size) = match ty {
            Type::Scalar(scalar) => (scalar, 1),
            Type::Vector(scalar, size @ 2..=4) => (scalar, size),
            _ => return self.intern_by_hash(ty),
        };
        *self.vectors[scalar as usize][usize::from(size) - 1].get_or_insert_with(|| self.types.push(ty))
    }

    fn intern_by_hash(&mut self, ty: Type) -> TypeId {
        *self.interned.entry(ty).or_insert_with(|| self.types.push(ty))
    }

    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.intern(Type::Scalar(scalar))
    }

    /// A vector, or for one component the scalar.
    pub fn vector(&mut self, scalar: Scalar, size: u8) -> TypeId {
        if size == 1 { self.scalar(scalar) } else { self.intern(Type::Vector(scalar, size)) }
    }

    pub fn matrix(&mut self, scalar: Scalar, columns: u8, rows: u8) -> TypeId {
        self.intern(Type::Matrix { scalar, columns, rows })
    }

    pub fn array(&mut self, element: TypeId, length: ArrayLength) -> TypeId {
        self.intern(Type::Array { element, length })
    }

    /// A new structure, distinct from every other.
    pub fn add_struct(&mut self, definition: Struct) -> (StructId, TypeId) {
        let id = self.structs.push(definition);
        (id, self.intern(Type::Struct(id)))
    }

    pub fn add_implicit(&mut self) -> ImplicitId {
        self.implicits.push(Implicit::default())
    }

    pub fn spirv_type(&mut self, definition: SpirvType) -> TypeId {
        let known = self.interned_spirv_types.get(&definition).copied();
        let ty = known.unwrap_or_else(|| self.add_spirv_type(definition.clone()));
        *self.interned_spirv_types.entry(definition).or_insert(ty)
    }

    /// One that is distinct from every other, so that its definition may be replaced.
    pub fn add_spirv_type(&mut self, definition: SpirvType) -> TypeId {
        let id = self.spirv_types.push(definition);
        self.intern(Type::Spirv(id))
    }

    /// Whether the compilation has made any type that passes `test`.
    pub fn has_any(&self, test: impl Fn(Type) -> bool) -> bool {
        self.types.iter().any(|(_, &ty)| test(ty))
    }

    /// The component of a scalar, vector, matrix or cooperative type.
    pub fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Scalar(scalar)
            | Type::Vector(scalar, _)
            | Type::Matrix { scalar, .. }
            | Type::CooperativeMatrix { scalar, .. }
            | Type::CooperativeVector { scalar, .. }
            | Type::LongVector { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// The same shape, through arrays too, with another scalar.
    pub fn with_scalar(&mut self, ty: TypeId, new: Scalar) -> TypeId {
        let mut changed = self[ty];
        match &mut changed {
            Type::Scalar(scalar)
            | Type::Vector(scalar, _)
            | Type::Matrix { scalar, .. }
            | Type::CooperativeMatrix { scalar, .. }
            | Type::CooperativeVector { scalar, .. }
            | Type::LongVector { scalar, .. } => *scalar = new,
            Type::Array { element, .. } => *element = self.with_scalar(*element, new),
            _ => {}
        }
        self.intern(changed)
    }

    /// The components of a vector; 1 for anything else.
    pub fn vector_size(&self, ty: TypeId) -> u8 {
        if let Type::Vector(_, size) = self[ty] { size } else { 1 }
    }

    /// What indexing gives: an array's element, a matrix's column or a vector's scalar.
    pub fn element(&mut self, ty: TypeId) -> Option<TypeId> {
        match self[ty] {
            Type::Array { element, .. } => Some(element),
            Type::Matrix { scalar, rows, .. } => Some(self.vector(scalar, rows)),
            Type::Scalar(_) => None,
            _ => self.scalar_of(ty).map(|scalar| self.scalar(scalar)),
        }
    }

    /// The type with every array dimension taken off.
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// The structure or block that `ty` is, or is an array of.
    pub fn innermost_struct(&self, ty: TypeId) -> Option<StructId> {
        if let Type::Struct(id) = self[self.innermost(ty)] { Some(id) } else { None }
    }

    /// The length before any specialization; `None` while it is unknown, and for a run-time array.
    pub fn length(&self, length: ArrayLength) -> Option<u32> {
        match length {
            ArrayLength::Sized(extent) => Some(extent.value()),
            ArrayLength::Implicit(id) => self[id].length,
            ArrayLength::Runtime => None,
        }
    }

    /// Whether `ty` or anything nested in it passes `test`. Each structure is visited once.
    pub fn contains(&self, ty: TypeId, test: &dyn Fn(Type) -> bool) -> bool {
        let (mut pending, mut seen) = (smallvec::SmallVec::<[_; 16]>::new(), crate::base::HashSet::default());
        let mut next = Some(ty);
        while let Some(ty) = next {
            match self[ty] {
                found if test(found) => return true,
                Type::Array { element, .. } => pending.push(element),
                Type::Struct(id) if seen.insert(id) => pending.extend(self[id].members.iter().map(|member| member.ty)),
                _ => {}
            }
            next = pending.pop();
        }
        false
    }

    /// The scalars in a value, which is the length of its constant. Saturates; an unknown length counts as 0.
    pub fn component_count(&self, ty: TypeId) -> usize {
        match self[ty] {
            Type::Scalar(_) => 1,
            Type::Vector(_, size) => size.into(),
            _ => self.count_components(ty, &mut HashMap::default()),
        }
    }

    fn count_components(&self, ty: TypeId, known: &mut HashMap<StructId, usize>) -> usize {
        match self[ty] {
            Type::Void => 0,
            Type::Vector(_, size) => size.into(),
            Type::Matrix { columns, rows, .. } => usize::from(columns * rows),
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. } => length.value() as usize,
            Type::Array { element, length } => {
                self.count_components(element, known).saturating_mul(self.length(length).unwrap_or(0) as usize)
            }
            Type::Struct(id) => {
                if let Some(&count) = known.get(&id) {
                    return count;
                }
                let members = self[id].members.iter();
                let count = members.fold(0, |sum: usize, m| sum.saturating_add(self.count_components(m.ty, known)));
                known.insert(id, count);
                count
            }
            _ => 1,
        }
    }
}

impl Type {
    /// Whether a value of this type is a resource or another handle without bytes of its own.
    pub fn is_opaque(self) -> bool {
        matches!(
            self,
            Type::Image(_)
                | Type::Sampler { .. }
                | Type::AtomicCounter
                | Type::AccelerationStructure
                | Type::RayQuery
                | Type::HitObject { .. }
                | Type::Handle { .. }
        )
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id]
    }
}

impl Index<ImplicitId> for Types {
    type Output = Implicit;

    fn index(&self, id: ImplicitId) -> &Implicit {
        &self.implicits[id]
    }
}

impl IndexMut<ImplicitId> for Types {
    fn index_mut(&mut self, id: ImplicitId) -> &mut Implicit {
        &mut self.implicits[id]
    }
}

impl Index<SpirvTypeId> for Types {
    type Output = SpirvType;

    fn index(&self, id: SpirvTypeId) -> &SpirvType {
        &self.spirv_types[id]
    }
}

impl IndexMut<SpirvTypeId> for Types {
    fn index_mut(&mut self, id: SpirvTypeId) -> &mut SpirvType {
        &mut self.spirv_types[id]
    }
}
