//! Recursion. Facts that need an induction are cut at these cycles before they are solved optimistically.

use ascribe_framework::{Key, rules};
use ascribe_ir::{Func, Ir};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::flow::target;
use crate::liveness::live;

rules! {
    struct Cycles;
    given ir: Ir;

    relation calls_body(u32, u32);
    /// `(f, component)`: the function is on a cycle of live calls between exact bodies.
    pub(crate) relation recursive(Func, u32);

    calls_body(ir[c].caller.index(), f.index()) <-- target(c, f, at), if ir[f].exact, live[at];
    recursive(Func::from_index(node), component) <-- edges = all calls_body, for (node, component) in on_cycles(edges);
}

/// The nodes that lie on a cycle, each with a number for its component.
pub(crate) fn on_cycles(edges: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let cyclic =
        kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    cyclic
        .zip(0..)
        .flat_map(|(nodes, number)| nodes.into_iter().map(move |node| (node.index() as u32, number)))
        .collect()
}
