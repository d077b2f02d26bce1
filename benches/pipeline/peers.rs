//! `peers/INPUT/TOOL`: deducing, rewriting and verifying a module that has been read, by Ascribe and by LLVM's passes.
//!
//! `ascribe-values` does the job of `llvm-ipsccp`, and `ascribe` that of `llvm-classic`.

use ascribe::Module;
use criterion::{BatchSize, Criterion};

use crate::inputs::Input;

pub fn measure(criterion: &mut Criterion, input: &Input) {
    let mut group = crate::group(criterion, format!("peers/{}", input.name));
    let mut measure = |tool: &str, rewrite: &dyn Fn(&mut Module<'static>)| {
        group.bench_function(tool, |bencher| {
            bencher.iter_batched_ref(|| input.read(), rewrite, BatchSize::PerIteration)
        });
    };
    let values = crate::serial().only(["liveness", "potential-values", "nonnull"]).unwrap();
    for (tool, ascribe) in [("ascribe-values", values), ("ascribe", crate::serial())] {
        measure(tool, &|module| _ = ascribe.optimize(module).unwrap());
    }
    for (tool, passes) in
        [("llvm-ipsccp", c"ipsccp"), ("llvm-classic", c"ipsccp,cgscc(function-attrs),rpo-function-attrs")]
    {
        measure(tool, &|module| module.run_passes(passes).and_then(|()| module.verify()).unwrap());
    }
}
