//! Sweeps: whole, in shards, killed, and under MPI.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{Folder, Outcome, wait_until};

const SWEEP: &str = "size = 24\nseed = 5\nticks = 250\nevery = 100\nreplicates = 4\n[vary]\nvictory = ['standard', 'Costly', 'conquest']\nmutation = [1e-3, 0.1]\n";

/// A folder with the sweep file, and its results from one plain command.
fn swept(sweep: &str) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("s.toml", sweep);
    folder.run("sweep s.toml --out whole").succeeded();
    let results = folder.text("whole/results.csv");
    (folder, results)
}

fn under_mpirun(folder: &Folder, arguments: &str) -> Outcome {
    let mut mpirun = Command::new("mpirun");
    mpirun.args("-n 3 --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo".split(' '));
    mpirun.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1").current_dir(folder.path(""));
    Outcome::of(mpirun.arg(env!("CARGO_BIN_EXE_cellarium")).args(arguments.split(' ')))
}

#[test]
fn results_are_in_a_fixed_order_and_any_row_can_be_replayed() {
    let (folder, results) = swept(SWEEP);
    assert!(results.starts_with("run,seed,victory,mutation,tick,population,births,"));
    let rows: Vec<Vec<&str>> = results.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert!(
        rows.iter()
            .map(|row| (row[0].parse().unwrap(), row[4]))
            .eq((0..24).flat_map(|run| ["0", "100", "200", "250"].map(|tick| (run, tick))))
    );
    let seeds: BTreeSet<u64> = rows.iter().map(|row| row[1].parse().unwrap()).collect();
    assert!(seeds.len() == 24 && seeds.last() < Some(&(1 << 53)));

    let row = &rows[4 * 9 + 3];
    assert_eq!(row[2..4], ["costly", "0.001"]);
    let digest = folder.digest(&format!(
        "run --size 24 --seed {} --set victory={} --set mutation={} --ticks 250 --stats one.csv",
        row[1], row[2], row[3]
    ));
    assert_eq!(folder.text("one.csv").lines().last().unwrap(), row[4..].join(","));
    let manifest: serde_json::Value = serde_json::from_str(&folder.text("whole/manifest.json")).unwrap();
    let entry = &manifest["runs"][9];
    assert!(entry["digest"] == digest && entry["device"].is_string() && entry["version"] == env!("CARGO_PKG_VERSION"));
    folder.write("nine.toml", entry["scenario"].as_str().unwrap());
    assert_eq!(folder.digest("run nine.toml --ticks 250"), digest);
    assert!(folder.text("whole/results.svg").contains("victory = costly, mutation = 0.001"));
}

#[test]
fn shards_backends_and_threads_give_the_same_bytes() {
    let (folder, whole) = swept(SWEEP);
    let mut shards = [(0, "--backend gpu"), (3, "--threads 3")]
        .map(|(shard, flags)| folder.spawn(&format!("sweep s.toml --out parts --shard {shard}/5 {flags}")));
    assert!(
        shards.iter_mut().all(|shard| shard.0.wait().unwrap().success()) && !folder.path("parts/results.csv").exists()
    );
    let report = folder.json("sweep s.toml --out parts --backend reference");
    assert!(report["done_before"] == 10 && report["done_now"] == 14);
    assert_eq!(
        (folder.text("parts/results.csv"), folder.text("parts/results.svg")),
        (whole, folder.text("whole/results.svg"))
    );
}

#[test]
fn a_killed_sweep_carries_on_to_the_same_bytes() {
    let (folder, whole) = swept(&SWEEP.replace("replicates = 4", "replicates = 15"));
    let is_done = |run: &u64| folder.path(&format!("cut/runs/0/{run}.txt")).exists();
    for run in [3, 20] {
        let mut sweep = folder.spawn("sweep s.toml --out cut --backend reference --threads 1");
        wait_until("some runs", || is_done(&run));
        sweep.0.kill().unwrap();
        assert!(!sweep.0.wait().unwrap().success() && !folder.path("cut/results.csv").exists(), "it finished first");
    }
    let done = (0..90).filter(is_done).count();
    let report = folder.json("sweep s.toml --out cut");
    assert!((20..90).contains(&done) && report["done_before"] == done && report["done_now"] == 90 - done, "{report}");
    assert_eq!(folder.text("cut/results.csv"), whole);
}

