//! Which copies of a resource are up to date. The host's is the hub through which the device's two are exchanged.

use crate::test::usage::Use;

/// Where a copy of a resource is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Host,
    Buffer,
    Image,
}

impl Place {
    pub fn of(usage: Use) -> Place {
        if usage.is_image() { Place::Image } else { Place::Buffer }
    }
}

/// Never empty.
pub struct Copies(Vec<Place>);

impl Copies {
    pub fn new() -> Copies {
        Copies(vec![Place::Host])
    }

    pub fn is_current(&self, place: Place) -> bool {
        self.0.contains(&place)
    }

    /// Notes an access to one copy, and gives the transfers that must come first, each from and to.
    pub fn access(&mut self, place: Place, writes: bool) -> Vec<(Place, Place)> {
        let mut transfers = Vec::new();
        for (from, to) in [(self.0[0], Place::Host), (Place::Host, place)] {
            if !self.is_current(place) && !self.is_current(to) {
                transfers.push((from, to));
                self.0.push(to);
            }
        }
        if writes {
            self.0 = vec![place];
        }
        transfers
    }
}

#[test]
fn a_write_outdates_the_other_copies() {
    use Place::{Buffer, Host, Image};
    let mut copies = Copies::new();
    assert_eq!(copies.access(Buffer, true), [(Host, Buffer)]);
    assert_eq!(copies.access(Buffer, false), []);
    assert_eq!(copies.access(Image, false), [(Buffer, Host), (Host, Image)]);
    assert_eq!(copies.access(Host, true), []);
    assert_eq!(copies.access(Image, true), [(Host, Image)]);
    assert_eq!(copies.access(Host, false), [(Image, Host)]);
}
