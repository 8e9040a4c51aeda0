//! Types as the tables write them, with the words that may come before one.

use crate::Fault;
use crate::lines::Line;
use crate::output::{Output, flags};

const SCALARS: [(&str, &str); 20] = [
    ("bool", "Bool"),
    ("i8", "I8"),
    ("u8", "U8"),
    ("i16", "I16"),
    ("u16", "U16"),
    ("i32", "I32"),
    ("u32", "U32"),
    ("i64", "I64"),
    ("u64", "U64"),
    ("f16", "F16"),
    ("f32", "F32"),
    ("f64", "F64"),
    ("bf16", "BFloat16"),
    ("e5m2", "FloatE5M2"),
    ("e4m3", "FloatE4M3"),
    ("e2m1", "FloatE2M1"),
    ("e2m3", "FloatE2M3"),
    ("e3m2", "FloatE3M2"),
    ("ue8m0", "FloatUE8M0"),
    ("mxint8", "FloatMxInt8"),
];

/// The flags of `Words`.
const WORDS: &str = "in out inout uniform const aside readonly writeonly flat plain patch volatile perprimitive perview \
                     transposed mask exact nop";

pub fn scalar(word: &str) -> Option<String> {
    SCALARS.iter().find(|(short, _)| *short == word).map(|(_, name)| format!("Scalar::{name}"))
}

/// The qualifiers of a parameter, result or variable.
pub struct Prefix {
    pub words: Vec<String>,
    precision: &'static str,
}

impl Prefix {
    pub fn parse(line: &mut Line) -> Self {
        let mut prefix = Self { words: Vec::new(), precision: "None" };
        loop {
            if let Some(word) = line.take_if(|next| WORDS.split_whitespace().any(|word| word == next)) {
                prefix.words.push(word);
                continue;
            }
            let es_only = line.peek().starts_with("es");
            prefix.precision = match line.peek().trim_start_matches("es") {
                "lowp" => "Low",
                "mediump" => "Medium",
                "highp" => "High",
                _ => return prefix,
            };
            line.take_if(|_| true);
            prefix.words.extend(es_only.then(|| "es_precision".into()));
        }
    }

    /// The `Pattern` of these qualifiers with an element and its `[..]` dimensions.
    pub fn pattern(&self, (element, columns, rows): (String, String, String), lengths: &[String]) -> String {
        let length = |index: usize| lengths.get(index).map_or("None".into(), |length| format!("Some({length})"));
        format!(
            "Pattern {{ element: Element::{element}, columns: {columns}, rows: {rows}, lengths: [{}, {}], \
             precision: Precision::{}, words: {} }}",
            length(0),
            length(1),
            self.precision,
            flags("Words", &self.words),
        )
    }

    /// The `Pattern` of these qualifiers with the type that comes next.
    pub fn and_type(&self, line: &mut Line, output: &mut Output) -> Result<String, Fault> {
        let shape = shape(line, output)?;
        Ok(self.pattern(shape, &lengths(line)?))
    }
}

pub fn single(element: impl Into<String>) -> (String, String, String) {
    (element.into(), "Size::Fixed(1)".into(), "Size::Fixed(1)".into())
}

/// The element, columns and rows of a type.
fn shape(line: &mut Line, output: &mut Output) -> Result<(String, String, String), Fault> {
    let mut word = line.take()?;
    if let Some(shapes) = line.enclosed("<", ">")? {
        return image(&word, &shapes).map(single);
    }
    if matches!(&word[..], "signed" | "unsigned") {
        line.enclosed("(", ")")?;
        word += &line.take_if(|next| next.starts_with('.')).unwrap_or_default();
    }
    if word == "..." {
        return Ok(single("Rest"));
    }
    let (name, sizes) = word.split_once('.').unwrap_or((&word, "1"));
    let element = if let Some(scalar) = scalar(name) {
        format!("Scalar({scalar})")
    } else if let Some(index) = name.strip_prefix('$') {
        format!("Argument({index})")
    } else if name.starts_with("gl_") {
        format!("Struct({})", output.text(name))
    } else {
        name[..1].to_uppercase() + &name[1..].replace("NV", "Nv").replace("EXT", "Ext")
    };
    let (columns, rows) = sizes.split_once('x').unwrap_or(("1", sizes));
    let size = |text: &str| text.parse().map_or(format!("Size::{text}"), |size: u8| format!("Size::Fixed({size})"));
    Ok((element, size(columns), size(rows)))
}

/// `[g|T](sampler|texture|image)<shapes>`.
fn image(word: &str, shapes: &[String]) -> Result<String, Fault> {
    let sampled = match &word[..1] {
        "g" => "Any",
        "T" => "T",
        _ => "Float",
    };
    let family = match word.trim_start_matches(['g', 'T']) {
        "sampler" => "Sampler",
        "texture" => "Texture",
        "image" => "Image",
        _ => return Err(format!("`{word}` takes no shapes")),
    };
    let shapes: Vec<_> = shapes.iter().map(|shape| format!("S_{shape}")).collect();
    Ok(format!("Image(Family::{family}, Sampled::{sampled}, {})", flags("Shapes", &shapes)))
}

pub fn number(word: &str) -> String {
    word.parse().map_or(format!("Number::Limit(Resource::{word})"), |value: i32| format!("Number::Fixed({value})"))
}

/// Array dimensions, outermost first. An empty one is zero.
pub fn lengths(line: &mut Line) -> Result<Vec<String>, Fault> {
    let mut lengths = Vec::new();
    while let Some(inside) = line.enclosed("[", "]")? {
        lengths.push(number(inside.first().map_or("0", String::as_str)));
    }
    if lengths.len() > 2 { Err("a type has at most two dimensions".into()) } else { Ok(lengths) }
}
