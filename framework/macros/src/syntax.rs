//! The grammar of a block of rules.

use proc_macro2::{Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Generics, Ident, Pat, Path, Result, Token, Type, Visibility, token};

pub struct Block {
    pub framework: TokenTree,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub givens: Vec<(Ident, Type)>,
    pub includes: Vec<Type>,
    pub channels: Vec<(Path, Ident)>,
    pub declarations: Vec<Declaration>,
    pub rules: Vec<Rule>,
    pub stages: Vec<Stage>,
}

/// An `ascent!` program, with the rules that fill its inputs.
pub struct Stage {
    pub name: String,
    pub span: Span,
    pub program: Type,
    /// Their heads name relations of the program.
    pub inputs: Vec<Rule>,
    /// A relation of the program, and the one of ours that takes its rows.
    pub outputs: Vec<(Ident, Path)>,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub columns: Vec<Type>,
    /// Whether a plain relation may repeat rows.
    pub is_bag: bool,
    /// The value type of a lattice; `None` for a plain relation.
    pub value: Option<Type>,
}

pub struct Rule {
    pub name: String,
    pub span: Span,
    pub head: Head,
    pub body: Vec<Clause>,
}

pub enum Head {
    Row(Path, Vec<Expr>),
    Cell { role: Role, cell: Cell, value: Option<Box<Expr>> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Join,
    /// `:=`, which joins and covers.
    Define,
    Cover,
    Known,
    Widen,
    Reduce,
}

pub struct Cell {
    pub lattice: Path,
    pub channel: Option<Ident>,
    pub key: Expr,
}

impl Cell {
    /// Whether it is `lattice[..]`.
    pub fn is_every(&self) -> bool {
        matches!(&self.key, Expr::Range(range) if range.start.is_none() && range.end.is_none())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Open,
    Frozen,
    Earlier,
}

pub enum Clause {
    Row { relation: Path, arguments: Vec<Argument>, negated: bool },
    Guard { cell: Cell, negated: bool },
    Read { variable: Ident, cell: Cell, timing: Timing },
    All { variable: Ident, relation: Path },
    Each { pattern: Pat, cell: Cell, otherwise: Option<Box<Expr>> },
    If(Expr),
    Let { pattern: Pat, value: Expr, refutable: bool },
    For { pattern: Pat, values: Expr },
}

pub enum Argument {
    Ignored,
    Variable(Ident),
    Pattern(Pat),
    Value(Expr),
}

pub fn is_variable(name: &Ident) -> bool {
    !name.to_string().starts_with(char::is_uppercase)
}

pub fn text(tokens: &impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Consumes `word` if a name follows it, so that relations may be called `known` or `cover` too.
fn keyword(input: ParseStream, word: &str) -> Result<bool> {
    let found = input.cursor().ident().is_some_and(|(first, rest)| first == word && rest.ident().is_some());
    if found {
        input.parse::<Ident>()?;
    }
    Ok(found)
}

/// Consumes `bag` or `relation`. Returns whether it was the first, and whether it was either.
fn relation_keyword(input: ParseStream) -> Result<(bool, bool)> {
    let is_bag = keyword(input, "bag")?;
    Ok((is_bag, is_bag || keyword(input, "relation")?))
}

fn parenthesized<T: Parse>(input: ParseStream) -> Result<Vec<T>> {
    let inner;
    syn::parenthesized!(inner in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&inner)?.into_iter().collect())
}

impl Parse for Block {
    fn parse(input: ParseStream) -> Result<Self> {
        let framework = input.parse()?;
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![struct]>().map_err(|_| input.error("a block of rules starts with `struct Name;`"))?;
        let mut block = Self {
            framework,
            attributes,
            visibility,
            name: input.parse()?,
            generics: input.parse()?,
            givens: Vec::new(),
            includes: Vec::new(),
            channels: Vec::new(),
            declarations: Vec::new(),
            rules: Vec::new(),
            stages: Vec::new(),
        };
        input.parse::<Token![;]>()?;
        while !input.is_empty() {
            block.parse_item(input)?;
            input.parse::<Token![;]>()?;
        }
        Ok(block)
    }
}

impl Block {
    fn parse_item(&mut self, input: ParseStream) -> Result<()> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if keyword(input, "lattice")? {
            let (name, columns): (Ident, _) = (input.parse()?, parenthesized(input)?);
            if columns.is_empty() || !input.peek(Token![:]) {
                return Err(Error::new(
                    name.span(),
                    "write `lattice name(Key): Value;`; for a single cell, the key is `()`",
                ));
            }
            input.parse::<Token![:]>()?;
            self.declarations.push(Declaration {
                attributes,
                visibility,
                name,
                columns,
                is_bag: false,
                value: Some(input.parse()?),
            });
        } else if let (is_bag, true) = relation_keyword(input)? {
            let (name, columns) = (input.parse()?, parenthesized(input)?);
            self.declarations.push(Declaration { attributes, visibility, name, columns, is_bag, value: None });
        } else if keyword(input, "given")? {
            let (name, _, ty): (_, Token![:], _) = (input.parse()?, input.parse()?, input.parse()?);
            self.givens.push((name, ty));
        } else if keyword(input, "include")? {
            self.includes.push(input.parse()?);
        } else if keyword(input, "channel")? {
            let (lattice, _, name): (_, Token![.], _) = (input.parse()?, input.parse()?, input.parse()?);
            self.channels.push((lattice, name));
        } else if keyword(input, "stage")? {
            self.stages.push(parse_stage(input, &attributes)?);
        } else {
            self.rules.push(parse_rule(input, &attributes)?);
        }
        Ok(())
    }
}

fn parse_stage(input: ParseStream, attributes: &[Attribute]) -> Result<Stage> {
    let (span, program) = (input.span(), input.parse::<Type>()?);
    let body;
    syn::braced!(body in input);
    let mut inputs = Vec::new();
    while !body.is_empty() {
        let attributes = body.call(Attribute::parse_outer)?;
        inputs.push(parse_rule(&body, &attributes)?);
        body.parse::<Token![;]>()?;
    }
    if !keyword(input, "gives")? {
        return Err(input.error("name the results: `gives its_relation as ours, another as more`"));
    }
    let output = |input: ParseStream| {
        let (theirs, _, ours): (_, Token![as], _) = (input.parse()?, input.parse()?, input.parse()?);
        Ok((theirs, ours))
    };
    let outputs = Punctuated::<_, Token![,]>::parse_separated_nonempty_with(input, output)?.into_iter().collect();
    let name = doc_summary(attributes).filter(|name| !name.is_empty()).unwrap_or_else(|| text(&program));
    Ok(Stage { name, span, program, inputs, outputs })
}

/// The head is cut off first, since Rust would read `x <-- y` as a comparison.
fn parse_rule(input: ParseStream, attributes: &[Attribute]) -> Result<Rule> {
    let span = input.span();
    let (mut head, mut other_arrow) = (TokenStream::new(), None);
    while !input.is_empty() && !input.peek(Token![;]) && !at_arrow(input) {
        if at_symbol(input, "<-") || at_symbol(input, ":-") {
            other_arrow.get_or_insert(input.span());
        }
        head.extend([input.parse::<TokenTree>()?]);
    }
    let mut name = doc_summary(attributes).unwrap_or_default();
    let mut body = Vec::new();
    if at_arrow(input) {
        (0..3).try_for_each(|_| input.parse::<TokenTree>().map(drop))?;
        body.extend(Punctuated::<Clause, Token![,]>::parse_separated_nonempty(input)?);
    }
    if !input.peek(Token![;]) {
        return Err(input.error("expected `,` before another clause, or `;` after the last"));
    }
    if name.is_empty() {
        let relations = body.iter().filter_map(|clause| match clause {
            Clause::Row { relation, negated: false, .. } => Some(text(relation)),
            _ => None,
        });
        name = format!("{} <-- {}", text(&head), relations.collect::<Vec<_>>().join(", "));
    }
    let head = Head::parse.parse2(head).map_err(|error| match other_arrow.filter(|_| body.is_empty()) {
        Some(arrow) => Error::new(arrow, "a rule's arrow is `<--`"),
        None => error,
    })?;
    Ok(Rule { name, span, head, body })
}

fn at_arrow(input: ParseStream) -> bool {
    at_symbol(input, "<--")
}

fn at_symbol(input: ParseStream, symbol: &str) -> bool {
    let (mut cursor, last) = (input.cursor(), symbol.len() - 1);
    symbol.chars().enumerate().all(|(position, expected)| match cursor.punct() {
        Some((punct, rest))
            if punct.as_char() == expected && (position == last || punct.spacing() == Spacing::Joint) =>
        {
            cursor = rest;
            true
        }
        _ => false,
    })
}

/// The first sentence of the doc comment.
fn doc_summary(attributes: &[Attribute]) -> Option<String> {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    });
    let paragraph = lines.collect::<Vec<_>>().join(" ");
    Some(paragraph.split(". ").next()?.trim_end_matches('.').to_owned())
}

