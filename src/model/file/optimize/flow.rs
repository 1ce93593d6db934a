//! Going through a routine with operands for values, which turns its variables and jumps into selects.
//!
//! A path is a condition that holds for the sites which come to some point. It counts from the start of the innermost
//! block or loop, so that what is the same for all sites stays so even inside a branch that only some take.

use std::collections::HashSet;
use std::rc::Rc;

use super::emitter::Emitter;
use crate::model::file::ir::{self, Expression, Label, Operand, Operator, Routine, Statement, Variable};
use crate::model::file::kernel::Instruction;
use crate::model::file::op::Op;

/// A longer variable lives in memory, if an index that is no literal reaches into it.
const LONGEST_SELECTED: u32 = 16;

/// Why the optimiser gave up.
pub struct OutOfSteps;

/// The sites that come one way, and what their variables then hold.
#[derive(Clone)]
pub struct State {
    pub path: Operand,
    /// By address. The last is the code of the first fault.
    pub words: Rc<Vec<Operand>>,
}

/// A block or a loop that has been entered.
pub struct Scope {
    pub label: Label,
    /// The path to it within the scope around it, and from the routine's start.
    outer_path: Operand,
    whole_path: Operand,
    /// Those who have left for its end. A loop that is not unrolled takes all who leave, wherever they go.
    pub exits: Vec<(Label, State)>,
    pub takes_all: bool,
    /// Whether some have left for the end of an outer scope.
    is_bypassed: bool,
}

/// How far loops are unrolled.
#[derive(Clone, Copy, PartialEq)]
pub enum Unrolling {
    Small,
    /// For finding out what a routine can cost, and whether it can fault.
    All,
}

pub struct Flow<'a> {
    pub emitter: Emitter<'a>,
    pub state: State,
    pub scopes: Vec<Scope>,
    /// The operand that stands for each of the routine's temporaries.
    values: Vec<Operand>,
    pub in_memory: HashSet<Variable>,
    pub unrolling: Unrolling,
    /// False for a routine that has been shown never to fault.
    pub checks_faults: bool,
    pub steps_left: u64,
    /// How many branches have had a known condition.
    pub decided: u64,
}

impl<'a> Flow<'a> {
    pub fn new(routine: &Routine, emitter: Emitter<'a>, unrolling: Unrolling, steps_left: u64) -> Self {
        let mut in_memory = HashSet::new();
        ir::walk(&routine.body, &mut |statement| {
            if let Statement::Load { variable, offset, .. } | Statement::Store { variable, offset, .. } = statement
                && variable.words > LONGEST_SELECTED
                && offset.literal().is_none()
            {
                in_memory.insert(*variable);
            }
        });
        let state = State { path: Operand::ONE, words: vec![Operand::ZERO; routine.memory as usize + 1].into() };
        let values = vec![Operand::ZERO; routine.temporaries as usize];
        Self {
            emitter,
            state,
            scopes: Vec::new(),
            values,
            in_memory,
            unrolling,
            checks_faults: true,
            steps_left,
            decided: 0,
        }
    }

    pub fn value(&self, operand: Operand) -> Operand {
        operand.temporary().map_or(operand, |temporary| self.values[temporary.0 as usize])
    }

    pub fn fault_address(&self) -> usize {
        self.state.words.len() - 1
    }

    pub fn set(&mut self, address: usize, value: Operand) {
        Rc::make_mut(&mut self.state.words)[address] = value;
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or(OutOfSteps)?;
        Ok(())
    }

    /// The present path, from the routine's start.
    pub fn whole_path(&mut self) -> Operand {
        self.emitter.both(self.scopes.last().map_or(Operand::ONE, |scope| scope.whole_path), self.state.path)
    }

    /// Goes through statements, and lets each stretch be skipped where its path does not hold.
    pub fn statements(&mut self, statements: &[Statement]) -> Result<(), OutOfSteps> {
        let (mut path, mut begun) = (Operand::ONE, None);
        for statement in statements {
            if self.state.path == Operand::ZERO {
                break;
            }
            if std::mem::replace(&mut path, self.state.path) != path {
                self.emitter.end_if(begun);
                let whole_path = self.whole_path();
                begun = self.emitter.begin_if(whole_path);
            }
            self.spend(1)?;
            self.statement(statement)?;
        }
        self.emitter.end_if(begun);
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), OutOfSteps> {
        match statement {
            Statement::Let(to, Expression { operator, operands }) => {
                let expression = Expression { operator: *operator, operands: operands.map(|it| self.value(it)) };
                self.values[to.0 as usize] = self.emitter.value(expression);
            }
            Statement::Load { to, variable, offset } => {
                self.values[to.0 as usize] = self.load(*variable, self.value(*offset))
            }
            Statement::Store { variable, offset, value } => {
                self.store(*variable, self.value(*offset), self.value(*value))
            }
            Statement::If { condition, accept, reject } => self.branch(self.value(*condition), accept, reject)?,
            Statement::Block(label, body) => {
                self.enter(*label);
                self.statements(body)?;
                self.join()?;
            }
            Statement::Loop(label, body) => self.repeat(*label, body)?,
            Statement::Leave(label) => self.leave(*label),
            Statement::Fault { condition, code } if self.checks_faults && self.value(*condition) != Operand::ZERO => {
                let (address, condition) = (self.fault_address(), self.value(*condition));
                let earlier = self.state.words[address];
                let new = self.emitter.select(Operand::ZERO, Operand::Literal(code.0), condition);
                let first = self.emitter.select(new, earlier, earlier);
                self.set(address, first);
            }
            Statement::Fault { .. } => {}
        }
        Ok(())
    }

