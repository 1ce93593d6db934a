//! Events, and other futures for a snapshot.

use cellarium::competition::{Cell, species};
use cellarium::{Backend, Scenario, Simulation};

use crate::support::{BACKENDS, Folder, assert_rate, every_engine, living, scenario};

const WORLD: &str = "size = '30x20'\nseed = 4\n[parameters]\nterrain = 'gradient,zones=2'\n\
    [[events]]\nat = 20\nset = { victory = 'costly', zone1.death = 0.1 }\n\
    [[events]]\nevery = 15\nkill = 0.5\nrect = [-3, 2, 20, 99]\n\
    [[events]]\nat = 30\nrelease = 'threshold:5'\nzone = 2\ndensity = 0.3\n\
    [[events]]\nat = 45\nset = { 'zone1.death' = 'unset', neutral = 'threshold:7' }\n";

fn with_world() -> Folder {
    let folder = Folder::new();
    folder.write("w.toml", WORLD);
    folder
}

#[test]
fn in_every_model_an_event_is_setting_the_value_on_its_tick() {
    for (model, name, value) in [
        ("competition", "victory", "conquest"),
        ("life", "rule", "B36/S23"),
        ("factions", "move_chance", "0.2"),
        ("booms", "regrowth", "300"),
    ] {
        let plain = scenario(model, 40, 33, "");
        let mut by_hand = Simulation::new(&plain, &Backend::Reference.into()).unwrap();
        by_hand.advance(7).and_then(|()| by_hand.set(name, value)).and_then(|()| by_hand.advance(14)).unwrap();
        let planned = plain.clone().with_event(&format!("at = 7, set = {{ {name} = '{value}' }}")).unwrap();
        for backend in BACKENDS {
            let mut world = Simulation::new(&planned, &backend.into()).unwrap();
            world.advance(7).unwrap();
            assert_eq!(world.scenario().parameter(name), plain.parameter(name), "a world at 7 does not hold it yet");
            world.advance(14).unwrap();
            assert_eq!(world.digest().unwrap(), by_hand.digest().unwrap(), "{world:?}");
        }
    }
}

#[test]
fn a_kill_strikes_its_rectangle_at_its_rate_and_counts_in_that_ticks_deaths() {
    let start = scenario("competition", 80, 80, "density=1 genomes=threshold:99");
    let start = start.with_event("at = 3, kill = 0.3, rect = [40, -10, 99, 60]").unwrap();
    for options in every_engine().into_iter().take(4) {
        let mut world = Simulation::new(&start, &options).unwrap();
        world.advance(4).unwrap();
        let deaths = world.statistics().unwrap().count("deaths").unwrap() as usize;
        assert_rate(deaths, 2000, 0.3);
        let struck = living(&mut world).iter().filter(|((x, y), _)| *x >= 40 && *y < 50).count();
        assert_eq!((struck, living(&mut world).len()), (2000 - deaths, 6400 - deaths));
    }
}

#[test]
fn the_population_changes_by_births_and_releases_less_deaths_whatever_meets_in_a_tick() {
    let mut start = scenario("competition", 24, 24, "density=0.6 death=0.05");
    for event in [
        "every = 2, release = 'threshold:2', energy = 3, density = 0.5, rect = [0, 0, 12, 12]",
        "every = 3, release = 'threshold:40', rect = [6, 6, 12, 12]",
        "every = 4, kill = 0.5",
        "every = 6, set = { terrain = 'maze,count=3' }",
        "at = 1, every = 6, set = { terrain = '' }",
    ] {
        start = start.with_event(event).unwrap();
    }
    for backend in BACKENDS {
        let mut world = Simulation::new(&start, &backend.into()).unwrap();
        for _ in 0..26 {
            let before = living(&mut world);
            world.advance(1).unwrap();
            let after = living(&mut world);
            let count = |name| world.statistics().unwrap().count(name).unwrap() as usize;
            let [births, deaths, released] = ["births", "deaths", "released"].map(count);
            assert_eq!(after.len(), before.len() + births + released - deaths);
            let oldest = before.iter().map(|(_, cell)| cell.founder()).max().unwrap().max(24 * 24);
            assert_eq!(released, after.iter().filter(|(_, it)| it.founder() > oldest && it.generation() == 0).count());
        }
    }
}

