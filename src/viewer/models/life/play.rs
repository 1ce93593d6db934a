//! A game being played.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Color32, Key, PointerButton, RichText, Ui};

use super::Destination;
use super::board::{self, Overlays};
use super::saved_match::SavedMatch;
use crate::Result;
use crate::error::refuse;
use crate::machine::tasks::Task;
use crate::models::life::duel::{Ending, Game, Move, Player, Settings};
use crate::sim::Id;
use crate::viewer::widgets::{has_keyboard, is_narrow, primary, spoken, with_key};
use crate::viewer::{Draft, input};
use crate::world::Site;

/// The computer shows its moves one at a time, so that they can be followed.
const SECONDS_A_MOVE: f64 = 0.35;

pub struct Match {
    pub id: Id,
    game: Game,
    saved: SavedMatch,
    /// How many of its moves My worlds has. `None` until a person has made one.
    moves_kept: Option<usize>,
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
    /// Plays the moves that `saved` already has.
    pub fn new(id: Id, mut saved: SavedMatch) -> Result<Self> {
        let (made, (planned, moves, overlays)) = (std::mem::take(&mut saved.moves), Default::default());
        let mut this = Self {
            id,
            game: Game::new(&saved.settings, saved.seed)?,
            saved,
            moves_kept: (!made.is_empty()).then_some(made.len()),
            thinking: None,
            planned,
            last_move_at: 0.0,
            moves,
            overlays,
            taps: [false; 2],
            complaint: None,
        };
        made.into_iter().try_for_each(|step| this.play(step)).map(|()| this)
    }

    pub fn take_changes(&mut self) -> Option<Draft> {
        let made = self.saved.moves.len();
        let has_changed = std::mem::replace(self.moves_kept.as_mut()?, made) != made;
        has_changed.then(|| self.saved.draft(&self.game, self.headline())).flatten()
    }

    /// Whether a person has moved, and the game goes on.
    pub fn is_under_way(&self) -> bool {
        self.moves_kept.is_some() && self.game.outcome().is_none()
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
        self.saved.computer[self.game.player() as usize] && self.game.outcome().is_none()
    }

