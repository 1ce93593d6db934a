//! One world over MPI, on loopback.

use std::process::{Command, Stdio};

use crate::model_files;
use crate::shared::{EVERYTHING, assert_reports_seams, assert_same_files, folder_with_a_world};
use crate::support::{Folder, Outcome, Process, model_names, wait_until};
use crate::sweeps::mpirun;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cellarium");

/// A rank for each shell script, in which `$0` is the program.
fn ranks_of(folder: &Folder, scripts: &[String]) -> Command {
    let mut command = mpirun(folder);
    for (rank, script) in scripts.iter().enumerate() {
        command.args((rank > 0).then_some(":")).args(["-n", "1", "sh", "-c", script, PROGRAM]);
    }
    command
}

fn script(arguments: &str) -> String {
    format!("exec $0 {arguments} --distribute")
}

fn on_ranks(folder: &Folder, count: usize, arguments: &str) -> Outcome {
    Outcome::of(&mut ranks_of(folder, &vec![script(arguments); count]))
}

fn json_on_ranks(folder: &Folder, count: usize, arguments: &str) -> serde_json::Value {
    serde_json::from_str(&on_ranks(folder, count, &format!("{arguments} --json")).succeeded().stdout).unwrap()
}

#[test]
fn every_output_is_the_same_on_any_number_of_ranks() {
    for (edges, runs) in
        [("torus", [(1, "cpu"), (2, "gpu"), (5, "cpu")]), ("walls", [(2, "cpu"), (3, "cpu"), (5, "gpu")])]
    {
        let plain = folder_with_a_world(edges);
        let expected = plain.json(&format!("{EVERYTHING} --backend cpu"));
        for (count, backend) in runs {
            let shared = folder_with_a_world(edges);
            let report = json_on_ranks(&shared, count, &format!("{EVERYTHING} --backend {backend}"));
            assert_eq!([&report["digest"], &report["statistics"]], [&expected["digest"], &expected["statistics"]]);
            assert_same_files(&shared, &plain);
        }
    }
}

#[test]
fn every_model_gives_the_same_table_and_picture_on_ranks() {
    for name in model_names() {
        for (count, edges, backend) in [(2, "torus", "cpu"), (3, "walls", "cpu"), (3, "torus", "gpu")] {
            let run = format!("run {name} --size 83x50 --edges {edges} --seed 4 --ticks 45 --stats s.csv --png p.png");
            let (plain, shared) = (Folder::new(), Folder::new());
            plain.run(&format!("{run} --backend cpu")).succeeded();
            on_ranks(&shared, count, &format!("{run} --backend {backend}")).succeeded();
            assert_same_files(&shared, &plain);
        }
    }
}

#[test]
fn a_model_file_has_the_same_outputs_and_faults_on_ranks() {
    let plain = model_files::folder_with_files();
    plain.run(&format!("{} --backend cpu", model_files::EVERYTHING)).succeeded();
    for (count, backend) in [(3, "cpu"), (2, "gpu")] {
        let shared = model_files::folder_with_files();
        on_ranks(&shared, count, &format!("{} --backend {backend}", model_files::EVERYTHING)).succeeded();
        assert_same_files(&shared, &plain);

        shared.write("m.wgsl", model_files::faulting("tick", "x = THREE[3 * u32(bad)];"));
        on_ranks(&shared, count, &format!("run m.wgsl --size 12x14 --save m.cells --backend {backend}"))
            .failed_with(2, &["at tick 5, site (7, 9)"]);
        assert_eq!(shared.json("run m.cells --ticks 0")["statistics"]["age"], 5 * 12 * 14);
    }
}

#[test]
fn a_model_files_individuals_move_and_breed_across_ranks() {
    let plain = model_files::folder_with_breeders();
    plain.run(&format!("{} --backend cpu", model_files::EVOLUTION)).succeeded();
    for (count, backend) in [(3, "cpu"), (2, "gpu")] {
        let shared = model_files::folder_with_breeders();
        on_ranks(&shared, count, &format!("{} --backend {backend}", model_files::EVOLUTION)).succeeded();
        assert_same_files(&shared, &plain);
    }
}

#[test]
fn ranks_write_and_read_one_snapshot_that_opens_anywhere() {
    const WORLD: &str = "run --size 400x260 --set density=0.3 --seed 3 --backend cpu --until";
    let (plain, shared) = (Folder::new(), Folder::new());
    plain.run(&format!("{WORLD} 30 --save w.cells")).succeeded();
    on_ranks(&shared, 2, &format!("{WORLD} 10 --save w.cells")).succeeded();
    on_ranks(&shared, 3, &format!("{WORLD} 20 --save w.cells --resume")).succeeded();
    shared.run(&format!("{WORLD} 25 --save w.cells --resume")).succeeded();
    on_ranks(&shared, 2, "run w.cells --until 30 --save w.cells --backend cpu").succeeded();
    assert_same_files(&shared, &plain);

    // Only the second rank's writes fail, and the old file stays.
    let more = script("run w.cells --ticks 1 --save w.cells --backend cpu");
    Outcome::of(&mut ranks_of(&shared, &[more.clone(), format!("ulimit -f 8500; {more}")]))
        .failed_with(1, &["cannot write w.cells"]);
    assert_same_files(&shared, &plain);
}

