//! A large stage, which the default strategy shares between two threads.

use ascribe_framework::lattice::{BoundedSet, Max};
use ascribe_framework::{Database, Error, Lattice, Program, Settings, Solution, relations, rules};

use crate::{checked, firings};

const NODES: u32 = 12_000;

relations! {
    source(u32, u32);
    link(u32, u32, u32);
    feedback(u32);
}

/// A count with no end.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Count(u64);

impl Lattice for Count {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(u64::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        ascribe_framework::lattice::update(self, Self(self.0.max(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        ascribe_framework::lattice::update(self, Self(self.0.min(other.0)))
    }
}

rules! {
    struct Spread;
    lattice marks(u32): BoundedSet<u32>;
    lattice greatest(u32): Max<u32>;
    lattice open(u32): bool;
    lattice count(u32): Count;

    cover marks[n] <-- for n in 0..NODES;
    cover open[n] <-- for n in 0..NODES;
    marks[n] = BoundedSet::from_iter([mark]) <-- source(n, mark);
    marks[to] = set <-- link(from, to, gate), open[gate], set = marks[from];
    greatest[n] := Max(set.members().map_or(99, |all| all.last().copied().unwrap_or(0))) <--
        for n in 0..NODES, set = marks[n];
    open[n] <-- for n in 0..NODES, most = greatest[n], if most.0 >= n % 3;

    count[n] := Count(so_far.0 + 1) <-- feedback(n), open[n], so_far = count[n];
    open[n] <-- feedback(n), so_far = count[n], if so_far.0 > 0;
}

fn solve(seed: u64, endless: &[u32], settings: &Settings) -> Result<Solution, Error> {
    let (mut rng, mut database) = (fastrand::Rng::with_seed(seed), Database::default());
    database.insert::<source>((0..400).map(|_| (rng.u32(..NODES), rng.u32(..9))).collect());
    database.insert::<link>((0..3 * NODES).map(|_| [(); 3].map(|()| rng.u32(..NODES)).into()).collect());
    database.insert::<feedback>(endless.iter().map(|&node| (node,)).collect());
    Program::default().with::<Spread>("spread").solve(&database, settings)
}

fn on_threads(threads: usize) -> Settings {
    let mut settings = Settings::default();
    settings.threads = threads;
    settings
}

#[test]
fn two_threads_find_what_one_does_in_steps_that_no_race_decides() {
    for seed in 0..3 {
        let [alone, shared, again] =
            [checked(), on_threads(2), on_threads(3)].map(|how| solve(seed, &[], &how).unwrap());
        let cells = |solution: &Solution| {
            let (sets, gates) = (solution.cells::<marks>(), solution.cells::<open>());
            Vec::from_iter((0..NODES).map(|node| (sets[node].clone(), gates[node])))
        };
        assert!(cells(&alone) == cells(&shared), "seed {seed}");
        assert!(cells(&alone).iter().filter(|(set, _)| !set.is_bottom()).count() > 1000, "marks have to spread");

        let [alone, shared, again] = [alone, shared, again].map(|solution| firings(solution.statistics()));
        assert_eq!(shared, again);
        assert_ne!(shared, alone, "the stage has to be large enough to share");
    }
}

#[test]
fn an_endless_climb_on_either_thread_is_reported() {
    for node in [0, 450, 900, 1350] {
        assert!(matches!(solve(0, &[node], &on_threads(2)), Err(Error::KeepsClimbing { .. })), "node {node}");
    }
}
