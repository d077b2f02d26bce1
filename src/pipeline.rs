//! The choices for a run, and the run.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use ascribe_analyses::claims::Verdicts;
use ascribe_analyses::points_to::{Library, PointsTo};
use ascribe_analyses::split::{ContextPolicy, Scope, is_small, solve_split};
use ascribe_analyses::{AbstractAttribute, AttributeInfo, CONTROL_REWRITES, Facts, Options, rewrite_control_flow};
use ascribe_framework::{Budget, Database, LatticeRelation, Program, Relation, Settings, Strategy, Widening, strategy};
use ascribe_ir::{Ir, Module, Proposal};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::report::key_name;
use crate::{Analysis, Error, Statistics};

/// More threads than this find too little to do side by side.
const USEFUL_THREADS: usize = 4;

/// A set of attributes, rewrites and strategies, and how to run them. One value can serve many modules and threads.
#[derive(Clone)]
pub struct Ascribe {
    pub(crate) attributes: Vec<AttributeInfo>,
    pub(crate) strategies: Vec<Arc<dyn Strategy>>,
    added: Vec<&'static str>,
    skipped: Vec<&'static str>,
    /// Those that [`only`](Self::only) names, which run even if they are deep.
    asked_for: Vec<&'static str>,
    options: Options,
    /// The user's own given values and input relations.
    inputs: Database,
    has_inputs: bool,
    /// Rounds of narrowing, if the user has chosen.
    narrowing: Option<u8>,
    pub(crate) settings: Settings,
    pub(crate) counts_facts: bool,
}

impl fmt::Debug for Ascribe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ascribe")
            .field("skipped", &self.skipped)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Default for Ascribe {
    fn default() -> Self {
        Self::new()
    }
}

impl Ascribe {
    /// Everything that is built in, switched on.
    pub fn new() -> Self {
        let mut settings = Settings::default();
        settings.threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(USEFUL_THREADS);
        let (attributes, strategies) = (ascribe_analyses::built_in(), strategy::built_in());
        Self {
            attributes,
            strategies,
            added: Vec::new(),
            skipped: Vec::new(),
            asked_for: Vec::new(),
            options: Options::default(),
            inputs: Database::default(),
            has_inputs: false,
            narrowing: None,
            settings,
            counts_facts: false,
        }
    }

    /// Adds an attribute, which is solved together with the others.
    #[must_use]
    pub fn with<A: AbstractAttribute>(mut self) -> Self {
        self.attributes.push(AttributeInfo::of::<A>());
        self.added.push(A::NAME);
        self
    }

    /// Adds a strategy, for [`strategy`](Self::strategy) and `compare`.
    #[must_use]
    pub fn with_strategy(mut self, strategy: impl Strategy + 'static) -> Self {
        self.strategies.push(Arc::new(strategy));
        self
    }

