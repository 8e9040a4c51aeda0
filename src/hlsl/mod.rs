//! The HLSL front end.

mod check;
mod numeric;
mod syntax;

use crate::hir::{Context, Requirements, Unit};
use crate::pp::Preprocessed;
use crate::target::{Client, FlowWarnings, HlslFlavor, Language, Settings, Stage};

/// An error has been reported. The statement or declaration that holds it is given up.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// Parses and checks one file. `stage` is `None` for a library.
pub fn check(cx: &mut Context, source: Preprocessed, stage: Option<Stage>, settings: &Settings) -> Unit {
    let unit = Unit {
        language: Language::Hlsl,
        version: source.version,
        extensions: Default::default(),
        items: Vec::new(),
        globals: Vec::new(),
        entry_points: Vec::new(),
        requirements: Requirements {
            legalize: true,
            discard_demotes: discard_demotes(settings),
            precise_conditions: true,
            assigns_right_to_left: settings.hlsl.flavor == HlslFlavor::Dxc,
            shared_by_reference: settings.hlsl.flavor == HlslFlavor::Dxc,
            ..Requirements::default()
        },
    };
    let tokens = source.tokens.len();
    let tree = syntax::parse(cx, source, settings.hlsl.flavor, check::is_object_name);
    cx.reserve(tokens);
    let unit = check::check(cx, &tree, unit, stage, settings);
    // Under DXC's conventions the checker has reported a missing result.
    let mut wanted = settings.flow_warnings;
    if settings.hlsl.flavor == HlslFlavor::Dxc {
        wanted -= FlowWarnings::MISSING_RETURN;
    }
    crate::lint::run(cx, &unit, wanted);
    unit
}

/// Direct3D's `discard` leaves a helper invocation behind. DXC keeps to that where the target has demotion, or where
/// its extension is asked for by name.
fn discard_demotes(settings: &Settings) -> bool {
    let mut allowed = settings.hlsl.allowed_extensions.iter().flatten();
    settings.hlsl.flavor == HlslFlavor::Dxc
        && (matches!(settings.client, Client::Vulkan { minor: 3.. })
            || allowed.any(|name| name == "SPV_EXT_demote_to_helper_invocation"))
}
