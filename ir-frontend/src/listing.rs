//! The module as text, with each line tied to its id, and names for ids.

use std::fmt;

use ascribe_arith::Number;
use hashbrown::HashMap;

use crate::{Block, Constant, Error, Func, Ir, Kind, Module, Place, Val, llvm};

/// What a line of the listing holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Line {
    /// The `define` of a function.
    Function(Func),
    /// A block's label.
    Label(Block),
    /// The first line of an instruction.
    Instruction(Val),
    /// Another line of a function: a comment, a debug record, the rest of an instruction, the closing brace.
    Within(Func),
    /// A line outside all functions.
    Other,
}

/// Where debug info says that an instruction comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The file, as the compiler was given it.
    pub file: String,
    /// The line, from one.
    pub line: u32,
    /// The column, from one; zero if not recorded.
    pub column: u32,
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A module as LLVM prints it. Names keep their `%` or `@` and their quotes.
#[derive(Default)]
pub struct Listing {
    lines: Vec<(Line, String)>,
    line_of: HashMap<Val, usize>,
    names: HashMap<Val, String>,
    labels: HashMap<Block, String>,
    locations: HashMap<Val, SourceLocation>,
    copy_numbers: HashMap<Val, u32>,
}

impl Module<'_> {
    /// Prints the module for `ir`, its latest and complete lowering.
    pub fn listing(&self, ir: &Ir) -> Result<Listing, Error> {
        let (handles, mut listing) = (self.handles(ir)?, Listing::default());
        let text = String::from_utf8_lossy(&self.to_text()).into_owned();
        let (mut lines, mut definitions) = (text.lines(), ir.functions().filter(|&function| ir[function].has_body()));
        while let Some(line) = lines.next() {
            let Some(function) = line.starts_with("define ").then(|| definitions.next()).flatten() else {
                listing.lines.push((Line::Other, line.to_owned()));
                continue;
            };
            listing.head(ir, function, line, |value| handles.get(value).map(llvm::name).unwrap_or_default());
            listing.body(ir, function, &mut lines);
        }
        for value in ir.values() {
            let Some(handle) = handles.get(value) else { continue };
            if matches!(ir.constant(value), Some(Constant::Defined | Constant::Unknown)) && ir[value].ty.is_scalar() {
                listing.names.insert(value, llvm::take_message(llvm::print_value(handle)).chars().take(60).collect());
            } else if llvm::is_instruction(handle) && llvm::debug_line(handle) != 0 {
                let file = String::from_utf8_lossy(&llvm::bytes(|len| llvm::debug_file(handle, len))).into_owned();
                listing.locations.insert(
                    value,
                    SourceLocation { file, line: llvm::debug_line(handle), column: llvm::debug_column(handle) },
                );
            }
        }
        listing.number_copies(ir);
        Ok(listing)
    }
}

impl Listing {
    fn head(&mut self, ir: &Ir, function: Func, line: &str, name_of: impl Fn(Val) -> Vec<u8>) {
        self.lines.push((Line::Function(function), line.to_owned()));
        let address = ir[ir[function].symbol].address;
        let (name, mut numbers) = (name_of(address), 0..);
        let numbered = || line.find('@').map_or("", |at| leading_name(&line[at..])).to_owned();
        self.names.insert(address, if name.is_empty() { numbered() } else { spell('@', &name) });
        for parameter in ir[function].parameters() {
            let name = name_of(parameter);
            self.names.insert(
                parameter,
                if name.is_empty() { format!("%{}", numbers.next().unwrap_or(0)) } else { spell('%', &name) },
            );
        }
        // An entry block without a name has no label line.
        self.labels.extend(ir[function].blocks().next().map(|entry| (entry, format!("%{}", numbers.start))));
    }