    /// Sets the value that `given name: T;` names in your rules.
    #[must_use]
    pub fn provide<T: Send + Sync + 'static>(mut self, value: impl Into<Arc<T>>) -> Self {
        self.inputs.provide::<T>(value);
        self.has_inputs = true;
        self
    }

    /// Sets the rows of an input relation of your own.
    #[must_use]
    pub fn insert<R: Relation>(mut self, rows: Vec<R::Row>) -> Self {
        self.inputs.insert::<R>(rows);
        self.has_inputs = true;
        self
    }

    /// Switches off every attribute and rewrite but these.
    pub fn only(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let kept = names.into_iter().map(|name| self.resolve(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
        self.skipped = self.names().filter(|name| !kept.contains(name)).collect();
        self.asked_for = kept;
        Ok(self)
    }

    /// Switches off these attributes and rewrites. To the others, their cells are then what the IR states,
    /// with what follows from that alone.
    pub fn skip(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        for name in names {
            self.skipped.push(self.resolve(name.as_ref())?);
        }
        Ok(self)
    }

    /// Chooses the strategy.
    pub fn strategy(mut self, name: &str) -> Result<Self, Error> {
        let found = self.strategies.iter().find(|strategy| strategy.name() == name);
        let unknown = || Error::unknown("strategy", name, self.strategies.iter().map(|strategy| strategy.name()));
        self.settings.strategy = Arc::clone(found.ok_or_else(unknown)?);
        Ok(self)
    }

    /// Sets how many threads a run uses. 0 takes the `rayon` pool that the caller runs in, to ground, solve and
    /// manifest. By default, the machine's, up to four.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Sets the most constants in a set of potential values, from 1 to [`Options::MAX_POTENTIAL_VALUES`].
    #[must_use]
    pub fn max_potential_values(mut self, limit: u16) -> Self {
        self.options.max_potential_values = limit;
        self
    }

    /// Lets phi folding put an operation before a conditional branch.
    #[must_use]
    pub fn eager_phi_folding(mut self, eager: bool) -> Self {
        self.options.eager_phi_folding = eager;
        self
    }

    /// Switches on everything, whatever it costs.
    #[must_use]
    pub fn deep(mut self, deep: bool) -> Self {
        self.options.deep = deep;
        self
    }

    /// Assumes that a call through a pointer has its callee's signature, as C requires.
    #[must_use]
    pub fn typed_calls(mut self, typed: bool) -> Self {
        self.options.typed_calls = typed;
        self
    }

    /// Says what functions outside the module do with pointers.
    #[must_use]
    pub fn library(mut self, library: Library) -> Self {
        self.options.library = library;
        self
    }

    /// Chooses the contexts in which [`deep`](Self::deep) analyses functions.
    #[must_use]
    pub fn contexts(mut self, policy: impl ContextPolicy + 'static) -> Self {
        self.options.contexts = Arc::new(policy);
        self
    }

    /// Chooses how cells on cycles are widened. Only the default gives the same result under every strategy.
    #[must_use]
    pub fn widening(mut self, widening: Widening) -> Self {
        self.settings.widening = widening;
        self
    }

    /// Sets how often widened cells are narrowed: by default never, and if [`deep`](Self::deep) once, or twice in a
    /// module of up to 20,000 values.
    #[must_use]
    pub fn narrowing(mut self, rounds: u8) -> Self {
        self.narrowing = Some(rounds);
        self
    }

    /// Sets when a solve stops early, with a sound result.
    #[must_use]
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.budget = budget;
        self
    }

    /// Watches that rules are monotone, and rechecks that the solution satisfies every rule.
    #[must_use]
    pub fn check(mut self, check: bool) -> Self {
        self.settings.check = check;
        self
    }

    /// Keeps the rule instances, so that an [`Analysis`] can explain its facts.
    #[must_use]
    pub fn explanations(mut self, keep: bool) -> Self {
        self.settings.explain = keep;
        self
    }

    /// The names of all attributes and rewrites.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.attributes.iter().map(|attribute| attribute.name).chain(CONTROL_REWRITES.map(|(name, _)| name))
    }

    /// Deduces the facts of a module, and leaves it as it is.
    pub fn analyze(&self, module: &mut Module<'_>) -> Result<Analysis, Error> {
        let mut statistics = Statistics::new(self.settings.strategy.name());
        let (pool, program) = (self.pool()?, Arc::new(self.program()));
        if let Some(pool) = pool.as_ref().filter(|pool| pool.current_num_threads() > 1) {
            let program = Arc::clone(&program);
            pool.spawn(move || program.prepare());
        }
        let (ir, mut database) = statistics.time("lower", || {
            let ir = module.lower_with(pool.as_ref());
            (Arc::clone(&ir), within(pool.as_ref(), || self.database(&ir)))
        });
        let mut settings = self.settings_for(&ir, &self.options);
        settings.threads = 0;
        let split = || self.split(&ir, &settings);
        let options = match self.splits() {
            true => statistics.time("split", || within(pool.as_ref(), split)),
            false => Ok(self.options.clone()),
        };
        let options = options.map_err(|cause| Error::Solve { cause: Box::new(cause), position: None })?;
        database.provide::<Options>(options.clone());
        settings.narrowing = self.narrowing_for(&ir, &options);
        let solve = || program.solve(&database, &settings);
        let solved = statistics.time("fixpoint", || within(pool.as_ref(), solve));
        let solution = solved.map_err(|cause| located(cause, module, &ir))?;
        statistics.add_solve(&solution);
        let enabled = self.names().filter(|name| self.is_enabled(name)).collect();
        let attributes = self.attributes.iter().copied().filter(|attribute| self.is_enabled(attribute.name)).collect();
        Ok(Analysis {
            facts: Facts::new(ir, solution, options, enabled),
            attributes,
            added: self.added.clone(),
            statistics,
            pool,
        })
    }

    /// Finds one cell's value by solving only what it depends on. `ir` comes from [`Module::lower`].
    pub fn query<L: LatticeRelation>(&self, ir: &Arc<Ir>, key: impl Into<L::Key>) -> Result<L::Value, Error> {
        let failed = |cause| Error::Solve { cause: Box::new(cause), position: None };
        let (mut database, mut settings) = (self.database(ir), self.settings_for(ir, &self.options));
        if self.splits() {
            let options = self.split(ir, &settings).map_err(failed)?;
            settings.narrowing = self.narrowing_for(ir, &options);
            database.provide::<Options>(options);
        }
        self.program().query::<L>(&database, key, &settings).map(|(value, _)| value).map_err(failed)
    }

    /// Deduces, rewrites and verifies a module.
    pub fn optimize(&self, module: &mut Module<'_>) -> Result<Statistics, Error> {
        self.optimize_if(module, |_, _| true)
    }

    /// As [`optimize`](Self::optimize), but puts each change to `approve` first, with the name of the attribute or
    /// rewrite that asks for it. The order is the same in every run, so a count of them can bisect a regression.
    ///
    /// ```
    /// use ascribe::{Ascribe, Module};
    ///
    /// let mut module = Module::parse(b"define void @idle() { ret void }", "idle.ll")?;
    /// let mut made = Vec::new();
    /// Ascribe::new().optimize_if(&mut module, |by, change| {
    ///     made.extend((by == "nounwind").then(|| change.to_string()));
    ///     by == "nounwind"
    /// })?;
    /// assert_eq!(made, ["adds nounwind to @idle"]);
    /// # Ok::<(), ascribe::Error>(())
    /// ```
    pub fn optimize_if(
        &self,
        module: &mut Module<'_>,
        mut approve: impl FnMut(&'static str, &Proposal<'_>) -> bool,
    ) -> Result<Statistics, Error> {
        let analysis = self.analyze(module)?;
        let mut statistics = if self.counts_facts { analysis.statistics() } else { analysis.statistics.clone() };
        let edits = statistics.time("manifest", || analysis.edits_by_attribute());
        let ((ir, pool), mut approved) = (analysis.into_ir_and_pool(), Vec::new());
        for (name, edits) in edits {
            let count = &mut statistics.attributes.entry(name).or_default().edits;
            for edit in edits {
                if approve(name, &module.propose(&ir, &edit)?) {
                    approved.push(edit);
                    *count += 1;
                }
            }
        }
        let accesses_have_metadata = module.accesses_have_metadata();
        statistics.time("apply", || module.apply(&ir, approved))?;
        drop(ir);

        let bodies = statistics.time("lower", || module.bodies(accesses_have_metadata));
        let done = rewrite_control_flow(bodies, &self.options, pool.as_ref(), |name| self.is_enabled(name), approve)?;
        for ((name, _), (edits, time)) in
            CONTROL_REWRITES.into_iter().zip(done).filter(|((name, _), _)| self.is_enabled(name))
        {
            statistics.attributes.entry(name).or_default().edits = edits;
            statistics.charge(name, time);
        }
        statistics.time("verify", || module.verify()).map_err(|cause| Error::InvalidOutput(Box::new(cause)))?;
        Ok(statistics)
    }

    /// The rules of all attributes, for use with the framework directly.
    pub fn program(&self) -> Program {
        let mut program = Program::default();
        self.attributes.iter().for_each(|attribute| program.add(attribute.name, attribute.rules));
        self.names().filter(|name| !self.is_enabled(name)).for_each(|name| program.skip(name));
        program
    }

    /// The facts that [`program`](Self::program) is grounded on.
    pub fn database(&self, ir: &Arc<Ir>) -> Database {
        let mut database = ascribe_ir::facts::database(ir);
        database.provide::<Options>(self.options.clone());
        database.extend(&self.inputs);
        database
    }

    /// Whether a changed module is worth a second analysis. A user's own inputs name the ids of the first.
    pub(crate) fn can_reanalyze(&self, first: &Analysis) -> bool {
        self.options.deep && !self.has_inputs && first.solution().given_up() == 0
    }

    fn splits(&self) -> bool {
        self.options.deep && self.is_enabled(PointsTo::NAME)
    }

    /// Solves the module as split by caller and by store. Returns the options that carry the result.
    fn split(&self, ir: &Arc<Ir>, settings: &Settings) -> Result<Options, ascribe_framework::Error> {
        let (mut values, pointers) = (self.program(), Program::default().with::<PointsTo>(PointsTo::NAME));
        // A user's own inputs name the module's ids, and would say nothing of the copies.
        let is_left_out = |attribute: &&AttributeInfo| {
            !attribute.is_split
                || self.has_inputs && self.added.contains(&attribute.name) && attribute.name != Verdicts::NAME
        };
        self.attributes.iter().filter(is_left_out).for_each(|attribute| values.skip(attribute.name));
        solve_split(ir, &self.options, |ir, options, scope| {
            let mut database = self.database(ir);
            database.provide::<Options>(options.clone());
            if scope == Scope::PointsTo { &pointers } else { &values }.solve(&database, settings)
        })
    }

    /// Rounds of narrowing for a solve that starts from `options`.
    fn narrowing_for(&self, ir: &Ir, options: &Options) -> u8 {
        let is_built_in = self.added.iter().all(|&name| name == Verdicts::NAME);
        self.narrowing.unwrap_or(match options.deep {
            false => 0,
            // The second round reaches a loop that the first has bounded the start of.
            true if is_small(ir) => 2,
            // The bounds that the split has left are narrowed already.
            true if options.has_split() && is_built_in => 0,
            true => 1,
        })
    }

    fn settings_for(&self, ir: &Ir, options: &Options) -> Settings {
        let mut settings = self.settings.clone();
        settings.narrowing = self.narrowing_for(ir, options);
        settings
    }

    pub(crate) fn is_enabled(&self, name: &str) -> bool {
        let is_deep = self.attributes.iter().any(|attribute| attribute.name == name && attribute.is_deep);
        !self.skipped.contains(&name) && (!is_deep || self.options.deep || self.asked_for.contains(&name))
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<&'static str, Error> {
        let by_alias = || {
            self.attributes.iter().find(|attribute| attribute.aliases.contains(&name)).map(|attribute| attribute.name)
        };
        self.names()
            .find(|known| *known == name)
            .or_else(by_alias)
            .ok_or_else(|| Error::unknown("attribute or rewrite", name, self.names()))
    }

    fn pool(&self) -> Result<Option<ThreadPool>, Error> {
        let built =
            (self.settings.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(self.settings.threads).build());
        let failed =
            |cause: rayon::ThreadPoolBuildError| Box::new(ascribe_framework::Error::Threads(cause.to_string()));
        built.transpose().map_err(|cause| Error::Solve { cause: failed(cause), position: None })
    }
}

/// Without a pool of our own, in the one that the caller runs in.
pub(crate) fn within<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

fn located(cause: ascribe_framework::Error, module: &Module<'_>, ir: &Ir) -> Error {
    let position = cause.cell().and_then(|cell| Some(key_name(ir, &module.listing(ir).ok()?, cell.key)));
    Error::Solve { cause: Box::new(cause), position }
}
