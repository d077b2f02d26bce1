//! A lattice that is too tall to climb: an upper bound for each integer. Without its `widen` rule, a counter's bound
//! would rise by one each round. Try `cargo run --example widening -- show --only upper-bound examples/counter.ll`.

use ascribe::framework::lattice::update;
use ascribe::prelude::*;

/// An unsigned value is no larger than this.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AtMost(u64);

impl Lattice for AtMost {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(u64::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.max(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }
}

/// Rounds up to one less than a power of two, so a cell rises at most 64 times.
impl Widen for AtMost {
    type Thresholds = ();

    fn round_up(&mut self, (): &()) {
        self.0 = u64::MAX.checked_shr(self.0.leading_zeros()).unwrap_or(0);
    }
}

rules! {
    struct UpperBounds;
    given ir: Ir;
    include Propagate<bound>;

    lattice bound(Val): AtMost;

    /// It is a sum, which wrapping only makes smaller.
    bound[v] := AtMost(a.0.saturating_add(b.0)) <-- binary(v, operation, x, y),
        if operation.op == Op::Add && bound::tracks(ir[v].ty), a = bound[x], b = bound[y];
    widen bound[v] = () <-- described(v), if is_cycle_head(ir[v].kind);
}

impl ValueDomain for bound {
    fn tracks(ty: Type) -> bool {
        ty.width().is_some_and(|width| width <= 64)
    }

    fn of_int(int: &Int) -> AtMost {
        int.to_u64().map_or(AtMost::top(), AtMost)
    }

    fn assume(value: &AtMost, predicate: Predicate, other: &AtMost, _: Type) -> AtMost {
        match predicate {
            Predicate::Ult => value.met(&AtMost(other.0.saturating_sub(1))),
            Predicate::Ule | Predicate::Eq => value.met(other),
            _ => *value,
        }
    }
}

impl AbstractAttribute for UpperBounds {
    const NAME: &'static str = "upper-bound";
    type Shown = bound;
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with::<UpperBounds>().main()
}
