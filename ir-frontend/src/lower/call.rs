//! Calls, and the intrinsics that are lowered as something else.

use ascribe_arith::{Flags, FloatClasses};
use ascribe_framework::Key;

use super::operation::{self, Builtin};
use super::{Lowering, instruction};
use crate::llvm::codes::{attribute_index, opcode, tail_kind, value_kind};
use crate::restraints::tables::{CALL_KEYWORDS, PLAIN_BUNDLES, guarantees_tail_calls, has_name};
use crate::{
    Assumption, Call, CallSite, Change, Constant, Func, FunctionFlags, Ir, Kind, Memory, Place, Val, ValueAttributes,
    ValueFlags, llvm,
};

/// The attributes that say how an argument is passed. A call that has one without its callee keeps its shape.
const OF_THE_ABI: ValueFlags =
    ValueFlags::ABI_MEMORY.union(ValueFlags::POINTS_TO_TYPE).union(ValueFlags::SWIFT_ERROR).union(ValueFlags::RESERVED);

impl Lowering {
    pub(super) fn call(&mut self, value: Val, handle: llvm::Value, code: u32) -> Kind {
        let called = *self.ir.operands(value).last().expect("a call has a callee");
        let named = self.named_function(called);
        let builtin = named.and_then(|callee| self.builtins[callee.index() as usize]);
        let special = builtin.filter(|_| code == opcode::CALL).and_then(|builtin| self.builtin(value, handle, builtin));
        special.unwrap_or_else(|| Kind::Call(self.call_site(value, handle, code, named)))
    }

    pub(super) fn named_function(&self, called: Val) -> Option<Func> {
        match self.ir.constant(called) {
            Some(&Constant::Address(symbol, 0, _)) => self.ir[symbol].function,
            _ => None,
        }
    }

    /// Whether an intrinsic that accesses memory has a flag set, which for all that we know of means `volatile`.
    fn is_volatile(&self, value: Val, named: Func) -> bool {
        let is_set = |&flag: &Val| self.ir.integer(flag).is_some_and(|flag| flag.width() == 1 && flag.is_one());
        self.ir[named].intrinsic.is_some()
            && self.ir[named].declared.memory.intersects(Memory::ARGUMENT)
            && self.ir.operands(value).iter().any(is_set)
    }

    /// A callee's attributes as they hold in the caller, where being dereferenceable may mean not being null.
    fn inherited(&mut self, caller: Func, stated: Val) -> u32 {
        let pooled = self.ir[stated].attributes;
        let is_valid_there = self.ir.function_of(stated).is_some_and(|callee| !self.ir.null_is_invalid(stated, callee));
        if !is_valid_there || !self.ir.null_is_invalid(stated, caller) || self.ir.declared(stated).dereferenceable == 0
        {
            return pooled;
        }
        let mut weaker = self.ir.declared(stated).clone();
        weaker.dereferenceable_or_null = std::mem::take(&mut weaker.dereferenceable);
        self.ir.attributes.push(weaker);
        self.ir.attributes.len() as u32 - 1
    }

    fn builtin(&mut self, value: Val, handle: llvm::Value, builtin: Builtin) -> Option<Kind> {
        let operands = self.ir.operands(value);
        let (kind, kept) = match builtin {
            Builtin::Call(_) => return None,
            Builtin::Assume => (Kind::Assume(self.assumption(value, handle)), operands.len() - 1),
            _ if llvm::bundle_count(handle) > 0 || llvm::tail_kind(handle) == tail_kind::MUST_TAIL => return None,
            Builtin::Compute(op, flag) => {
                let is_set = !flag.is_empty() && self.ir.integer(operands[1]).is_some_and(|set| !set.is_zero());
                let flags = operation::float_flags(handle) | if is_set { flag } else { Flags::empty() };
                (instruction::compute(op, flags, Some(self.ir[operands[0]].ty), self.ir[value].ty), op.arity())
            }
            Builtin::WithOverflow(..) => (Kind::Pure { may_poison: false, may_trap: false }, operands.len()),
            Builtin::Identity => (Kind::Identity, 1),
            Builtin::Lifetime { starts } => (Kind::Lifetime { starts }, 1),
        };
        // Attributes on the call can make poison too, which the result's stand for.
        let mut attributes = self.value_attributes(handle, attribute_index::RETURN);
        let on_metadata = self.metadata_attributes(handle, self.ir[value].ty);
        attributes = self.both_attributes(attributes, on_metadata);
        let restricted = |lowering: &mut Self, index| {
            let pooled = lowering.value_attributes(handle, index);
            lowering.ir.attributes[pooled as usize].may_poison()
        };
        if self.ir[value].ty.is_data() && (1..=llvm::argument_count(handle)).any(|index| restricted(self, index)) {
            return None;
        }
        let lowered = self.ir.value_mut(value);
        (lowered.attributes, lowered.operands.end) = (attributes, lowered.operands.start + kept as u32);
        Some(kind)
    }

