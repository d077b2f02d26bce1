//! Tells `shadow.ll` of objects and accesses, and of the claims about each call that they are held against.

use std::collections::BTreeMap;
use std::ffi::CString;

use ascribe_arith::Int;

use super::Instrumenter;
use crate::llvm::codes::{linkage, opcode};
use crate::llvm::{self, UNNAMED, Value};
use crate::{
    Call, Conversion, Func, FunctionFlags, Intrinsic, Ir, Kind, MemoryClaim, ReadWrite, Symbol, Type, Val, ValueFlags,
};

/// The most variables, and slots of one frame, that the shadow has.
const MAX_VARIABLES: usize = 128;
const MAX_SLOTS: usize = 32;
const NO_FACT: u64 = u32::MAX as u64;

/// The kinds of entry that are pushed from here.
const OBJECT: u64 = 0;
const TOUCHES: u64 = 2;

impl Instrumenter<'_> {
    /// Each claim comes with its fact. Accesses and stored addresses are watched in every function that may be changed.
    pub(super) fn watch_memory(&self, claims: &[(u64, &MemoryClaim)]) {
        let (ir, mut by_function, mut unwritten) = (self.editor.ir, BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for &(fact, claim) in claims {
            match *claim {
                MemoryClaim::Unwritten(symbol) => _ = unwritten.insert(symbol, fact),
                _ => claim
                    .function(ir)
                    .into_iter()
                    .for_each(|function| by_function.entry(function).or_default().push((fact, claim))),
            }
        }
        self.list_variables(&unwritten);
        for function in ir.functions().filter(|&function| ir.takes_checks(function)) {
            ir.instructions(function).for_each(|instruction| self.watch_instruction(instruction));
            self.watch_frame(function, by_function.get(&function).map_or(&[], Vec::as_slice));
        }
        for function in llvm::functions(self.module).filter(|&function| llvm::name(function).starts_with(b"ascribe.")) {
            if llvm::is_declaration(function) == 0 {
                llvm::set_linkage(function, linkage::INTERNAL);
            }
        }
    }

    /// Slots whose lifetimes do not overlap could share an address, which the shadow takes for one object.
    pub(super) fn erase_lifetime_markers(&self) {
        let ir = self.editor.ir;
        let instructions =
            ir.functions().filter(|&function| ir.takes_checks(function)).flat_map(|function| ir.instructions(function));
        instructions
            .filter(|&value| matches!(ir[value].kind, Kind::Lifetime { .. }))
            .for_each(|marker| llvm::erase(self.editor.handle(marker)));
    }

    fn shadow(&self, name: &str, arguments: &[Value]) -> Value {
        let name = CString::new(format!("ascribe.{name}")).expect("no name has a zero");
        self.call(llvm::named_function(self.module, name.as_ptr()).expect("defined in shadow.ll"), arguments)
    }

    fn word(&self, number: u64) -> Value {
        self.editor.int(Int::new(64, number))
    }

    fn number(&self, number: u64) -> Value {
        self.editor.int(Int::new(32, number))
    }

    fn bits(&self, value: Val) -> Value {
        self.editor.resize(self.editor.bits_of(value), 64, false)
    }

    fn list_variables(&self, unwritten: &BTreeMap<Symbol, u64>) {
        let (editor, ir) = (&self.editor, self.editor.ir);
        let function = llvm::named_function(self.module, c"ascribe.variables".as_ptr()).expect("declared in shadow.ll");
        editor.build_at_end(llvm::append_block(editor.context, function, UNNAMED));
        let is_listed = |&symbol: &Symbol| {
            ir[symbol].is_final && !(ir[symbol].constant || ir[symbol].thread_local || ir[symbol].nullable)
        };
        // The lists that only the code generator reads have no address.
        for symbol in
            ir.symbols().filter(is_listed).filter(|&symbol| !ir[symbol].name.starts_with("llvm.")).take(MAX_VARIABLES)
        {
            let (address, fact) = (self.bits(ir[symbol].address), unwritten.get(&symbol).copied().unwrap_or(NO_FACT));
            self.shadow(
                "push",
                &[address, self.word(ir[symbol].size), self.number(OBJECT), self.number(fact), self.word(1)],
            );
        }
        llvm::build_return_void(editor.builder);
    }

    fn watch_instruction(&self, instruction: Val) {
        let (ir, operands) = (self.editor.ir, self.editor.ir.operands(instruction));
        if ir.insertion_point(instruction) != Some(instruction) {
            return;
        }
        self.editor.build_before(self.editor.handle(instruction));
        for (pointer, ways, _) in accesses(ir, instruction) {
            self.shadow("accessed", &[self.bits(pointer), self.word(ways.bits().into())]);
        }
        match (ir[instruction].kind, operands) {
            (Kind::Store(_), &[stored, cell]) | (Kind::Update(_), &[cell, .., stored]) => {
                self.expose(stored, Some(cell))
            }
            (Kind::Pure { .. }, &[pointer])
                if matches!(ir.conversion(instruction), Some(Conversion::PointerToInt | Conversion::AddressSpace)) =>
            {
                self.expose(pointer, None);
            }
            (Kind::Call(call), _) => self.watch_call(call),
            _ => {}
        }
    }

    fn expose(&self, value: Val, cell: Option<Val>) {
        let ir = self.editor.ir;
        for part in
            ir.with_parts(value).filter(|&part| ir.constant(ir.original(part)).is_none() && ir.parts(part).is_empty())
        {
            if part == value && is_address(ir, value) {
                let cell = cell.filter(|&cell| is_address(ir, cell)).map_or(self.word(0), |cell| self.bits(cell));
                self.shadow("exposed", &[self.bits(value), cell]);
            } else if is_address(ir, part) && self.editor.handles.get(ir.original(part)).is_some() {
                self.shadow("exposed", &[self.bits(part), self.word(0)]);
            } else if ir.holds_pointers(ir[part].ty) {
                self.shadow("stop", &[]);
            }
        }
    }

    fn watch_call(&self, call: Call) {
        let (ir, site, arguments) = (self.editor.ir, self.editor.ir[call].value, self.editor.ir.arguments(call));
        let callee = ir[call].callee;
        let name = callee.filter(|&callee| !ir[callee].has_body()).map_or("", |callee| ir.name(callee));
        match (name, arguments) {
            ("free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "realloc", &[block, ..]) if is_address(ir, block) => {
                _ = self.shadow("freed", &[self.bits(block)])
            }
            _ if callee
                .is_some_and(|callee| matches!(ir[callee].intrinsic, Some(Intrinsic::MemCopy | Intrinsic::MemSet))) => {
            }
            _ => {
                let seen = callee
                    .filter(|&callee| ir[callee].exact && ir.takes_checks(callee))
                    .map_or(0, |callee| ir[callee].parameters().len());
                for &argument in arguments.iter().skip(seen).filter(|&&argument| ir.holds_pointers(ir[argument].ty)) {
                    self.expose(argument, None);
                    if is_address(ir, argument) {
                        self.shadow("forget", &[self.bits(argument)]);
                    }
                }
            }
        }
        let factors = match (name, arguments) {
            ("malloc" | "_Znwm" | "_Znam", [_]) | ("calloc", [_, _]) => arguments,
            ("realloc", [_, _]) => &arguments[1..],
            _ => return,
        };
        if let Some(next) =
            following(ir, site).filter(|_| is_address(ir, site) && factors.iter().all(|&factor| ir[factor].ty.is_int()))
        {
            self.editor.build_before(self.editor.handle(next));
            let size = factors
                .iter()
                .map(|&factor| self.bits(factor))
                .reduce(|all, one| self.editor.binary(opcode::MUL, all, one));
            self.shadow("allocated", &[self.bits(site), size.expect("there is a factor")]);
        }
    }

    fn watch_frame(&self, function: Func, claims: &[(u64, &MemoryClaim)]) {
        let (editor, ir) = (&self.editor, self.editor.ir);
        let is_slot = |&value: &Val| matches!(ir[value].kind, Kind::Alloca { size: 1.., .. }) && is_address(ir, value);
        let slots: Vec<_> = ir
            .instructions(function)
            .take_while(|&value| matches!(ir[value].kind, Kind::Alloca { .. }))
            .filter(is_slot)
            .take(MAX_SLOTS)
            .collect();
        // Frames above this one are left without a return before these.
        let resumes = ir.instructions(function).filter(|&value| match ir[value].kind {
            Kind::Call(call) => ir.effects(call).has(FunctionFlags::RETURNS_TWICE),
            kind => matches!(kind, Kind::LandingPad { .. }),
        });
        let resumes: Vec<_> = resumes.filter(|&value| following(ir, value).is_some()).collect();
        if slots.is_empty() && claims.is_empty() && resumes.is_empty() {
            return;
        }

        let start = llvm::instructions(editor.handles.block(ir[function].blocks().next().expect("it has a body")));
        let is_alloca = |&instruction: &Value| llvm::opcode(instruction) == opcode::ALLOCA;
        let last_slot = slots.last().map(|&slot| editor.handle(slot));
        let mut rest =
            start.skip_while(|&instruction| last_slot.is_some_and(|last| last != instruction)).skip_while(is_alloca);
        editor.build_before(rest.next().expect("a block has a terminator"));
        let below = self.shadow("mark", &[]);
        let lent: Vec<_> = claims.iter().filter_map(|&(fact, claim)| self.enter(fact, claim)).collect();
        for &slot in &slots {
            let Kind::Alloca { size, .. } = ir[slot].kind else { continue };
            self.shadow(
                "push",
                &[self.bits(slot), self.word(size), self.number(OBJECT), self.number(NO_FACT), self.word(0)],
            );
        }
        let own = self.shadow("mark", &[]);
        claims.iter().for_each(|&(fact, claim)| self.watch_sharing(fact, claim, own));

        for resumed in resumes {
            editor.build_before(llvm::next_instruction(editor.handle(resumed)).expect("it is no terminator"));
            self.shadow("release", &[own]);
        }
        for exit in ir.instructions(function).filter(|&value| matches!(ir[value].kind, Kind::Return | Kind::Resume)) {
            let last =
                ir[ir[exit].block].instructions().rev().find(|&value| !ir.follows_tail_call(value)).unwrap_or(exit);
            editor.build_before(editor.handle(last));
            for &(claim, fact, may_return) in lent.iter().filter(|_| last == exit && ir[exit].kind == Kind::Return) {
                let result = ir.operands(exit).first().filter(|&&result| !may_return && is_address(ir, result));
                self.shadow(
                    "given_back",
                    &[claim, result.map_or(self.word(0), |&result| self.bits(result)), self.number(fact)],
                );
            }
            self.shadow("release", &[below]);
        }
    }

    /// Returns what the function's exits have to check: the entry, its fact, and whether it may be the result.
    fn enter(&self, fact: u64, claim: &MemoryClaim) -> Option<(Value, u64, bool)> {
        let ir = self.editor.ir;
        let pointers = |function: Func| ir[function].parameters().filter(|&parameter| is_address(ir, parameter));
        match *claim {
            MemoryClaim::Touches { function, arguments, others } => {
                let ways = u64::from(arguments.bits() | others.bits() << 2);
                self.shadow(
                    "push",
                    &[self.word(0), self.word(0), self.number(TOUCHES), self.number(fact), self.word(ways)],
                );
                pointers(function).for_each(|parameter| _ = self.shadow("argument", &[self.bits(parameter)]));
            }
            MemoryClaim::Spans { parameter, bytes, lasts } => {
                let lasts = self.editor.int(Int::from_bool(lasts));
                self.shadow("spans", &[self.bits(parameter), self.word(bytes), lasts, self.number(fact)]);
            }
            MemoryClaim::NotKept { parameter, may_return } => {
                let entry = self.shadow("lent", &[self.bits(parameter), self.number(fact)]);
                for other in pointers(ir.function_of(parameter)?).filter(|&other| other != parameter) {
                    self.shadow("also_passed", &[entry, self.bits(other)]);
                }
                return Some((entry, fact, may_return));
            }
            MemoryClaim::Unshared(_) | MemoryClaim::Unwritten(_) => {}
        }
        None
    }

    /// Compares the accesses that are plainly through a parameter with those that are plainly not.
    fn watch_sharing(&self, fact: u64, claim: &MemoryClaim, entered: Value) {
        let (editor, ir) = (&self.editor, self.editor.ir);
        let (&MemoryClaim::Unshared(parameter), Some(function)) = (claim, claim.function(ir)) else { return };
        editor.build_before(entered);
        let (ty, pointer) = (llvm::int_type(editor.context, 256), llvm::pointer_type(editor.context, 0));
        let sides = [(); 2].map(|()| {
            let slot = llvm::build_alloca(editor.builder, ty, UNNAMED);
            llvm::build_store(editor.builder, llvm::const_null(ty), slot);
            llvm::build_cast(editor.builder, opcode::ADDR_SPACE_CAST, slot, pointer, UNNAMED)
        });
        for instruction in ir.instructions(function) {
            for (address, ways, size) in accesses(ir, instruction) {
                let root = ir.base(address).pointer;
                if matches!(ir[root].kind, Kind::Argument(_) | Kind::Constant(_)) {
                    editor.build_before(editor.handle(instruction));
                    let (own, others) = if root == parameter { (sides[0], sides[1]) } else { (sides[1], sides[0]) };
                    self.shadow(
                        "apart",
                        &[
                            own,
                            others,
                            self.bits(address),
                            self.word(size),
                            self.word(ways.bits().into()),
                            self.number(fact),
                        ],
                    );
                }
            }
        }
    }
}

