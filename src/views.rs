//! What `show` and `compare` print, for hosts of the library.

use std::time::Instant;

use ascribe_ir::{Module, Position};

use crate::report::compare::{Comparison, DEFAULT_SETTING, Input, Measurement, Precision, Runs, Usage};
use crate::report::{self, Explainer};
use crate::{Analysis, Ascribe, Error};

/// A position, with what `ascribe show` says about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Described {
    /// Its id.
    pub position: Position,
    /// As `explain` takes it. A call, its result and its arguments share one name.
    pub name: String,
    /// By attribute. In dead code, only that it is dead.
    pub facts: Vec<(&'static str, String)>,
}

impl Analysis {
    /// The positions of all definitions, in the module's order. This prints the module once.
    pub fn describe_all(&self, module: &Module<'_>) -> Result<Vec<Described>, Error> {
        let listing = module.listing(self.ir())?;
        let lines = report::annotate(self, &listing, None);
        let described = lines.iter().flat_map(|line| line.all_notes()).map(|(note, _)| Described {
            position: note.position,
            name: report::position_name(self.ir(), &listing, note.position),
            facts: note.facts.clone(),
        });
        Ok(described.collect())
    }

    /// What `ascribe show` prints: the module with its facts.
    pub fn to_text(&self, module: &Module<'_>) -> Result<String, Error> {
        let listing = module.listing(self.ir())?;
        Ok(report::text(&report::annotate(self, &listing, None), &listing))
    }

    /// What `ascribe show --format json` prints.
    pub fn to_json(&self, module: &Module<'_>) -> Result<String, Error> {
        let listing = module.listing(self.ir())?;
        Ok(report::json(module.name(), self, &listing, &report::annotate(self, &listing, None)))
    }

    /// What `ascribe show --format html` prints. The analysis has to be made with
    /// [`explanations`](Ascribe::explanations).
    pub fn to_html(&self, module: &Module<'_>) -> Result<String, Error> {
        let listing = module.listing(self.ir())?;
        Ok(report::viewer(module.name(), &Explainer::new(self, &listing), &report::annotate(self, &listing, None)))
    }
}

impl Ascribe {
    /// The names of all strategies.
    pub fn strategy_names(&self) -> impl Iterator<Item = &str> {
        self.strategies.iter().map(|strategy| strategy.name())
    }

    /// Solves once under each strategy, or under the chosen one if none is named, and returns what
    /// `ascribe compare --format json` prints. The solves share this process, so memory and processor time are `null`.
    ///
    /// ```
    /// use ascribe::{Ascribe, Module};
    ///
    /// let mut module = Module::parse(b"define i8 @two() { ret i8 2 }", "two.ll")?;
    /// assert!(Ascribe::new().compare(&mut module, &["worklist", "wto"])?.contains(r#""agree":true"#));
    /// # Ok::<(), ascribe::Error>(())
    /// ```
    pub fn compare(&self, module: &mut Module<'_>, strategies: &[&str]) -> Result<String, Error> {
        let mut each = strategies.iter().map(|name| self.clone().strategy(name)).collect::<Result<Vec<_>, _>>()?;
        each.extend(strategies.is_empty().then(|| self.clone()));
        let (mut all, mut first) = (Vec::new(), None::<Analysis>);
        for ascribe in each {
            let started = Instant::now();
            let analysis = ascribe.analyze(module)?;
            let usage = Usage { seconds: started.elapsed().as_secs_f64(), ..Usage::default() };
            let precision = first.as_ref().map(|first| Precision::by_attribute(analysis.solution(), first.solution()));
            all.push(Runs {
                setting: DEFAULT_SETTING.to_owned(),
                measurements: vec![Measurement::of(&analysis, usage, ascribe.settings.widening)],
                precision: precision.unwrap_or_default(),
            });
            first.get_or_insert(analysis);
        }
        Ok(serde_json::json!(Comparison::new(vec![Input::new(module.name().to_owned(), &all)], 1)).to_string())
    }
}
