//! Reading attributes out of the text that `opt` prints, and comparing their strength.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use num_bigint::BigInt;

const FUNCTION_FLAGS: [&str; 6] = ["nounwind", "willreturn", "norecurse", "noreturn", "nosync", "nofree"];
const VALUE_FLAGS: [&str; 5] = ["nonnull", "noundef", "noalias", "returned", "nofree"];

/// What an attribute is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    Function,
    Return,
    Parameter(usize),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Position::Function => f.write_str("fn"),
            Position::Return => f.write_str("ret"),
            Position::Parameter(index) => write!(f, "{index}"),
        }
    }
}

/// How much an attribute says.
#[derive(Clone, Debug)]
pub enum Strength {
    /// More is stronger.
    Number(u64),
    /// From `start` up to `end`, wrapping.
    Range { width: u32, start: BigInt, end: BigInt },
    /// The classes of float that are excluded.
    Classes(BTreeSet<String>),
}

const PRESENT: Strength = Strength::Number(1);

impl Strength {
    /// Whether this says at least as much as `other`.
    fn covers(&self, other: &Strength) -> bool {
        match (self, other) {
            (Strength::Number(ours), Strength::Number(theirs)) => ours >= theirs,
            (Strength::Classes(ours), Strength::Classes(theirs)) => ours.is_superset(theirs),
            (Strength::Range { width, start, end }, Strength::Range { start: their_start, end: their_end, .. }) => {
                let mask = (BigInt::from(1) << *width) - 1;
                let distance = |from: &BigInt, to: &BigInt| -> BigInt { (to - from) & &mask };
                distance(their_start, start) + distance(start, end) <= distance(their_start, their_end)
            }
            _ => false,
        }
    }
}

/// An attribute at a position.
pub type Key = (Position, &'static str);

/// The attributes of one function definition.
pub struct Facts {
    /// Those that no other implies.
    pub counted: BTreeMap<Key, Strength>,
    implied: BTreeMap<Key, Strength>,
}

impl Facts {
    fn new(mut stated: BTreeMap<Key, Strength>, parameters: usize) -> Facts {
        let mut implied = BTreeMap::new();
        for (&(position, name), strength) in &stated {
            if name == "dereferenceable" {
                implied.extend(["nonnull", "noundef"].map(|name| ((position, name), PRESENT)));
                implied.insert((position, "dereferenceable_or_null"), strength.clone());
            }
            if position == Position::Function && matches!(name, "nofree" | "no-write" | "no-read") {
                implied.extend((0..parameters).map(|index| ((Position::Parameter(index), name), PRESENT)));
            }
        }
        stated.retain(|key, strength| !implied.get(key).is_some_and(|implied| implied.covers(strength)));
        Facts { counted: stated, implied }
    }

    /// Whether the function has or implies this fact, equal or stronger.
    pub fn holds(&self, key: &Key, strength: &Strength) -> bool {
        self.counted.get(key).or(self.implied.get(key)).is_some_and(|ours| ours.covers(strength))
    }
}

/// A function's name, then the first word of its result's and parameters' types.
pub type Signature = Vec<String>;

/// The facts of each function that a module defines.
pub fn of_module(text: &str) -> BTreeMap<Signature, Facts> {
    let groups: HashMap<_, _> =
        text.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let definition = |line: &str| {
        let (head, rest) = line.strip_prefix("define ")?.split_once('@')?;
        let name_length =
            if let Some(quoted) = rest.strip_prefix('"') { quoted.find('"')? + 2 } else { rest.find('(')? };
        let (parameters, tail) = split_parameters(rest.get(name_length + 1..)?);
        let attributes: Vec<_> = tail.split_whitespace().filter_map(|word| groups.get(word).copied()).collect();

        let mut stated = BTreeMap::new();
        let mut state = |position, facts: Vec<_>| {
            stated.extend(facts.into_iter().map(|(name, strength)| ((position, name), strength)))
        };
        state(Position::Function, function_facts(&attributes.join(" ")));
        state(Position::Return, value_facts(head));
        for (index, parameter) in parameters.iter().enumerate() {
            state(Position::Parameter(index), value_facts(parameter));
        }
        let types = parameters.iter().filter_map(|parameter| parameter.split_whitespace().next());
        let signature = [&rest[..name_length], head.split_whitespace().next_back()?].into_iter().chain(types);
        Some((signature.map(str::to_owned).collect(), Facts::new(stated, parameters.len())))
    };
    text.lines().filter_map(definition).collect()
}

/// The parameters of a list whose `(` is already consumed, and what follows its `)`.
fn split_parameters(text: &str) -> (Vec<&str>, &str) {
    let (mut parameters, mut depth, mut start) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                parameters.extend(Some(&text[start..index]).filter(|parameter| !parameter.trim().is_empty()));
                start = index + 1;
                if character == ')' {
                    return (parameters, &text[start..]);
                }
            }
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
    }
    (parameters, "")
}

