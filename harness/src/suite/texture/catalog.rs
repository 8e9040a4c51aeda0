//! Which texture tests there are, and their names.

use super::{Address, Dialect, Offsets, Operation, Shape, Spec, Stage, Texels};

const COLORS: [Texels; 5] = [Texels::Float, Texels::Int, Texels::Uint, Texels::Unorm, Texels::Snorm];
const DEPTHS: [Texels; 2] = [Texels::Depth32, Texels::Depth16];
const ADDRESSES: [Address; 5] =
    [Address::Repeat, Address::Mirror, Address::Clamp, Address::Border, Address::MirrorOnce];
const SHAPES: [Shape; 7] =
    [Shape::Line, Shape::LineArray, Shape::Flat, Shape::FlatArray, Shape::Volume, Shape::Cube, Shape::CubeArray];

/// Each with its family and its own word in a test's name.
const OPERATIONS: [(Operation, &str, &str); 14] = [
    (Operation::Gather(0), "gather", "red"),
    (Operation::Gather(1), "gather", "green"),
    (Operation::Gather(2), "gather", "blue"),
    (Operation::Gather(3), "gather", "alpha"),
    (Operation::GatherCompare, "gather", "compare"),
    (Operation::Implicit, "sample", "implicit"),
    (Operation::Bias, "sample", "bias"),
    (Operation::Projected, "sample", "projected"),
    (Operation::Level, "sample", "level"),
    (Operation::Linear, "sample", "linear"),
    (Operation::Gradient, "sample", "gradient"),
    (Operation::Compare, "sample", "compare"),
    (Operation::CompareLevelZero, "sample", "compare-level-zero"),
    (Operation::Load, "load", "level"),
];

pub fn all() -> Vec<Spec> {
    let mut specs = Vec::new();
    for dialect in [Dialect::Hlsl, Dialect::Glsl, Dialect::GlslangHlsl] {
        for stage in [Stage::Fragment, Stage::Compute] {
            for (turn, (operation, ..)) in OPERATIONS.into_iter().enumerate() {
                add_operation(&mut specs, dialect, stage, operation, turn + usize::from(stage == Stage::Compute));
            }
        }
    }
    let sparse: Vec<_> = specs.iter().filter(|spec| spec.has_sparse_twin()).copied().collect();
    specs.extend(sparse.into_iter().map(|spec| Spec { is_sparse: true, ..spec }));
    specs
}

/// The address modes take turns, so that each meets every value of every other choice without a full product.
fn add_operation(specs: &mut Vec<Spec>, dialect: Dialect, stage: Stage, operation: Operation, turn: usize) {
    let formats = if operation.compares() { &DEPTHS[..] } else { &COLORS };
    for (texels_turn, &texels) in formats.iter().enumerate() {
        for (shape_turn, shape) in SHAPES.into_iter().enumerate() {
            for (offsets_turn, offsets) in offset_forms().enumerate() {
                let spec = Spec {
                    dialect,
                    stage,
                    operation,
                    texels,
                    shape,
                    offsets,
                    address: Address::Clamp,
                    is_sparse: false,
                };
                let first = turn + texels_turn + 2 * shape_turn + offsets_turn;
                let modes = match operation {
                    _ if !spec.exists() => continue,
                    _ if shape.is_cube() || operation == Operation::Load => vec![Address::Clamp],
                    _ if dialect == Dialect::GlslangHlsl => vec![ADDRESSES[first % 5]],
                    Operation::GatherCompare | Operation::Linear => ADDRESSES.to_vec(),
                    Operation::Gather(_) => vec![ADDRESSES[first % 5], ADDRESSES[(first + 2) % 5]],
                    _ => vec![ADDRESSES[first % 5]],
                };
                specs.extend(modes.into_iter().map(|address| Spec { address, ..spec }));
            }
        }
    }
}

fn offset_forms() -> impl Iterator<Item = Offsets> {
    let some = (0..8).map(|bits| Offsets {
        count: if bits & 4 == 0 { 1 } else { 4 },
        constant: bits & 2 == 0,
        far: bits & 1 != 0,
    });
    std::iter::once(Offsets { count: 0, constant: true, far: false }).chain(some)
}

impl Spec {
    /// Whether the language has this operation, and the specifications fix its result.
    fn exists(&self) -> bool {
        let Spec { dialect, stage, operation, texels, shape, offsets, .. } = *self;
        let glsl = dialect == Dialect::Glsl;
        let filterable = glsl || texels.scalar().is_float();
        let operation_exists = match operation {
            Operation::Gather(_) | Operation::GatherCompare => shape.dimensions() == 2,
            Operation::Load => !shape.is_cube(),
            Operation::Level => filterable,
            Operation::Linear => texels == Texels::Unorm && !shape.is_cube(),
            Operation::Compare => shape.dimensions() == 2,
            Operation::CompareLevelZero => shape == Shape::Flat || !glsl && shape.dimensions() == 2,
            Operation::Projected => glsl && !shape.is_cube() && !shape.is_array(),
            // A device may approximate the level that derivatives on a cube give.
            Operation::Implicit | Operation::Bias | Operation::Gradient => filterable && !shape.is_cube(),
        };
        let offsets_exist = match offsets.count {
            0 => true,
            _ if shape.is_cube() => false,
            count if operation.gathers() => offsets.constant || count == 1 || !glsl,
            count => count == 1 && offsets.constant && !offsets.far,
        };
        // glslang's HLSL differs from DXC's in its conventions, not in these operations: a slice is enough.
        let in_slice = stage == Stage::Fragment && matches!(texels, Texels::Float | Texels::Depth32) && !offsets.far;
        operation_exists
            && offsets_exist
            && (stage == Stage::Fragment || !operation.needs_derivatives())
            && (dialect != Dialect::GlslangHlsl || in_slice)
    }

    fn has_sparse_twin(&self) -> bool {
        let Offsets { count, constant, far } = self.offsets;
        self.dialect != Dialect::GlslangHlsl
            && (self.stage, self.shape) == (Stage::Fragment, Shape::Flat)
            && matches!(self.texels, Texels::Float | Texels::Depth32)
            && !matches!(self.operation, Operation::Projected | Operation::Gather(0 | 2 | 3))
            && (self.operation != Operation::GatherCompare || self.address == Address::Border)
            && (count == 1 && constant && !far)
    }

    pub(super) fn name(&self) -> String {
        let row = OPERATIONS.iter().find(|row| row.0 == self.operation);
        let (_, family, operation) = row.expect("every test is made from a row");
        let dialect = crate::suite::dialect_name(self.dialect);
        let stage = if self.stage == Stage::Compute { "comp" } else { "frag" };
        let texels = ["float", "int", "uint", "unorm", "snorm", "depth32", "depth16"][self.texels as usize];
        let shape = self.shape.name();
        let Offsets { count, constant, far } = self.offsets;
        let offsets = match count {
            0 => "no-offset".to_owned(),
            _ => format!("{}{count}{}", if constant { "const" } else { "runtime" }, if far { "-far" } else { "" }),
        };
        let name = match self.is_sparse {
            true => format!("sparse.{dialect}.{stage}.{family}-{operation}.{texels}.{shape}.{offsets}"),
            false => format!("{family}.{dialect}.{stage}.{operation}.{texels}.{shape}.{offsets}"),
        };
        if self.shape.is_cube() || self.operation == Operation::Load {
            return name;
        }
        format!("{name}.{}", ["repeat", "mirror", "clamp", "border", "mirror-once"][self.address as usize])
    }
}
