//! Measures the suite. Each opcode, image operand and decoration is replaced in turn by a plausible wrong one, as by a
//! compiler with that one fault, and some test must fail.

mod change;
mod item;
mod table;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use change::Change;
use item::Item;

use crate::device::REFERENCE;
use crate::module::Module;
use crate::runner::Baseline;
use crate::session::tools::{self, ToolError};
use crate::{Case, Problem, Session, SessionOptions};

/// The tests of one group that a fault gets. Looking at fewer tests can only lower the score.
const TRIES: usize = 6;
/// Of the tests that are optimized, or that differ only in their data, the sweep takes one in this many.
const STRIDE: usize = 13;
const REPETITIVE: [&str; 4] = ["gather.", "sample.", "load.", "layout."];

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/conformance.md");

struct Fault {
    item: Item,
    change: Change,
    /// By group of tests.
    tries: HashMap<String, usize>,
    /// How often a test was given a valid module with it.
    runs: usize,
    is_noticed: bool,
}

struct Sweep {
    /// Stops each test before the device.
    compiler: Session,
    /// What the modules of a test have, by its name.
    items: HashMap<String, HashSet<Item>>,
}

/// The first two parts of a test's name, apart from its language.
fn group(case: &Case) -> String {
    case.name().split('.').filter(|part| !part.ends_with("lsl")).take(2).collect()
}

/// `SHADERPROOF_SWEEP_TESTS` keeps only the tests whose names hold one of its words.
fn cases() -> Vec<Case> {
    let filter = std::env::var("SHADERPROOF_SWEEP_TESTS").unwrap_or_default();
    let mut cases = super::cases();
    cases.retain(|case| filter.split(' ').any(|word| case.name().contains(word)));
    let is_repetitive = |case: &Case| match case.name() {
        // Some opcodes come only from the optimizer.
        name if name.starts_with("language.variable.") => false,
        name => name.ends_with(".optimized") || REPETITIVE.iter().any(|it| name.starts_with(it)),
    };
    let (repetitive, others): (Vec<_>, Vec<_>) = cases.into_iter().partition(is_repetitive);
    others.into_iter().chain(repetitive.into_iter().step_by(STRIDE)).collect()
}

impl Fault {
    /// `SHADERPROOF_SWEEP_ITEMS` keeps only the items that it names.
    fn all() -> Vec<Fault> {
        let fault = |(item, change)| Fault { item, change, tries: HashMap::new(), runs: 0, is_noticed: false };
        let wanted = std::env::var("SHADERPROOF_SWEEP_ITEMS").ok();
        let is_wanted = |item: Item| wanted.as_ref().is_none_or(|names| names.split(' ').any(|it| it == item.name()));
        table::rows().filter(|row| is_wanted(row.0)).map(fault).collect()
    }

    /// Whether the manual's table of faults that go unnoticed has it.
    fn is_listed(&self) -> bool {
        let manual = std::fs::read_to_string(MANUAL).unwrap();
        let section = manual.split("### The sweep").nth(1).and_then(|rest| rest.split("\n#").next());
        let cells = section.expect("the manual has the section").lines().filter_map(|line| line.split('|').nth(1));
        cells.flat_map(|cell| cell.split('`')).any(|word| word == self.item.name())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.item.name(), self.change.describe())
    }
}

impl Sweep {
    /// The value is all that the modules have. The reference device goes first, since no module crashes or hangs it.
    fn run(faults: &mut [Fault], with_driver: bool) -> HashSet<Item> {
        let options = SessionOptions { spirv_val: false, ..SessionOptions::default() };
        let (mut sweep, cases) = (Sweep { compiler: Session::new(&options).unwrap(), items: HashMap::new() }, cases());
        sweep.compiler.set_gate(|| Err(Problem::skip("only its modules are wanted")));
        for options in std::iter::once(options.clone().with_device(REFERENCE)).chain(with_driver.then_some(options)) {
            let mut device = Session::new(&options).unwrap();
            let baseline = Baseline::load(Some(device.device()), &[]).unwrap();
            faults.iter_mut().for_each(|fault| fault.tries.clear());
            for case in cases.iter().filter(|case| baseline.expects_a_pass(case.name())) {
                sweep.visit(case, &mut device, faults);
            }
        }
        sweep.items.into_values().flatten().collect()
    }

