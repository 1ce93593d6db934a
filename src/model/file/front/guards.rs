//! What is refused before naga sees a file: the parts of WGSL that a model has no use for, and whatever would take naga
//! too deep into its stack, or make it build huge constants.

use std::collections::HashMap;
use std::ops::Range;

use super::outline::{Declaration, Outline};
use super::prelude::EngineFunction;
use super::tokens::{Token, templates_opened};
use crate::model::file::mistake::{Checked, mistake};
use crate::text;

const MOST_DECLARATIONS: usize = 1000;
const MOST_ARRAY_TYPES: usize = 1000;
/// Of brackets, where each `else` of a chain counts as one more.
const DEEPEST_NESTING: usize = 100;
const MOST_OPERATORS: usize = 256;
/// Of constants and types that are defined by others.
const LONGEST_CHAIN: usize = 64;
/// Once each constant and type has been written out wherever it is named.
const MOST_EXPANDED_TOKENS: u64 = 1 << 20;

pub fn check(outline: &Outline<'_>) -> Checked<()> {
    (0..outline.tokens.len()).try_for_each(|position| check_is_for_a_model(outline, position))?;
    if let Some(taken) = outline.declarations.iter().find(|it| EngineFunction::named(it.name).is_some()) {
        mistake!(taken.span.clone(), "`{}` is a function that every model can call. Choose another name", taken.name);
    }
    outline.declarations.iter().try_for_each(|declaration| check_form(outline, declaration))?;
    if let Some(extra) = outline.declarations.get(MOST_DECLARATIONS) {
        mistake!(extra.span.clone(), "a file may have up to {} declarations", text::grouped(MOST_DECLARATIONS as u64));
    }
    if let Some(extra) = outline.tokens.iter().filter(|token| token.text == "array").nth(MOST_ARRAY_TYPES) {
        mistake!(extra.span(), "a file may say `array` up to {} times", text::grouped(MOST_ARRAY_TYPES as u64));
    }
    check_depth(&outline.tokens)?;
    check_expansion(outline)
}

fn check_is_for_a_model(outline: &Outline<'_>, position: usize) -> Checked<()> {
    let [this, next, after] = [0, 1, 2].map(|step| outline.text_at(position + step));
    let is_number = this.starts_with(|it: char| it.is_ascii_digit());
    let (is_small_float, is_wide) = (is_number && this.ends_with('h'), is_number && this.contains('l'));
    let reason = match (this, next, after) {
        ("@", "group" | "binding", _) | ("var", "<", "uniform" | "storage" | "immediate") => {
            "a model file has no bindings. A site's state goes in `struct Cell`, and a parameter is an `override`"
        }
        ("@", "compute" | "vertex" | "fragment" | "workgroup_size" | "builtin" | "location", _) => {
            "a model file has no entry points. Write `fn tick(me: Cell) -> Cell`, which is called for each site"
        }
        ("var", "<", "workgroup") | ("workgroupBarrier" | "storageBarrier", "(", _) => {
            "a model file has no workgroup memory. Read other sites with `at`, or use `var<private>` within one call"
        }
        ("atomic", "<", _) => "a model file has no atomics. For a total over the world, write `fn measure`",
        _ if is_small_float
            || this == "f16"
            || next == "(" && this.contains("2x16float")
            || this == "quantizeToF16" =>
        {
            "a model file has no `f16`. Use `f32`"
        }
        _ if is_wide || ["f64", "i64", "u64", "i16", "u16"].contains(&this) => {
            "a model file has only `u32`, `i32`, `f32` and `bool`"
        }
        ("enable" | "requires" | "diagnostic", ..) => "a model file takes no directives, and has no `f16`",
        _ => return Ok(()),
    };
    let [first, last] = [0, usize::from(this == "@")].map(|step| outline.tokens[position + step].span());
    mistake!(first.start..last.end, "{reason}")
}

fn check_form(outline: &Outline<'_>, declaration: &Declaration<'_>) -> Checked<()> {
    let tokens = &outline.tokens[declaration.tokens.clone()];
    if declaration.keyword == "var" && !tokens.windows(2).any(|pair| (pair[0].text, pair[1].text) == ("<", "private")) {
        let advice = "outside a function, a variable must be `var<private>`. A site's state goes in `struct Cell`";
        mistake!(declaration.span.clone(), "{advice}");
    }
    // Otherwise it would run on into the engine's own declarations.
    match tokens.last().filter(|last| ![";", "}"].contains(&last.text)) {
        Some(last) => mistake!(last.span(), "the file ends in the middle of `{}`. Is a `;` missing?", declaration.name),
        None => Ok(()),
    }
}