    /// The addresses that an offset can stand for, each with the condition that it does.
    fn candidates(&mut self, variable: Variable, offset: Operand) -> Vec<(usize, Operand)> {
        let bounds = self.emitter.bounds(offset);
        let within = bounds.low.max(0)..=bounds.high.min(i64::from(variable.words) - 1);
        let candidate = |at| {
            (variable.first as usize + at as usize, self.emitter.op(Op::Equal, offset, Operand::Literal(at as u32)))
        };
        within.map(candidate).collect()
    }

    fn address_in_memory(&mut self, variable: Variable, offset: Operand) -> Operand {
        let offset = self.emitter.op(Op::Min, offset, Operand::Literal(variable.words - 1));
        self.emitter.op(Op::Add, offset, Operand::Literal(variable.first))
    }

    fn load(&mut self, variable: Variable, offset: Operand) -> Operand {
        if variable.words > LONGEST_SELECTED && self.in_memory.contains(&variable) {
            let address = self.address_in_memory(variable, offset);
            return Operand::Temporary(self.emitter.fresh(Expression::new(Operator::Load, [address])));
        }
        let mut candidates = self.candidates(variable, offset).into_iter();
        let first = candidates.next().map_or(Operand::ZERO, |(address, _)| self.state.words[address]);
        candidates
            .fold(first, |so_far, (address, is_meant)| self.emitter.select(so_far, self.state.words[address], is_meant))
    }

    fn store(&mut self, variable: Variable, offset: Operand, value: Operand) {
        if variable.words > LONGEST_SELECTED && self.in_memory.contains(&variable) {
            let (address, when) = (self.address_in_memory(variable, offset), self.whole_path());
            return self.emitter.push(Instruction::Store { address, value, when });
        }
        for (address, is_meant) in self.candidates(variable, offset) {
            let word = self.emitter.select(self.state.words[address], value, is_meant);
            self.set(address, word);
        }
    }

    /// The words of `accept` where the condition holds, and elsewhere those of `reject`.
    fn choose(&mut self, reject: &State, accept: &State, condition: Operand) -> Result<Rc<Vec<Operand>>, OutOfSteps> {
        self.spend(accept.words.len() / 16)?;
        let pairs = reject.words.iter().zip(accept.words.iter());
        Ok(Rc::new(pairs.map(|(reject, accept)| self.emitter.select(*reject, *accept, condition)).collect()))
    }

    pub fn branch(&mut self, condition: Operand, accept: &[Statement], reject: &[Statement]) -> Result<(), OutOfSteps> {
        if let Some(known) = condition.literal() {
            self.decided += 1;
            return self.statements(if known != 0 { accept } else { reject });
        }
        let (before, opposite) = (self.state.clone(), self.emitter.not(condition));
        let paths = [condition, opposite].map(|condition| self.emitter.both(before.path, condition));
        let mut take = |path, arm| {
            self.state = State { path, ..before.clone() };
            self.statements(arm).map(|()| self.state.clone())
        };
        let (accepted, rejected) = (take(paths[0], accept)?, take(paths[1], reject)?);
        self.state = match [accepted.path, rejected.path] {
            [Operand::ZERO, _] => rejected,
            [_, Operand::ZERO] => accepted,
            after => {
                let path = if after == paths { before.path } else { self.emitter.op(Op::Or, after[0], after[1]) };
                State { path, words: self.choose(&rejected, &accepted, condition)? }
            }
        };
        Ok(())
    }

    pub fn enter(&mut self, label: Label) {
        let whole_path = self.whole_path();
        self.enter_on(label, whole_path);
    }

    pub fn enter_on(&mut self, label: Label, whole_path: Operand) {
        let outer_path = std::mem::replace(&mut self.state.path, Operand::ONE);
        self.scopes.push(Scope {
            label,
            outer_path,
            whole_path,
            exits: Vec::new(),
            takes_all: false,
            is_bypassed: false,
        });
    }

    pub fn leave(&mut self, label: Label) {
        let mut path = std::mem::replace(&mut self.state.path, Operand::ZERO);
        for scope in self.scopes.iter_mut().rev() {
            if scope.label == label || scope.takes_all {
                return scope.exits.push((label, State { path, words: Rc::clone(&self.state.words) }));
            }
            (path, scope.is_bypassed) = (self.emitter.both(path, scope.outer_path), true);
        }
    }

    /// Ends a scope, and brings together all who come to its end.
    pub fn join(&mut self) -> Result<(), OutOfSteps> {
        let Some(scope) = self.scopes.pop() else { return Ok(()) };
        for (_, exit) in scope.exits.into_iter().rev().filter(|(_, exit)| exit.path != Operand::ZERO) {
            let later = self.state.clone();
            self.state = match later.path {
                Operand::ZERO => exit,
                path => {
                    let words = self.choose(&later, &exit, exit.path)?;
                    State { path: self.emitter.op(Op::Or, path, exit.path), words }
                }
            };
        }
        let within = if scope.is_bypassed || self.state.path == Operand::ZERO { self.state.path } else { Operand::ONE };
        self.state.path = self.emitter.both(scope.outer_path, within);
        Ok(())
    }
}
