//! The lattice of potential values, and its transfer functions.

use std::fmt::{self, Debug};
use std::sync::Arc;

use ascribe_arith::{Int, Number, Op, Operation, Outcome, Predicate, Range, Scalar};
use ascribe_framework::Lattice;
use ascribe_framework::lattice::{BoundedSet, Member, update};
use ascribe_ir::{Constant, Ir, Replacement, Symbol, Val};

use crate::Options;

/// A few members, perhaps with `undef`, or any value. The empty set is poison, or no value at all.
///
/// A value that is 7 or `undef` may be replaced by 7. But while the `undef` stays it may be anything, so operations
/// read such a set as any value. Only a comparison keeps the two apart, since a branch on its `undef` is undefined.
#[derive(Clone, PartialEq, Eq)]
pub struct PotentialSet<T> {
    set: BoundedSet<T>,
    /// Always set for any value.
    undef: bool,
}

impl<T: Member> PotentialSet<T> {
    /// Only `undef`.
    pub fn undef() -> Self {
        Self { undef: true, ..Self::bottom() }
    }

    /// The members in order, `undef` aside; `None` for any value.
    pub fn members(&self) -> Option<&[T]> {
        self.set.members()
    }

    /// Whether it may be `undef`.
    pub fn may_be_undef(&self) -> bool {
        self.undef
    }

    /// The members, if the value is always one of them.
    pub fn exactly(&self) -> Option<&[T]> {
        self.members().filter(|_| !self.undef)
    }

    fn filtered(&self, keep: impl FnMut(&T) -> bool) -> Self {
        if self.undef {
            return Self::top();
        }
        let mut kept = self.clone();
        kept.set.retain(keep);
        kept
    }
}

impl<T: Member> From<BoundedSet<T>> for PotentialSet<T> {
    fn from(set: BoundedSet<T>) -> Self {
        Self { undef: set.is_top(), set }
    }
}

impl<T: Member> Lattice for PotentialSet<T> {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        BoundedSet::bottom().into()
    }

    fn top() -> Self {
        BoundedSet::top().into()
    }

    /// Union.
    fn join(&mut self, other: &Self) -> bool {
        let grew = self.set.join(&other.set);
        let undef = self.undef || other.undef || self.set.is_top();
        update(&mut self.undef, undef) | grew
    }

    /// Intersection.
    fn meet(&mut self, other: &Self) -> bool {
        let undef = self.undef && other.undef;
        update(&mut self.undef, undef) | self.set.meet(&other.set)
    }

    fn is_bottom(&self) -> bool {
        !self.undef && self.set.is_bottom()
    }

    fn is_top(&self) -> bool {
        self.set.is_top()
    }
}

impl<T: Member> Debug for PotentialSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(members) = self.members() else { return f.write_str("any") };
        f.debug_set().entries(members).entries(self.undef.then_some(format_args!("undef"))).finish()
    }
}

/// A constant that a value may be.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Possible {
    /// An integer or a float.
    Number(Number),
    /// The null pointer.
    Null,
    /// An address within a function or a global variable.
    Address(Arc<Address>),
}

/// A constant address.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Address {
    /// The constant in the IR.
    pub value: Val,
    /// What it points into.
    pub symbol: Symbol,
    /// How far.
    pub offset: u64,
    name: Arc<str>,
    nullable: bool,
    /// Whether it is inside an object that shares no address with another.
    unique: bool,
}

impl Member for Possible {}

impl Possible {
    fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// Whether the comparison holds, if that is certain.
    fn compare(&self, predicate: Predicate, other: &Self) -> Option<bool> {
        let equal = match (self, other) {
            (Self::Number(Number::Int(left)), Self::Number(Number::Int(right))) => {
                return Some(left.compare(predicate, right));
            }
            (Self::Null, Self::Null) => true,
            (Self::Null, Self::Address(address)) | (Self::Address(address), Self::Null) if !address.nullable => false,
            (Self::Address(left), Self::Address(right)) if left.symbol == right.symbol => left.offset == right.offset,
            (Self::Address(left), Self::Address(right)) if left.unique && right.unique => false,
            _ => return None,
        };
        let (left, right) = (Int::from_bool(true), Int::from_bool(equal));
        (equal || matches!(predicate, Predicate::Eq | Predicate::Ne)).then(|| left.compare(predicate, &right))
    }
}

impl Debug for Possible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Null => f.write_str("null"),
            Self::Address(address) if address.offset == 0 => write!(f, "@{}", address.name.escape_debug()),
            Self::Address(address) => write!(f, "@{}+{}", address.name.escape_debug(), address.offset),
        }
    }
}

/// The constants that an integer, a float or a pointer may be.
pub type PotentialValues = PotentialSet<Possible>;

