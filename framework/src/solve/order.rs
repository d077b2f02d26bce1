//! Numbers the instances of a stage by the ranks of their heads.

use rayon::prelude::*;

use super::graph::WORTH_TWO_THREADS;
use super::seed::Seeded;
use crate::ground::Linked;

/// A row of a rule, and its number as an instance.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub row: u32,
    pub number: u32,
}

/// By rule, the rows that a strategy has to look at. This is a counting sort.
pub(super) fn by_rank(rules: &[Linked], ranks: &[u32], seeded: &Seeded) -> Vec<Vec<Placed>> {
    // Coarser ranks keep a small stage from paying for the whole scale.
    let scale = ranks.iter().max().map_or(1, |&last| last as usize + 1);
    let count: usize = seeded.left.iter().map(Vec::len).sum();
    let shift = (scale / (2 * count + 1024)).next_power_of_two().ilog2();
    let with_buckets = |(rule, rows): (&Linked, &Vec<u32>)| {
        let heads = rows.iter().map(|&row| (row, rule.row(row)[0] as usize));
        let mut placed = Vec::with_capacity(rows.len());
        placed.extend(
            heads
                .filter(|&(_, head)| !seeded.top[head])
                .map(|(row, head)| Placed { row, number: ranks[head] >> shift }),
        );
        placed
    };
    let mut placed: Vec<Vec<_>> = if count > WORTH_TWO_THREADS {
        rules.par_iter().zip(&seeded.left).map(with_buckets).collect()
    } else {
        rules.iter().zip(&seeded.left).map(with_buckets).collect()
    };

    let mut next = vec![0_u32; (scale >> shift) + 1];
    placed.iter().flatten().for_each(|one| next[one.number as usize] += 1);
    counts_to_starts(&mut next);
    for one in placed.iter_mut().flatten() {
        let next = &mut next[one.number as usize];
        (one.number, *next) = (*next, *next + 1);
    }
    placed
}

/// Returns their sum.
pub(super) fn counts_to_starts(counts: &mut [u32]) -> u32 {
    counts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total))
}
