//! The `ascribe` command.

fn main() -> std::process::ExitCode {
    ascribe::Ascribe::new().main()
}
