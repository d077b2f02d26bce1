//! The verdict on each call that makes a claim.

use std::collections::HashMap;

use ascribe_analyses::claims::{Claim, Outcomes, Verdicts, claiming_call, outcomes, short_loops};
use ascribe_analyses::{AbstractAttribute, Verdict};
use ascribe_ir::{Func, Module, Val};

use crate::{Analysis, Ascribe, Error};

pub(super) struct Judged {
    pub at: Val,
    /// The stand-in that it calls.
    pub callee: Func,
    pub verdict: Verdict,
}

impl Analysis {
    pub(super) fn verdicts(&self, module: &Module<'_>) -> Result<Vec<Judged>, Error> {
        if !self.is_enabled(Verdicts::NAME) {
            return Ok(Vec::new());
        }
        let ir = self.ir();
        let reachable = self.rows::<claiming_call>().iter().filter_map(|&(call, callee, at)| {
            let (value, claim) = (ir[call].value, Claim::of(ir, callee)?);
            let verdict =
                if self.is_live(at) { claim.verdict(self.cells::<outcomes>()[value]) } else { Verdict::Unreachable };
            // A call through a pointer that never goes there claims nothing.
            let claims = ir[call].callee.is_some() || verdict != Verdict::Unreachable;
            claims.then_some(Judged { at: value, callee, verdict })
        });
        let cut_off = module.unreached_calls(ir)?.into_iter();
        Ok(reachable.chain(cut_off.map(|(at, callee)| Judged { at, callee, verdict: Verdict::Unreachable })).collect())
    }
}

impl Ascribe {
    /// Under `--deep`, judges the direct calls that are still unknown again, with the module's short loops peeled.
    pub(super) fn judge_by_rounds(
        &self,
        module: &mut Module<'_>,
        first: &Analysis,
        verdicts: &mut [Judged],
    ) -> Result<(), Error> {
        let ir = first.ir();
        let is_direct = |at: Val| matches!(ir[at].kind, ascribe_ir::Kind::Call(call) if ir[call].callee.is_some());
        let mut open: Vec<_> =
            verdicts.iter_mut().filter(|judged| judged.verdict == Verdict::Unknown && is_direct(judged.at)).collect();
        let loops = if open.is_empty() || !self.can_reanalyze(first) { Vec::new() } else { short_loops(first) };
        if loops.is_empty() {
            return Ok(());
        }
        let peeled = module.peel(ir, &loops)?;
        module.verify().map_err(|cause| Error::InvalidOutput(Box::new(cause)))?;
        let (second, mut joined) = (self.analyze(module)?, HashMap::new());
        for &(call, _, _) in second.rows::<claiming_call>().iter().filter(|&&(_, _, at)| second.is_live(at)) {
            let copy = second.ir()[call].value;
            let original = module.call_before_peeling(second.ir(), &peeled, copy).expect("peeling only copies calls");
            *joined.entry(original).or_insert(Outcomes::empty()) |= second.cells::<outcomes>()[copy];
        }
        for judged in &mut open {
            let may = joined.get(&judged.at).copied().unwrap_or(Outcomes::empty());
            judged.verdict = Claim::of(ir, judged.callee).map_or(judged.verdict, |claim| claim.verdict(may));
        }
        Ok(())
    }
}
