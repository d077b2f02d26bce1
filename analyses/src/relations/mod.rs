//! `relations`: bounds on the differences that comparisons need.
//!
//! A [`gap`] holds from the moment at which the later of its two values is defined, of the values that both have then
//! in that frame, unless one is poison. The later cannot be used once the earlier has changed, so it holds at every
//! use of both. Machine arithmetic could make it false, so each step is bounded only by what a flag, a range or another
//! gap shows.

mod arithmetic;
mod checked;
mod demand;
mod difference;
mod order;
mod remainder;

use arithmetic::{Side, between, excess, outcomes, reread};
use ascribe_arith::{Op, Predicate, Range};
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Ir, Kind, Position, Probe, Term, Type, Val, ValueFlags};
use demand::{Demand, Fact, Link, Step, earlier_than};
pub use difference::{Difference, Gap, Reading, Sign};
use order::Inputs;
use remainder::Advance;

use crate::flow::{argument_flow, target};
use crate::liveness::live;
use crate::points_to::{Effect, library_effect, nth};
use crate::values::noundef::{Undefined, undefined};
use crate::values::potential::{PotentialValues, values};
use crate::values::range::range;
use crate::{AbstractAttribute, Checks, Facts, Options};

rules! {
    struct Needed;
    given ir: Ir;
    given options: Options;

    /// `(v, predicate, x - y)`: a comparison, and the difference that decides it.
    bag comparison(Val, Predicate, Difference);
    /// `(copy, source - other)`: a counter that is known not to have reached its limit.
    bag short_of_limit(Val, Difference);
    /// `(v, a - b)`: a subtraction.
    bag subtraction(Val, Difference);
    /// `(v, asked)`: the call returns -1, or at most so many.
    bag count(Val, Val);
    relation seed(Difference);
    bag fact(Difference, Fact);

    comparison(v, predicate, difference) <-- binary(v, operation, x, y), if let Op::ICmp(predicate) = operation.op,
        if options.earlier.is_worth_relating(v), for difference in differences(ir, Sign::of(predicate), x, y);
    comparison(v, predicate, difference) <-- pointer_comparison(v, predicate, p, q),
        if options.earlier.is_worth_relating(v), for difference in differences(ir, Sign::of(predicate), p, q);
    short_of_limit(copy, difference) <--
        if options.earlier.split.is_none(), compared(copy, source, Predicate::Ne, other),
        if is_counter(ir, source), if let Some(limit) = earlier_than(ir, other, copy),
        for difference in differences(ir, None, source, limit);
    subtraction(v, difference) <--
        if options.earlier.split.is_none(), binary(v, operation, a, b), if operation.op == Op::Sub,
        for difference in differences(ir, None, a, b);

    count(ir[c].value, nth(ir, c, position)) <-- library_effect(c, ?Effect::CountsUpTo(position)),
        if matches!(ir[ir[c].value].ty, Type::Int(32 | 64)) && ir[ir[c].value].ty == ir[nth(ir, c, position)].ty,
        if ir.declared_argument(c, position).has(ValueFlags::NOUNDEF);

    seed(either) <-- comparison(_, _, difference), for either in [difference, difference.reversed()];
    seed(either) <-- short_of_limit(_, difference), for either in [difference, difference.reversed()];
    seed(either) <-- subtraction(_, difference), for either in [difference, difference.reversed()];
    fact(difference, row) <-- seeds = all seed, counts = all count,
        flows = all ssa_flow, arguments = all argument_flow, targets = all target,
        for (difference, row) in Demand::new(ir, Inputs::new(ir, flows, arguments, targets), options, counts)
            .facts(seeds);
}

