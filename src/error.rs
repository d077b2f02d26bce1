//! What can go wrong in a run.

/// A failure of [`Ascribe`](crate::Ascribe).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// LLVM could not be loaded, the input is bad, or an edit does not fit.
    #[error(transparent)]
    Ir(#[from] ascribe_ir::Error),
    /// A rule, a lattice or a strategy is at fault.
    #[error("{cause}{}", .position.as_ref().map(|position| format!("\nThat cell is at {position}.")).unwrap_or_default())]
    #[non_exhaustive]
    Solve {
        /// The fault.
        cause: Box<ascribe_framework::Error>,
        /// Its cell's position in the IR.
        position: Option<String>,
    },
    /// A name matches nothing.
    #[error("no {kind} `{name}`{}", did_you_mean(.suggestions))]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for.
        kind: &'static str,
        /// The name.
        name: String,
        /// Names like it.
        suggestions: Vec<String>,
    },
    /// The rewritten module fails LLVM's verifier. It must not be used.
    #[error(
        "the rewritten module is not valid IR, so nothing was written. That is a fault in an attribute or a rewrite; \
         find which by running again with `--only NAME` for each name in `ascribe list`.\n{0}"
    )]
    InvalidOutput(Box<ascribe_ir::Error>),
}

impl Error {
    pub(crate) fn unknown(kind: &'static str, name: &str, known: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::UnknownName { kind, name: name.to_owned(), suggestions: crate::suggest::similar(name, known) }
    }
}

fn did_you_mean(suggestions: &[String]) -> String {
    if suggestions.is_empty() { String::new() } else { format!("; did you mean `{}`?", suggestions.join("`, `")) }
}
