//! Corrections for mistyped names.

/// The few candidates that are most like `given`, best first.
pub(crate) fn similar(given: &str, candidates: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let score = |candidate: &str| match strsim::jaro_winkler(given, candidate) {
        likeness if given.len() > 3 && candidate.contains(given.trim_start_matches(['@', '%'])) => likeness.max(0.85),
        likeness => likeness,
    };
    let mut scored: Vec<(f64, String)> =
        candidates.into_iter().map(Into::into).map(|name| (score(&name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Where there are only a few, any of them may be what was meant.
    let floor = if scored.len() <= 3 { 0.0 } else { f64::max(0.7, scored[0].0 - 0.1) };
    scored.into_iter().filter(|(likeness, _)| *likeness >= floor).take(3).map(|(_, name)| name).collect()
}
