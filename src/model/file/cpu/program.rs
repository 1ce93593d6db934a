//! A kernel as the CPU runs it, for one world: with registers for its temporaries, and its constants filled in.

use super::lanes::Pair;
use super::planes::Shape;
use crate::model::file::ir::{Expression, Input, Operand, Operator, Query, Temporary};
use crate::model::file::kernel::{Instruction, Kernel};
use crate::model::file::op::Op;

pub type Register = usize;

/// Where an operand is to be found.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Register(Register),
    /// The same for all lanes.
    Same(u32),
    /// In the planes, at this distance from each lane's own position.
    Neighbour(isize),
}

pub enum Step {
    Input(Register, Input),
    Op(Register, Op, [Source; 2]),
    /// The first two operands are those of the first operation. The second commutes.
    Pair(Register, Pair, [Source; 3]),
    Select(Register, [Source; 3]),
    Cell(Register, u32, [Source; 2]),
    Lookup(Register, Source),
    Load(Register, Source),
    Ask(Register, Query, Source),
    /// Both words come from one hash, whichever are wanted.
    Draw([Option<Register>; 2], [Source; 3]),
    Copy(Register, Source),
    /// As `Copy`, from a register that is not needed again.
    Move(Register, Register),
    /// An address, a value and a condition.
    Store([Source; 3]),
    /// If no lane has the condition, zeroes some registers and goes on at a position.
    Skip(Source, Vec<Register>, usize),
    /// If any site has the condition, goes back to a position.
    Repeat(Source, usize),
}

pub struct Program {
    pub steps: Vec<Step>,
    pub registers: usize,
    pub memory: usize,
    pub outputs: Vec<Source>,
    pub fault: Source,
}

struct Assembler<'a> {
    constants: &'a [u32],
    shape: Shape,
    /// By temporary.
    sources: Vec<Source>,
    last_uses: Vec<usize>,
    free: Vec<Register>,
    registers: usize,
    steps: Vec<Step>,
    /// The last position among the steps that a jump can lead to.
    last_target: usize,
}

impl Program {
    pub fn new(kernel: &Kernel, constants: &[u32], shape: Shape) -> Self {
        let (sources, last_uses) = (vec![Source::Same(0); kernel.temporaries], kernel.last_uses());
        let mut assembler = Assembler {
            constants,
            shape,
            sources,
            last_uses,
            free: Vec::new(),
            registers: 0,
            steps: Vec::new(),
            last_target: 0,
        };
        assembler.assemble(kernel);
        let outputs = kernel.outputs.iter().map(|output| assembler.source(*output)).collect();
        let fault = assembler.source(kernel.fault);
        Self { steps: assembler.steps, registers: assembler.registers, memory: kernel.memory as usize, outputs, fault }
    }
}

