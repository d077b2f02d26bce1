//! Five times the input takes about five times the firings, with and without `--deep`.

mod common;

use ascribe::Ascribe;
use ascribe_testkit::Shape;

fn firings(source: &str, deep: bool) -> u64 {
    let analysis = Ascribe::new().threads(1).deep(deep).analyze(&mut common::parse(source)).unwrap();
    let solutions = [analysis.solution()].into_iter().chain(analysis.split().map(|split| split.solution()));
    solutions.flat_map(|solution| solution.statistics()).flat_map(|stage| &stage.rules).map(|rule| rule.firings).sum()
}

#[test]
fn firings_grow_in_proportion() {
    for shape in Shape::DEPENDENT {
        for deep in [false, true] {
            let [small, large] = [300, 1500].map(|size| firings(&shape.generate(size), deep));
            assert!(large <= 8 * small, "{}, deep: {deep}: {small} and then {large}", shape.name());
        }
    }
}
