#include "snapshot.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace ascribe {
namespace {

void clear(Module &module) {
  module.dropAllReferences();
  for (GlobalValue *global : to_vector(make_pointer_range(module.global_values()))) {
    // Constants live in the context, and may still refer to it.
    global->removeDeadConstantUsers();
    if (!global->use_empty())
      global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
  for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
    module.eraseNamedMetadata(&node);
}

void moveContents(Module &from, Module &to) {
  for (GlobalObject &object : from.global_objects()) {
    if (const Comdat *theirs = object.getComdat()) {
      Comdat *ours = to.getOrInsertComdat(theirs->getName());
      ours->setSelectionKind(theirs->getSelectionKind());
      object.setComdat(ours);
    }
  }
  to.getFunctionList().splice(to.end(), from.getFunctionList());
  for (GlobalVariable &variable : make_early_inc_range(from.globals())) {
    variable.removeFromParent();
    to.insertGlobalVariable(&variable);
  }
  for (GlobalAlias &alias : make_early_inc_range(from.aliases())) {
    alias.removeFromParent();
    to.insertAlias(&alias);
  }
  for (GlobalIFunc &ifunc : make_early_inc_range(from.ifuncs())) {
    ifunc.removeFromParent();
    to.insertIFunc(&ifunc);
  }
  for (NamedMDNode &theirs : from.named_metadata()) {
    NamedMDNode *ours = to.getOrInsertNamedMetadata(theirs.getName());
    for (MDNode *operand : theirs.operands())
      ours->addOperand(operand);
  }
}

} // namespace

Snapshot::Snapshot(const Module &module) {
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
}

Error Snapshot::restore(Module &module) const {
  MemoryBufferRef buffer(StringRef(bitcode.data(), bitcode.size()), module.getName());
  auto saved = parseBitcodeFile(buffer, module.getContext());
  if (!saved)
    return saved.takeError();
  clear(module);
  moveContents(**saved, module);
  return Error::success();
}

} // namespace ascribe
