//! SPIR-V's types. One type of the tree has several, by where its values are kept.

use spirv::{Decoration, ImageFormat, Op, StorageClass};

use super::Lowerer;
use crate::ir::{InstFlags, Operand, Operands, Value};
use crate::target::SpirvVersion;
use crate::types::layout::Rules;
use crate::types::{
    ArrayLength, Dim, Extent, Flags, Image, ImageKind, MatrixOrder, Qualifiers, Scalar, SpirvTypeId, Storage, StructId,
    Type, TypeId, TypeOperand,
};

/// What beside the type decides how a value is spelled. The default is a plain value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(super) struct Form {
    /// An explicit layout, in which booleans are integers.
    pub rules: Option<Rules>,
    /// The type is a block, or an array of blocks, with this storage.
    pub block: Option<Storage>,
    pub format: Option<ImageFormat>,
    /// Scalars and vectors of 32-bit floats are kept as integers.
    pub float_bits: bool,
}

impl Form {
    pub fn of_member(self, member: &Qualifiers) -> Form {
        Form {
            rules: self.rules.map(|rules| rules.for_member(member)),
            block: None,
            format: member.layout().format,
            float_bits: self.float_bits || self.rules.is_some() && member.flags.contains(Flags::FLOAT_BITS),
        }
    }

    /// Whether `ty` is a matrix that is kept as an array of its rows, where its value has columns.
    pub fn transposes(self, ty: Type) -> bool {
        matches!(ty, Type::Matrix { scalar, .. } if !scalar.is_float())
            && self.rules.is_some_and(|rules| rules.order == MatrixOrder::RowMajor)
    }
}

