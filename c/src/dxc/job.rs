//! From a text and DXC's flags to a result.

use shaderproof::cli::embedded::{DxcCall, DxcOutput};
use shaderproof::{Compiler, Diagnostic, Error, Source};

use super::blob::Blob;
use super::com::{HResult, Unknown};
use super::include::Search;
use super::result::{CallResult, Kind, Output};
use crate::raw;

/// `handler` must be an `IDxcIncludeHandler`.
pub unsafe fn compile(text: String, flags: &[String], handler: Option<&Unknown>) -> CallResult {
    let work = || match DxcCall::parse(flags) {
        Ok(call) => run(&call, text, unsafe { Search::new(handler, &call.include_folders) }),
        Err(message) => CallResult::refusal(HResult::INVALID_ARGUMENT, &message),
    };
    raw::catch_panic(work).unwrap_or_else(|message| CallResult::refusal(HResult::UNEXPECTED, &message))
}

fn run(call: &DxcCall, text: String, mut search: Search) -> CallResult {
    let primary = match call.output {
        DxcOutput::Module => Kind::Object,
        DxcOutput::Preprocessed => Kind::Hlsl,
        DxcOutput::Dependencies => Kind::Text,
    };
    let (status, blob, messages) = match produce(call, text, &mut search) {
        Ok((blob, warnings)) => (HResult::OK, blob, call.messages(&warnings)),
        // As in DXC, the output of a failed call is there, and empty.
        Err(error) => (HResult::FAIL, Blob::utf8(""), call.messages(error.diagnostics())),
    };
    let mut outputs = vec![
        Output { kind: primary, blob, name: call.output_name.clone() },
        Output { kind: Kind::Errors, blob: Blob::utf8(&messages), name: call.messages_name.clone() },
    ];
    if call.lists_includes {
        outputs.push(Output { kind: Kind::Remarks, blob: Blob::utf8(&search.listing), name: None });
    }
    CallResult { status, primary, outputs }
}

fn produce(call: &DxcCall, text: String, search: &mut Search) -> Result<(Unknown, Vec<Diagnostic>), Error> {
    let source = Source::new(&call.source_name, text);
    let mut compiler = Compiler::new(&call.options).with_include_callback(|request| search.find(request));
    if call.output == DxcOutput::Module {
        let artifact = compiler.compile(source)?;
        return Ok((Blob::copy(bytemuck::cast_slice(artifact.words()), None), artifact.warnings().to_vec()));
    }
    let preprocessed = compiler.preprocess(source)?;
    let text = match call.output {
        DxcOutput::Dependencies => call.dependencies(&preprocessed.included_files),
        _ => preprocessed.text,
    };
    Ok((Blob::utf8(&text), preprocessed.warnings))
}

pub fn disassemble(bytes: &[u8]) -> Result<Unknown, String> {
    let (words, []) = bytes.as_chunks() else { return Err("the size of a SPIR-V module is a multiple of 4".into()) };
    let words: Vec<u32> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    shaderproof::disassemble(&words)
        .map(|text| Blob::utf8(&text))
        .map_err(|error| error.diagnostics()[0].message.clone())
}
