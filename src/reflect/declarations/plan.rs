//! Finds plain structures whose bytes are those of the blocks.
//!
//! Each value is given its *room*: the bytes up to whatever comes next. Some layouts let that begin inside the padding
//! at the value's end. Then a structure is declared again with less padding, and an array's last element stands apart.

use super::names::{Reserved, Scope, identifier, is_word_character};
use super::{Data, Field, Record, Tail};
use crate::base::HashMap;
use crate::reflect::{LayoutError, Member, Reflection, Scalar, Type};

/// An offset must fit C's `int`.
const MAX_BYTES: u64 = i32::MAX as u64;

type Planned<T> = Result<T, LayoutError>;

/// The bytes that a value takes with all its padding, and the size of its widest scalar.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

/// A record without its final names. Equal ones are declared once.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Draft {
    name: String,
    is_named_by_shader: bool,
    size: u64,
    fields: Vec<Field>,
    /// The name of a run-time array, and its element.
    tail: Option<(String, Data)>,
}

/// Where a value is to go.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// The structure, and its member that is or holds the value.
    owner: &'a str,
    member: &'a str,
    /// How many arrays have been cut to get to it.
    cuts: usize,
    offset: u64,
    room: u64,
}

struct Planner<'a> {
    reflection: &'a Reflection,
    prefix: &'a str,
    reserved: Reserved,
    names: Scope,
    /// Of each structure that is an array's element.
    strides: HashMap<usize, u64>,
    extents: HashMap<usize, Extent>,
    /// The record for a structure with a size.
    sized: HashMap<(usize, u64), usize>,
    drafts: HashMap<Draft, usize>,
    records: Vec<Record>,
}

/// The records of all blocks, also of those behind device addresses.
pub(super) fn records(reflection: &Reflection, prefix: &str, reserved: Reserved) -> Planned<Vec<Record>> {
    if !prefix.chars().all(is_word_character) || prefix.starts_with(|first: char| first.is_ascii_digit()) {
        return Err(LayoutError(format!("the prefix `{}` cannot begin a name", prefix.escape_debug())));
    }
    let declared = reflection.resources.iter().map(|resource| resource.element_type());
    let mut blocks =
        Vec::from_iter(declared.filter_map(|ty| if let Type::Struct(index) = ty { Some(*index) } else { None }));
    let mut strides = HashMap::default();
    for member in reflection.structs.iter().flat_map(|structure| &structure.members) {
        match innermost(&member.ty) {
            (&Type::Struct(index), Some(stride)) => _ = strides.insert(index, stride),
            (&Type::Address(index), _) => blocks.push(index),
            _ => {}
        }
    }
    let wanted = reflection.structs.iter().map(|structure| format!("{prefix}{}", structure.name));
    let (names, records) = (Scope::new(reserved.types, wanted), Vec::new());
    let (extents, sized, drafts) = Default::default();
    let mut planner = Planner { reflection, prefix, reserved, names, strides, extents, sized, drafts, records };
    for index in blocks.into_iter().filter(|&index| reflection.structs[index].size.is_some()) {
        let size = match reflection.structs[index].members.last() {
            Some(Member { ty: Type::Array { length: None, .. }, offset, .. }) => offset.unwrap_or(0),
            // Push constants and updates of buffers go by whole words.
            _ => planner.struct_extent(index).size.saturating_add(3) / 4 * 4,
        };
        planner.structure(index, size)?;
    }
    Ok(planner.records)
}

/// Also gives the stride of the innermost array.
fn innermost(ty: &Type) -> (&Type, Option<u64>) {
    let Type::Array { element, stride, .. } = ty else { return (ty, None) };
    let (leaf, inner) = innermost(element);
    (leaf, inner.or(*stride))
}

/// Booleans, and floats that the CPU lacks, are kept as their bits.
fn stored(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::F32 | Scalar::F64 => scalar,
        _ if scalar.is_integer() => scalar,
        _ if scalar.bits() < 8 => Scalar::U8,
        _ => scalar.to_integer(false),
    }
}

fn bytes_of(scalar: Scalar) -> u64 {
    scalar.bits().div_ceil(8).into()
}

fn array(element: Data, length: u64) -> Data {
    Data::Array(Box::new(element), length)
}

/// What the declaration itself does not say about a member.
fn comment(reflection: &Reflection, ty: &Type) -> String {
    let mut sentences = Vec::new();
    if let Type::Array { length_depends_on, .. } = ty
        && !length_depends_on.is_empty()
    {
        sentences.push("The length is that before specialization.".into());
    }
    let leaf = innermost(ty).0;
    match *leaf {
        Type::Matrix { row_major: true, .. } => sentences.push("A matrix; `[i][j]` is the shader's `[j][i]`.".into()),
        Type::Matrix { .. } => sentences.push("A matrix; `[i][j]` is the shader's `[i][j]`.".into()),
        Type::Address(index) => {
            sentences.push(format!("The device address of a `{}`.", reflection.structs[index].name))
        }
        Type::Image { .. } | Type::Opaque => sentences.push("A handle.".into()),
        _ => {}
    }
    match *leaf {
        Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => {
            sentences.push("0 is false, and 1 is true.".into())
        }
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } if stored(scalar) != scalar => {
            sentences.push(format!("The bits of `{scalar:?}`."));
        }
        _ => {}
    }
    sentences.join(" ")
}

