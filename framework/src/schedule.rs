//! Orders rules into stages, from what each reads and writes.

use std::any::TypeId;

use hashbrown::{HashMap, HashSet};
use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use crate::rule::{Node, Rule, Timing};
use crate::{Database, Error};

/// Relations that depend on each other, with all their rules.
pub(crate) struct Stage {
    pub number: usize,
    pub heads: Vec<Node>,
    pub rules: Vec<Rule>,
    /// Stages of one level are independent, and need only lower levels.
    pub level: usize,
}

impl Stage {
    pub fn has_head(&self, id: TypeId) -> bool {
        self.heads.iter().any(|head| head.id == id)
    }

    /// What it writes and reads, with repeats.
    pub fn touched(&self) -> impl Iterator<Item = &Node> {
        self.heads.iter().chain(self.rules.iter().flat_map(|rule| &rule.reads).map(|read| &read.on))
    }

    /// The name under which the program holds a relation's first rule.
    pub fn owner(&self, id: TypeId) -> &'static str {
        self.rules.iter().find(|rule| rule.head.id == id).map_or("", |rule| rule.owner)
    }
}

/// The rules of each relation, in their order.
pub(crate) struct ByHead<'a>(HashMap<TypeId, Vec<&'a Rule>>);

impl<'a> ByHead<'a> {
    pub fn new(rules: &'a [Rule]) -> Self {
        let mut by_head = HashMap::<_, Vec<_>>::new();
        rules.iter().for_each(|rule| by_head.entry(rule.head.id).or_default().push(rule));
        Self(by_head)
    }

    pub fn of(&self, head: TypeId) -> &[&'a Rule] {
        self.0.get(&head).map_or(&[], Vec::as_slice)
    }
}

/// Edges lead from a relation to those that its rules read.
struct Dependencies<'a> {
    graph: DiGraph<Node, Timing>,
    index: HashMap<TypeId, NodeIndex>,
    rules: &'a ByHead<'a>,
}

impl<'a> Dependencies<'a> {
    fn new(rules: &'a ByHead<'a>, roots: &[Node]) -> Self {
        let mut dependencies = Self { graph: DiGraph::new(), index: HashMap::new(), rules };
        for root in roots {
            dependencies.node(*root);
        }
        let mut next = 0;
        while next < dependencies.graph.node_count() {
            let head = NodeIndex::new(next);
            for read in dependencies.rules_of(head).flat_map(|rule| &rule.reads) {
                let read_node = dependencies.node(read.on);
                dependencies.graph.add_edge(head, read_node, read.timing);
            }
            next += 1;
        }
        dependencies
    }

    fn node(&mut self, node: Node) -> NodeIndex {
        *self.index.entry(node.id).or_insert_with(|| self.graph.add_node(node))
    }

    fn rules_of(&self, head: NodeIndex) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.rules.of(self.graph[head].id).iter().copied()
    }

    /// What `node` depends on, itself included.
    fn needs(&self, node: NodeIndex) -> HashSet<NodeIndex> {
        Dfs::new(&self.graph, node).iter(&self.graph).collect()
    }

    /// Removes each `earlier` read that lies on a cycle. Returns the readers, which are solved twice, and all that
    /// must be finished before their second solve.
    fn cut_earlier_reads(&mut self) -> (Vec<NodeIndex>, HashSet<NodeIndex>) {
        let (mut twice, mut before, mut cut) = (Vec::new(), HashSet::new(), HashSet::new());
        for edge in self.graph.raw_edges().iter().filter(|edge| edge.weight == Timing::Earlier) {
            let needs = self.needs(edge.target());
            if needs.contains(&edge.source()) {
                twice.push(edge.source());
                before.extend(needs);
                cut.insert((edge.source(), edge.target()));
            }
        }
        self.graph.retain_edges(|graph, edge| {
            graph[edge] != Timing::Earlier || graph.edge_endpoints(edge).is_none_or(|ends| !cut.contains(&ends))
        });
        twice.sort_unstable();
        twice.dedup();
        (twice, before)
    }

    fn check(&self, component: &[NodeIndex], database: &Database) -> Result<(), Error> {
        for rule in component.iter().flat_map(|&head| self.rules_of(head)) {
            for read in &rule.reads {
                let (node, name) = (self.index[&read.on.id], read.on.name);
                if read.timing == Timing::Complete && component.contains(&node) {
                    return Err(Error::NegationCycle { rule: rule.name, read: name, head: rule.head.name });
                }
                let declared_in_rules = (read.on.home)().is_some();
                if !declared_in_rules
                    && self.rules_of(node).next().is_none()
                    && !database.relations.contains_key(&read.on.id)
                {
                    return Err(Error::MissingRelation { rule: rule.name, relation: name });
                }
            }
        }
        Ok(())
    }
}

