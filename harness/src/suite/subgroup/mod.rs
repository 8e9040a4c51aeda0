//! Subgroup operations, at the device's own size of subgroup.

mod arithmetic;
mod exchange;
mod identity;
mod lanes;
mod reconvergence;
mod votes;

use super::operands;
use super::variant::Variant;
use ash::vk;

use crate::program::{Kind, Language};
use crate::test::{Scalar, TargetEnv, Test};
use crate::{Case, Problem, Session};
use lanes::{Flow, Lanes};

const FAMILY: &str = "subgroup";

const BOTH: &[Language] = &Language::ALL;
const GLSL: &[Language] = &[Language::Glsl];

/// A name, the languages that have its operations, and what adds its checks.
type Group<Checks> = (&'static str, &'static [Language], Checks);
type TypedChecks = fn(&mut Lanes, Kind);

/// Each needs other features. These run for every kind of component.
const TYPED: [Group<TypedChecks>; 7] = [
    ("equal", BOTH, votes::equal),
    ("broadcast", BOTH, exchange::broadcast),
    ("shuffle", BOTH, exchange::shuffle),
    ("rotate", GLSL, exchange::rotate),
    ("quad", BOTH, exchange::quad),
    ("arithmetic", BOTH, arithmetic::scans),
    ("clustered", GLSL, arithmetic::clusters),
];

const UNTYPED: [Group<fn(&mut Lanes)>; 6] = [
    ("vote", BOTH, votes::vote),
    ("ballot", BOTH, votes::ballot),
    ("mask", GLSL, votes::mask),
    ("quad_vote", BOTH, votes::quad_vote),
    ("dynamic_index", GLSL, exchange::dynamic_index),
    ("arb", GLSL, votes::arb),
];

pub fn cases() -> impl Iterator<Item = Case> {
    Variant::all().flat_map(|variant| {
        let others = identity::cases(variant).chain(reconvergence::cases(variant));
        operations(variant).into_iter().chain(others)
    })
}

/// Runs a test of one compute shader, whose width is a multiple of the size of a subgroup.
pub fn play_with_full_subgroups(session: &mut Session, mut test: Test) -> Result<(), Problem> {
    if session.fills_subgroups_by_version() {
        test.shaders[0].target = Some(TargetEnv::vulkan(3));
    } else {
        test.pipelines[0].stages[0].flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    }
    session.play(&test)
}

fn operations(variant: Variant) -> Vec<Case> {
    let mut cases = Vec::new();
    for flow in [Flow::Uniform, Flow::Divergent] {
        for (name, _, checks) in UNTYPED.into_iter().filter(|row| row.1.contains(&variant.language)) {
            cases.push(case(variant, name, flow, checks));
        }
        for (name, _, checks) in TYPED.into_iter().filter(|row| row.1.contains(&variant.language)) {
            for kind in operands::kinds(variant.language) {
                // Control flow has little to do with types, so a few of them will do there.
                let is_sampled = matches!(kind.stored(), Scalar::U32 | Scalar::I64 | Scalar::F32);
                let is_absent = (name, kind, variant.language) == ("arithmetic", Kind::Bool, Language::Hlsl);
                if (flow == Flow::Uniform || is_sampled) && !is_absent {
                    cases.push(case(variant, &format!("{name}.{}", kind.name()), flow, move |lanes| {
                        checks(lanes, kind)
                    }));
                }
            }
        }
    }
    cases
}

fn case(variant: Variant, name: &str, flow: Flow, checks: impl Fn(&mut Lanes) + Send + Sync + 'static) -> Case {
    // Direct3D defines quad operations only where the whole quad is active.
    let together = if name.starts_with("quad") { 4 } else { 1 };
    let name = format!("{name}.{}", format!("{flow:?}").to_lowercase());
    variant.session_case(FAMILY, &name, move |variant, random, session| {
        let mut lanes = Lanes::new(variant, session.device().subgroup_size, random);
        if flow == Flow::Divergent {
            lanes.diverge(together);
        }
        checks(&mut lanes);
        lanes.play(session)
    })
}
