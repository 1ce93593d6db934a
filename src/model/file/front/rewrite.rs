//! The text that naga is given: the author's tokens with a few changes, and then the engine's own declarations.
//!
//! naga works out `exp` and its kind on constants with the host's routines, which differ between systems. So the first
//! argument of each such call is multiplied by an override that is 1, which leaves the call to our own routines. Where
//! WGSL needs a constant, a copy of the call is made outside that, and its value is then written in.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::outline::{Declaration, Outline};
use super::prelude::EngineFunction;
use super::tokens::templates_opened;
use crate::world::Fingerprint;

/// The most words in any array or other value.
pub const MOST_WORDS: u32 = 16_384;

/// The constants by which a file tells the engine what it needs.
const LIMITS: [&str; 3] = ["REACH", "SENDS", "GENES"];

const UNFOLDED: [&str; 19] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos", "cosh", "exp", "exp2", "fma", "log", "log2",
    "pow", "sin", "sinh", "tan", "tanh",
];

/// WGSL for the values of calls within constants, by the position of each call's name among the tokens.
pub type Folded = BTreeMap<usize, String>;

/// Names for the engine's declarations. They hold a hash of the file, so the file cannot hold them.
pub struct Hidden(String);

impl Hidden {
    pub fn of(text: &str) -> Self {
        Self(format!("engine_{}", Fingerprint::of(&[text.as_bytes()])))
    }

    pub fn one(&self) -> String {
        format!("{}_one", self.0)
    }

    /// A copy of one of [`LIMITS`] with a type, since naga drops constants that have none.
    pub fn limit(&self, name: &str) -> String {
        format!("{}_{name}", self.0)
    }

    /// The variable that starts as the value of a call within a constant.
    pub fn copy_of(&self, call: usize) -> String {
        format!("{}_{call}", self.0)
    }

    /// Undoes [`Self::copy_of`].
    pub fn call_of(&self, name: &str) -> Option<usize> {
        name.strip_prefix(&self.0)?.strip_prefix('_')?.parse().ok()
    }
}

/// What becomes of one token.
#[derive(Clone, Default)]
struct Edit {
    before: String,
    instead: Option<String>,
}

#[derive(Default)]
pub struct Rewritten {
    pub wgsl: String,
    /// For each of the author's tokens, where it starts here and where it lies in the file.
    origins: Vec<(usize, Range<usize>)>,
    /// Where the author's tokens end.
    end: usize,
}

impl Rewritten {
    /// `None` for a span in the engine's own declarations.
    pub fn in_file(&self, span: naga::Span) -> Option<Range<usize>> {
        let span = span.to_range().filter(|span| span.start < self.end)?;
        let token_at = |at: usize| self.origins.get(self.origins.partition_point(|(start, _)| *start <= at).max(1) - 1);
        Some(token_at(span.start)?.1.start..token_at(span.end.max(span.start + 1) - 1)?.1.end)
    }
}

pub struct Rewriter<'a> {
    outline: &'a Outline<'a>,
    hidden: &'a Hidden,
    edits: Vec<Edit>,
}

impl<'a> Outline<'a> {
    fn is_unfolded_call(&self, position: usize) -> bool {
        let name = self.text_at(position);
        UNFOLDED.contains(&name) && self.text_at(position + 1) == "(" && self.find(name).is_none()
    }

    fn unfolded_calls(&self, declaration: &Declaration<'a>) -> impl Iterator<Item = usize> {
        declaration.tokens.clone().filter(|position| self.is_unfolded_call(*position))
    }

    pub fn has_unfolded_calls(&self) -> bool {
        (0..self.tokens.len()).any(|position| self.is_unfolded_call(position))
    }

    /// The positions of those that stand where WGSL needs a constant.
    pub fn calls_in_constants(&self) -> impl Iterator<Item = usize> {
        self.declarations.iter().filter(|it| is_constant(it)).flat_map(|declaration| self.unfolded_calls(declaration))
    }
}

fn is_constant(declaration: &Declaration<'_>) -> bool {
    !["fn", "override", "var"].contains(&declaration.keyword)
}

