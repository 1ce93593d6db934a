//! My worlds in the gallery, and the questions that name or delete one.

use egui::{Color32, Context, Id, Rect, Ui, Vec2};

use super::card::{self, Answer};
use super::gallery::{self, Card};
use crate::io::my_worlds::{Item, Key, Listed};
use crate::text;
use crate::viewer::action::{Action, ViewState};
use crate::viewer::input;
use crate::viewer::widgets::{self, named, select_all};

const LONGEST_NAME: usize = 80;

/// One row of `across` cards, until the user asks for all.
pub fn show(state: &ViewState<'_>, ui: &mut Ui, across: usize, card_width: f32) -> Option<Action> {
    let all = &state.status.my_worlds;
    if all.is_empty() && state.status.unkept.is_none() {
        return None;
    }
    let id = Id::unique("all my worlds");
    let shows_all = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.horizontal(|ui| {
        gallery::heading(ui, "My worlds");
        let words = if shows_all { "Show the latest".to_owned() } else { format!("Show all {}", all.len()) };
        if all.len() > across && ui.button(words).clicked() {
            ui.data_mut(|data| data.insert_temp(id, !shows_all));
            input::ignore_second_click(ui.ctx());
        }
    });
    state.status.unkept.iter().for_each(|why| _ = ui.colored_label(Color32::LIGHT_RED, why));
    let shown = all.iter().take(if shows_all { usize::MAX } else { across });
    let cards = |ui: &mut Ui| shown.filter_map(|listed| card(ui, listed, card_width)).last();
    let chosen = ui.horizontal_wrapped(cards).inner;
    gallery::heading(ui, "New worlds");
    chosen
}

fn title_of(listed: &Listed) -> &str {
    listed.readable().map_or("Unreadable", Item::heading)
}

fn card(ui: &mut Ui, listed: &Listed, width: f32) -> Option<Action> {
    let (title, key) = (title_of(listed), &listed.key);
    let words = match &listed.item {
        Ok(item) => match item.changed.seconds_ago() {
            ..120.0 => format!("Just now. {}", item.summary),
            seconds => format!("{} ago. {}", text::duration(seconds), item.summary),
        },
        Err(why) => card::sentence(why),
    };
    let thumbnail = |context: &Context| {
        let item = listed.readable()?;
        gallery::texture(context, &key.0, item.changed.0, || item.thumbnail.picture())
    };
    let card = Card { name: &format!("Open {title}"), title, words: &words, credit: "", width }.show(ui, thumbnail);
    let mut chosen = card.clicked().then(|| Action::OpenKept(key.clone()));
    let buttons = [("🗑", "Delete", Action::AskToDelete as fn(Key) -> Action), ("✏", "Name", Action::AskForName)];
    for (position, (icon, verb, action)) in buttons.into_iter().enumerate().take(1 + usize::from(listed.item.is_ok())) {
        let corner = card.rect.right_top() + Vec2::new(-30.0 * (1 + position) as f32, 3.0);
        let button = ui.place(Rect::from_min_size(corner, Vec2::splat(27.0)), egui::Button::new(icon));
        if named(button, &format!("{verb} {title}")).on_hover_text(verb).clicked() {
            chosen = Some(action(key.clone()));
        }
    }
    chosen
}

fn find<'a>(state: &ViewState<'a>, key: &Key) -> Option<&'a Listed> {
    state.status.my_worlds.iter().find(|listed| listed.key == *key)
}

/// Returns whether it stays open, and the answer.
pub fn confirm_deletion(state: &ViewState<'_>, context: &Context, key: &Key) -> (bool, Option<Action>) {
    let Some(listed) = find(state, key) else { return (false, None) };
    let body = |ui: &mut Ui| {
        listed.readable().inspect(|item| _ = ui.label(format!("{}.", item.summary)));
        ui.label("Undo cannot bring it back.");
    };
    let answer = card::show(context, &format!("Delete {}?", title_of(listed)), body, &["Delete"], "Cancel");
    (answer.is_none(), matches!(answer, Some(Answer::Chosen(_))).then(|| Action::DeleteKept(key.clone())))
}

pub struct Naming {
    key: Key,
    /// `None` until the field has been given the focus.
    typed: Option<String>,
}

impl Naming {
    pub fn new(key: Key) -> Self {
        Self { key, typed: None }
    }

    /// Returns whether it stays open, and the new name.
    pub fn show(&mut self, state: &ViewState<'_>, context: &Context) -> (bool, Option<Action>) {
        let Some(listed) = find(state, &self.key) else { return (false, None) };
        let (mut name, mut is_entered) = (self.typed.clone().unwrap_or_else(|| title_of(listed).to_owned()), false);
        let body = |ui: &mut Ui| {
            let label = ui.label("Name");
            let field = egui::TextEdit::singleline(&mut name).char_limit(LONGEST_NAME).desired_width(f32::INFINITY);
            let mut field = field.show(ui);
            let response = field.response.response.labelled_by(label.id);
            if self.typed.is_none() {
                select_all(ui, &response, &mut field.state, &name);
                response.request_focus();
            }
            is_entered = widgets::is_entered(&response);
            if !ui.is_sizing_pass() {
                self.typed = Some(name.clone());
            }
        };
        let answer = card::show(context, &format!("Name {}", title_of(listed)), body, &["Name it"], "Cancel");
        let is_named = is_entered || matches!(answer, Some(Answer::Chosen(_)));
        (answer.is_none() && !is_named, is_named.then(|| Action::RenameKept(self.key.clone(), name)))
    }
}
