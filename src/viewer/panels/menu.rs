//! The menu, which is also the welcome: things to try, and a gallery of the models and presets.

use egui::{Color32, ColorImage, Context, Id, Modal, RichText, Sense, TextureHandle, Ui, Vec2};

use crate::model::Role;
use crate::viewer::action::{Action, Tool, ViewState};
use crate::viewer::keys::Shortcut;
use crate::viewer::widgets::{ACCENT, is_narrow, named, primary, spoken};

const CARD_WIDTH: f32 = 168.0;
const THUMBNAIL_SHAPE: f32 = 7.0 / 4.0;
/// Under a thumbnail of the full width.
const WORDS_HEIGHT: f32 = 68.0;
const GAP: f32 = 10.0;

/// What closing the menu leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Behind {
    NewWorld,
    World,
    Game,
}

/// Returns whether it stays open, and what was chosen.
pub fn show(state: &ViewState<'_>, context: &Context, behind: Behind) -> (bool, Vec<Action>) {
    let room = context.content_rect().size();
    let across = ((0.9 * room.x / (CARD_WIDTH + GAP)) as usize).clamp(1, if room.x > 1700.0 { 6 } else { 4 });
    let (across, card_width) = if is_narrow(context) {
        (2, ((room.x - 40.0) / 2.0 - GAP).clamp(60.0, CARD_WIDTH).floor())
    } else {
        (across, CARD_WIDTH)
    };
    let frame = egui::Frame::popup(&context.global_style())
        .fill(Color32::from_rgba_unmultiplied(18, 19, 24, 244))
        .inner_margin(14.0);
    let backdrop = Color32::from_black_alpha(if behind == Behind::NewWorld { 0 } else { 100 });
    let modal = Modal::new(Id::unique("menu")).frame(frame).backdrop_color(backdrop).show(context, |ui| {
        ui.set_width(across as f32 * (card_width + GAP));
        let mut chosen = top(state, ui, behind);
        // On a phone, only the buttons stay in place.
        let is_cramped = is_narrow(context) || room.y < 500.0;
        if !is_cramped {
            chosen = introduction(state, ui, behind).or(chosen);
        }
        let height = (0.86 * room.y - ui.min_rect().height() - 28.0).max(100.0);
        let list = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        let scrolling = |ui: &mut Ui| {
            let tried = is_cramped.then(|| introduction(state, ui, behind)).flatten();
            gallery(state, ui, card_width).map(|action| vec![action]).or(tried)
        };
        list.show(ui, scrolling).inner.or(chosen)
    });
    (!modal.should_close() && modal.inner.is_none(), modal.inner.unwrap_or_default())
}

fn top(state: &ViewState<'_>, ui: &mut Ui, behind: Behind) -> Option<Vec<Action>> {
    let buttons = |ui: &mut Ui| {
        let mut chosen = None;
        let leave = match behind {
            Behind::NewWorld => ui.button("Just watch"),
            Behind::World => ui.button("Back"),
            Behind::Game => ui.add(primary("Resume")),
        };
        chosen = leave.on_hover_text("Esc").clicked().then(Vec::new).or(chosen);
        if let Some(game) = &state.game {
            let switch = if behind == Behind::Game {
                ui.button("To the world")
            } else {
                ui.add(primary("Resume")).on_hover_text(game)
            };
            chosen = switch.clicked().then(|| vec![Action::Switch]).or(chosen);
        }
        let others = [("Quit", Shortcut::Quit), ("Open a file", Shortcut::Open), ("How it works", Shortcut::Help)];
        for (label, shortcut) in others.into_iter().skip(usize::from(cfg!(page))) {
            chosen = ui.button(label).clicked().then(|| vec![Action::Shortcut(shortcut)]).or(chosen);
        }
        chosen
    };
    let title = |ui: &mut Ui| ui.label(RichText::new("cellarium").size(26.0).color(Color32::WHITE));
    if is_narrow(ui.ctx()) {
        title(ui);
        ui.spacing_mut().interact_size.y = 30.0;
        return ui.horizontal_wrapped(buttons).inner;
    }
    egui::Sides::new().height(30.0).show(ui, title, buttons).1
}

fn introduction(state: &ViewState<'_>, ui: &mut Ui, behind: Behind) -> Option<Vec<Action>> {
    if let Some(opening) = state.model_panels().story.first().filter(|_| behind == Behind::NewWorld) {
        ui.label(RichText::new(*opening).size(14.0));
    }
    state.config.why_on_cpu.inspect(|why_on_cpu| _ = ui.colored_label(Color32::YELLOW, *why_on_cpu));
    let chosen = (behind != Behind::Game).then(|| things_to_try(state, ui)).flatten();
    ui.add_space(8.0);
    chosen
}

