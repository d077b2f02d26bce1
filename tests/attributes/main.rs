//! Each deduction, where it must fire and where it must not.

#[path = "../common/mod.rs"]
mod common;

mod align;
mod captures;
mod contents;
mod deep_programs;
mod dense;
mod dereferenceable;
mod effects;
mod lattice_laws;
mod liveness;
mod noalias;
mod nofpclass;
mod nonnull;
mod noundef;
mod parts;
mod potential_values;
mod predicates;
mod random_programs;
mod range;
mod readonly;
mod simplify;
mod undefined_behavior;

use ascribe::Ascribe;
use regex::Regex;

/// After optimising, each function `@yes_…` must match the regular expression and no function `@no_…` may. A function's
/// text includes its attributes, and its own name reads `@f`.
#[track_caller]
fn fires(ascribe: &Ascribe, pattern: &str, source: &str) {
    let (output, pattern) = (common::optimize(ascribe, source), Regex::new(pattern).unwrap());
    let heads = Regex::new(r"define [^@]*@((yes|no)_\w+)").unwrap();
    let cases: Vec<_> = heads.captures_iter(source).map(|head| head.extract().1).collect();
    assert!(["yes", "no"].iter().all(|kind| cases.iter().any(|[_, found]| found == kind)), "give both kinds of case");
    let wrong: Vec<_> = cases
        .into_iter()
        .map(|[name, kind]| (name, kind, common::function(&output, name)))
        .filter(|(name, kind, text)| pattern.is_match(&text.replace(&format!("@{name}("), "@f(")) != (*kind == "yes"))
        .map(|(.., text)| text)
        .collect();
    assert!(wrong.is_empty(), "wrong about `{pattern}`:\n\n{}", wrong.join("\n\n"));
}
