//! OpenGL's enumerants for types, as `glGetActiveUniform` gives them. Zero is for a type that has none.

use crate::types::{Dim, Image, ImageKind, Scalar, Type};

pub fn of(ty: Type) -> u32 {
    match ty {
        Type::Scalar(scalar) | Type::LongVector { scalar, .. } | Type::CooperativeVector { scalar, .. } => {
            vector(scalar, 1)
        }
        Type::Vector(scalar, size) => vector(scalar, size.into()),
        Type::Matrix { scalar, columns, rows } => matrix(scalar, columns.into(), rows.into()),
        Type::Image(shape) => image(shape).unwrap_or(0),
        Type::AtomicCounter => 0x92db,
        _ => 0,
    }
}

fn vector(scalar: Scalar, size: u32) -> u32 {
    let (one, two) = match scalar {
        Scalar::F16 => (0x8ff8, 0x8ff9),
        Scalar::F32 => (0x1406, 0x8b50),
        Scalar::F64 => (0x140a, 0x8ffc),
        Scalar::I32 => (0x1404, 0x8b53),
        Scalar::U32 => (0x1405, 0x8dc6),
        Scalar::I64 => (0x140e, 0x8fe9),
        Scalar::U64 => (0x140f, 0x8ff5),
        Scalar::Bool => (0x8b56, 0x8b57),
        _ => return 0,
    };
    if size == 1 { one } else { two + size - 2 }
}

fn matrix(scalar: Scalar, columns: u32, rows: u32) -> u32 {
    let (square, oblong) = match scalar {
        Scalar::F16 => (0x91c5, 0x91c8),
        Scalar::F32 => (0x8b5a, 0x8b65),
        Scalar::F64 => (0x8f46, 0x8f49),
        _ => return 0,
    };
    if columns == rows {
        square + columns - 2
    } else {
        oblong + 2 * (columns - 2) + rows - 2 - u32::from(rows > columns)
    }
}

fn image(image: Image) -> Option<u32> {
    // The order of `GL_IMAGE_1D` and those after it.
    let shape = match (image.dim, image.arrayed, image.multisampled) {
        (Dim::Subpass | Dim::TileAttachment, ..) => return None,
        (Dim::D1, false, _) => 0,
        (Dim::D3, ..) => 2,
        (Dim::Rect, ..) => 3,
        (Dim::Cube, false, _) => 4,
        (Dim::Buffer, ..) => 5,
        (Dim::D1, true, _) => 6,
        (Dim::Cube, true, _) => 8,
        (_, false, false) => 1,
        (_, true, false) => 7,
        (_, false, true) => 9,
        (_, true, true) => 10,
    };
    let row: [u16; 11] = match (image.kind == ImageKind::Storage, image.sampled, image.shadow) {
        (true, Scalar::F32, _) => return Some(0x904c + shape as u32),
        (true, Scalar::I32, _) => return Some(0x9057 + shape as u32),
        (true, Scalar::U32, _) => return Some(0x9062 + shape as u32),
        (true, Scalar::F16, _) => {
            [0x91e0, 0x91e1, 0x91e2, 0x91e3, 0x91e4, 0x91e8, 0x91e5, 0x91e6, 0x91e7, 0x91e9, 0x91ea]
        }
        (_, Scalar::F32, false) => {
            [0x8b5d, 0x8b5e, 0x8b5f, 0x8b63, 0x8b60, 0x8dc2, 0x8dc0, 0x8dc1, 0x900c, 0x9108, 0x910b]
        }
        (_, Scalar::F32, true) => [0x8b61, 0x8b62, 0, 0x8b64, 0x8dc5, 0, 0x8dc3, 0x8dc4, 0x900d, 0, 0],
        (_, Scalar::I32, _) => [0x8dc9, 0x8dca, 0x8dcb, 0x8dcd, 0x8dcc, 0x8dd0, 0x8dce, 0x8dcf, 0x900e, 0x9109, 0x910c],
        (_, Scalar::U32, _) => [0x8dd1, 0x8dd2, 0x8dd3, 0x8dd5, 0x8dd4, 0x8dd8, 0x8dd6, 0x8dd7, 0x900f, 0x910a, 0x910d],
        (_, Scalar::F16, false) => {
            [0x91ce, 0x91cf, 0x91d0, 0x91d2, 0x91d1, 0x91d6, 0x91d3, 0x91d4, 0x91d5, 0x91d7, 0x91d8]
        }
        (_, Scalar::F16, true) => [0x91d9, 0x91da, 0, 0x91db, 0x91de, 0, 0x91dc, 0x91dd, 0x91df, 0, 0],
        _ => return None,
    };
    Some(row[shape].into())
}
