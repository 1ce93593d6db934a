//! Small things that panels share, a model's own included.

use egui::{Color32, Ui};

use crate::world::Rgb;

pub const INSPECTOR_WIDTH: f32 = 224.0;

pub fn color(Rgb([red, green, blue]): Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.strong(title);
}

/// `mean_age` as `Mean age`.
pub fn spoken(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
