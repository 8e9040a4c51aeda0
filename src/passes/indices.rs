//! SPIR-V forbids a negative constant as an index, but folding can find one even in code that never runs.

use spirv::Op;

use crate::ir::{Module, Operand, Operands, Value};

/// Gives each such index an unsigned type. Its bits stay, and so does what a device makes of it.
pub(super) fn run(module: &mut Module) {
    for chain in module.values() {
        if module.op_of(chain) != Op::AccessChain {
            continue;
        }
        let mut operands = Operands::from_slice(module.operands(chain));
        for operand in &mut operands[1..] {
            *operand = operand.id().and_then(|index| without_sign(module, index)).map_or(*operand, Operand::Id);
        }
        if operands[..] != *module.operands(chain) {
            module.set_operands(chain, &operands);
        }
    }
}

fn without_sign(module: &mut Module, index: Value) -> Option<Value> {
    let bits = module.constant_bits(index)?;
    let scalar = module.scalar_of(module.type_of(index))?;
    let is_negative = scalar.is_signed_integer() && bits >> (scalar.bits() - 1) != 0;
    is_negative.then(|| module.scalar_constant(scalar.to_integer(false), bits & (u64::MAX >> (64 - scalar.bits()))))
}
