//! Buffers as values, which can be elements of arrays of descriptors, and in HLSL also arguments.

use ash::vk;

use super::Model::Absent;
use super::atomic::Cell;
use super::declarations::block_name;
use super::{
    Access, Builtin, Declaration, Expr, Kind, Language, Opaque, Operation, Printer, Returns, Spelled, Type, Variable,
};
use crate::test::{Scalar, Stage};

const UINT: Returns = Returns::Vector(Kind::Number(Scalar::U32), 1);

/// The methods of a buffer of words with a counter.
pub const INCREMENT: Builtin = Builtin::new("", "$0.IncrementCounter()", UINT, Absent);
pub const DECREMENT: Builtin = Builtin::new("", "$0.DecrementCounter()", UINT, Absent);
pub const APPEND: Builtin = Builtin::new("", "$0.Append($1)", Returns::Void, Absent);
pub const CONSUME: Builtin = Builtin::new("", "$0.Consume()", UINT, Absent);

#[derive(Clone)]
pub enum Form {
    /// With the type of its elements.
    Structured(Type),
    /// A uniform buffer of so many vectors of four words.
    Uniform(usize),
    /// HLSL's byte-address buffer, which is read as numbers of this type.
    Bytes(Scalar),
    /// HLSL's buffer of words whose name begins with `RW`, `Append` or `Consume`. Its counter has the next binding.
    Counted(&'static str),
}

#[derive(Clone)]
pub struct BufferType {
    /// Of GLSL's block.
    name: String,
    form: Form,
    access: Access,
}

impl BufferType {
    /// For the variable `name`.
    pub fn new(name: &str, form: Form, access: Access) -> BufferType {
        BufferType { name: block_name(name), form, access }
    }

    /// GLSL has no name for it, so there it is the whole block.
    pub fn handle(&self) -> Type {
        let (name, prefix) = (&self.name, if self.access == Access::Read { "" } else { "RW" });
        let spell = |language, ty| Printer::new(language, Stage::Compute).type_name(ty);
        let (glsl, hlsl) = match &self.form {
            Form::Structured(element) => (
                format!("buffer {name} {{ {} values[]; }}", spell(Language::Glsl, element)),
                format!("{prefix}StructuredBuffer<{}>", spell(Language::Hlsl, element)),
            ),
            Form::Uniform(count) => {
                (format!("uniform {name} {{ uvec4 values[{count}]; }}"), format!("ConstantBuffer<{name}>"))
            }
            Form::Bytes(_) => (String::new(), format!("{prefix}ByteAddressBuffer")),
            Form::Counted(prefix) => (String::new(), format!("{prefix}StructuredBuffer<uint>")),
        };
        Type::opaque(Opaque { glsl, hlsl, extensions: &[] })
    }

    /// The types that [`BufferType::handle`] only names.
    fn declare_contents(&self, printer: &mut Printer) {
        match &self.form {
            Form::Structured(element) => _ = printer.type_name(element),
            &Form::Uniform(count) if !printer.is_glsl() => {
                printer
                    .type_name(&Type::structure(&self.name, [("values", Type::vector(Scalar::U32, 4).array(count))]));
            }
            _ => {}
        }
    }

    pub fn descriptor_type(&self) -> vk::DescriptorType {
        match self.form {
            Form::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            _ => vk::DescriptorType::STORAGE_BUFFER,
        }
    }

    /// The variable of a binding in set 0, whose type is [`BufferType::handle`] or an array of that.
    pub fn declare(&self, name: &str, ty: Type, binding: u32) -> Expr {
        Expr::declared(name, ty, Descriptor { buffer: self.clone(), binding })
    }

    /// The array that a structured or a uniform buffer holds.
    pub fn elements(&self, buffer: &Expr) -> Expr {
        Expr::apply(self.clone(), [buffer])
    }

    /// An element that is a number. A uniform buffer counts in words.
    pub fn cell(&self, buffer: &Expr, index: &Expr) -> Cell {
        match self.form {
            Form::Bytes(scalar) => Cell::Bytes(scalar, buffer.clone(), index * scalar.size() as u32),
            Form::Uniform(_) => Cell::Place(self.elements(buffer).at(index / 4u32).at(index % 4u32)),
            _ => Cell::Place(self.elements(buffer).at(index)),
        }
    }

    /// A statement that assigns the number of elements to `place`.
    pub fn measure(&self, buffer: &Expr, place: &Expr) -> Expr {
        let mut call = Spelled::new(Type::Void);
        let (buffer, place) = (call.operand(buffer), call.operand(place));
        let hlsl = match self.form {
            Form::Bytes(scalar) => format!("{buffer}.GetDimensions({place}); {place} /= {}", scalar.size()),
            _ => format!("{{ uint stride; {buffer}.GetDimensions({place}, stride); }}"),
        };
        call.finish(format!("{place} = uint({buffer}.values.length())"), hlsl)
    }
}

/// See [`BufferType::elements`].
impl Operation for BufferType {
    fn result(&self, _: &[Expr]) -> Type {
        match &self.form {
            Form::Structured(element) => element.runtime_array(),
            &Form::Uniform(count) => Type::vector(Scalar::U32, 4).array(count),
            Form::Bytes(_) | Form::Counted(_) => Type::UINT.runtime_array(),
        }
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        self.declare_contents(printer);
        let has_member = printer.is_glsl() || matches!(self.form, Form::Uniform(_));
        printer.expand(if has_member { "$0.values" } else { "$0" }, call)
    }
}

struct Descriptor {
    buffer: BufferType,
    binding: u32,
}

impl Declaration for Descriptor {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let Descriptor { buffer, binding } = self;
        buffer.declare_contents(printer);
        if matches!(variable.ty, Type::Array(_, None)) {
            printer.extension("GL_EXT_nonuniform_qualifier");
        }
        let is_uniform = matches!(buffer.form, Form::Uniform(_));
        let qualifier = if is_uniform { String::new() } else { buffer.access.qualifier(printer) };
        let layout = match buffer.form {
            Form::Counted(_) => format!("[[vk::binding({binding}), vk::counter_binding({})]]", binding + 1),
            _ => printer.pick(format!("layout(binding = {binding})"), format!("[[vk::binding({binding})]]")),
        };
        let declarator = printer.declarator(&variable.ty, &variable.name);
        printer.global(format!("{layout} {qualifier}{declarator};"));
    }
}
