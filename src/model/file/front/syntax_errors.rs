//! Putting the errors of naga's parser in words that a modeller can learn from. Only their text tells them apart.

use std::ops::Range;

use naga::front::wgsl::ParseError;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::outline::Outline;
use super::prelude::EngineFunction;
use super::rewrite::Rewritten;
use super::tokens::Token;
use super::type_errors::{CONVERT, in_plain_words};
use crate::model::file::mistake::Mistake;
use crate::text;

/// What other languages would have, with what WGSL has.
const FOREIGN: [(&str, &str); 15] = [
    ("float double", "`f32`"),
    ("int", "`i32`"),
    ("uint unsigned", "`u32`"),
    ("boolean", "`bool`"),
    ("True", "`true`"),
    ("False", "`false`"),
    ("and", "`&&`"),
    ("or", "`||`"),
    ("not", "`!`"),
    ("as", "a call, such as `f32(x)`"),
    ("elif", "`else if`"),
    ("def function", "`fn`"),
    ("mod fmod", "`%`"),
    ("lerp", "`mix`"),
    ("PI pi", "a constant of your own, as `const PI = 3.14159265;`"),
];

fn in_wgsl(word: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|(words, _)| words.split(' ').any(|it| it == word)).map(|(_, instead)| *instead)
}

/// ` (did you mean X?)`, where letter case does not count.
fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&word.to_lowercase(), &name.to_lowercase());
    // Two swapped letters leave a short name with little likeness.
    let is_one_slip = |name: &str| word.len() > 2 && strsim::damerau_levenshtein(word, name) == 1;
    names
        .filter(|name| *name != word && (likeness(name) > 0.8 || is_one_slip(name)))
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .map_or_else(String::new, |name| format!(" (did you mean `{name}`?)"))
}

/// The tokens around an error.
struct Context<'a> {
    outline: &'a Outline<'a>,
    position: usize,
}

impl<'a> Context<'a> {
    fn text(&self, step: isize) -> &'a str {
        self.outline.text_at(self.position.wrapping_add_signed(step))
    }

    /// The names that the file declares in declarations of a kind, and those that start the lines of a struct.
    fn declared(&self, in_structs: bool) -> impl Iterator<Item = &'a str> {
        let outline = self.outline;
        let declarations = outline.declarations.iter().filter(move |it| (it.keyword == "struct") == in_structs);
        let declares = |at: &usize| {
            outline.text_at(at + 1) == ":" || ["let", "var", "const"].contains(&outline.text_at(at.wrapping_sub(1)))
        };
        declarations.flat_map(|it| it.tokens.clone()).filter(declares).map(|at| outline.text_at(at))
    }

    fn unknown_name(&self) -> String {
        let word = self.text(0);
        if let Some(instead) = in_wgsl(word) {
            return format!("WGSL has no `{word}`. Write {instead}");
        }
        if self.declared(true).any(|field| field == word) {
            return format!("`{word}` is a field, so it needs its cell before it, as in `me.{word}`");
        }
        let of_file = self.outline.declarations.iter().map(|it| it.name).chain(self.declared(false));
        let is_usable = |name: &&str| !name.contains(['_', 'h']) || name.ends_with("nh");
        let built_in = BUILTIN_IDENTIFIERS.iter().copied().filter(is_usable);
        // Of equally near names, the last counts.
        let hint = nearest(word, built_in.chain(EngineFunction::names()).map(|name| -> &str { name }).chain(of_file));
        let is_elsewhere = self.declared(false).any(|name| name == word);
        match is_elsewhere {
            true => format!("`{word}` is not known here. A name lasts only to the end of its block"),
            false => format!("unknown name `{word}`{hint}"),
        }
    }

    fn unknown_member(&self) -> String {
        let fields = Vec::from_iter(self.declared(true));
        let advice = match nearest(self.text(0), fields.iter().copied()) {
            hint if hint.is_empty() && fields.len() <= 8 => format!(". The file's fields are {}", fields.join(", ")),
            hint => hint,
        };
        format!("this has no field `{}`{advice}", self.text(0))
    }

    fn immutable(&self, error: &ParseError) -> String {
        let name = self.text(0);
        match self.outline.find(name).map(|it| it.keyword) {
            _ if name == "me" => {
                "`me` cannot be changed. Write `var next = me;`, change that, and return it".to_owned()
            }
            Some("override") => format!("`{name}` is a parameter, which only the user or an event can change"),
            _ if error.notes().len() > 0 => {
                format!("`{name}` cannot be changed. Only a `var` can, so declare it as one")
            }
            _ => "this cannot be changed. Only a `var` can, and a site changes only itself, by what it returns"
                .to_owned(),
        }
    }

    /// `None` if naga's own words will do.
    fn unexpected(&self, expected: &str) -> Option<String> {
        let (before, found) = (self.text(-1), self.text(0));
        Some(match (expected, found) {
            _ if let Some(instead) = in_wgsl(found) => format!("WGSL has no `{found}`. Write {instead}"),
            _ if in_wgsl(before).is_some()
                || ["f32", "i32", "u32", "bool", "Cell"].contains(&before) && expected.starts_with("assignment") =>
            {
                format!(
                    "a declaration starts with `let`, `var` or `fn`, and its type comes after it: `var {found}: f32`"
                )
            }
            ("`{`", "=") => "this would assign. To compare, write `==`".to_owned(),
            ("`{`", _) => "a `{` is missing. In WGSL, every body has braces".to_owned(),
            ("`,`", ";") => "the fields of a struct have commas between them".to_owned(),
            (_, "let") if expected.starts_with("global") => "outside a function, write `const`".to_owned(),
            _ if expected.starts_with("global") => {
                let hint = nearest(found, ["struct", "const", "override", "fn", "alias"].into_iter());
                format!("expected `fn`, `struct`, `const` or `override`, not {}{hint}", text::quoted(found))
            }
            ("variable access", _) => format!("`{found}` is a function, so it needs brackets: `{found}(…)`"),
            _ => return None,
        })
    }
}

