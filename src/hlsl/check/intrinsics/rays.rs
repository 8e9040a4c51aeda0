//! Ray-tracing intrinsics, `RayQuery`'s methods, and their constants and structures.

use spirv::{BuiltIn, Op};

use super::Intrinsics;
use super::matrix::transpose;
use crate::diag::Code;
use crate::hir::{BinaryOp, Halt, Operand, UnaryOp};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Access, Call, Checked, Ty, Value};
use crate::hlsl::numeric::{Base, Shape};
use crate::source::Span;
use crate::target::{Extension, SpirvVersion};
use crate::types::{Qualifiers, Storage};

/// What a query or a built-in variable gives.
#[derive(Clone, Copy)]
enum Answer {
    Bool,
    Uint,
    Float(u8),
    /// A `float4x3`, or its transpose.
    Transform {
        transposed: bool,
    },
}

/// Splits the size off a name such as `ObjectToWorld3x4`.
fn transform(name: &str) -> (&str, Answer) {
    match name.strip_suffix("4x3") {
        Some(stem) => (stem, Answer::Transform { transposed: false }),
        None => (name.strip_suffix("3x4").unwrap_or(name), Answer::Transform { transposed: true }),
    }
}

fn system_value(name: &str) -> Option<(BuiltIn, Answer)> {
    Some(match transform(name) {
        ("ObjectToWorld", answer) => (BuiltIn::ObjectToWorldKHR, answer),
        ("WorldToObject", answer) => (BuiltIn::WorldToObjectKHR, answer),
        _ => match name {
            "WorldRayOrigin" => (BuiltIn::WorldRayOriginKHR, Answer::Float(3)),
            "WorldRayDirection" => (BuiltIn::WorldRayDirectionKHR, Answer::Float(3)),
            "ObjectRayOrigin" => (BuiltIn::ObjectRayOriginKHR, Answer::Float(3)),
            "ObjectRayDirection" => (BuiltIn::ObjectRayDirectionKHR, Answer::Float(3)),
            "RayTMin" => (BuiltIn::RayTminKHR, Answer::Float(1)),
            "RayTCurrent" => (BuiltIn::RayTmaxKHR, Answer::Float(1)),
            "RayFlags" => (BuiltIn::IncomingRayFlagsKHR, Answer::Uint),
            "InstanceIndex" => (BuiltIn::InstanceId, Answer::Uint),
            "InstanceID" => (BuiltIn::InstanceCustomIndexKHR, Answer::Uint),
            "GeometryIndex" => (BuiltIn::RayGeometryIndexKHR, Answer::Uint),
            "PrimitiveIndex" => (BuiltIn::PrimitiveId, Answer::Uint),
            "HitKind" => (BuiltIn::HitKindKHR, Answer::Uint),
            _ => return None,
        },
    })
}

/// A question about the candidate or the committed hit, by its name without that prefix.
fn hit_query(name: &str, committed: bool) -> Option<(Op, Answer)> {
    Some(match (transform(name), committed) {
        (("ObjectToWorld", answer), _) => (Op::RayQueryGetIntersectionObjectToWorldKHR, answer),
        (("WorldToObject", answer), _) => (Op::RayQueryGetIntersectionWorldToObjectKHR, answer),
        (("Status", _), true) | (("Type", _), false) => (Op::RayQueryGetIntersectionTypeKHR, Answer::Uint),
        (("RayT", _), true) | (("TriangleRayT", _), false) => (Op::RayQueryGetIntersectionTKHR, Answer::Float(1)),
        _ => match name {
            "InstanceIndex" => (Op::RayQueryGetIntersectionInstanceIdKHR, Answer::Uint),
            "InstanceID" => (Op::RayQueryGetIntersectionInstanceCustomIndexKHR, Answer::Uint),
            "InstanceContributionToHitGroupIndex" => {
                (Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, Answer::Uint)
            }
            "GeometryIndex" => (Op::RayQueryGetIntersectionGeometryIndexKHR, Answer::Uint),
            "PrimitiveIndex" => (Op::RayQueryGetIntersectionPrimitiveIndexKHR, Answer::Uint),
            "ObjectRayOrigin" => (Op::RayQueryGetIntersectionObjectRayOriginKHR, Answer::Float(3)),
            "ObjectRayDirection" => (Op::RayQueryGetIntersectionObjectRayDirectionKHR, Answer::Float(3)),
            "TriangleBarycentrics" => (Op::RayQueryGetIntersectionBarycentricsKHR, Answer::Float(2)),
            "TriangleFrontFace" => (Op::RayQueryGetIntersectionFrontFaceKHR, Answer::Bool),
            _ => return None,
        },
    })
}

