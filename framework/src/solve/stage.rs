//! One stage of lattices, from its rules to its finished tables.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Instant;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::cycles::{crowded, on_any_cycle, on_climbing_cycles};
use super::recheck::{give_up, give_up_all, recheck};
use super::seed::{seed, shared_tops};
use super::solver::Tally;
use super::{Cell, Graph, Instance, Solver, narrow, waves};
use crate::ground::{Grounded, Grounder, Numbered, Rise, Table, Tables, link};
use crate::rule::{Action, Rule};
use crate::schedule::Stage;
use crate::statistics::{LatticeStatistics, RuleStatistics, StageStatistics};
use crate::{Database, Error, Settings};

/// A solved stage, kept for explanations.
pub(crate) struct System {
    pub graph: Graph,
    pub tables: Tables,
}

pub(crate) struct Solved {
    pub tables: Vec<Arc<Table>>,
    pub system: Option<System>,
    pub steps: u64,
    pub statistics: StageStatistics,
}

/// A stage while it is solved.
pub(super) struct Run<'a> {
    pub graph: Graph,
    pub tables: Tables,
    pub settings: &'a Settings,
    pub max_steps: u64,
    pub statistics: StageStatistics,
    /// Away only while a strategy runs.
    pub tally: Option<Tally>,
}

/// How solving ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Fixpoint,
    /// Some instances have yet to fire.
    Unsettled,
    /// Some instances have yet to be grounded.
    Incomplete,
}

impl Run<'_> {
    pub fn tally(&mut self) -> &mut Tally {
        self.tally.as_mut().expect("no strategy is running")
    }

    /// Runs the strategy: on all instances, or on those that are `due` and what they wake.
    pub fn settle(&mut self, due: Option<&[Instance]>, goal: Option<Cell>) -> Result<End, Error> {
        let (started, tally) = (Instant::now(), self.tally.take().expect("no strategy is running"));
        let Self { graph, tables, settings, max_steps, .. } = self;
        let mut solver = Solver::new(graph, tables, tally, settings, goal, *max_steps);
        let outcome = match due {
            Some(due) => settings.strategy.resume(graph, &mut solver, due),
            None => settings.strategy.solve(graph, &mut solver),
        };
        let fault = self.tally.insert(solver.finish()).fault.take();
        self.statistics.solve_time += started.elapsed();
        fault.map_or(Ok(if outcome.is_ok() { End::Fixpoint } else { End::Unsettled }), Err)
    }

    fn watch_last_values(&mut self) -> Result<(), Error> {
        let watch = self.tally().watch.as_mut().map(std::mem::take);
        watch.map_or(Ok(()), |watch| watch.observe_all(&self.graph, &self.tables))
    }

    /// Shows the watch what rules give before any has fired, since those that seeding has done with never fire again.
    fn watch_from_bottom(&mut self) {
        self.tables.clear();
        let watch = self.tally.as_mut().and_then(|tally| tally.watch.as_mut());
        watch.into_iter().for_each(|watch| watch.extend(&self.graph, &self.tables));
        self.seed_again();
    }

    /// With all cells at bottom, fires the instances that no strategy looks at.
    fn seed_again(&mut self) {
        let mut top = shared_tops(self.graph.bases(), self.graph.cell_count());
        for bound in self.graph.all().skip(self.graph.instances().len()).map(|instance| self.graph.bound(instance)) {
            let head = bound.cells[0] as usize;
            if !top[head] && bound.guards().iter().all(|&guard| top[guard as usize]) {
                top.set(head, bound.fire(&mut self.tables) == Rise::ToTop);
            }
        }
        (self.tally().top, self.tally().rises, self.tally().risen) = (top, Vec::new(), None);
    }
}

/// Solves a stage in at most `max_steps` firings. With a `goal`, only that lattice's cell at that key is reliable.
pub(crate) fn solve_stage(
    database: &Database,
    stage: &Stage,
    settings: &Settings,
    goal: Option<(TypeId, u32)>,
    max_steps: u64,
) -> Result<Solved, Error> {
    let started = Instant::now();
    let narrowing = if stage.rules.iter().any(Rule::widens) { settings.narrowing } else { 0 };
    let grows = stage.rules.iter().any(Rule::needs_waves);
    let goal = goal.filter(|(lattice, _)| !grows && stage.has_head(*lattice));
    let (mut run, mut end) = if grows {
        waves::solve(database, stage, settings, max_steps)?
    } else {
        solve_at_once(database, stage, settings, goal, max_steps, narrowing > 0)?
    };
    run.watch_last_values()?;
    for _ in 0..narrowing {
        if end != End::Fixpoint || !narrow::tighten(&run.graph, &mut run.tables) {
            break;
        }
        run.seed_again();
        end = run.settle(None, None)?;
        run.watch_last_values()?;
    }

    let Run { graph, mut tables, statistics, tally, .. } = run;
    let given_up = match end {
        End::Unsettled => give_up(&graph, &mut tables),
        End::Incomplete => give_up_all(&mut tables),
        End::Fixpoint => vec![0; stage.heads.len()],
    };
    if end == End::Fixpoint && settings.check && goal.is_none() {
        recheck(&graph, &tables)?;
    }
    let tally = tally.expect("no strategy is running");
    let statistics = StageStatistics {
        relations: stage.heads.iter().map(|head| head.name).collect(),
        ground_time: started.elapsed().saturating_sub(statistics.solve_time),
        lattices: lattice_statistics(stage, &tables, &given_up),
        rules: rule_statistics(&graph, &tally, grows),
        setup_time: tally.setup_time,
        progress: tally.samples,
        ..statistics
    };
    tables.solving.iter_mut().for_each(|table| table.stage = Some(stage.number));
    let solved = tables.freeze();
    let system = settings.explain.then_some(System { graph, tables });
    Ok(Solved { tables: solved, system, steps: tally.steps, statistics })
}

