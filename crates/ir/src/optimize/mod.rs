//! The optimizer. A driver optimizes again, so this does only what is cheap or what a driver cannot do.
//!
//! Functions are visited callees first. Each has its calls inlined, and is then rebuilt for as long as that turns
//! private memory into values or unrolls a loop. Folding, value numbering and the removal of dead code come with
//! every rebuilding, from the [`Builder`] and [`Replay`](crate::Replay).

mod inline;
mod objects;
mod promote;
mod slots;
mod trip_count;
mod typed;
mod unroll;

use inline::Inliner;
use objects::{Objects, Surroundings};

use crate::{Body, Builder, Error, FunctionId, Linkage, Liveness, Module, Op};

/// Each round can expose the next: an unrolled loop frees an array, which held the address of another.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct OptimizeOptions {
    /// If false, only those calls are inlined that SPIR-V cannot express or the source insists on.
    pub enabled: bool,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// Optimizes the functions that the roots reach. Those that no longer are may be left with empty bodies.
pub fn optimize(module: &mut Module, options: &OptimizeOptions) -> Result<(), Error> {
    let order = module.callees_first();
    module.edit(|b, module| {
        let mut inliner = Inliner::new(module, &order, options.enabled);
        let mut surroundings = Surroundings::of(b, module, &order);
        let mut unrolling_budget = unroll::MODULE_BUDGET + inliner.module_size();
        let mut liveness = Liveness::default();
        for &id in &order {
            if module.function(id).linkage == Linkage::Import {
                continue;
            }
            let mut body = std::mem::take(&mut module.functions[id.0 as usize].body);
            let mut is_analysed = false;
            if !inliner.is_absorbed(id) {
                inliner.expand(b, module, &mut body, &mut liveness)?;
                if options.enabled {
                    surroundings.enter(b, module, &body, is_only_an_entry(module, &inliner, id));
                    is_analysed = simplify(b, &mut body, &mut liveness, &surroundings, &mut unrolling_budget);
                }
            }
            if inliner.is_called(id) && !is_analysed {
                liveness.compute(&body, b);
            }
            module.functions[id.0 as usize].body = body;
            if inliner.is_called(id) {
                inliner.summarize(b, module, id, &liveness);
            }
        }
        // Their memory serves the later stages.
        for &id in order.iter().filter(|&&id| inliner.is_absorbed(id)) {
            module.functions[id.0 as usize].body = Body::default();
        }
        Ok(())
    })
}

fn is_only_an_entry(module: &Module, inliner: &Inliner, id: FunctionId) -> bool {
    !inliner.is_called(id) && !module.callbacks.contains(&id) && module.function(id).linkage == Linkage::Internal
}

/// Says whether it leaves `liveness` that of `body`.
fn simplify(
    b: &mut Builder,
    body: &mut Body,
    liveness: &mut Liveness,
    surroundings: &Surroundings,
    budget: &mut usize,
) -> bool {
    for _ in 0..MAX_ROUNDS {
        if !surroundings.offers_objects(body) && !body.may_have(Op::Continue) && !body.has_unfolded_code {
            break;
        }
        liveness.compute(body, b);
        let mut objects = Objects::find(b, body, liveness, surroundings);
        let rounds = unroll::choose(b, body, liveness, &objects, budget);
        let slots = objects.decide(b, body, surroundings);
        if !objects.any_changes() && rounds.is_empty() && !body.has_unfolded_code {
            return true;
        }
        promote::rebuild(b, body, liveness, &objects, &slots, &rounds);
        b.finish_into(body);
    }
    false
}
