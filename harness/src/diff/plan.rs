//! The buffers, images and samplers that both modules are given. Each is made once, so both get the same bytes.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use spirv::{Dim, StorageClass};

use super::interface::{Content, ImageType, Interface, Leaf, Variable};
use crate::device::registry::REGISTRY;
use crate::module::Id;
use crate::test::{Descriptor, Format, ResourceId, SamplerId, Scalar};

/// An array of descriptors repeats after this many resources.
const DISTINCT_DESCRIPTORS: u32 = 11;
const MAX_BUFFER_BYTES: usize = 1 << 23;

/// A short type behind an address is repeated to this size, since shaders add to addresses.
const MIN_POINTEE_BYTES: usize = 4096;

/// The addresses in an array lead to this many buffers. Past this depth, all of one type lead to the same.
const DISTINCT_POINTEES: usize = 3;
const POINTER_DEPTH: usize = 2;

#[derive(Default)]
pub(super) struct Plan {
    /// By [`ResourceId`].
    pub stores: Vec<Store>,
    /// By [`SamplerId`].
    pub samplers: Vec<SamplerUse>,
    pub push_constants: Option<ResourceId>,
    by_key: HashMap<String, ResourceId>,
    layouts: HashMap<String, Rc<Layout>>,
}

/// A resource before it has contents.
pub(super) struct Store {
    /// What both modules know it by.
    pub key: String,
    pub name: String,
    pub shape: Shape,
    pub is_output: bool,
    /// The device addresses in it, by their offsets.
    pub addresses: BTreeMap<usize, ResourceId>,
}

pub(super) enum Shape {
    Buffer(Rc<Layout>),
    /// The inputs of a fragment shader. A cell is followed by its values at the triangle's two other corners.
    Corners(Rc<Layout>),
    /// The outputs of a vertex shader.
    Captured(Rc<Layout>),
    Image(ImageType, Format),
    /// With the name of each channel that a shader declares.
    Attachment(Format, [Option<String>; 4]),
}

/// The numbers in a buffer.
#[derive(Clone, Default)]
pub(super) struct Layout {
    /// By offset. They do not overlap.
    pub cells: BTreeMap<usize, Cell>,
    /// The offsets of one member in all elements of the arrays around it.
    pub families: Vec<Vec<usize>>,
    family_names: HashMap<String, usize>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub scalar: Scalar,
    pub name: String,
    pub family: usize,
    pub is_diagonal: Option<bool>,
}

pub(super) struct SamplerUse {
    pub key: String,
    pub compares: bool,
    pub is_unfiltered: bool,
}

impl Layout {
    /// A number that overlaps an earlier one is left out.
    pub fn add(&mut self, offset: usize, scalar: Scalar, name: String, is_diagonal: Option<bool>) {
        let end = offset.saturating_add(scalar.size());
        let last = self.cells.range(..end).next_back();
        if end > MAX_BUFFER_BYTES || last.is_some_and(|(start, cell)| start + cell.scalar.size() > offset) {
            return;
        }
        let family = *self.family_names.entry(without_indices(&name)).or_insert(self.families.len());
        self.families.resize(self.families.len().max(family + 1), Vec::new());
        self.families[family].push(offset);
        self.cells.insert(offset, Cell { scalar, name, family, is_diagonal });
    }

    fn add_leaf(&mut self, leaf: &Leaf) {
        self.add(leaf.offset, leaf.scalar.unwrap_or(Scalar::U32), leaf.name.clone(), leaf.is_diagonal);
    }

    /// The cell that holds a byte, with its offset.
    pub fn cell_at(&self, byte: usize) -> Option<(usize, &Cell)> {
        let (&offset, cell) = self.cells.range(..=byte).next_back()?;
        (byte < offset + cell.scalar.size()).then_some((offset, cell))
    }

    pub fn size(&self) -> usize {
        self.cells.last_key_value().map_or(4, |(offset, cell)| offset + cell.scalar.size()).next_multiple_of(16)
    }
}