/// naga's own words, with what its labels and notes add.
fn as_naga_has_it(error: &ParseError) -> String {
    let message = error.message();
    let is_news = |label: &&str| !label.is_empty() && *label != "see msg" && !message.contains(label);
    let labels = error.labels().map(|(_, label)| label).filter(is_news).filter(|label| !label.contains("constrains"));
    let more = Vec::from_iter(labels.take(2)).join(", and ");
    let about_types = ["conver", "type passed", "expected to be"].iter().any(|words| message.contains(words));
    let advice = if about_types && !message.contains("`Cell`") { CONVERT } else { "" };
    in_plain_words(&format!("{message}{}{more}{advice}", if more.is_empty() { "" } else { ": " }))
}

pub fn explain(error: &ParseError, outline: &Outline<'_>, rewritten: &Rewritten) -> Mistake {
    let mut span: Option<Range<usize>> = error.labels().find_map(|(span, _)| rewritten.in_file(span));
    let position = span.as_ref().map_or(usize::MAX, |span| outline.tokens.partition_point(|it| it.start < span.start));
    let (context, message) = (Context { outline, position }, error.message());
    let expected = message.strip_prefix("expected ").and_then(|rest| Some(rest.rsplit_once(", found")?.0));
    let word = context.text(0);
    let message = match () {
        () if message.starts_with("no definition in scope") => context.unknown_name(),
        () if message.starts_with("invalid field accessor") => context.unknown_member(),
        () if message.starts_with("invalid left-hand side") => context.immutable(error),
        () if message.ends_with("is a reserved keyword") => {
            format!("WGSL reserves the word `{word}`. Choose another name, such as `{word}_`")
        }
        () if message.ends_with("is recursive") || message.ends_with("is cyclic") => {
            format!("`{word}` depends on itself, and WGSL has no recursion. Use a loop")
        }
        () if message.contains("must be a pointer") && context.text(-1) == "*" => {
            "for a power, write `pow(x, y)`".to_owned()
        }
        () if message.starts_with("failed to convert expression to a concrete type") => {
            format!("this mixes a whole number with a fraction{CONVERT}")
        }
        () if message.starts_with("Unexpected override-expression") => {
            "a `const` cannot depend on a parameter. Make it an `override` too, or in a function, a `let`".to_owned()
        }
        () if message.starts_with("Incompatible operands") => {
            "an operator is given a struct or an array. Compare or add their fields one by one".to_owned()
        }
        () if let Some(words) = expected.and_then(|expected| context.unexpected(expected)) => words,
        () if expected == Some("`;`") && position > 0 => {
            span = outline.tokens.get(position - 1).map(Token::span).or(span);
            "a `;` is missing after this".to_owned()
        }
        () => as_naga_has_it(error),
    };
    Mistake::at(span, message)
}
