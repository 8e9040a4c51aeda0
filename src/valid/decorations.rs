//! Which decorations a declaration may have.

use spirv::{Decoration, Kind, Op, StorageClass};

use super::fault::{Checked, Env, Fault};
use super::types::{Contents, Summaries, offsets};
use super::typing::{self, Numeric};
use crate::diag::Code;
use crate::ir::{self, InstFlags, Module, Value};
use crate::source::Span;

/// The first operand of a decoration, if the target or its member has it.
pub fn number(module: &Module, target: Value, member: Option<u32>, decoration: Decoration) -> Option<u32> {
    let mut decorations = module.decorations_of(target).iter();
    decorations.find(|it| it.member == member && it.number == decoration as u32)?.operands.first()?.literal()
}

pub fn member_span(module: &Module, structure: Value, member: u32) -> Span {
    let names = module.member_names.get(&structure);
    names.and_then(|names| names.get(member as usize)).map_or(Span::NONE, |&(_, span)| span)
}

/// A variable or a structure's member, with its decorations.
#[derive(Clone)]
pub struct Decorated<'a> {
    pub ty: Value,
    pub span: Span,
    decorations: Vec<&'a ir::Decoration>,
}

impl<'a> Decorated<'a> {
    pub fn whole(module: &'a Module, target: Value) -> Self {
        let decorations = module.decorations_of(target).iter().filter(|it| it.member.is_none()).collect();
        Self { ty: module.pointee(target), span: module[target].span, decorations }
    }

    pub fn members(module: &'a Module, structure: Value) -> Vec<Self> {
        let member = |(index, ty)| Self { ty, span: member_span(module, structure, index), decorations: Vec::new() };
        let mut members: Vec<Self> = (0..).zip(module.id_operands(structure)).map(member).collect();
        for decoration in module.decorations_of(structure) {
            if let Some(member) = decoration.member.and_then(|member| members.get_mut(member as usize)) {
                member.decorations.push(decoration);
            }
        }
        members
    }

    pub fn has(&self, decoration: Decoration) -> bool {
        self.decorations.iter().any(|it| it.number == decoration as u32)
    }

    pub fn number(&self, decoration: Decoration) -> Option<u32> {
        self.decorations.iter().find(|it| it.number == decoration as u32)?.operands.first()?.literal()
    }

    pub fn is_interpolated_somehow(&self) -> bool {
        use Decoration::*;
        [Flat, NoPerspective, Sample, Centroid].into_iter().any(|it| self.has(it))
    }
}

pub fn check(env: Env, types: &Summaries, target: Value) -> Checked {
    if env.decorations_of(target).is_empty() {
        return Ok(());
    }
    let whole = Decorated::whole(env.module, target);
    check_any(env, &whole)?;
    match (env.op_of(target), env.storage_class(target)) {
        (Op::Variable, Some(class)) => check_variable(env, &whole, class),
        (Op::TypeStruct, _) => {
            let members = Decorated::members(env.module, target);
            members.iter().try_for_each(|member| check_any(env, member).map_err(|fault| fault.or_at(member.span)))?;
            let builtins = members.iter().filter(|member| member.has(Decoration::BuiltIn)).count();
            env.spirv(builtins == 0 || builtins == members.len(), "a block cannot mix built-in members with others")?;
            check_offsets(env, types, target, &members)
        }
        (Op::TypeArray | Op::TypeRuntimeArray, _) => {
            let element = types.of(env.part_type(target, 0));
            let fits = |stride: u32| {
                stride > 0 && u64::from(stride) >= element.size && stride.is_multiple_of(element.align.max(1))
            };
            let message = "the stride of this array does not suit the size or the alignment of its elements";
            env.both(whole.number(Decoration::ArrayStride).is_none_or(fits), "None-10684", message)
        }
        _ => Ok(()),
    }
}

