//! The lists of LLVM 22's language reference, each entry with what it forbids.
//!
//! A table is rows of names, apart by spaces. A name that ends in `*` stands for all that start so. The first row that
//! has a name decides. Attributes that only state a fact are read elsewhere, and forbid nothing.

use super::Change;

const NOTHING: Change = Change::empty();

pub(crate) struct Table {
    rows: &'static [(Change, &'static str)],
    unlisted: Change,
}

impl Table {
    pub fn listed(&self, name: &[u8]) -> Option<Change> {
        self.rows.iter().find(|(_, names)| has_name(names, name)).map(|row| row.0)
    }

    pub fn forbids(&self, name: &[u8]) -> Change {
        self.listed(name).unwrap_or(self.unlisted)
    }

    /// The names that are written out in full.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.rows.iter().flat_map(|row| row.1.split_whitespace()).filter(|name| !name.ends_with('*'))
    }

    pub fn unlisted(&self) -> Change {
        self.unlisted
    }
}

pub(crate) fn has_name(names: &str, name: &[u8]) -> bool {
    let matches = |entry: &str| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start.as_bytes()),
        None => name == entry.as_bytes(),
    };
    names.split_ascii_whitespace().any(matches)
}

/// Attributes that are keywords, on a function, a parameter or a result.
pub(crate) const KEYWORDS: Table = Table {
    rows: &[
        // The body is to stay as written, is assembly, or is not yet the code that will run.
        (Change::BODY, "optnone naked presplitcoroutine"),
        // A call may run other code: the library's in place of a `nobuiltin` body, or a patch.
        (Change::RELIANCE, "nobuiltin hybrid_patchable"),
        // LLVM may move a call to where its arguments are others.
        (Change::NARROWING, "speculatable"),
        // A debugger, a table of jumps or the caller's stack layout depends on the parameters.
        (Change::SIGNATURE, "optdebug jumptable inalloca preallocated"),
        (
            Change::ACCESSES,
            "sanitize_address sanitize_hwaddress sanitize_memtag sanitize_memory sanitize_thread sanitize_type
             sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_alloc_token",
        ),
        // The fuzzer is to see each comparison and allocation.
        (Change::FRAME, "optforfuzzing"),
        // Facts, which the rules read or can do without.
        (
            NOTHING,
            "align allocalign allockind allocptr allocsize builtin captures dead_on_return dead_on_unwind
             dereferenceable dereferenceable_or_null initializes memory mustprogress noalias nocallback
             nocreateundeforpoison nodivergencesource nofpclass nofree nonnull norecurse noreturn nosync noundef nounwind
             null_pointer_is_valid range readnone readonly returned strictfp vscale_range willreturn writable writeonly",
        ),
        // They travel with their parameter. `Ir::can_leave_signature` keeps those that a register is reserved for.
        (
            NOTHING,
            "byref byval elementtype immarg inreg nest noext signext sret swiftasync swifterror swiftself zeroext",
        ),
        // They restrain the calls, as `CALL_KEYWORDS` says.
        (NOTHING, "convergent noduplicate returns_twice"),
        // Advice to other passes and to the code generator.
        (
            NOTHING,
            "alignstack alwaysinline cold coro_elide_safe coro_only_destroy_when_complete
             disable_sanitizer_instrumentation fn_ret_thunk_extern hot inlinehint minsize nocf_check noimplicitfloat
             noinline nomerge nonlazybind noprofile noredzone nosanitize_bounds nosanitize_coverage optsize safestack
             shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong uwtable",
        ),
    ],
    unlisted: Change::BODY,
};

/// The function attributes that restrain a call, whether it or its callee has them.
pub(crate) const CALL_KEYWORDS: crate::FunctionFlags = crate::FunctionFlags::CONVERGENT
    .union(crate::FunctionFlags::NODUPLICATE)
    .union(crate::FunctionFlags::RETURNS_TWICE);

