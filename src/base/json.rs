//! Writes JSON.

use std::fmt::{self, Display, Formatter, Write};

/// Displays on one line; `{:#}` gives each item of the outer three levels a line of its own.
pub enum Json {
    Null,
    /// A number or a boolean.
    Bare(String),
    Text(String),
    Array(Vec<Json>),
    /// Fields that are `Null` are left out.
    Object(Vec<(&'static str, Json)>),
}

impl Json {
    pub fn array<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Json {
        Json::Array(items.into_iter().map(Into::into).collect())
    }

    fn write(&self, out: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        let (brackets, items): (_, Vec<_>) = match self {
            Json::Null => return out.write_str("null"),
            Json::Bare(text) => return out.write_str(text),
            Json::Text(text) => return quote(out, text),
            Json::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Json::Object(fields) => {
                let present = fields.iter().filter(|(_, value)| !matches!(value, Json::Null));
                (['{', '}'], present.map(|(key, value)| (Some(key), value)).collect())
            }
        };
        let nested = items.iter().any(|(_, value)| matches!(value, Json::Array(_) | Json::Object(_)));
        let broken = out.alternate() && depth <= 3 && nested && (depth != 3 || matches!(self, Json::Array(_)));
        out.write_char(brackets[0])?;
        for (index, (key, value)) in items.into_iter().enumerate() {
            out.write_str(match (index, broken) {
                (0, _) => "",
                (_, true) => ",",
                (_, false) => ", ",
            })?;
            if broken {
                write!(out, "\n{:1$}", "", 2 * depth + 2)?;
            }
            if let Some(key) = key {
                write!(out, "\"{key}\": ")?;
            }
            value.write(out, depth + 1)?;
        }
        if broken {
            write!(out, "\n{:1$}", "", 2 * depth)?;
        }
        out.write_char(brackets[1])
    }
}

impl Display for Json {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write(out, 0)
    }
}

fn quote(out: &mut Formatter<'_>, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for letter in text.chars() {
        match letter {
            '"' | '\\' => write!(out, "\\{letter}")?,
            '\n' => out.write_str("\\n")?,
            ..' ' => write!(out, "\\u{:04x}", u32::from(letter))?,
            _ => out.write_char(letter)?,
        }
    }
    out.write_char('"')
}

macro_rules! bare {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Json {
            fn from(value: $ty) -> Json {
                Json::Bare(value.to_string())
            }
        }
    )*};
}
bare!(bool, u8, u32, u64, i64, usize);

impl From<&str> for Json {
    fn from(text: &str) -> Json {
        Json::Text(text.to_owned())
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Json {
        value.map_or(Json::Null, Into::into)
    }
}
