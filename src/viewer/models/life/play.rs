//! A game being played.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Color32, Key, PointerButton, RichText, Ui};

use super::board::{self, Overlays};
use super::{Destination, DuelSetup};
use crate::Result;
use crate::error::refuse;
use crate::machine::tasks::Task;
use crate::models::life::duel::{Ending, Game, Level, Move, Player, Settings};
use crate::viewer::widgets::{primary, set_dialog_width, spoken};
use crate::world::Site;

/// The computer shows its moves one at a time, so that they can be followed.
const SECONDS_A_MOVE: f64 = 0.35;

pub struct Match {
    game: Game,
    seed: u64,
    computer: [bool; 2],
    level: Level,
    /// On a large board the search takes long enough to be felt.
    thinking: Option<Task<Vec<Move>>>,
    planned: VecDeque<Move>,
    last_move_at: f64,
    /// The moves of the previous go, and of this one so far.
    moves: [Vec<Move>; 2],
    overlays: Overlays,
    /// For a screen with no right button and no Ctrl: whether a tap kills, and whether it may spend saved actions.
    taps: [bool; 2],
    complaint: Option<String>,
}

impl Match {
    pub fn new(game: Game, seed: u64, &DuelSetup { computer, level, .. }: &DuelSetup) -> Self {
        let (planned, moves, overlays) = Default::default();
        Self {
            game,
            seed,
            computer,
            level,
            thinking: None,
            planned,
            last_move_at: 0.0,
            moves,
            overlays,
            taps: [false; 2],
            complaint: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        self.game.settings()
    }

    fn name(&self, player: Player) -> &'static str {
        self.game.settings().mode.name_of(player)
    }

    pub fn headline(&self) -> String {
        let (game, rounds) = (&self.game, self.game.settings().rounds);
        let Some(outcome) = game.outcome() else {
            return format!("Round {} of {rounds}, {} to play", game.round(), self.name(game.player()));
        };
        let result = outcome.winner.map_or_else(|| "A draw".to_owned(), |winner| format!("{} wins", self.name(winner)));
        match outcome.ending {
            Ending::Target => format!("{result}: the target of {} cells was reached", game.settings().target),
            Ending::EmptyBoard => format!("{result}: the board is empty"),
            Ending::LastRound => format!("{result} after the last round"),
        }
    }

    fn is_computers_go(&self) -> bool {
        self.computer[self.game.player() as usize] && self.game.outcome().is_none()
    }

    fn play(&mut self, step: Move) -> Result<()> {
        self.game.play(step)?;
        if step == Move::Undo {
            self.moves[1].pop();
        } else {
            self.moves[1].push(step);
        }
        if step == Move::EndGo || self.game.outcome().is_some() {
            self.moves = [std::mem::take(&mut self.moves[1]), Vec::new()];
        }
        Ok(())
    }

    /// A move by a person. Without `spends_saved`, it may use only the actions that this go granted.
    fn attempt(&mut self, step: Move, spends_saved: bool) {
        let mut checked = || {
            if self.is_computers_go() {
                refuse!("wait for the computer to finish its go");
            }
            match (step, self.game.cost(step)?) {
                (Move::Replace(_), cost) if !spends_saved => {
                    refuse!("hold Ctrl to replace that cell, for {cost} actions")
                }
                (_, cost) if cost > self.game.fresh_actions() && !spends_saved => {
                    refuse!("hold Ctrl to spend saved actions")
                }
                _ => self.play(step),
            }
        };
        self.complaint = checked().err().map(|why| spoken(&why.to_string()));
    }

    fn click(&mut self, site: Site, button: PointerButton, spends_saved: bool) {
        let step = match self.game.board().owner(site) {
            _ if button == PointerButton::Secondary || self.game.only_kills(self.game.player()) => Move::Kill(site),
            Some(_) => Move::Replace(site),
            None => Move::Place(site),
        };
        self.attempt(step, spends_saved);
    }

