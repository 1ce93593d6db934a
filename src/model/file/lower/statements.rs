//! Lowering statements, and expanding calls.

use naga::{Block, Expression, Function, Handle, SwitchCase, SwitchValue};

use super::builder::{Builder, Words};
use super::frame::{Frame, Targets, Value};
use super::library::LIBRARY;
use crate::model::file::faults::Cause;
use crate::model::file::front::Unit;
use crate::model::file::ir::{self, MOST_ROUNDS, Operand, Statement};
use crate::model::file::mistake::{Checked, mistake};
use crate::model::file::op::Op;

/// Of blocks and calls together. All that follows lowering walks them by recursion.
const DEEPEST: u32 = 160;
const DEEPEST_LOOPS: u32 = 16;
/// A round counts once more for each time that its loop has this many instructions, which bounds the time of a call.
pub const INSTRUCTIONS_IN_A_ROUND: u64 = 2000;

fn returns(statements: &[naga::Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        naga::Statement::Return { .. } => true,
        naga::Statement::Block(body) | naga::Statement::Loop { body, .. } => returns(body),
        naga::Statement::If { accept, reject, .. } => returns(accept) || returns(reject),
        naga::Statement::Switch { cases, .. } => cases.iter().any(|case| returns(&case.body)),
        _ => false,
    })
}

