//! The panels and dialogs around the world.

mod atlas;
mod bars;
mod controls;
mod files;
mod inspector;
mod menu;
mod messages;
mod new_world;
mod plots;

use egui::{Color32, Context, Ui};

use self::files::FileDialog;
use self::new_world::NewWorld;
use super::app::{App, Discard};
use super::keys::{self, Action};
use super::scene;
use crate::engine::Scenario;
use crate::world::Rgb;

/// Narrower windows have no room for the side panels.
const NARROWEST_WITH_PANELS: f32 = 560.0;

pub enum Dialog {
    Menu,
    Help,
    NewWorld(Box<NewWorld>),
    File(Box<FileDialog>),
    Confirm(Discard),
    /// A save is under way, after which, if it worked, the world may go.
    Saving {
        then: Discard,
        commands: u64,
    },
}

impl Dialog {
    pub fn new_world(like: &Scenario) -> Self {
        Self::NewWorld(Box::new(NewWorld::like(like)))
    }

    pub fn open_file() -> Self {
        Self::File(Box::new(FileDialog::to_open()))
    }

    pub fn save_file(app: &App, then: Option<Discard>) -> Self {
        let tick = app.status.world.as_ref().map_or(0, |shown| shown.tick);
        Self::File(Box::new(FileDialog::to_save(format!("{}-{tick}.cells", app.scenario().model()), then)))
    }

    pub fn lets_keys_through(&self) -> bool {
        matches!(self, Self::Help)
    }

    pub fn holds_the_world(&self) -> bool {
        !matches!(self, Self::Help)
    }
}

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(20, 21, 26);
        style.visuals.window_fill = Color32::from_rgb(24, 25, 31);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        style.spacing.button_padding.x = 6.0;
        style.spacing.item_spacing.x = 5.0;
        style.interaction.selectable_labels = false;
    });
}

pub fn show(app: &mut App, ui: &mut Ui) {
    if app.shows_panels {
        egui::Panel::top("actions").show(ui, |ui| bars::actions(app, ui));
        egui::Panel::bottom("status").show(ui, |ui| bars::status(app, ui));
        if ui.available_width() >= NARROWEST_WITH_PANELS {
            egui::Panel::left("controls").resizable(false).exact_size(264.0).show(ui, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    controls::show(app, ui);
                    plots::show(app, ui);
                });
            });
        }
    }
    let area = egui::CentralPanel::no_frame().show(ui, |ui| scene::show(app, ui)).response.rect;
    let context = ui.ctx();
    inspector::show(app, context, area);
    atlas::show(app, context, area);
    messages::notices(app, context, area);
    // A dialog's own actions may open the next one.
    let still_open = app.dialog.take().and_then(|dialog| match dialog {
        Dialog::Menu => menu::show(app, context).then_some(Dialog::Menu),
        Dialog::Help => messages::help(context).then_some(Dialog::Help),
        Dialog::NewWorld(mut dialog) => dialog.show(app, context).then_some(Dialog::NewWorld(dialog)),
        Dialog::File(mut dialog) => dialog.show(app, context).then_some(Dialog::File(dialog)),
        Dialog::Confirm(discard) => messages::confirm(app, context, discard),
        Dialog::Saving { then, commands } => messages::saving(app, context, then, commands),
    });
    if still_open.is_some() {
        app.dialog = still_open;
    }
}

fn color(Rgb([red, green, blue]): Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// A button that does what a key does, and names the key.
fn action_button(app: &mut App, ui: &mut Ui, label: &str, action: Action) {
    if ui.button(label).on_hover_text(keys::hint(action)).clicked() {
        app.act(action);
    }
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.strong(title);
}

/// `mean_energy` as `Mean energy`.
pub fn spoken(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
