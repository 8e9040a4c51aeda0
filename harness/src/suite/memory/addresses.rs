//! Loads and stores through device addresses.

use ash::vk::DescriptorType;

use super::FAMILY;
use crate::Case;
use crate::program::address::Pointee;
use crate::program::{Access, Block, Direction, Expr, Kind, Program, Type, Variable};
use crate::suite::cells::{addresses, bytes_of};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Check, Command, Resource, ResourceId, Scalar, Test, Value};

const ROWS: usize = 32;

/// How a shader comes from an address and an index to the memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Way {
    /// It adds bytes to a 64-bit number.
    Pointer,
    /// GLSL's sum of a reference and a count.
    Arithmetic,
    /// HLSL's `vk::RawBufferLoad` and `vk::RawBufferStore`.
    Raw,
}

pub fn cases(variant: Variant) -> Vec<Case> {
    let scalars = operands::kinds(variant.language).filter(|&kind| kind != Kind::Bool).map(Kind::stored);
    let case = |scalar: Scalar| {
        let name = format!("address.{scalar:?}").to_lowercase();
        variant.case(FAMILY, &name, move |variant, random| typed(scalar, variant, random))
    };
    let others = [variant.case(FAMILY, "address.list", list), variant.case(FAMILY, "address.alias", alias)];
    scalars.map(case).chain(others).collect()
}

fn dispatch(test: &mut Test, table: Table, program: &Program, variant: Variant, roots: &[ResourceId]) {
    let roots = binding(FREE_BINDING, DescriptorType::STORAGE_BUFFER, addresses(test, "roots", roots));
    table.dispatch(test, variant.shader(program), 1, [roots]);
}

fn roots(address: &Type) -> Expr {
    Expr::buffer("roots", address, FREE_BINDING, Access::Read)
}

/// One value for each invocation. They are `stride` numbers apart.
struct Column {
    pointee: Pointee,
    stride: usize,
    way: Way,
}

impl Column {
    /// Gives the old value.
    fn replace(&self, block: &mut Block, base: &Expr, row: &Expr, size: usize, new: &Expr) -> Expr {
        let address = base + (row * (self.stride * size) as u32).to(Scalar::U64);
        if self.way == Way::Raw {
            let old = block.local("old", self.pointee.raw_load(&address));
            block.run(self.pointee.raw_store(&address, new));
            return old;
        }
        let place = if self.way == Way::Pointer { self.pointee.at(&address) } else { self.pointee.beyond(base, row) };
        let old = block.local("old", &place);
        block.assign(place, new);
        old
    }
}

/// Each column has a buffer. A store must leave the gap after a vector of three alone.
fn typed(scalar: Scalar, variant: Variant, random: &mut Random) -> Test {
    let ((mut table, mut program), mut test) = (Table::compute(1, ROWS as u32), Test::default());
    let record =
        Type::structure("Record", [("pair", Type::vector(scalar, 2)), ("more", Type::scalar(scalar).array(2))]);
    let shapes = [(Type::scalar(scalar), 1), (Type::vector(scalar, 3), 4), (record, 4)];
    let ways = [Way::Pointer, variant.language.pick(Way::Arithmetic, Way::Raw)];
    let mut ends = Vec::new();
    for (way, (ty, stride)) in ways.into_iter().flat_map(|way| shapes.clone().map(|shape| (way, shape))) {
        let column = Column { pointee: Pointee::new(&ty, stride * scalar.size()), stride, way };
        let [first, mut last] =
            [(); 2].map(|()| Vec::from_iter((0..ROWS * stride).map(|_| operands::any(scalar.into(), random))));
        (0..last.len()).filter(|at| at % stride >= ty.components()).for_each(|gap| last[gap] = first[gap]);
        let part = |values: &[Value], row: usize| values[row * stride..][..ty.components()].to_vec();
        let label = format!("{way:?} to {} numbers", ty.components());
        program.main.scope(|block| {
            let new = block.local("fresh", table.input(&ty, |row| part(&last, row)));
            let base = roots(&Type::scalar(Scalar::U64)).at(ends.len() as u32);
            let old = column.replace(block, &base, &table.row, scalar.size(), &new);
            table.check(block, &label, old, |row| Expected::values(part(&first, row)));
        });
        let resource = Resource::buffer(format!("column{}", ends.len()), &bytes_of(scalar, first));
        ends.push((test.add_resource(resource), Check::equal(scalar, last)));
    }
    dispatch(&mut test, table, &program, variant, &Vec::from_iter(ends.iter().map(|end| end.0)));
    ends.into_iter().for_each(|(resource, check)| test.expect(resource, check));
    test
}

