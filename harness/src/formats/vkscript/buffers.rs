//! The commands that fill and probe push constants, uniform buffers and storage buffers.

use ash::vk;

use super::types::Layout;
use super::{Dialect, Reader};
use crate::formats::Result;
use crate::formats::element::{Element, Packing, checked_size};
use crate::formats::numbers::Tolerance;
use crate::formats::tokens::Tokens;
use crate::test::{Binding, Check, Command, Comparison, Probe, Resource, ResourceId, Rule};

/// `None` is equality within the tolerance.
const COMPARISONS: [(&str, Option<Comparison>); 7] = [
    ("==", Some(Comparison::Equal)),
    ("!=", Some(Comparison::NotEqual)),
    ("<", Some(Comparison::Less)),
    ("<=", Some(Comparison::LessOrEqual)),
    (">", Some(Comparison::Greater)),
    (">=", Some(Comparison::GreaterOrEqual)),
    ("~=", None),
];

/// A kind of buffer. Each has its own current layout.
#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Push,
    Uniform,
    Storage,
}

impl Block {
    fn default_packing(self) -> Packing {
        if self == Block::Uniform { Packing::Std140 } else { Packing::Std430 }
    }

    /// By kind.
    pub fn default_layouts(dialect: Dialect) -> [Layout; 3] {
        let layouts = [Block::Push, Block::Uniform, Block::Storage].map(|block| Layout::new(block.default_packing()));
        if dialect == Dialect::Amber { layouts.map(Layout::with_tight_arrays) } else { layouts }
    }
}

impl Reader<'_> {
    /// The rest of a command that begins with `push`, `ubo` or `ssbo`.
    pub(super) fn buffer(&mut self, tokens: &mut Tokens, block: Block) -> Result<()> {
        if tokens.eat("layout") {
            return Layout::read(tokens, block.default_packing()).map(|layout| self.layouts[block as usize] = layout);
        }
        let resource = match block {
            Block::Uniform => self.bound_buffer(tokens, Some(vk::DescriptorType::UNIFORM_BUFFER))?,
            Block::Storage => self.bound_buffer(tokens, Some(vk::DescriptorType::STORAGE_BUFFER))?,
            Block::Push => *(self.bindings.push_constants)
                .get_or_insert_with(|| self.test.add_resource(Resource::buffer::<u8>("push constants", &[]))),
        };
        if block != Block::Push && tokens.at_number() {
            // Amber counts elements of the buffer's last type, and VkRunner bytes.
            let stride = self.strides.get(&resource).filter(|_| self.dialect == Dialect::Amber);
            let (count, stride) = (tokens.count()? as usize, *stride.unwrap_or(&1));
            return tokens.here(self.grow(resource, count, stride));
        }
        tokens.eat("subdata");
        let element = self.layouts[block as usize].element(tokens)?;
        self.write(tokens, resource, &element)
    }

    /// Reads `binding` or `set:binding`, and gives the buffer there, which is made as `kind` if it is new.
    fn bound_buffer(&mut self, tokens: &mut Tokens, kind: Option<vk::DescriptorType>) -> Result<ResourceId> {
        let word = tokens.word("a binding")?;
        let (set, binding) = word.split_once(':').unwrap_or(("0", word));
        let place = set.parse().ok().zip(binding.parse().ok());
        let (set, binding) =
            place.ok_or_else(|| tokens.error(format!("'{word}' is neither a binding nor set:binding")))?;
        let known = self.bindings.bindings.iter().find(|known| (known.set, known.binding) == (set, binding));
        match (known.and_then(|known| known.descriptors[0].resource), kind) {
            (Some(_), Some(kind)) if known.is_some_and(|known| known.kind != kind) => {
                Err(tokens.error(format!("{word} is both a uniform buffer and a storage buffer")))
            }
            (Some(resource), _) => Ok(resource),
            (None, None) => Err(tokens.error(format!("no buffer is bound at {word}"))),
            (None, Some(kind)) => {
                let resource = self.test.add_resource(Resource::buffer::<u8>(format!("buffer {set}:{binding}"), &[]));
                self.bindings.set_binding(Binding { set, binding, kind, descriptors: vec![resource.into()] });
                Ok(resource)
            }
        }
    }

    fn grow(&mut self, resource: ResourceId, count: usize, each: usize) -> Result<(), String> {
        let (size, data) = (checked_size(count, each)?, &mut self.test[resource].data);
        self.budget.data(size.saturating_sub(data.len()))?;
        data.resize(size.max(data.len()), 0);
        Ok(())
    }

    /// The padding between the values keeps its bytes, since another member may lie there.
    fn write(&mut self, tokens: &mut Tokens, resource: ResourceId, element: &Element) -> Result<()> {
        let offset = tokens.count()? as usize;
        let bytes = element.read(tokens, |tokens| Ok(tokens.peek().is_some()))?;
        let runs = element.runs(bytes.len() / element.stride());
        let last = runs.last().ok_or_else(|| tokens.error("expected a number, found the end of the line"))?;
        let size = if self.dialect == Dialect::Amber { bytes.len() } else { last.end };
        self.strides.insert(resource, element.stride());
        tokens.here(self.grow(resource, offset + size, 1).and(self.budget.items::<Command>(runs.len())))?;
        for run in runs {
            self.test.commands.push(Command::Write {
                resource,
                offset: offset + run.start,
                bytes: bytes[run].to_vec(),
            });
        }
        Ok(())
    }

    pub(super) fn probe_buffer(&mut self, tokens: &mut Tokens) -> Result<()> {
        let (line, element) = (tokens.line, self.layouts[Block::Storage as usize].element(tokens)?);
        let (resource, offset) = (self.bound_buffer(tokens, None)?, tokens.count()? as usize);
        let comparison = tokens.choice("comparison", &COMPARISONS)?;
        let tolerances = if self.tolerances.is_empty() { &[Tolerance::Absolute(1e-6)][..] } else { &self.tolerances };
        let rules = element.read_rules(tokens, |index, value| match comparison {
            Some(comparison) if self.dialect == Dialect::VkRunner => Rule::Compare(comparison, value),
            Some(comparison) => element.compare(index, comparison, value),
            None => element.near(index, value, tolerances),
        })?;
        let probe = |(index, rule)| Probe::new(offset + element.field(index).0, element.field(index).1, rule);
        self.expect(line, resource, Check::Values(rules.into_iter().enumerate().map(probe).collect()));
        Ok(())
    }
}
