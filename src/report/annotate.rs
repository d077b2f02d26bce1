//! The listing with the facts of each line, which every format of `show` renders.

use std::collections::HashMap;

use ascribe_ir::{Condition, Func, Ir, Kind, Line, Listing, Place, Position, Val};

use crate::Analysis;

/// The facts of one position.
pub(crate) struct Note {
    pub position: Position,
    /// How the line names it; empty for the line's own value, function, call or block.
    pub subject: String,
    /// By attribute.
    pub facts: Vec<(&'static str, String)>,
    /// The attributes that are not built in. Their values mean little without their names.
    added: Vec<&'static str>,
}

/// A predicate copy or a merge.
pub(crate) struct Refined {
    /// Where it comes from and what holds there.
    pub definition: String,
    pub note: Note,
}

pub(crate) struct AnnotatedLine<'a> {
    pub line: Line,
    pub text: &'a str,
    pub notes: Vec<Note>,
    /// Those that start to hold after this line.
    pub refined: Vec<Refined>,
}

impl Note {
    /// All facts on one line. A range adds nothing for a reader who has the set.
    pub fn summary(&self) -> String {
        let has_set = self.facts.iter().any(|(attribute, _)| *attribute == "potential-values");
        let worth_saying = self.facts.iter().filter(|(attribute, _)| !(has_set && *attribute == "range"));
        let said = |(attribute, fact): &(_, String)| {
            if self.added.contains(attribute) { format!("{attribute}({fact})") } else { fact.clone() }
        };
        worth_saying.map(said).collect::<Vec<_>>().join(" ")
    }
}

impl AnnotatedLine<'_> {
    /// The facts of all its positions on one line.
    pub fn summary(&self) -> String {
        let with_subject = |note: &Note| match &note.subject[..] {
            "" => note.summary(),
            subject => format!("{subject}: {}", note.summary()),
        };
        self.notes.iter().filter(|note| !note.facts.is_empty()).map(with_subject).collect::<Vec<_>>().join("; ")
    }

    pub fn is_dead(&self) -> bool {
        let own = self.notes.first().map_or(&[][..], |note| &note.facts);
        own.iter().any(|(attribute, fact)| *attribute == "liveness" && fact == "dead")
    }

    /// Its own notes, then those of its copies and merges with their definitions.
    pub fn all_notes(&self) -> impl Iterator<Item = (&Note, Option<&str>)> {
        let refined = self.refined.iter().map(|refined| (&refined.note, Some(&refined.definition[..])));
        self.notes.iter().map(|note| (note, None)).chain(refined)
    }
}

impl Refined {
    pub fn summary(&self) -> String {
        let separator = if self.note.facts.is_empty() { "" } else { ": " };
        format!("{} = {}{separator}{}", self.note.subject, self.definition, self.note.summary())
    }
}

/// The lines of each function that has a body.
pub(super) fn by_function<'a, 'b>(
    ir: &Ir,
    lines: &'a [AnnotatedLine<'b>],
) -> impl Iterator<Item = (Func, &'a [AnnotatedLine<'b>])> {
    let groups = lines.chunk_by(|a, b| function_of(ir, a.line) == function_of(ir, b.line));
    groups.filter_map(|lines| Some((function_of(ir, lines[0].line)?, lines)))
}

/// All lines of the module, or those of one function.
pub(crate) fn annotate<'a>(analysis: &Analysis, listing: &'a Listing, only: Option<Func>) -> Vec<AnnotatedLine<'a>> {
    let ir = analysis.ir();
    let mut refined = HashMap::<_, Vec<_>>::new();
    for value in ir.values().filter(|&value| only.is_none() || ir.function_of(value) == only) {
        if let Some((line, definition)) = define(ir, listing, value) {
            let note = note(analysis, listing, Position::Floating(value), listing.name(ir, value));
            refined.entry(line).or_default().push(Refined { definition, note });
        }
    }
    let lines = listing.lines().filter(|&(line, _)| only.is_none() || function_of(ir, line) == only);
    lines
        .map(|(line, text)| AnnotatedLine {
            line,
            text,
            notes: notes(analysis, listing, line),
            refined: refined.remove(&line).unwrap_or_default(),
        })
        .collect()
}

fn function_of(ir: &Ir, line: Line) -> Option<Func> {
    match line {
        Line::Function(function) | Line::Within(function) => Some(function),
        Line::Label(block) => Some(ir[block].function),
        Line::Instruction(value) => ir.function_of(value),
        _ => None,
    }
}

