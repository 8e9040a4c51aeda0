//! The measures of one block from several sources, side by side.

use std::fmt;

use super::shape::Part;
use super::{Block, Measure, Measures, Shape};

/// Each source's name, with its measures or the reason that it has none.
pub type Sources = Vec<(&'static str, Result<Measures, String>)>;

pub struct Table {
    /// The headings first.
    lines: Vec<Line>,
    notes: Vec<String>,
}

struct Line {
    cells: Vec<String>,
    disagrees: bool,
}

impl Table {
    /// Has a line for each part of `block`. A source that lacks a part disagrees about it.
    pub fn new(block: &Block, sources: Sources) -> Table {
        let mut notes = Vec::new();
        let mut note = |name, reason| notes.push(format!("{name}: {reason}"));
        let present = sources
            .into_iter()
            .filter_map(|(name, measures)| Some((name, measures.map_err(|it| note(name, it)).ok()?)));
        let (names, sources): (Vec<_>, Vec<_>) = present.unzip();
        let headings = ["member", "size", "padding"].into_iter().chain(names).map(String::from).collect();
        let parts = block.shape.parts();
        let line = |part: &Part<'_>| {
            let measures: Vec<_> = sources.iter().map(|source| source.get(&part.steps)).collect();
            let size = if matches!(part.shape, Shape::Array { length: None, .. }) {
                "run-time".into()
            } else {
                part.shape.size(0).to_string()
            };
            let padding = padding_after(&block.shape, &part.steps)
                .filter(|&bytes| bytes > 0)
                .map_or(String::new(), |it| it.to_string());
            let cells =
                [block.shape.path(&part.steps), size, padding].into_iter().chain(measures.iter().copied().map(show));
            Line { cells: cells.collect(), disagrees: !agree(&measures) }
        };
        let mut lines = vec![Line { cells: headings, disagrees: false }];
        lines.extend(parts.iter().map(line));
        Table { lines, notes }
    }

    pub fn disagreements(&self) -> usize {
        self.lines.iter().filter(|line| line.disagrees).count()
    }
}

fn agree(measures: &[Option<&Measure>]) -> bool {
    let values = |it: &Measure| [it.offset, it.stride, it.row_major.map(u64::from)];
    let unanimous = |index: usize| {
        let mut known = measures.iter().flatten().filter_map(|measure| values(measure)[index]);
        known.next().is_none_or(|first| known.all(|other| other == first))
    };
    measures.iter().all(Option::is_some) && (0..3).all(unanimous)
}

fn show(measure: Option<&Measure>) -> String {
    let Some(measure) = measure else { return "missing".into() };
    let offset = measure.offset.map_or("-".into(), |offset| offset.to_string());
    let stride = measure.stride.map_or(String::new(), |stride| format!(" +{stride}"));
    let order = measure.row_major.map_or("", |row_major| if row_major { " row" } else { " col" });
    format!("{offset}{stride}{order}")
}

/// The unused bytes between a member and the next one, or the next element of the array that its structure is in.
fn padding_after(block: &Shape, steps: &[u32]) -> Option<u64> {
    let (&last, outer) = steps.split_last()?;
    let (holder, stride) = outer.iter().try_fold((block, None), |(shape, _), &step| match shape {
        Shape::Array { element, stride, .. } => Some((&**element, Some(*stride))),
        _ => Some((&shape.fields().get(step as usize)?.shape, None)),
    })?;
    let field = holder.fields().get(last as usize)?;
    let following = holder.fields().get(last as usize + 1).map(|next| next.offset);
    following.or(stride)?.checked_sub(field.offset.saturating_add(field.shape.size(0)))
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.lines.iter().map(|line| line.cells[column].len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.lines[0].cells.len()).map(width).collect();
        for line in &self.lines {
            let cells: String =
                line.cells.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
            writeln!(
                out,
                "{}",
                if line.disagrees { cells + "  <- disagreement" } else { cells.trim_end().to_owned() }
            )?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "  not from {note}"))
    }
}
