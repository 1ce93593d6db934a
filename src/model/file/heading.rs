//! What a file's `//!` lines say of its model.

use super::front::{Description, Outline};
use super::mistake::{Checked, Mistake, mistake};
use crate::world::{Edges, Size};

const DEFAULT_SIDE: u32 = 512;
const LARGEST_MULTIPLE: u32 = 1024;

#[derive(Clone)]
pub struct Heading {
    /// The title, and then the other lines.
    pub help: String,
    pub size: Size,
    pub edges: Edges,
    pub ticks_per_second: f64,
    /// Both sides of a world must be multiples of this.
    pub multiple: u32,
}

impl Heading {
    pub fn read(outline: &Outline<'_>) -> Checked<Self> {
        let mut description =
            Description::read(outline.text, &outline.heading, &["size", "edges", "speed", "multiple"])?;
        let multiple = description.get("multiple").map_or(Ok(1), |it| it.whole_number(1..=LARGEST_MULTIPLE))?;
        let side = DEFAULT_SIDE.next_multiple_of(multiple);
        let size = match description.get("size") {
            None => Size::fixed(side, side),
            Some(annotation) => {
                let refusal = |cause: crate::Error| Mistake::at(annotation.span.clone(), cause.to_string());
                let size: Size = annotation.given.replace(',', "x").parse().map_err(refusal)?;
                if size.rounded_up_to(multiple) != size {
                    mistake!(
                        annotation.span.clone(),
                        "both sides must be multiples of {multiple}, as `@multiple` says"
                    );
                }
                size
            }
        };
        let edges = match description.get("edges").map(|it| (it.given.parse(), it.span.clone())) {
            None => Edges::Torus,
            Some((Ok(edges @ (Edges::Torus | Edges::Walls)), _)) => edges,
            Some((_, span)) => mistake!(span, "`@edges` takes `torus` or `walls`"),
        };
        let ticks_per_second = match description.get("speed").map(|it| (it.given.trim().parse(), it.span.clone())) {
            None => 60.0,
            Some((Ok(speed @ 0.5..=1e9), _)) => speed,
            Some((_, span)) => mistake!(span, "`@speed` takes a number of ticks a second, from 0.5"),
        };
        if let [title, _, ..] = &mut description.lines[..]
            && title.ends_with(char::is_alphanumeric)
        {
            title.push('.');
        }
        let help = if description.lines.is_empty() { "A model file".to_owned() } else { description.help() };
        Ok(Self { help, size, edges, ticks_per_second, multiple })
    }
}
