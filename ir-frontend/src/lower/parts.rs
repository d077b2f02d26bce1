//! Splits small first-class aggregates into their scalars. See [`Ir::parts`].

use ascribe_arith::{Flags, Operation};
use ascribe_framework::Key;
use hashbrown::HashSet;

use super::Lowering;
use super::operation::Builtin;
use crate::llvm::codes::{opcode, type_kind};
use crate::{Constant, Conversion, Ir, Kind, Leaf, Part, Type, Val, llvm};

impl Lowering {
    /// Runs after the split by conditions, so that what an `insertvalue` takes is the copy in scope.
    pub(super) fn split_aggregates(&mut self) {
        let (mut seen, mut aggregates, mut extractions) = (HashSet::new(), Vec::new(), Vec::new());
        for value in self.ir.values() {
            let ty = self.ir[value].ty;
            extractions.extend((self.ir.conversion(value) == Some(Conversion::Extract)).then_some(value));
            if matches!(ty, Type::Other(_)) && self.ir[value].kind != Kind::Unreached {
                if seen.insert(ty) {
                    self.lay_out(value);
                }
                aggregates.extend((!self.ir.layout(ty).is_empty()).then_some(value));
            }
        }
        for &aggregate in &aggregates {
            if !self.only_feeds_overflow_fields(aggregate) {
                self.split(aggregate);
            }
        }
        extractions.into_iter().for_each(|value| self.note_extraction(value));
    }

    /// Records the layout of a value's type, if that is a small aggregate of a fixed size.
    fn lay_out(&mut self, value: Val) {
        let ty = match (self.handles.get(self.ir.original(value)), self.ir.function_of(value)) {
            (Some(handle), _) => llvm::type_of(handle),
            (None, Some(function)) => llvm::return_type(llvm::value_type(self.handles.function(function))),
            (None, None) => return,
        };
        if member_count(ty).is_none() || self.types.access_size(ty) == 0 {
            return;
        }
        let (mut leaves, mut pending, mut members) = (Vec::new(), vec![(ty, Vec::new(), 0)], 0);
        while let Some((ty, path, offset)) = pending.pop() {
            let Some(count) = member_count(ty) else {
                let size = self.types.access_size(ty);
                leaves.push(Leaf { path, ty: self.types.lower(ty), offset: offset as u32, size });
                continue;
            };
            members = count.saturating_add(members);
            if members > Ir::MAX_MEMBERS as u64 {
                return;
            }
            for index in (0..count as u32).rev() {
                let (member, distance) = self.member(ty, index);
                pending.push((member, [&path[..], &[index]].concat(), offset + distance));
            }
        }
        self.ir.layouts.insert(self.ir[value].ty, leaves.into());
    }

    /// The type and the offset of a member of a struct or an array.
    fn member(&mut self, aggregate: llvm::Type, index: u32) -> (llvm::Type, u64) {
        if llvm::type_kind(aggregate) == type_kind::STRUCT {
            return (llvm::field_type(aggregate, index), self.types.field_offset(aggregate, index));
        }
        let element = llvm::element_type(aggregate);
        (element, self.types.size(element).unwrap_or(0) * u64::from(index))
    }

    /// Whether it is a `with.overflow` intrinsic whose fields are all lowered as arithmetic already.
    fn only_feeds_overflow_fields(&self, pair: Val) -> bool {
        let is_extraction = |user| llvm::opcode(user) == opcode::EXTRACT_VALUE;
        self.overflow_operation(pair, 0).is_some()
            && self.handles.get(pair).is_some_and(|handle| llvm::users(handle).all(is_extraction))
    }

    /// Gives an aggregate its parts. A chain of insertions can be as long as the function, so this does not recurse.
    fn split(&mut self, aggregate: Val) {
        let mut pending = vec![aggregate];
        while let Some(&value) = pending.last() {
            if self.ir.parts.contains_key(&value) {
                pending.pop();
                continue;
            }
            let inputs = if self.regrouping(value).is_some() { self.ir.operands(value) } else { &[] };
            let is_waiting = |&&input: &&Val| self.is_small(input) && !self.ir.parts.contains_key(&input);
            if let Some(&input) = inputs.iter().find(is_waiting) {
                pending.push(input);
                continue;
            }
            let parts = self.regrouped(value).unwrap_or_else(|| self.fresh_parts(value));
            self.ir.parts.insert(value, parts.into());
        }
    }

