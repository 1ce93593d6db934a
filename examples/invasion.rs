//! Drops a designed strategy into an evolved world, and follows its descendants.
//!
//! `cargo run --release --example invasion` prints their share as they spread or die, and writes `invasion.png`.

use cellarium::competition::{Cell, Rule, Ruleset};
use cellarium::{Direction, Options, Rect, Result, Scenario, Simulation, Size};

/// Above the number of any founder that the world starts with.
const INVADER: u32 = 1_000_000;

/// Sends its children to empty sites where there are any, and waits longer the more crowded it is.
fn opportunist() -> Result<Ruleset> {
    let mut rules = [Rule::new(16, Direction::North, Direction::South)?; 256];
    for (neighbourhood, rule) in rules.iter_mut().enumerate() {
        let empty: Vec<Direction> =
            Direction::ALL.into_iter().filter(|way| neighbourhood >> *way as u8 & 1 == 0).collect();
        if empty.len() >= 2 {
            *rule = Rule::new(8 + neighbourhood.count_ones() as u16, empty[0], empty[empty.len() / 2])?;
        }
    }
    Ok(rules)
}

fn main() -> Result<()> {
    let size = Size::new(256, 256)?;
    let scenario = Scenario::new("competition")?.with_size(size).with_seed(7).with("victory", "costly")?;
    let mut world = Simulation::new(&scenario, &Options::default())?;
    world.advance(500)?;

    let invader = Cell::new(8, &opportunist()?, INVADER)?;
    world.edit(Rect::new(124, 124, 8, 8), |cells| {
        cells.rect().sites().try_for_each(|site| Cell::put(cells, site, Some(&invader)))
    })?;

    for _ in 0..5 {
        world.advance(100)?;
        let mut invaders = 0;
        world.read(size.rect(), |cells| {
            for site in cells.rect().sites() {
                invaders += u64::from(Cell::get(cells, site)?.is_some_and(|cell| cell.founder() == INVADER));
            }
            Ok(())
        })?;
        println!("tick {}: {invaders} invaders among {} cells", world.tick(), world.statistics()?.population());
    }
    world.save_png("invasion.png", Some("founder"))
}
