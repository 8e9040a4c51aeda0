//! Builds a test that evaluates expressions twice: on values from a buffer, and on the same values as constants.

use ash::vk::DescriptorType;

use super::domain::Domain;
use super::{Random, Variant};
use crate::program::{Access, Block, Data, Expr, Kind, Program, Type};
use crate::test::{Check, Pipeline, Probe, Resource, Rule, Scalar, Test, Value};

/// A type, and its scalars.
pub(super) type Operand = (Type, Vec<Value>);

/// Gives the results for some operands, and may add statements before them.
pub(super) type Compute<'a> = &'a dyn Fn(&mut Block, &[Expr]) -> Vec<Expr>;

/// How often operands are drawn before a model that has no result for any counts as a mistake.
const DRAWS: usize = 1000;

/// A buffer of one type of number. Its binding is its place among the others.
struct Numbers {
    scalar: Scalar,
    access: Access,
    bytes: Vec<u8>,
    probes: Vec<Probe>,
}

impl Numbers {
    fn name(&self) -> String {
        let role = if self.access == Access::Read { "inputs" } else { "outputs" };
        format!("{role}_{}", Kind::from(self.scalar).name())
    }
}

/// A compute shader of one invocation, with its buffers.
pub(super) struct Evaluations {
    variant: Variant,
    pub program: Program,
    buffers: Vec<Numbers>,
}

impl Evaluations {
    pub fn new(variant: Variant) -> Evaluations {
        Evaluations { variant, program: Program::compute([1; 3]), buffers: Vec::new() }
    }

    /// Draws operands until the program model gives the results for them.
    pub fn draw(&mut self, domains: &[(Type, Domain)], compute: Compute, random: &mut Random) {
        for _ in 0..DRAWS {
            let operand = |(ty, domain): &(Type, Domain)| {
                (ty.clone(), (0..ty.components()).map(|_| domain.draw(ty.kind().stored(), random)).collect())
            };
            let operands: Vec<Operand> = domains.iter().map(operand).collect();
            let mut block = Block::default();
            let names = self.declare(&mut block, &operands, true);
            let results = compute(&mut block, &names);
            if let Ok(rules) = results.iter().map(|result| block.allowed(result)).collect::<Result<Vec<_>, _>>() {
                return self.add(&operands, compute, &rules.concat());
            }
        }
        panic!("the model has no result for any operands");
    }

    /// There is a rule for each scalar of the results.
    pub fn add(&mut self, operands: &[Operand], compute: Compute, rules: &[Rule]) {
        let shown = |(_, values): &Operand| values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        let shown = operands.iter().map(shown).collect::<Vec<_>>().join(", ");
        for (are_constant, origin) in [(false, "run-time values"), (true, "constants")] {
            let (mut block, mut rules) = (Block::default(), rules.iter());
            let names = self.declare(&mut block, operands, are_constant);
            for (index, result) in compute(&mut block, &names).into_iter().enumerate() {
                let text = result.text(self.variant.language);
                for (component, scalar) in block.local(&format!("r{index}"), result).scalars().iter().enumerate() {
                    let label = format!("scalar {component} of {text}, for the {origin} {shown}");
                    self.check(&mut block, scalar, rules.next().expect("there is a rule for each scalar"), label);
                }
            }
            self.program.main.scope(|scope| *scope = block);
        }
    }

    /// The operands as locals, from `a` on.
    fn declare(&mut self, block: &mut Block, operands: &[Operand], are_constant: bool) -> Vec<Expr> {
        let declare = |(name, (ty, values)): (char, &Operand)| match are_constant {
            true => {
                let mut values = values.iter();
                let data = Data::build(ty, &mut |_| Data::Scalar(*values.next().expect("there is a value")));
                block.constant(&name.to_string(), Expr::from_data(ty, &data))
            }
            false => {
                let parts: Vec<_> = values.iter().map(|&value| self.input(ty.kind(), value)).collect();
                block.local(&name.to_string(), Expr::construct(ty, parts))
            }
        };
        ('a'..).zip(operands).map(declare).collect()
    }

