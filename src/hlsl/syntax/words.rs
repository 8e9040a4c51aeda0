//! What the parser must know of a word: whether it is a keyword, and whether it names a type or a template.

use super::ast::Modifiers;
use crate::base::{HashMap, Id, Name, Names};
use crate::hlsl::numeric::Numeric;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Keyword {
    Break,
    Case,
    Cbuffer,
    Continue,
    Decltype,
    Default,
    Discard,
    Do,
    Else,
    Enum,
    False,
    For,
    If,
    Interface,
    Namespace,
    Operator,
    Return,
    Sizeof,
    StaticAssert,
    /// Also `class`.
    Struct,
    Switch,
    Tbuffer,
    Template,
    True,
    Typedef,
    Typename,
    Using,
    While,
    /// A word of C++ that HLSL keeps from use.
    Reserved,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Word {
    Plain,
    Keyword(Keyword),
    Modifier(Modifiers),
    /// A modifier only where a type follows, such as `sample`.
    ContextualModifier(Modifiers),
    BuiltinType,
}

impl Word {
    pub fn can_be_name(self) -> bool {
        !matches!(self, Word::Keyword(_) | Word::Modifier(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    /// Also an undeclared name.
    Value,
    Type,
    TypeTemplate,
    /// Of a function or a constant.
    ValueTemplate,
}

pub struct Vocabulary {
    is_object_name: fn(&str) -> bool,
    /// By name, filled in on first sight.
    entries: Vec<Option<(Word, Meaning)>>,
    /// The earlier meaning of each name that an open scope changed.
    undo: Vec<(Name, Meaning)>,
    /// The structure or namespace that is being read.
    pub owner: Name,
    /// The types and templates of each owner. Owners go by their bare names.
    members: HashMap<(Name, Name), Meaning>,
    /// Whether `members` has all that an owner can give, which is not so for an alias or with bases.
    closed: HashMap<Name, bool>,
}

impl Vocabulary {
    pub fn new(is_object_name: fn(&str) -> bool) -> Self {
        let (entries, undo, members, closed) = Default::default();
        Self { is_object_name, entries, undo, owner: Name::EMPTY, members, closed }
    }

    fn entry(&mut self, names: &Names, name: Name) -> &mut (Word, Meaning) {
        if name.index() >= self.entries.len() {
            self.entries.resize(name.index() + 1, None);
        }
        self.entries[name.index()].get_or_insert_with(|| match &names[name] {
            "vector" | "matrix" => (Word::BuiltinType, Meaning::TypeTemplate),
            "void" | "string" | "auto" => (Word::BuiltinType, Meaning::Type),
            text if Numeric::from_name(text).is_some() => (Word::BuiltinType, Meaning::Type),
            text if (self.is_object_name)(text) => (Word::BuiltinType, Meaning::TypeTemplate),
            text => (classify(text), Meaning::Value),
        })
    }

    pub fn word(&mut self, names: &Names, name: Name) -> Word {
        self.entry(names, name).0
    }

    pub fn meaning(&mut self, names: &Names, name: Name) -> Meaning {
        self.entry(names, name).1
    }

    /// The meaning of `owner::name`, or of `name` alone.
    pub fn meaning_in(&mut self, names: &Names, owner: Option<Name>, name: Name) -> Meaning {
        let Some(owner) = owner else { return self.meaning(names, name) };
        match (self.members.get(&(owner, name)), &names[owner]) {
            (Some(&meaning), _) => meaning,
            (_, "vk") if (self.is_object_name)(&format!("vk::{}", &names[name])) => Meaning::TypeTemplate,
            (_, "vk" | "dx" | "hlsl") => self.meaning(names, name),
            _ if self.closed.get(&owner) == Some(&true) => Meaning::Value,
            _ => self.meaning(names, name),
        }
    }

    pub fn declare_owner(&mut self, name: Name, is_closed: bool) {
        *self.closed.entry(name).or_insert(true) &= is_closed;
    }

    pub fn declare(&mut self, names: &Names, name: Name, meaning: Meaning) {
        if meaning != Meaning::Value && self.owner != Name::EMPTY {
            self.members.insert((self.owner, name), meaning);
        }
        let earlier = std::mem::replace(&mut self.entry(names, name).1, meaning);
        if earlier != meaning {
            self.undo.push((name, earlier));
        }
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Undoes the declarations since `mark`.
    pub fn forget(&mut self, mark: usize) {
        self.forget_unless(mark, |_, _| false);
    }

    /// Leaves a structure, namespace or template, whose types and templates can still be named from outside.
    pub fn forget_unless(&mut self, mark: usize, keep: impl Fn(Name, Meaning) -> bool) {
        for (name, earlier) in self.undo.split_off(mark).into_iter().rev() {
            match &mut self.entries[name.index()] {
                Some((_, meaning)) if keep(name, *meaning) => self.undo.push((name, earlier)),
                Some((_, meaning)) => *meaning = earlier,
                None => {}
            }
        }
        self.undo[mark..].reverse();
    }
}

/// Why a reserved word cannot stand here, where that says more than that it is reserved.
pub fn missing_feature(word: &str) -> Option<&'static str> {
    Some(match word {
        "union" => "HLSL has no unions; reinterpret bits with `asuint` and `asfloat`",
        "public" | "protected" | "private" | "friend" => "HLSL has no access control; every member is public",
        "virtual" => "HLSL has no virtual methods",
        "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => "HLSL has only casts such as `(float)x`",
        "char" | "short" | "long" => "HLSL has no such type; its integers are `int`, `int16_t` and `int64_t`",
        "goto" => "HLSL has no `goto`",
        _ => return None,
    })
}

fn classify(text: &str) -> Word {
    keyword(text)
        .map(Word::Keyword)
        .or_else(|| modifier(text).map(Word::Modifier))
        .or_else(|| contextual_modifier(text).map(Word::ContextualModifier))
        .unwrap_or(Word::Plain)
}

fn keyword(text: &str) -> Option<Keyword> {
    Some(match text {
        "break" => Keyword::Break,
        "case" => Keyword::Case,
        "cbuffer" => Keyword::Cbuffer,
        "continue" => Keyword::Continue,
        "decltype" | "__decltype" => Keyword::Decltype,
        "default" => Keyword::Default,
        "discard" => Keyword::Discard,
        "do" => Keyword::Do,
        "else" => Keyword::Else,
        "enum" => Keyword::Enum,
        "false" => Keyword::False,
        "for" => Keyword::For,
        "if" => Keyword::If,
        "interface" => Keyword::Interface,
        "namespace" => Keyword::Namespace,
        "operator" => Keyword::Operator,
        "return" => Keyword::Return,
        "sizeof" => Keyword::Sizeof,
        "static_assert" | "_Static_assert" => Keyword::StaticAssert,
        "struct" | "class" => Keyword::Struct,
        "switch" => Keyword::Switch,
        "tbuffer" => Keyword::Tbuffer,
        "template" => Keyword::Template,
        "true" => Keyword::True,
        "typedef" => Keyword::Typedef,
        "typename" => Keyword::Typename,
        "using" => Keyword::Using,
        "while" => Keyword::While,
        "catch" | "char" | "const_cast" | "delete" | "dynamic_cast" | "explicit" | "friend" | "goto" | "long"
        | "mutable" | "new" | "private" | "protected" | "public" | "reinterpret_cast" | "short" | "static_cast"
        | "throw" | "try" | "union" | "virtual" => Keyword::Reserved,
        _ => return None,
    })
}

fn modifier(text: &str) -> Option<Modifiers> {
    Some(match text {
        "static" => Modifiers::STATIC,
        "const" => Modifiers::CONST,
        "uniform" => Modifiers::UNIFORM,
        "extern" => Modifiers::EXTERN,
        "groupshared" => Modifiers::GROUPSHARED,
        "volatile" => Modifiers::VOLATILE,
        "inline" => Modifiers::INLINE,
        "in" => Modifiers::IN,
        "out" => Modifiers::OUT,
        "inout" => Modifiers::INOUT,
        "row_major" => Modifiers::ROW_MAJOR,
        "column_major" => Modifiers::COLUMN_MAJOR,
        "unsigned" => Modifiers::UNSIGNED,
        "signed" => Modifiers::SIGNED,
        "nointerpolation" => Modifiers::NOINTERPOLATION,
        "noperspective" => Modifiers::NOPERSPECTIVE,
        _ => return None,
    })
}

fn contextual_modifier(text: &str) -> Option<Modifiers> {
    Some(match text {
        "shared" => Modifiers::SHARED,
        "precise" => Modifiers::PRECISE,
        "export" => Modifiers::EXPORT,
        "snorm" => Modifiers::SNORM,
        "unorm" => Modifiers::UNORM,
        "linear" => Modifiers::LINEAR,
        "centroid" => Modifiers::CENTROID,
        "sample" => Modifiers::SAMPLE,
        "center" => Modifiers::CENTER,
        "globallycoherent" | "reordercoherent" => Modifiers::GLOBALLYCOHERENT,
        "point" => Modifiers::POINT,
        "line" => Modifiers::LINE,
        "triangle" => Modifiers::TRIANGLE,
        "lineadj" => Modifiers::LINEADJ,
        "triangleadj" => Modifiers::TRIANGLEADJ,
        "vertices" => Modifiers::VERTICES,
        "indices" => Modifiers::INDICES,
        "primitives" => Modifiers::PRIMITIVES,
        "payload" => Modifiers::PAYLOAD,
        _ => return None,
    })
}
