//! The engine interface: reading, editing and changing parameters.

use cellarium::competition::{Cell, Rule};
use cellarium::{Backend, Direction, Error, Rect, Simulation, Site};

use crate::support::{BACKENDS, banded, every_engine, scenario};

#[test]
fn edits_and_parameter_changes_between_ticks_give_one_history() {
    let results = every_engine().map(|options| {
        let mut world = Simulation::new(&scenario("competition", 45, 23, "density=0.3"), &options).unwrap();
        let clone =
            Cell::new(30, &[Rule::new(3, Direction::North, Direction::SouthWest).unwrap(); 256], 1 << 29).unwrap();
        world.advance(10).unwrap();
        for rect in [Rect::new(0, 0, 45, 2), Rect::new(38, 5, 7, 18)] {
            let chequer = |site: Site| Some(&clone).filter(|_| (site.x + site.y).is_multiple_of(2));
            world
                .edit(rect, |cells| cells.rect().sites().try_for_each(|site| Cell::put(cells, site, chequer(site))))
                .unwrap();
            world.advance(3).unwrap();
        }
        world.set("victory", "conquest_victory").unwrap();
        world.set("mutation", 0.2).unwrap();
        world.advance(10).unwrap();
        (world.digest().unwrap(), world.statistics().unwrap())
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:#?}");
}

#[test]
fn a_large_rectangle_comes_in_bounded_pieces_in_row_order() {
    for backend in BACKENDS {
        let mut world =
            Simulation::new(&scenario("competition", 300, 200, "density=0.05"), &banded(backend, 33)).unwrap();
        let (rect, mut sites, mut pieces) = (Rect::new(7, 3, 290, 190), Vec::new(), 0);
        let outcome = world.read(rect, |cells| {
            pieces += 1;
            for site in cells.rect().sites() {
                sites.push(site);
                assert!(Cell::get(cells, site)?.is_none_or(|cell| cell.founder() == site.y * 300 + site.x + 1));
            }
            Ok(())
        });
        outcome.unwrap();
        assert!(pieces >= 4 && sites.into_iter().eq(rect.sites()));
    }
}

#[test]
fn the_population_changes_by_births_less_deaths() {
    let mut world = Simulation::new(&scenario("competition", 40, 40, "victory=costly"), &Backend::Cpu.into()).unwrap();
    for _ in 0..60 {
        let before = world.statistics().unwrap().population();
        world.advance(1).unwrap();
        let now = world.statistics().unwrap();
        assert_eq!(before + now.count("births").unwrap() - now.count("deaths").unwrap(), now.population());
    }
}

#[test]
fn misuse_is_an_error_that_leaves_the_world_as_it_was() {
    let mut world = Simulation::new(&scenario("competition", 8, 8, ""), &Backend::Gpu.into()).unwrap();
    world.advance(1).unwrap();
    let before = world.digest().unwrap();
    let rules = [Rule::new(1, Direction::North, Direction::North).unwrap(); 256];
    let refusals = [
        (world.read(Rect::new(4, 4, 5, 1), |_| Ok(())), "outside the 8x8 world"),
        (world.edit(Rect::new(u32::MAX, 0, 2, 1), |_| Ok(())), "outside the 8x8 world"),
        (world.edit(Rect::new(0, 0, 2, 2), |cells| Cell::put(cells, Site::new(2, 0), None)), "outside the rectangle"),
        (world.set("density", 0.5), "density is fixed once a world has started"),
        (world.set("mutation", f64::NAN), "mutation must be a number from 0 to 1"),
        (world.advance(u64::MAX), "cannot go past tick"),
        (Cell::new(0, &rules, 1).map(drop), "energy"),
        (Cell::new(1, &rules, 1 << 30).map(drop), "founder"),
        (Rule::new(1024, Direction::North, Direction::North).map(drop), "threshold"),
    ];
    for (outcome, words) in refusals {
        assert!(matches!(&outcome, Err(Error::Input(message)) if message.to_string().contains(words)), "{outcome:?}");
    }
    assert_eq!(world.digest().unwrap(), before);
}
