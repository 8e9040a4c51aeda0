//! Derives the capabilities, the extensions and the version of SPIR-V that a module needs.

mod capabilities;
mod extensions;
mod images;

pub use capabilities::Need;

use spirv::{Capability, Entry, Kind};

use super::fault::{Env, Fault};
use super::stages::Stages;
use crate::base::{HashSet, IndexMap};
use crate::diag::Code;
use crate::ir::InstFlags;
use crate::source::Span;
use crate::target::{DebugInfo, SpirvVersion};

/// What a module declares, in order.
pub struct Declarations {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
}

pub struct Needs<'a> {
    env: Env<'a>,
    stages: Stages,
    /// Each with the first place that needs it. Inline SPIR-V may name one that the grammar lacks.
    capabilities: IndexMap<u32, Span>,
    extensions: IndexMap<String, Span>,
    /// Lists of which any one will do. They are resolved last, so that one already declared serves.
    capability_choices: IndexMap<&'static [Capability], Span>,
    extension_choices: IndexMap<Vec<&'static str>, Span>,
    /// What needs another version of SPIR-V, with the minor version nearest to the target that has it.
    versions: IndexMap<String, (u8, Span)>,
    /// The small scalars that are declared, and those that a storage capability covers.
    small_declared: InstFlags,
    small_stored: InstFlags,
    has_transpose_nv: bool,
    seen_enumerants: HashSet<(Kind, u32)>,
    /// Of the instruction in hand.
    span: Span,
}

impl<'a> Needs<'a> {
    pub fn new(env: Env<'a>) -> Self {
        let span = env.functions.values().next().map_or(Span::NONE, |function| function.span);
        let mut needs = Self {
            env,
            stages: env.entry_points.iter().map(|entry| Stages::of(entry.model)).collect(),
            capabilities: env.capabilities.iter().map(|&capability| (capability, span)).collect(),
            extensions: env.extensions.iter().map(|name| (name.clone(), span)).collect(),
            capability_choices: IndexMap::default(),
            extension_choices: IndexMap::default(),
            versions: IndexMap::default(),
            small_declared: InstFlags::empty(),
            small_stored: InstFlags::empty(),
            has_transpose_nv: false,
            seen_enumerants: HashSet::with_capacity_and_hasher(28, Default::default()),
            span,
        };
        needs.require(Capability::Shader);
        needs.require_if(env.vulkan_memory_model, Capability::VulkanMemoryModel);
        needs.require_if(env.entry_points.is_empty(), Capability::Linkage);
        if env.settings.output.debug >= DebugInfo::NonSemantic {
            needs.extension("SPV_KHR_non_semantic_info");
        }
        needs
    }

    fn require(&mut self, capability: Capability) {
        self.capabilities.entry(capability as u32).or_insert(self.span);
    }

    fn require_if(&mut self, is_needed: bool, capability: Capability) {
        if is_needed {
            self.require(capability);
        }
    }

    fn extension(&mut self, name: &str) {
        if !self.extensions.contains_key(name) {
            self.extensions.insert(name.to_owned(), self.span);
        }
    }

    /// Whether the module has it so far, by itself or through one that implies it.
    pub fn declares(&self, wanted: Capability) -> bool {
        fn implies(capability: Capability, wanted: Capability) -> bool {
            capability == wanted || capability.entry().capabilities().iter().any(|&implied| implies(implied, wanted))
        }
        self.capabilities.keys().filter_map(|&number| Capability::from_u32(number)).any(|it| implies(it, wanted))
    }

    pub fn version(&mut self, version: SpirvVersion, what: &str, span: Span) {
        if self.env.is_before(version) {
            self.versions.entry(what.to_owned()).or_insert((version.minor(), span));
        }
    }

    /// Takes what the grammar asks for an enumerant.
    pub fn enumerant(&mut self, kind: Kind, value: u32, span: Span) {
        self.span = span;
        if self.seen_enumerants.insert((kind, value))
            && let Some(entry) = kind.entry(value)
        {
            self.capability_among(entry.capabilities());
            self.availability(entry, || format!("`{}`", entry.name()));
        }
    }

    pub fn mask(&mut self, kind: Kind, mask: u32, span: Span) {
        crate::spv::bits(mask).for_each(|bit| self.enumerant(kind, bit, span));
    }

    fn capability_among(&mut self, choices: &'static [Capability]) {
        match choices {
            _ if choices.iter().any(|&choice| matches!(choice, Capability::Shader | Capability::Matrix)) => {}
            [] => {}
            &[only] => self.require(only),
            _ => _ = self.capability_choices.entry(choices).or_insert(self.span),
        }
    }

    /// Asks for an extension, unless the target has the entry without one.
    fn availability(&mut self, entry: Entry, what: impl Fn() -> String) {
        let target = self.env.settings.spirv.minor();
        if let Some(last) = entry.last_version().filter(|&last| last < target) {
            self.versions.entry(what()).or_insert((last, self.span));
        }
        match entry.first_version() {
            Some(first) if first <= target => {}
            _ if entry.extensions().next().is_some() => {
                self.extension_choices.entry(entry.extensions().collect()).or_insert(self.span);
            }
            // Its capability may come from an extension, and then brings it along.
            Some(first) if entry.capabilities().iter().all(|it| it.entry().extensions().next().is_none()) => {
                self.versions.entry(what()).or_insert((first, self.span));
            }
            _ => {}
        }
    }

    fn version_faults(&self) -> impl Iterator<Item = Fault> {
        let target = self.env.settings.spirv.minor();
        self.versions.iter().map(move |(what, &(needed, span))| {
            let fault = if needed < target {
                Fault::new(
                    Code::NotExpressible,
                    format!("{what} ended with SPIR-V 1.{needed}, and the target is 1.{target}"),
                )
            } else {
                let vulkan = [0, 1, 1, 1, 2, 2, 3][usize::from(needed)];
                Fault::new(
                    Code::NeedsSpirvVersion,
                    format!("{what} needs SPIR-V 1.{needed}, but the target is 1.{target}"),
                )
                .help(format!("compile for the environment `vulkan1.{vulkan}` or later"))
            };
            fault.or_at(span)
        })
    }
}
