//! A tournament's folder.

use crate::support::Folder;

const SHORT: &str = "tournament threshold:4 threshold:9 --size 16 --ticks 20 --seeds 3 --backend cpu";

#[test]
fn a_folder_keeps_its_seed_and_refuses_another_tournament() {
    let folder = Folder::new();
    let first = folder.json(&format!("{SHORT} --out out"));
    let seed = first["seed"].to_string();
    assert!(
        ["tournament.json", "tournament.svg"].iter().all(|name| folder.text(&format!("out/{name}")).contains(&seed))
    );
    assert_eq!(folder.json(&format!("{SHORT} --out out")), first);
    let table = folder.text("out/tournament.csv");
    for (other, words) in [
        (format!("{SHORT} --seed 1"), "its seed is"),
        (format!("{SHORT} --set death=0.1"), "its death is"),
        (SHORT.replace("20", "21"), "its --ticks is 20"),
        (format!("{SHORT} --stagger 0"), "its --stagger is 5"),
        (SHORT.replace(":9", ":8"), "other genomes"),
    ] {
        folder.run(&format!("{other} --out out")).failed_with(2, &["different tournament", words]);
    }
    std::fs::remove_file(folder.path("out/tournament.json")).unwrap();
    folder.run(&format!("{SHORT} --out out")).failed_with(2, &["already has tournament.csv"]);
    assert_eq!(folder.text("out/tournament.csv"), table);
}

#[test]
fn a_folder_from_before_games_were_staggered_is_finished_with_none() {
    let folder = Folder::new();
    let in_step = folder.json(&format!("{SHORT} --seed 1 --stagger 0 --out out"));
    let earlier = folder.text("out/tournament.json").replace("\"stagger\": 0,", "");
    folder.write("out/tournament.json", earlier.replace("\"format\": 2", "\"format\": 1"));
    std::fs::remove_file(folder.path("out/games.txt")).unwrap();
    assert_eq!(folder.json(&format!("{SHORT} --out out")), in_step);
    assert_ne!(folder.json(&format!("{SHORT} --seed 1 --out new"))["pairs"], in_step["pairs"]);
}

#[test]
fn no_zone_may_mutate_and_the_plot_tells_of_games_in_which_all_died() {
    let folder = Folder::new();
    folder
        .run(&format!("{SHORT} --set terrain=gradient --set zone1.mutation=0.1 --out a"))
        .failed_with(2, &["zone1.mutation"]);
    let dying = "tournament threshold:99 --size 16 --ticks 20 --seeds 30 --seed 1 --set death=0.15 --out out";
    let games = folder.json(dying)["pairs"][0]["games"].as_u64().unwrap();
    assert!((1..30).contains(&games) && folder.text("out/tournament.svg").contains(&format!(">{games} of 30 games<")));
}

#[cfg(unix)]
#[test]
fn a_stopped_tournament_carries_on_with_the_seed_that_it_drew() {
    let folder = Folder::new();
    for name in ["a", "b"] {
        folder.run(&format!("run --size 8 --ticks 9 --set density=1 --champion {name}.json")).succeeded();
    }
    let tournament = "tournament a.json b.json --size 24 --ticks 300 --seeds 50 --backend reference --threads 1 --out";
    let games = || std::fs::read_to_string(folder.path("out/games.txt")).unwrap_or_default().matches("]]").count();
    for (name, wanted) in [("TERM", 3), ("KILL", 55)] {
        let mut job = folder.spawn(&format!("{tournament} out"));
        crate::support::wait_until("some games", || games() >= wanted);
        job.signal(name);
        assert!(!job.0.wait().unwrap().success());
    }
    let done = games();
    let finished = folder.run(&format!("{tournament} out --json")).succeeded();
    assert!(finished.stderr.contains(&format!("Resuming with {done} games done")), "{}", finished.stderr);
    let seed = &serde_json::from_str::<serde_json::Value>(&finished.stdout).unwrap()["seed"];
    folder.run(&format!("{} straight --seed {seed}", tournament.replace("reference", "cpu"))).succeeded();
    assert_eq!(folder.text("out/tournament.csv"), folder.text("straight/tournament.csv"));
    assert_eq!(folder.path("out").read_dir().unwrap().count(), 5);
}
