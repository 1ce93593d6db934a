//! Costs, zones and the neutral control: known answers, and how their settings are read.

use cellarium::{Backend, Scenario, Simulation, Values};
use sha2::{Digest, Sha256};

use crate::support::{Folder, assert_rate, banded, data, every_engine, scenario};

/// Two independent implementations agree on these.
#[test]
fn every_scenario_with_costs_terrain_or_events_gives_its_known_answer() {
    let expected = std::fs::read_to_string(data("ecology/expected.tsv")).unwrap();
    assert_eq!(expected.lines().count(), 8);
    for row in expected.lines().skip(1) {
        let [file, ticks, answer @ ..] = &row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        for options in every_engine().into_iter().take(4).chain([banded(Backend::Gpu, 7)]) {
            let mut world = Simulation::open(data("ecology").join(file), &options).unwrap();
            world.advance(ticks.parse().unwrap()).unwrap();
            let counts = ["population", "total_energy"].map(|name| world.statistics().unwrap().count(name).unwrap());
            let hashes = ["energy", "rules"].map(|name| {
                let array = world.array(name, world.scenario().size().rect()).unwrap();
                let Values::U16(values) = array.values else { panic!("{name}") };
                Sha256::digest(bytemuck::cast_slice(&values))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
            });
            assert_eq!([counts.map(|count| count.to_string()), hashes].concat(), answer, "{file} with {options:?}");
        }
    }
}

#[test]
fn death_and_crowding_strike_at_their_rates() {
    let after = |settings: &str, column: &str| {
        let start = scenario("competition", 100, 100, &format!("density=1 genomes=threshold:50 {settings}"));
        let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
        world.advance(1).unwrap();
        world.statistics().unwrap().count(column).unwrap() as usize
    };
    assert_rate(after("death=0.2", "deaths"), 10_000, 0.2);
    assert_rate(after("fertility=0.8 crowding=0.25", "total_energy") - 10_000, 10_000, 0.6);
}

#[test]
fn what_a_zone_leaves_unset_follows_the_world_also_after_a_snapshot() {
    let folder = Folder::new();
    folder
        .run("run --size 30 --seed 1 --set terrain=gradient,zones=3 --set zone2.death=0 --ticks 9 --save w.cells")
        .succeeded();
    let population =
        |flags: &str| folder.json(&format!("run w.cells --ticks 1 {flags}"))["population"].as_u64().unwrap();
    assert!((1..population("") / 2).contains(&population("--set death=1")));
    assert_eq!(population("--set death=1 --set zone2.death=unset"), 0);
    assert_eq!(folder.json("run w.cells --ticks 0")["parameters"]["zone2.death"], 0.0);
}

#[test]
fn a_zones_settings_mean_the_same_however_they_are_written() {
    let expected = Scenario::new("competition").unwrap().with("zone2.death", 0.05).unwrap().to_toml();
    for text in [
        "[parameters.zone2]\ndeath = 0.05",
        "[parameters]\nzone2.death = 5e-2\nzone3.death = 'unset'",
        "[parameters]\n'Zone2.Death' = '1/20'",
        "parameters = { zone2 = { death = 0.05 } }",
        &expected,
    ] {
        assert_eq!(Scenario::from_toml(text).unwrap().to_toml(), expected, "{text}");
    }
}

#[test]
fn a_bad_zone_is_refused_by_name_and_line() {
    for (text, words) in [
        ("[parameters.zone16]\ndeath = 0.1", "line 2: `zone16.death` names no zone"),
        ("[parameters]\n\nzone0.death = 0.1", "line 3: `zone0.death` names no zone"),
        ("[parameters.zone1]\ndeath = 0\ndensity = 0.1", "line 3: `zone1.density` cannot be set"),
        ("[parameters.zone1]\ndeth = 0.1", "did you mean `death`?"),
        ("[parameters.zone1]\ndeath = 2", "line 2: zone1.death must be a number from 0 to 1"),
        ("[parameters]\n'zone1.death' = 0\n[parameters.zone1]\ndeath = 1", "`zone1.death` is given twice"),
        ("[zone1]\ndeath = 0.1", "line 2: `zone1.death` is a parameter"),
        ("model = 'life'\n[parameters.zone1]\nrule = 'Life'", "line 3: unknown parameter `zone1.rule`"),
    ] {
        let refusal = Scenario::from_toml(text).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    let said =
        Folder::new().run("run --size 9 --ticks 0 --set terrain=gradient --set zone9.death=1").succeeded().stderr;
    assert!(said.contains("warning: zone 9 is not on the terrain"), "{said}");
}

#[test]
fn under_a_neutral_control_the_cells_own_rules_change_nothing() {
    let energies = |settings: &str| {
        let start = scenario("competition", 30, 30, &format!("neutral=threshold:5 {settings}"));
        let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
        world.advance(80).unwrap();
        (world.array("energy", start.size().rect()).unwrap(), world.digest().unwrap())
    };
    let [one, other] = ["mutation=0.5", "threshold_min=90 threshold_max=99"].map(energies);
    assert!(one.0 == other.0 && one.1 != other.1);
}