/// What stands in the parentheses of `name(...)`.
fn argument<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("{name}("))?.1.split_once(')')?.0)
}

fn flags(text: &str, names: &[&'static str]) -> Vec<(&'static str, Strength)> {
    names
        .iter()
        .filter(|&&name| text.split_whitespace().any(|word| word == name))
        .map(|&name| (name, PRESENT))
        .collect()
}

fn function_facts(text: &str) -> Vec<(&'static str, Strength)> {
    let mut facts = flags(text, &FUNCTION_FLAGS);
    if let Some(effects) = argument(text, "memory") {
        let accesses: HashMap<_, _> =
            effects.split(", ").map(|part| part.split_once(": ").unwrap_or(("other", part))).collect();
        let claims = [
            ("no-write", accesses.values().all(|access| !access.contains("write"))),
            ("no-read", accesses.values().all(|access| !access.contains("read"))),
            ("args-or-inaccessible", accesses.get("other").is_none_or(|&access| access == "none")),
        ];
        facts.extend(claims.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| (name, PRESENT)));
    }
    facts
}

fn value_facts(text: &str) -> Vec<(&'static str, Strength)> {
    let words: Vec<_> = text.split_whitespace().collect();
    let number = |digits: &str| digits.parse().ok().map(Strength::Number);
    let alignment = words.windows(2).find(|pair| pair[0] == "align" && pair[1] != "1");
    let either = |word| (words.contains(&"readnone") || words.contains(&word)).then_some(PRESENT);
    let graded = [
        ("align", alignment.and_then(|pair| number(pair[1]))),
        ("dereferenceable", argument(text, "dereferenceable").and_then(number)),
        ("dereferenceable_or_null", argument(text, "dereferenceable_or_null").and_then(number)),
        (
            "captures",
            argument(text, "captures").map(|components| Strength::Number(1 + u64::from(components == "none"))),
        ),
        ("no-write", either("readonly")),
        ("no-read", either("writeonly")),
        ("range", argument(text, "range").and_then(range)),
        ("nofpclass", argument(text, "nofpclass").map(float_classes)),
    ];
    let mut facts = flags(text, &VALUE_FLAGS);
    facts.extend(graded.into_iter().filter_map(|(name, strength)| Some((name, strength?))));
    facts
}

/// Parses the likes of `i32 -1, 5`.
fn range(text: &str) -> Option<Strength> {
    let (width, bounds) = text.strip_prefix('i')?.split_once(' ')?;
    let (start, end) = bounds.split_once(", ")?;
    Some(Strength::Range { width: width.parse().ok()?, start: start.parse().ok()?, end: end.parse().ok()? })
}

fn float_classes(words: &str) -> Strength {
    let words = words.replace("all", "nan inf zero sub norm");
    let classes = words.split_whitespace().flat_map(|word| match word {
        "nan" => vec!["snan".to_owned(), "qnan".to_owned()],
        "inf" | "zero" | "sub" | "norm" => vec![format!("n{word}"), format!("p{word}")],
        _ => vec![word.to_owned()],
    });
    Strength::Classes(classes.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn implied_attributes_hold_but_are_not_counted() {
        let module = of_module(
            "define void @\"a(b\"({ i8, i8 } %s, ptr nonnull readonly dereferenceable(8) %p) #0 {\n\
             attributes #0 = { memory(argmem: read) }",
        );
        let (signature, facts) = module.first_key_value().unwrap();
        assert_eq!(signature, &["\"a(b\"", "void", "{", "ptr"]);
        let counted: Vec<_> = facts.counted.keys().map(|(position, name)| format!("{position} {name}")).collect();
        assert_eq!(counted, ["fn args-or-inaccessible", "fn no-write", "1 dereferenceable"]);
        assert!(facts.holds(&(Position::Parameter(1), "nonnull"), &PRESENT));
    }

    #[test]
    fn narrower_ranges_and_more_classes_are_stronger() {
        let covers = |ours, theirs| range(ours).unwrap().covers(&range(theirs).unwrap());
        assert!(covers("i8 -1, 2", "i8 -5, 5") && covers("i8 127, -127", "i8 1, 0"));
        assert!(!covers("i8 -1, 2", "i8 0, 5") && !covers("i8 -1, 2", "i8 1, 0"));
        assert!(float_classes("all").covers(&float_classes("nan pinf")));
        assert!(!float_classes("ninf").covers(&float_classes("inf")));
    }
}