impl Parse for Head {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut role = Role::Join;
        let words = [("cover", Role::Cover), ("known", Role::Known), ("widen", Role::Widen), ("reduce", Role::Reduce)];
        for (word, named) in words {
            if role == Role::Join && keyword(input, word)? {
                role = named;
            }
        }
        let path: Path = input.parse()?;
        let head = if role == Role::Join && input.peek(token::Paren) {
            Self::Row(path, parenthesized(input)?)
        } else {
            let cell = parse_cell(path, input)?;
            if role == Role::Join && input.parse::<Option<Token![:]>>()?.is_some() {
                role = Role::Define;
            }
            let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
            match (role, &value) {
                (Role::Cover, Some(value)) => return Err(Error::new_spanned(value, "`cover` takes no value")),
                (Role::Known | Role::Widen | Role::Reduce | Role::Define, None) => {
                    return Err(Error::new(cell.lattice.span(), "this rule needs `= value` after its cell"));
                }
                _ => Self::Cell { role, cell, value },
            }
        };
        if input.is_empty() { Ok(head) } else { Err(input.error("expected `<--` or `;`")) }
    }
}

/// Whether `lattice[` or `lattice.channel[` comes next.
fn at_cell(input: ParseStream) -> bool {
    let ahead = input.fork();
    ahead.parse::<Path>().is_ok()
        && (ahead.peek(token::Bracket) || ahead.peek(Token![.]) && ahead.peek3(token::Bracket))
}

