//! Loops: unrolled where they are short, and otherwise repeated until all sites are done.

use std::collections::BTreeSet;

use super::flow::{Flow, OutOfSteps, State, Unrolling};
use crate::model::file::ir::{self, Expression, Label, Operand, Operator, Statement, Temporary};
use crate::model::file::kernel::Instruction;
use crate::model::file::op::Op;

/// The most instructions that one loop is unrolled to, and the size of a kernel from which on none is.
const LONGEST_UNROLLED: u64 = 3000;
const LARGE_KERNEL: u64 = 12_000;
const MOST_UNROLLED_ROUNDS: usize = 128;
/// Attempts nest, and each that fails is done again as a loop, so they stop while there are this many steps left.
pub const RESERVED_STEPS: u64 = 2_000_000;

impl Flow<'_> {
    pub fn repeat(&mut self, label: Label, body: &[Statement]) -> Result<(), OutOfSteps> {
        let (mark, before) = (self.emitter.mark(), self.state.clone());
        let outer = Vec::from_iter(self.scopes.iter().map(|scope| scope.exits.len()));
        if self.unroll(label, body)? {
            return self.join();
        }
        if self.unrolling == Unrolling::All {
            return Err(OutOfSteps);
        }
        self.emitter.go_back_to(mark);
        self.scopes.truncate(outer.len());
        self.scopes.iter_mut().zip(outer).for_each(|(scope, exits)| scope.exits.truncate(exits));
        self.state = before;
        self.keep_loop(label, body)
    }

    /// Returns whether all sites have left in few enough rounds.
    fn unroll(&mut self, label: Label, body: &[Statement]) -> Result<bool, OutOfSteps> {
        let first_cost = self.emitter.cost;
        self.enter(label);
        for round in 0.. {
            let (cost, decided) = (self.emitter.cost, self.decided);
            let is_long = round > MOST_UNROLLED_ROUNDS || cost > (first_cost + LONGEST_UNROLLED).min(LARGE_KERNEL);
            if self.unrolling == Unrolling::Small && (is_long || self.steps_left < RESERVED_STEPS) {
                break;
            }
            self.statements(body)?;
            // A loop in which nothing is known will hardly be seen to end. A survey tries a little longer, since a
            // count may yet pass the bounds of its limit.
            let is_hopeless = self.unrolling == Unrolling::Small || round >= MOST_UNROLLED_ROUNDS;
            if self.state.path == Operand::ZERO || self.decided == decided && is_hopeless {
                break;
            }
        }
        Ok(self.state.path == Operand::ZERO)
    }

    /// The addresses that a loop's body may change, and the outer scopes for which it may leave.
    fn effects(&self, body: &[Statement]) -> (BTreeSet<usize>, Vec<Label>) {
        let (mut addresses, mut labels) = (BTreeSet::new(), Vec::new());
        ir::walk(body, &mut |statement| match statement {
            Statement::Store { variable, offset, .. } if !self.in_memory.contains(variable) => {
                let offsets = offset.literal().map_or(0..variable.words, |offset| offset..offset + 1);
                addresses.extend(offsets.map(|offset| (variable.first + offset) as usize));
            }
            Statement::Fault { .. } if self.checks_faults => _ = addresses.insert(self.fault_address()),
            Statement::Leave(label) if self.scopes.iter().any(|it| it.label == *label) && !labels.contains(label) => {
                labels.push(*label);
            }
            _ => {}
        });
        (addresses, labels)
    }

    /// Each changed word has two variables. One goes from round to round for all sites, which keeps a counter the same
    /// for all. The other takes its value as each site leaves.
    fn keep_loop(&mut self, label: Label, body: &[Statement]) -> Result<(), OutOfSteps> {
        let (addresses, outer_labels) = self.effects(body);
        let (before, whole_path) = (self.state.clone(), self.whole_path());
        let mut declare = |address: usize| {
            (address, self.emitter.declare(before.words[address]), self.emitter.declare(Operand::ZERO))
        };
        let variables: Vec<(usize, Temporary, Temporary)> = addresses.into_iter().map(&mut declare).collect();
        let (is_going, destination) = (self.emitter.declare(whole_path), self.emitter.declare(Operand::ZERO));
        let mark = self.emitter.mark();
        self.emitter.push(Instruction::Loop);
        variables.iter().for_each(|(address, carried, _)| self.set(*address, Operand::Temporary(*carried)));

        for (target, exit) in self.round(label, body, is_going)? {
            self.spend(variables.len())?;
            let when = self.emitter.both(Operand::Temporary(is_going), exit.path);
            let number = outer_labels.iter().position(|outer| *outer == target).map_or(0, |position| position + 1);
            let kept = variables.iter().map(|(address, _, kept)| (*kept, exit.words[*address]));
            for (variable, value) in kept.chain([(destination, Operand::Literal(number as u32))]) {
                self.emitter.push(Instruction::Assign { variable, value, when });
            }
        }
        let goes_on = self.emitter.both(Operand::Temporary(is_going), self.state.path);
        let carried = variables.iter().map(|(address, carried, _)| (*carried, self.state.words[*address]));
        self.assign_together(carried.chain([(is_going, goes_on)]).collect());
        self.emitter.push(Instruction::Repeat(is_going));
        self.emitter.forget_since(mark);

        self.state = before;
        variables.iter().for_each(|(address, _, kept)| self.set(*address, Operand::Temporary(*kept)));
        for (target, number) in outer_labels.into_iter().zip(1..) {
            let is_meant = self.emitter.op(Op::Equal, Operand::Temporary(destination), Operand::Literal(number));
            self.branch(is_meant, &[Statement::Leave(target)], &[])?;
        }
        Ok(())
    }

    /// Goes through a loop's body once, and returns all who leave.
    fn round(
        &mut self,
        label: Label,
        body: &[Statement],
        is_going: Temporary,
    ) -> Result<Vec<(Label, State)>, OutOfSteps> {
        self.enter_on(label, Operand::Temporary(is_going));
        self.scopes.last_mut().into_iter().for_each(|scope| scope.takes_all = true);
        self.statements(body)?;
        // A site that has faulted leaves too, which is what ends an endless loop.
        if self.state.path != Operand::ZERO {
            let has_faulted = self.emitter.op(Op::NotEqual, self.state.words[self.fault_address()], Operand::ZERO);
            self.branch(has_faulted, &[Statement::Leave(label)], &[])?;
        }
        Ok(self.scopes.pop().map(|scope| scope.exits).unwrap_or_default())
    }

    /// A value may be another of the variables, so such values are copied first.
    fn assign_together(&mut self, mut assignments: Vec<(Temporary, Operand)>) {
        assignments.retain(|(variable, value)| *value != Operand::Temporary(*variable));
        let variables = BTreeSet::from_iter(assignments.iter().map(|(variable, _)| *variable));
        for (_, value) in &mut assignments {
            if value.temporary().is_some_and(|source| variables.contains(&source)) {
                *value = Operand::Temporary(self.emitter.fresh(Expression::new(Operator::Op(Op::Or), [*value])));
            }
        }
        for (variable, value) in assignments {
            self.emitter.push(Instruction::Assign { variable, value, when: Operand::ONE });
        }
    }
}
