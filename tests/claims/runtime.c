/* Prints the kind and the address of each call whose claim is false. */
#include "claims.h"

#define REPORT(kind) printf("%s %p\n", kind, __builtin_return_address(0))

void holds(bool truth) { if (!truth) REPORT("holds"); }
void broken(bool truth) { if (!truth) REPORT("broken"); }
void apart(const void *p, const void *q) { if (p && p == q) REPORT("apart"); }
void meet(const void *p, const void *q) { if (p && p == q) REPORT("meet"); }
int any(void) { return 3; }
