#include "claims.h"

int x, y, z;

struct Base {
    int *held;
    Base(int *p);
    virtual ~Base();
    virtual int *get() { return &x; }
    virtual void take(int *p) { apart(p, &y); }
};
Base::Base(int *p) : held(p) {}
Base::~Base() {}

struct Derived : Base {
    Derived(int *p) : Base(p) {}
    int *get() override { return &y; }
    void take(int *p) override { apart(p, &x); }
};

struct Side {
    virtual int *side() { return &z; }
};
struct Both : Side, Derived {
    Both() : Derived(&z) {}
    int *get() override { return held; }
};

struct Root { virtual int *root() { return &x; } };
struct Left : virtual Root {};
struct Right : virtual Root { int *root() override { return &y; } };
struct Diamond : Left, Right {};

template <class T> struct Box {
    T item;
    T &open() { return item; }
};

static void dispatch() {
    Base *base = new Base(&x), *derived = new Derived(&y);
    apart(base->get(), derived->get());
    apart(base->held, derived->held);
    base->take(&x);
    derived->take(&y);
    meet(derived->get(), &y);
    Derived on_stack(&z);
    Base &reference = on_stack;
    apart(reference.get(), &x);
    delete base;
    delete derived;
}

static void inheritance() {
    Base *both = new Both;
    apart(both->get(), &y);
    meet(both->get(), &z);
    Left *left = new Diamond;
    apart(left->root(), &x);
    meet(left->root(), &y);
}

static void casts() {
    Base *base = new Derived(&z);
    if (Derived *derived = dynamic_cast<Derived *>(base)) {
        apart(derived->get(), &x);
        apart(derived->held, &y);
        meet(derived, base);
    }
    Base *both = new Both;
    if (Side *side = dynamic_cast<Side *>(both)) apart(side->side(), &x);
}

static void generic() {
    Box<int *> one{&x}, two{&y};
    apart(one.open(), two.open());
    auto pick = [&](bool first) { return first ? one.item : two.item; };
    apart(pick(true), pick(false));
    int *(Base::*method)() = &Base::get;
    Derived derived(&x);
    apart((derived.*method)(), &z);
    try {
        throw &z;
    } catch (int *caught) {
        meet(caught, &z);
    }
}

int main() {
    dispatch();
    inheritance();
    casts();
    generic();
}
