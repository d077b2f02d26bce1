//! `each`, hashed keys and `reduce`, held against a plain `ascent!` program.

use std::collections::BTreeSet;
use std::sync::Arc;

use ascribe_framework::explain::{Origin, Premise};
use ascribe_framework::lattice::{BitSet, BoundedSet, Max};
use ascribe_framework::strategy::{self, Graph, Solver, Stop, Strategy};
use ascribe_framework::{CellName, Database, Error, Lattice, Program, Rules, Settings, Solution, relations, rules};

relations! {
    address(u32, u32);
    copy(u32, u32);
    load(u32, u32, u8);
    store(u32, u8, u32);
}

rules! {
    struct Heap;
    lattice points_to(u32): BitSet<u32>;
    lattice holds(u32, u8): BitSet<u32>;
    cover points_to[..];
    cover holds[..];

    points_to[p] = BitSet::from_iter([o]) <-- address(p, o);
    points_to[p] = set <-- copy(p, q), set = points_to[q];
    /// It is loaded.
    points_to[v] = set <-- load(v, p, field), each o in points_to[p], set = holds[o, field];
    holds[o, field] = set <-- store(p, field, x), each o in points_to[p], set = points_to[x];
}

ascent::ascent! {
    struct Oracle;
    relation address(u32, u32);
    relation copy(u32, u32);
    relation load(u32, u32, u8);
    relation store(u32, u8, u32);
    relation points_to(u32, u32);
    relation holds(u32, u8, u32);

    points_to(p, o) <-- address(p, o);
    points_to(p, o) <-- copy(p, q), points_to(q, o);
    points_to(v, x) <-- load(v, p, field), points_to(p, o), holds(o, field, x);
    holds(o, field, y) <-- store(p, field, x), points_to(p, o), points_to(x, y);
}

/// Written against the first release, which had no `resume`.
struct Naive;

impl Strategy for Naive {
    fn name(&self) -> &str {
        "naive"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &instance in graph.instances() {
                changed |= solver.fire(instance)?.is_some();
            }
        }
        Ok(())
    }
}

fn random_heap(seed: u64) -> (Database, Oracle) {
    let (mut random, mut oracle, mut database) =
        (fastrand::Rng::with_seed(seed), Oracle::default(), Database::default());
    let mut node = || random.u32(..40);
    oracle.address = (0..12).map(|_| (node(), node() * 9)).collect();
    oracle.copy = (0..seed % 40).map(|_| (node(), node())).collect();
    oracle.load = (0..20).map(|_| (node(), node(), node() as u8 % 2)).collect();
    oracle.store = (0..20).map(|_| (node(), node() as u8 % 2, node())).collect();
    database.insert::<address>(oracle.address.clone());
    database.insert::<copy>(oracle.copy.clone());
    database.insert::<load>(oracle.load.clone());
    database.insert::<store>(oracle.store.clone());
    oracle.run();
    (database, oracle)
}

fn solve<R: Rules>(database: &Database, choose: impl FnOnce(&mut Settings)) -> Result<Solution, Error> {
    let mut settings = Settings::default();
    choose(&mut settings);
    Program::default().with::<R>("tested").solve(database, &settings)
}

fn strategies() -> impl Iterator<Item = Arc<dyn Strategy>> {
    strategy::built_in().into_iter().chain([Arc::new(Naive) as _])
}

#[test]
fn every_strategy_finds_the_oracles_heap() {
    let mut collapsed = 0;
    for seed in 0..60 {
        let (database, oracle) = random_heap(seed);
        let mut prints = BTreeSet::new();
        for (strategy, check) in strategies().flat_map(|strategy| [(Arc::clone(&strategy), false), (strategy, true)]) {
            let solution =
                solve::<Heap>(&database, |settings| (settings.strategy, settings.check) = (strategy, check)).unwrap();
            let (pointers, heap) = (solution.cells::<points_to>(), solution.cells::<holds>());
            let pairs: BTreeSet<_> = pointers.iter().flat_map(|(p, set)| set.iter().map(move |o| (p, o))).collect();
            assert_eq!(pairs, oracle.points_to.iter().copied().collect(), "seed {seed}");
            let held: BTreeSet<_> =
                heap.entries().flat_map(|((o, field), set)| set.iter().map(move |x| (o, field, x))).collect();
            assert_eq!(held, oracle.holds.iter().copied().collect(), "seed {seed}");
            assert!(heap.get(&(1, 7)).is_bottom() && pointers[99_u32].is_bottom());
            prints.insert(solution.fingerprint("holds"));
            collapsed += solution.statistics().iter().map(|stage| stage.collapsed).sum::<usize>();
        }
        assert_eq!(prints.len(), 1, "seed {seed}");
    }
    assert!(collapsed > 0);
}

#[test]
fn any_budget_leaves_a_heap_that_is_large_enough() {
    let (database, _) = random_heap(31);
    let whole = solve::<Heap>(&database, |_| {}).unwrap();
    let stops = (0..2000).step_by(23).filter(|&steps| {
        let cut = solve::<Heap>(&database, |settings| settings.budget.max_steps = Some(steps)).unwrap();
        assert!(whole.is_below(&cut));
        assert_eq!(cut.cells::<holds>().get(&(1, 7)).is_top(), cut.given_up() > 0);
        cut.given_up() > 0
    });
    assert!((1..80).contains(&stops.count()));
}

