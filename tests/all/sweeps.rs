//! Sweeps: whole, in shards, killed, and under MPI.

use std::collections::BTreeSet;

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

/// On loopback, and yet to be told what to start.
#[cfg(feature = "mpi")]
pub fn mpirun(folder: &Folder) -> std::process::Command {
    let mut mpirun = std::process::Command::new("mpirun");
    mpirun.args("--oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo".split(' '));
    mpirun.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1").current_dir(folder.path(""));
    mpirun
}

#[cfg(feature = "mpi")]
pub fn under_mpirun(folder: &Folder, arguments: &str) -> Outcome {
    let program = env!("CARGO_BIN_EXE_cellarium");
    Outcome::of(mpirun(folder).args(["-n", "3", program]).args(arguments.split(' ')))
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
        "run --size 24 --seed {} --set victory={} --set mutation={} --ticks 250 --every 100 --stats one.csv",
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

#[test]
fn copies_of_one_sweep_share_its_runs_however_they_were_started() {
    let (folder, whole) = swept(SWEEP);
    let launches = [
        "",
        "SLURM_PROCID=# SLURM_NTASKS=3 PMI_RANK=# PMI_SIZE=3",
        "SLURM_PROCID=# SLURM_NTASKS=3 PMIX_RANK=# PMIX_NAMESPACE=slurm",
    ];
    for (out, variables) in launches.iter().enumerate() {
        let copies = [0, 1, 2].map(|rank: u32| {
            let variables = variables.replace('#', &rank.to_string());
            let mut command = folder.command(&format!("sweep s.toml --out {out} --backend reference --json"));
            command.envs(variables.split(' ').filter_map(|variable| variable.split_once('=')));
            std::thread::spawn(move || Outcome::of(&mut command))
        });
        let reports =
            copies.map(|copy| serde_json::from_str::<serde_json::Value>(&copy.join().unwrap().succeeded().stdout));
        assert_eq!(reports.map(|report| report.unwrap()["done_now"].as_u64().unwrap()).iter().sum::<u64>(), 24);
        assert_eq!(folder.text(&format!("{out}/results.csv")), whole);
    }
}

#[test]
fn a_run_that_another_process_holds_is_waited_for_and_done_if_that_one_dies() {
    let (folder, whole) = swept(SWEEP);
    std::fs::remove_file(folder.path("whole/results.csv")).unwrap();
    let [held, free] = [5, 20].map(|run| folder.path(&format!("whole/runs/0/{run}.txt")));
    [&held, &free].iter().for_each(|path| std::fs::remove_file(path).unwrap());
    let lock = std::fs::File::create(folder.path("whole/runs/0/.5.txt.lock")).unwrap();
    lock.lock().unwrap();
    let mut sweep = folder.spawn("sweep s.toml --out whole --threads 1");
    wait_until("the run after it", || free.exists());
    assert!(!held.exists());
    drop(lock);
    assert!(sweep.0.wait().unwrap().success() && folder.text("whole/results.csv") == whole);
}

#[test]
fn inputs_are_read_once_before_any_run() {
    let folder = Folder::new();
    folder.run("run --size 8 --seed 1 --ticks 0 --champion g.json").succeeded();
    folder.write("s.toml", "size = 24\nticks = 250\nreplicates = 40\n[vary]\ngenomes = ['g.json']");
    folder.run("sweep s.toml --out whole").succeeded();
    let mut sweep = folder.spawn("sweep s.toml --out changed --backend reference --threads 1");
    wait_until("its start", || folder.path("changed/sweep.json").exists());
    folder.run("run --size 8 --seed 2 --ticks 0 --backend cpu --champion g.json").succeeded();
    assert!(sweep.0.wait().unwrap().success());
    assert_eq!(folder.text("changed/results.csv"), folder.text("whole/results.csv"));
    folder.run("sweep s.toml --out whole").failed_with(2, &["`genomes = g.json` had other content"]);
}

#[test]
fn shards_must_have_the_same_map_by_whatever_path() {
    for setting in ["[parameters]\nmap = 'm.png'", "[vary]\nmap = ['', 'm.png']"] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("p")).unwrap();
        folder.write("p/s.toml", format!("model = 'factions'\nsize = 20\nticks = 2\nreplicates = 3\n{setting}"));
        folder.run("sweep p/s.toml --out out").failed_with(2, &["line 6", "m.png"]);
        assert_eq!(folder.names(), ["p"]);
        crate::maps::draw(&folder, "p/m.png", 0);
        assert!(folder.run("sweep p/s.toml --out out --shard 0/3").succeeded().stderr.contains("has no water"));
        folder.run("sweep ./p/s.toml --out out --shard 1/3").succeeded();
        crate::maps::draw(&folder, "p/m.png", 3);
        folder.run("sweep p/s.toml --out out").failed_with(2, &["different sweep", "other content"]);
    }
}

#[test]
fn a_file_or_a_setting_of_the_wrong_kind_is_named_for_what_it_is() {
    let folder = Folder::new();
    folder.run("run --size 8 --ticks 0 --save w.cells --png p.png --champion g.json").succeeded();
    folder.run("sweep w.cells --out out").failed_with(2, &["this is a snapshot, and not a sweep file"]);
    folder.run("tournament w.cells --out out").failed_with(2, &["this is a snapshot, and not a genome"]);
    folder.run("run --set genomes=p.png").failed_with(2, &["this is a picture, and not a genome"]);
    let said = folder.run("tournament g.json --set genomes=g.json --ticks 1 --size 8 --out out").succeeded().stderr;
    assert!(said.contains("warning: `--set genomes` is ignored"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_sweep_stops_once_there_is_no_room_for_results() {
    let folder = Folder::new();
    folder.write("s.toml", "size = 8\nticks = 500\nevery = 1\nreplicates = 200");
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 16; exec \"$0\" sweep s.toml --out out --threads 1",
        env!("CARGO_BIN_EXE_cellarium"),
    ]);
    crate::support::Outcome::of(limited.current_dir(folder.path(""))).failed_with(1, &["and 1 failed", "no room"]);
}

#[cfg(all(feature = "mpi", unix))]
#[test]
fn a_signal_to_one_mpi_worker_shows_in_the_exit_status() {
    let folder = Folder::new();
    folder.write("s.toml", "size = 16\nticks = 9999999999\nreplicates = 2\noutputs = ['species']");
    let script = "echo $$ > rank$OMPI_COMM_WORLD_RANK; exec \"$0\" sweep s.toml --out out --backend cpu";
    let mut command = mpirun(&folder);
    command.args(["-n", "2", "sh", "-c", script, env!("CARGO_BIN_EXE_cellarium")]);
    let mut job = crate::support::Process(command.stderr(std::process::Stdio::null()).spawn().unwrap());
    crate::support::wait_until("the worker's first file", || folder.path("out/runs/0/.0.species.csv.lock").exists());
    Outcome::of(std::process::Command::new("sh").args(["-c", "kill $(cat rank1)"]).current_dir(folder.path("")))
        .succeeded();
    assert_eq!(job.0.wait().unwrap().code(), Some(143));
}
