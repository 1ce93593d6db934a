//! Choosing a rule by its usual name.

use egui::{ComboBox, Ui};

use crate::viewer::widgets::text_field;

/// Each as the parameter spells it.
const NAMED: [(&str, &str, &str); 10] = [
    ("Conway's Life", "B3/S23", "Gliders, guns and still lifes"),
    ("HighLife", "B36/S23", "Like Life, with a pattern that copies itself"),
    ("Day & Night", "B3678/S34678", "Living and dead regions behave alike"),
    ("Seeds", "B2/S", "Every cell dies at once, and nearly everything explodes"),
    ("Life without Death", "B3/S012345678", "Ink blots that send out ladders"),
    ("Maze", "B3/S12345", "Corridors that grow outwards"),
    ("Coral", "B3/S45678", "Slow, branching growth"),
    ("Diamoeba", "B35678/S5678", "Large diamonds with restless edges"),
    ("Anneal", "B4678/S35678", "Regions whose borders straighten"),
    ("Replicator", "B1357/S1357", "Any pattern copies itself"),
];

pub fn edit(ui: &mut Ui, rule: &str) -> Option<String> {
    let name = NAMED.iter().find(|it| it.1 == rule).map_or("A rule of your own", |it| it.0);
    let list = ComboBox::from_id_salt("named rule").selected_text(name).width(170.0).height(300.0).show_ui(ui, |ui| {
        let is_clicked = |(name, spelt, help): &(&str, &str, &str)| {
            ui.selectable_label(*spelt == rule, *name).on_hover_text(*help).clicked()
        };
        NAMED.into_iter().filter(is_clicked).last().map(|it| it.1.to_owned())
    });
    list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Named rules"));
    let typed = text_field(ui, "Rule", "The numbers of neighbours for birth, and for survival", rule);
    list.inner.flatten().or(typed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_is_spelt_as_the_parameter_keeps_it() {
        for (_, spelt, _) in super::NAMED {
            assert_eq!(crate::models::life::rule::Rule::parse(spelt).unwrap().0.name, spelt);
        }
    }
}