fn without_indices(name: &str) -> String {
    name.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

impl Shape {
    pub fn layout(&self) -> Option<&Layout> {
        if let Shape::Buffer(it) | Shape::Corners(it) | Shape::Captured(it) = self { Some(it) } else { None }
    }
}

impl std::ops::Index<ResourceId> for Plan {
    type Output = Store;

    fn index(&self, id: ResourceId) -> &Store {
        &self.stores[id.0]
    }
}

impl Plan {
    pub fn new(interfaces: &[Interface; 2]) -> Plan {
        let mut layouts = HashMap::<_, Layout>::new();
        for variable in interfaces.iter().flat_map(|it| &it.variables).filter(|it| it.is_buffer()) {
            let layout = layouts.entry(buffer_key(interfaces, variable)).or_default();
            variable.leaves().iter().for_each(|leaf| layout.add_leaf(leaf));
        }
        Plan { layouts: layouts.into_iter().map(|(key, it)| (key, Rc::new(it))).collect(), ..Plan::default() }
    }

    pub fn ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.stores.len()).map(ResourceId)
    }

    /// The store with this key, which is made if it is new.
    pub fn store(&mut self, key: &str, name: &str, is_output: bool, shape: impl FnOnce() -> Shape) -> ResourceId {
        let id = *self.by_key.entry(key.to_owned()).or_insert(ResourceId(self.stores.len()));
        if id.0 == self.stores.len() {
            let (key, name) = (key.to_owned(), name.to_owned());
            self.stores.push(Store { key, name, shape: shape(), is_output, addresses: BTreeMap::new() });
        }
        id
    }

    /// What one element of a variable of `interfaces[side]` is bound to.
    pub fn descriptor(
        &mut self,
        (interfaces, side): (&[Interface; 2], usize),
        variable: &Variable,
        element: u32,
    ) -> Result<Descriptor, String> {
        let element = element % DISTINCT_DESCRIPTORS;
        let name = if variable.count > 1 { format!("{}[{element}]", variable.name) } else { variable.name.clone() };
        let mut aliases = interfaces.iter().flat_map(|it| &it.variables).filter(|it| it.is_alias_of(variable));
        let (compares, is_unfiltered) = (aliases.clone().any(|it| it.compares), aliases.any(|it| it.is_unfiltered));
        let usage = SamplerUse { key: format!("sampler {:?} {element}", variable.slot), compares, is_unfiltered };
        match variable.content {
            Content::Sampler => Ok(self.sampler(usage).into()),
            Content::Image(ty) => {
                let format = texel_format(ty, compares).ok_or(format!("{name} has a format that cannot be seeded"))?;
                let key = format!("{:?} {element} {} {}", variable.slot, ty.kind(), format.name());
                let image = self.store(&key, &name, ty.storage, || Shape::Image(ty, format));
                Ok(if ty.combined { (image, self.sampler(usage)).into() } else { image.into() })
            }
            Content::Data(ref leaves) => {
                let key = buffer_key(interfaces, variable);
                let (layout, is_output) = (self.layouts[&key].clone(), variable.class == StorageClass::StorageBuffer);
                let buffer = self.store(&format!("{key} {element}"), &name, is_output, || Shape::Buffer(layout));
                self.follow_addresses(&interfaces[side], buffer, leaves, 0).map(|()| buffer.into())
            }
        }
    }

    fn sampler(&mut self, usage: SamplerUse) -> SamplerId {
        let known = self.samplers.iter().position(|it| it.key == usage.key && it.compares == usage.compares);
        SamplerId(known.unwrap_or_else(|| {
            self.samplers.push(usage);
            self.samplers.len() - 1
        }))
    }

    fn follow_addresses(
        &mut self,
        interface: &Interface,
        buffer: ResourceId,
        leaves: &[Leaf],
        depth: usize,
    ) -> Result<(), String> {
        for leaf in leaves {
            leaf.pointee.map(|ty| self.add_address(interface, (buffer, leaf.offset), ty, depth)).transpose()?;
        }
        Ok(())
    }

    /// Makes the 8 bytes at an offset the address of a buffer that holds `ty`, unless they are an address already.
    pub fn add_address(
        &mut self,
        interface: &Interface,
        (parent, offset): (ResourceId, usize),
        ty: Id,
        depth: usize,
    ) -> Result<(), String> {
        let layout = self[parent].shape.layout().filter(|_| !self[parent].addresses.contains_key(&offset));
        let Some((layout, cell)) = layout.and_then(|it| Some((it, it.cells.get(&offset)?))) else { return Ok(()) };
        let family = &layout.families[cell.family];
        let first = family[family.iter().position(|&it| it == offset).unwrap_or(0) % DISTINCT_POINTEES];
        let name = format!("{}{}", self[parent].name, layout.cells[&first].name);
        let key = match depth < POINTER_DEPTH {
            true => format!("{} at {first}", self[parent].key),
            false => format!("pointee {}", signature(&interface.leaves_of(ty)?)),
        };
        let known = self.by_key.get(&key).copied();
        let leaves = if known.is_some() { Vec::new() } else { repeated(interface.leaves_of(ty)?) };
        let mut layout = Layout::default();
        leaves.iter().for_each(|leaf| layout.add_leaf(leaf));
        let buffer = self.store(&key, &name, true, || Shape::Buffer(Rc::new(layout)));
        self.stores[parent.0].addresses.insert(offset, buffer);
        self.follow_addresses(interface, buffer, &leaves, depth + 1)
    }
}

