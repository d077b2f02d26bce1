//! A dense backward analysis: the values that are still needed before each instruction.
//! Try `cargo run --example live_variables -- examples/counter.ll`.

use ascribe::prelude::*;

rules! {
    struct LiveVariables;
    given ir: Ir;

    /// `(instruction, next)`: control may go from one straight to the other.
    relation step(Val, Val);
    step(i, next) <-- function(f), for b in ir[f].blocks(),
        for (i, next) in ir[b].instructions().zip(ir[b].instructions().skip(1));
    step(ir[from].terminator(), first) <-- control_edge(_, from, to), for first in ir[to].instructions().take(1);

    /// The values that may be used at or after the instruction.
    lattice wanted(Val): BitSet<Val>;
    cover wanted[i] <-- instruction(i, _);

    /// The instruction uses it.
    wanted[i] = variable(ir, x) <-- instruction(i, _), if !matches!(ir[i].kind, Kind::Phi(_)), for &x in ir.operands(i);
    /// A phi uses it, which counts at the end of the block that it comes from.
    wanted[ir[ir[edge].from].terminator()] = variable(ir, x) <--
        instruction(phi, _), if matches!(ir[phi].kind, Kind::Phi(_)), for (x, edge) in ir.incoming(phi);
    /// It is wanted later, and not defined here.
    wanted[i] = later.without(i) <-- step(i, next), later = wanted[next];
}

/// The value as the IR has it, without the copies that conditions make. A constant is no variable.
fn variable(ir: &Ir, operand: Val) -> BitSet<Val> {
    Some(ir.original(operand)).into_iter().filter(|&value| ir.constant(value).is_none()).collect()
}

impl AbstractAttribute for LiveVariables {
    const NAME: &'static str = "live-variables";
    type Shown = wanted;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::open(std::env::args_os().nth(1).ok_or("usage: live_variables INPUT")?)?;
    let analysis = Ascribe::new().with::<LiveVariables>().only([LiveVariables::NAME])?.analyze(&mut module)?;
    let ir = analysis.ir();
    let listing = module.listing(ir)?;
    for (instruction, values) in analysis.cells::<wanted>().iter() {
        let names: Vec<_> = values.iter().map(|value| listing.name(ir, value)).collect();
        println!("{:24} {}", format!("{{{}}}", names.join(", ")), listing.text(instruction).unwrap_or_default().trim());
    }
    Ok(())
}
