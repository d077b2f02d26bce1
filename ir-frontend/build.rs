//! Finds the LLVM that ships with the Rust toolchain, so that binaries need no set-up to load it.

use std::process::Command;
use std::{env, fs};

fn main() {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let sysroot = Command::new(rustc).args(["--print", "sysroot"]).output().map(|output| output.stdout);
    let directory = format!("{}/lib", String::from_utf8_lossy(&sysroot.unwrap_or_default()).trim_end());
    let mut files = fs::read_dir(directory).into_iter().flatten().flatten();
    let library = files.find(|file| file.file_name().to_string_lossy().starts_with("libLLVM.so.22."));
    println!(
        "cargo::rustc-env=ASCRIBE_TOOLCHAIN_LLVM={}",
        library.map(|file| file.path()).unwrap_or_default().display()
    );
    println!("cargo::rerun-if-changed=build.rs");
}
