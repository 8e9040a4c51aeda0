//! The flags of `reduce`.

use std::path::PathBuf;
use std::time::Duration;

use super::flags::{DeviceFlags, seconds};
use crate::reduce::command::Job;
use crate::session::compilers::Choice;

#[derive(clap::Args)]
pub struct ReduceFlags {
    /// A saved failure, or a folder of them. It is only read
    folder: PathBuf,
    /// A new or empty folder for the results [default: FOLDER-reduced]
    #[arg(short, long, visible_alias = "save-failures", value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// How long to reduce each failure
    #[arg(long, value_name = "N", default_value = "600", value_parser = seconds)]
    seconds: Duration,
    /// The program of a compiler that made the modules, or another compiler for a second opinion
    #[arg(long, value_name = "NAME[=PROGRAM]")]
    compiler: Vec<Choice>,
    /// Check shaderproof's modules with spirv-val too
    #[arg(long)]
    spirv_val: bool,
    #[command(flatten)]
    device: DeviceFlags,
}

impl ReduceFlags {
    pub fn job(self) -> Job {
        let ReduceFlags { folder, output, seconds: time, compiler: compilers, spirv_val, device } = self;
        let mut session = device.options();
        session.spirv_val |= spirv_val;
        Job { folder, output, time, compilers, session }
    }
}
