//! What the factions add to the window: a row for each.

use egui::{DragValue, Ui};

use crate::models::factions::plot::MOST_FACTIONS;
use crate::models::factions::roster::{self, COLORS, Faction, Position};
use crate::models::factions::settings::FACTIONS;
use crate::viewer::widgets::named;
use crate::viewer::{ModelPanels, thumbnails};
use crate::world::Rgb;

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

fn rows(ui: &mut Ui, spelt: &str) -> Option<String> {
    let before = roster::parse(spelt).ok()?;
    let (mut factions, mut removed) = (before.clone(), None);
    egui::Grid::new("factions").spacing([10.0, 4.0]).show(ui, |ui| {
        for title in ["Faction", "Strength", "Ticks to a child", "Home"] {
            ui.strong(title);
        }
        ui.end_row();
        for (position, faction) in factions.iter_mut().enumerate() {
            row(ui, faction, position + 1);
            let remove = named(
                ui.add_enabled(before.len() > 1, egui::Button::new("✖")),
                &format!("Remove faction {}", position + 1),
            );
            removed = remove.clicked().then_some(position).or(removed);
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

fn row(ui: &mut Ui, faction: &mut Faction, number: usize) {
    ui.horizontal(|ui| {
        ui.label(number.to_string());
        ui.color_edit_button_srgb(&mut faction.color.0);
    });
    for [low, high] in [&mut faction.strength, &mut faction.period] {
        ui.horizontal(|ui| {
            // Each end pushes the other along.
            ui.add(DragValue::new(low).range(1..=u16::MAX));
            *high = (*high).max(*low);
            ui.label("to");
            ui.add(DragValue::new(high).range(1..=u16::MAX));
            *low = (*low).min(*high);
        });
    }
    ui.horizontal(|ui| {
        faction.home.each_mut().map(|position| match position {
            Position::Percent(percent) => ui.add(DragValue::new(percent).range(0..=100).suffix("%")),
            Position::Sites(sites) => ui.add(DragValue::new(sites)),
        })
    });
}
