//! The reference device's checks. Each faulty shader has a sound twin, since a false alarm is as bad as a miss.

use shaderproof_harness::{Error, Session, SessionOptions, Test};

/// A compute shader of four invocations. `n[i]` is `i`, and `me` is the invocation's global index.
struct Compute {
    declarations: &'static str,
    qualifier: &'static str,
    script: &'static str,
    width: u32,
    groups: u32,
}

const PLAIN: Compute = Compute { declarations: "", qualifier: "", script: "", width: 4, groups: 1 };
const SHARED: Compute = Compute { declarations: "shared int cells[64];", ..PLAIN };
const COHERENT: Compute = Compute { qualifier: "coherent", ..PLAIN };

fn check(script: &str, options: SessionOptions) -> Result<(), Error> {
    let options = options.with_device("reference").with_instruction_budget(50_000);
    Session::open(&options).unwrap().check(&Test::from_amber(script).unwrap())
}

/// The message must have `words`, and quote every line that ends in `// here`.
#[track_caller]
fn assert_undefined(script: &str, options: SessionOptions, words: &str) {
    let message = check(script, options).expect_err(script).to_string();
    assert!(message.starts_with("undefined behaviour: ") && message.contains(words), "no '{words}' in:\n{message}");
    for (number, line) in (1..).zip(script.lines()).filter(|(_, line)| line.ends_with("// here")) {
        assert!(message.contains(&format!("line {number} of the script: {}", line.trim())), "{message}");
    }
}

impl Compute {
    fn script(&self, body: &str, expected: i32) -> String {
        let Compute { declarations, qualifier, script, width, groups } = self;
        format!(
            "#!amber\n{script}
            SHADER compute shader GLSL TARGET_ENV vulkan1.2
            #version 460
            #extension GL_KHR_shader_subgroup_ballot : require
            #extension GL_KHR_shader_subgroup_shuffle : require
            #extension GL_KHR_memory_scope_semantics : require
            #extension GL_EXT_nonuniform_qualifier : require
            layout(local_size_x = {width}) in;
            layout(binding = 0) {qualifier} buffer Results {{ int r[]; }};
            layout(binding = 1) readonly buffer Numbers {{ int n[]; }};
            layout(binding = 2) readonly buffer Pair {{ int first; int second; }} pair[2];
            {declarations}
            void main() {{
                int me = int(gl_GlobalInvocationID.x);
                {body}
            }}\nEND
            BUFFER r DATA_TYPE int32 SIZE 64 FILL 0
            BUFFER n DATA_TYPE int32 SIZE 64 SERIES_FROM 0 INC_BY 1
            PIPELINE compute pipeline
              ATTACH shader
              BIND BUFFER r AS storage DESCRIPTOR_SET 0 BINDING 0
              BIND BUFFER n AS storage DESCRIPTOR_SET 0 BINDING 1
              BIND BUFFER_ARRAY n n AS storage DESCRIPTOR_SET 0 BINDING 2
            END
            RUN pipeline {groups} 1 1
            EXPECT r IDX 0 EQ {expected}\n"
        )
    }

    /// With the smallest subgroups, and with the largest.
    fn sizes() -> [SessionOptions; 2] {
        [4, 128].map(|size| SessionOptions::new().with_subgroup_size(size))
    }

    #[track_caller]
    fn fails(&self, body: &str, words: &str) {
        for options in Compute::sizes() {
            assert_undefined(&self.script(body, 0), options, words);
        }
    }

    /// `expected` is `r[0]`.
    #[track_caller]
    fn gives(&self, body: &str, expected: i32) {
        for options in Compute::sizes() {
            check(&self.script(body, expected), options).expect(body);
        }
    }
}

#[test]
fn an_undefined_result_is_a_fault_only_when_it_is_used() {
    let results = [
        ("1 << n[32]", "a shift of a 32-bit integer by 32"),
        ("n[5] / n[0]", "a division by zero"),
        ("(n[1] << 31) / -n[1]", "the division of -2147483648 by -1"),
        ("-n[7] % n[3]", "the remainder -7 % 3"),
        ("int(uint(float(-n[2])))", "the conversion of -2.0"),
        ("bitfieldExtract(me, n[30], 3)", "a field of 3 bits at bit 30"),
        ("clamp(me, n[2], n[1])", "a clamp between 2.0 and 1.0"),
        ("int(pow(float(-n[2]), 2.0))", "the power of -2.0 and 2.0"),
        ("subgroupShuffle(me, n[9])", "lane 9 of the subgroup"),
    ];
    for (expression, words) in results {
        let compute = format!("int x = {expression}; // here\n");
        PLAIN.fails(&format!("{compute}r[me] = x + 1; // here"), words);
        PLAIN.fails(&format!("{compute}if (x > 0) r[me] = 1; // here"), "decides a branch");
        PLAIN.fails(&format!("{compute}r[me] = n[x & 1]; // here"), "is used in an address");
        PLAIN.gives(&format!("{compute}r[me] = mix(x + 1, 6, n[1] == 1) + (x & n[0]);"), 6);
    }
}

