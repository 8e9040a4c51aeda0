//! The headers that come with DXC, for builds that have no copy of them on their include path.

use crate::source::Include;

const HEADERS: [(&str, &str); 3] = [
    ("vk/spirv.h", include_str!("vk/spirv.h")),
    ("vk/opcode_selector.h", include_str!("vk/opcode_selector.h")),
    ("vk/khr/cooperative_matrix.h", include_str!("vk/khr/cooperative_matrix.h")),
];

pub fn find(name: &str) -> Option<Include> {
    let (_, text) = HEADERS.iter().find(|header| header.0 == name)?;
    Some(Include::new(format!("<{name}>"), *text))
}
