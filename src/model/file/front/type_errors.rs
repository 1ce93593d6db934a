//! Putting the errors of naga's validator, which speak of its IR, in the author's terms.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::{CallError, ComposeError, ExpressionError, FunctionError, OverrideError, ValidationError};
use naga::{BinaryOperator, Expression, Function, Module, ScalarKind, TypeInner, UnaryOperator, WithSpan};

use super::rewrite::Rewritten;
use crate::model::file::mistake::Mistake;

pub const CONVERT: &str = ". WGSL converts nothing by itself: write `f32(x)`, `i32(x)` or `u32(x)`";
const NO_CONDITION: &str = "a condition must be a `bool`. For a number, write `x != 0`";

/// Without naga's names for the types of literals, and as the middle of a sentence.
pub fn in_plain_words(message: &str) -> String {
    let plain = message.replace("{AbstractInt}", "a whole number").replace("{AbstractFloat}", "a fraction");
    let mut letters = plain.chars().take(400);
    letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect()
}

fn name(module: &Module, of: &TypeInner) -> String {
    module.to_ctx().type_resolution_to_string(&TypeResolution::Value(of.clone()))
}

fn signature(module: &Module, function: &Function) -> String {
    let argument = |it: &naga::FunctionArgument| {
        format!("{}: {}", it.name.as_deref().unwrap_or_default(), module.to_ctx().type_to_string(it.ty))
    };
    let arguments = Vec::from_iter(function.arguments.iter().map(argument)).join(", ");
    format!("{}({arguments})", function.name.as_deref().unwrap_or_default())
}

fn of_operands(module: &Module, op: BinaryOperator, types: [&TypeInner; 2]) -> String {
    let ([left, right], kinds) = (types.map(|it| name(module, it)), types.map(TypeInner::scalar_kind));
    let advice = match op {
        BinaryOperator::And | BinaryOperator::InclusiveOr if kinds.contains(&Some(ScalarKind::Bool)) => {
            ". Beside a comparison, a bit operator needs brackets: `(x & 1) == 0`"
        }
        BinaryOperator::ExclusiveOr if kinds.contains(&Some(ScalarKind::Float)) => ". For a power, write `pow(x, y)`",
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => ". A shift is by a `u32`",
        _ if kinds[0] != kinds[1] => CONVERT,
        _ => "",
    };
    format!("this operator cannot take `{left}` and `{right}`{advice}")
}

fn of_expression(module: &Module, expression: &Expression, error: &ExpressionError) -> Option<String> {
    Some(match (error, expression) {
        (ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. }, _) => {
            of_operands(module, *op, [lhs_type, rhs_type])
        }
        (ExpressionError::InvalidUnaryOperandType(UnaryOperator::Negate, _), _) => {
            "only an `i32` or an `f32` can be negative. Write `-i32(x)`".to_owned()
        }
        (ExpressionError::InvalidUnaryOperandType(UnaryOperator::LogicalNot, _), _)
        | (ExpressionError::SelectConditionNotABool { .. }, _) => NO_CONDITION.to_owned(),
        (ExpressionError::IndexOutOfBounds(_, index), _) => format!("the index {index} is out of range"),
        (ExpressionError::InvalidIndexType(_), _) => format!("an index must be a `u32` or an `i32`{CONVERT}"),
        (ExpressionError::Literal(_), _) => {
            "this number does not go with what it is joined to. Two comparisons need `&&` between them".to_owned()
        }
        (ExpressionError::Compose(error), Expression::Compose { ty, .. }) => {
            let (whole, types) = (module.to_ctx().type_to_string(*ty), module.to_ctx());
            let TypeInner::Struct { members, .. } = &module.types[*ty].inner else { return None };
            let member = |it: &naga::StructMember| {
                format!("{}: {}", it.name.as_deref().unwrap_or_default(), types.type_to_string(it.ty))
            };
            match *error {
                ComposeError::ComponentType { index } => {
                    format!(
                        "value {} of this `{whole}` is for `{}`{CONVERT}",
                        index + 1,
                        member(members.get(index as usize)?)
                    )
                }
                _ => format!(
                    "`{whole}` takes all its fields, or none: `{}`",
                    Vec::from_iter(members.iter().map(member)).join(", ")
                ),
            }
        }
        _ => return None,
    })
}

fn of_function(module: &Module, function: &Function, error: &FunctionError) -> Option<String> {
    Some(match error {
        FunctionError::Expression { handle, source } => of_expression(module, &function.expressions[*handle], source)?,
        FunctionError::InvalidIfType(_) => NO_CONDITION.to_owned(),
        FunctionError::MissingDefaultCase => "a `switch` needs a `default: { … }`".to_owned(),
        FunctionError::InvalidStoreTypes { .. } => {
            format!("this value has another type than what it is assigned to{CONVERT}")
        }
        FunctionError::InvalidReturnType { expected_ty: None, .. } => {
            "this function returns a value, so it needs `-> TYPE` after its arguments".to_owned()
        }
        FunctionError::InvalidReturnType { expression, expected_ty: Some(expected) } => {
            let expected = module.to_ctx().type_to_string(*expected);
            match expression {
                None => format!("every way through this function must end in `return`, with a `{expected}`"),
                Some(_) => format!("this function must return a `{expected}`"),
            }
        }
        FunctionError::InvalidCall { function, error } => {
            let signature = signature(module, &module.functions[*function]);
            match error {
                CallError::ArgumentCount { .. } => format!("this call does not have the arguments of `{signature}`"),
                CallError::ArgumentType { index, .. } => format!(
                    "argument {} has another type than in `{signature}`{CONVERT}. \
                     A plain `0` is an `i32`, and `0u` a `u32`",
                    index + 1
                ),
                _ => return None,
            }
        }
        _ => return None,
    })
}

pub fn explain(error: &WithSpan<ValidationError>, module: &Module, rewritten: &Rewritten) -> Mistake {
    let message = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => of_function(module, &module.functions[*handle], source),
        ValidationError::Override { source: OverrideError::TypeNotScalar, .. } => {
            Some("a parameter is one `u32`, `i32`, `f32` or `bool`".to_owned())
        }
        _ => None,
    };
    let first: &dyn Error = error.as_inner();
    let cause = std::iter::successors(Some(first), |error| (*error).source()).last().unwrap_or(first);
    // The last span is the narrowest.
    let span = error.spans().filter_map(|(span, _)| rewritten.in_file(*span)).last();
    Mistake::at(span, message.unwrap_or_else(|| in_plain_words(&cause.to_string())))
}
