//! Snapshots, and pictures that replay.

use cellarium::{Backend, Simulation};

use crate::support::{Folder, banded, model_names, scenario};

#[test]
fn a_world_saved_on_one_backend_goes_on_unchanged_on_another() {
    let path = &Folder::new();
    for name in model_names() {
        let scenario = scenario(&name, 150, 131, "");
        let mut straight = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
        let mut relayed = Simulation::new(&scenario, &Backend::Reference.into()).unwrap();
        for options in
            [banded(Backend::Gpu, 50), banded(Backend::Cpu, 9), Backend::Reference.into(), Backend::Gpu.into()]
        {
            relayed.save(path.path("w.cells")).unwrap();
            relayed = Simulation::open(path.path("w.cells"), &options).unwrap();
            assert_eq!(relayed.statistics().unwrap(), straight.statistics().unwrap());
            relayed.advance(6).and_then(|()| straight.advance(6)).unwrap();
            assert_eq!(
                (relayed.tick(), relayed.digest().unwrap()),
                (straight.tick(), straight.digest().unwrap()),
                "{relayed:?}"
            );
        }
    }
}

#[test]
fn a_snapshot_holds_rulesets_for_living_cells_only() {
    let folder = Folder::new();
    let population = folder.json("run --size 256 --ticks 0 --seed 1 --set density=0.002 --save w.cells")["population"]
        .as_u64()
        .unwrap();
    assert!((folder.read("w.cells").len() as u64) < 2000 + 540 * population);
}

#[test]
fn set_on_a_snapshot_forks_the_run_but_cannot_change_its_start() {
    let folder = Folder::new();
    folder.run("run --size 40 --seed 1 --ticks 20 --save w.cells").succeeded();
    let mut expected = Simulation::new(&scenario("competition", 40, 40, ""), &Backend::Reference.into()).unwrap();
    expected.advance(20).and_then(|()| expected.set("victory", "costly")).and_then(|()| expected.advance(15)).unwrap();
    assert_eq!(
        folder.digest("run w.cells --set victory=costly --ticks 15 --png fork.png"),
        expected.digest().unwrap().to_string()
    );
    assert_eq!(folder.digest("run fork.png --ticks 0"), expected.digest().unwrap().to_string());
    for change in ["--size 50", "--seed 2", "--edges walls", "--set density=0.5"] {
        folder.run(&format!("run w.cells {change}")).failed_with(2, &["is fixed once a world has started"]);
    }
    folder.run("run w.cells --until 5").failed_with(2, &["already at tick 20"]);
}

#[test]
fn a_picture_rebuilds_its_world_even_after_a_resume() {
    let folder = Folder::new();
    folder.run("run --size 40x25 --set victory=conquest --ticks 20 --save w.cells").succeeded();
    let shown = folder.json("run w.cells --ticks 13 --png p.png");
    let rebuilt = folder.json("run p.png --ticks 0 --backend gpu");
    assert!(["digest", "seed", "tick", "parameters"].iter().all(|key| rebuilt[key] == shown[key]));
}
