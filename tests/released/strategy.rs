//! A fixpoint strategy of one's own. Try `cargo run --example strategy -- compare examples/demo.ll`.

use ascribe::Ascribe;
use ascribe::framework::strategy::{Graph, Solver, Stop, Strategy};

/// Sweeps forwards and backwards in turn, so that facts travel quickly whichever way they flow.
struct Shuttle;

impl Strategy for Shuttle {
    fn name(&self) -> &str {
        "shuttle"
    }

    fn summary(&self) -> &str {
        "sweeps over what is stale, forwards and backwards in turn"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let mut order = graph.instances().to_vec();
        let mut stale = vec![true; graph.instance_count()];
        while order.iter().any(|instance| stale[instance.index()]) {
            for &instance in &order {
                if std::mem::take(&mut stale[instance.index()])
                    && let Some(risen) = solver.fire(instance)?
                {
                    graph.readers(risen).iter().for_each(|reader| stale[reader.index()] = true);
                }
            }
            order.reverse();
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with_strategy(Shuttle).main()
}
