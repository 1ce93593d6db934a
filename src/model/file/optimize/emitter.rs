//! Adding instructions to a kernel, and leaving out each that is known, has been done, or can be done by the host.

use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use crate::model::file::constants::{self, Recipe};
use crate::model::file::ir::{Address, Expression, Input, Operand, Operator, Query, Temporary};
use crate::model::file::kernel::{Instruction, WORTH_SKIPPING};
use crate::model::file::op::Op;
use crate::world::Size;

/// Drivers limit how deeply a shader nests, and a kernel is right with or without any `If`.
const DEEPEST_IFS: usize = 8;

pub struct Emitter<'a> {
    recipe: &'a mut Recipe,
    /// `None` stands where an `If` has turned out not to be worth it.
    pub code: Vec<Option<Instruction>>,
    /// By temporary. A loop's variable has no expression.
    pub temporaries: Vec<(Option<Expression>, Bounds)>,
    bounds_of_uniforms: FxHashMap<Address, Bounds>,
    hoisted: FxHashMap<Expression, Address>,
    /// What has been worked out for all sites that come to this point, and the same in order.
    known: FxHashMap<Expression, Temporary>,
    learnt: Vec<Expression>,
    /// The conditions of the `If`s that are open.
    conditions: Vec<Operand>,
    pub cost: u64,
}

/// A point in the making of a kernel.
#[derive(Clone, Copy)]
pub struct Mark {
    code: usize,
    learnt: usize,
    conditions: usize,
    recipe: constants::Length,
    pub cost: u64,
}

impl<'a> Emitter<'a> {
    pub fn new(recipe: &'a mut Recipe) -> Self {
        let of_side = Bounds::new(Size::MIN_SIDE.into(), Size::MAX_SIDE.into());
        let bounds_of_uniforms = Recipe::SIZE.map(|side| (side, of_side)).into_iter().collect();
        let (code, temporaries, hoisted, known, learnt, conditions) = Default::default();
        Self { recipe, code, temporaries, bounds_of_uniforms, hoisted, known, learnt, conditions, cost: 0 }
    }

    pub fn mark(&self) -> Mark {
        let (code, learnt, conditions) = (self.code.len(), self.learnt.len(), self.conditions.len());
        Mark { code, learnt, conditions, recipe: self.recipe.length(), cost: self.cost }
    }

    /// Takes back all that has been added since.
    pub fn go_back_to(&mut self, mark: Mark) {
        self.forget_since(mark);
        self.code.truncate(mark.code);
        self.conditions.truncate(mark.conditions);
        self.recipe.truncate(mark.recipe).for_each(|expression| _ = self.hoisted.remove(&expression));
        self.cost = mark.cost;
    }

    /// What follows must work out again whatever it needs of the instructions since.
    pub fn forget_since(&mut self, mark: Mark) {
        self.learnt.drain(mark.learnt..).for_each(|expression| _ = self.known.remove(&expression));
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.cost += instruction.cost();
        self.code.push(Some(instruction));
    }

    /// Begins code that matters only where `condition` holds. Returns what [`Self::end_if`] needs.
    pub fn begin_if(&mut self, condition: Operand) -> Option<Mark> {
        let is_useful = condition.literal().is_none() && !self.conditions.contains(&condition);
        let mark = (is_useful && self.conditions.len() < DEEPEST_IFS).then(|| self.mark())?;
        self.conditions.push(condition);
        self.code.push(Some(Instruction::If(condition)));
        Some(mark)
    }

    pub fn end_if(&mut self, begun: Option<Mark>) {
        let Some(mark) = begun else { return };
        self.conditions.pop();
        if self.cost - mark.cost < WORTH_SKIPPING {
            self.code[mark.code] = None;
        } else {
            self.push(Instruction::EndIf);
            self.forget_since(mark);
        }
    }

    pub fn declare(&mut self, initial: Operand) -> Temporary {
        let variable = self.temporary(None, Bounds::ANY);
        self.push(Instruction::Declare(variable, initial));
        variable
    }

    fn temporary(&mut self, expression: Option<Expression>, bounds: Bounds) -> Temporary {
        self.temporaries.push((expression, bounds));
        Temporary(self.temporaries.len() as u32 - 1)
    }

    /// Adds an expression as it is, even if that has been done before.
    pub fn fresh(&mut self, expression: Expression) -> Temporary {
        let temporary = self.temporary(Some(expression), self.bounds_of(&expression));
        self.push(Instruction::Let(temporary, expression));
        temporary
    }

    pub fn bounds(&self, operand: Operand) -> Bounds {
        match operand {
            Operand::Literal(word) => Bounds::exactly(word),
            Operand::Uniform(address) => self.bounds_of_uniforms.get(&address).copied().unwrap_or(Bounds::ANY),
            Operand::Temporary(temporary) => self.temporaries[temporary.0 as usize].1,
        }
    }

    fn bounds_of(&self, expression: &Expression) -> Bounds {
        let [a, b, _] = expression.operands.map(|operand| self.bounds(operand));
        match expression.operator {
            Operator::Op(op) => Bounds::of(op, a, b),
            Operator::Select => a.or(b),
            Operator::Input(Input::Column | Input::Row) => Bounds::new(0, i64::from(Size::MAX_SIDE) - 1),
            Operator::Ask(Query::Gene) => Bounds::new(0, u16::MAX.into()),
            Operator::Input(Input::IsTorus) => Bounds::TRUTH,
            _ => Bounds::ANY,
        }
    }

