//! Prints the median time of one call of the library for a shader, in microseconds. `scripts/bench` uses it.

use std::time::Instant;

use shaderproof::{Options, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: warm_compile SHADER")?;
    let (text, options) = (std::fs::read(&path)?, Options::new());
    let mut times = Vec::new();
    for _ in 0..2000 {
        let start = Instant::now();
        shaderproof::compile(Source::new(&path, text.clone()), &options)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