/// Each invocation follows a chain of buffers for its own number of steps. GLSL holds the addresses as pairs of words.
fn list(variant: Variant, random: &mut Random) -> Test {
    const NODES: usize = 7;
    let ((mut table, mut program), mut test) = (Table::compute(1, ROWS as u32), Test::default());
    let address = variant.language.pick(Type::vector(Scalar::U32, 2), Type::scalar(Scalar::U64));
    let node = Pointee::new(&Type::structure("Node", [("next", address.clone()), ("word", Type::UINT)]), 8);
    let node = Pointee { access: Access::Read, ..node };
    let words = [(); NODES].map(|()| random.bits() as u32);
    let mut add = |at: usize| test.add_resource(Resource::buffer(format!("node{at}"), &[0, 0, words[at], 0]));
    let nodes: Vec<_> = (0..NODES).map(&mut add).collect();
    let link = |at: usize| Command::WriteAddress { of: nodes[(at + 3) % NODES], to: nodes[at], offset: 0 };
    test.commands.extend((0..NODES).map(link));

    let at = program.main.local("at", roots(&address).at(&table.row % NODES as u32));
    let hash = program.main.local("hash", 0u32);
    program.main.repeat("hop", &table.row / 4u32, |block, _| {
        block.assign(&hash, &hash * 31u32 + node.at(&at).member("word"));
        block.assign(&at, node.at(&at).member("next"));
    });
    table.check(&mut program.main, "the hash of the path", hash, |row| {
        let path = (0..row / 4).map(|hop| words[(row + 3 * hop) % NODES]);
        Expected::value(path.fold(0u32, |hash, word| hash.wrapping_mul(31).wrapping_add(word)))
    });
    dispatch(&mut test, table, &program, variant, &nodes);
    test
}

/// Two addresses are equal in some invocations, where a store through one must be seen through the other.
fn alias(variant: Variant, random: &mut Random) -> Test {
    let ((mut table, mut program), mut test) = (Table::compute(1, ROWS as u32), Test::default());
    let (wide, word) = (Type::scalar(Scalar::U64), Pointee::new(&Type::UINT, 4));
    let parameters = ["one", "other"].map(|name| Variable::parameter(name, wide.clone(), Direction::In));
    let function = program.function("interleave", Type::UINT, parameters, |block, [one, other]| {
        block.assign(word.at(&one), 1u32);
        block.assign(word.at(&other), 2u32);
        let between = block.local("between", word.at(&one));
        block.assign(word.at(&other), 30u32);
        block.returns(between + word.at(&one) * 10u32);
    });
    let gaps: Vec<_> = (0..ROWS).map(|_| random.pick(&[0, 4])).collect();
    let one = program.main.local("first", roots(&wide).at(0) + (&table.row * 8u32).to(Scalar::U64));
    let call = Expr::call(&function, [one.clone(), one + table.numbers(|row| gaps[row]).to(Scalar::U64)]);
    table.check(&mut program.main, "the loads", call, |row| Expected::value(if gaps[row] == 0 { 302 } else { 11 }));
    let pairs = test.add_resource(Resource::buffer("pairs", &[0u32; 2 * ROWS]));
    dispatch(&mut test, table, &program, variant, &[pairs]);
    test.expect(
        pairs,
        Check::equal(Scalar::U32, gaps.iter().flat_map(|&gap| if gap == 0 { [30, 0] } else { [1, 30] })),
    );
    test
}
