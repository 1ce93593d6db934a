//! Each rule of the factions, on every backend.

use cellarium::factions::Plot;
use cellarium::{Backend, Direction, Scenario, Simulation};
use proptest::prelude::*;
use proptest::sample::select;

use crate::parity::{assert_backends_agree, manner, world};
use crate::support::{Plot as _, assert_rate, cases, scenario};

fn calm(side: u32, settings: &str) -> Scenario {
    scenario("factions", side, side, &format!("founders=0 disease=off mutation_chance=0 move_chance=0 {settings}"))
}

fn changed(mut plot: Plot, change: impl FnOnce(&mut Plot)) -> Plot {
    change(&mut plot);
    plot
}

fn cell(faction: u8, strength: u16) -> Plot {
    Plot::founder(faction, strength, 50)
}

/// A cell afloat keeps its heading, so tests can aim it.
fn boat(faction: u8, strength: u16, heading: Direction) -> Plot {
    changed(cell(faction, strength), |plot| (plot.water, plot.heading) = (1, heading as u8))
}

/// The cells, in row order, one tick after these stood on 7x7 sites of `ground`.
fn tick_on(ground: Plot, settings: &str, placed: &[((u32, u32), Plot)]) -> Vec<((u32, u32), Plot)> {
    let at = |x, y| placed.iter().find(|(site, _)| *site == (x, y)).map_or(ground, |(_, plot)| *plot);
    let plots = Plot::after(&calm(7, settings), 1, at);
    plots
        .into_iter()
        .zip(0..)
        .filter(|(plot, _)| plot.faction != 0)
        .map(|(plot, index)| ((index % 7, index / 7), plot))
        .collect()
}

fn at_sea(placed: &[((u32, u32), Plot)]) -> Vec<((u32, u32), u8)> {
    tick_on(Plot::WATER, "", placed).into_iter().map(|(site, plot)| (site, plot.faction)).collect()
}

/// 1,600 copies of a cell, too far apart to meet, one tick later.
fn crowd(settings: &str, cell: Plot, ground: Plot) -> Vec<Plot> {
    Plot::after(&calm(120, settings), 1, |x, y| if (x % 3, y % 3) == (1, 1) { cell } else { ground })
}

fn count(plots: &[Plot], condition: impl Fn(&Plot) -> bool) -> usize {
    plots.iter().filter(|plot| plot.faction != 0 && condition(plot)).count()
}

#[test]
fn a_cell_ages_and_dies_once_older_than_its_power() {
    let aged = |age, sick| {
        tick_on(
            Plot::LAND,
            "disease=on infection=0 recovery=0",
            &[((3, 3), changed(cell(1, 9), |plot| (plot.age, plot.sick) = (age, sick)))],
        )
    };
    assert_eq!(aged(8, 0), [((3, 3), changed(cell(1, 9), |plot| (plot.age, plot.ticker) = (9, 49)))]);
    assert_eq!(
        [aged(9, 0).len(), aged(5, 1).len(), aged(6, 1).len()],
        [0, 1, 0],
        "a sick cell of strength 9 has power 6"
    );
    assert_eq!(tick_on(Plot::LAND, "", &[((3, 3), changed(cell(1, 65_535), |plot| plot.age = 65_535))]), []);
}

#[test]
fn the_site_of_a_cell_that_died_of_age_is_free_at_once() {
    let ancient = changed(cell(2, 99), |plot| plot.age = 99);
    assert_eq!(at_sea(&[((2, 3), boat(1, 5, Direction::East)), ((3, 3), ancient)]), [((3, 3), 1)]);
}

#[test]
fn the_weaker_dies_the_defender_wins_a_tie_and_the_attacker_stays() {
    let attack = |strength| at_sea(&[((2, 3), boat(1, strength, Direction::East)), ((3, 3), cell(2, 20))]);
    assert_eq!([attack(21), attack(20), attack(19)], [[((2, 3), 1)], [((3, 3), 2)], [((3, 3), 2)]]);
    assert_eq!(at_sea(&[((2, 3), boat(1, 20, Direction::East)), ((3, 3), boat(2, 20, Direction::West))]), []);
}

#[test]
fn all_battles_count_at_once_and_a_defender_fights_where_it_stands() {
    let chain = [
        ((1, 3), boat(1, 30, Direction::East)),
        ((2, 3), boat(2, 20, Direction::East)),
        ((3, 3), boat(3, 10, Direction::East)),
    ];
    assert_eq!(at_sea(&chain), [((1, 3), 1)]);
    assert_eq!(at_sea(&[((2, 3), boat(1, 5, Direction::East)), ((3, 3), boat(2, 20, Direction::East))]), [((4, 3), 2)]);
}

#[test]
fn a_site_that_was_left_stays_closed_for_the_tick() {
    assert_eq!(
        at_sea(&[((2, 3), boat(1, 20, Direction::East)), ((3, 3), boat(1, 20, Direction::East))]),
        [((2, 3), 1), ((4, 3), 1)]
    );
}

