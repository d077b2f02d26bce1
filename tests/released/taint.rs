//! Reports where a result of `getenv` may reach `system`. Try `cargo run --example taint -- examples/taint.ll`.
//!
//! Taint follows operands, calls, returns, and variables whose accesses are all visible. It does not follow other
//! memory, such as a buffer that `strcpy` fills.

use ascribe::prelude::*;

const SOURCES: [&str; 1] = ["getenv"];
const SINKS: [&str; 2] = ["system", "popen"];

rules! {
    struct Taint;
    given ir: Ir;

    /// The calls of sources that the value may come from.
    lattice origins(Val): BitSet<Call>;
    cover origins[v] <-- for v in ir.values();

    /// A source returns it.
    origins[ir[c].value] = BitSet::from_iter([c]) <-- target(c, f, at), if SOURCES.contains(&ir.name(f)), live[at];
    /// It flows here through a phi, a return or a variable.
    origins[to] = set <-- flow(to, from, at), live[at], set = origins[from];
    /// A call passes it.
    origins[p] = set <-- target(c, f, at), if ir[f].has_body(),
        for (p, &x) in ir[f].parameters().zip(ir.arguments(c)), live[at], set = origins[x];
    /// It is computed from, or loaded through, a tainted operand.
    origins[v] = set <-- instruction(v, at), if follows_operands(ir, v), for &x in ir.operands(v),
        live[at], set = origins[x];
}

/// Where `flow` knows better, it is left to that.
fn follows_operands(ir: &Ir, instruction: Val) -> bool {
    match ir[instruction].kind {
        Kind::Phi(_) | Kind::Select(_) => false,
        Kind::Call(call) => ir[call].callee.is_none_or(|callee| !ir[callee].exact),
        _ => true,
    }
}

impl AbstractAttribute for Taint {
    const NAME: &'static str = "taint";
    type Shown = origins;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::open(std::env::args_os().nth(1).ok_or("usage: taint INPUT")?)?;
    let analysis = Ascribe::new().with::<Taint>().analyze(&mut module)?;
    let (ir, origins) = (analysis.ir(), analysis.cells::<origins>());
    let listing = module.listing(ir)?;
    let place = |call: Call| match listing.location(ir[call].value) {
        Some(location) => location.to_string(),
        None => listing.function_name(ir, ir[call].caller),
    };
    for &(sink, callee, at) in analysis.rows::<target>() {
        if SINKS.contains(&ir.name(callee)) && analysis.is_live(at) {
            let reaching = ir.arguments(sink).iter().fold(BitSet::bottom(), |all, &x| all.joined(&origins[x]));
            for source in reaching.iter() {
                println!("{}: `{}` may receive input from {}", place(sink), ir.name(callee), place(source));
            }
        }
    }
    Ok(())
}
