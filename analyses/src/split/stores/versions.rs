//! Turns the answers of the walks into values and flows.

use std::collections::{BTreeMap, BTreeSet};

use ascribe_ir::{Constant, Ir, Point, Val};
use hashbrown::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::refine::refined;
use super::walk::{Answer, Source};

/// What loads may find, by way of values of kind `Contents`.
#[derive(Default)]
pub(crate) struct Versions {
    /// `(to, from, at)`.
    pub flows: Vec<(Val, Val, Point)>,
    pub initial: Vec<(Val, Constant)>,
    /// The loads, their parts and the versions, which have no other sources.
    pub described: BTreeSet<Val>,
    /// The loads that give the latest value of something earlier in their frame.
    pub repeats: HashMap<Val, Val>,
    /// The objects from the heap that are one live location.
    pub single_blocks: BTreeSet<Val>,
    loads: Vec<Val>,
    /// The flows into loads that a repeated value has taken the place of.
    replaced: Vec<(Val, Val, Point)>,
    /// `(version, instruction)`.
    writers: Vec<(Val, Val)>,
}

impl Versions {
    /// Questions on a cycle share a version, so that no value is widened just for lying in memory during a loop. One
    /// that only passes on another's answer needs none.
    pub(super) fn new(ir: &mut Ir, roots: &[(Val, Answer)], answers: &[Answer]) -> Self {
        let (mut graph, mut nodes, mut pending) = (DiGraph::<(u32, Val), ()>::new(), HashMap::new(), Vec::new());
        for (load, sources) in roots {
            pending.extend(sources.iter().flatten().map(|source| (None, source)));
            while let Some((asker, source)) = pending.pop() {
                let &Source::Answer(number, _) = source else { continue };
                let node = *nodes.entry(number).or_insert_with(|| {
                    let node = graph.add_node((number, *load));
                    pending.extend(answers[number as usize].iter().flatten().map(|source| (Some(node), source)));
                    node
                });
                asker.into_iter().for_each(|asker| _ = graph.add_edge(asker, node, ()));
            }
        }

        let (mut versions, mut settled) = (Self::default(), HashMap::<u32, Val>::new());
        // A component comes after all that it leads to.
        for component in kosaraju_scc(&graph) {
            let sources = component.iter().flat_map(|&node| answers[graph[node].0 as usize].iter().flatten());
            let version = versions.add(ir, graph[component[0]].1, sources, &settled);
            settled.extend(component.iter().map(|&node| (graph[node].0, version)));
        }
        for (load, sources) in roots.iter().filter_map(|(load, sources)| Some((*load, sources.as_ref()?))) {
            let version = versions.add(ir, load, sources.iter(), &settled);
            versions.flows.push((load, version, Point::always()));
            versions.described.insert(load);
            versions.loads.push(load);
        }
        versions
    }

    fn add<'a>(
        &mut self,
        ir: &mut Ir,
        load: Val,
        sources: impl Iterator<Item = &'a Source>,
        settled: &HashMap<u32, Val>,
    ) -> Val {
        let (mut flows, mut constants, mut writers, mut is_stored) = (Vec::new(), Vec::new(), Vec::new(), false);
        let mut seen = HashSet::new();
        for source in sources {
            match *source {
                Source::Answer(number, at) => flows.extend(settled.get(&number).map(|&version| (version, at))),
                Source::Value(value, at) => (_, is_stored) = (flows.push((value, at)), true),
                Source::Constant(ref stated) => constants.extend(seen.insert(stated).then_some(stated)),
                Source::Writer(instruction) => writers.push(instruction),
            }
        }
        flows.sort_unstable();
        flows.dedup();
        if let (Some(first), Some(last), false) = (flows.first(), flows.last(), is_stored)
            && first.0 == last.0
            && constants.is_empty()
            && writers.is_empty()
        {
            return first.0;
        }
        let version = ir.add_contents(ir.whole(load).map_or(load, |(whole, _)| whole), ir[load].ty);
        self.flows.extend(flows.into_iter().map(|(from, at)| (version, from, at)));
        self.initial.extend(constants.into_iter().map(|stated| (version, stated.clone())));
        self.writers.extend(writers.into_iter().map(|instruction| (version, instruction)));
        self.described.insert(version);
        version
    }

    /// Lets each load that repeats an earlier value take that under the conditions in between, where there are any.
    pub(super) fn repeat(&mut self, ir: &mut Ir, repeats: Vec<(Val, Val)>) {
        let mut sources = BTreeMap::new();
        for (load, earlier) in repeats {
            let copy = refined(ir, load, earlier);
            sources.extend(copy.or(sources.contains_key(&earlier).then_some(earlier)).map(|source| (load, source)));
            self.repeats.insert(load, copy.unwrap_or(earlier));
        }
        self.replaced = self.flows.extract_if(.., |flow| sources.contains_key(&flow.0)).collect();
        for (load, source) in sources {
            let version = ir.add_contents(load, ir[load].ty);
            self.flows.extend([(version, source, Point::always()), (load, version, Point::always())]);
            self.described.extend([version, load]);
        }
    }

    pub fn describes(&self, value: Val) -> bool {
        self.described.contains(&value)
    }

    pub fn loads(&self) -> impl Iterator<Item = Val> {
        self.loads.iter().copied()
    }

    /// Changes whenever a round has found something new.
    pub fn measure(&self) -> [usize; 3] {
        [self.loads.len(), self.flows.len(), self.initial.len()]
    }

    /// `(load, store)`.
    pub fn reaching_stores(&self) -> Vec<(Val, Val)> {
        let (mut inputs, mut writers) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let loads: HashSet<_> = self.loads().collect();
        let between_versions = self
            .flows
            .iter()
            .chain(&self.replaced)
            .filter(|(_, from, _)| self.describes(*from) && !loads.contains(from));
        between_versions.for_each(|&(to, from, _)| inputs.entry(to).or_default().push(from));
        self.writers.iter().for_each(|&(version, store)| writers.entry(version).or_default().push(store));
        let mut pairs = Vec::new();
        for load in self.loads() {
            let (mut pending, mut seen) = (vec![load], HashSet::new());
            while let Some(version) = pending.pop() {
                pairs.extend(writers.get(&version).into_iter().flatten().map(|&store| (load, store)));
                pending.extend(inputs.get(&version).into_iter().flatten().filter(|&&input| seen.insert(input)));
            }
        }
        pairs
    }
}
