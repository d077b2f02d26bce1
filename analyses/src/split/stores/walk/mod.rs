//! Walks back from loads. Each question is answered by values, constants and further questions.

mod contents;
mod order;
mod repeats;

use ascribe_arith::{Op, Operation, Predicate};
use ascribe_framework::Key;
use ascribe_ir::{Block, Constant, Func, Ir, Kind, Point, Type, Val, ValueFlags};
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use indexmap::IndexMap;

use super::frames::Frames;
use super::writes::Writes;
use crate::points_to::{Bytes, Location, Offsets};
use crate::values::is_undecided;

/// The most elements of an array that a load with a variable index follows one by one.
const MAX_ELEMENTS: usize = 64;

/// What is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scalar {
    ty: Type,
    size: u32,
    /// Whether the program would be undefined if it were `undef`.
    is_needed: bool,
}

/// Where it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    /// At one offset in an object that is one live location.
    In(Location),
    /// At a distance from the latest value of this pointer in this frame, whatever that points to.
    From(Val, i64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    /// What lies there once the instructions of the block with ids below the number have run?
    Before(Address, Block, u32),
    /// What lies there when the function is entered?
    OnEntry(Address, Func),
    /// What lies there when it returns?
    OnReturn(Address, Func),
    /// What ever lies there?
    Anytime(Location),
    /// What lies so many bytes into this value, if it is stored?
    Piece(Val, u32),
}

/// One thing that a question may come to.
#[derive(Clone)]
pub(super) enum Source {
    /// A value, if the point is reached.
    Value(Val, Point),
    Constant(Constant),
    /// The answer to the question with this number, if the point is reached.
    Answer(u32, Point),
    /// No value, but the instruction that writes those beside it.
    Writer(Val),
}

/// `None` if it may be anything.
pub(super) type Answer = Option<Vec<Source>>;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Asked,
    Answered,
    /// All that it leads to is answered, and nothing may be anything.
    Settled,
}

pub(super) struct Walker<'a> {
    ir: &'a Ir,
    frames: &'a Frames<'a>,
    writes: &'a Writes,
    steps_per_load: usize,
    questions: IndexMap<(Question, Scalar), Progress, DefaultHashBuilder>,
    answers: Vec<Answer>,
    changers: HashMap<Val, order::Changers>,
    /// Of the question in hand.
    scalar: Scalar,
    found: Vec<Source>,
    steps: usize,
}

impl<'a> Walker<'a> {
    pub fn new(frames: &'a Frames<'a>, writes: &'a Writes, steps_per_load: usize) -> Self {
        let (questions, answers, changers, found) = Default::default();
        let scalar = Scalar { ty: Type::Void, size: 0, is_needed: false };
        Self { ir: frames.ir, frames, writes, steps_per_load, questions, answers, changers, scalar, found, steps: 0 }
    }

    /// By the number of the question.
    pub fn finish(self) -> Vec<Answer> {
        self.answers
    }

    /// What one scalar of a load may be.
    pub fn load(&mut self, load: Val, part: Val, bytes: Bytes) -> Answer {
        let is_needed = part == load && must_be_defined(self.ir, load);
        let (pointer, scalar) =
            (self.ir.operands(load)[0], Scalar { ty: self.ir[part].ty, size: bytes.size, is_needed });
        let is_atomic = matches!(self.ir[load].kind, Kind::Load(access, _) if access.atomic);
        let in_order = |walker: &mut Self| walker.read(pointer, bytes.start, load, Point::always());
        let in_any_order = |walker: &mut Self| walker.read_anytime(pointer, bytes.start);
        (!is_atomic).then(|| self.settle(scalar, in_order)).flatten().or_else(|| self.settle(scalar, in_any_order))
    }

    /// Answers all that the first questions lead to, unless one may be anything or the steps run out.
    fn settle(&mut self, scalar: Scalar, start: impl FnOnce(&mut Self) -> Option<()>) -> Answer {
        (self.scalar, self.steps) = (scalar, 0);
        let first = self.gather(start)?;
        let (mut pending, mut seen) = (Vec::from_iter(further(&first)), HashSet::new());
        while let Some(number) = pending.pop() {
            let (&(question, _), &progress) = self.questions.get_index(number as usize).expect("it has been asked");
            if progress == Progress::Settled || !seen.insert(number) {
                continue;
            }
            if progress == Progress::Asked {
                self.answers[number as usize] = self.gather(|walker| walker.answer(question));
                self.questions[number as usize] = Progress::Answered;
            }
            let sources = self.answers[number as usize].as_ref()?;
            self.steps += 1 + sources.len();
            (self.steps <= self.steps_per_load).then_some(())?;
            pending.extend(further(sources));
        }
        seen.into_iter().for_each(|number| self.questions[number as usize] = Progress::Settled);
        Some(first)
    }

    fn gather(&mut self, work: impl FnOnce(&mut Self) -> Option<()>) -> Answer {
        let outcome = work(self);
        let found = std::mem::take(&mut self.found);
        outcome.map(|()| found)
    }

