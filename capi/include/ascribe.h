/* The C interface of Ascribe. Generated from capi/src by `ASCRIBE_BLESS=1 cargo test -p ascribe-capi`.
 *
 * A function that can fail returns null on success, or an error for the caller to free. It then leaves its
 * out-parameters as they were. Unless its comment says otherwise, each pointer must be valid and not null, and each
 * string ends in a zero. What a callback is given lasts until it returns. It must return, and must not use the module.
 */

#ifndef ASCRIBE_H
#define ASCRIBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How certain a finding is.
typedef enum AscribeVerdict {
  // It holds whenever the instruction is reached.
  ASCRIBE_VERDICT_PROVED = 0,
  // The instruction is never reached.
  ASCRIBE_VERDICT_UNREACHABLE = 1,
  // It fails whenever the instruction is reached.
  ASCRIBE_VERDICT_FAILS = 2,
  // It may fail.
  ASCRIBE_VERDICT_UNKNOWN = 3,
} AscribeVerdict;

// What kind of thing went wrong. Later versions may add kinds.
typedef enum AscribeErrorKind {
  // A null pointer, an unknown name or a bad value.
  ASCRIBE_ERROR_KIND_USAGE = 1,
  // LLVM 22 cannot be loaded.
  ASCRIBE_ERROR_KIND_NO_LLVM = 2,
  // The input cannot be read, or is not valid IR.
  ASCRIBE_ERROR_KIND_INPUT = 3,
  // A fault in Ascribe. A module that was being changed may only be freed.
  ASCRIBE_ERROR_KIND_INTERNAL = 4,
} AscribeErrorKind;

// The facts of a module as it was when it was analysed. It may outlive the module, and many threads may read it.
typedef struct AscribeAnalysis AscribeAnalysis;

// A failure.
typedef struct AscribeError AscribeError;

// An LLVM module that has passed the verifier. One thread may use it at a time.
typedef struct AscribeModule AscribeModule;

// What to run, and how. Many threads may run with the same settings.
typedef struct AscribeSettings AscribeSettings;

// A call through a pointer. Later versions may add fields at the end.
typedef struct AscribeCall {
  // Such as `@f:%result`. A call without a result goes by its text.
  const char *position;
  // The functions of the module that it may run, each with its `@`.
  const char *const *callees;
  // How many those are.
  size_t callee_count;
  // Whether it may also run other code.
  bool calls_outside;
} AscribeCall;

// The verdict on one claim, or what an attribute reports. Later versions may add fields at the end.
typedef struct AscribeFinding {
  // `assert`, `distinct`, or the attribute's name.
  const char *check;
  // How certain it is.
  enum AscribeVerdict verdict;
  // One line for people.
  const char *message;
  // The function that it is in, with its `@`.
  const char *function;
  // The source file, or null without debug info.
  const char *file;
  // The line from one, or zero.
  uint32_t line;
  // The column from one, or zero.
  uint32_t column;
} AscribeFinding;

// Bytes for the caller to free. A zero follows them, so text is a C string too.
typedef struct AscribeBytes {
  // The first byte.
  char *data;
  // How many there are, without the zero.
  size_t length;
} AscribeBytes;

// A change that is about to be made. Later versions may add fields at the end.
typedef struct AscribeChange {
  // The attribute or rewrite that asks for it.
  const char *by;
  // One line, such as `adds nounwind to @f`.
  const char *description;
  // The `LLVMValueRef` of the instruction, argument, function or variable that changes, or null. It may be read.
  void *subject;
  // Whether it only writes a fact down, as an attribute, a flag or an alignment.
  bool is_annotation;
} AscribeChange;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Deduces the facts of a module, and leaves it as it is.
struct AscribeError *ascribe_analyze(const struct AscribeSettings *settings,
                                     struct AscribeModule *module,
                                     struct AscribeAnalysis **out);

