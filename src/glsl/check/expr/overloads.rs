//! The choice among overloads.

use smallvec::SmallVec;

use super::conversions::{has_explicit_types, scalars_of_same_shape, type_converts};
use crate::glsl::check::env::Env;
use crate::hir::{Context, FunctionId};
use crate::target::Extension::*;
use crate::types::{Scalar, Storage, TypeId};

pub type ArgumentTypes = SmallVec<[TypeId; 4]>;

/// What the choice among overloads needs to know of a parameter.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: TypeId,
    pub storage: Storage,
    pub exact: bool,
}

pub type Parameters = SmallVec<[Parameter; 4]>;

pub enum Choice {
    None,
    One(usize),
    /// The best that was found, and a rival.
    Ambiguous(usize, usize),
}

pub fn parameters_of(cx: &Context, function: FunctionId) -> Parameters {
    let parameters = cx.functions[function].parameters.iter().map(|&parameter| &cx.variables[parameter]);
    parameters
        .map(|parameter| Parameter { ty: parameter.ty, storage: parameter.qualifiers.storage, exact: false })
        .collect()
}

/// The best of `candidates`, each of which has a parameter for each argument.
/// With `breaks_ties`, a 32-bit parameter wins where the language sees no difference.
pub fn choose(env: &Env, arguments: &[TypeId], candidates: &[Parameters], breaks_ties: bool) -> Choice {
    let fits = |&at: &usize| {
        candidates[at].len() == arguments.len()
            && arguments.iter().zip(&candidates[at]).all(|(&argument, &parameter)| accepts(env, parameter, argument))
    };
    let viable: SmallVec<[usize; 8]> = (0..candidates.len()).filter(fits).collect();
    let wins_somewhere = |first: usize, second: usize| {
        let parameters = candidates[first].iter().zip(&candidates[second]);
        arguments
            .iter()
            .zip(parameters)
            .any(|(&argument, (&first, &second))| is_better(env, argument, first, second, breaks_ties))
    };
    let beats = |first, second| wins_somewhere(first, second) && !wins_somewhere(second, first);
    let Some(best) = viable.iter().copied().reduce(|best, next| if beats(next, best) { next } else { best }) else {
        return Choice::None;
    };
    match viable.into_iter().find(|&rival| rival != best && !beats(best, rival)) {
        Some(rival) => Choice::Ambiguous(best, rival),
        None => Choice::One(best),
    }
}

fn accepts(env: &Env, parameter: Parameter, argument: TypeId) -> bool {
    match parameter.storage {
        _ if parameter.ty == argument => true,
        _ if parameter.exact => false,
        Storage::ParamOut => type_converts(env, parameter.ty, argument),
        Storage::ParamInOut => false,
        _ => type_converts(env, argument, parameter.ty),
    }
}

/// Whether `argument` fits the first parameter better than the second.
fn is_better(env: &Env, argument: TypeId, first: Parameter, second: Parameter, breaks_ties: bool) -> bool {
    let conversion = |parameter: Parameter| {
        let (from, to) = scalars_of_same_shape(env.cx, argument, parameter.ty)?;
        Some(if parameter.storage == Storage::ParamOut { (to, from) } else { (from, to) })
    };
    let (Some(first), Some(second)) = (conversion(first), conversion(second)) else { return false };
    let explicit = has_explicit_types(env);
    let rank = |conversion: (Scalar, Scalar)| match conversion {
        (from, to) if from == to => 0,
        (from, Scalar::F64) if from == Scalar::F32 || (from.is_float() && explicit) => 1,
        (from, Scalar::I32) if from.bits() < 32 => 1,
        _ => 2,
    };
    let wins_tie = match (first.1, second.1) {
        (Scalar::F32, Scalar::F64) => breaks_ties || !explicit,
        (Scalar::U32, Scalar::I64 | Scalar::U64 | Scalar::F32 | Scalar::F64) | (Scalar::F32, Scalar::F16) => {
            breaks_ties
        }
        _ => false,
    };
    let ranked = env.version.number >= 400
        || explicit
        || env.has_any(&[GL_ARB_gpu_shader_fp64, GL_ARB_gpu_shader5, GL_NV_gpu_shader5]);
    ranked && (rank(first) < rank(second) || (rank(first) == rank(second) && wins_tie))
}
