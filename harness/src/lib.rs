//! Runs shader tests on Vulkan devices and checks what they compute.