fn check_any(env: Env, it: &Decorated) -> Checked {
    use Decoration::*;
    for (at, given) in it.decorations.iter().enumerate() {
        let Some(known) = Decoration::from_u32(given.number) else { continue };
        let entry = Kind::Decoration.entry(given.number);
        if !entry.is_some_and(|entry| typing::are_parameters(entry, &given.operands)) && !env.has_inline_spirv {
            return Err(Fault::internal(format!("the decoration `{known:?}` has the wrong operands")));
        }
        if !matches!(known, UserSemantic | FuncParamAttr)
            && it.decorations[..at].iter().any(|it| it.number == given.number)
        {
            return Err(Fault::new(Code::NotExpressible, format!("this would have the decoration `{known:?}` twice")));
        }
        match known {
            GLSLShared | GLSLPacked => {
                env.vulkan(false, "GLSLShared-04669", "Vulkan has no `shared` or `packed` layout")?
            }
            Coherent | Volatile => {
                env.spirv(!env.vulkan_memory_model, "the Vulkan memory model has no such decoration")?
            }
            Restrict => env.spirv(!it.has(Aliased), "this cannot be both restricted and aliased")?,
            Location => env.vulkan(!it.has(BuiltIn), "Location-04915", "a built-in has no location")?,
            Component => check_component(env, it)?,
            FPRoundingMode => {
                let exists = [spirv::FPRoundingMode::RTE, spirv::FPRoundingMode::RTZ].map(|mode| Some(mode as u32));
                env.vulkan(
                    exists.contains(&it.number(known)),
                    "FPRoundingMode-04675",
                    "Vulkan rounds only to even or to zero",
                )?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_component(env: Env, it: &Decorated) -> Checked {
    let component = it.number(Decoration::Component).unwrap_or(0);
    env.vulkan(!it.has(Decoration::BuiltIn), "Location-04915", "a built-in has no component")?;
    env.both(component <= 3, "Component-04920", "a location has only four components")?;
    let Some(vector) = Numeric::of(env.module, env.innermost(it.ty)) else {
        return env.both(false, "Component-10583", "only scalars, vectors and arrays of them can have a component");
    };
    let (count, message) = (vector.components().unwrap_or(1), "this does not fit in the components that remain");
    if vector.bits < 64 {
        return env.both(count.saturating_add(component) <= 4, "Component-04921", message);
    }
    env.both(count <= 2, "Component-07703", "a 64-bit vector of this size cannot have a component")?;
    env.both(component.is_multiple_of(2), "Component-04923", "a 64-bit value must start at component 0 or 2")?;
    env.both(2 * count + component <= 4, "Component-04922", message)
}

fn check_variable(env: Env, it: &Decorated, class: StorageClass) -> Checked {
    use StorageClass::*;
    let is_stage_data = matches!(class, Input | Output);
    if it.has(Decoration::Location) || it.has(Decoration::Component) {
        let has_none =
            matches!(class, UniformConstant | Uniform | StorageBuffer | PushConstant | Workgroup | Private | Function);
        env.vulkan(!has_none, "Location-06672", "this kind of variable has no location")?;
        env.vulkan(
            class != TileAttachmentQCOM,
            "TileAttachmentQCOM-10696",
            "a tile attachment has no location or component",
        )?;
    }
    env.vulkan(
        is_stage_data || !it.is_interpolated_somehow(),
        "Flat-04670",
        "only a stage's input or output is interpolated",
    )?;
    env.vulkan(
        is_stage_data || !it.has(Decoration::Invariant),
        "Invariant-04677",
        "only a stage's input or output can be invariant",
    )?;
    env.spirv(class == Output || !it.has(Decoration::Index), "only an output has a blend index")?;
    let is_resource = matches!(class, UniformConstant | Uniform | StorageBuffer | TileAttachmentQCOM | AtomicCounter);
    let is_bound = it.has(Decoration::DescriptorSet) || it.has(Decoration::Binding);
    env.vulkan(is_resource || !is_bound, "DescriptorSet-06491", "this kind of variable has no set or binding")?;
    let is_attachment =
        matches!(class, UniformConstant | TileAttachmentQCOM) || !it.has(Decoration::InputAttachmentIndex);
    env.vulkan(is_attachment, "InputAttachmentIndex-06678", "only a subpass input has an attachment index")
}

/// The weakest layout that a device can have is the scalar one. The same rule serves transform feedback.
fn check_offsets(env: Env, types: &Summaries, structure: Value, members: &[Decorated]) -> Checked {
    let mut placed: Vec<_> =
        offsets(env.module, structure).into_iter().zip(members).filter_map(|(at, it)| Some((at?, it))).collect();
    placed.sort_by_key(|&(offset, _)| offset);
    let mut end = 0;
    for (offset, member) in placed {
        let summary = types.of(member.ty);
        let check = || {
            env.both(
                offset % summary.align.max(1) == 0,
                "None-10684",
                "the offset of this member is not a multiple of its scalars' size",
            )?;
            env.both(u64::from(offset) >= end, "None-10684", "this member overlaps another")
        };
        check().map_err(|fault| fault.or_at(member.span))?;
        let is_open = summary.contents.contains(Contents::RUNTIME_ARRAY) && env.has(structure, InstFlags::BLOCK);
        end = if is_open {
            u64::MAX
        } else {
            u64::from(offset).saturating_add(matrix_size(env, types, member).unwrap_or(summary.size))
        };
    }
    Ok(())
}

/// A matrix has its stride and its order on the member that it is.
fn matrix_size(env: Env, types: &Summaries, member: &Decorated) -> Option<u64> {
    let stride = member.number(Decoration::MatrixStride).filter(|_| env.op_of(member.ty) == Op::TypeMatrix)?;
    let (columns, rows) = (env.part_count(member.ty)?, env.part_count(env.part_type(member.ty, 0))?);
    let (vectors, scalars) = if member.has(Decoration::RowMajor) { (rows, columns) } else { (columns, rows) };
    Some(u64::from(vectors - 1) * u64::from(stride) + u64::from(scalars * types.of(member.ty).align))
}
