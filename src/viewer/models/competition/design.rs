//! A creature as the editor has it, and as a genome file holds it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::creature::{Breed, Habits};
use crate::model::Sample;
use crate::model::individuals::labels::degrees_of;
use crate::models::competition::cell::{Rule, Ruleset};
use crate::models::competition::{Genome, tools};

const NAMELESS: &str = "Nameless";

#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    pub name: String,
    /// 360 to a turn.
    pub hue: u16,
    pub habits: Habits,
    /// The rules of a cell that was copied, which stand until a habit changes.
    pub inherited: Option<Ruleset>,
    /// By neighbourhood, the rules that were set by hand. They outlast changes of habit.
    pub edits: BTreeMap<u8, Rule>,
}

/// What the editor adds to a genome file, besides the name and the hue.
#[derive(Deserialize)]
struct Making {
    habits: Habits,
    set_by_hand: Vec<u8>,
}

impl Design {
    pub fn of_breed(&Breed { name, hue, habits, .. }: &Breed) -> Self {
        Self { name: name.to_owned(), hue, habits, inherited: None, edits: BTreeMap::new() }
    }

    /// The design of a cell, from what its `file` says, or from one of the `known` designs, or else from its rules.
    /// `None` for an empty site.
    pub fn of_cell(sample: &Sample, file: Option<&str>, known: &[Self]) -> Option<Self> {
        let cell = tools::living(&sample.record)?;
        let rules = *cell.rules();
        let of_file =
            file.and_then(|text| serde_json::from_str::<Making>(text).ok()).filter(|it| it.habits.are_valid());
        let of_known = || {
            let twin = known.iter().find(|design| design.rules() == rules)?;
            Some(Making { habits: twin.habits, set_by_hand: twin.edits.keys().copied().collect() })
        };
        let Making { habits, set_by_hand } = of_file.or_else(of_known).unwrap_or_else(|| Making {
            habits: Habits::nearest_to(&rules, known.iter().map(|design| design.habits)),
            set_by_hand: Vec::new(),
        });
        let design = Self {
            name: sample.name.clone().unwrap_or_default(),
            hue: degrees_of(cell.hue()),
            habits,
            inherited: None,
            edits: set_by_hand
                .into_iter()
                .map(|neighbourhood| (neighbourhood, rules[usize::from(neighbourhood)]))
                .collect(),
        };
        Some(Self { inherited: (design.rules() != rules).then_some(rules), ..design })
    }

    pub fn title(&self) -> &str {
        Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or(NAMELESS)
    }

    pub fn rules(&self) -> Ruleset {
        let mut rules = self.inherited.unwrap_or_else(|| self.habits.rules());
        self.edits.iter().for_each(|(neighbourhood, rule)| rules[usize::from(*neighbourhood)] = *rule);
        rules
    }

    /// The range of its thresholds in some neighbourhoods, in words.
    pub fn splitting(&self, is_included: impl Fn(u8) -> bool) -> String {
        let rules = self.rules();
        let thresholds = || (0..=u8::MAX).filter(|it| is_included(*it)).map(|it| rules[usize::from(it)].threshold());
        match [thresholds().min(), thresholds().max()].map(Option::unwrap_or_default) {
            [least, most] if least == most => format!("splits at {least}"),
            [least, most] => format!("splits at {least} to {most}"),
        }
    }

    pub fn sample(&self) -> Sample {
        tools::creature(self.title(), self.hue, &self.rules())
    }

    /// The text of a genome file.
    pub fn to_json(&self) -> String {
        let genome =
            Genome { note: format!("{}, from the creature editor", self.title()), ..Genome::new(self.rules()) };
        genome.to_json_with(&[
            ("name", json!(self.title())),
            ("hue", json!(self.hue)),
            ("habits", json!(self.habits)),
            ("set_by_hand", json!(Vec::from_iter(self.edits.keys()))),
        ])
    }
}