fn parse_cell(lattice: Path, input: ParseStream) -> Result<Cell> {
    let channel = input.parse::<Option<Token![.]>>()?.map(|_| input.parse()).transpose()?;
    if !input.peek(token::Bracket) {
        return Err(Error::new_spanned(lattice, "expected a cell, `lattice[key]`, or a row, `relation(a, b)`"));
    }
    let inner;
    syn::bracketed!(inner in input);
    let (span, parts) = (inner.span(), Punctuated::<Expr, Token![,]>::parse_separated_nonempty(&inner)?);
    let key = if parts.len() == 1 { parts[0].clone() } else { syn::parse_quote_spanned!(span=> (#parts)) };
    Ok(Cell { lattice, channel, key })
}

/// Whether `each pattern in` comes next. A relation may be called `each` too.
fn at_each(input: ParseStream) -> bool {
    let ahead = input.fork();
    ahead.parse::<Ident>().is_ok_and(|word| word == "each")
        && Pat::parse_multi(&ahead).is_ok()
        && ahead.peek(Token![in])
}

fn parse_each(input: ParseStream) -> Result<Clause> {
    let (_, pattern, _): (Ident, _, Token![in]) = (input.parse()?, Pat::parse_multi(input)?, input.parse()?);
    if !at_cell(input) {
        return Err(input.error("`each` takes the members of a cell, `lattice[key]`; for any other items, write `for`"));
    }
    let cell = parse_cell(input.parse()?, input)?;
    let otherwise = input.parse::<Option<Token![else]>>()?.map(|_| input.parse()).transpose()?;
    Ok(Clause::Each { pattern, cell, otherwise })
}

impl Parse for Clause {
    fn parse(input: ParseStream) -> Result<Self> {
        if at_each(input) {
            return parse_each(input);
        }
        let refutable = input.parse::<Option<Token![if]>>()?.is_some();
        if input.parse::<Option<Token![let]>>()?.is_some() {
            let pattern = Pat::parse_multi(input)?;
            input.parse::<Token![=]>()?;
            return Ok(Self::Let { pattern, value: input.parse()?, refutable });
        }
        if refutable {
            return Ok(Self::If(input.parse()?));
        }
        if input.parse::<Option<Token![for]>>()?.is_some() {
            let pattern = Pat::parse_multi(input)?;
            input.parse::<Token![in]>()?;
            return Ok(Self::For { pattern, values: input.parse()? });
        }
        if input.peek(Ident) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
            let (variable, _): (_, Token![=]) = (input.parse()?, input.parse()?);
            if keyword(input, "all")? {
                return Ok(Self::All { variable, relation: input.parse()? });
            }
            let timing = match () {
                () if keyword(input, "frozen")? => Timing::Frozen,
                () if keyword(input, "earlier")? => Timing::Earlier,
                () => Timing::Open,
            };
            if !at_cell(input) {
                let help = format!("`{variable} = lattice[key]` reads a cell; to bind anything else, start with `let`");
                return Err(input.error(help));
            }
            return Ok(Self::Read { variable, cell: parse_cell(input.parse()?, input)?, timing });
        }
        let negated = input.parse::<Option<Token![!]>>()?.is_some();
        let ahead = input.fork();
        let is_row = ahead.parse::<Path>().is_ok() && ahead.peek(token::Paren);
        if !is_row && !at_cell(input) {
            return Err(input.error("expected `relation(a, b)` or `lattice[key]`; a condition starts with `if`"));
        }
        let path = input.parse()?;
        if is_row {
            Ok(Self::Row { relation: path, arguments: parenthesized(input)?, negated })
        } else {
            Ok(Self::Guard { cell: parse_cell(path, input)?, negated })
        }
    }
}

impl Parse for Argument {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.parse::<Option<Token![?]>>()?.is_some() {
            return Ok(Self::Pattern(Pat::parse_multi(input)?));
        }
        Ok(match input.parse()? {
            Expr::Infer(_) => Self::Ignored,
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) if is_variable(name) => Self::Variable(name.clone()),
                _ => Self::Value(Expr::Path(path)),
            },
            value => Self::Value(value),
        })
    }
}
