/// `side` is 1 or 5. A range cannot tell that it is never 3.
#[inline(never)]
fn square(side: u32) -> u32 {
    assert!(side != 3, "a side of three");
    side * side
}

fn main() {
    let area = |is_large| square(if is_large { 5 } else { 1 });
    let arguments = std::env::args().count();
    println!("{} {}", area(arguments > 1), area(arguments == 1));
}
