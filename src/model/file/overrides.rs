//! A file's overrides: parameters, and values that are computed from those.

use naga::{Expression, Handle, Override};

use super::front::{Annotation, Description, Parsed};
use super::lower::Lowering;
use super::members::number_kind;
use super::mistake::{Checked, mistake};
use super::names::Names;
use crate::model::{Kind, NumberKind, Value};
use crate::text;

/// The values that a parameter allows.
pub enum Allowed {
    Choices(Vec<String>),
    Other(Kind),
}

pub struct FileParameter {
    pub name: String,
    pub help: String,
    pub allowed: Allowed,
    /// As a user would write it.
    pub default: String,
    /// The default, as the file's code has it.
    pub word: u32,
}

/// An override with its value.
pub type Initialised = (Handle<Override>, Handle<Expression>);

/// The author's overrides in the order of the file, and those that are computed from others, in the order of need.
pub fn split(parsed: &Parsed<'_>) -> Checked<[Vec<Initialised>; 2]> {
    let (outline, mut parameters, mut computed) = (parsed.outline, Vec::new(), Vec::new());
    for (handle, declared) in parsed.unit.module.overrides.iter() {
        let Some(declaration) = outline.find(declared.name.as_deref().unwrap_or_default()) else { continue };
        let Some(value) = declared.init else {
            let (name, kind) = (declaration.name, parsed.unit.type_name(declared.ty));
            mistake!(declaration.span.clone(), "a parameter needs a default, as in `override {name}: {kind} = …;`")
        };
        let is_another = |position: usize| {
            let found = outline.find(outline.text_at(position)).filter(|_| outline.text_at(position - 1) != ".");
            found.is_some_and(|it| it.keyword == "override" && it.name != declaration.name)
        };
        if declaration.tokens.clone().skip(1).any(is_another) {
            Description::read(outline.text, &declaration.comment, &[])?;
            computed.push((handle, value));
        } else {
            parameters.push((declaration.span.start, (handle, value)));
        }
    }
    parameters.sort_by_key(|(start, _)| *start);
    Ok([parameters.into_iter().map(|(_, parameter)| parameter).collect(), computed])
}

/// The shortest decimal that a parameter reads as this float.
fn spelt(number: f32) -> String {
    let short = number.to_string();
    if short.parse::<f64>().is_ok_and(|read| read as f32 == number) { short } else { f64::from(number).to_string() }
}

fn range(annotation: Option<&Annotation<'_>>, kind: NumberKind) -> Checked<Kind> {
    let (least, most) = match kind {
        NumberKind::Float => (f32::MIN.into(), f32::MAX.into()),
        NumberKind::Signed => (i32::MIN.into(), i32::MAX.into()),
        _ => (0.0, u32::MAX.into()),
    };
    let is_sound = |end: &f64| (least..=most).contains(end) && (kind == NumberKind::Float || end.fract() == 0.0);
    let ends = annotation.map(|it| Vec::from_iter(it.arguments().map(|end| end.parse().ok().filter(is_sound))));
    let (min, max) = match ends.as_deref() {
        None => (least, most),
        Some(&[Some(min), Some(max)]) if min <= max => (min, max),
        _ => mistake!(
            annotation.map(|it| it.span.clone()),
            "`@range` takes the least and the greatest value of its type, as in `@range(0, 10)`"
        ),
    };
    Ok(if kind == NumberKind::Float {
        Kind::Real { min, max }
    } else {
        Kind::Integer { min: min as i64, max: max as i64 }
    })
}

fn choices(annotation: &Annotation<'_>) -> Checked<Vec<String>> {
    let mut names = Vec::<String>::new();
    for name in annotation.arguments() {
        let is_plain =
            !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter));
        if !is_plain || names.iter().any(|other| text::same_name(name, other)) || names.len() == 64 {
            mistake!(
                annotation.span.clone(),
                "`@choices` takes up to 64 different names, as in `@choices(calm, stormy)`"
            );
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

impl FileParameter {
    pub fn read(lowering: &mut Lowering<'_>, (handle, value): Initialised, names: &mut Names) -> Checked<Self> {
        let (parsed, word) = (lowering.parsed, lowering.constant(value)?[0]);
        let declared = &parsed.unit.module.overrides[handle];
        let name = declared.name.clone().unwrap_or_default();
        let (span, comment) = parsed.outline.find(&name).map(|it| (it.span.clone(), it.comment.clone())).unzip();
        names.add("a parameter", &name, span.clone())?;
        let kind = parsed.unit.inner(declared.ty).scalar_kind().map_or(NumberKind::Unsigned, number_kind);
        let annotations: &[&str] = match kind {
            NumberKind::Bool => &[],
            NumberKind::Float => &["range"],
            _ => &["range", "choices"],
        };
        let description = Description::read(parsed.outline.text, &comment.unwrap_or_default(), annotations)?;
        let (allowed, default) = match (description.get("choices"), description.get("range")) {
            (Some(_), Some(second)) => {
                mistake!(second.span.clone(), "a parameter has `@choices` or `@range`, not both")
            }
            (Some(annotation), None) => {
                let choices = choices(annotation)?;
                let Some(default) = choices.get(word as usize).cloned() else {
                    mistake!(span, "the default of `{name}` must be from 0 to {}, for its choices", choices.len() - 1)
                };
                (Allowed::Choices(choices), default)
            }
            _ if kind == NumberKind::Bool => (Allowed::Other(Kind::Switch), ["off", "on"][word as usize].to_owned()),
            (None, annotation) => {
                let default = if kind == NumberKind::Float { spelt(f32::from_bits(word)) } else { kind.spell(word) };
                let allowed = range(annotation, kind)?;
                if default.parse().ok().and_then(|number| allowed.number(number)).is_none() {
                    mistake!(span, "the default of `{name}` must be {allowed}, not {default}");
                }
                (Allowed::Other(allowed), default)
            }
        };
        Ok(Self { name, help: description.help(), allowed, default, word })
    }
}

/// A parameter's value, as the file's code has it.
pub fn word_of(kind: Kind, value: &Value) -> u32 {
    match (kind, value) {
        (Kind::Choice(names), Value::Text(name)) => names.iter().position(|it| **it == **name).unwrap_or(0) as u32,
        (_, Value::Text(switch)) => (&**switch == "on").into(),
        (_, Value::Integer(number)) => *number as u32,
        (_, Value::Number(number)) => (*number as f32).to_bits(),
        (_, Value::File(_)) => 0,
    }
}