#[test]
fn the_most_powerful_survivor_gets_a_site_and_equals_draw_lots() {
    let (north, south) = (((3, 2), boat(1, 30, Direction::South)), ((3, 4), boat(2, 20, Direction::North)));
    assert_eq!(at_sea(&[north, south]), [((3, 3), 1), ((3, 4), 2)]);
    assert_eq!(at_sea(&[((3, 1), boat(3, 40, Direction::South)), north, south]), [((3, 1), 3), ((3, 3), 2)]);
    let rivals = |_, y| [boat(1, 20, Direction::South), Plot::WATER, boat(2, 20, Direction::North)][y as usize % 3];
    let winners: Vec<Plot> =
        Plot::after(&calm(60, ""), 1, rivals).chunks(60).skip(1).step_by(3).flatten().copied().collect();
    assert_rate(count(&winners, |plot| plot.faction == 1), 1200, 0.5);
}

#[test]
fn a_cell_steps_each_way_with_chance_one_tenth() {
    let plots = crowd("move_chance=0.8", cell(1, 9), Plot::LAND);
    for spot in 0..9 {
        let there = plots
            .iter()
            .zip(0..)
            .filter(|(plot, index)| plot.faction != 0 && index % 3 + index / 120 % 3 * 3 == spot)
            .count();
        assert_rate(there, 1600, if spot == 4 { 0.2 } else { 0.1 });
    }
}

#[test]
fn a_mover_whose_ticker_has_run_out_leaves_a_child() {
    let parent = |ticker| changed(Plot::founder(3, 40, 12), |plot| (plot.age, plot.ticker) = (20, ticker));
    let family = tick_on(Plot::LAND, "move_chance=1", &[((3, 3), parent(1))]);
    assert!(family.len() == 2 && family.contains(&((3, 3), Plot::founder(3, 40, 12))));
    assert!(family.iter().any(|(_, plot)| (plot.age, plot.ticker) == (21, 12)));
    assert_eq!(tick_on(Plot::LAND, "move_chance=1", &[((3, 3), parent(2))]).len(), 1);
    assert_eq!(tick_on(Plot::LAND, "", &[((3, 3), parent(0))]).len(), 1, "one that stays has no child");
}

#[test]
fn disease_has_its_rates() {
    let (settings, sick) =
        ("disease=on infection=0.2 recovery=0.35", changed(cell(1, 90), |plot| (plot.sick, plot.ticker) = (1, 0)));
    assert_rate(count(&crowd(settings, cell(1, 90), Plot::LAND), |plot| plot.sick == 1), 1600, 0.2);
    assert_rate(count(&crowd(settings, sick, Plot::LAND), |plot| plot.sick == 0), 1600, 0.35);
    let sick_children = |parent| {
        count(
            &crowd("disease=on infection=0 recovery=0 inherited_sickness=0.7 move_chance=1", parent, Plot::LAND),
            |plot| (plot.age, plot.sick) == (0, 1),
        )
    };
    assert_rate(sick_children(sick), 1600, 0.7);
    assert_eq!(sick_children(changed(sick, |plot| plot.sick = 0)), 0);
}

#[test]
fn mutation_has_its_rate_and_range() {
    let children = |settings: &str, strength, period| {
        let plots = crowd(
            &format!("move_chance=1 {settings}"),
            changed(Plot::founder(1, strength, period), |plot| plot.ticker = 0),
            Plot::LAND,
        );
        plots.into_iter().filter(|plot| plot.faction != 0 && plot.age == 0).collect::<Vec<_>>()
    };
    let mut mutants = children("mutation_chance=0.6 mutation=-0.1,0.3", 10_000, 10_000);
    mutants.retain(|plot| (plot.strength, plot.period) != (10_000, 10_000));
    assert_rate(mutants.len(), 1600, 0.6);
    assert!(mutants.iter().all(|plot| (9000..=13_000).contains(&plot.strength) && plot.ticker == plot.period));
    assert_rate(count(&mutants, |plot| plot.strength < 10_000), mutants.len(), 0.25);
    assert_rate(count(&mutants, |plot| plot.strength < plot.period), mutants.len(), 0.5);
    let values = |range: &str| {
        children(&format!("mutation_chance=1 mutation={range}"), 60_000, 3)
            .first()
            .map(|plot| (plot.strength, plot.period))
    };
    assert_eq!(["1,1", "-1,-1", "-0.5,-0.5"].map(values), [Some((65_535, 6)), Some((1, 1)), Some((30_000, 2))]);
}

#[test]
fn a_step_at_water_embarks_with_its_chance_and_leaves_no_child() {
    let ready = changed(cell(1, 90), |plot| plot.ticker = 0);
    assert_eq!(count(&crowd("move_chance=1", ready, Plot::WATER), |plot| plot.water == 1), 0);
    let plots = crowd("move_chance=1 water_travel=0.3", ready, Plot::WATER);
    assert_rate(count(&plots, |plot| plot.water == 1), 1600, 0.3);
    assert_eq!(count(&plots, |_| true), 1600);
}

