//! `dx::HitObject` and `dx::MaybeReorderThread`, by `SPV_EXT_shader_invocation_reorder`.

use spirv::Op;

use super::Intrinsics;
use super::rays::Answer;
use super::table::Operation::Check;
use super::table::{Intrinsic, OTHER, UINT, VOID, row};
use crate::diag::Code;
use crate::hir::{BinaryOp, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Access, Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::types::Storage;

const ATTRIBUTES: Storage = Storage::HitObjectAttribute { nv: false };

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("dx::HitObject::TraceRay", &[OTHER, UINT, UINT, UINT, UINT, UINT, OTHER, OTHER], OTHER,
        Check(|it, call| it.trace_hit(call))).since(9),
    row("dx::HitObject::FromRayQuery", &[OTHER], OTHER, Check(|it, call| it.hit_of_query(call))).since(9),
    row("dx::HitObject::FromRayQuery", &[OTHER, UINT, OTHER], OTHER, Check(|it, call| it.hit_of_query(call))).since(9),
    row("dx::HitObject::MakeMiss", &[UINT, UINT, OTHER], OTHER, Check(|it, call| it.miss(call))).since(9),
    row("dx::HitObject::MakeNop", &[], OTHER, Check(|it, call| Ok(it.tree.empty_hit_object(call.span)))).since(9),
    row("dx::HitObject::Invoke", &[OTHER, OTHER], VOID, Check(|it, call| it.invoke(call))).since(9),
    row("dx::MaybeReorderThread", &[OTHER], VOID, Check(|it, call| it.reorder_by_hit(call))).since(9),
    row("dx::MaybeReorderThread", &[OTHER, UINT, UINT], VOID, Check(|it, call| it.reorder_by_hit(call))).since(9),
    row("dx::MaybeReorderThread", &[UINT, UINT], VOID, Check(|it, call| Ok(it.reorder_by_hint(call)))).since(9),
];

/// The methods without arguments.
const QUESTIONS: &[(&str, Op, Answer)] = &[
    ("IsMiss", Op::HitObjectIsMissEXT, Answer::Bool),
    ("IsHit", Op::HitObjectIsHitEXT, Answer::Bool),
    ("IsNop", Op::HitObjectIsEmptyEXT, Answer::Bool),
    ("GetRayFlags", Op::HitObjectGetRayFlagsEXT, Answer::Uint),
    ("GetRayTMin", Op::HitObjectGetRayTMinEXT, Answer::Float(1)),
    ("GetRayTCurrent", Op::HitObjectGetRayTMaxEXT, Answer::Float(1)),
    ("GetWorldRayOrigin", Op::HitObjectGetWorldRayOriginEXT, Answer::Float(3)),
    ("GetWorldRayDirection", Op::HitObjectGetWorldRayDirectionEXT, Answer::Float(3)),
    ("GetObjectRayOrigin", Op::HitObjectGetObjectRayOriginEXT, Answer::Float(3)),
    ("GetObjectRayDirection", Op::HitObjectGetObjectRayDirectionEXT, Answer::Float(3)),
    ("GetObjectToWorld3x4", Op::HitObjectGetObjectToWorldEXT, Answer::Transposed),
    ("GetObjectToWorld4x3", Op::HitObjectGetObjectToWorldEXT, Answer::Transform),
    ("GetWorldToObject3x4", Op::HitObjectGetWorldToObjectEXT, Answer::Transposed),
    ("GetWorldToObject4x3", Op::HitObjectGetWorldToObjectEXT, Answer::Transform),
    ("GetInstanceIndex", Op::HitObjectGetInstanceIdEXT, Answer::Uint),
    ("GetInstanceID", Op::HitObjectGetInstanceCustomIndexEXT, Answer::Uint),
    ("GetGeometryIndex", Op::HitObjectGetGeometryIndexEXT, Answer::Uint),
    ("GetPrimitiveIndex", Op::HitObjectGetPrimitiveIndexEXT, Answer::Uint),
    ("GetHitKind", Op::HitObjectGetHitKindEXT, Answer::Uint),
    ("GetShaderTableIndex", Op::HitObjectGetShaderBindingTableRecordIndexEXT, Answer::Uint),
    ("TriangleObjectPositions", Op::HitObjectGetIntersectionTriangleVertexPositionsEXT, Answer::Positions),
];

fn values(arguments: &[Value]) -> impl Iterator<Item = Operand> {
    arguments.iter().map(|argument| Operand::Value(argument.expr))
}

impl Intrinsics<'_, '_> {
    fn trace_hit(&mut self, call: &Call) -> Checked<Value> {
        let [scene, numbers @ .., ray, payload] = self.tree.arguments::<8>(call)?;
        let hit = self.tree.new_hit_object(call.span);
        let operands = [vec![Operand::Pointer(hit.expr)], self.ray_operands(call, scene, &numbers, ray)?].concat();
        let trace =
            self.pass_payload(call, (Op::HitObjectTraceRayEXT, None), operands, payload, Storage::RayPayload)?;
        Ok(self.tree.sequence(&[trace, hit], call.span))
    }