#[test]
fn unset_memory_is_followed_bit_by_bit() {
    PLAIN.fails("ivec2 v; v.x = 3;\nivec2 copy = v; // here\nr[me] = copy.y; // here", "a read of `v`");
    PLAIN.gives("ivec2 v; v.x = 3; ivec2 copy = v; r[me] = copy.x;", 3);
    PLAIN.gives("int word; word = bitfieldInsert(word, n[5], 8, 4); r[me] = word >> 8 & 15;", 5);
    PLAIN.fails("int word; word = bitfieldInsert(word, n[5], 8, 4); r[me] = word >> 8 & 31;", "`word`");
    let counter = Compute { declarations: "int get(bool set) { int x; if (set) x = 1; return x; }", ..PLAIN };
    counter.fails("r[me] = get(true) + get(false);", "a read of `x`");
    Compute { groups: 2, ..SHARED }
        .fails("if (me < 4) cells[me] = 1; barrier(); r[me] = cells[me & 3];", "workgroup (1, 0, 0)");
    SHARED.fails("atomicAdd(cells[0], 1); barrier(); r[me] = cells[0];", "`cells`");
}

#[test]
fn an_index_must_be_in_bounds_unless_access_is_robust() {
    PLAIN.fails("r[me] = n[64 + me]; // here", "byte 256 is out of bounds of a buffer of 256 bytes");
    PLAIN.fails("r[me] = n[me - 1]; // here", "negative");
    PLAIN.fails("r[me] = pair[n[2]].first; // here", "the index 2, where the length is 2");
    SHARED.fails("cells[61 + me] = 1; // here", "invocation (3, 0, 0)");
    let robust = Compute { script: "DEVICE_FEATURE robustBufferAccess", ..PLAIN };
    robust.gives("r[me] = n[me - 1] + n[64] + 2; r[100 + me] = 1;", 2);
    robust.fails("int a[2] = int[](1, 2);\nr[me] = a[me]; // here", "the index 2");
}

#[test]
fn a_race_names_both_accesses() {
    let wide = Compute { width: 16, ..SHARED };
    wide.fails("cells[me] = me; // here\nr[me] = cells[me & 3]; // here", "no barrier");
    wide.gives("cells[me] = me; barrier(); r[me] = cells[15 - me];", 15);
    wide.fails("cells[me] = me; barrier();\nr[me] = cells[15 - me]; // here\ncells[me] = -1; // here", "no barrier");
    wide.fails(
        "cells[me] = me; subgroupBarrier(); memoryBarrierShared(); if (me == 0) cells[0] = 1; r[me] = cells[0];",
        "race",
    );
    wide.gives("cells[me] = me; subgroupBarrier(); r[me] = cells[me ^ 1];", 1);
    wide.gives("r[0] = 7; cells[0] = 2; r[me + 1] = cells[0];", 7);
    PLAIN.fails("if (me == 0) r[0] = 5; // here\natomicAdd(r[0], 1); // here", "an atomic operation of byte 0 of 'r'");
    let groups = Compute { width: 1, groups: 3, ..COHERENT };
    groups.fails("atomicAdd(r[0], 1); // here\nif (me == 2) r[1] = r[0]; // here", "accessed it atomically");
    groups.fails("atomicAdd(r[0], 1, gl_ScopeWorkgroup, 0, 0); // here", "the scope of one");
}

#[test]
fn a_buffer_needs_coherence_and_a_barrier_of_its_own() {
    let exchange = |barrier| format!("r[4 + me] = me;\n{barrier}\nr[me] = r[7 - me];");
    COHERENT.gives(&exchange("memoryBarrierBuffer(); barrier();"), 3);
    COHERENT.fails(&exchange("barrier();"), "no barrier on that memory");
    PLAIN.fails(&exchange("memoryBarrierBuffer(); barrier();"), "not both coherent");
    let modelled = Compute { declarations: "#pragma use_vulkan_memory_model", ..COHERENT };
    let barrier =
        "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);";
    modelled.gives(&exchange(barrier), 3);
    Compute { qualifier: "", ..modelled }.fails(&exchange(barrier), "not both coherent");
}

#[test]
fn fences_and_atomics_order_workgroups() {
    let last_one_sums = |release, acquire| {
        format!(
            "r[2 + me] = me; {release} if (atomicAdd(r[1], 1) == 3) {{ {acquire} r[0] = r[2] + r[3] + r[4] + r[5]; }}"
        )
    };
    let (groups, fence) = (Compute { width: 1, groups: 4, ..COHERENT }, "memoryBarrierBuffer();");
    groups.gives(&last_one_sums(fence, fence), 6);
    groups.fails(&last_one_sums("", fence), "a data race");
    groups.fails(&last_one_sums(fence, ""), "a data race");
    groups.fails(&last_one_sums("groupMemoryBarrier();", fence), "a data race");
    let lock = "for (bool done = false; !done;) if (atomicCompSwap(r[1], 0, 1) == 0) {
        memoryBarrier(); r[0] += 1; memoryBarrier(); atomicExchange(r[1], 0); done = true; }";
    Compute { width: 8, groups: 2, ..COHERENT }.gives(lock, 16);
}

