//! Solves a stage whose instances depend on its values: solve, ground what the new members give, and solve on.
//!
//! Each wave ends at the least fixpoint of the instances so far, whatever the strategy. So the next wave is the same
//! for all strategies, and the last is the least fixpoint of the rules.

use hashbrown::HashMap;

use super::cycles::for_each_cycle;
use super::seed::shared_tops;
use super::solver::Tally;
use super::stage::{End, Run, ground};
use super::{Buckets, Cell, Graph, Instance};
use crate::ground::{Grounder, Numbered, Numbering, link, link_more};
use crate::rule::{Action, Rule};
use crate::schedule::Stage;
use crate::statistics::StageStatistics;
use crate::{Database, Error, Settings};

/// How many waves there may be, beyond one for each instance of the first.
const WAVE_LIMIT: usize = 1 << 16;

pub(super) fn solve<'a>(
    database: &Database,
    stage: &Stage,
    settings: &'a Settings,
    max_steps: u64,
) -> Result<(Run<'a>, End), Error> {
    let new_grounder = || Grounder::new(database, &stage.heads, settings.explain);
    let (grounder, mut waves, mut grounded) = (new_grounder(), Vec::new(), Vec::new());
    for rule in stage.rules.iter().filter(|rule| !rule.reduces()) {
        if let Action::Waves(start) = rule.action {
            let mut wave = start(database);
            grounded.push((rule, wave(&grounder)));
            waves.push((rule, wave));
        } else {
            grounded.push((rule, ground(rule, &grounder)));
        }
    }
    let Numbered { mut tables, rules, numbering, candidates, .. } = link(database, &stage.heads, grounded, true);
    candidates.widen_all(&mut tables, settings);
    let mut graph = Graph::growing(&numbering);
    let mut due = graph.append(rules);
    let mut tally = Tally::new(shared_tops(graph.bases(), graph.cell_count()), settings);
    tally.risen = Some(Vec::new());
    let run = Run { graph, tables, settings, max_steps, statistics: StageStatistics::default(), tally: Some(tally) };
    let mut solving = Waves { run, numbering, tidied_at: 0, risen_unreduced: 0 };

    let (limit, mut is_complete) = (WAVE_LIMIT + due.len(), !grounder.has_given_up());
    let reducers: Vec<&Rule> = stage.rules.iter().filter(|rule| rule.reduces()).collect();
    loop {
        // Members that the reductions drop need no instances.
        if !reducers.is_empty() {
            let none_risen = vec![Vec::new(); solving.run.tables.solving.len()];
            let grounder = new_grounder().after_wave(&solving.run.tables, &none_risen);
            let grounded = reducers.iter().map(|&rule| (rule, ground(rule, &grounder))).collect();
            let (_, outgrown) = link_more(&mut solving.run.tables, &mut solving.numbering, grounded);
            outgrown.inspect(|old| solving.renumber(old));
            solving.reduce_if_worthwhile(&mut due);
        }
        let risen = solving.take_risen();
        let grounder = new_grounder().after_wave(&solving.run.tables, &risen);
        let grounded: Vec<_> = waves.iter_mut().map(|(rule, wave)| (*rule, wave(&grounder))).collect();
        is_complete &= !grounder.has_given_up();
        let (rules, outgrown) = link_more(&mut solving.run.tables, &mut solving.numbering, grounded);
        if let Some(rule) = rules.first().filter(|_| solving.run.statistics.waves > limit) {
            return Err(Error::EndlessWaves { rule: rule.name, waves: solving.run.statistics.waves });
        }
        outgrown.inspect(|old| solving.renumber(old));
        due.extend(solving.run.graph.append(rules));
        if due.is_empty() || solving.run.graph.instance_count() > solving.tidied_at * 3 / 2 {
            solving.tidy(&mut due);
        }
        if is_complete && due.is_empty() && solving.run.tally().risen.as_ref().is_some_and(Vec::is_empty) {
            return Ok((solving.run, End::Fixpoint));
        }
        let is_first = solving.run.statistics.waves == 0;
        solving.run.statistics.waves += 1;
        if !is_complete || solving.run.settle((!is_first).then_some(&due), None)? != End::Fixpoint {
            return Ok((solving.run, End::Incomplete));
        }
        due.clear();
    }
}

struct Waves<'a> {
    run: Run<'a>,
    numbering: Numbering,
    /// How many instances there were when all were last looked at. Growing by half between two looks keeps that linear.
    tidied_at: usize,
    /// How many cells have risen, summed over the waves since all were last reduced.
    risen_unreduced: usize,
}

