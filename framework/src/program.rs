//! A collection of rules, and the run of its stages.

use std::sync::{Arc, OnceLock};

use hashbrown::{HashMap, HashSet};

use crate::rule::{Node, Rule};
use crate::run::run;
use crate::schedule::{ByHead, schedule};
use crate::statistics::StageStatistics;
use crate::strategy::Demand;
use crate::{Database, Error, Handle, Key, LatticeRelation, Name, RuleSet, Rules, Settings, Solution, Widening};

/// Blocks of rules that are solved together.
///
/// Nobody declares dependencies: the stages follow from the rules, and a block whose relations are read is taken in
/// even if it was not added. Its rules are then counted under the name `support`.
#[derive(Clone, Default)]
pub struct Program {
    blocks: Vec<Block>,
    /// All rules and what they compute, once a solve has needed them.
    gathered: OnceLock<(Vec<Rule>, Vec<Node>)>,
}

#[derive(Clone, Copy)]
struct Block {
    name: &'static str,
    rules: RuleSet,
    skipped: bool,
}

impl Program {
    /// Adds a block, under the name that statistics use for it.
    #[must_use]
    pub fn with<R: Rules>(mut self, name: &'static str) -> Self {
        self.add(name, RuleSet::of::<R>());
        self
    }

    /// Adds a block that is given as a value.
    #[doc(hidden)]
    pub fn add(&mut self, name: &'static str, rules: RuleSet) {
        self.gathered.take();
        self.blocks.push(Block { name, rules, skipped: false });
    }

    /// Switches off the blocks with this name. To other rules, their cells then read as those known bounds that
    /// rest on no lattice. What they include still runs if another block includes or reads it.
    pub fn skip(&mut self, name: &str) {
        self.gathered.take();
        self.blocks.iter_mut().for_each(|block| block.skipped |= block.name == name);
    }

    /// Does the part of a solve that needs no facts.
    #[doc(hidden)]
    pub fn prepare(&self) {
        self.gathered.get_or_init(|| self.gather(None));
    }

    /// Finds the least fixpoint.
    pub fn solve(&self, database: &Database, settings: &Settings) -> Result<Solution, Error> {
        let (rules, roots) = self.gathered.get_or_init(|| self.gather(None));
        run(&schedule(rules, roots, database, false)?, database, settings, None)
    }

    /// Finds one cell's value, top-down, by solving only what it depends on. A stage that rules are grounded on is
    /// still solved whole. Also returns what that cost.
    pub fn query<L: LatticeRelation>(
        &self,
        database: &Database,
        key: impl Into<L::Key>,
        settings: &Settings,
    ) -> Result<(L::Value, Vec<StageStatistics>), Error> {
        let (key, root) = (key.into(), Node::lattice::<L>());
        let is_local = settings.narrowing == 0 && settings.widening == Widening::Rounding;
        let stages = schedule(&self.gather(Some(root)).0, &[root], database, is_local)?;
        let on_demand = Settings { strategy: Arc::new(Demand), ..settings.clone() };
        let goal = is_local.then_some((root.id, key.index()));
        let solution = run(&stages, database, if is_local { &on_demand } else { settings }, goal)?;
        Ok((solution.cells::<L>()[key].clone(), solution.statistics))
    }

    /// As [`query`](Self::query), for a lattice whose key is a tuple or another [`Name`]. It solves that lattice whole,
    /// and only the stages that it depends on.
    pub fn query_named<L: LatticeRelation<Key = Handle<T>>, T: Name>(
        &self,
        database: &Database,
        name: &T,
        settings: &Settings,
    ) -> Result<(L::Value, Vec<StageStatistics>), Error> {
        let root = Node::lattice::<L>();
        let stages = schedule(&self.gather(Some(root)).0, &[root], database, false)?;
        let solution = run(&stages, database, settings, None)?;
        Ok((solution.cells::<L>().get(name).clone(), solution.statistics))
    }

    /// All rules, and the relations that have to be computed.
    fn gather(&self, asked: Option<Node>) -> (Vec<Rule>, Vec<Node>) {
        let mut blocks: Vec<_> = self.blocks.iter().map(|&block| (block, (block.rules.rules)())).collect();
        loop {
            let (mut rules, mut roots) = select(&blocks);
            roots.extend(asked);
            let needed = with_all_that_they_read(roots.clone(), &ByHead::new(&rules));
            let running = blocks.iter().filter(|(block, _)| !block.skipped).flat_map(|(_, rules)| rules);
            let mut present: HashSet<_> = running.filter_map(|rule| rule.block).collect();
            present.extend(blocks.iter().map(|(block, _)| block.rules.id));
            let count = blocks.len();
            for home in needed.iter().filter_map(|node| (node.home)()).filter(|home| present.insert(home.id)) {
                blocks.push((Block { name: "support", rules: home, skipped: false }, (home.rules)()));
            }
            if blocks.len() == count {
                self.drop_deduced_bounds(&mut rules);
                let needed = with_all_that_they_read(roots, &ByHead::new(&rules));
                return (rules, needed);
            }
        }
    }

    /// A `known` rule that rests on a lattice is a deduction, and goes with its block.
    fn drop_deduced_bounds(&self, rules: &mut Vec<Rule>) {
        let is_skipped = |rule: &Rule| self.blocks.iter().any(|block| block.skipped && block.name == rule.owner);
        let by_head = ByHead::new(rules);
        let is_deduced = |rule: &Rule| {
            let reads = rule.reads.iter().map(|read| read.on).collect();
            with_all_that_they_read(reads, &by_head).iter().any(Node::is_lattice)
        };
        let goes: Vec<_> = rules.iter().map(|rule| rule.is_known() && is_skipped(rule) && is_deduced(rule)).collect();
        drop(by_head);
        let mut goes = goes.into_iter();
        rules.retain(|_| goes.next() == Some(false));
    }
}

/// Each rule once, and the heads of those that are switched on. A block that several include runs if any of them does.
fn select(blocks: &[(Block, Vec<Rule>)]) -> (Vec<Rule>, Vec<Node>) {
    let mut owners = HashMap::new();
    for (position, (block, rules)) in blocks.iter().enumerate() {
        for rule in rules {
            let claim = (block.skipped, rule.block != Some(block.rules.id), position);
            let best = owners.entry(rule.block).or_insert(claim);
            *best = claim.min(*best);
        }
    }
    let (mut selected, mut heads) = (Vec::new(), Vec::new());
    for (position, (block, rules)) in blocks.iter().enumerate() {
        for rule in rules.iter().filter(|rule| owners[&rule.block].2 == position) {
            heads.extend((!block.skipped).then_some(rule.head));
            selected.extend((!block.skipped || rule.states_fact()).then(|| Rule { owner: block.name, ..rule.clone() }));
        }
    }
    (selected, heads)
}

fn with_all_that_they_read(mut nodes: Vec<Node>, rules: &ByHead<'_>) -> Vec<Node> {
    let (mut next, mut seen) = (0, HashSet::new());
    nodes.retain(|node| seen.insert(node.id));
    while let Some(&node) = nodes.get(next) {
        next += 1;
        let reads = rules.of(node.id).iter().flat_map(|rule| &rule.reads);
        nodes.extend(reads.map(|read| read.on).filter(|read| seen.insert(read.id)));
    }
    nodes
}