#[test]
fn a_run_that_is_resumed_on_or_between_its_events_writes_the_same_files() {
    let folder = with_world();
    let outputs = |name: &str| format!("--every 4 --stats {name}.csv --species {name}-s.csv --phylogeny {name}.nwk");
    let straight =
        folder.digest(&format!("run w.toml --set mutation=0.03 --until 70 {} --png w.png", outputs("whole")));
    for end in [15, 20, 21, 30, 31, 47, 70] {
        let flags = format!("--until {end} {} --save w.cells --resume", outputs("parts"));
        let said = folder.run(&format!("run w.toml --set mutation=0.03 {flags}")).succeeded().stderr;
        assert!(!said.contains("warning"), "{said}");
    }
    for ending in [".csv", "-s.csv", ".nwk"] {
        assert_eq!(folder.text(&format!("parts{ending}")), folder.text(&format!("whole{ending}")));
    }
    assert_eq!(["w.cells", "w.png"].map(|file| folder.digest(&format!("run {file} --ticks 0"))), [&*straight; 2]);

    let resume = "--until 80 --save w.cells --resume --set mutation=0.03";
    folder.run(&format!("run w.toml {resume} --set victory=costly")).failed_with(2, &["its victory is `standard`"]);
    folder.write("w.toml", WORLD.replace("kill = 0.5", "kill = 0.6"));
    folder.run(&format!("run w.toml {resume}")).failed_with(2, &["event number 2"]);
}

#[test]
fn a_fork_applies_its_settings_and_then_the_events_of_its_tick_but_no_earlier_ones() {
    let folder = with_world();
    let victory = |tick: u64| {
        folder.run(&format!("run w.toml --until {tick} --save {tick}.cells")).succeeded();
        folder.json(&format!("run {tick}.cells --set victory=conquest --ticks 9"))["parameters"]["victory"].clone()
    };
    assert_eq!([20, 21].map(victory), ["costly", "conquest"]);

    let fork = "run 20.cells --set victory=conquest --event at=33,kill=0.2";
    for end in [25, 50] {
        let resumed = folder.digest(&format!("{fork} --until {end} --save fork.cells --resume"));
        assert_eq!(resumed, folder.digest(&format!("{fork} --until {end}")));
    }
    assert_ne!(folder.digest(&format!("{fork} --until 50")), folder.digest("run 20.cells --until 50"));
    folder.run("run 21.cells --event at=20,kill=1").failed_with(2, &["too late"]);
}

#[test]
fn a_reseeded_snapshot_keeps_its_cells_and_has_another_future_in_every_model() {
    let folder = Folder::new();
    for model in ["competition", "life", "factions", "booms"] {
        let saved = folder.digest(&format!("run {model} --size 40 --seed 1 --ticks 9 --save {model}.cells"));
        let after = |flags: &str| folder.digest(&format!("run {model}.cells {flags}"));
        assert_eq!(after("--reseed 2 --ticks 0"), saved);
        assert_eq!(after("--reseed 1 --ticks 20"), after("--ticks 20"));
        let futures = BACKENDS.map(|backend| after(&format!("--reseed 2 --ticks 20 --backend {backend}")));
        assert!(futures[1] == futures[0] && futures[2] == futures[0]);
        assert_eq!(futures[0] == after("--ticks 20"), model == "life", "Life draws nothing after its start");
        after(&format!("--reseed 2 --until 15 --save {model}-2.cells --resume"));
        assert_eq!(after(&format!("--reseed 2 --until 29 --save {model}-2.cells --resume")), futures[0]);
    }
    folder.run("run booms.cells --reseed 3 --save booms-2.cells --resume").failed_with(2, &["its seed is `2`"]);
    folder.run("run booms.cells --seed 2").failed_with(2, &["--reseed"]);
    folder.run("run booms --reseed 2").failed_with(2, &["--seed"]);
}

