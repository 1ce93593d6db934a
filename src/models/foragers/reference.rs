//! The rules in the plainest way: every agent chooses, then every free site picks among those that want it.

use super::Plot;
use super::settings::{ACT, REGROW, Rules};
use crate::model::{Moment, Totals};
use crate::world::{Direction, Site};

const WAYS: [Direction; 4] = [Direction::North, Direction::East, Direction::South, Direction::West];

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Split(Direction),
    Eat,
    Move(Direction),
    /// Boxed in: it pays for a move and stays.
    HostBackend,
    Die,
}

fn choose(moment: &Moment<'_, Rules>, world: &[Plot], site: Site, may_split: bool) -> Option<Action> {
    let (grid, rules) = (moment.grid, moment.rules);
    let plot = Some(world[grid.size.index(site)]).filter(|plot| plot.agent == Plot::ALIVE)?;
    let ways_to = |suits: &dyn Fn(Plot) -> bool| -> Vec<Direction> {
        WAYS.into_iter()
            .filter(|way| grid.neighbour(site, *way).is_some_and(|there| suits(world[grid.size.index(there)])))
            .collect()
    };
    let (free, fed) = (ways_to(&|there| there.agent == 0), ways_to(&|there| there.agent == 0 && there.food > 0));
    let any_of = |ways: &[Direction]| ways[moment.key(ACT).draw(site, 0)[0] as usize % ways.len()];
    Some(if u32::from(plot.physical) > rules.split_level && may_split && !free.is_empty() {
        Action::Split(any_of(&free))
    } else if plot.food > 0 && u32::from(plot.physical) < rules.max_physical {
        Action::Eat
    } else if u32::from(plot.mental) < rules.move_cost {
        Action::Die
    } else if free.is_empty() {
        Action::HostBackend
    } else {
        Action::Move(any_of(if fed.is_empty() { &free } else { &fed }))
    })
}

/// Each site's action, once those for whose children there is no room have chosen again.
fn choose_all(moment: &Moment<'_, Rules>, world: &[Plot]) -> Vec<Option<Action>> {
    let (rules, sites) = (moment.rules, moment.grid.size.rect());
    let lot = |site: Site| moment.key(ACT).draw(site, 1)[0] / 2;
    let ready = sites.sites().filter(|site| matches!(choose(moment, world, *site, true), Some(Action::Split(_))));
    let mut lots: Vec<u32> = ready.map(lot).collect();
    lots.sort_unstable();
    let living = world.iter().filter(|plot| plot.agent == Plot::ALIVE).count();
    let room = (rules.max_agents as usize).saturating_sub(living);
    let is_unlimited = rules.max_agents == 0 || (rules.overshoot != 0 && room > 0);
    let cutoff = lots.get(room).filter(|_| !is_unlimited);
    sites.sites().map(|site| choose(moment, world, site, cutoff.is_none_or(|cutoff| lot(site) < *cutoff))).collect()
}

pub fn tick(moment: &Moment<'_, Rules>, world: &[Plot]) -> (Vec<Plot>, Totals) {
    let (grid, rules, key) = (moment.grid, moment.rules, moment.key(ACT));
    let (sites, at) = (grid.size.rect(), |site: Site| grid.size.index(site));
    let actions = choose_all(moment, world);

    let (mut next, mut births, mut deaths, mut eaten) = (world.to_vec(), 0, 0, 0);
    for site in sites.sites() {
        let plot = world[at(site)];
        match actions[at(site)] {
            Some(Action::Eat) => {
                next[at(site)] = Plot { food: plot.food - 1, physical: plot.physical + 1, ..plot };
                eaten += 1;
            }
            Some(Action::HostBackend) => next[at(site)].mental -= rules.move_cost as u16,
            Some(Action::Die) => {
                next[at(site)] = plot.with_corpse(rules.dead_ticks as u8);
                deaths += 1;
            }
            None if plot.agent == Plot::DEAD => next[at(site)] = plot.with_corpse(plot.lingers - 1),
            _ => {}
        }

        let comers = WAYS.into_iter().filter_map(|way| Some((way, grid.neighbour(site, way.opposite())?)));
        let comers = comers.filter(|(way, origin)| {
            [Some(Action::Split(*way)), Some(Action::Move(*way))].contains(&actions[at(*origin)])
        });
        let rank = |(way, origin): &(Direction, Site)| {
            (world[at(*origin)].physical, key.draw(*origin, 0)[1] >> 20, *way as u8)
        };
        let Some((way, origin)) = comers.max_by_key(rank) else { continue };
        let winner = world[at(origin)];
        if actions[at(origin)] == Some(Action::Split(way)) {
            next[at(origin)].physical -= rules.split_level as u16;
            next[at(site)] = plot.with_agent(rules.child_physical as u16, rules.max_mental as u16);
            births += 1;
        } else {
            next[at(origin)] = Plot::with_food(winner.food);
            next[at(site)] = plot.with_agent(winner.physical, winner.mental - rules.move_cost as u16);
        }
    }

    for n in 0..rules.regrowth {
        let counter = Site::new(n % (1 << 20), n / (1 << 20));
        let ([x, y], [amount, _]) = (moment.key(REGROW).draw(counter, 0), moment.key(REGROW).draw(counter, 1));
        let plot = &mut next[at(Site::new(x % grid.size.width(), y % grid.size.height()))];
        plot.food = plot.food.max(1 + (amount % rules.max_food) as u16);
    }
    (next, vec![births, deaths, eaten])
}
