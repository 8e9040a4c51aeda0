//! Scripts for the tests here, and for the unit tests of the readers.

use std::path::{Path, PathBuf};

/// A script that runs `body` and then expects the first of four integers to be `expected`, on its line 14.
pub fn script(body: &str, expected: i32) -> String {
    format!(
        "#!amber
SHADER compute shader GLSL
#version 450
layout(binding = 0) volatile buffer Data {{ int data[]; }};
void main() {{ {body} }}
END
BUFFER data DATA_TYPE int32 SIZE 4 FILL 0
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END

RUN pipeline 1 1 1
EXPECT data IDX 0 EQ {expected}
"
    )
}

pub fn passing() -> String {
    script("data[0] = 7;", 7)
}

/// The project's own scripts for the harness.
pub fn own_scripts() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders/harness");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut scripts: Vec<_> = files.filter(|path| path.extension().unwrap() != "txt").collect();
    scripts.sort();
    scripts
}
