//! Input on which LLVM's reader fails, aborts, loops or allocates without bound.

use crate::common::parse;
use crate::session::Session;

const IDENTIFICATION_BLOCK: u64 = 13;
const MODULE_BLOCK: u64 = 8;
const TYPE_BLOCK: u64 = 17;

/// Just enough of LLVM's bitstream format for blocks of plain records. All abbreviation ids are two bits wide.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(mut self, value: u64, width: u32) -> Self {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
        self
    }

    fn variable(self, value: u64, width: u32) -> Self {
        match value >> (width - 1) {
            0 => self.fixed(value, width),
            rest => self.fixed(value, width - 1).fixed(1, 1).variable(rest, width),
        }
    }

    fn aligned(mut self) -> Self {
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self
    }

    fn record(self, code: u64, operands: &[u64]) -> Self {
        let head = self.fixed(3, 2).variable(code, 6).variable(operands.len() as u64, 6);
        operands.iter().fold(head, |bits, &operand| bits.variable(operand, 6))
    }

    fn block(self, id: u64, contents: Self) -> Self {
        let contents = contents.fixed(0, 2).aligned().0;
        let mut bits = self.fixed(1, 2).variable(id, 8).variable(2, 4).aligned().fixed(contents.len() as u64 / 32, 32);
        bits.0.extend(contents);
        bits
    }
}

/// A module that has only a producer, an epoch, and the length of its table of types.
fn bitcode(producer: &str, epoch: u64, types: u64) -> Vec<u8> {
    let producer: Vec<_> = producer.bytes().map(u64::from).collect();
    let identification = Bits::default().record(1, &producer).record(2, &[epoch]);
    let module = Bits::default().record(1, &[2]).block(TYPE_BLOCK, Bits::default().record(1, &[types]));
    let file = Bits::default().block(IDENTIFICATION_BLOCK, identification).block(MODULE_BLOCK, module);
    let bytes = file.0.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit)));
    b"BC\xc0\xde".iter().copied().chain(bytes).collect()
}

#[test]
fn bitcode_from_a_newer_llvm_is_named_as_such() {
    let session = Session::new();
    session.pipe(bitcode("LLVM22.1.0", 0, 0), "opt -S -").prints("ModuleID");
    let refused = session.pipe(bitcode("LLVM99.0.0", 1, 0), "opt -");
    refused.fails(1, "from an LLVM newer than 22");
    refused.fails(1, "Incompatible epoch");
}

#[test]
fn truncated_bitcode_is_refused() {
    let (session, whole) = (Session::new(), parse(include_str!("spoiled.ll")).to_bitcode());
    for length in (4..whole.len() - 8).step_by(97) {
        session
            .pipe(&whole[..length], "opt -")
            .fails(1, "error: <stdin>: cannot read this bitcode, which is truncated");
    }
}

#[test]
fn damaged_bitcode_is_refused_or_still_a_module() {
    let (session, whole) = (Session::new(), parse(include_str!("spoiled.ll")).to_bitcode());
    for position in (4..whole.len()).step_by(23) {
        let mut damaged = whole.clone();
        damaged[position] ^= 1 << (position % 8);
        let outcome = session.pipe(damaged, "opt -S - --threads 1");
        match outcome.status {
            Some(0) => _ = outcome.prints("ModuleID"),
            _ => outcome.fails(1, "error: <stdin>: "),
        }
    }
}

#[test]
fn an_abort_in_the_reader_is_a_message() {
    Session::new().pipe(bitcode("LLVM22.1.0", 0, u64::MAX), "opt -").fails(1, "<stdin>: LLVM cannot read this file");
}

#[test]
fn a_reader_that_allocates_without_bound_is_stopped() {
    Session::new().pipe(bitcode("LLVM22.1.0", 0, 1 << 28), "opt -").fails(1, "MiB of memory");
}

#[test]
fn a_reader_that_loops_is_stopped() {
    let inlined_in_itself = "distinct !DILocation(line: 7, scope: !3, inlinedAt: !5)";
    let source = include_str!("spoiled.ll").replace("!DILocation(line: 7, column: 12, scope: !3)", inlined_in_itself);
    let session = Session::new();
    session.write("loop.ll", source);
    session.shell(r#"ulimit -t 120; exec "$0" opt loop.ll"#).fails(1, "LLVM took more than 5 s");
}
