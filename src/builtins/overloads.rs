//! Turns the rows of one name into signatures with concrete types.

use smallvec::SmallVec;
use spirv::Op;

use super::function::{Formal, FunctionId, Recipe, Role, Traits};
use super::gate::{Conditions, Environment};
use super::pattern::{Element, Number, Pattern, Sampled, Size, Words, image_exists};
use super::table::{FUNCTIONS, bit, named};
use crate::types::{ArrayLength, Dim, Extent, Flags, Image, Precision, Scalar, Storage, Type, TypeId, Types};

/// One signature of a built-in function, with concrete types.
#[derive(Clone, Debug)]
pub struct Overload {
    pub function: FunctionId,
    pub result: TypeId,
    pub result_precision: Precision,
    pub parameters: SmallVec<[Parameter; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: TypeId,
    /// `ParamIn`, `ParamOut` or `ParamInOut`.
    pub storage: Storage,
    /// The memory qualifiers that an argument may have.
    pub flags: Flags,
    /// The argument is never converted.
    pub exact: bool,
}

const SCALARS: [Scalar; 20] = {
    use Scalar::*;
    [
        F32,
        I32,
        U32,
        Bool,
        F64,
        F16,
        I8,
        U8,
        I16,
        U16,
        I64,
        U64,
        BFloat16,
        FloatE5M2,
        FloatE4M3,
        FloatE2M1,
        FloatE2M3,
        FloatE3M2,
        FloatUE8M0,
        FloatMxInt8,
    ]
};

fn visible_rows(name: &str, environment: &Environment) -> impl Iterator<Item = FunctionId> {
    let rows = named(&FUNCTIONS, name, |function| function.name).flat_map(|function| {
        FUNCTIONS[function].rows.range().map(move |row| FunctionId { function: function as u16, row: row as u16 })
    });
    rows.filter(|id| id.gate().is_open(environment))
}

/// Whether the shader sees a function of this name, whatever extensions it needs.
pub fn is_function(name: &str, environment: &Environment) -> bool {
    visible_rows(name, environment).next().is_some()
}

/// The names of the visible functions, sorted.
pub fn function_names(environment: &Environment) -> Vec<&'static str> {
    let mut names: Vec<_> = FUNCTIONS.iter().map(|function| function.name.text()).collect();
    names.dedup();
    names.retain(|name| is_function(name, environment));
    names
}

/// The signatures that arguments of these types might be converted to. One that fits exactly comes alone.
pub fn candidates(name: &str, arguments: &[TypeId], environment: &Environment, types: &mut Types) -> Vec<Overload> {
    let mut inexact = SmallVec::<[_; 8]>::new();
    for id in visible_rows(name, environment) {
        let Some((bindings, scalar)) = Bindings::from_arguments(id, arguments, environment, types) else { continue };
        if let Some(t) = scalar.or((id.row().scalars == 0).then_some(Scalar::F32))
            && (id.row().scalars == 0 || id.row().scalars & bit(t) != 0)
            && let Some(overload) = (Bindings { t, ..bindings }).overload(types)
            && overload.parameters.iter().map(|parameter| parameter.ty).eq(arguments.iter().copied())
        {
            return vec![overload];
        }
        inexact.push(bindings);
    }
    inexact.into_iter().flat_map(Bindings::each_scalar).filter_map(|bindings| bindings.overload(types)).collect()
}

/// Every signature of `name` but those that take their types from a call's arguments.
pub fn overloads(name: &str, environment: &Environment, types: &mut Types) -> Vec<Overload> {
    let mut found = Vec::new();
    for id in visible_rows(name, environment) {
        let uses =
            |size| id.declared().iter().any(|formal| [formal.pattern.columns, formal.pattern.rows].contains(&size));
        let sizes = |size, least| if uses(size) { least..=4 } else { 4..=4 };
        let lengths = if uses(Size::N) { 1..=4 } else { sizes(Size::V, 2) };
        for bindings in Bindings::new(id, None, environment).each_scalar().flat_map(Bindings::each_image) {
            for (columns, rows) in sizes(Size::C, 2).flat_map(|c| sizes(Size::R, 2).map(move |r| (c, r))) {
                let each = lengths.clone().map(|n| Bindings { length: Length::Short(n), columns, rows, ..bindings });
                found.extend(each.filter_map(|bindings| bindings.overload(types)));
            }
        }
    }
    found
}

