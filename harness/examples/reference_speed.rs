//! Measures how many SPIR-V instructions a second the reference device runs, on one core:
//!
//!     cargo run --release -p shaderproof-harness --example reference_speed
//!
//! The time is that of whole tests, with compiling and checking.

use std::time::Instant;

use shaderproof_harness::{Error, Session, SessionOptions, Test};

const ARITHMETIC: &str = "
    vec4 point = vec4(gl_GlobalInvocationID.x) / 4096;
    for (int i = 0; i < STEPS; i++) point = point.x > 1 ? point.yzwx * 0.5 : point * point + vec4(0.3, 0.2, 0.1, 0.4);
    data[gl_GlobalInvocationID.x] = dot(point, point);";

const MEMORY: &str = "
    uint me = gl_LocalInvocationIndex;
    for (int i = 0; i < STEPS; i++) {
        cells[me] = data[gl_GlobalInvocationID.x];
        barrier();
        data[gl_GlobalInvocationID.x] = cells[63 - me] + 1;
        barrier();
    }";

const SAMPLING: &str = "
    SHADER vertex corners PASSTHROUGH
    SHADER fragment shader GLSL
    #version 450
    layout(location = 0) out vec4 color;
    layout(binding = 0) uniform sampler2D image;
    void main() {
        vec4 texel = texture(image, gl_FragCoord.xy / 300);
        color = vec4(texel.rgb * max(dot(normalize(gl_FragCoord.xyw), vec3(0.6, 0.8, 0)), 0), 1);
    }\nEND
    BUFFER target FORMAT R8G8B8A8_UNORM
    IMAGE image FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 64 HEIGHT 64 FILL 9
    SAMPLER sampler MAG_FILTER linear MIN_FILTER linear
    PIPELINE graphics pipeline
      ATTACH corners
      ATTACH shader
      FRAMEBUFFER_SIZE 1024 1024
      BIND BUFFER target AS color LOCATION 0
      BIND BUFFER image AS combined_image_sampler SAMPLER sampler DESCRIPTOR_SET 0 BINDING 0
    END
    RUN pipeline DRAW_RECT POS 0 0 SIZE 1024 1024";

fn compute(body: &str, width: u32, steps: u32) -> String {
    format!(
        "SHADER compute shader GLSL
        #version 450
        #define STEPS {steps}
        layout(local_size_x = {width}) in;
        layout(binding = 0) buffer Data {{ float data[]; }};
        shared float cells[64];
        void main() {{ {body} }}\nEND
        BUFFER data DATA_TYPE float SIZE 4096 FILL 0
        PIPELINE compute pipeline
          ATTACH shader
          BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        RUN pipeline 64 1 1"
    )
}

fn main() -> Result<(), Error> {
    let mut session = Session::open(&SessionOptions::new().with_device("reference"))?;
    let workloads = [
        ("Vector arithmetic, 64 invocations a workgroup", compute(ARITHMETIC, 64, 1000)),
        ("The same, one invocation a workgroup", compute(ARITHMETIC, 1, 10_000)),
        ("Shared and buffer memory, with barriers", compute(MEMORY, 64, 200)),
        ("Filtered sampling and lighting, a million fragments", SAMPLING.to_owned()),
    ];
    println!("| Workload | Million instructions a second |\n|---|--:|");
    for (name, script) in workloads {
        let (test, mut best) = (Test::from_amber(&format!("#!amber\n{script}\n"))?, 0.0);
        for _ in 0..3 {
            let start = Instant::now();
            session.run(&test)?;
            best = f64::max(best, session.executed_instructions().unwrap_or(0) as f64 / start.elapsed().as_secs_f64());
        }
        println!("| {name} | {:.0} |", best / 1e6);
    }
    Ok(())
}
