//! Reads LLVM IR, lowers it to facts and applies edits.
