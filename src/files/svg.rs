//! The few shapes that our charts need.

use std::fmt::Write;

use crate::text;
use crate::world::Rgb;

pub const INK: Rgb = Rgb([30, 30, 36]);
pub const FAINT: Rgb = Rgb([222, 222, 226]);

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Svg(String);

fn hex(Rgb([red, green, blue]): Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn points(points: &[[f64; 2]]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

impl Svg {
    pub fn new(width: f64, height: f64) -> Self {
        let head = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif">"#
        );
        let mut svg = Self(head + "\n");
        svg.rect([0.0, 0.0], [width, height], Rgb([255; 3]));
        svg
    }

    pub fn rect(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], fill: Rgb) {
        let _ = writeln!(
            self.0,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{}"/>"#,
            hex(fill)
        );
    }

    pub fn circle(&mut self, [x, y]: [f64; 2], radius: f64, fill: Rgb) {
        let _ = writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{}"/>"#, hex(fill));
    }

    /// `dashes` numbers a style, of which 0 is solid.
    pub fn line(&mut self, path: &[[f64; 2]], stroke: Rgb, dashes: usize) {
        let dashes = ["none", "7 3", "2 3", "9 3 2 3"][dashes % 4];
        let _ = writeln!(
            self.0,
            r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5" stroke-dasharray="{dashes}"/>"#,
            points(path),
            hex(stroke)
        );
    }

    pub fn area(&mut self, outline: &[[f64; 2]], fill: Rgb) {
        let _ = writeln!(self.0, r#"<polygon points="{}" fill="{}"/>"#, points(outline), hex(fill));
    }

    pub fn band(&mut self, outline: &[[f64; 2]], fill: Rgb) {
        let _ = writeln!(self.0, r#"<polygon points="{}" fill="{}" fill-opacity="0.18"/>"#, points(outline), hex(fill));
    }

    /// Whatever is in `words` stays text.
    pub fn text(&mut self, [x, y]: [f64; 2], size: u32, anchor: Anchor, fill: Rgb, words: &str) {
        let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let words = words.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), " ");
        let anchor = ["start", "middle", "end"][anchor as usize];
        let _ = writeln!(
            self.0,
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="{}">{words}</text>"#,
            hex(fill)
        );
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

/// Round numbers that span a range.
pub fn marks(low: f64, high: f64) -> Vec<f64> {
    let least = if high > low { (high - low) / 5.0 } else { high.abs().max(1.0) / 5.0 };
    let step = text::round_step(least);
    let first = (low / step).floor() as i64;
    (first..=((high / step).ceil() as i64).max(first + 1)).map(|mark| mark as f64 * step).collect()
}

/// At most `longest` letters.
pub fn shortened(words: &str, longest: usize) -> String {
    if words.chars().count() <= longest {
        words.to_owned()
    } else {
        words.chars().take(longest - 1).chain(['…']).collect()
    }
}
