//! The words for context policies, and for the settings that `compare` holds against each other.

use std::str::FromStr;

use ascribe_analyses::split::{Adaptive, AllocationWrappers, CallStrings, ConstantArguments};
use clap::Parser;
use serde::{Deserialize, Serialize};

use super::Failure;
use super::arguments::Shared;
use crate::report::compare::DEFAULT_SETTING;
use crate::{Ascribe, Error};

/// The shared flags that a setting may give.
const FLAGS: [&str; 6] = ["classic-widening", "narrowing", "contexts", "max-potential-values", "deep", "typed-calls"];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Contexts {
    Adaptive,
    CallStrings(usize),
    AllocationWrappers,
    ConstantArguments,
}

impl FromStr for Contexts {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "adaptive" => Ok(Self::Adaptive),
            "none" => Ok(Self::CallStrings(0)),
            "allocation-wrappers" => Ok(Self::AllocationWrappers),
            "constant-arguments" => Ok(Self::ConstantArguments),
            _ => (word.strip_prefix("call-strings:").and_then(|length| length.parse().ok()).map(Self::CallStrings))
                .ok_or("expected adaptive, none, call-strings:K, allocation-wrappers or constant-arguments"),
        }
    }
}

impl Contexts {
    pub fn configure(self, ascribe: Ascribe) -> Ascribe {
        match self {
            Self::Adaptive => ascribe.contexts(Adaptive),
            Self::CallStrings(length) => ascribe.contexts(CallStrings(length)),
            Self::AllocationWrappers => ascribe.contexts(AllocationWrappers),
            Self::ConstantArguments => ascribe.contexts(ConstantArguments),
        }
    }
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Setting {
    #[command(flatten)]
    shared: Shared,
}

/// `base`, with the flags that a setting such as `classic-widening=1+narrowing=2` gives.
pub(super) fn apply(setting: &str, base: &Shared) -> Result<Shared, Failure> {
    let mut flags = Vec::from_iter(base.deep.then(|| "--deep".to_owned()));
    for part in setting.split('+').filter(|&part| part != DEFAULT_SETTING && !(base.deep && part == "deep")) {
        let name = part.split_once('=').map_or(part, |(name, _)| name);
        if !FLAGS.contains(&name) {
            return Err(Error::unknown("setting", name, FLAGS.into_iter().chain([DEFAULT_SETTING])).into());
        }
        flags.push(format!("--{part}"));
    }
    let own = Setting::try_parse_from(flags).map(|parsed| parsed.shared).map_err(|cause| {
        let message = cause.to_string();
        let words: Vec<_> = message.split("\n\n").next().unwrap_or_default().split_whitespace().skip(1).collect();
        Failure::usage(format_args!("in the setting `{setting}`: {}", words.join(" ")))
    })?;
    Ok(Shared {
        classic_widening: own.classic_widening.or(base.classic_widening),
        narrowing: own.narrowing.or(base.narrowing),
        contexts: own.contexts.or(base.contexts),
        max_potential_values: own.max_potential_values.or(base.max_potential_values),
        deep: own.deep,
        typed_calls: own.typed_calls || base.typed_calls,
        ..base.clone()
    })
}
