//! No stage recurses to a depth that the input controls.

use ascribe::Ascribe;
use ascribe::framework::strategy::{self, Strategy};
use ascribe_testkit::Shape;

use crate::common::optimize;

/// With a frame of even 100 bytes for each level, this depth would overflow the stack below.
const DEPTH: usize = 2000;

fn on_a_small_stack(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(192 << 10).build().unwrap().install(work);
}

#[test]
fn every_shape_is_rewritten_on_a_small_stack() {
    for shape in Shape::ALL {
        let source = shape.generate(DEPTH);
        on_a_small_stack(|| assert!(optimize(&Ascribe::new().threads(0), &source).contains("@run("), "{shape:?}"));
    }
}

#[test]
fn the_depth_first_strategies_follow_a_call_chain_on_a_small_stack() {
    let source = Shape::CallChain.generate(DEPTH);
    let names = [strategy::Wto.name(), strategy::Demand.name()];
    on_a_small_stack(|| {
        let [wto, demand] = names.map(|name| optimize(&Ascribe::new().threads(0).strategy(name).unwrap(), &source));
        assert!(wto == demand);
    });
}
