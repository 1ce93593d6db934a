//! The creature editor.

use std::collections::BTreeMap;

use egui::{Align, Color32, Layout, Slider, Ui};

use super::compass;
use super::creature::{BREEDS, Breed, Habits};
use super::rules::{self, CHILD_COLORS};
use super::trial::Trial;
use crate::model::{Sample, Scenario};
use crate::models::competition::cell::{Rule, Ruleset};
use crate::models::competition::{Genome, tools};
use crate::viewer::widgets::{color, heading, is_narrow, primary, set_dialog_width, swatch};
use crate::viewer::{CellEditor, EditorAction};
use crate::world::{Direction, Rgb};

const LONGEST_NAME: usize = 40;
const ARENA_WIDTH: f32 = 208.0;
const COLUMN_WIDTH: f32 = 400.0;

/// What a click in the 3×3 picture changes.
#[derive(Clone, Copy, PartialEq)]
enum Pen {
    Neighbours,
    FirstChild,
    SecondChild,
}

pub struct Editor {
    name: String,
    /// 360 to a turn.
    hue: u16,
    habits: Habits,
    /// The rules of a cell that was copied, which stand until a habit changes.
    inherited: Option<Ruleset>,
    /// By neighbourhood, the rules that were set by hand. They outlast changes of habit.
    edits: BTreeMap<u8, Rule>,
    neighbourhood: u8,
    pen: Pen,
    trial: Option<Trial>,
}

fn color_of(hue: u16) -> Color32 {
    color(Rgb::on_wheel(f32::from(hue) / 360.0))
}

impl Editor {
    pub fn new() -> Self {
        Self::of(&BREEDS[0])
    }

    fn of(breed: &Breed) -> Self {
        let (name, Breed { hue, habits, .. }) = (breed.name.to_owned(), *breed);
        Self {
            name,
            hue,
            habits,
            inherited: None,
            edits: BTreeMap::new(),
            neighbourhood: 0b0001_1100,
            pen: Pen::Neighbours,
            trial: None,
        }
    }

    fn rules(&self) -> Ruleset {
        let mut rules = self.inherited.unwrap_or_else(|| self.habits.rules());
        self.edits.iter().for_each(|(neighbourhood, rule)| rules[usize::from(*neighbourhood)] = *rule);
        rules
    }

    fn design(&self, name: &str) -> Sample {
        tools::creature(name, (u32::from(self.hue) * 65_536 / 360) as u16, &self.rules())
    }

