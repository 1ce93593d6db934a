//! A routine in the making, and what all routines of a file share.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use naga::{Function, GlobalVariable, Handle, Override};

use crate::model::file::constants::Recipe;
use crate::model::file::faults::{Cause, FaultPlaces};
use crate::model::file::front::Parsed;
use crate::model::file::ir::{
    Address, Expression, Input, Label, Operand, Operator, Query, Routine, Statement, Temporary, Variable,
};
use crate::model::file::mistake::{Checked, mistake};
use crate::model::file::needs::Needs;
use crate::model::file::op::Op;
use crate::text;

/// The statements made and the words copied for all of a file's routines, once calls are expanded.
const MOST_WORK: u64 = 1 << 20;
/// The words of all variables of a call and of the calls that lead to it. WGSL promises no more.
const MOST_MEMORY: u32 = 2048;

/// The words of a value.
pub type Words = Rc<[Operand]>;

/// Positions among the file's parameters.
pub type ParameterSet = BTreeSet<usize>;

/// Words among the world's constants, with the parameters that they depend on.
#[derive(Clone)]
pub struct Uniforms {
    pub first: Address,
    pub entries: u32,
    pub uses: ParameterSet,
}

/// The function through which the engine calls a routine. It decides what that may call.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Start,
    Tick,
    Settle,
    Measure,
    Color,
    /// `founder_gene` or `mutate`.
    Genetics,
    Table,
}

pub struct Lowering<'a> {
    pub parsed: &'a Parsed<'a>,
    pub recipe: Recipe,
    pub faults: FaultPlaces,
    pub needs: Needs,
    pub(super) overrides: HashMap<Handle<Override>, Uniforms>,
    pub(super) tables: HashMap<Handle<Function>, Uniforms>,
    work: u64,
}

impl<'a> Lowering<'a> {
    pub fn new(parsed: &'a Parsed<'a>, parameters: &[Handle<Override>], needs: Needs) -> Self {
        let uniform = |position| Uniforms { first: Recipe::parameter(position), entries: 1, uses: [position].into() };
        let overrides = parameters.iter().copied().zip((0..).map(uniform)).collect();
        let recipe = Recipe::new(parameters.len());
        Self { parsed, recipe, faults: FaultPlaces::default(), needs, overrides, tables: HashMap::new(), work: 0 }
    }
}

pub struct Builder<'a, 'b> {
    pub file: &'b mut Lowering<'a>,
    pub caller: Caller,
    pub uses: ParameterSet,
    /// The author's code that is being lowered.
    pub span: Option<Range<usize>>,
    pub privates: HashMap<Handle<GlobalVariable>, Variable>,
    /// For each send that has to arrive: its route or 0, its priority and its cell.
    pub sends: Vec<Variable>,
    /// The first word that no variable has.
    pub top: u32,
    /// Of blocks and calls, and of loops.
    pub depth: u32,
    pub loops: u32,
    routine: Routine,
    labels: u32,
}

impl<'a, 'b> Builder<'a, 'b> {
    /// Counts the rounds of loops.
    pub const ROUNDS: Variable = Variable { first: 0, words: 1 };
    /// Counts the random words that have been taken.
    pub const WORDS: Variable = Variable { first: 1, words: 1 };
    /// In `tick` it counts the sends, and in `settle` it holds the fate.
    pub const POST: Variable = Variable { first: 2, words: 1 };

    pub fn new(file: &'b mut Lowering<'a>, caller: Caller) -> Self {
        let (uses, privates, routine) = Default::default();
        let mut this = Self {
            file,
            caller,
            uses,
            span: None,
            privates,
            top: 3,
            sends: Vec::new(),
            depth: 0,
            loops: 0,
            routine,
            labels: 0,
        };
        [Self::ROUNDS, Self::WORDS, Self::POST]
            .into_iter()
            .for_each(|it| this.store(it, Operand::ZERO, &[Operand::ZERO]));
        this
    }

    pub fn finish(mut self, outputs: &[Operand]) -> Checked<(Routine, ParameterSet)> {
        self.spend(outputs.len())?;
        let memory = self.routine.memory.max(self.top);
        Ok((Routine { outputs: outputs.to_vec(), memory, ..self.routine }, self.uses))
    }

