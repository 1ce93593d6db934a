//! What is known within one expansion of a function.

use naga::valid::FunctionInfo;
use naga::{Arena, Expression, Function, Handle, TypeInner};
use rustc_hash::FxHashMap;

use super::builder::Words;
use super::library::LIBRARY;
use crate::model::file::front::Unit;
use crate::model::file::ir::{Label, Operand, Variable};

#[derive(Clone)]
pub enum Value {
    Words(Words),
    /// A variable, and an offset into it.
    Pointer(Variable, Operand),
}

/// Where `break`, `continue` and `return` go.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    pub after_break: Option<Label>,
    pub after_continue: Option<Label>,
    /// With the variable that takes the result.
    pub after_return: Option<(Label, Variable)>,
}

pub struct Frame<'a> {
    pub unit: &'a Unit,
    pub expressions: &'a Arena<Expression>,
    /// `None` for the expressions that are in no function.
    info: Option<&'a FunctionInfo>,
    pub arguments: Vec<Value>,
    pub locals: Vec<Variable>,
    pub values: FxHashMap<Handle<Expression>, Value>,
}

impl<'a> Frame<'a> {
    pub fn global(unit: &'a Unit) -> Self {
        let (arguments, locals, values) = Default::default();
        Self { unit, expressions: &unit.module.global_expressions, info: None, arguments, locals, values }
    }

    pub fn of(unit: &'a Unit, function: Handle<Function>, arguments: Vec<Value>) -> Self {
        let expressions = &unit.module.functions[function].expressions;
        Self { expressions, info: Some(&unit.info[function]), arguments, ..Self::global(unit) }
    }

    pub fn is_in_library(&self) -> bool {
        std::ptr::eq(self.unit, &*LIBRARY)
    }

    pub fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        let resolution = self.info.map_or_else(|| &self.unit.info[expression], |info| &info[expression].ty);
        resolution.inner_with(&self.unit.module.types)
    }

    /// The same, but for a pointer, the type that it points to.
    pub fn type_behind(&self, expression: Handle<Expression>) -> &'a TypeInner {
        match self.type_of(expression) {
            TypeInner::Pointer { base, .. } => self.unit.inner(*base),
            other => other,
        }
    }
}