/// A function's attributes in quotes. An unknown one may mark an entry point, as `"interrupt"` does.
pub(crate) const FUNCTION_STRINGS: Table = Table {
    rows: &[
        // The loader or a patch may swap the body. A thunk's type is not that of the calls that it forwards.
        (Change::RELIANCE, "loader-replaceable marked_for_windows_hot_patching patchable-function thunk"),
        // Another function has to keep the same type, or a tracer reads the arguments.
        (
            Change::SIGNATURE,
            "alloc-variant-zeroed vector-function-abi-variant modular-format xray-log-args fentry-call
             patchable-function-entry patchable-function-prefix _ZGV*",
        ),
        (Change::FRAME, "no-realign-stack warn-stack-size"),
        (
            NOTHING,
            "target-cpu target-features target-abi tune-cpu min-legal-vector-width prefer-vector-width use-soft-float
             frame-pointer no-frame-pointer-elim* stack-protector* stack-probe-size probe-stack no-stack-arg-probe
             stackrealign split-stack backchain packed-stack alloc-family no-builtin* no-jump-tables disable-tail-calls
             denormal-fp-math* less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math
             no-trapping-math unsafe-fp-math approx-func-fp-math correctly-rounded-divide-sqrt-fp-math
             reciprocal-estimates sign-return-address* branch-target-enforcement branch-protection-pauth-lr
             guarded-control-stack ptrauth-* aarch64-jump-table-hardening indirect-tls-seg-refs zero-call-used-regs
             no-inline-line-tables use-sample-profile profile-sample-accurate sample-profile-suffix-elision-policy
             function-inline-* instrument-function-* function-instrument xray-* dontcall-* uniform-work-group-size
             amdgpu-no-* amdgpu-waves-per-eu amdgpu-flat-work-group-size llvm.assume",
        ),
    ],
    unlisted: Change::NARROWING,
};

/// An attribute in quotes on a parameter or a result belongs to some ABI.
pub(crate) const VALUE_STRING: Change = Change::SIGNATURE;

/// The attributes in quotes whose value names a function that a later pass calls.
pub(crate) const NAMING_STRINGS: &str =
    "alloc-variant-zeroed instrument-function-* modular-format probe-stack trap-func-name vector-function-abi-variant";

/// What a calling convention forbids. One that is not listed may be that of a kernel or an interrupt handler.
pub(crate) fn convention(number: u32, has_result: bool) -> Change {
    match number {
        // If an edit showed LLVM that the result is a constant, it would put that in the `ret` after a tail call.
        _ if has_result && guarantees_tail_calls(number) => Change::BODY,
        // Any list of scalars: C, fast, cold, two that preserve registers, ARM's three, SPIR's, System V and Win64.
        0 | 8 | 9 | 14 | 15 | 66..=68 | 75 | 78 | 79 => NOTHING,
        // Registers with fixed roles, or names that count the arguments: those of language runtimes, then x86's
        // stdcall, fastcall, thiscall, vectorcall and regcall, PTX's for devices, and AArch64's for vectors.
        10 | 11 | 13 | 16..=18 | 20 | 21 | 64 | 65 | 70 | 80 | 92 | 72 | 97 | 98 => Change::SIGNATURE,
        _ => Change::NARROWING,
    }
}

/// Whether `tail` is a guarantee under a convention, as `musttail` is under any: GHC, HiPE, `tailcc`, `swifttailcc`.
pub(crate) fn guarantees_tail_calls(convention: u32) -> bool {
    matches!(convention, 10 | 11 | 18 | 20)
}

/// The operand bundles that leave a call what it is. With any other it is [opaque](crate::CallSite::opaque).
pub(crate) const PLAIN_BUNDLES: &str = "funclet";

/// The bundles that are valid only on an indirect call.
pub(crate) const INDIRECT_BUNDLES: &str = "ptrauth";