#[test]
fn a_scenario_with_events_is_written_as_it_is_read() {
    let spelt = Scenario::from_toml(WORLD).unwrap().to_toml();
    assert_eq!(Scenario::from_toml(&spelt).unwrap().to_toml(), spelt);
    assert_eq!(spelt.matches("[[events]]").count(), 4);
}

#[test]
fn an_event_repeats_up_to_and_on_the_tick_of_its_until() {
    let digest = |events: &[&str]| {
        let plain = scenario("competition", 20, 20, "");
        let planned = events.iter().fold(plain, |it, event| it.with_event(event).unwrap());
        let mut world =
            Simulation::new(&Scenario::from_toml(&planned.to_toml()).unwrap(), &Backend::Cpu.into()).unwrap();
        world.advance(11).unwrap();
        (world.digest().unwrap(), world.advance(30).and_then(|()| world.digest()).unwrap())
    };
    let [short, exact, long, endless] = [", until = 9", ", until = 10", ", until = 13", ""]
        .map(|until| digest(&[&format!("at = 2, every = 4, kill = 0.3{until}")]));
    assert!(exact == long && exact.0 == endless.0 && exact.1 != endless.1 && short.0 != exact.0);
    assert_eq!(digest(&["at = 2, every = 4, until = 2, kill = 0.3"]), digest(&["at = 2, kill = 0.3"]));
}

#[test]
fn a_release_that_keeps_fields_converts_only_the_living_and_can_give_each_a_founder() {
    // No cell gains energy or divides, so the tick after the release changes nothing.
    let start = scenario("competition", 50, 40, "density=0.6 genomes=threshold:99 fertility=0");
    let release = "at = 9, release = 'threshold:200', density = 0.5, rect = [0, 5, 99, 30], founders = 'each'";
    for (keep, threshold) in [("'energy'", 200), ("['energy', 'rules']", 99)] {
        for options in every_engine() {
            let mut world =
                Simulation::new(&start.clone().with_event(&format!("{release}, keep = {keep}")).unwrap(), &options)
                    .unwrap();
            let whole = world.extent();
            let alive = world.array("energy", whole).unwrap().values;
            let cellarium::Values::U16(alive) = alive else { panic!() };
            let energies = alive.iter().zip(1..).map(|(it, site)| u16::from(*it != 0) * (1 + site % 50)).collect();
            world.write_array("energy", whole, &cellarium::Values::U16(energies)).unwrap();
            let before = living(&mut world);
            world.advance(10).unwrap();
            let after = living(&mut world);
            let states = |cells: &[(_, Cell)]| Vec::from_iter(cells.iter().map(|(at, cell)| (*at, cell.energy())));
            assert_eq!(states(&after), states(&before));
            let converted = Vec::from_iter(after.iter().filter(|(_, cell)| cell.founder() > 2000));
            assert!(converted.is_sorted_by(|a, b| a.1.founder() < b.1.founder()));
            assert!(converted.iter().all(|((_, y), it)| (5..35).contains(y) && it.rules()[0].threshold() == threshold));
            assert_rate(converted.len(), before.iter().filter(|((_, y), _)| (5..35).contains(y)).count(), 0.5);
            assert_eq!(species(&mut world).unwrap()[1], ("threshold:200".to_owned(), converted.len() as u64));
            assert_eq!(world.statistics().unwrap().count("founders"), Some(after.len() as u64));
        }
    }
}

