//! A routine once it is optimised, in a form that suits many sites at once.
//!
//! It has no jumps: each value is worked out on every way through the code, and a select takes the one that counts. So
//! an operation may be done for a site that would not have come to it. That is harmless, as all are defined for any
//! words, and a fault is only one more value.

use super::ir::{Expression, Operand, Operator, Query, Temporary};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Let(Temporary, Expression),
    /// Declares one of a loop's variables, with its first value.
    Declare(Temporary, Operand),
    Assign {
        variable: Temporary,
        value: Operand,
        when: Operand,
    },
    /// Writes to the site's own memory, which holds long arrays.
    Store {
        address: Operand,
        value: Operand,
        when: Operand,
    },
    /// All up to the matching `EndIf` may be skipped where this is 0. What it defines must then be 0.
    If(Operand),
    EndIf,
    Loop,
    /// Goes back to the matching `Loop` if this variable is not 0. More rounds change nothing for a finished site.
    Repeat(Temporary),
}

impl Instruction {
    pub fn defined(&self) -> Option<Temporary> {
        if let Self::Let(temporary, _) | Self::Declare(temporary, _) = self { Some(*temporary) } else { None }
    }

    /// All that it needs, including a variable that it changes.
    pub fn operands(&self) -> impl Iterator<Item = Temporary> + use<> {
        let zero = Operand::ZERO;
        let all = match *self {
            Self::Let(_, expression) => expression.operands,
            Self::Declare(_, operand) | Self::If(operand) => [operand, zero, zero],
            Self::Assign { variable, value, when } => [Operand::Temporary(variable), value, when],
            Self::Store { address, value, when } => [address, value, when],
            Self::Repeat(variable) => [Operand::Temporary(variable), zero, zero],
            Self::EndIf | Self::Loop => [zero; 3],
        };
        all.into_iter().filter_map(Operand::temporary)
    }

    /// About how many instructions a GPU takes for it.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Let(_, expression) => expression.cost(),
            // A loop is always worth skipping.
            Self::Loop => WORTH_SKIPPING,
            Self::EndIf => 0,
            _ => 1,
        }
    }
}

/// Less work than this is done for every site, with no `If` around it.
pub const WORTH_SKIPPING: u64 = 32;
const QUICK_SIZE: u64 = 10_000;
const QUICK_MEMORY: u32 = 300;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub code: Vec<Instruction>,
    pub outputs: Vec<Operand>,
    /// The code of the first fault, or 0.
    pub fault: Operand,
    pub temporaries: usize,
    /// The words of the site's own memory.
    pub memory: u32,
    /// The most instructions that one call can take on a GPU.
    pub cost: u64,
}

impl Kernel {
    pub fn can_fault(&self) -> bool {
        self.fault != Operand::ZERO
    }

    /// The temporaries that are needed once it has run.
    pub fn results(&self) -> impl Iterator<Item = Temporary> {
        self.outputs.iter().chain([&self.fault]).filter_map(|result| result.temporary())
    }

    /// All that it asks, each with its operand.
    pub fn queries(&self) -> impl Iterator<Item = (Query, Operand)> {
        self.code.iter().filter_map(|instruction| match *instruction {
            Instruction::Let(_, Expression { operator: Operator::Ask(query), operands }) => Some((query, operands[0])),
            _ => None,
        })
    }

    pub fn asks(&self, query: Query) -> bool {
        self.queries().any(|(asked, _)| asked == query)
    }

    pub fn has_loops(&self) -> bool {
        self.code.contains(&Instruction::Loop)
    }

    /// About how many instructions a GPU's compiler makes of it.
    pub fn size(&self) -> u64 {
        self.code.iter().map(Instruction::cost).sum()
    }

    /// SwiftShader's time grows with the square of the instructions, and lavapipe's with that of the memory.
    pub fn is_slow_to_compile(&self) -> bool {
        self.size() > QUICK_SIZE || self.memory > QUICK_MEMORY
    }

    /// For each `If` or `Loop` the position of its end, and the reverse. Any other instruction has its own.
    pub fn partners(&self) -> Vec<usize> {
        let (mut partners, mut open) = (Vec::from_iter(0..self.code.len()), Vec::new());
        for (position, instruction) in self.code.iter().enumerate() {
            match instruction {
                Instruction::If(_) | Instruction::Loop => open.push(position),
                Instruction::EndIf | Instruction::Repeat(_) => partners.swap(open.pop().unwrap_or(position), position),
                _ => {}
            }
        }
        partners
    }

    /// For each temporary, the last position at which it is needed. A loop needs what came before it to its very end.
    pub fn last_uses(&self) -> Vec<usize> {
        let (partners, mut loops) = (self.partners(), Vec::new());
        let (mut definitions, mut last_uses) = (vec![0; self.temporaries], vec![0; self.temporaries]);
        for (position, instruction) in self.code.iter().enumerate() {
            for Temporary(used) in instruction.operands() {
                let entered = loops.iter().find(|start| **start > definitions[used as usize]);
                last_uses[used as usize] = entered.map_or(position, |start: &usize| partners[*start]);
            }
            match instruction {
                Instruction::Loop => loops.push(position),
                Instruction::Repeat(_) => _ = loops.pop(),
                other => other.defined().into_iter().for_each(|it| definitions[it.0 as usize] = position),
            }
        }
        self.results().for_each(|result| last_uses[result.0 as usize] = self.code.len());
        last_uses
    }

    /// What is defined between two positions, and needed after them.
    pub fn escaping(&self, start: usize, end: usize, last_uses: &[usize]) -> impl Iterator<Item = Temporary> {
        let defined = self.code[start..end].iter().filter_map(Instruction::defined);
        defined.filter(move |temporary| last_uses[temporary.0 as usize] > end)
    }
}