    fn let_computer_play(&mut self, ui: &Ui) {
        let now = ui.input(|input| input.time);
        if !self.is_computers_go() {
            self.last_move_at = now;
            return;
        }
        ui.ctx().request_repaint_after(Duration::from_millis(60));
        if let Some(finished) = self.thinking.take_if(|task| task.is_finished()) {
            self.planned = finished.join().unwrap_or_default().into();
        }
        if self.planned.is_empty() && self.thinking.is_none() {
            let (game, level) = (self.game.clone(), self.level);
            let thinking = Task::spawn("computer", async move || game.computer_go_at(level));
            self.thinking = thinking.inspect_err(|why| self.complaint = Some(why.to_string())).ok();
        } else if let Some(step) = self.planned.pop_front_if(|_| now - self.last_move_at >= SECONDS_A_MOVE) {
            self.complaint = self.play(step).err().map(|why| why.to_string());
            self.last_move_at = now;
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Destination> {
        let mut request = None;
        let pressed = |key| {
            let is_press = |event: &egui::Event| matches!(event, egui::Event::Key { key: found, pressed: true, repeat: false, .. } if *found == key);
            ui.input(|input| input.events.iter().any(is_press))
        };
        self.overlays.next_generation ^= pressed(Key::F);
        self.overlays.ages ^= pressed(Key::J);
        let steps = [(Key::G, Move::Generate), (Key::Space, Move::EndGo), (Key::Escape, Move::Undo)];
        for (_, step) in steps.into_iter().filter(|(key, _)| pressed(*key)) {
            match step {
                Move::Undo if self.is_computers_go() || self.game.cost(step).is_err() => {
                    request = Some(Destination::Menu)
                }
                _ => self.attempt(step, true),
            }
        }
        egui::Panel::top("score").show(ui, |ui| self.score(ui));
        request = egui::Panel::bottom("moves").show(ui, |ui| self.buttons(ui)).inner.or(request);
        let board = egui::CentralPanel::default_margins()
            .show(ui, |ui| board::show(ui, &self.game, self.overlays, &self.moves[0]));
        request = request.or(self.ending(ui, board.response.rect));
        if let Some((site, button)) = board.inner.filter(|_| self.game.outcome().is_none()) {
            let [kills, spends_saved] = self.taps;
            let button = if kills { PointerButton::Secondary } else { button };
            self.click(site, button, spends_saved || ui.input(|input| input.modifiers.command));
        }
        self.let_computer_play(ui);
        request
    }

    fn score(&self, ui: &mut Ui) {
        let game = &self.game;
        ui.add_space(6.0);
        ui.columns(3, |columns| {
            columns[1].vertical_centered(|ui| {
                ui.label(RichText::new(self.headline()).size(17.0).color(Color32::WHITE));
                ui.label(format!("Target {}, seed {}", game.settings().target, self.seed));
                ui.label(self.last_go());
            });
            for (column, player) in [(0, Player::First), (2, Player::Second)] {
                columns[column].vertical_centered(|ui| {
                    let cells = if game.only_kills(player) {
                        String::new()
                    } else {
                        format!(": {} cells", game.board().count(player))
                    };
                    let who = if self.computer[player as usize] {
                        format!(" ({})", self.level.name())
                    } else {
                        String::new()
                    };
                    ui.label(
                        RichText::new(format!("{}{who}{cells}", self.name(player)))
                            .size(17.0)
                            .color(board::color(player)),
                    );
                    ui.label(format!("Actions left: {}", game.actions(player)));
                });
            }
        });
        ui.add_space(4.0);
    }

    fn last_go(&self) -> String {
        let count = |is_it: fn(&&Move) -> bool| self.moves[0].iter().filter(is_it).count();
        let made = [
            ("placed", "+", count(|it| matches!(it, Move::Place(_) | Move::Replace(_)))),
            ("killed", "×", count(|it| matches!(it, Move::Kill(_)))),
        ];
        let mut event_actions: Vec<String> =
            made.iter().filter(|it| it.2 > 0).map(|(verb, mark, count)| format!("{verb} {count} ({mark})")).collect();
        event_actions.extend(self.moves[0].contains(&Move::Generate).then(|| "generated".to_owned()));
        let mover = if self.game.outcome().is_some() { self.game.player() } else { self.game.player().other() };
        match self.name(mover) {
            _ if self.moves[0].is_empty() => String::new(),
            name if event_actions.is_empty() => format!("{name} passed"),
            name => format!("{name} {}", event_actions.join(", ")),
        }
    }

    /// A card over the top of the board, once the game is over.
    fn ending(&self, ui: &Ui, area: egui::Rect) -> Option<Destination> {
        let (game, winner) = (&self.game, self.game.outcome()?.winner);
        let verdict = match (winner, self.computer) {
            (None, _) => "A draw".to_owned(),
            (Some(winner), [first, second]) if first == second => format!("🏆 {} wins!", self.name(winner)),
            (Some(winner), computer) if computer[winner as usize] => "The computer wins".to_owned(),
            (Some(_), _) => "🏆 You win!".to_owned(),
        };
        let sides = [Player::First, Player::Second].into_iter().filter(|player| !game.only_kills(*player));
        let score: Vec<String> =
            sides.map(|player| format!("{} has {} cells", self.name(player), game.board().count(player))).collect();
        let card = egui::Area::new(egui::Id::unique("ending"))
            .pivot(egui::Align2::CENTER_TOP)
            .fixed_pos(area.center_top() + [0.0, 24.0].into());
        let contents = |ui: &mut Ui| {
            set_dialog_width(ui, 340.0);
            ui.label(RichText::new(verdict).size(28.0).color(winner.map_or(Color32::WHITE, board::color)));
            ui.label(format!("In round {}, {}.", game.round(), score.join(" and ")));
            ui.add_space(6.0);
            ui.add(primary("Play again")).clicked().then_some(Destination::Play)
        };
        let frame = egui::Frame::popup(ui.style()).inner_margin(14.0);
        card.show(ui.ctx(), |ui| frame.show(ui, |ui| ui.vertical_centered(contents).inner).inner).inner
    }

    fn buttons(&mut self, ui: &mut Ui) -> Option<Destination> {
        let (is_over, mut request) = (self.game.outcome().is_some(), None);
        let has_touch = ui.input(egui::InputState::has_touch_screen);
        ui.add_space(4.0);
        match &self.complaint {
            Some(complaint) => ui.colored_label(Color32::LIGHT_RED, complaint),
            None if is_over => ui.label("The game is over."),
            None if self.is_computers_go() => ui.label("The computer is playing."),
            None => {
                let clicks = if self.game.only_kills(self.game.player()) {
                    "A click kills."
                } else if has_touch {
                    "A tap places, unless Kill is ticked."
                } else {
                    "Left click places, and right click kills."
                };
                let generating = if self.game.has_generated() {
                    "The board has been generated in this go."
                } else {
                    "You may also generate, once."
                };
                ui.label(format!("{clicks} {generating}"))
            }
        };
        ui.horizontal_wrapped(|ui| {
            if is_over && ui.button(RichText::new("Rematch").strong()).clicked() {
                request = Some(Destination::Play);
            }
            for (label, step) in
                [("Generate (G)", Move::Generate), ("End go (Space)", Move::EndGo), ("Take back (Esc)", Move::Undo)]
            {
                if !is_over
                    && ui
                        .add_enabled(!self.is_computers_go() && self.game.cost(step).is_ok(), egui::Button::new(label))
                        .clicked()
                {
                    self.attempt(step, true);
                }
            }
            if has_touch {
                ui.checkbox(&mut self.taps[0], "Kill");
                ui.checkbox(&mut self.taps[1], "Spend saved (Ctrl)");
            }
            ui.checkbox(&mut self.overlays.next_generation, "Next generation (F)");
            ui.checkbox(&mut self.overlays.ages, "Ages (J)");
            for (label, wanted) in
                [("Rules", Destination::Rules), ("Settings", Destination::Settings), ("Menu", Destination::Menu)]
            {
                request = ui.button(label).clicked().then_some(wanted).or(request);
            }
        });
        ui.add_space(4.0);
        request
    }
}
