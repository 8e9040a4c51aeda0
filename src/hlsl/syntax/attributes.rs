//! Which attributes there are, and where each one has an effect.
//!
//! The parser reports the others, so that each is reported once wherever it stands, and in an unused template too.

use super::Parser;
use super::ast::{Attribute, ExprKind, Item, Stmt, StmtKind};
use crate::base::{HashMap, List, Name};
use crate::diag::Code;
use crate::sema;
use crate::target::HlslFlavor;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct Places: u8 {
        const LOOP = 1 << 0;
        const BRANCH = 1 << 1;
        const FUNCTION = 1 << 2;
        const PARAMETER = 1 << 3;
        /// A variable of any kind, a member, a buffer or an alias.
        const VARIABLE = 1 << 4;
        /// A variable in a function.
        const LOCAL = 1 << 5;

        const DATA = Self::PARAMETER.bits() | Self::VARIABLE.bits();
        const INTERFACE = Self::DATA.bits() | Self::FUNCTION.bits();
        const DECLARATION = Self::INTERFACE.bits() | Self::LOCAL.bits();
    }
}

/// A namespace, its attributes, and their places. `layout` stands for glslang's `layout(...)`.
const ATTRIBUTES: &[(&str, &str, Places)] = &[
    ("", "allow_uav_condition fastopt loop unroll", Places::LOOP),
    ("", "branch call flatten forcecase", Places::BRANCH),
    (
        "",
        "domain earlydepthstencil instance maxtessfactor maxvertexcount noinline numthreads outputcontrolpoints \
         outputtopology partitioning patchconstantfunc rootsignature shader waveopsincludehelperlanes wavesize",
        Places::FUNCTION,
    ),
    ("", "raypayload", Places::VARIABLE),
    (
        "vk",
        "depth_unchanged early_and_late_tests ext_instruction ext_type_def post_depth_coverage spvexecutionmode \
         stencil_ref_greater_equal_back stencil_ref_greater_equal_front stencil_ref_less_equal_back \
         stencil_ref_less_equal_front stencil_ref_unchanged_back stencil_ref_unchanged_front",
        Places::FUNCTION,
    ),
    ("vk", "builtin index location", Places::INTERFACE),
    ("vk", "ext_literal ext_reference", Places::PARAMETER),
    (
        "vk",
        "binding combinedimagesampler constant_id counter_binding ext_builtin_input ext_builtin_output \
         global_cbuffer_binding input_attachment_index offset push_constant shader_record_ext shader_record_nv",
        Places::DATA,
    ),
    (
        "vk",
        "aliased_pointer ext_capability ext_decorate ext_decorate_id ext_decorate_string ext_extension \
         ext_storage_class image_format",
        Places::DECLARATION,
    ),
    ("spv", "nonreadable nonwritable", Places::DATA),
    ("layout", "index location", Places::INTERFACE),
    ("layout", "binding constant_id input_attachment_index offset push_constant set", Places::DATA),
];

/// What the arguments of an attribute are.
#[derive(Clone, Copy)]
enum Arguments {
    Numbers(usize, usize),
    /// One string, which is among these words if there are any.
    Text(&'static str),
}

/// The attributes whose arguments DXC checks wherever they stand.
const ARGUMENTS: &[(&str, Arguments)] = &[
    (
        "earlydepthstencil noinline waveopsincludehelperlanes combinedimagesampler push_constant post_depth_coverage",
        Arguments::Numbers(0, 0),
    ),
    ("instance maxtessfactor maxvertexcount outputcontrolpoints", Arguments::Numbers(1, 1)),
    ("constant_id counter_binding index input_attachment_index location offset", Arguments::Numbers(1, 1)),
    ("unroll", Arguments::Numbers(0, 1)),
    ("binding", Arguments::Numbers(1, 2)),
    ("wavesize", Arguments::Numbers(1, 3)),
    ("numthreads", Arguments::Numbers(3, 3)),
    ("builtin image_format patchconstantfunc rootsignature", Arguments::Text("")),
    ("domain", Arguments::Text("tri quad isoline")),
    ("outputtopology", Arguments::Text("point line triangle triangle_cw triangle_ccw")),
    ("partitioning", Arguments::Text("integer pow2 fractional_even fractional_odd")),
    (
        "shader",
        Arguments::Text(
            "vertex hull domain geometry pixel compute amplification mesh raygeneration intersection anyhit \
 closesthit miss callable node",
        ),
    ),
];

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}

/// What the tables say of one attribute.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    places: Places,
    arguments: Option<Arguments>,
}

/// By namespace and name, for the known attributes that have been read.
pub(super) type Rules = HashMap<(Option<Name>, Name), Rule>;

