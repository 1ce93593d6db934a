//! The world at tick 0: a map, and each faction's founders on the land nearest its home.

use rayon::prelude::*;

use super::map::Map;
use super::settings::{self, FACTIONS, FOUNDERS, FOUNDING, MAP};
use super::{Plot, roster};
use crate::error::refuse;
use crate::model::{Setup, Start};
use crate::world::{Key, Site, Size};
use crate::{Result, text};

/// Nearer sites come first, and equally near ones in row order.
type Rank = (u64, u32, u32);

/// A faction's founders are the land up to a rank from its home that no earlier faction has.
struct Settlement {
    home: Site,
    last: Option<Rank>,
}

fn rank(home: Site, site: Site) -> Rank {
    (u64::from(site.x.abs_diff(home.x)).pow(2) + u64::from(site.y.abs_diff(home.y)).pow(2), site.y, site.x)
}

fn settler(settlements: &[Settlement], site: Site) -> Option<usize> {
    settlements.iter().position(|settlement| Some(rank(settlement.home, site)) <= settlement.last)
}

/// The ranks of the `wanted` nearest free sites, or of all if there are fewer. It searches ever wider circles.
fn nearest(home: Site, wanted: usize, size: Size, is_free: impl Fn(Site) -> bool + Sync) -> Vec<Rank> {
    let (mut found, mut inner, mut radius): (Vec<Rank>, _, _) = (Vec::new(), None, wanted.isqrt() as u32 / 2 + 1);
    while found.len() < wanted && inner < Some(u64::from(size.width() + size.height()).pow(2)) {
        let span = |middle: u32, side: u32| middle.saturating_sub(radius)..(middle + radius + 1).min(side);
        let outer = Some(u64::from(radius).pow(2));
        let in_ring =
            |site: &Site| inner < Some(rank(home, *site).0) && Some(rank(home, *site).0) <= outer && is_free(*site);
        let of_row =
            |y| span(home.x, size.width()).map(move |x| Site::new(x, y)).filter(in_ring).map(|site| rank(home, site));
        found.par_extend(span(home.y, size.height()).into_par_iter().flat_map_iter(of_row));
        (inner, radius) = (outer, radius + radius / 4 + 1);
    }
    found.par_sort_unstable();
    found.truncate(wanted);
    found
}

pub fn start(setup: &Setup<'_>) -> Result<Start<Plot>> {
    let (size, parameters) = (setup.grid.size, setup.parameters);
    let map = Map::of(size, setup.seed, parameters)?;
    if (0..size.height()).into_par_iter().all(|y| (0..size.width()).all(|x| map.is_water(Site::new(x, y)))) {
        match parameters.get(&MAP) {
            None => refuse!("the map has no land: raise the parameter land"),
            Some(file) => refuse!("{}: the map has no land: at this size, all is blue, cyan or transparent", file.name),
        }
    }

    let (factions, wanted) = (roster::parse(&parameters.get(&FACTIONS))?, parameters.get(&FOUNDERS) as usize);
    let mut settlements = Vec::new();
    for (faction, number) in factions.iter().zip(1..) {
        let home = settings::home_on_map(faction, number, size)?;
        let ranks = nearest(home, wanted, size, |site| settler(&settlements, site).is_none() && !map.is_water(site));
        if map.is_water(home) && wanted > 0 {
            (setup.warn)(format!(
                "the home of faction {number}, {home}, is in water, so it starts on the nearest land"
            ));
        }
        if ranks.len() < wanted {
            (setup.warn)(format!(
                "there is land for only {} founders of faction {number}",
                text::grouped(ranks.len() as u64)
            ));
        }
        settlements.push(Settlement { home, last: ranks.last().copied() });
    }
    let key = Key::new(setup.seed, 0, FOUNDING);
    Ok(Box::new(move |site| match settler(&settlements, site) {
        _ if map.is_water(site) => Plot::WATER,
        Some(index) => factions[index].founder(index + 1, site, key),
        None => Plot::LAND,
    }))
}