impl<'a> Rewriter<'a> {
    /// Without `folded`, calls stay as they are, so that any error is about the author's own words.
    pub fn rewrite(outline: &'a Outline<'a>, hidden: &'a Hidden, folded: Option<&Folded>) -> Rewritten {
        let mut this = Self { outline, hidden, edits: vec![Edit::default(); outline.tokens.len()] };
        (0..outline.tokens.len()).for_each(|position| _ = this.cap_length(position));
        let mut added = format!("{}override {}: f32 = 1.0;\n", EngineFunction::declarations(), hidden.one());
        for name in LIMITS.into_iter().filter(|name| outline.find(name).is_some_and(|it| it.keyword == "const")) {
            added += &format!("const {} = i32({name});\n", hidden.limit(name));
        }
        let Some(folded) = folded else { return this.finish(&Folded::new(), &added) };
        for declaration in outline.declarations.iter().filter(|it| !is_constant(it)) {
            outline.unfolded_calls(declaration).for_each(|call| this.unfold(call));
            this.demote_constants(declaration);
        }
        for call in outline.calls_in_constants() {
            let comma = this.end_of_first_argument(call);
            let [first, rest] =
                [call + 2..comma, comma..outline.closers[call + 1]].map(|it| this.render(it, folded).wgsl);
            let (copy, name) = (hidden.copy_of(call), outline.text_at(call));
            added += &format!("var<private> {copy} = {name}(({first}) * {}{rest});\n", hidden.one());
        }
        this.finish(folded, &added)
    }

    /// naga fills an array with zeros before anything can refuse its length, so that is cut to just over the limit.
    fn cap_length(&mut self, position: usize) -> Option<()> {
        let outline = self.outline;
        if (outline.text_at(position), outline.text_at(position + 1)) != ("array", "<") {
            return None;
        }
        let (mut within, mut angles) = (outline.at_same_depth(position + 2), 1);
        let comma = within.find(|at| {
            let text = outline.text_at(*at);
            angles += templates_opened(text);
            angles < 1 || text == ";" || text == "," && angles == 1
        })?;
        let end = within.find(|at| outline.text_at(*at).starts_with(['>', ',', ';']))?;
        let is_small = end == comma + 2 && outline.text_at(comma + 1).parse().is_ok_and(|it: u32| it <= MOST_WORDS);
        if outline.text_at(comma) == "," && end > comma + 1 && !is_small {
            self.edits[comma + 1].before += "min(";
            self.edits[end].before += &format!(", {})", MOST_WORDS + 1);
        }
        Some(())
    }

    fn end_of_first_argument(&self, call: usize) -> usize {
        let outline = self.outline;
        let mut angles = 0;
        let is_end = |at: &usize| {
            let text = outline.text_at(*at);
            angles += templates_opened(text);
            text == ")" || text == "," && angles <= 0
        };
        outline.at_same_depth(call + 2).find(is_end).unwrap_or(outline.closers[call + 1])
    }

    fn unfold(&mut self, call: usize) {
        let end = self.end_of_first_argument(call);
        self.edits[call + 2].before += "(";
        self.edits[end].before += &format!(") * {}", self.hidden.one());
    }

    /// A function's own constant that is no longer constant to naga becomes a `let`.
    fn demote_constants(&mut self, function: &Declaration<'a>) {
        let (outline, mut demoted) = (self.outline, HashSet::new());
        for keyword in function.tokens.clone().filter(|position| outline.text_at(*position) == "const") {
            let varies = |at: usize| outline.is_unfolded_call(at) || demoted.contains(outline.text_at(at));
            if (keyword + 2..outline.end_of_statement(keyword)).any(varies) {
                demoted.insert(outline.text_at(keyword + 1));
                self.edits[keyword].instead = Some("let".to_owned());
            }
        }
    }

    fn render(&self, tokens: Range<usize>, folded: &Folded) -> Rewritten {
        let (mut rewritten, mut position) = (Rewritten::default(), tokens.start);
        while position < tokens.end {
            let (token, edit) = (&self.outline.tokens[position], &self.edits[position]);
            if position > 0 && self.outline.tokens[position - 1].span().end < token.start {
                rewritten.wgsl.push(' ');
            }
            rewritten.origins.push((rewritten.wgsl.len(), token.span()));
            let value = folded.get(&position);
            rewritten
                .wgsl
                .extend([edit.before.as_str(), value.or(edit.instead.as_ref()).map_or(token.text, String::as_str)]);
            position = 1 + if value.is_some() { self.outline.closers[position + 1] } else { position };
        }
        rewritten
    }

    fn finish(&self, folded: &Folded, added: &str) -> Rewritten {
        let mut rewritten = self.render(0..self.outline.tokens.len(), folded);
        rewritten.end = rewritten.wgsl.len();
        rewritten.wgsl.extend([" ", added]);
        rewritten
    }
}
