//! Catches the exceptions that would leave a function.

use ascribe_arith::Int;

use super::Instrumenter;
use crate::llvm::{self, BasicBlock, UNNAMED, Value};
use crate::{Block, Func, FunctionFlags, Kind, Val};

/// The personality of C, which runs cleanups for any language's exceptions.
const PERSONALITY: &std::ffi::CStr = c"__gcc_personality_v0";

impl Instrumenter<'_> {
    /// Reports each `resume`, and makes each call that could let an exception through an invoke that reports it.
    pub(super) fn watch_unwinding(&mut self, function: Func, fact: u64) {
        let ir = self.editor.ir;
        self.editor.build_before(self.editor.handle(ir.instructions(function).next().expect("it has a body")));
        self.report(self.editor.int(Int::from_bool(true)), fact, None);
        for resume in ir.instructions(function).filter(|&value| ir[value].kind == Kind::Resume) {
            self.editor.build_before(self.editor.handle(resume));
            self.report_reached(fact);
        }
        let may_unwind = |&value: &Val| {
            let Kind::Call(call) = ir[value].kind else { return false };
            let (site, is_intrinsic) = (&ir[call], |callee: Func| ir[callee].intrinsic.is_some());
            let cannot_be_invoke = site.opaque || site.must_tail || site.callee.is_some_and(is_intrinsic);
            !(cannot_be_invoke || site.declared.has(FunctionFlags::NOUNWIND) || site.unwind.is_some())
        };
        let mut pad = None;
        for block in ir[function].blocks() {
            let calls: Vec<_> = ir[block].instructions().filter(may_unwind).collect();
            if !calls.is_empty() {
                let pad = *pad.get_or_insert_with(|| self.landing_pad(function, fact));
                self.invoke_all(block, calls.into_iter().map(|call| self.editor.handle(call)).collect(), pad);
            }
        }
    }

    fn landing_pad(&self, function: Func, fact: u64) -> BasicBlock {
        let (editor, ir, context) = (&self.editor, self.editor.ir, self.editor.context);
        let (handle, word) = (editor.handles.function(function), llvm::int_type(context, 32));
        let personality = if llvm::has_personality(handle) != 0 {
            llvm::personality(handle)
        } else {
            llvm::named_function(self.module, PERSONALITY.as_ptr()).unwrap_or_else(|| {
                llvm::add_function(self.module, PERSONALITY.as_ptr(), llvm::function_type(word, std::ptr::null(), 0, 1))
            })
        };
        // All pads of a function have one type.
        let other = ir.instructions(function).find(|&value| matches!(ir[value].kind, Kind::LandingPad { .. }));
        let usual = [llvm::pointer_type(context, 0), word];
        let ty = other
            .map_or_else(|| llvm::struct_type(context, usual.as_ptr(), 2, 0), |pad| llvm::type_of(editor.handle(pad)));
        let pad = llvm::append_block(context, handle, UNNAMED);
        editor.build_at_end(pad);
        llvm::set_cleanup(llvm::build_landing_pad(editor.builder, ty, personality, 0, UNNAMED), 1);
        self.report_reached(fact);
        llvm::build_unreachable(editor.builder);
        pad
    }

    /// What comes before each call moves to a new block ahead, so that the phis of the successors stay as they are.
    fn invoke_all(&mut self, block: Block, calls: Vec<Value>, pad: BasicBlock) {
        let editor = &mut self.editor;
        let (last, terminator) = (editor.handles.block(block), editor.handle(editor.ir[block].terminator()));
        let mut heads: Vec<_> = calls.iter().map(|_| llvm::insert_block(editor.context, last, UNNAMED)).collect();
        // With a terminator in the block, LLVM would rename it in those phis too.
        llvm::detach(terminator);
        llvm::replace_uses(llvm::block_as_value(last), llvm::block_as_value(heads[0]));
        editor.append(last, terminator);
        heads.push(last);
        for (call, ends) in calls.into_iter().zip(heads.windows(2)) {
            for instruction in llvm::instructions(last).take_while(|&instruction| instruction != call) {
                llvm::detach(instruction);
                editor.append(ends[0], instruction);
            }
            editor.build_at_end(ends[0]);
            let invoke = editor.build_call_like(call, Some([ends[1], pad]));
            editor.supersede(call, invoke);
        }
    }
}