fn note(analysis: &Analysis, listing: &Listing, position: Position, subject: String) -> Note {
    Note { position, subject, facts: analysis.describe_by_name(listing, position), added: analysis.added.clone() }
}

fn notes(analysis: &Analysis, listing: &Listing, line: Line) -> Vec<Note> {
    let (ir, own) = (analysis.ir(), |position| note(analysis, listing, position, String::new()));
    let mut notes = Vec::new();
    match line {
        Line::Function(function) => {
            notes.push(own(Position::Function(function)));
            let values =
                ir[function].parameters().chain([ir[function].returned]).filter(|&value| ir[value].ty.is_data());
            let values = values.flat_map(|value| ir.with_parts(value));
            let is_live = analysis.is_live(ir[function].entry);
            notes.extend(
                values
                    .filter(|_| is_live)
                    .map(|value| note(analysis, listing, ir.position(value), listing.name(ir, value))),
            );
        }
        Line::Label(block) => notes.push(own(Position::Block(block))),
        // Everything is true of what never happens.
        Line::Instruction(value) if !analysis.executes(value) => {
            notes.push(own(Position::Floating(value)));
            notes[0].facts.retain(|(attribute, _)| *attribute == "liveness");
        }
        Line::Instruction(value) => {
            notes.push(own(ir.position(value)));
            name_dead_edges(analysis, listing, value, &mut notes[0]);
            let own_parts = ir.parts(value).iter().filter(|&&part| ir.whole(part).is_some_and(|of| of.0 == value));
            notes.extend(
                own_parts.map(|&part| note(analysis, listing, Position::Floating(part), listing.name(ir, part))),
            );
            if let Kind::Call(call) = ir[value].kind {
                notes.push(note(analysis, listing, Position::CallSite(call), "call".to_owned()));
                let variable = (0..).zip(ir.arguments(call)).filter(|&(_, &argument)| ir.constant(argument).is_none());
                notes.extend(variable.map(|(index, &argument)| {
                    note(
                        analysis,
                        listing,
                        Position::CallSiteArgument(call, index),
                        listing.name(ir, ir.original(argument)),
                    )
                }));
            }
        }
        _ => {}
    }
    notes
}

/// Liveness knows no labels, so it numbers a terminator's dead edges.
fn name_dead_edges(analysis: &Analysis, listing: &Listing, instruction: Val, note: &mut Note) {
    let ir = analysis.ir();
    let block = &ir[ir[instruction].block];
    if instruction == block.terminator() && analysis.is_enabled("liveness") {
        let dead = block.edges().filter(|&edge| !analysis.is_live(ir[edge].at));
        let labels: Vec<_> = dead.map(|edge| listing.label(ir[edge].to)).collect();
        note.facts.retain(|(attribute, _)| *attribute != "liveness");
        note.facts.extend((!labels.is_empty()).then(|| ("liveness", format!("never goes to {}", labels.join(", ")))));
    }
}

/// The line after which a copy or a merge starts to hold, and its definition in words.
fn define(ir: &Ir, listing: &Listing, value: Val) -> Option<(Line, String)> {
    let name = |value| listing.name(ir, value);
    if let Kind::Merge(_) = ir[value].kind {
        let inputs: Vec<_> = ir
            .incoming(value)
            .map(|(input, edge)| format!("{} from {}", name(input), listing.label(ir[edge].from)))
            .collect();
        return Some((Line::Label(ir[value].block), format!("merge of {}", inputs.join(", "))));
    }
    let (condition, place) = ir.condition(value)?;
    let original = name(ir.original(value));
    let holds = match condition {
        Condition::Compare(predicate, other) => format!("{original} {predicate} {}", name(other)),
        Condition::OperandOf(user, result) => format!("{} is {}", name(user), name(result)),
        _ => format!("{original} has been accessed"),
    };
    let (anchor, at) = match place {
        Place::Edge(edge) => (ir[ir[edge].from].terminator(), format!(" on {}", listing.place(ir, place))),
        Place::Arm(select, _) => (select, format!(" in the {}", listing.place(ir, place))),
        Place::After(instruction) => (instruction, String::new()),
        _ => return None,
    };
    Some((Line::Instruction(anchor), format!("copy of {}{at}, where {holds}", name(ir.operands(value)[0]))))
}
