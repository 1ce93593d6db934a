//! Cutting a model file into tokens. naga keeps its own to itself, and drops the comments that describe parameters.

use std::ops::Range;

use crate::model::file::mistake::{Checked, mistake};
use crate::text;

const LONG_SYMBOLS: [&str; 11] = ["<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"];
const LONGEST_WORD: usize = 100;

/// The `///` or `//!` lines before something, each without its slashes.
#[derive(Clone, Default)]
pub struct Comment(pub Vec<Range<usize>>);

pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub comment: Comment,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// A name, a keyword or a number.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }
}

pub struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    /// The `//!` lines.
    pub heading: Comment,
}

/// How many templates a token may open. It is negative for one that may close some, as `>>` does.
pub fn templates_opened(token: &str) -> isize {
    isize::from(token == "<") - token.matches('>').count() as isize
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The length of the `/* */` comment that `rest` starts with. Such comments nest.
fn block_comment(rest: &str) -> Option<usize> {
    let (mut length, mut depth) = (2, 1);
    while depth > 0 {
        (length, depth) = match rest.as_bytes().get(length..length + 2)? {
            b"/*" => (length + 2, depth + 1),
            b"*/" => (length + 2, depth - 1),
            _ => (length + 1, depth),
        };
    }
    Some(length)
}

/// The length of the token that `rest` starts with.
fn token(rest: &str, start: usize, first: char) -> Checked<usize> {
    if is_in_word(first) {
        let goes_on = |letter| is_in_word(letter) || letter == '.' && first.is_ascii_digit();
        let length = rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len());
        if length > LONGEST_WORD {
            mistake!(start..start + length, "a name or a number may have up to {LONGEST_WORD} bytes");
        }
        return Ok(length);
    }
    let advice = match first {
        '#' => ". A comment starts with `//`, and a constant with `const`",
        '?' => ". For `c ? a : b`, write `select(b, a, c)`",
        '"' | '\'' | '`' | '$' | '\\' => "",
        _ if !first.is_ascii_punctuation() => ". It may have been pasted from a document, so type the line again",
        _ => return Ok(LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |symbol| symbol.len())),
    };
    mistake!(start..start + first.len_utf8(), "WGSL has no {}{advice}", text::quoted(&first.to_string()))
}

pub fn tokens(text: &str) -> Checked<Tokens<'_>> {
    let (mut all, mut heading, mut comment) = (Vec::<Token<'_>>::new(), Comment::default(), Comment::default());
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        start += if first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            let line = rest.split('\n').next().unwrap_or(rest);
            if line.starts_with("//!") {
                heading.0.push(start + 3..start + line.len());
            } else if line.starts_with("///") && !line.starts_with("////") {
                // It would describe the next declaration, and give that its range.
                if all.last().is_some_and(|last| !text[last.start..start].contains('\n') && last.text != "{") {
                    mistake!(start..start + 3, "a `///` comment goes on the line above what it describes");
                }
                comment.0.push(start + 3..start + line.len());
            }
            line.len()
        } else if rest.starts_with("/*") {
            let Some(length) = block_comment(rest) else { mistake!(start..start + 2, "this comment has no `*/`") };
            length
        } else {
            let length = token(rest, start, first)?;
            all.push(Token { text: &rest[..length], start, comment: std::mem::take(&mut comment) });
            length
        };
    }
    Ok(Tokens { all, heading })
}