impl Lowerer<'_> {
    /// The type of a plain value.
    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) -> Value {
        self.plain_types.get(ty).unwrap_or_else(|| {
            let lowered = self.type_in(ty, Form::default());
            self.plain_types.insert(ty, lowered);
            lowered
        })
    }

    pub(super) fn undefined(&mut self, ty: TypeId) -> Value {
        let ty = self.ty(ty);
        self.ir.undefined(ty)
    }

    /// The form of a block with this storage.
    pub(super) fn block_form(&self, block: StructId, storage: Storage) -> Form {
        use Storage::*;
        let is_laid_out = |qualifiers: &&Qualifiers| {
            matches!(storage, Uniform | Buffer | PushConstant | ShaderRecord | Shared)
                || qualifiers.flags.contains(Flags::PER_TASK)
        };
        let rules = self.cx.types[block].block.as_ref().filter(is_laid_out).map(Rules::of_block);
        Form { rules, block: Some(storage), ..Form::default() }
    }

    /// The form of the block behind a device address.
    pub(super) fn referent_form(&self, block: StructId) -> Form {
        // Any storage but `Buffer` gives the `Block` decoration, which a device address needs in every version.
        self.block_form(block, Storage::ShaderRecord)
    }

    pub(super) fn type_in(&mut self, ty: TypeId, form: Form) -> Value {
        if let Some(&known) = self.types.get(&(ty, form)) {
            return known;
        }
        let lowered = match self.cx.types[ty] {
            Type::Error | Type::Void | Type::String => Value::VOID,
            Type::Scalar(scalar) => self.scalar_in(scalar, form),
            Type::Vector(scalar, size) => self.vector_in(scalar, size, form),
            Type::Matrix { scalar, columns, rows } => match form.rules {
                Some(rules) if rules.keeps_as_array(scalar) => {
                    self.array_of_vectors(ty, scalar, rules.vectors_of_matrix(columns, rows), form)
                }
                None if !scalar.is_float() => self.array_of_vectors(ty, scalar, (columns, rows), form),
                _ => {
                    let column = self.vector_in(scalar, rows, Form::default());
                    self.ir.intern_type(Op::TypeMatrix, &[column.into(), u32::from(columns).into()])
                }
            },
            Type::Array { element, length } => {
                let (element, length) = (self.type_in(element, form), self.array_length(length, form));
                self.array_in(ty, element, length, form)
            }
            Type::Struct(id) => self.struct_in(ty, id, form),
            Type::Image(image) => self.image_type(image, form.format),
            Type::Sampler { .. } => self.ir.intern_type(Op::TypeSampler, &[]),
            Type::AtomicCounter => Value::U32,
            Type::AccelerationStructure => self.ir.intern_type(Op::TypeAccelerationStructureKHR, &[]),
            Type::RayQuery => self.ir.intern_type(Op::TypeRayQueryKHR, &[]),
            Type::HitObject { nv } => {
                self.ir.intern_type(if nv { Op::TypeHitObjectNV } else { Op::TypeHitObjectEXT }, &[])
            }
            Type::Reference(block) => {
                self.block_pointer(block, self.referent_form(block), StorageClass::PhysicalStorageBuffer as u32)
            }
            Type::Handle { block, storage } => {
                self.block_pointer(block, self.block_form(block, storage), self.block_class(storage) as u32)
            }
            Type::CooperativeMatrix { scalar, scope, rows, columns, usage } => {
                let op = if usage.is_some() { Op::TypeCooperativeMatrixKHR } else { Op::TypeCooperativeMatrixNV };
                let extents = [Some(scope), Some(rows), Some(columns), usage];
                self.sized_type(op, scalar, form, extents.into_iter().flatten())
            }
            Type::CooperativeVector { scalar, length } => {
                self.ir.require(spirv::Capability::CooperativeVectorNV);
                self.sized_type(Op::TypeVectorIdEXT, scalar, form, [length])
            }
            Type::LongVector { scalar, length: Extent::Fixed(length) } => {
                let component = self.scalar_in(scalar, form);
                self.ir.intern_type(Op::TypeVector, &[component.into(), length.into()])
            }
            Type::LongVector { scalar, length } => {
                self.ir.require(spirv::Capability::LongVectorEXT);
                self.sized_type(Op::TypeVectorIdEXT, scalar, form, [length])
            }
            Type::Spirv(id) => self.spelled_type(id, form),
        };
        self.types.insert((ty, form), lowered);
        lowered
    }

    fn scalar_in(&mut self, scalar: Scalar, form: Form) -> Value {
        match scalar {
            Scalar::Bool if form.rules.is_some() => Value::U32,
            Scalar::F32 if form.float_bits => Value::U32,
            _ => self.ir.scalar_type(scalar),
        }
    }

    fn array_of_vectors(&mut self, matrix: TypeId, scalar: Scalar, (count, size): (u8, u8), form: Form) -> Value {
        let vector = self.vector_in(scalar, size, Form { float_bits: false, ..form });
        let length = self.ir.uint(count.into());
        self.array_in(matrix, vector, Some(length), form)
    }

    fn vector_in(&mut self, scalar: Scalar, size: u8, form: Form) -> Value {
        let component = self.scalar_in(scalar, form);
        self.ir.vector_type(component, size.into())
    }

    fn sized_type(&mut self, op: Op, scalar: Scalar, form: Form, extents: impl IntoIterator<Item = Extent>) -> Value {
        let mut operands = Operands::from_slice(&[self.scalar_in(scalar, form).into()]);
        operands.extend(extents.into_iter().map(|extent| self.extent(extent).into()));
        self.ir.intern_type(op, &operands)
    }

    pub(super) fn extent(&mut self, extent: Extent) -> Value {
        match extent {
            Extent::Fixed(value) => self.ir.uint(value),
            Extent::Specialized { expr, .. } => self.constant_operand(expr),
        }
    }

    /// `None` for a run-time array, which only buffers and arrays of resources have.
    fn array_length(&mut self, length: ArrayLength, form: Form) -> Option<Value> {
        match length {
            ArrayLength::Sized(extent) => Some(self.extent(extent)),
            ArrayLength::Runtime => None,
            ArrayLength::Implicit(id) => {
                let implicit = self.cx.types[id];
                let is_runtime = form.rules.is_some() || implicit.dynamically_indexed;
                implicit.length.or((!is_runtime).then_some(implicit.used.max(1))).map(|length| self.ir.uint(length))
            }
        }
    }

    fn array_in(&mut self, ty: TypeId, element: Value, length: Option<Value>, form: Form) -> Value {
        let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
        let operands: Operands = [element].into_iter().chain(length).map(Into::into).collect();
        let Some(rules) = form.rules.filter(|_| form.block.is_none()) else {
            return self.ir.intern_type(op, &operands);
        };
        let stride = self.layouts.of_type(&self.cx.types, ty, rules).stride;
        if let Some(&known) = self.strided_arrays.get(&(element, length, stride)) {
            return known;
        }
        let array = self.ir.declare_type(op, &operands);
        self.decorate_bytes(array, None, Decoration::ArrayStride, stride);
        self.strided_arrays.insert((element, length, stride), array);
        array
    }

    fn decorate_bytes(&mut self, target: Value, member: Option<u32>, decoration: Decoration, bytes: u64) {
        match u32::try_from(bytes) {
            Ok(bytes) => self.ir.decorate_member(target, member, decoration, &[bytes]),
            Err(_) => self.unsupported("this buffer's layout passes the limit of 4 GiB for an offset or stride"),
        }
    }

    fn block_pointer(&mut self, block: StructId, form: Form, class: u32) -> Value {
        let ty = self.cx.types.intern(Type::Struct(block));
        let pointee = self.type_in(ty, form);
        self.ir.pointer_type(class, pointee)
    }

    fn struct_in(&mut self, ty: TypeId, id: StructId, form: Form) -> Value {
        let structure = self.ir.declare_type(Op::TypeStruct, &[]);
        // Recorded first, since a member may be a device address of this very block.
        self.types.insert((ty, form), structure);
        let definition = self.cx.types[id].clone();
        self.ir[structure].span = definition.span;
        self.ir.names.insert(structure, definition.name);
        self.ir.member_names.insert(structure, definition.members.iter().map(|m| (m.name, m.span)).collect());
        if let Some(storage) = form.block {
            self.ir[structure].flags |= InstFlags::BLOCK;
            let is_old_buffer = storage == Storage::Buffer && self.block_class(storage) == StorageClass::Uniform;
            self.ir.decorate(structure, if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block }, &[]);
        }
        let layout = form.rules.map(|rules| self.layouts.of_struct(&self.cx.types, id, rules));
        let inherited = definition.block.as_ref().map_or(Flags::empty(), |block| block.flags);
        let mut members = Vec::with_capacity(definition.members.len());
        for (index, member) in definition.members.iter().enumerate() {
            let inner = form.of_member(&member.qualifiers);
            let lowered = self.type_in(member.ty, inner);
            members.push(lowered);
            if let (Some(layout), Some(rules)) = (&layout, inner.rules) {
                self.decorate_bytes(structure, Some(index as u32), Decoration::Offset, layout.offsets[index]);
                self.decorate_matrix(structure, index as u32, member.ty, rules);
            }
            self.ir.qualify(structure, Some(index as u32), member.qualifiers.flags | inherited);
            self.decorate_struct_member(structure, index as u32, lowered, &member.qualifiers, form.block);
        }
        // Mesa's drivers refuse to pass or copy an empty structure.
        if members.is_empty() && form == Form::default() {
            members.push(Value::U32);
        }
        self.ir.define_struct(structure, &members);
        structure
    }

    pub(super) fn decorate_matrix(&mut self, structure: Value, index: u32, ty: TypeId, rules: Rules) {
        let types = &self.cx.types;
        if let Some(stride) = self.layouts.matrix_stride(types, ty, rules)
            && types.scalar_of(types.innermost(ty)).is_some_and(|scalar| !rules.keeps_as_array(scalar))
        {
            let order = if rules.order == MatrixOrder::RowMajor { Decoration::RowMajor } else { Decoration::ColMajor };
            self.ir.decorate_member(structure, Some(index), order, &[]);
            self.decorate_bytes(structure, Some(index), Decoration::MatrixStride, stride);
        }
    }

    fn image_type(&mut self, image: Image, format: Option<ImageFormat>) -> Value {
        let dim = match image.dim {
            Dim::D1 => spirv::Dim::Dim1D,
            Dim::D2 | Dim::External | Dim::ExternalYuv => spirv::Dim::Dim2D,
            Dim::D3 => spirv::Dim::Dim3D,
            Dim::Cube => spirv::Dim::DimCube,
            Dim::Rect => spirv::Dim::DimRect,
            Dim::Buffer => spirv::Dim::DimBuffer,
            Dim::Subpass => spirv::Dim::DimSubpassData,
            Dim::TileAttachment => spirv::Dim::DimTileImageDataEXT,
        };
        let implied = image.format.filter(|_| !self.settings.output.no_storage_format);
        let literals = [
            dim as u32,
            image.shadow.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            if image.kind == ImageKind::Storage { 2 } else { 1 },
            format.or(implied).unwrap_or(ImageFormat::Unknown) as u32,
        ];
        // Vulkan has no images of halves; the built-in functions convert.
        let widened = image.sampled == Scalar::F16 && self.settings.client.is_vulkan();
        let mut operands =
            Operands::from_slice(&[self.ir.scalar_type(if widened { Scalar::F32 } else { image.sampled }).into()]);
        operands.extend(literals.map(Operand::Literal));
        let ty = self.ir.intern_type(Op::TypeImage, &operands);
        // From SPIR-V 1.6 on, a texel buffer is never combined with a sampler.
        let is_bare_buffer = image.dim == Dim::Buffer && self.spirv_at_least(SpirvVersion::V1_6);
        if image.kind == ImageKind::Combined && !is_bare_buffer {
            self.ir.intern_type(Op::TypeSampledImage, &[ty.into()])
        } else {
            ty
        }
    }

    fn spelled_type(&mut self, id: SpirvTypeId, form: Form) -> Value {
        let definition = self.cx.types[id].clone();
        let lower = |&operand: &TypeOperand| match operand {
            TypeOperand::Literal(literal) => literal.into(),
            TypeOperand::Type(ty) => self.type_in(ty, Form { block: None, ..form }).into(),
            TypeOperand::Pointee(ty, rules) => {
                (self.ir.needs_legalizing, self.ir.has_pointer_values) = (true, true);
                self.type_in(ty, Form { rules, ..Form::default() }).into()
            }
            TypeOperand::Number(extent) => self.extent(extent).into(),
            TypeOperand::Bool(value) => self.ir.bool(value).into(),
            TypeOperand::Constant(expr) => self.constant_operand(expr).into(),
        };
        let operands: Operands = definition.operands.iter().map(lower).collect();
        self.ir.intern_type(definition.opcode, &operands)
    }

    /// The types of an aggregate's or matrix's parts, each with its form. `None` where their number is not fixed.
    pub(super) fn parts(&mut self, ty: TypeId, form: Form) -> Option<Vec<(TypeId, Form)>> {
        let count = match self.cx.types[ty] {
            Type::Struct(id) => self.cx.types[id].members.len(),
            Type::Matrix { columns, .. } => columns.into(),
            Type::Array { length, .. } if !matches!(length, ArrayLength::Sized(Extent::Specialized { .. })) => {
                self.cx.types.length(length)? as usize
            }
            _ => return None,
        };
        self.may_expand(count).then(|| (0..count).map(|index| self.part(ty, form, index as u32)).collect())
    }

    /// The type and form of a member or element.
    pub(super) fn part(&mut self, ty: TypeId, form: Form, index: u32) -> (TypeId, Form) {
        match self.cx.types[ty] {
            Type::Struct(id) => match self.cx.types[id].members.get(index as usize) {
                Some(member) => (member.ty, form.of_member(&member.qualifiers)),
                None => (TypeId::ERROR, form),
            },
            whole => {
                let float_bits = form.float_bits && !matches!(whole, Type::Matrix { .. });
                (self.cx.types.element(ty).unwrap_or(TypeId::ERROR), Form { float_bits, ..form })
            }
        }
    }
}
