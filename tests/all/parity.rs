//! Backend, band height, threads, devices, limits and batching never change a result.

use cellarium::competition::species;
use cellarium::{Backend, Edges, Options, Scenario, Simulation, Size};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{BACKENDS, Folder, banded, cases, model_names, scenario};

/// How the fast backends are run in one case.
#[derive(Clone, Debug)]
pub struct Manner {
    band_rows: Option<u32>,
    threads: usize,
    devices: usize,
    portable: bool,
    batches: Vec<u64>,
}

pub fn manner() -> impl Strategy<Value = Manner> {
    let band_rows = prop_oneof![Just(None), (1..4u32).prop_map(Some), (4..50u32).prop_map(Some)];
    (band_rows, 1..4usize, select(&[1, 1, 1, 2, 3][..]), any::<bool>(), prop::collection::vec(1..16u64, 1..4)).prop_map(
        |(band_rows, threads, devices, portable, batches)| Manner { band_rows, threads, devices, portable, batches },
    )
}

/// Sides that are tiny, odd, and on either side of a tile's.
pub fn world(name: &'static str, settings: impl Strategy<Value = String>) -> impl Strategy<Value = Scenario> {
    let side = || prop_oneof![3..8u32, 30..36u32, 3..100u32];
    (side(), side(), select(&[Edges::Torus, Edges::Walls][..]), any::<u64>(), settings).prop_map(
        move |(width, height, edges, seed, settings)| {
            scenario(name, width, height, &settings).with_edges(edges).with_seed(seed)
        },
    )
}

/// The reference goes tick by tick, and the others in batches.
pub fn assert_backends_agree(scenario: &Scenario, manner: &Manner) {
    let mut reference = Simulation::new(scenario, &Backend::Reference.into()).unwrap();
    let mut others = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut options = Options::from(backend);
        (options.band_rows, options.threads, options.portable) =
            (manner.band_rows, Some(manner.threads), manner.portable);
        options.device = Some(vec!["0"; manner.devices].join(","));
        Simulation::new(scenario, &options).unwrap()
    });
    for batch in [0].iter().chain(&manner.batches) {
        (0..*batch).for_each(|_| reference.advance(1).unwrap());
        for world in &mut others {
            world.advance(*batch).unwrap();
            assert_eq!(world.digest().unwrap(), reference.digest().unwrap(), "{world:?}");
            assert_eq!(world.statistics().unwrap(), reference.statistics().unwrap(), "{world:?}");
        }
    }
    // The competition reads these by a pass of its own, which no digest uses.
    for field in ["energy", "hue"].into_iter().filter(|_| scenario.model() == "competition") {
        let expected = reference.array(field, scenario.size().rect()).unwrap();
        for world in &mut others {
            assert_eq!(world.array(field, scenario.size().rect()).unwrap(), expected, "{field} of {world:?}");
        }
    }
}

fn competition_settings() -> impl Strategy<Value = String> {
    (
        select(&["standard", "costly", "conquest"][..]),
        prop_oneof![Just(0.0), Just(1.0), Just(1e-9), Just(0.01), 0.0..1.0],
        prop_oneof![Just(1.0), 0.0..1.0],
        prop_oneof![Just(65_535), 1..20, 1..65_535],
        select(&[(1, 1), (1, 4), (2, 14), (3, 3), (1, 1023)][..]),
    )
        .prop_map(|(victory, mutation, density, energy, (min, max))| {
            format!("victory={victory} mutation={mutation} density={density} energy={energy} threshold_min={min} threshold_max={max}")
        })
}

