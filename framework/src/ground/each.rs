//! `each`: joins a rule's bindings with the members of sets that are still rising.

use hashbrown::HashMap;

use super::Grounder;
use crate::lattice::Unbounded;
use crate::{Lattice, LatticeRelation, Members};

type Member<L> = <<L as LatticeRelation>::Value as Members>::Member;

/// One `each` clause, from wave to wave. It meets each pair of a binding and a member once.
pub struct Each<L: LatticeRelation, B> {
    watched: HashMap<u32, Watched<L::Value, B>>,
    /// The keys with bindings that have met no member yet.
    due: Vec<u32>,
}

struct Watched<V, B> {
    bindings: Vec<B>,
    /// So many of them have met the members of `value`.
    served: usize,
    value: V,
}

impl<L: LatticeRelation, B> Default for Each<L, B> {
    fn default() -> Self {
        Self { watched: HashMap::new(), due: Vec::new() }
    }
}

impl<L: LatticeRelation<Value: Members>, B> Each<L, B> {
    pub fn push(&mut self, key: u32, binding: B) {
        let fresh = || Watched { bindings: Vec::new(), served: 0, value: L::Value::bottom() };
        let watched = self.watched.entry(key).or_insert_with(fresh);
        self.due.extend((watched.served == watched.bindings.len()).then_some(key));
        watched.bindings.push(binding);
    }

    /// Runs `rest` on the pairs that are new. `when_top` gives what stands for members that cannot be listed.
    pub fn serve(
        &mut self,
        grounder: &Grounder<'_>,
        when_top: impl Fn(&B) -> Option<Vec<Member<L>>>,
        mut rest: impl FnMut(&B, u32, Member<L>),
    ) {
        let Some((cells, risen)) = grounder.as_it_stands::<L>() else { return };
        let mut due = std::mem::take(&mut self.due);
        due.extend(risen.iter().filter(|key| self.watched.contains_key(*key)));
        due.sort_unstable();
        due.dedup();
        let bottom = L::Value::bottom();
        for key in due {
            let (watched, now) =
                (self.watched.get_mut(&key).expect("only watched keys are due"), cells.get(key, false));
            let (old, new) = watched.bindings.split_at(watched.served);
            for (bindings, before) in
                [(old, &watched.value), (new, &bottom)].into_iter().filter(|group| !group.0.is_empty())
            {
                let listed = now.members_beyond(before);
                for binding in bindings {
                    match &listed {
                        Some(members) => members.iter().for_each(|member| rest(binding, key, member.clone())),
                        None => match when_top(binding) {
                            Some(members) => members.into_iter().for_each(|member| rest(binding, key, member)),
                            None => grounder.give_up(),
                        },
                    }
                }
            }
            (watched.served, watched.value) = (watched.bindings.len(), now.clone());
        }
    }
}

pub fn never_top<L: LatticeRelation<Value: Unbounded>, B>(_: &B) -> Option<Vec<Member<L>>> {
    None
}
