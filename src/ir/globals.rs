//! Making types, constants and global variables, and asking about them.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use spirv::{FPEncoding, Op, StorageClass};

use super::{InstFlags, Module, Opcode, Operand, Operands, Value, ids, string_words};
use crate::base::Id as _;
use crate::types::Scalar;

impl Value {
    pub const VOID: Value = Value::at(0);
    pub const BOOL: Value = Value::at(1);
    pub const U32: Value = Value::at(2);
    pub const I32: Value = Value::at(3);
    pub const F32: Value = Value::at(4);
}

/// SPIR-V's number for each float that is not IEEE 754's.
const FLOAT_ENCODINGS: [(Scalar, u32); 8] = [
    (Scalar::BFloat16, FPEncoding::BFloat16KHR as u32),
    (Scalar::FloatE5M2, FPEncoding::Float8E5M2EXT as u32),
    (Scalar::FloatE4M3, FPEncoding::Float8E4M3EXT as u32),
    (Scalar::FloatE2M3, FPEncoding::Float6E2M3EXT as u32),
    (Scalar::FloatE3M2, FPEncoding::Float6E3M2EXT as u32),
    (Scalar::FloatE2M1, FPEncoding::Float4E2M1EXT as u32),
    (Scalar::FloatUE8M0, FPEncoding::Float8UnsignedE8M0EXT as u32),
    (Scalar::FloatMxInt8, FPEncoding::MXInt8EXT as u32),
];