/// An operation on sets that have more ways to choose operands gives any value.
const MAX_CHOICES: usize = 2048;

/// Both values of an `i1` are any value, so its sets keep one.
fn limit(options: &Options, is_bool: bool) -> u16 {
    if is_bool { 1 } else { options.max_potential_values.clamp(1, Options::MAX_POTENTIAL_VALUES) }
}

impl PotentialValues {
    /// Numbers of one type.
    pub fn of_numbers(options: &Options, numbers: impl IntoIterator<Item = impl Into<Number>>) -> Self {
        let mut numbers = numbers.into_iter().map(Into::into).peekable();
        let is_bool = numbers.peek().is_some_and(|first| first.scalar() == Scalar::Int(1));
        BoundedSet::with_limit(limit(options, is_bool), numbers.map(Possible::Number)).into()
    }

    /// Values of an `i1`.
    pub fn of_truths(truths: impl IntoIterator<Item = bool>) -> Self {
        BoundedSet::with_limit(1, truths.into_iter().map(|truth| Possible::Number(Int::from_bool(truth).into()))).into()
    }

    /// The members of a range, if they are few.
    pub fn of_range(options: &Options, range: &Range) -> Self {
        range.enumerate(limit(options, false).into()).map_or_else(Self::top, |ints| Self::of_numbers(options, ints))
    }

    pub(super) fn of_constant(stated: &Constant, ir: &Ir, options: &Options) -> Self {
        let member = match *stated {
            Constant::Number(ref number) => return Self::of_numbers(options, [number.clone()]),
            Constant::Undef => return Self::undef(),
            Constant::Poison => return Self::bottom(),
            Constant::Null => Possible::Null,
            Constant::Address(symbol, offset, value) if !ir[symbol].thread_local => {
                let (name, nullable) = (Arc::clone(&ir[symbol].name), ir[symbol].nullable);
                let unique = ir[symbol].distinct && (offset < ir[symbol].size || ir[symbol].function.is_some());
                Possible::Address(Arc::new(Address { value, symbol, offset, name, nullable, unique }))
            }
            _ => return Self::top(),
        };
        BoundedSet::with_limit(limit(options, false), [member]).into()
    }

    /// The integers in the set, `undef` aside; `None` for any value.
    pub fn ints(&self) -> Option<impl Iterator<Item = &Int> + Clone> {
        Some(self.members()?.iter().filter_map(|member| member.as_number()?.as_int()))
    }

    /// The integer, if the value is always this one.
    pub fn only_int(&self) -> Option<&Int> {
        if let [only] = self.exactly()? { only.as_number()?.as_int() } else { None }
    }

    /// Whether it may be this integer, `undef` aside.
    pub fn may_be_int(&self, int: &Int) -> bool {
        self.set.contains(&Possible::Number(int.clone().into()))
    }

    /// Whether it may be this constant address, `undef` aside.
    pub fn may_be_address(&self, constant: Val) -> bool {
        self.members().is_none_or(|all| {
            all.iter().any(|member| matches!(member, Possible::Address(address) if address.value == constant))
        })
    }

    pub(crate) fn names_a_variable(&self, ir: &Ir) -> bool {
        let is_variable = |symbol: Symbol| ir[symbol].function.is_none() && !ir[symbol].constant;
        self.members()
            .unwrap_or_default()
            .iter()
            .any(|member| matches!(member, Possible::Address(address) if is_variable(address.symbol)))
    }

    /// The constant that the value can be replaced by.
    pub fn replacement(&self) -> Option<Replacement> {
        match self.members()? {
            [] if !self.undef => Some(Replacement::Poison),
            [Possible::Number(number)] => Some(Replacement::Number(number.clone())),
            [Possible::Null] => Some(Replacement::Null),
            [Possible::Address(address)] => Some(Replacement::Value(address.value)),
            _ => None,
        }
    }

    /// The least range that holds every choice of the value.
    pub fn to_range(&self) -> Range {
        self.ints().filter(|_| !self.undef).map_or_else(Range::top, Range::hull)
    }

