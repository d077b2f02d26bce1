//! The questions about what is put into memory: by a write, by any write, or when an object is made.

use ascribe_arith::Number;
use ascribe_ir::{Change, Constant, Kind, Point, Val, ValueFlags};

use super::super::writes::{Content, Write};
use super::{Question, Source, Walker};
use crate::points_to::{Effect, Fresh, Location, Offsets, in_object, nth};

/// The most elements of an initializer that a load with a variable index is followed to.
const MAX_INITIAL_ELEMENTS: usize = 256;

impl Walker<'_> {
    pub(super) fn anytime(&mut self, location: Location) -> Option<()> {
        if location.is_immutable(self.ir) {
            return self.fresh(location);
        }
        (!self.frames.has_escaped(location.object)).then_some(())?;
        self.fresh(location)?;
        self.spend(self.writes.to(location.object).len() / 4)?;
        self.writes.to(location.object).iter().try_for_each(|write| self.written_to(write, location))
    }

    /// Notes what a write may leave at a location, through those of its targets that name the object.
    pub(super) fn written_to(&mut self, write: &Write, location: Location) -> Option<()> {
        let targets = in_object(self.frames.sets[write.pointer].members()?, location.object);
        targets.iter().try_for_each(|target| self.written(write, location.offsets.minus(target.offsets)).map(|_| ()))
    }

    /// Notes what a write leaves at these distances from its start. Returns whether it reaches one.
    pub(super) fn written(&mut self, write: &Write, distances: Offsets) -> Option<bool> {
        let (size, wanted, at) = (i64::from(write.size?), i64::from(self.scalar.size), self.ir[write.instruction].at);
        let mut overlapping = distances.between(1 - wanted, size - 1);
        let Some(first) = overlapping.next() else { return Some(false) };
        let is_cut = first < 0 || distances.between((size - wanted + 1).max(0), size - 1).next().is_some();
        (!is_cut).then_some(())?;
        match write.content {
            Content::Unknown => return None,
            Content::Byte(byte) => self.filled(self.frames.integer(byte)?.to_u64()? as u8)?,
            Content::Value(value) => {
                self.found.push(Source::Writer(write.instruction));
                return std::iter::once(first)
                    .chain(overlapping)
                    .try_for_each(|offset| self.take(value, offset as u32, at))
                    .map(|()| true);
            }
            Content::CopyOf(source) => {
                let offsets = if overlapping.next().is_some() { distances } else { Offsets::new(first, 0) };
                return self.read(source, offsets, write.instruction, at).map(|()| true);
            }
        }
        self.found.push(Source::Writer(write.instruction));
        Some(true)
    }

    fn filled(&mut self, byte: u8) -> Option<()> {
        self.constant(self.ir.decode(self.scalar.ty, self.scalar.size, |_| byte))
    }

    pub(super) fn constant(&mut self, stated: Constant) -> Option<()> {
        let is_ruled_out = stated == Constant::Undef && self.scalar.is_needed;
        (stated != Constant::Unknown).then(|| self.found.extend((!is_ruled_out).then_some(Source::Constant(stated))))
    }

    /// Whether the value is the address of an object that its instruction makes.
    pub(super) fn is_made_by(&self, value: Val) -> bool {
        matches!(self.ir[value].kind, Kind::Alloca { .. }) || self.allocation(value).is_some()
    }

    fn allocation(&self, object: Val) -> Option<Effect> {
        self.writes.of(self.ir[object].block, object)?.allocation
    }

    /// Notes what an object starts with.
    pub(super) fn fresh(&mut self, location: Location) -> Option<()> {
        let (ir, object) = (self.ir, location.object);
        if let Some(symbol) = location.symbol(ir) {
            let (ty, size) = (self.scalar.ty, self.scalar.size);
            let is_zero = ir.is_zero_initialized(symbol);
            let Some(offsets) = self.elements(location, MAX_INITIAL_ELEMENTS) else {
                return is_zero.then(|| self.filled(0))?;
            };
            return offsets
                .into_iter()
                .try_for_each(|offset| self.constant(ir.initial(symbol, offset.try_into().ok()?, ty, size)));
        }
        match (ir[object].kind, self.allocation(object)) {
            (Kind::Alloca { .. }, _) | (_, Some(Effect::Allocates { contents: Fresh::Uninitialized, .. })) => {
                self.constant(Constant::Undef)
            }
            (_, Some(Effect::Allocates { contents: Fresh::Zeros, .. })) => self.filled(0),
            (Kind::Call(call), Some(Effect::Reallocates(old))) => {
                self.constant(Constant::Undef)?;
                self.read(nth(ir, call, old), location.offsets, object, ir[object].at)
            }
            (Kind::Argument(position), _) => {
                let function = ir.function_of(object).filter(|&function| !self.frames.is_root(function))?;
                self.spend(self.frames.callers(function).len())?;
                self.frames.callers(function).iter().try_for_each(|&call| {
                    self.read(nth(ir, call, position), location.offsets, ir[call].value, ir[ir[call].value].at)
                })
            }
            // A site that is never reached makes no object.
            (Kind::Call(_), None) if !self.frames.executes(object) => Some(()),
            _ => None,
        }
    }

    /// The offsets at which the scalar fits into the object, if they are known and few.
    pub(super) fn elements(&self, location: Location, limit: usize) -> Option<Vec<i64>> {
        let Some(size) = location.object_size(self.ir).or_else(|| self.block_size(location)) else {
            return location.offsets.exact().map(|offset| vec![offset]);
        };
        let last = i64::try_from(size).ok()? - i64::from(self.scalar.size);
        Some(Vec::from_iter(location.offsets.between(0, last).take(limit + 1))).filter(|offsets| offsets.len() <= limit)
    }

    fn block_size(&self, location: Location) -> Option<u64> {
        let (ir, object) =
            (self.ir, Some(location.object).filter(|_| !location.is_outside() && location.offsets.stride() != 0)?);
        let (Kind::Call(call), Effect::Allocates { size: Some((size, count)), .. }) =
            (ir[object].kind, self.allocation(object)?)
        else {
            return None;
        };
        let argument = |position| self.frames.integer(nth(ir, call, position))?.to_u64();
        argument(size)?.checked_mul(count.map_or(Some(1), argument)?)
    }

    /// Notes the scalar that lies so many bytes into a stored value.
    fn take(&mut self, value: Val, offset: u32, at: Point) -> Option<()> {
        self.spend(1)?;
        match offset == 0 && self.ir[value].ty == self.scalar.ty {
            true => self.found.push(Source::Value(value, at)),
            false => self.ask(Question::Piece(value, offset), at),
        }
        Some(())
    }

    /// Calling conventions move small structs as wide integers, so a piece is traced to where the whole came from.
    pub(super) fn piece(&mut self, value: Val, offset: u32) -> Option<()> {
        let (ir, wanted, always) = (self.ir, self.scalar, Point::always());
        let value = ir.original(value);
        if let Some((&part, leaf)) =
            ir.parts(value).iter().zip(ir.layout(ir[value].ty)).rfind(|(_, leaf)| leaf.offset <= offset)
        {
            return (offset + wanted.size <= leaf.offset + leaf.size)
                .then(|| self.take(part, offset - leaf.offset, always))?;
        }
        let known = self.frames.integer(value).map(|int| Constant::Number(Number::Int(int.clone())));
        if let Some(stated) = ir.constant(value).or(known.as_ref()) {
            return self.constant(ir.piece(stated, offset, wanted.ty, wanted.size));
        }
        if let Some(part) = ir.extracted(value) {
            return self.take(part, offset, always);
        }
        // A narrower integer leaves bits of its last byte open.
        ir[value].ty.width().is_none_or(|width| width % 8 == 0).then_some(())?;
        let (whole, offset) = ir.whole(value).map_or((value, offset), |(whole, leaf)| (whole, leaf.offset + offset));
        self.piece_of_result(whole, offset)
    }

    fn piece_of_result(&mut self, value: Val, offset: u32) -> Option<()> {
        let (ir, frames, function) = (self.ir, self.frames, self.ir.function_of(value)?);
        match ir[value].kind {
            Kind::Load(access, _)
                if !access.volatile && !access.atomic && ir.may_change_function(function, Change::ACCESSES) =>
            {
                self.read(ir.operands(value)[0], Offsets::new(offset.into(), 0), value, ir[value].at)
            }
            Kind::Phi(_) => ir.incoming(value).try_for_each(|(input, edge)| self.take(input, offset, ir[edge].at)),
            Kind::Argument(position) if !frames.is_root(function) && !ir.declared(value).has(ValueFlags::BYVAL) => {
                frames
                    .callers(function)
                    .iter()
                    .try_for_each(|&call| self.take(nth(ir, call, position), offset, ir[ir[call].value].at))
            }
            Kind::Call(call) if frames.entered(call).next().is_some() && !frames.runs_other_code(call) => {
                let ends =
                    frames.entered(call).flat_map(|callee| ir[callee].blocks()).map(|block| ir[block].terminator());
                let mut exits = ends.filter(|&exit| ir[exit].kind == Kind::Return && frames.executes(exit));
                exits.try_for_each(|exit| self.take(ir.operands(exit)[0], offset, ir[exit].at))
            }
            _ => None,
        }
    }
}
