//! Further names for a function's facts, and for the contents of memory. They exist in no module.

use ascribe_arith::Predicate;
use ascribe_framework::Key;
use hashbrown::HashMap;

use super::*;

/// What the names of a split [`Ir`] stand for.
#[derive(Clone, Default)]
pub(crate) struct Origins {
    /// By value and by point; empty if nothing is copied.
    values: Vec<Val>,
    points: Vec<Point>,
    /// For an indirect call, the copies that take the place of some of its callees.
    callees: HashMap<Call, Vec<Func>>,
}

impl Ir {
    /// The value of the module that this one copies for a calling context; otherwise the value itself.
    #[inline]
    pub fn origin(&self, value: Val) -> Val {
        self.origins.values.get(value.0 as usize).copied().unwrap_or(value)
    }

    /// As [`origin`](Self::origin), for a point.
    pub fn origin_of_point(&self, point: Point) -> Point {
        self.origins.points.get(point.0 as usize).copied().unwrap_or(point)
    }

    /// As [`origin`](Self::origin), for a function.
    pub fn origin_of_function(&self, function: Func) -> Func {
        self[self[function].symbol].function.expect("the symbol of a function")
    }

    /// The copies that an indirect call runs in place of their origins.
    pub fn copies_called(&self, call: Call) -> &[Func] {
        self.origins.callees.get(&call).map_or(&[], Vec::as_slice)
    }

    /// What an indirect call runs if its pointer is this function's address: the function, or a copy of it.
    pub fn callee_for(&self, call: Call, function: Func) -> Func {
        let copy = self.copies_called(call).iter().find(|&&copy| self[copy].symbol == self[function].symbol);
        copy.copied().unwrap_or(function)
    }

    /// Every point.
    pub fn points(&self) -> impl Ids<Point> + use<> {
        Span::new(0, self.points.len()).ids()
    }

    /// Adds a [`Kind::Contents`] for something that a load may find.
    #[doc(hidden)]
    pub fn add_contents(&mut self, load: Val, ty: Type) -> Val {
        let contents = self.add_value(Kind::Contents, ty, self.function_of(load).zip(Some(self[load].block)));
        self.set_operands(contents, [load]);
        contents
    }

    /// Adds a [`Kind::Copy`] of a value for an edge on which it compares so with another.
    #[doc(hidden)]
    pub fn add_refinement(&mut self, source: Val, predicate: Predicate, other: Val, edge: Edge) -> Val {
        let (block, original) = (self[edge].to, self.original(source));
        self.conditions.push((Condition::Compare(predicate, other), Place::Edge(edge)));
        let kind = Kind::Copy(Pooled(self.conditions.len() as u32 - 1));
        let copy = self.add_value(kind, self[source].ty, Some((self[block].function, block)));
        self.value_mut(copy).original = original;
        self.set_operands(copy, [source]);
        copy
    }

    /// Whether the split by store has added the value, so that it has no [origin](Self::origin) in the module.
    pub fn is_version(&self, value: Val) -> bool {
        !self.origins.values.is_empty() && value.0 as usize >= self.origins.values.len()
    }

    /// Takes it for known that the one variable index of an offset has this value.
    #[doc(hidden)]
    pub fn fix_index(&mut self, value: Val, index: i32) {
        if let Kind::Offset(step) = &mut self.value_mut(value).kind
            && let Some(distance) = i32::try_from(step.stride).ok().and_then(|stride| stride.checked_mul(index))
            && step.index != 0
            // Far enough from wrapping for the narrowest pointers.
            && distance.unsigned_abs() < 1 << 10
        {
            (step.constant, step.stride, step.index) = (step.constant + i64::from(distance), 0, 0);
        }
    }

    fn function_at(&self, point: Point) -> Option<Func> {
        match self.place(point) {
            Place::Always => None,
            Place::Entry(function) => Some(function),
            Place::Block(block) => Some(self[block].function),
            Place::Edge(edge) => Some(self[self[edge].from].function),
            Place::After(value) | Place::Arm(value, _) | Place::Undecided(value) => self.function_of(value),
            Place::Target(call) => Some(self[call].caller),
        }
    }
}

/// The ids of one kind that each function owns, and the new ones of the function that is being copied.
struct Renaming<K> {
    owned: Vec<Vec<K>>,
    new: Vec<K>,
}