    fn answer(&mut self, question: Question) -> Option<()> {
        match question {
            Question::Before(address, block, end) => self.before(address, block, end),
            Question::OnEntry(address, function) => self.on_entry(address, function),
            Question::OnReturn(address, function) => self.on_return(address, function),
            Question::Anytime(location) => self.anytime(location),
            Question::Piece(value, offset) => self.piece(value, offset),
        }
    }

    fn ask(&mut self, question: Question, at: Point) {
        let entry = self.questions.entry((question, self.scalar));
        self.found.push(Source::Answer(entry.index() as u32, at));
        entry.or_insert(Progress::Asked);
        self.answers.resize(self.questions.len(), None);
    }

    /// Counts work within one question, which no load could afford once it passes a load's share.
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= 2 * self.steps_per_load).then_some(())
    }

    /// Asks what lies at a distance from a pointer just before an instruction.
    fn read(&mut self, pointer: Val, distance: Offsets, instruction: Val, at: Point) -> Option<()> {
        let (block, end, (anchor, offset)) =
            (self.ir[instruction].block, instruction.index(), anchor(self.ir, pointer));
        match distance.exact().filter(|_| self.ir.constant(anchor).is_none()) {
            Some(further) => self.ask(Question::Before(Address::From(anchor, offset + further), block, end), at),
            None => self.read_objects(pointer, distance, (block, end), at)?,
        }
        Some(())
    }

    /// The same, for each object that the pointer may point to.
    fn read_objects(&mut self, pointer: Val, distance: Offsets, (block, end): (Block, u32), at: Point) -> Option<()> {
        for location in self.frames.sets[pointer].members()?.iter().map(|member| member.moved(distance)) {
            self.spend(1)?;
            let is_ordered = !location.is_immutable(self.ir) && self.frames.is_single(location.object);
            match self.elements(location, MAX_ELEMENTS).filter(|_| is_ordered) {
                Some(offsets) => {
                    for offset in offsets {
                        let element = Location::start_of(location.object).moved(Offsets::new(offset, 0));
                        self.ask(Question::Before(Address::In(element), block, end), at);
                    }
                }
                None => self.ask(Question::Anytime(location), at),
            }
        }
        Some(())
    }

    fn read_anytime(&mut self, pointer: Val, distance: Offsets) -> Option<()> {
        for member in self.frames.sets[pointer].members()? {
            self.spend(1)?;
            self.ask(Question::Anytime(member.moved(distance)), Point::always());
        }
        Some(())
    }
}

fn further(sources: &[Source]) -> impl Iterator<Item = u32> {
    sources.iter().filter_map(|source| if let Source::Answer(number, _) = *source { Some(number) } else { None })
}

/// Whether an `undef` from this load is certain to be undefined behaviour before anything else can be observed: it is
/// marked `noundef`, or what follows at once branches on it, accesses it, calls it or passes it as `noundef`.
fn must_be_defined(ir: &Ir, load: Val) -> bool {
    const WINDOW: usize = 8;
    // The latter are only partly `undef`, which is too little for a comparison to be.
    let (mut undefined, mut extended) = (vec![load], Vec::new());
    for next in (load.index() + 1..=ir[ir[load].block].terminator().index()).take(WINDOW).map(Val::from_index) {
        let is_undefined =
            |position: usize| ir.operands(next).get(position).is_some_and(|&x| undefined.contains(&ir.original(x)));
        match ir[next].kind {
            Kind::Branch | Kind::Switch(_) | Kind::Load(..) if is_undefined(0) => return true,
            Kind::Store(_) if is_undefined(1) => return true,
            Kind::Call(call) if is_undefined(ir.operands(next).len() - 1) && !ir[call].opaque => return true,
            Kind::Compute(Operation { op: Op::ICmp(predicate), .. }) | Kind::ComparePointers(predicate)
                if is_undefined(0) =>
            {
                let other = ir.integer(ir.original(ir.operands(next)[1]));
                let is_open = matches!(predicate, Predicate::Eq | Predicate::Ne)
                    || other.is_some_and(|bound| is_undecided(predicate, bound));
                undefined.extend(is_open.then_some(next));
            }
            Kind::Call(call) => {
                let is_flawed = |x: Val| undefined.contains(&ir.original(x)) || extended.contains(&ir.original(x));
                let mut arguments = (0..).zip(ir.arguments(call));
                if arguments
                    .any(|(position, &x)| is_flawed(x) && ir.declared_argument(call, position).has(ValueFlags::NOUNDEF))
                {
                    return true;
                }
                break;
            }
            Kind::Compute(Operation { op: Op::ZExt | Op::SExt, .. }) if is_undefined(0) => extended.push(next),
            kind if kind.is_removable() => {}
            _ => break,
        }
    }
    ir.declared(load).has(ValueFlags::NOUNDEF)
}

/// The pointer that constant offsets lead back to, and the distance from it.
fn anchor(ir: &Ir, pointer: Val) -> (Val, i64) {
    const DEPTH: usize = 16;
    let (mut anchor, mut distance) = (ir.original(pointer), 0);
    for _ in 0..DEPTH {
        let Kind::Offset(step) = ir[anchor].kind else { break };
        let Some(further) = step.fixed().filter(|&further| i32::try_from(further).is_ok()) else { break };
        (anchor, distance) = (ir.original(ir.operands(anchor)[0]), distance + further);
    }
    (anchor, distance)
}
