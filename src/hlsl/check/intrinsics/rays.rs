//! Ray-tracing intrinsics.

use spirv::{BuiltIn, Op};

use self::Answer::{Positions, Transform, Transposed};
use super::Intrinsics;
use super::matrix::transpose;
use super::table::Operation::{Check, Input};
use super::table::Slot::Fixed;
use super::table::{BOOL, FLOAT, FLOAT3, Intrinsic, NUMBER, OTHER, UINT, VOID, row};
use crate::diag::Code;
use crate::hir::{Halt, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Access, Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::source::Span;
use crate::target::{Extension, SpirvVersion};
use crate::types::{ArrayLength, Qualifiers, Storage};

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("WorldRayOrigin", &[], FLOAT3, Input(BuiltIn::WorldRayOriginKHR)).since(3),
    row("WorldRayDirection", &[], FLOAT3, Input(BuiltIn::WorldRayDirectionKHR)).since(3),
    row("ObjectRayOrigin", &[], FLOAT3, Input(BuiltIn::ObjectRayOriginKHR)).since(3),
    row("ObjectRayDirection", &[], FLOAT3, Input(BuiltIn::ObjectRayDirectionKHR)).since(3),
    row("RayTMin", &[], FLOAT, Input(BuiltIn::RayTminKHR)).since(3),
    row("RayTCurrent", &[], FLOAT, Input(BuiltIn::RayTmaxKHR)).since(3),
    row("RayFlags", &[], UINT, Input(BuiltIn::IncomingRayFlagsKHR)).since(3),
    row("InstanceIndex", &[], UINT, Input(BuiltIn::InstanceId)).since(3),
    row("InstanceID", &[], UINT, Input(BuiltIn::InstanceCustomIndexKHR)).since(3),
    row("GeometryIndex", &[], UINT, Input(BuiltIn::RayGeometryIndexKHR)).since(5),
    row("PrimitiveIndex", &[], UINT, Input(BuiltIn::PrimitiveId)).since(3),
    row("HitKind", &[], UINT, Input(BuiltIn::HitKindKHR)).since(3),
    row("DispatchRaysIndex", &[], Fixed(Base::U32, 3), Input(BuiltIn::LaunchIdKHR)).since(3),
    row("DispatchRaysDimensions", &[], Fixed(Base::U32, 3), Input(BuiltIn::LaunchSizeKHR)).since(3),
    row("ClusterID", &[], UINT, Input(BuiltIn::ClusterIDNV)).since(10),
    row("ObjectToWorld", &[], NUMBER, Check(|it, call| it.read(BuiltIn::ObjectToWorldKHR, Transposed, call))).since(3),
    row("ObjectToWorld3x4", &[], NUMBER,
        Check(|it, call| it.read(BuiltIn::ObjectToWorldKHR, Transposed, call))).since(3),
    row("ObjectToWorld4x3", &[], NUMBER,
        Check(|it, call| it.read(BuiltIn::ObjectToWorldKHR, Transform, call))).since(3),
    row("WorldToObject", &[], NUMBER, Check(|it, call| it.read(BuiltIn::WorldToObjectKHR, Transposed, call))).since(3),
    row("WorldToObject3x4", &[], NUMBER,
        Check(|it, call| it.read(BuiltIn::WorldToObjectKHR, Transposed, call))).since(3),
    row("WorldToObject4x3", &[], NUMBER,
        Check(|it, call| it.read(BuiltIn::WorldToObjectKHR, Transform, call))).since(3),
    row("TriangleObjectPositions", &[], OTHER,
        Check(|it, call| it.read(BuiltIn::HitTriangleVertexPositionsKHR, Positions, call))).since(10),
    row("IgnoreHit", &[], VOID, Check(|it, call| Ok(it.halt(Halt::IgnoreIntersection, call)))).since(3),
    row("AcceptHitAndEndSearch", &[], VOID, Check(|it, call| Ok(it.halt(Halt::TerminateRay, call)))).since(3),
    row("TraceRay", &[OTHER, UINT, UINT, UINT, UINT, UINT, OTHER, OTHER], VOID,
        Check(|it, call| it.trace_ray(call))).since(3),
    row("CallShader", &[UINT, OTHER], VOID, Check(|it, call| it.call_shader(call))).since(3),
    row("ReportHit", &[FLOAT, UINT, OTHER], BOOL, Check(|it, call| it.report_hit(call))).since(3),
];

/// What a query or a built-in variable gives.
#[derive(Clone, Copy)]
pub enum Answer {
    Void,
    Bool,
    Uint,
    Float(u8),
    /// A `float4x3`.
    Transform,
    /// The same as a `float3x4`.
    Transposed,
    /// Three points, as `BuiltInTrianglePositions`.
    Positions,
}

impl Intrinsics<'_, '_> {
    fn answer(&mut self, answer: Answer, span: Span, read: impl FnOnce(&mut Self, Ty) -> Value) -> Value {
        let ty = match answer {
            Answer::Void => Ty::VOID,
            Answer::Bool => Ty::BOOL,
            Answer::Uint => Ty::UINT,
            Answer::Float(size) => self.tree.vector(Base::F32, size),
            Transform | Transposed => self.tree.matrix(Base::F32, 4, 3),
            Positions => {
                let point = self.tree.vector(Base::F32, 3);
                self.tree.array(point, ArrayLength::fixed(3))
            }
        };
        let value = read(self, ty);
        match answer {
            Transposed => transpose(&self.tree.code(span), value),
            Positions => {
                let ty = self.tree.object_types().triangle_positions();
                self.tree.code(span).cast(value, ty)
            }
            _ => value,
        }
    }