    fn modules(&mut self, case: &Case) -> Vec<Module> {
        let modules = Rc::new(RefCell::new(Vec::new()));
        let found = modules.clone();
        self.compiler.set_module_hook(move |words| found.borrow_mut().push(Module::read(words).unwrap()));
        _ = case.run(&mut self.compiler);
        modules.take()
    }

    fn visit(&mut self, case: &Case, device: &mut Session, faults: &mut [Fault]) {
        let (group, known) = (group(case), self.items.get(case.name()));
        let is_open = |fault: &Fault| !fault.is_noticed && fault.tries.get(&group) != Some(&TRIES);
        if !faults.iter().any(|fault| is_open(fault) && known.is_none_or(|items| items.contains(&fault.item))) {
            return;
        }
        let modules = self.modules(case);
        let items = (self.items.entry(case.name().to_owned()))
            .or_insert_with(|| modules.iter().flat_map(Item::all_in).collect());
        for fault in faults.iter_mut().filter(|fault| is_open(fault) && items.contains(&fault.item)) {
            let changed: Vec<_> = modules.iter().filter_map(|module| fault.change.plant(fault.item, module)).collect();
            *fault.tries.entry(group.clone()).or_default() += usize::from(!changed.is_empty());
            if changed.is_empty() || !changed.iter().all(|words| is_valid(words)) {
                continue;
            }
            fault.is_noticed = notices(device, case, fault);
            fault.runs += 1;
            if fault.is_noticed {
                println!("{fault}: fails {}", case.name());
            }
        }
    }
}

/// A fault that the validator finds says nothing about the suite.
fn is_valid(words: &[u32]) -> bool {
    match tools::validate(words, &[tools::FREE_OFFSETS]) {
        Err(ToolError::Missing(cause)) => panic!("{cause}"),
        outcome => outcome.is_ok(),
    }
}

/// Whether a test fails with the fault, and passes without it.
fn notices(device: &mut Session, case: &Case, &Fault { item, change, .. }: &Fault) -> bool {
    device.set_module_hook(move |words| {
        if let Some(changed) = change.plant(item, &Module::read(words).unwrap()) {
            *words = changed;
        }
    });
    let fails = !matches!(case.run(device), Ok(()) | Err(Problem::Skip(_)));
    device.set_module_hook(|_| {});
    fails && case.run(device).is_ok()
}

fn names<'a>(faults: impl Iterator<Item = &'a Fault>) -> Vec<String> {
    faults.map(|fault| fault.item.name()).collect()
}

/// A wrong module may crash a driver, and with it all tests of this process. What the manual lists is left out, since
/// each such fault runs on many tests.
#[test]
fn the_reference_device_alone_catches_most_faults() {
    /// Those of rays, of the stages that it lacks and of descriptor heaps, and `NoContraction`.
    const NEED_A_DRIVER: usize = 35;
    let mut faults = Fault::all();
    faults.retain(|fault| !fault.is_listed());
    Sweep::run(&mut faults, false);
    let unnoticed = names(faults.iter().filter(|fault| !fault.is_noticed));
    assert!(unnoticed.len() <= NEED_A_DRIVER, "{}: {unnoticed:?}", unnoticed.len());
}

#[test]
#[ignore = "it takes longer, and gives a driver wrong modules"]
fn the_whole_sweep() {
    let mut faults = Fault::all();
    let met = Sweep::run(&mut faults, true);
    for fault in faults.iter().filter(|fault| !fault.is_noticed) {
        let reason = if met.contains(&fault.item) { format!("in {} runs", fault.runs) } else { "in no module".into() };
        println!("{fault}: UNNOTICED, {reason}");
    }
    let noticed = faults.iter().filter(|fault| fault.is_noticed).count();
    println!("The suite notices {noticed} of {} faults.", faults.len());
    let lacks_a_row = |item: &&Item| !table::is_exempt(**item) && table::rows().all(|row| row.0 != **item);
    let without_a_row: Vec<_> = met.iter().filter(lacks_a_row).map(|item| item.name()).collect();
    assert_eq!(without_a_row, [""; 0], "the table must have all that the modules have");
    let misplaced = faults.iter().filter(|fault| fault.is_listed() == fault.is_noticed);
    assert_eq!(names(misplaced), [""; 0], "the manual must list just the faults that go unnoticed");
    assert!(100 * noticed >= 95 * faults.len());
}
