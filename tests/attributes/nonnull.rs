//! `nonnull`, forwards from definitions and backwards from uses.

use crate::common::only;
use crate::fires;

#[test]
fn results() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"define [^@]*nonnull",
        "
        @cell = global i8 0
        @optional = extern_weak global i8
        declare nonnull ptr @make()
        declare i1 @more()
        define ptr @yes_callee() {
          %p = call ptr @make()
          ret ptr %p
        }
        define ptr @yes_attribute(ptr nonnull %p) {
          ret ptr %p
        }
        define ptr @yes_dereferenceable(ptr dereferenceable(2) %p) {
          ret ptr %p
        }
        define ptr @yes_metadata(ptr %slot) {
          %p = load ptr, ptr %slot, !nonnull !{}
          ret ptr %p
        }
        define ptr @no_plain_load(ptr %slot) {
          %p = load ptr, ptr %slot
          ret ptr %p
        }
        define ptr @yes_global() {
          ret ptr @cell
        }
        define ptr @yes_fixed_address() {
          ret ptr inttoptr (i64 4096 to ptr)
        }
        define ptr @no_computed_address(i64 %n) {
          %p = inttoptr i64 %n to ptr
          ret ptr %p
        }
        define ptr @no_weak_global() {
          ret ptr @optional
        }
        define ptr @yes_field(ptr %p) {
          %q = getelementptr inbounds i32, ptr %p, i64 3
          ret ptr %q
        }
        define ptr @no_first_field(ptr %p) {
          %q = getelementptr inbounds i32, ptr %p, i64 0
          ret ptr %q
        }
        define ptr @no_any_index(ptr %p, i64 %i) {
          %q = getelementptr inbounds i32, ptr %p, i64 %i
          ret ptr %q
        }
        define ptr @no_wrapping_offset(ptr nonnull %p) {
          %q = getelementptr i32, ptr %p, i64 3
          ret ptr %q
        }
        define ptr @no_null_is_valid(ptr %p) null_pointer_is_valid {
          %q = getelementptr inbounds i32, ptr %p, i64 3
          ret ptr %q
        }
        define ptr @yes_round_a_loop() {
        entry:
          %first = call ptr @make()
          br label %walk
        walk:
          %p = phi ptr [%first, %entry], [%q, %walk]
          %q = getelementptr inbounds i8, ptr %p, i64 0
          %go = call i1 @more()
          br i1 %go, label %walk, label %done
        done:
          ret ptr %q
        }",
    );
}

#[test]
fn recursion_is_optimistic() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"define [^@]*nonnull",
        "
        @cell = global i8 0
        define ptr @yes_even(i1 %c) {
          br i1 %c, label %stop, label %go
        stop:
          ret ptr @cell
        go:
          %p = call ptr @yes_odd(i1 %c)
          ret ptr %p
        }
        define ptr @yes_odd(i1 %c) {
          %ignored = call ptr @no_base(i1 %c)
          %p = call ptr @yes_even(i1 true)
          ret ptr %p
        }
        define ptr @no_base(i1 %c) {
          br i1 %c, label %stop, label %go
        stop:
          ret ptr null
        go:
          %ignored = call ptr @yes_odd(i1 true)
          %p = call ptr @no_step()
          ret ptr %p
        }
        define ptr @no_step() {
          %p = call ptr @no_base(i1 true)
          ret ptr %p
        }",
    );
}

#[test]
fn parameters_learn_from_all_callers() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"@f\(ptr nonnull",
        "
        declare void @use(ptr)
        define internal void @yes_all(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define internal void @no_one_unknown(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define void @no_visible(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define void @caller(ptr nonnull %sure, ptr %unsure) {
          %slot = alloca i8
          call void @yes_all(ptr %slot)
          call void @yes_all(ptr %sure)
          call void @no_one_unknown(ptr %sure)
          call void @no_one_unknown(ptr %unsure)
          call void @no_visible(ptr %sure)
          ret void
        }",
    );
}

#[test]
fn arguments_of_calls() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"@use\(ptr nonnull",
        "
        declare void @use(ptr)
        define void @yes_parameter(ptr nonnull %p) {
          call void @use(ptr %p)
          ret void
        }
        define void @yes_alloca() {
          %p = alloca i8
          call void @use(ptr %p)
          ret void
        }
        define void @no_unknown(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define void @no_undef(ptr nonnull %p, i1 %c) {
          %q = select i1 %c, ptr %p, ptr undef
          call void @use(ptr %q)
          ret void
        }",
    );
}