    fn body<'a>(&mut self, ir: &Ir, function: Func, lines: impl Iterator<Item = &'a str>) {
        let mut instructions = ir.instructions(function).peekable();
        for line in lines {
            let code = line.strip_prefix("  ").filter(|code| !code.starts_with([' ', ']', '#', ';']));
            let is_label = !line.is_empty() && !line.starts_with([' ', ';', '}']);
            let kind = match (code, instructions.peek().copied()) {
                (Some(code), Some(value)) => {
                    instructions.next();
                    self.line_of.insert(value, self.lines.len());
                    self.names.extend(code.starts_with('%').then(|| (value, leading_name(code).to_owned())));
                    Line::Instruction(value)
                }
                (None, Some(first)) if is_label => {
                    self.labels.insert(ir[first].block, leading_name(&format!("%{line}")).to_owned());
                    Line::Label(ir[first].block)
                }
                _ => Line::Within(function),
            };
            self.lines.push((kind, line.to_owned()));
            if line == "}" {
                break;
            }
        }
    }

    /// Counts the copies of each value from one. Arguments of calls come last, since `show` does not list them.
    fn number_copies(&mut self, ir: &Ir) {
        let refined = ir.values().filter(|&value| matches!(ir[value].kind, Kind::Copy(_) | Kind::Merge(_)));
        let passed = ir.values().filter(|&value| matches!(ir[value].kind, Kind::Passed(..)));
        let mut counts = HashMap::new();
        for value in refined.chain(passed) {
            let count = counts.entry((ir.function_of(value), ir.original(value))).or_insert(0);
            *count += 1;
            self.copy_numbers.insert(value, *count);
        }
    }

    /// Every line.
    pub fn lines(&self) -> impl Iterator<Item = (Line, &str)> {
        self.lines.iter().map(|(kind, text)| (*kind, &text[..]))
    }

    /// The first line of an instruction, without its indentation.
    pub fn text(&self, instruction: Val) -> Option<&str> {
        self.line_of.get(&instruction).map(|&line| self.lines[line].1.trim_start())
    }

    /// An instruction's place in the source, if the module has debug info.
    pub fn location(&self, instruction: Val) -> Option<&SourceLocation> {
        self.locations.get(&instruction)
    }

    /// A block's name.
    pub fn label(&self, block: Block) -> &str {
        self.labels.get(&block).map_or("", |label| label)
    }

    /// A function's name.
    pub fn function_name(&self, ir: &Ir, function: Func) -> String {
        self.name(ir, ir[ir[function].symbol].address)
    }

    /// A value's name within its function. Copies and merges are their original's with a number, as in `%x'1`, and
    /// parts their aggregate's with the indices, as in `%pair[0]`.
    pub fn name(&self, ir: &Ir, value: Val) -> String {
        if let Some(name) = self.names.get(&value) {
            return name.clone();
        }
        if let Some((whole, leaf)) = ir.whole(value) {
            return leaf.path.iter().fold(self.name(ir, whole), |name, index| format!("{name}[{index}]"));
        }
        match (ir.constant(value), ir[value].kind) {
            (Some(Constant::Number(Number::Int(int))), _) => int.to_string(),
            (Some(Constant::Number(Number::Float(float))), _) => float.to_string(),
            (Some(Constant::Null), _) => "null".to_owned(),
            (Some(Constant::Undef), _) => "undef".to_owned(),
            (Some(Constant::Poison), _) => "poison".to_owned(),
            (Some(Constant::Absolute(address)), _) => format!("address {address}"),
            (Some(&Constant::Address(symbol, 0, _)), _) => spell('@', ir[symbol].name.as_bytes()),
            (Some(&Constant::Address(symbol, offset, _)), _) => {
                format!("{}+{offset}", spell('@', ir[symbol].name.as_bytes()))
            }
            (Some(_), _) => "constant".to_owned(),
            (_, Kind::Argument(index)) => format!("%{index}"),
            (_, Kind::Returned) => "ret".to_owned(),
            (_, Kind::Contents) => format!("memory behind {}", self.name(ir, ir.operands(value)[0])),
            (_, Kind::Copy(_) | Kind::Merge(_) | Kind::Passed(..)) => {
                format!("{}'{}", self.name(ir, ir.original(value)), self.copy_numbers.get(&value).unwrap_or(&0))
            }
            _ => format!("`{}`", self.text(value).unwrap_or_default()),
        }
    }

    /// A value's name with its function's, as in `@f:%x`.
    pub fn full_name(&self, ir: &Ir, value: Val) -> String {
        let name = self.name(ir, value);
        ir.function_of(value).map_or(name.clone(), |function| format!("{}:{name}", self.function_name(ir, function)))
    }

    /// A place within its function, in words.
    pub fn place(&self, ir: &Ir, place: Place) -> String {
        match place {
            Place::Always => "always".to_owned(),
            Place::Entry(_) => "entry".to_owned(),
            Place::Block(block) => format!("block {}", self.label(block)),
            Place::Edge(edge) => format!("edge {} -> {}", self.label(ir[edge].from), self.label(ir[edge].to)),
            Place::After(value) => format!("after {}", self.name(ir, value)),
            Place::Arm(select, truth) => format!("{truth} arm of {}", self.name(ir, select)),
            Place::Undecided(select) => format!("undef condition of {}", self.name(ir, select)),
            Place::Target(call) => format!("a callee of {}", self.name(ir, ir[call].value)),
        }
    }
}

/// The `%name` or `@name` that `text` starts with. Quotes within a quoted name are escaped.
fn leading_name(text: &str) -> &str {
    let end = match text[1..].strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|end| end + 3),
        None => text[1..].find(|next: char| !is_bare(next as u8)).map(|end| end + 1),
    };
    &text[..end.unwrap_or(text.len())]
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-$._".contains(&byte)
}

/// A name as the LangRef spells it.
fn spell(sigil: char, name: &[u8]) -> String {
    if name.iter().all(|&byte| is_bare(byte) && byte != b'$') && !name.first().is_some_and(u8::is_ascii_digit) {
        return format!("{sigil}{}", String::from_utf8_lossy(name));
    }
    let escape = |&byte: &u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("{sigil}\"{}\"", name.iter().map(escape).collect::<String>())
}