/// Three ranks of a long run, once it has saved, with a way to signal each.
fn under_way(folder: &Folder, run: &str) -> (Process, impl Fn(&str, usize) + use<>) {
    let scripts: Vec<_> = (0..3).map(|rank| format!("echo $$ > {rank}.pid; {}", script(run))).collect();
    let job = Process(ranks_of(folder, &scripts).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("a save", || folder.path("w.cells").exists());
    let pids: Vec<String> = (0..3).map(|rank| folder.text(&format!("{rank}.pid"))).collect();
    (job, move |name: &str, rank: usize| {
        Outcome::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", pids[rank])])).succeeded();
    })
}

#[test]
fn a_signal_to_any_rank_saves_and_a_killed_rank_can_be_resumed() {
    const RUN: &str = "run --size 60x40 --seed 2 --backend cpu --stats s.csv --save w.cells --save-every 50 --resume";
    for (name, rank, status) in [("TERM", 2, 143), ("USR1", 0, 138), ("KILL", 1, 137), ("KILL", 0, 137)] {
        let (plain, shared) = (Folder::new(), Folder::new());
        let (mut job, signal) = under_way(&shared, &format!("{RUN} --until 1000000000"));
        signal(name, rank);
        wait_until("the job to end", || job.0.try_wait().unwrap().is_some());
        assert_eq!(job.0.wait().unwrap().code(), Some(status), "{name}");
        let tick = shared.json("run w.cells --ticks 0")["tick"].as_u64().unwrap();
        if name != "KILL" {
            assert_eq!(shared.rows("s.csv").last().unwrap()["tick"], tick.to_string());
        }
        let finish = format!("{RUN} --until {}", tick + 120);
        on_ranks(&shared, 2, &finish).succeeded();
        plain.run(&finish).succeeded();
        assert!(["s.csv", "w.cells"].iter().all(|name| shared.read(name) == plain.read(name)), "{name}");
    }
}

#[test]
fn a_rank_that_does_not_fit_in_is_named_before_the_run() {
    let folder = Folder::new();
    let first = "run --size 1500 --seed 1 --backend cpu --threads 1 --stats s.csv";
    for (second, words) in [
        (script(&first.replace("1500", "1400")), "has another scenario: its size"),
        (script(&first.replace("--seed 1", "")), "its seed is open"),
        (script(&format!("{first} --set mutation=0.5")), "its mutation is `0.5`"),
        (script(&first.replace("cpu", "gpu")), "is on the backend gpu"),
        (script(&first.replace("run", "run absent.toml")), "absent.toml"),
        (format!("ulimit -d 400000; {}", script(first)), "its share of 750 rows needs"),
    ] {
        let outcome = Outcome::of(&mut ranks_of(&folder, &[script(first), second]));
        assert_eq!(outcome.stderr.matches("rank 1 on ").count(), 1, "{}", outcome.stderr);
        outcome.failed_with(2, &["rank 1 on ", words]);
    }
    on_ranks(&folder, 3, "run --size 30x11 --backend cpu").failed_with(2, &["too few rows for 3 ranks", "at most 2"]);
    on_ranks(&folder, 2, "run --backend reference").failed_with(2, &["reference runs in one process"]);
    assert!(folder.names().is_empty());
}

#[test]
fn a_rank_with_another_text_of_a_model_file_is_named() {
    let folder = model_files::folder_with_files();
    std::fs::create_dir(folder.path("other")).unwrap();
    folder.write("other/busy.wgsl", model_files::BUSY.replace("0.2 *", "0.3 *"));
    let scripts = ["busy.wgsl", "other/busy.wgsl"].map(|file| script(&format!("run {file} --seed 1 --backend cpu")));
    Outcome::of(&mut ranks_of(&folder, &scripts)).failed_with(2, &["rank 1 on ", "has another scenario"]);
}

#[test]
fn bench_reports_each_ranks_rows_by_its_threads_and_what_the_seams_cost() {
    let bench = |threads| {
        script(&format!(
            "bench --size 200x90 --seed 1 --warmup 200 --ticks 10 --backend cpu --threads {threads} --json"
        ))
    };
    let printed = Outcome::of(&mut ranks_of(&Folder::new(), &[bench(1), bench(2)])).succeeded().stdout;
    assert_reports_seams(&serde_json::from_str(&printed).unwrap(), [30, 60]);
}

#[test]
fn a_forgotten_flag_and_a_rank_that_is_bound_to_one_core_are_named() {
    let (folder, run) = (Folder::new(), "run --size 40 --ticks 1 --backend cpu");
    let said = |script: String| Outcome::of(&mut ranks_of(&folder, &[script.clone(), script])).succeeded().stderr;
    assert!(said(format!("exec $0 {run}")).contains("add --distribute"));
    let first_core = "$(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)";
    let bound = said(format!("exec taskset -c {first_core} $0 {run} --distribute"));
    assert_eq!(bound.matches("--bind-to none").count(), 1, "{bound}");
    let on_gpu = said(format!("exec taskset -c {first_core} $0 {} --distribute", run.replace("cpu", "gpu")));
    assert!(!on_gpu.contains("--bind-to"), "{on_gpu}");
}
