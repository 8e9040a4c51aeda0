//! The inputs of a program's first stage and the outputs of its last.

use super::{Database, Entry, Options, Section, gl_types};
use crate::base::Name;
use crate::hir::{Unit, VariableId};
use crate::link::{block_of, stage_of};
use crate::target::{Language, Stage};
use crate::types::{Scalar, Type, TypeId};

impl Database<'_> {
    pub fn add_varying(&mut self, unit: &Unit, id: VariableId, section: Section) {
        let cx = self.cx;
        let variable = &cx.variables[id];
        let name = &cx.names[variable.name];
        match (block_of(cx, id), self.options.contains(Options::UNWRAP_IO_BLOCKS)) {
            (Some(block), true) => {
                let name = if name.is_empty() { "" } else { &cx.names[cx.types[block].name] };
                self.expand_varying(section, name, cx.types.innermost(variable.ty));
            }
            (None, true) => self.expand_varying(section, name, variable.ty),
            (Some(_), false) if name.is_empty() => {
                let earlier = unit.globals.iter().take_while(|&&other| other != id);
                let number = earlier.filter(|&&other| cx.variables[other].name == Name::EMPTY).count();
                self.record_varying(section, &format!("anon@{number}"), variable.ty);
            }
            (_, false) => self.record_varying(section, name, variable.ty),
        }
    }

    /// OpenGL's vertex stage has these two whether it uses them or not.
    pub fn add_vertex_numbers(&mut self, unit: &Unit) {
        if stage_of(unit) != Some(Stage::Vertex) || unit.language != Language::Glsl || self.vulkan {
            return;
        }
        for (name, desktop) in [("gl_VertexID", 130), ("gl_InstanceID", 140)] {
            if unit.version.at_least(desktop, 300) {
                self.record(Section::Inputs, name, self.varying_entry(Type::Scalar(Scalar::I32), 1));
            }
        }
    }

    fn expand_varying(&mut self, section: Section, name: &str, ty: TypeId) {
        let cx = self.cx;
        match cx.types[ty] {
            _ if self.budget == 0 => {}
            Type::Struct(id) => {
                for member in &cx.types[id].members {
                    self.expand_varying(section, &super::uniforms::join(name, &cx.names[member.name]), member.ty);
                }
            }
            Type::Array { element, length } if matches!(cx.types[element], Type::Struct(_) | Type::Array { .. }) => {
                for index in self.elements(cx.types.length(length).unwrap_or(1)) {
                    self.expand_varying(section, &format!("{name}[{index}]"), element);
                }
            }
            Type::Array { .. } if self.options.contains(Options::BASIC_ARRAY_SUFFIX) => {
                self.record_varying(section, &format!("{name}[0]"), ty);
            }
            _ => self.record_varying(section, name, ty),
        }
    }

    fn record_varying(&mut self, section: Section, name: &str, ty: TypeId) {
        let types = &self.cx.types;
        let size = if let Type::Array { length, .. } = types[ty] { types.length(length).unwrap_or(0) } else { 1 };
        self.record(section, name, self.varying_entry(types[types.innermost(ty)], size));
    }

    fn varying_entry(&self, ty: Type, size: u32) -> Entry {
        let (gl_type, size) = (gl_types::of(ty), size.into());
        Entry { offset: Some(0), gl_type, size, index: Some(0), stages: self.stage, ..Entry::default() }
    }
}