    fn identity(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.label("Start from");
            for breed in &BREEDS {
                let is_it = self.habits == breed.habits && self.inherited.is_none() && self.edits.is_empty();
                if ui.add(egui::Button::new(breed.name).selected(is_it)).on_hover_text(breed.help).clicked() {
                    // A name of the user's own stays.
                    let own = Some(self.name.clone()).filter(|name| BREEDS.iter().all(|it| it.name != name));
                    *self = Self { name: own.unwrap_or_else(|| breed.name.to_owned()), ..Self::of(breed) };
                }
            }
        });
        ui.add_space(4.0);
        egui::Grid::new("identity").min_col_width(64.0).show(ui, |ui| {
            let label = ui.label("Name");
            let field = egui::TextEdit::singleline(&mut self.name).char_limit(LONGEST_NAME).desired_width(200.0);
            let mut field = field.show(ui);
            let response = field.response.response.labelled_by(label.id);
            if response.gained_focus() {
                crate::viewer::widgets::select_all(ui, &response, &mut field.state, &self.name);
            }
            ui.end_row();
            let label = ui.label("Colour");
            ui.horizontal(|ui| {
                let slider = ui.add(Slider::new(&mut self.hue, 0..=359).show_value(false)).labelled_by(label.id);
                let rail = slider.rect.x_range().shrink(slider.rect.height() / 2.5);
                for hue in (0..360).step_by(3) {
                    let x = rail.min + rail.span() * f32::from(hue) / 360.0;
                    ui.painter().vline(
                        x,
                        slider.rect.bottom() - 1.0..=slider.rect.bottom() + 2.0,
                        (2.0, color_of(hue)),
                    );
                }
                swatch(ui, color_of(self.hue));
            });
            ui.end_row();
        });
    }

    fn habits(&mut self, ui: &mut Ui) {
        heading(ui, "Habits");
        let (before, Habits { patience, temper, heading, drive, crowding }) = (self.habits, &mut self.habits);
        let leaning = |value: i32, [low, middle, high]: [&'static str; 3]| match value {
            ..-15 => low,
            16.. => high,
            _ => middle,
        };
        egui::Grid::new("habits").min_col_width(64.0).show(ui, |ui| {
            let row = |ui: &mut Ui, name: &str, words: String, slider: Slider<'_>| {
                let label = ui.label(name);
                ui.add(slider.show_value(false).clamping(egui::SliderClamping::Edits).smart_aim(false))
                    .labelled_by(label.id);
                ui.weak(words);
                ui.end_row();
            };
            row(ui, "Patience", format!("splits at {patience}"), Slider::new(patience, 2..=250).logarithmic(true));
            let words = leaning(*temper, ["seeks space", "aims anywhere", "attacks"]);
            row(ui, "Temper", words.to_owned(), Slider::new(temper, -100..=100));
            let words = leaning(*crowding, ["splits sooner", "does not mind", "waits longer"]);
            row(ui, "In a crowd", words.to_owned(), Slider::new(crowding, -100..=100));
            let words =
                if *drive == 0 { "goes every way".to_owned() } else { format!("{drive}% {}", compass(*heading)) };
            row(ui, "Drive", words, Slider::new(drive, 0..=100));
            ui.label("Direction");
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                ui.spacing_mut().button_padding.x = 4.0;
                for direction in Direction::ALL {
                    if ui.selectable_label(*drive > 0 && *heading == direction, direction.to_string()).clicked() {
                        (*heading, *drive) = (direction, if *drive == 0 { 60 } else { *drive });
                    }
                }
            });
            ui.end_row();
        });
        self.inherited.take_if(|_| self.habits != before);
        if self.inherited.is_some() {
            ui.weak("These are a cell's own rules. Changing a habit writes them anew.");
        }
    }

    fn one_rule(&mut self, ui: &mut Ui) {
        heading(ui, "One rule at a time");
        let (all, shown) = (self.rules(), self.neighbourhood);
        let before = all[usize::from(shown)];
        let (mut threshold, mut children) = (before.threshold(), [before.first(), before.second()]);
        ui.horizontal(|ui| {
            let (picture, square) = rules::picture(ui, &all, shown, 40.0);
            picture.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Rule picture"));
            match (square.filter(|_| picture.clicked()), self.pen) {
                (Some(direction), Pen::Neighbours) => self.neighbourhood ^= 1 << direction as u8,
                (Some(direction), pen) => children[usize::from(pen == Pen::SecondChild)] = direction,
                (None, _) => {}
            }
            ui.vertical(|ui| {
                ui.label("A click in the picture");
                ui.radio_value(&mut self.pen, Pen::Neighbours, "adds or removes a neighbour");
                let sends = |which: &str, child: usize| {
                    egui::RichText::new(format!("sends the {which} child")).color(CHILD_COLORS[child])
                };
                ui.radio_value(&mut self.pen, Pen::FirstChild, sends("first", 0));
                ui.radio_value(&mut self.pen, Pen::SecondChild, sends("second", 1));
                ui.horizontal(|ui| {
                    let label = ui.label("Here it splits at");
                    ui.add(egui::DragValue::new(&mut threshold).range(1..=Rule::MAX_THRESHOLD)).labelled_by(label.id);
                });
                if !self.edits.is_empty() && ui.button(format!("Forget {} set by hand", self.edits.len())).clicked() {
                    self.edits.clear();
                }
            });
        });
        let after = Rule::pack(threshold, children[0], children[1]);
        if after != before {
            self.edits.insert(shown, after);
        }
    }

    fn arena(&mut self, ui: &mut Ui, scenario: &Scenario) {
        let design = self.design("trial");
        let trial = self
            .trial
            .take()
            .filter(|trial| trial.goes_on_with(&design))
            .map_or_else(|| Trial::new(&design, scenario), Ok);
        match trial.and_then(|mut trial| trial.show(ui, ARENA_WIDTH).map(|()| trial)) {
            Ok(trial) => self.trial = Some(trial),
            Err(error) => _ = ui.colored_label(Color32::LIGHT_RED, error.to_string()),
        }
    }

    fn buttons(&self, ui: &mut Ui) -> Option<EditorAction> {
        let name = Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or("Nameless");
        if ui
            .add(primary("Release").min_size([if is_narrow(ui.ctx()) { 80.0 } else { 120.0 }, 30.0].into()))
            .on_hover_text("In the middle of the view")
            .clicked()
        {
            return Some(EditorAction::Release(self.design(name)));
        }
        if ui.button("Paint with it").clicked() {
            return Some(EditorAction::Hold(self.design(name)));
        }
        if ui.button("Save its genome").clicked() {
            let text =
                Genome { note: format!("{name}, from the creature editor"), ..Genome::new(self.rules()) }.to_json();
            let stem = name.replace(|letter: char| !letter.is_alphanumeric() && letter != ' ', "-");
            return Some(EditorAction::Save { name: format!("{stem}.json"), text });
        }
        ui.button("Close").clicked().then_some(EditorAction::Close)
    }
}