// Finds an attribute's fact at `@f`, `@f:%x`, `@f:%block` or `@f:ret`, spelled as `ascribe show` does. The result is
// null if no attribute of that name has one there, and lasts as long as the analysis.
struct AscribeError *ascribe_analysis_fact(const struct AscribeAnalysis *analysis,
                                           const char *position,
                                           const char *attribute,
                                           const char **out);

// Visits each call through a pointer that may run, in the module's order. The analysis needs the setting `deep`.
struct AscribeError *ascribe_analysis_calls(const struct AscribeAnalysis *analysis,
                                            void (*visit)(void *context, const struct AscribeCall *call),
                                            void *context);

// Frees an analysis, which may be null.
void ascribe_analysis_free(struct AscribeAnalysis *analysis);

// Does what `ascribe check` does, and visits each finding in the module's order. A claiming function that the module
// does not have is an error, so that a misspelled name cannot pass for a proof.
struct AscribeError *ascribe_check(const struct AscribeSettings *settings,
                                   const struct AscribeModule *module,
                                   void (*visit)(void *context, const struct AscribeFinding *finding),
                                   void *context);

// The kind of an error.
enum AscribeErrorKind ascribe_error_kind(const struct AscribeError *error);

// The message of an error, which lasts as long as the error.
const char *ascribe_error_message(const struct AscribeError *error);

// Frees an error, which may be null.
void ascribe_error_free(struct AscribeError *error);

// Reads a file of text or bitcode.
struct AscribeError *ascribe_module_open(const char *path, struct AscribeModule **out);

// Parses `length` bytes of text or bitcode. `name` is for messages.
struct AscribeError *ascribe_module_parse(const char *data,
                                          size_t length,
                                          const char *name,
                                          struct AscribeModule **out);

// Works in place on an `LLVMModuleRef` of a host that links LLVM 22 as a shared library. Until the result is freed,
// nothing else may change the module or use its context on another thread. Edits erase values and blocks.
struct AscribeError *ascribe_module_borrow(void *llvm_module, const char *name, struct AscribeModule **out);

// Promotes stack slots to SSA values, as `--mem2reg` does.
struct AscribeError *ascribe_module_promote_allocas(struct AscribeModule *module);

// Assumes that only `main` is called from outside, as `--whole-program` does.
struct AscribeError *ascribe_module_internalize(struct AscribeModule *module);

// Writes the module as text.
struct AscribeError *ascribe_module_to_text(const struct AscribeModule *module, struct AscribeBytes *out);

// Writes the module as bitcode.
struct AscribeError *ascribe_module_to_bitcode(const struct AscribeModule *module, struct AscribeBytes *out);

// Frees a module, which may be null. A borrowed one stays with its host.
void ascribe_module_free(struct AscribeModule *module);

// Deduces, rewrites and verifies a module. Unless `approve` is null, only the changes for which it returns true are
// made. It is called on this thread, in the same order in every run.
struct AscribeError *ascribe_optimize(const struct AscribeSettings *settings,
                                      struct AscribeModule *module,
                                      bool (*approve)(void *context, const struct AscribeChange *change),
                                      void *context);

// The defaults of the command line.
struct AscribeSettings *ascribe_settings_new(void);

// Changes one setting, named as the command line's flag without its dashes. After an error nothing has changed.
//
// - `only`, `skip`: names with commas between them
// - `strategy`: a name
// - `deep`, `typed-calls`, `eager-phi-folding`, `check`: `true` or `false`
// - `threads`, `narrowing`, `max-potential-values`, `max-steps`: a number
// - `assert`, `distinct`: one more function whose calls `ascribe_check` takes for claims
struct AscribeError *ascribe_settings_set(struct AscribeSettings *settings, const char *name, const char *value);

// Frees settings, which may be null.
void ascribe_settings_free(struct AscribeSettings *settings);

// Frees bytes that Ascribe gave out. Their `data` may be null.
void ascribe_bytes_free(struct AscribeBytes bytes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ASCRIBE_H */
