//! Builds a module with inkwell, lets Ascribe query and rewrite it in place, and goes on using it.
//! `cargo run` here needs LLVM 22's development files.

use std::error::Error;

use ascribe::prelude::{Ascribe, Module, Position, values};
use inkwell::IntPredicate;
use inkwell::context::Context;

fn main() -> Result<(), Box<dyn Error>> {
    let context = Context::create();
    let (mut host, builder) = (context.create_module("host"), context.create_builder());
    let (flag, int) = (context.bool_type(), context.i32_type());

    let size = host.add_function("size", int.fn_type(&[flag.into()], false), None);
    builder.position_at_end(context.append_basic_block(size, "entry"));
    let large = size.get_first_param().ok_or("no parameter")?.into_int_value();
    let chosen = builder.build_select(large, int.const_int(3, false), int.const_int(1, false), "chosen")?;
    builder.build_return(Some(&chosen))?;

    let is_two = host.add_function("is_two", flag.fn_type(&[flag.into()], false), None);
    builder.position_at_end(context.append_basic_block(is_two, "entry"));
    let call = builder.build_call(size, &[is_two.get_first_param().ok_or("no parameter")?.into()], "size")?;
    let result = call.try_as_basic_value().unwrap_basic().into_int_value();
    builder.build_return(Some(&builder.build_int_compare(
        IntPredicate::EQ,
        result,
        int.const_int(2, false),
        "two",
    )?))?;

    let (ascribe, mut borrowed) = (Ascribe::new(), Module::from_inkwell(&mut host)?);
    let analysis = ascribe.analyze(&mut borrowed)?;
    let returned = Position::Returned(analysis.ir().function_named("size").ok_or("no @size")?);
    println!("; @size returns {:?}", analysis.at::<values>(returned).ok_or("no cell")?);
    ascribe.optimize(&mut borrowed)?;
    drop(borrowed);

    host.verify()?;
    print!("{}", host.to_string());
    Ok(())
}
