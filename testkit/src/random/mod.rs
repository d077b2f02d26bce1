//! Random programs that are free of undefined behaviour by construction.
//!
//! The generator keeps these invariants:
//!
//! - A value in scope is neither poison nor undef. Values that may be are made and consumed in [`poison`].
//! - A pointer in scope is null, if its type allows that, or points to live, initialised, aligned bytes.
//! - The bits of a NaN and of an address are never observed.
//! - Loops are counted, recursion spends fuel, and other calls go to functions generated earlier.

mod branches;
mod builder;
mod calls;
mod conditions;
mod floats;
mod function;
mod integers;
mod join;
mod loops;
mod memory;
mod objects;
mod poison;
mod program;
mod related;
mod routes;
mod statements;
mod types;
mod unwinding;

use program::Program;

const LIBC: &str = r#"@format = private constant [6 x i8] c"%08x\0A\00"
declare i32 @printf(ptr, ...) nounwind
declare void @exit(i32) noreturn nounwind
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
declare noalias ptr @calloc(i64, i64) nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
declare noalias ptr @realloc(ptr, i64) nounwind willreturn
declare void @free(ptr allocptr captures(none)) nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc"
"#;

const CXX_ABI: &str = "@_ZTIi = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64) nounwind
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch()
";

/// A terminating, deterministic program without undefined behaviour, of a few hundred instructions.
///
/// Its `i32 @main()` prints a checksum of what it computed and returns it, or passes it to `exit`.
/// Some programs throw, so link the C++ runtime. The target is any with 64-bit pointers.
pub fn random_program(seed: u64) -> String {
    format!("{LIBC}{CXX_ABI}{}", Program::generate(seed, "", true))
}

/// Like [`random_program`], but it needs only the C library: it has invokes, yet never throws.
pub fn random_program_without_exceptions(seed: u64) -> String {
    format!("{LIBC}{}", Program::generate(seed, "", false))
}

/// The [`random_program`] of each seed in one module, to spread the cost of starting a tool.
///
/// Its `i32 @main(i32 %index)` runs the program of `seeds[index]`. They share only declarations.
pub fn random_batch(seeds: &[u64]) -> String {
    let (mut programs, mut cases, mut calls) = (String::new(), String::new(), String::new());
    for (index, &seed) in seeds.iter().enumerate() {
        programs += &Program::generate(seed, &format!("p{index}."), true);
        cases += &format!("    i32 {index}, label %run{index}\n");
        calls += &format!("run{index}:\n  %sum{index} = call i32 @p{index}.main() noinline\n  ret i32 %sum{index}\n");
    }
    format!(
        "{LIBC}{CXX_ABI}{programs}define i32 @main(i32 %index) {{
  switch i32 %index, label %none [
{cases}  ]
{calls}none:
  ret i32 0
}}
"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_holds_the_same_program_as_its_seed_alone() {
        for seed in 0..20 {
            assert!(random_batch(&[seed]).replace("@p0.", "@").starts_with(&random_program(seed)), "seed {seed}");
        }
    }

    #[test]
    fn programs_without_exceptions_do_not_name_the_cxx_runtime() {
        for text in (0..200).map(random_program_without_exceptions) {
            assert!(!text.contains("__cxa") && !text.contains("__gxx"));
        }
    }

    #[test]
    fn a_few_seeds_cover_what_the_optimiser_acts_on() {
        let text: String = (0..200).map(random_program).collect();
        let features = "invoke ,resume ,call void @__cxa_throw,musttail,byval,call ptr @calloc,llvm.assume,\
                        llvm.expect,llvm.memcpy,llvm.lifetime,freeze,[ undef,switch i,i65,fcmp,with.overflow,nuw";
        for feature in features.split(',') {
            assert!(text.contains(feature), "no {feature}");
        }
    }
}
