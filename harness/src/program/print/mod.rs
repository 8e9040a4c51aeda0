//! Writes a program as GLSL or as HLSL 2021.

mod entry;
mod expr;
mod stmt;
mod types;

use std::collections::HashSet;

use super::{Direction, Function, Program, Storage, Variable};
use crate::test::{Stage, TargetEnv};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    Glsl,
    Hlsl,
}

impl Language {
    pub const ALL: [Language; 2] = [Language::Glsl, Language::Hlsl];

    pub fn pick<T>(self, glsl: T, hlsl: T) -> T {
        if self == Language::Glsl { glsl } else { hlsl }
    }

    /// As in the names of tests.
    pub fn name(self) -> &'static str {
        self.pick("glsl", "hlsl")
    }
}

/// A shader's text, and what it takes to compile it.
pub(super) struct Printed {
    pub text: String,
    pub flags: Vec<String>,
    pub target: TargetEnv,
}

/// Prints the functions, and collects on the way what must stand before them.
pub struct Printer {
    pub language: Language,
    pub stage: Stage,
    extensions: Vec<String>,
    globals: Vec<String>,
    /// Of HLSL's `main`.
    parameters: Vec<String>,
    attributes: Vec<String>,
    /// The type and the name of what it returns.
    returned: Option<(String, String)>,
    flags: Vec<String>,
    target: TargetEnv,
    /// The names of the globals and structures that have been met.
    declared: HashSet<String>,
    functions: String,
    indent: usize,
}

fn add_once(list: &mut Vec<String>, item: String) {
    if !item.is_empty() && !list.contains(&item) {
        list.push(item);
    }
}

impl Printer {
    pub(super) fn new(language: Language, stage: Stage) -> Printer {
        let (extensions, globals, parameters, attributes, flags, declared, functions, indent) = Default::default();
        let target = TargetEnv::vulkan(1);
        Printer {
            language,
            stage,
            extensions,
            globals,
            parameters,
            attributes,
            returned: None,
            flags,
            target,
            declared,
            functions,
            indent,
        }
    }

    pub fn is_glsl(&self) -> bool {
        self.language == Language::Glsl
    }

    pub fn pick<T>(&self, glsl: T, hlsl: T) -> T {
        self.language.pick(glsl, hlsl)
    }

    /// Requires an extension, if the language is GLSL.
    pub fn extension(&mut self, name: &str) {
        if self.is_glsl() {
            add_once(&mut self.extensions, format!("#extension {name} : require"));
        }
    }

    /// Adds a declaration before the functions. Here and below, a repeated text is added once.
    pub fn global(&mut self, text: impl Into<String>) {
        add_once(&mut self.globals, text.into());
    }

    /// Adds a parameter to HLSL's `main`.
    pub fn parameter(&mut self, text: impl Into<String>) {
        add_once(&mut self.parameters, text.into());
    }

    /// Adds an attribute to HLSL's `main`.
    pub fn attribute(&mut self, text: impl Into<String>) {
        add_once(&mut self.attributes, text.into());
    }

    /// Adds a flag to the compiler's command line. Spaces part it from its arguments.
    pub fn flag(&mut self, flag: impl Into<String>) {
        add_once(&mut self.flags, flag.into());
    }

    /// Raises the target, which begins as Vulkan 1.1.
    pub fn require_target(&mut self, target: TargetEnv) {
        self.target = self.target.max(target);
    }

    pub(super) fn program(mut self, program: &Program) -> Printed {
        for mode in &program.modes {
            mode.extensions.iter().for_each(|name| self.extension(name));
            self.pick(&[][..], mode.flags).iter().for_each(|&flag| self.flag(flag));
            self.require_target(mode.target);
            let text = self.pick(&mode.glsl, &mode.hlsl);
            if self.is_glsl() && !text.starts_with("[[") { self.global(text) } else { self.attribute(text) }
        }
        program.functions.iter().for_each(|function| self.function(function));
        let others = std::mem::take(&mut self.functions);
        let entry_points = self.entry_points(program);
        let version = self.is_glsl().then(|| "#version 460".to_owned());
        let lines = |list: &[String]| list.iter().map(|line| format!("{line}\n")).collect::<String>();
        let head = lines(version.as_slice()) + &lines(&self.extensions) + &lines(&self.globals);
        Printed { text: head + &others + &entry_points, flags: self.flags, target: self.target }
    }

    fn function(&mut self, Function { signature, body }: &Function) {
        let parameters: Vec<_> = signature.parameters.iter().map(|parameter| self.local(parameter)).collect();
        let result = self.nonuniform(signature.is_nonuniform).to_owned() + &self.result_type(&signature.result);
        self.braced(format!("{result} {}({})", signature.name, parameters.join(", ")), body);
    }

    /// The qualifier, where it applies and the language has it.
    fn nonuniform(&mut self, applies: bool) -> &'static str {
        if !applies {
            return "";
        }
        self.extension("GL_EXT_nonuniform_qualifier");
        self.pick("nonuniformEXT ", "")
    }

    /// The declaration of a local or a parameter.
    fn local(&mut self, variable: &Variable) -> String {
        let qualifiers = [
            (variable.is_precise, "precise "),
            (true, self.nonuniform(variable.is_nonuniform)),
            (matches!(variable.storage, Storage::Constant), "const "),
            (variable.direction() == Direction::Out, "out "),
            (variable.direction() == Direction::InOut, "inout "),
        ];
        let qualifiers: String = qualifiers.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
        qualifiers + &self.declarator(&variable.ty, &variable.name)
    }

    /// A use of a variable.
    fn variable(&mut self, variable: &Variable) -> String {
        let is_new = variable.is_global() && self.declared.insert(variable.name.clone());
        match &variable.storage {
            Storage::Declared(declaration) => {
                if is_new {
                    declaration.declare(variable, self);
                }
                return declaration.spell(variable, self);
            }
            Storage::Private(value) if is_new => {
                let (declarator, value) = (self.declarator(&variable.ty, &variable.name), self.expr(value));
                self.global(format!("{}{declarator} = {value};", self.pick("", "static ")));
            }
            _ => {}
        }
        variable.name.clone()
    }
}