    fn note_extraction(&mut self, value: Val) {
        if matches!(self.ir[value].kind, Kind::Pure { .. })
            && !self.is_small(value)
            && let Some((opcode::EXTRACT_VALUE, path)) = self.regrouping(value)
            && let aggregate = self.ir.operands(value)[0]
            && let Some(index) = self.ir.layout(self.ir[aggregate].ty).iter().position(|leaf| leaf.path == path)
            && let Some(&part) = self.ir.parts(aggregate).get(index)
        {
            self.ir.parts.insert(value, [part].into());
        }
    }

    fn is_small(&self, value: Val) -> bool {
        !self.ir.layout(self.ir[value].ty).is_empty()
    }

    /// The opcode and the indices of an `insertvalue` or an `extractvalue`.
    fn regrouping(&self, value: Val) -> Option<(u32, Vec<u32>)> {
        let handle = self.handles.get(value).filter(|_| matches!(self.ir[value].kind, Kind::Pure { .. }))?;
        let code = llvm::opcode(handle);
        matches!(code, opcode::INSERT_VALUE | opcode::EXTRACT_VALUE).then(|| (code, llvm::path(handle)))
    }

    /// The parts of an aggregate that is made of known values.
    fn regrouped(&mut self, value: Val) -> Option<Vec<Val>> {
        if self.ir.constant(value).is_some() {
            return Some(self.constant_parts(value));
        }
        let (ir, (code, path)) = (&self.ir, self.regrouping(value)?);
        let aggregate = Some(ir.operands(value)[0]).filter(|&aggregate| self.is_small(aggregate))?;
        let leaves = ir.layout(ir[aggregate].ty).iter().zip(ir.parts(aggregate));
        if code == opcode::EXTRACT_VALUE {
            return Some(leaves.filter(|(leaf, _)| leaf.path.starts_with(&path)).map(|(_, &part)| part).collect());
        }
        let inserted = &ir.operands(value)[1..];
        let mut new = if self.is_small(inserted[0]) { ir.parts(inserted[0]) } else { inserted }.iter();
        leaves
            .map(|(leaf, &old)| match leaf.path.starts_with(&path) {
                true => new.next().copied().filter(|&part| ir[part].ty == leaf.ty),
                false => Some(old),
            })
            .collect()
    }

    fn constant_parts(&mut self, constant: Val) -> Vec<Val> {
        let (handle, leaves) = (self.handles.get(constant), self.ir.layout(self.ir[constant].ty).to_vec());
        let part = |leaf: Leaf| {
            let found = leaf.path.iter().fold(handle, |outer, &index| llvm::aggregate_element(outer?, index));
            match found {
                Some(element) => self.value(element),
                None => self.ir.add_constant(Constant::Unknown, leaf.ty),
            }
        };
        leaves.into_iter().map(part).collect()
    }

    /// An aggregate's attributes, `noundef` and `nofpclass`, speak of each leaf.
    fn fresh_parts(&mut self, aggregate: Val) -> Vec<Val> {
        let whole = self.ir[aggregate].clone();
        let count = self.ir.layout(whole.ty).len();
        let closes_cycles = matches!(whole.kind, Kind::Phi(_) | Kind::Argument(_) | Kind::Returned);
        let part = |index: usize| {
            let (ty, operation) = (self.ir.layout(whole.ty)[index].ty, self.overflow_operation(aggregate, index));
            let kind = Kind::Part(Part { index: index as u8, closes_cycles, operation });
            let part =
                self.ir.add_value(kind, ty, self.ir.function_of(aggregate).map(|function| (function, whole.block)));
            self.ir.set_operands(part, [aggregate]);
            let lowered = self.ir.value_mut(part);
            (lowered.at, lowered.attributes) = (whole.at, whole.attributes);
            part
        };
        (0..count).map(part).collect()
    }

    /// What a field of a `with.overflow` intrinsic computes from the intrinsic's operands.
    pub(super) fn overflow_operation(&self, pair: Val, field: usize) -> Option<Operation> {
        let (Kind::Pure { .. }, &[left, _, callee]) = (self.ir[pair].kind, self.ir.operands(pair)) else { return None };
        let &Constant::Address(symbol, ..) = self.ir.constant(callee)? else { return None };
        let Builtin::WithOverflow(plain, test) = (*self.builtins.get(symbol.index() as usize)?)? else { return None };
        let input = self.ir[left].ty.scalar()?;
        let (op, output) = if field == 0 { (plain, input) } else { (test, ascribe_arith::Scalar::Int(1)) };
        Some(Operation { op, flags: Flags::empty(), input, output })
    }
}

fn member_count(ty: llvm::Type) -> Option<u64> {
    match llvm::type_kind(ty) {
        type_kind::STRUCT => Some(llvm::field_count(ty).into()),
        type_kind::ARRAY => Some(llvm::array_length(ty)),
        _ => None,
    }
}