impl Parser<'_> {
    pub(super) fn check_arguments(&mut self, attribute: &Attribute) {
        let rule = self.rule_of(attribute).filter(|_| self.flavor == HlslFlavor::Dxc);
        let Some(arguments) = rule.and_then(|rule| rule.arguments) else { return };
        let (name, given) = (&self.cx.names[attribute.name], &attribute.arguments[..]);
        let text = given
            .iter()
            .find_map(|it| if let ExprKind::String(text) = it.kind { Some(&self.cx.names[text]) } else { None });
        let wanted = match arguments {
            Arguments::Numbers(least, most) if text.is_none() && (least..=most).contains(&given.len()) => return,
            Arguments::Numbers(0, 0) => "no arguments".to_owned(),
            Arguments::Numbers(1, 1) => "one number".to_owned(),
            Arguments::Numbers(least, most) if least == most => format!("{least} numbers"),
            Arguments::Numbers(least, most) => format!("{least} to {most} numbers"),
            Arguments::Text("") if given.len() == 1 && text.is_some() => return,
            Arguments::Text("") => "one string".to_owned(),
            Arguments::Text(words) if given.len() == 1 && words.split_whitespace().any(|word| Some(word) == text) => {
                return;
            }
            Arguments::Text(words) => format!("one of \"{}\"", Vec::from_iter(words.split_whitespace()).join("\", \"")),
        };
        let message = format!("`{name}` takes {wanted}");
        self.cx.diagnostics.error(attribute.span, Code::BadAttribute, message);
    }

    /// The attributes in the namespace of `attribute`.
    fn attributes_beside(&self, attribute: &Attribute) -> impl Iterator<Item = (&'static str, Places)> {
        let namespace = attribute.namespace.map_or("", |namespace| &self.cx.names[namespace]);
        let rows = ATTRIBUTES.iter().filter(move |row| row.0 == namespace);
        rows.flat_map(|&(_, names, places)| words(names).map(move |name| (name, places)))
    }

    fn rule_of(&self, attribute: &Attribute) -> Option<Rule> {
        self.attribute_rules.get(&(attribute.namespace, attribute.name)).copied()
    }

    fn places_of(&self, attribute: &Attribute) -> Option<Places> {
        let name = &self.cx.names[attribute.name];
        if attribute.namespace.is_some_and(|namespace| &self.cx.names[namespace] == "spv")
            && name.starts_with("format_")
        {
            return Some(Places::DATA);
        }
        self.attributes_beside(attribute).find(|known| known.0 == name).map(|known| known.1)
    }

    /// Finds the rule of an attribute that has just been read, or reports that there is none.
    pub(super) fn look_up_attribute(&mut self, attribute: &Attribute) {
        if self.rule_of(attribute).is_some() {
            return;
        }
        let name = &self.cx.names[attribute.name];
        if let Some(places) = self.places_of(attribute) {
            let arguments = ARGUMENTS.iter().find(|row| words(row.0).any(|own| own == name)).map(|row| row.1);
            self.attribute_rules.insert((attribute.namespace, attribute.name), Rule { places, arguments });
            return;
        }
        let nearest = sema::nearest(name, Vec::from_iter(self.attributes_beside(attribute).map(|known| known.0)));
        let help = nearest.map(|nearest| format!("did you mean `{nearest}`?"));
        let message = "this attribute is unknown, and is ignored";
        self.cx.diagnostics.warning(attribute.span, Code::UnknownAttribute, message).help = help;
    }

    #[inline]
    pub(super) fn report_misplaced(&mut self, attributes: List<Attribute>, place: Places) {
        if !attributes.is_empty() {
            self.report_misplaced_among(attributes, Places::empty(), place);
        }
    }

    /// Only those that suit all of `among`.
    fn report_misplaced_among(&mut self, attributes: List<Attribute>, among: Places, place: Places) {
        for attribute in &self.tree[attributes] {
            let is_misplaced = |places: &Places| places.contains(among) && !places.intersects(place);
            let Some(places) = self.rule_of(attribute).map(|rule| rule.places).filter(is_misplaced) else { continue };
            let is_hint =
                places.intersects(Places::LOOP | Places::BRANCH) || self.cx.names[attribute.name].starts_with("ext_");
            if self.flavor == HlslFlavor::Dxc && !is_hint {
                self.cx.diagnostics.error(attribute.span, Code::BadAttribute, "this attribute cannot stand here");
            } else {
                let message = "this attribute has no effect here, and is ignored";
                self.cx.diagnostics.warning(attribute.span, Code::IgnoredAttribute, message);
            }
        }
    }

    pub(super) fn report_misplaced_on(&mut self, statement: &Stmt) {
        let place = match statement.kind {
            StmtKind::Loop(_) => Places::LOOP,
            StmtKind::If { .. } | StmtKind::Switch { .. } => Places::BRANCH,
            StmtKind::Item(item) if let Item::Variables(variables) = self.tree[item] => {
                // Those that suit no variable at all have been reported.
                return self.report_misplaced_among(self.tree[variables].attributes, Places::VARIABLE, Places::LOCAL);
            }
            _ => Places::empty(),
        };
        self.report_misplaced(statement.attributes, place);
    }
}
