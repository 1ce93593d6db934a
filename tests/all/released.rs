//! Files that a release wrote still open whole, and can be carried on.

use cellarium::{Backend, Simulation};

use crate::support::{BACKENDS, Folder, data};

/// A folder with copies of these fixtures.
fn with_copies(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        std::fs::copy(data("released").join(name), folder.path(name)).unwrap();
    }
    folder
}

#[test]
fn version_1_files_still_open_whole() {
    for (file, backend) in ["v1.cells", "v1.png", "v1.toml"].into_iter().flat_map(|file| BACKENDS.map(|it| (file, it)))
    {
        let mut world = Simulation::open(data("released").join(file), &backend.into()).unwrap();
        assert_eq!(world.tick(), if file == "v1.toml" { 0 } else { 12 });
        world.advance(40 - world.tick()).unwrap();
        assert_eq!(world.digest().unwrap().to_string(), "8e257bdebc45426b", "{file}");
    }
}

#[test]
fn version_1_files_of_the_other_models_and_of_genomes_still_open_whole() {
    for (file, digest) in [
        ("v1-life.cells", "c1ebec61bf205c9f"),
        ("v1-factions.cells", "440f0979a5db2bf4"),
        ("v1-foragers.cells", "5637d952824f24df"),
        ("v1-genomes.toml", "bdb9dafc03118848"),
    ] {
        let mut world = Simulation::open(data("released").join(file), &Backend::Cpu.into()).unwrap();
        world.advance(20).unwrap();
        assert_eq!(world.digest().unwrap().to_string(), digest, "{file}");
    }
}

#[test]
fn half_a_version_1_sweep_is_finished_with_the_same_bytes() {
    let folder =
        with_copies(&["v1-sweep.toml", "v1-sweep/sweep.json", "v1-sweep/runs/0/0.txt", "v1-sweep/runs/0/2.txt"]);
    let report = folder.json("sweep v1-sweep.toml --out v1-sweep");
    assert_eq!([&report["done_before"], &report["done_now"]], [2, 2]);
    assert_eq!(folder.read("v1-sweep/results.csv"), std::fs::read(data("released/v1-sweep-results.csv")).unwrap());
}

#[test]
fn a_version_1_table_is_carried_on_from_its_snapshot() {
    let (folder, run) = (with_copies(&["v1-run.csv", "v1-run.cells"]), "run --size 10 --seed 3 --until 50");
    let said = folder.run(&format!("{run} --stats v1-run.csv --save v1-run.cells --resume")).succeeded().stderr;
    folder.run(&format!("{run} --stats whole.csv")).succeeded();
    assert!(said.contains("at tick 25"), "{said}");
    assert_eq!(folder.text("v1-run.csv"), folder.text("whole.csv"));
}

#[test]
fn a_version_1_picture_of_factions_on_a_map_is_rebuilt_to_the_same_pixels() {
    let folder = with_copies(&["v1-factions.png", "v1-map.png"]);
    assert_eq!(folder.digest("run v1-factions.png --ticks 0 --frame-size 48x32 --png again.png"), "36888b69bca070ee");
    assert!(folder.picture("again.png") == folder.picture("v1-factions.png"));
}
