//! Built-in variables, constants, blocks and structures.

use super::gate::{Environment, Gate};
use super::pattern::{Element, Number, Pattern, Size, Words};
use super::table::{GATES, Run, VALUES, VARIABLE_NAMES, VARIABLES, named};
use crate::consts::{Value, convert};
use crate::target::{Client, ResourceLimits, Stage, Version};
use crate::types::{ArrayLength, Flags, Precision, Qualifiers, Scalar, Storage, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Block,
    Struct,
    Member,
}

pub struct Variable {
    pub kind: Kind,
    /// Empty for a structure, and for a block without an instance name.
    pub name: Run,
    /// The name of a block's or structure's type.
    pub block: Run,
    pub gate: u16,
    pub pattern: Pattern,
    pub builtin: Option<spirv::BuiltIn>,
    pub tree: Run,
    pub storage_word: Run,
    pub values: Run,
    pub members: Run,
}

/// A line of the sorted index. A member has one for each block that holds it.
pub struct VariableName {
    pub name: Run,
    pub variable: u16,
    pub owner: u16,
}

/// A row of the table of variables. For a member, `owner` is its block or structure; otherwise the row itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Entry {
    variable: u16,
    owner: u16,
}

impl Entry {
    /// The visible rows called `name`, in the order of the tables.
    pub fn all(name: &str, environment: &Environment) -> impl Iterator<Item = Entry> {
        let names = &VARIABLE_NAMES[named(&VARIABLE_NAMES, name, |line| line.name)];
        names
            .iter()
            .map(|line| Entry { variable: line.variable, owner: line.owner })
            .filter(|entry| entry.is_visible(environment))
    }

    /// What the identifier `name` means: a variable, or a member of a block that has no instance name.
    pub fn identifier(name: &str, environment: &Environment) -> Option<Entry> {
        Self::all(name, environment)
            .find(|entry| entry.name() == name && (!entry.is_member() || entry.owner().name().is_empty()))
    }

    pub fn block(name: &str, storage: Storage, environment: &Environment) -> Option<Entry> {
        Self::all(name, environment)
            .find(|entry| entry.is_block() && entry.type_name() == name && entry.storage() == storage)
    }

    pub fn structure(name: &str, environment: &Environment) -> Option<Entry> {
        Self::all(name, environment).find(|entry| entry.row().kind == Kind::Struct)
    }

