//! Every strategy finds the least fixpoint.

use crate::network::{Answer, GATES, Network, TANKS, damp, level, open, program};
use crate::{checked, every_setting};

#[test]
fn all_agree_with_plain_loops() {
    for seed in 0..60 {
        let network = Network::random(seed);
        let expected = network.naive_answer();
        for (label, settings) in every_setting() {
            assert_eq!(Answer::of(&network.solve(&settings).unwrap()), expected, "seed {seed}, {label}");
        }
    }
}

#[test]
fn a_query_agrees_with_plain_loops() {
    for seed in 0..10 {
        let network = Network::random(seed);
        let ask = |tank| program().query::<level>(&network.database(), tank, &checked()).unwrap().0.0;
        assert_eq!((0..TANKS).map(ask).collect::<Vec<_>>(), network.naive_answer().levels, "seed {seed}");
        let ask = |gate| program().query::<open>(&network.database(), gate, &checked()).unwrap().0;
        assert_eq!((0..GATES).map(ask).collect::<Vec<_>>(), network.naive_answer().open, "seed {seed}");
        let ask = |tank| program().query::<damp>(&network.database(), tank, &checked()).unwrap().0;
        assert_eq!((0..TANKS).map(ask).collect::<Vec<_>>(), network.naive_answer().damp, "seed {seed}");
    }
}
