// The plugin's entry: the pass's name, and its places in the default pipelines.

#include "pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using ascribe::Options;

namespace {

void addAt(StringRef place, ModulePassManager &passes, OptimizationLevel level) {
  if (level == OptimizationLevel::O0)
    return;
  Expected<Options> options = Options::parse("");
  // Every optimising pipeline has one of these two places, so bad options are reported once.
  bool runs = options ? options->places.contains(place) : place == "end" || place == "link-start";
  if (runs)
    passes.addPass(ascribe::Pass(std::move(options)));
  else
    consumeError(options.takeError());
}

bool addByName(StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement> inner) {
  if (!inner.empty() || !PassBuilder::checkParametrizedPassName(name, "ascribe"))
    return false;
  name.consume_front("ascribe");
  passes.addPass(ascribe::Pass(Options::parse(name.trim("<>"))));
  return true;
}

void install(PassBuilder &builder) {
  auto at = [](StringRef place) {
    return [place](ModulePassManager &passes, OptimizationLevel level, auto...) { addAt(place, passes, level); };
  };
  builder.registerPipelineParsingCallback(addByName);
  builder.registerPipelineEarlySimplificationEPCallback(at("before-inlining"));
  builder.registerOptimizerEarlyEPCallback(at("after-inlining"));
  builder.registerOptimizerLastEPCallback(at("end"));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(at("link-start"));
  builder.registerFullLinkTimeOptimizationLastEPCallback(at("link-end"));
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ascribe", ASCRIBE_VERSION, install};
}