#[test]
fn a_cell_afloat_holds_its_course_lands_without_a_child_and_turns_when_blocked() {
    let sailor = changed(boat(1, 90, Direction::SouthEast), |plot| plot.ticker = 0);
    let after = |ticks| {
        Plot::after(&calm(7, ""), ticks, |x, y| {
            if (x, y) == (0, 0) {
                sailor
            } else if x < 4 {
                Plot::WATER
            } else {
                Plot::LAND
            }
        })
    };
    assert_eq!(after(3)[3 * 7 + 3], changed(sailor, |plot| plot.age = 3));
    assert_eq!(
        (after(4)[4 * 7 + 4], count(&after(4), |_| true)),
        (changed(cell(1, 90), |plot| (plot.age, plot.ticker) = (4, 0)), 1)
    );
    let jammed = Plot::after(&calm(40, ""), 1, |_, _| boat(1, 90, Direction::East));
    (0..8).for_each(|heading| assert_rate(count(&jammed, |plot| plot.heading == heading), 1600, 0.125));
}

#[test]
fn founders_take_the_land_nearest_their_home_with_values_from_their_ranges() {
    let scenario = scenario("factions", 21, 21, "land=1 founders=5")
        .with("factions", "red 10,12 3,3 5,5; blue 70,70 1,9 6,5")
        .unwrap();
    let plots = Plot::all(&mut Simulation::new(&scenario, &Backend::Gpu.into()).unwrap());
    let of = |faction| plots.iter().zip(0..).filter(move |(plot, _)| plot.faction == faction);
    assert_eq!(
        of(1).map(|(_, index)| (index % 21, index / 21)).collect::<Vec<_>>(),
        [(5, 4), (4, 5), (5, 5), (6, 5), (5, 6)]
    );
    assert_eq!(
        of(2).map(|(_, index)| (index % 21, index / 21)).collect::<Vec<_>>(),
        [(6, 4), (7, 4), (7, 5), (6, 6), (7, 6)]
    );
    assert!(of(1).all(|(plot, _)| (10..=12).contains(&plot.strength) && *plot == Plot::founder(1, plot.strength, 3)));
}

#[test]
fn in_the_default_world_factions_grow_meet_and_fight() {
    let fights = |seed: &u64| {
        let mut world =
            Simulation::new(&Scenario::new("factions").unwrap().with_seed(*seed), &Backend::Cpu.into()).unwrap();
        (0..100).any(|_| {
            let statistics = world.advance(20).and_then(|()| world.statistics()).unwrap();
            statistics.count("battles") > Some(0)
                && (1..=4).all(|faction| statistics.count(&format!("population_{faction}")) > Some(500))
        })
    };
    assert!((1..=10).filter(fights).count() >= 9);
}

#[test]
fn an_island_is_reached_with_water_travel_and_never_without() {
    const WIDTH: usize = 200;
    let islanders = |travel: f64| {
        let mut world = Simulation::new(
            &scenario("factions", WIDTH as u32, 160, &format!("water_travel={travel}")),
            &Backend::Cpu.into(),
        )
        .unwrap();
        let start = Plot::all(&mut world);
        // All the land that a founder can walk to. The map's rim is sea, so no step leaves it.
        let mut mainland: Vec<bool> = start.iter().map(|plot| plot.faction != 0).collect();
        let mut frontier: Vec<usize> = (0..start.len()).filter(|index| mainland[*index]).collect();
        while let Some(index) = frontier.pop() {
            for (dx, dy) in Direction::ALL.map(Direction::offset) {
                let near = index.wrapping_add_signed(dy as isize * WIDTH as isize + dx as isize);
                frontier
                    .extend((start[near].water == 0 && !std::mem::replace(&mut mainland[near], true)).then_some(near));
            }
        }
        world.advance(1200).unwrap();
        Plot::all(&mut world)
            .iter()
            .zip(mainland)
            .filter(|(plot, mainland)| plot.faction != 0 && plot.water == 0 && !mainland)
            .count()
    };
    assert!(islanders(0.0) == 0 && islanders(0.02) > 50);
}

fn settings() -> impl Strategy<Value = String> {
    let chance = || prop_oneof![Just(0.0), Just(1.0), 0.0..1.0];
    let factions = [
        "red,3,9,1,2,20%,20%;blue,3,9,1,3,60%,70%;cyan,5,5,1,1,90%,10%",
        "red,65000,65535,1,1,0,0;blue,65535,65535,1,2,50%,50%",
    ];
    (select(factions.to_vec()), 1..2000, 0.3..1.0, [chance(), chance(), chance(), chance(), chance()], select(&["-1,1", "-0.1,0.2"][..]), any::<bool>()).prop_map(
        |(factions, founders, land, [travel, mutates, infection, recovery, cost], range, disease)| {
            format!(
                "factions={factions} founders={founders} land={land} water_travel={travel} mutation_chance={mutates} mutation={range} \
                 infection={infection} recovery={recovery} disease_cost={cost} disease={disease}"
            )
        },
    )
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn factions_are_the_same_everywhere(scenario in world("factions", settings()), manner in manner()) {
        assert_backends_agree(&scenario, &manner);
    }
}
