//! The CPU backend's tick. Agents are sparse, so after one sweep it works on a list of them.

use std::ops::Range;

use super::Plot;
use super::lots::lot_of;
use super::settings::{ACT, REGROW, Rules};
use crate::model::{Moment, Patch, REACH, Totals};
use crate::world::{Direction, Site};

const FREE: u8 = 1;
const FED: u8 = 2;

/// A claim has the agent's health, its lot and its direction, and below them whether it is a child's.
const SPLITS: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Nothing,
    Eats,
    Paces,
    Dies,
    Splits,
    Leaves,
}

pub fn tick(moment: &Moment<'_, Rules>, patch: &Patch<'_, Plot>, next: &mut [Plot]) -> Totals {
    let (rules, key) = (moment.rules, moment.key(ACT));
    let (mut ground, mut agents) = (patch.filled(0u8), Vec::new());
    patch.for_each(REACH, |index, site, plot| {
        ground[index] = if plot.agent == 0 { FREE | if plot.food == 0 { 0 } else { FED } } else { 0 };
        if plot.agent == Plot::ALIVE {
            agents.push((index, site, *plot));
        }
    });

    // Agents on the outermost ring see too little to choose rightly, but all that they can reach is outside the band.
    let may_split = |site| rules.max_agents == 0 || lot_of(key, site) < moment.surveyed;
    let (mut outcomes, mut claims, mut bids) = (patch.filled(Outcome::Nothing), patch.filled(0u64), Vec::new());
    for (index, site, plot) in agents {
        let ways = |wanted: u8| {
            (0..4)
                .map(|way| u32::from(ground[patch.towards(index, Direction::numbered(2 * way))] & wanted != 0) << way)
                .sum::<u32>()
        };
        let (free, physical) = (ways(FREE), u32::from(plot.physical));
        let splits = physical > rules.split_level && free != 0 && may_split(site);
        outcomes[index] = match () {
            () if splits => Outcome::Nothing,
            () if plot.food != 0 && physical < rules.max_physical => Outcome::Eats,
            () if u32::from(plot.mental) < rules.move_cost => Outcome::Dies,
            () if free == 0 => Outcome::Paces,
            () => Outcome::Nothing,
        };
        if outcomes[index] == Outcome::Nothing {
            let ([choice, lot], mut open) =
                (key.draw(site, 0), Some(ways(FED)).filter(|fed| *fed != 0 && !splits).unwrap_or(free));
            (0..choice % open.count_ones()).for_each(|_| open &= open - 1);
            let direction = Direction::numbered(2 * open.trailing_zeros());
            let claim =
                u64::from(physical + 1) << 16 | u64::from(lot >> 20) << 4 | (direction as u64) << 1 | u64::from(splits);
            let target = patch.towards(index, direction);
            claims[target] = claims[target].max(claim);
            bids.push((index, target, claim));
        }
    }
    for (index, _, claim) in bids.into_iter().filter(|(_, target, claim)| claims[*target] == *claim) {
        outcomes[index] = if claim & SPLITS == 0 { Outcome::Leaves } else { Outcome::Splits };
    }

    let mut counts = [0; 6];
    patch.for_each(0, |index, site, plot| {
        counts[outcomes[index] as usize] += 1;
        next[patch.position(site)] = match (outcomes[index], claims[index]) {
            (Outcome::Nothing, 0) if plot.agent == Plot::DEAD => plot.with_corpse(plot.lingers - 1),
            (Outcome::Nothing, 0) => *plot,
            (Outcome::Nothing, claim) if claim & SPLITS != 0 => {
                plot.with_agent(rules.child_physical as u16, rules.max_mental as u16)
            }
            (Outcome::Nothing, claim) => {
                let (_, mover) = patch.neighbour(site, Direction::numbered(claim as u32 >> 1).opposite());
                plot.with_agent(mover.physical, mover.mental - rules.move_cost as u16)
            }
            (Outcome::Eats, _) => Plot { food: plot.food - 1, physical: plot.physical + 1, ..*plot },
            (Outcome::Paces, _) => Plot { mental: plot.mental - rules.move_cost as u16, ..*plot },
            (Outcome::Dies, _) => plot.with_corpse(rules.dead_ticks as u8),
            (Outcome::Splits, _) => Plot { physical: plot.physical - rules.split_level as u16, ..*plot },
            (Outcome::Leaves, _) => Plot::with_food(plot.food),
        };
    });
    [Outcome::Splits, Outcome::Dies, Outcome::Eats].map(|outcome| counts[outcome as usize]).into()
}

pub fn regrow(moment: &Moment<'_, Rules>, rows: Range<u32>, sites: &mut [Plot]) {
    let (size, key) = (moment.grid.size, moment.key(REGROW));
    for counter in (0..moment.rules.regrowth).map(|n| Site::new(n & 0xF_FFFF, n >> 20)) {
        let [x, y] = key.draw(counter, 0);
        let Some(row) = (y % size.height()).checked_sub(rows.start).filter(|row| *row < rows.end - rows.start) else {
            continue;
        };
        let food = &mut sites[size.index(Site::new(x % size.width(), row))].food;
        *food = (*food).max(1 + (key.draw(counter, 1)[0] % moment.rules.max_food) as u16);
    }
}
