//! One instruction.

use ascribe_arith::{Flags, Op, Operation};
use ascribe_framework::Key;

use super::body::Blocks;
use super::{Lowering, constant, operation, types};
use crate::llvm::codes::{opcode, ordering, type_kind, value_kind};
use crate::{Access, Change, Conversion, Kind, Ordering, Place, Pooled, Type, Val, llvm};

const MAY_POISON: Kind = Kind::Pure { may_poison: true, may_trap: false };
const EXACT: Kind = Kind::Pure { may_poison: false, may_trap: false };

impl Lowering {
    pub(super) fn instruction(&mut self, value: Val, blocks: &Blocks) {
        let handle = self.handles.get(value).expect("an instruction");
        let (code, ty, start) = (llvm::opcode(handle), self.ir[value].ty, self.ir.operands.len());
        let is_access = matches!(code, opcode::LOAD | opcode::STORE);
        let is_idle = is_access && !self.for_facts && !self.handles.accesses_have_metadata;
        self.attached =
            if is_idle || llvm::has_metadata(handle) == 0 { Default::default() } else { llvm::attachments(handle) };
        self.handles.accesses_have_metadata |=
            is_access && self.attached.iter().any(|(kind, _)| *kind != self.restraints.tbaa);
        match code {
            opcode::PHI => {}
            opcode::BR if llvm::operand_count(handle) == 1 => {}
            opcode::BR | opcode::SWITCH => self.push_operand(llvm::nth(handle, 0)),
            _ => llvm::operands(handle).for_each(|operand| self.push_operand(operand)),
        }
        self.ir.value_mut(value).operands = crate::Span::new(start, self.ir.operands.len());
        let first_type = self.ir.operands(value).first().map(|&first| self.ir[first].ty);
        let kind = match code {
            opcode::RET => Kind::Return,
            opcode::BR => Kind::Branch,
            opcode::SWITCH => self.switch(handle, first_type, blocks),
            opcode::INDIRECT_BR => Kind::IndirectBranch,
            opcode::UNREACHABLE => Kind::Unreachable,
            opcode::RESUME => Kind::Resume,
            opcode::LANDING_PAD => Kind::LandingPad { catches_all: catches_all(handle) },
            opcode::CALL | opcode::INVOKE | opcode::CALL_BR => self.call(value, handle, code),
            opcode::PHI => self.phi(value, handle, blocks),
            opcode::SELECT if first_type == Some(Type::Int(1)) => self.select(value, handle),
            opcode::FREEZE => Kind::Freeze,
            opcode::ICMP if first_type.is_some_and(Type::is_pointer) && llvm::same_sign(handle) == 0 => {
                Kind::ComparePointers(operation::predicate(handle))
            }
            opcode::BIT_CAST if ty.is_pointer() && first_type == Some(ty) => Kind::Identity,
            opcode::GET_ELEMENT_PTR if ty.is_pointer() && self.for_facts => Kind::Offset(self.types.offset(handle)),
            opcode::GET_ELEMENT_PTR if ty.is_pointer() => Kind::Offset(types::any_offset(handle)),
            opcode::ALLOCA => self.alloca(value, handle),
            opcode::LOAD => {
                self.ir.value_mut(value).attributes = self.metadata_attributes(handle, ty);
                let place = self.ir.function_of(value).map(|function| (function, self.ir[value].block));
                let is_watched = place.is_some_and(|place| !self.ir.may_change_function(place.0, Change::ACCESSES));
                let is_followed = self.for_facts && ty.is_scalar() && !is_watched;
                let contents = is_followed.then(|| self.ir.add_value(Kind::Contents, ty, place));
                contents.inspect(|&contents| self.ir.set_operands(contents, [value]));
                Kind::Load(self.access(handle, handle, llvm::ordering(handle)), contents)
            }
            opcode::STORE => Kind::Store(self.access(handle, llvm::nth(handle, 0), llvm::ordering(handle))),
            opcode::ATOMIC_RMW => Kind::Update(self.access(handle, llvm::nth(handle, 1), llvm::ordering(handle))),
            opcode::ATOMIC_CMP_XCHG => {
                let strongest = llvm::success_ordering(handle).max(llvm::failure_ordering(handle));
                Kind::Update(self.access(handle, llvm::nth(handle, 1), strongest))
            }
            opcode::FENCE => Kind::Fence { synchronizes: llvm::is_single_thread(handle) == 0 },
            opcode::EXTRACT_VALUE => self.overflow_part(value, handle).unwrap_or(EXACT),
            opcode::INSERT_VALUE | opcode::PTR_TO_INT | opcode::PTR_TO_ADDR | opcode::INT_TO_PTR => EXACT,
            opcode::SELECT | opcode::GET_ELEMENT_PTR | opcode::ADDR_SPACE_CAST => MAY_POISON,
            opcode::EXTRACT_ELEMENT | opcode::INSERT_ELEMENT | opcode::SHUFFLE_VECTOR => MAY_POISON,
            _ => operation::arithmetic(handle, code)
                .map_or(Kind::Opaque, |(op, flags)| compute(op, flags, first_type, ty)),
        };
        let lowered = self.ir.value_mut(value);
        (lowered.kind, lowered.conversion) = (kind, conversion(code).filter(|_| matches!(kind, Kind::Pure { .. })));
        self.restrain(value, handle, code);
        self.previous = Some((handle, value));
    }

