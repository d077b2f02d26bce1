/* Each `holds` and `apart` is true whenever it runs. Each `broken` and `meet` is false at least once. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
extern "C" {
#endif
void holds(bool);
void broken(bool);
void apart(const void *, const void *);
void meet(const void *, const void *);
int any(void);
#ifdef __cplusplus
}
#endif
