//! Taking out of a kernel whatever its results do not need.

use crate::model::file::ir::{Operator, Temporary};
use crate::model::file::kernel::{Instruction, Kernel, WORTH_SKIPPING};

struct Liveness<'a> {
    code: &'a [Instruction],
    /// By temporary, the positions that give it a value. After those come the positions that write to memory.
    writers: Vec<Vec<usize>>,
    /// By position, the end of the innermost loop around it.
    loop_ends: Vec<Option<usize>>,
    is_live: Vec<bool>,
}

impl<'a> Liveness<'a> {
    fn new(kernel: &'a Kernel, partners: &[usize]) -> Self {
        let (mut writers, mut loop_ends, mut open) = (vec![Vec::new(); kernel.temporaries + 1], Vec::new(), Vec::new());
        for (position, instruction) in kernel.code.iter().enumerate() {
            if let Instruction::Repeat(_) = instruction {
                open.pop();
            }
            loop_ends.push(open.last().copied());
            match instruction {
                Instruction::Let(written, _)
                | Instruction::Declare(written, _)
                | Instruction::Assign { variable: written, .. } => writers[written.0 as usize].push(position),
                Instruction::Store { .. } => writers[kernel.temporaries].push(position),
                Instruction::Loop => open.push(partners[position]),
                _ => {}
            }
        }
        Self { code: &kernel.code, writers, loop_ends, is_live: vec![false; kernel.code.len()] }
    }

    /// Keeps these positions, and all that they need.
    fn keep(&mut self, mut waiting: Vec<usize>) {
        while let Some(position) = waiting.pop() {
            if !std::mem::replace(&mut self.is_live[position], true) {
                let instruction = self.code[position];
                let loads = matches!(instruction, Instruction::Let(_, value) if value.operator == Operator::Load);
                let memory = loads.then_some(Temporary(self.writers.len() as u32 - 1));
                instruction.operands().chain(memory).for_each(|it| waiting.append(&mut self.writers[it.0 as usize]));
                waiting.extend(self.loop_ends[position]);
            }
        }
    }
}

impl Kernel {
    #[must_use]
    pub fn pruned(self) -> Self {
        let partners = self.partners();
        let mut liveness = Liveness::new(&self, &partners);
        liveness.keep(self.results().flat_map(|result| liveness.writers[result.0 as usize].clone()).collect());

        let is_live = |liveness: &Liveness<'_>, at: usize| liveness.is_live[at] || liveness.is_live[partners[at]];
        let is_worth_it = |start: &usize| {
            let live = (start + 1..partners[*start]).filter(|position| is_live(&liveness, *position));
            matches!(self.code[*start], Instruction::If(_))
                && live.map(|position| self.code[position].cost()).sum::<u64>() >= WORTH_SKIPPING
        };
        liveness.keep((0..self.code.len()).filter(is_worth_it).collect());

        let kept = (0..self.code.len()).filter(|position| is_live(&liveness, *position));
        Self { code: kept.map(|position| self.code[position]).collect(), ..self }
    }
}
