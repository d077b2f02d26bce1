// What a user can choose, as pass parameters or in the environment.
#pragma once

#include "ascribe.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include <limits>
#include <memory>

namespace ascribe {

struct Options {
  std::shared_ptr<AscribeSettings> settings;
  /// The places in the default pipelines where the pass runs.
  llvm::StringSet<> places;
  /// The attributes whose facts are used, but not written into the IR.
  llvm::StringSet<> unwritten;
  /// Whether jump threading and phi folding may run.
  bool rewritesControlFlow = false;
  /// The most changes to one module in one run of the pass.
  uint64_t limit = std::numeric_limits<uint64_t>::max();

  /// Reads `name=value;name`, on top of the defaults and of `ASCRIBE_OPTIONS`.
  static llvm::Expected<Options> parse(llvm::StringRef parameters);
};

/// Takes over what a function of the C interface returns.
llvm::Error checked(AscribeError *error);

} // namespace ascribe
