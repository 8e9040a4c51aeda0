//! The constants of two modules: those that specialization sets, and the others as values worth trying.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Decoration, Op};

use super::inputs::Inputs;
use super::interface::Interface;
use crate::backend::reference::trace::Input;
use crate::module::{Id, Program, Type};
use crate::test::{Scalar, Value};

/// How far specialization may grow an array or a workgroup.
const MAX_LENGTH: u64 = 256;

pub(super) type Specialization = Vec<(u32, Vec<u8>)>;

pub(super) struct SpecConstant {
    pub name: String,
    pub scalar: Scalar,
    pub is_boolean: bool,
    pub default: Value,
}

#[derive(Default)]
pub(super) struct ConstantPool {
    /// By `SpecId`.
    pub specializable: BTreeMap<u32, SpecConstant>,
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
}

impl ConstantPool {
    pub fn new(interfaces: &[Interface; 2]) -> ConstantPool {
        let (mut pool, mut integers, mut floats) = (ConstantPool::default(), BTreeSet::from([0]), BTreeSet::from([0]));
        for Interface { module, constants, .. } in interfaces {
            for (id, ty) in module.declarations().filter_map(|it| it.result.zip(it.result_type)) {
                let Some(bits) = constants.unsigned(id) else { continue };
                let (scalar, is_boolean) = (module.ty(ty).scalar().unwrap_or(Scalar::U32), module.ty(ty) == Type::Bool);
                match scalar.decode(bits) {
                    Value::Int(_) => integers.extend(constants.signed(id)),
                    Value::Float(number) => floats.extend((number.abs() < 1e9).then_some(number.to_bits())),
                }
                if let Some(number) = module.decoration((id, None), Decoration::SpecId) {
                    let name = module.name((id, None)).map_or(format!("constant {number}"), str::to_owned);
                    let constant = SpecConstant { name, scalar, is_boolean, default: scalar.decode(bits) };
                    pool.specializable.entry(number).or_insert(constant);
                }
            }
            let switches = module.instructions().iter().filter(|it| it.op() == Op::Switch);
            integers.extend(switches.flat_map(|it| module.cases(it)).map(|(bits, _)| bits.cast_signed()));
        }
        pool.integers = integers.into_iter().collect();
        pool.floats = floats.into_iter().map(f64::from_bits).collect();
        pool
    }

    pub fn specialization(&self, inputs: &Inputs) -> Specialization {
        let given = |(&id, constant): (&u32, &SpecConstant)| {
            let (value, mut bytes) = (inputs.patches.get(&Input::Constant(id))?.value, Vec::new());
            constant.scalar.write(
                &mut bytes,
                0,
                if constant.is_boolean { (value.to_int() != 0).into() } else { value },
            );
            Some((id, bytes))
        };
        self.specializable.iter().filter_map(given).collect()
    }
}

/// The size of a workgroup, or `None` if specialization would make the module invalid or huge. An array that has a place
/// in a buffer or an interface must keep its length.
pub(super) fn specialized_size(interface: &Interface, specialization: &Specialization) -> Option<[u32; 3]> {
    let module = &interface.module;
    let program = Program::new(module, &module.entry_points[0], specialization);
    let is_fixed = |ty: Id| {
        module.has((ty, None), Decoration::ArrayStride)
            || interface
                .variables
                .iter()
                .any(|it| module.variables.iter().any(|declared| declared.id == it.id && declared.ty == ty))
    };
    let fits = |ty: Id| {
        let Type::Array { length: Some(length), .. } = module.ty(ty) else { return true };
        let (old, new) = (interface.constants.unsigned(length), program.constants.unsigned(length));
        old == new || (!is_fixed(ty) && new.is_some_and(|new| (1..=MAX_LENGTH).contains(&new)))
    };
    let size = program.workgroup_size().unwrap_or([1; 3]);
    let is_default = || Program::new(module, &module.entry_points[0], &[]).workgroup_size() == Some(size);
    let is_small = (1..=MAX_LENGTH).contains(&size.into_iter().fold(1, u64::saturating_mul));
    let is_valid = module.declarations().filter_map(|it| it.result).all(fits) && (is_small || is_default());
    is_valid.then(|| size.map(|side| side as u32))
}
