#!/bin/sh
# Prints the comparisons of strategies and settings in docs/performance.md. Run `cargo xtask corpus build` first.
set -eu
corpus=${CORPUS:-target/corpus/22}
built=${CARGO_TARGET_DIR:-target}/release

# totals HEADING PROGRAM MODULE FLAGS...
totals() {
    heading=$1 program=$2 module=$3
    shift 3
    table=$("$built/$program" compare "$corpus/$module.whole.bc" --runs "${RUNS:-3}" "$@")
    printf '\n%s\n' "$heading"
    printf '%s\n' "$table" | sed '1,/, in total$/d'
}

cargo build --release --bin ascribe --example octagons
totals "Strategies, on SQLite" ascribe sqlite
totals "Strategies, on Lua's points-to" ascribe lua --only points-to
totals "Strategies, on zlib's octagons with classic widening" examples/octagons zlib --only octagons --classic-widening 1
totals "Widening and narrowing, on SQLite" ascribe sqlite \
    --settings default,narrowing=2,classic-widening=0,classic-widening=3,classic-widening=3+narrowing=2
totals "Context policies, on zlib" ascribe zlib --deep --settings \
    contexts=none,contexts=allocation-wrappers,contexts=constant-arguments,contexts=call-strings:1,contexts=call-strings:2,contexts=adaptive
cargo bench -p ascribe-framework --bench plain_rules | grep 'of ascent'
