//! The settings and the rules.

use egui::{Color32, Key, Ui};

use super::play::Match;
use super::{Destination, DuelSetup};
use crate::models::life::duel::{Level, Mode, Player, Settings};
use crate::viewer::input;
use crate::viewer::widgets::{has_keyboard, is_narrow, number, primary, spoken};

/// A column of text in the middle of the window.
fn page<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    const WIDTH: f32 = 560.0;
    let side = ((ui.available_width() - WIDTH) / 2.0).max(8.0);
    let column = |ui: &mut Ui| {
        ui.set_max_width(WIDTH.min(ui.available_width()));
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.add_space(24.0);
        ui.heading(title);
        contents(ui)
    };
    let centred = |ui: &mut Ui| {
        ui.add_space(side);
        ui.vertical(column).inner
    };
    egui::CentralPanel::default_margins()
        .show(ui, |ui| {
            input::scrolling(ui, egui::ScrollArea::vertical().auto_shrink(false), |ui| ui.horizontal(centred).inner)
        })
        .inner
}

pub fn settings(ui: &mut Ui, setup: &mut DuelSetup, waiting: Option<&Match>) -> Option<Destination> {
    page(ui, "The two-player game", |ui| {
        let DuelSetup { settings, computer, level, .. } = setup;
        ui.horizontal(|ui| {
            for (mode, first) in Mode::ALL.into_iter().zip([Settings::new(Mode::OneVsOne), Settings::siege()]) {
                if ui.selectable_label(settings.mode == mode, mode.title()).clicked() {
                    *settings = Settings { immunity: settings.immunity, ..first };
                    // A siege is even when both sides play well.
                    *level = if mode == Mode::OneVsOne { Level::Normal } else { Level::Hard };
                }
            }
        });
        if settings.mode == Mode::SurvivorVsEntropy {
            let classic = Settings::new(settings.mode);
            for (words, offered) in [
                ("Siege: a long game that either side can win", Settings::siege()),
                ("Sudden death: Entropy wins early or never", classic),
            ] {
                let offered = Settings { immunity: settings.immunity, ..offered };
                ui.radio_value(settings, offered, words);
            }
        }
        for (player, is_computer) in [Player::First, Player::Second].into_iter().zip(&mut *computer) {
            ui.checkbox(is_computer, format!("The computer plays {}", settings.mode.name_of(player)));
        }
        ui.add_enabled_ui(computer.contains(&true), |ui| {
            ui.horizontal(|ui| {
                ui.label("Its level");
                Level::ALL.map(|offered| ui.selectable_value(level, offered, spoken(offered.name())))
            })
        });
        ui.checkbox(&mut settings.immunity, "Immunity: old cells outlast the Life rule, and cost more to kill");
        let shown = if settings.immunity { 13 } else { 9 };
        egui::Grid::new("numbers").spacing([14.0, 6.0]).show(ui, |ui| {
            for ((name, value, range), position) in settings.numbers().into_iter().take(shown).zip(1..) {
                let label = ui.label(spoken(name));
                ui.add(number(value, range).speed(0.1)).labelled_by(label.id);
                if position % 2 == 0 || is_narrow(ui.ctx()) {
                    ui.end_row();
                }
            }
        });
        let problem = settings.check().err();
        if let Some(problem) = &problem {
            ui.colored_label(Color32::LIGHT_RED, spoken(&problem.to_string()));
        }
        buttons(ui, waiting, problem.is_none())
    })
}

fn buttons(ui: &mut Ui, waiting: Option<&Match>, can_play: bool) -> Option<Destination> {
    let (play, resume) = (("Play", Destination::Play), ("Resume", Destination::Resume));
    let mut offered = match waiting {
        Some(waiting) if waiting.is_under_way() => {
            ui.label("These settings are for a new match. The one under way then waits in My worlds, in the menu.");
            vec![resume, ("New match", Destination::Play)]
        }
        Some(_) => vec![play, resume],
        None => vec![play],
    };
    offered.extend([("Rules", Destination::Rules), ("Menu", Destination::Menu)]);
    let leaving = if waiting.is_some() { Destination::Resume } else { Destination::Menu };
    let mut chosen = input::is_pressed(ui.ctx(), Key::Escape).then_some(leaving);
    ui.horizontal_wrapped(|ui| {
        for (position, (label, destination)) in offered.into_iter().enumerate() {
            let button =
                if position == 0 { primary(label).min_size([90.0, 28.0].into()) } else { egui::Button::new(label) };
            if ui.add_enabled(can_play || destination != Destination::Play, button).clicked() {
                chosen = Some(destination);
            }
        }
    });
    chosen
}

/// Returns whether the screen stays.
pub fn rules(ui: &mut Ui, settings: &Settings) -> bool {
    let Settings { mode, target, rounds, actions, replace_surcharge, immune_ages, immune_costs, .. } = *settings;
    let [first, second] = [Player::First, Player::Second].map(|player| mode.name_of(player));
    let mut paragraphs = vec![
        match mode {
            Mode::OneVsOne => format!("The first to hold {target} cells wins. After {rounds} rounds, the side with more cells wins, and equal counts are a draw."),
            _ => format!("Entropy wins when the board is empty. The Survivor wins on reaching {target} cells, or by having any left after {rounds} rounds. Entropy only kills."),
        },
        format!("Each go grants actions: {} to {first}, and {} to {second}. One action places a cell of your own on an empty site, or kills any cell. Actions that you do not spend are saved.", actions[0], actions[1]),
        format!("Replacing an opponent's cell with one of your own costs {replace_surcharge} more than killing it."),
        "Once in a go, at any point and for free, you may generate. A cell with two or three neighbours survives, and any other dies. An empty site with three neighbours gets a cell of the colour of most of them. The board wraps round at its edges.".to_owned(),
    ];
    paragraphs
        .extend((settings.reserve > 0).then(|| format!("{second} starts with {} actions saved.", settings.reserve)));
    paragraphs.extend(settings.immunity.then(|| {
        let ([age, great_age], [cost, great_cost]) = (immune_ages, immune_costs);
        format!("A cell that has lived {age} generations no longer dies by the Life rule, and costs an opponent {cost} actions to kill. From {great_age} generations it costs {great_cost}.")
    }));
    page(ui, &format!("The rules of {}", mode.title()), |ui| {
        paragraphs.iter().for_each(|paragraph| _ = ui.label(paragraph));
        let half = ui.available_width() / 2.0 - 18.0;
        let grid = egui::Grid::new("controls").spacing([18.0, 5.0]);
        let grid = if is_narrow(ui.ctx()) { grid.min_col_width(half).max_col_width(half) } else { grid };
        grid.show(ui, |ui| {
            let with_fingers = [
                ("Tap", "Choose a site to place on"),
                ("Kill", "While it is ticked, a tap chooses a cell to kill"),
                ("Spend saved", "While it is ticked, a tap may spend saved actions too, or replace a cell"),
            ];
            let with_keys = [
                ("Left click, right click", "Choose a site to place on, or a cell to kill"),
                ("Ctrl + click", "Spend saved actions too: a further move, or replacing a cell"),
                ("Esc", "Take back the last choice; with none, go to the menu, where the match waits"),
                ("G, Space", "Generate; end the go"),
                ("F, J", "Show the next generation; show each cell's age"),
            ];
            for (control, effect) in if has_keyboard(ui.ctx()) { &with_keys[..] } else { &with_fingers } {
                ui.strong(*control);
                ui.label(*effect);
                ui.end_row();
            }
        });
        !(ui.button("Back").clicked() || input::is_pressed(ui.ctx(), Key::Escape))
    })
}
