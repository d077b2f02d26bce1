// A way back from a rewrite that failed halfway.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ascribe {

/// A module as it once was. It is kept as bitcode, since a clone's block addresses would lead into the original.
class Snapshot {
public:
  explicit Snapshot(const llvm::Module &module);

  /// Replaces all that `module` holds, which need not be valid IR.
  llvm::Error restore(llvm::Module &module) const;

private:
  llvm::SmallVector<char, 0> bitcode;
};

} // namespace ascribe