/// A pointer of the usual kind, that may be looked at.
fn is_address(ir: &Ir, value: Val) -> bool {
    ir[value].ty == Type::Pointer(0) && !ir.declared(ir.original(value)).has(ValueFlags::SWIFT_ERROR)
}

fn following(ir: &Ir, instruction: Val) -> Option<Val> {
    let next = ir[ir[instruction].block].instructions().find(|&next| next > instruction)?;
    ir.insertion_point(next)
}

/// `(pointer, ways, size)`, for each access that is certain to touch its first byte.
fn accesses(ir: &Ir, instruction: Val) -> Vec<(Val, ReadWrite, u64)> {
    let length = |length: Val| ir.integer(ir.original(length)).and_then(Int::to_u64).unwrap_or(0);
    let intrinsic = |call: Call| ir[ir[call].callee?].intrinsic;
    let mut all = match (ir[instruction].kind, ir.operands(instruction)) {
        (Kind::Load(access, _), &[from]) => vec![(from, ReadWrite::READ, access.size.into())],
        (Kind::Store(access), &[_, to]) => vec![(to, ReadWrite::WRITE, access.size.into())],
        (Kind::Update(access), &[cell, ..]) => vec![(cell, ReadWrite::all(), access.size.into())],
        (Kind::Call(call), &[to, from, size, ..]) => match intrinsic(call) {
            Some(Intrinsic::MemCopy) => {
                vec![(to, ReadWrite::WRITE, length(size)), (from, ReadWrite::READ, length(size))]
            }
            Some(Intrinsic::MemSet) => vec![(to, ReadWrite::WRITE, length(size))],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    all.retain(|&(pointer, _, size)| is_address(ir, pointer) && size > 0);
    all
}
