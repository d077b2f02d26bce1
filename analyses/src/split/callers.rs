//! The split by caller.

use std::collections::VecDeque;

use ascribe_framework::{Key, Solution};
use ascribe_ir::{Call, Change, Copier, Func, Ir, Kind};
use hashbrown::{HashMap, HashSet};

use super::{Calling, ContextPolicy};
use crate::points_to::{callees, enters, escaped, function_of, points_to};

/// The copies may always add so many values.
const FLOOR: usize = 40_000;
/// Beyond that, they may add this fraction of the module's.
const SHARE: usize = 4;

pub(super) type Contexts = HashMap<Func, Vec<Call>>;

/// A function or a copy whose calls are yet to be given their callees.
struct Pending {
    function: Func,
    /// Its own calls, in the order of the original's.
    calls: Vec<Call>,
    context: Vec<Call>,
}

/// Copies functions as the policy asks, along the call graph of a solved `points-to`.
pub(super) fn split(ir: &Ir, pointers: &Solution, policy: &dyn ContextPolicy) -> (Ir, Contexts) {
    let (targets, gone) = (pointers.cells::<callees>(), pointers.cells::<escaped>());
    let roots: Vec<_> =
        gone[()].members().unwrap_or_default().iter().filter_map(|&root| function_of(ir, root)).collect();
    let mut entries = vec![0_usize; ir.functions().len()];
    for callee in ir.calls().flat_map(|call| targets[call].iter()).chain(roots.iter().copied()) {
        entries[callee.index() as usize] += 1;
    }

    let (mut copier, wrappers) = (Copier::new(ir), wrappers(ir, pointers));
    let itself = |copier: &Copier<'_>, function| Pending {
        function,
        calls: copier.calls(function).to_vec(),
        context: Vec::new(),
    };
    let mut pending: VecDeque<_> = roots.iter().map(|&root| itself(&copier, root)).collect();
    let (mut shared, mut copies) = (HashSet::<Func>::from_iter(roots), HashMap::new());
    let mut budget = FLOOR.max(ir.values().len() / SHARE);
    while let Some(caller) = pending.pop_front() {
        for (call, own) in copier.calls(caller.function).to_vec().into_iter().zip(caller.calls) {
            for callee in targets[call].iter().filter(|&callee| enters(ir, call, callee)) {
                let (size, allocates) = (copier.size(callee), wrappers.contains(&callee));
                let context = policy.context(&Calling { ir, context: &caller.context, call, callee, size, allocates });
                let is_only_call = caller.context.is_empty() && entries[callee.index() as usize] == 1;
                let is_wanted =
                    !context.is_empty() && !is_only_call && ir.may_change_function(callee, Change::NARROWING);
                let key = (callee, context);
                if is_wanted && !copies.contains_key(&key) && size <= budget {
                    let (copy, calls) = copier.copy(callee);
                    budget -= size;
                    pending.push_back(Pending { function: callee, calls, context: key.1.clone() });
                    copies.insert(key.clone(), copy);
                }
                match copies.get(&key) {
                    Some(&copy) => copier.redirect(own, copy),
                    None => pending.extend(shared.insert(callee).then(|| itself(&copier, callee))),
                }
            }
        }
    }
    (copier.finish(), copies.into_iter().map(|((_, context), copy)| (copy, context)).collect())
}

/// The functions that return only blocks from the heap, and allocate one or call another such function.
fn wrappers(ir: &Ir, pointers: &Solution) -> HashSet<Func> {
    let (sets, targets) = (pointers.cells::<points_to>(), pointers.cells::<callees>());
    let blocks = |function: Func| {
        let members = sets[ir[function].returned].members().unwrap_or_default();
        let is_block = |member: &crate::points_to::Location| {
            !member.is_outside() && matches!(ir[member.object].kind, Kind::Call(_))
        };
        if members.iter().all(is_block) { members } else { &[] }
    };
    let mut callers = HashMap::<Func, Vec<Func>>::new();
    for call in ir.calls().filter(|&call| !blocks(ir[call].caller).is_empty()) {
        targets[call].iter().for_each(|callee| callers.entry(callee).or_default().push(ir[call].caller));
    }
    let allocates =
        |&function: &Func| blocks(function).iter().any(|block| ir.function_of(block.object) == Some(function));
    let mut pending: Vec<_> = ir.functions().filter(allocates).collect();
    let mut found = HashSet::from_iter(pending.iter().copied());
    while let Some(wrapper) = pending.pop() {
        pending.extend(callers.remove(&wrapper).into_iter().flatten().filter(|&caller| found.insert(caller)));
    }
    found
}
