//! Reverse postorder and the dominator tree, by the semi-NCA algorithm of Georgiadis.

use super::{Block, Func, Ir, Span};

const NONE: u32 = u32::MAX;

/// Fills in `order`, `dominator` and `subtree`. Returns the reachable blocks in a preorder of the dominator tree in
/// which each block comes after all its predecessors, those over retreating edges aside.
pub(crate) fn find_dominators(ir: &mut Ir, function: Func) -> Vec<Block> {
    let (first, count) = (ir[function].blocks.start, ir[function].blocks().len());
    let local = |block: Block| (block.0 - first) as usize;
    let (mut number, mut preorder, mut parent) = (vec![NONE; count], vec![Block(first)], vec![0]);
    let (mut postorder, mut path) = (Vec::with_capacity(count), vec![(Block(first), ir[Block(first)].edges())]);
    number[0] = 0;
    while let Some((block, edges)) = path.last_mut() {
        let block = *block;
        let Some(next) = edges.rev().map(|edge| ir[edge].to).find(|&next| number[local(next)] == NONE) else {
            postorder.push(block);
            path.pop();
            continue;
        };
        number[local(next)] = preorder.len() as u32;
        preorder.push(next);
        parent.push(number[local(block)]);
        path.push((next, ir[next].edges()));
    }

    let mut forest = Forest { ancestor: parent.clone(), least: (0..preorder.len() as u32).collect(), path: Vec::new() };
    let mut semi = vec![0; preorder.len()];
    for node in (1..preorder.len()).rev() {
        let sources = ir.predecessors(preorder[node]).iter().map(|&edge| number[local(ir[edge].from)]);
        semi[node] = sources.map(|source| forest.least_above(source, node as u32)).min().expect("it has a parent");
        forest.least[node] = semi[node];
    }
    let mut dominator = parent;
    for node in 1..preorder.len() {
        while dominator[node] > semi[node] {
            dominator[node] = dominator[dominator[node] as usize];
        }
        ir.blocks[preorder[node].0 as usize].dominator = Some(preorder[dominator[node] as usize]);
    }

    let mut size = vec![1; count];
    for &block in &postorder {
        if let Some(above) = ir[block].dominator {
            size[local(above)] += size[local(block)];
        }
    }
    // Siblings take their places in reverse postorder. Positions start at `first`, so no two functions share any.
    let (mut next_child, mut in_tree) = (vec![0; count], vec![Block(first); postorder.len()]);
    for (order, &block) in (0..).zip(postorder.iter().rev()) {
        let start = ir[block].dominator.map_or(0, |above| next_child[local(above)]);
        if let Some(above) = ir[block].dominator {
            next_child[local(above)] += size[local(block)];
        }
        (next_child[local(block)], in_tree[start as usize]) = (start + 1, block);
        let entry = &mut ir.blocks[block.0 as usize];
        (entry.order, entry.subtree) = (order, Span { start: first + start, end: first + start + size[local(block)] });
    }
    in_tree
}

/// The part of the search tree that has been processed, with path compression.
struct Forest {
    ancestor: Vec<u32>,
    /// The least semidominator on the compressed path above each node.
    least: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// For a node not yet processed, itself; otherwise the least semidominator among it and its processed ancestors.
    fn least_above(&mut self, node: u32, current: u32) -> u32 {
        if node <= current {
            return node;
        }
        let mut top = node;
        while self.ancestor[top as usize] > current {
            self.path.push(top);
            top = self.ancestor[top as usize];
        }
        while let Some(below) = self.path.pop() {
            self.least[below as usize] = self.least[below as usize].min(self.least[top as usize]);
            self.ancestor[below as usize] = self.ancestor[top as usize];
            top = below;
        }
        self.least[node as usize]
    }
}
