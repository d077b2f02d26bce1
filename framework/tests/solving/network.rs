//! A random problem that uses every kind of rule, and its answer by plain loops.
//!
//! Water levels spread through pipes, each behind a gate that opens when some tank is full enough.

use ascribe_framework::lattice::update;
use ascribe_framework::{Database, Error, Lattice, Program, Settings, Solution, Widen, relations, rules};

pub const TANKS: u32 = 24;
pub const GATES: u32 = 8;
const FULL: u32 = 200;
const LOW: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(pub u32);

impl Lattice for Level {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(FULL)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.max(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }
}

impl Widen for Level {
    type Thresholds = u32;

    fn round_up(&mut self, step: &u32) {
        self.0 = self.0.next_multiple_of(*step).min(FULL);
    }
}

relations! {
    spring(u32, u32);
    pipe(u32, u32, u32, u32);
    sensor(u32, u32, u32);
    lid(u32, u32);
    overflow(u32, u32);
    marks(u32, u32);
    drain(u32, u32);
}

rules! {
    pub struct Water;
    channel level.by_overflow;
    pub lattice level(u32): Level;
    pub lattice open(u32): bool;
    pub lattice damp(u32): bool;

    cover level[t] <-- for t in 0..TANKS;
    level[t] = Level(height) <-- spring(t, height);
    level[to] = Level((x.0 + gain).min(FULL)) <-- pipe(from, to, gate, gain), open[gate], x = level[from];
    level.by_overflow[t] := x <-- overflow(t, other), x = level.own[other];
    known level[t] = Level(height) <-- lid(t, height);
    known level[t] = Level(LOW) <-- drain(t, gate), is_open = earlier open[gate], if !is_open;
    /// Puts each widened cell on a cycle, so that the plain loops need not search for cycles.
    level[t] = x <-- marks(t, _), x = level[t];
    widen level[t] = step <-- marks(t, step);

    cover open[gate] <-- for gate in 0..GATES;
    open[gate] <-- sensor(gate, t, height), x = level[t], if x.0 >= height;

    cover damp[t] <-- for t in 0..TANKS;
    damp[t] <-- spring(t, _);
    damp[to] <-- pipe(from, to, gate, _), is_open = frozen open[gate], if is_open, damp[from];
    known damp[t] = false <-- drain(t, gate), !open[gate];
}

pub struct Network {
    springs: Vec<(u32, u32)>,
    pipes: Vec<(u32, u32, u32, u32)>,
    sensors: Vec<(u32, u32, u32)>,
    lids: Vec<(u32, u32)>,
    overflows: Vec<(u32, u32)>,
    marks: Vec<(u32, u32)>,
    drains: Vec<(u32, u32)>,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub levels: Vec<u32>,
    pub open: Vec<bool>,
    pub damp: Vec<bool>,
}

impl Answer {
    pub fn of(solution: &Solution) -> Self {
        Self {
            levels: (0..TANKS).map(|t| solution.cells::<level>()[t].0).collect(),
            open: (0..GATES).map(|gate| solution.cells::<open>()[gate]).collect(),
            damp: (0..TANKS).map(|t| solution.cells::<damp>()[t]).collect(),
        }
    }
}

pub fn program() -> Program {
    Program::default().with::<Water>("water")
}

impl Network {
    pub fn random(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        // The first four tanks are widened and the others may overflow, since both at once would add a cycle.
        Self {
            springs: (0..6).map(|_| (rng.u32(..TANKS), rng.u32(1..30))).collect(),
            pipes: (0..50).map(|_| (rng.u32(..TANKS), rng.u32(..TANKS), rng.u32(..GATES), rng.u32(..4))).collect(),
            sensors: (0..14).map(|_| (rng.u32(..GATES), rng.u32(..TANKS), rng.u32(..20))).collect(),
            lids: (0..6).map(|_| (rng.u32(..TANKS), rng.u32(1..FULL))).collect(),
            overflows: (0..5).map(|_| (rng.u32(4..TANKS), rng.u32(..TANKS))).collect(),
            marks: (0..4).map(|tank| (tank, rng.u32(2..9))).collect(),
            drains: (0..4).map(|_| (rng.u32(..TANKS), rng.u32(..GATES))).collect(),
        }
    }

    pub fn database(&self) -> Database {
        let mut database = Database::default();
        database.insert::<spring>(self.springs.clone());
        database.insert::<pipe>(self.pipes.clone());
        database.insert::<sensor>(self.sensors.clone());
        database.insert::<lid>(self.lids.clone());
        database.insert::<overflow>(self.overflows.clone());
        database.insert::<marks>(self.marks.clone());
        database.insert::<drain>(self.drains.clone());
        database
    }

    pub fn solve(&self, settings: &Settings) -> Result<Solution, Error> {
        program().solve(&self.database(), settings)
    }

    pub fn naive_answer(&self) -> Answer {
        let mut bounds = vec![FULL; TANKS as usize];
        self.lids.iter().for_each(|&(t, height)| bounds[t as usize] = bounds[t as usize].min(height));
        let sensed = |levels: &[u32]| -> Vec<bool> {
            let opens = |gate| self.sensors.iter().any(|&(g, t, height)| g == gate && levels[t as usize] >= height);
            (0..GATES).map(opens).collect()
        };
        let mut bounds = self.levels(&bounds, sensed);
        let gates = sensed(&bounds);

        let drained = |t: u32| self.drains.iter().any(|&(tank, gate)| tank == t && !gates[gate as usize]);
        (0..TANKS).filter(|&t| drained(t)).for_each(|t| bounds[t as usize] = bounds[t as usize].min(LOW));
        let levels = self.levels(&bounds, |_| gates.clone());

        let wet = fixpoint(vec![false; TANKS as usize], |wet| {
            let fed = |t| self.pipes.iter().any(|&(from, to, g, _)| to == t && gates[g as usize] && wet[from as usize]);
            (0..TANKS).map(|t| !drained(t) && (fed(t) || self.springs.iter().any(|spring| spring.0 == t))).collect()
        });
        Answer { levels, open: gates, damp: wet }
    }

    fn levels(&self, bounds: &[u32], gates: impl Fn(&[u32]) -> Vec<bool>) -> Vec<u32> {
        let met = |own: &[u32]| -> Vec<u32> {
            let limit = |t| self.overflows.iter().filter(|row| row.0 == t).map(|row| own[row.1 as usize]).max();
            (0..TANKS).map(|t| own[t as usize].min(bounds[t as usize]).min(limit(t).unwrap_or(FULL))).collect()
        };
        met(&fixpoint(vec![0; TANKS as usize], |own| {
            let (levels, mut next) = (met(own), own.clone());
            let gates = gates(&levels);
            let flowing = self.pipes.iter().filter(|row| gates[row.2 as usize]);
            let piped = flowing.map(|&(from, to, _, gain)| (to, levels[from as usize] + gain));
            // A cell whose bound is bottom is not solved, which shows through `.own`.
            for (t, height) in piped.chain(self.springs.iter().copied()).filter(|&(t, _)| bounds[t as usize] > 0) {
                let step = self.marks.iter().find(|row| row.0 == t).map_or(1, |row| row.1);
                next[t as usize] = next[t as usize].max(height.next_multiple_of(step).min(FULL));
            }
            next
        }))
    }
}

fn fixpoint<T: PartialEq>(mut state: T, step: impl Fn(&T) -> T) -> T {
    loop {
        let next = step(&state);
        if !update(&mut state, next) {
            return state;
        }
    }
}
