//! The panels and dialogs around the world. Each takes what it shows, and returns the actions that it was asked for.

mod card;
mod colors;
mod contenders;
mod dialog;
mod files;
mod gallery;
mod help;
mod inspector;
mod menu;
mod my_worlds;
mod new_world;
mod notices;
mod overlay;
mod parameters;
mod picture;
mod plots;
mod reference;
mod rules;
mod sharing;
mod timeline;
mod toolbar;
mod tools;
mod what_if;

use egui::{Color32, Context, Response, Ui};

pub use self::dialog::{Dialog, cell_editor};
pub use self::files::{FileDialog, Purpose};
pub use self::my_worlds::Naming;
pub use self::new_world::NewWorld;
pub use self::notices::NOTICE_SECONDS;
pub use self::sharing::{Copying, Offer};
pub use self::what_if::{OtherRules, WhatIf};
use super::action::{Action, Controls, Tab, ViewState};
use super::input;
use super::keys::{self, Shortcut};
use super::widgets::is_narrow;

/// Narrower windows have no room for a second side panel.
const NARROWEST_WITH_TWO: f32 = 1100.0;
const LARGEST_UNSCALED: egui::Vec2 = egui::Vec2::new(1600.0, 820.0);
const SIDE_WIDTH: f32 = 264.0;
/// The share of a narrow window's height that a page below the world takes.
const SHEET_SHARE: f32 = 0.3;
/// The share of a window's width that the rules take at first, or of a narrow one's height.
const RULES_SHARE: f32 = 0.45;
const ALL_TABS: &[Tab] = &[Tab::Tools, Tab::Figures, Tab::Cell];

/// Makes a widget do what a key does, and name the key.
fn as_key(widget: Response, shortcut: Shortcut) -> Option<Action> {
    let hint = keys::hint(&widget.ctx, shortcut);
    widget.on_hover_text(hint).clicked().then_some(Action::Shortcut(shortcut))
}

/// How much larger than usual the panels should be, in steps of a quarter, so that a large screen has no small print.
pub fn scale_for(context: &Context) -> f32 {
    let room = context.content_rect().size() * context.zoom_factor() / LARGEST_UNSCALED;
    ((4.0 * room.min_elem() + 0.01).floor() / 4.0).max(1.0)
}

/// To be called before the first frame.
pub fn prepare(context: &Context) {
    input::install(context);
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(20, 21, 26);
        style.visuals.window_fill = Color32::from_rgb(24, 25, 31);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        style.visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(44, 46, 55);
        style.visuals.weak_text_alpha = 0.8;
        style.spacing.button_padding.x = 6.0;
        style.spacing.item_spacing.x = 5.0;
        style.spacing.slider_width = 88.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
    });
}

/// `scene` fills the room that the panels leave.
pub fn show(state: &ViewState<'_>, ui: &mut Ui, scene: impl FnOnce(&mut Ui) -> Vec<Action>) -> Vec<Action> {
    let (mut actions, width) = (Vec::new(), ui.available_width());
    if state.controls.shows_panels {
        actions.extend(egui::Panel::top("toolbar").show(ui, |ui| toolbar::show(state, ui)).inner);
        actions.extend(egui::Panel::bottom("timeline").show(ui, |ui| timeline::show(state, ui)).inner);
        let left = egui::Panel::left("left").resizable(false).exact_size(SIDE_WIDTH);
        if state.controls.shows_rules {
            if width >= NARROWEST_WITH_TWO {
                actions.extend(left.show(ui, |ui| side(state, ui, ALL_TABS)).inner);
            }
            actions.extend(rules_panel(ui, width).show(ui, |ui| rules::show(state, ui)).inner);
        } else if width >= NARROWEST_WITH_TWO {
            actions.extend(left.show(ui, |ui| side(state, ui, &[Tab::Tools])).inner);
            let right = egui::Panel::right("right").resizable(false).exact_size((0.23 * width).round());
            actions.extend(right.show(ui, |ui| side(state, ui, &[Tab::Figures, Tab::Cell])).inner);
        } else if !is_narrow(ui.ctx()) {
            actions.extend(left.show(ui, |ui| side(state, ui, ALL_TABS)).inner);
        } else if width >= SIDE_WIDTH && ui.available_height() >= SIDE_WIDTH {
            let page = if state.controls.shows_sheet { SHEET_SHARE * ui.ctx().content_rect().height() } else { 0.0 };
            let sheet = egui::Panel::bottom("sheet").resizable(false).exact_size((42.0 + page).round());
            actions.extend(sheet.show(ui, |ui| side(state, ui, ALL_TABS)).inner);
        }
    }
    let middle = egui::CentralPanel::no_frame().show(ui, scene);
    let area = middle.response.rect;
    actions.extend(middle.inner);
    actions.extend(overlay::show(state, ui.ctx(), area));
    actions.extend(notices::show(state, ui.ctx(), area));
    actions
}

/// On a phone it stands above the world, where the keyboard does not cover it.
fn rules_panel(ui: &Ui, width: f32) -> egui::Panel {
    if is_narrow(ui.ctx()) {
        let height = RULES_SHARE * ui.ctx().content_rect().height();
        return egui::Panel::top("rules above").resizable(false).exact_size((height + 42.0).round());
    }
    let widest = (ui.available_width() - SIDE_WIDTH).max(SIDE_WIDTH);
    egui::Panel::right("rules beside").default_size((RULES_SHARE * width).round()).size_range(SIDE_WIDTH..=widest)
}

/// The chosen one of its pages, or else the first. Below the world, the open page's title closes it.
fn side(state: &ViewState<'_>, ui: &mut Ui, tabs: &[Tab]) -> Vec<Action> {
    let shown = if tabs.contains(&state.controls.tab) { state.controls.tab } else { tabs[0] };
    let (mut actions, is_sheet) = (Vec::new(), is_narrow(ui.ctx()));
    let is_open = state.controls.shows_sheet || !is_sheet;
    ui.add_space(4.0);
    if tabs.len() > 1 {
        ui.columns(tabs.len(), |columns| {
            for (ui, tab) in columns.iter_mut().zip(tabs.iter().copied()) {
                let is_chosen = tab == shown && is_open;
                let title = egui::Button::selectable(is_chosen, ["Tools", "Figures", "Cell"][tab as usize]);
                let clicked = ui.add_sized([ui.available_width(), if is_sheet { 30.0 } else { 22.0 }], title).clicked();
                let choose = move |it: &mut Controls| (it.tab, it.shows_sheet) = (tab, !(is_chosen && is_sheet));
                actions.extend(clicked.then(|| Action::control(choose)));
            }
        });
        if !is_open {
            return actions;
        }
        ui.separator();
    }
    let height = ui.available_height();
    input::scrolling(ui, egui::ScrollArea::vertical().id_salt(shown as usize).auto_shrink(false), |ui| match shown {
        Tab::Tools => {
            actions.extend(tools::show(state, ui));
            actions.extend(colors::show(state, ui));
            actions.extend(parameters::live(state, ui));
            actions.extend(tools::below_parameters(state, ui));
        }
        Tab::Figures => {
            actions.extend(contenders::show(state, ui, height));
            actions.extend(overlay::button(state, ui));
            plots::show(state, ui, height - ui.min_rect().height());
        }
        Tab::Cell => actions.extend(inspector::show(state, ui)),
    });
    actions
}
