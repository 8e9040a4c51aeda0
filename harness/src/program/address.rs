//! Memory that is reached by a device address: GLSL's buffer references, and HLSL's `vk::BufferPointer`.

use super::{Access, Expr, Operation, Printer, Spelled, Type};
use crate::test::TargetEnv;

/// What an address points to.
#[derive(Clone)]
pub struct Pointee {
    pub ty: Type,
    pub alignment: usize,
    /// Only GLSL states it.
    pub access: Access,
}

impl Pointee {
    pub fn new(ty: &Type, alignment: usize) -> Pointee {
        Pointee { ty: ty.clone(), alignment, access: Access::ReadWrite }
    }

    /// The place at a 64-bit address, or in GLSL also at a pair of words.
    pub fn at(&self, address: &Expr) -> Expr {
        Expr::apply(self.clone(), [address])
    }

    /// The place that lies `steps` references further on, by GLSL's arithmetic.
    pub fn beyond(&self, address: &Expr, steps: &Expr) -> Expr {
        Expr::apply(self.clone(), [address, steps])
    }

    /// Through HLSL's `vk::RawBufferLoad`.
    pub fn raw_load(&self, address: &Expr) -> Expr {
        let mut call = Spelled::new(self.ty.clone());
        let hlsl = format!("vk::RawBufferLoad<$T>({}, {})", call.operand(address), self.alignment);
        call.finish(String::new(), hlsl)
    }

    /// A statement.
    pub fn raw_store(&self, address: &Expr, value: &Expr) -> Expr {
        let mut call = Spelled::new(Type::Void);
        let hlsl =
            format!("vk::RawBufferStore({}, {}, {})", call.operand(address), call.operand(value), self.alignment);
        call.finish(String::new(), hlsl)
    }
}

impl Operation for Pointee {
    fn result(&self, _: &[Expr]) -> Type {
        self.ty.clone()
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        printer.require_target(TargetEnv::vulkan(2));
        let (ty, alignment) = (printer.type_name(&self.ty), self.alignment);
        if !printer.is_glsl() {
            return printer.expand(&format!("vk::BufferPointer<{ty}, {alignment}>($0).Get()"), call);
        }
        printer.extension("GL_EXT_buffer_reference");
        if !call.operands[0].ty.is_scalar() {
            printer.extension("GL_EXT_buffer_reference_uvec2");
        }
        let qualifier = self.access.qualifier(printer);
        let name = format!("To_{}{ty}_{alignment}", qualifier.replace(' ', "_"));
        let layout = format!("layout(buffer_reference, buffer_reference_align = {alignment})");
        printer.global(format!("{layout} {qualifier}buffer {name} {{ {ty} value; }};"));
        if call.operands.len() == 1 {
            return printer.expand(&format!("{name}($0).value"), call);
        }
        printer.extension("GL_EXT_buffer_reference2");
        printer.expand(&format!("({name}($0) + $1).value"), call)
    }
}
