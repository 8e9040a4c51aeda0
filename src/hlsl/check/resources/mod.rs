//! Resources and other objects.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Object {
    pub element: Option<Ty>,
    pub number: u32,
}
#[derive(Clone, Copy, Debug)]
pub struct Texel;
#[derive(Default)]
pub struct State;

pub fn is_object_name(_: &str) -> bool {
    false
}

impl<'a> Checker<'a> {
    fn unsupported<T>(&mut self, span: Span) -> Checked<T> {
        self.fail(span, "unsupported", "resources are not supported yet")
    }
    pub fn object_type(&mut self, _: Name, _: &[TemplateArgument], _: Span) -> Option<Checked<Ty>> {
        None
    }
    pub fn object_shared_type(&mut self, _: Object) -> crate::types::TypeId {
        crate::types::TypeId::ERROR
    }
    pub fn object_name(&self, _: Object) -> String {
        String::new()
    }
    pub fn builtin_value(&mut self, _: Name, _: Span) -> Option<Checked<Value>> {
        None
    }
    pub fn call_method(&mut self, _: Value, call: &Call) -> Checked<Value> {
        self.unsupported(call.span)
    }
    pub fn object_member(&mut self, _: Value, ident: Ident) -> Checked<Value> {
        self.unsupported(ident.span)
    }
    pub fn index_object(&mut self, _: Value, _: Value, span: Span) -> Checked<Value> {
        self.unsupported(span)
    }
    pub fn object_contents(&mut self, _: Value) -> Option<Value> {
        None
    }
    pub fn convert_object(&mut self, _: Value, _: Ty) -> Option<Value> {
        None
    }
    pub fn store_texel(&mut self, _: Texel, _: Value, span: Span) -> Checked<Value> {
        self.unsupported(span)
    }
    pub fn declare_global(&mut self, declaration: &Declaration<'a>) -> Checked<Value> {
        self.unsupported(declaration.ident.span)
    }
    pub fn declare_buffer(&mut self, buffer: &'a ast::Buffer, _: &[Declaration<'a>]) -> Checked<Vec<Value>> {
        self.unsupported(buffer.ident.span)
    }
}
