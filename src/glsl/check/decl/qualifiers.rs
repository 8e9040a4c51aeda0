//! Reads a list of qualifiers: where each may stand, their order, and which go together.

use super::intrinsics::Instruction;
use super::layout_items::Marks;
use super::stage_items::StageItem;
use crate::base::List;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::symbols::Symbols;
use crate::glsl::syntax as ast;
use crate::hir::ExprId;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Stage;
use crate::types::{Flags, Layout, Precision, Qualifiers, Storage};
use ast::{QualifierKind, StorageWord};

/// The qualifiers of one declaration, as written.
#[derive(Clone, Default)]
pub struct Written {
    /// Its storage stays `Local` until [`Checker::resolve_storage`].
    pub qualifiers: Qualifiers,
    /// For `const in`, `In` with [`Flags::CONST`].
    pub storage: Option<StorageWord>,
    pub marks: Marks,
    /// The layout qualifiers that speak of the whole stage.
    pub stage_items: Vec<(StageItem, ast::Ident)>,
    pub instruction: Option<Box<Instruction>>,
    pub heap_offset: Option<ExprId>,
    pub descriptor_stride: Option<u32>,
    /// The first qualifier.
    pub span: Span,
    storage_word: Option<ast::Ident>,
}

impl Written {
    pub fn has_layout(&self) -> bool {
        let layout = self.qualifiers.layout();
        !self.marks.is_empty() || *layout != Layout { decorations: layout.decorations.clone(), ..Layout::NONE }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.qualifiers.flags.intersects(flags)
    }
}

/// Before GLSL 420 and ESSL 310, qualifiers must come in rising rank.
fn rank(kind: &QualifierKind) -> Option<u8> {
    match *kind {
        QualifierKind::Flag(Flags::PRECISE) => Some(0),
        QualifierKind::Flag(Flags::INVARIANT) => Some(1),
        QualifierKind::Flag(flag) if Flags::INTERPOLATION.contains(flag) => Some(2),
        QualifierKind::Flag(flag) if Flags::AUXILIARY.contains(flag) => Some(3),
        QualifierKind::Storage(StorageWord::Const) => Some(4),
        QualifierKind::Storage(_) => Some(5),
        QualifierKind::Precision(_) => Some(6),
        _ => None,
    }
}

