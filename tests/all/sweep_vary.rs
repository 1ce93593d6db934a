//! What a sweep can vary and start from, and what it refuses.

use crate::support::Folder;

const STORM: &str = "size = 16\nticks = 30\nevery = 30\n[[events]]\nname = 'storm'\nevery = 10\nkill = 0.5\n";

fn sweep(file: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", file);
    folder
}

#[test]
fn an_events_keys_and_the_seed_can_be_varied_and_each_row_replays() {
    let folder = sweep(&format!(
        "{STORM}[vary]\nseed = [7, 3]\n'storm.kill' = [0.1, 9e-1]\nstorm.every = [4, 25]\nstorm.set.death = [0.05]"
    ));
    folder.run("sweep s.toml --out out").succeeded();
    assert!(folder.text("out/results.csv").starts_with("run,seed,storm.kill,storm.every,storm.set.death,tick,"));
    let rows = folder.rows("out/results.csv");
    assert_eq!((rows.len(), &*rows[0]["seed"], &*rows[2]["seed"], &*rows[15]["storm.kill"]), (16, "7", "3", "0.9"));
    for row in rows.iter().filter(|row| row["tick"] == "30") {
        let event = format!("every={},kill={},set={{death=0.05}}", row["storm.every"], row["storm.kill"]);
        folder
            .run(&format!("run --size 16 --ticks 30 --every 30 --seed {} --event {event} --stats s.csv", row["seed"]))
            .succeeded();
        assert!(folder.rows("s.csv")[1].iter().all(|(column, figure)| row[column] == *figure), "{row:?}");
    }
}

#[test]
fn a_setting_that_would_label_rows_falsely_is_refused() {
    for (more, words) in [
        ("[[events]]\nat = 0\nset = { death = 0.2 }\n[vary]\ndeath = [0, 0.1]", "sets death before the first tick"),
        ("[vary]\nstrom.kill = [0.1]", "no event has the name `strom`"),
        ("[vary]\nstorm.kil = [0.1]", "did you mean `kill`"),
        ("[vary]\nstorm.density = [0.1]", "density goes with release"),
        ("[vary]\nseed = [1, 1]", "twice"),
    ] {
        sweep(&format!("{STORM}{more}")).run("sweep s.toml --out out").failed_with(2, &[words]);
    }
    let overridden = "model = 'life'\nticks = 1\n[vary]\nsize = [8, 9]\nrule = ['B3/S23:T20,20']";
    sweep(overridden).run("sweep s.toml --out out").failed_with(2, &["overrides the varied size"]);
    sweep("ticks = 1\nreplicates = 2\n[vary]\nseed = [1]")
        .run("sweep s.toml --out out")
        .failed_with(2, &["replicates"]);
}

#[test]
fn asking_for_more_replicates_says_how_to_get_them() {
    let folder = sweep("size = 8\nticks = 1\nreplicates = 2");
    folder.run("sweep s.toml --out out").succeeded();
    folder.write("s.toml", "size = 8\nticks = 1\nreplicates = 5");
    folder.run("sweep s.toml --out out").failed_with(2, &["`replicates = 2`", "another `seed`"]);
}

#[test]
fn a_link_can_be_the_source() {
    let shared = std::fs::read_to_string(crate::support::data("released/v1-link.txt")).unwrap();
    for (link, flag) in
        [("https://site.invalid/#source=colonies&size=20&until=12", "--seed"), (shared.trim(), "--reseed")]
    {
        let folder = sweep(&format!("source = '{link}'\nticks = 9\n[vary]\nseed = [5, 6]"));
        folder.run("sweep s.toml --out out").succeeded();
        let digest = folder.digest(&format!("run {link} {flag} 6 --ticks 9"));
        assert!(folder.text("out/runs/0/1.txt").contains(&digest));
        #[cfg(feature = "mpi")]
        {
            crate::sweeps::under_mpirun(&folder, "sweep s.toml --out ranks").succeeded();
            assert_eq!(folder.text("ranks/results.csv"), folder.text("out/results.csv"));
        }
    }
}
