//! The CPU backend's tick for one band. Only the cells that step are visited after the first sweep.

use super::Plot;
use super::settings::{ACT, Rules, UNIT_FACTOR, happens};
use crate::model::{Moment, Patch, REACH, Totals};
use crate::world::{Direction, Key, Site};

const WALL: u8 = u8::MAX;

/// A site once its cell has aged and fallen sick or recovered.
#[derive(Clone, Copy, Default)]
struct Occupant {
    power: u16,
    /// Or [`WALL`].
    faction: u8,
    water: bool,
    sick: bool,
    fallen: bool,
    attacks: bool,
    /// Its step was stopped by a wall or a friend.
    blocked: bool,
    leaves: bool,
    /// It leaves for land.
    lands: bool,
}

struct Move {
    index: usize,
    direction: Direction,
    lot: u32,
    takes_to_water: bool,
}

pub fn tick(moment: &Moment<'_, Rules>, patch: &Patch<'_, Plot>, next: &mut [Plot]) -> Totals {
    let (rules, key) = (moment.rules, moment.key(ACT));
    let (mut field, mut steps) = (patch.filled(Occupant { faction: WALL, ..Occupant::default() }), Vec::new());
    patch.for_each(REACH, |index, site, plot| {
        let water = plot.water != 0;
        field[index] = Occupant { water, ..Occupant::default() };
        if plot.faction == 0 || plot.age >= rules.power(plot.strength, plot.sick != 0) {
            return;
        }
        let [health, urge] = key.draw(site, 0);
        let sick = rules.disease != 0
            && if plot.sick == 0 { happens(rules.infection, health) } else { !happens(rules.recovery, health) };
        field[index] =
            Occupant { power: rules.power(plot.strength, sick), faction: plot.faction, sick, ..field[index] };
        if water || happens(rules.movement, urge) {
            let [way, embarks] = key.draw(site, 1);
            let direction = if water { plot.direction() } else { Direction::numbered(way) };
            steps.push(Move {
                index,
                direction,
                lot: way >> 20,
                takes_to_water: water || happens(rules.water_travel, embarks),
            });
        }
    });
    fight(patch, &mut field, &mut steps);
    let claims = claim(patch, &mut field, &steps);

    let older = |plot: &Plot, standing: Occupant| Plot {
        age: plot.age + 1,
        ticker: plot.ticker.saturating_sub(1),
        sick: standing.sick.into(),
        ..*plot
    };
    let (mut births, mut deaths, mut battles) = (0, 0, 0);
    patch.for_each(0, |index, site, plot| {
        let standing = field[index];
        battles += u64::from(standing.attacks);
        deaths += u64::from(plot.faction != 0 && (standing.faction == 0 || standing.fallen));
        next[patch.position(site)] = if claims[index] != 0 {
            let direction = Direction::numbered(claims[index]);
            let mover =
                older(patch.neighbour(site, direction.opposite()).1, field[patch.towards(index, direction.opposite())]);
            let ticker =
                if mover.ticker == 0 && mover.water == 0 && !standing.water { mover.period } else { mover.ticker };
            Plot { ticker, water: plot.water, heading: direction as u8 * plot.water, ..mover }
        } else if standing.leaves && standing.lands && !standing.water && plot.ticker <= 1 {
            births += 1;
            child(plot, standing.sick, site, key, rules)
        } else if standing.faction == 0 || standing.fallen || standing.leaves {
            plot.vacated()
        } else if standing.blocked && standing.water {
            Plot { heading: key.draw(site, 1)[0] as u8 & 7, ..older(plot, standing) }
        } else {
            older(plot, standing)
        };
    });
    vec![births, deaths, battles]
}

/// Settles the battles, and keeps only the steps that lead to an empty site.
fn fight(patch: &Patch<'_, Plot>, field: &mut [Occupant], steps: &mut Vec<Move>) {
    steps.retain(|step| {
        let ahead = patch.towards(step.index, step.direction);
        let (cell, there) = (field[step.index], field[ahead]);
        if there.faction == WALL || there.faction == cell.faction {
            field[step.index].blocked = true;
            return false;
        }
        let can_step = step.takes_to_water || !there.water;
        if can_step && there.faction != 0 {
            field[step.index].attacks = true;
            field[if cell.power > there.power { ahead } else { step.index }].fallen = true;
        }
        can_step && there.faction == 0
    });
}

/// The winning key at each site, whose lowest bits are the winner's direction. Marks the winners.
fn claim(patch: &Patch<'_, Plot>, field: &mut [Occupant], steps: &[Move]) -> Vec<u32> {
    let mut claims = patch.filled(0);
    let key_of =
        |step: &Move, cell: Occupant| u32::from(cell.power) << 16 | 1 << 15 | step.lot << 3 | step.direction as u32;
    for step in steps.iter().filter(|step| !field[step.index].fallen) {
        let ahead = patch.towards(step.index, step.direction);
        claims[ahead] = claims[ahead].max(key_of(step, field[step.index]));
    }
    for step in steps {
        let ahead = patch.towards(step.index, step.direction);
        field[step.index].leaves = claims[ahead] == key_of(step, field[step.index]);
        field[step.index].lands = !field[ahead].water;
    }
    claims
}

fn child(parent: &Plot, parent_is_sick: bool, site: Site, key: Key, rules: &Rules) -> Plot {
    let ([sickens, mutates], mut values) = (key.draw(site, 2), [parent.strength, parent.period]);
    if happens(rules.mutation_chance, mutates) {
        for (value, change) in values.iter_mut().zip(key.draw(site, 3)) {
            let scaled = u32::from(*value) * (rules.least_factor + change % rules.factors) + UNIT_FACTOR / 2;
            *value = (scaled / UNIT_FACTOR).clamp(1, u16::MAX.into()) as u16;
        }
    }
    Plot {
        sick: (parent_is_sick && happens(rules.inherited_sickness, sickens)).into(),
        ..Plot::founder(parent.faction, values[0], values[1])
    }
}
