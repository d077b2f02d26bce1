//! Prints a range with as few components as describe it.

use std::fmt;

use ascribe_framework::Lattice;
use num_bigint::BigInt;

use super::Range;
use super::bounds::Bounds;
use crate::word::{IntType, Word};

/// `any`, `none`, a constant, or some of `[-3, 12]` (signed), `u[1, 255]` (unsigned) and `bits *1?00` (the low bits).
impl fmt::Debug for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(width) = self.width() else {
            return f.write_str(if self.is_top() { "any" } else { "none" });
        };
        if let Some(constant) = self.as_constant() {
            return write!(f, "{constant}");
        }
        let ty = IntType::<BigInt>::new(width);
        let (shown, full) = (essentials(&ty, &self.bounds(&ty)), Bounds::full(&ty));
        let mut parts = Vec::new();
        if shown.signed != full.signed {
            parts.push(format!("[{}, {}]", &shown.signed.lo - &ty.sign, &shown.signed.hi - &ty.sign));
        }
        if shown.unsigned != full.unsigned {
            parts.push(format!("u[{}, {}]", shown.unsigned.lo, shown.unsigned.hi));
        }
        if shown.bits != full.bits {
            let digit = |index| match (shown.bits.zeros.bit(index), shown.bits.ones.bit(index)) {
                (true, _) => '0',
                (_, true) => '1',
                _ => '?',
            };
            parts.push(format!("bits *{}", (0..shown.bits.known().bits()).rev().map(digit).collect::<String>()));
        }
        f.write_str(&parts.join(" "))
    }
}

/// Drops from tight `bounds` what the rest implies, the least readable parts first.
fn essentials<W: Word>(ty: &IntType<W>, bounds: &Bounds<W>) -> Bounds<W> {
    let full = Bounds::full(ty);
    let mut shown = bounds.clone();
    if let Some(implied) = (Bounds { bits: full.bits, ..bounds.clone() }).tightened(ty) {
        shown.bits = bounds.bits.keep_low(bounds.bits.known().without(&implied.bits.known()).bit_length());
    }
    let suffices = |candidate: &Bounds<W>| candidate.tightened(ty).as_ref() == Some(bounds);
    let shown = Some(Bounds { unsigned: full.unsigned, ..shown.clone() }).filter(suffices).unwrap_or(shown);
    Some(Bounds { signed: full.signed, ..shown.clone() }).filter(suffices).unwrap_or(shown)
}