/// For the world, and for some of its zones.
fn local_settings() -> impl Strategy<Value = String> {
    let share = || prop_oneof![Just(0.0), Just(1.0), 0.0..0.1, 0.0..1.0];
    let setting = prop_oneof![
        prop_oneof![4 => 0.0..0.1, 1 => Just(1.0)].prop_map(|share| format!("death={share}")),
        share().prop_map(|share| format!("fertility={share}")),
        share().prop_map(|share| format!("crowding={share}")),
        share().prop_map(|share| format!("mutation={share}")),
        prop_oneof![0..6u32, Just(1023)].prop_map(|cost| format!("division_cost={cost}")),
        select(&["standard", "costly", "conquest"][..]).prop_map(|victory| format!("victory={victory}")),
    ];
    let zone = select(&["", "zone1.", "zone2.", "zone3.", "zone9.", "zone15."][..]);
    prop::collection::vec((zone, setting), 0..12)
        .prop_map(|settings| settings.iter().map(|(zone, setting)| format!("{zone}{setting} ")).collect())
}

fn terrain() -> impl Strategy<Value = String> {
    let kinds = &["", "patches,count=30,zones=15", "patches,zones=3", "islands,zones=3", "maze,count=20", "gradient"];
    select(&kinds[..]).prop_map(str::to_owned)
}

fn event() -> impl Strategy<Value = String> {
    let place = prop_oneof![
        Just(String::new()),
        (1..4).prop_map(|zone| format!("zone = {zone},")),
        (-5..40, -5..40, 1..60, 1..60).prop_map(|rect| format!("rect = {:?},", <[i32; 4]>::from(rect))),
    ];
    let action = prop_oneof![
        (0.0..1.0).prop_map(|chance| format!("kill = {chance}")),
        (0.0..1.0).prop_map(|density| format!("release = 'threshold:3', density = {density}, energy = 4")),
        (0.0..1.0, select(&["", "keep = 'energy',", "keep = ['rules', 'energy'],"][..]), select(&["one", "each"][..]))
            .prop_map(|(density, keep, founders)| {
                format!("release = 'threshold:7', density = {density}, {keep} founders = '{founders}', until = 20")
            }),
    ];
    let what = prop_oneof![
        (place, action).prop_map(|(place, action)| place + &action),
        terrain().prop_map(|terrain| format!("set = {{ terrain = '{terrain}' }}")),
        Just("set = { zone1.death = 'unset', death = 0.05, victory = 'conquest' }".to_owned()),
    ];
    (0..12, 1..9, what).prop_map(|(at, every, what)| format!("at = {at}, every = {every}, {what}"))
}

fn ecology() -> impl Strategy<Value = Scenario> {
    let rest = select(&["", "neutral=threshold:4", "genomes=threshold:2;threshold:9;threshold:5 shares=5;1;0"][..]);
    let settings = (terrain(), local_settings(), rest)
        .prop_map(|(terrain, local, rest)| format!("density=0.4 energy=6 terrain={terrain} {local} {rest}"));
    (world("competition", settings), prop::collection::vec(event(), 0..4))
        .prop_map(|(scenario, events)| events.iter().fold(scenario, |it, event| it.with_event(event).unwrap()))
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn costs_terrain_and_events_are_the_same_everywhere(scenario in ecology(), manner in manner()) {
        assert_backends_agree(&scenario, &manner);
    }

    #[test]
    fn a_world_saved_on_the_tick_of_an_event_carries_on_the_same_everywhere(
        scenario in ecology(),
        event in event(),
        backend in select(&BACKENDS[..]),
        rows in 1..20u32,
    ) {
        let tick = event[5..event.find(',').unwrap()].parse().unwrap();
        let mut straight = Simulation::new(&scenario.with_event(&event).unwrap(), &Backend::Cpu.into()).unwrap();
        let mut snapshot = Vec::new();
        straight.advance(tick).and_then(|()| straight.write_snapshot(&mut snapshot)).unwrap();
        let mut resumed = Simulation::read_snapshot(std::io::Cursor::new(snapshot), &banded(backend, rows)).unwrap();
        for ticks in [0, 1, 9] {
            let [found, expected] = [&mut resumed, &mut straight].map(|world| {
                world.advance(ticks).unwrap();
                let pixels = world.picture(None).unwrap();
                (world.digest().unwrap(), world.statistics().unwrap(), species(world).unwrap(), pixels)
            });
            prop_assert!(found == expected, "after {} ticks", ticks);
        }
    }

    #[test]
    fn competition_is_the_same_everywhere(scenario in world("competition", competition_settings()), manner in manner()) {
        assert_backends_agree(&scenario, &manner);
    }
}

