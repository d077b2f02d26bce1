//! Lines drawn as a tree.

use std::fmt;

/// A line, and the lines that justify it.
pub(crate) struct Tree {
    pub text: String,
    pub children: Vec<Tree>,
}

impl Tree {
    pub fn leaf(text: impl Into<String>) -> Self {
        Self { text: text.into(), children: Vec::new() }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        writeln!(f, "{}", self.text)?;
        self.children.iter().enumerate().try_for_each(|(position, child)| {
            let is_last = position + 1 == self.children.len();
            write!(f, "{indent}{}", if is_last { "└─ " } else { "├─ " })?;
            child.write(f, &format!("{indent}{}", if is_last { "   " } else { "│  " }))
        })
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}