/// What `N` or `V` stands for.
#[derive(Clone, Copy)]
enum Length {
    Short(u8),
    Long(Extent),
    Cooperative(Extent),
}

/// Values for the variables of one row.
#[derive(Clone, Copy)]
struct Bindings<'a> {
    id: FunctionId,
    environment: &'a Environment,
    arguments: Option<&'a [TypeId]>,
    t: Scalar,
    length: Length,
    columns: u8,
    rows: u8,
    image: Option<Image>,
}

impl<'a> Bindings<'a> {
    fn new(id: FunctionId, arguments: Option<&'a [TypeId]>, environment: &'a Environment) -> Self {
        Self { id, environment, arguments, t: Scalar::F32, length: Length::Short(1), columns: 2, rows: 2, image: None }
    }

    /// No conversion changes a shape, so the arguments fix everything but `T`. Also gives the `T` that they suggest.
    fn from_arguments(
        id: FunctionId,
        arguments: &'a [TypeId],
        environment: &'a Environment,
        types: &Types,
    ) -> Option<(Self, Option<Scalar>)> {
        let declared = id.declared();
        let least = declared.iter().filter(|formal| !formal.is_conditional() && !formal.is_rest()).count();
        if arguments.len() < least || (arguments.len() > declared.len() && !declared.last()?.is_rest()) {
            return None;
        }
        let (mut bindings, mut scalar) = (Self::new(id, Some(arguments), environment), None);
        for (Formal { pattern, .. }, &ty) in id.formals(arguments.len()).zip(arguments) {
            match (pattern.element, types[ty]) {
                (Element::Image(_, sampled, shapes), Type::Image(image)) if shapes.admit(image) => {
                    bindings.image = bindings.image.or(Some(image));
                    scalar = scalar.or((sampled == Sampled::T).then_some(image.sampled));
                }
                (Element::Image(..), _) => return None,
                (Element::T, _) => scalar = scalar.or(types.scalar_of(ty)),
                _ => {}
            }
            bindings.bind_sizes(pattern, types[ty])?;
        }
        Some((bindings, scalar))
    }

    fn bind_sizes(&mut self, pattern: &Pattern, ty: Type) -> Option<()> {
        let mut bind = |size, value| match size {
            Size::C => self.columns = value,
            Size::R => self.rows = value,
            _ => {}
        };
        match (pattern.rows, ty) {
            (Size::C | Size::R, Type::Matrix { columns, rows, .. }) => {
                bind(pattern.columns, columns);
                bind(pattern.rows, rows);
            }
            (Size::C | Size::R, Type::Vector(_, size)) => bind(pattern.rows, size),
            (Size::N, Type::Scalar(_)) => {}
            (Size::N | Size::V, Type::Vector(_, size)) => self.length = Length::Short(size),
            (Size::N | Size::V, Type::LongVector { length, .. }) => self.length = Length::Long(length),
            (Size::N, Type::CooperativeVector { length, .. }) if self.id.has(Traits::COOPVEC) => {
                self.length = Length::Cooperative(length);
            }
            (Size::N | Size::V | Size::C | Size::R, _) => return None,
            _ => {}
        }
        Some(())
    }

    fn each_scalar(self) -> impl Iterator<Item = Self> {
        let mask = if self.id.row().scalars == 0 { bit(Scalar::F32) } else { self.id.row().scalars };
        SCALARS.into_iter().filter(move |&t| mask & bit(t) != 0).map(move |t| Self { t, ..self })
    }

    fn each_image(self) -> Vec<Self> {
        let Some(Element::Image(family, _, shapes)) = self.id.declared().first().map(|formal| formal.pattern.element)
        else {
            return vec![self];
        };
        let scalars = [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::F16, Scalar::I64, Scalar::U64];
        let images = family.kinds().iter().flat_map(|&kind| scalars.map(|scalar| shapes.images(kind, scalar)));
        images.flatten().map(|image| Self { image: Some(image), ..self }).collect()
    }

