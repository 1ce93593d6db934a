//! Reading the help and the `@name(…)` annotations in a comment.

use std::ops::Range;

use super::tokens::Comment;
use crate::model::file::mistake::{Checked, mistake};
use crate::text;

/// Help goes into menus and tooltips.
const LONGEST_LINE: usize = 400;

pub struct Annotation<'a> {
    pub name: &'a str,
    /// What is between its brackets.
    pub given: &'a str,
    pub span: Range<usize>,
}

impl<'a> Annotation<'a> {
    pub fn arguments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.given.split(',').map(str::trim)
    }

    pub fn whole_number(&self, allowed: std::ops::RangeInclusive<u32>) -> Checked<u32> {
        match text::whole_number(self.given).and_then(|number| u32::try_from(number).ok()) {
            Some(number) if allowed.contains(&number) => Ok(number),
            _ => {
                let (least, most) = (allowed.start(), text::grouped(*allowed.end()));
                mistake!(self.span.clone(), "`@{}` takes a whole number from {least} to {most}", self.name)
            }
        }
    }
}

pub struct Description<'a> {
    /// Its lines without their annotations. None is empty.
    pub lines: Vec<String>,
    annotations: Vec<Annotation<'a>>,
}

/// The first `@name` in a line that is no part of a word, such as an address, with the position after it.
fn next_mark(line: &str) -> Option<(usize, usize)> {
    let (start, _) = line.match_indices('@').find(|(at, _)| !line[..*at].ends_with(char::is_alphanumeric))?;
    let length = line[start + 1..].find(|letter: char| !letter.is_alphanumeric()).unwrap_or(line.len() - start - 1);
    Some((start, start + 1 + length))
}

impl<'a> Description<'a> {
    /// `allowed` are the annotations that may stand in this comment.
    pub fn read(file: &'a str, comment: &Comment, allowed: &[&str]) -> Checked<Self> {
        let mut this = Self { lines: Vec::new(), annotations: Vec::new() };
        for Range { start: first, end } in comment.0.iter().cloned() {
            let (mut words, mut from) = (String::new(), first);
            while let Some((mark, after)) = next_mark(&file[from..end]).map(|(mark, after)| (from + mark, from + after))
            {
                let name = &file[mark + 1..after];
                let Some(within) = file[after..end].trim_start().strip_prefix('(') else {
                    if allowed.contains(&name) {
                        mistake!(mark..after, "`@{name}` takes its values in round brackets");
                    }
                    words += &file[std::mem::replace(&mut from, after)..after];
                    continue;
                };
                let Some((given, rest)) = within.split_once(')') else { mistake!(mark..end, "this has no `)`") };
                words += &file[std::mem::replace(&mut from, end - rest.len())..mark];
                this.add(Annotation { name, given, span: mark..from }, allowed)?;
            }
            let shown = (words + &file[from..end]).replace(char::is_control, " ");
            let shown =
                String::from_iter(Vec::from_iter(shown.split_whitespace()).join(" ").chars().take(LONGEST_LINE));
            this.lines.extend(Some(shown).filter(|line| !line.is_empty()));
        }
        Ok(this)
    }

    fn add(&mut self, annotation: Annotation<'a>, allowed: &[&str]) -> Checked<()> {
        let (name, span) = (annotation.name, annotation.span.clone());
        if !allowed.contains(&name) {
            let (hint, names) =
                (text::suggestion(name, allowed), Vec::from_iter(allowed.iter().map(|it| format!("`@{it}`"))));
            let names = text::alternatives(&Vec::from_iter(names.iter().map(String::as_str)));
            mistake!(span, "`@{name}` means nothing here{hint}: this comment takes {names}");
        }
        if self.get(name).is_some() {
            mistake!(span, "`@{name}` is given twice");
        }
        self.annotations.push(annotation);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Annotation<'a>> {
        self.annotations.iter().find(|annotation| annotation.name == name)
    }

    /// Its lines as one, with no full stop.
    pub fn help(&self) -> String {
        self.lines.join(" ").trim_end_matches('.').to_owned()
    }
}
