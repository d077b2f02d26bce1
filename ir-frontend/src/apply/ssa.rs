//! Restores SSA form for a value that has been copied to other blocks.
//!
//! A use looks for its version by walking backwards, and each join on the way gets a phi, as in Braun et al., "Simple
//! and Efficient Construction of Static Single Assignment Form". The caller removes the phis that merge nothing.

use hashbrown::{HashMap, HashSet};

use super::Editor;
use super::values::Slots;
use crate::llvm::codes::opcode;
use crate::llvm::{self, BasicBlock, Value};

/// What stands for a value at the end of some blocks.
pub(super) type Versions = Vec<(BasicBlock, Value)>;

/// Where instructions have each of their operands. A repair moves only the uses of its own value, so this stays true
/// of the others.
#[derive(Default)]
pub(super) struct Operands(HashMap<Value, HashMap<Value, Slots>>);

impl Operands {
    /// An instruction with more operands than this is indexed.
    const MAX_SCANNED: usize = 16;

    fn slots(&mut self, user: Value, operand: Value) -> Slots {
        let all = (0..llvm::operand_count(user) as u32).filter_map(|slot| Some((slot, llvm::operand(user, slot)?)));
        if llvm::operand_count(user) as usize <= Self::MAX_SCANNED {
            return all.filter(|&(_, own)| own == operand).map(|(slot, _)| slot).collect();
        }
        let index = self.0.entry(user).or_insert_with(|| {
            let mut index = HashMap::<_, Slots>::new();
            all.for_each(|(slot, own)| index.entry(own).or_default().push(slot));
            index
        });
        index.remove(&operand).unwrap_or_default()
    }
}

struct Search<'a> {
    original: Value,
    reached: &'a HashSet<BasicBlock>,
    at_end: HashMap<BasicBlock, Value>,
    /// The new phis, in the order in which they were made.
    phis: Vec<Value>,
}

impl Editor<'_> {
    /// Gives each use of `original` beyond its block the version that reaches it. Notes the blocks that get a phi.
    pub(super) fn repair_uses(
        &mut self,
        original: Value,
        versions: Versions,
        reached: &HashSet<BasicBlock>,
        operands: &mut Operands,
        joins: &mut Vec<BasicBlock>,
    ) {
        let home = llvm::parent(original);
        let is_phi = |user| llvm::opcode(user) == opcode::PHI;
        let mut users: Vec<_> =
            llvm::users(original).filter(|&user| is_phi(user) || llvm::parent(user) != home).collect();
        if users.is_empty() {
            return;
        }
        let mut seen = HashSet::new();
        users.retain(|&user| seen.insert(user));
        let at_end = versions.into_iter().chain([(home, original)]).collect();
        let mut search = Search { original, reached, at_end, phis: Vec::new() };
        for user in users {
            for slot in operands.slots(user, original) {
                // No block with a version uses the original, so elsewhere the version at the end holds throughout.
                let block = if is_phi(user) { llvm::incoming_block(user, slot) } else { llvm::parent(user) };
                llvm::set_operand(user, slot, self.version_at_end(&mut search, block));
            }
        }
        let mut next = 0;
        while let Some(&phi) = search.phis.get(next) {
            for from in llvm::sources(llvm::parent(phi)) {
                llvm::add_entry(phi, self.version_at_end(&mut search, from), from);
            }
            next += 1;
        }
        joins.extend(search.phis.into_iter().map(llvm::parent));
    }

    /// Walks up to a block whose version is known, or to a join, which gets a phi that has no entries yet.
    fn version_at_end(&mut self, search: &mut Search<'_>, mut block: BasicBlock) -> Value {
        let (ty, mut passed) = (llvm::type_of(search.original), Vec::new());
        let version = loop {
            if !search.reached.contains(&block) {
                break llvm::poison(ty);
            }
            if let Some(&version) = search.at_end.get(&block) {
                break version;
            }
            passed.push(block);
            let mut sources = llvm::sources(block).filter(|source| search.reached.contains(source));
            let Some(first) = sources.next() else { break llvm::poison(ty) };
            if sources.any(|source| source != first) {
                let phi = self.new_phi(llvm::first_instruction(block).expect("a block is complete"), ty, &[]);
                llvm::set_name(phi, &llvm::name(search.original));
                self.doom(phi);
                search.phis.push(phi);
                break phi;
            }
            block = first;
        };
        search.at_end.extend(passed.into_iter().map(|block| (block, version)));
        version
    }
}
