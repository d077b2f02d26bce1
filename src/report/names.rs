//! Between ids and the names that people use.

use std::fmt::{self, Write};

use ascribe_framework::AnyKey;
use ascribe_ir::{Block, Call, Edge, Func, Ir, Kind, Listing, Place, Point, Position, Site, Symbol, Val};

use crate::Error;

/// How many characters of a call's text name it.
const CALL_LENGTH: usize = 80;

/// A cell's key as a position in the IR.
pub(crate) fn key_name(ir: &Ir, listing: &Listing, key: AnyKey) -> String {
    let within = |function, what: &str| format!("{}:{what}", listing.function_name(ir, function));
    if let Some(value) = key.downcast::<Val>() {
        if value == Val::outside() { "an unknown receiver".to_owned() } else { listing.full_name(ir, value) }
    } else if let Some(site) = site_of(key) {
        match site {
            Site::Function(function) => listing.function_name(ir, function),
            Site::Call(call) => within(ir[call].caller, &shortened(ir, listing, call)),
        }
    } else if let Some(block) = key.downcast::<Block>() {
        within(ir[block].function, listing.label(block))
    } else if let Some(symbol) = key.downcast::<Symbol>() {
        listing.name(ir, ir[symbol].address)
    } else if let Some(place) = place_of(ir, key) {
        let name = listing.place(ir, place);
        function_at(ir, place)
            .map_or(name.clone(), |function| format!("{}, {name}", listing.function_name(ir, function)))
    } else {
        format!("{key:?}")
    }
}

/// A call without a result goes by its text, which attributes and mangled names make long. The callee stays whole.
fn shortened(ir: &Ir, listing: &Listing, call: Call) -> String {
    let (name, callee) = (listing.name(ir, ir[call].value), listing.name(ir, ir.called(call)));
    let callee_end = name.find(&callee).map_or(0, |start| start + callee.len());
    match name.char_indices().skip(CALL_LENGTH).find(|&(end, _)| end > callee_end) {
        Some((end, _)) if name.starts_with('`') => format!("{}…`", &name[..end]),
        _ => name,
    }
}

/// A position as `explain` takes it. An argument of a call goes by the call, and a call without a result by its text.
pub(crate) fn position_name(ir: &Ir, listing: &Listing, position: Position) -> String {
    match position {
        Position::Function(function) => listing.function_name(ir, function),
        Position::Block(block) => key_name(ir, listing, AnyKey::new(block)),
        Position::CallSite(call) | Position::CallSiteArgument(call, _) => listing.full_name(ir, ir[call].value),
        _ => ir.value_at(position).map(|value| listing.full_name(ir, value)).unwrap_or_default(),
    }
}

/// Text that refuses to grow past a limit. A mangled name refers back to its own parts, so it can stand for gigabytes.
struct Bounded {
    text: String,
    limit: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.text.push_str(more);
        if self.text.len() > self.limit { Err(fmt::Error) } else { Ok(()) }
    }
}

/// A Rust or C++ function's name as its source has it, unless that is over a hundred times as long.
pub(super) fn demangled(ir: &Ir, function: Func) -> Option<String> {
    let name = ir.name(function);
    let mut out = Bounded { text: String::new(), limit: 100 * name.len() };
    if let Ok(as_rust) = rustc_demangle::try_demangle(name) {
        write!(out, "{as_rust:#}").ok()?;
    } else {
        // Without the prefix, a name such as `f` would be read as a type.
        let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?;
        symbol.structured_demangle(&mut out, &Default::default()).ok()?;
    }
    Some(out.text)
}

pub(super) fn site_of(key: AnyKey) -> Option<Site> {
    key.downcast().or_else(|| key.downcast::<Func>().map(Site::from)).or_else(|| key.downcast::<Call>().map(Site::from))
}

pub(super) fn place_of(ir: &Ir, key: AnyKey) -> Option<Place> {
    key.downcast::<Point>().map(|point| ir.place(point)).or_else(|| key.downcast::<Edge>().map(Place::Edge))
}

pub(super) fn function_at(ir: &Ir, place: Place) -> Option<Func> {
    match place {
        Place::Entry(function) => Some(function),
        Place::Block(block) => Some(ir[block].function),
        Place::Edge(edge) => Some(ir[ir[edge].from].function),
        Place::After(value) | Place::Arm(value, _) | Place::Undecided(value) => ir.function_of(value),
        Place::Target(call) => Some(ir[call].caller),
        _ => None,
    }
}

/// Takes the name with or without its `@` and quotes, or demangled if no other function shares that.
pub(crate) fn find_function(ir: &Ir, listing: &Listing, name: &str) -> Result<Func, Error> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let spelled = |function| listing.function_name(ir, function);
    let found = ir.function_named(bare).or_else(|| ir.functions().find(|&function| spelled(function)[1..] == *bare));
    let found = found.or_else(|| {
        let mut namesakes = ir.functions().filter(|&function| demangled(ir, function).as_deref() == Some(bare));
        namesakes.next().filter(|_| namesakes.next().is_none())
    });
    found.ok_or_else(|| Error::unknown("function", &format!("@{bare}"), ir.functions().map(spelled)))
}

pub(crate) fn find_position(ir: &Ir, listing: &Listing, name: &str) -> Result<Position, Error> {
    if let Ok(function) = find_function(ir, listing, name) {
        return Ok(Position::Function(function));
    }
    // A quoted name may have colons of its own.
    let split = name.find(":%").or_else(|| name.find(":`")).or_else(|| name.rfind(':'));
    let (function, local) = split.map_or((name, ""), |colon| (&name[..colon], &name[colon + 1..]));
    let function = find_function(ir, listing, function)?;
    let has_name = |value: &Val| ir[*value].ty != ascribe_ir::Type::Void || local.starts_with('`');
    let copies = ir.values().filter(|&value| {
        ir.function_of(value) == Some(function)
            && matches!(ir[value].kind, Kind::Copy(_) | Kind::Merge(_) | Kind::Part(_))
    });
    let values = ir[function]
        .parameters()
        .chain([ir[function].returned])
        .chain(ir.instructions(function))
        .filter(has_name)
        .chain(copies);
    let values = values.map(|value| (listing.name(ir, value), ir.position(value)));
    let named: Vec<_> = values
        .chain(ir[function].blocks().map(|block| (listing.label(block).to_owned(), Position::Block(block))))
        .collect();
    let found = [local.to_owned(), format!("%{local}")]
        .into_iter()
        .find_map(|local| named.iter().find(|entry| entry.0 == local));
    found.map(|entry| entry.1).ok_or_else(|| {
        let in_full = |local: String| format!("{}:{local}", listing.function_name(ir, function));
        let suggestions =
            crate::suggest::similar(local, named.iter().map(|entry| &entry.0)).into_iter().map(in_full).collect();
        Error::UnknownName { kind: "position", name: name.to_owned(), suggestions }
    })
}
