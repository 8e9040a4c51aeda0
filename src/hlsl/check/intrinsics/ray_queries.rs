//! The methods of `RayQuery`.

use spirv::Op;

use super::Intrinsics;
use super::rays::Answer::{self, Bool, Float, Positions, Transform, Transposed, Uint, Void};
use crate::diag::Code;
use crate::hir::{BinaryOp, Operand, UnaryOp};
use crate::hlsl::check::resources::{Object, ObjectKind};
use crate::hlsl::check::{Call, Checked, Ty, Value};

pub const FORCE_TWO_STATES: u32 = 0x400;

/// The methods without arguments. One about a single hit says whether that is the committed one.
const METHODS: &[(&str, Op, Answer, Option<bool>)] = &[
    ("Abort", Op::RayQueryTerminateKHR, Void, None),
    ("CommitNonOpaqueTriangleHit", Op::RayQueryConfirmIntersectionKHR, Void, None),
    ("Proceed", Op::RayQueryProceedKHR, Bool, None),
    ("RayFlags", Op::RayQueryGetRayFlagsKHR, Uint, None),
    ("RayTMin", Op::RayQueryGetRayTMinKHR, Float(1), None),
    ("WorldRayOrigin", Op::RayQueryGetWorldRayOriginKHR, Float(3), None),
    ("WorldRayDirection", Op::RayQueryGetWorldRayDirectionKHR, Float(3), None),
    ("CandidateProceduralPrimitiveNonOpaque", Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, Bool, None),
    ("CandidateType", Op::RayQueryGetIntersectionTypeKHR, Uint, Some(false)),
    ("CommittedStatus", Op::RayQueryGetIntersectionTypeKHR, Uint, Some(true)),
    ("CandidateTriangleRayT", Op::RayQueryGetIntersectionTKHR, Float(1), Some(false)),
    ("CommittedRayT", Op::RayQueryGetIntersectionTKHR, Float(1), Some(true)),
];

/// The methods that follow `Candidate` or `Committed`.
const OF_EITHER_HIT: &[(&str, Op, Answer)] = &[
    ("InstanceIndex", Op::RayQueryGetIntersectionInstanceIdKHR, Uint),
    ("InstanceID", Op::RayQueryGetIntersectionInstanceCustomIndexKHR, Uint),
    ("InstanceContributionToHitGroupIndex", Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, Uint),
    ("GeometryIndex", Op::RayQueryGetIntersectionGeometryIndexKHR, Uint),
    ("PrimitiveIndex", Op::RayQueryGetIntersectionPrimitiveIndexKHR, Uint),
    ("ObjectRayOrigin", Op::RayQueryGetIntersectionObjectRayOriginKHR, Float(3)),
    ("ObjectRayDirection", Op::RayQueryGetIntersectionObjectRayDirectionKHR, Float(3)),
    ("TriangleBarycentrics", Op::RayQueryGetIntersectionBarycentricsKHR, Float(2)),
    ("TriangleFrontFace", Op::RayQueryGetIntersectionFrontFaceKHR, Bool),
    ("TriangleObjectPositions", Op::RayQueryGetIntersectionTriangleVertexPositionsKHR, Positions),
    ("ClusterID", Op::RayQueryGetIntersectionClusterIdNV, Uint),
    ("ObjectToWorld", Op::RayQueryGetIntersectionObjectToWorldKHR, Transposed),
    ("ObjectToWorld3x4", Op::RayQueryGetIntersectionObjectToWorldKHR, Transposed),
    ("ObjectToWorld4x3", Op::RayQueryGetIntersectionObjectToWorldKHR, Transform),
    ("WorldToObject", Op::RayQueryGetIntersectionWorldToObjectKHR, Transposed),
    ("WorldToObject3x4", Op::RayQueryGetIntersectionWorldToObjectKHR, Transposed),
    ("WorldToObject4x3", Op::RayQueryGetIntersectionWorldToObjectKHR, Transform),
];

fn find(name: &str) -> Option<(Op, Answer, Option<bool>)> {
    if let Some(&(_, op, answer, committed)) = METHODS.iter().find(|row| row.0 == name) {
        return Some((op, answer, committed));
    }
    let rest = name.strip_prefix("Candidate").or_else(|| name.strip_prefix("Committed"))?;
    let &(_, op, answer) = OF_EITHER_HIT.iter().find(|row| row.0 == rest)?;
    Some((op, answer, Some(name.starts_with("Committed"))))
}

impl Intrinsics<'_, '_> {
    pub(super) fn ray_query_method(
        &mut self,
        query: Value,
        object: Object,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        let mut operands = vec![Operand::Pointer(query.expr)];
        let (op, answer) = match name {
            "TraceRayInline" => {
                operands.extend(self.query_operands(object, call)?);
                (Op::RayQueryInitializeKHR, Void)
            }
            "CommitProceduralPrimitiveHit" => {
                let [distance] = self.tree.typed_arguments(call, [Ty::FLOAT])?;
                operands.push(Operand::Value(distance.expr));
                (Op::RayQueryGenerateIntersectionKHR, Void)
            }
            _ => {
                let Some((op, answer, committed)) = find(name) else { return Ok(None) };
                let [] = self.tree.arguments(call)?;
                operands.extend(committed.map(|committed| Operand::Number(committed.into())));
                (op, answer)
            }
        };
        let value = self.ask(op, operands, answer, call.span);
        let negated = op == Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR;
        Ok(Some(if negated { self.tree.code(call.span).unary(UnaryOp::Not, value) } else { value }))
    }

    fn query_operands(&mut self, query: Object, call: &Call) -> Checked<Vec<Operand>> {
        let [scene, own_flags, mask, ray] = self.tree.arguments(call)?;
        let own_flags = self.tree.convert_argument(own_flags, Ty::UINT)?;
        let flags = self.tree.code(call.span).with(BinaryOp::BitOr, own_flags, query.number.into());
        let known = self.tree.integer_of(flags).map_or(query.number, |flags| flags as u32);
        if query.kind == (ObjectKind::RayQuery { micromaps: true }) {
            self.stage_io().enable_micromaps(call.span);
        } else if known & FORCE_TWO_STATES != 0 {
            let message =
                "`RAY_FLAG_FORCE_OMM_2_STATE` needs a `RayQuery` with `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`";
            self.tree.warn(call.span, Code::BadArgument, message);
        }
        self.ray_operands(call, scene, &[flags, mask], ray)
    }
}
