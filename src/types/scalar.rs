//! The kinds of scalar.

/// A kind of scalar: a boolean, or a signed (`I`), unsigned (`U`) or floating-point (`F`) number of that many bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    BFloat16,
    FloatE5M2,
    FloatE4M3,
    FloatE2M1,
    FloatE2M3,
    FloatE3M2,
    FloatUE8M0,
    FloatMxInt8,
}

impl Scalar {
    /// Picks among the forms of an operation for floats, signed integers and all others.
    pub fn select<T>(self, float: T, signed: T, unsigned: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed_integer() => signed,
            _ => unsigned,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        (Scalar::I8..=Scalar::U64).contains(&self)
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub(crate) fn is_unsigned_integer(self) -> bool {
        matches!(self, Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64)
    }

    pub(crate) fn is_float(self) -> bool {
        self >= Scalar::F16
    }

    /// Whether this is a float that has conversions, but no arithmetic or comparisons.
    pub(crate) fn is_storage_float(self) -> bool {
        self >= Scalar::BFloat16
    }

    /// The width in a buffer, where a boolean takes 32 bits.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 | Scalar::FloatE5M2 | Scalar::FloatE4M3 => 8,
            Scalar::FloatUE8M0 | Scalar::FloatMxInt8 => 8,
            Scalar::FloatE2M1 => 4,
            Scalar::FloatE2M3 | Scalar::FloatE3M2 => 6,
            Scalar::I16 | Scalar::U16 | Scalar::F16 | Scalar::BFloat16 => 16,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 64,
        }
    }

    /// The integer of this width and the given signedness.
    pub(crate) fn to_integer(self, signed: bool) -> Scalar {
        match (self.bits(), signed) {
            (8, true) => Scalar::I8,
            (8, false) => Scalar::U8,
            (16, true) => Scalar::I16,
            (16, false) => Scalar::U16,
            (64, true) => Scalar::I64,
            (64, false) => Scalar::U64,
            (_, true) => Scalar::I32,
            (_, false) => Scalar::U32,
        }
    }
}
