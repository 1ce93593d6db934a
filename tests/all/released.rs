//! Files that a release wrote still open whole, and can be carried on.

use cellarium::{Backend, Simulation};

use crate::support::{BACKENDS, Folder, Outcome, data};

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
fn a_world_that_stood_for_the_plane_moves_there() {
    let folder = with_copies(&["v2-plane.cells", "v2-plane.png", "v2-plane.toml", "v2-plane.csv", "v2-far.cells"]);
    let fresh = folder.digest("run life --set pattern=r-pentomino --until 1103");
    let resumed = "life --set pattern=r-pentomino --save v2-plane.cells --stats v2-plane.csv --every 50 --resume";
    for source in ["v2-plane.cells", "v2-plane.png", "v2-plane.toml", resumed] {
        assert_eq!(folder.digest(&format!("run {source} --until 1103")), fresh, "{source}");
    }
    let rows = folder.rows("v2-plane.csv");
    assert_eq!((rows.len(), &*rows[1]["density"], &*rows[23]["population"]), (24, "0.001479", "116"));
    folder.write("far.rle", "#CXRLE Pos=5000,5000\nx = 3, y = 3\nbo$2bo$3o!");
    let far = folder.json("run far.rle --until 80 --save v2-far.cells --resume");
    assert_eq!(far["corner"], serde_json::json!([19, 19]), "it began in the middle");
    let requeued = folder.json("run far.rle --until 120 --save v2-far.cells --resume");
    assert_eq!(requeued["corner"], serde_json::json!([29, 29]));

    folder.write("middle.rle", "x = 3, y = 3\nbo$2bo$3o!");
    folder.run("run middle.rle --until 8 --save new.cells").succeeded();
    folder.run("run far.rle --until 80 --save new.cells --resume").failed_with(2, &["another scenario"]);
}

#[test]
fn edits_move_to_the_plane_with_their_world_unless_they_may_have_reached_an_edge() {
    let folder = with_copies(&["v2-plane-edited.png", "v2-plane-edited.cells", "v2-plane-edge.png"]);
    let later = folder.json("run v2-plane-edited.cells --ticks 3000 --png again.png");
    assert_eq!(later["edges"], "plane");
    assert_eq!(folder.digest("run v2-plane-edited.png --ticks 3000"), later["digest"]);
    assert_eq!(folder.digest("run again.png --ticks 0"), later["digest"]);
    assert!(folder.run("run v2-plane-edge.png --ticks 0").succeeded().stderr.contains("stays a torus"));
}

#[test]
fn a_world_that_has_passed_its_horizon_stays_a_torus_and_says_so_each_time() {
    let folder = with_copies(&["v2-outgrown.cells"]);
    for (end, words) in [(500, "208x208 torus"), (1103, "Population 142, digest 70efc3a3087a3aeb")] {
        let job = format!("run life --set pattern=r-pentomino --until {end} --save v2-outgrown.cells --resume");
        let said = folder.run(&job).succeeded().stderr;
        assert!(said.contains("warning: this world stays a torus") && said.contains(words), "{said}");
    }
    folder.write("sweep.toml", "source = 'v2-outgrown.cells'\nticks = 1");
    assert!(folder.run("sweep sweep.toml --out sweep").succeeded().stderr.contains("stays a torus"));
}

#[test]
fn half_a_version_2_sweep_of_patterns_is_finished_with_the_same_bytes() {
    let folder = with_copies(&["v2-plane-sweep.toml", "v2-plane-sweep/sweep.json", "v2-plane-sweep/runs/0/0.txt"]);
    let report = folder.json("sweep v2-plane-sweep.toml --out v2-plane-sweep");
    assert_eq!([&report["done_before"], &report["done_now"]], [1, 1]);
    let expected = std::fs::read(data("released/v2-plane-sweep-results.csv")).unwrap();
    assert_eq!(folder.read("v2-plane-sweep/results.csv"), expected);
}

