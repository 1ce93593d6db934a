//! The few shapes that our charts need.

use svg::Node;
use svg::node::element::{Circle, Element, Polygon, Polyline, Rectangle};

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

pub struct Svg(svg::Document);

fn hex(Rgb([red, green, blue]): Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn points(points: &[[f64; 2]]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn tenths(length: f64) -> String {
    format!("{length:.1}")
}

impl Svg {
    pub fn new(width: f64, height: f64) -> Self {
        let page = svg::Document::new().set("width", width).set("height", height).set("viewBox", (0, 0, width, height));
        let mut svg = Self(page.set("font-family", "sans-serif"));
        svg.rect([0.0, 0.0], [width, height], Rgb([255; 3]));
        svg
    }

    pub fn rect(&mut self, corner: [f64; 2], size: [f64; 2], fill: Rgb) {
        let [[x, y], [width, height]] = [corner, size].map(|pair| pair.map(tenths));
        self.0.append(
            Rectangle::new().set("x", x).set("y", y).set("width", width).set("height", height).set("fill", hex(fill)),
        );
    }

    pub fn circle(&mut self, [x, y]: [f64; 2], radius: f64, fill: Rgb) {
        let circle = Circle::new().set("cx", tenths(x)).set("cy", tenths(y)).set("r", tenths(radius));
        self.0.append(circle.set("fill", hex(fill)));
    }

    /// `dashes` numbers a style, of which 0 is solid.
    pub fn line(&mut self, path: &[[f64; 2]], stroke: Rgb, dashes: usize) {
        let line = Polyline::new().set("points", points(path)).set("fill", "none").set("stroke", hex(stroke));
        let dashes = ["none", "7 3", "2 3", "9 3 2 3"][dashes % 4];
        self.0.append(line.set("stroke-width", 1.5).set("stroke-dasharray", dashes));
    }

    pub fn area(&mut self, outline: &[[f64; 2]], fill: Rgb) {
        self.0.append(Polygon::new().set("points", points(outline)).set("fill", hex(fill)));
    }

    pub fn band(&mut self, outline: &[[f64; 2]], fill: Rgb) {
        self.0.append(Polygon::new().set("points", points(outline)).set("fill", hex(fill)).set("fill-opacity", 0.18));
    }

    /// Whatever is in `words` stays text.
    pub fn text(&mut self, [x, y]: [f64; 2], size: u32, anchor: Anchor, fill: Rgb, words: &str) {
        // XML cannot hold these, even when they are escaped.
        let words = words.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), " ");
        // The library's own text element would put line breaks around the words.
        let mut text = Element::new("text");
        text.assign("x", tenths(x));
        text.assign("y", tenths(y));
        text.assign("font-size", size);
        text.assign("text-anchor", ["start", "middle", "end"][anchor as usize]);
        text.assign("fill", hex(fill));
        text.append(svg::node::Text::new(words));
        self.0.append(text);
    }

    pub fn finish(self) -> String {
        format!("{}\n", self.0)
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
