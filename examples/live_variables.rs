//! A dense backward analysis: the values that are still needed before each instruction.
//! Try `cargo run --example live_variables -- examples/counter.ll`.

use ascribe::analyses::dataflow::{Backward, Dense};
use ascribe::prelude::*;

rules! {
    struct LiveVariables;
    include Backward<wanted>;

    /// The values that may be used at or after the instruction.
    lattice wanted(Val): BitSet<Val>;
}

impl Dense for wanted {
    fn transfer(ir: &Ir, instruction: Val, later: &BitSet<Val>) -> BitSet<Val> {
        // The originals, without the copies that conditions make. A constant is no variable.
        let used = uses(ir, instruction).into_iter().map(|operand| ir.original(operand));
        later.without(instruction).joined(&used.filter(|&value| ir.constant(value).is_none()).collect())
    }

    fn boundary(_: &Ir, _: Func) -> BitSet<Val> {
        BitSet::bottom()
    }
}

/// A phi uses its input at the end of the block that this comes from.
fn uses(ir: &Ir, instruction: Val) -> Vec<Val> {
    let (block, is_phi) = (&ir[ir[instruction].block], |value: &Val| matches!(ir[*value].kind, Kind::Phi(_)));
    let mut used = if is_phi(&instruction) { Vec::new() } else { ir.operands(instruction).to_vec() };
    for edge in block.edges().filter(|_| instruction == block.terminator()) {
        let inputs = ir[ir[edge].to].instructions().take_while(is_phi).flat_map(|phi| ir.incoming(phi));
        used.extend(inputs.filter(|&(_, way_in)| way_in == edge).map(|(input, _)| input));
    }
    used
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
    let cells = analysis.cells::<wanted>();
    for &(instruction, _) in analysis.rows::<instruction>() {
        let names: Vec<_> = cells[instruction].iter().map(|value| listing.name(ir, value)).collect();
        println!("{:24} {}", format!("{{{}}}", names.join(", ")), listing.text(instruction).unwrap_or_default().trim());
    }
    Ok(())
}