/// A stored hash, widened for a table that looks at both its lowest and its highest bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Module {
    pub fn new() -> Self {
        let mut module = Self::default();
        module.intern_type(Op::TypeVoid, &[]);
        module.intern_type(Op::TypeBool, &[]);
        for signed in [0, 1] {
            module.intern_type(Op::TypeInt, &[32.into(), signed.into()]);
        }
        module.intern_type(Op::TypeFloat, &[32.into()]);
        module
    }

    /// The one instruction with this opcode, type, operands and flags.
    pub fn intern(&mut self, opcode: Opcode, ty: Option<Value>, operands: &[Operand], flags: InstFlags) -> Value {
        let mut hasher = FxHasher::default();
        hasher.write_usize(usize::from(opcode.number) ^ ty.map_or(0, |ty| ty.index() << 16));
        operands.iter().for_each(|operand| hasher.write_u32(operand.bits()));
        let hash = hasher.finish() as u32;
        let same = |&(found, other): &(Value, u32)| {
            other == hash && {
                let inst = &self[found];
                inst.opcode == opcode && inst.ty == ty && inst.flags == flags && self.operands(found) == operands
            }
        };
        match self.interned.find(spread(hash), same) {
            Some(&(found, _)) => found,
            None => {
                let value = self.create(opcode, ty, operands, flags);
                self.interned.insert_unique(spread(hash), (value, hash), |&(_, hash)| spread(hash));
                value
            }
        }
    }

    pub fn intern_type(&mut self, opcode: impl Into<Opcode>, operands: &[Operand]) -> Value {
        let opcode = opcode.into();
        self.intern(opcode, None, operands, self.type_flags(opcode.known, operands))
    }

    /// A type distinct from all others, so that it can have decorations of its own.
    pub fn declare_type(&mut self, op: Op, operands: &[Operand]) -> Value {
        self.create(op.into(), None, operands, self.type_flags(op, operands))
    }

    /// Gives its members to a structure that was declared first, so that they could refer to it.
    pub fn define_struct(&mut self, structure: Value, members: &[Value]) {
        let members = ids(members);
        let flags = self.type_flags(Op::TypeStruct, &members);
        self[structure].flags |= flags;
        self.set_operands(structure, &members);
    }

    fn type_flags(&self, op: Op, operands: &[Operand]) -> InstFlags {
        use Operand::{Id, Literal};
        let own = match (op, operands) {
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR, _) => {
                InstFlags::RESOURCE
            }
            (Op::TypeInt, [Literal(8), _]) => InstFlags::HOLDS_INT8,
            (Op::TypeInt, [Literal(16), _]) => InstFlags::HOLDS_INT16,
            (Op::TypeFloat, [Literal(16)]) => InstFlags::HOLDS_FLOAT16,
            (Op::TypePointer, &[Literal(class), Id(pointee)]) => match StorageClass::from_u32(class) {
                Some(StorageClass::UniformConstant | StorageClass::TileAttachmentQCOM) => InstFlags::RESOURCE,
                Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant)
                    if self.has(self.innermost(pointee), InstFlags::BLOCK) =>
                {
                    InstFlags::RESOURCE
                }
                _ => InstFlags::empty(),
            },
            (Op::TypeUntypedPointerKHR, &[Literal(class)]) if class == StorageClass::UniformConstant as u32 => {
                InstFlags::RESOURCE
            }
            (Op::TypeFunction, _) => InstFlags::empty(),
            _ => {
                let parts = operands.iter().filter_map(|operand| operand.id());
                parts.fold(InstFlags::empty(), |flags, part| flags | self[part].flags)
                    & (InstFlags::RESOURCE | InstFlags::HOLDS_SMALL)
            }
        };
        own | InstFlags::GLOBAL
    }

    pub fn scalar_type(&mut self, scalar: Scalar) -> Value {
        let bits = scalar.bits().into();
        match scalar {
            Scalar::Bool => Value::BOOL,
            Scalar::U32 => Value::U32,
            Scalar::I32 => Value::I32,
            Scalar::F32 => Value::F32,
            _ if scalar.is_float() => match FLOAT_ENCODINGS.iter().find(|row| row.0 == scalar) {
                Some(&(_, encoding)) => self.intern_type(Op::TypeFloat, &[bits, encoding.into()]),
                None => self.intern_type(Op::TypeFloat, &[bits]),
            },
            _ => self.intern_type(Op::TypeInt, &[bits, u32::from(scalar.is_signed_integer()).into()]),
        }
    }

    /// A vector type, or for one component the component.
    pub fn vector_type(&mut self, component: Value, size: u32) -> Value {
        if size == 1 { component } else { self.intern_type(Op::TypeVector, &[component.into(), size.into()]) }
    }

    /// The shape of `ty`, a scalar, vector or cooperative type, with another component.
    pub fn with_component(&mut self, ty: Value, component: Value) -> Value {
        let mut operands = Operands::from_slice(self.operands(ty));
        let Some(Operand::Id(first)) = operands.first_mut() else { return component };
        *first = component;
        self.intern_type(self[ty].opcode, &operands)
    }

    pub fn struct_type(&mut self, members: &[Value]) -> Value {
        self.intern_type(Op::TypeStruct, &ids(members))
    }

    pub fn pointer_type(&mut self, class: u32, pointee: Value) -> Value {
        self.intern_type(Op::TypePointer, &[class.into(), pointee.into()])
    }

    /// The storage class and pointee of a pointer *value*.
    #[inline]
    pub fn pointer_parts(&self, pointer: Value) -> Option<(u32, Value)> {
        let ty = self[pointer].ty.filter(|&ty| self.op_of(ty) == Op::TypePointer)?;
        if let [Operand::Literal(class), Operand::Id(pointee), ..] = *self.operands(ty) {
            Some((class, pointee))
        } else {
            None
        }
    }

    #[inline]
    pub fn storage_class(&self, pointer: Value) -> Option<StorageClass> {
        let ty =
            self[pointer].ty.filter(|&ty| matches!(self.op_of(ty), Op::TypePointer | Op::TypeUntypedPointerKHR))?;
        StorageClass::from_u32(self.literal_at(ty, 0)?)
    }

    /// Whether a type is the device address of a block, which may hold addresses of this very type.
    pub fn is_block_address(&self, ty: Value) -> bool {
        self.op_of(ty) == Op::TypePointer
            && self.literal_at(ty, 0) == Some(StorageClass::PhysicalStorageBuffer as u32)
            && self.id_at(ty, 1).is_some_and(|pointee| self.has(pointee, InstFlags::BLOCK))
    }

    #[inline]
    pub fn pointee(&self, pointer: Value) -> Value {
        self.pointer_parts(pointer).map_or(Value::VOID, |(_, pointee)| pointee)
    }

    /// The type of a composite's part. `index` matters only for a structure.
    #[inline]
    pub fn part_type(&self, ty: Value, index: u32) -> Value {
        self.id_at(ty, if self.op_of(ty) == Op::TypeStruct { index as usize } else { 0 }).unwrap_or(Value::VOID)
    }

    /// The parts of a composite type, where their number is fixed.
    #[inline]
    pub fn part_count(&self, ty: Value) -> Option<u32> {
        match self.op_of(ty) {
            Op::TypeVector | Op::TypeMatrix => self.literal_at(ty, 1),
            Op::TypeArray | Op::TypeVectorIdEXT => self.constant_u32(self.id_at(ty, 1)?),
            Op::TypeStruct => Some(self.operands(ty).len() as u32),
            _ => None,
        }
    }

    /// The type with every array dimension taken off.
    #[inline]
    pub fn innermost(&self, mut ty: Value) -> Value {
        while matches!(self.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.part_type(ty, 0);
        }
        ty
    }

    /// The scalar that a numeric type or an array of one is made of.
    #[inline]
    pub fn scalar_of(&self, ty: Value) -> Option<Scalar> {
        match if self.op_of(ty) == Op::TypeVector { self.id_at(ty, 0)? } else { ty } {
            Value::BOOL => Some(Scalar::Bool),
            Value::U32 => Some(Scalar::U32),
            Value::I32 => Some(Scalar::I32),
            Value::F32 => Some(Scalar::F32),
            _ => self.scalar_of_any(ty),
        }
    }

    fn scalar_of_any(&self, ty: Value) -> Option<Scalar> {
        let literal = |index| self.literal_at(ty, index);
        Some(match self.op_of(ty) {
            Op::TypeBool => Scalar::Bool,
            Op::TypeInt => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]
                .into_iter()
                .find(|scalar| Some(scalar.bits()) == literal(0))?
                .to_integer(literal(1) == Some(1)),
            Op::TypeFloat => match (literal(0)?, literal(1)) {
                (16, None) => Scalar::F16,
                (32, None) => Scalar::F32,
                (64, None) => Scalar::F64,
                (_, Some(encoding)) => FLOAT_ENCODINGS.iter().find(|row| row.1 == encoding)?.0,
                _ => return None,
            },
            Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeArray
            | Op::TypeRuntimeArray
            | Op::TypeVectorIdEXT
            | Op::TypeCooperativeMatrixKHR
            | Op::TypeCooperativeMatrixNV => return self.scalar_of(self.id_at(ty, 0)?),
            _ => return None,
        })
    }

    #[inline]
    pub fn holds_resource(&self, value: Value) -> bool {
        self[value].ty.is_some_and(|ty| self.has(ty, InstFlags::RESOURCE))
    }

    pub fn global(&mut self, op: Op, ty: Value, operands: &[Operand]) -> Value {
        self.intern(op.into(), Some(ty), operands, InstFlags::GLOBAL)
    }

    /// The words of a scalar's literal. Narrow signed integers are sign-extended, as SPIR-V demands.
    pub fn literal_words(scalar: Scalar, bits: u64) -> Operands {
        let unused = 64 - scalar.bits();
        let bits = if scalar.is_signed_integer() {
            ((bits << unused) as i64 >> unused) as u64
        } else {
            bits << unused >> unused
        };
        [bits as u32, (bits >> 32) as u32]
            .into_iter()
            .take(scalar.bits().div_ceil(32) as usize)
            .map(Into::into)
            .collect()
    }

    pub fn scalar_constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        if scalar == Scalar::Bool {
            return self.bool(bits != 0);
        }
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::F32 | Scalar::I32 | Scalar::U32 => self.global(Op::Constant, ty, &[(bits as u32).into()]),
            _ => self.global(Op::Constant, ty, &Self::literal_words(scalar, bits)),
        }
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.global(if value { Op::ConstantTrue } else { Op::ConstantFalse }, Value::BOOL, &[])
    }

    pub fn uint(&mut self, value: u32) -> Value {
        self.global(Op::Constant, Value::U32, &[value.into()])
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.global(Op::Constant, Value::I32, &[(value as u32).into()])
    }

    pub fn float(&mut self, value: f32) -> Value {
        self.global(Op::Constant, Value::F32, &[value.to_bits().into()])
    }

    pub fn null(&mut self, ty: Value) -> Value {
        match (self.op_of(ty), self.scalar_of(ty)) {
            (Op::TypeBool | Op::TypeInt | Op::TypeFloat, Some(scalar)) => self.scalar_constant(scalar, 0),
            _ => self.global(Op::ConstantNull, ty, &[]),
        }
    }

    pub fn undefined(&mut self, ty: Value) -> Value {
        self.global(Op::Undef, ty, &[])
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.named_global(Op::String, text)
    }

    /// The import of an extended instruction set.
    pub fn instruction_set(&mut self, name: &str) -> Value {
        match self.glsl_set {
            _ if name != "GLSL.std.450" => self.named_global(Op::ExtInstImport, name),
            Some(set) => set,
            None => {
                let set = self.named_global(Op::ExtInstImport, name);
                *self.glsl_set.insert(set)
            }
        }
    }

    fn named_global(&mut self, op: Op, text: &str) -> Value {
        let words: Operands = string_words(text).map(Into::into).collect();
        self.intern(op.into(), None, &words, InstFlags::GLOBAL)
    }

    /// The text of a string or an instruction set.
    pub fn text_of(&self, value: Value) -> String {
        let words = self.operands(value).iter().filter_map(|operand| operand.literal());
        let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The `GLSL.std.450` instruction that a value is.
    #[inline]
    pub fn glsl_op(&self, value: Value) -> Option<spirv::GlslStd450Op> {
        (self.op_of(value) == Op::ExtInst).then_some(())?;
        let &[Operand::Id(set), Operand::Literal(number), ..] = self.operands(value) else { return None };
        spirv::GlslStd450Op::from_u32(number).filter(|_| Some(set) == self.glsl_set)
    }

    pub fn global_variable(&mut self, class: u32, pointee: Value, initializer: Option<Value>) -> Value {
        let ty = self.pointer_type(class, pointee);
        let operands: Operands = [class.into()].into_iter().chain(initializer.map(Into::into)).collect();
        self.create(Op::Variable.into(), Some(ty), &operands, InstFlags::GLOBAL)
    }

    /// Whether a value is known now, whatever the specialization.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        use Op::*;
        matches!(self.op_of(value), Constant | ConstantTrue | ConstantFalse | ConstantComposite | ConstantNull)
    }

    /// Whether a value is a constant or a specialization constant.
    pub fn is_any_constant(&self, value: Value) -> bool {
        use Op::*;
        self.is_constant(value)
            || matches!(
                self.op_of(value),
                SpecConstant
                    | SpecConstantTrue
                    | SpecConstantFalse
                    | SpecConstantComposite
                    | SpecConstantOp
                    | ConstantCompositeReplicateEXT
                    | SpecConstantCompositeReplicateEXT
            )
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        match self.op_of(value) {
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse => Some(0),
            Op::Constant => {
                Some(u64::from(self.literal_at(value, 0)?) | u64::from(self.literal_at(value, 1).unwrap_or(0)) << 32)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn constant_u32(&self, value: Value) -> Option<u32> {
        self.constant_bits(value)?.try_into().ok()
    }
}
