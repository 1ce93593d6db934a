//! A model's code with no types and no calls: operations on words, in blocks and loops.
//!
//! Lowering makes a [`Routine`] of each function that the engine calls. The reference runs that as it is, and the other
//! backends run the kernel that the optimiser makes of it.

use super::op::Op;
use crate::model::FaultCode;

/// The most rounds of loops in one call. Lavapipe ends an invocation's loops after 65,535.
pub const MOST_ROUNDS: u32 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Temporary(pub u32);

/// A position among a world's constants, which are all words that depend only on its size and its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operand {
    Temporary(Temporary),
    /// One of the world's constants.
    Uniform(Address),
    Literal(u32),
}

impl Operand {
    pub const ZERO: Self = Self::Literal(0);
    pub const ONE: Self = Self::Literal(1);

    pub fn temporary(self) -> Option<Temporary> {
        if let Self::Temporary(temporary) = self { Some(temporary) } else { None }
    }

    pub fn literal(self) -> Option<u32> {
        if let Self::Literal(word) = self { Some(word) } else { None }
    }
}

/// What a routine is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The site's column, or for a table, the entry's index.
    Column,
    Row,
    /// The low bits of the number of ticks completed.
    Now,
    IsTorus,
    /// The ends of a colour mode's ramp.
    Low,
    High,
}

/// What a routine can ask about its site's post and its individual. Some take an operand.
///
/// A message is one cell that was sent. Each backend numbers them in its own way, and 0 is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// How many messages have come.
    Arrivals,
    /// The message at a position among those, best first.
    Arrival,
    /// This word of a message's cell. The word after the last is 0 unless the sender held an individual.
    Message(u32),
    /// A bit for each of the site's own sends that came first.
    Wins,
    /// The gene at a position, which is in range.
    Gene,
    Founder,
    Hue,
    /// For `founder_gene` and `mutate`: the column, the row, and then their own arguments.
    Argument(u32),
}

/// What an [`Expression`] does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Input(Input),
    Op(Op),
    /// The first operand if the third is 0, and otherwise the second.
    Select,
    /// This word of the cell at the offset that the operands give.
    Cell(u32),
    /// The world's constant at an address.
    Lookup,
    /// The word at an address of the site's own memory, which only kernels have.
    Load,
    /// The first or the second word of a draw. The operands are the stream and the two words of the counter.
    Draw(u32),
    Ask(Query),
}

/// Operands that the operator does not need are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub operator: Operator,
    pub operands: [Operand; 3],
}

impl Expression {
    pub fn new<const N: usize>(operator: Operator, given: [Operand; N]) -> Self {
        Self { operator, operands: std::array::from_fn(|at| given.get(at).copied().unwrap_or(Operand::ZERO)) }
    }

    /// About how many instructions a GPU takes for it.
    pub fn cost(&self) -> u64 {
        match self.operator {
            Operator::Op(op) => op.cost(),
            Operator::Draw(_) => 40,
            Operator::Ask(Query::Arrival | Query::Wins) => 30,
            Operator::Cell(_) | Operator::Ask(_) => 4,
            Operator::Input(_) | Operator::Select | Operator::Lookup | Operator::Load => 1,
        }
    }
}

/// A run of words that can be changed. Those of a call are used again once it has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub first: u32,
    pub words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

#[derive(Debug)]
pub enum Statement {
    Let(Temporary, Expression),
    Load {
        to: Temporary,
        variable: Variable,
        offset: Operand,
    },
    Store {
        variable: Variable,
        offset: Operand,
        value: Operand,
    },
    If {
        condition: Operand,
        accept: Vec<Statement>,
        reject: Vec<Statement>,
    },
    Block(Label, Vec<Statement>),
    /// Repeats until it is left.
    Loop(Label, Vec<Statement>),
    /// Goes on after the block or the loop with this label.
    Leave(Label),
    /// Ends the routine with a fault if the condition holds.
    Fault {
        condition: Operand,
        code: FaultCode,
    },
}

/// Shows `visit` each statement, at any depth.
pub fn walk<'a>(statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        match statement {
            Statement::If { accept, reject, .. } => [accept, reject].into_iter().for_each(|arm| walk(arm, visit)),
            Statement::Block(_, body) | Statement::Loop(_, body) => walk(body, visit),
            _ => {}
        }
    }
}

#[derive(Debug, Default)]
pub struct Routine {
    pub body: Vec<Statement>,
    pub outputs: Vec<Operand>,
    pub temporaries: u32,
    /// The words that its variables take.
    pub memory: u32,
}

impl Routine {
    pub fn has_loops(&self) -> bool {
        let mut has_one = false;
        walk(&self.body, &mut |statement| has_one |= matches!(statement, Statement::Loop(..)));
        has_one
    }
}
