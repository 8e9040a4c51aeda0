//! What the suite's runner prints after a run: the pipeline's YAML, with the buffers as the device left them.

use super::buffers::Buffer;
use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::Result;
use crate::test::text::{Line, Numbers};
use crate::test::{ResourceId, Scalar};

/// The sections that follow the buffers, in the runner's order.
const LATER_SECTIONS: [&str; 6] =
    ["Samplers", "Results", "DescriptorSets", "Bindings", "PushConstants", "DispatchParameters"];

/// Values begin this many columns after their keys.
const KEY_WIDTH: usize = 17;

/// Room for the text of one number.
type Spelling = [u8; 16];

struct Listing {
    lines: Vec<Line>,
    /// What the next line begins with.
    margin: String,
}

pub fn lines(reader: &mut Reader, root: &Node) -> Result<Vec<Line>> {
    let mut listing = Listing { lines: Vec::new(), margin: String::new() };
    listing.push("---", None);
    listing.entry("Shaders", root.need("Shaders")?)?;
    listing.push("Buffers:", None);
    for buffer in &reader.declared {
        let bytes: usize = buffer.resources.iter().map(|&id| reader.test[id].size()).sum();
        buffer.node.here(reader.budget.items::<Spelling>(bytes / buffer.scalar.size()))?;
        let counters = reader.counters.get(&buffer.resources[0]).map_or(&[][..], |counters| counters);
        listing.nested("  - ", |listing| listing.buffer(buffer, counters))?;
    }
    for key in LATER_SECTIONS {
        root.get(key).map_or(Ok(()), |node| listing.entry(key, node))?;
    }
    listing.push("...", None);
    Ok(listing.lines)
}

fn padded(key: &str) -> String {
    format!("{:KEY_WIDTH$}", format!("{key}: "))
}

impl Listing {
    fn push(&mut self, text: &str, numbers: Option<Numbers>) {
        self.lines.push(Line { text: format!("{}{text}", self.margin), numbers });
        // Only the first line of an item has its dash.
        self.margin = self.margin.replace('-', " ");
    }

    fn pair(&mut self, key: &str, value: impl ToString) {
        self.push(&(padded(key) + &value.to_string()), None);
    }

    fn nested(&mut self, indent: &str, write: impl FnOnce(&mut Listing) -> Result<()>) -> Result<()> {
        let depth = self.margin.len();
        self.margin += indent;
        write(self)?;
        self.margin.truncate(depth);
        Ok(())
    }

    /// A part of the pipeline as the test wrote it, in the runner's style.
    fn entry(&mut self, key: &str, value: &Node) -> Result<()> {
        let scalars = || value.items()?.iter().map(Node::text).collect::<Result<Vec<_>>>();
        match (value.text(), scalars()) {
            (Ok(text), _) => self.pair(key, text.replace('\n', " ")),
            (_, Ok(items)) if items.is_empty() => self.pair(key, "[]"),
            (_, Ok(items)) => self.pair(key, format!("[ {} ]", items.join(", ").replace('\n', " "))),
            _ => {
                self.push(&format!("{key}:"), None);
                let (indent, maps) = value.items().map_or(("  ", std::slice::from_ref(value)), |items| ("  - ", items));
                for map in maps {
                    let mut entries = map.entries().iter();
                    self.nested(indent, |inner| entries.try_for_each(|[key, value]| inner.entry(key.text()?, value)))?;
                }
            }
        }
        Ok(())
    }

    fn buffer(&mut self, Buffer { node, scalar, resources }: &Buffer, counters: &[ResourceId]) -> Result<()> {
        let format = node.need("Format")?.text()?;
        self.entry("Name", node.need("Name")?)?;
        self.pair("Format", format);
        for (key, default) in [("Channels", 1), ("Stride", 0), ("ArraySize", 1)] {
            let value = node.count_or(key, default)?;
            if value != default {
                self.pair(key, value);
            }
        }
        let is_array = resources.len() > 1;
        if !counters.is_empty() {
            let numbers =
                Numbers { resources: counters.to_vec(), scalar: Scalar::U32, hexadecimal: false, bracketed: is_array };
            self.push(&padded(if is_array { "Counters" } else { "Counter" }), Some(numbers));
        }
        // Halves are shown as their bits.
        let hexadecimal = format.starts_with("Hex") || *scalar == Scalar::F16;
        let scalar = if *scalar == Scalar::F16 { Scalar::U16 } else { *scalar };
        let list = |id| Some(Numbers { resources: vec![id], scalar, hexadecimal, bracketed: true });
        if is_array {
            self.push("Data:", None);
            resources.iter().for_each(|&id| self.push("  - ", list(id)));
        } else {
            self.push(&padded("Data"), list(resources[0]));
        }
        self.push("OutputProps:", None);
        self.nested("  ", |listing| {
            for key in ["Height", "Width", "Depth"] {
                listing.pair(key, node.get("OutputProps").map_or(Ok(0), |size| size.count_or(key, 0))?);
            }
            Ok(())
        })
    }
}
