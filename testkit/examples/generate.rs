//! Prints a generated module: `generate SEED`, `generate FIRST..END` for a batch, or `generate SHAPE SIZE`.

use ascribe_testkit::{Shape, random_batch, random_program};

fn generate(arguments: &[String]) -> Option<String> {
    match arguments {
        [seeds] => match seeds.split_once("..") {
            Some((first, end)) => Some(random_batch(&Vec::from_iter(first.parse().ok()?..end.parse().ok()?))),
            None => Some(random_program(seeds.parse().ok()?)),
        },
        [name, size] => Some(Shape::ALL.into_iter().find(|shape| shape.name() == name)?.generate(size.parse().ok()?)),
        _ => None,
    }
}

fn main() -> Result<(), String> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let shapes = Shape::ALL.map(Shape::name).join("|");
    print!("{}", generate(&arguments).ok_or(format!("usage: generate SEED | FIRST..END | {shapes} SIZE"))?);
    Ok(())
}