#[test]
fn all_invocations_must_reach_the_same_barrier() {
    let wide = Compute { width: 8, declarations: "void wait() { barrier(); }", ..PLAIN };
    wide.fails("if (me >= n[4]) return;\nbarrier(); // here", "invocation (4, 0, 0)");
    wide.fails("if (me < n[4]) wait(); else wait();", "a barrier is in divergent control flow");
    wide.fails("for (int i = 0; i < me / 4 + 1; i++)\nbarrier(); // here", "a barrier");
    wide.gives("for (int i = 0; i < n[3]; i++) { if (me == i) r[me] += 2; wait(); }", 2);
}

#[test]
fn lanes_come_together_after_a_branch() {
    PLAIN.gives("int sum = 0; for (int i = 0; i < 4; i++) { if (i == me) continue; sum += int(subgroupBallot(true).x); } r[me] = sum;", 13 + 11 + 7);
    PLAIN.gives("switch (me) { case 1: r[me] = 1; case 0: r[me] = int(subgroupBallot(true).x); } r[me] += int(subgroupBallot(true).x);", 3 + 15);
}

#[test]
fn a_divergent_descriptor_must_be_marked() {
    PLAIN.fails("r[me] = pair[me & 1].second; // here", "the elements 0 and 1");
    PLAIN.gives("r[me] = pair[nonuniformEXT(me & 1)].second;", 1);
    Compute { groups: 2, ..PLAIN }.gives("r[me] = pair[gl_WorkGroupID.x].second;", 1);
}

#[test]
fn an_endless_loop_is_named_and_not_the_one_inside_it() {
    PLAIN.fails("while (n[1] == 1) { // here\nfor (int i = 0; i < 9; i++) r[me]++;\n}", "budget of 50000 instructions");
    Compute { width: 8, ..COHERENT }.gives("if (me == 7) atomicExchange(r[0], 4); else if (me == 0 && gl_SubgroupSize == 4) while (atomicOr(r[0], 0) == 0);", 4);
}

/// Draws a rectangle three pixels wide, whose second quad has helpers.
fn fragment(body: &str, expected: &str) -> String {
    format!(
        "#!amber
        SHADER vertex corners PASSTHROUGH
        SHADER fragment shader GLSL
        #version 460
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) out vec2 color;
        layout(binding = 0) uniform sampler2D image;
        layout(binding = 1) readonly buffer Numbers {{ float n[]; }};
        void main() {{
            float x = gl_FragCoord.x;
            {body}
        }}\nEND
        BUFFER target FORMAT R32_SFLOAT
        BUFFER n DATA_TYPE float DATA 5 6 7 END
        IMAGE image FORMAT R32_SFLOAT DIM_2D WIDTH 1 HEIGHT 1 FILL 9
        SAMPLER sampler
        PIPELINE graphics pipeline
          ATTACH corners
          ATTACH shader
          FRAMEBUFFER_SIZE 3 1
          BIND BUFFER target AS color LOCATION 0
          BIND BUFFER image AS combined_image_sampler SAMPLER sampler DESCRIPTOR_SET 0 BINDING 0
          BIND BUFFER n AS storage DESCRIPTOR_SET 0 BINDING 1
        END
        RUN pipeline DRAW_RECT POS 0 0 SIZE 3 1
        EXPECT target IDX 0 EQ {expected}\n"
    )
}

#[test]
fn a_derivative_needs_its_whole_quad() {
    let fails = |body, words| assert_undefined(&fragment(body, "0"), SessionOptions::new(), words);
    let gives = |body, expected| check(&fragment(body, expected), SessionOptions::new()).expect(body);
    fails(
        "color.x = 0;\nif (x > 1) color.x = texture(image, vec2(x)).x; // here",
        "a derivative in divergent control flow",
    );
    gives("color.x = 0; if (x > 1) color.x = textureLod(image, vec2(x), 0).x;", "0 9 9");
    fails("if (x < 1) discard;\ncolor.x = dFdx(x); // here", "the fragment at (1, 0)");
    gives("if (x < 1) demote; color.x = dFdx(x * x);", "0 2 6");
    // The helper at x = 3 reads beyond the buffer, and the attachment has no second channel.
    gives("color.x = n[int(x)] + dFdx(x);", "6 7 8");
    fails("if (x < 2) color.x = 1;", "reaches component 0 of the output at location 0");
    fails("color.x = texelFetch(image, ivec2(x, 0), 0).x; // here", "the texel (1, 0, 0)");
    let integers = fragment("color = ivec2(1);", "0").replace("out vec2", "out ivec2");
    assert_undefined(&integers, SessionOptions::new(), "has integers, and its attachment floats");
}
