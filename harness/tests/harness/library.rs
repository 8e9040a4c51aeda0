//! Each part of the public API, as another crate uses it.

use std::time::Duration;

use shaderproof_harness::{Binding, Case, Error, Filter, Pipeline, Session, SessionOptions, Shader, Test, Tolerance};

use crate::support::{Folder, passing};

fn session() -> Session {
    let options = SessionOptions::new().with_device("0").with_validation(true).with_timeout(Duration::from_secs(100));
    Session::open(&options).unwrap()
}

#[test]
fn a_compute_shader_gets_its_flags_includes_and_constants() {
    let folder = Folder::with(&[("scale.hlsli", "int scale(int value) { return value * FACTOR; }".to_owned())]);
    let shader = Shader::hlsl(
        "#include \"scale.hlsli\"
        struct Pushed { int value; };
        [[vk::push_constant]] Pushed pushed;
        [[vk::constant_id(4)]] const int special = 0;
        [[vk::binding(1)]] cbuffer Constants { int constant; };
        [[vk::binding(0, 1)]] RWStructuredBuffer<int> sums;
        [numthreads(1, 1, 1)] void add() { sums[0] += WaveActiveSum(scale(pushed.value + special + constant)); }",
    );
    let shader = shader.with_entry_point("add").with_flags(["-DFACTOR=-2"]).with_include_folder(folder.path(""));
    let mut test = Test::new();
    let (pushed, constants) = (test.buffer("pushed", &[1]), test.buffer("constants", &[20, 0, 0, 0]));
    let sums = test.buffer("sums", &[0, 7]);
    let pipeline = Pipeline::new(shader.with_target_env("vulkan1.1"))
        .with_push_constants(pushed)
        .specialize(4, 300)
        .bind(0, 1, Binding::uniform(constants))
        .bind(1, 0, Binding::storage(sums));
    test.dispatch(&pipeline, [1, 1, 1]);
    test.expect(sums, &[-642]);
    test.dispatch(&pipeline, [1, 1, 1]);
    assert_eq!(session().run(&test).unwrap().numbers::<i32>(sums), [-1284, 7]);
}

#[test]
fn a_fragment_shader_reads_and_draws_images() {
    let shader = Shader::glsl(
        "#version 450
        layout(binding = 0) uniform sampler2D blended;
        layout(binding = 1) uniform texture2D plain;
        layout(binding = 2) uniform sampler nearest;
        layout(binding = 3, r32ui) readonly uniform uimage2D stored;
        layout(location = 0) out vec2 sampled;
        layout(location = 1) out uint loaded;
        void main() {
            sampled = vec2(texture(blended, vec2(0.5)).x, texture(sampler2D(plain, nearest), vec2(1.25)).x);
            loaded = imageLoad(stored, ivec2(gl_FragCoord)).x + 1;
        }",
    );
    let mut test = Test::new();
    let ramp = test.image("ramp", "R8_UNORM", [2, 1], &[0u8, 204]);
    let stored = test.image("stored", "R32_UINT", [1, 2], &[10u32, 20]);
    let sampled = test.image::<f32>("sampled", "R32G32_SFLOAT", [1, 2], &[]);
    let loaded = test.image::<u32>("loaded", "R32_UINT", [1, 2], &[]);
    let pipeline = Pipeline::new(shader)
        .bind(0, 0, Binding::combined(ramp, Filter::Linear))
        .bind(0, 1, Binding::texture(ramp))
        .bind(0, 2, Binding::sampler(Filter::Nearest))
        .bind(0, 3, Binding::storage(stored));
    test.draw_full_screen(&pipeline, &[sampled, loaded]);
    test.expect_near(sampled, &[0.4f32, 0.8, 0.4, 0.8], Tolerance::absolute(0.01));
    test.expect(loaded, &[11u32, 21]);
    session().check(&test).unwrap();
}

#[test]
fn a_script_is_continued_with_a_ready_module() {
    let text = "#version 450\nlayout(binding = 0) buffer Data { int data[]; };\nvoid main() { data[1] = -data[0]; }";
    let options = shaderproof::Options::from_glslang_flags(&["-V"]).unwrap();
    let artifact = shaderproof::compile(shaderproof::Source::new("negate.comp", text), &options).unwrap();
    let mut test = Test::from_amber(&passing()).unwrap();
    let data = test.resource("data").unwrap();
    test.dispatch(&Pipeline::new(Shader::spirv(artifact.words())).bind(0, 0, Binding::storage(data)), [1, 1, 1]);
    assert_eq!(session().run(&test).unwrap().numbers::<i32>(data), [7, -7, 0, 0]);
    assert!(Test::from_amber("\nBUFER").unwrap_err().to_string().starts_with("line 2: unknown command"));
}

#[test]
fn wrong_values_and_mistakes_fail_and_missing_features_skip() {
    let mut session = session();
    let mut error_of = |describe: fn(&mut Test)| {
        let mut test = Test::new();
        describe(&mut test);
        session.check(&test).unwrap_err()
    };
    let wrong = error_of(|test| {
        let numbers = test.buffer("numbers", &[1.0f32, 2.0f32.next_up().next_up()]);
        test.expect_near(numbers, &[1.0f32.next_up(), 2.0], Tolerance::ulps(1));
    });
    assert!(!wrong.is_skip() && format!("{wrong:?}").contains("1 of 2 values differ\n"), "{wrong}");
    let mistakes = [
        (error_of(|test| _ = test.image::<u8>("i", "RGBA8", [1, 1], &[])), "unknown format 'RGBA8'"),
        (error_of(|test| _ = test.image("i", "R8_UNORM", [2, 1], &[1, 2])), "has 2 bytes, but is given 8"),
        (error_of(|test| test.draw_full_screen(&Pipeline::new(Shader::glsl("")), &[])), "needs an image"),
        (error_of(|test| test.dispatch(&Pipeline::new(Shader::glsl("").with_target_env("gl")), [1; 3])), "'gl' is no"),
        (error_of(|test| test.require_feature("telepathy")), "no known feature"),
    ];
    mistakes
        .iter()
        .for_each(|(error, cause)| assert!(!error.is_skip() && error.to_string().contains(cause), "{error}"));

    let mut test = Test::new();
    test.require_feature("protectedMemory");
    assert_eq!(session.check(&test).is_err_and(|error| error.is_skip()), !session.has_feature("protectedMemory"));
    assert!(session.limit("maxComputeWorkGroupSize[0]") >= Some(128) && !session.device_name().is_empty());
}

#[test]
fn cases_are_named_and_the_types_cross_threads() {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Case, Error, Pipeline, SessionOptions, Test)>();
    assert_eq!(Case::scripts(["examples/scripts"]).unwrap()[0].name(), "examples/scripts/gather.amber");
    assert!(Case::scripts(["nowhere"]).unwrap_err().to_string().starts_with("cannot read nowhere"));
    assert!(Case::conformance().iter().any(|case| case.name().starts_with("gather.")));
}
