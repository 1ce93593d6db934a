//! The library's worlds in which something new evolves, each beside a control in which its cause is switched off.

use cellarium::{Backend, Simulation};

use super::{figure, words};
use crate::support::scenario;

const SIDE: u32 = 48;

/// A world for each of a few seeds, after so many ticks.
fn evolved(name: &str, settings: &str, ticks: u64) -> impl Iterator<Item = Simulation> {
    (1..=2).map(move |seed| {
        let start = scenario(name, SIDE, SIDE, settings).with_seed(seed);
        let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
        world.advance(ticks).map(|()| world).unwrap()
    })
}

#[track_caller]
fn assert_share(world: &mut Simulation, column: &str, expected: std::ops::Range<f64>) {
    let share = figure(world, column) / figure(world, "population");
    assert!(expected.contains(&share), "{column} is {share} of {world:?}, seed {}", world.seed());
}

#[test]
fn helping_evolves_and_cheats_persist_only_where_kin_are_recognised() {
    for mut world in evolved("clans", "", 1200) {
        assert_share(&mut world, "helpers", 0.4..0.9);
        assert_share(&mut world, "cheats", 0.05..0.5);
        world.set("recognition", "off").and_then(|()| world.advance(400)).unwrap();
        assert_share(&mut world, "helpers", 0.0..0.05);
    }
    for mut control in evolved("clans", "recognition=off", 1200) {
        assert_share(&mut control, "helpers", 0.0..0.05);
    }
}

/// The lock that most hosts have, at each of the next ten hundreds of ticks.
fn leading_locks(world: &mut Simulation) -> Vec<u32> {
    let leading = |_| {
        world.advance(100).unwrap();
        let hosts = words(world, "lock").into_iter().zip(words(world, "host")).filter(|(_, host)| *host == 1);
        let locks = Vec::from_iter(hosts.map(|(lock, _)| lock));
        (0..32).max_by_key(|lock| locks.iter().filter(|it| *it == lock).count()).unwrap()
    };
    (0..10).map(leading).collect()
}

#[test]
fn parasites_keep_locks_diverse_and_changing_and_make_mating_pay() {
    for mut world in evolved("red-queen", "", 1500) {
        let leaders = leading_locks(&mut world);
        assert!(leaders.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 3, "{leaders:?}");
        assert_share(&mut world, "mating", 0.4..1.0);
        assert_share(&mut world, "diversity", 0.45..1.0);
        world.set("infection", 0).and_then(|()| world.advance(1000)).unwrap();
        assert_share(&mut world, "mating", 0.0..0.1);
    }
    for mut control in evolved("red-queen", "infection=0", 1500) {
        assert_eq!(leading_locks(&mut control), [0; 10]);
        assert_share(&mut control, "mating", 0.0..0.05);
        assert_share(&mut control, "diversity", 0.0..0.25);
    }
}

#[test]
fn finches_split_and_stay_split_only_with_two_foods_and_a_choice_of_mates() {
    for mut world in evolved("finches", "", 500) {
        for _ in 0..3 {
            world.advance(500).unwrap();
            assert_share(&mut world, "small_beaks", 0.35..0.65);
            assert_share(&mut world, "large_beaks", 0.35..0.65);
            assert_share(&mut world, "middling_beaks", 0.0..0.1);
        }
    }
    for mut control in evolved("finches", "gap=0", 1000) {
        assert_share(&mut control, "middling_beaks", 0.95..1.01);
    }
    for mut control in evolved("finches", "sight=off", 1000) {
        assert_share(&mut control, "middling_beaks", 0.3..1.01);
    }
}
