//! Lowering expressions to the words of their values.

use naga::{Expression, Handle, Literal, RelationalFunction, TypeInner};

use super::builder::{Builder, Words};
use super::frame::{Frame, Value};
use crate::model::file::faults::Cause;
use crate::model::file::ir::{Address, Operand, Operator};
use crate::model::file::mistake::{Checked, mistake};
use crate::model::file::op::{self, Op};

/// Word `at` of a value, of which a scalar has one for all positions.
pub fn component(words: &[Operand], at: usize) -> Operand {
    words[at % words.len()]
}

impl<'a> Builder<'a, '_> {
    /// naga emits no constants, arguments or variables, so those are lowered where they are used.
    pub fn value(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Checked<Value> {
        frame.values.get(&handle).cloned().map_or_else(|| self.evaluate(frame, handle), Ok)
    }

    pub fn words(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Checked<Words> {
        match self.value(frame, handle)? {
            Value::Words(words) => Ok(words),
            Value::Pointer(..) => mistake!(self.span.clone(), "this is a pointer. Put `*` before it"),
        }
    }

    pub fn evaluate(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Checked<Value> {
        Ok(match frame.expressions[handle] {
            Expression::FunctionArgument(position) => frame.arguments[position as usize].clone(),
            Expression::LocalVariable(local) => Value::Pointer(frame.locals[local.index()], Operand::ZERO),
            Expression::GlobalVariable(global) => match self.privates.get(&global) {
                Some(variable) => Value::Pointer(*variable, Operand::ZERO),
                None => mistake!(self.span.clone(), "a table depends only on its index and the parameters"),
            },
            Expression::AccessIndex { base, index } => self.access(frame, base, Operand::Literal(index))?,
            Expression::Access { base, index } => {
                let index = self.words(frame, index)?[0];
                self.access(frame, base, index)?
            }
            _ => {
                let words = self.compute(frame, handle)?;
                self.spend(words.len() / 8)?;
                Value::Words(words)
            }
        })
    }

    fn compute(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Checked<Words> {
        let unit = frame.unit;
        Ok(match frame.expressions[handle] {
            Expression::Literal(literal) => [Operand::Literal(self.literal(literal)?)].into(),
            Expression::Constant(constant) => self.words(&Frame::global(unit), unit.module.constants[constant].init)?,
            Expression::Override(parameter) => match self.file.overrides.get(&parameter) {
                Some(uniform) => {
                    self.uses.extend(&uniform.uses);
                    [Operand::Uniform(uniform.first)].into()
                }
                // The only other is the engine's own.
                None => [Operand::Literal(1f32.to_bits())].into(),
            },
            Expression::ZeroValue(of) => vec![Operand::ZERO; unit.words(of) as usize].into(),
            Expression::Compose { ref components, .. } => {
                self.spend(components.len() / 8)?;
                components.iter().map(|part| self.words(frame, *part)).collect::<Checked<Vec<_>>>()?.concat().into()
            }
            Expression::Splat { size, value } => self.words(frame, value)?.repeat(size as usize).into(),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.words(frame, vector)?;
                pattern[..size as usize].iter().map(|at| component(&vector, *at as usize)).collect()
            }
            Expression::Load { pointer } => match self.value(frame, pointer)? {
                Value::Pointer(variable, offset) => self.load(variable, offset, unit.words_of(frame.type_of(handle))),
                Value::Words(words) => words,
            },
            Expression::Select { condition, accept, reject } => {
                let [reject, accept] = [self.words(frame, reject)?, self.words(frame, accept)?];
                let condition = self.words(frame, condition)?;
                let select = |at| self.emit(Operator::Select, [reject[at], accept[at], component(&condition, at)]);
                (0..accept.len()).map(select).collect()
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let op = if fun == RelationalFunction::All { Op::And } else { Op::Or };
                let words = self.words(frame, argument)?;
                [self.reduce(op, &words)].into()
            }
            Expression::Unary { op, expr } => self.unary(frame, op, expr)?,
            Expression::Binary { op, left, right } => self.binary(frame, op, left, right)?,
            Expression::As { expr, kind, convert } => self.convert(frame, expr, kind, convert.is_none())?,
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                self.math(frame, fun, &Vec::from_iter([Some(arg), arg1, arg2, arg3].into_iter().flatten()))?
            }
            _ => mistake!(self.span.clone(), "a model file cannot call this function"),
        })
    }

    fn literal(&self, literal: Literal) -> Checked<u32> {
        Ok(match literal {
            Literal::U32(word) => word,
            Literal::I32(number) => number as u32,
            Literal::F32(number) => op::bits_of(number),
            Literal::Bool(truth) => truth.into(),
            _ => mistake!(self.span.clone(), "a model file has only `u32`, `i32`, `f32` and `bool`"),
        })
    }

    /// Joins some words from left to right.
    pub fn reduce(&mut self, op: Op, words: &[Operand]) -> Operand {
        words[1..].iter().fold(words[0], |so_far, word| self.op(op, so_far, *word))
    }

    fn access(&mut self, frame: &Frame<'a>, base: Handle<Expression>, index: Operand) -> Checked<Value> {
        let (unit, whole) = (frame.unit, self.value(frame, base)?);
        let (offset, words) = match (frame.type_behind(base), index) {
            (TypeInner::Struct { members, .. }, Operand::Literal(index)) => {
                let before = members[..index as usize].iter().map(|member| unit.words(member.ty));
                (Operand::Literal(before.sum()), unit.words(members[index as usize].ty))
            }
            (array, _) => {
                let Some((length, words)) = unit.elements(array) else {
                    mistake!(self.span.clone(), "an array must have a fixed length")
                };
                if !frame.is_in_library() {
                    self.require_below(index, length, Cause::Index { length })?;
                }
                // A literal that is out of range has faulted, so any element will do.
                let index = index.literal().map_or(index, |index| Operand::Literal(index.min(length - 1)));
                if let (Value::Words(all), None) = (&whole, index.literal()) {
                    return self.element(all, index, words).map(Value::Words);
                }
                (self.op(Op::Multiply, index, Operand::Literal(words)), words)
            }
        };
        Ok(match whole {
            Value::Pointer(variable, first) => Value::Pointer(variable, self.op(Op::Add, first, offset)),
            Value::Words(all) => Value::Words(all[offset.literal().unwrap_or(0) as usize..][..words as usize].into()),
        })
    }

    /// An element of an array that is in no variable. Each has so many words.
    fn element(&mut self, all: &[Operand], index: Operand, words: u32) -> Checked<Words> {
        self.spend(all.len() / 8)?;
        if let Some(literals) = all.iter().map(|word| word.literal()).collect() {
            let array: Address = self.file.recipe.add_array(literals);
            return Ok(self.look_up(array, index, words));
        }
        // Each bit of the index halves the candidates.
        let (mut candidates, words) = (all.to_vec(), words as usize);
        for bit in 0..(all.len() / words).next_power_of_two().ilog2() {
            let is_set = self.op(Op::And, index, Operand::Literal(1 << bit));
            let mut choose = |pair: &[Operand]| match pair.split_at(words) {
                (only, []) => only.to_vec(),
                (even, odd) => {
                    even.iter().zip(odd).map(|(a, b)| self.emit(Operator::Select, [*a, *b, is_set])).collect()
                }
            };
            candidates = candidates.chunks(2 * words).flat_map(&mut choose).collect();
        }
        Ok(candidates.into())
    }
}
