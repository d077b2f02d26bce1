//! What to tell the user about a file: why LLVM refused it, or what reading it loses.

use std::ffi::c_void;

use crate::llvm;

const MAGIC: &[u8] = b"BC\xc0\xde";
/// The wrapper that Apple's targets put round bitcode.
const WRAPPER: &[u8] = b"\xde\xc0\x17\x0b";
/// The most bytes that come before the first module.
const MAX_PREAMBLE: usize = 256;
/// The words that open the blocks of summaries for ThinLTO and for full LTO.
const SUMMARY_BLOCKS: [u32; 2] = [0x20a1, 0x20c1];
/// How such a block goes on after its length: with the record of its version.
const VERSION_RECORD: [u8; 2] = [0xa3, 0x04];

/// Keeps LLVM's warnings in the `Vec<String>` that it is given, if any. The default handler prints them, and exits
/// on errors, which also come back as results.
pub(crate) extern "C" fn keep_diagnostic(diagnostic: llvm::DiagnosticInfo, list: *mut c_void) {
    // SAFETY: whoever passes a list keeps it alive and untouched until the handler is replaced.
    if let Some(list) = unsafe { list.cast::<Vec<String>>().as_mut() } {
        list.push(llvm::take_message(llvm::describe_diagnostic(diagnostic)));
    }
}

fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER)
}

/// A warning if the file has a summary for link-time optimisation. The C API neither shows one nor writes one.
pub(crate) fn lost_summary(input: &[u8]) -> Option<String> {
    let found = if is_bitcode(input) {
        let opens = |word: &[u8]| SUMMARY_BLOCKS.iter().any(|block| word.starts_with(&block.to_le_bytes()));
        input.windows(10).step_by(4).any(|start| opens(start) && start.ends_with(&VERSION_RECORD))
    } else {
        // Summaries end the text.
        let mut lines = input.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        lines.find(|line| line.len() > 1 && line[0] != b';').is_some_and(|line| line[0] == b'^')
    };
    let warning = "the summary for link-time optimisation (ThinLTO) is not kept; `opt -module-summary` makes a new one";
    found.then(|| warning.to_owned())
}

/// `input` ends in the zero that the parser wants.
pub(crate) fn failure(message: String, input: &[u8], name: &str) -> String {
    let (first, quoted) = message.split_once('\n').unwrap_or((&message, ""));
    if is_bitcode(input) {
        let cause = first.rsplit("error: ").next().unwrap_or(first);
        // LLVM says the same of a file that ends before its first module.
        let has_several = cause.contains("single module") && input.len() > MAX_PREAMBLE;
        if has_several || input.chunks(4).filter(|&word| word == MAGIC).count() > 1 {
            format!("{name}: holds several modules; `llvm-modextract` takes one out, and `llvm-link` joins several")
        } else {
            format!(
                "{name}: cannot read this bitcode, which is truncated, damaged or from an LLVM newer than 22: {cause}"
            )
        }
    } else if input[..input.len() - 1].iter().take(4096).any(|&byte| byte == 0) {
        format!("{name}: not LLVM IR: it is neither bitcode nor UTF-8 text (UTF-16, an object file or an archive?)")
    } else if quoted.len() > 500 {
        first.to_owned()
    } else {
        message
    }
}
