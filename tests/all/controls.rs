//! Experiments in which there is nothing to find come out null.

use cellarium::evolution::Tournament;
use cellarium::{Backend, Scenario, Simulation};
use proptest::prelude::*;

use crate::support::{cases, living, scenario};

fn mean_and_error(samples: &[f64]) -> (f64, f64) {
    let (count, mean) = (samples.len() as f64, samples.iter().sum::<f64>() / samples.len() as f64);
    (mean, (samples.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}

#[test]
fn the_families_of_one_threshold_drift_in_no_direction() {
    for settings in ["genomes=threshold:8 death=0.02", "genomes=threshold:3", "genomes=threshold:20 death=0.04"] {
        let drifts = Vec::from_iter((1..=12).map(|seed| {
            let start = scenario("competition", 64, 64, &format!("{settings} mutation=0")).with_seed(seed);
            let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
            world.advance(200).unwrap();
            let cells = living(&mut world);
            let way = |from: u32, to: u32| f64::from((to + 96 - from) % 64) - 32.0;
            let ways =
                cells.iter().map(|((x, y), it)| [way((it.founder() - 1) % 64, *x), way((it.founder() - 1) / 64, *y)]);
            ways.fold([0.0; 2], |sum, way| [0, 1].map(|axis| sum[axis] + way[axis] / cells.len() as f64))
        }));
        for axis in [0, 1] {
            let (mean, error) = mean_and_error(&Vec::from_iter(drifts.iter().map(|drift| drift[axis])));
            assert!(mean.abs() < 3.5 * error && error < 0.3, "{settings}: {mean} ± {error} sites along axis {axis}");
        }
    }
}

#[test]
fn a_tournament_does_not_depend_on_the_phase_at_which_it_ends() {
    let share = |ticks: u64, stagger: Option<u64>| {
        let players = ["threshold:6", "threshold:48"].map(|name| (name.to_owned(), name));
        let arena = scenario("competition", 24, 24, "death=0.02");
        let mut tournament = Tournament::of(arena, players).unwrap();
        (tournament.ticks, tournament.stagger, tournament.seeds) = (ticks, stagger, 40);
        tournament.play(&Backend::Cpu.into(), |_| true).unwrap().table().rows()[1][2].number().unwrap()
    };
    let spread = |stagger| {
        let shares = [400, 406, 412, 418].map(|ticks| share(ticks, stagger));
        shares.iter().copied().fold(0.0, f64::max) - shares.iter().copied().fold(1.0, f64::min)
    };
    let [usual, in_step] = [None, Some(0)].map(spread);
    assert!(usual < 0.015 && in_step > 0.03, "{usual} and {in_step}");
}

fn change() -> impl Strategy<Value = (u64, &'static str, &'static str)> {
    let changes = &[
        ("death", "0.03"),
        ("death", "0"),
        ("victory", "costly"),
        ("zone1.death", "0.2"),
        ("zone1.death", "unset"),
        ("terrain", "maze,count=3"),
        ("terrain", "gradient,zones=2"),
    ];
    (0..4u64, prop::sample::select(&changes[..])).prop_map(|(ticks, (name, value))| (2 * ticks, name, value))
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_worlds_scenario_makes_it_again_whatever_was_set_on_the_way(
        events in prop::collection::vec((change(), 0..6u64), 0..4),
        by_hand in prop::collection::vec(change(), 0..4),
    ) {
        let start = scenario("competition", 16, 16, "density=0.5 terrain=gradient,zones=2");
        let start = start.with_event("every = 5, kill = 0.1").unwrap();
        let planned = events.iter().fold(start, |scenario, ((at, name, value), every)| {
            let every = if *every < 3 { String::new() } else { format!("every = {every},") };
            scenario.with_event(&format!("at = {at}, {every} set = {{ '{name}' = '{value}' }}")).unwrap()
        });
        let mut world = Simulation::new(&planned, &Backend::Cpu.into()).unwrap();
        for (ticks, name, value) in &by_hand {
            world.advance(*ticks).and_then(|()| world.set(name, value)).unwrap();
        }
        world.advance(3).unwrap();
        let text = world.scenario_file().unwrap();
        let mut again = Simulation::new(&Scenario::from_toml(&text).unwrap(), &Backend::Cpu.into()).unwrap();
        world.advance(12).and_then(|()| again.advance(world.tick())).unwrap();
        let may_differ = text.starts_with('#');
        prop_assert!(!may_differ || by_hand.iter().any(|(_, name, _)| *name == "terrain"), "{}", text);
        prop_assert!(may_differ || again.digest().unwrap() == world.digest().unwrap(), "{}", text);
    }
}
