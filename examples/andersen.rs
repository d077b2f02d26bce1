//! Andersen's analysis with offsets and a call graph, as an ordinary `ascent!` program that is a stage of the rules.
//! Try `cargo run --example andersen -- examples/andersen.ll`.
//!
//! It takes a module in which no pointer becomes an integer or reaches other code. There, `points-to` finds the same,
//! which a test holds it to.

use ascribe::ir::Constant;
use ascribe::prelude::*;

ascent::ascent! {
    struct Inclusion;
    relation address(Val, Val, i64);
    relation moved(Val, Val, i64);
    relation load(Val, Val);
    relation store(Val, Val);
    relation argument(Val, usize, Val);
    relation result(Val, Val);
    relation parameter(Val, usize, Val);
    relation returned(Val, Val);
    relation points_to(Val, Val, i64);
    relation holds(Val, i64, Val, i64);

    points_to(p, object, at) <-- address(p, object, at);
    points_to(p, object, at + by) <-- moved(p, q, by), points_to(q, object, at);
    holds(cell, field, object, at) <-- store(p, x), points_to(p, cell, field), points_to(x, object, at);
    points_to(v, object, at) <-- load(v, p), points_to(p, cell, field), holds(cell, field, object, at);
    moved(p, x, 0) <-- argument(called, position, x), points_to(called, f, 0), parameter(f, position, p);
    moved(v, r, 0) <-- result(called, v), points_to(called, f, 0), returned(f, r);
}

rules! {
    /// The attribute.
    pub struct Andersen;
    given ir: Ir;

    /// `(pointer, object, offset)`.
    pub relation found(Val, Val, i64);
    /// The objects that a pointer may point into.
    pub lattice objects(Val): BitSet<Val>;

    stage Inclusion {
        address(v, v, 0) <-- alloca(v);
        address(v, ir[symbol].address, at as i64) <--
        constant(v), if let Some(&Constant::Address(symbol, at, _)) = ir.constant(v);
        moved(to, from, 0) <-- ssa_flow(to, from, _);
        moved(v, base, by) <-- offset(v, base, step), if let Some(by) = step.fixed();
        load(v, p) <-- memory_access(v, _, p, _, _, _), if ir[v].ty.is_pointer();
        store(p, ir.operands(v)[0]) <-- memory_access(v, _, p, _, _, _), if matches!(ir[v].kind, Kind::Store(_));
        argument(ir.called(c), position, x) <-- call(c, _, _), for (position, &x) in ir.arguments(c).iter().enumerate();
        result(ir.called(c), ir[c].value) <-- call(c, _, _);
        parameter(ir[ir[f].symbol].address, position as usize, p) <-- parameter(f, position, p);
        returned(ir[ir[f].symbol].address, ir[f].returned) <-- function(f);
    } gives points_to as found;

    /// It may point there.
    objects[p] := BitSet::from_iter([object]) <-- found(p, object, _);
}

impl AbstractAttribute for Andersen {
    const NAME: &'static str = "andersen";
    type Shown = objects;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::open(std::env::args_os().nth(1).ok_or("usage: andersen INPUT")?)?;
    let analysis = Ascribe::new().with::<Andersen>().only([Andersen::NAME])?.analyze(&mut module)?;
    let (ir, mut rows) = (analysis.ir(), analysis.rows::<found>().to_vec());
    let listing = module.listing(ir)?;
    rows.sort_unstable();
    for (pointer, object, at) in rows.into_iter().filter(|row| matches!(ir[row.0].kind, Kind::Load(..) | Kind::Call(_)))
    {
        println!("{} -> {}+{at}", listing.full_name(ir, pointer), listing.full_name(ir, object));
    }
    Ok(())
}