#[test]
fn a_query_sees_writers_that_appear_late() {
    let ((database, _), program) = (random_heap(25), Program::default().with::<Heap>("heap"));
    let whole = solve::<Heap>(&database, |_| {}).unwrap();
    for p in 0..40_u32 {
        assert_eq!(
            program.query::<points_to>(&database, p, &Settings::default()).unwrap().0,
            whole.cells::<points_to>()[p]
        );
    }
    let heap = whole.cells::<holds>();
    let (name, held) = heap.entries().find(|(_, set)| !set.is_bottom()).unwrap();
    assert_eq!(program.query_named::<holds, _>(&database, &name, &Settings::default()).unwrap().0, *held);
}

fn chain(length: u32) -> Database {
    let mut database = Database::default();
    database.insert::<address>((0..=length).map(|p| (p, p)).collect());
    database.insert::<copy>(vec![(length + 1, 0)]);
    database.insert::<store>((0..length).map(|p| (p, 0, p + 1)).collect());
    database.insert::<load>((length + 1..=2 * length).map(|p| (p + 1, p, 0)).collect());
    database
}

#[test]
fn a_long_chain_takes_linear_work() {
    let solution = solve::<Heap>(&chain(3000), |_| {}).unwrap();
    assert!(solution.cells::<points_to>()[6001_u32].iter().eq([3000]));
    let stage = solution.statistics().last().unwrap();
    assert!(stage.waves >= 3000 && stage.rules.iter().map(|rule| rule.firings).sum::<u64>() < 30_000);
}

#[test]
fn an_explanation_names_the_member_and_the_row() {
    let solution = solve::<Heap>(&chain(1), |settings| settings.explain = true).unwrap();
    let Origin::Join(steps) = solution.cell(CellName::of::<points_to>(3_u32)).unwrap().origin() else {
        panic!("not a join")
    };
    assert_eq!((steps[0].rule.text, steps[0].reads[0].to_string()), ("It is loaded", "holds[0, 0]".to_owned()));
    let [Premise::Row(row), Premise::Cell(set)] = steps[0].premises[..] else { panic!("other premises") };
    assert_eq!([row.to_string(), set.to_string()], ["load(3, 2, 0)", "points_to[2]"]);
}

rules! {
    struct Overflowing;
    lattice few(()): BoundedSet<u32>;
    lattice seen(String): bool;
    cover seen[..];

    few[()] := BoundedSet::with_limit(2, [0]);
    few[()] = BoundedSet::with_limit(2, [n + 1]) <-- each n in few[()] else [100];
    seen[n.to_string()] <-- each n in few[()] else [100];
}

#[test]
fn else_stands_for_the_members_of_top() {
    let solution = solve::<Overflowing>(&Database::default(), |_| {}).unwrap();
    assert!(solution.cells::<few>()[()].is_top());
    assert!(*solution.cells::<seen>().get(&"100".to_owned()) && !solution.cells::<seen>().get(&"7".to_owned()));
}

rules! {
    struct Uncovered;
    lattice anything(u32): BitSet<u32>;
    lattice marked(u32): bool;
    cover marked[..];
    marked[n] <-- each n in anything[0_u32];
}

#[test]
fn members_that_cannot_be_listed_give_the_stage_up() {
    let solution = solve::<Uncovered>(&Database::default(), |_| {}).unwrap();
    assert!(solution.given_up() > 0 && solution.cells::<marked>()[5_u32]);
}

rules! {
    struct Minting;
    lattice next(u32): BitSet<u32>;
    cover next[..];
    next[0_u32] = BitSet::from_iter([1]);
    next[0_u32] = BitSet::from_iter([(n + 1) % 3]) <-- each n in next[0_u32];
}

#[test]
fn minted_members_end_at_their_bound() {
    let solution = solve::<Minting>(&Database::default(), |_| {}).unwrap();
    assert!(solution.cells::<next>()[0_u32].iter().eq([0, 1, 2]));
}

rules! {
    struct Endless;
    lattice falling(u32, char): Max<u32>;

    falling[1, 'a'] := Max(1);
    falling[1, 'a'] = Max(n.0 + 1) <-- n = falling[1, 'a'];
}

#[test]
fn an_error_spells_a_hashed_key() {
    let error = solve::<Endless>(&Database::default(), |_| {}).unwrap_err();
    assert!(error.to_string().starts_with("falling[1, 'a'] has risen"), "{error}");
}

const ANYTHING_LOST: u32 = 0;

rules! {
    struct Reducing;
    lattice set(u32): BitSet<u32>;
    lattice lost(()): BitSet<u32>;
    cover set[..];
    cover lost[..];

    set[p] = BitSet::from_iter([o]) <-- address(p, o);
    set[p] = members <-- copy(p, q), members = set[q];
    lost[()] = BitSet::from_iter([o]) <-- each o in set[9_u32], if o != ANYTHING_LOST;
    reduce set[..] = |set: &mut BitSet<u32>| if set.contains(ANYTHING_LOST) { *set = set.difference(&gone) } <-- gone = lost[()];
}

#[test]
fn a_reduction_gives_every_strategy_the_same_short_form() {
    let mut database = Database::default();
    database.insert::<address>(vec![(1, 5), (1, 6), (2, ANYTHING_LOST), (9, 5)]);
    database.insert::<copy>(vec![(2, 1), (3, 2), (2, 3)]);
    for strategy in strategies() {
        let solution =
            solve::<Reducing>(&database, |settings| (settings.strategy, settings.check) = (strategy, true)).unwrap();
        let members = |p: u32| solution.cells::<set>()[p].iter().collect::<Vec<_>>();
        assert_eq!([members(1), members(2), members(3)], [[5, 6], [ANYTHING_LOST, 6], [ANYTHING_LOST, 6]]);
    }
}