    pub fn op(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        self.value(Expression::new(Operator::Op(op), [a, b]))
    }

    pub fn select(&mut self, reject: Operand, accept: Operand, condition: Operand) -> Operand {
        if reject == accept {
            accept
        } else {
            self.value(Expression::new(Operator::Select, [reject, accept, condition]))
        }
    }

    /// For conditions, which are 0 or 1 whatever their bounds say.
    pub fn both(&mut self, a: Operand, b: Operand) -> Operand {
        match (a, b) {
            (Operand::ONE, other) | (other, Operand::ONE) => other,
            _ => self.op(Op::And, a, b),
        }
    }

    pub fn not(&mut self, condition: Operand) -> Operand {
        self.op(Op::Xor, condition, Operand::ONE)
    }

    pub fn value(&mut self, expression: Expression) -> Operand {
        let bounds = self.bounds_of(&expression);
        if let Some(simpler) = bounds.only().map(Operand::Literal).or_else(|| self.simplified(&expression)) {
            return simpler;
        }
        let is_pure = matches!(expression.operator, Operator::Op(_) | Operator::Select | Operator::Lookup);
        if is_pure && expression.operands.iter().all(|operand| operand.temporary().is_none()) {
            let address = *self.hoisted.entry(expression).or_insert_with(|| self.recipe.hoist(expression));
            self.bounds_of_uniforms.insert(address, bounds);
            return Operand::Uniform(address);
        }
        if let Some(known) = self.known.get(&expression) {
            return Operand::Temporary(*known);
        }
        let temporary = self.fresh(expression);
        self.known.insert(expression, temporary);
        self.learnt.push(expression);
        Operand::Temporary(temporary)
    }

    fn definition(&self, operand: Operand) -> Option<(Operator, [Operand; 3])> {
        self.temporaries[operand.temporary()?.0 as usize].0.map(|it| (it.operator, it.operands))
    }

    fn simplified(&mut self, expression: &Expression) -> Option<Operand> {
        let [a, b, c] = expression.operands;
        match (expression.operator, a.literal(), b.literal()) {
            (Operator::Op(op), Some(a), Some(b)) => Some(Operand::Literal(op.apply(a, b))),
            (Operator::Op(op), ..) => self.simplified_op(op, a, b),
            (Operator::Lookup, Some(address), _) => Some(self.recipe.operand_at(address)),
            (Operator::Select, ..) => match (c.literal(), self.definition(c)) {
                (Some(condition), _) => Some(if condition == 0 { a } else { b }),
                _ if a == b => Some(a),
                _ if (a, b) == (Operand::ZERO, Operand::ONE) && self.bounds(c).is_truth() => Some(c),
                (_, Some((Operator::Op(Op::Xor), [negated, Operand::ONE, _]))) if self.bounds(negated).is_truth() => {
                    Some(self.select(b, a, negated))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Every rule here keeps each bit of a result. With floats, only a factor of 1 can go.
    fn simplified_op(&mut self, op: Op, a: Operand, b: Operand) -> Option<Operand> {
        const ONE: u32 = 1f32.to_bits();
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Equal | Op::NotEqual);
        if a > b && (commutes || matches!(op, Op::FloatAdd | Op::FloatMultiply)) {
            return Some(self.op(op, b, a));
        }
        let [of_a, of_b] = [a, b].map(|operand| self.bounds(operand));
        let (x, y) = (of_a.unsigned(), of_b.unsigned());
        Some(match (op, b.literal()) {
            (Op::Add | Op::Subtract | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, Some(0)) => a,
            (Op::Multiply | Op::Divide, Some(1)) | (Op::FloatMultiply | Op::FloatDivide, Some(ONE)) => a,
            (Op::And, Some(mask)) if mask & mask.wrapping_add(1) == 0 && x.high <= mask.into() => a,
            (Op::NotEqual, Some(0)) if of_a.is_truth() => a,
            (Op::Divide, Some(by)) if by.is_power_of_two() => self.op(Op::ShiftRight, a, Operand::Literal(by.ilog2())),
            (Op::Remainder, Some(by)) if by.is_power_of_two() => self.op(Op::And, a, Operand::Literal(by - 1)),
            // The reciprocal of a power of two is exact, so the product rounds as the quotient does.
            (Op::FloatDivide, Some(by)) if by << 9 == 0 && (1..254).contains(&(by >> 23)) => {
                self.op(Op::FloatMultiply, a, Operand::Literal((254 << 23) - by))
            }
            (Op::Xor, Some(1)) => match self.definition(a)? {
                (Operator::Op(Op::Xor), [inner, Operand::ONE, _]) => inner,
                _ => return None,
            },
            (Op::And | Op::Or, _) if a == b => a,
            (Op::Min | Op::Max, _) if x.high <= y.low || y.high <= x.low => {
                [b, a][usize::from((op == Op::Min) == (x.high <= y.low))]
            }
            (Op::SignedMin | Op::SignedMax, _) if of_a.high <= of_b.low || of_b.high <= of_a.low => {
                [b, a][usize::from((op == Op::SignedMin) == (of_a.high <= of_b.low))]
            }
            _ => return None,
        })
    }
}
