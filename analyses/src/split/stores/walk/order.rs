//! The questions that follow control flow backwards.

use ascribe_framework::Key;
use ascribe_ir::{Block, Call, Constant, Edge, Func, Kind, Point, Val, ValueFlags};
use hashbrown::HashSet;

use super::super::writes::{Event, Write};
use super::{Address, Question, Walker, anchor};
use crate::points_to::{Location, Locations, Offsets, may_alias};

/// Past so many calls, every function is taken to change an object.
const MAX_CALLERS: usize = 2_000;

/// Who may change an object through a pointer that names it.
pub(super) struct Changers {
    /// With their callers. `None` for any function.
    functions: Option<HashSet<Func>>,
    /// Whether one may run in a tree other than that of `main`.
    is_foreign: bool,
}

/// Whether the walk goes on past an instruction.
#[derive(PartialEq)]
enum Past {
    GoesOn,
    Ends,
}

impl Walker<'_> {
    pub(super) fn before(&mut self, address: Address, block: Block, end: u32) -> Option<()> {
        let (ir, function, locations) = (self.ir, self.ir[block].function, self.locations(address));
        let definition = match address {
            Address::In(_) if !self.may_change(function, &locations)? => {
                self.ask(Question::OnEntry(address, function), Point::always());
                return Some(());
            }
            Address::From(anchor, _) if ir[anchor].block == block && !matches!(ir[anchor].kind, Kind::Argument(_)) => {
                Some(anchor)
            }
            _ => None,
        };
        let events = self.writes.before(block, end).iter().rev();
        for (instruction, event) in events.take_while(|(instruction, _)| Some(*instruction) > definition) {
            self.spend(1)?;
            if self.pass(address, &locations, *instruction, event)? == Past::Ends {
                return Some(());
            }
        }
        match (address, definition) {
            (Address::From(anchor, offset), Some(_)) if self.is_made_by(anchor) => {
                self.fresh(Location::start_of(anchor).moved(Offsets::new(offset, 0)))
            }
            (_, Some(anchor)) => self.weaken(address, anchor),
            _ if ir[function].blocks().next() == Some(block) => {
                self.ask(Question::OnEntry(address, function), Point::always());
                Some(())
            }
            _ => ir.predecessors(block).iter().try_for_each(|&edge| self.along(address, &locations, edge)),
        }
    }

    fn along(&mut self, address: Address, locations: &Locations, edge: Edge) -> Option<()> {
        let (ir, at) = (self.ir, self.ir[edge].at);
        let (block, terminator) = (ir[edge].from, ir[ir[edge].from].terminator());
        if !self.frames.is_live(at) {
            return Some(());
        }
        // A callee may unwind between any two of its writes.
        if let Kind::Call(call) = ir[terminator].kind
            && ir[call].unwind == Some(edge)
        {
            let mut is_disturbed = ir[ir[block].function].asynchronous_unwind;
            is_disturbed |= self.writes.of(block, terminator).is_none_or(|event| !event.writes.is_empty());
            for callee in self.frames.entered(call) {
                is_disturbed |= self.may_change(callee, locations)?;
            }
            if is_disturbed {
                return self.give_up_order(locations, at);
            }
            if self.frames.entered(call).next().is_some() && !self.frames.runs_other_code(call) {
                self.ask(Question::Before(address, block, terminator.index()), at);
                return Some(());
            }
        }
        self.ask(Question::Before(address, block, terminator.index() + 1), at);
        Some(())
    }

    fn pass(&mut self, address: Address, locations: &Locations, instruction: Val, event: &Event) -> Option<Past> {
        let ir = self.ir;
        if self.is_disturbed_by(locations, instruction, event)? {
            return self.give_up_order(locations, Point::always()).map(|()| Past::Ends);
        }
        match (ir[instruction].kind, address) {
            (_, Address::In(location)) if location.object == instruction => {
                return self.fresh(location).map(|()| Past::Ends);
            }
            (Kind::Lifetime { .. }, _) => return self.pass_lifetime(address, locations, instruction),
            (Kind::Call(call), _) if self.frames.entered(call).next().is_some() => {
                return self.pass_call(address, locations, call);
            }
            _ => {}
        }
        for write in &event.writes {
            if self.pass_write(address, locations, write)? == Past::Ends {
                // The order among the writes of one call is not known.
                return (event.writes.len() == 1).then_some(Past::Ends);
            }
        }
        Some(Past::GoesOn)
    }

    /// Whether the locations may change at an instruction in a way that no write of its own or of a callee shows.
    pub(super) fn is_disturbed_by(&mut self, locations: &Locations, instruction: Val, event: &Event) -> Option<bool> {
        let function = self.ir[self.ir[instruction].block].function;
        Some(
            event.is_reentry
                || event.is_barrier && self.is_exposed(function, locations)?
                || event.sets_errno && locations.is_open(),
        )
    }

    fn pass_lifetime(&mut self, address: Address, locations: &Locations, start: Val) -> Option<Past> {
        let slot = self.ir.original(self.ir.operands(start)[0]);
        match address {
            Address::In(Location { object, .. }) | Address::From(object, _) if object == slot => {
                self.constant(Constant::Undef)?
            }
            _ if locations.names(slot) => self.weaken(address, start)?,
            _ => return Some(Past::GoesOn),
        }
        Some(Past::Ends)
    }

    fn pass_write(&mut self, address: Address, locations: &Locations, write: &Write) -> Option<Past> {
        let (targets, (base, start)) = (&self.frames.sets[write.pointer], anchor(self.ir, write.pointer));
        match address {
            Address::From(anchor, offset) if anchor == base => {
                let overlaps = self.written(write, Offsets::new(offset - start, 0))?;
                Some(if overlaps { Past::Ends } else { Past::GoesOn })
            }
            _ if !may_alias(
                (locations, self.scalar.size),
                (targets, write.size.unwrap_or(0)),
                &self.frames.escaped,
            ) =>
            {
                Some(Past::GoesOn)
            }
            Address::From(..) => self.weaken(address, write.instruction).map(|()| Past::Ends),
            Address::In(location) => {
                (!targets.is_open() || !self.frames.has_escaped(location.object)).then_some(())?;
                self.written_to(write, location)?;
                let is_certain = matches!(targets.members()?, [only] if only.offsets.exact().is_some());
                Some(if is_certain { Past::Ends } else { Past::GoesOn })
            }
        }
    }

    fn pass_call(&mut self, address: Address, locations: &Locations, call: Call) -> Option<Past> {
        let (ir, mut goes_on, before) = (self.ir, self.frames.runs_other_code(call), self.found.len());
        for callee in self.frames.entered(call) {
            self.spend(1)?;
            if !self.may_change(callee, locations)? {
                goes_on = true;
            } else if let Some(inside) = self.as_seen_by(address, call, callee) {
                self.ask(Question::OnReturn(inside, callee), ir[ir[call].value].at);
            } else {
                self.found.truncate(before);
                return self.weaken(address, ir[call].value).map(|()| Past::Ends);
            }
        }
        Some(if goes_on { Past::GoesOn } else { Past::Ends })
    }

    /// The same address in the callee's frame.
    fn as_seen_by(&self, address: Address, call: Call, callee: Func) -> Option<Address> {
        let (ir, Address::From(base, offset)) = (self.ir, address) else { return Some(address) };
        // Beyond its entry, the walk would go on in all the other callers too.
        (self.frames.callers(callee).len() == 1 && !self.frames.is_root(callee)).then_some(())?;
        ir[callee].parameters().zip(ir.arguments(call)).find_map(|(parameter, &argument)| {
            let (passed, start) = anchor(ir, argument);
            (passed == base && !ir.declared(parameter).has(ValueFlags::BYVAL))
                .then_some(Address::From(parameter, offset - start))
        })
    }

    pub(super) fn on_return(&mut self, address: Address, function: Func) -> Option<()> {
        let ir = self.ir;
        self.spend(ir[function].blocks().len() / 16)?;
        for exit in ir[function].blocks().map(|block| ir[block].terminator()) {
            if ir[exit].kind == Kind::Return && self.frames.executes(exit) {
                self.ask(Question::Before(address, ir[exit].block, exit.index()), ir[exit].at);
            }
        }
        Some(())
    }

    pub(super) fn on_entry(&mut self, address: Address, function: Func) -> Option<()> {
        let (ir, callers) = (self.ir, self.frames.callers(function));
        self.spend(callers.len())?;
        match address {
            Address::From(parameter, offset) => {
                let Kind::Argument(position) = ir[parameter].kind else { return None };
                (!self.frames.is_root(function)).then_some(())?;
                callers.iter().try_for_each(|&call| {
                    let site = ir[call].value;
                    self.read(ir.arguments(call)[position as usize], Offsets::new(offset, 0), site, ir[site].at)
                })
            }
            Address::In(location) if ir[function].parameters().any(|parameter| parameter == location.object) => {
                self.fresh(location)
            }
            Address::In(location) => {
                for site in callers.iter().map(|&call| ir[call].value) {
                    self.ask(Question::Before(address, ir[site].block, site.index()), ir[site].at);
                }
                if self.frames.is_root(function) { self.on_root_entry(location, function) } else { Some(()) }
            }
        }
    }

    fn on_root_entry(&mut self, location: Location, root: Func) -> Option<()> {
        let (symbol, is_main) = (location.symbol(self.ir), self.frames.main == Some(root));
        let is_untouched = is_main
            && match self.frames.has_escaped(location.object) {
                true => !self.frames.has_other_roots() && symbol.is_none_or(|symbol| !self.ir.is_open(symbol)),
                false => !self.changers(location.object).is_foreign,
            };
        match symbol {
            Some(_) if is_untouched => self.fresh(location),
            // The tree's own object is not made yet.
            None if is_main || !self.frames.is_shared(location.object) => Some(()),
            _ => self.give_up_order(&location.into(), Point::always()),
        }
    }

    /// Goes on by objects, from just after an instruction.
    fn weaken(&mut self, address: Address, instruction: Val) -> Option<()> {
        let Address::From(anchor, offset) = address else { return None };
        let position = (self.ir[instruction].block, instruction.index() + 1);
        self.read_objects(anchor, Offsets::new(offset, 0), position, Point::always())
    }

    fn give_up_order(&mut self, locations: &Locations, at: Point) -> Option<()> {
        self.spend(locations.members()?.len())?;
        locations.members()?.iter().for_each(|&location| self.ask(Question::Anytime(location), at));
        Some(())
    }

    pub(super) fn locations(&self, address: Address) -> Locations {
        match address {
            Address::In(location) => location.into(),
            Address::From(anchor, offset) => self.frames.sets[anchor].moved(Offsets::new(offset, 0)),
        }
    }

    /// Whether a barrier in the function may change one of the locations.
    fn is_exposed(&mut self, function: Func, locations: &Locations) -> Option<bool> {
        let (frames, members) = (self.frames, locations.members()?);
        self.spend(members.len() / 8)?;
        Some(members.iter().filter(|member| !member.is_immutable(frames.ir)).any(|member| {
            frames.has_escaped(member.object)
                || frames.is_shared(member.object)
                    && (frames.is_under_other_root(function) || self.changers(member.object).is_foreign)
        }))
    }

    /// Whether a call of the function may change one of the locations, or make its object.
    pub(super) fn may_change(&mut self, function: Func, locations: &Locations) -> Option<bool> {
        let (frames, writes) = (self.frames, self.writes);
        let is_exposed = self.is_exposed(function, locations)? && writes.with_barriers.contains(&function);
        Some(
            is_exposed
                || locations.members()?.iter().any(|member| {
                    frames.has_escaped(member.object) && writes.changing_escaped.contains(&function)
                        || !member.is_outside()
                            && self.changers(member.object).functions.as_ref().is_none_or(|all| all.contains(&function))
                }),
        )
    }

    fn changers(&mut self, object: Val) -> &Changers {
        let (ir, frames, writes) = (self.ir, self.frames, self.writes);
        self.changers.entry(object).or_insert_with(|| {
            let writers = || {
                writes
                    .to(object)
                    .iter()
                    .map(|write| write.instruction)
                    .chain([object])
                    .filter_map(|value| ir.function_of(value))
            };
            let is_foreign = writers().any(|function| frames.is_under_other_root(function));
            Changers { functions: frames.with_callers(writers(), MAX_CALLERS), is_foreign }
        })
    }
}