    /// Refuses a file that has grown too large.
    pub fn spend(&mut self, work: usize) -> Checked<()> {
        self.file.work += work as u64;
        if self.file.work > MOST_WORK {
            mistake!(
                self.span.clone(),
                "the file is too large once its calls are expanded. Call long functions in loops"
            );
        }
        Ok(())
    }

    pub fn push(&mut self, statement: Statement) {
        self.file.work += 1;
        self.routine.body.push(statement);
    }

    /// Returns the statements that `fill` has made, and adds none.
    pub fn collect(&mut self, fill: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<Vec<Statement>> {
        let outer = std::mem::take(&mut self.routine.body);
        fill(self)?;
        Ok(std::mem::replace(&mut self.routine.body, outer))
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    fn temporary(&mut self) -> Temporary {
        self.routine.temporaries += 1;
        Temporary(self.routine.temporaries - 1)
    }

    pub fn emit<const N: usize>(&mut self, operator: Operator, operands: [Operand; N]) -> Operand {
        let temporary = self.temporary();
        self.push(Statement::Let(temporary, Expression::new(operator, operands)));
        Operand::Temporary(temporary)
    }

    pub fn input(&mut self, input: Input) -> Operand {
        self.emit(Operator::Input(input), [])
    }

    pub fn ask(&mut self, query: Query, operand: Operand) -> Operand {
        self.emit(Operator::Ask(query), [operand])
    }

    pub fn op(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        match (a, b) {
            (Operand::Literal(a), Operand::Literal(b)) => Operand::Literal(op.apply(a, b)),
            _ => self.emit(Operator::Op(op), [a, b]),
        }
    }

    /// `offset` plus a number of words.
    pub fn beyond(&mut self, offset: Operand, words: u32) -> Operand {
        if words == 0 { offset } else { self.op(Op::Add, offset, Operand::Literal(words)) }
    }

    /// A new variable, which starts as zeros unless it is given `initial` words.
    pub fn variable(&mut self, words: u32, initial: Option<&[Operand]>) -> Checked<Variable> {
        let variable = Variable { first: self.top, words };
        self.top += words;
        if self.top > MOST_MEMORY {
            mistake!(self.span.clone(), "variables may hold up to {} numbers at once", text::grouped(MOST_MEMORY));
        }
        self.routine.memory = self.routine.memory.max(self.top);
        self.store(variable, Operand::ZERO, initial.unwrap_or(&vec![Operand::ZERO; words as usize]));
        Ok(variable)
    }

    pub fn store(&mut self, variable: Variable, first: Operand, words: &[Operand]) {
        for (value, word) in words.iter().zip(0..) {
            let offset = self.beyond(first, word);
            self.push(Statement::Store { variable, offset, value: *value });
        }
    }

    pub fn load(&mut self, variable: Variable, first: Operand, words: u32) -> Words {
        let load = |word| {
            let (offset, to) = (self.beyond(first, word), self.temporary());
            self.push(Statement::Load { to, variable, offset });
            Operand::Temporary(to)
        };
        (0..words).map(load).collect()
    }

    /// Entry `index` of an array among the world's constants, in which each entry has so many words.
    pub fn look_up(&mut self, array: Address, index: Operand, words: u32) -> Words {
        let entry = self.op(Op::Multiply, index, Operand::Literal(words));
        let look_up = |word| {
            let address = self.beyond(entry, array.0 + word);
            self.emit(Operator::Lookup, [address])
        };
        (0..words).map(look_up).collect()
    }

    /// Faults unless `value`, as a `u32`, is below `limit`.
    pub fn require_below(&mut self, value: Operand, limit: u32, cause: Cause) -> Checked<()> {
        let condition = self.op(Op::AtMost, Operand::Literal(limit), value);
        self.fault_if(condition, cause)
    }

    pub fn fault_if(&mut self, condition: Operand, cause: Cause) -> Checked<()> {
        if condition != Operand::ZERO {
            let code = self.file.faults.code(self.span.clone(), cause)?;
            self.push(Statement::Fault { condition, code });
        }
        Ok(())
    }

    /// Adds to a counter, and returns what that was before.
    pub fn count(&mut self, counter: Variable, amount: u32) -> Operand {
        let before = self.load(counter, Operand::ZERO, 1)[0];
        let after = self.beyond(before, amount);
        self.store(counter, Operand::ZERO, &[after]);
        before
    }
}
