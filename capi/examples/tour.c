// A tour of the C interface, which checks each answer. Its argument is the path of examples/demo.ll.

#include <ascribe.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

static const char PROGRAM[] = "declare void @expect(i1)\n"
                              "define internal i8 @one() { ret i8 1 }\n"
                              "define internal i8 @two() { ret i8 2 }\n"
                              "define void @f(i1 %first) {\n"
                              "  %callee = select i1 %first, ptr @one, ptr @two\n"
                              "  %result = call i8 %callee()\n"
                              "  %is_small = icmp ult i8 %result, 3\n"
                              "  call void @expect(i1 %is_small)\n"
                              "  ret void\n"
                              "}\n";

static void fail(const char *message) {
  fprintf(stderr, "failed: %s\n", message);
  exit(1);
}

static void must(AscribeError *error) {
  if (error)
    fail(ascribe_error_message(error));
}

static bool is_error(AscribeError *error, AscribeErrorKind kind, const char *words) {
  bool matches = error && ascribe_error_kind(error) == kind && strstr(ascribe_error_message(error), words);
  ascribe_error_free(error);
  return matches;
}

static bool print_change(void *count, const AscribeChange *change) {
  printf("%d: %s (%s)\n", ++*(int *)count, change->description, change->by);
  return true;
}

static void facts_and_rewrites(const AscribeSettings *settings, const char *path) {
  AscribeModule *module;
  must(ascribe_module_open(path, &module));

  AscribeAnalysis *analysis;
  const char *fact;
  must(ascribe_analyze(settings, module, &analysis));
  must(ascribe_analysis_fact(analysis, "@scale:%size", "potential-values", &fact));
  EXPECT(fact && strcmp(fact, "{1, 3}") == 0);
  must(ascribe_analysis_fact(analysis, "@run:%large", "potential-values", &fact));
  EXPECT(!fact);
  EXPECT(is_error(ascribe_analysis_fact(analysis, "@nowhere", "range", &fact), ASCRIBE_ERROR_KIND_USAGE, "@nowhere"));
  ascribe_analysis_free(analysis);

  int changes = 0;
  AscribeBytes text;
  must(ascribe_optimize(settings, module, print_change, &changes));
  must(ascribe_module_to_text(module, &text));
  EXPECT(changes > 0 && strstr(text.data, "ret i1 false"));
  ascribe_bytes_free(text);
  ascribe_module_free(module);
}

static void see_call(void *count, const AscribeCall *call) {
  ++*(int *)count;
  EXPECT(strcmp(call->position, "@f:%result") == 0 && !call->calls_outside && call->callee_count == 2);
  EXPECT(strcmp(call->callees[0], "@one") == 0 && strcmp(call->callees[1], "@two") == 0);
}

static void see_finding(void *count, const AscribeFinding *finding) {
  ++*(int *)count;
  EXPECT(finding->verdict == ASCRIBE_VERDICT_PROVED && strcmp(finding->function, "@f") == 0);
}

static void callees_and_findings(AscribeSettings *settings) {
  AscribeModule *module;
  must(ascribe_module_parse(PROGRAM, strlen(PROGRAM), "program.ll", &module));
  must(ascribe_settings_set(settings, "deep", "true"));
  must(ascribe_settings_set(settings, "assert", "expect"));

  int calls = 0, findings = 0;
  AscribeAnalysis *analysis;
  must(ascribe_analyze(settings, module, &analysis));
  must(ascribe_analysis_calls(analysis, see_call, &calls));
  must(ascribe_check(settings, module, see_finding, &findings));
  EXPECT(calls == 1 && findings == 1);
  ascribe_analysis_free(analysis);
  ascribe_module_free(module);
}

static void in_place(const AscribeSettings *settings) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef own = LLVMModuleCreateWithNameInContext("own", context);
  LLVMValueRef unused = LLVMAddFunction(own, "unused", LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, 0));
  LLVMSetLinkage(unused, LLVMInternalLinkage);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, unused, "entry"));
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);

  AscribeModule *module;
  must(ascribe_module_borrow(own, "own", &module));
  must(ascribe_optimize(settings, module, NULL, NULL));
  ascribe_module_free(module);
  EXPECT(!LLVMGetNamedFunction(own, "unused"));
  LLVMContextDispose(context);
}

static void errors(AscribeSettings *settings) {
  AscribeModule *module = NULL;
  EXPECT(is_error(ascribe_module_parse("not IR", 6, "bad.ll", &module), ASCRIBE_ERROR_KIND_INPUT, "bad.ll:1:1"));
  EXPECT(is_error(ascribe_optimize(settings, module, NULL, NULL), ASCRIBE_ERROR_KIND_USAGE, "`module` is null"));
  EXPECT(is_error(ascribe_settings_set(settings, "skip", "nonul"), ASCRIBE_ERROR_KIND_USAGE, "`nonnull`"));
  EXPECT(is_error(ascribe_settings_set(settings, "threads", "0"), ASCRIBE_ERROR_KIND_USAGE, "from 1"));
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  AscribeSettings *settings = ascribe_settings_new();
  must(ascribe_settings_set(settings, "threads", "1"));
  facts_and_rewrites(settings, argv[1]);
  in_place(settings);
  callees_and_findings(settings);
  errors(settings);
  ascribe_settings_free(settings);
}
