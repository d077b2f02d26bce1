//! One stage of lattices, from its rules to its finished tables.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Instant;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::graph::{Bound, Seeded};
use super::recheck::{give_up, recheck};
use super::solver::Tally;
use super::{Cell, Graph, Solver};
use crate::ground::{Grounder, Linked, Numbered, Rise, Table, Tables, link};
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

/// Solves a stage in at most `max_steps` firings. With a `goal`, only that lattice's cell at that key is reliable.
pub(crate) fn solve_stage(
    database: &Database,
    stage: &Stage,
    settings: &Settings,
    goal: Option<(TypeId, u32)>,
    max_steps: u64,
) -> Result<Solved, Error> {
    let started = Instant::now();
    let grounder = Grounder::new(database, &stage.heads);
    let ground = |rule: &Rule| match rule.action {
        Action::Ground { ground, .. } => ground(&grounder),
        Action::Derive(_) => unreachable!("a stage holds one kind of relation"),
    };
    let grounded = stage.rules.par_iter().map(|rule| (rule, ground(rule))).collect();
    let Numbered { mut tables, rules, bases, ranks } = link(database, &stage.heads, grounded, settings.explain);
    let seeded = seed(&rules, &bases, ranks.len(), &mut tables);
    let graph = Graph::new(rules, bases, &ranks, &seeded, settings.check || settings.explain);
    let mut top = seeded.top;
    drop(ranks);
    let ground_time = started.elapsed();

    let goal = goal.and_then(|(lattice, key)| {
        let table = stage.heads.iter().position(|head| head.id == lattice)?;
        Some(Cell(graph.bases()[table] + tables.solving[table].layout.cells.get(key)))
    });
    let mut solver = Solver::new(&graph, &mut tables, &mut top, settings, goal, max_steps);
    let stopped = settings.strategy.solve(&graph, &mut solver).is_err();
    let mut tally = solver.finish();
    let solve_time = started.elapsed() - ground_time;
    if let Some(fault) = tally.fault.take() {
        return Err(fault);
    }
    let mut given_up = vec![0; stage.heads.len()];
    if stopped {
        given_up = give_up(&graph, &mut tables);
    } else if settings.check && goal.is_none() {
        recheck(&graph, &tables)?;
    }

    let statistics = StageStatistics {
        relations: stage.heads.iter().map(|head| head.name).collect(),
        ground_time,
        solve_time,
        lattices: lattice_statistics(stage, &tables, &given_up),
        rules: rule_statistics(&graph, &tally),
        progress: tally.samples,
    };
    tables.solving.iter_mut().for_each(|table| table.stage = Some(stage.number));
    let solved = tables.freeze();
    let system = settings.explain.then_some(System { graph, tables });
    Ok(Solved { tables: solved, system, steps: tally.steps, statistics })
}

/// Fires the instances that read nothing.
fn seed(rules: &[Linked], bases: &[u32], cells: usize, tables: &mut Tables) -> Seeded {
    let (mut top, mut written) = (FixedBitSet::with_capacity(cells), FixedBitSet::with_capacity(cells));
    bases.iter().for_each(|&base| top.insert(base as usize));
    for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.columns.len() == 1) {
        for (row, cells) in rule.rows().enumerate() {
            let head = cells[0] as usize;
            if !top[head] {
                top.set(head, Bound { number, rule, row, cells }.fire(tables) == Rise::ToTop);
                written.insert(head);
            }
        }
    }
    let mut constant = top.clone();
    for (table, &base) in tables.solving.iter().zip(bases) {
        constant.insert_range(base as usize..(base + table.layout.first_solved) as usize);
    }
    Seeded { top, constant, written }
}

fn lattice_statistics(stage: &Stage, tables: &Tables, given_up: &[usize]) -> Vec<LatticeStatistics> {
    let describe = |(table, &given_up): (&Table, &usize)| LatticeStatistics {
        name: table.node.name,
        owner: stage.rules.iter().find(|rule| rule.head.id == table.node.id).map_or("", |rule| rule.owner),
        cells: (table.layout.len() - table.layout.first_solved) as usize,
        bytes: table.store.len() as usize * table.store.value_size(),
        given_up,
    };
    tables.solving.iter().zip(given_up).map(describe).collect()
}

fn rule_statistics(graph: &Graph, tally: &Tally) -> Vec<RuleStatistics> {
    let counted = graph.rules().iter().zip(&tally.rules).map(|(rule, counts)| RuleStatistics {
        name: rule.name,
        owner: rule.owner,
        instances: rule.len,
        bytes: rule.len * rule.columns.len() * size_of::<u32>(),
        firings: counts.firings,
        rises: counts.rises,
        time: counts.time,
    });
    counted.collect()
}
