//! Byte-address buffers. The evaluator holds one as an array of bytes.

use super::Feature;
use crate::program::{Data, Declaration, Expr, Printer, Type, Undefined, Variable};
use crate::test::{Scalar, Value};

const OUTSIDE: Undefined = Undefined("an address is outside its buffer, or is not aligned");

pub struct ByteBuffer(Expr);

struct Binding {
    binding: u32,
    is_writable: bool,
}

impl Declaration for Binding {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (prefix, register) = if self.is_writable { ("RW", 'u') } else { ("", 't') };
        printer.global(format!("{prefix}ByteAddressBuffer {} : register({register}{});", variable.name, self.binding));
    }
}

impl ByteBuffer {
    pub fn new(name: &str, binding: u32, is_writable: bool) -> ByteBuffer {
        ByteBuffer(Expr::declared(name, Type::scalar(Scalar::U8).runtime_array(), Binding { binding, is_writable }))
    }

    /// The offset and the type of each scalar of a value at `address`. They are packed as in C, and a matrix goes
    /// column by column.
    pub fn places(ty: &Type, address: usize) -> Vec<(usize, Scalar)> {
        match *ty {
            Type::Scalar(kind) => vec![(address, kind.stored())],
            Type::Matrix(scalar, rows, columns) => {
                let offset = |index: usize| scalar.size() * (index % columns * rows + index / columns);
                (0..rows * columns).map(|index| (address + offset(index), scalar)).collect()
            }
            _ => ty.parts().zip(starts(ty)).flat_map(|(part, start)| Self::places(&part, address + start)).collect(),
        }
    }

    /// Words have methods of their own, and any other type a template.
    fn suffix(ty: &Type, template: &str) -> String {
        match *ty {
            Type::UINT => String::new(),
            Type::Vector(kind, size) if Type::Scalar(kind) == Type::UINT => size.to_string(),
            _ => template.to_owned(),
        }
    }

    pub fn load(&self, ty: &Type, address: &Expr) -> Expr {
        let result = ty.clone();
        let model = move |x: &[Data]| {
            let bytes = bytes_of(&x[0])?;
            let values = located(&result, &x[1], &bytes)?.into_iter().map(|(at, scalar)| scalar.read(&bytes, at));
            Data::exact(&result, values.flatten())
        };
        Feature::new(ty, format!("$0.Load{}($1)", Self::suffix(ty, "<$T>")), model).of([&self.0, address])
    }

    /// A statement.
    pub fn store(&self, address: &Expr, value: &Expr) -> Expr {
        let ty = value.ty.clone();
        let model = move |x: &[Data]| {
            let mut bytes = bytes_of(&x[2])?;
            for ((at, scalar), value) in located(&ty, &x[0], &bytes)?.into_iter().zip(x[1].values()?) {
                scalar.write(&mut bytes, at, value);
            }
            Ok(bytes.into_iter().map(Data::from).collect())
        };
        let pattern = format!("$2.Store{}($0, $1)", Self::suffix(&value.ty, ""));
        Feature::new(&Type::Void, pattern, model).of([address, value, &self.0])
    }

    /// A statement that leaves the number of bytes in `place`.
    pub fn measure(&self, place: &Expr) -> Expr {
        let model = |x: &[Data]| Ok(Data::from(x[0].parts().len() as u32));
        Feature::new(&Type::Void, "$0.GetDimensions($1)", model).of([&self.0, place])
    }
}

fn alignment(ty: &Type) -> usize {
    ty.try_kind()
        .map_or_else(|| ty.parts().map(|part| alignment(&part)).max().unwrap_or(1), |kind| kind.stored().size())
}

fn size(ty: &Type) -> usize {
    let ends = ByteBuffer::places(ty, 0).into_iter().map(|(at, scalar)| at + scalar.size());
    ends.max().unwrap_or(0).next_multiple_of(alignment(ty))
}

/// Where each part of a type begins.
fn starts(ty: &Type) -> impl Iterator<Item = usize> {
    ty.parts().scan(0usize, |end, part| {
        let start = end.next_multiple_of(alignment(&part));
        *end = start + size(&part);
        Some(start)
    })
}

fn bytes_of(buffer: &Data) -> Result<Vec<u8>, Undefined> {
    Ok(buffer.values()?.into_iter().map(|byte: Value| byte.to_int() as u8).collect())
}

fn located(ty: &Type, address: &Data, bytes: &[u8]) -> Result<Vec<(usize, Scalar)>, Undefined> {
    let address = address.to_int()? as usize;
    let fits = address.is_multiple_of(alignment(ty)) && address + size(ty) <= bytes.len();
    fits.then(|| ByteBuffer::places(ty, address)).ok_or(OUTSIDE)
}
