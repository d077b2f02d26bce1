//! Leaving a function other than by its return: exceptions and `exit`.

use super::builder::Builder;
use super::types::I32;

impl Builder<'_> {
    /// Throws or exits under some condition, if the program and the function may.
    pub fn abnormal_exit(&mut self) {
        if self.role.quiet {
            return;
        }
        if self.program.may_throw && !self.role.is_main && self.program.chance(70) {
            let condition = self.condition();
            self.may_unwind = true;
            self.leave_if(&condition, |b| {
                b.publish_sum();
                let payload = b.pick_or_constant(I32);
                b.emit(format!("call void {}({payload})", b.program.symbol("throw")));
                b.emit("unreachable".to_owned());
            });
        } else if self.program.may_exit && self.program.chance(40) {
            // Two conditions, so that most programs run on. That the helper never returns is left to deduce.
            let (first, second) = (self.condition(), self.condition());
            let both = self.binary("and", &first, &second);
            self.only_if(&both, |b| {
                b.publish_sum();
                b.emit(format!("call void {}()", b.program.symbol("finish")));
                b.few_statements();
            });
        }
    }

    /// Completes an `invoke` with its two destinations. `on_return` fills the normal one.
    pub fn invoke(&mut self, invoke: String, callee_may_unwind: bool, on_return: impl FnOnce(&mut Self)) {
        let (mut join, normal, pad) = (self.plan_random_join(), self.fresh("returned"), self.fresh("pad"));
        self.has_landing_pad = true;
        self.emit(format!("{invoke} to label %{normal} unwind label %{pad}"));
        self.start_block(&normal);
        self.arm(&mut join, on_return);

        self.start_block(&pad);
        let catches = self.role.is_main || self.program.chance(60);
        let landed =
            self.name(format!("landingpad {{ ptr, i32 }} {}", if catches { "catch ptr null" } else { "cleanup" }));
        if self.program.may_throw {
            self.forget_escaped();
        }
        if catches {
            self.arm(&mut join, |b| b.catch(&landed));
        } else {
            self.may_unwind |= callee_may_unwind;
            self.publish_sum();
            self.emit(format!("resume {{ ptr, i32 }} {landed}"));
        }
        self.continue_at(join);
    }

    fn catch(&mut self, landed: &str) {
        if self.program.may_throw {
            let exception = self.name(format!("extractvalue {{ ptr, i32 }} {landed}, 0"));
            let object = self.name(format!("call ptr @__cxa_begin_catch(ptr {exception})"));
            let payload = self.compute(I32, format!("load i32, ptr {object}"));
            self.emit("call void @__cxa_end_catch()".to_owned());
            self.bind(payload);
        }
        self.few_statements();
    }

    /// The clause of the function's header that landing pads need.
    pub fn personality(&self) -> String {
        match (self.has_landing_pad, self.program.may_throw) {
            (false, _) => String::new(),
            (true, true) => " personality ptr @__gxx_personality_v0".to_owned(),
            (true, false) => format!(" personality ptr {}", self.program.symbol("personality")),
        }
    }
}