#[cfg(feature = "mpi")]
#[test]
fn mpi_ranks_give_the_same_bytes_and_all_leave_after_a_refusal() {
    let (folder, whole) = swept(SWEEP);
    folder.run("sweep s.toml --out ranks --shard 1/4").succeeded();
    let said = under_mpirun(&folder, "sweep s.toml --out ranks").succeeded().stderr;
    assert!(said.contains("2 MPI ranks") && said.contains("18 were done now and 6 before"), "{said}");
    assert_eq!(folder.text("ranks/results.csv"), whole);
    folder.write("s.toml", SWEEP.replace("seed = 5", "seed = 6"));
    under_mpirun(&folder, "sweep s.toml --out ranks").failed_with(2, &["different sweep"]);
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_so_under_mpirun() {
    let folder = Folder::new();
    folder.write("s.toml", SWEEP);
    under_mpirun(&folder, "sweep s.toml --out ranks").failed_with(2, &["built without MPI", "--features mpi"]);
    assert_eq!(folder.names(), ["s.toml"]);
}

#[test]
fn a_failed_run_does_not_lose_the_others() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "model = 'factions'\nsize = 30\nticks = 5\nevery = 5\n[vary]\nland = [0.5, 0, 1]\nmutation = [[-0.1, 0.1]]",
    );
    folder.run("sweep s.toml --out out").failed_with(1, &["run 1 failed", "no land"]);
    let results = folder.text("out/results.csv");
    assert_eq!(results.lines().skip(1).map(|row| &row[..1]).collect::<Vec<_>>(), ["0", "0", "2", "2"]);
    assert!(results.contains(",0.5,\"'-0.1,0.1\",5,"), "text stays text: {results}");
}

#[test]
fn a_folder_from_a_different_sweep_is_refused_and_left_alone() {
    let (folder, whole) = swept(SWEEP);
    for (from, to) in [("seed = 5", "seed = 6"), ("250", "251"), ("0.1]", "0.2]"), ("replicates = 4", "replicates = 5")]
    {
        folder.write("s.toml", SWEEP.replace(from, to));
        folder.run("sweep s.toml --out whole").failed_with(2, &["different sweep"]);
    }
    std::fs::remove_file(folder.path("whole/sweep.json")).unwrap();
    folder.run("sweep s.toml --out whole").failed_with(2, &["already has results.csv"]);
    assert_eq!(folder.text("whole/results.csv"), whole);
}

#[test]
fn a_bad_sweep_file_is_refused_before_any_run() {
    for (from, to, words) in [
        ("'conquest'", "'conquer'", "line 7: victory must be"),
        ("mutation =", "mutaton =", "did you mean `mutation`"),
        ("[1e-3, 0.1]", "0.1", "line 8: mutation takes a list"),
        ("[1e-3, 0.1]", "[0.1, 1e-1]", "twice"),
        (
            "mutation = [1e-3, 0.1]",
            "threshold_min = [2, 20]",
            "with victory = standard, threshold_min = 20: threshold_min (20)",
        ),
        ("mutation = [1e-3, 0.1]", "genomes = ['missing.json']", "missing.json"),
        ("mutation = [1e-3, 0.1]", "size = [10, 200000]", "of memory"),
        ("ticks = 250", "", "needs a line such as `ticks"),
        ("replicates = 4", "replicates = 0", "line 5: replicates must be"),
        ("replicates = 4", "replicates = 9000000", "may have up to"),
        ("replicates", "replicate", "did you mean `replicates`"),
    ] {
        let folder = Folder::new();
        folder.write("s.toml", SWEEP.replace(from, to));
        folder.run("sweep s.toml --out out").failed_with(2, &[words]);
        assert_eq!(folder.names(), ["s.toml"]);
    }
    Folder::new().run("sweep s.toml --out out --shard 3/3").failed_with(2, &["I from 0"]);
}

#[test]
fn every_model_can_be_swept_over_sizes() {
    for name in crate::support::model_names() {
        let (_, results) = swept(&format!("model = '{name}'\nticks = 4\nevery = 4\n[vary]\nsize = [20, '30x21']"));
        assert!(
            results.starts_with("run,seed,size,tick,population")
                && results.lines().count() == 5
                && results.contains(",30x21,4,"),
            "{results}"
        );
    }
}