    fn push_operand(&mut self, operand: llvm::Value) {
        if let Some((_, previous)) = self.previous.filter(|&(handle, _)| handle == operand) {
            return self.ir.operands.push(previous);
        }
        let value = match llvm::value_kind(operand) {
            value_kind::BASIC_BLOCK => return,
            kind => self.value_of_kind(operand, kind),
        };
        self.ir.operands.push(value);
    }

    fn phi(&mut self, value: Val, handle: llvm::Value, blocks: &Blocks) -> Kind {
        let first = Pooled(self.ir.edge_lists.len() as u32);
        for position in 0..llvm::incoming_count(handle) {
            let edge = blocks.edge(llvm::incoming_block(handle, position));
            // A block that is not reachable has no edge; what is noted for another is its edge into this block.
            if let Some(edge) = edge {
                self.ir.edge_lists.push(edge);
                self.push_operand(llvm::incoming_value(handle, position));
            }
        }
        self.ir.value_mut(value).operands.end = self.ir.operands.len() as u32;
        self.note_fast_math(value, handle);
        Kind::Phi(first)
    }

    fn select(&mut self, value: Val, handle: llvm::Value) -> Kind {
        let places = [Place::Arm(value, true), Place::Arm(value, false), Place::Undecided(value)];
        self.note_fast_math(value, handle);
        Kind::Select(Pooled(places.map(|place| self.ir.add_point(place))[0].index()))
    }

    fn switch(&mut self, handle: llvm::Value, ty: Option<Type>, blocks: &Blocks) -> Kind {
        let Some(Type::Int(width)) = ty else { return Kind::IndirectBranch };
        let case = |position| {
            let edge = blocks.edge(llvm::successor(handle, position)).expect("noted for each successor");
            (constant::integer(llvm::case_value(handle, position), width), edge)
        };
        let mut cases: Vec<_> = (1..llvm::successor_count(handle)).map(case).collect();
        cases.sort_unstable();
        self.ir.cases.push(cases);
        Kind::Switch(Pooled(self.ir.cases.len() as u32 - 1))
    }

    fn alloca(&mut self, value: Val, handle: llvm::Value) -> Kind {
        let count = self.ir.integer(self.ir.operands(value)[0]).and_then(|count| count.to_u64());
        let size =
            self.types.size(llvm::allocated_type(handle)).zip(count).and_then(|(size, count)| size.checked_mul(count));
        Kind::Alloca { size: size.unwrap_or(0), align: llvm::alignment(handle).trailing_zeros() as u8 }
    }

    fn access(&mut self, handle: llvm::Value, data: llvm::Value, stated: u32) -> Access {
        Access {
            size: self.types.access_size(llvm::type_of(data)),
            align: llvm::alignment(handle).trailing_zeros() as u8,
            volatile: llvm::is_volatile(handle) != 0,
            atomic: stated != ordering::NOT_ATOMIC,
            ordering: match stated {
                ordering::NOT_ATOMIC | ordering::UNORDERED => Ordering::Unordered,
                ordering::MONOTONIC => Ordering::Monotonic,
                _ => Ordering::Synchronizing,
            },
        }
    }

    /// A field of a `with.overflow` intrinsic, as an operation on the intrinsic's operands, which follow the aggregate.
    fn overflow_part(&mut self, value: Val, handle: llvm::Value) -> Option<Kind> {
        let pair = self.ir.operands(value)[0];
        let operation = self.overflow_operation(pair, llvm::path(handle)[0] as usize)?;
        let [left, right] = [0, 1].map(|position| self.ir.operands(pair)[position]);
        self.ir.set_operands(value, [left, right, pair]);
        Some(Kind::Compute(operation))
    }
}

fn conversion(code: u32) -> Option<Conversion> {
    match code {
        opcode::PTR_TO_INT | opcode::PTR_TO_ADDR => Some(Conversion::PointerToInt),
        opcode::INT_TO_PTR => Some(Conversion::IntToPointer),
        opcode::ADDR_SPACE_CAST => Some(Conversion::AddressSpace),
        opcode::INSERT_VALUE => Some(Conversion::Insert),
        opcode::EXTRACT_VALUE => Some(Conversion::Extract),
        _ => None,
    }
}

pub(super) fn compute(op: Op, flags: Flags, input: Option<Type>, output: Type) -> Kind {
    match input.and_then(Type::scalar).zip(output.scalar()) {
        Some((input, output)) => Kind::Compute(Operation { op, flags, input, output }),
        None => Kind::Pure { may_poison: true, may_trap: op.may_trap() },
    }
}

/// A cleanup is passed over when the unwinder looks for a handler, so only a clause that matches everything counts.
fn catches_all(pad: llvm::Value) -> bool {
    let matches_everything = |clause| match llvm::type_kind(llvm::type_of(clause)) {
        type_kind::ARRAY => llvm::array_length(llvm::type_of(clause)) == 0,
        _ => llvm::value_kind(clause) == value_kind::CONSTANT_POINTER_NULL,
    };
    llvm::is_cleanup(pad) == 0 && llvm::operands(pad).any(matches_everything)
}
