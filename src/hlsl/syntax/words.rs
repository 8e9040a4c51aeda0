//! The words of the language: keywords, modifiers and built-in types.

use super::ast::Modifiers;
use super::scopes::Meaning;
use crate::base::{Id, Name, Names};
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
    Modifier,
    /// A modifier only where a type follows, such as `sample`.
    ContextualModifier,
    BuiltinType,
    /// It begins a declaration of the effect framework, unless the shader has given it a meaning.
    Effect,
}

impl Word {
    pub fn can_be_name(self) -> bool {
        !matches!(self, Word::Keyword(_) | Word::Modifier)
    }
}

const PLAIN: (Word, Meaning) = (Word::Plain, Meaning::Value);

pub struct Vocabulary {
    is_object_name: fn(&str) -> bool,
    /// By name, for all that the preprocessor has met.
    entries: Vec<(Word, Meaning)>,
}

impl Vocabulary {
    pub fn new(names: &Names, is_object_name: fn(&str) -> bool) -> Self {
        let entry = |index| match &names[Name::new(index)] {
            text if !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') => PLAIN,
            "vector" | "matrix" => (Word::BuiltinType, Meaning::TypeTemplate),
            "void" | "string" | "auto" => (Word::BuiltinType, Meaning::Type),
            text if Numeric::from_name(text).is_some() => (Word::BuiltinType, Meaning::Type),
            text if is_object_name(text) => (Word::BuiltinType, Meaning::TypeTemplate),
            text => (classify(text), Meaning::Value),
        };
        Self { is_object_name, entries: (0..names.len()).map(entry).collect() }
    }

    #[inline]
    fn entry(&self, name: Name) -> (Word, Meaning) {
        self.entries.get(name.index()).copied().unwrap_or(PLAIN)
    }

    #[inline]
    pub fn word(&self, name: Name) -> Word {
        self.entry(name).0
    }

    /// What `qualifier::name`, or `name` alone, is if the shader does not declare it.
    #[inline]
    pub fn meaning(&self, names: &Names, qualifier: Option<Name>, name: Name) -> Meaning {
        match qualifier.map(|qualifier| &names[qualifier]) {
            None | Some("hlsl") => self.entry(name).1,
            Some(space @ ("vk" | "dx")) if (self.is_object_name)(&format!("{space}::{}", &names[name])) => {
                Meaning::TypeTemplate
            }
            Some("vk" | "dx") => self.entry(name).1,
            Some(_) => Meaning::Value,
        }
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
        .or_else(|| reserved_modifier(text).map(|_| Word::Modifier))
        .or_else(|| contextual_modifier(text).map(|_| Word::ContextualModifier))
        .unwrap_or(if begins_effect(text) { Word::Effect } else { Word::Plain })
}

fn begins_effect(text: &str) -> bool {
    matches!(text, "technique" | "Technique" | "technique10" | "technique11" | "fxgroup" | "stateblock")
        || matches!(text, "BlendState" | "DepthStencilState" | "RasterizerState")
        || matches!(text, "VertexShader" | "vertexshader" | "PixelShader" | "pixelshader" | "GeometryShader")
        || matches!(text, "HullShader" | "DomainShader" | "ComputeShader" | "RenderTargetView" | "DepthStencilView")
}

/// What a word of either kind of modifier says.
pub fn modifier(text: &str) -> Option<Modifiers> {
    reserved_modifier(text).or_else(|| contextual_modifier(text))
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

fn reserved_modifier(text: &str) -> Option<Modifiers> {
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