impl Site<'_> {
    fn field(self, data: Data) -> Field {
        let name = format!("{}{}", self.member, "_last".repeat(self.cuts));
        Field { name, is_named_by_shader: self.cuts == 0, comment: String::new(), offset: self.offset, data }
    }

    fn overlap(self) -> LayoutError {
        LayoutError(format!("`{}` of `{}` overlaps the member after it", self.member, self.owner))
    }
}

impl Planner<'_> {
    fn extent(&mut self, ty: &Type) -> Extent {
        let of = |scalar, count: u32| Extent { size: bytes_of(scalar) * u64::from(count), align: bytes_of(scalar) };
        let spaced = |count: u32, stride: Option<u64>| stride.unwrap_or(0).saturating_mul(count.into());
        match *ty {
            Type::Scalar(scalar) => of(scalar, 1),
            Type::Vector(scalar, count) => of(scalar, count),
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                Extent { size: spaced(if row_major { rows } else { columns }, stride), ..of(scalar, 1) }
            }
            Type::Array { ref element, length, stride, .. } => {
                Extent { size: spaced(length.unwrap_or(0), stride), ..self.extent(element) }
            }
            Type::Struct(index) => self.struct_extent(index),
            Type::Address(_) | Type::Image { .. } => of(Scalar::U64, 1),
            Type::Opaque => of(Scalar::U8, 1),
        }
    }

    fn struct_extent(&mut self, index: usize) -> Extent {
        if let Some(&known) = self.extents.get(&index) {
            return known;
        }
        let structure = &self.reflection.structs[index];
        let (mut end, mut align) = (structure.size.unwrap_or(0), 1);
        for member in &structure.members {
            let own = self.extent(&member.ty);
            (end, align) = (end.max(member.offset.unwrap_or(0).saturating_add(own.size)), align.max(own.align));
        }
        let size = self.strides.get(&index).copied().or(end.checked_next_multiple_of(align)).unwrap_or(end);
        *self.extents.entry(index).or_insert(Extent { size, align })
    }

    /// The record that has a structure's members in `size` bytes.
    fn structure(&mut self, index: usize, size: u64) -> Planned<usize> {
        if let Some(&known) = self.sized.get(&(index, size)) {
            return Ok(known);
        }
        let (reflection, owner) = (self.reflection, &self.reflection.structs[index].name);
        if size > MAX_BYTES {
            return Err(LayoutError(format!("`{owner}` is larger than the limit of 2 GiB for a declaration")));
        }
        let mut members =
            Vec::from_iter(reflection.structs[index].members.iter().map(|it| (it.offset.unwrap_or(0), it)));
        members.retain(|(_, it)| matches!(it.ty, Type::Array { length: None, .. }) || self.extent(&it.ty).size > 0);
        members.sort_by_key(|&(offset, _)| offset);
        let (mut fields, mut tail) = (Vec::new(), None);
        for (at, &(offset, member)) in members.iter().enumerate() {
            let end = members.get(at + 1).map_or(size, |next| next.0.min(size));
            let site = Site { owner, member: &member.name, cuts: 0, offset, room: end.saturating_sub(offset) };
            match member.ty {
                Type::Array { ref element, length: None, stride, .. } if offset == size => {
                    tail = Some((member.name.clone(), self.element(element, stride.unwrap_or(0), site)?));
                }
                _ => self.add_member(&member.ty, site, &mut fields)?,
            }
        }
        let is_whole = tail.is_some() || size >= self.struct_extent(index).size;
        let (name, comment) = match is_whole {
            true => (owner.clone(), format!("The shader's `{owner}`.")),
            false => {
                (format!("{}_short", identifier(owner)), format!("`{owner}` where another member is in its padding."))
            }
        };
        let record = self.record(Draft { name, is_named_by_shader: is_whole, size, fields, tail }, comment);
        Ok(*self.sized.entry((index, size)).or_insert(record))
    }

    fn add_member(&mut self, ty: &Type, site: Site, fields: &mut Vec<Field>) -> Planned<()> {
        let first = fields.len();
        self.place(ty, site, fields)?;
        for field in &mut fields[first..] {
            field.comment = match field.is_named_by_shader {
                true => comment(self.reflection, ty),
                false => format!("The end of `{}`, whose padding the next member takes.", site.member),
            };
        }
        Ok(())
    }

    /// Adds the fields that hold a value.
    fn place(&mut self, ty: &Type, site: Site, fields: &mut Vec<Field>) -> Planned<()> {
        let data = match *ty {
            Type::Scalar(scalar) => Data::Scalar(stored(scalar)),
            Type::Vector(scalar, count) => array(Data::Scalar(stored(scalar)), count.into()),
            Type::Address(_) | Type::Image { .. } => Data::Scalar(Scalar::U64),
            Type::Opaque => array(Data::Scalar(Scalar::U8), site.room.max(1)),
            Type::Struct(index) => {
                let size = self.struct_extent(index).size.min(site.room);
                Data::Record(self.structure(index, size)?)
            }
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                let padded = array(Data::Scalar(stored(scalar)), stride.unwrap_or(0) / bytes_of(scalar));
                return self.place_array(&Type::Vector(scalar, length), padded, count, site, fields);
            }
            Type::Array { ref element, length: Some(length), stride, .. } => {
                let padded = self.element(element, stride.unwrap_or(0), site)?;
                return self.place_array(element, padded, length, site, fields);
            }
            Type::Array { length: None, .. } => return Err(site.overlap()),
        };
        if self.measure(&data).size > site.room {
            return Err(site.overlap());
        }
        fields.push(site.field(data));
        Ok(())
    }

    /// `padded` holds an `element` and fills the stride.
    fn place_array(
        &mut self,
        element: &Type,
        padded: Data,
        length: u32,
        site: Site,
        fields: &mut Vec<Field>,
    ) -> Planned<()> {
        let (stride, length) = (self.measure(&padded).size, u64::from(length));
        if stride.saturating_mul(length) <= site.room {
            fields.push(site.field(array(padded, length)));
            return Ok(());
        }
        let head = stride.saturating_mul(length - 1);
        let room = site.room.checked_sub(head).ok_or_else(|| site.overlap())?;
        fields.extend((length > 1).then(|| site.field(array(padded, length - 1))));
        self.place(element, Site { cuts: site.cuts + 1, offset: site.offset + head, room, ..site }, fields)
    }

    /// An array's element with the padding up to the next one.
    fn element(&mut self, ty: &Type, stride: u64, site: Site) -> Planned<Data> {
        if stride > MAX_BYTES {
            return Err(LayoutError(format!("`{}` is larger than the limit of 2 GiB for a declaration", site.member)));
        }
        let mut fields = Vec::new();
        self.place(ty, Site { cuts: 0, offset: 0, room: stride, ..site }, &mut fields)?;
        match &mut fields[..] {
            [only] if self.measure(&only.data).size == stride => return Ok(only.data.clone()),
            all => all.iter_mut().for_each(|field| field.name.replace_range(..site.member.len(), "value")),
        }
        let name = format!("{}_{}_element", identifier(site.owner), identifier(site.member));
        let comment = format!("An element of `{}` in `{}`, with its padding.", site.member, site.owner);
        let draft = Draft { name, is_named_by_shader: false, size: stride, fields, tail: None };
        Ok(Data::Record(self.record(draft, comment)))
    }

    fn measure(&self, data: &Data) -> Extent {
        match *data {
            Data::Scalar(scalar) => Extent { size: bytes_of(scalar), align: bytes_of(scalar) },
            Data::Array(ref element, length) => {
                let Extent { size, align } = self.measure(element);
                Extent { size: size * length, align }
            }
            Data::Record(index) => Extent { size: self.records[index].size, align: self.records[index].align },
        }
    }

    /// Gives a draft its names, its padding and its alignment.
    fn record(&mut self, draft: Draft, comment: String) -> usize {
        if let Some(&known) = self.drafts.get(&draft) {
            return known;
        }
        self.drafts.insert(draft.clone(), self.records.len());
        let name = self.names.claim(&format!("{}{}", self.prefix, draft.name), draft.is_named_by_shader);
        let tail = draft.tail.map(|(member, element)| {
            let alias = self.names.claim(&format!("{name}_{}", identifier(&member)), false);
            let constant = self.names.claim(&format!("{alias}_OFFSET"), false);
            Tail { alias, constant, member, stride: self.measure(&element).size, element }
        });
        let (size, fields) = (draft.size, self.with_padding(draft.fields, draft.size));
        let natural = fields.iter().map(|field| self.measure(&field.data).align).max().unwrap_or(1);
        let misplaced = fields.iter().filter(|field| field.offset % self.measure(&field.data).align != 0);
        let align = 1 << misplaced.fold(natural | size, |bits, field| bits | field.offset).trailing_zeros();
        self.records.push(Record { name, comment, size, align, is_packed: align < natural, fields, tail });
        self.records.len() - 1
    }

    /// Fills the gaps, and gives each field its identifier.
    fn with_padding(&self, members: Vec<Field>, size: u64) -> Vec<Field> {
        let wanted = members.iter().filter(|field| field.is_named_by_shader).map(|field| field.name.clone());
        let mut names = Scope::new(self.reserved.fields, wanted);
        let padding = |offset: u64, end: u64| {
            let (name, data) = (format!("_padding{offset}"), array(Data::Scalar(Scalar::U8), end - offset));
            (end > offset).then_some(Field { name, is_named_by_shader: false, comment: String::new(), offset, data })
        };
        let (mut fields, mut end) = (Vec::new(), 0);
        for field in members {
            fields.extend(padding(end, field.offset));
            end = field.offset + self.measure(&field.data).size;
            fields.push(field);
        }
        fields.extend(padding(end, size));
        fields.iter_mut().for_each(|field| field.name = names.claim(&field.name, field.is_named_by_shader));
        fields
    }
}
