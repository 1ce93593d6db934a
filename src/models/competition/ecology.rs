//! What it costs to live on each kind of ground, and what else may differ there.

use super::cell::{RULES, Ruleset};
use super::genome::{self, NEUTRAL};
use super::settings::{CROWDING, DEATH, DIVISION_COST, FERTILITY, MUTATION, VICTORY, Victory};
use super::terrain::{Ground, TERRAIN};
use crate::model::individuals::mutation::Spared;
use crate::model::{Parameters, Zone};
use crate::world::Chance;

/// How things are on one kind of ground.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub death: Chance,
    /// By the number of neighbours.
    pub gain: [Chance; 9],
    pub division_cost: u16,
    pub victory: Victory,
    /// A position in [`Ecology::rates`].
    pub rate: usize,
}

#[derive(Clone, Debug)]
pub struct Ecology {
    locals: [Local; Ground::KINDS],
    /// Each rate of mutation that occurs. `None` for no mutation.
    pub rates: Vec<Option<Spared>>,
    pub neutral: Option<Ruleset>,
    /// Whether there are no costs, no terrain and no control, so that an engine can leave them out.
    pub is_plain: bool,
}

impl Ecology {
    pub fn new(parameters: &Parameters) -> Self {
        let has_terrain = parameters.get(&TERRAIN).is_some();
        let mut mutations = Vec::new();
        let locals: [Local; Ground::KINDS] = std::array::from_fn(|kind| {
            let zone = Zone::all().find(|zone| has_terrain && usize::from(zone.number()) == kind);
            let [death, fertility, crowding, mutation] =
                [DEATH, FERTILITY, CROWDING, MUTATION].map(|setting| parameters.get_in(zone, &setting));
            if !mutations.contains(&mutation) {
                mutations.push(mutation);
            }
            Local {
                death: Chance::new(death),
                gain: std::array::from_fn(|neighbours| {
                    Chance::new(fertility * (1.0 - crowding * neighbours as f64 / 8.0))
                }),
                division_cost: parameters.get_in(zone, &DIVISION_COST) as u16,
                victory: parameters.get_in(zone, &VICTORY),
                rate: mutations.iter().position(|known| *known == mutation).unwrap_or(0),
            }
        });
        let neutral = genome::embedded(&parameters.get(&NEUTRAL)).pop();
        let Local { death, gain, division_cost, .. } = locals[0];
        let is_free = death == Chance::new(0.0) && gain == [Chance::new(1.0); 9] && division_cost == 0;
        let is_plain = is_free && !has_terrain && neutral.is_none();
        let rates = mutations.into_iter().map(|mutation| Spared::new(mutation, RULES)).collect();
        Self { locals, rates, neutral, is_plain }
    }

    #[inline(always)]
    pub fn on(&self, ground: Ground) -> &Local {
        &self.locals[ground.kind()]
    }

    pub fn locals(&self) -> &[Local; Ground::KINDS] {
        &self.locals
    }

    /// Two bits for each kind of ground, lowest first. It is 0 where all are standard.
    pub fn victories(&self) -> u32 {
        self.locals.iter().rev().fold(0, |packed, local| packed << 2 | local.victory as u32)
    }
}
