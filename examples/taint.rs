//! An IFDS analysis that reports where a result of `getenv` may reach `system`, through values, buffers and the heap.
//! Try `cargo run --example taint -- examples/taint.ll`.

use ascribe::analyses::dataflow::{Ifds, Program, Step, Tabulated};
use ascribe::analyses::points_to::{Location, points_to};
use ascribe::prelude::*;

const SOURCES: [&str; 1] = ["getenv"];
const SINKS: [&str; 2] = ["system", "popen"];

/// What carries input: a value, be it a pointer to input, or any part of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Carrier {
    Value(Val),
    Object(Val),
}
use Carrier::*;

rules! {
    struct Taint;
    include Tabulated<tainted>;

    /// What may carry input before the instruction, and the call that it comes from.
    lattice tainted(Val): Powerset<(Carrier, Val)>;
}

fn calls_one_of(ir: &Ir, instruction: Val, names: &[&str]) -> bool {
    matches!(ir[instruction].kind, Kind::Call(call) if ir[call].callee.is_some_and(|f| names.contains(&ir.name(f))))
}

/// What an instruction taints. A call that the library does not describe may fill each buffer that it gets.
fn spread(program: &Program<'_>, i: Val, carrier: Carrier) -> Vec<Carrier> {
    let (ir, operands, effects) = (program.ir, program.operands(i), program.effects(i));
    let objects =
        |p: Val| program.objects(p).iter().filter(|&&o| !Location::within(o).is_immutable(ir)).map(|&o| Object(o));
    let carries = |&x: &Val| carrier == Value(x) || objects(x).any(|object| object == carrier);
    let is_filled = |n| effects.is_empty() || effects.iter().any(|effect| effect.destination() == Some(n));
    let buffers = (0..).zip(&operands).filter(|&(n, _)| is_filled(n)).flat_map(|(_, &p)| objects(p));
    match (ir[i].kind, &operands[..]) {
        (Kind::Store(_), &[x, p]) if carrier == Value(x) => objects(p).collect(),
        (Kind::Call(_), all) if all.iter().any(carries) => buffers.chain([Value(i)]).collect(),
        (Kind::Load(..), [p]) if carries(p) => vec![Value(i)],
        (Kind::Phi(_) | Kind::Store(_), _) => Vec::new(),
        (_, all) => Vec::from_iter(all.iter().any(|&x| carrier == Value(x)).then_some(Value(i))),
    }
}

impl Ifds for tainted {
    type Fact = (Carrier, Val);

    fn flow(program: &Program<'_>, step: Step, fact: Option<&(Carrier, Val)>) -> Vec<(Carrier, Val)> {
        let (carrier, source) = match (fact, step) {
            (Some(&fact), _) => fact,
            (None, Step::Instruction(i)) if calls_one_of(program.ir, i, &SOURCES) => return vec![(Value(i), i)],
            _ => return Vec::new(),
        };
        let stays = if let Value(v) = carrier { program.keeps(step, v) } else { !matches!(step, Step::Bypass(_)) };
        let copies = program.copies(step).into_iter().filter(|&(_, from)| carrier == Value(from));
        let mut images: Vec<_> = copies.map(|(to, _)| Value(to)).chain(stays.then_some(carrier)).collect();
        if let Step::Instruction(i) = step {
            images.extend(spread(program, i, carrier));
        }
        images.into_iter().map(|image| (image, source)).collect()
    }
}

impl AbstractAttribute for Taint {
    const NAME: &'static str = "taint";
    const IS_SPLIT: bool = false;
    type Shown = tainted;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::open(std::env::args_os().nth(1).ok_or("usage: taint INPUT")?)?;
    let analysis = Ascribe::new().with::<Taint>().deep(true).analyze(&mut module)?;
    let (ir, tainted, sets) = (analysis.ir(), analysis.cells::<tainted>(), analysis.cells::<points_to>());
    let listing = module.listing(ir)?;
    let place = |at: Val| {
        listing.location(at).map_or_else(|| listing.function_name(ir, ir[ir[at].block].function), ToString::to_string)
    };
    for sink in ir.calls().filter(|&call| calls_one_of(ir, ir[call].value, &SINKS)) {
        let is_passed = |(Value(v) | Object(v)): Carrier| {
            ir.arguments(sink).iter().any(|&x| ir.original(x) == v || sets[x].names(v))
        };
        let reaching = tainted[ir[sink].value].members().into_iter().flatten().filter(|fact| is_passed(fact.0));
        for source in reaching.map(|fact| fact.1).collect::<BitSet<_>>().iter() {
            println!(
                "{}: `{}` may receive input from {}",
                place(ir[sink].value),
                &listing.name(ir, ir.called(sink))[1..],
                place(source)
            );
        }
    }
    Ok(())
}
