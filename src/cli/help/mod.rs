//! What `--help` and `--version` print.

const OWN: &str = include_str!("own.txt");

pub fn glslang() -> String {
    format!("{}\n{OWN}", include_str!("glslang.txt"))
}

pub fn glslc() -> String {
    format!("{}\n{OWN}", include_str!("glslc.txt"))
}

pub fn dxc() -> String {
    format!("{}\n{OWN}", include_str!("dxc.txt"))
}

pub fn version() -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!("shaderproof {version}: GLSL 4.60, ESSL 3.20 and HLSL 2021 to SPIR-V 1.0 to 1.6\n")
}
