//! The choices for a run, by the names of the command line's flags.

use std::ffi::c_char;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ascribe::analyses::Options;
use ascribe::framework::Budget;
use ascribe::{Ascribe, Claims};

use crate::error::{AscribeError, Outcome, guard, release, required};
use crate::text::read_str;

const MOST_THREADS: usize = 1024;

/// What to run, and how. Many threads may run with the same settings.
#[derive(Clone, Default)]
pub struct AscribeSettings {
    pub(crate) ascribe: Ascribe,
    pub(crate) claims: Claims,
}

impl AscribeSettings {
    fn with(self, name: &str, value: &str) -> Outcome<Self> {
        let Self { ascribe, claims } = self;
        let names = || value.split(',').filter(|name| !name.is_empty());
        let switch = || value.parse().map_err(|_| bad_value(name, value, "`true` or `false`"));
        let ascribe = match name {
            "assert" => return Ok(Self { ascribe, claims: claims.assert(value) }),
            "distinct" => return Ok(Self { ascribe, claims: claims.distinct(value) }),
            "only" => ascribe.only(names())?,
            "skip" => ascribe.skip(names())?,
            "strategy" => ascribe.strategy(value)?,
            "deep" => ascribe.deep(switch()?),
            "typed-calls" => ascribe.typed_calls(switch()?),
            "eager-phi-folding" => ascribe.eager_phi_folding(switch()?),
            "check" => ascribe.check(switch()?),
            "threads" => ascribe.threads(number(name, value, 1..=MOST_THREADS)?),
            "narrowing" => ascribe.narrowing(number(name, value, 0..=u8::MAX)?),
            "max-potential-values" => {
                ascribe.max_potential_values(number(name, value, 1..=Options::MAX_POTENTIAL_VALUES)?)
            }
            "max-steps" => {
                let mut budget = Budget::default();
                budget.max_steps = Some(number(name, value, 0..=u64::MAX)?);
                ascribe.budget(budget)
            }
            _ => return Err(AscribeError::usage(format_args!("no setting `{name}`"))),
        };
        Ok(Self { ascribe, claims })
    }
}

fn number<N: FromStr + PartialOrd + std::fmt::Display>(
    name: &str,
    value: &str,
    range: RangeInclusive<N>,
) -> Outcome<N> {
    let parsed = value.parse().ok().filter(|number| range.contains(number));
    parsed.ok_or_else(|| bad_value(name, value, &format!("a number from {} to {}", range.start(), range.end())))
}

fn bad_value(name: &str, value: &str, wanted: &str) -> AscribeError {
    AscribeError::usage(format_args!("`{name}` takes {wanted}, not `{value}`"))
}

/// The defaults of the command line.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_settings_new() -> Box<AscribeSettings> {
    Box::default()
}

/// Changes one setting, named as the command line's flag without its dashes. After an error nothing has changed.
///
/// - `only`, `skip`: names with commas between them
/// - `strategy`: a name
/// - `deep`, `typed-calls`, `eager-phi-folding`, `check`: `true` or `false`
/// - `threads`, `narrowing`, `max-potential-values`, `max-steps`: a number
/// - `assert`, `distinct`: one more function whose calls `ascribe_check` takes for claims
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_settings_set(
    settings: Option<&mut AscribeSettings>,
    name: *const c_char,
    value: *const c_char,
) -> Option<Box<AscribeError>> {
    guard(|| {
        // SAFETY: the caller passes C strings.
        let (name, value) = unsafe { (read_str(name, "name")?, read_str(value, "value")?) };
        let settings = required(settings, "settings")?;
        *settings = settings.clone().with(name, value)?;
        Ok(())
    })
}

/// Frees settings, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_settings_free(settings: Option<Box<AscribeSettings>>) {
    release(settings);
}
