//! Uniforms, buffer variables and their blocks.

use super::{Database, Entry, Options, Section, gl_types};
use crate::base::{HashSet, Name};
use crate::hir::{ExprId, ExprKind, VariableId};
use crate::link::block_of;
use crate::target::Language;
use crate::types::layout::Rules;
use crate::types::{Flags, MatrixOrder, Packing, Storage, StructId, Type, TypeId};

/// A part of a uniform that the code names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    variable: VariableId,
    steps: Vec<Step>,
    /// For an array of plain values with a constant index, the elements up to that one.
    length: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Member(usize),
    Element(u64),
    AnyElement,
}

/// Where a descent through a uniform's type has got to.
#[derive(Clone)]
struct Cursor {
    name: String,
    ty: TypeId,
    rules: Rules,
    /// What is known of the entries below.
    entry: Entry,
    section: Section,
    /// No dynamic index has been passed in a block, so that an index leaves no trace in the name.
    hides_indices: bool,
    /// This is a buffer block or one of its own members, of which strict naming lists only element 0.
    is_top_of_buffer: bool,
}

pub fn join(outer: &str, member: &str) -> String {
    if outer.is_empty() { member.to_owned() } else { format!("{outer}.{member}") }
}

impl Database<'_> {
    fn is_aggregate(&self, ty: TypeId) -> bool {
        match self.cx.types[ty] {
            Type::Array { element, .. } => matches!(self.cx.types[element], Type::Array { .. } | Type::Struct(_)),
            other => matches!(other, Type::Struct(_)),
        }
    }

    /// `None` for what is no uniform.
    fn is_buffer(&self, id: VariableId) -> Option<bool> {
        let qualifiers = &self.cx.variables[id].qualifiers;
        match qualifiers.storage {
            _ if matches!(qualifiers.layout().heap, Some(crate::types::Heap::Structured { .. })) => None,
            Storage::Uniform | Storage::PushConstant => Some(false),
            Storage::Buffer | Storage::ShaderRecord => Some(true),
            _ => None,
        }
    }

    /// Lists what a chain of indices and members names, and marks the chain's inner nodes as `covered`.
    pub fn add_access(&mut self, top: ExprId, covered: &mut HashSet<ExprId>) {
        let cx = self.cx;
        let (mut steps, mut inner, mut length, mut at) = (Vec::new(), Vec::new(), None, top);
        let variable = loop {
            let (base, step) = match cx.exprs[at].kind {
                ExprKind::Variable(variable) if self.is_buffer(variable).is_some() => break variable,
                ExprKind::Member { base, index } => (base, Step::Member(index as usize)),
                ExprKind::Index { base, index } => (
                    base,
                    cx.constant_integer(index).map_or(Step::AnyElement, |index| Step::Element(index.unsigned_abs())),
                ),
                _ => return,
            };
            match (cx.type_of(base), step) {
                _ if self.is_aggregate(cx.ty(base)) => steps.push(step),
                (Type::Array { .. }, Step::Element(index)) => length = Some(index.saturating_add(1)),
                (Type::Array { .. }, _) => {}
                _ => return,
            }
            inner.push(base);
            at = base;
        };
        covered.extend(inner);
        steps.reverse();
        let access = Access { variable, steps, length };
        if !self.listed.insert(access.clone()) {
            return;
        }
        let mut cursor = self.start(variable, self.stage);
        if block_of(cx, variable).is_some() && self.options.contains(Options::ALL_BLOCK_VARIABLES) {
            self.expand(Cursor { ty: cx.types.innermost(cursor.ty), ..cursor.clone() }, None);
        }
        cursor.entry.stages = self.stage;
        self.follow(cursor, &access.steps, length);
    }

    /// Lists all of a uniform. A block is listed whole only when an option asks for it.
    pub fn add_whole(&mut self, variable: VariableId, used: bool) {
        let Some(is_buffer) = self.is_buffer(variable) else { return };
        let is_block = block_of(self.cx, variable).is_some();
        let option = if is_buffer { Options::SHARED_STD140_SSBO } else { Options::SHARED_STD140_UBO };
        if (is_block && !self.options.contains(option))
            || !self.listed.insert(Access { variable, steps: Vec::new(), length: None })
        {
            return;
        }
        let stages = if used { self.stage } else { 0 };
        let mut cursor = self.start(variable, stages);
        cursor.entry.stages = stages;
        if is_block {
            cursor.ty = self.cx.types.innermost(cursor.ty);
        }
        self.expand(cursor, None);
    }

    /// Lists the variable's block, if it is one, as used by `stages`.
    fn start(&mut self, id: VariableId, stages: u16) -> Cursor {
        let cx = self.cx;
        let variable = &cx.variables[id];
        let is_buffer = self.is_buffer(id) == Some(true);
        let separate = is_buffer && self.options.contains(Options::SEPARATE_BUFFERS);
        let binding = variable
            .qualifiers
            .layout()
            .binding
            .filter(|_| !variable.qualifiers.flags.contains(Flags::DEFAULT_BINDING));
        let mut cursor = Cursor {
            name: cx.names[variable.name].to_owned(),
            ty: variable.ty,
            rules: Rules { packing: Packing::Std430, order: MatrixOrder::ColumnMajor },
            entry: Entry { binding, ..Entry::default() },
            section: if separate { Section::BufferVariables } else { Section::Uniforms },
            hides_indices: false,
            is_top_of_buffer: is_buffer,
        };
        let Some(block) = block_of(cx, id) else { return cursor };
        let declared = cx.types[block].block.as_ref().map_or(cursor.rules, Rules::of_block);
        // Where the driver chooses the layout, the tightest standard one stands in.
        let is_open = matches!(declared.packing, Packing::Shared | Packing::Packed);
        cursor.rules = Rules { packing: if is_open { Packing::Std430 } else { declared.packing }, ..declared };
        let by_variable = self.language == Language::Hlsl && variable.name != Name::EMPTY;
        let name = &cx.names[if by_variable { variable.name } else { cx.types[block].name }];
        let entry = Entry {
            gl_type: u32::MAX,
            size: self.block_size(block, cursor.rules),
            binding,
            stages,
            members: Some(self.count_members(block, is_buffer && self.options.contains(Options::STRICT_ARRAY_SUFFIX))),
            ..Entry::default()
        };
        let section = if separate { Section::BufferBlocks } else { Section::UniformBlocks };
        cursor.entry.index = Some(self.add_block(section, name, variable.ty, entry).unwrap_or(0));
        cursor.entry.offset = Some(0);
        cursor.name = if variable.name == Name::EMPTY { String::new() } else { name.to_owned() };
        cursor.hides_indices = true;
        cursor
    }

    /// Lists each element of an array of blocks, and gives the index of the first.
    fn add_block(&mut self, section: Section, name: &str, ty: TypeId, entry: Entry) -> Option<usize> {
        let Type::Array { element, length } = self.cx.types[ty] else {
            let index = Some(self.sections[section as usize].len());
            return Some(self.record(section, name, Entry { index, ..entry }));
        };
        let elements = self.elements(self.cx.types.length(length).unwrap_or(0));
        elements.filter_map(|index| self.add_block(section, &format!("{name}[{index}]"), element, entry)).min()
    }

    /// A run-time array counts as one element.
    fn block_size(&mut self, block: StructId, rules: Rules) -> u64 {
        let types = &self.cx.types;
        let layout = self.layouts.of_struct(types, block, rules);
        let Some((last, offset)) = types[block].members.last().zip(layout.offsets.last()) else { return 0 };
        let footprint = self.layouts.of_type(types, last.ty, rules.for_member(&last.qualifiers));
        offset.saturating_add(if footprint.size == 0 { footprint.stride } else { footprint.size })
    }

    fn count_members(&mut self, id: StructId, first_elements_only: bool) -> u64 {
        let types = &self.cx.types;
        types[id].members.iter().fold(0, |sum: u64, member| {
            let Some(inner) = types.innermost_struct(member.ty) else { return sum.saturating_add(1) };
            let mut count = self.member_counts.get(&inner).copied().unwrap_or_else(|| self.count_members(inner, false));
            self.member_counts.insert(inner, count);
            let mut ty = member.ty;
            while let (Type::Array { element, length }, false) = (types[ty], first_elements_only) {
                count = count.saturating_mul(types.length(length).unwrap_or(1).into());
                ty = element;
            }
            sum.saturating_add(count)
        })
    }

    fn follow(&mut self, cursor: Cursor, steps: &[Step], length: Option<u64>) {
        let Some((&step, rest)) = steps.split_first() else { return self.expand(cursor, length) };
        let types = &self.cx.types;
        let (element, count) = match (step, types[cursor.ty]) {
            (Step::Member(index), Type::Struct(id)) => {
                let member = self.member(&cursor, id, index);
                return self.follow(member, rest, length);
            }
            (_, Type::Array { element, length }) => (element, types.length(length).unwrap_or(1)),
            _ => return,
        };
        if types.innermost_struct(element).is_some_and(|id| types[id].block.is_some()) {
            return self.follow(Cursor { ty: element, ..cursor }, rest, length);
        }
        let strict = self.options.contains(Options::STRICT_ARRAY_SUFFIX);
        let unnumbered = if strict { cursor.is_top_of_buffer } else { cursor.hides_indices };
        let indices = match step {
            _ if unnumbered => 0..1,
            Step::Element(index) => index..index + 1,
            _ => self.elements(count),
        };
        for index in indices {
            let mut next = self.element(&cursor, element, index, true);
            if unnumbered && !strict {
                next.name.truncate(cursor.name.len());
            }
            next.hides_indices &= step != Step::AnyElement;
            self.follow(next, rest, length);
        }
    }

    /// Lists everything at and below the cursor.
    fn expand(&mut self, mut cursor: Cursor, used: Option<u64>) {
        let types = &self.cx.types;
        let mut size = 1;
        match types[cursor.ty] {
            _ if self.budget == 0 => return,
            Type::Struct(id) => {
                for index in 0..types[id].members.len() {
                    let member = self.member(&cursor, id, index);
                    self.expand(member, None);
                }
                return;
            }
            Type::Array { element, length } if self.is_aggregate(cursor.ty) => {
                let first_only = cursor.is_top_of_buffer && self.options.contains(Options::STRICT_ARRAY_SUFFIX);
                for index in self.elements(types.length(length).filter(|_| !first_only).unwrap_or(1)) {
                    let next = self.element(&cursor, element, index, cursor.entry.offset.is_some());
                    self.expand(next, None);
                }
                return;
            }
            Type::Array { length, .. } => {
                size = used.unwrap_or(types.length(length).unwrap_or(0).into());
                cursor.entry.array_stride = self.stride(&cursor);
                if cursor.entry.top_level_stride == 0 {
                    cursor.entry.top_level_stride = cursor.entry.array_stride;
                }
                if self.options.contains(Options::BASIC_ARRAY_SUFFIX) {
                    cursor.name.push_str("[0]");
                }
            }
            _ => {}
        }
        let gl_type = gl_types::of(types[types.innermost(cursor.ty)]);
        self.record(cursor.section, &cursor.name, Entry { gl_type, size, ..cursor.entry });
    }

    fn member(&mut self, outer: &Cursor, id: StructId, index: usize) -> Cursor {
        let cx = self.cx;
        let member = &cx.types[id].members[index];
        let offset = self.layouts.of_struct(&cx.types, id, outer.rules).offsets[index];
        Cursor {
            name: join(&outer.name, &cx.names[member.name]),
            ty: member.ty,
            rules: outer.rules.for_member(&member.qualifiers),
            entry: Entry {
                offset: outer.entry.offset.map(|base| base.saturating_add(offset)),
                binding: None,
                ..outer.entry
            },
            is_top_of_buffer: outer.is_top_of_buffer && cx.types[id].block.is_some(),
            ..*outer
        }
    }

    /// With `sets_top_level`, the first array on the way down gives the top-level stride.
    fn element(&mut self, array: &Cursor, ty: TypeId, index: u64, sets_top_level: bool) -> Cursor {
        let (stride, mut entry) = (self.stride(array), array.entry);
        entry.offset = entry.offset.map(|base| base.saturating_add(stride.saturating_mul(index)));
        if sets_top_level && entry.top_level_stride == 0 {
            entry.top_level_stride = stride;
        }
        Cursor { name: format!("{}[{index}]", array.name), ty, entry, is_top_of_buffer: false, ..*array }
    }

    fn stride(&mut self, array: &Cursor) -> u64 {
        let types = &self.cx.types;
        match types[array.ty] {
            // Outside a block, a sampler or image is the number of its unit.
            Type::Array { element, .. } if array.entry.offset.is_none() && types[element].is_opaque() => 4,
            _ => self.layouts.of_type(types, array.ty, array.rules).stride,
        }
    }
}
