//! Small things that panels share, a model's own included.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::text::LayoutJob;
use egui::{Align, Color32, DragValue, FontSelection, Response, RichText, Sense, Slider, Ui, Vec2};

use crate::world::Rgb;

/// The colour of the one button on a screen that most wants pressing.
pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 64);

pub fn color(Rgb([red, green, blue]): Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Whether the window is like a phone's, with no room for anything beside anything else.
pub fn is_narrow(context: &egui::Context) -> bool {
    context.content_rect().width() < 560.0
}

/// Whether hints should name keys. A phone shows itself by its width, and a tablet by its first touch.
pub fn has_keyboard(context: &egui::Context) -> bool {
    !is_narrow(context) && !context.input(egui::InputState::has_touch_screen)
}

/// `words`, and then the key that does the same, where there are keys.
pub fn with_key(context: &egui::Context, words: &str, key: &str) -> String {
    if has_keyboard(context) { format!("{words} ({key})") } else { words.to_owned() }
}

/// A number that changes only once typing has finished, and never because its range has.
#[expect(clippy::disallowed_methods, reason = "this is the one place")]
pub fn number<Number: Numeric>(value: &mut Number, range: RangeInclusive<Number>) -> DragValue<'_> {
    DragValue::new(value).range(range).update_while_editing(false).clamp_existing_to_range(false)
}

/// As [`number`], with a slider.
#[expect(clippy::disallowed_methods, reason = "this is the one place")]
pub fn slider<Number: Numeric>(value: &mut Number, range: RangeInclusive<Number>) -> Slider<'_> {
    Slider::new(value, range).update_while_editing(false).clamping(egui::SliderClamping::Edits)
}

/// As near to `wanted` as the window allows.
pub fn set_dialog_width(ui: &mut Ui, wanted: f32) {
    ui.set_width(wanted.min(ui.ctx().content_rect().width() - 30.0).max(100.0));
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.strong(title);
}

pub fn primary(words: impl Into<String>) -> egui::Button<'static> {
    egui::Button::new(egui::RichText::new(words).color(Color32::BLACK).size(14.5))
        .fill(ACCENT)
        .min_size([0.0, 28.0].into())
}

/// Gives a button with an icon its name, for screen readers.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, response.enabled(), name));
    response
}

/// With a rim, so that black shows too.
pub fn paint_swatch(ui: &Ui, square: egui::Rect, shade: Color32) {
    ui.painter().rect(square, 2.0, shade, (1.0, Color32::GRAY), egui::StrokeKind::Outside);
}

pub fn swatch(ui: &mut Ui, shade: Color32) {
    let (square, _) = ui.allocate_exact_size(Vec2::splat(11.0), Sense::hover());
    paint_swatch(ui, square, shade);
}

/// A message that may end in a line of code with carets under it. The line may wrap, so what those point at is
/// underlined instead.
pub fn message(ui: &mut Ui, words: &str, ink: Color32) {
    let (sentence, excerpt) = words.split_once("\n  ").unwrap_or((words, ""));
    ui.colored_label(ink, sentence);
    let (code, carets) = excerpt.split_once("\n  ").unwrap_or((excerpt, ""));
    let mut line = LayoutJob::default();
    for (letter, below) in code.chars().zip(carets.chars().chain(std::iter::repeat(' '))) {
        let text = RichText::new(letter).monospace();
        let text = if below == '^' { text.color(ACCENT).underline() } else { text.color(Color32::LIGHT_GRAY) };
        text.append_to(&mut line, ui.style(), FontSelection::Default, Align::BOTTOM);
    }
    if !line.is_empty() {
        ui.label(line);
    }
}

/// `mean_age` as `Mean age`.
pub fn spoken(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `two-words` as `Two words`.
pub fn as_title(name: &str) -> String {
    spoken(&name.replace('-', " "))
}

/// Whether Enter has just ended the typing in a field.
pub fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Returns the text once it has been changed and left, as half of it is rarely valid.
pub fn text_field(ui: &mut Ui, name: &str, help: &str, value: &str) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut typed = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.to_owned());
    let field = ui.horizontal(|ui| {
        let label = ui.label(name).on_hover_text(help);
        ui.text_edit_singleline(&mut typed).labelled_by(label.id)
    });
    let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
    let (editing, finished) = (field.inner.has_focus(), field.inner.lost_focus() && !is_given_up);
    ui.data_mut(|data| if editing { _ = data.insert_temp(id, typed.clone()) } else { data.remove::<String>(id) });
    (finished && typed != value).then_some(typed)
}

/// Selects a field's text, so that typing replaces the suggestion.
pub fn select_all(ui: &Ui, field: &Response, state: &mut egui::text_edit::TextEditState, text: &str) {
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.clone().store(ui.ctx(), field.id);
}
