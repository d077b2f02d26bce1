// Stands in for `ascribe_optimize`: it rewrites, breaks the module, and fails.

#include "ascribe.h"
#include "llvm/IR/Module.h"

extern "C" decltype(ascribe_optimize) __real_ascribe_optimize;
extern "C" decltype(ascribe_module_borrow) __real_ascribe_module_borrow;

static llvm::Module *borrowed;

extern "C" AscribeError *__wrap_ascribe_module_borrow(void *module, const char *name, AscribeModule **out) {
  borrowed = static_cast<llvm::Module *>(module);
  return __real_ascribe_module_borrow(module, name, out);
}

extern "C" AscribeError *__wrap_ascribe_optimize(const AscribeSettings *settings, AscribeModule *module,
                                                 bool (*approve)(void *, const AscribeChange *), void *context) {
  ascribe_error_free(__real_ascribe_optimize(settings, module, approve, context));
  for (llvm::Function &function : *borrowed)
    if (!function.isDeclaration())
      function.back().getTerminator()->eraseFromParent();
  return __real_ascribe_optimize(nullptr, nullptr, nullptr, nullptr);
}
