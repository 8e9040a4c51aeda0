//! The shaderproof compiler behind the C interfaces of libshaderc and of DXC. `include/` declares them.
//!
//! # Safety
//! Every exported function and method has the same contract, which is not repeated at each: a pointer is null or valid
//! for what the header says that it points to, a handle has not been released, and a callback does not unwind.

mod dxc;
mod raw;
mod shaderc;
