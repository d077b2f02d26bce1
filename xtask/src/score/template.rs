//! Command lines with holes for an input and an output.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tool::{self, Run};

/// The words of a command, in which `{in}` and `{out}` stand for files.
pub struct Template(Vec<String>);

impl Template {
    /// Splits a command at spaces outside quotes.
    pub fn parse(text: &str) -> Result<Template> {
        let (mut words, mut quote) = (vec![String::new()], None);
        for character in text.chars() {
            match (character, quote) {
                ('\'' | '"', None) => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                (' ', None) => words.push(String::new()),
                _ => words.last_mut().expect("there is always a word").push(character),
            }
        }
        words.retain(|word| !word.is_empty());
        ensure!(quote.is_none(), "a quote is not closed in `{text}`");
        ensure!(text.contains("{in}") && text.contains("{out}"), "`{text}` is not a command with {{in}} and {{out}}");
        Ok(Template(words))
    }

    /// One of the named peers, or else a command. The Attributor is that of the given LLVM.
    pub fn peer(name: &str, attributor_version: u32) -> Result<Template> {
        let (version, passes) = match name {
            "attributor" => (attributor_version, "attributor"),
            "classic" => (tool::LLVM, "ipsccp,cgscc(function-attrs),rpo-function-attrs"),
            "ipsccp" => (tool::LLVM, "ipsccp"),
            "ipsccp-cvp" => (tool::LLVM, "ipsccp,function(correlated-propagation)"),
            command => return Template::parse(command),
        };
        Ok(Template::of(tool::llvm_version("opt", version)?.args([
            &format!("-passes={passes}"),
            "{in}",
            "-o",
            "{out}",
        ])))
    }

    /// A command whose arguments already hold the holes.
    pub fn of(command: &Command) -> Template {
        Template(command.words().iter().map(|word| word.to_string_lossy().into_owned()).collect())
    }

    /// The command for these files.
    pub fn fill(&self, input: &Path, output: &Path) -> Command {
        let fill =
            |word: &String| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy());
        let mut command = Command::new(fill(&self.0[0]));
        command.args(self.0[1..].iter().map(fill));
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_file_names_keep_their_spaces() {
        let command = Template::parse("opt  -passes='a, b' {in} -o={out}").unwrap().fill("x y".as_ref(), "z".as_ref());
        assert_eq!(command.words(), ["opt", "-passes=a, b", "x y", "-o=z"]);
    }
}
