//! Colours for a model file's text. Unlike the compiler's reader, this one takes any text, however broken.

use std::ops::Range;

use egui::Color32;

use crate::model::file::EngineFunction;

const KEYWORDS: &str = "alias break case const const_assert continue continuing default else false fn for if let loop \
                        override return struct switch true var while";
const NUMBER_TYPES: [&str; 4] = ["bool", "f32", "i32", "u32"];

pub const BACKGROUND: Color32 = Color32::from_rgb(12, 13, 17);
const PLAIN: Color32 = Color32::from_gray(218);
const COMMENT: Color32 = Color32::from_rgb(132, 142, 156);
const HELP: Color32 = Color32::from_rgb(136, 184, 136);
const KEYWORD: Color32 = Color32::from_rgb(206, 146, 240);
const TYPE: Color32 = Color32::from_rgb(104, 204, 204);
const NUMBER: Color32 = Color32::from_rgb(255, 176, 104);
pub const ENGINE: Color32 = Color32::from_rgb(116, 176, 255);

fn ink_of_word(word: &str, is_called: bool) -> Color32 {
    let is_type = NUMBER_TYPES.contains(&word)
        || word == "array"
        || ["vec", "mat"].iter().any(|it| word.strip_prefix(it).is_some_and(|rest| rest.starts_with(['2', '3', '4'])))
        || word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    match word {
        _ if word.starts_with(|letter: char| letter.is_ascii_digit()) => NUMBER,
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword == word) => KEYWORD,
        _ if is_called && EngineFunction::named(word).is_some() => ENGINE,
        _ if is_type => TYPE,
        _ => PLAIN,
    }
}

/// The length and the colour of the token that `rest` starts with.
fn token(rest: &str) -> (usize, Color32) {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let up_to = |found: Option<usize>| found.unwrap_or(rest.len());
    if let Some(comment) = rest.strip_prefix("//") {
        (up_to(rest.find('\n')), if comment.starts_with(['/', '!']) { HELP } else { COMMENT })
    } else if let Some(comment) = rest.strip_prefix("/*") {
        (up_to(comment.find("*/").map(|end| end + 4)), COMMENT)
    } else if rest.starts_with(is_in_word) {
        let is_number = rest.starts_with(|letter: char| letter.is_ascii_digit());
        let length = up_to(rest.find(|letter| !(is_in_word(letter) || is_number && letter == '.')));
        (length, ink_of_word(&rest[..length], rest[length..].starts_with('(')))
    } else {
        (rest.ceil_char_boundary(1), PLAIN)
    }
}

/// Stretches of one colour, which together cover the text.
pub fn spans(text: &str) -> Vec<(Range<usize>, Color32)> {
    let (mut spans, mut start) = (Vec::<(Range<usize>, Color32)>::new(), 0);
    while start < text.len() {
        let (length, ink) = token(&text[start..]);
        match spans.last_mut().filter(|(_, last)| *last == ink) {
            Some((span, _)) => span.end += length,
            None => spans.push((start..start + length, ink)),
        }
        start += length;
    }
    spans
}

/// The text's first lines for a thumbnail, with a pixel for each letter and a gap between lines.
pub fn miniature(text: &str) -> image::RgbImage {
    let pixel = |ink: Color32| image::Rgb([ink.r(), ink.g(), ink.b()]);
    let (mut picture, mut x, mut y) = (image::RgbImage::from_pixel(126, 72, pixel(BACKGROUND)), 3, 3);
    for (span, ink) in spans(text) {
        for letter in text[span].chars() {
            if let Some(dot) = picture.get_pixel_mut_checked(x, y).filter(|_| !letter.is_whitespace()) {
                *dot = pixel(ink);
            }
            (x, y) = if letter == '\n' { (3, y + 2) } else { (x + 1, y) };
        }
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_colour_and_broken_text_is_covered_whole() {
        let text = "/// é\nlet size = vec2f(size()) * 0.5; // x\n/* é";
        let coloured = Vec::from_iter(spans(text).into_iter().map(|(span, ink)| (&text[span], ink)));
        assert_eq!(String::from_iter(coloured.iter().map(|(words, _)| *words)), text);
        let expected = [
            ("/// é", HELP),
            ("let", KEYWORD),
            ("vec2f", TYPE),
            ("size", ENGINE),
            ("0.5", NUMBER),
            ("// x", COMMENT),
            ("/* é", COMMENT),
        ];
        assert!(coloured.into_iter().filter(|(_, ink)| *ink != PLAIN).eq(expected));
    }
}
