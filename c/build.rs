//! Linker flags for the shared library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // A program then asks for this library, whichever of its names it was linked by.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libshaderproof_c.so");
        // Rust's thread-local destructors run when a caller's thread ends, which may be after `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
