//! Makes a program check its own facts.

use ascribe_analyses::Checks;
use ascribe_ir::{Module, Position};

use crate::report::position_name;
use crate::{Analysis, Ascribe, Error};

/// How many facts [`Ascribe::instrument`] could make the program check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Those that have a run-time check.
    pub checked: usize,
    /// Those of the same attributes that cannot be observed, mostly since their value may be poison.
    pub unchecked: usize,
}

impl Ascribe {
    /// Deduces the facts of a module and, instead of rewriting it, adds a run-time check for each that can be observed.
    /// A violation prints the position, the fact and the value, and aborts.
    pub fn instrument(&self, module: &mut Module<'_>) -> Result<Coverage, Error> {
        self.analyze(module)?.instrument(module)
    }
}

impl Analysis {
    pub(crate) fn instrument(&self, module: &mut Module<'_>) -> Result<Coverage, Error> {
        let (ir, listing) = (self.ir(), module.listing(self.ir())?);
        let (mut checks, mut watched, mut unchecked) = (Checks::new(self), Vec::new(), 0);
        for attribute in &self.attributes {
            (attribute.checks)(self, &mut checks);
            for check in checks.take() {
                if check.probes.is_empty() {
                    unchecked += 1;
                    continue;
                }
                let value = match check.position {
                    Position::Block(block) => ir[block].instructions().next(),
                    position => ir.value_at(position).map(|value| ir.original(value)),
                };
                let source = value.and_then(|value| listing.location(value)).map(|place| format!(" ({place})"));
                let (name, position) = (attribute.name, position_name(ir, &listing, check.position));
                let description = format!("{name} at {position}{}: {}", source.unwrap_or_default(), check.fact);
                watched.push((description, check.probes));
            }
        }
        module.instrument(ir, &watched)?;
        module.verify().map_err(|cause| Error::InvalidOutput(Box::new(cause)))?;
        Ok(Coverage { checked: watched.len(), unchecked })
    }
}