    /// The results of an operation on every choice of operands. Poison and undefined behaviour give none.
    pub fn apply<const N: usize>(options: &Options, operation: &Operation, operands: [&Self; N]) -> Self {
        if operands.iter().any(|operand| operand.is_bottom()) {
            return Self::bottom();
        }
        if let (Op::ICmp(predicate), [left, right]) = (operation.op, &operands[..])
            && (left.undef || right.undef)
        {
            return left.compare(predicate, right);
        }
        let both = [false, true].map(|truth| Possible::Number(Int::from_bool(truth).into()));
        let sets =
            operands.map(|operand| operand.exactly().or((operation.input == Scalar::Int(1)).then_some(&both[..])));
        let mut results = BoundedSet::with_limit(limit(options, operation.output == Scalar::Int(1)), []);
        if let [Some(known), None] | [None, Some(known)] = sets[..] {
            for number in known.iter().filter_map(Possible::as_number) {
                let Some(result) = operation.absorbed(number, usize::from(sets[0].is_none())) else {
                    return Self::top();
                };
                results.insert(Possible::Number(result));
            }
            return results.into();
        }
        if sets.contains(&None) {
            return Self::top();
        }
        let sets = sets.map(Option::unwrap_or_default);
        let choices = sets.iter().map(|set| set.len()).product();
        if choices > MAX_CHOICES {
            return Self::top();
        }
        for mut choice in 0..choices {
            let numbers = sets.map(|set| {
                let member = &set[choice % set.len()];
                choice /= set.len();
                member.as_number().expect("operations take numbers")
            });
            match operation.evaluate(&numbers) {
                Outcome::Value(result) => _ = results.insert(Possible::Number(result)),
                Outcome::Poison => {}
                Outcome::Unknown => return Self::top(),
            }
            if results.is_top() {
                break;
            }
        }
        results.into()
    }

    /// The results of comparing pointers or integers.
    pub(super) fn compare(&self, predicate: Predicate, other: &Self) -> Self {
        if self.is_bottom() || other.is_bottom() {
            return Self::bottom();
        }
        let (Some(ours), Some(theirs)) = (self.members(), other.members()) else { return Self::top() };
        let outcomes = ours.iter().flat_map(|left| theirs.iter().map(move |right| left.compare(predicate, right)));
        let mut results =
            Self::of_truths(outcomes.flat_map(|outcome| outcome.map_or([false, true], |truth| [truth; 2])));
        for (_, known, predicate) in [(self.undef, theirs, predicate), (other.undef, ours, predicate.swapped())]
            .into_iter()
            .filter(|side| side.0)
        {
            known.iter().for_each(|member| _ = results.join(&Self::undef_against(predicate, member)));
        }
        if self.undef && other.undef { results.joined(&Self::undef()) } else { results }
    }

    /// The result of comparing `undef` with a constant: `undef`, unless every value gives the same.
    fn undef_against(predicate: Predicate, member: &Possible) -> Self {
        match member.as_number().and_then(Number::as_int) {
            _ if matches!(predicate, Predicate::Eq | Predicate::Ne) => Self::undef(),
            Some(int) if is_undecided(predicate, int) => Self::undef(),
            Some(int) => Self::of_truths([int.compare(predicate, int)]),
            None => Self::top(),
        }
    }

    /// What remains where the comparison holds. Only an integer takes on the other side's members: a pointer that is
    /// equal to an address may still point to another object.
    pub(super) fn assume(&self, predicate: Predicate, other: &Self, is_int: bool) -> Self {
        match other.exactly() {
            Some([]) => Self::bottom(),
            Some(_) if self.undef && is_int && predicate == Predicate::Eq => other.clone(),
            Some([Possible::Number(Number::Int(bit))]) if self.undef && bit.width() == 1 => Self::of_truths(
                [false, true].into_iter().filter(|&truth| Int::from_bool(truth).compare(predicate, bit)),
            ),
            Some(theirs) => {
                self.filtered(|ours| theirs.iter().any(|other| ours.compare(predicate, other) != Some(false)))
            }
            None => self.filtered(|_| true),
        }
    }

    /// What remains of a first operand, given the result.
    pub(super) fn as_operand(&self, operation: &Operation, second: Option<&Int>, result: &Self) -> Self {
        let second = second.cloned().map(Number::Int);
        self.filtered(|member| {
            let operands: smallvec::SmallVec<[_; 2]> = member.as_number().into_iter().chain(&second).collect();
            match operation.evaluate(&operands) {
                Outcome::Value(number) => result.undef || result.set.contains(&Possible::Number(number)),
                Outcome::Poison => false,
                Outcome::Unknown => true,
            }
        })
    }

    pub(super) fn without_null(&self) -> Self {
        self.filtered(|member| *member != Possible::Null)
    }
}

/// Whether a set of results is worth asking a range about: a float has none.
pub(super) fn is_on_ints(operation: &Operation) -> bool {
    matches!(operation.output, Scalar::Int(_))
        && !matches!(operation.op, Op::FCmp(_) | Op::BitCast | Op::FPToSI | Op::FPToUI)
}

/// Whether some integers compare so with the bound, and some do not.
pub(crate) fn is_undecided(predicate: Predicate, bound: &Int) -> bool {
    let extremes =
        [Int::zero, Int::unsigned_max, Int::signed_min, Int::signed_max].map(|extreme| extreme(bound.width()));
    extremes.iter().any(|extreme| extreme.compare(predicate, bound) != bound.compare(predicate, bound))
}