    /// Whether a shadow sampler's reference is an argument of its own.
    fn compares_apart(&self, image: Image) -> bool {
        image.shadow
            && (self.id.recipe() == Recipe::Gather
                || self.t == Scalar::F16
                || (image.dim == Dim::Cube && image.arrayed))
    }

    fn overload(&self, types: &mut Types) -> Option<Overload> {
        let is_present = |formal: &&Formal| match formal.role {
            Role::Compare => self.image.is_some_and(|image| self.compares_apart(image)),
            Role::Sample => self.image.is_some_and(|image| image.multisampled),
            _ => !formal.is_rest(),
        };
        let declared = self.id.declared();
        let fixed = declared.iter().filter(is_present).count();
        let count = self.arguments.map_or(fixed, <[_]>::len);
        if count != fixed && !(count > fixed && declared.last()?.is_rest()) {
            return None;
        }
        let mut parameters = SmallVec::new();
        for (index, formal) in self.id.formals(count).enumerate() {
            let ty = self.resolve(&formal.pattern, self.arguments.map(|arguments| arguments[index]), types)?;
            parameters.push(self.parameter(formal, ty));
        }
        let pattern = &self.id.row().result;
        let (result, result_precision) = (self.resolve(pattern, None, types)?, pattern.precision_in(self.environment));
        Some(Overload { function: self.id, result, result_precision, parameters })
    }

    fn parameter(&self, formal: &Formal, ty: TypeId) -> Parameter {
        let storage = match formal.pattern.words {
            words if words.contains(Words::OUT) => Storage::ParamOut,
            words if words.contains(Words::INOUT) => Storage::ParamInOut,
            _ => Storage::ParamIn,
        };
        let mut flags = Flags::MEMORY;
        if matches!(formal.pattern.element, Element::Image(..) | Element::Tensor) {
            flags.set(Flags::READONLY, formal.is(Words::READONLY));
            flags.set(Flags::WRITEONLY, formal.is(Words::WRITEONLY));
        }
        let is_long = matches!(formal.pattern.element, Element::T) && !matches!(self.length, Length::Short(_));
        let exact = formal.is(Words::EXACT)
            || is_long
            || matches!(formal.role, Role::Memory | Role::Buffer | Role::Array | Role::Pointer);
        Parameter { ty, storage, flags, exact }
    }

    /// The type that `pattern` stands for, if `argument` does not rule it out.
    fn resolve(&self, pattern: &Pattern, argument: Option<TypeId>, types: &mut Types) -> Option<TypeId> {
        match pattern.lengths[0] {
            None => self.resolve_element(pattern, argument, types),
            Some(Number::Fixed(length @ 1..)) => {
                let element = self.resolve_element(pattern, None, types)?;
                Some(types.array(element, ArrayLength::fixed(length.unsigned_abs())))
            }
            Some(_) => {
                let Type::Array { element, .. } = types[argument?] else { return None };
                (self.resolve_element(pattern, Some(element), types)? == element).then_some(argument?)
            }
        }
    }

    fn resolve_element(&self, pattern: &Pattern, argument: Option<TypeId>, types: &mut Types) -> Option<TypeId> {
        let scalar = match pattern.element {
            Element::Scalar(scalar) => scalar,
            Element::T => self.t,
            Element::Signed => self.t.to_integer(true),
            Element::Unsigned => self.t.to_integer(false),
            Element::G => self.image?.sampled,
            Element::Argument(index) => return self.arguments?.get(usize::from(index)).copied(),
            element => {
                let ty = self.unshaped(element, argument.map(|argument| types[argument]), types)?;
                return Some(types.intern(ty));
            }
        };
        Some(match (pattern.columns, pattern.rows, self.length) {
            (_, Size::N | Size::V, Length::Long(length)) => types.intern(Type::LongVector { scalar, length }),
            (_, Size::N, Length::Cooperative(length)) => types.intern(Type::CooperativeVector { scalar, length }),
            (_, Size::Fixed(long @ 5..), _) => {
                types.intern(Type::LongVector { scalar, length: Extent::Fixed(long.into()) })
            }
            (Size::Fixed(1), rows, _) => types.vector(scalar, self.size(rows)?),
            (columns, rows, _) => types.matrix(scalar, self.size(columns)?, self.size(rows)?),
        })
    }