/// The leaves of an array of a short type. Its first element keeps its names.
fn repeated(leaves: Vec<Leaf>) -> Vec<Leaf> {
    let size = |leaf: &Leaf| leaf.scalar.map_or(4, Scalar::size);
    let end = leaves.iter().map(|leaf| leaf.offset.saturating_add(size(leaf))).max().unwrap_or(4).min(MAX_BUFFER_BYTES);
    let stride = end.next_multiple_of(leaves.iter().map(size).max().unwrap_or(4));
    let element = |index: usize| {
        let name = move |leaf: &Leaf| if index == 0 { leaf.name.clone() } else { format!("[{index}]{}", leaf.name) };
        leaves.iter().map(move |leaf| Leaf { offset: leaf.offset + index * stride, name: name(leaf), ..leaf.clone() })
    };
    (0..MIN_POINTEE_BYTES.div_ceil(stride)).flat_map(element).collect()
}

/// Variables at one binding share a buffer. But arrays of several types at one binding hold different buffers.
fn buffer_key(interfaces: &[Interface; 2], variable: &Variable) -> String {
    let is_mixed = |interface: &Interface| {
        interface.variables.iter().filter(|it| it.count > 1 && it.is_buffer() && it.slot == variable.slot).count() > 1
    };
    let content = if interfaces.iter().any(is_mixed) { signature(variable.leaves()) } else { 0 };
    format!("{:?} {:?} {content}", variable.class, variable.slot)
}

/// The same for types with the same numbers in the same places.
fn signature(leaves: &[Leaf]) -> u64 {
    let code = |leaf: &Leaf| (leaf.offset as u64) << 4 | leaf.scalar.map_or(15, |scalar| scalar as u64);
    leaves.iter().fold(1, |hash, leaf| hash.wrapping_mul(0x100_0000_01b3) ^ code(leaf))
}

fn texel_format(ty: ImageType, compares: bool) -> Option<Format> {
    if compares && !ty.storage && ty.scalar.is_float() && !matches!(ty.dim, Dim::DimBuffer | Dim::Dim3D) {
        return Format::parse("D32_SFLOAT");
    }
    let channels = if ty.scalar.size() == 8 { 1 } else { 4 };
    let declared = REGISTRY.image_formats.get(&ty.format).copied().filter(|_| ty.storage);
    declared.or_else(|| Format::of(ty.scalar, channels))
}
