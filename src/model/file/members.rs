//! The members of `Cell` and of the figures, which become arrays and columns.

use std::ops::Range;

use naga::{Handle, ScalarKind, Type, TypeInner};

use super::front::{Description, Parsed, Unit};
use super::mistake::{Checked, mistake};
use crate::model::NumberKind;

/// 256 bytes.
const MOST_WORDS: usize = 64;

#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// Empty if it has no comment.
    pub help: String,
    pub span: Option<Range<usize>>,
    pub kind: NumberKind,
    /// Its first word in the struct.
    pub first: usize,
    /// For each of its words, what follows its name in that of a column: nothing, `_x` or `_3`.
    pub suffixes: Vec<String>,
}

pub fn number_kind(kind: ScalarKind) -> NumberKind {
    match kind {
        ScalarKind::Sint => NumberKind::Signed,
        ScalarKind::Float => NumberKind::Float,
        ScalarKind::Bool => NumberKind::Bool,
        _ => NumberKind::Unsigned,
    }
}

/// `None` unless the type is a number, a vector, or an array of those.
fn layout(unit: &Unit, of: Handle<Type>) -> Option<(NumberKind, Vec<String>)> {
    match *unit.inner(of) {
        TypeInner::Scalar(scalar) => Some((number_kind(scalar.kind), vec![String::new()])),
        TypeInner::Vector { size, scalar } => {
            Some((number_kind(scalar.kind), ["_x", "_y", "_z", "_w"].map(String::from)[..size as usize].to_vec()))
        }
        TypeInner::Array { base, .. } => {
            let ((kind, inner), (length, _)) = (layout(unit, base)?, unit.elements(unit.inner(of))?);
            Some((
                kind,
                (0..length).flat_map(|index| inner.iter().map(move |rest| format!("_{index}{rest}"))).collect(),
            ))
        }
        _ => None,
    }
}

impl Member {
    /// The members of a struct.
    pub fn all_of(parsed: &Parsed<'_>, of: Handle<Type>) -> Checked<Vec<Self>> {
        let (unit, outline, owner) = (&parsed.unit, parsed.outline, parsed.unit.type_name(of));
        let TypeInner::Struct { members, .. } = unit.inner(of) else { return Ok(Vec::new()) };
        if unit.words(of) as usize > MOST_WORDS {
            let bytes = 4 * unit.words(of);
            mistake!(outline.span_of(&owner), "`{owner}` has {bytes} bytes, and may have up to {}", 4 * MOST_WORDS);
        }
        let mut all: Vec<Self> = Vec::new();
        for member in members {
            let name = member.name.clone().unwrap_or_default();
            let token = outline.member(&owner, &name);
            let span = token.map(|token| token.span());
            let Some((kind, suffixes)) = layout(unit, member.ty) else {
                mistake!(span, "a field is a `u32`, an `i32`, an `f32` or a `bool`, or a vector or an array of them")
            };
            let description = token.map(|token| Description::read(outline.text, &token.comment, &[])).transpose()?;
            let (help, first) =
                (description.map(|it| it.help()).unwrap_or_default(), all.last().map_or(0, |it| it.words().end));
            all.push(Self { name, help, span, kind, first, suffixes });
        }
        Ok(all)
    }

    pub fn words(&self) -> Range<usize> {
        self.first..self.first + self.suffixes.len()
    }

    /// Whether it is one number, and no vector or array.
    pub fn is_single(&self) -> bool {
        self.suffixes[0].is_empty()
    }

    pub fn column_names(&self) -> impl Iterator<Item = String> {
        self.suffixes.iter().map(|suffix| format!("{}{suffix}", self.name))
    }
}
