//! Verdicts on claims, and what attributes report.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use ascribe::Verdict;

use crate::error::{AscribeError, guard, required};
use crate::text::c_string;
use crate::{AscribeModule, AscribeSettings};

/// How certain a finding is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AscribeVerdict {
    /// It holds whenever the instruction is reached.
    Proved = 0,
    /// The instruction is never reached.
    Unreachable = 1,
    /// It fails whenever the instruction is reached.
    Fails = 2,
    /// It may fail.
    Unknown = 3,
}

/// The verdict on one claim, or what an attribute reports. Later versions may add fields at the end.
#[repr(C)]
pub struct AscribeFinding {
    /// `assert`, `distinct`, or the attribute's name.
    pub check: *const c_char,
    /// How certain it is.
    pub verdict: AscribeVerdict,
    /// One line for people.
    pub message: *const c_char,
    /// The function that it is in, with its `@`.
    pub function: *const c_char,
    /// The source file, or null without debug info.
    pub file: *const c_char,
    /// The line from one, or zero.
    pub line: u32,
    /// The column from one, or zero.
    pub column: u32,
}

/// Does what `ascribe check` does, and visits each finding in the module's order. A claiming function that the module
/// does not have is an error, so that a misspelled name cannot pass for a proof.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_check(
    settings: Option<&AscribeSettings>,
    module: Option<&AscribeModule>,
    visit: Option<extern "C" fn(context: *mut c_void, finding: &AscribeFinding)>,
    context: *mut c_void,
) -> Option<Box<AscribeError>> {
    guard(|| {
        let (settings, visit) = (required(settings, "settings")?, required(visit, "visit")?);
        let report = settings.ascribe.judge(&required(module, "module")?.0, &settings.claims)?;
        if let Some(missing) = report.warnings.first() {
            return Err(AscribeError::usage(missing));
        }
        for finding in &report.findings {
            let (remark, source) = (&finding.remark, finding.remark.source.as_ref());
            let [check, message, function] = [finding.check, &remark.message, &remark.function].map(c_string);
            let file = source.map(|source| c_string(&source.file));
            let finding = AscribeFinding {
                check: check.as_ptr(),
                verdict: match finding.verdict {
                    Verdict::Proved => AscribeVerdict::Proved,
                    Verdict::Unreachable => AscribeVerdict::Unreachable,
                    Verdict::Fails => AscribeVerdict::Fails,
                    _ => AscribeVerdict::Unknown,
                },
                message: message.as_ptr(),
                function: function.as_ptr(),
                file: file.as_ref().map_or(null(), |file| file.as_ptr()),
                line: source.map_or(0, |source| source.line),
                column: source.map_or(0, |source| source.column),
            };
            visit(context, &finding);
        }
        Ok(())
    })
}
