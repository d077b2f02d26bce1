//! Compares our declarations of LLVM's C API with its headers, which Debian has in `llvm-22-dev`.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

/// The headers that we use, without comments.
fn headers() -> String {
    let printed = Command::new("llvm-config-22").arg("--includedir").output().expect("llvm-config-22 is installed");
    let folder = Path::new(str::from_utf8(&printed.stdout).unwrap().trim()).join("llvm-c");
    let names = "Analysis BitWriter Comdat Core DebugInfo Error ErrorHandling IRReader Linker Target TargetMachine \
                 Transforms/PassBuilder";
    let read = |name| std::fs::read_to_string(folder.join(name).with_extension("h")).unwrap();
    let text: String = names.split_whitespace().map(read).collect();
    // A macro declares one cast for each class of value.
    let text = text.replace("LLVMIsA##name", "LLVMIsAInstruction");
    pattern(r"(?s:/\*.*?\*/)|//.*").replace_all(&text, "").into_owned()
}

/// A C type as `api.rs` spells it, but with `*` for any pointer and without `Option`.
fn from_c(declaration: &str) -> String {
    let stars = declaration.matches(['*', '[']).count();
    let mut words = declaration.split(|next: char| !next.is_alphanumeric() && next != '_');
    let base = match words.find(|word| !matches!(*word, "" | "const" | "enum")).unwrap_or("void") {
        "unsigned" if declaration.contains("long long") => "u64",
        "long" => "i64",
        "uint64_t" => "u64",
        "unsigned" | "uint32_t" => "u32",
        "int" | "LLVMBool" => "i32",
        "size_t" => "usize",
        "double" => "f64",
        "char" => "c_char",
        "void" => "c_void",
        "LLVMValueMetadataEntry" => return "ValueMetadataEntry".to_owned(),
        name if name.ends_with("Handler") => "callback",
        // What is not a handle is an enumeration.
        name => name.strip_prefix("LLVM").map_or(name, |name| name.strip_suffix("Ref").unwrap_or("u32")),
    };
    format!("{}{base}", "*".repeat(stars))
}

fn from_rust(ty: &str) -> String {
    pattern(r"const |mut |Option<|>").replace_all(ty.trim(), "").into_owned()
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn functions_have_the_types_of_their_prototypes() {
    let (headers, source) = (headers(), include_str!("../src/llvm/api.rs"));
    let prototype = pattern(r"LLVM_C_ABI\s+(?:LLVM_ATTRIBUTE_C_DEPRECATED\()?([\w\s*]+?)\b(LLVM\w+)\s*\(([^)]*)\)");
    let theirs: HashMap<_, Vec<_>> = (prototype.captures_iter(&headers).map(|found| found.extract().1))
        .map(|[result, name, parameters]| {
            let parameters = parameters.split(',').filter(|parameter| parameter.trim() != "void");
            (name, parameters.chain([result]).map(from_c).collect())
        })
        .collect();

    let source = pattern(r#"extern "C" fn\([^)]*\)"#).replace_all(source, "callback");
    let declaration = pattern(r"= (LLVM\w+)\(([^)]*)\)((?: -> .*)?);");
    assert_eq!(declaration.find_iter(&source).count(), source.matches("= LLVM").count());
    for [name, parameters, result] in declaration.captures_iter(&source).map(|found| found.extract().1) {
        let parameters = parameters.split(',').filter_map(|parameter| Some(parameter.split_once(':')?.1));
        let ours: Vec<_> = parameters.chain([result.strip_prefix(" -> ").unwrap_or("c_void")]).map(from_rust).collect();
        assert_eq!(Some(&ours), theirs.get(name), "{name}");
    }
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn codes_have_the_values_of_their_enumerators() {
    let mut theirs = HashMap::new();
    for enumeration in pattern(r"enum\s*\w*\s*\{([^}]*)\}").captures_iter(&headers()) {
        let mut next = 0_i64;
        for found in pattern(r"(\w+)\s*(?:=\s*\(?(1 << )?(-?\d+)?[^,]*)?").captures_iter(&enumeration[1]) {
            let stated = found.get(3).map(|digits| digits.as_str().parse::<i64>().unwrap());
            let value = stated.map_or(next, |stated| if found.get(2).is_some() { 1 << stated } else { stated });
            theirs.insert(found[1].to_lowercase(), value as u32);
            next = value + 1;
        }
    }
    let source = include_str!("../src/llvm/codes.rs");
    let groups = pattern(r"(\w+) \{([^}]*)\}");
    for group in groups.captures_iter(source.split_once("\ncodes! {").unwrap().1) {
        let (before, after) = match &group[1] {
            "opcode" => ("", ""),
            "type_kind" => ("", "typekind"),
            "value_kind" => ("", "valuekind"),
            "metadata_kind" => ("", "metadatakind"),
            "linkage" => ("", "linkage"),
            "ordering" => ("atomicordering", ""),
            "record_kind" => ("dbgrecord", ""),
            "tail_kind" => ("tailcallkind", ""),
            "gep_flag" => ("gepflag", ""),
            "fast_math" => ("fastmath", ""),
            "attribute_index" => ("attribute", "index"),
            other => panic!("no spelling is known for `{other}`"),
        };
        for code in pattern(r"(\w+) = ([\w:]+)").captures_iter(&group[2]) {
            let name = format!("llvm{before}{}{after}", code[1].replace('_', "").to_lowercase());
            let ours = if &code[2] == "u32::MAX" { u32::MAX } else { code[2].parse().unwrap() };
            assert_eq!(Some(&ours), theirs.get(&name), "{name}");
        }
    }
    assert_eq!(theirs["llvminteq"], 32);
}
