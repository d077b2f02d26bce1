//! Judges claims, and gathers the findings of attributes.

mod json;
mod sarif;
mod text;
mod verdicts;

use std::collections::BTreeMap;

use ascribe_analyses::claims::{Claim, Verdicts};
use ascribe_analyses::{Findings, Verdict};
use ascribe_framework::spelling::Marks;
use ascribe_ir::{Func, Ir, Listing, Module, SourceLocation, Val};

use self::verdicts::Judged;
use crate::report::Speller;
use crate::{Analysis, Ascribe, Error, Statistics};

/// The functions whose calls [`Ascribe::judge`] takes for claims, by symbol and without the `@`.
///
/// Such a call changes no memory and lets nothing escape, even if the module defines its function.
#[derive(Clone, Debug, Default)]
pub struct Claims(BTreeMap<String, Claim>);

impl Claims {
    /// None. What attributes report is still found.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each call of this function claims that its first argument is not zero, in place of any earlier claim.
    #[must_use]
    pub fn assert(mut self, function: impl Into<String>) -> Self {
        self.0.insert(function.into(), Claim::Assert);
        self
    }

    /// Each call of this function claims that its two pointers never address the same byte, in place of any earlier
    /// claim. Null and undefined pointers address none.
    #[must_use]
    pub fn distinct(mut self, function: impl Into<String>) -> Self {
        self.0.insert(function.into(), Claim::Distinct);
        self
    }
}

/// What [`Ascribe::judge`] found. It displays as a compiler's diagnostics do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The module's name.
    pub module: String,
    /// In the module's order.
    pub findings: Vec<Finding>,
    /// A sentence for each function in the [`Claims`] that the module does not have.
    pub warnings: Vec<String>,
    /// What the solve cost, and whether a budget cut it short.
    pub statistics: Statistics,
}

/// The verdict on one claim, or what an attribute reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// `assert`, `distinct`, or the attribute's name.
    pub check: &'static str,
    /// For a claim, the function that is called, with its `@`.
    pub callee: Option<String>,
    /// How certain it is.
    pub verdict: Verdict,
    /// Where it is, and what it says.
    pub remark: Remark,
    /// What leads to it, in the order of execution.
    pub trace: Vec<Remark>,
}

/// A message about an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// One line for people.
    pub message: String,
    /// The function that the instruction is in, with its `@`.
    pub function: String,
    /// The instruction's place in the source, if the module has debug info.
    pub source: Option<SourceLocation>,
}

impl Report {
    /// Whether any finding fails or is unknown.
    pub fn needs_attention(&self) -> bool {
        self.findings.iter().any(|finding| finding.verdict.needs_attention())
    }
}

impl Ascribe {
    /// What `ascribe check` does: judges each claim, and adds what attributes [report](crate::analyses::AbstractAttribute::findings).
    /// It works on a copy of the module, and analyses `optnone` functions too.
    ///
    /// ```
    /// use ascribe::{Ascribe, Claims, Module, Verdict};
    ///
    /// let source = "declare void @expect(i1)
    /// define void @f(i8 %x) {
    ///     %low = and i8 %x, 3
    ///     %is_small = icmp ult i8 %low, 4
    ///     call void @expect(i1 %is_small)
    ///     ret void
    /// }";
    /// let module = Module::parse(source.as_bytes(), "example.ll")?;
    /// let report = Ascribe::new().judge(&module, &Claims::new().assert("expect"))?;
    /// assert_eq!(report.findings[0].verdict, Verdict::Proved);
    /// # Ok::<(), ascribe::Error>(())
    /// ```
    pub fn judge(&self, module: &Module<'_>, claims: &Claims) -> Result<Report, Error> {
        let mut copy = module.duplicate()?;
        copy.analyze_optnone();
        self.clone().judge_in_place(&mut copy, claims)
    }

    pub(crate) fn judge_in_place(self, module: &mut Module<'_>, claims: &Claims) -> Result<Report, Error> {
        let ascribe = self.with_claims(module, claims);
        let analysis = ascribe.analyze(module)?;
        let (listing, mut verdicts) = (module.listing(analysis.ir())?, analysis.verdicts(module)?);
        ascribe.judge_by_rounds(module, &analysis, &mut verdicts)?;
        let as_finding =
            |Judged { at, callee, verdict }| Some((at, of_claim(analysis.ir(), &listing, at, callee, verdict)?));
        let mut findings: Vec<_> = verdicts.into_iter().filter_map(as_finding).collect();
        findings.extend(analysis.reported(&listing));
        Ok(Report {
            module: module.name().to_owned(),
            findings: in_order(findings),
            warnings: claims.missing(analysis.ir()),
            statistics: analysis.statistics.clone(),
        })
    }

