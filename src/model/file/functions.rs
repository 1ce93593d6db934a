//! Finding the functions that the engine calls, and checking their signatures.

use std::collections::HashSet;

use naga::{Block, Expression, Function, Handle, Literal, Statement, TypeInner};

use super::front::{Description, EngineFunction, Parsed};
use super::mistake::{Checked, mistake};
use crate::text;

const FURTHEST_REACH: u32 = 32;
const MOST_ENTRIES: u32 = 1 << 20;
const MOST_COLORS: usize = 32;

pub struct ColorFunction {
    /// That of its mode.
    pub name: String,
    pub help: String,
    pub handle: Handle<Function>,
}

pub struct Functions {
    pub start: Option<Handle<Function>>,
    pub tick: Handle<Function>,
    pub settle: Option<Handle<Function>>,
    pub measure: Option<Handle<Function>>,
    /// `color` comes first.
    pub colors: Vec<ColorFunction>,
    /// With their entries. Each comes after any that it calls.
    pub tables: Vec<(Handle<Function>, u32)>,
}

/// The function of this name, if there is one. `result` is `None` for any struct.
fn find(
    parsed: &Parsed<'_>,
    name: &str,
    argument: Option<&str>,
    result: Option<&str>,
) -> Checked<Option<Handle<Function>>> {
    let unit = &parsed.unit;
    let Some((handle, function)) = unit.function(name) else { return Ok(None) };
    // A vector may have been given another name.
    let is = |of, wanted: &str| unit.type_name(of) == wanted || wanted == "vec3f" && unit.is_color(of);
    let takes_it = match (&function.arguments[..], argument) {
        ([only], Some(wanted)) => is(only.ty, wanted),
        (all, wanted) => all.is_empty() && wanted.is_none(),
    };
    let is_struct = |of| matches!(unit.inner(of), TypeInner::Struct { .. });
    if !takes_it
        || !function.result.as_ref().is_some_and(|it| result.map_or(is_struct(it.ty), |wanted| is(it.ty, wanted)))
    {
        let argument = argument.map(|it| format!("me: {it}")).unwrap_or_default();
        let result =
            result.map_or("Figures`, where `Figures` is a struct of numbers".to_owned(), |it| format!("{it}`"));
        mistake!(parsed.outline.span_of(name), "this must be `fn {name}({argument}) -> {result}");
    }
    Ok(Some(handle))
}

impl Functions {
    pub fn find(parsed: &Parsed<'_>) -> Checked<Self> {
        let (outline, cell) = (parsed.outline, Some("Cell"));
        let declared = || outline.declarations.iter().filter(|it| it.keyword == "fn");
        let Some(tick) = find(parsed, "tick", cell, cell)? else {
            let near = declared().find(|it| !text::suggestion(it.name, &["tick"]).is_empty());
            mistake!(near.map(|it| it.span.clone()), "a model needs its rule, as `fn tick(me: Cell) -> Cell`")
        };
        let (mut colors, mut tables) = (Vec::new(), Vec::new());
        for declaration in declared() {
            let (name, span) = (declaration.name, declaration.span.clone());
            check_spelling(parsed, name)?;
            let description = Description::read(outline.text, &declaration.comment, &["table"])?;
            if let Some((annotation, (handle, function))) = description.get("table").zip(parsed.unit.function(name)) {
                let takes_an_index =
                    matches!(&function.arguments[..], [only] if parsed.unit.type_name(only.ty) == "u32");
                if !takes_an_index || function.result.is_none() {
                    mistake!(span, "a table takes a `u32` and returns a value, as `fn {name}(i: u32) -> f32` does");
                }
                tables.push((handle, annotation.whole_number(1..=MOST_ENTRIES)?));
            }
            let mode =
                name.strip_prefix("color_").filter(|mode| !mode.is_empty()).or((name == "color").then_some(name));
            if let Some((mode, handle)) =
                mode.map(|mode| Ok(Some(mode).zip(find(parsed, name, cell, Some("vec3f"))?))).transpose()?.flatten()
            {
                if colors.len() == MOST_COLORS {
                    mistake!(span, "a file may have up to {MOST_COLORS} colour functions");
                }
                colors.push(ColorFunction { name: mode.to_owned(), help: description.help(), handle });
            }
        }
        colors.sort_by_key(|color| color.name != "color");
        tables.sort();
        Ok(Self {
            start: find(parsed, "start", None, cell)?,
            tick,
            settle: find(parsed, "settle", cell, cell)?,
            measure: find(parsed, "measure", cell, None)?,
            colors,
            tables,
        })
    }
}

/// An unused function that is nearly named as one of the engine's would otherwise do nothing in silence.
fn check_spelling(parsed: &Parsed<'_>, name: &str) -> Checked<()> {
    let (outline, plain) = (parsed.outline, name.to_lowercase().replacen("colour", "color", 1));
    let is_near = |known: &&str| strsim::damerau_levenshtein(&plain, known) <= 1;
    let meant = ["start", "settle", "measure", "color"].into_iter().find(is_near);
    let meant = meant.or(plain.starts_with("color_").then_some(&plain)).filter(|meant| outline.find(meant).is_none());
    match meant
        .filter(|_| !name.starts_with("color_") && outline.tokens.iter().filter(|it| it.text == name).count() == 1)
    {
        Some(meant) => mistake!(outline.span_of(name), "nothing calls `{name}` (did you mean `{meant}`?)"),
        None => Ok(()),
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

/// `REACH`, or by default the largest offset that is written as a constant expression.
pub fn reach(parsed: &Parsed<'_>) -> Checked<u32> {
    let (module, span) = (&parsed.unit.module, parsed.outline.span_of("REACH"));
    let copy = module.constants.iter().find(|(_, it)| it.name == Some(parsed.hidden.reach()));
    let declared = match copy.map(|(_, constant)| &module.global_expressions[constant.init]) {
        Some(Expression::Literal(Literal::I32(reach))) if *reach as u32 <= FURTHEST_REACH => Some(*reach as u32),
        None if span.is_none() => None,
        _ => mistake!(span, "`REACH` must be a `const` from 0 to {FURTHEST_REACH}"),
    };
    let mut furthest = (0, None);
    for (_, function) in module.functions.iter() {
        let lets = HashSet::<_>::from_iter(function.named_expressions.keys());
        visit_calls(&function.body, &mut |called, arguments, span| {
            let is_at = module.functions[called].name.as_deref() == Some(EngineFunction::At.name());
            let written = arguments.iter().filter(|argument| is_at && !lets.contains(argument));
            for distance in written.filter_map(|argument| constant_distance(parsed, &function.expressions[*argument])) {
                if distance > furthest.0 {
                    furthest = (distance, parsed.span(span));
                }
            }
        });
    }
    match (furthest, declared) {
        ((distance, span), Some(reach)) if distance > reach => {
            mistake!(span, "this offset is beyond `REACH`, which is {reach}")
        }
        ((distance, span), None) if distance > FURTHEST_REACH => {
            mistake!(span, "an offset may be up to {FURTHEST_REACH}")
        }
        ((distance, _), _) => Ok(declared.unwrap_or(distance.max(1))),
    }
}