impl CellEditor for Editor {
    fn load(&mut self, record: &[u8]) {
        let Some(cell) = tools::living(record) else { return };
        let mut thresholds = cell.rules().map(Rule::threshold);
        thresholds.sort_unstable();
        let habits =
            Habits { patience: thresholds[thresholds.len() / 2], temper: 0, drive: 0, crowding: 0, ..self.habits };
        let (name, hue) = (
            format!("{} II", super::contenders::name_of(cell.founder())),
            (u32::from(cell.hue()) * 360 / 65_536) as u16,
        );
        *self = Self { name, hue, habits, inherited: Some(*cell.rules()), ..Self::new() };
    }

    fn show(&mut self, ui: &mut Ui, scenario: &Scenario) -> Option<EditorAction> {
        let room = ui.ctx().content_rect().size();
        set_dialog_width(ui, COLUMN_WIDTH + ARENA_WIDTH + 16.0);
        let column_width = COLUMN_WIDTH.min(ui.available_width());
        let is_stacked = ui.available_width() < COLUMN_WIDTH + ARENA_WIDTH;
        ui.spacing_mut().slider_width = (column_width - 200.0).max(60.0);
        ui.heading("A creature of your own");
        let height = (room.y - 110.0).max(100.0);
        egui::ScrollArea::both().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let layout = if is_stacked { Layout::top_down(Align::Min) } else { Layout::left_to_right(Align::Min) };
            ui.with_layout(layout, |ui| {
                ui.vertical(|ui| {
                    ui.set_width(column_width);
                    self.identity(ui);
                    self.habits(ui);
                    if !is_stacked {
                        self.one_rule(ui);
                    }
                });
                ui.vertical(|ui| {
                    self.arena(ui, scenario);
                    if is_stacked {
                        self.one_rule(ui);
                    }
                    self.neighbourhood =
                        rules::map(ui, &self.rules(), self.neighbourhood, ARENA_WIDTH).unwrap_or(self.neighbourhood);
                });
            });
        });
        ui.separator();
        ui.horizontal_wrapped(|ui| self.buttons(ui)).inner
    }
}
