use std::time::{Duration, Instant};

use super::generate;
use super::ingredients::ingredients;
use super::reduce::Reducer;
use super::trial::{Subject, Trial};
use crate::program::shrink::PASSES;
use crate::program::{Language, Undefined};
use crate::suite::random::Random;
use crate::{Session, SessionOptions};

fn reference() -> Session {
    Session::new(&SessionOptions { spirv_val: false, ..SessionOptions::new().with_device("reference") }).unwrap()
}

#[test]
fn the_generator_avoids_undefined_behaviour_by_itself() {
    let mut too_long = 0;
    for (seed, language) in (0..300).zip(Language::ALL.into_iter().cycle()) {
        let (program, world) = generate::attempt(&mut Random::new(&seed.to_string()), language);
        match world.evaluate(&program) {
            Ok(_) => {}
            Err(Undefined("a loop does not end")) => too_long += 1,
            Err(cause) => panic!("{cause} in\n{}", program.text(language)),
        }
    }
    assert!(too_long < 10, "{too_long} programs are too long");
}

#[test]
fn programs_hold_every_kind_of_thing() {
    let text: String =
        (0..100).map(|seed| generate::generate(&seed.to_string(), Language::Glsl).0.text(Language::Glsl)).collect();
    let words = "int8_t uint16_t int64_t float16_t double bvec mat struct switch while do continue inout shared constant_id subgroup textureGatherOffset texelFetch";
    let missing: Vec<_> = words.split(' ').filter(|word| !text.contains(word)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn every_edit_leaves_a_program_that_compiles() {
    let session = reference();
    for (seed, language) in (0..12).zip(Language::ALL.into_iter().cycle()) {
        let (mut program, world) = generate::generate(&format!("edits {seed}"), language);
        let mut random = Random::new("edits");
        for pass in PASSES.into_iter().rev().cycle().take(3 * PASSES.len()) {
            let edits = pass(&mut program);
            let mut applied =
                (0..edits.len().min(20)).filter_map(|_| edits[random.index(edits.len())].apply(&program, &world));
            let Some(edited) = applied.find(|it| !it.functions.is_empty() && world.evaluate(it).is_ok()) else {
                continue;
            };
            if let Err(problem) = session.compile(&edited.shader(language, false)) {
                panic!("{problem}\n{}", edited.text(language));
            }
            program = edited;
        }
    }
}

#[test]
fn a_wrong_shift_is_found_and_reduced_to_one_statement() {
    let mut session = reference();
    session.set_module_hook(|words| {
        let mut at = 5;
        while at < words.len() {
            if words[at] & 0xffff == spirv::Op::ShiftRightArithmetic as u32 {
                words[at] = words[at] & !0xffff | spirv::Op::ShiftRightLogical as u32;
            }
            at += words[at] as usize >> 16;
        }
    });
    let session = std::cell::RefCell::new(session);
    let fails = |trials: &[Trial]| trials.iter().position(|trial| trial.case().run(&mut session.borrow_mut()).is_err());
    for subject in Subject::all(&[], true) {
        let mut trials = (0..200).map(|number| Trial { subject: &subject, seed: 0, number, edits: Vec::new() });
        let trial =
            trials.find(|trial| fails(std::slice::from_ref(trial)).is_some()).expect("some program shows the fault");
        let reduced = Reducer::new(trial, 1, &fails, Instant::now() + Duration::from_secs(3600)).run();
        let program = Trial::parse(&reduced.full_name(), std::slice::from_ref(&subject)).unwrap().program().0;
        let text = program.text(subject.language);
        assert!(text.len() < 600, "{text}");
        assert!(ingredients(&program).iter().any(|it| it.starts_with("ShiftRight i")), "{text}");
    }
}
