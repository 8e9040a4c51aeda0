//! The overloads of the shader's own functions, and the choice among overloads.

use smallvec::SmallVec;

use crate::base::{HashMap, Name};
use crate::glsl::check::Checker;
use crate::hir::FunctionId;
use crate::target::Extension::*;
use crate::types::{Scalar, Storage, Type, TypeId};

pub type ArgumentTypes = SmallVec<[TypeId; 4]>;

#[derive(Default, Debug)]
pub struct Overloads {
    by_name: HashMap<Name, Vec<FunctionId>>,
    by_types: HashMap<(Name, ArgumentTypes), FunctionId>,
    /// Keyed by parameter types without their scalars, which is all that a conversion changes.
    by_shapes: HashMap<(Name, ArgumentTypes), Vec<FunctionId>>,
}

impl Overloads {
    pub fn named(&self, name: Name) -> &[FunctionId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }
}

/// What the choice among overloads needs to know of a parameter.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub ty: TypeId,
    pub storage: Storage,
    pub exact: bool,
}

pub(super) type Slots = SmallVec<[Slot; 4]>;

pub(super) enum Choice {
    None,
    One(usize),
    /// The best that was found, and a rival.
    Ambiguous(usize, usize),
}

impl Checker<'_> {
    /// Call it once for each distinct list of parameter types.
    pub fn add_overload(&mut self, function: FunctionId) {
        let name = self.cx.functions[function].name;
        let types: ArgumentTypes = self.slots(function).iter().map(|slot| slot.ty).collect();
        let shapes = self.shapes(&types);
        self.overloads.by_name.entry(name).or_default().push(function);
        self.overloads.by_shapes.entry((name, shapes)).or_default().push(function);
        self.overloads.by_types.insert((name, types), function);
    }

    /// The overload with exactly these parameter types.
    pub fn find_overload(&self, name: Name, types: &[TypeId]) -> Option<FunctionId> {
        self.overloads.by_types.get(&(name, types.into())).copied()
    }

    /// The overloads that may take these arguments.
    pub(super) fn similar_overloads(&mut self, name: Name, types: &[TypeId]) -> Vec<FunctionId> {
        let shapes = self.shapes(types);
        self.overloads.by_shapes.get(&(name, shapes)).cloned().unwrap_or_default()
    }

    fn shapes(&mut self, types: &[TypeId]) -> ArgumentTypes {
        let all = &mut self.cx.types;
        let shape =
            |&ty: &TypeId| if matches!(all[ty], Type::Array { .. }) { ty } else { all.with_scalar(ty, Scalar::F32) };
        types.iter().map(shape).collect()
    }

    pub(super) fn slots(&self, function: FunctionId) -> Slots {
        let parameters = self.cx.functions[function].parameters.iter().map(|&parameter| &self.cx.variables[parameter]);
        parameters
            .map(|parameter| Slot { ty: parameter.ty, storage: parameter.qualifiers.storage, exact: false })
            .collect()
    }

    /// The best of `candidates`, each of which has a slot for each argument.
    /// With `breaks_ties`, a 32-bit parameter wins where the language sees no difference.
    pub(super) fn choose(&self, arguments: &[TypeId], candidates: &[Slots], breaks_ties: bool) -> Choice {
        let fits = |&at: &usize| {
            candidates[at].len() == arguments.len()
                && arguments.iter().zip(&candidates[at]).all(|(&argument, &slot)| self.accepts(slot, argument))
        };
        let viable: SmallVec<[usize; 8]> = (0..candidates.len()).filter(fits).collect();
        let wins_somewhere = |first: usize, second: usize| {
            let slots = candidates[first].iter().zip(&candidates[second]);
            arguments
                .iter()
                .zip(slots)
                .any(|(&argument, (&first, &second))| self.is_better(argument, first, second, breaks_ties))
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

    fn accepts(&self, slot: Slot, argument: TypeId) -> bool {
        match slot.storage {
            _ if slot.ty == argument => true,
            _ if slot.exact => false,
            Storage::ParamOut => self.type_converts(slot.ty, argument),
            Storage::ParamInOut => false,
            _ => self.type_converts(argument, slot.ty),
        }
    }

    /// Whether `argument` fits the first slot better than the second.
    fn is_better(&self, argument: TypeId, first: Slot, second: Slot, breaks_ties: bool) -> bool {
        let conversion = |slot: Slot| {
            let (from, to) = self.scalars_of_same_shape(argument, slot.ty)?;
            Some(if slot.storage == Storage::ParamOut { (to, from) } else { (from, to) })
        };
        let (Some(first), Some(second)) = (conversion(first), conversion(second)) else { return false };
        let explicit = self.has_explicit_types();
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
        let ranked = self.version.number >= 400
            || explicit
            || self.has_any(&[GL_ARB_gpu_shader_fp64, GL_ARB_gpu_shader5, GL_NV_gpu_shader5]);
        ranked && (rank(first) < rank(second) || (rank(first) == rank(second) && wins_tie))
    }
}
