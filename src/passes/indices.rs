//! SPIR-V forbids a negative constant as an index, but folding can find one even in code that never runs.

use spirv::Op;

use crate::ir::{Module, Value};

/// Gives each such index an unsigned type. Its bits stay, and so does what a device makes of it.
pub(super) fn run(module: &mut Module) {
    for chain in module.values() {
        if module.op_of(chain) != Op::AccessChain {
            continue;
        }
        for at in 1..module.operands(chain).len() {
            if let Some(index) = module.id_at(chain, at).and_then(|index| without_sign(module, index)) {
                module.set_operand(chain, at, index);
            }
        }
    }
}

fn without_sign(module: &mut Module, index: Value) -> Option<Value> {
    let bits = module.constant_bits(index)?;
    let scalar = module.scalar_of(module.type_of(index))?;
    let is_negative = scalar.is_signed_integer() && bits >> (scalar.bits() - 1) != 0;
    is_negative.then(|| module.scalar_constant(scalar.to_integer(false), bits & (u64::MAX >> (64 - scalar.bits()))))
}
