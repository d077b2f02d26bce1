//! Adds run-time checks to a module.

mod runtime;
mod shadow;
mod terms;
mod unwinding;

use ascribe_arith::Int;
use ascribe_framework::Key;
use runtime::{Records, Runtime};

use super::Editor;
use crate::llvm::codes::{attribute_index, opcode};
use crate::llvm::{self, UNNAMED, Value};
use crate::lower::Handles;
use crate::{Error, Func, Ir, Kind, Probe, Val};

/// What no longer holds of a function that counts its checks and may abort.
const STALE: [&str; 6] = ["memory", "willreturn", "speculatable", "nosync", "nofree", "nocallback"];

struct Instrumenter<'a> {
    editor: Editor<'a>,
    module: llvm::Module,
    runtime: Runtime,
}

/// Takes each fact's description, with the places that watch it.
pub(crate) fn instrument(
    module: llvm::Module,
    ir: &Ir,
    handles: &Handles,
    facts: &[(String, Vec<Probe>)],
) -> Result<(), Error> {
    let (mut records, mut probes) = (Records::default(), Vec::new());
    for (description, watching) in facts {
        if !watching.iter().all(|probe| fits(ir, handles, probe)) {
            return Err(Error::BadEdit(format!("the check of {description}")));
        }
        let printed = if let Some(&Probe::Holds { value, .. }) = watching.first() { Some(ir[value].ty) } else { None };
        let record = records.add(description, printed);
        probes.extend(watching.iter().map(|probe| (record, probe)));
    }
    drop_stale_attributes(module);
    let claims = probes.iter().filter_map(|&(fact, probe)| match probe {
        Probe::Memory(claim) => Some((fact, claim)),
        _ => None,
    });
    let claims: Vec<_> = claims.collect();
    let runtime = Runtime::link(module, &records, !claims.is_empty())?;
    let mut instrumenter = Instrumenter { editor: Editor::new(module, ir, handles), module, runtime };
    // What is never reached goes first, since the facts about values there rest on it. Calls are replaced last.
    probes.sort_by_key(|(_, probe)| match probe {
        Probe::Never(_) => 0,
        Probe::Holds { .. } | Probe::Memory(_) => 1,
        Probe::NoReentry(_) => 2,
        Probe::NoUnwind(_) => 3,
    });
    let (early, late) = probes
        .split_at(probes.partition_point(|(_, probe)| !matches!(probe, Probe::NoReentry(_) | Probe::NoUnwind(_))));
    early.iter().for_each(|&(fact, probe)| instrumenter.add(fact, probe));
    if !claims.is_empty() {
        instrumenter.watch_memory(&claims);
    }
    late.iter().for_each(|&(fact, probe)| instrumenter.add(fact, probe));
    if !claims.is_empty() {
        instrumenter.erase_lifetime_markers();
    }
    Ok(())
}

fn fits(ir: &Ir, handles: &Handles, probe: &Probe) -> bool {
    let exists = |value: Val| (value.index() as usize) < ir.values.len();
    let is_scalar = |value: Val| exists(value) && ir[value].ty.is_scalar() && handles.get(ir.original(value)).is_some();
    match *probe {
        Probe::Holds { before, value, ref condition } => {
            let is_there = |value: Val| {
                is_scalar(value)
                    && ir.function_of(ir.original(value)).is_none_or(|home| ir.function_of(before) == Some(home))
            };
            exists(before) && is_there(value) && condition.names_only(&is_there)
        }
        Probe::Never(instruction) => exists(instruction),
        Probe::Memory(_) => true,
        Probe::NoUnwind(function) | Probe::NoReentry(function) => ir[function].has_body(),
    }
}

fn drop_stale_attributes(module: llvm::Module) {
    let (stale, captures) = (STALE.map(llvm::attribute_id), llvm::attribute_id("captures"));
    let clear = |holder: Value, parameters: u32| {
        stale.iter().for_each(|&kind| llvm::remove_attribute_at(holder, attribute_index::FUNCTION, kind));
        (1..=parameters).for_each(|index| llvm::remove_attribute_at(holder, index, captures));
    };
    for function in llvm::functions(module).filter(|&function| llvm::intrinsic_id(function) == 0) {
        clear(function, llvm::parameters(function).count() as u32);
        let instructions = llvm::blocks(function).flat_map(llvm::instructions);
        for call in instructions.filter(|&call| matches!(llvm::opcode(call), opcode::CALL | opcode::INVOKE)) {
            clear(call, llvm::argument_count(call));
        }
    }
}

impl Instrumenter<'_> {
    fn add(&mut self, fact: u64, probe: &Probe) {
        let editor = &self.editor;
        match *probe {
            Probe::Holds { before, value, ref condition } => {
                editor.build_before(editor.handle(before));
                let bits = editor.bits_of(value);
                self.report(editor.condition(condition, bits), fact, Some((value, bits)));
            }
            Probe::Never(instruction) => {
                editor.build_before(editor.handle(instruction));
                self.report_reached(fact);
            }
            // These are added all at once.
            Probe::Memory(_) => {}
            Probe::NoReentry(function) => self.watch_entries(function, fact),
            Probe::NoUnwind(function) => self.watch_unwinding(function, fact),
        }
    }

    fn watch_entries(&self, function: Func, fact: u64) {
        let (editor, ir) = (&self.editor, self.editor.ir);
        let (handle, fact) = (editor.handles.function(function), editor.int(Int::new(32, fact)));
        // The runtime looks for its frames on the stack.
        llvm::remove_attribute_at(handle, attribute_index::FUNCTION, llvm::attribute_id("alwaysinline"));
        for (name, value) in [("noinline", 0), ("uwtable", 2)] {
            let attribute = llvm::create_attribute(editor.context, llvm::attribute_id(name), value);
            llvm::add_attribute_at(handle, attribute_index::FUNCTION, attribute);
        }
        editor.build_before(editor.handle(ir.instructions(function).next().expect("it has a body")));
        let pointer = llvm::pointer_type(editor.context, 0);
        let address = llvm::build_cast(editor.builder, opcode::ADDR_SPACE_CAST, handle, pointer, UNNAMED);
        self.call(self.runtime.enter, &[fact, address]);
        for exit in ir.instructions(function).filter(|&value| ir[value].kind == Kind::Return) {
            if !ir.follows_tail_call(exit) {
                editor.build_before(editor.handle(exit));
                self.call(self.runtime.leave, &[fact]);
            }
        }
    }

    fn report_reached(&self, fact: u64) {
        self.report(self.editor.int(Int::from_bool(false)), fact, None);
    }

    fn report(&self, holds: Value, fact: u64, checked: Option<(Val, Value)>) {
        let [high, low, float] = self.editor.printed(checked);
        self.call(self.runtime.check, &[holds, self.editor.int(Int::new(32, fact)), high, low, float]);
    }

    fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (ty, count) = (llvm::value_type(function), arguments.len() as u32);
        llvm::build_call(self.editor.builder, ty, function, arguments.as_ptr(), count, std::ptr::null(), 0, UNNAMED)
    }
}
