//! Runs stages, each as soon as those that it needs have finished.

use std::any::TypeId;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{Scope, ThreadPoolBuilder};

use crate::ground::Table;
use crate::plain::derive;
use crate::schedule::{Stage, followers};
use crate::solve::{System, solve_stage};
use crate::statistics::StageStatistics;
use crate::{Database, Error, Settings, Solution};

type Report = (StageStatistics, Option<System>);

struct Runner<'a> {
    stages: &'a [Stage],
    settings: &'a Settings,
    goal: Option<(TypeId, u32)>,
    /// By stage, those that wait for it.
    followers: Vec<Vec<usize>>,
    /// By stage, how many rules lie on the longest chain of stages from it to the end.
    work_behind: Vec<usize>,
    progress: Mutex<Progress>,
}

struct Progress {
    database: Database,
    steps_left: u64,
    /// By stage, how many it still waits for.
    awaited: Vec<usize>,
    /// The stages that wait for none. The one with the most work behind it goes first.
    ready: BinaryHeap<(usize, Reverse<usize>)>,
    reports: Vec<Option<Result<Report, Error>>>,
}

/// With a `goal`, the last level solves only what that lattice's cell at that key needs.
pub(crate) fn run(
    stages: &[Stage],
    database: &Database,
    settings: &Settings,
    goal: Option<(TypeId, u32)>,
) -> Result<Solution, Error> {
    let run = || Runner::new(stages, database.clone(), settings, goal).run();
    if settings.threads == 0 {
        return run();
    }
    let pool = ThreadPoolBuilder::new().num_threads(settings.threads).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(run)
}

impl<'a> Runner<'a> {
    fn new(stages: &'a [Stage], mut database: Database, settings: &'a Settings, goal: Option<(TypeId, u32)>) -> Self {
        // An `earlier` read sees these tops, and in a query what it reads may have no stage.
        for lattice in stages.iter().flat_map(Stage::touched).filter(|node| node.is_lattice()) {
            database.tables.entry(lattice.id).or_insert_with(|| Arc::new(Table::new(*lattice)));
        }
        let (followers, mut awaited) = (followers(stages), vec![0; stages.len()]);
        followers.iter().flatten().for_each(|&follower| awaited[follower] += 1);
        let (steps_left, reports) =
            (settings.budget.max_steps.unwrap_or(u64::MAX), stages.iter().map(|_| None).collect());
        let progress = Mutex::new(Progress { database, steps_left, awaited, ready: BinaryHeap::new(), reports });
        let mut work_behind = vec![0; stages.len()];
        for stage in stages.iter().rev() {
            let later = followers[stage.number].iter().map(|&follower| work_behind[follower]).max();
            work_behind[stage.number] = stage.rules.len() + later.unwrap_or(0);
        }
        Self { stages, settings, goal, followers, work_behind, progress }
    }

    fn run(self) -> Result<Solution, Error> {
        // Stages that share a budget of steps run in turn, or the result would depend on their race.
        if self.settings.budget.max_steps.is_some() || self.settings.heap_gauge.is_some() {
            for stage in self.stages {
                let report = self.finish(stage)?;
                self.progress().reports[stage.number] = Some(Ok(report));
            }
        } else {
            rayon::scope(|scope| {
                let mut progress = self.progress();
                (0..self.stages.len()).for_each(|number| self.start_if_ready(number, &mut progress, scope));
            });
        }
        let Progress { database, reports, .. } = self.progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Only what follows an error has no report.
        let reports = reports.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        let (statistics, systems) =
            reports.into_iter().map(|(counts, system)| (counts, system.map(Into::into))).unzip();
        Ok(Solution { database, statistics, systems })
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_if_ready<'scope>(&'scope self, number: usize, progress: &mut Progress, scope: &Scope<'scope>) {
        if progress.awaited[number] == 0 {
            progress.ready.push((self.work_behind[number], Reverse(number)));
            scope.spawn(|scope| self.run_next(scope));
        }
    }

    fn run_next<'scope>(&'scope self, scope: &Scope<'scope>) {
        let (_, Reverse(number)) = self.progress().ready.pop().expect("each task has a stage");
        let report = self.finish(&self.stages[number]);
        let mut progress = self.progress();
        for &follower in self.followers[number].iter().filter(|_| report.is_ok()) {
            progress.awaited[follower] -= 1;
            self.start_if_ready(follower, &mut progress, scope);
        }
        progress.reports[number] = Some(report);
    }

    /// Computes a stage, and adds its results to the database.
    fn finish(&self, stage: &Stage) -> Result<Report, Error> {
        let (database, steps_left) = {
            let progress = self.progress();
            (progress.database.part(stage.touched().map(|node| node.id)), progress.steps_left)
        };
        let gauge = || self.settings.heap_gauge.map_or(0, |gauge| gauge());
        let (ids, before) = (stage.heads.iter().map(|head| head.id), gauge());
        let (statistics, system) = if stage.heads[0].is_lattice() {
            let goal = self.goal.filter(|_| self.stages.last().is_some_and(|last| last.level == stage.level));
            let solved = solve_stage(&database, stage, self.settings, goal, steps_left)?;
            let mut progress = self.progress();
            progress.steps_left -= solved.steps;
            progress.database.tables.extend(ids.zip(solved.tables));
            (solved.statistics, solved.system)
        } else {
            let derived = derive(&database, stage, self.settings, steps_left)?;
            self.progress().database.relations.extend(ids.zip(derived.relations));
            (derived.statistics, None)
        };
        Ok((StageStatistics { heap_bytes: gauge().saturating_sub(before), ..statistics }, system))
    }
}
