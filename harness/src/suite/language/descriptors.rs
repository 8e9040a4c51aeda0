//! Arrays of descriptors, of which each invocation reads another element. A GPU keeps a descriptor once for a whole
//! subgroup, so it reads the wrong one if the index has lost its non-uniform mark on the way.

use std::rc::Rc;

use ash::vk::DescriptorType as Kind;

use super::{Random, Variant, case, evaluation};
use crate::Case;
use crate::program::buffer::{BufferType, Form};
use crate::program::indexing::NON_UNIFORM;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Block, Direction, Expr, Function, Program, Signature, Storage, Type, Variable};
use crate::test::{Binding, Descriptor, Format, Image, Resource, Scalar, Test};

const ELEMENTS: u32 = 4;
const INVOCATIONS: u32 = 64;
const BINDING: u32 = 2;

const ARRAYS: [(&str, Kind); 4] = [
    ("uniform_buffer", Kind::UNIFORM_BUFFER),
    ("storage_buffer", Kind::STORAGE_BUFFER),
    ("sampled_image", Kind::SAMPLED_IMAGE),
    ("storage_image", Kind::STORAGE_IMAGE),
];

/// The way from the mark to the access.
#[derive(Clone, Copy, Debug)]
enum Route {
    Direct,
    Local,
    Parameter,
    Result,
}

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |(name, kind): (&str, Kind), route: Route| {
        let name = format!("{name}.{route:?}").to_lowercase();
        case(variant, "descriptors", &name, move |variant, random| test(variant, kind, route, random))
    };
    let routes = [Route::Direct, Route::Local, Route::Parameter, Route::Result];
    ARRAYS.into_iter().flat_map(|array| routes.map(|route| case(array, route))).collect()
}

fn test(variant: Variant, kind: Kind, route: Route, random: &mut Random) -> Test {
    let values: Vec<u32> = (0..ELEMENTS).map(|element| 1000 * (element + 1) + random.below(1000)).collect();
    let indices: Vec<u32> = (0..INVOCATIONS).map(|_| random.below(ELEMENTS)).collect();
    let output = |(invocation, &index): (usize, &u32)| {
        (values[index as usize], format!("invocation {invocation} reads element {index}"))
    };
    let outputs = indices.iter().enumerate().map(output).collect();
    let mut test = evaluation::word_test(variant, &program(variant, kind, route), &indices, outputs);

    let mut descriptors = Vec::<Descriptor>::new();
    for (element, &value) in values.iter().enumerate() {
        let name = format!("item{element}");
        let resource = if matches!(kind, Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE) {
            Resource::image(name, Format::named("R32_UINT"), Image::flat(1, 1), value.to_le_bytes().into())
        } else {
            Resource::buffer(name, &[value, 0, 0, 0])
        };
        descriptors.push(test.add_resource(resource).into());
    }
    test.pipelines[0].set_binding(Binding { set: 0, binding: BINDING, kind, descriptors });
    test
}

/// GLSL's mark is a qualifier on the route. HLSL's is a call at its start.
fn program(variant: Variant, kind: Kind, route: Route) -> Program {
    let (mut program, [inputs, outputs]) = (Program::compute([INVOCATIONS, 1, 1]), evaluation::word_buffers());
    let start = |index: &Expr| variant.language.pick(index.clone(), NON_UNIFORM.of([index]));
    let index = program.main.local("i", inputs.at(Expr::local_index()));
    let parameter = Variable::parameter("j", Type::UINT, Direction::In);
    let value = match route {
        Route::Direct => read(kind, &NON_UNIFORM.of([index])),
        Route::Local => {
            let local = Variable { is_nonuniform: true, ..Variable::new("j", Type::UINT, Storage::Local) };
            read(kind, &program.main.declare(local, Some(start(&index))))
        }
        Route::Parameter => {
            let parameters = [Variable { is_nonuniform: true, ..parameter }];
            let get = program.function("get", Type::UINT, parameters, |block, [j]| block.returns(read(kind, &j)));
            Expr::call(&get, [start(&index)])
        }
        Route::Result => {
            let parameters = vec![Rc::new(parameter)];
            let body = Block::build(|block| block.returns(start(&Expr::variable(&parameters[0]))));
            let mark = Rc::new(Signature { name: "mark".into(), result: Type::UINT, parameters, is_nonuniform: true });
            program.functions.push(Function { signature: mark.clone(), body });
            read(kind, &Expr::call(&mark, [index]))
        }
    };
    program.main.assign(outputs.at(Expr::local_index()), value);
    program
}

/// The first word of an element.
fn read(kind: Kind, index: &Expr) -> Expr {
    let buffer = |form| {
        let ty = BufferType::new("items", form, Access::Read);
        let items = ty.declare("items", ty.handle().array(ELEMENTS as usize), BINDING);
        ty.elements(&items.at(index)).part(0)
    };
    let image = |usage| {
        let ty = TextureType { channels: 1, ..TextureType::new(Shape::Flat, Scalar::U32, usage) };
        let items = ty.declare("items", ty.handle().array(ELEMENTS as usize), BINDING);
        ty.of(items.at(index)).load(&Expr::join([0, 0]), ty.has_levels().then(|| 0.into()), None)
    };
    match kind {
        Kind::UNIFORM_BUFFER => buffer(Form::Uniform(1)).part(0),
        Kind::STORAGE_BUFFER => buffer(Form::Structured(Type::UINT)),
        Kind::SAMPLED_IMAGE => image(Usage::Sampled),
        _ => image(Usage::Storage(Some(Format::named("R32_UINT")), Access::Read)),
    }
}