#[test]
fn uses_that_must_execute() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"@f\(ptr nonnull",
        "
        declare void @needs(ptr noundef nonnull)
        declare void @needs_second(ptr, ptr noundef nonnull)
        declare void @poisons(ptr nonnull)
        declare void @may_exit()
        declare void @comes_back() nounwind willreturn
        declare i32 @personality(...)
        define void @yes_first(ptr %p) {
          call void @needs(ptr %p)
          call void @may_exit()
          ret void
        }
        define void @no_second(ptr %p) {
          call void @may_exit()
          call void @needs(ptr %p)
          ret void
        }
        define void @yes_after_a_safe_call(ptr %p) {
          call void @comes_back()
          call void @needs(ptr %p)
          ret void
        }
        define void @yes_after_a_volatile_load(ptr %p, ptr %port) {
          %status = load volatile i32, ptr %port
          call void @needs(ptr %p)
          ret void
        }
        define void @no_after_a_volatile_store(ptr %p, ptr %port) {
          store volatile i32 1, ptr %port
          call void @needs(ptr %p)
          ret void
        }
        define void @yes_swapped(ptr %p, ptr %q) {
          call void @needs_second(ptr %q, ptr %p)
          ret void
        }
        define void @no_other_position(ptr %p, ptr %q) {
          call void @needs_second(ptr %p, ptr %q)
          ret void
        }
        define void @no_only_poison(ptr %p) {
          call void @poisons(ptr %p)
          ret void
        }
        define void @no_one_path(ptr %p, i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @needs(ptr %p)
          br label %b
        b:
          ret void
        }
        define void @yes_both_paths(ptr %p, i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @needs(ptr %p)
          ret void
        b:
          store i8 0, ptr %p
          ret void
        }
        define void @yes_invoke(ptr %p) personality ptr @personality {
          invoke void @needs(ptr %p) to label %ok unwind label %pad
        ok:
          ret void
        pad:
          %e = landingpad {ptr, i32} cleanup
          ret void
        }",
    );
}

#[test]
fn conditions() {
    fires(
        &only("liveness,potential-values,range,nonnull"),
        r"define [^@]*nonnull",
        "
        declare nonnull ptr @make()
        declare void @llvm.assume(i1)
        define ptr @yes_or_default(ptr %p) {
        entry:
          %has = icmp ne ptr %p, null
          br i1 %has, label %done, label %fresh
        fresh:
          %q = call ptr @make()
          br label %done
        done:
          %r = phi ptr [%p, %entry], [%q, %fresh]
          ret ptr %r
        }
        define ptr @no_wrong_way(ptr %p) {
        entry:
          %has = icmp ne ptr %p, null
          br i1 %has, label %fresh, label %done
        fresh:
          %q = call ptr @make()
          br label %done
        done:
          %r = phi ptr [%p, %entry], [%q, %fresh]
          ret ptr %r
        }
        define ptr @yes_assumed(ptr %p) {
          %has = icmp ne ptr %p, null
          call void @llvm.assume(i1 %has)
          ret ptr %p
        }
        define ptr @yes_index_is_not_zero(ptr %p, i64 %i) {
          %moves = icmp ugt i64 %i, 0
          call void @llvm.assume(i1 %moves)
          %q = getelementptr inbounds i16, ptr %p, i64 %i
          ret ptr %q
        }",
    );
}

#[test]
fn a_guard_reaches_the_callee() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"@f\(ptr nonnull",
        "
        define internal void @no_visit(ptr %node) {
          %end = icmp eq ptr %node, null
          br i1 %end, label %done, label %more
        more:
          call void @yes_descend(ptr %node)
          br label %done
        done:
          ret void
        }
        define internal void @yes_descend(ptr %node) {
          call void @no_visit(ptr %node)
          ret void
        }
        define void @start(ptr %root) {
          call void @no_visit(ptr %root)
          ret void
        }",
    );
}

#[test]
fn null_tests_fold() {
    fires(
        &only("liveness,potential-values,nonnull"),
        r"ret i1 false",
        "
        declare void @needs(ptr noundef nonnull)
        define i1 @yes_attribute(ptr nonnull %p) {
          %r = icmp eq ptr %p, null
          ret i1 %r
        }
        define i1 @yes_after_a_use(ptr %p) {
          call void @needs(ptr %p)
          %r = icmp eq ptr %p, null
          ret i1 %r
        }
        define i1 @no_unknown(ptr %p) {
          %r = icmp eq ptr %p, null
          ret i1 %r
        }",
    );
}
