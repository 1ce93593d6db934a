//! From a routine to a kernel. This never changes a result, and the reference does without it.

mod bounds;
mod emitter;
mod flow;
mod loops;
mod prune;

use self::emitter::Emitter;
use self::flow::{Flow, OutOfSteps, Unrolling};
use self::loops::RESERVED_STEPS;
use super::constants::Recipe;
use super::ir::{MOST_ROUNDS, Routine};
use super::kernel::Kernel;
use super::lower::INSTRUCTIONS_IN_A_ROUND;

/// The steps that may go into unrolling short loops, in one file.
const STEPS_FOR_UNROLLING: u64 = 1_000_000;
/// And into following all of one routine's loops to their ends, which takes some hundredths of a second.
const STEPS_FOR_A_SURVEY: u64 = 250_000;

/// It has a limit on its work for a whole file.
pub struct Optimizer {
    steps_left: u64,
}

impl Optimizer {
    pub fn new() -> Self {
        Self { steps_left: RESERVED_STEPS + STEPS_FOR_UNROLLING }
    }

    /// `None` for a routine that is too large.
    pub fn kernel(&mut self, routine: &Routine, recipe: &mut Recipe) -> Option<Kernel> {
        let length = recipe.length();
        let kernel = self.translate(routine, recipe, true)?;
        if !kernel.has_loops() {
            return Some(Kernel { cost: kernel.size(), ..kernel });
        }
        match self.survey(routine, recipe) {
            Some(whole) if whole.can_fault() => Some(Kernel { cost: whole.cost, ..kernel }),
            Some(whole) => {
                recipe.truncate(length).for_each(drop);
                Some(Kernel { cost: whole.cost, ..self.translate(routine, recipe, false)? })
            }
            None => {
                let of_loops = u64::from(MOST_ROUNDS) * kernel.size().min(INSTRUCTIONS_IN_A_ROUND);
                Some(Kernel { cost: kernel.size() + of_loops, ..kernel })
            }
        }
    }

    fn translate(&mut self, routine: &Routine, recipe: &mut Recipe, checks_faults: bool) -> Option<Kernel> {
        let mut flow = Flow::new(routine, Emitter::new(recipe), Unrolling::Small, self.steps_left);
        flow.checks_faults = checks_faults;
        let kernel = flow.finish(routine).ok()?;
        self.steps_left = flow.steps_left;
        Some(kernel.pruned())
    }

    /// The routine with no loops left, if they can all be seen to end. It shows the cost, and which checks can fail.
    fn survey(&mut self, routine: &Routine, recipe: &mut Recipe) -> Option<Kernel> {
        let (length, steps) = (recipe.length(), STEPS_FOR_A_SURVEY.min(self.steps_left.checked_sub(RESERVED_STEPS)?));
        let mut flow = Flow::new(routine, Emitter::new(recipe), Unrolling::All, steps);
        let whole = flow.finish(routine);
        self.steps_left -= steps - flow.steps_left;
        recipe.truncate(length).for_each(drop);
        whole.ok()
    }
}

impl Flow<'_> {
    fn finish(&mut self, routine: &Routine) -> Result<Kernel, OutOfSteps> {
        self.statements(&routine.body)?;
        Ok(Kernel {
            code: self.emitter.code.iter().flatten().copied().collect(),
            outputs: routine.outputs.iter().map(|output| self.value(*output)).collect(),
            fault: self.state.words[self.fault_address()],
            temporaries: self.emitter.temporaries.len(),
            memory: self.in_memory.iter().map(|variable| variable.first + variable.words).max().unwrap_or(0),
            // Each branch that is known here is a counter and a test in the kernel that runs.
            cost: self.emitter.cost + 4 * self.decided,
        })
    }
}
