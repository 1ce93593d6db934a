//! The declarations of a model file, found by its brackets alone.

use std::ops::Range;

use super::tokens::{Comment, Token, Tokens, tokens};
use crate::model::file::mistake::{Checked, mistake};

const KEYWORDS: [&str; 7] = ["alias", "const", "const_assert", "fn", "override", "struct", "var"];

pub struct Declaration<'a> {
    pub keyword: &'a str,
    pub name: &'a str,
    /// Where its name is.
    pub span: Range<usize>,
    pub comment: Comment,
    /// Positions among the file's tokens.
    pub tokens: Range<usize>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub heading: Comment,
    /// For each token that opens a bracket, the position of the one that closes it. For any other, its own.
    pub closers: Vec<usize>,
    pub declarations: Vec<Declaration<'a>>,
}

fn closers(tokens: &[Token<'_>]) -> Checked<Vec<usize>> {
    let (mut closers, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new());
    for (position, token) in tokens.iter().enumerate() {
        let opener = match token.text {
            ")" => "(",
            "]" => "[",
            "}" => "{",
            "(" | "[" | "{" => {
                open.push(position);
                continue;
            }
            _ => continue,
        };
        match open.pop() {
            Some(start) if tokens[start].text == opener => closers[start] = position,
            Some(start) if tokens[start].text != "{" => {
                mistake!(tokens[start].span(), "this `{}` is not closed", tokens[start].text)
            }
            _ => mistake!(token.span(), "this `{}` has no `{opener}` before it", token.text),
        }
    }
    match open.pop() {
        Some(start) => mistake!(tokens[start].span(), "this `{}` is not closed", tokens[start].text),
        None => Ok(closers),
    }
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Checked<Self> {
        let Tokens { all: tokens, heading } = tokens(text)?;
        let mut this = Self { text, closers: closers(&tokens)?, tokens, heading, declarations: Vec::new() };
        let mut first = 0;
        while first < this.tokens.len() {
            let end = this.end_of_statement(first);
            this.declarations.extend(this.declaration(first..end));
            first = end;
        }
        Ok(this)
    }

    /// The positions from `first` on that are in no bracket which opens there.
    pub fn at_same_depth(&self, first: usize) -> impl Iterator<Item = usize> {
        let next = |position: &usize| Some(self.closers.get(*position)? + 1);
        std::iter::successors(Some(first), next).take_while(|position| *position < self.tokens.len())
    }

    /// The position after the next `;` or block.
    pub fn end_of_statement(&self, first: usize) -> usize {
        let last = self.at_same_depth(first).find(|position| [";", "{", "}"].contains(&self.tokens[*position].text));
        last.map_or(self.tokens.len(), |last| self.closers[last] + 1)
    }

    /// `None` for anything else, of which naga then tells.
    fn declaration(&self, tokens: Range<usize>) -> Option<Declaration<'a>> {
        let mut from_keyword = self.tokens[tokens.clone()].iter().skip_while(|token| !KEYWORDS.contains(&token.text));
        let keyword = from_keyword.next()?;
        let name = match from_keyword.next()? {
            _ if keyword.text == "const_assert" => keyword,
            template if template.text == "<" => from_keyword.skip_while(|token| token.text != ">").nth(1)?,
            name => name,
        };
        let comment = self.tokens[tokens.start].comment.clone();
        Some(Declaration { keyword: keyword.text, name: name.text, span: name.span(), comment, tokens })
    }

    pub fn find(&self, name: &str) -> Option<&Declaration<'a>> {
        self.declarations.iter().find(|declaration| declaration.name == name)
    }

    /// Where a name is declared.
    pub fn span_of(&self, name: &str) -> Option<Range<usize>> {
        Some(self.find(name)?.span.clone())
    }

    /// The token that names a member of a struct.
    pub fn member(&self, of_struct: &str, name: &str) -> Option<&Token<'a>> {
        let mut pairs = self.tokens[self.find(of_struct)?.tokens.clone()].windows(2);
        pairs.find(|pair| pair[0].text == name && pair[1].text == ":").map(|pair| &pair[0])
    }

    /// The text of the token at a position, which is empty past the last.
    pub fn text_at(&self, position: usize) -> &'a str {
        self.tokens.get(position).map_or("", |token| token.text)
    }
}