    fn play(&mut self, step: Move) -> Result<()> {
        self.game.play(step)?;
        self.saved.moves.push(step);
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
    fn attempt(&mut self, ui: &Ui, step: Move, spends_saved: bool) {
        let allow = if has_keyboard(ui.ctx()) { "hold Ctrl" } else { "tick Spend saved" };
        let mut checked = || {
            if self.is_computers_go() {
                refuse!("wait for the computer to finish its go");
            }
            match (step, self.game.cost(step)?) {
                (Move::Replace(_), cost) if !spends_saved => {
                    refuse!("{allow} to replace that cell, for {cost} actions")
                }
                (_, cost) if cost > self.game.fresh_actions() && !spends_saved => {
                    refuse!("{allow} to spend saved actions")
                }
                _ => self.play(step).map(|()| _ = self.moves_kept.get_or_insert(0)),
            }
        };
        self.complaint = checked().err().map(|why| spoken(&why.to_string()));
    }

    fn click(&mut self, ui: &Ui, site: Site, button: PointerButton, spends_saved: bool) {
        let step = match self.game.board().owner(site) {
            _ if button == PointerButton::Secondary || self.game.only_kills(self.game.player()) => Move::Kill(site),
            Some(_) => Move::Replace(site),
            None => Move::Place(site),
        };
        self.attempt(ui, step, spends_saved);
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
            let (game, level) = (self.game.clone(), self.saved.level);
            let thinking = Task::spawn("computer", async move || game.computer_go_at(level));
            self.thinking = thinking.inspect_err(|why| self.complaint = Some(why.to_string())).ok();
        } else if let Some(step) = self.planned.pop_front_if(|_| now - self.last_move_at >= SECONDS_A_MOVE) {
            self.complaint = self.play(step).err().map(|why| why.to_string());
            self.last_move_at = now;
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Destination> {
        let mut request = None;
        let pressed = |key| input::is_pressed(ui.ctx(), key);
        self.overlays.next_generation ^= pressed(Key::F);
        self.overlays.ages ^= pressed(Key::J);
        let steps = [(Key::G, Move::Generate), (Key::Space, Move::EndGo), (Key::Escape, Move::Undo)];
        for (_, step) in steps.into_iter().filter(|(key, _)| pressed(*key)) {
            match step {
                Move::Undo if self.is_computers_go() || self.game.cost(step).is_err() => {
                    request = Some(Destination::Menu)
                }
                _ => self.attempt(ui, step, true),
            }
        }
        egui::Panel::top("score").show(ui, |ui| self.score(ui));
        request = egui::Panel::bottom("moves").show(ui, |ui| self.buttons(ui)).inner.or(request);
        let board = egui::CentralPanel::default_margins()
            .show(ui, |ui| board::show(ui, &self.game, self.overlays, &self.moves[0]));
        if let Some((site, button)) = board.inner.filter(|_| self.game.outcome().is_none()) {
            let [kills, spends_saved] = self.taps;
            let button = if kills { PointerButton::Secondary } else { button };
            self.click(ui, site, button, spends_saved || ui.input(|input| input.modifiers.command));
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
                ui.label(format!("Target {}, seed {}", game.settings().target, self.saved.seed));
                ui.label(self.last_go());
            });
            for (column, player) in [(0, Player::First), (2, Player::Second)] {
                columns[column].vertical_centered(|ui| {
                    let cells = if game.only_kills(player) {
                        String::new()
                    } else {
                        format!(": {} cells", game.board().count(player))
                    };
                    let who = if self.saved.computer[player as usize] {
                        format!(" ({})", self.saved.level.name())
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

    /// It stands below the board, so that the last position can be studied.
    fn ending(&self, ui: &mut Ui, winner: Option<Player>) -> egui::Response {
        let game = &self.game;
        let verdict = match (winner, self.saved.computer) {
            (None, _) => "A draw".to_owned(),
            (Some(winner), [first, second]) if first == second => format!("🏆 {} wins!", self.name(winner)),
            (Some(winner), computer) if computer[winner as usize] => "The computer wins".to_owned(),
            (Some(_), _) => "🏆 You win!".to_owned(),
        };
        let sides = [Player::First, Player::Second].into_iter().filter(|player| !game.only_kills(*player));
        let score: Vec<String> =
            sides.map(|player| format!("{} has {} cells", self.name(player), game.board().count(player))).collect();
        ui.label(RichText::new(verdict).size(28.0).color(winner.map_or(Color32::WHITE, board::color)));
        ui.label(format!("In round {}, {}.", game.round(), score.join(" and ")))
    }

    fn buttons(&mut self, ui: &mut Ui) -> Option<Destination> {
        let (is_over, mut request) = (self.game.outcome().is_some(), None);
        let has_touch = !has_keyboard(ui.ctx());
        ui.add_space(4.0);
        match &self.complaint {
            _ if let Some(outcome) = self.game.outcome() => self.ending(ui, outcome.winner),
            Some(complaint) => ui.colored_label(Color32::LIGHT_RED, complaint),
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
        if is_narrow(ui.ctx()) {
            ui.spacing_mut().interact_size.y = 30.0;
        }
        ui.horizontal_wrapped(|ui| {
            if is_over && ui.add(primary("Rematch")).clicked() {
                request = Some(Destination::Play);
            }
            let steps =
                [("Generate", "G", Move::Generate), ("End go", "Space", Move::EndGo), ("Take back", "Esc", Move::Undo)];
            for (words, key, step) in steps.into_iter().filter(|_| !is_over) {
                let is_legal = !self.is_computers_go() && self.game.cost(step).is_ok();
                if ui.add_enabled(is_legal, egui::Button::new(with_key(ui.ctx(), words, key))).clicked() {
                    self.attempt(ui, step, true);
                    if step != Move::Undo {
                        input::ignore_second_click(ui.ctx());
                    }
                }
            }
            if has_touch {
                ui.checkbox(&mut self.taps[0], "Kill");
                ui.checkbox(&mut self.taps[1], "Spend saved");
            }
            ui.checkbox(&mut self.overlays.next_generation, with_key(ui.ctx(), "Next generation", "F"));
            ui.checkbox(&mut self.overlays.ages, with_key(ui.ctx(), "Ages", "J"));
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
