//! The one rule for which declarations may share a location. The checkers, the linker and the validator use it.

use super::{Flags, Qualifiers, Scalar, Storage, Type, TypeId, Types};
use crate::base::HashMap;
use crate::source::Span;

/// No device has this many locations, so an array is not followed beyond it.
const LOCATION_END: u32 = 0x1000;

/// The locations that one variable or block member takes.
#[derive(Clone, Copy)]
pub struct Claim {
    /// Each kind of storage has its own numbering, and so does each blend index.
    pub space: Storage,
    pub index: u32,
    pub first: u32,
    pub count: u32,
    pub component: u32,
    /// The scalar and the size of a vector or of an array's vectors. Anything else fills its locations.
    pub vector: Option<(Scalar, u32)>,
    pub interpolation: Flags,
    pub span: Span,
}

impl Claim {
    /// `ty` lacks any dimension that counts vertices. `None` if the declaration has no location.
    pub fn of(types: &Types, qualifiers: &Qualifiers, ty: TypeId, span: Span) -> Option<Self> {
        let (layout, element) = (qualifiers.layout(), types.innermost(ty));
        let first = layout.location?;
        let (space, count) = match qualifiers.storage {
            Storage::Input | Storage::Output => (qualifiers.storage, types.io_location_count(ty, qualifiers)),
            Storage::Uniform | Storage::TileImage => (qualifiers.storage, types.uniform_location_count(ty)),
            Storage::RayPayload | Storage::IncomingRayPayload => (Storage::RayPayload, 1),
            Storage::CallableData | Storage::IncomingCallableData => (Storage::CallableData, 1),
            Storage::HitObjectAttribute { .. } => (qualifiers.storage, 1),
            _ => return None,
        };
        let vector = match types[element] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) if matches!(space, Storage::Input | Storage::Output) => {
                Some((scalar, types.vector_size(element).into()))
            }
            Type::Image(image) => Some((image.sampled, 4)),
            _ => None,
        };
        let interpolation = qualifiers.flags & (Flags::INTERPOLATION.difference(Flags::SMOOTH) | Flags::AUXILIARY);
        let (index, component) = (layout.index.unwrap_or(0), layout.component.unwrap_or(0));
        Some(Self { space, index, first, count, component, vector, interpolation, span })
    }

    pub fn of_whole_locations(space: Storage, index: u32, first: u32, count: u32, span: Span) -> Self {
        Self { space, index, first, count, component: 0, vector: None, interpolation: Flags::empty(), span }
    }

    fn locations(&self) -> std::ops::Range<u32> {
        self.first..self.first.saturating_add(self.count).min(LOCATION_END.max(self.first.saturating_add(1)))
    }

    /// One bit for each component that it takes in a location.
    fn components(&self, location: u32) -> u8 {
        let width = self.vector.map_or(4, |(scalar, size)| scalar.bits().div_ceil(32) * size.min(4));
        // A `dvec3` fills one location and half of the next.
        let mask = ((1u32 << width) - 1) << self.component.min(4);
        (if width > 4 && (location - self.first) % 2 == 1 { mask >> 4 } else { mask }) as u8 & 0xF
    }

    fn scalar(&self) -> Option<Scalar> {
        self.vector.map(|(scalar, _)| scalar)
    }

    /// What variables in one location must agree on. Signedness is no part of it.
    fn kind(&self) -> (Option<(bool, u32)>, Flags) {
        (self.scalar().map(|scalar| (scalar.is_float(), scalar.bits())), self.interpolation)
    }
}

pub struct Clash {
    pub message: String,
    /// The declaration that was there first.
    pub earlier: Span,
}

/// By space, blend index and location: the first claim, and the components in use.
#[derive(Default)]
pub struct Locations(HashMap<(Storage, u32, u32), (Claim, u8)>);

impl Locations {
    pub fn claim(&mut self, new: Claim) -> Result<(), Clash> {
        new.locations().try_for_each(|location| self.claim_one(new, location))
    }

    /// Whether nothing uses any part of the claim's locations.
    pub fn is_free(&self, claim: Claim) -> bool {
        claim.locations().all(|location| !self.0.contains_key(&(claim.space, claim.index, location)))
    }

    fn claim_one(&mut self, new: Claim, location: u32) -> Result<(), Clash> {
        let partner = match new.space {
            Storage::TileImage => self.0.get(&(Storage::Output, new.index, location)),
            Storage::Output => self.0.get(&(Storage::TileImage, new.index, location)),
            _ => None,
        };
        if let Some((partner, _)) = partner.filter(|(partner, _)| partner.scalar() != new.scalar()) {
            let message =
                format!("the output and the tile image at location {location} must have the same component type");
            return Err(Clash { message, earlier: partner.span });
        }
        let (old, taken) = self.0.entry((new.space, new.index, location)).or_insert((new, 0));
        let message = if *taken & new.components(location) != 0 {
            format!("location {location} is already in use")
        } else if old.kind() != new.kind() {
            format!("variables that share location {location} must have the same component type and interpolation")
        } else {
            *taken |= new.components(location);
            return Ok(());
        };
        Err(Clash { message, earlier: old.span })
    }
}