impl<K: Key> Renaming<K> {
    fn new(ir: &Ir, count: usize, owner: impl Fn(K) -> Option<Func>) -> Self {
        let (mut owned, new) = (vec![Vec::new(); ir.functions.len()], Vec::from_iter(Span::new(0, count).ids::<K>()));
        for &id in &new {
            owner(id).into_iter().for_each(|function| owned[function.0 as usize].push(id));
        }
        Self { owned, new }
    }

    fn of(&self, function: Func) -> &[K] {
        &self.owned[function.0 as usize]
    }

    /// New ids keep the order of the old, so that a span stays one.
    fn start(&mut self, function: Func, first: usize) {
        for (old, new) in self.owned[function.0 as usize].iter().zip(first as u32..) {
            self.new[old.index() as usize] = K::from_index(new);
        }
    }

    fn id(&self, old: K) -> K {
        self.new[old.index() as usize]
    }

    fn index(&self, old: u32) -> u32 {
        self.new[old as usize].index()
    }

    fn span(&self, old: Span) -> Span {
        let start = if old.start < old.end { self.index(old.start) } else { 0 };
        Span { start, end: start + (old.end - old.start) }
    }
}

/// Builds an [`Ir`] that has all of another, under the same ids, and copies of its functions.
#[doc(hidden)]
pub struct Copier<'a> {
    source: &'a Ir,
    ir: Ir,
    values: Renaming<Val>,
    points: Renaming<Point>,
    blocks: Renaming<Block>,
    edges: Renaming<Edge>,
    calls: Renaming<Call>,
}

impl<'a> Copier<'a> {
    /// Starts without copies.
    pub fn new(source: &'a Ir) -> Self {
        let mut ir = source.clone();
        (ir.origins.values, ir.origins.points) = (source.values().collect(), source.points().collect());
        Self {
            values: Renaming::new(source, source.values.len(), |value| source.function_of(value)),
            points: Renaming::new(source, source.points.len(), |point| source.function_at(point)),
            blocks: Renaming::new(source, source.blocks.len(), |block: Block| Some(source[block].function)),
            edges: Renaming::new(source, source.edges.len(), |edge: Edge| Some(source[source[edge].from].function)),
            calls: Renaming::new(source, source.calls.len(), |call: Call| Some(source[call].caller)),
            source,
            ir,
        }
    }

    /// How many values a copy of the function adds.
    pub fn size(&self, function: Func) -> usize {
        self.values.of(function).len()
    }

    /// The calls in a function of the source.
    pub fn calls(&self, function: Func) -> &[Call] {
        self.calls.of(function)
    }

    /// Has a call run a copy wherever it would run that copy's origin.
    pub fn redirect(&mut self, call: Call, copy: Func) {
        match &mut self.ir.calls[call.0 as usize].callee {
            Some(callee) => *callee = copy,
            None => self.ir.origins.callees.entry(call).or_default().push(copy),
        }
    }

    /// The result.
    pub fn finish(self) -> Ir {
        self.ir
    }

    /// Copies a function of the source. Returns the copy, which nothing calls yet, and its [calls](Self::calls).
    pub fn copy(&mut self, function: Func) -> (Func, Vec<Call>) {
        let (source, copy) = (self.source, Func(self.ir.functions.len() as u32));
        self.values.start(function, self.ir.values.len());
        self.points.start(function, self.ir.points.len());
        self.blocks.start(function, self.ir.blocks.len());
        self.edges.start(function, self.ir.edges.len());
        self.calls.start(function, self.ir.calls.len());

        let head = &source[function];
        self.ir.functions.push(Function {
            returned: self.values.id(head.returned),
            entry: self.points.id(head.entry),
            parameters: self.values.span(head.parameters),
            blocks: self.blocks.span(head.blocks),
            ..head.clone()
        });
        for &point in self.points.of(function) {
            self.ir.points.push(self.place(source.place(point), copy));
            self.ir.origins.points.push(point);
        }
        for &edge in self.edges.of(function) {
            let ControlEdge { from, to, at } = source[edge];
            self.ir.edges.push(ControlEdge {
                from: self.blocks.id(from),
                to: self.blocks.id(to),
                at: self.points.id(at),
            });
        }
        for &call in self.calls.of(function) {
            self.ir.calls.push(self.call(&source[call], copy));
        }
        head.blocks().for_each(|block| self.copy_block(block, copy));
        self.values.of(function).to_vec().into_iter().for_each(|value| self.copy_value(value, copy));
        (copy, self.calls.of(function).iter().map(|&call| self.calls.id(call)).collect())
    }