impl Waves<'_> {
    /// By table, the keys that have risen since the last call.
    fn take_risen(&mut self) -> Vec<Vec<u32>> {
        let mut cells = self.run.tally().risen.replace(Vec::new()).unwrap_or_default();
        cells.sort_unstable();
        cells.dedup();
        let mut keys = vec![Vec::new(); self.run.tables.solving.len()];
        for (table, slot) in cells.into_iter().map(|cell| self.run.graph.place(cell)) {
            keys[table as usize].extend(self.run.tables.get(table).layout.keys_at(slot));
        }
        keys
    }

    /// Follows the cells to their new numbers.
    fn renumber(&mut self, old: &Numbering) {
        let mut top = shared_tops(&self.numbering.bases(), self.numbering.open_cells as usize);
        let old_bases = old.bases();
        for cell in self.run.tally().top.ones().map(|cell| cell as u32) {
            let table = old_bases.partition_point(|&base| base <= cell) - 1;
            top.insert((cell - old_bases[table] + self.numbering.base(table as u32)) as usize);
        }
        (self.run.tally().top, self.run.tally().rises) = (top, Vec::new());
        self.run.graph.renumber(&self.numbering, |_, slot| slot);
    }

    /// Merges the cells on each cycle of copies and applies the latest reductions, then wakes the readers of what
    /// changed.
    fn tidy(&mut self, due: &mut Vec<Instance>) {
        self.tidied_at = self.run.graph.instance_count();
        // Explanations and checks are of the rules as written.
        let merged = if self.run.settings.explain || self.run.settings.check { Vec::new() } else { self.collapse() };
        self.reduce(merged, due);
    }

    /// Looks at all cells only once a share of them has risen, which keeps that linear.
    fn reduce_if_worthwhile(&mut self, due: &mut Vec<Instance>) {
        let risen = self.run.tally().risen.get_or_insert_default();
        risen.sort_unstable();
        risen.dedup();
        self.risen_unreduced += risen.len();
        if self.risen_unreduced * 64 >= self.run.graph.cell_count() {
            self.reduce(Vec::new(), due);
        }
    }

    fn reduce(&mut self, mut changed: Vec<Cell>, due: &mut Vec<Instance>) {
        self.risen_unreduced = 0;
        for (table, &base) in self.run.tables.solving.iter_mut().zip(self.run.graph.bases()) {
            let slots = (table.layout.first_solved..table.layout.len()).take(if table.store.is_reduced() {
                usize::MAX
            } else {
                0
            });
            changed.extend(slots.filter(|&slot| table.store.reduce(slot)).map(|slot| Cell(base + slot)));
        }
        for cell in changed {
            let is_top = self.run.tables.value(self.run.graph.place(cell)).at_top();
            self.run.tally().top.set(cell.index(), is_top);
            self.run.tally().risen.iter_mut().for_each(|risen| risen.push(cell));
            due.extend(self.run.graph.readers(cell));
        }
    }

    /// Returns the cells that now stand for several.
    fn collapse(&mut self) -> Vec<Cell> {
        let Run { graph, tables, tally, statistics, .. } = &mut self.run;
        let top = &tally.as_ref().expect("no strategy is running").top;
        let mut edges = Vec::new();
        for bound in graph.all().map(|instance| graph.bound(instance)).filter(|bound| bound.rule.copies) {
            let (to, from) = (bound.at(0), bound.reads().at(0));
            let table = tables.get(to.0);
            let is_free = |slot| table.layout.is_plain(slot) && !table.store.is_widened(slot);
            if to.0 == from.0
                && to != from
                && bound.guards().iter().all(|&guard| top[guard as usize])
                && is_free(to.1)
                && is_free(from.1)
            {
                edges.push((bound.cells[0], bound.reads().cells[0]));
            }
        }
        let (mut moved, mut merged) = (HashMap::new(), Vec::new());
        let sources = Buckets::new(graph.cell_count(), edges.iter().copied());
        for_each_cycle(
            graph.cell_count(),
            |cell| sources.get(cell).iter().copied(),
            edges.iter().map(|edge| edge.0),
            |members| {
                let (number, kept) = graph.place(Cell(members[0]));
                let table = tables.open(number);
                for (_, slot) in members[1..].iter().map(|&member| graph.place(Cell(member))) {
                    let value = table.store.get(slot).duplicate();
                    table.store.join_into(kept, &*value);
                    table.layout.merge(slot, kept);
                    moved.insert((number, slot), kept);
                }
                merged.push(Cell(members[0]));
            },
        );
        if !moved.is_empty() {
            statistics.collapsed += moved.len();
            graph.renumber(&self.numbering, |table, slot| moved.get(&(table, slot)).copied().unwrap_or(slot));
        }
        merged
    }
}
