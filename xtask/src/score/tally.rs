//! The figures of a comparison, for one module or summed.

use std::collections::BTreeMap;

use serde::Serialize;

/// Facts of one kind, such as `arg nonnull`.
#[derive(Default, Serialize)]
pub struct Kind {
    /// Gained by ours.
    pub ours: usize,
    /// Gained by the peer.
    pub peer: usize,
    /// Gained by the peer, and held by ours too.
    pub shared: usize,
}

/// The figures. The field names are the keys of `--json`.
#[derive(Default, Serialize)]
pub struct Tally {
    pub ours_facts: usize,
    pub peer_facts: usize,
    pub shared: usize,
    pub ours_left: usize,
    pub peer_left: usize,
    pub ours_s: f64,
    pub peer_s: f64,
    pub ours_mib: f64,
    pub peer_mib: f64,
    pub lost: usize,
    pub unscored: usize,
    pub kinds: BTreeMap<String, Kind>,
    pub failures: Vec<String>,
}

impl Tally {
    /// Adds another module's figures.
    pub fn add(&mut self, other: Tally) {
        self.ours_facts += other.ours_facts;
        self.peer_facts += other.peer_facts;
        self.shared += other.shared;
        self.ours_left += other.ours_left;
        self.peer_left += other.peer_left;
        self.ours_s += other.ours_s;
        self.peer_s += other.peer_s;
        self.ours_mib += other.ours_mib;
        self.peer_mib += other.peer_mib;
        self.lost += other.lost;
        self.unscored += other.unscored;
        for (name, kind) in other.kinds {
            let total = self.kinds.entry(name).or_default();
            total.ours += kind.ours;
            total.peer += kind.peer;
            total.shared += kind.shared;
        }
    }

    /// One line of the report.
    pub fn line(&self, name: &str) -> String {
        let Tally {
            ours_facts,
            peer_facts,
            ours_left,
            peer_left,
            ours_s,
            peer_s,
            ours_mib,
            peer_mib,
            lost,
            unscored,
            ..
        } = self;
        let name: String = name.chars().skip(name.chars().count().saturating_sub(24)).collect();
        let recall = percent(self.shared, self.peer_facts.max(1));
        format!(
            "{name:24} facts {ours_facts:6}/{peer_facts:<6} recall {recall:5.1}%  left {ours_left:6}/{peer_left:<6}  \
             s {ours_s:5.2}/{peer_s:<5.2}  MiB {ours_mib:4.0}/{peer_mib:<4.0}  lost {lost}  unscored {unscored}"
        )
    }

    /// A line for each kind of fact.
    pub fn kind_lines(&self) -> impl Iterator<Item = String> {
        self.kinds.iter().map(|(name, &Kind { ours, peer, shared })| {
            let recall = if peer == 0 { 100.0 } else { percent(shared, peer) };
            format!("  {name:28} {ours:6}/{peer:<6} recall {recall:5.1}%")
        })
    }
}

fn percent(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64 * 100.0
}
