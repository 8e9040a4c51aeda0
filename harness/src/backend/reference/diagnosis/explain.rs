//! Words a fault, and quotes its places.

use spirv::Op;

use super::{Cause, Events, Fault, Kind, Listing, Place, Undefined};
use crate::backend::reference::value::{Site, Source};

pub struct Explainer<'a> {
    /// By stage.
    pub listings: Vec<Listing<'a>>,
    pub events: &'a Events,
}

impl Explainer<'_> {
    pub fn explain(&self, fault: &Fault) -> Undefined {
        let (mut kind, mut what, site) = (fault.kind, fault.what.clone(), fault.site);
        let mut second = fault.other.as_ref().map(|it| (it.site, format!("{} {}", it.invocation, it.what)));
        if let Some(source) = fault.origin.source() {
            let (origin, cause, text) = self.origin(source);
            second = Some((Some(origin), format!("it comes from {text}")));
            match cause {
                Some(Cause::Derivative) => kind = Kind::DivergentDerivative,
                Some(Cause::Index { .. }) if kind == Kind::OutOfBounds => {
                    what = format!("an access is out of bounds, by {text}");
                    second = Some((Some(origin), "the index is applied".to_owned()))
                        .filter(|_| self.place(origin).quote != self.place(site).quote);
                }
                _ if kind == Kind::OutOfBounds => kind = Kind::UndefinedValue,
                _ => {}
            }
        }
        let name = |site: Site| &self.listings[site.stage()].shader.name;
        let mut places = vec![self.place(site)];
        let mut message = format!("{what}\n  {} of the shader '{}'", fault.invocation, name(site));
        // An output is checked when the shader has ended, and its declaration would say nothing.
        if self.op(site) != Op::Variable {
            message += &format!(", at\n    {}", places[0].quote);
        }
        if let Some((other, text)) = second {
            let shader = other.filter(|it| it.stage() != site.stage()).map(|it| format!(" in '{}'", name(it)));
            message += &format!("\n  {text}{}", shader.unwrap_or_default());
            if let Some(other) = other.filter(|&it| !matches!(self.op(it), Op::Variable | Op::Undef)) {
                places.push(self.place(other));
                message += &format!(", at\n    {}", places[1].quote);
            }
        }
        Undefined { kind, places, message }
    }

    fn op(&self, site: Site) -> Op {
        self.listings[site.stage()].op(site.position())
    }

    fn place(&self, site: Site) -> Place {
        self.listings[site.stage()].place(site.position())
    }

    fn origin(&self, source: Source) -> (Site, Option<Cause>, String) {
        let name = |site: Site| self.listings[site.stage()].variable_name(site.position());
        match source {
            Source::Event(index) => {
                let (site, cause) = self.events.get(index);
                (site, Some(cause), cause.to_string())
            }
            Source::Result(site) => (site, None, "an operation that has no defined result for its operands".to_owned()),
            Source::Declared(site) | Source::Load(site) if self.op(site) == Op::Undef => {
                (site, None, "OpUndef, which stands for a variable that nothing has set".to_owned())
            }
            Source::Declared(site) => {
                (site, None, format!("{}, which nothing has set", name(site).unwrap_or("a variable".to_owned())))
            }
            Source::Load(site) => (
                site,
                None,
                format!("a read of {} where nothing has set it", name(site).unwrap_or("a variable".to_owned())),
            ),
        }
    }
}
