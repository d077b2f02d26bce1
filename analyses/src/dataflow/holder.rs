//! Follows one block of memory through a program, for checkers of what may be done to it in which order.

use ascribe_ir::{Call, Constant, Ir, Kind, Val};

use super::{Program, Step};
use crate::points_to::Locations;

/// Fields further from their pointer than this are not followed, which ends `p = p + 8`.
const MAX_OFFSET: i64 = 1 << 10;

/// One name for a block, as a fact of an [`Ifds`](super::Ifds) problem.
///
/// It tells the blocks from one site apart, as a loop or a list needs. In return it misses a pointer that was copied to
/// memory earlier, unless the site makes only one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// This pointer, and each offset from it, points into the block.
    Pointer(Val),
    /// What lies at this distance from this pointer does.
    Field(Val, i64),
    /// What lies at this distance from the pointer in this variable or slot does.
    Behind(Val, i64),
    /// It is the [one block](Program::is_one_block) from this site.
    Site(Val),
    /// The same, but on this path null has since been put into this phi, or at this distance from this pointer.
    SiteBut(Val, Val, Option<i64>),
}

impl Holder {
    /// The names of the block that a pointer points into.
    pub fn all_of(program: &Program<'_>, pointer: Val) -> Vec<Self> {
        let sites = program.objects(pointer).iter().filter(|&&site| program.is_one_block(site));
        sites.map(|&site| Self::Site(site)).chain(Self::with_source(program.ir, pointer)).collect()
    }

    /// Whether a pointer with these [locations](crate::points_to::points_to) may point into the block.
    pub fn is_behind(self, ir: &Ir, pointer: Val, locations: &Locations) -> bool {
        match self {
            Self::Site(site) => locations.names(site),
            Self::SiteBut(site, cleared, offset) => {
                locations.names(site) && source_of(ir, pointer) != (cleared, offset)
            }
            _ => self == Self::pointer(ir, pointer),
        }
    }

    /// The block's names after a step, if this was one before.
    pub fn after(self, program: &Program<'_>, step: Step) -> Vec<Self> {
        let (ir, value) = match self {
            Self::Pointer(value) | Self::Field(value, _) | Self::Behind(value, _) => (program.ir, value),
            Self::Site(site) | Self::SiteBut(site, ..) => return Vec::from_iter(self.site_after(program, step, site)),
        };
        let is_global = ir.constant(value).is_some();
        let (mut stays, mut copies, mut new) = (program.keeps(step, value), program.copies(step), Vec::new());
        match step {
            Step::Instruction(instruction) => match (ir[instruction].kind, ir.operands(instruction)) {
                (Kind::Load(..), &[from]) if Some(self) == Self::field(ir, from) => {
                    new.push(Self::Pointer(instruction))
                }
                (Kind::Store(_), &[stored, to]) => {
                    stays = Some(self) != Self::field(ir, to)
                        && !matches!(self, Self::Behind(slot, _) if slot == ir.original(to));
                    new.extend(Self::field(ir, to).filter(|_| self == Self::pointer(ir, stored)));
                }
                (Kind::Select(_), &[_, one, other]) => copies.extend([(instruction, one), (instruction, other)]),
                _ => {}
            },
            Step::Enter(..) => stays = is_global,
            Step::Leave(call, callee) => {
                stays = is_global;
                copies.extend(
                    program
                        .copies(Step::Enter(call, callee))
                        .into_iter()
                        .map(|(parameter, argument)| (argument, parameter)),
                );
            }
            // What the callee can overwrite comes back through it.
            Step::Bypass(call) => stays &= !is_global && !self.is_field_of_argument(ir, call),
            Step::Start(_) | Step::Edge(_) => {}
        }
        let is_return = matches!(step, Step::Leave(..));
        new.extend(copies.into_iter().flat_map(|(to, from)| self.copied(ir, to, from, is_return)));
        new.into_iter().chain(stays.then_some(self)).collect()
    }