    fn call(&self, site: &CallSite, caller: Func) -> CallSite {
        CallSite {
            value: self.values.id(site.value),
            caller,
            after: self.points.id(site.after),
            unwind: site.unwind.map(|edge| self.edges.id(edge)),
            first_target: if site.callee.is_none() { self.points.index(site.first_target) } else { 0 },
            ..site.clone()
        }
    }

    fn place(&self, place: Place, function: Func) -> Place {
        match place {
            Place::Always => place,
            Place::Entry(_) => Place::Entry(function),
            Place::Block(block) => Place::Block(self.blocks.id(block)),
            Place::Edge(edge) => Place::Edge(self.edges.id(edge)),
            Place::After(value) => Place::After(self.values.id(value)),
            Place::Arm(value, truth) => Place::Arm(self.values.id(value), truth),
            Place::Undecided(value) => Place::Undecided(self.values.id(value)),
            Place::Target(call) => Place::Target(self.calls.id(call)),
        }
    }

    fn list_edges(&mut self, edges: impl Iterator<Item = Edge>) -> Span {
        let start = self.ir.edge_lists.len();
        self.ir.edge_lists.extend(edges.map(|edge| self.edges.id(edge)));
        Span::new(start, self.ir.edge_lists.len())
    }

    fn copy_block(&mut self, block: Block, function: Func) {
        let old = &self.source[block];
        let predecessors = self.list_edges(self.source.predecessors(block).iter().copied());
        self.ir.blocks.push(BasicBlock {
            function,
            entry: self.points.id(old.entry),
            dominator: old.dominator.map(|block| self.blocks.id(block)),
            instructions: self.values.span(old.instructions),
            edges: self.edges.span(old.edges),
            predecessors,
            ..old.clone()
        });
    }

    fn copy_value(&mut self, value: Val, function: Func) {
        let (source, copy) = (self.source, self.values.id(value));
        let kind = self.kind(value, function);
        self.ir.values.push(Value {
            kind,
            at: self.points.id(source[value].at),
            block: self.blocks.id(source[value].block),
            function,
            original: self.values.id(source.original(value)),
            ..source[value].clone()
        });
        self.ir.origins.values.push(value);
        self.ir.set_operands(copy, source.operands(value).iter().map(|&operand| self.values.id(operand)));
        if let Some(parts) = source.parts.get(&value) {
            self.ir.parts.insert(copy, parts.iter().map(|&part| self.values.id(part)).collect());
        }
    }

    fn kind(&mut self, value: Val, function: Func) -> Kind {
        let (source, incoming) = (self.source, self.source.incoming(value).map(|(_, edge)| edge));
        match source[value].kind {
            Kind::Phi(_) => Kind::Phi(Pooled(self.list_edges(incoming).start)),
            Kind::Merge(_) => Kind::Merge(Pooled(self.list_edges(incoming).start)),
            Kind::Passed(call, position) => Kind::Passed(self.calls.id(call), position),
            Kind::Call(call) => Kind::Call(self.calls.id(call)),
            Kind::Select(Pooled(first)) => Kind::Select(Pooled(self.points.index(first))),
            Kind::Load(access, contents) => Kind::Load(access, contents.map(|contents| self.values.id(contents))),
            Kind::Switch(_) => {
                let cases = source.cases(value).iter().map(|(case, edge)| (case.clone(), self.edges.id(*edge)));
                self.ir.cases.push(cases.collect());
                Kind::Switch(Pooled(self.ir.cases.len() as u32 - 1))
            }
            Kind::Copy(Pooled(index)) => {
                let (condition, place) = source.conditions[index as usize];
                let condition = match condition {
                    Condition::Compare(predicate, other) => Condition::Compare(predicate, self.values.id(other)),
                    Condition::OperandOf(user, result) => {
                        Condition::OperandOf(self.values.id(user), self.values.id(result))
                    }
                    Condition::Accessed { .. } => condition,
                };
                self.ir.conditions.push((condition, self.place(place, function)));
                Kind::Copy(Pooled(self.ir.conditions.len() as u32 - 1))
            }
            without_names => without_names,
        }
    }
}
