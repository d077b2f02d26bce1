// Ascribe as a module pass.
#pragma once

#include "options.h"
#include "llvm/IR/PassManager.h"

namespace ascribe {

class Pass : public llvm::PassInfoMixin<Pass> {
public:
  /// With an error in place of options, the pass fails the compilation with that message.
  explicit Pass(llvm::Expected<Options> parsed);

  static llvm::StringRef name() { return "ascribe"; }
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &);

private:
  Options options;
  std::string complaint;
};

} // namespace ascribe