/// An instruction's metadata. What is a change to a function is forbidden to the one that it is in.
pub(crate) const METADATA: Table = Table {
    rows: &[
        // They speak of the accesses through one pointer, or in different rounds.
        (
            Change::SLOT_REUSE,
            "invariant.group invariant.load llvm.access.group llvm.mem.parallel_loop_access alias.scope noalias",
        ),
        // A table outside the code lists the instruction.
        (Change::MOVE.union(Change::COPY), "pcsections llvm.preserve.access.index"),
        // True of the instruction wherever it runs, or kept true by the edit that changes it.
        (
            NOTHING,
            "dbg DIAssignID annotation srcloc heapallocsite prof unpredictable irr_loop llvm.loop make.implicit tbaa
             tbaa.struct fpmath range nonnull noundef align dereferenceable dereferenceable_or_null nofree captures
             noalias.addrspace nontemporal mmra nosanitize callees callee_type memprof callsite alloc_token
             coro.outside.frame",
        ),
    ],
    unlisted: Change::MOVE.union(Change::COPY).union(Change::SLOT_REUSE),
};

/// Intrinsics, without `llvm.`. An unlisted one that is a function of its arguments alone forbids nothing.
pub(crate) const INTRINSICS: Table = Table {
    rows: &[
        // The function may go on in other code, and return what that returns.
        (Change::RELIANCE.union(Change::COPY), "experimental.guard eh.return*"),
        (Change::SIGNATURE.union(Change::COPY), "experimental.deoptimize* icall.branch.funnel"),
        // They find the arguments by the frame's layout.
        (
            Change::SIGNATURE.union(Change::FRAME),
            "frameaddress* returnaddress* addressofreturnaddress* sponentry* localaddress eh.dwarf.cfa
             swift.async.context.addr",
        ),
        // It declares the slots that other functions may name.
        (Change::DISCARD.union(Change::COPY).union(Change::SIGNATURE), "localescape"),
        (Change::SLOT_REUSE, "invariant.* launder.invariant.group* strip.invariant.group*"),
        // A hint for a later pass, which has to stay between the value and its branch.
        (Change::BYPASS.union(Change::MOVE), "expect.*"),
        (
            NOTHING,
            "assume lifetime.* memcpy.* memmove.* memset.* masked.* prefetch* va_start* va_end* va_copy* stacksave*
             stackrestore* trap debugtrap ubsantrap sideeffect donothing experimental.constrained.* dbg.*",
        ),
    ],
    unlisted: Change::MOVE.union(Change::COPY),
};

/// The intrinsics that return twice without saying so.
pub(crate) const RETURNING_TWICE: &str = "llvm.eh.sjlj.setjmp";

/// What a function with [`Change::ACCESSES`] forbids to each of its loads.
pub(crate) const WATCHED_LOAD: Change = Change::REPLACE.union(Change::ERASE);

/// What is forbidden to an instruction between a guaranteed tail call and its `ret`, that included.
pub(crate) const AFTER_TAIL_CALL: Change = Change::REPLACE.union(Change::CUT);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm;

    #[test]
    fn every_keyword_of_llvm_is_listed_once() {
        llvm::load().unwrap();
        let mut kinds: Vec<_> = KEYWORDS.names().map(llvm::attribute_id).collect();
        kinds.sort_unstable();
        // LLVM counts one past the last.
        assert_eq!(kinds, (1..llvm::attribute_kind_count()).collect::<Vec<_>>());
    }

    #[test]
    fn what_is_not_listed_forbids() {
        assert_eq!(FUNCTION_STRINGS.forbids(b"no-builtin-memcpy"), NOTHING);
        assert_eq!(FUNCTION_STRINGS.forbids(b"target-cpu2"), Change::NARROWING);
        assert!(METADATA.forbids(b"mine").contains(Change::MOVE));
        assert_eq!(convention(83, false), Change::NARROWING);
    }
}