    fn hit_of_query(&mut self, call: &Call) -> Checked<Value> {
        let query = call.arguments[0];
        if !self.tree.object(query.ty).is_some_and(|object| matches!(object.kind, ObjectKind::RayQuery { .. })) {
            return self.tree.fail(
                call.span,
                Code::BadArgument,
                "the first argument of `FromRayQuery` is a `RayQuery`",
            );
        }
        let attributes = call.arguments.get(2).copied().unwrap_or_else(|| {
            let ty = self.tree.object_types().triangle_attributes();
            self.tree.zero(ty, call.span)
        });
        let (hit, (variable, _)) = (self.tree.new_hit_object(call.span), self.outgoing(ATTRIBUTES, attributes)?);
        let [hit_place, query, attributes_place] = [hit, query, variable].map(|place| Operand::Pointer(place.expr));
        let mut operands = vec![hit_place, query, Operand::Number(0), attributes_place];
        operands.extend(call.arguments.get(1).map(|kind| Operand::Value(kind.expr)));
        let code = self.tree.code(call.span);
        let record = code.instruction(Op::HitObjectRecordFromQueryEXT, operands, Ty::VOID);
        Ok(code.sequence(&[code.assign(variable, attributes), record, hit]))
    }

    fn miss(&mut self, call: &Call) -> Checked<Value> {
        let (hit, ray) = (self.tree.new_hit_object(call.span), self.ray_fields(call.arguments[2], call.span)?);
        let operands = [Operand::Pointer(hit.expr)].into_iter().chain(values(&call.arguments[..2])).chain(values(&ray));
        let code = self.tree.code(call.span);
        Ok(code.sequence(&[code.instruction(Op::HitObjectRecordMissEXT, operands.collect(), Ty::VOID), hit]))
    }

    /// Runs `action` on the variable that holds a hit object, after whatever records it there.
    fn with_hit(
        &mut self,
        hit: Value,
        call: &Call,
        action: impl FnOnce(&mut Self, Operand) -> Checked<Value>,
    ) -> Checked<Value> {
        let (mut steps, place) = self.tree.hit_object_place(hit)?;
        steps.push(action(self, Operand::Pointer(place.expr))?);
        Ok(self.tree.sequence(&steps, call.span))
    }

    fn invoke(&mut self, call: &Call) -> Checked<Value> {
        self.with_hit(call.arguments[0], call, |it, hit| {
            it.pass_payload(
                call,
                (Op::HitObjectExecuteShaderEXT, None),
                vec![hit],
                call.arguments[1],
                Storage::RayPayload,
            )
        })
    }

    fn reorder_by_hit(&mut self, call: &Call) -> Checked<Value> {
        self.with_hit(call.arguments[0], call, |it, hit| {
            let operands = [hit].into_iter().chain(values(&call.arguments[1..])).collect();
            Ok(it.tree.code(call.span).instruction(Op::ReorderThreadWithHitObjectEXT, operands, Ty::VOID))
        })
    }

    fn reorder_by_hint(&mut self, call: &Call) -> Value {
        self.tree.code(call.span).instruction(Op::ReorderThreadWithHintEXT, values(call.arguments).collect(), Ty::VOID)
    }

    pub(super) fn hit_object_method(&mut self, hit: Value, name: &str, call: &Call) -> Checked<Option<Value>> {
        let result = match name {
            "GetAttributes" => self.with_hit(hit, call, |it, place| it.hit_attributes(place, call)),
            "LoadLocalRootTableConstant" => self.with_hit(hit, call, |it, place| it.record_constant(place, call)),
            "SetShaderTableIndex" => {
                self.tree.require_writable(hit)?;
                let [index] = self.tree.typed_arguments(call, [Ty::UINT])?;
                let op = Op::HitObjectSetShaderBindingTableRecordIndexEXT;
                self.with_hit(hit, call, |it, place| {
                    Ok(it.tree.code(call.span).instruction(op, vec![place, Operand::Value(index.expr)], Ty::VOID))
                })
            }
            _ => {
                let Some(&(_, op, answer)) = QUESTIONS.iter().find(|row| row.0 == name) else { return Ok(None) };
                let [] = self.tree.arguments(call)?;
                self.with_hit(hit, call, |it, place| Ok(it.ask(op, vec![place], answer, call.span)))
            }
        };
        result.map(Some)
    }

    /// `GetAttributes(out attributes)`, or its earlier form `GetAttributes<T>()`.
    fn hit_attributes(&mut self, hit: Operand, call: &Call) -> Checked<Value> {
        let output = match self.tree.type_argument(call).filter(|_| call.arguments.is_empty()) {
            Some(ty) => self.tree.temporary(ty, call.span),
            None => self.tree.arguments::<1>(call)?[0],
        };
        let (variable, _) = self.outgoing(ATTRIBUTES, output)?;
        let code = self.tree.code(call.span);
        let get = code.instruction(Op::HitObjectGetAttributesEXT, vec![hit, Operand::Pointer(variable.expr)], Ty::VOID);
        let result = if call.arguments.is_empty() { output } else { code.sequence(&[]) };
        Ok(code.sequence(&[get, code.assign(output, variable), result]))
    }

    /// A word of the hit's shader record, which Vulkan gives by its address.
    fn record_constant(&mut self, hit: Operand, call: &Call) -> Checked<Value> {
        let [offset] = self.tree.typed_arguments(call, [Ty::UINT])?;
        let code = self.tree.code(call.span);
        let halves = code.vector_type(Base::U32, 2);
        let record = code.instruction(Op::HitObjectGetShaderRecordBufferHandleEXT, vec![hit], halves);
        let record = code.bitcast_to(record, code.vector_type(Base::U64, 1));
        let address = code.binary(BinaryOp::Add, record, code.to(offset, Base::U64));
        Ok(Value { access: Access::Computed, ..self.raw_buffer_place(address, Ty::UINT, None, call.span)? })
    }
}