/// What has been seen within one pair of brackets.
#[derive(Default)]
struct Level {
    /// In the present expression, and the most in any bracket within that.
    operators: usize,
    inner: usize,
    /// The most that an expression has had.
    deepest: usize,
    /// `<` that may have begun a template, in which a comma ends no expression.
    angles: usize,
    elses: usize,
}

/// The tree of an expression can be as deep as it has operators, and naga walks it by recursion.
fn check_depth(tokens: &[Token<'_>]) -> Checked<()> {
    let (mut outer, mut level, mut previous) = (Vec::<Level>::new(), Level::default(), "");
    for token in tokens {
        match token.text {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            closer @ (")" | "]" | "}") => {
                let closed = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.inner = level.inner.max(closed.deepest + 1);
                level.operators += usize::from(closer == "]");
                if closer == "}" {
                    (level.operators, level.inner, level.angles) = (0, 0, 0);
                }
            }
            "," if level.angles > 0 => {}
            "," | ";" => (level.operators, level.inner, level.angles) = (0, 0, 0),
            "else" => level.elses += 1,
            "if" if previous != "else" => level.elses = 0,
            _ if token.is_word() => {}
            // A member of a name or of a call's result adds nothing to the chain around it.
            "." if previous == ")" => level.inner += 1,
            symbol => {
                level.operators += 1;
                level.angles = level.angles.saturating_add_signed(templates_opened(symbol));
            }
        }
        level.deepest = level.deepest.max(level.operators + level.inner);
        if level.deepest > MOST_OPERATORS {
            mistake!(token.span(), "an expression may have up to {MOST_OPERATORS} operators. Split it with `let`");
        }
        if token.text.starts_with(['(', '[', '{'])
            && outer.iter().map(|it| 1 + it.elses).sum::<usize>() > DEEPEST_NESTING
        {
            mistake!(token.span(), "brackets and `else` may be nested up to {DEEPEST_NESTING} deep");
        }
        previous = token.text;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Expansion {
    tokens: u64,
    depth: usize,
}

struct Expansions<'a> {
    outline: &'a Outline<'a>,
    /// The tokens of the file's constants and types that have not been looked at yet.
    waiting: HashMap<&'a str, Range<usize>>,
    known: HashMap<&'a str, Expansion>,
}

impl<'a> Expansions<'a> {
    fn of_name(&mut self, name: &'a str, depth: usize) -> Checked<Expansion> {
        if let Some(tokens) = self.waiting.remove(name) {
            self.define(name, tokens, depth)?;
        }
        Ok(self.known.get(name).copied().unwrap_or_default())
    }

    /// Scopes are ignored, so of two with one name the larger counts.
    fn define(&mut self, name: &'a str, tokens: Range<usize>, depth: usize) -> Checked<()> {
        let tokens = &self.outline.tokens[tokens];
        let mut sum = Expansion::default();
        let declared = tokens.iter().position(|token| token.text == name);
        for (_, token) in tokens.iter().enumerate().filter(|(at, _)| Some(*at) != declared && depth <= LONGEST_CHAIN) {
            let part = self.of_name(token.text, depth + 1)?;
            sum =
                Expansion { tokens: sum.tokens.saturating_add(part.tokens + 1), depth: sum.depth.max(part.depth + 1) };
        }
        if depth.max(sum.depth) > LONGEST_CHAIN || sum.tokens > MOST_EXPANDED_TOKENS {
            mistake!(tokens[0].span(), "`{name}` is built from too many other constants or types");
        }
        let known = self.known.entry(name).or_default();
        *known = Expansion { tokens: known.tokens.max(sum.tokens), depth: known.depth.max(sum.depth) };
        Ok(())
    }
}

/// A few lines can define a constant of billions of numbers, each from two of the one before.
fn check_expansion(outline: &Outline<'_>) -> Checked<()> {
    let defined = outline.declarations.iter().filter(|it| ["alias", "const", "struct"].contains(&it.keyword));
    let waiting = defined.map(|declaration| (declaration.name, declaration.tokens.clone())).collect();
    let (mut expansions, mut total) = (Expansions { outline, waiting, known: HashMap::new() }, 0);
    for declaration in &outline.declarations {
        for position in declaration.tokens.clone() {
            let token = &outline.tokens[position];
            if token.text == "const" && declaration.keyword == "fn" {
                expansions.define(outline.text_at(position + 1), position..outline.end_of_statement(position), 0)?;
            }
            // Naming a type copies nothing, but a call of it makes a value.
            let is_type = || outline.find(token.text).is_some_and(|it| it.keyword != "const");
            let size = expansions.of_name(token.text, 0)?.tokens;
            total += if size == 0 || outline.text_at(position + 1) != "(" && is_type() { 0 } else { size };
            if total > MOST_EXPANDED_TOKENS {
                mistake!(token.span(), "large constants are named too often. Look them up in one function");
            }
        }
    }
    Ok(())
}
