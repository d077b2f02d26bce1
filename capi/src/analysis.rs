//! Facts and callees.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;

use ascribe::analyses::points_to::possible_callees;
use ascribe::ir::Position;

use crate::error::{AscribeError, deliver, guard, release, required};
use crate::text::{c_string, read_str};
use crate::{AscribeModule, AscribeSettings};

/// The facts of a module as it was when it was analysed. It may outlive the module, and many threads may read it.
pub struct AscribeAnalysis {
    /// By the name of a position, attributes with their facts.
    facts: HashMap<String, Vec<(&'static str, CString)>>,
    /// Known only if `points-to` ran.
    calls: Option<Vec<Call>>,
}

struct Call {
    position: CString,
    callees: Vec<CString>,
    calls_outside: bool,
}

/// A call through a pointer. Later versions may add fields at the end.
#[repr(C)]
pub struct AscribeCall {
    /// Such as `@f:%result`. A call without a result goes by its text.
    pub position: *const c_char,
    /// The functions of the module that it may run, each with its `@`.
    pub callees: *const *const c_char,
    /// How many those are.
    pub callee_count: usize,
    /// Whether it may also run other code.
    pub calls_outside: bool,
}

/// Deduces the facts of a module, and leaves it as it is.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_analyze(
    settings: Option<&AscribeSettings>,
    module: Option<&mut AscribeModule>,
    out: Option<&mut MaybeUninit<Box<AscribeAnalysis>>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || {
        let module = &mut required(module, "module")?.0;
        let analysis = required(settings, "settings")?.ascribe.analyze(module)?;
        let (ir, mut facts, mut calls) = (analysis.ir(), HashMap::new(), Vec::new());
        let listing = module.listing(ir)?;
        for described in analysis.describe_all(module)? {
            if let Position::CallSite(call) = described.position
                && let Some((callees, calls_outside)) = possible_callees(&analysis, call)
            {
                let callees = callees.into_iter().map(|callee| c_string(listing.function_name(ir, callee))).collect();
                calls.push(Call { position: c_string(&described.name), callees, calls_outside });
            }
            // Calls without a result may share their text, and a call lends its name to its arguments. Facts under
            // such a name would be taken for another position's.
            let is_named = match described.position {
                Position::CallSite(_) | Position::CallSiteArgument(..) => false,
                _ => !described.name.ends_with('`'),
            };
            if is_named {
                let own = described.facts.into_iter().map(|(attribute, fact)| (attribute, c_string(fact)));
                facts.entry(described.name).or_insert_with(|| own.collect());
            }
        }
        Ok(Box::new(AscribeAnalysis { facts, calls: analysis.is_enabled("points-to").then_some(calls) }))
    })
}

/// Finds an attribute's fact at `@f`, `@f:%x`, `@f:%block` or `@f:ret`, spelled as `ascribe show` does. The result is
/// null if no attribute of that name has one there, and lasts as long as the analysis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_analysis_fact(
    analysis: Option<&AscribeAnalysis>,
    position: *const c_char,
    attribute: *const c_char,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || {
        // SAFETY: the caller passes C strings.
        let (position, attribute) = unsafe { (read_str(position, "position")?, read_str(attribute, "attribute")?) };
        let facts = required(analysis, "analysis")?.facts.get(position);
        let facts = facts.ok_or_else(|| AscribeError::usage(format_args!("no position `{position}`")))?;
        Ok(facts.iter().find(|(name, _)| *name == attribute).map_or(null(), |(_, fact)| fact.as_ptr()))
    })
}

/// Visits each call through a pointer that may run, in the module's order. The analysis needs the setting `deep`.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_analysis_calls(
    analysis: Option<&AscribeAnalysis>,
    visit: Option<extern "C" fn(context: *mut c_void, call: &AscribeCall)>,
    context: *mut c_void,
) -> Option<Box<AscribeError>> {
    guard(|| {
        let visit = required(visit, "visit")?;
        let calls = required(analysis, "analysis")?.calls.as_ref();
        for call in calls.ok_or_else(|| AscribeError::usage("callees need `points-to`, which `deep` switches on"))? {
            let callees: Vec<_> = call.callees.iter().map(|callee| callee.as_ptr()).collect();
            let call = AscribeCall {
                position: call.position.as_ptr(),
                callees: callees.as_ptr(),
                callee_count: callees.len(),
                calls_outside: call.calls_outside,
            };
            visit(context, &call);
        }
        Ok(())
    })
}

/// Frees an analysis, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_analysis_free(analysis: Option<Box<AscribeAnalysis>>) {
    release(analysis);
}