#[test]
fn a_version_2_sweep_of_a_snapshot_goes_on_unless_that_would_mix_a_torus_with_the_plane() {
    for (name, outcome) in [("v2-outgrown", "stays a torus"), ("v2-plane", "cells may have reached")] {
        let files = [".cells", "-forks.toml", "-forks/sweep.json"].map(|ending| format!("{name}{ending}"));
        let said = with_copies(&files.each_ref().map(String::as_str))
            .run(&format!("sweep {name}-forks.toml --out {name}-forks"));
        assert!(
            said.stderr.contains(outcome) && (said.status == Some(0)) == (name == "v2-outgrown"),
            "{}",
            said.stderr
        );
    }
}

#[test]
fn a_version_3_snapshot_of_the_plane_opens_whole() {
    let folder = with_copies(&["v3-plane.cells"]);
    assert_eq!(folder.digest("run v3-plane.cells --until 1103"), "cf257e7aae0f40c4");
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
fn a_released_table_is_carried_on_as_it_began_and_a_new_one_counts_all_ticks() {
    let (folder, run) = (with_copies(&["v1-run.csv", "v1-run.cells"]), "run --size 10 --seed 3 --until 50");
    let said = folder.run(&format!("{run} --stats v1-run.csv --save v1-run.cells --resume")).succeeded().stderr;
    folder.run(&format!("{run} --stats each.csv --every 1")).succeeded();
    assert!(said.contains("at tick 25") && said.contains("last tick only") && !said.contains("warning"), "{said}");
    let counts = |name| folder.rows(name).into_iter().map(|row| [row["tick"].clone(), row["births"].clone()]);
    assert!(counts("v1-run.csv").eq(counts("each.csv").step_by(10)));

    let folder = with_copies(&["v2-foragers.csv", "v2-foragers.cells"]);
    let run = "run foragers --size 50 --seed 1 --save v2-foragers.cells --resume";
    for flags in ["--until 75 --stats v2-foragers.csv", "--until 77", "--until 120 --stats v2-foragers.csv"] {
        folder.run(&format!("{run} {flags}")).succeeded();
    }
    assert_eq!(folder.read("v2-foragers.csv"), std::fs::read(data("released/v2-foragers-whole.csv")).unwrap());
    folder.run(&format!("{run} --until 150 --stats new.csv")).succeeded();
    crate::counts::assert_adds_up(&folder, "new.csv");
    folder.run(&format!("{run} --until 180 --stats v2-foragers.csv")).succeeded();
    crate::counts::assert_adds_up(&folder, "v2-foragers.csv");
    assert!(folder.path("v2-foragers.csv.previous").exists());
}

#[test]
fn released_foragers_keep_their_rule_for_the_limit() {
    let folder = with_copies(&["v2-foragers.png"]);
    assert_eq!(folder.digest("run v2-foragers.png --until 120 --png later.png"), "34f9fe1cb9dbb2f3");
    let run = "run foragers --size 50 --seed 1 --until 120";
    for same in ["run later.png --ticks 0", &format!("{run} --set overshoot=on")] {
        assert_eq!(folder.digest(same), "34f9fe1cb9dbb2f3");
    }
    assert_ne!(folder.digest(run), "34f9fe1cb9dbb2f3");
}

#[test]
fn version_2_jobs_keep_their_reading_of_a_smoothed_terrain_and_lose_its_folder() {
    let sweep = ["v2-soft-sweep.toml", "v2-soft-sweep/sweep.json", "v2-soft-sweep/runs/0/0.txt"];
    let folder = with_copies(&[&["v2-soft.cells"][..], &sweep].concat());
    std::fs::create_dir(folder.path("private")).unwrap();
    std::fs::copy(data("terrain/island-soft.png"), folder.path("private/island-soft.png")).unwrap();
    let run = "run --size 12x8 --seed 1 --set terrain=private/island-soft.png --set zone12.death=1 --set density=1";
    for end in [9, 20] {
        folder.run(&format!("{run} --until {end} --save v2-soft.cells --resume")).succeeded();
    }
    assert_eq!(folder.digest("run v2-soft.cells --ticks 0"), "c70a6d6528c0c57e");
    assert!(!String::from_utf8_lossy(&folder.read("v2-soft.cells")).contains("private"));

    assert_eq!(folder.json("sweep v2-soft-sweep.toml --out v2-soft-sweep")["done_before"], 1);
    let released = std::fs::read_to_string(data("released/v2-soft-sweep-results.csv")).unwrap();
    assert_eq!(folder.text("v2-soft-sweep/results.csv"), released.replace("private/", ""));
    assert!(folder.text("v2-soft-sweep/runs/0/1.champion.json").contains("The consensus of"));
}

#[test]
fn a_version_1_picture_of_factions_on_a_map_is_rebuilt_to_the_same_pixels() {
    let folder = with_copies(&["v1-factions.png", "v1-map.png"]);
    assert_eq!(folder.digest("run v1-factions.png --ticks 0 --frame-size 48x32 --png again.png"), "36888b69bca070ee");
    assert!(folder.picture("again.png") == folder.picture("v1-factions.png"));
}

#[test]
fn version_1_files_keep_their_rule_for_water_and_find_the_map_beside_them() {
    let folder = with_copies(&["v1-on-tinted.cells"]);
    let picture = data("released/v1-on-tinted.png");
    let said = Outcome::of(folder.command("run --ticks 0 --json --png again.png").arg(picture)).succeeded().stdout;
    assert!(
        said.contains("ccc77943399bde37") && folder.digest("run again.png --ticks 0") == "ccc77943399bde37",
        "{said}"
    );
    assert_eq!(folder.digest("run v1-on-tinted.cells --ticks 6 --png later.png"), "21a0875255f10d24");

    std::fs::copy(data("released/v1-tinted.png"), folder.path("v1-tinted.png")).unwrap();
    assert_eq!(folder.digest("run later.png --ticks 0"), "21a0875255f10d24");
    let world = "run factions --size 24x16 --seed 2 --set founders=4 --set map=./v1-tinted.png --until 15";
    assert_eq!(folder.digest(&format!("{world} --save v1-on-tinted.cells --resume")), "21a0875255f10d24");
    assert_ne!(folder.digest(world), "21a0875255f10d24");
}

#[test]
fn a_version_1_sweep_keeps_its_rule_for_water_and_still_knows_its_genomes() {
    let folder = with_copies(&[
        "v1-tinted.png",
        "v1-map-sweep.toml",
        "v1-map-sweep/sweep.json",
        "v1-map-sweep/runs/0/0.txt",
        "v1-genome.json",
        "v1-genome-sweep.toml",
        "v1-genome-sweep/sweep.json",
        "v1-genome-sweep/runs/0/0.txt",
    ]);
    for out in ["v1-map-sweep", "new"] {
        folder.run(&format!("sweep ./v1-map-sweep.toml --out {out}")).succeeded();
        let is_as_released = folder.read(&format!("{out}/results.csv"))
            == std::fs::read(data("released/v1-map-sweep-results.csv")).unwrap();
        assert_eq!(is_as_released, out != "new");
    }
    let sweep = "sweep v1-genome-sweep.toml --out v1-genome-sweep";
    assert_eq!(folder.json(sweep)["done_before"], 1);
    folder.run("run --size 8 --seed 1 --ticks 0 --champion v1-genome.json").succeeded();
    folder.run(sweep).failed_with(2, &["different sweep"]);
}

#[test]
fn a_version_1_fork_is_resumed_by_the_command_that_made_it() {
    let folder = with_copies(&["v1-run.cells", "v1-fork.cells"]);
    let flags = "--set victory=costly --save v1-fork.cells --resume";
    folder.run(&format!("run --size 10 --seed 3 {flags}")).failed_with(2, &["another history"]);
    for end in [40, 50] {
        let straight = folder.digest(&format!("run v1-run.cells --set victory=costly --until {end}"));
        assert_eq!(folder.digest(&format!("run v1-run.cells --until {end} {flags}")), straight);
    }
}

#[test]
fn version_2_files_open_whole_with_their_terrain_events_and_species() {
    let folder = with_copies(&["v2.cells", "v2.png", "v2.toml", "v2-terrain.npy"]);
    // The scenario was written by a person, who follows the changelog's step for `threshold:N`.
    let upgraded = [3, 5, 9].into_iter().fold(folder.text("v2.toml"), |text, threshold| {
        let range = format!("--set threshold_min={threshold} --set threshold_max={threshold}");
        let flags = format!("--size 3 --seed 0 --ticks 0 --set density=1 {range} --champion {threshold}.json");
        folder.run(&format!("run {flags}")).succeeded();
        text.replace(&format!("threshold:{threshold}"), &format!("{threshold}.json"))
    });
    folder.write("v2.toml", upgraded);
    for (file, backend) in ["v2.cells", "v2.png", "v2.toml"].into_iter().flat_map(|file| BACKENDS.map(|it| (file, it)))
    {
        let mut world = Simulation::open(folder.path(file), &backend.into()).unwrap();
        world.advance(30 - world.tick()).unwrap();
        assert_eq!(world.digest().unwrap().to_string(), "c88ceaaed8382a43", "{file}");
        let expected = [("quick", 47), ("patient", 0), ("visitor", 25)].map(|(name, cells)| (name.to_owned(), cells));
        assert_eq!(cellarium::competition::species(&mut world).unwrap(), expected);
    }
}

#[test]
fn a_version_2_snapshot_carries_on_its_tree_and_its_sweep() {
    let sweep = ["v2-sweep.toml", "v2-sweep/sweep.json", "v2-sweep/runs/0/0.txt", "v2-sweep/runs/0/0.species.csv"];
    let folder = with_copies(&[&["v2.cells", "v2.toml", "v2-terrain.npy"][..], &sweep].concat());
    let fixture = |name| std::fs::read(data("released").join(name)).unwrap();
    assert_eq!(folder.json("sweep v2-sweep.toml --out v2-sweep")["done_before"], 1);
    assert_eq!(folder.read("v2-sweep/species.csv"), fixture("v2-sweep-species.csv"));
    let tree = "--phylogeny-every 5 --phylogeny-sample 10 --phylogeny t.nwk --muller m.svg --descent d.csv";
    folder.run(&format!("run v2.toml --until 30 --save v2.cells --resume {tree}")).succeeded();
    assert_eq!(folder.text("t.nwk").replace(")n", ")").as_bytes(), fixture("v2-tree.nwk"));
}

#[test]
fn a_version_2_picture_replays_its_edits() {
    for backend in BACKENDS {
        let mut world = Simulation::open(data("released/v2-edited.png"), &backend.into()).unwrap();
        assert_eq!((world.tick(), world.digest().unwrap().to_string()), (10, "1a9c0b405ffa47cf".to_owned()));
        assert!(cellarium::competition::species(&mut world).unwrap().contains(&("Coral".to_owned(), 21)));
    }
}

#[test]
fn version_3_pictures_replay_settings_written_cells_and_imports() {
    for backend in BACKENDS {
        let open = |name| Simulation::open(data("released").join(name), &backend.into()).unwrap();
        let (mut edited, mut imported) = (open("v3-edited.png"), open("v3-imported.png"));
        assert_eq!((edited.tick(), edited.seed().to_string()), (10, "9".to_owned()));
        assert_eq!(edited.digest().unwrap().to_string(), "15482a802088021e");
        assert!(cellarium::competition::species(&mut edited).unwrap().contains(&("threshold:6".to_owned(), 3)));
        assert_eq!((imported.tick(), imported.digest().unwrap().to_string()), (6, "fd2ec0941f19c0ad".to_owned()));
    }
}

#[test]
fn a_version_3_table_and_sweep_are_carried_on_as_if_never_stopped() {
    let sweep = ["v3-sweep.toml", "v3-sweep/sweep.json", "v3-sweep/runs/0/0.txt"];
    let folder = with_copies(&[&["v3-run.cells", "v3-run.csv"][..], &sweep].concat());
    let run = "run --size 10 --seed 3 --until 50 --every 10";
    let said = folder.run(&format!("{run} --stats v3-run.csv --save v3-run.cells --resume")).succeeded().stderr;
    folder.run(&format!("{run} --stats whole.csv")).succeeded();
    assert!(said.contains("at tick 25"), "{said}");
    assert_eq!(folder.text("v3-run.csv"), folder.text("whole.csv"));

    assert_eq!(folder.json("sweep v3-sweep.toml --out v3-sweep")["done_before"], 1);
    assert_eq!(folder.read("v3-sweep/results.csv"), std::fs::read(data("released/v3-sweep-results.csv")).unwrap());
}

#[test]
fn a_version_1_model_file_keeps_its_history_as_do_the_worlds_and_the_sweep_that_hold_it() {
    let sweep = ["v1-model.wgsl", "v3-model-sweep.toml", "v3-model-sweep/sweep.json", "v3-model-sweep/runs/0/0.txt"];
    let folder = with_copies(&[&["v3-model.cells", "v3-model.png"][..], &sweep].concat());
    let afresh = "v1-model.wgsl --size 12x10 --seed 5 --set shift=3 --event at=9,set={diffusion=0.5}";
    for source in [afresh, "v3-model.cells", "v3-model.png"] {
        assert_eq!(folder.digest(&format!("run {source} --until 20")), "ace868c878763fd1", "{source}");
    }
    assert_eq!(folder.json("sweep v3-model-sweep.toml --out v3-model-sweep")["done_before"], 1);
    let expected = std::fs::read(data("released/v3-model-sweep-results.csv")).unwrap();
    assert_eq!(folder.read("v3-model-sweep/results.csv"), expected);
}

#[test]
fn a_version_1_individual_opens_whole_as_do_the_worlds_that_hold_it_with_their_tree_and_species() {
    let folder = with_copies(&["v1-breeding.wgsl", "v1-individual.json", "v3-breeding.cells", "v3-breeding.png"]);
    assert_eq!(folder.digest("run v1-individual.json --size 12x10 --seed 1 --ticks 10"), "15e2997d2bac9c27");
    let afresh = "v1-breeding.wgsl --size 12x10 --seed 5 --event at=4,release='v1-individual.json',density=0.2 \
        --event at=12,kill=0.3";
    let resumed = format!(
        "{afresh} --save v3-breeding.cells --resume --every 4 --phylogeny t.csv --phylogeny-genomes \
        --phylogeny-sample 6 --species k.csv"
    );
    for source in [afresh, "v3-breeding.png", &resumed] {
        assert_eq!(folder.digest(&format!("run {source} --until 20")), "405d58cc66a60c93", "{source}");
    }
    assert_eq!(folder.read("t.csv"), std::fs::read(data("released/v3-breeding-tree.csv")).unwrap());
    assert!(folder.text("k.csv").ends_with("20,v1-individual,24\n"));
}

#[test]
fn a_version_3_snapshot_keeps_its_conversions_and_the_families_of_its_muller_plot() {
    let folder = with_copies(&["v3-converted.cells"]);
    let report = folder.json("run v3-converted.cells --until 40 --muller m.svg --species s.csv --png p.png");
    assert_eq!([&report["digest"], &folder.digest("run p.png --ticks 0").into()], ["8136803025b64c79"; 2]);
    assert!(folder.text("s.csv").ends_with("40,threshold:6,59\n"));
    assert_eq!(folder.text("m.svg").matches("<polygon").count(), 12);
}

#[test]
fn a_version_3_picture_replays_a_change_of_its_rules() {
    assert_eq!(with_copies(&["v3-rewritten.png"]).digest("run v3-rewritten.png --until 30"), "b85f830f169606b4");
}
