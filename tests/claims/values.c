#include "claims.h"

struct point { int x, y; };
struct shape { struct point corner; int sides[3]; char tag; double area; };
struct node { int value; struct node *next; };
union word { int whole; unsigned char bytes[4]; float real; };
enum colour { RED, GREEN = 5, BLUE };
struct flags { unsigned low : 3, high : 5; };

int counter = 4;
int table[5] = {2, 4, 6, 8, 10};
struct point origin = {1, 2};

static void arrays(void) {
    int a[4] = {1, 2, 3, 4}, zeros[40] = {0}, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int i = 1;
    a[i + 1] = 9;
    holds(a[2] == 9);
    holds(a[0] + a[3] == 5);
    holds(zeros[17] == 0);
    holds(grid[1][i] == 5);
    holds(*(a + 3) == 4);
    holds(table[a[1]] == 6);
    a[any()] = 7;
    holds(a[0] >= 1);
    broken(a[3] == 4);
    char text[8] = "abc";
    holds(text[1] == 'b');
    const char *literal = "xyz";
    holds(literal[2] == 'z');
    int n = 3, sized[n];
    sized[1] = 8;
    holds(sized[1] == 8);
}

static struct point flipped(struct point p) { struct point q = {p.y, p.x}; return q; }
static int sides_of(struct shape s) { s.sides[0] = 0; return s.sides[1]; }
static struct shape square(int n) { struct shape s = {{0, 0}, {n, n, n}, 's', 1.5}; return s; }
static void shift(struct point *p, int by) { p->x += by; }

static void structs(void) {
    struct shape s = {{1, 2}, {3, 4, 5}, 't', 6.0}, copy = s;
    holds(copy.corner.y == 2);
    holds(sides_of(s) == 4);
    holds(s.sides[0] == 3);
    holds(flipped(s.corner).x == 2);
    holds(square(7).sides[2] == 7);
    shift(&s.corner, 2);
    shift(&origin, 10);
    holds(s.corner.x == 3);
    holds(origin.x == 11);
    broken(copy.corner.x == 3);
    struct point many[3];
    many[1].y = 4;
    many[2] = many[1];
    holds(many[2].y == 4);
    union word w;
    w.whole = 0x01020304;
    holds(w.bytes[1] + w.bytes[2] == 5);
    struct flags f = {0};
    f.low = 5;
    f.high = 9;
    holds(f.low == 5);
}

static void heap(void) {
    int *one = malloc(sizeof *one), *cleared = calloc(4, sizeof *cleared);
    *one = 5;
    cleared[1] = 2;
    holds(*one == 5);
    holds(cleared[0] + cleared[1] == 2);
    struct node *first = malloc(sizeof *first);
    first->next = malloc(sizeof *first);
    first->value = 1;
    first->next->value = 2;
    holds(first->next->value - first->value == 1);
    cleared = realloc(cleared, 64);
    holds(cleared[1] == 2);
    memset(one, 0, sizeof *one);
    broken(*one == 5);
    free(one);
}

static void casts(void) {
    int wide = 300, negative = -1;
    holds((char)wide == 44);
    holds((unsigned)negative > 5);
    holds((long)negative == -1L);
    float real = 2.75f;
    holds((int)real == 2);
    holds(real * 2 > 5.0);
    double quotient = wide / 8.0;
    holds(quotient == 37.5);
    void *untyped = &wide;
    holds(*(int *)untyped == 300);
    int unknown = any();
    holds((unsigned char)unknown + 1 > 0);
    holds((unknown & 7) <= 7);
    if (unknown > 0) holds(unknown % 5 >= 0);
    if (unknown > 0 && unknown < 10) holds((double)unknown < 10.0);
    broken((char)wide == wide);
}

static int add(int a, int b) { return a + b; }
static int multiply(int a, int b) { return a * b; }
static int apply(int (*operation)(int, int), int a) { return operation(a, 3); }
static void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }
static int ticket(void) { static int next = 0; return ++next; }
static int (*operations[])(int, int) = {add, multiply};

static void calls(void) {
    holds(apply(add, 2) == 5);
    holds(apply(multiply, 2) == 6);
    holds(operations[1](4, 5) == 20);
    int a = 1, b = 2, *p = &a, **pp = &p;
    swap(&a, &b);
    holds(a == 2 && b == 1);
    *pp = &b;
    **pp = 7;
    holds(b == 7 && a == 2);
    ticket();
    holds(ticket() == 2);
    printf("%s", "");
    counter *= 2;
    holds(counter == 8);
    broken(ticket() == 2);
}

static int weight(enum colour c) {
    switch (c) {
    case RED: return 1;
    case GREEN: counter = 0; /* falls through */
    case BLUE: return 2;
    }
    return -1;
}

static void branches(void) {
    holds(weight(RED) == 1);
    holds(weight(GREEN) == 2 && counter == 0);
    int x = any(), y;
    switch (x) {
    case 1: y = 10; break;
    case 2: y = 20; break;
    default: y = 30;
    }
    holds(y >= 10 && y <= 30);
    holds((x > 5 ? x : 5) >= 5);
    counter = x;
    if (counter > 2) holds(counter >= 3);
    struct point p = {any(), any()};
    if (p.x < p.y) holds(p.y > p.x);
    broken(y == 10);
}

static void loops(void) {
    int i, sum = 0, squares[5];
    for (i = 0; i < 5; i++) holds(i <= 4);
    holds(i == 5);
    for (i = 10; i > 0; i -= 2) {}
    holds(i == 0);
    for (i = 1; i <= 4; i++) sum += i;
    holds(sum == 10);
    for (i = 0; i < 5; i++) squares[i] = i * i;
    holds(squares[3] == 9);
    int rounds = 0;
    for (int j = 0; j < 3; j++)
        for (int k = 0; k < 2; k++) rounds++;
    holds(rounds == 6);
    for (i = 0; i < 1000; i++)
        if (i == 600) break;
    holds(i <= 1000);
    do sum *= 2; while (sum < 50);
    holds(sum == 80);
    for (i = 0; i < any(); i++) holds(i >= 0);
    broken(i == 0);
}

static int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int is_odd(int n);
static int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); }
static int is_odd(int n) { return n == 0 ? 0 : is_even(n - 1); }
static int depth(int n) { return n <= 0 ? 0 : 1 + depth(n - 1); }
static void count_down(int n, int *steps) { if (n > 0) { ++*steps; count_down(n - 1, steps); } }

static void recursion(void) {
    holds(factorial(5) == 120);
    holds(fibonacci(6) == 8);
    holds(is_even(10));
    holds(depth(any()) >= 0);
    int steps = 0;
    count_down(4, &steps);
    holds(steps == 4);
    broken(depth(any()) == 0);
}

int main(void) {
    arrays();
    structs();
    heap();
    casts();
    calls();
    branches();
    loops();
    recursion();
}
