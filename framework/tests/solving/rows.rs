//! Plain relations: programs of ascent as stages, budgets, explanations and statistics.

use std::time::{Duration, Instant};

use ascribe_framework::explain::{Premise, RowOrigin, RowView};
use ascribe_framework::lattice::Max;
use ascribe_framework::{Database, Error, Program, Settings, relations, rules};

relations! {
    edge(u32, u32);
}

fn line(length: u32) -> Database {
    let mut database = Database::default();
    database.insert::<edge>((0..length).map(|n| (n, n + 1)).collect());
    database
}

ascent::ascent! {
    struct Shortest;
    relation road(u32, u32, u32);
    lattice distance(u32, ascent::Dual<u32>);
    relation total(usize);

    distance(0, ascent::Dual(0));
    distance(to, ascent::Dual(so_far.0 + length)) <-- distance(from, so_far), road(from, to, length);
    total(n) <-- agg n = ascent::aggregators::count() in distance(_, _);
}

rules! {
    struct Staged;
    lattice toll(u32): Max<u32>;
    relation nearest(u32, ascent::Dual<u32>);
    relation reached(usize);
    lattice far(u32): bool;

    toll[n] := Max(10 * n) <-- edge(_, n);
    stage Shortest {
        road(from, to, price.0) <-- edge(from, to), price = toll[to];
    } gives distance as nearest, total as reached;
    far[n] := length.0 > 20 <-- nearest(n, length);
}

#[test]
fn a_program_of_ascent_reads_cells_and_feeds_rules() {
    let solution = Program::default().with::<Staged>("staged").solve(&line(3), &Settings::default()).unwrap();
    assert_eq!([1_u32, 2].map(|n| solution.cells::<far>()[n]), [false, true]);
    assert_eq!(solution.rows::<reached>(), Some(&[(4,)][..]));
}

ascent::ascent! {
    #![generate_run_timeout]
    struct Counting;
    relation number(u64);
    number(n + 1) <-- number(n);
}

rules! {
    struct EndlessStage;
    relation counted(u64);
    stage Counting { number(0); } gives number as counted;
}

rules! {
    struct EndlessRows;
    relation natural(u64);
    natural(0);
    natural(m) <-- natural(n), for m in [2 * n + 1, 2 * n + 2];
}

#[test]
fn each_limit_stops_endless_rows_with_an_error() {
    let limits: [fn(&mut Settings); 3] = [
        |settings| settings.budget.deadline = Some(Instant::now() + Duration::from_millis(10)),
        |settings| settings.budget.cancel.cancel(),
        |settings| settings.budget.max_steps = Some(5),
    ];
    for (number, limit) in limits.into_iter().enumerate() {
        let mut settings = Settings::default();
        limit(&mut settings);
        let solved = Program::default().with::<EndlessRows>("endless").solve(&Database::default(), &settings);
        assert!(matches!(solved, Err(Error::Interrupted { relation: "natural", .. })));
        if number == 0 {
            let solved = Program::default().with::<EndlessStage>("endless").solve(&Database::default(), &settings);
            assert!(matches!(solved, Err(Error::Interrupted { relation: "counted", .. })));
        }
    }
}

rules! {
    struct Paths;
    relation path(u32, u32);
    path(x, y) <-- edge(x, y);
    /// Two paths meet.
    path(x, z) <-- path(x, y), path(y, z);
}

fn facts_behind(row: RowView<'_>) -> Vec<String> {
    let behind = |premise| if let Premise::Row(row) = premise { facts_behind(row) } else { Vec::new() };
    match row.origin() {
        RowOrigin::Derived(_, premises) => premises.into_iter().flat_map(behind).collect(),
        _ => vec![row.to_string()],
    }
}

#[test]
fn a_row_is_explained_down_to_facts_and_counted() {
    let mut settings = Settings::default();
    settings.explain = true;
    settings.budget.max_steps = Some(0);
    let solution = Program::default().with::<Paths>("paths").solve(&line(5), &settings).unwrap();
    assert_eq!(facts_behind(solution.row::<path>(&(1, 4)).unwrap()), ["edge(1, 2)", "edge(2, 3)", "edge(3, 4)"]);
    assert!(solution.row::<path>(&(4, 1)).is_none());
    let stage = &solution.statistics()[0];
    assert_eq!(
        (stage.derived[0].rows, stage.derivations[1].name.text, stage.derivations[1].rows),
        (15, "Two paths meet", 10)
    );
}
