//! Barriers, and the terms of the memory models.

use super::{Expr, Mode, Spelled, Type};
use crate::test::TargetEnv;

/// GLSL's extension for explicit scopes and semantics.
pub(super) const SCOPES: &str = "GL_KHR_memory_scope_semantics";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Scope {
    Subgroup,
    Workgroup,
    QueueFamily,
    Device,
}

/// The kinds of memory that are ordered separately.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Buffer,
    Shared,
    Image,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

/// What GLSL states explicitly for a barrier or an atomic operation.
#[derive(Clone, Copy, Debug)]
pub struct Semantics {
    pub scope: Scope,
    pub order: Order,
    /// They may be the same.
    pub classes: [Class; 2],
    /// A release makes writes available, and an acquire makes them visible.
    pub flushes: bool,
}

impl Semantics {
    pub fn relaxed(scope: Scope) -> Semantics {
        Semantics { scope, order: Order::Relaxed, classes: [Class::Buffer; 2], flushes: false }
    }

    /// Three arguments.
    pub(super) fn glsl(self) -> String {
        let Semantics { scope, order, classes: [one, other], flushes } = self;
        let storage = match order {
            Order::Relaxed => "gl_StorageSemanticsNone".to_owned(),
            _ if one == other => format!("gl_StorageSemantics{one:?}"),
            _ => format!("gl_StorageSemantics{one:?} | gl_StorageSemantics{other:?}"),
        };
        let flush =
            |applies: bool, text| if flushes && (applies || order == Order::AcquireRelease) { text } else { "" };
        let available = flush(order == Order::Release, " | gl_SemanticsMakeAvailable");
        let visible = flush(order == Order::Acquire, " | gl_SemanticsMakeVisible");
        format!("gl_Scope{scope:?}, {storage}, gl_Semantics{order:?}{available}{visible}")
    }

    pub fn fence(self) -> Expr {
        statement(format!("memoryBarrier({})", self.glsl()), String::new(), &[SCOPES])
    }

    /// The invocations of its scope also wait for each other.
    pub fn barrier(self) -> Expr {
        statement(format!("controlBarrier(gl_Scope{:?}, {})", self.scope, self.glsl()), String::new(), &[SCOPES])
    }
}

fn statement(glsl: String, hlsl: String, extensions: &[&'static str]) -> Expr {
    let mut call = Spelled::new(Type::Void);
    call.extensions.extend(extensions);
    call.finish(glsl, hlsl)
}

/// How HLSL's barriers for a class, or for all, begin.
fn hlsl_prefix(class: Option<Class>) -> &'static str {
    class.map_or("All", |class| if class == Class::Shared { "Group" } else { "Device" })
}

/// The named function that orders one class of memory, or all. Only GLSL has one for the subgroup, or for all classes in
/// the workgroup.
pub fn fence(scope: Scope, class: Option<Class>) -> Expr {
    let suffix = class.map_or(String::new(), |class| format!("{class:?}"));
    match (scope, class) {
        (Scope::Subgroup, _) => {
            statement(format!("subgroupMemoryBarrier{suffix}()"), String::new(), &["GL_KHR_shader_subgroup_basic"])
        }
        (Scope::Workgroup, None) => statement("groupMemoryBarrier()".to_owned(), String::new(), &[]),
        _ => statement(format!("memoryBarrier{suffix}()"), format!("{}MemoryBarrier()", hlsl_prefix(class)), &[]),
    }
}

/// The workgroup waits, and orders its shared variables.
pub fn barrier() -> Expr {
    statement("barrier()".to_owned(), "GroupMemoryBarrierWithGroupSync()".to_owned(), &[])
}

/// HLSL's barrier of the workgroup, for one class of memory or for all.
pub fn group_sync(class: Option<Class>) -> Expr {
    statement(String::new(), format!("{}MemoryBarrierWithGroupSync()", hlsl_prefix(class)), &[])
}

/// The same, as Shader Model 6.8 writes it.
pub fn flagged_barrier(class: Class) -> Expr {
    let memory = if class == Class::Shared { "GROUP_SHARED_MEMORY" } else { "UAV_MEMORY" };
    statement(String::new(), format!("Barrier({memory}, GROUP_SYNC | GROUP_SCOPE)"), &[])
}

/// The subgroup waits, and orders all classes of memory.
pub fn subgroup_barrier() -> Expr {
    statement("subgroupBarrier()".to_owned(), String::new(), &["GL_KHR_shader_subgroup_basic"])
}

impl Mode {
    pub fn vulkan_memory_model() -> Mode {
        Mode {
            glsl: "#pragma use_vulkan_memory_model".to_owned(),
            extensions: &[SCOPES],
            flags: &["-fspv-use-vulkan-memory-model"],
            target: TargetEnv::vulkan(2),
            ..Mode::default()
        }
    }
}