    fn site_after(self, program: &Program<'_>, step: Step, site: Val) -> Option<Self> {
        let ir = program.ir;
        let assigned: Vec<_> = match step {
            Step::Instruction(store) if let (Kind::Store(_), &[stored, to]) = (ir[store].kind, ir.operands(store)) => {
                Vec::from_iter(ir.base(to).offset.map(|offset| (ir.base(to).pointer, Some(offset), stored)))
            }
            Step::Edge(_) => {
                let relevant =
                    program.copies(step).into_iter().filter(|&(phi, _)| program.objects(phi).contains(&site));
                relevant.map(|(phi, input)| (phi, None, input)).collect()
            }
            Step::Enter(..) | Step::Leave(..) => return Some(self),
            // It comes back through the callee.
            Step::Bypass(_) => return None,
            _ => Vec::new(),
        };
        let assign = |name, (place, offset, value): (Val, Option<i64>, Val)| match ir.constant(value) {
            Some(Constant::Null) => Self::SiteBut(site, place, offset),
            _ if name == Self::SiteBut(site, place, offset) => Self::Site(site),
            _ => name,
        };
        program.keeps(step, site).then(|| assigned.into_iter().fold(self, assign))
    }

    fn copied(self, ir: &Ir, to: Val, from: Val, is_return: bool) -> Vec<Self> {
        let (target, source) = (ir.base(to), ir.base(from));
        match self {
            Self::Pointer(root) if root == source.pointer && is_return => Self::with_source(ir, to),
            Self::Pointer(root) if root == source.pointer => vec![Self::pointer(ir, to)],
            Self::Field(root, offset) if root == source.pointer => {
                let moved =
                    target.offset.zip(source.offset).and_then(|(to, from)| offset.checked_add(to)?.checked_sub(from));
                Vec::from_iter(
                    moved.filter(|moved| moved.abs() < MAX_OFFSET).map(|moved| Self::Field(target.pointer, moved)),
                )
            }
            _ => Vec::new(),
        }
    }

    fn is_field_of_argument(self, ir: &Ir, call: Call) -> bool {
        matches!(self, Self::Field(root, _) if passes(ir, call, root))
    }

    fn pointer(ir: &Ir, pointer: Val) -> Self {
        Self::Pointer(ir.base(pointer).pointer)
    }

    fn field(ir: &Ir, address: Val) -> Option<Self> {
        let (root, offset) = (ir.base(address).pointer, ir.base(address).offset?);
        let source = matches!(ir[root].kind, Kind::Load(..)).then(|| ir.original(ir.operands(root)[0]));
        let slot = source.filter(|&slot| matches!(ir[slot].kind, Kind::Alloca { .. } | Kind::Constant(_)));
        Some(slot.map_or(Self::Field(root, offset), |slot| Self::Behind(slot, offset)))
    }

    /// The pointer, and the field that it was loaded from unless that is overwritten before the pointer is passed on.
    fn with_source(ir: &Ir, pointer: Val) -> Vec<Self> {
        let root = ir.base(pointer).pointer;
        if ir.constant(root).is_some() {
            return Vec::new();
        }
        let source = matches!(ir[root].kind, Kind::Load(..)).then(|| Self::field(ir, ir.operands(root)[0])).flatten();
        let overwrites =
            |later: Val| matches!(ir[later].kind, Kind::Store(_)) && Self::field(ir, ir.operands(later)[1]) == source;
        let mut later = ir[ir[root].block]
            .instructions()
            .skip_while(|&other| other <= root)
            .take_while(|&other| !is_call_with(ir, other, root));
        [Self::Pointer(root)].into_iter().chain(source.filter(|_| !later.any(overwrites))).collect()
    }
}

/// Where a pointer's root is loaded from, or else that root.
fn source_of(ir: &Ir, pointer: Val) -> (Val, Option<i64>) {
    let root = ir.base(pointer).pointer;
    let address = matches!(ir[root].kind, Kind::Load(..)).then(|| ir.base(ir.operands(root)[0]));
    address.filter(|address| address.offset.is_some()).map_or((root, None), |address| (address.pointer, address.offset))
}

fn is_call_with(ir: &Ir, instruction: Val, root: Val) -> bool {
    matches!(ir[instruction].kind, Kind::Call(call) if passes(ir, call, root))
}

fn passes(ir: &Ir, call: Call, root: Val) -> bool {
    ir.arguments(call).iter().any(|&argument| ir.base(argument).pointer == root)
}
