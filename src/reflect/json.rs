//! Reflection as JSON, in the format that docs/reflection.md describes.

use super::*;
use crate::base::Json;
use crate::consts::{Value, from_bits};

/// Raised only when a field goes or changes its meaning.
const VERSION: u32 = 1;

impl Reflection {
    /// The same data as a JSON document, whose `version` field is 1.
    pub fn to_json(&self) -> String {
        let document = Json::Object(vec![
            ("version", VERSION.into()),
            ("entry_points", Json::array(self.entry_points.iter().map(entry_point))),
            ("resources", Json::array(self.resources.iter().map(resource))),
            ("specialization_constants", Json::array(self.specialization_constants.iter().map(constant))),
            ("structs", Json::array(self.structs.iter().map(structure))),
        ]);
        format!("{document:#}\n")
    }
}

/// The variant's name in snake case.
fn variant(value: impl std::fmt::Debug) -> Json {
    let mut name = String::new();
    for letter in format!("{value:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    Json::Text(name)
}

fn scalar(scalar: Scalar) -> Json {
    Json::Text(format!("{scalar:?}").to_lowercase())
}

fn entry_point(entry: &EntryPoint) -> Json {
    Json::Object(vec![
        ("name", entry.name.as_str().into()),
        ("stage", variant(entry.stage)),
        ("workgroup_size", entry.workgroup_size.map(Json::array).into()),
        ("inputs", Json::array(entry.inputs.iter().map(varying))),
        ("outputs", Json::array(entry.outputs.iter().map(varying))),
    ])
}

fn varying(varying: &Varying) -> Json {
    Json::Object(vec![
        ("name", varying.name.as_str().into()),
        ("location", varying.location.into()),
        ("component", varying.component.into()),
        ("type", ty(&varying.ty)),
    ])
}

fn resource(resource: &Resource) -> Json {
    Json::Object(vec![
        ("name", resource.name.as_str().into()),
        ("kind", variant(resource.kind)),
        ("set", resource.set.into()),
        ("binding", resource.binding.into()),
        ("location", resource.location.into()),
        ("input_attachment_index", resource.input_attachment_index.into()),
        ("stages", Json::array(resource.stages.iter().map(variant))),
        ("type", ty(&resource.ty)),
    ])
}

fn constant(constant: &SpecializationConstant) -> Json {
    let default = match from_bits(constant.default_bits, constant.scalar) {
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Uint(value) => value.into(),
        Value::Float(value) if !value.is_finite() => Json::Text(value.to_string()),
        Value::Float(value) if constant.scalar == Scalar::F32 => Json::Bare(format!("{:?}", value as f32)),
        Value::Float(value) => Json::Bare(format!("{value:?}")),
    };
    Json::Object(vec![
        ("id", constant.id.into()),
        ("name", constant.name.as_str().into()),
        ("scalar", scalar(constant.scalar)),
        ("default", default),
    ])
}

fn structure(structure: &Struct) -> Json {
    let member = |member: &Member| {
        Json::Object(vec![
            ("name", member.name.as_str().into()),
            ("offset", member.offset.into()),
            ("location", member.location.into()),
            ("type", ty(&member.ty)),
        ])
    };
    Json::Object(vec![
        ("name", structure.name.as_str().into()),
        ("size", structure.size.into()),
        ("members", Json::array(structure.members.iter().map(member))),
    ])
}

fn ty(of: &Type) -> Json {
    let (kind, mut fields) = match *of {
        Type::Scalar(of) => ("scalar", vec![("scalar", scalar(of))]),
        Type::Vector(of, size) => ("vector", vec![("scalar", scalar(of)), ("size", size.into())]),
        Type::Matrix { scalar: of, columns, rows, stride, row_major } => {
            let shape = [("scalar", scalar(of)), ("columns", columns.into()), ("rows", rows.into())];
            ("matrix", shape.into_iter().chain([("stride", stride.into()), ("row_major", row_major.into())]).collect())
        }
        Type::Array { ref element, length, stride } => {
            ("array", vec![("length", length.into()), ("stride", stride.into()), ("element", ty(element))])
        }
        Type::Struct(index) => ("struct", vec![("index", index.into())]),
        Type::Address(index) => ("address", vec![("index", index.into())]),
        Type::Image { dimension, scalar: of, arrayed, multisampled, depth } => {
            let flags = [("arrayed", arrayed), ("multisampled", multisampled), ("depth", depth)];
            let shape = [("dimension", variant(dimension)), ("scalar", scalar(of))];
            ("image", shape.into_iter().chain(flags.map(|(name, flag)| (name, flag.into()))).collect())
        }
        Type::Opaque => ("opaque", Vec::new()),
    };
    fields.insert(0, ("kind", kind.into()));
    Json::Object(fields)
}
