#include "claims.h"

struct pair { int *first, *second; };
struct outer { long number; struct pair inner; int *slots[4]; };
struct link { struct link *next; int *item; };

int x, y, z, *global, *other = &y;
struct pair fixed = {&x, &y};

static void fields(void) {
    int a, b;
    struct outer o, copy, many[3];
    o.inner.first = &a;
    o.inner.second = &b;
    apart(o.inner.first, o.inner.second);
    apart(&o.number, &o.inner);
    copy = o;
    apart(copy.inner.second, &a);
    meet(copy.inner.second, &b);
    o.slots[0] = &a;
    o.slots[3] = &b;
    apart(o.slots[0], o.slots[3]);
    many[any() - 1].inner.first = &a;
    many[any() - 1].inner.second = &b;
    apart(many[2].inner.first, &b);
    apart(fixed.first, other);
    meet(fixed.second, other);
}

static void set_global(int *p) { global = p; }
static void exchange(int **a, int **b) { int *kept = *a; *a = *b; *b = kept; }

static void order(void) {
    int a, b, *p = &a, *q = &b, **pp = &p;
    apart(*pp, q);
    *pp = &b;
    apart(p, &a);
    meet(p, q);
    set_global(&x);
    apart(global, &y);
    set_global(&y);
    apart(global, &x);
    p = &a;
    exchange(&p, &q);
    apart(p, &a);
    apart(q, &b);
    if (any() > 1) *pp = &x; else *pp = &y;
    apart(p, &b);
    meet(p, &x);
}

static int *same(int *p) { return p; }
static int *twice(int *p) { return same(same(p)); }
static void *allocate(size_t size) { void *block = malloc(size); if (!block) exit(1); return block; }
static void put(int **slot, int *p) { *slot = p; }
static int *deep(int *p, int n) { return n ? deep(p, n - 1) : p; }
static void separate(int *p, int *q) { apart(p, q); }
static void sometimes(int *p, int *q) { meet(p, q); }

static void contexts(void) {
    int a, b, *p, *q;
    apart(twice(&a), twice(&b));
    apart(allocate(4), allocate(4));
    put(&p, &a);
    put(&q, &b);
    apart(p, q);
    apart(deep(&a, any()), &b);
    apart(deep(&a, 3), deep(&b, 2));
    separate(&a, &b);
    separate(&b, &a);
    sometimes(&a, &b);
    sometimes(&a, &a);
}

static int *get_x(void) { return &x; }
static int *get_y(void) { return &y; }
struct getter { int *(*get)(void); };
static int *ask(struct getter *g) { return g->get(); }

static void callbacks(void) {
    struct getter one = {get_x}, *two = allocate(sizeof *two);
    two->get = get_y;
    apart(ask(&one), ask(two));
    one.get = get_y;
    apart(ask(&one), &x);
    meet(ask(&one), ask(two));
}

static void lists(void) {
    struct link *head = NULL;
    for (int i = 0; i < any(); i++) {
        struct link *made = allocate(sizeof *made);
        made->next = head;
        made->item = i & 1 ? &x : &y;
        head = made;
    }
    apart(head->item, &z);
    apart(head->next, head->item);
    meet(head->item, head->next->next->item);
    int *hidden = (int *)((unsigned long)&z ^ (unsigned long)(any() - 3));
    meet(hidden, &z);
    int local;
    apart(hidden, &local);
    char buffer[8] = "a:b";
    meet(strchr(buffer, ':'), buffer + 1);
    apart(strchr(buffer, ':'), &x);
}

int main(void) {
    fields();
    order();
    contexts();
    callbacks();
    lists();
}
