//! Recursive plain rules in `rules!` against the same rules in `ascent!`: time and peak memory, as ratios.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ascribe_framework::{Database, Program, Relation, Rules, Settings, relations, rules};
use criterion::Criterion;
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

type Pairs = Vec<(u32, u32)>;

relations! {
    copy(u32, u32);
    address(u32, u32);
    load(u32, u32);
    store(u32, u32);
}

rules! {
    struct Closure;
    relation path(u32, u32);
    path(x, y) <-- copy(x, y);
    path(x, z) <-- path(x, y), copy(y, z);
}

rules! {
    struct Andersen;
    relation points_to(u32, u32);
    points_to(p, o) <-- address(p, o);
    points_to(p, o) <-- copy(p, q), points_to(q, o);
    points_to(p, o) <-- load(p, q), points_to(q, r), points_to(r, o);
    points_to(r, o) <-- store(p, q), points_to(p, r), points_to(q, o);
}

mod peer {
    ascent::ascent! {
        pub struct Closure;
        relation copy(u32, u32);
        relation path(u32, u32);
        path(x, y) <-- copy(x, y);
        path(x, z) <-- path(x, y), copy(y, z);
    }

    ascent::ascent! {
        pub struct Andersen;
        relation copy(u32, u32);
        relation address(u32, u32);
        relation load(u32, u32);
        relation store(u32, u32);
        relation points_to(u32, u32);
        points_to(p, o) <-- address(p, o);
        points_to(p, o) <-- copy(p, q), points_to(q, o);
        points_to(p, o) <-- load(p, q), points_to(q, r), points_to(r, o);
        points_to(r, o) <-- store(p, q), points_to(p, r), points_to(q, o);
    }
}

/// The rows of `copy`, `address`, `load` and `store`.
fn facts(nodes: u32, counts: [u32; 4]) -> [Pairs; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    counts.map(|count| (0..count).map(|_| (random.u32(..nodes), random.u32(..nodes))).collect())
}

fn ours<B: Rules, R: Relation>([copies, addresses, loads, stores]: [Pairs; 4]) -> usize {
    let mut database = Database::default();
    database.insert::<copy>(copies);
    database.insert::<address>(addresses);
    database.insert::<load>(loads);
    database.insert::<store>(stores);
    let solution = Program::default().with::<B>("measured").solve(&database, &Settings::default());
    solution.expect("the rules are stratified").rows::<R>().map_or(0, <[_]>::len)
}

fn their_closure([copies, ..]: [Pairs; 4]) -> usize {
    let mut program = peer::Closure::default();
    program.copy = copies;
    program.run();
    program.path.len()
}

fn their_andersen(facts: [Pairs; 4]) -> usize {
    let mut program = peer::Andersen::default();
    [program.copy, program.address, program.load, program.store] = facts;
    program.run();
    program.points_to.len()
}

type Solve = fn([Pairs; 4]) -> usize;

/// The rows, the least time and the peak of the heap.
fn measure(criterion: &mut Criterion, name: &str, solve: Solve, facts: &[Pairs; 4]) -> (usize, Duration, usize) {
    let (before, started) = (ALLOCATOR.current_usage(), Instant::now());
    ALLOCATOR.reset_peak_usage();
    let (rows, peak, mut least) = (solve(facts.clone()), ALLOCATOR.peak_usage() - before, started.elapsed());
    criterion.bench_function(name, |bencher| {
        bencher.iter(|| {
            let started = Instant::now();
            black_box(solve(facts.clone()));
            least = least.min(started.elapsed());
        });
    });
    (rows, least, peak)
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let cases: [(_, _, Solve, Solve); 2] = [
        ("closure", facts(1500, [2400, 0, 0, 0]), ours::<Closure, path>, their_closure),
        ("andersen", facts(1000, [900, 200, 200, 120]), ours::<Andersen, points_to>, their_andersen),
    ];
    for (name, facts, in_rules, in_ascent) in cases {
        let (rows, time, peak) = measure(&mut criterion, &format!("{name}/rules"), in_rules, &facts);
        let (their_rows, their_time, their_peak) =
            measure(&mut criterion, &format!("{name}/ascent"), in_ascent, &facts);
        assert_eq!(rows, their_rows);
        let (time, memory) = (time.div_duration_f64(their_time), peak as f64 / their_peak as f64);
        println!("{name}: {rows} rows in {time:.2} times the time and {memory:.2} times the memory of ascent!\n");
    }
}
