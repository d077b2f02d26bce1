//! An IFDS checker for each access to, and second free of, a block that may have been freed.
//! Try `cargo run --example use_after_free -- check --deep examples/use_after_free.ll`.

use ascribe::analyses::dataflow::{Holder, Ifds, Program, Step, Tabulated};
use ascribe::analyses::points_to::{Effect, Locations, points_to};
use ascribe::analyses::split::InEveryContext;
use ascribe::prelude::*;

/// A name for a block, and the call that freed it.
type Freed = (Holder, Val);

rules! {
    struct UseAfterFree;
    given ir: Ir;
    include Tabulated<freed>;
    include InEveryContext<after>;

    /// `(instruction, pointer)`.
    bag touches(Val, Val);
    /// The blocks that may have been freed before the instruction.
    lattice freed(Val): Powerset<Freed>;
    /// The calls that may have freed what the instruction touches.
    lattice after(Val): BitSet<Val>;

    touches(i, p) <-- memory_access(i, _, p, _, _, _);
    touches(ir[c].value, p) <--
        direct_call(c, f, _), if !ir[f].has_body(), for &p in ir.arguments(c), if ir[p].ty.is_pointer();
    /// It touches a block that has been freed.
    after[i] := frees_behind(ir, p, locations, blocks) <-- touches(i, p), blocks = freed[i], locations = points_to[p];
}

/// By their ids in the module, which all calling contexts share.
fn frees_behind(ir: &Ir, pointer: Val, locations: &Locations, blocks: &Powerset<Freed>) -> BitSet<Val> {
    let Some(blocks) = blocks.members() else { return BitSet::top() };
    blocks.iter().filter(|(name, _)| name.is_behind(ir, pointer, locations)).map(|&(_, by)| ir.origin(by)).collect()
}

fn freed_argument(program: &Program<'_>, call: Val) -> Option<u32> {
    program.effects(call).into_iter().find_map(|effect| if let Effect::Frees(at) = effect { Some(at) } else { None })
}

impl Ifds for freed {
    type Fact = Freed;

    fn flow(program: &Program<'_>, step: Step, fact: Option<&Freed>) -> Vec<Freed> {
        let (names, by) = match (fact, step) {
            // A `realloc` that fails frees nothing.
            (Some(&(_, by)), _) if program.shows_null(step, by) => return Vec::new(),
            (Some(&(name, by)), _) => (name.after(program, step), by),
            (None, Step::Instruction(call)) if let Some(position) = freed_argument(program, call) => {
                (Holder::all_of(program, program.operands(call)[position as usize]), call)
            }
            _ => return Vec::new(),
        };
        names.into_iter().map(|name| (name, by)).collect()
    }
}

impl AbstractAttribute for UseAfterFree {
    const NAME: &'static str = "use-after-free";
    type Shown = after;

    fn findings(facts: &Facts, findings: &mut Findings) {
        for (access, frees) in facts.cells::<after>().iter().filter(|(_, frees)| !frees.is_bottom()) {
            let finding = findings.warn(access, "this block may have been freed");
            frees.iter().for_each(|free| _ = finding.step(free, "it is freed here"));
        }
    }
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with::<UseAfterFree>().main()
}