    fn assumption(&self, value: Val, handle: llvm::Value) -> Option<Assumption> {
        let (tag, count) = bundles(handle).next()?;
        let operands = self.ir.operands(value);
        match (&tag[..], count) {
            _ if !self.ir[operands[1]].ty.is_pointer() => None,
            (b"nonnull", 1) => Some(Assumption::NonNull),
            (b"align", 2) => {
                let align = self.ir.integer(operands[2])?.to_u64().filter(|align| align.is_power_of_two())?;
                Some(Assumption::Aligned(align.trailing_zeros().min(32) as u8))
            }
            _ => None,
        }
    }

    fn call_site(&mut self, value: Val, handle: llvm::Value, code: u32, named: Option<Func>) -> Call {
        let call = Call::from_index(self.ir.calls.len() as u32);
        let signature = self.types.signature(llvm::called_type(handle), llvm::call_convention(handle));
        let caller = self.ir[self.ir[value].block].function;
        let is_volatile = named.is_some_and(|named| self.is_volatile(value, named));
        let opaque = code == opcode::CALL_BR
            || is_volatile
            || llvm::value_kind(llvm::called_value(handle)) == value_kind::INLINE_ASM
            || bundles(handle).any(|(tag, _)| !has_name(PLAIN_BUNDLES, &tag));
        let callee = named.filter(|&callee| !opaque && self.ir[callee].signature == signature);

        let mut declared = self.attributes.function(handle);
        if let Some(named) = named {
            // What restrains the optimiser holds however the function is called.
            declared.flags |=
                self.ir[named].declared.flags & if callee.is_some() { FunctionFlags::all() } else { CALL_KEYWORDS };
            if is_volatile {
                // The intrinsic's attributes describe its plain form. This one may wait, or never come back.
                let kept = FunctionFlags::NOUNWIND | FunctionFlags::NOFREE | FunctionFlags::NOCALLBACK;
                declared.flags = declared.flags & CALL_KEYWORDS | self.ir[named].declared.flags & kept;
                declared.memory = self.ir[named].declared.memory | Memory::ARGUMENT | Memory::INACCESSIBLE;
            }
        }
        let mut result = self.value_attributes(handle, attribute_index::RETURN);
        let on_metadata = self.metadata_attributes(handle, self.ir[value].ty);
        result = self.both_attributes(result, on_metadata);
        if let Some(callee) = callee {
            declared.memory &= self.ir[callee].declared.memory;
            let inherited = self.inherited(caller, self.ir[callee].returned);
            result = self.both_attributes(result, inherited);
        }
        self.ir.value_mut(value).attributes = result;
        let arguments = (0..llvm::argument_count(handle))
            .map(|position| self.argument(call, value, handle, position, callee))
            .collect();

        let (at, block) = (self.ir[value].at, self.ir[value].block);
        let must_tail = code == opcode::CALL && is_certain_tail_call(handle);
        // Nothing may come between a `musttail` call or a deoptimisation and its `ret`; most intrinsics just return.
        let is_intrinsic = named.is_some_and(|named| self.ir[named].intrinsic.is_some());
        let goes_on = must_tail
            || code == opcode::CALL_BR
            || is_intrinsic && code == opcode::CALL && !declared.has(FunctionFlags::NORETURN);
        let after = if goes_on { at } else { self.ir.add_point(Place::After(value)) };
        let first_target = self.ir.points.len() as u32;
        if self.for_facts && callee.is_none() {
            self.ir.points.extend([Place::Target(call); Ir::MAX_TARGETS as usize]);
        }
        let unwind = self.ir[block].edges().nth(1).filter(|_| code == opcode::INVOKE);
        self.ir.calls.push(CallSite {
            value,
            caller,
            callee,
            declared,
            after,
            unwind,
            must_tail,
            opaque,
            signature,
            first_target,
            arguments,
        });
        call
    }