#[test]
fn every_model_is_the_same_everywhere_with_specialised_shaders() {
    for (name, edges) in model_names().iter().flat_map(|name| [(name, Edges::Torus), (name, Edges::Walls)]) {
        let manner = Manner {
            band_rows: Some(100),
            threads: 2,
            devices: if edges == Edges::Torus { 1 } else { 2 },
            portable: edges == Edges::Walls,
            batches: vec![12],
        };
        assert_backends_agree(&scenario(name, 301, 219, "").with_edges(edges), &manner);
    }
}

#[test]
fn costs_and_terrain_are_the_same_everywhere_with_specialised_shaders() {
    let settings =
        "energy=9 terrain=islands,zones=3 death=0.01 zone1.mutation=0.1 zone2.victory=costly zone3.crowding=1";
    let manner = Manner { band_rows: Some(100), threads: 2, devices: 1, portable: false, batches: vec![12] };
    assert_backends_agree(&scenario("competition", 301, 219, settings), &manner);
}

/// These worlds are large enough to have their shapes compiled in, which changes how a shader goes round the torus.
#[test]
fn a_long_reach_round_a_short_side_is_the_same_everywhere() {
    let text = "const REACH = 5; struct Cell { sum: u32 }
        fn tick(me: Cell) -> Cell {
            let way = vec2i(vec2(random_below(11), random_below(11))) - REACH;
            let sum = 3 * at(way.x, way.y).sum + 5 * at(-5, -5).sum + 7 * at(5, 5).sum + random_below(1000);
            send(way.x, way.y, 0, Cell(sum));
            return Cell(sum);
        }
        fn settle(me: Cell) -> Cell { return Cell(me.sum + 3 * arrival(0).sum + 5 * arrival(1).sum + u32(won(0))); }";
    let model = Scenario::from_wgsl("far.wgsl", text).unwrap().with_seed(1);
    for (width, height) in [(16_384, 4), (16_384, 5), (5, 16_384)] {
        let manner = Manner { band_rows: Some(height / 2), threads: 2, devices: 1, portable: false, batches: vec![3] };
        assert_backends_agree(&model.clone().with_size(Size::new(width, height).unwrap()), &manner);
    }
}

#[test]
fn more_ticks_in_one_call_than_fit_one_submission_change_nothing() {
    let manner = Manner { band_rows: None, threads: 1, devices: 1, portable: false, batches: vec![1500] };
    assert_backends_agree(&scenario("competition", 9, 8, "density=0.5"), &manner);
}

#[test]
#[ignore = "slow, so `scripts/test full` runs it"]
fn the_widest_and_tallest_worlds_agree() {
    let manner = Manner { band_rows: None, threads: 2, devices: 1, portable: true, batches: vec![3] };
    assert_backends_agree(&scenario("competition", 140_001, 3, "density=0.01 energy=40"), &manner);
    assert_backends_agree(&scenario("competition", 3, 70_001, "density=0.01 energy=40"), &manner);
}

#[test]
#[ignore = "slow, so `scripts/test full` runs it"]
fn a_world_of_sixteen_bands_matches_the_reference() {
    let report =
        Folder::new().json("verify --size 2048 --seed 1 --ticks 3 --portable --set energy=60 --set density=0.03");
    assert_eq!(report["matches"], true);
    assert!(report["bands"].as_u64().unwrap() >= 16);
    assert!(report["statistics"]["fights"].as_u64().unwrap() > 10_000);
}

#[test]
fn a_tile_full_of_twins_in_which_every_rule_mutates_agrees() {
    let manner = Manner { band_rows: Some(40), threads: 1, devices: 1, portable: false, batches: vec![6] };
    let settings = "mutation=1 density=0.4 energy=60000 threshold_min=1 threshold_max=1 victory=conquest";
    assert_backends_agree(&scenario("competition", 70, 70, settings), &manner);
}
