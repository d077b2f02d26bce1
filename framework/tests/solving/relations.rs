//! Derived plain relations.

use std::collections::BTreeSet;

use ascribe_framework::{Database, Program, relations, rules};

use crate::checked;

const NODES: u32 = 12;

relations! {
    edge(u32, u32);
}

rules! {
    struct Paths;
    relation odd(u32, u32);
    relation even(u32, u32);
    relation path(u32, u32);
    relation one_way(u32, u32);

    odd(a, b) <-- edge(a, b);
    odd(a, c) <-- even(a, b), edge(b, c);
    even(a, c) <-- odd(a, b), odd(b, c);
    path(a, b) <-- odd(a, b);
    path(a, b) <-- even(a, b);
    one_way(a, b) <-- path(a, b), !path(b, a);
}

#[test]
fn recursion_and_stratified_negation_agree_with_a_search() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let edges: Vec<_> = (0..14).map(|_| (rng.u32(..NODES), rng.u32(..NODES))).collect();
        let mut walks = BTreeSet::new();
        let mut pending: Vec<_> = edges.iter().map(|&(a, b)| (a, b, true)).collect();
        while let Some((a, b, is_odd)) = pending.pop() {
            if walks.insert((a, b, is_odd)) {
                pending.extend(edges.iter().filter(|next| next.0 == b).map(|next| (a, next.1, !is_odd)));
            }
        }
        let paths: BTreeSet<_> = walks.iter().map(|&(a, b, _)| (a, b)).collect();

        let mut database = Database::default();
        database.insert::<edge>(edges);
        let solution = Program::default().with::<Paths>("paths").solve(&database, &checked()).unwrap();
        let sorted = |rows: Option<&[(u32, u32)]>| {
            let mut rows = rows.unwrap().to_vec();
            rows.sort_unstable();
            rows
        };
        let evens: Vec<_> = walks.iter().filter(|walk| !walk.2).map(|&(a, b, _)| (a, b)).collect();
        let one_ways: Vec<_> = paths.iter().copied().filter(|&(a, b)| !paths.contains(&(b, a))).collect();
        assert_eq!(sorted(solution.rows::<even>()), evens, "seed {seed}");
        assert_eq!(sorted(solution.rows::<one_way>()), one_ways, "seed {seed}");
    }
}
