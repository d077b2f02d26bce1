//! Long chains of cells.

use ascribe_framework::lattice::Flat;
use ascribe_framework::{Database, Program, relations, rules};

use crate::{checked, every_setting, firings};

relations! {
    copy(u32, u32);
}

rules! {
    struct Copies;
    lattice letter(u32): Flat<char>;
    letter[0_u32] := Flat::Just('a');
    letter[to] := x <-- copy(to, from), x = letter[from];
}

fn copies(rows: impl Iterator<Item = (u32, u32)>) -> (Program, Database) {
    let mut database = Database::default();
    database.insert::<copy>(rows.collect());
    (Program::default().with::<Copies>("copies"), database)
}

#[test]
fn no_strategy_recurses_along_a_chain_or_a_ring() {
    const DEPTH: u32 = 30_000;
    let solve_all = || {
        // The solve runs on the pool that calls it, and so on this small stack.
        for ring in [None, Some((0, DEPTH))] {
            let (program, database) = copies((0..DEPTH).rev().map(|from| (from + 1, from)).chain(ring));
            for (label, mut settings) in every_setting().filter(|(_, settings)| settings.threads == 1) {
                settings.threads = 0;
                let solution = program.solve(&database, &settings).unwrap();
                assert_eq!(solution.cells::<letter>()[DEPTH], Flat::Just('a'), "{label}");
            }
            let mut settings = checked();
            settings.threads = 0;
            assert_eq!(program.query::<letter>(&database, DEPTH, &settings).unwrap().0, Flat::Just('a'));
        }
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(256 << 10).build().unwrap().install(solve_all);
}

#[test]
fn a_query_solves_only_what_it_depends_on() {
    let (program, database) = copies((0..1000).map(|from| (from + 1, from)));
    let (value, cost) = program.query::<letter>(&database, 10_u32, &checked()).unwrap();
    let full = program.solve(&database, &checked()).unwrap();
    assert_eq!(value, full.cells::<letter>()[10_u32]);
    assert!(firings(&cost) <= 20 && firings(full.statistics()) >= 1000);
}
