//! The HLSL front end.

mod check;
mod numeric;
mod syntax;
mod warnings;

use crate::hir::{Context, Requirements, Unit};
use crate::pp::Preprocessed;
use crate::target::{HlslFlavor, Language, Settings, Stage};

/// An error has been reported. The statement or declaration that holds it is given up.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// Parses and checks one file. `stage` is `None` for a library.
pub fn check(cx: &mut Context, source: Preprocessed, stage: Option<Stage>, settings: &Settings) -> Unit {
    let discard_demotes = settings.hlsl.flavor == HlslFlavor::Dxc;
    let unit = Unit {
        language: Language::Hlsl,
        version: source.version,
        extensions: Default::default(),
        items: Vec::new(),
        globals: Vec::new(),
        entry_points: Vec::new(),
        requirements: Requirements { legalize: true, discard_demotes, ..Requirements::default() },
    };
    let silence = warnings::Silence::new(&source, &cx.names, &settings.hlsl.silenced_warnings);
    let tokens = source.tokens.len();
    let file = syntax::parse(cx, source, settings.hlsl.flavor, check::is_object_name);
    cx.reserve(tokens);
    let unit = check::check(cx, &file, unit, stage, settings);
    crate::lint::run(cx, &unit, settings.flow_warnings);
    silence.apply(&mut cx.diagnostics);
    unit
}
