//! Helper invocations, and the ways to discard a fragment.

use super::{FAMILY, quad_of};
use crate::Case;
use crate::program::fragment::{CLIP, DEMOTE, DISCARD, Derivative, Grain, IS_HELPER, TERMINATE};
use crate::program::interface::SystemValue;
use crate::program::{Block, Builtin, Direction, Expr, Language, Mode, Type, Variable};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, clip_coordinates, coverage, draws, vertex_shader};
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Scalar, TargetEnv, Test};

#[derive(Clone, Copy)]
struct Way {
    name: &'static str,
    statement: Builtin,
    /// The minor version of Vulkan that it is compiled for.
    version: u8,
    /// Whether the invocation goes on as a helper.
    demotes: bool,
}

pub fn cases(variant: Variant) -> Vec<Case> {
    let way = |name, statement, version, demotes| Way { name, statement, version, demotes };
    let own = variant.language.pick(
        [way("terminate", TERMINATE, 1, false), way("vulkan13", DISCARD, 3, false), way("demote", DEMOTE, 1, true)],
        [way("clip", CLIP, 1, false), way("clip-demote", CLIP, 3, true), way("demote", DEMOTE, 3, true)],
    );
    let discards = [way("kill", DISCARD, 1, false)].into_iter().chain(own).map(|way| {
        variant.case(FAMILY, &format!("discard.{}", way.name), move |variant, random| way.test(variant, random))
    });
    let helpers = [("variable", false), ("function", true)].map(|(name, calls)| {
        variant.case(FAMILY, &format!("helper.{name}"), move |variant, random| at_an_edge(variant, random, calls))
    });
    discards.chain(helpers).collect()
}

/// Only derivatives show what a helper computes. `value` must be `model` of the pixel, in the helpers too.
fn check_in_quad(
    table: &mut Table,
    block: &mut Block,
    (label, value): (&str, Expr),
    model: impl Fn(usize) -> f32,
    is_alive: impl Fn(usize) -> bool,
) {
    let value = value.to(Scalar::F32);
    let slopes = Expr::join([Derivative::X, Derivative::Y].map(|derivative| derivative.of(Grain::Fine, &value)));
    table.check(block, &format!("the derivatives of {label}"), slopes, |pixel| {
        let [across, down] = [1, SIDE].map(|bit| model(pixel | bit) - model(pixel & !bit));
        if is_alive(pixel) { Expected::values([across, down]) } else { Expected::Unreached }
    });
}

fn random_heights(table: &mut Table, random: &mut Random) -> (Expr, Vec<f32>) {
    let heights: Vec<_> = (0..PIXELS).map(|_| random.below(1000)).collect();
    (table.numbers(|pixel| heights[pixel]), heights.iter().map(|&height| height as f32).collect())
}

/// A triangle whose long edge cuts quads. The helpers beyond it load and compute, but neither store nor add.
fn at_an_edge(variant: Variant, random: &mut Random, calls: bool) -> Test {
    let is_covered = |pixel: usize| pixel % SIDE + pixel / SIDE <= 6;
    let (mut scene, mut fragment) = Scene::square(1);
    let (table, main) = (&mut scene.table, &mut fragment.main);
    let variable = Expr::input("is_helper", Type::BOOL, SystemValue::new("gl_HelperInvocation", "HelperInvocation"));
    let is_helper = if calls { IS_HELPER.value() } else { variable };
    table.check(main, "being a helper", is_helper.clone(), |pixel| {
        if is_covered(pixel) { Expected::value(false) } else { Expected::Unreached }
    });
    check_in_quad(table, main, ("being a helper", is_helper), |pixel| (!is_covered(pixel)).into(), is_covered);
    let (height, heights) = random_heights(table, random);
    check_in_quad(table, main, ("a loaded number", height), |pixel| heights[pixel], is_covered);
    table.sum(main, "the invocations that add", 1u32.into(), (0..PIXELS).filter(|&it| is_covered(it)).count() as u32);

    let corners = [[0.0, 0.0], [7.25, 0.0], [0.0, 7.25]].map(|corner| clip_coordinates(corner, [SIDE; 2]));
    let color = scene.color;
    let mut test = scene.finish(variant, &[vertex_shader(&corners), fragment], draws(3));
    test.expect(color, coverage(PIXELS, |pixel| Some(is_covered(pixel))));
    test
}

impl Way {
    fn discard_if(self, block: &mut Block, condition: Expr) {
        if self.statement.name(Language::Hlsl) == "clip" {
            // A zero does not discard.
            block.run(self.statement.of([Expr::join([1f32.into(), condition.choose(-0.5f32, 0f32), 2f32.into()])]));
        } else {
            block.when(condition, |branch| branch.run(self.statement.value()));
        }
    }

    /// Each pixel is discarded in `main`, in a function, in a loop, or never.
    fn test(self, variant: Variant, random: &mut Random) -> Test {
        // The first quad is discarded whole, and the last not at all.
        let fate = |pixel| {
            if quad_of(pixel)[3] == PIXELS - 1 { 3 } else { random.below(if quad_of(pixel)[0] == 0 { 3 } else { 5 }) }
        };
        let fates: Vec<u32> = (0..PIXELS).map(fate).collect();
        let (mut scene, mut fragment) = Scene::square(1);
        fragment.modes.push(Mode { target: TargetEnv::vulkan(self.version), ..Mode::default() });
        let parameter = Variable::parameter("ends", Type::BOOL, Direction::In);
        let function = fragment.function("leave", Type::Void, [parameter], |body, [ends]| self.discard_if(body, ends));

        let (table, main) = (&mut scene.table, &mut fragment.main);
        let fate = main.local("fate", table.numbers(|pixel| fates[pixel]));
        table.check(main, "a store before any discard", fate.clone(), |pixel| Expected::value(fates[pixel]));
        for (place, name) in (0..).zip(["main", "a function", "a loop"]) {
            let ends = fate.equals(place);
            match place {
                0 => self.discard_if(main, ends),
                1 => main.run(Expr::call(&function, [ends])),
                _ => main
                    .repeat("turn", table.uniform(3), |body, turn| self.discard_if(body, ends.and(turn.equals(1u32)))),
            }
            let is_alive = |pixel: usize| fates[pixel] > place;
            table.check(main, &format!("a store after {name}"), fate.clone(), |pixel| {
                if is_alive(pixel) { Expected::value(fates[pixel]) } else { Expected::Unreached }
            });
            let count = (0..PIXELS).filter(|&pixel| is_alive(pixel)).count() as u32;
            table.sum(main, &format!("the invocations that add after {name}"), 1u32.into(), count);
            if self.demotes {
                let (height, heights) = random_heights(table, random);
                check_in_quad(
                    table,
                    main,
                    (&format!("a number after {name}"), height),
                    |pixel| heights[pixel],
                    is_alive,
                );
                let label = format!("being a helper after {name}");
                check_in_quad(table, main, (&label, IS_HELPER.value()), |pixel| (!is_alive(pixel)).into(), is_alive);
            }
        }
        let color = scene.color;
        let mut test = scene.cover(variant, fragment);
        test.expect(color, coverage(PIXELS, |pixel| Some(fates[pixel] > 2)));
        test
    }
}
