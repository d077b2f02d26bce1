//! A collection of rules, and the run of its stages.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use hashbrown::HashSet;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::ground::Table;
use crate::plain::{Shared, derive};
use crate::rule::{Node, Rule};
use crate::schedule::{Stage, schedule};
use crate::solve::{Solved, solve_stage};
use crate::statistics::StageStatistics;
use crate::strategy::Demand;
use crate::{Database, Error, Key, LatticeRelation, RuleSet, Rules, Settings, Solution};

/// Blocks of rules that are solved together.
///
/// Nobody declares dependencies: the stages follow from the rules, and a block whose relations are read is taken in
/// even if it was not added. Its rules are then counted under the name `support`.
#[derive(Clone, Default)]
pub struct Program {
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    name: &'static str,
    rules: RuleSet,
    skipped: bool,
}

enum Finished {
    Rows(Vec<Shared>, StageStatistics),
    Cells(Box<Solved>),
}

impl Program {
    /// Adds a block, under the name that statistics use for it.
    #[must_use]
    pub fn with<R: Rules>(mut self, name: &'static str) -> Self {
        self.add(name, RuleSet::of::<R>());
        self
    }

    /// Adds a block that is given as a value.
    pub fn add(&mut self, name: &'static str, rules: RuleSet) {
        self.blocks.push(Block { name, rules, skipped: false });
    }

    /// Switches off the blocks with this name. To other rules, their cells then read as their known bounds.
    pub fn skip(&mut self, name: &str) {
        self.blocks.iter_mut().for_each(|block| block.skipped |= block.name == name);
    }

    /// Finds the least fixpoint.
    pub fn solve(&self, database: &Database, settings: &Settings) -> Result<Solution, Error> {
        let (rules, roots) = self.gather(None);
        run(&schedule(&rules, &roots, database, false)?, database, settings, None)
    }

    /// Finds one cell's value, top-down, by solving only what it depends on. A stage that rules are grounded on is
    /// still solved whole. Also returns what that cost.
    pub fn query<L: LatticeRelation>(
        &self,
        database: &Database,
        key: impl Into<L::Key>,
        settings: &Settings,
    ) -> Result<(L::Value, Vec<StageStatistics>), Error> {
        let (key, root) = (key.into(), Node::lattice::<L>());
        let stages = schedule(&self.gather(Some(root)).0, &[root], database, true)?;
        let settings = Settings { strategy: Arc::new(Demand), ..settings.clone() };
        let solution = run(&stages, database, &settings, Some((root.id, key.index())))?;
        Ok((solution.cells::<L>()[key].clone(), solution.statistics))
    }

    /// All rules, and the relations that have to be computed.
    fn gather(&self, asked: Option<Node>) -> (Vec<Rule>, Vec<Node>) {
        let (mut rules, mut roots, mut present) = (Vec::new(), Vec::new(), HashSet::new());
        let mut take_in = |block: Block, rules: &mut Vec<Rule>, roots: &mut Vec<Node>| {
            if present.contains(&block.rules.id) {
                return;
            }
            let fresh: Vec<_> = (block.rules.rules)();
            let blocks: Vec<_> = fresh.iter().filter_map(|rule| rule.block).chain([block.rules.id]).collect();
            for rule in fresh.into_iter().filter(|rule| rule.block.is_none_or(|id| !present.contains(&id))) {
                roots.extend((!block.skipped).then_some(rule.head));
                rules.extend((!block.skipped || rule.states_fact()).then_some(Rule { owner: block.name, ..rule }));
            }
            present.extend(blocks);
        };
        self.blocks.iter().for_each(|&block| take_in(block, &mut rules, &mut roots));
        roots.extend(asked);
        let (mut next, mut seen) = (0, HashSet::<TypeId>::new());
        while let Some(&node) = roots.get(next) {
            next += 1;
            if seen.insert(node.id) {
                if let Some(home) = (node.home)() {
                    take_in(Block { name: "support", rules: home, skipped: false }, &mut rules, &mut roots);
                }
                let writers = rules.iter().filter(|rule| rule.head.id == node.id);
                roots.extend(writers.flat_map(|rule| &rule.reads).map(|read| read.on));
            }
        }
        (rules, roots)
    }
}

fn run(
    stages: &[Stage],
    database: &Database,
    settings: &Settings,
    goal: Option<(TypeId, u32)>,
) -> Result<Solution, Error> {
    if settings.threads == 0 {
        return run_stages(stages, database, settings, goal);
    }
    let pool = ThreadPoolBuilder::new().num_threads(settings.threads).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(|| run_stages(stages, database, settings, goal))
}

fn run_stages(
    stages: &[Stage],
    database: &Database,
    settings: &Settings,
    goal: Option<(TypeId, u32)>,
) -> Result<Solution, Error> {
    let mut solution = Solution { database: database.clone(), statistics: Vec::new(), systems: Vec::new() };
    for head in stages.iter().flat_map(|stage| &stage.heads).filter(|head| head.is_lattice()) {
        solution.database.tables.insert(head.id, Arc::new(Table::new(*head)));
    }
    let steps_left = AtomicU64::new(settings.budget.max_steps.unwrap_or(u64::MAX));
    for group in stages.chunk_by(|a, b| a.level == b.level) {
        let database = &solution.database;
        let run_one = |stage: &Stage| {
            if stage.heads[0].is_lattice() {
                let goal = goal.filter(|_| stage.level == stages[stages.len() - 1].level);
                let solved = solve_stage(database, stage, settings, goal, steps_left.load(Ordering::Relaxed))?;
                steps_left.fetch_sub(solved.steps, Ordering::Relaxed);
                return Ok(Finished::Cells(Box::new(solved)));
            }
            let started = Instant::now();
            let rows = derive(database, &stage.heads, &stage.rules);
            let relations = stage.heads.iter().map(|head| head.name).collect();
            Ok(Finished::Rows(
                rows,
                StageStatistics { relations, ground_time: started.elapsed(), ..Default::default() },
            ))
        };
        // Stages that share a budget of steps run in turn, or the result would depend on their race.
        let finished: Vec<Result<_, Error>> = match settings.budget.max_steps {
            Some(_) => group.iter().map(run_one).collect(),
            None => group.par_iter().with_max_len(1).map(run_one).collect(),
        };
        for (stage, finished) in group.iter().zip(finished) {
            let ids = stage.heads.iter().map(|head| head.id);
            let (statistics, system) = match finished? {
                Finished::Rows(rows, statistics) => {
                    solution.database.relations.extend(ids.zip(rows));
                    (statistics, None)
                }
                Finished::Cells(solved) => {
                    solution.database.tables.extend(ids.zip(solved.tables));
                    (solved.statistics, solved.system)
                }
            };
            solution.statistics.push(statistics);
            solution.systems.push(system.map(Into::into));
        }
    }
    Ok(solution)
}
