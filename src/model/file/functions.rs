//! Finding the functions that the engine calls, and checking their signatures.

use naga::{Function, Handle, TypeInner};

use super::front::{Description, Parsed};
use super::mistake::{Checked, mistake};
use crate::text;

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
    pub founder_gene: Option<Handle<Function>>,
    pub mutate: Option<Handle<Function>>,
    /// `color` comes first.
    pub colors: Vec<ColorFunction>,
    /// With their entries. Each comes after any that it calls.
    pub tables: Vec<(Handle<Function>, u32)>,
}

/// The function of this name, if there is one. Each argument is a name and a type. `result` is `None` for any struct.
fn find(
    parsed: &Parsed<'_>,
    name: &str,
    arguments: &[[&str; 2]],
    result: Option<&str>,
) -> Checked<Option<Handle<Function>>> {
    let unit = &parsed.unit;
    let Some((handle, function)) = unit.function(name) else { return Ok(None) };
    // A vector may have been given another name.
    let is = |of, wanted: &str| unit.type_name(of) == wanted || wanted == "vec3f" && unit.is_color(of);
    let takes_it = function.arguments.len() == arguments.len()
        && function.arguments.iter().zip(arguments).all(|(given, [_, wanted])| is(given.ty, wanted));
    let is_struct = |of| matches!(unit.inner(of), TypeInner::Struct { .. });
    if !takes_it
        || !function.result.as_ref().is_some_and(|it| result.map_or(is_struct(it.ty), |wanted| is(it.ty, wanted)))
    {
        let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.join(": "))).join(", ");
        let result =
            result.map_or("Figures`, where `Figures` is a struct of numbers".to_owned(), |it| format!("{it}`"));
        mistake!(parsed.outline.span_of(name), "this must be `fn {name}({arguments}) -> {result}");
    }
    Ok(Some(handle))
}

impl Functions {
    pub fn find(parsed: &Parsed<'_>) -> Checked<Self> {
        let (outline, me, cell) = (parsed.outline, &[["me", "Cell"]], Some("Cell"));
        let declared = || outline.declarations.iter().filter(|it| it.keyword == "fn");
        let Some(tick) = find(parsed, "tick", me, cell)? else {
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
                mode.map(|mode| Ok(Some(mode).zip(find(parsed, name, me, Some("vec3f"))?))).transpose()?.flatten()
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
            start: find(parsed, "start", &[], cell)?,
            tick,
            settle: find(parsed, "settle", me, cell)?,
            measure: find(parsed, "measure", me, None)?,
            founder_gene: find(parsed, "founder_gene", &[["i", "u32"]], Some("u32"))?,
            mutate: find(parsed, "mutate", &[["gene", "u32"], ["word", "u32"]], Some("u32"))?,
            colors,
            tables,
        })
    }
}

/// An unused function that is nearly named as one of the engine's would otherwise do nothing in silence.
fn check_spelling(parsed: &Parsed<'_>, name: &str) -> Checked<()> {
    let (outline, plain) = (parsed.outline, name.to_lowercase().replacen("colour", "color", 1));
    let is_near = |known: &&str| strsim::damerau_levenshtein(&plain, known) <= 1;
    let meant = ["start", "settle", "measure", "color", "founder_gene", "mutate"].into_iter().find(is_near);
    let meant = meant.or(plain.starts_with("color_").then_some(&plain)).filter(|meant| outline.find(meant).is_none());
    match meant
        .filter(|_| !name.starts_with("color_") && outline.tokens.iter().filter(|it| it.text == name).count() == 1)
    {
        Some(meant) => mistake!(outline.span_of(name), "nothing calls `{name}` (did you mean `{meant}`?)"),
        None => Ok(()),
    }
}
