//! The examples of the first release, unchanged. That they build is the test: programs like them must keep working.

#![allow(dead_code, deprecated, reason = "each has a `main` of its own, and may use what has been deprecated since")]

mod congruence;
mod live_variables;
mod strategy;
mod taint;
mod widening;
