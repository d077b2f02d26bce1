//! The `ascribe` command.

/// Also stands in for `malloc`, so LLVM gains from it too. The library never links it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ascribe::Ascribe::new().main()
}
