//! Removes the phis and blocks that threading leaves without a purpose.

use hashbrown::{HashMap, HashSet};

use super::Editor;
use crate::llvm::codes::opcode;
use crate::llvm::{self, BasicBlock, Value};

impl Editor<'_> {
    /// Replaces each phi of these blocks that has only one input, and then those that this makes so. All of the
    /// function is reachable.
    pub(super) fn remove_trivial_phis(&mut self, blocks: &[BasicBlock]) {
        let mut pending: Vec<_> = blocks.iter().copied().flat_map(llvm::phis).collect();
        let mut is_pending: HashSet<_> = pending.iter().copied().collect();
        // A queue, so that a wide phi is not scanned anew for each input that goes.
        while !pending.is_empty() {
            for phi in std::mem::take(&mut pending).into_iter().rev() {
                is_pending.remove(&phi);
                let mut inputs = llvm::operands(phi).filter(|&input| input != phi);
                let Some(only) = inputs.next().filter(|&first| inputs.all(|input| input == first)) else { continue };
                let users = llvm::users(phi).filter(|&user| user != phi && llvm::opcode(user) == opcode::PHI);
                pending.extend(users.filter(|&user| is_pending.insert(user)));
                llvm::replace_uses(phi, only);
                self.erase(phi);
            }
        }
    }

    /// Removes those of the blocks that only pass one edge on. A block is listed before any that it jumps to.
    pub(super) fn bypass_empty_blocks(&mut self, blocks: impl Iterator<Item = BasicBlock>) {
        let (mut targets, mut by_target) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for block in blocks {
            if let Some(target) = lone_jump(block).map(|jump| llvm::successor(jump, 0)) {
                targets.extend((!by_target.contains_key(&target)).then_some(target));
                by_target.entry(target).or_default().push(block);
            }
        }
        targets.into_iter().for_each(|target| self.bypass(&by_target[&target], target));
    }

    fn bypass(&mut self, blocks: &[BasicBlock], target: BasicBlock) {
        let (mut sources, mut moved) = (llvm::sources(target).collect::<HashSet<_>>(), HashMap::new());
        for &block in blocks {
            let mut ways_in = llvm::sources(block);
            // A second edge between the same blocks could not give a phi another value.
            if let (Some(source), None) = (ways_in.next(), ways_in.next())
                && !llvm::has_address(block)
                && llvm::terminator(source).is_some_and(can_redirect)
                && sources.insert(source)
            {
                moved.insert(block, source);
            }
        }
        if moved.is_empty() {
            return;
        }
        for phi in llvm::phis(target).collect::<Vec<_>>() {
            let entries = llvm::entries(phi).map(|(input, from)| (input, moved.get(&from).copied().unwrap_or(from)));
            self.rebuild_phi(phi, &entries.collect::<Vec<_>>());
        }
        for &block in blocks.iter().filter(|&block| moved.contains_key(block)) {
            // Without a successor, LLVM has no phis to search for entries that name the block.
            self.empty_block(block);
            llvm::replace_uses(llvm::block_as_value(block), llvm::block_as_value(target));
            llvm::delete_block(block);
        }
    }
}

fn can_redirect(terminator: Value) -> bool {
    matches!(llvm::opcode(terminator), opcode::BR | opcode::SWITCH | opcode::INVOKE)
}

/// A block's only instruction, if that is an unconditional branch.
fn lone_jump(block: BasicBlock) -> Option<Value> {
    llvm::first_instruction(block).filter(|&first| llvm::opcode(first) == opcode::BR && llvm::operand_count(first) == 1)
}