/// The stages that `roots` need, by rising level.
///
/// Stages are as small as they can be, so that each is grounded on finished ones. With `merge`, the lattices that the
/// first root reads while they may still grow share its stage instead, so that a query solves only parts of them.
pub(crate) fn schedule(rules: &[Rule], roots: &[Node], database: &Database, merge: bool) -> Result<Vec<Stage>, Error> {
    let rules = ByHead::new(rules);
    let mut dependencies = Dependencies::new(&rules, roots);
    let (mut twice, mut before) = dependencies.cut_earlier_reads();
    // Tarjan's order has what is read before its readers.
    let mut components = tarjan_scc(&dependencies.graph);
    components.iter().try_for_each(|component| dependencies.check(component, database))?;
    components.iter_mut().for_each(|component| component.sort_unstable());
    if merge {
        let root = dependencies.index[&roots[0].id];
        let needed = dependencies.needs(root);
        let mut read_late = needed.difference(&before).flat_map(|&node| dependencies.graph.neighbors(node));
        // Unless the answer sees a second solve, neither that nor what it waits for is needed.
        if !twice.contains(&root) && !read_late.any(|read| twice.contains(&read)) {
            (twice, before) = Default::default();
            components.retain(|component| needed.contains(&component[0]));
        }
        merge_into_root(&dependencies, &mut components, &before);
    }

    let (early, late): (Vec<_>, Vec<_>) = components.into_iter().partition(|component| before.contains(&component[0]));
    let (mut stages, mut levels) = (Vec::<Stage>::new(), HashMap::new());
    let (again_from, again_to) = (early.len(), early.len() + twice.len());
    let mut floor = 0;
    for (position, component) in early.into_iter().chain(twice.iter().map(|&node| vec![node])).chain(late).enumerate() {
        if position == again_from {
            floor = stages.iter().map(|stage| stage.level + 1).max().unwrap_or(0);
        }
        let reads = component.iter().flat_map(|&node| dependencies.graph.neighbors(node));
        let after_reads = reads.filter_map(|read| levels.get(&read)).map(|level| level + 1).max().unwrap_or(0);
        let level = if (again_from..again_to).contains(&position) { floor } else { after_reads };
        let heads: Vec<_> = component.iter().map(|&node| dependencies.graph[node]).collect();
        let rules: Vec<_> = component.iter().flat_map(|&node| dependencies.rules_of(node)).cloned().collect();
        if !rules.is_empty() || !database.relations.contains_key(&heads[0].id) {
            levels.extend(component.iter().map(|&node| (node, level)));
            stages.push(Stage { number: 0, heads, rules, level });
        }
    }
    stages.sort_by_key(|stage| stage.level);
    stages.iter_mut().enumerate().for_each(|(number, stage)| stage.number = number);
    Ok(stages)
}

/// For each stage, those that have to wait for it. Where one stage writes what another reads or writes, the lower level
/// goes first.
pub(crate) fn followers(stages: &[Stage]) -> Vec<Vec<usize>> {
    let (mut writers, mut followers) = (HashMap::<_, Vec<_>>::new(), vec![Vec::new(); stages.len()]);
    for stage in stages {
        stage.heads.iter().for_each(|head| writers.entry(head.id).or_default().push(stage));
    }
    for stage in stages {
        let of_touched = stage.touched().filter_map(|node| writers.get(&node.id)).flatten();
        for writer in of_touched.filter(|writer| writer.level != stage.level) {
            followers[writer.number.min(stage.number)].push(writer.number.max(stage.number));
        }
    }
    followers
}

fn merge_into_root(dependencies: &Dependencies<'_>, components: &mut Vec<Vec<NodeIndex>>, before: &HashSet<NodeIndex>) {
    let graph = &dependencies.graph;
    let mut finished = before.clone();
    // What such a stage depends on shows only as it is solved.
    for node in graph.node_indices().filter(|&node| dependencies.rules_of(node).any(Rule::needs_waves)) {
        finished.extend(dependencies.needs(node));
    }
    for edge in graph.raw_edges() {
        // Which cells are widened depends on which instances exist, and that on which guards are finished.
        let widens = dependencies.rules_of(edge.source()).any(Rule::widens);
        if edge.weight != Timing::Open || !graph[edge.target()].is_lattice() || widens {
            finished.extend(dependencies.needs(edge.target()));
        }
    }
    let merged: Vec<_> = components.extract_if(.., |component| !finished.contains(&component[0])).flatten().collect();
    components.extend((!merged.is_empty()).then_some(merged));
}
