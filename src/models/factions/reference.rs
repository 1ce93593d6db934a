//! The rules in the plainest way: each step is finished for the whole world before the next begins.

use super::Plot;
use super::settings::{ACT, Rules, UNIT_FACTOR, happens};
use crate::model::{Moment, Totals};
use crate::world::{Direction, Site};

#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Stay,
    /// A cell afloat that a wall or a friend has stopped.
    Turn,
    Attack(Site),
    Move(Direction),
}

pub fn tick(moment: &Moment<'_, Rules>, before: &[Plot]) -> (Vec<Plot>, Totals) {
    let (grid, rules, key) = (moment.grid, moment.rules, moment.key(ACT));
    let (sites, at) = (grid.size.rect(), |site: Site| grid.size.index(site));
    let power = |cell: Plot| rules.power(cell.strength, cell.sick == 1);
    let (mut births, mut deaths, mut battles) = (0, 0, 0);

    // Ageing and disease.
    let mut world = before.to_vec();
    for (site, cell) in sites.sites().zip(&mut world).filter(|(_, cell)| cell.faction != 0) {
        if u32::from(cell.age) + 1 > power(*cell).into() {
            *cell = cell.vacated();
            deaths += 1;
            continue;
        }
        cell.age += 1;
        cell.ticker = cell.ticker.saturating_sub(1);
        let word = key.draw(site, 0)[0];
        cell.sick = match (rules.disease, cell.sick) {
            (0, _) => 0,
            (_, 0) => happens(rules.infection, word).into(),
            _ => (!happens(rules.recovery, word)).into(),
        };
    }

    // Intent.
    let intent = |site: Site| {
        let cell = world[at(site)];
        let afloat = cell.water == 1;
        if cell.faction == 0 || !(afloat || happens(rules.movement, key.draw(site, 0)[1])) {
            return Intent::Stay;
        }
        let [way, embarks] = key.draw(site, 1);
        let direction = if afloat { cell.direction() } else { Direction::numbered(way) };
        let blocked = if afloat { Intent::Turn } else { Intent::Stay };
        match grid.neighbour(site, direction).map(|ahead| (ahead, world[at(ahead)])) {
            None => blocked,
            Some((_, there)) if there.faction == cell.faction => blocked,
            Some((_, there)) if there.water == 1 && !afloat && !happens(rules.water_travel, embarks) => Intent::Stay,
            Some((ahead, there)) if there.faction != 0 => Intent::Attack(ahead),
            Some(_) => Intent::Move(direction),
        }
    };
    let intents: Vec<Intent> = sites.sites().map(intent).collect();

    // Battle.
    let mut next = world.clone();
    for (site, intent) in sites.sites().zip(&intents) {
        if let Intent::Attack(defender) = *intent {
            let loser = at(if power(world[at(site)]) > power(world[at(defender)]) { defender } else { site });
            battles += 1;
            deaths += u64::from(next[loser].faction != 0);
            next[loser] = next[loser].vacated();
        }
    }
    let survived: Vec<bool> = next.iter().map(|cell| cell.faction != 0).collect();

    // Move, birth and mutation.
    for site in sites.sites() {
        if intents[at(site)] == Intent::Turn && survived[at(site)] {
            next[at(site)].heading = key.draw(site, 1)[0] as u8 & 7;
        }
        let comers = Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((direction, grid.neighbour(site, direction.opposite())?)));
        let comers = comers
            .filter(|(direction, origin)| intents[at(*origin)] == Intent::Move(*direction) && survived[at(*origin)]);
        let rank = |(direction, origin): &(Direction, Site)| {
            (power(world[at(*origin)]), key.draw(*origin, 1)[0] >> 20, *direction as u8)
        };
        let Some((direction, origin)) = comers.max_by_key(rank) else { continue };

        let (mut mover, water) = (world[at(origin)], world[at(site)].water);
        next[at(origin)] = mover.vacated();
        if mover.ticker == 0 && mover.water == 0 && water == 0 {
            let ([sickens, mutates], changes) = (key.draw(origin, 2), key.draw(origin, 3));
            let [strength, period] =
                [(mover.strength, changes[0]), (mover.period, changes[1])].map(|(value, change)| {
                    let factor = if happens(rules.mutation_chance, mutates) {
                        rules.least_factor + change % rules.factors
                    } else {
                        UNIT_FACTOR
                    };
                    (f64::from(value) * f64::from(factor) / f64::from(UNIT_FACTOR)).round().clamp(1.0, 65_535.0) as u16
                });
            let sick = (mover.sick == 1 && happens(rules.inherited_sickness, sickens)).into();
            next[at(origin)] = Plot { sick, ..Plot::founder(mover.faction, strength, period) };
            mover.ticker = mover.period;
            births += 1;
        }
        next[at(site)] = Plot { water, heading: if water == 1 { direction as u8 } else { 0 }, ..mover };
    }
    (next, vec![births, deaths, battles])
}