impl Assembler<'_> {
    fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Literal(word) => Source::Same(word),
            Operand::Uniform(address) => Source::Same(self.constants[address.0 as usize]),
            Operand::Temporary(temporary) => self.sources[temporary.0 as usize],
        }
    }

    fn register_of(&self, temporary: Temporary) -> Option<Register> {
        if let Source::Register(register) = self.sources[temporary.0 as usize] { Some(register) } else { None }
    }

    fn allocate(&mut self, temporary: Temporary) -> Register {
        let register = self.free.pop().unwrap_or(self.registers);
        self.registers = self.registers.max(register + 1);
        self.sources[temporary.0 as usize] = Source::Register(register);
        register
    }

    fn assemble(&mut self, kernel: &Kernel) {
        let mut ending = vec![Vec::new(); kernel.code.len() + 1];
        kernel
            .code
            .iter()
            .filter_map(Instruction::defined)
            .for_each(|it| ending[self.last_uses[it.0 as usize]].push(it));
        // For each `If` or loop that is open, its position in the kernel and among the steps.
        let mut open = Vec::new();
        for (position, instruction) in kernel.code.iter().enumerate() {
            match *instruction {
                Instruction::Let(to, expression) => match self.pair(expression, position) {
                    Some((pair, operands)) => {
                        let step = Step::Pair(self.allocate(to), pair, operands);
                        self.steps.pop();
                        self.steps.push(step);
                    }
                    None => self.define(to, expression, kernel.code[..position].last()),
                },
                Instruction::Declare(to, value) => {
                    let step = Step::Copy(self.allocate(to), self.source(value));
                    self.steps.push(step);
                }
                Instruction::Assign { variable, value, when } => self.assign(variable, value, when, position),
                Instruction::Store { address, value, when } => {
                    self.steps.push(Step::Store([address, value, when].map(|operand| self.source(operand))));
                }
                Instruction::If(condition) => {
                    open.push((position, self.steps.len()));
                    self.steps.push(Step::Skip(self.source(condition), Vec::new(), 0));
                }
                Instruction::Loop => {
                    self.last_target = self.steps.len();
                    open.push((position, self.last_target));
                }
                Instruction::Repeat(variable) => {
                    let start = open.pop().map_or(0, |(_, step)| step);
                    self.steps.push(Step::Repeat(self.source(Operand::Temporary(variable)), start));
                }
                Instruction::EndIf => {
                    let (start, step) = open.pop().unwrap_or_default();
                    let escaping = kernel.escaping(start, position, &self.last_uses);
                    let (registers, end) = (escaping.filter_map(|it| self.register_of(it)).collect(), self.steps.len());
                    self.last_target = end;
                    if let Step::Skip(_, zeroed, target) = &mut self.steps[step] {
                        (*zeroed, *target) = (registers, end);
                    }
                }
            }
            let ended = Vec::from_iter(ending[position].iter().filter_map(|it| self.register_of(*it)));
            self.free.extend(ended);
        }
    }

    /// The last step and this expression as one, if nothing else needs that step's result.
    fn pair(
        &self,
        Expression { operator, operands: [x, y, _] }: Expression,
        position: usize,
    ) -> Option<(Pair, [Source; 3])> {
        let (Operator::Op(second), &Step::Op(result, first, [a, b])) =
            (operator, self.steps[self.last_target..].last()?)
        else {
            return None;
        };
        let is_result = |operand: Operand| {
            operand
                .temporary()
                .is_some_and(|it| self.register_of(it) == Some(result) && self.last_uses[it.0 as usize] == position)
        };
        let other = [(x, y), (y, x)].into_iter().find(|(one, other)| one != other && is_result(*one))?.1;
        Some((Pair(first, second), [a, b, self.source(other)])).filter(|(pair, _)| pair.is_listed())
    }

    fn define(&mut self, to: Temporary, Expression { operator, operands }: Expression, before: Option<&Instruction>) {
        let all @ [a, b, _] = operands.map(|operand| self.source(operand));
        if let (Operator::Cell(word), Source::Same(dx), Source::Same(dy)) = (operator, a, b) {
            self.sources[to.0 as usize] = Source::Neighbour(self.shape.distance(word, dx, dy));
            return;
        }
        let register = self.allocate(to);
        let first_word = Expression { operator: Operator::Draw(0), operands };
        let follows_first_word = matches!(before, Some(Instruction::Let(_, earlier)) if *earlier == first_word);
        let step = match (operator, self.steps.last_mut()) {
            (Operator::Draw(1), Some(Step::Draw([_, second], _))) if follows_first_word => {
                return *second = Some(register);
            }
            (Operator::Draw(word), _) => Step::Draw([0, 1].map(|it| (it == word).then_some(register)), all),
            (Operator::Input(input), _) => Step::Input(register, input),
            (Operator::Op(op), _) => Step::Op(register, op, [a, b]),
            (Operator::Select, _) => Step::Select(register, all),
            (Operator::Cell(word), _) => Step::Cell(register, word, [a, b]),
            (Operator::Lookup, _) => Step::Lookup(register, a),
            (Operator::Ask(query), _) => Step::Ask(register, query, a),
            (Operator::Load, _) => Step::Load(register, a),
        };
        self.steps.push(step);
    }

    fn assign(&mut self, variable: Temporary, value: Operand, when: Operand, position: usize) {
        let Some(register) = self.register_of(variable) else { return };
        let is_last_use = |source: &Temporary| self.last_uses[source.0 as usize] == position;
        self.steps.push(match (when, value.temporary().filter(is_last_use).and_then(|it| self.register_of(it))) {
            (Operand::ONE, Some(source)) => Step::Move(register, source),
            (Operand::ONE, None) => Step::Copy(register, self.source(value)),
            _ => Step::Select(register, [Source::Register(register), self.source(value), self.source(when)]),
        });
    }
}
