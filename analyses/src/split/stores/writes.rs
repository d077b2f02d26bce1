//! What each instruction may do to memory.

use ascribe_framework::Key;
use ascribe_ir::{Block, Call, Func, FunctionFlags, Kind, Memory, ReadWrite, Val};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::frames::Frames;
use crate::Options;
use crate::points_to::{Effect, Effects, nth, ways_beyond_frames};

/// What a write leaves in memory.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Value(Val),
    /// This in every byte.
    Byte(Val),
    /// The bytes that this pointed to just before.
    CopyOf(Val),
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub instruction: Val,
    pub pointer: Val,
    /// `None` if it may change any part of the object.
    pub size: Option<u32>,
    pub content: Content,
}

/// An instruction that a walk has to look at.
#[derive(Default)]
pub(super) struct Event {
    pub writes: SmallVec<[Write; 1]>,
    /// Other code may run here, or what it has written may become visible.
    pub is_barrier: bool,
    /// Control may come here from anywhere in the frame, as after `setjmp`.
    pub is_reentry: bool,
    pub sets_errno: bool,
    /// How it allocates.
    pub allocation: Option<Effect>,
}

pub(super) struct Writes {
    /// In order, by block.
    events: Vec<Vec<(Val, Event)>>,
    /// The writes whose pointers name an object.
    by_object: HashMap<Val, Vec<Write>>,
    /// The functions with a barrier, and their callers.
    pub with_barriers: HashSet<Func>,
    /// The functions that may change what other code can reach, and their callers.
    pub changing_escaped: HashSet<Func>,
}

impl Writes {
    pub fn new(frames: &Frames<'_>, options: &Options) -> Self {
        let ir = frames.ir;
        let (mut events, mut by_object) = (Vec::<Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let (mut with_barriers, mut changing_escaped) = (HashSet::new(), HashSet::new());
        for function in frames.functions() {
            for instruction in ir.instructions(function).filter(|&value| frames.executes(value)) {
                let Some(event) = event(frames, options, instruction) else { continue };
                let mut changes_escaped = event.is_barrier || event.sets_errno;
                for &write in &event.writes {
                    let targets = frames.sets[write.pointer].members().unwrap_or_default();
                    for same in targets.chunk_by(|one, other| one.object == other.object) {
                        by_object.entry(same[0].object).or_default().push(write);
                        changes_escaped |= frames.has_escaped(same[0].object);
                    }
                }
                with_barriers.extend(event.is_barrier.then_some(function));
                changing_escaped.extend(changes_escaped.then_some(function));
                let block = ir[instruction].block.index() as usize;
                events.resize_with(events.len().max(block + 1), Vec::new);
                events[block].push((instruction, event));
            }
        }
        let with_callers = |functions| frames.with_callers(functions, usize::MAX).expect("no limit");
        Self {
            events,
            by_object,
            with_barriers: with_callers(with_barriers),
            changing_escaped: with_callers(changing_escaped),
        }
    }

    /// The events of a block whose instructions' ids are below `end`.
    pub fn before(&self, block: Block, end: u32) -> &[(Val, Event)] {
        let all = self.events.get(block.index() as usize).map_or(&[][..], Vec::as_slice);
        &all[..all.partition_point(|(instruction, _)| instruction.index() < end)]
    }

    pub fn of(&self, block: Block, instruction: Val) -> Option<&Event> {
        self.before(block, instruction.index() + 1).last().filter(|last| last.0 == instruction).map(|last| &last.1)
    }

    pub fn to(&self, object: Val) -> &[Write] {
        self.by_object.get(&object).map_or(&[], Vec::as_slice)
    }
}

fn event(frames: &Frames<'_>, options: &Options, instruction: Val) -> Option<Event> {
    let (ir, operands) = (frames.ir, frames.ir.operands(instruction));
    let accessing = |pointer, access: ascribe_ir::Access, content| Event {
        writes: [Write { instruction, pointer, size: Some(access.size).filter(|&size| size > 0), content }].into(),
        is_barrier: !access.is_plain(),
        ..Event::default()
    };
    match ir[instruction].kind {
        Kind::Store(access) if !access.volatile => Some(accessing(operands[1], access, Content::Value(operands[0]))),
        Kind::Store(access) => Some(accessing(operands[1], access, Content::Unknown)),
        Kind::Update(access) => Some(accessing(operands[0], access, Content::Unknown)),
        // A volatile load may change what it reads.
        Kind::Load(access, _) if access.volatile => Some(accessing(operands[0], access, Content::Unknown)),
        Kind::Load(access, _) => (!access.is_plain()).then(|| Event { is_barrier: true, ..Event::default() }),
        Kind::Fence { .. } => Some(Event { is_barrier: true, ..Event::default() }),
        Kind::Opaque => Some(Event { is_barrier: true, is_reentry: true, ..Event::default() }),
        Kind::Alloca { .. } | Kind::Lifetime { starts: true } => Some(Event::default()),
        Kind::Call(call) => {
            let mut event = match options.library.effects(ir, call) {
                Some(effects) => of_library(frames, call, &effects),
                None => {
                    Event { is_barrier: frames.runs_other_code(call) && may_write(frames, call), ..Event::default() }
                }
            };
            event.is_reentry = ir.effects(call).has(FunctionFlags::RETURNS_TWICE);
            Some(event)
        }
        _ => None,
    }
}

fn may_write(frames: &Frames<'_>, call: Call) -> bool {
    ways_beyond_frames(frames.ir, call).contains(ReadWrite::WRITE)
}

fn of_library(frames: &Frames<'_>, call: Call, effects: &Effects) -> Event {
    let (ir, mut event) = (frames.ir, Event::default());
    let length = |position: u32| u32::try_from(frames.integer(nth(ir, call, position))?.to_u64()?).ok();
    event.sets_errno = (ir.effects(call).memory & Memory::ERRNO).ways().contains(ReadWrite::WRITE);
    for &effect in effects {
        let (to, size, content) = match effect {
            Effect::Copies { to, from, length: given } => {
                (to, given.and_then(length), Content::CopyOf(nth(ir, call, from)))
            }
            Effect::Fills { to, byte, length: given } => {
                (to, Some(given).and_then(length), Content::Byte(nth(ir, call, byte)))
            }
            Effect::Writes(to) | Effect::StoresWithin { to, .. } => (to, None, Content::Unknown),
            Effect::Allocates { .. } | Effect::Reallocates(_) => {
                event.allocation = Some(effect);
                continue;
            }
            Effect::RunsOtherCode | Effect::Keeps(_) => {
                event.is_barrier |= may_write(frames, call);
                continue;
            }
            Effect::Frees(_) | Effect::CountsUpTo(_) | Effect::Inspects(_) | Effect::Reads(_) => continue,
            Effect::Returns(_) | Effect::ReturnsWithin(_) | Effect::ReturnsSubobject(_) | Effect::ReturnsUnknown => {
                continue;
            }
        };
        let write = Write { instruction: ir[call].value, pointer: nth(ir, call, to), size, content };
        event.writes.extend((size != Some(0)).then_some(write));
    }
    event
}