impl Intrinsics<'_, '_> {
    /// The predefined constant of this name.
    pub(super) fn ray_constant(name: &str) -> Option<u32> {
        Some(match name {
            "RAY_FLAG_NONE" | "RAYQUERY_FLAG_NONE" | "COMMITTED_NOTHING" | "CANDIDATE_NON_OPAQUE_TRIANGLE" => 0,
            "RAY_FLAG_FORCE_OPAQUE" | "COMMITTED_TRIANGLE_HIT" | "CANDIDATE_PROCEDURAL_PRIMITIVE" => 1,
            "RAY_FLAG_FORCE_NON_OPAQUE" | "COMMITTED_PROCEDURAL_PRIMITIVE_HIT" => 2,
            "RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH" => 0x4,
            "RAY_FLAG_SKIP_CLOSEST_HIT_SHADER" => 0x8,
            "RAY_FLAG_CULL_BACK_FACING_TRIANGLES" => 0x10,
            "RAY_FLAG_CULL_FRONT_FACING_TRIANGLES" => 0x20,
            "RAY_FLAG_CULL_OPAQUE" => 0x40,
            "RAY_FLAG_CULL_NON_OPAQUE" => 0x80,
            "RAY_FLAG_SKIP_TRIANGLES" => 0x100,
            "RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES" => 0x200,
            "RAY_FLAG_FORCE_OMM_2_STATE" => 0x400,
            "HIT_KIND_TRIANGLE_FRONT_FACE" => 0xfe,
            "HIT_KIND_TRIANGLE_BACK_FACE" => 0xff,
            _ => return None,
        })
    }

