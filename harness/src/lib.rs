//! Runs shader tests on Vulkan devices and checks what they compute.

pub mod test;

pub use ash::vk;