rules! {
    /// Decides comparisons between two values, and bounds counters and subtractions.
    pub struct Relations;
    given ir: Ir;
    channel gap.by_first;
    channel gap.by_second;
    channel gap.by_remainder;
    channel gap.by_ranges;
    channel decided.signed;
    channel values.by_relations;
    channel range.by_relations;
    channel range.by_signed_relations;

    /// The most that the difference can be.
    pub lattice gap(Difference): Gap;
    /// The outcomes of a comparison, by its gaps.
    pub lattice decided(Val): PotentialValues;

    /// Both are one value.
    known gap[d] = Gap::at_most(0) <-- fact(d, Fact::Zero);
    cover gap[d] <-- fact(d, ?Fact::Chosen(_));
    widen gap[d] = () <-- fact(d, Fact::Chosen(true));
    /// It may be this difference.
    gap[d] = *x <-- fact(d, ?Fact::Choice(next, at)), live[at], x = gap[next];
    /// Its later value is computed from this.
    gap.by_first[d] := *x + moved(ir, step, [a, b]) <--
        fact(d, ?Fact::First(step)), x = gap[step.next], a = range[step.inputs[0]], b = range[step.inputs[1]];
    /// Its later value is computed from, or compared with, this.
    gap.by_second[d] := *x + moved(ir, step, [a, b]) <--
        fact(d, ?Fact::Second(step)), x = gap[step.next], a = range[step.inputs[0]], b = range[step.inputs[1]];
    /// What is at most another value, and not equal to it, is below it.
    gap.by_second[d] := if order.may_reach(1) { Gap::top() } else { order.met(&Gap::at_most(-1)) + *x } <--
        fact(d, ?Fact::Unequal(ordered, next)), order = gap[ordered], x = gap[next];
    /// The subtraction does not wrap.
    gap.by_second[d] := if order.may_reach(1) { Gap::top() } else { *x + taken_off(ir, b, bounds) } <--
        fact(d, ?Fact::Shortened(ordered, next, b)), order = gap[ordered], x = gap[next], bounds = range[b];
    /// The sum adds at most what remains.
    gap.by_remainder[d] := if excess.may_reach(1) || overrun.may_reach(1) { Gap::top() } else { *x } <--
        fact(d, ?Fact::Advanced(fits, is_inside, next)), excess = gap[fits], overrun = gap[is_inside], x = gap[next];
    /// Their ranges keep them so far apart.
    gap.by_ranges[d] := apart(ir, d, a, b) <--
        fact(d, Fact::Wanted), if ir[d.0.0].ty.is_int(), a = range[d.0.0], b = range[d.1.0];

    /// The gaps leave these outcomes.
    decided[v] := PotentialValues::of_truths(outcomes(predicate, *forward, *backward)) <--
        comparison(v, predicate, d), if d.0.1 == Sign::Unsigned, forward = gap[d], backward = gap[d.reversed()];
    /// The gaps leave these outcomes.
    decided.signed[v] := PotentialValues::of_truths(outcomes(predicate, *forward, *backward)) <--
        comparison(v, predicate, d), if d.0.1 == Sign::Signed, forward = gap[d], backward = gap[d.reversed()];
    /// The relation between its operands decides it.
    values.by_relations[v] := set <-- comparison(v, _, _), set = decided[v];

    /// It stays on one side of its limit.
    range.by_relations[copy] := beside(ir, d.1, limit, *forward, *backward) <--
        short_of_limit(copy, d), if d.0.1 == Sign::Unsigned, limit = range[d.1.0], forward = gap[d],
        backward = gap[d.reversed()];
    /// It stays on one side of its limit.
    range.by_signed_relations[copy] := beside(ir, d.1, limit, *forward, *backward) <--
        short_of_limit(copy, d), if d.0.1 == Sign::Signed, limit = range[d.1.0], forward = gap[d],
        backward = gap[d.reversed()];
    /// It counts at most what was asked for.
    range.by_relations[v] := counted(ir, asked, bounds) <-- count(v, asked), bounds = range[asked];
    /// The gaps bound the difference.
    range.by_relations[v] := spanned(ir[v].ty, *flaws, *forward, *backward) <--
        subtraction(v, d), if d.0.1 == Sign::Unsigned, flaws = undefined[v], forward = gap[d],
        backward = gap[d.reversed()];
    /// The gaps bound the difference.
    range.by_signed_relations[v] := spanned(ir[v].ty, *flaws, *forward, *backward) <--
        subtraction(v, d), if d.0.1 == Sign::Signed, flaws = undefined[v], forward = gap[d],
        backward = gap[d.reversed()];
}

/// `x - y` with the given sign, or with each.
fn differences(ir: &Ir, sign: Option<Sign>, x: Val, y: Val) -> impl Iterator<Item = Difference> {
    let signs = match ir[x].ty {
        _ if ir.constant(x).is_some() || ir.constant(y).is_some() && Advance::of(ir, x).is_none() => &[][..],
        Type::Pointer(_) => &[Sign::Unsigned],
        Type::Int(2..=64) => &[Sign::Unsigned, Sign::Signed],
        _ => &[],
    };
    let wanted = signs.iter().filter(move |&&each| sign.is_none_or(|sign| sign == each));
    wanted.map(move |&sign| Difference(Reading(x, sign), Reading(y, sign)))
}

/// A phi of integers, or a constant step from one.
fn is_counter(ir: &Ir, value: Val) -> bool {
    let (value, is_phi) = (ir.original(value), |value: Val| matches!(ir[ir.original(value)].kind, Kind::Phi(_)));
    let is_step = matches!(ir[value].kind, Kind::Compute(operation) if matches!(operation.op, Op::Add | Op::Sub));
    ir[value].ty.is_int() && (is_phi(value) || is_step && is_phi(ir.operands(value)[0]))
}

