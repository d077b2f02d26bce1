//! LLVM's scalar arithmetic at any width, concrete and abstract.
