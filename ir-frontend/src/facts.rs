//! The relations that a module lowers to. Rows are wide, so that most rules are a scan of one relation.
//!
//! Code that no path from its function's entry reaches appears in none of them. Operands are the
//! [copies](crate::Kind::Copy) that are in scope, so a lattice that follows [`ssa_flow`] is correct without ever
//! looking at conditions.

use std::sync::Arc;

use ascribe_arith::{Int, Operation, Predicate};
use ascribe_framework::{Database, Relation, relations};

use crate::{Access, Block, Call, Condition, Conversion, Edge, Func, Ir, Kind, Offset, Place, Point, ReadWrite, Val};

macro_rules! lowered {
    ($($(#[$doc:meta])* $name:ident($($column:ty),*);)*) => {
        relations! { $($(#[$doc])* pub $name($($column),*);)* }

        #[derive(Default)]
        struct Rows {
            $($name: Vec<<$name as Relation>::Row>,)*
        }

        impl Rows {
            fn store(self, database: &mut Database) {
                $(database.insert::<$name>(self.$name);)*
            }
        }
    };
}

lowered! {
    /// `(f)`: a function, defined or declared.
    function(Func);
    /// `(f, position, v)`: a parameter of a function, defined or declared.
    parameter(Func, u32, Val);
    /// `(v)`: a constant.
    constant(Val);
    /// `(v, at)`: an instruction.
    instruction(Val, Point);
    /// `(v)`: attributes or metadata [state](Ir::declared) something about the value.
    annotated(Val);
    /// `(part, aggregate)`: a [part](Ir::parts) that is a value of its own.
    part_of(Val, Val);
    /// `(edge, from, to)`.
    control_edge(Edge, Block, Block);

    /// `(to, from, at)`: within a function, `to` takes the value of `from` when `at` is reached.
    ssa_flow(Val, Val, Point);
    /// `(v)`: the value is always one of those that [`ssa_flow`] brings to it.
    ssa_join(Val);
    /// `(copy, source, predicate, other)`: the copy is its source, and compares so with the other value.
    compared(Val, Val, Predicate, Val);
    /// `(copy, source, instruction, result)`: the copy is its source, and the instruction makes `result` of it.
    operand_of(Val, Val, Val, Val);
    /// `(copy, source, align, nonnull)`: see [`Condition::Accessed`].
    accessed(Val, Val, u8, bool);

    /// `(v, operation, x)`.
    unary(Val, Operation, Val);
    /// `(v, operation, x, y)`.
    binary(Val, Operation, Val, Val);
    /// `(v, operation, x, y, z)`.
    ternary(Val, Operation, Val, Val, Val);
    /// `(v, predicate, p, q)`: `icmp` on pointers.
    pointer_comparison(Val, Predicate, Val, Val);
    /// `(v)`: `phi`.
    phi(Val);
    /// `(v, condition)`: `select`, with one condition for the whole value.
    select(Val, Val);
    /// `(v, condition)`: `llvm.assume`.
    assumption(Val, Val);
    /// `(v, alloca)`: the start or the end of a lifetime.
    lifetime(Val, Val);
    /// `(v, f, x)`: `ret` with a value.
    returns_value(Val, Func, Val);
    /// `(v, x)`: `freeze`.
    freeze(Val, Val);
    /// `(v, base, step)`: `getelementptr`.
    offset(Val, Val, Offset);
    /// `(v, p)`: `ptrtoint` or `ptrtoaddr`.
    pointer_to_int(Val, Val);
    /// `(v, x)`: `inttoptr`.
    int_to_pointer(Val, Val);
    /// `(v, p)`: `addrspacecast`.
    address_space_cast(Val, Val);
    /// `(v, aggregate, x)`: `insertvalue`.
    insert_value(Val, Val, Val);
    /// `(v, aggregate)`: `extractvalue`, other than from a `with.overflow` intrinsic.
    extract_value(Val, Val);
    /// `(v)`: `alloca`.
    alloca(Val);

    /// `(instruction, f, pointer, ways, access, at)`: a load, a store or an atomic update.
    memory_access(Val, Func, Val, ReadWrite, Access, Point);
    /// `(instruction, f, at)`: `fence`.
    fence(Val, Func, Point);
    /// `(instruction, f, at)`: something that may have any effect.
    opaque(Val, Func, Point);

    /// `(call, caller, at)`.
    call(Call, Func, Point);
    /// `(call, callee, at)`: see [`CallSite::callee`](crate::CallSite::callee).
    direct_call(Call, Func, Point);
    /// `(call, pointer, at)`: a plain call through a pointer that is not a constant.
    indirect_call(Call, Val, Point);
    /// `(f, at)`: `ret`.
    returns(Func, Point);
    /// `(f, at)`: `resume`.
    resumes(Func, Point);

    /// `(p)`: a point of a function with a body, other than the [targets](Ir::target_point) of indirect calls.
    point(Point);
    /// `(from, to)`: reaching one point may lead to the other, whatever any value is.
    leads_to(Point, Point);
    /// `(to, at, x, value, is_select)`: a branch, a switch or a select at `at` goes to `to` if `x` has this value.
    taken_if(Point, Point, Val, Int, bool);
    /// `(to, at, x, switch)`: the switch at `at` goes to `to` if `x` is none of its [cases](Ir::cases).
    taken_otherwise(Point, Point, Val, Val);
    /// `(undecided, if_true, if_false, condition)`: the [points](Ir::arms) of a select that refines an arm. A condition
    /// that is `undef` says nothing about the arm chosen, so at `undecided` the arms flow in as they were.
    refining_select(Point, Point, Point, Val);
}

/// All relations of a module, and the [`Ir`] itself for `given ir: Ir;`.
pub fn database(ir: &Arc<Ir>) -> Database {
    let (mut rows, mut database) = (Rows::default(), Database::default());
    let mut list = || {
        ir.values().for_each(|value| rows.value(ir, value));
        ir.functions().for_each(|function| rows.control(ir, function));
    };
    let mut rank = || crate::ranks::rank_keys(ir, &mut database);
    // A caller that runs in no pool has asked for no threads.
    _ = if rayon::current_thread_index().is_some() { rayon::join(list, rank) } else { (list(), rank()) };
    rows.store(&mut database);
    database.provide::<Ir>(Arc::clone(ir));
    database
}

impl Rows {
    fn control(&mut self, ir: &Ir, function: Func) {
        self.function.push((function,));
        if ir[function].exact {
            self.ssa_join.extend(ir.with_parts(ir[function].returned).map(|value| (value,)));
        }
        self.point.extend(ir[function].has_body().then_some((ir[function].entry,)));
        for block in ir[function].blocks() {
            let (entry, ways_in) = (ir[block].entry, ir.predecessors(block));
            if ways_in.len() > 1 {
                self.point.push((entry,));
                self.leads_to.extend(ways_in.iter().map(|&edge| (ir[edge].at, entry)));
            }
            for &edge in ways_in {
                self.control_edge.push((edge, ir[edge].from, block));
                self.point.extend((ir.place(ir[edge].at) == Place::Edge(edge)).then_some((ir[edge].at,)));
            }
        }
    }

    fn value(&mut self, ir: &Ir, value: Val) {
        let (kind, at, operands) = (ir[value].kind, ir[value].at, ir.operands(value));
        let Some(function) = ir.function_of(value) else { return self.constant.push((value,)) };
        self.annotated.extend((ir[value].attributes != 0).then_some((value,)));
        match kind {
            Kind::Argument(position) => self.parameter.push((function, position, value)),
            Kind::Copy(_) => self.copy(ir, value, operands[0]),
            Kind::Merge(_) => self.join(ir, value, ir.incoming(value).map(|(from, edge)| (from, ir[edge].at))),
            Kind::Passed(..) => self.join(ir, value, [(operands[0], Point::always())]),
            Kind::Part(part) => self.part(ir, value, part.operation),
            Kind::Returned | Kind::Contents | Kind::Unreached => {}
            _ => {
                self.instruction.push((value, at));
                self.instruction_of(ir, function, value);
            }
        }
    }

    fn instruction_of(&mut self, ir: &Ir, function: Func, value: Val) {
        let (at, operands) = (ir[value].at, ir.operands(value));
        match ir[value].kind {
            Kind::Compute(operation) => match operation.op.arity() {
                1 => self.unary.push((value, operation, operands[0])),
                2 => self.binary.push((value, operation, operands[0], operands[1])),
                _ => self.ternary.push((value, operation, operands[0], operands[1], operands[2])),
            },
            Kind::ComparePointers(predicate) => {
                self.pointer_comparison.push((value, predicate, operands[0], operands[1]))
            }
            Kind::Identity => self.join(ir, value, [(operands[0], Point::always())]),
            Kind::Phi(_) => {
                self.phi.push((value,));
                self.join(ir, value, ir.incoming(value).map(|(from, edge)| (from, ir[edge].at)));
            }
            Kind::Assume(_) => self.assumption.push((value, operands[0])),
            Kind::Lifetime { .. } => self.lifetime.push((value, ir.original(operands[0]))),
            Kind::Select(_) => self.select(ir, value),
            Kind::Freeze => self.freeze.extend(ir.paired(value, operands[0])),
            Kind::Pure { .. } => {
                if let Some(part) = ir.extracted(value) {
                    self.join(ir, value, [(part, Point::always())]);
                }
                match ir.conversion(value) {
                    Some(Conversion::PointerToInt) => self.pointer_to_int.push((value, operands[0])),
                    Some(Conversion::IntToPointer) => self.int_to_pointer.push((value, operands[0])),
                    Some(Conversion::AddressSpace) => self.address_space_cast.push((value, operands[0])),
                    Some(Conversion::Insert) => self.insert_value.push((value, operands[0], operands[1])),
                    Some(Conversion::Extract) => self.extract_value.push((value, operands[0])),
                    None => {}
                }
            }
            Kind::Offset(step) => self.offset.push((value, operands[0], step)),
            Kind::Alloca { .. } => self.alloca.push((value,)),
            Kind::Load(access, _) => {
                self.memory_access.push((value, function, operands[0], ReadWrite::READ, access, at))
            }
            Kind::Store(access) => {
                self.memory_access.push((value, function, operands[1], ReadWrite::WRITE, access, at))
            }
            Kind::Update(access) => {
                self.memory_access.push((value, function, operands[0], ReadWrite::all(), access, at))
            }
            Kind::Fence { .. } => self.fence.push((value, function, at)),
            Kind::Opaque => self.opaque.push((value, function, at)),
            Kind::Call(call) => self.call_site(ir, call, at),
            Kind::Return => {
                self.returns.push((function, at));
                self.returns_value.extend(operands.first().map(|&result| (value, function, result)));
                if let Some(&result) = operands.first().filter(|_| ir[function].exact) {
                    self.flow(ir, ir[function].returned, result, at);
                }
            }
            Kind::Resume => self.resumes.push((function, at)),
            Kind::Branch => self.taken_if.extend(operands.iter().flat_map(|&condition| {
                [true, false]
                    .map(Int::from_bool)
                    .map(|truth| (ir[ir.taken(value, &truth)].at, at, condition, truth, false))
            })),
            Kind::Switch(_) => {
                self.taken_if.extend(
                    ir.cases(value).iter().map(|(case, edge)| (ir[*edge].at, at, operands[0], case.clone(), false)),
                );
                self.taken_otherwise
                    .extend(ir[ir[value].block].edges().take(1).map(|edge| (ir[edge].at, at, operands[0], value)));
            }
            _ => {}
        }
    }

    fn join(&mut self, ir: &Ir, value: Val, inputs: impl IntoIterator<Item = (Val, Point)>) {
        ir.with_parts(value).for_each(|joined| self.ssa_join.push((joined,)));
        inputs.into_iter().for_each(|(from, at)| self.flow(ir, value, from, at));
    }

    fn flow(&mut self, ir: &Ir, to: Val, from: Val, at: Point) {
        self.ssa_flow.push((to, from, at));
        if !ir.parts(to).is_empty() {
            self.ssa_flow.extend(ir.paired(to, from).skip(1).map(|(to, from)| (to, from, at)));
        }
    }

    fn part(&mut self, ir: &Ir, part: Val, operation: Option<Operation>) {
        let whole = ir.operands(part)[0];
        self.part_of.push((part, whole));
        self.binary.extend(operation.map(|operation| (part, operation, ir.operands(whole)[0], ir.operands(whole)[1])));
    }

    fn copy(&mut self, ir: &Ir, copy: Val, source: Val) {
        self.join(ir, copy, [(source, Point::always())]);
        match ir.condition(copy).expect("a copy has a condition").0 {
            Condition::Compare(predicate, other) => self.compared.push((copy, source, predicate, other)),
            Condition::OperandOf(instruction, result) => self.operand_of.push((copy, source, instruction, result)),
            Condition::Accessed { align, nonnull } => self.accessed.push((copy, source, align, nonnull)),
        }
    }

    fn select(&mut self, ir: &Ir, select: Val) {
        let ([if_true, if_false, undecided], operands) = (ir.arms(select).expect("a select"), ir.operands(select));
        self.select.push((select, operands[0]));
        self.join(ir, select, [(operands[1], if_true), (operands[2], if_false)]);
        let before = self.ssa_flow.len();
        for (arm, point, truth) in [(operands[1], if_true, true), (operands[2], if_false, false)] {
            self.point.push((point,));
            self.taken_if.push((point, ir[select].at, operands[0], Int::from_bool(truth), true));
            let mut unrefined = arm;
            while ir.condition(unrefined).is_some_and(|(_, place)| place == Place::Arm(select, truth)) {
                unrefined = ir.operands(unrefined)[0];
            }
            self.ssa_flow.extend((unrefined != arm).then_some((select, unrefined, undecided)));
        }
        if self.ssa_flow.len() > before {
            self.point.push((undecided,));
            self.refining_select.push((undecided, if_true, if_false, operands[0]));
        }
    }

    fn call_site(&mut self, ir: &Ir, call: Call, at: Point) {
        let site = &ir[call];
        self.call.push((call, site.caller, at));
        self.point.extend((site.after != at).then_some((site.after,)));
        match site.callee {
            Some(callee) => self.direct_call.push((call, callee, at)),
            None if !site.opaque && ir.constant(ir.called(call)).is_none() => {
                self.indirect_call.push((call, ir.called(call), at))
            }
            None => {}
        }
        self.leads_to.extend(site.unwind.filter(|_| ir[site.caller].asynchronous_unwind).map(|edge| (at, ir[edge].at)));
    }
}