fn moved(ir: &Ir, step: Step, ranges: [&Range; 2]) -> Gap {
    match step.link {
        Link::Moved(bound) => Gap::at_most(bound.into()),
        Link::Reread(from, to, bound) => {
            reread(from.1, to, step.side, ranges[0], ir[from.0].ty.width()) + Gap::at_most(bound.into())
        }
        Link::Operand(operation, sign, position) => excess(&operation, sign, step.side, position.into(), ranges),
    }
}

fn taken_off(ir: &Ir, subtrahend: Val, bounds: &Range) -> Gap {
    Reading(subtrahend, Sign::Unsigned)
        .ends(ir, bounds)
        .map_or_else(Gap::bottom, |(low, high)| Side::Lower.of(low, high))
}

fn counted(ir: &Ir, asked: Val, bounds: &Range) -> Range {
    let ends = Reading(asked, Sign::Unsigned).ends(ir, bounds).zip(ir[asked].ty.width());
    ends.map_or_else(Range::bottom, |((_, most), width)| between(Sign::Signed, width, -1, most))
}

fn apart(ir: &Ir, Difference(x, y): Difference, ours: &Range, theirs: &Range) -> Gap {
    x.ends(ir, ours).zip(y.ends(ir, theirs)).map_or_else(Gap::bottom, |((_, high), (low, _))| Gap::at_most(high - low))
}

/// What a value that is not equal to its limit can be, given its distances from that.
fn beside(ir: &Ir, limit: Reading, bounds: &Range, above: Gap, below: Gap) -> Range {
    let (Some((low, high)), Some(width)) = (limit.ends(ir, bounds), ir[limit.0].ty.width()) else {
        return Range::bottom();
    };
    let high = if above.may_reach(1) { i128::MAX } else { high - 1 };
    let low = if below.may_reach(1) { i128::MIN } else { low + 1 };
    between(limit.1, width, low, high)
}

/// The bits of a difference that lies between two gaps.
fn spanned(ty: Type, flaws: Undefined, forward: Gap, backward: Gap) -> Range {
    // Each use of `undef` may see another value.
    if flaws.contains(Undefined::UNDEF) {
        return Range::top();
    }
    let Some(width) = ty.width().filter(|_| !forward.is_bottom() && !backward.is_bottom()) else {
        return Range::bottom();
    };
    let (low, high) = (backward.bound().map_or(i128::MIN, |bound| -bound), forward.bound().unwrap_or(i128::MAX));
    let fits = |sign: Sign| low >= sign.limits(width).0 && (sign == Sign::Unsigned || high <= sign.limits(width).1);
    let ranges = [Sign::Unsigned, Sign::Signed]
        .into_iter()
        .filter(|&sign| fits(sign))
        .map(|sign| between(sign, width, low, high));
    ranges.fold(Range::top(), |all, one| all.met(&one))
}

/// Whether a comparison's operands cannot be poison, since the next instruction branches on it.
fn is_branched_on(ir: &Ir, compared: Val) -> bool {
    let mut rest = ir[ir[compared].block].instructions().skip_while(|&value| value <= compared);
    rest.next().is_some_and(|next| {
        ir[next].kind == Kind::Branch && ir.operands(next).first().map(|&x| ir.original(x)) == Some(compared)
    })
}

impl AbstractAttribute for Relations {
    const NAME: &'static str = "relations";
    const SUMMARY: &'static str = "bounds on the difference of two integers or pointers that are compared";
    const IS_DEEP: bool = true;
    type Shown = decided;

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, gaps) = (facts.ir(), facts.cells::<gap>());
        for &(site, _, forward) in facts.rows::<comparison>().iter().filter(|row| facts.executes(row.0)) {
            for difference @ Difference(x, y) in [forward, forward.reversed()] {
                let Some(bound) = gaps.get(&difference).bound().filter(|&bound| bound <= 0) else { continue };
                let predicates = if x.1 == Sign::Signed {
                    [Predicate::Sle, Predicate::Slt]
                } else {
                    [Predicate::Ule, Predicate::Ult]
                };
                let condition = Term::value().compare(predicates[usize::from(bound < 0)], ir.original(y.0));
                let probe =
                    is_branched_on(ir, site).then(|| Probe::Holds { before: site, value: ir.original(x.0), condition });
                checks.add(
                    ir.position(site),
                    format!("a difference of its operands is at most {bound}"),
                    probe.into_iter().collect(),
                );
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let truth = facts.at::<decided>(position)?.only_int()?.is_one();
        Some(format!("{truth} by the relation of its operands"))
    }
}