    /// Makes the claiming calls of a module inert, and switches on the rules that judge them.
    pub(crate) fn with_claims(self, module: &mut Module<'_>, claims: &Claims) -> Self {
        if claims.0.is_empty() {
            return self;
        }
        module.add_stand_ins(&claims.0.iter().map(|(name, claim)| (claim.name(), &name[..])).collect::<Vec<_>>());
        self.with::<Verdicts>()
    }
}

impl Claims {
    pub(crate) fn missing(&self, ir: &Ir) -> Vec<String> {
        let candidates = || ir.functions().filter(|&f| ir.stand_in(f).is_none()).map(|function| ir.name(function));
        let missing = self.0.iter().filter(|(name, _)| ir.function_named(name).is_none());
        let sentence = |(name, claim): (&String, &Claim)| {
            format!("--{} judges nothing: {}", claim.name(), Error::unknown("function", name, candidates()))
        };
        missing.map(sentence).collect()
    }
}

impl Analysis {
    /// What the attributes [report](crate::analyses::AbstractAttribute::findings), in the module's order.
    pub fn findings(&self, module: &Module<'_>) -> Result<Vec<Finding>, Error> {
        Ok(in_order(self.reported(&module.listing(self.ir())?)))
    }

    fn reported(&self, listing: &Listing) -> Vec<(Val, Finding)> {
        let mut all = Vec::new();
        for attribute in &self.attributes {
            let mut findings = Findings::default();
            let ((), marks) = Marks::collect(|| (attribute.findings)(self, &mut findings));
            for reported in findings.finish() {
                let remark = |(at, mut message)| {
                    Speller::new(self, listing).marked(&marks, &mut message);
                    Remark::new(self.ir(), listing, at, message)
                };
                let finding = Finding {
                    check: attribute.name,
                    callee: None,
                    verdict: reported.verdict,
                    remark: remark((reported.at, reported.message)),
                    trace: reported.trace.into_iter().map(remark).collect(),
                };
                all.push((self.ir().original(reported.at), finding));
            }
        }
        all
    }
}

fn of_claim(ir: &Ir, listing: &Listing, at: Val, stand_in: Func, verdict: Verdict) -> Option<Finding> {
    let claim = Claim::of(ir, stand_in)?;
    let callee = listing.function_name(ir, ir.function_named(ir.stand_in(stand_in)?.name)?);
    let message = match (claim, verdict) {
        (_, Verdict::Unreachable) => format!("this call of {callee} is never reached"),
        (Claim::Assert, Verdict::Proved) => format!("the argument of {callee} is never zero"),
        (Claim::Assert, Verdict::Fails) => format!("the argument of {callee} is always zero"),
        (Claim::Assert, Verdict::Unknown) => format!("the argument of {callee} may be zero"),
        (Claim::Distinct, Verdict::Proved) => format!("the pointers of {callee} never address the same byte"),
        (Claim::Distinct, Verdict::Fails) => format!("the pointers of {callee} always address the same byte"),
        (Claim::Distinct, Verdict::Unknown) => format!("the pointers of {callee} may address the same byte"),
    };
    let remark = Remark::new(ir, listing, at, message);
    Some(Finding { check: claim.name(), callee: Some(callee), verdict, remark, trace: Vec::new() })
}

impl Remark {
    fn new(ir: &Ir, listing: &Listing, at: Val, message: String) -> Self {
        let function = ir.function_of(at).map(|function| listing.function_name(ir, function)).unwrap_or_default();
        Self { message, function, source: listing.location(ir.original(at)).cloned() }
    }
}

/// Instructions are numbered in the module's order. Rows come in no order, so the text decides the rest.
fn in_order(mut findings: Vec<(Val, Finding)>) -> Vec<Finding> {
    findings.sort_by(|(a, one), (b, other)| {
        (a, one.check, &one.remark.message).cmp(&(b, other.check, &other.remark.message))
    });
    findings.dedup();
    findings.into_iter().map(|(_, finding)| finding).collect()
}
