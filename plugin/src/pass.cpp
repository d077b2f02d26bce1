#include "pass.h"

#include "snapshot.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include <optional>

using namespace llvm;

namespace ascribe {
namespace {

constexpr const char *PassName = "ascribe";

/// One run on one module.
struct Run {
  const Options &options;
  Module &module;
  uint64_t changes = 0;
  /// Taken before the first change.
  std::optional<Snapshot> before;
};

void diagnose(Module &module, DiagnosticSeverity severity, const Twine &message) {
  module.getContext().diagnose(DiagnosticInfoGeneric("ascribe: " + message, severity));
}

/// A remark needs a function with a body. What is about a variable goes to the module's first.
const Function *homeOf(const Value *subject, const Module &module) {
  if (auto *argument = dyn_cast_if_present<Argument>(subject))
    return argument->getParent();
  if (auto *function = dyn_cast_if_present<Function>(subject); function && !function->isDeclaration())
    return function;
  auto first = find_if(module, [](const Function &function) { return !function.isDeclaration(); });
  return first == module.end() ? nullptr : &*first;
}

void remark(const Run &run, const AscribeChange &change) {
  LLVMContext &context = run.module.getContext();
  if (!context.getLLVMRemarkStreamer() && !context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(PassName))
    return;
  auto emit = [&](OptimizationRemark remark) {
    remark << change.description << " (" << change.by << ", change "
           << DiagnosticInfoOptimizationBase::Argument("Change", run.changes) << ")";
    context.diagnose(remark);
  };
  auto *subject = static_cast<const Value *>(change.subject);
  if (auto *instruction = dyn_cast_if_present<Instruction>(subject))
    emit(OptimizationRemark(PassName, change.by, instruction));
  else if (const Function *home = homeOf(subject, run.module))
    emit(OptimizationRemark(PassName, change.by, home));
}

bool approve(void *context, const AscribeChange *change) {
  Run &run = *static_cast<Run *>(context);
  if (run.changes == run.options.limit || (change->is_annotation && run.options.unwritten.contains(change->by)))
    return false;
  if (!run.before)
    run.before.emplace(run.module);
  ++run.changes;
  remark(run, *change);
  return true;
}

Error optimize(Run &run) {
  AscribeModule *borrowed = nullptr;
  if (Error error = checked(ascribe_module_borrow(wrap(&run.module), run.module.getName().str().c_str(), &borrowed)))
    return error;
  Error outcome = checked(ascribe_optimize(run.options.settings.get(), borrowed, approve, &run));
  ascribe_module_free(borrowed);
  return outcome;
}

} // namespace

Pass::Pass(Expected<Options> parsed) {
  if (parsed)
    options = std::move(*parsed);
  else
    complaint = toString(parsed.takeError());
}

PreservedAnalyses Pass::run(Module &module, ModuleAnalysisManager &) {
  if (!complaint.empty()) {
    diagnose(module, DS_Error, complaint);
    return PreservedAnalyses::all();
  }
  Run run{options, module, 0, std::nullopt};
  if (Error error = optimize(run)) {
    diagnose(module, DS_Warning, module.getName() + " is left as it was: " + toString(std::move(error)));
    if (Error lost = run.before ? run.before->restore(module) : Error::success())
      diagnose(module, DS_Error, "cannot restore " + module.getName() + ": " + toString(std::move(lost)));
  }
  return run.changes ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace ascribe
