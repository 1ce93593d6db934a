//! What a file needs of the engine besides its cells: how far it reaches, what it sends, and any individuals.

use std::collections::HashSet;
use std::ops::Range;

use naga::{Block, Expression, Function, Handle, Literal, Statement};

use super::front::{EngineFunction, Parsed};
use super::mistake::{Checked, mistake};
use crate::text;

const FURTHEST_REACH: u32 = 32;
const MOST_SENDS: u32 = 8;
const MOST_GENES: u32 = 1024;

#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub reach: u32,
    /// `SENDS` and `GENES`.
    pub sends: u32,
    pub genes: u32,
    /// Whether anything that is sent has to arrive. If not, the engine does nothing about sends.
    pub has_post: bool,
    pub has_individuals: bool,
    pub mates: bool,
}

/// What makes one send differ from all others that a site can get: its offset, and its position among its sender's.
/// Routes count from 1, in the order in which they break ties, and fit 16 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route(pub u32);

impl Needs {
    /// The offsets along each side of the square that is within reach.
    pub fn side(self) -> u32 {
        2 * self.reach + 1
    }

    pub fn routes(self) -> u32 {
        self.side().pow(2) * self.sends
    }

    /// A route's dx and dy, and its position among its sender's sends.
    pub fn parts_of(self, Route(route): Route) -> ([i32; 2], u32) {
        let (offset, send) = ((route - 1) / self.sends, (route - 1) % self.sends);
        ([offset % self.side(), offset / self.side()].map(|along| along as i32 - self.reach as i32), send)
    }
}

fn visit_calls(block: &Block, visit: &mut impl FnMut(Handle<Function>, &[Handle<Expression>], naga::Span)) {
    for (statement, span) in block.span_iter() {
        match statement {
            Statement::Call { function, arguments, .. } => visit(*function, arguments, *span),
            Statement::Block(body) => visit_calls(body, visit),
            Statement::If { accept: one, reject: other, .. } | Statement::Loop { body: one, continuing: other, .. } => {
                [one, other].into_iter().for_each(|body| visit_calls(body, visit));
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| visit_calls(&case.body, visit)),
            _ => {}
        }
    }
}

/// The size of an `i32` that is written as a constant expression.
fn constant_distance(parsed: &Parsed<'_>, expression: &Expression) -> Option<u32> {
    let module = &parsed.unit.module;
    match expression {
        Expression::Literal(Literal::I32(offset)) => Some(offset.unsigned_abs()),
        Expression::Constant(it) => constant_distance(parsed, &module.global_expressions[module.constants[*it].init]),
        _ => None,
    }
}

/// One of the constants that a file may declare.
fn limit(parsed: &Parsed<'_>, name: &str, [least, most]: [u32; 2]) -> Checked<Option<u32>> {
    let (module, span) = (&parsed.unit.module, parsed.outline.span_of(name));
    let copy = module.constants.iter().find(|(_, it)| it.name == Some(parsed.hidden.limit(name)));
    match copy.map(|(_, constant)| &module.global_expressions[constant.init]) {
        Some(Expression::Literal(Literal::I32(value))) if (least..=most).contains(&(*value as u32)) => {
            Ok(Some(*value as u32))
        }
        None if span.is_none() => Ok(None),
        _ => mistake!(span, "`{name}` must be a `const` from {least} to {}", text::grouped(most)),
    }
}

/// What is written anywhere in a file.
#[derive(Default)]
struct Calls {
    functions: Vec<EngineFunction>,
    /// The largest offset that is a constant expression, and where it is.
    furthest: (u32, Option<Range<usize>>),
}

impl Calls {
    fn of(parsed: &Parsed<'_>) -> Self {
        let (module, mut calls) = (&parsed.unit.module, Self::default());
        for (_, function) in module.functions.iter() {
            let lets = HashSet::<_>::from_iter(function.named_expressions.keys());
            visit_calls(&function.body, &mut |called, arguments, span| {
                let called = module.functions[called].name.as_deref().and_then(EngineFunction::named);
                calls.functions.extend(called);
                let has_offset = matches!(called, Some(EngineFunction::At | EngineFunction::Send));
                let written = arguments.iter().take(2).filter(|argument| has_offset && !lets.contains(argument));
                for distance in written.filter_map(|it| constant_distance(parsed, &function.expressions[*it])) {
                    if distance > calls.furthest.0 {
                        calls.furthest = (distance, parsed.span(span));
                    }
                }
            });
        }
        calls
    }

    fn has_any(&self, of: &[EngineFunction]) -> bool {
        self.functions.iter().any(|function| of.contains(function))
    }
}

impl Needs {
    pub fn of(parsed: &Parsed<'_>) -> Checked<Self> {
        use EngineFunction::{Arrival, Arrivals, Inherit, Mate, MoveIn, Send, Won};
        let calls = Calls::of(parsed);
        let reach = match (calls.furthest.clone(), limit(parsed, "REACH", [0, FURTHEST_REACH])?) {
            ((distance, span), Some(reach)) if distance > reach => {
                mistake!(span, "this offset is beyond `REACH`, which is {reach}")
            }
            ((distance, span), None) if distance > FURTHEST_REACH => {
                mistake!(span, "an offset may be up to {FURTHEST_REACH}")
            }
            ((distance, _), declared) => declared.unwrap_or(distance.max(1)),
        };
        let settles = parsed.unit.function("settle").is_some();
        let has_individuals = settles && calls.has_any(&[Inherit, Mate, MoveIn]);
        Ok(Self {
            reach,
            sends: limit(parsed, "SENDS", [1, MOST_SENDS])?.unwrap_or(1),
            genes: limit(parsed, "GENES", [0, MOST_GENES])?.unwrap_or(0),
            has_post: has_individuals || settles && calls.has_any(&[Send]) && calls.has_any(&[Arrivals, Arrival, Won]),
            has_individuals,
            mates: settles && calls.has_any(&[Mate]),
        })
    }

    /// A warning for each thing in the file that can have no effect.
    pub fn find_warnings(self, parsed: &Parsed<'_>) -> Vec<String> {
        let is_unheard = !self.has_post && Calls::of(parsed).has_any(&[EngineFunction::Send]);
        let unheard = is_unheard.then(|| "`send` does nothing, since no `settle` looks at what arrives".to_owned());
        let is_idle = |name: &&str| parsed.outline.find(name).is_some() && (!self.has_individuals || self.genes == 0);
        let lack =
            if self.has_individuals { "there are no `GENES`" } else { "nothing calls `inherit`, `mate` or `move_in`" };
        let idle = ["founder_gene", "mutate"].into_iter().filter(is_idle);
        unheard.into_iter().chain(idle.map(|name| format!("`{name}` does nothing, since {lack}"))).collect()
    }
}