    pub(super) fn ray_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        if let Some((builtin, answer)) = system_value(name) {
            let [] = self.tree.arguments(call)?;
            return Ok(Some(
                self.answer(answer, call.span, |this, ty| this.stage_io().builtin_input(builtin, ty, call.span)),
            ));
        }
        Ok(Some(match name {
            "DispatchRaysIndex" | "DispatchRaysDimensions" => {
                let [] = self.tree.arguments(call)?;
                let builtin = if name == "DispatchRaysIndex" { BuiltIn::LaunchIdKHR } else { BuiltIn::LaunchSizeKHR };
                let ty = self.tree.vector(Base::U32, 3);
                self.stage_io().builtin_input(builtin, ty, call.span)
            }
            "IgnoreHit" | "AcceptHitAndEndSearch" => {
                let [] = self.tree.arguments(call)?;
                self.halt(if name == "IgnoreHit" { Halt::IgnoreIntersection } else { Halt::TerminateRay }, call)
            }
            "TraceRay" => {
                let [scene, numbers @ .., ray, payload] = self.tree.arguments::<8>(call)?;
                let operands = self.ray_operands(call, scene, &numbers, ray)?;
                self.pass_payload(call, [Op::TraceRayKHR, Op::TraceNV], operands, payload, Storage::RayPayload)?
            }
            "CallShader" => {
                let [index, data] = self.tree.arguments(call)?;
                let operands = vec![Operand::Value(self.tree.convert(index, Ty::UINT)?.expr)];
                let ops = [Op::ExecuteCallableKHR, Op::ExecuteCallableNV];
                self.pass_payload(call, ops, operands, data, Storage::CallableData)?
            }
            "ReportHit" => {
                let [distance, kind, attributes] = self.tree.arguments(call)?;
                let arguments = [self.tree.convert(distance, Ty::FLOAT)?, self.tree.convert(kind, Ty::UINT)?];
                let (variable, _) = self.outgoing(Storage::HitAttribute, attributes)?;
                let code = self.tree.code(call.span);
                code.sequence(&[
                    code.assign(variable, attributes),
                    code.core(Op::ReportIntersectionKHR, &arguments, Ty::BOOL),
                ])
            }
            _ => return Ok(None),
        }))
    }

    fn answer(&mut self, answer: Answer, span: Span, read: impl FnOnce(&mut Self, Ty) -> Value) -> Value {
        let ty = match answer {
            Answer::Bool => Ty::BOOL,
            Answer::Uint => Ty::UINT,
            Answer::Float(size) => self.tree.vector(Base::F32, size),
            Answer::Transform { .. } => self.tree.numeric_type(Base::F32, Shape::Matrix { rows: 4, columns: 3 }),
        };
        let value = read(self, ty);
        if let Answer::Transform { transposed: true } = answer {
            transpose(&self.tree.code(span), value)
        } else {
            value
        }
    }

    /// The scene, some unsigned numbers of which the first is the flags, and the fields of a ray.
    fn ray_operands(&mut self, call: &Call, scene: Value, numbers: &[Value], ray: Value) -> Checked<Vec<Operand>> {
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
        let ray_type = self.tree.object_types().ray_description();
        let ray = self.tree.convert(ray, ray_type)?;
        let ray = self.tree.once(ray);
        values.extend((0..4).map(|field| self.tree.field(ray, field, call.span)));
        Ok(values.into_iter().map(|value| Operand::Value(value.expr)).collect())
    }

    fn outgoing(&mut self, storage: Storage, value: Value) -> Checked<(Value, u32)> {
        let (ty, span) = (self.tree.concrete(value).ty, self.tree.span_of(value));
        if self.tree.holds_opaque(ty) || self.tree.leaf_count(ty) == 0 && self.tree.record_of(ty).is_none() {
            return self.tree.fail(
                span,
                Code::BadArgument,
                format!("a `{}` cannot be passed to another shader", self.tree.type_name(ty)),
            );
        }
        let location = self.state.outgoing.len() as u32;
        let (variable, location) = self.state.outgoing.get(&(storage, ty)).copied().unwrap_or_else(|| {
            let mut qualifiers = Qualifiers::new(storage);
            qualifiers.layout_mut().location = (storage != Storage::HitAttribute).then_some(location);
            let ident = self.tree.made_up("outgoing", span);
            (self.tree.add_variable(ident, ty, qualifiers), location)
        });
        self.state.outgoing.insert((storage, ty), (variable, location));
        Ok((self.tree.variable(variable, ty, Access::Writable, span), location))
    }

    /// Copies `payload` to its variable, runs another shader and copies it back. `ops` is the KHR and the NV form.
    fn pass_payload(
        &mut self,
        call: &Call,
        [op, nv_op]: [Op; 2],
        mut operands: Vec<Operand>,
        payload: Value,
        storage: Storage,
    ) -> Checked<Value> {
        self.tree.require_writable(payload)?;
        let (variable, location) = self.outgoing(storage, payload)?;
        let payload = self.tree.once_place(payload);
        let nv = self.stage_io().prefers_vendor_extension(Extension::GL_NV_ray_tracing);
        operands.push(if nv { Operand::Number(location) } else { Operand::Pointer(variable.expr) });
        let code = self.tree.code(call.span);
        let run = code.instruction(if nv { nv_op } else { op }, operands, Ty::VOID);
        Ok(code.sequence(&[code.assign(variable, payload), run, code.assign(payload, variable), code.sequence(&[])]))
    }

    /// `flags` is the query's template argument.
    pub(super) fn ray_query_method(
        &mut self,
        query: Value,
        flags: u32,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        let mut operands = vec![Operand::Pointer(query.expr)];
        let hit = [("Candidate", false), ("Committed", true)]
            .into_iter()
            .find_map(|(prefix, committed)| Some((hit_query(name.strip_prefix(prefix)?, committed)?, committed)));
        let (op, answer) = match name {
            "TraceRayInline" => {
                let [scene, own_flags, mask, ray] = self.tree.arguments(call)?;
                let own_flags = self.tree.convert(own_flags, Ty::UINT)?;
                let all_flags = self.tree.code(call.span).with(BinaryOp::BitOr, own_flags, flags.into());
                operands.extend(self.ray_operands(call, scene, &[all_flags, mask], ray)?);
                return Ok(Some(self.tree.code(call.span).instruction(Op::RayQueryInitializeKHR, operands, Ty::VOID)));
            }
            "CommitProceduralPrimitiveHit" => {
                let [distance] = self.tree.typed_arguments(call, [Ty::FLOAT])?;
                operands.push(Operand::Value(distance.expr));
                return Ok(Some(self.tree.code(call.span).instruction(
                    Op::RayQueryGenerateIntersectionKHR,
                    operands,
                    Ty::VOID,
                )));
            }
            "Abort" => (Op::RayQueryTerminateKHR, None),
            "CommitNonOpaqueTriangleHit" => (Op::RayQueryConfirmIntersectionKHR, None),
            "Proceed" => (Op::RayQueryProceedKHR, Some(Answer::Bool)),
            "RayFlags" => (Op::RayQueryGetRayFlagsKHR, Some(Answer::Uint)),
            "RayTMin" => (Op::RayQueryGetRayTMinKHR, Some(Answer::Float(1))),
            "WorldRayOrigin" => (Op::RayQueryGetWorldRayOriginKHR, Some(Answer::Float(3))),
            "WorldRayDirection" => (Op::RayQueryGetWorldRayDirectionKHR, Some(Answer::Float(3))),
            "CandidateProceduralPrimitiveNonOpaque" => {
                (Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, Some(Answer::Bool))
            }
            _ => {
                let Some(((op, answer), committed)) = hit else { return Ok(None) };
                operands.push(Operand::Number(committed.into()));
                (op, Some(answer))
            }
        };
        let [] = self.tree.arguments(call)?;
        let ask = |this: &mut Self, ty| this.tree.code(call.span).instruction(op, operands, ty);
        let value = match answer {
            Some(answer) => self.answer(answer, call.span, ask),
            None => ask(self, Ty::VOID),
        };
        let negated = op == Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR;
        Ok(Some(if negated { self.tree.code(call.span).unary(UnaryOp::Not, value) } else { value }))
    }
}
