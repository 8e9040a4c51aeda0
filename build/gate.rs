//! Gates: the versions, stages, APIs and extensions in which a row exists.

use crate::Fault;
use crate::lines::Line;
use crate::output::{Output, flags};

/// In the order of `Stage`.
const STAGES: [&str; 14] = [
    "vert", "tesc", "tese", "geom", "frag", "comp", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall", "task", "mesh",
];
const CONDITIONS: [&str; 8] =
    ["vulkan", "!vulkan", "spirv", "!spirv", "compatibility", "!compatibility", "relaxed", "counters"];
const NEVER: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Versions {
    first: u16,
    /// From here on no extension is needed. Zero means never.
    core: u16,
    removed: u16,
}

impl Versions {
    const ALL: Self = Self { first: 0, core: 0, removed: NEVER };
    const NONE: Self = Self { first: NEVER, ..Self::ALL };

    /// `first[:core][..removed]`.
    fn parse(text: &str) -> Option<Self> {
        let (text, removed) = text.split_once("..").map_or((text, Ok(NEVER)), |(text, end)| (text, end.parse()));
        let (first, core) = text.split_once(':').unwrap_or((text, "0"));
        Some(Self { first: first.parse().ok()?, core: core.parse().ok()?, removed: removed.ok()? })
    }

    fn and(self, other: Self, other_has_extensions: bool) -> Self {
        let core = if other_has_extensions { other.core } else { self.core };
        Self { first: self.first.max(other.first), core, removed: self.removed.min(other.removed) }
    }

    fn rust(self) -> String {
        format!("Versions {{ first: {}, core: {}, removed: {} }}", self.first, self.core, self.removed)
    }
}

#[derive(Clone)]
pub struct Gate {
    desktop: Versions,
    es: Versions,
    stages: u16,
    conditions: Vec<String>,
    extensions: Vec<String>,
}

impl Default for Gate {
    fn default() -> Self {
        Self::ALWAYS
    }
}

impl Gate {
    pub const ALWAYS: Self =
        Self { desktop: Versions::ALL, es: Versions::ALL, stages: !0, conditions: Vec::new(), extensions: Vec::new() };

    /// The gate in braces that comes next, if one does.
    pub fn parse(line: &mut Line) -> Result<Option<Self>, Fault> {
        let Some(words) = line.enclosed("{", "}")? else { return Ok(None) };
        let (mut gate, mut stages, mut desktop, mut es) = (Self::ALWAYS, 0, None, None);
        for word in words {
            if let Some(index) = STAGES.iter().position(|&stage| stage == word) {
                stages |= 1 << index;
            } else if CONDITIONS.contains(&word.as_str()) {
                gate.conditions.push(word.replace('!', "not_"));
            } else if word.starts_with(char::is_uppercase) {
                gate.extensions.push(format!("Extension::GL_{word}"));
            } else {
                let (slot, text) = word.strip_prefix("es").map_or((&mut desktop, &word[..]), |text| (&mut es, text));
                *slot = Some(Versions::parse(text).ok_or(format!("`{word}` is no part of a gate"))?);
            }
        }
        if stages != 0 {
            gate.stages = stages;
        }
        if desktop.or(es).is_some() {
            (gate.desktop, gate.es) = (desktop.unwrap_or(Versions::NONE), es.unwrap_or(Versions::NONE));
        }
        Ok(Some(gate))
    }

    /// Where both hold. The extensions of `other` replace these, if it has any.
    pub fn and(&self, other: &Self) -> Self {
        let replaces = !other.extensions.is_empty();
        Self {
            desktop: self.desktop.and(other.desktop, replaces),
            es: self.es.and(other.es, replaces),
            stages: self.stages & other.stages,
            conditions: [&self.conditions[..], &other.conditions].concat(),
            extensions: if replaces { other } else { self }.extensions.clone(),
        }
    }

    pub fn and_next(&self, line: &mut Line) -> Result<Self, Fault> {
        Ok(self.and(&Self::parse(line)?.unwrap_or_default()))
    }

    /// The gate's index in the table of gates.
    pub fn pack(&self, output: &mut Output) -> usize {
        let gate = format!(
            "Gate {{ desktop: {}, es: {}, stages: {}, conditions: {}, extensions: {} }}",
            self.desktop.rust(),
            self.es.rust(),
            self.stages,
            flags("Conditions", &self.conditions),
            output.extensions.share(&self.extensions),
        );
        output.gates.share(&[gate]).start
    }
}
