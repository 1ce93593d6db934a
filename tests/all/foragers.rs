//! Each rule of the foragers, on every backend.

use cellarium::foragers::Plot;
use cellarium::{Backend, Edges, Scenario, Simulation};
use proptest::prelude::*;

use crate::parity::{assert_backends_agree, manner, world};
use crate::support::{BACKENDS, Folder, Plot as _, assert_rate, cases, scenario};

const BARE: Plot = Plot::with_food(0);

fn still(side: u32, settings: &str) -> Scenario {
    scenario("foragers", side, side, &format!("regrowth=0 max_agents=0 {settings}"))
}

fn agent(physical: u16, mental: u16) -> Plot {
    BARE.with_agent(physical, mental)
}

fn corpse(lingers: u8) -> Plot {
    let mut plot = BARE;
    (plot.agent, plot.lingers) = (Plot::DEAD, lingers);
    plot
}

/// The middle row of a 3x3 field between walls, whose other rows are blocked by the dead.
fn corridor(settings: &str, ticks: u64, row: [Plot; 3]) -> Vec<Plot> {
    Plot::after(
        &still(3, settings).with_edges(Edges::Walls),
        ticks,
        |x, y| if y == 1 { row[x as usize] } else { corpse(99) },
    )[3..6]
        .into()
}

#[test]
fn an_agent_above_the_split_level_splits_before_it_eats() {
    let fed = |physical| Plot::with_food(2).with_agent(physical, 7);
    assert_eq!(corridor("child_physical=11", 1, [fed(25), BARE, BARE]), [fed(1), agent(11, 15), BARE]);
    assert_eq!(corridor("", 1, [fed(24), BARE, BARE]), [Plot::with_food(1).with_agent(25, 7), BARE, BARE]);
}

#[test]
fn exactly_as_many_split_as_there_is_room_for_and_lots_choose_them() {
    // Agents that are four sites apart never want one site.
    let ready = |x: u32, y: u32| if x.is_multiple_of(4) && y.is_multiple_of(4) { agent(30, 7) } else { BARE };
    let parents = |limit: usize, seed| {
        let plots = Plot::after(&still(100, &format!("max_agents={limit}")).with_seed(seed), 1, ready);
        assert_eq!(plots.iter().filter(|plot| plot.agent == Plot::ALIVE).count(), limit.clamp(625, 1250));
        Vec::from_iter((0..plots.len()).filter(|site| plots[*site] == agent(6, 7)))
    };
    for limit in [600, 625, 626, 1249, 1250, 1251] {
        assert_eq!(parents(limit, 1).len(), limit.clamp(625, 1250) - 625);
    }
    let chosen = [1, 2].map(|seed| parents(925, seed));
    assert_ne!(chosen[0], chosen[1]);
    assert_rate(chosen.concat().iter().filter(|site| **site < 5000).count(), 600, 13.0 / 25.0);
}

#[test]
fn the_population_reaches_the_limit_and_never_passes_it() {
    for (side, limit) in [(25, 8), (250, 800)] {
        let mut world = Simulation::new(&scenario("foragers", side, side, ""), &Backend::Cpu.into()).unwrap();
        let populations = (0..300).map(|_| world.advance(1).and_then(|()| world.statistics()).unwrap().population());
        assert_eq!(populations.max(), Some(limit));
    }
}

#[test]
fn nobody_splits_in_a_tick_that_began_at_the_limit() {
    let pair = [agent(30, 7), BARE, Plot::with_food(3).with_agent(1, 7)];
    assert_eq!(corridor("max_agents=3", 1, pair)[..2], [agent(6, 7), agent(30, 15)]);
    assert_eq!(corridor("max_agents=2", 1, pair)[..2], [BARE, agent(30, 6)]);
}

#[test]
fn a_full_agent_does_not_eat_and_a_boxed_in_one_pays_and_stays() {
    let full = |mental| Plot::with_food(2).with_agent(30, mental);
    assert_eq!(corridor("move_cost=3", 1, [full(7), corpse(9), BARE]), [full(4), corpse(8), BARE]);
}

#[test]
fn a_mover_prefers_food_and_otherwise_goes_any_of_four_ways() {
    let spread = |fed: &[u32]| {
        let at = |x: u32, y: u32| match x % 3 + y % 3 * 3 {
            4 => agent(5, 9),
            spot => Plot::with_food(fed.contains(&spot).into()),
        };
        let plots = Plot::after(&still(90, ""), 1, at);
        let arrivals = |spot| {
            plots
                .iter()
                .zip(0..)
                .filter(|(plot, index)| plot.mental == 8 && index % 3 + index / 90 % 3 * 3 == spot)
                .count()
        };
        [1, 5, 7, 3].map(arrivals)
    };
    spread(&[0, 8]).into_iter().for_each(|count| assert_rate(count, 900, 0.25));
    let [north, east, south, west] = spread(&[1, 3]);
    assert_eq!((east, south, north + west), (0, 0, 900));
    assert_rate(north, 900, 0.5);
}