impl<'a> Builder<'a, '_> {
    /// Expands a call in place, and returns its result.
    pub fn expand(&mut self, unit: &'a Unit, handle: Handle<Function>, arguments: Vec<Value>) -> Checked<Words> {
        let (function, mut frame, top) = (&unit.module.functions[handle], Frame::of(unit, handle, arguments), self.top);
        let of_caller = self.span.clone();
        for (local, declared) in function.local_variables.iter() {
            self.note_span(&frame, function.local_variables.get_span(local));
            let initial = declared.init.map(|init| self.words(&frame, init)).transpose()?;
            frame.locals.push(self.variable(unit.words(declared.ty), initial.as_deref())?);
        }
        let result = match function.body.split_last() {
            Some((naga::Statement::Return { value }, before)) if !returns(before) => {
                self.statements(&mut frame, &function.body, Targets::default())?;
                value.map_or(Ok(Words::default()), |value| self.words(&frame, value))?
            }
            _ => {
                let words = function.result.as_ref().map_or(0, |result| unit.words(result.ty));
                let (label, result) = (self.label(), self.variable(words, None)?);
                let targets = Targets { after_return: Some((label, result)), ..Targets::default() };
                let body = self.collect(|this| this.statements(&mut frame, &function.body, targets))?;
                self.push(Statement::Block(label, body));
                self.load(result, Operand::ZERO, words)
            }
        };
        (self.top, self.span) = (top, of_caller);
        Ok(result)
    }

    /// Expands a function of the library, with the words of all its arguments end to end.
    pub fn library(&mut self, name: &str, mut words: &[Operand]) -> Checked<Words> {
        let Some((handle, function)) = LIBRARY.function(name) else {
            mistake!(self.span.clone(), "a model file cannot call this function")
        };
        let taken = function.arguments.iter().filter_map(|it| words.split_off(..LIBRARY.words(it.ty) as usize));
        let arguments = taken.map(|words| Value::Words(words.into())).collect();
        self.expand(&LIBRARY, handle, arguments)
    }

    pub fn note_span(&mut self, frame: &Frame<'a>, span: naga::Span) {
        if !frame.is_in_library() {
            self.span = self.file.parsed.span(span).or(self.span.take());
        }
    }

    fn statements(&mut self, frame: &mut Frame<'a>, block: &'a Block, targets: Targets) -> Checked<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            mistake!(self.span.clone(), "blocks and calls may be nested up to {DEEPEST} deep");
        }
        for (statement, span) in block.span_iter() {
            self.note_span(frame, *span);
            self.spend(1)?;
            self.statement(frame, statement, targets)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a naga::Statement, targets: Targets) -> Checked<()> {
        match statement {
            naga::Statement::Emit(range) => {
                for handle in range.clone() {
                    self.note_span(frame, frame.expressions.get_span(handle));
                    let value = self.evaluate(frame, handle)?;
                    frame.values.insert(handle, value);
                }
            }
            naga::Statement::Block(block) => self.statements(frame, block, targets)?,
            naga::Statement::If { condition, accept, reject } => {
                let condition = self.words(frame, *condition)?[0];
                let accept = self.collect(|this| this.statements(frame, accept, targets))?;
                let reject = self.collect(|this| this.statements(frame, reject, targets))?;
                self.push(Statement::If { condition, accept, reject });
            }
            naga::Statement::Switch { selector, cases } => self.switch(frame, *selector, cases, targets)?,
            naga::Statement::Loop { body, continuing, break_if } => {
                self.repeat(frame, [body, continuing], *break_if, targets)?;
            }
            naga::Statement::Break => targets.after_break.into_iter().for_each(|it| self.push(Statement::Leave(it))),
            naga::Statement::Continue => {
                targets.after_continue.into_iter().for_each(|it| self.push(Statement::Leave(it)))
            }
            naga::Statement::Return { value } => {
                // Without a target, this is the function's last statement, and its caller takes the value.
                if let Some((label, result)) = targets.after_return {
                    let words = value.map_or(Ok(Words::default()), |value| self.words(frame, value))?;
                    self.store(result, Operand::ZERO, &words);
                    self.push(Statement::Leave(label));
                }
            }
            naga::Statement::Store { pointer, value } => {
                let words = self.words(frame, *value)?;
                if let Value::Pointer(variable, offset) = self.value(frame, *pointer)? {
                    self.store(variable, offset, &words);
                }
            }
            naga::Statement::Call { function, arguments, result } => {
                let arguments =
                    arguments.iter().map(|argument| self.value(frame, *argument)).collect::<Checked<_>>()?;
                let words = self.call(frame, *function, arguments)?;
                frame.values.extend(result.map(|result| (result, Value::Words(words))));
            }
            _ => mistake!(self.span.clone(), "a model file cannot use this statement"),
        }
        Ok(())
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
        targets: Targets,
    ) -> Checked<()> {
        let (selector, label) = (self.words(frame, selector)?[0], self.label());
        let targets = Targets { after_break: Some(label), ..targets };
        // Cases that share a body fall through to the last of them.
        let mut groups = Vec::from_iter(cases.split_inclusive(|case| !case.fall_through));
        groups.sort_by_key(|group| group.iter().any(|case| case.value == SwitchValue::Default));
        let body = self.collect(|this| {
            for group in groups {
                let condition = group.iter().try_fold(Operand::ZERO, |any, case| {
                    let value = match case.value {
                        SwitchValue::I32(value) => value as u32,
                        SwitchValue::U32(value) => value,
                        SwitchValue::Default => return None,
                    };
                    let matches = this.op(Op::Equal, selector, Operand::Literal(value));
                    Some(this.op(Op::Or, any, matches))
                });
                let mut accept = this.collect(|this| this.statements(frame, &group[group.len() - 1].body, targets))?;
                accept.push(Statement::Leave(label));
                this.push(Statement::If { condition: condition.unwrap_or(Operand::ONE), accept, reject: Vec::new() });
            }
            Ok(())
        })?;
        self.push(Statement::Block(label, body));
        Ok(())
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        [body, continuing]: [&'a Block; 2],
        break_if: Option<Handle<Expression>>,
        targets: Targets,
    ) -> Checked<()> {
        let (span, [label, next]) = (self.span.clone(), [self.label(), self.label()]);
        self.loops += 1;
        if self.loops > DEEPEST_LOOPS {
            mistake!(span, "loops may be nested up to {DEEPEST_LOOPS} deep");
        }
        let targets = Targets { after_break: Some(label), after_continue: Some(next), ..targets };
        let mut round = self.collect(|this| {
            let body = this.collect(|this| this.statements(frame, body, targets))?;
            this.push(Statement::Block(next, body));
            this.statements(frame, continuing, targets)?;
            if let Some(condition) = break_if {
                let condition = this.words(frame, condition)?[0];
                this.push(Statement::If { condition, accept: vec![Statement::Leave(label)], reject: Vec::new() });
            }
            Ok(())
        })?;
        let mut instructions = 0;
        ir::walk(&round, &mut |it| instructions += if let Statement::Let(_, value) = it { value.cost() } else { 1 });
        let weight = 1 + (instructions / INSTRUCTIONS_IN_A_ROUND) as u32;
        (self.span, self.loops) = (span, self.loops - 1);
        round.extend(self.collect(|this| {
            let before = this.count(Self::ROUNDS, weight);
            this.require_below(before, (MOST_ROUNDS + 1).saturating_sub(weight), Cause::Rounds)
        })?);
        self.push(Statement::Loop(label, round));
        Ok(())
    }
}