    /// A value that only the device knows.
    pub fn input(&mut self, kind: Kind, value: Value) -> Expr {
        let (element, _) = self.append(kind.stored(), Access::Read, value);
        if kind == Kind::Bool { element.differs(0u32) } else { element }
    }

    /// Stores a scalar, which must then follow a rule.
    pub fn check(&mut self, block: &mut Block, scalar: &Expr, rule: &Rule, label: String) {
        let (kind, stored) = (scalar.ty.kind(), scalar.ty.kind().stored());
        let (element, buffer) = self.append(stored, Access::ReadWrite, stored.decode(0x5a5a_5a5a_5a5a_5a5a));
        buffer.probes.push(Probe::new(buffer.bytes.len() - stored.size(), stored, rule.clone()).with_label(label));
        block.assign(element, if kind == Kind::Bool { scalar.choose(1u32, 0u32) } else { scalar.clone() });
    }

    fn append(&mut self, scalar: Scalar, access: Access, value: Value) -> (Expr, &mut Numbers) {
        let found = self.buffers.iter().position(|it| (it.scalar, it.access) == (scalar, access));
        let binding = found.unwrap_or_else(|| {
            self.buffers.push(Numbers { scalar, access, bytes: Vec::new(), probes: Vec::new() });
            self.buffers.len() - 1
        });
        let buffer = &mut self.buffers[binding];
        let offset = buffer.bytes.len();
        scalar.write(&mut buffer.bytes, offset, value);
        let variable = Expr::buffer(&buffer.name(), &Type::scalar(scalar), binding as u32, access);
        (variable.at((offset / scalar.size()) as u32), buffer)
    }

    pub fn finish(self) -> Test {
        let mut test = Test::default();
        let (mut pipeline, mut checks) =
            (Pipeline::compute(test.add_shader(self.variant.shader(&self.program))), Vec::new());
        for (binding, mut buffer) in (0..).zip(self.buffers) {
            buffer.bytes.resize(buffer.bytes.len().next_multiple_of(4), 0);
            let resource = test.add_resource(Resource::buffer(buffer.name(), &buffer.bytes));
            pipeline = pipeline.bind(0, binding, DescriptorType::STORAGE_BUFFER, resource);
            checks.extend((buffer.access != Access::Read).then_some((resource, Check::Values(buffer.probes))));
        }
        test.dispatch(pipeline, [1; 3]);
        checks.into_iter().for_each(|(resource, check)| test.expect(resource, check));
        test
    }
}

/// One evaluation for each list of operands.
pub(super) fn test(
    variant: Variant,
    random: &mut Random,
    rounds: impl IntoIterator<Item = Vec<(Type, Domain)>>,
    compute: Compute,
) -> Test {
    let mut evaluations = Evaluations::new(variant);
    rounds.into_iter().for_each(|domains| evaluations.draw(&domains, compute, random));
    evaluations.finish()
}

/// Runs one workgroup with words at binding 0, and checks the words that it leaves at binding 1.
pub(super) fn word_test(variant: Variant, program: &Program, inputs: &[u32], outputs: Vec<(u32, String)>) -> Test {
    let mut test = Test::default();
    let shader = test.add_shader(variant.shader(program));
    let inputs = test.add_resource(Resource::buffer("inputs", inputs));
    let results = test.add_resource(Resource::buffer("outputs", &vec![0x5a5a_5a5a_u32; outputs.len()]));
    let storage = DescriptorType::STORAGE_BUFFER;
    test.dispatch(Pipeline::compute(shader).bind(0, 0, storage, inputs).bind(0, 1, storage, results), [1; 3]);
    let probe = |(index, (word, label))| Probe::new(4 * index, Scalar::U32, Rule::equal(word)).with_label(label);
    test.expect(results, Check::Values(outputs.into_iter().enumerate().map(probe).collect()));
    test
}

/// The variables of a [`word_test`].
pub(super) fn word_buffers() -> [Expr; 2] {
    [Expr::buffer("inputs", &Type::UINT, 0, Access::Read), Expr::buffer("outputs", &Type::UINT, 1, Access::Write)]
}
