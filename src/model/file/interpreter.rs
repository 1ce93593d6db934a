//! Running a routine for one site, as plainly as can be.

use super::ir::{Expression, Input, Label, Operand, Operator, Query, Routine, Statement};
use crate::model::FaultCode;
use crate::world::{Key, Site, Stream, threefry};

/// What is the same for all sites in one pass over the world.
#[derive(Clone, Copy, Default)]
pub struct Environment<'a> {
    pub constants: &'a [u32],
    pub seed: u64,
    /// The number of ticks completed.
    pub tick: u64,
    pub is_torus: bool,
    /// The ends of a colour mode's ramp.
    pub ramp: [u32; 2],
}

impl Environment<'_> {
    /// `site` is a column and a row.
    pub fn input(&self, input: Input, site: [u32; 2]) -> u32 {
        match input {
            Input::Column => site[0],
            Input::Row => site[1],
            Input::Now => self.tick as u32,
            Input::IsTorus => self.is_torus.into(),
            Input::Low => self.ramp[0],
            Input::High => self.ramp[1],
        }
    }

    pub fn key(&self, stream: u32) -> [u32; 2] {
        Key::new(self.seed, self.tick, Stream(stream as u8)).0
    }
}

/// What a routine can read of the world around its site.
#[derive(Clone, Copy)]
pub struct Neighbourhood<'a> {
    /// Gives one word of the cell at an offset.
    pub cells: &'a dyn Fn([i32; 2], u32) -> u32,
    /// Is given a query with its operand.
    pub answers: &'a dyn Fn(Query, u32) -> u32,
}

impl Neighbourhood<'_> {
    pub const EMPTY: Self = Self { cells: &|_, _| 0, answers: &|_, _| 0 };
}

/// Why the statements of a block stopped before its end.
enum Jump {
    Leave(Label),
    Fault(FaultCode),
}

pub struct Interpreter<'a> {
    routine: &'a Routine,
    environment: Environment<'a>,
    temporaries: Vec<u32>,
    memory: Vec<u32>,
    site: [u32; 2],
    /// How many statements it has run, over all calls.
    pub steps: u64,
}

impl<'a> Interpreter<'a> {
    pub fn new(routine: &'a Routine, environment: Environment<'a>) -> Self {
        let [temporaries, memory] = [routine.temporaries, routine.memory].map(|words| vec![0; words as usize]);
        Self { routine, environment, temporaries, memory, site: [0; 2], steps: 0 }
    }

    /// Returns the routine's outputs.
    pub fn call(&mut self, site: [u32; 2], around: Neighbourhood<'_>) -> Result<impl Iterator<Item = u32>, FaultCode> {
        self.site = site;
        match self.run(&self.routine.body, around) {
            Err(Jump::Fault(code)) => Err(code),
            _ => Ok(self.routine.outputs.iter().map(|output| self.value(*output))),
        }
    }

    /// Calls `founder_gene` or `mutate`.
    pub fn gene(&mut self, site: Site, [first, second]: [u32; 2]) -> Result<u16, FaultCode> {
        let arguments = [site.x, site.y, first, second];
        let answers = &|query, _| if let Query::Argument(position) = query { arguments[position as usize] } else { 0 };
        Ok(self.call([site.x, site.y], Neighbourhood { answers, ..Neighbourhood::EMPTY })?.next().unwrap_or(0) as u16)
    }

    fn value(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Temporary(temporary) => self.temporaries[temporary.0 as usize],
            Operand::Uniform(address) => self.environment.constants[address.0 as usize],
            Operand::Literal(word) => word,
        }
    }

    fn evaluate(&self, expression: &Expression, around: Neighbourhood<'_>) -> u32 {
        let [first, second, third] = &expression.operands;
        let (a, b) = (self.value(*first), self.value(*second));
        match expression.operator {
            Operator::Input(input) => self.environment.input(input, self.site),
            Operator::Op(op) => op.apply(a, b),
            Operator::Select => [a, b][usize::from(self.value(*third) != 0)],
            Operator::Cell(word) => (around.cells)([a as i32, b as i32], word),
            Operator::Ask(query) => (around.answers)(query, a),
            Operator::Lookup => self.environment.constants[a as usize],
            Operator::Load => self.memory[a as usize],
            Operator::Draw(word) => threefry(self.environment.key(a), [b, self.value(*third)])[word as usize],
        }
    }

    fn run(&mut self, statements: &[Statement], around: Neighbourhood<'_>) -> Result<(), Jump> {
        self.steps += statements.len() as u64;
        for statement in statements {
            match statement {
                Statement::Let(to, expression) => self.temporaries[to.0 as usize] = self.evaluate(expression, around),
                Statement::Load { to, variable, offset } => {
                    self.temporaries[to.0 as usize] = self.memory[(variable.first + self.value(*offset)) as usize];
                }
                Statement::Store { variable, offset, value } => {
                    let address = variable.first + self.value(*offset);
                    self.memory[address as usize] = self.value(*value);
                }
                Statement::If { condition, accept, reject } => {
                    self.run(if self.value(*condition) != 0 { accept } else { reject }, around)?;
                }
                Statement::Block(label, body) => _ = self.is_left(*label, body, around)?,
                Statement::Loop(label, body) => while !self.is_left(*label, body, around)? {},
                Statement::Leave(label) => return Err(Jump::Leave(*label)),
                Statement::Fault { condition, code } if self.value(*condition) != 0 => return Err(Jump::Fault(*code)),
                Statement::Fault { .. } => {}
            }
        }
        Ok(())
    }

    /// Runs the body of a block or a loop once.
    fn is_left(&mut self, label: Label, body: &[Statement], around: Neighbourhood<'_>) -> Result<bool, Jump> {
        match self.run(body, around) {
            Err(Jump::Leave(target)) if target == label => Ok(true),
            outcome => outcome.map(|()| false),
        }
    }
}