    fn read(&mut self, builtin: BuiltIn, answer: Answer, call: &Call) -> Checked<Value> {
        Ok(self.answer(answer, call.span, |it, ty| it.stage_io().builtin_input(builtin, ty, call.span)))
    }

    pub(super) fn ask(&mut self, op: Op, operands: Vec<Operand>, answer: Answer, span: Span) -> Value {
        self.answer(answer, span, |it, ty| it.tree.code(span).instruction(op, operands, ty))
    }

    fn trace_ray(&mut self, call: &Call) -> Checked<Value> {
        let [scene, numbers @ .., ray, payload] = self.tree.arguments::<8>(call)?;
        let operands = self.ray_operands(call, scene, &numbers, ray)?;
        self.pass_payload(call, (Op::TraceRayKHR, Some(Op::TraceNV)), operands, payload, Storage::RayPayload)
    }

    fn call_shader(&mut self, call: &Call) -> Checked<Value> {
        let (ops, index) =
            ((Op::ExecuteCallableKHR, Some(Op::ExecuteCallableNV)), Operand::Value(call.arguments[0].expr));
        self.pass_payload(call, ops, vec![index], call.arguments[1], Storage::CallableData)
    }

    fn report_hit(&mut self, call: &Call) -> Checked<Value> {
        let (variable, _) = self.outgoing(Storage::HitAttribute, call.arguments[2])?;
        let code = self.tree.code(call.span);
        let report = code.core(Op::ReportIntersectionKHR, &call.arguments[..2], Ty::BOOL);
        Ok(code.sequence(&[code.assign(variable, call.arguments[2]), report]))
    }

    pub(super) fn ray_fields(&mut self, ray: Value, span: Span) -> Checked<Vec<Value>> {
        let ty = self.tree.object_types().ray_description();
        let ray = self.tree.convert(ray, ty)?;
        let ray = self.tree.once(ray);
        Ok((0..4).map(|field| self.tree.field(ray, field, span)).collect())
    }

    /// The scene, some unsigned numbers of which the first is the flags, and the fields of a ray.
    pub(super) fn ray_operands(
        &mut self,
        call: &Call,
        scene: Value,
        numbers: &[Value],
        ray: Value,
    ) -> Checked<Vec<Operand>> {
        let scene_type = self.tree.plain_object(ObjectKind::AccelerationStructure);
        let mut values = vec![self.tree.convert(scene, scene_type)?];
        for &number in numbers {
            values.push(self.tree.convert(number, Ty::UINT)?);
        }
        // The emitter sees only flags that are constants.
        let is_named = |flag| self.tree.cx.names.find(flag).is_some();
        if self.tree.integer_of(values[1]).is_none()
            && (is_named("RAY_FLAG_SKIP_TRIANGLES") || is_named("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES"))
            && self.tree.settings.spirv >= SpirvVersion::V1_4
        {
            self.tree.unit.requirements.capabilities.push(spirv::Capability::RayTraversalPrimitiveCullingKHR as u32);
        }
        values.extend(self.ray_fields(ray, call.span)?);
        Ok(values.into_iter().map(|value| Operand::Value(value.expr)).collect())
    }

    pub(super) fn outgoing(&mut self, storage: Storage, value: Value) -> Checked<(Value, u32)> {
        let (ty, span) = (self.tree.concrete(value).ty, self.tree.span_of(value));
        if self.tree.holds_opaque(ty)
            || self.tree.record_of(ty).is_none() && (self.tree.is_dxc() || self.tree.leaf_count(ty) == 0)
        {
            return self.tree.fail(
                span,
                Code::BadArgument,
                format!(
                    "a `{}` cannot be passed to another shader; that needs a structure of plain data",
                    self.tree.type_name(ty)
                ),
            );
        }
        self.tree.refuse_long_vector(ty, "a payload or attributes", span)?;
        let location = self.state.outgoing.len() as u32;
        let (variable, location) = self.state.outgoing.get(&(storage, ty)).copied().unwrap_or_else(|| {
            let mut qualifiers = Qualifiers::new(storage);
            qualifiers.layout_mut().location =
                matches!(storage, Storage::RayPayload | Storage::CallableData).then_some(location);
            let ident = self.tree.made_up("outgoing", span);
            (self.tree.add_variable(ident, ty, qualifiers), location)
        });
        self.state.outgoing.insert((storage, ty), (variable, location));
        Ok((self.tree.variable(variable, ty, Access::Writable, span), location))
    }

    /// Copies `payload` to its variable, runs another shader and copies it back. The pair is the KHR and any NV form.
    pub(super) fn pass_payload(
        &mut self,
        call: &Call,
        (op, nv_op): (Op, Option<Op>),
        mut operands: Vec<Operand>,
        payload: Value,
        storage: Storage,
    ) -> Checked<Value> {
        self.tree.require_writable(payload)?;
        let (variable, location) = self.outgoing(storage, payload)?;
        let payload = self.tree.once_place(payload);
        let nv_op = nv_op.filter(|_| self.stage_io().prefers_vendor_extension(Extension::GL_NV_ray_tracing));
        operands.push(if nv_op.is_some() { Operand::Number(location) } else { Operand::Pointer(variable.expr) });
        let code = self.tree.code(call.span);
        let run = code.instruction(nv_op.unwrap_or(op), operands, Ty::VOID);
        Ok(code.sequence(&[code.assign(variable, payload), run, code.assign(payload, variable), code.sequence(&[])]))
    }
}