#[test]
fn an_agent_that_cannot_pay_dies_and_blocks_its_site_for_a_while() {
    let start = [agent(5, 0), BARE, BARE];
    assert_eq!([1, 3, 4].map(|ticks| corridor("", ticks, start)[0]), [corpse(3), corpse(1), BARE]);
    assert_eq!(corridor("dead_ticks=0", 1, start)[0], BARE);
    assert_eq!(corridor("", 1, [corpse(1), agent(5, 4), corpse(9)])[..2], [BARE, agent(5, 3)]);
}

#[test]
fn the_healthiest_gets_a_site_and_the_others_pay_nothing() {
    assert_eq!(corridor("", 1, [agent(5, 4), BARE, agent(6, 4)]), [agent(5, 4), agent(6, 3), BARE]);
    assert_eq!(corridor("", 1, [agent(26, 4), BARE, agent(27, 4)]), [agent(26, 4), agent(30, 15), agent(3, 4)]);
    let rivals = |x: u32, y: u32| {
        if y % 2 == 1 { corpse(9) } else { [agent(5, 4), BARE, agent(5, 8), corpse(9)][x as usize % 4] }
    };
    assert_rate(Plot::after(&still(80, ""), 1, rivals).iter().filter(|plot| plot.mental == 3).count(), 800, 0.5);
}

#[test]
fn food_regrows_on_random_sites_and_never_shrinks() {
    let plots =
        Plot::after(&still(200, "regrowth=1000 max_food=4"), 1, |_, y| Plot::with_food(if y < 100 { 0 } else { 4 }));
    let grown = plots[..20_000].iter().filter(|plot| plot.food != 0).count();
    assert_rate(grown, 1000, 0.5);
    assert!((1..=4).all(|food| plots[..20_000].iter().filter(|plot| plot.food == food).count() > grown / 6));
    assert!(plots[20_000..].iter().all(|plot| plot.food == 4));
}

#[test]
fn food_eaten_equals_health_gained() {
    for backend in BACKENDS {
        // Free moves keep everyone alive, and the limit stops splitting, so only eating changes health.
        let scenario = still(40, "agents=200 max_agents=1 move_cost=0 max_physical=1 food_density=0.6");
        let mut world = Simulation::new(&scenario, &backend.into()).unwrap();
        world.set("max_physical", 500).unwrap();
        let totals = |world: &mut Simulation| {
            ["food", "total_physical", "eaten"].map(|name| world.statistics().unwrap().count(name).unwrap())
        };
        for _ in 0..20 {
            let ([food, health, _], [food_after, health_after, eaten]) =
                (totals(&mut world), world.advance(1).map(|()| totals(&mut world)).unwrap());
            assert!(eaten > 0 && food - food_after == eaten && health_after - health == eaten);
        }
    }
}

#[test]
fn counts_grow_with_the_area_unless_they_are_given() {
    let agents = |side, settings| {
        Simulation::new(&scenario("foragers", side, side, settings), &Backend::Cpu.into())
            .unwrap()
            .statistics()
            .unwrap()
            .population()
    };
    assert_eq!(
        [agents(5, ""), agents(25, ""), agents(100, ""), agents(100, "agents=3"), agents(9, "agents=81")],
        [1, 1, 16, 3, 81]
    );
    Folder::new().run("run foragers --set agents=626").failed_with(2, &["agents (626)", "625 sites"]);
}

#[test]
fn a_run_in_which_all_die_says_so() {
    assert!(
        Folder::new()
            .run("run foragers --set max_agents=1 --ticks 500")
            .succeeded()
            .stderr
            .contains("nothing is left alive")
    );
}

fn settings() -> impl Strategy<Value = String> {
    ((1..9, 0.0..1.0, 0..9, 0..80), (1..12, 1..20, 0..3, 0.0..1.0, 0..4), prop_oneof![Just(0), 1..300]).prop_map(
        |((food, density, agents, regrowth), (physical, mental, cost, split, dead), limit)| {
            format!(
                "max_food={food} food_density={density} agents={} regrowth={regrowth} max_physical={physical} max_mental={mental} \
                 move_cost={cost} split={split} dead_ticks={dead} max_agents={limit}",
                agents + 1
            )
        },
    )
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn foragers_are_the_same_everywhere(scenario in world("foragers", settings()), manner in manner()) {
        assert_backends_agree(&scenario, &manner);
    }
}