#[test]
fn a_bad_event_is_refused_before_the_run_by_name_and_line() {
    let folder = Folder::new();
    for (model, keys, line, words) in [
        ("competition", "kill = 0.5", 3, "needs a tick"),
        ("competition", "at = 5", 3, "does nothing"),
        ("competition", "at = -1\nkill = 1", 4, "at must be a whole number"),
        ("competition", "every = 0\nkill = 1", 4, "every must be a whole number from 1"),
        ("competition", "at = 5\nkill = 1.5", 5, "kill must be a number from 0 to 1"),
        ("competition", "at = 5\nkil = 1", 5, "did you mean `kill`?"),
        ("competition", "at = 5\nkill = 1\nzone = 16", 6, "zone must be a whole number from 1 to 15"),
        ("competition", "at = 5\nkill = 1\nzone = 1\nrect = [1, 1, 2, 2]", 3, "either rect or zone"),
        ("competition", "at = 5\nkill = 1\nrect = [1, 1, 2]", 6, "[x, y, width, height]"),
        ("competition", "at = 5\nzone = 2\nset = { death = 1 }", 3, "zone goes with kill or release"),
        ("competition", "at = 5\nset = { density = 1 }", 5, "density is fixed"),
        ("competition", "at = 5\n[events.set]\nzone1.victory = 'x'", 6, "zone1.victory must be"),
        ("competition", "at = 5\ndeath = 1", 5, "`death` is a parameter"),
        ("competition", "at = 5\nrelease = 'none.json'", 5, "none.json"),
        ("competition", "at = 5\nuntil = 9\nkill = 1", 3, "it needs `every`"),
        ("competition", "every = 5\nuntil = 4\nkill = 1", 3, "before this event's first tick, 5"),
        ("competition", "at = 5\nkill = 1\nkeep = 'energy'", 3, "keep goes with release"),
        ("competition", "at = 5\nrelease = 'threshold:4'\nkeep = 'founder'", 3, "unknown field to keep `founder`"),
        ("competition", "at = 5\nrelease = 'threshold:4'\nkeep = 'energy'\nenergy = 2", 3, "cannot both"),
        ("competition", "at = 5\nrelease = 'threshold:4'\nfounders = 3", 6, "founders"),
        ("life", "at = 5\nkill = 1", 5, "unknown key of an event `kill`"),
        ("life", "at = 5\nset = { rule = 'B3/S23:T9,9' }", 3, "another size"),
        ("foragers", "at = 9000\nset = { child_physical = 31 }", 3, "at tick 9,000: child_physical (31)"),
    ] {
        folder.write("w.toml", format!("model = '{model}'\nsize = 20\n[[events]]\n{keys}"));
        folder.run("run w.toml --stats s.csv").failed_with(2, &[&format!("w.toml: line {line}: "), words]);
    }
    folder.write("w.toml", "[events]\nat = 5");
    folder.run("run w.toml").failed_with(2, &["line 1: ", "`[[events]]`"]);
    folder.write("w.toml", "[[events]]\nat = 5\nkill = 0\n".repeat(4097));
    folder.run("run w.toml").failed_with(2, &["line 12289: ", "4,096 events"]);
    folder.run("run --event at=5,release=a.json").failed_with(2, &["any text in quotes"]);
    assert_eq!(folder.names(), ["w.toml"]);
}

#[test]
fn values_that_events_bring_together_only_late_are_refused_before_the_run() {
    // A child may not have more health than the most. Each pair takes turns, and only a rare meeting breaks that.
    let safe =
        "--set child_physical=5 --event at=0,every=2,set={max_physical=30} --event at=1,every=2,set={max_physical=10}";
    let run = |more: &str, end: u64| {
        let folder = crate::support::Folder::new();
        let outcome = folder.run(&format!("run foragers {safe} {more} --until {end} --stats s.csv"));
        assert_eq!(folder.names().is_empty(), outcome.status == Some(2));
        outcome
    };
    let late = "--event at=500,set={child_physical=20}";
    run(late, 501).succeeded();
    run(late, 502).failed_with(2, &["at tick 501", "must not be above"]);
    let rare = "--event at=900000000,every=1000001,set={child_physical=20}";
    run(rare, 1 << 50).failed_with(2, &["at tick 900,000,001"]);
}