fn things_to_try(state: &ViewState<'_>, ui: &mut Ui) -> Option<Vec<Action>> {
    let design = state.model_panels().editor_entry.as_ref().map(|editor_entry| {
        ('🐛', editor_entry.label.to_owned(), editor_entry.help, Action::Shortcut(Shortcut::Design))
    });
    let strike =
        state.brushes.iter().enumerate().find(|(_, brush)| brush.role == Role::Strike).map(|(position, brush)| {
            (
                '🌠',
                format!("Drop a {}", brush.name.to_lowercase()),
                "Click the world, and see who fills the crater",
                Action::take(Tool::Brush(position)),
            )
        });
    let what_if = ('🔀', "Ask what if".to_owned(), "Try other rules, side by side", Action::Shortcut(Shortcut::WhatIf));
    let mut chosen = None;
    ui.add_space(8.0);
    let across = if is_narrow(ui.ctx()) { 1 } else { 3 };
    ui.columns(across, |columns| {
        for (position, (icon, label, help, action)) in design.into_iter().chain(strike).chain([what_if]).enumerate() {
            let (ui, face) = (&mut columns[position % across], format!("{icon} {label}"));
            let is_first = position == 0 && state.game.is_none();
            let button = if is_first { primary(face) } else { egui::Button::new(RichText::new(face).size(14.5)) };
            chosen = named(ui.add_sized([ui.available_width(), 32.0], button), &label)
                .clicked()
                .then(|| vec![action])
                .or(chosen.take());
            ui.vertical_centered(|ui| ui.label(RichText::new(help).size(11.5).weak()));
        }
    });
    chosen
}

fn gallery(state: &ViewState<'_>, ui: &mut Ui, card_width: f32) -> Option<Action> {
    let (registry, mut chosen) = (&state.config.registry, None);
    let thumbnail = |name: &str| {
        registry.all_panels().flat_map(|model_panels| model_panels.thumbnails).find(|it| it.0 == name).map(|it| it.1)
    };
    let start = |name: &str| {
        let start = |scenario| Action::Start { scenario: Box::new(state.config.suited(scenario)), make_room: false };
        registry.scenario(name).map_or_else(Action::ReportError, start)
    };
    ui.spacing_mut().item_spacing = Vec2::new(GAP, 4.0);
    let models = registry.models().map(|about| (about.name, about.help, None));
    let games = registry
        .all_panels()
        .filter_map(|model_panels| model_panels.game.as_ref())
        .map(|it| (it.label, it.help, Some(it)));
    let presets = registry.models().flat_map(|about| about.presets).map(|it| (it.name, it.help(), None));
    ui.horizontal_wrapped(|ui| {
        for (name, help, game) in models.chain(games).chain(presets) {
            let title = if game.is_some() { name.to_owned() } else { spoken(&name.replace('-', " ")) };
            if card(ui, card_width, &title, help, game.map(|game| game.thumbnail).or(thumbnail(name))) {
                chosen = Some(game.map_or_else(|| start(name), Action::Play));
            }
        }
    });
    chosen
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, width: f32, title: &str, help: &str, thumbnail: Option<&[u8]>) -> bool {
    let height = width / THUMBNAIL_SHAPE + WORDS_HEIGHT * CARD_WIDTH / width;
    let (frame, response) = ui.allocate_exact_size(Vec2::new(width, height).round(), Sense::click());
    let response = named(response, title).on_hover_cursor(egui::CursorIcon::PointingHand);
    if ui.is_rect_visible(frame) {
        let picture = frame.with_max_y(frame.top() + width / THUMBNAIL_SHAPE);
        match thumbnail.and_then(|bytes| texture(ui.ctx(), title, bytes)) {
            Some(texture) => egui::Image::new(&texture).corner_radius(4.0).paint_at(ui, picture),
            None => _ = ui.painter().rect_filled(picture, 4.0, ui.visuals().widgets.inactive.weak_bg_fill),
        }
        let rim =
            if response.hovered() || response.has_focus() { (2.0, ACCENT) } else { (1.0, Color32::from_gray(60)) };
        ui.painter().rect_stroke(picture, 4.0, rim, egui::StrokeKind::Inside);
        for (words, size, ink, down) in
            [(title, 14.0, Color32::WHITE, 3.0), (help, 11.5, Color32::from_gray(170), 21.0)]
        {
            let lines = ui.painter().layout(words.to_owned(), egui::FontId::proportional(size), ink, width);
            ui.painter().galley(picture.left_bottom() + Vec2::new(0.0, down), lines, ink);
        }
    }
    response.clicked()
}

fn texture(context: &Context, name: &str, bytes: &[u8]) -> Option<TextureHandle> {
    let id = Id::unique(("thumbnail", name));
    context.data(|data| data.get_temp(id)).or_else(|| {
        let picture = image::load_from_memory(bytes).ok()?.into_rgb8();
        let picture = ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], &picture);
        let texture = context.load_texture(name, picture, egui::TextureOptions::LINEAR);
        context.data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    })
}