pub(super) fn ground(rule: &Rule, grounder: &Grounder<'_>) -> Grounded {
    let Action::Ground { ground, .. } = rule.action else { unreachable!("a rule for cells that needs no waves") };
    ground(grounder)
}

fn solve_at_once<'a>(
    database: &Database,
    stage: &Stage,
    settings: &'a Settings,
    goal: Option<(TypeId, u32)>,
    max_steps: u64,
    narrows: bool,
) -> Result<(Run<'a>, End), Error> {
    let grounder = Grounder::new(database, &stage.heads, settings.explain);
    // Names are numbered as they are met, which must not depend on a race.
    let has_names = stage.heads.iter().any(|head| database.tables[&head.id].names.is_some());
    let rules = stage.rules.par_iter().with_min_len(if has_names { usize::MAX } else { 1 });
    let grounded = rules.map(|rule| (rule, ground(rule, &grounder))).collect();
    let Numbered { mut tables, rules, numbering, ranks, candidates } = link(database, &stage.heads, grounded, false);
    let mut may_be_widened = FixedBitSet::with_capacity(ranks.len());
    may_be_widened.extend(candidates.cells().map(|cell| cell as usize));
    let crowded = crowded(&rules, &may_be_widened);
    let mut seeded = seed(&rules, &numbering.bases(), &may_be_widened, &mut tables);
    let graph = Graph::new(rules, numbering.bases(), ranks, &mut seeded, settings.check || settings.explain || narrows);
    if !may_be_widened.is_clear() {
        let (climbing, crowded) =
            rayon::join(|| on_climbing_cycles(&graph, &tables, &may_be_widened), || on_any_cycle(&graph, crowded));
        candidates.widen(&mut tables, settings, |cell| climbing[cell as usize] || crowded.binary_search(&cell).is_ok());
    }
    let goal = goal.and_then(|(lattice, key)| {
        let table = stage.heads.iter().position(|head| head.id == lattice)?;
        Some(Cell(graph.bases()[table] + tables.solving[table].layout.cells.get(key)))
    });
    let tally = Some(Tally::new(seeded.top, settings));
    let mut run = Run { graph, tables, settings, max_steps, statistics: StageStatistics::default(), tally };
    if settings.check {
        run.watch_from_bottom();
    }
    let end = run.settle(None, goal)?;
    Ok((run, end))
}

fn lattice_statistics(stage: &Stage, tables: &Tables, given_up: &[usize]) -> Vec<LatticeStatistics> {
    let describe = |(table, &given_up): (&Table, &usize)| LatticeStatistics {
        name: table.node.name,
        owner: stage.owner(table.node.id),
        cells: (table.layout.len() - table.layout.first_solved) as usize,
        bytes: table.store.len() as usize * table.store.value_size(),
        given_up,
    };
    tables.solving.iter().zip(given_up).map(describe).collect()
}

fn rule_statistics(graph: &Graph, tally: &Tally, grows: bool) -> Vec<RuleStatistics> {
    let counted = graph.rules().iter().zip(&tally.rules).map(|(rule, counts)| RuleStatistics {
        name: rule.name,
        owner: rule.owner,
        instances: rule.len,
        bytes: rule.len * rule.columns.len() * size_of::<u32>(),
        firings: counts.firings,
        rises: counts.rises,
        time: counts.time,
    });
    // Each wave has its own share of a rule.
    let mut merged = Vec::<RuleStatistics>::new();
    for share in counted {
        match merged.iter_mut().find(|rule| grows && (rule.name, rule.owner) == (share.name, share.owner)) {
            Some(rule) => {
                (rule.instances, rule.bytes) = (rule.instances + share.instances, rule.bytes + share.bytes);
                (rule.firings, rule.rises) = (rule.firings + share.firings, rule.rises + share.rises);
                rule.time += share.time;
            }
            None => merged.push(share),
        }
    }
    merged
}
