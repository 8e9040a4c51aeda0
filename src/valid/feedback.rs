//! The outputs that transform feedback captures.

use spirv::Decoration::{Offset, Stream, XfbBuffer, XfbStride};

use super::decorations::Decorated;
use super::fault::{Checked, Env};
use super::types::{Summaries, Summary};
use crate::base::IndexMap;
use crate::diag::Code;
use crate::source::Span;

/// These define the capture of 16-bit outputs, which Vulkan itself lacks.
const HALF_CAPTURE: [&str; 2] = ["GL_AMD_gpu_shader_half_float", "GL_AMD_gpu_shader_int16"];

/// The buffers of one entry point, by number.
#[derive(Default)]
pub struct Feedback(IndexMap<u32, Buffer>);

struct Buffer {
    stride: Option<u32>,
    stream: u32,
    /// Each with its offset and size.
    outputs: Vec<(u64, u64, Span)>,
}

impl Feedback {
    /// `own` is the variable or one of its members. It is captured if it has an offset.
    pub fn capture(&mut self, env: Env, variable: &Decorated, own: &Decorated, ty: Summary) -> Checked {
        let Some(offset) = own.number(Offset) else { return Ok(()) };
        let [buffer, stride, stream] = [XfbBuffer, XfbStride, Stream].map(|it| own.number(it).or(variable.number(it)));
        let message = "a captured output needs a buffer and a stride";
        env.vulkan(buffer.is_some() && stride.is_some(), "Offset-04716", message)?;
        let has_halves = HALF_CAPTURE.iter().any(|extension| env.source.extensions.contains(extension));
        env.vulkan(ty.align >= 4 || has_halves, "Offset-04692", "Vulkan captures only scalars of 32 or 64 bits")?;
        let vuid = if ty.align == 8 { "Offset-04687" } else { "Offset-04691" };
        let message = "the offset of this output is not a multiple of its scalars' size";
        env.both(offset % ty.align.max(1) == 0, vuid, message)?;
        let message = "a feedback buffer with 64-bit scalars needs a stride that is a multiple of 8";
        env.both(ty.align < 8 || stride.is_none_or(|stride| stride % 8 == 0), "Offset-04689", message)?;
        let stream = stream.unwrap_or(0);
        let buffer = self.0.entry(buffer.unwrap_or(0)).or_insert(Buffer { stride, stream, outputs: Vec::new() });
        let message = "the outputs of one feedback buffer must agree on its stride";
        env.vulkan(buffer.stride == stride, "XfbBuffer-04693", message)?;
        let message = "the outputs of one feedback buffer must be in one stream";
        env.vulkan(buffer.stream == stream, "Stream-04694", message)?;
        buffer.outputs.push((offset.into(), ty.size, own.span));
        Ok(())
    }

    pub fn check_block(env: Env, types: &Summaries, block: &Decorated, members: &[Decorated]) -> Checked {
        let mut buffers = members.iter().chain([block]).filter_map(|it| it.number(XfbBuffer));
        let agree = buffers.next().is_none_or(|first| buffers.all(|other| other == first));
        env.both(agree, "XfbBuffer-04697", "the members of a block must go to one feedback buffer")?;
        let is_wide = members.iter().any(|it| it.has(Offset) && types.of(it.ty).align == 8);
        let is_aligned = members.iter().find_map(|it| it.number(Offset)).is_none_or(|first| first % 8 == 0);
        let message = "a captured block with 64-bit scalars must begin at a multiple of 8";
        env.vulkan(!is_wide || is_aligned, "Offset-04690", message)
    }

    pub fn check_overlaps(self, env: Env) -> Checked {
        for Buffer { mut outputs, .. } in self.0.into_values() {
            outputs.sort_by_key(|&(offset, ..)| offset);
            for &[(start, size, earlier), (next, _, span)] in outputs.array_windows() {
                let message = "this output overlaps another in its feedback buffer";
                env.both(start.saturating_add(size) <= next, "XfbBuffer-04696", message).map_err(|fault| {
                    fault.code(Code::Overlap).or_at(span).label(earlier, "used by this declaration")
                })?;
            }
        }
        Ok(())
    }
}
