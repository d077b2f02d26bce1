//! The names that are called or read with no instruction to show it.

use super::tables::has_name;

/// The C library's mathematics, which code generation lowers instructions and intrinsics to, less the type's suffix.
const MATHEMATICS: &str = "
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf exp exp10 exp2 expm1 fabs fdim floor fma
    fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp hypot ilogb ldexp llrint llround log log10 log1p
    log2 logb lrint lround modf nearbyint pow remainder remquo rint round roundeven scalbn sin sincos sincospi sinh
    sinpi sqrt tan tanh tgamma trunc";

/// What the optimiser makes of loops and of other calls, and what code generation calls.
const LIBRARY: &str = "
    memcpy memmove memset memcmp bcmp bzero memchr memrchr memccpy mempcpy memset_pattern* strlen strnlen wcslen strchr
    strrchr strcmp strncmp strcpy strncpy stpcpy stpncpy strcat strncat strlcpy strlcat strdup putchar puts fputc fputs
    fwrite fputc_unlocked fputs_unlocked fwrite_unlocked sprintf snprintf vsprintf vsnprintf iprintf siprintf fiprintf
    malloc calloc abort fegetenv fesetenv fegetmode fesetmode mcount _mcount .mcount _alloca _chkstk _setjmp3 _Znw* _Zna*
    _Unwind_* _Q_* _Qp_* _alldiv _allrem _allmul _aulldiv _aullrem _ZGV* Sleef_* armpl_* amd_vr* _simd_* objc_*";

/// Names with two underscores belong to compiler runtimes and sanitizers, but for these, which front ends make.
const NOT_RUNTIME: &str =
    "__cxx_* __clang_* __dtor_* __omp_* __copy_helper_* __destroy_helper_* __VERIFIER_* __rust_begin_*
    __rust_end_* __bswap_* __uint16_identity __uint32_identity __uint64_identity";

/// What the start-up code or the C library uses, where a program brings its own.
const INTERPOSED: &str = "
    main wmain WinMain wWinMain DllMain _start free realloc reallocarray aligned_alloc memalign posix_memalign valloc
    pvalloc malloc_usable_size _Zdl* _Zda* _fltused _tls_index _tls_used environ";

/// Whether LLVM may add a call of this function. It would reach a definition here, whatever its linkage.
pub(crate) fn may_be_introduced(name: &[u8]) -> bool {
    let stems = ["", "f", "l", "f128"].into_iter().filter_map(|suffix| name.strip_suffix(suffix.as_bytes()));
    has_name(LIBRARY, name)
        || name.starts_with(b"__") && !has_name(NOT_RUNTIME, name)
        || name.len() <= 16 && stems.into_iter().any(|stem| has_name(MATHEMATICS, stem))
}

/// Whether a whole program has to keep this name visible.
pub(crate) fn stays_visible(name: &[u8]) -> bool {
    may_be_introduced(name) || has_name(INTERPOSED, name)
}
