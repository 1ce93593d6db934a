//! Lowering operators, conversions and built-in functions.

use naga::common::wgsl::TryToWgsl;
use naga::{BinaryOperator, Expression, Handle, MathFunction, ScalarKind, TypeInner, UnaryOperator};

use super::builder::{Builder, Words};
use super::expressions::component;
use super::frame::Frame;
use super::library::LIBRARY;
use crate::model::file::ir::{Operand, Operator};
use crate::model::file::mistake::Checked;
use crate::model::file::op::Op;

fn kind_of(frame: &Frame<'_>, expression: Handle<Expression>) -> ScalarKind {
    frame.type_of(expression).scalar_kind().unwrap_or(ScalarKind::Uint)
}

/// The one that is for a kind, of those for `u32`, `i32` and `f32`.
fn by_kind<T: Copy>(kind: ScalarKind, [unsigned, signed, float]: [T; 3]) -> T {
    match kind {
        ScalarKind::Sint => signed,
        ScalarKind::Float => float,
        _ => unsigned,
    }
}

/// A matrix's words are its columns, end to end.
fn rows_of(words: &[Operand], rows: usize) -> Vec<Vec<Operand>> {
    (0..rows).map(|row| words[row..].iter().step_by(rows).copied().collect()).collect()
}

impl<'a> Builder<'a, '_> {
    fn each(
        &mut self,
        words: &[Operand],
        mut of: impl FnMut(&mut Self, Operand) -> Checked<Operand>,
    ) -> Checked<Words> {
        words.iter().map(|word| of(self, *word)).collect()
    }

    pub fn unary(&mut self, frame: &Frame<'a>, op: UnaryOperator, operand: Handle<Expression>) -> Checked<Words> {
        let (words, kind) = (self.words(frame, operand)?, kind_of(frame, operand));
        self.each(&words, |this, word| {
            Ok(match op {
                UnaryOperator::Negate if kind == ScalarKind::Float => this.library("negate_f32", &[word])?[0],
                UnaryOperator::Negate => this.op(Op::Subtract, Operand::ZERO, word),
                UnaryOperator::LogicalNot => this.op(Op::Xor, word, Operand::ONE),
                UnaryOperator::BitwiseNot => this.op(Op::Xor, word, Operand::Literal(u32::MAX)),
            })
        })
    }

    pub fn binary(
        &mut self,
        frame: &Frame<'a>,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Checked<Words> {
        let (a, b, kind) = (self.words(frame, left)?, self.words(frame, right)?, kind_of(frame, left));
        let rows = match (op, frame.type_of(left), frame.type_of(right)) {
            (BinaryOperator::Multiply, TypeInner::Matrix { rows, .. }, _) if b.len() > 1 => rows_of(&a, *rows as usize),
            (BinaryOperator::Multiply, TypeInner::Vector { .. }, TypeInner::Matrix { .. }) => vec![a.to_vec()],
            _ => {
                let of_component = |at| self.scalar_binary(op, kind, component(&a, at), component(&b, at));
                return (0..a.len().max(b.len())).map(of_component).collect();
            }
        };
        let pairs = b.chunks(rows[0].len()).flat_map(|column| rows.iter().map(move |row| (row, column)));
        Ok(pairs.map(|(row, column)| self.dot(kind, row, column)).collect())
    }

    fn scalar_binary(&mut self, op: BinaryOperator, kind: ScalarKind, a: Operand, b: Operand) -> Checked<Operand> {
        use BinaryOperator as Binary;
        let ops = match (op, kind) {
            (Binary::Divide, ScalarKind::Sint) => return Ok(self.library("divide_i32", &[a, b])?[0]),
            (Binary::Modulo, ScalarKind::Sint) => return Ok(self.library("remainder_i32", &[a, b])?[0]),
            (Binary::Modulo, ScalarKind::Float) => return Ok(self.library("remainder_f32", &[a, b])?[0]),
            (Binary::Greater, _) => return self.scalar_binary(Binary::Less, kind, b, a),
            (Binary::GreaterEqual, _) => return self.scalar_binary(Binary::LessEqual, kind, b, a),
            (Binary::NotEqual, ScalarKind::Float) => {
                let is_equal = self.op(Op::FloatEqual, a, b);
                return Ok(self.op(Op::Xor, is_equal, Operand::ONE));
            }
            (Binary::Add, _) => [Op::Add, Op::Add, Op::FloatAdd],
            (Binary::Subtract, _) => [Op::Subtract, Op::Subtract, Op::FloatSubtract],
            (Binary::Multiply, _) => [Op::Multiply, Op::Multiply, Op::FloatMultiply],
            (Binary::Divide, _) => [Op::Divide, Op::Divide, Op::FloatDivide],
            (Binary::Modulo, _) => [Op::Remainder; 3],
            (Binary::Equal, _) => [Op::Equal, Op::Equal, Op::FloatEqual],
            (Binary::NotEqual, _) => [Op::NotEqual; 3],
            (Binary::Less, _) => [Op::Less, Op::SignedLess, Op::FloatLess],
            (Binary::LessEqual, _) => [Op::AtMost, Op::SignedAtMost, Op::FloatAtMost],
            (Binary::And | Binary::LogicalAnd, _) => [Op::And; 3],
            (Binary::InclusiveOr | Binary::LogicalOr, _) => [Op::Or; 3],
            (Binary::ExclusiveOr, _) => [Op::Xor; 3],
            (Binary::ShiftLeft, _) => [Op::ShiftLeft; 3],
            (Binary::ShiftRight, _) => [Op::ShiftRight, Op::SignedShiftRight, Op::ShiftRight],
        };
        Ok(self.op(by_kind(kind, ops), a, b))
    }

    pub fn dot(&mut self, kind: ScalarKind, a: &[Operand], b: &[Operand]) -> Operand {
        let is_float = kind == ScalarKind::Float;
        let (multiply, add) = if is_float { (Op::FloatMultiply, Op::FloatAdd) } else { (Op::Multiply, Op::Add) };
        let products = Vec::from_iter(a.iter().zip(b).map(|(a, b)| self.op(multiply, *a, *b)));
        self.reduce(add, &products)
    }

    pub fn convert(
        &mut self,
        frame: &Frame<'a>,
        operand: Handle<Expression>,
        to: ScalarKind,
        is_bitcast: bool,
    ) -> Checked<Words> {
        let (words, from) = (self.words(frame, operand)?, kind_of(frame, operand));
        self.each(&words, |this, word| match is_bitcast {
            true if to == ScalarKind::Float && !frame.is_in_library() => Ok(this.library("canonical", &[word])?[0]),
            true => Ok(word),
            false => this.convert_word(word, from, to),
        })
    }

    pub fn convert_word(&mut self, word: Operand, from: ScalarKind, to: ScalarKind) -> Checked<Operand> {
        let op = match (from, to) {
            (ScalarKind::Float | ScalarKind::Sint | ScalarKind::Uint, ScalarKind::Bool) => {
                return self.scalar_binary(BinaryOperator::NotEqual, from, word, Operand::ZERO);
            }
            (ScalarKind::Bool, ScalarKind::Float) => {
                return Ok(self.emit(Operator::Select, [Operand::ZERO, Operand::Literal(1f32.to_bits()), word]));
            }
            (ScalarKind::Float, ScalarKind::Uint) => Op::FloatToUnsigned,
            (ScalarKind::Float, ScalarKind::Sint) => Op::FloatToSigned,
            (ScalarKind::Uint, ScalarKind::Float) => Op::UnsignedToFloat,
            (ScalarKind::Sint, ScalarKind::Float) => Op::SignedToFloat,
            _ => return Ok(word),
        };
        Ok(self.op(op, word, Operand::ZERO))
    }

    pub fn math(&mut self, frame: &Frame<'a>, function: MathFunction, given: &[Handle<Expression>]) -> Checked<Words> {
        let arguments = given.iter().map(|argument| self.words(frame, *argument)).collect::<Checked<Vec<_>>>()?;
        let (first, kind) = (&arguments[0], kind_of(frame, given[0]));
        let rows = frame.unit.elements(frame.type_of(given[0])).map_or(1, |(_, rows)| rows as usize);
        let op = match function {
            MathFunction::Dot => return Ok([self.dot(kind, first, &arguments[1])].into()),
            MathFunction::Transpose => return Ok(rows_of(first, rows).concat().into()),
            MathFunction::Determinant => return Ok([self.determinant(&rows_of(first, rows))].into()),
            MathFunction::Min => by_kind(kind, [Op::Min, Op::SignedMin, Op::FloatMin]),
            MathFunction::Max => by_kind(kind, [Op::Max, Op::SignedMax, Op::FloatMax]),
            MathFunction::Floor => Op::Floor,
            MathFunction::Sqrt => Op::SquareRoot,
            MathFunction::CountLeadingZeros => Op::LeadingZeros,
            MathFunction::CountOneBits => Op::CountOnes,
            MathFunction::ReverseBits => Op::ReverseBits,
            _ => return self.built_in(function.try_to_wgsl().unwrap_or_default(), kind, &arguments),
        };
        let second = |at| arguments.get(1).map_or(Operand::ZERO, |second| component(second, at));
        Ok((0..first.len()).map(|at| self.op(op, first[at], second(at))).collect())
    }

    /// Calls the library's function for the whole first argument, or else the one for each of its components.
    pub fn built_in(&mut self, name: &str, kind: ScalarKind, arguments: &[Words]) -> Checked<Words> {
        let (letter, length) = (by_kind(kind, ['u', 'i', 'f']), arguments[0].len());
        let of_vector = format!("{name}_vec{length}{letter}");
        if LIBRARY.function(&of_vector).is_some() {
            return self.library(&of_vector, &arguments.concat());
        }
        let of_component = |at| {
            let words = Vec::from_iter(arguments.iter().map(|argument| component(argument, at)));
            self.library(&format!("{name}_{letter}32"), &words)
        };
        let results = (0..length).map(of_component).collect::<Checked<Vec<_>>>()?;
        // Where each result is a struct, the whole is a struct of vectors.
        Ok(rows_of(&results.concat(), results[0].len()).concat().into())
    }

    /// By expansion along the first row, from left to right.
    fn determinant(&mut self, rows: &[Vec<Operand>]) -> Operand {
        let [first, rest @ ..] = rows else { return Operand::Literal(1f32.to_bits()) };
        let mut sum = Operand::ZERO;
        for column in 0..first.len() {
            let minor = Vec::from_iter(rest.iter().map(|row| [&row[..column], &row[column + 1..]].concat()));
            let minor = self.determinant(&minor);
            let term = self.op(Op::FloatMultiply, first[column], minor);
            sum = if column == 0 { term } else { self.op([Op::FloatAdd, Op::FloatSubtract][column % 2], sum, term) };
        }
        sum
    }
}