    /// The type of an element that is not made of scalars.
    fn unshaped(&self, element: Element, argument: Option<Type>, types: &Types) -> Option<Type> {
        let opcode = if let Some(Type::Spirv(id)) = argument { Op::from_u32(types[id].opcode) } else { None };
        let fits = match (element, argument) {
            // A function's name is an argument without a type.
            (Element::Void | Element::Function, _) => return Some(Type::Void),
            (Element::String, _) => return Some(Type::String),
            (Element::Counter, _) if self.environment.holds(Conditions::RELAXED) => {
                return Some(Type::Scalar(Scalar::U32));
            }
            (Element::Counter, _) => return Some(Type::AtomicCounter),
            (Element::AccelerationStructure, _) => return Some(Type::AccelerationStructure),
            (Element::RayQuery, _) => return Some(Type::RayQuery),
            (Element::HitObjectExt, _) => return Some(Type::HitObject { nv: false }),
            (Element::HitObjectNv, _) => return Some(Type::HitObject { nv: true }),
            (Element::Image(..), None) => return self.unshaped(element, Some(Type::Image(self.image?)), types),
            (Element::Image(family, sampled, shapes), Some(Type::Image(image))) => {
                let scalar_fits = match sampled {
                    Sampled::Float => image.sampled == Scalar::F32,
                    Sampled::T => image.sampled == self.t,
                    Sampled::Any => self.t != Scalar::F16 || image.sampled == Scalar::F16,
                };
                scalar_fits
                    && family.kinds().contains(&image.kind)
                    && shapes.admit(image)
                    && image_exists(image, self.environment)
            }
            (Element::Any | Element::Rest, Some(ty)) => ty != Type::Void,
            (Element::Coopmat, Some(Type::CooperativeMatrix { usage, .. })) => usage.is_some(),
            (Element::CoopmatNv, Some(Type::CooperativeMatrix { usage, .. })) => usage.is_none(),
            (Element::Coopvec, Some(Type::CooperativeVector { .. } | Type::LongVector { .. })) => true,
            (Element::Footprint, Some(Type::Struct(id))) => {
                let anchor = Type::Vector(Scalar::U32, self.size(Size::D)?);
                matches!(&types[id].members[..], [first, _, _, _, _] if types[first.ty] == anchor)
            }
            (Element::Tensor, _) => opcode == Some(Op::TypeTensorARM),
            (Element::TensorLayout, _) => opcode == Some(Op::TypeTensorLayoutNV),
            (Element::TensorView, _) => opcode == Some(Op::TypeTensorViewNV),
            _ => false,
        };
        argument.filter(|_| fits)
    }

    fn size(&self, size: Size) -> Option<u8> {
        let image = match (size, self.length) {
            (Size::Fixed(size), _) | (Size::N | Size::V, Length::Short(size)) => return Some(size),
            (Size::C, _) => return Some(self.columns),
            (Size::R, _) => return Some(self.rows),
            _ => self.image?,
        };
        let (dimensions, layer) = (image.dim.coordinates(), u8::from(image.arrayed));
        let reference = u8::from(!self.compares_apart(image));
        Some(match size {
            // A one-dimensional shadow coordinate has an unused second component.
            Size::P if image.shadow => (dimensions + layer).max(2) + reference,
            Size::Q if image.shadow => 3 + reference,
            Size::Q => dimensions + 1,
            Size::D => dimensions,
            Size::I if image.dim == Dim::Cube => 3,
            Size::S if image.dim == Dim::Cube => 2 + layer,
            Size::X if image.shadow => 1,
            Size::X => 4,
            _ => dimensions + layer,
        })
    }
}
