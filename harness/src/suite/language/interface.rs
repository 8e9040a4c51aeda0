//! Arrays of structures of arrays that pass from the vertex to the fragment stage, indexed at run time in both.

use ash::vk::DescriptorType;

use super::{Variant, case};
use crate::Case;
use crate::program::interface::Varying;
use crate::program::{Expr, Program, Type, Uniform};
use crate::test::{Check, Format, Image, Pipeline, Resource, Scalar, Stage, Test};

/// The lengths of the outer and the inner array. Together they stay within the 16 locations that every device has.
const LENGTHS: [(u32, u32); 6] = [(1, 1), (1, 4), (2, 3), (3, 2), (4, 2), (2, 6)];
const SEED: u32 = 1000;

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |(outer, inner)| {
        case(variant, "interface", &format!("{outer}_by_{inner}"), move |variant, _| test(variant, outer, inner))
    };
    LENGTHS.into_iter().map(case).collect()
}

/// Pixel (x, y) shows component y of element x of item y, plus that item's tag.
fn test(variant: Variant, outer: u32, inner: u32) -> Test {
    let values = Type::vector(Scalar::U32, 4).array(inner as usize);
    let items = Type::structure("Item", [("tag", Type::UINT), ("values", values)]).array(outer as usize);
    let mut test = Test::default();
    let vertex = test.add_shader(variant.shader(&vertex(&items, outer, inner)));
    let fragment = test.add_shader(variant.shader(&fragment(&items)));
    let seed = test.add_resource(Resource::buffer("seed", &[SEED, 0, 0, 0]));
    let target =
        test.add_resource(Resource::image("target", Format::named("R32_UINT"), Image::flat(inner, outer), Vec::new()));
    let pipeline = Pipeline::graphics(vertex, fragment, [inner, outer], &[target]);
    test.draw_full_screen(pipeline.bind(0, 0, DescriptorType::UNIFORM_BUFFER, seed));
    let pixels = (0..outer).flat_map(|y| (0..inner).map(move |x| SEED * y + 10 * x + y + 1));
    test.expect(target, Check::equal(Scalar::U32, pixels));
    test
}

fn vertex(items: &Type, outer: u32, inner: u32) -> Program {
    let (mut program, items) = (Program::new(Stage::Vertex), Expr::output("items", items.clone(), Varying::flat(0)));
    let seed = Expr::declared("seed", Type::UINT, Uniform { binding: 0 });
    program.main.repeat("n", outer, |block, n| {
        let i = block.local("i", (n + &seed) % outer);
        block.assign(items.at(&i).member("tag"), &seed * &i);
        block.repeat("j", inner, |block, j| {
            let element = (j + &seed) % inner;
            block.assign(items.at(&i).member("values").at(&element), Expr::join([1u32, 2, 3, 4]) + &element * 10u32);
        });
    });
    program.main.assign(Expr::position(), Expr::input("corner", Type::vector(Scalar::F32, 4), Varying::at(0)));
    program
}

fn fragment(items: &Type) -> Program {
    let (mut program, items) = (Program::new(Stage::Fragment), Expr::input("items", items.clone(), Varying::flat(0)));
    let pixel = program.main.local("p", Expr::pixel());
    let (x, y) = (pixel.part(0), pixel.part(1));
    let shown = items.at(&y).member("tag") + items.at(&y).member("values").at(x).at(&y);
    program.main.assign(Expr::output("result", Type::UINT, Varying::at(0)), shown);
    program
}
