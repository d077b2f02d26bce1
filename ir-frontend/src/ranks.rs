//! Where each id lies in the program, as a hint for the solver: definitions before uses, a function's cells together.

use ascribe_framework::{Database, Key};

use crate::{Call, Func, Ir, Kind, Place, Point, Site, Val};

pub(crate) fn rank_keys(ir: &Ir, database: &mut Database) {
    let (mut values, mut entries, mut next) = (vec![0; ir.values.len()], vec![0; ir.functions.len()], 0);
    let mut place = |value: Val| {
        // Leaves room for what comes just before it.
        next += 2;
        values[value.index() as usize] = next;
        next
    };
    let mut blocks = Vec::new();
    for function in ir.functions() {
        entries[function.index() as usize] = place(ir[ir[function].symbol].address);
        ir[function].parameters().for_each(|parameter| _ = place(parameter));
        blocks.extend(ir[function].blocks());
        blocks.sort_unstable_by_key(|&block| ir[block].order);
        blocks.drain(..).flat_map(|block| ir[block].instructions()).for_each(|instruction| _ = place(instruction));
        place(ir[function].returned);
    }

    let of = |value: Val| values[value.index() as usize];
    let at = |place: Place| match place {
        Place::Always => 0,
        Place::Entry(function) => entries[function.index() as usize],
        Place::Block(block) => ir[block].instructions().next().map_or(0, |first| of(first) - 1),
        Place::Edge(edge) => of(ir[ir[edge].from].terminator()),
        Place::After(value) => of(value) + 1,
        Place::Arm(value, _) | Place::Undecided(value) => of(value) - 1,
        Place::Target(call) => of(ir[call].value) - 1,
    };
    let in_facts = |value: Val| match ir[value].kind {
        Kind::Copy(_) => ir.condition(value).map_or(0, |(_, place)| at(place)),
        Kind::Merge(_) => at(Place::Block(ir[value].block)),
        Kind::Passed(call, _) => at(Place::Target(call)),
        Kind::Contents => of(ir.operands(value)[0]) - 1,
        Kind::Part(_) => match ir[ir.operands(value)[0]].kind {
            Kind::Passed(call, _) => at(Place::Target(call)),
            _ => of(ir.operands(value)[0]),
        },
        _ => of(value),
    };
    let of_function =
        |function: Func| ir.functions.get(function.index() as usize).map_or(0, |known| of(known.returned));
    let of_call = |call: Call| ir.calls.get(call.index() as usize).map_or(0, |known| of(known.value));
    let sites = (0..2 * ir.calls.len().max(ir.functions.len()) as u32).map(|index| match Site::from_index(index) {
        Site::Function(function) => of_function(function),
        Site::Call(call) => of_call(call),
    });
    database.rank::<Site>(sites.collect());
    database.rank::<Func>(ir.functions().map(of_function).collect());
    database.rank::<Call>(ir.calls().map(of_call).collect());
    database.rank::<Point>(ir.points.iter().copied().map(at).collect());
    database.rank::<Val>(ir.values().map(in_facts).collect());
}
