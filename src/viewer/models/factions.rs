//! What the factions add to the window: a row for each.

use egui::Ui;

use crate::models::factions::plot::MOST_FACTIONS;
use crate::models::factions::roster::{self, COLORS, Faction, Position};
use crate::models::factions::settings::FACTIONS;
use crate::viewer::widgets::{is_narrow, named, number};
use crate::viewer::{ModelPanels, thumbnails};
use crate::world::{Rgb, Size};

pub static PANELS: ModelPanels = ModelPanels {
    story: &[
        "Each colour is a faction, on a map of land and water. Its cells wander, have a child every so many ticks, and \
         die of old age. Where two factions meet, the stronger cell wins.",
        "Children inherit their parent's strength and period with small changes, and disease weakens cells for a while. \
         New world sets the factions, and takes a picture for the map.",
    ],
    thumbnails: thumbnails!("factions", "seafarers"),
    extensions: &["txt"],
    editors: &[(FACTIONS.name(), rows)],
    ..ModelPanels::NONE
};

/// For factions that are added, in percent.
const HOMES: [[u32; 2]; MOST_FACTIONS] =
    [[50, 50], [50, 28], [50, 72], [26, 50], [74, 50], [40, 44], [60, 56], [60, 44]];

const FURTHEST: i64 = Size::MAX_SIDE as i64;
const TITLES: [&str; 3] = ["Strength", "Ticks to a child", "Home"];

fn rows(ui: &mut Ui, spelt: &str) -> Option<String> {
    let before = roster::parse(spelt).ok()?;
    let (mut factions, mut removed) = (before.clone(), None);
    // On a phone, each of a faction's settings has a line of its own.
    let is_stacked = is_narrow(ui.ctx());
    egui::Grid::new("factions").spacing([10.0, 4.0]).show(ui, |ui| {
        if !is_stacked {
            ["Faction"].iter().chain(&TITLES).for_each(|title| _ = ui.strong(*title));
            ui.end_row();
        }
        for (position, faction) in factions.iter_mut().enumerate() {
            let place = position + 1;
            ui.horizontal(|ui| {
                ui.label(if is_stacked { format!("Faction {place}") } else { place.to_string() });
                ui.color_edit_button_srgb(&mut faction.color.0);
            });
            if !is_stacked {
                settings(ui, faction, place, |_, _| {});
            }
            let remove = ui.add_enabled(before.len() > 1, egui::Button::new("✖"));
            removed = named(remove, &format!("Remove faction {place}")).clicked().then_some(position).or(removed);
            if is_stacked {
                settings(ui, faction, place, |ui, title| {
                    ui.end_row();
                    ui.label(title);
                });
            }
            ui.end_row();
        }
    });
    removed.map(|position| factions.remove(position));
    if ui.add_enabled(factions.len() < MOST_FACTIONS, egui::Button::new("Add")).clicked() {
        let color = COLORS
            .into_iter()
            .map(|(_, color)| Rgb(color))
            .find(|color| factions.iter().all(|it| it.color != *color))?;
        let home = HOMES
            .into_iter()
            .map(|it| it.map(Position::Percent))
            .find(|home| factions.iter().all(|it| it.home != *home))?;
        factions.push(Faction { color, home, ..*factions.last()? });
    }
    (factions != before).then(|| roster::spelling(&factions))
}

/// A cell of the grid for each of [`TITLES`], each after what `lead_in` adds.
fn settings(ui: &mut Ui, faction: &mut Faction, place: usize, lead_in: fn(&mut Ui, &str)) {
    for ([low, high], title) in [&mut faction.strength, &mut faction.period].into_iter().zip(TITLES) {
        lead_in(ui, title);
        let end = |ui: &mut Ui, value: &mut u16, which: &str| {
            let field = ui.add(number(value, 1..=u16::MAX));
            let name = format!("{title} of faction {place}, {which}");
            field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::SpinButton, true, &name));
        };
        ui.horizontal(|ui| {
            // Each end pushes the other along.
            end(ui, low, "least");
            *high = (*high).max(*low);
            ui.label("to");
            end(ui, high, "most");
            *low = (*low).min(*high);
        });
    }
    lead_in(ui, TITLES[2]);
    ui.horizontal(|ui| {
        faction.home.each_mut().map(|position| match position {
            Position::Percent(percent) => ui.add(number(percent, 0..=100).suffix("%")),
            Position::Sites(sites) => ui.add(number(sites, -FURTHEST..=FURTHEST)),
        })
    });
}