fn stages_of(word: StorageWord) -> Option<&'static [Stage]> {
    use Stage::*;
    Some(match word {
        StorageWord::Attribute => &[Vertex],
        StorageWord::Shared => &[Compute, Task, Mesh],
        StorageWord::TaskPayload => &[Task, Mesh],
        StorageWord::RayPayload => &[RayGeneration, AnyHit, ClosestHit, Miss],
        StorageWord::IncomingRayPayload => &[AnyHit, ClosestHit, Miss],
        StorageWord::HitAttribute => &[Intersection, AnyHit, ClosestHit],
        StorageWord::CallableData => &[RayGeneration, ClosestHit, Miss, Callable],
        StorageWord::IncomingCallableData => &[Callable],
        StorageWord::HitObjectAttribute => &[RayGeneration, ClosestHit, Miss],
        StorageWord::TileImage => &[Fragment],
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn written(&mut self, list: List<ast::Qualifier>, is_parameter: bool) -> Written {
        let tree = self.tree;
        let mut written =
            Written { span: tree[list].first().map_or(Span::NONE, |first| first.word.span), ..Written::default() };
        check_qualifier_order(self.env, &tree[list]);
        for qualifier in &tree[list] {
            let word = qualifier.word;
            let is_global_only = match qualifier.kind {
                QualifierKind::Storage(storage) => storage != StorageWord::Const,
                QualifierKind::Flag(flag) => !(Flags::PRECISE | Flags::NONUNIFORM | Flags::MEMORY).contains(flag),
                _ => false,
            };
            if is_global_only && !is_parameter && !self.symbols.is_global() {
                self.env.error(
                    word.span,
                    Code::MisplacedQualifier,
                    format!("`{}` cannot be used inside a function", self.env.text(word.name)),
                );
            }
            match &qualifier.kind {
                &QualifierKind::Storage(storage) => add_storage(self.env, &mut written, storage, word),
                &QualifierKind::Flag(flag) => add_flag(self.env, &mut written, flag, word),
                &QualifierKind::Precision(precision) => {
                    if std::mem::replace(&mut written.qualifiers.precision, precision) != Precision::None {
                        self.env.error(
                            word.span,
                            Code::ConflictingQualifiers,
                            "a declaration can have only one precision",
                        );
                    }
                }
                QualifierKind::Layout(items) => items.iter().for_each(|item| self.layout_item(&mut written, item)),
                QualifierKind::Subroutine => {
                    self.env
                        .error(word.span, Code::Unsupported, "subroutines are not supported")
                        .help("choose among functions with a `switch` on a uniform or a specialization constant");
                }
                QualifierKind::Spirv(kind, arguments) => {
                    self.spirv_qualifier(&mut written, *kind, arguments, word.span)
                }
            }
        }
        written
    }
}

fn check_qualifier_order(env: &mut Env, qualifiers: &[ast::Qualifier]) {
    if qualifiers.len() < 2 || env.version.at_least(420, 310) || env.has(GL_ARB_shading_language_420pack) {
        return;
    }
    let mut latest: Option<(u8, ast::Ident)> = None;
    for qualifier in qualifiers {
        let is_ignored = matches!(qualifier.kind, QualifierKind::Precision(_)) && !env.obeys_precision();
        match (rank(&qualifier.kind).filter(|_| !is_ignored), latest) {
            (Some(rank), Some((highest, earlier))) if rank < highest => {
                let message =
                    format!("`{}` must come before `{}`", env.text(qualifier.word.name), env.text(earlier.name));
                env.error(qualifier.word.span, Code::QualifierOrder, message)
                    .note("any order is allowed from GLSL 420 and ESSL 310 on");
            }
            (Some(rank), _) => latest = Some((rank, qualifier.word)),
            (None, _) => {}
        }
    }
}

fn add_storage(env: &mut Env, written: &mut Written, storage: StorageWord, word: ast::Ident) {
    use StorageWord::*;
    require_storage_word(env, storage, word);
    written.storage = Some(match (written.storage, storage) {
        (None, _) => storage,
        (Some(In), Out) | (Some(Out), In) => InOut,
        (Some(In), Const) | (Some(Const), In) if !written.has(Flags::CONST) => {
            written.qualifiers.flags |= Flags::CONST;
            In
        }
        (Some(_), _) => return report_conflict(env, word, written.storage_word, "storage qualifier"),
    });
    written.storage_word = Some(word);
}

fn report_conflict(env: &mut Env, word: ast::Ident, earlier: Option<ast::Ident>, kind: &str) {
    let diagnostic =
        env.error(word.span, Code::ConflictingQualifiers, format!("a declaration can have only one {kind}"));
    if let Some(earlier) = earlier {
        diagnostic.label(earlier.span, "it already has this one");
    }
}

fn require_storage_word(env: &mut Env, storage: StorageWord, word: ast::Ident) {
    use StorageWord::*;
    if matches!(storage, Const | In | Out | InOut | Uniform | Buffer) {
        return;
    }
    let (span, feature) = (word.span, format!("`{}`", env.text(word.name)));
    if let Some(stages) = stages_of(storage) {
        env.require_stage(span, &feature, stages);
    }
    match storage {
        // In ESSL they are reserved words by now, which the parser has reported.
        Attribute | Varying => env.forbid_since(span, feature, 420, 0, "write `in` or `out`"),
        Shared => {
            env.require(span, feature, 430, 310, if env.is_es() { &[] } else { &[GL_ARB_compute_shader] });
        }
        ResourceHeap | SamplerHeap => drop(env.require_vulkan(span, feature)),
        _ => {}
    }
}

fn add_flag(env: &mut Env, written: &mut Written, flag: Flags, word: ast::Ident) {
    require_flag(env, flag, word);
    let groups = [
        (Flags::INTERPOLATION, "interpolation qualifier"),
        (Flags::AUXILIARY, "of `centroid`, `sample` and `patch`"),
        (Flags::ANY_COHERENT, "kind of `coherent`"),
    ];
    if written.has(flag) {
        env.error(word.span, Code::ConflictingQualifiers, format!("`{}` is repeated", env.text(word.name)));
    } else if let Some((_, kind)) = groups.iter().find(|&&(group, _)| group.contains(flag) && written.has(group)) {
        report_conflict(env, word, None, kind);
    }
    written.qualifiers.flags |= flag;
}

fn require_flag(env: &mut Env, flag: Flags, word: ast::Ident) {
    let (span, feature) = (word.span, format!("`{}`", env.text(word.name)));
    let scoped = Flags::ANY_COHERENT.difference(Flags::COHERENT) | Flags::NONPRIVATE;
    match flag {
        Flags::PATCH => env.require_stage(span, feature, &[Stage::TessControl, Stage::TessEvaluation]),
        Flags::NOPERSPECTIVE => env.require_on_es(span, feature, 0, &[GL_NV_shader_noperspective_interpolation]),
        Flags::EXPLICIT_INTERPOLATION => env.require_on_desktop(span, feature, 450, &[]),
        Flags::PER_PRIMITIVE => env.require_stage(span, feature, &[Stage::Mesh, Stage::Fragment]),
        Flags::PER_VIEW => env.require_stage(span, feature, &[Stage::Mesh]),
        Flags::PER_TASK => env.require_stage(span, feature, &[Stage::Task, Stage::Mesh]),
        Flags::SHADER_CALL_COHERENT => env.require_extension(span, feature, &[GL_EXT_ray_tracing]),
        _ if scoped.contains(flag) => env.require_extension(span, feature, &[GL_KHR_memory_scope_semantics]),
        _ => true,
    };
}

/// Sets the storage of anything but a parameter.
pub fn resolve_storage(env: &mut Env, symbols: &Symbols, written: &mut Written) {
    use StorageWord::*;
    let span = written.span;
    let storage = match written.storage {
        word if matches!(written.qualifiers.storage, Storage::Spirv(_)) => {
            if let (Some(_), Some(name)) = (word, written.storage_word) {
                report_conflict(env, name, None, "storage qualifier");
            }
            written.qualifiers.storage
        }
        Some(Const) => Storage::Const,
        _ if !symbols.is_global() => Storage::Local,
        None => Storage::Private,
        Some(In | Out | InOut) => {
            env.require(span, "a global `in` or `out`", 130, 300, &[]);
            if written.storage == Some(InOut) || written.has(Flags::CONST) {
                env.error(span, Code::MisplacedQualifier, "only a parameter can be `inout` or `const in`");
            }
            if written.storage == Some(Out) { Storage::Output } else { Storage::Input }
        }
        Some(Varying) if env.stage == Stage::Vertex => Storage::Output,
        Some(Attribute | Varying) => Storage::Input,
        Some(Uniform | ResourceHeap | SamplerHeap) => Storage::Uniform,
        Some(Buffer) => Storage::Buffer,
        Some(Shared) => Storage::Shared,
        Some(TaskPayload) => Storage::TaskPayload,
        Some(RayPayload) => Storage::RayPayload,
        Some(IncomingRayPayload) => Storage::IncomingRayPayload,
        Some(HitAttribute) => Storage::HitAttribute,
        Some(CallableData) => Storage::CallableData,
        Some(IncomingCallableData) => Storage::IncomingCallableData,
        Some(HitObjectAttribute) => Storage::HitObjectAttribute {
            nv: written.storage_word.is_some_and(|word| env.text(word.name).ends_with("NV")),
        },
        Some(TileImage) => Storage::TileImage,
    };
    written.qualifiers.storage = storage;
    if written.has(Flags::NONUNIFORM) && !matches!(storage, Storage::Local | Storage::Private | Storage::Input) {
        env.error(
            span,
            Code::MisplacedQualifier,
            "`nonuniformEXT` can only be on an input, a parameter or a plain variable",
        );
    }
    if written.has(Flags::BY_REFERENCE | Flags::LITERAL) {
        env.error(
            span,
            Code::MisplacedQualifier,
            "`spirv_by_reference` and `spirv_literal` can only be on a parameter",
        );
    }
}

pub fn check_invariant(env: &mut Env, storage: Storage, span: Span) {
    let takes_inputs = !env.version.at_least(420, 300) && env.stage != Stage::Vertex;
    if storage != Storage::Output && !(storage == Storage::Input && takes_inputs) {
        let allowed = if takes_inputs { "an input or output" } else { "an output" };
        env.error(span, Code::MisplacedQualifier, format!("only {allowed} can be `invariant`"));
    }
}