    /// Returns an argument's attributes, which only facts need. Where the call states more than the callee, it becomes
    /// a value of its own.
    fn argument(&mut self, call: Call, value: Val, handle: llvm::Value, position: u32, callee: Option<Func>) -> u32 {
        if !self.for_facts {
            return 0;
        }
        let own = self.value_attributes(handle, position + 1);
        let parameter = callee.and_then(|callee| self.ir[callee].parameters().nth(position as usize));
        let caller = self.ir[self.ir[value].block].function;
        let inherited = parameter.map_or(0, |parameter| self.inherited(caller, parameter));
        let only_here = self.ir.attributes[own as usize].flags - self.ir.attributes[inherited as usize].flags;
        if let Some(callee) = callee.filter(|_| only_here.intersects(OF_THE_ABI)) {
            self.forbid(callee, Change::SIGNATURE);
        }
        let both = self.both_attributes(own, inherited);
        let (stated, slot) =
            (&self.ir.attributes[own as usize], self.ir[value].operands.start as usize + position as usize);
        let narrows = stated.restricts() || stated.has(ValueFlags::NOUNDEF) || stated.dereferenceable_or_null > 0;
        let may_have_body = callee.is_none_or(|callee| self.ir[callee].editable);
        if both != inherited && narrows && may_have_body && !stated.flags.intersects(ValueFlags::ABI_MEMORY) {
            let (operand, place) = (self.ir.operands[slot], self.ir.function_of(value).zip(Some(self.ir[value].block)));
            let (passed, at) =
                (self.ir.add_value(Kind::Passed(call, position), self.ir[operand].ty, place), self.ir[value].at);
            let lowered = self.ir.value_mut(passed);
            (lowered.original, lowered.attributes, lowered.at) = (operand, own, at);
            self.ir.operands[slot] = passed;
            self.ir.set_operands(passed, [operand]);
        }
        both
    }

    /// `nnan` and `ninf` on a phi or a select work as `nofpclass` does.
    pub(super) fn note_fast_math(&mut self, value: Val, handle: llvm::Value) {
        if matches!(self.ir[value].ty, crate::Type::Int(_) | crate::Type::Pointer(_)) {
            return;
        }
        let flags = operation::float_flags(handle);
        if flags.intersects(Flags::NNAN | Flags::NINF) {
            let mut float_classes = FloatClasses::all();
            float_classes.set(FloatClasses::NAN, !flags.contains(Flags::NNAN));
            float_classes.set(FloatClasses::INF, !flags.contains(Flags::NINF));
            self.ir.attributes.push(ValueAttributes { float_classes, ..ValueAttributes::default() });
            self.ir.value_mut(value).attributes = self.ir.attributes.len() as u32 - 1;
        }
    }
}

fn is_certain_tail_call(call: llvm::Value) -> bool {
    match llvm::tail_kind(call) {
        tail_kind::TAIL => guarantees_tail_calls(llvm::call_convention(call)),
        kind => kind == tail_kind::MUST_TAIL,
    }
}

/// The tag and the number of operands of each bundle.
pub(crate) fn bundles(call: llvm::Value) -> impl Iterator<Item = (Vec<u8>, u32)> {
    (0..llvm::bundle_count(call)).map(move |position| {
        let bundle = llvm::bundle(call, position);
        let described = (llvm::bytes(|len| llvm::bundle_tag(bundle, len)), llvm::bundle_argument_count(bundle));
        llvm::dispose_bundle(bundle);
        described
    })
}
