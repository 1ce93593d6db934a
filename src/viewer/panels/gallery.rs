//! The gallery's cards: a picture with a few words under it.

use egui::{Color32, ColorImage, Context, Id, Response, Sense, TextureHandle, Ui, Vec2};

use crate::viewer::widgets::{ACCENT, named};

pub const CARD_WIDTH: f32 = 168.0;
const THUMBNAIL_SHAPE: f32 = 7.0 / 4.0;
/// Under a thumbnail of the full width.
const WORDS_HEIGHT: f32 = 68.0;
const CREDIT_HEIGHT: f32 = 28.0;

pub struct Card<'a> {
    /// For screen readers.
    pub name: &'a str,
    pub title: &'a str,
    pub words: &'a str,
    /// Whose model it is. It may be empty.
    pub credit: &'a str,
    pub width: f32,
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.label(egui::RichText::new(title).size(16.0).color(Color32::WHITE));
}

impl Card<'_> {
    /// `thumbnail` is asked for only once the card is in sight.
    pub fn show(&self, ui: &mut Ui, thumbnail: impl FnOnce(&Context) -> Option<TextureHandle>) -> Response {
        let Self { name, title, words, credit, width } = *self;
        let height = width / THUMBNAIL_SHAPE
            + (WORDS_HEIGHT + if credit.is_empty() { 0.0 } else { CREDIT_HEIGHT }) * CARD_WIDTH / width;
        let (frame, response) = ui.allocate_exact_size(Vec2::new(width, height).round(), Sense::click());
        let response = named(response, name).on_hover_cursor(egui::CursorIcon::PointingHand);
        if !ui.is_rect_visible(frame) {
            return response;
        }
        let picture = frame.with_max_y(frame.top() + width / THUMBNAIL_SHAPE);
        match thumbnail(ui.ctx()) {
            Some(texture) => egui::Image::new(&texture).corner_radius(4.0).paint_at(ui, picture),
            None => _ = ui.painter().rect_filled(picture, 4.0, ui.visuals().widgets.inactive.weak_bg_fill),
        }
        let rim =
            if response.hovered() || response.has_focus() { (2.0, ACCENT) } else { (1.0, Color32::from_gray(60)) };
        ui.painter().rect_stroke(picture, 4.0, rim, egui::StrokeKind::Inside);
        let rows_of_words = ((frame.bottom() - picture.bottom() - 18.0) / 13.0) as usize;
        let write = |text: &str, size: f32, ink: Color32, down: f32, rows: usize| {
            let mut job = egui::text::LayoutJob::simple(text.to_owned(), egui::FontId::proportional(size), ink, width);
            (job.wrap.max_rows, job.wrap.break_anywhere) = (rows, rows == 1);
            let galley = ui.painter().layout_job(job);
            let written = (galley.size().y, galley.rows.len());
            ui.painter().galley(picture.left_bottom() + Vec2::new(0.0, down), galley, ink);
            written
        };
        write(title, 14.0, Color32::WHITE, 3.0, 1);
        let (height, rows) = write(words, 11.5, Color32::from_gray(170), 21.0, rows_of_words);
        write(credit, 10.5, Color32::from_gray(130), 22.0 + height, (rows_of_words - rows.min(rows_of_words)).max(1));
        response
    }
}

/// The texture of this `name`. It is decoded only when it is first asked for, and when `version` changes.
pub fn texture(
    context: &Context,
    name: &str,
    version: u64,
    decode: impl FnOnce() -> Option<image::RgbImage>,
) -> Option<TextureHandle> {
    let id = Id::unique(("thumbnail", name));
    if let Some((_, texture)) = context.data(|data| data.get_temp(id)).filter(|(known, _): &(u64, _)| *known == version)
    {
        return texture;
    }
    let texture = decode().map(|picture| {
        let picture = ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], &picture);
        context.load_texture(name, picture, egui::TextureOptions::LINEAR)
    });
    context.data_mut(|data| data.insert_temp(id, (version, texture.clone())));
    texture
}
