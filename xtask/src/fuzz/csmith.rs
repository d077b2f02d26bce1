//! Compiling several Csmith programs as one translation unit.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::tool::{self, Run};

const HEADER: &str = include_str!("csmith.h");
const SAFE_MATH: &str = "/usr/include/csmith/safe_math.h";

/// Small programs. Packed structs are left out because Csmith takes misaligned pointers into them.
const OPTIONS: &str = "--concise --no-argc --no-packed-struct --max-funcs 3 --max-block-depth 3 --max-block-size 3 \
                       --max-expr-complexity 4 --max-array-dim 2 --max-array-len-per-dim 3 --max-struct-fields 4";

/// Writes the programs of these seeds to `module`, in SSA form.
pub fn generate(seeds: &[u64], module: &Path) -> Result<()> {
    let folder = module.parent().context("the module is in a folder")?;
    let (mut source, mut cases) = (HEADER.to_owned(), String::new());
    for (index, seed) in seeds.iter().enumerate() {
        let mut csmith = tool::find("csmith", "csmith")?;
        // Csmith leaves a file in its working folder.
        csmith.current_dir(folder).args(OPTIONS.split_whitespace()).args(["--seed", &seed.to_string()]);
        let program = csmith.stdout_text()?.replace("#include \"csmith.h\"", "");
        source += &rename(&(arithmetic_for(&program)? + &program), &format!("p{index}_"));
        cases += &format!("  case {index}: [[clang::noinline]] return p{index}_main();\n");
    }
    source += &format!("int main(int index, char **unused) {{\n  switch (index) {{\n{cases}  }}\n}}\n");
    let (c_file, unpromoted) = (module.with_extension("c"), module.with_extension("raw.bc"));
    fs::write(&c_file, source)?;
    // Csmith's pointer casts break C's aliasing rules at times.
    let flags = ["-O1", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-w", "-emit-llvm", "-c"];
    tool::llvm("clang")?.args(flags).arg(c_file).arg("-o").arg(&unpromoted).succeed()?;
    tool::llvm("opt")?.args(["-S", "-passes=sroa"]).arg(unpromoted).arg("-o").arg(module).succeed().map(drop)
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The `safe_*` functions that a program calls. Each program gets its own copies: shared between
/// all the programs of a batch, they would have too many callers for anything to be deduced.
fn arithmetic_for(program: &str) -> Result<String> {
    static DEFINITIONS: OnceLock<Option<HashMap<String, String>>> = OnceLock::new();
    let definitions = DEFINITIONS.get_or_init(|| Some(split_definitions(&fs::read_to_string(SAFE_MATH).ok()?)));
    let definitions = definitions
        .as_ref()
        .with_context(|| format!("{SAFE_MATH} is missing: install the Debian package `libcsmith-dev`"))?;
    let names: BTreeSet<_> = program.split(|character| !is_in_name(character)).collect();
    Ok(names.into_iter().filter_map(|name| definitions.get(name)).map(String::as_str).collect())
}

fn split_definitions(header: &str) -> HashMap<String, String> {
    let definition = |text: &str| {
        let (result, rest) = text.split_once("FUNC_NAME(")?;
        let (name, rest) = rest.split_once(')')?;
        Some((format!("safe_{name}"), format!("static {result} safe_{name}{}\n}}\n", rest.split_once("\n}")?.0)))
    };
    header.split("\nSTATIC ").filter_map(definition).collect()
}

/// Prefixes the names that Csmith declares at file scope.
fn rename(program: &str, prefix: &str) -> String {
    let is_numbered = |name: &str, stem| name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok());
    let mut renamed = String::new();
    for token in program.split_inclusive(|character| !is_in_name(character)) {
        let name = token.trim_end_matches(|character| !is_in_name(character));
        if name == "main"
            || name.starts_with("safe_")
            || ["g_", "func_", "S", "U"].iter().any(|stem| is_numbered(name, stem))
        {
            renamed += prefix;
        }
        renamed += token;
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_at_file_scope_are_renamed() {
        let renamed = rename("struct S0 g_1={1U}; int main(){l_2=safe_add(func_3(),UINT8_MAX);}", "p_");
        assert_eq!(renamed, "struct p_S0 p_g_1={1U}; int p_main(){l_2=p_safe_add(p_func_3(),UINT8_MAX);}");
    }
}