    fn row(self) -> &'static Variable {
        &VARIABLES[usize::from(self.variable)]
    }

    fn is_visible(self, environment: &Environment) -> bool {
        let direction = self.row().pattern.words & (Words::IN | Words::OUT);
        self.gate().is_open(environment)
            && self.owner().gate().is_open(environment)
            && self.owner().row().pattern.words.contains(direction)
    }

    pub fn owner(self) -> Entry {
        Entry { variable: self.owner, owner: self.owner }
    }

    pub fn is_member(self) -> bool {
        self.row().kind == Kind::Member
    }

    pub fn is_block(self) -> bool {
        self.row().kind == Kind::Block
    }

    pub fn is(self, words: Words) -> bool {
        self.row().pattern.words.intersects(words)
    }

    pub fn name(self) -> &'static str {
        self.row().name.text()
    }

    /// The name of the block or structure that this is, or has as its type.
    pub fn type_name(self) -> &'static str {
        if let Element::Struct(name) = self.row().pattern.element { name } else { self.row().block }.text()
    }

    pub fn builtin(self) -> Option<spirv::BuiltIn> {
        self.row().builtin
    }

    pub fn gate(self) -> &'static Gate {
        &GATES[usize::from(self.row().gate)]
    }

    pub fn members(self, environment: &Environment) -> Vec<Entry> {
        let all = self.row().members.range().map(|variable| Entry { variable: variable as u16, owner: self.variable });
        let mut members: Vec<_> = all.filter(|member| member.is_visible(environment)).collect();
        members.dedup_by_key(|member| member.name());
        members
    }

    fn storage(self) -> Storage {
        let storages = [
            (Words::IN, Storage::Input),
            (Words::OUT, Storage::Output),
            (Words::UNIFORM, Storage::Uniform),
            (Words::CONST, Storage::Const),
        ];
        storages.into_iter().find(|&(word, _)| self.owner().is(word)).map_or(Storage::Private, |(_, storage)| storage)
    }

    pub fn qualifiers(self, environment: &Environment) -> Qualifiers {
        let (row, storage, stage) = (self.row(), self.storage(), environment.stage);
        let mut qualifiers = Qualifiers::new(storage);
        qualifiers.builtin = row.builtin;
        qualifiers.precision = row.pattern.precision_in(environment);
        let is_number = matches!(row.pattern.element, Element::Scalar(Scalar::F32 | Scalar::I32 | Scalar::U32));
        if environment.version.is_es()
            && is_number
            && qualifiers.precision == Precision::None
            && !self.is(Words::NOP | Words::CONST)
        {
            qualifiers.precision = Precision::High;
        }
        let interpolated =
            matches!((stage, storage), (Stage::Vertex, Storage::Output) | (Stage::Fragment, Storage::Input));
        let has_own_storage = !row.storage_word.text().is_empty();
        let smooth = row.kind == Kind::Variable && !has_own_storage && !self.is(Words::FLAT | Words::PLAIN);
        for (flag, present) in [
            (Flags::SMOOTH, interpolated && smooth),
            (Flags::FLAT, interpolated && self.is(Words::FLAT)),
            (Flags::PATCH, self.is(Words::PATCH)),
            (Flags::VOLATILE, self.is(Words::VOLATILE) && stage.is_ray_tracing() && stage != Stage::AnyHit),
            (Flags::PER_PRIMITIVE, self.owner().is(Words::PERPRIMITIVE)),
            (Flags::PER_VIEW, self.is(Words::PERVIEW)),
        ] {
            qualifiers.flags.set(flag, present);
        }
        if (stage, storage) == (Stage::Geometry, Storage::Output) {
            qualifiers.layout_mut().stream = Some(0);
        }
        qualifiers
    }

    /// The type, given that of the block or structure which [`Self::type_name`] names, if it names one.
    pub fn ty(self, structure: Option<TypeId>, limits: &ResourceLimits, types: &mut Types) -> TypeId {
        let pattern = &self.row().pattern;
        let element = match (pattern.element, pattern.columns, pattern.rows) {
            (Element::Scalar(scalar), Size::Fixed(1), Size::Fixed(rows)) => types.vector(scalar, rows),
            (Element::Scalar(scalar), Size::Fixed(columns), Size::Fixed(rows)) => types.matrix(scalar, columns, rows),
            _ => structure.unwrap_or(TypeId::ERROR),
        };
        pattern.lengths.iter().flatten().rev().fold(element, |element, &length| {
            let length = match length {
                Number::Fixed(0) => ArrayLength::Implicit(types.add_implicit()),
                _ => ArrayLength::fixed(length.value(limits).max(1).unsigned_abs()),
            };
            types.array(element, length)
        })
    }

    /// The components of a constant.
    pub fn values(self, limits: &ResourceLimits) -> Vec<Value> {
        let Element::Scalar(scalar) = self.row().pattern.element else { return Vec::new() };
        VALUES[self.row().values.range()]
            .iter()
            .map(|number| convert(Value::Int(number.value(limits).into()), scalar))
            .collect()
    }
}

/// The identifiers that the shader sees, sorted.
pub fn variable_names(environment: &Environment) -> Vec<&'static str> {
    let mut names: Vec<_> = VARIABLE_NAMES.iter().map(|line| line.name.text()).collect();
    names.dedup();
    names.retain(|name| Entry::identifier(name, environment).is_some());
    names
}

/// The words of the tree text for a built-in variable.
pub struct VariableText {
    /// Stands in place of `in` or `out`.
    pub storage: Option<&'static str>,
    /// Follows the type. It may be empty.
    pub builtin: &'static str,
}

pub fn variable_text(name: &str, stage: Stage, version: Version, storage: Storage) -> Option<VariableText> {
    let entry = [Client::None, Client::Vulkan { minor: 0 }].into_iter().find_map(|client| {
        let environment = Environment::with_client(version, stage, client, true);
        Entry::all(name, &environment).find(|entry| entry.storage() == storage)
    })?;
    let storage = Some(entry.row().storage_word.text()).filter(|word| !word.is_empty());
    Some(VariableText { storage, builtin: entry.row().tree.text() })
}
