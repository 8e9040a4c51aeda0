//! The shapes of cooperative matrix that a stage uses, against those that the device lists.

use ash::vk::ComponentTypeKHR as Component;
use spirv::{CooperativeMatrixOperands as Operands, FPEncoding, Op, Scope, StorageClass};

use super::{Needs, Verdict, sizes};
use crate::Problem;
use crate::device::MatrixShape;
use crate::module::{Id, Program, Type};
use crate::test::PipelineStage;

const FLEXIBLE: &str = "cooperativeMatrixFlexibleDimensions";

/// The places in a product: A, B, C and the result, each with the indices of its rows and columns in M, N and K.
const ROLES: [[usize; 2]; 4] = [[0, 2], [2, 1], [0, 1], [0, 1]];

#[derive(Clone, Copy)]
struct Matrix<'a> {
    component: Type<'a>,
    scope: u64,
    size: [u64; 2],
    /// An index into [`ROLES`]. An accumulator has C's.
    role: usize,
}

impl Needs<'_> {
    pub(super) fn matrices(&mut self, stage: &PipelineStage, program: &Program) -> Verdict {
        let module = program.module;
        let invocations = program.workgroup_size().unwrap_or([1; 3]).into_iter().fold(1, u64::saturating_mul);
        // A test of the Khronos extension alone is about the shapes that this extension lists.
        if module.extensions.iter().any(|name| name == "SPV_NV_cooperative_matrix2") {
            self.prefer(FLEXIBLE);
        }
        for matrix in module.declarations().filter_map(|it| Matrix::of(program, it.result?)) {
            self.require_stage("cooperativeMatrixSupportedStages", stage.stage, "cooperative matrices")?;
            if matrix.scope == Scope::Workgroup as u64 {
                self.require_if(&[(true, "cooperativeMatrixWorkgroupScope"), (true, FLEXIBLE)])?;
                let reserved = self.number("cooperativeMatrixWorkgroupScopeReservedSharedMemory")?.unsigned_abs();
                let shared = sizes::memory(program, StorageClass::Workgroup).saturating_add(reserved);
                self.limit("maxComputeSharedMemorySize", shared)?;
            }
            let roles = if matrix.role == 2 { 2..4 } else { matrix.role..matrix.role + 1 };
            let fits = |shape: &MatrixShape| {
                roles.clone().any(|role| [false, true].iter().any(|&sign| matrix.fits(shape, role, sign, invocations)))
            };
            self.shape(fits, &[matrix], || format!("the cooperative matrix {matrix}"))?;
            self.require_full_subgroups(stage, program)?;
            // SPIR-V 1.6 has full subgroups without asking. For an older module the back end asks.
            self.require_if(&[(module.minor() < 6, "computeFullSubgroups")])?;
        }
        for instruction in &program.code {
            let (Op::CooperativeMatrixMulAddKHR, &[a, b, c, ref rest @ ..]) = instruction.parts() else { continue };
            let types = [a, b, c, instruction.result.unwrap_or(0)].map(|id| Matrix::of(program, module.type_of(id)));
            let [Some(a), Some(b), Some(c), Some(result)] = types else { continue };
            let (all, mask) = ([a, b, c, result], rest.first().copied().unwrap_or(0));
            let saturates = mask & Operands::SATURATING_ACCUMULATION_KHR.bits() != 0;
            // The low bits say for each role whether its integers are signed.
            let fits = |shape: &MatrixShape| {
                shape.saturates == saturates
                    && (0..4).all(|role| all[role].fits(shape, role, mask >> role & 1 != 0, invocations))
            };
            self.shape(fits, &all, || format!("the product of the cooperative matrices {a}, {b} and {c}"))?;
        }
        Ok(())
    }

    fn shape(&self, fits: impl Fn(&MatrixShape) -> bool, used: &[Matrix], what: impl Fn() -> String) -> Verdict {
        let offered = self.device.matrices.iter().filter(|shape| !shape.is_flexible || self.enabled.contains(FLEXIBLE));
        match offered.filter(|shape| fits(shape)).min_by_key(|shape| shape.is_flexible) {
            None => Err(Problem::skip(format!("the device lacks {}", what()))),
            Some(shape) if shape.is_flexible => {
                let longest = used.iter().flat_map(|matrix| matrix.size).max().unwrap_or(0);
                self.limit("cooperativeMatrixFlexibleDimensionsMaxDimension", longest)
            }
            Some(_) => Ok(()),
        }
    }
}

impl<'a> Matrix<'a> {
    fn of(program: &Program<'a>, ty: Id) -> Option<Matrix<'a>> {
        let Type::CooperativeMatrix { component, scope, rows, columns, usage } = program.module.ty(ty) else {
            return None;
        };
        let [scope, rows, columns, usage] = [scope, rows, columns, usage].map(|id| program.constants.unsigned(id));
        let (component, role) = (program.module.ty(component), usage?.min(2) as usize);
        Some(Matrix { component, scope: scope?, size: [rows?, columns?], role })
    }

    fn fits(&self, shape: &MatrixShape, role: usize, signed: bool, invocations: u64) -> bool {
        let has_side = |(side, wanted): (usize, u64)| match u64::from(shape.size[side]) {
            step if shape.is_flexible => wanted.is_multiple_of(step),
            exact => wanted == exact,
        };
        component(self.component, signed) == Some(shape.types[role])
            && self.scope == shape.scope.as_raw() as u64
            && (self.scope != Scope::Workgroup as u64 || invocations == u64::from(shape.invocations))
            && ROLES[role].into_iter().zip(self.size).all(has_side)
    }
}

fn component(ty: Type, signed: bool) -> Option<Component> {
    use Component as C;
    let by_width = |bits: u32, all: [C; 4]| [8, 16, 32, 64].iter().position(|&it| it == bits).map(|at| all[at]);
    match ty {
        Type::Int { bits, .. } if signed => by_width(bits, [C::SINT8, C::SINT16, C::SINT32, C::SINT64]),
        Type::Int { bits, .. } => by_width(bits, [C::UINT8, C::UINT16, C::UINT32, C::UINT64]),
        Type::Float { bits: 16, encoding: None } => Some(C::FLOAT16),
        Type::Float { bits: 32, encoding: None } => Some(C::FLOAT32),
        Type::Float { bits: 64, encoding: None } => Some(C::FLOAT64),
        // These are newer than the bindings.
        Type::Float { encoding, .. } => Some(C::from_raw(match FPEncoding::from_u32(encoding?)? {
            FPEncoding::BFloat16KHR => 1_000_141_000,
            FPEncoding::Float8E4M3EXT => 1_000_491_002,
            FPEncoding::Float8E5M2EXT => 1_000_491_003,
        })),
        _ => None,
    }
}

impl std::fmt::Display for Matrix<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([rows, columns], role) = (self.size, ["A", "B", "C"][self.role]);
        match self.component {
            Type::Int { bits, .. } => write!(out, "{role} of {rows}x{columns} {bits}-bit integers"),
            Type::Float { bits, .. } => write!(out, "{role} of {rows}x{columns} {bits}-bit floats"),
            _ => write!(out, "{role} of {rows}x{columns}"),
        }
    }
}
