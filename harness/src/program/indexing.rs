//! Descriptor heaps, and the mark of an index that differs between invocations.

use super::Model::Absent;
use super::texture::sampler_type;
use super::{Builtin, Declaration, Expr, Printer, Returns, Type, Variable};
use crate::test::TargetEnv;

const NON_UNIFORM_QUALIFIER: &str = "GL_EXT_nonuniform_qualifier";

pub const NON_UNIFORM: Builtin =
    Builtin::new("nonuniformEXT($0)", "NonUniformResourceIndex($0)", Returns::Like(0), Absent)
        .requiring(&[NON_UNIFORM_QUALIFIER]);

/// In HLSL a heap is an array in set 0. Resources have this binding, samplers the next, and counters the one after.
pub const HEAP_BINDING: u32 = 2;

/// A heap, seen as an array of `handle`s. `format` is GLSL's layout for a storage image, or empty. HLSL must assign an
/// element to a variable before it uses it.
pub fn heap(name: &str, handle: &Type, format: &'static str) -> Expr {
    Expr::declared(name, handle.runtime_array(), Heap { format, has_samplers: *handle == sampler_type(false) })
}

struct Heap {
    format: &'static str,
    has_samplers: bool,
}

impl Declaration for Heap {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        if !printer.is_glsl() {
            for (binding, heap) in (HEAP_BINDING..).zip(["resource", "sampler", "counter"]) {
                printer.flag(format!("-fvk-bind-{heap}-heap {binding} 0"));
            }
            return;
        }
        ["GL_EXT_descriptor_heap", NON_UNIFORM_QUALIFIER].iter().for_each(|name| printer.extension(name));
        printer.require_target(TargetEnv::vulkan(3));
        let declarator = printer.declarator(&variable.ty, &variable.name);
        // The type of a block has its storage in it.
        let storage = if declarator.contains('{') { "" } else { "uniform " };
        let separator = if self.format.is_empty() { "" } else { ", " };
        printer.global(format!("layout(descriptor_heap{separator}{}) {storage}{declarator};", self.format));
    }

    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        let hlsl = if self.has_samplers { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
        printer.pick(&*variable.name, hlsl).to_owned()
    }
}
