//! Jobs that are stopped, killed and requeued.

#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use crate::support::{Folder, Outcome, Process, wait_until};

const WORLD: &str = "run --size 64 --seed 3 --every 7 --backend cpu";
const ENDLESS: &str = "--until 9999999999";

fn saved_tick(folder: &Folder) -> u64 {
    folder.json("run w.cells --ticks 0")["tick"].as_u64().unwrap()
}

/// Finishes the job a little past where it got to, and compares it with one that never stopped.
fn assert_resumes_like_a_straight_run(folder: &Folder) {
    let end = saved_tick(folder) + 30;
    let resumed = folder.digest(&format!("{WORLD} --until {end} --stats s.csv --save w.cells --resume"));
    assert_eq!(resumed, folder.digest(&format!("{WORLD} --until {end} --stats straight.csv")));
    assert_eq!(folder.text("s.csv"), folder.text("straight.csv"));
}

fn signal(process: &Process, name: &str) {
    Outcome::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", process.0.id())])).succeeded();
}

#[test]
fn one_command_can_be_repeated_and_carries_the_table_on() {
    let folder = Folder::new();
    for end in [10, 14, 14, 33] {
        folder.run(&format!("{WORLD} --until {end} --stats s.csv --save w.cells --resume")).succeeded();
    }
    // Rows that a killed run wrote after its last snapshot, the last one cut short.
    folder.write("s.csv", folder.text("s.csv") + "35,1,2,3\n42,5");
    assert_resumes_like_a_straight_run(&folder);
}

#[test]
fn a_job_with_no_seed_resumes_with_the_one_that_it_drew() {
    let folder = Folder::new();
    let seeds =
        [5, 9].map(|end| folder.json(&format!("run --size 16 --until {end} --save w.cells --resume"))["seed"].clone());
    assert_eq!(seeds[0], seeds[1]);
}

#[test]
fn resume_refuses_another_scenario_or_table_and_changes_nothing() {
    let folder = Folder::new();
    folder.run("run --size 16 --seed 1 --ticks 5 --save w.cells").succeeded();
    folder.write("other.csv", "a,b\n1,2\n");
    let saved = folder.read("w.cells");
    for (flags, words) in [
        ("--size 17", "its size is `16x16`"),
        ("--size 16 --seed 2", "its seed is `1`"),
        ("--size 16 --set victory=costly", "its victory is `standard`"),
        ("--size 16 --stats other.csv", "its columns are not this run's"),
    ] {
        folder.run(&format!("run {flags} --save w.cells --resume")).failed_with(2, &[words]);
    }
    assert!(folder.read("w.cells") == saved && folder.text("other.csv") == "a,b\n1,2\n");
}

#[test]
fn ctrl_c_and_sigterm_save_and_finish_the_outputs() {
    for (name, status) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let mut job = folder.spawn(&format!(
            "{WORLD} {ENDLESS} --stats s.csv --save w.cells --png p.png --video v.mp4 --frame-size 64"
        ));
        wait_until("a few rows", || folder.path("s.csv").exists() && folder.text("s.csv").lines().count() > 4);
        signal(&job, name);
        assert_eq!(job.0.wait().unwrap().code(), Some(status));
        assert_eq!(folder.names(), ["p.png", "s.csv", "v.mp4", "w.cells"]);
        assert!(folder.text("s.csv").lines().last().unwrap().starts_with(&format!("{},", saved_tick(&folder))));
        assert_eq!(folder.digest("run p.png --ticks 0"), folder.digest("run w.cells --ticks 0"));
        assert_eq!(crate::video::probe(&folder, "v.mp4")[2], folder.text("s.csv").lines().count() as u32 - 1);
        assert_resumes_like_a_straight_run(&folder);
    }
}

#[test]
fn after_kill_9_at_any_moment_the_last_snapshot_opens() {
    let (folder, mut reached) = (Folder::new(), 0);
    let modified = || folder.path("w.cells").metadata().and_then(|file| file.modified()).ok();
    for round in 0..12 {
        let before = modified();
        let job = folder.spawn(&format!("{WORLD} {ENDLESS} --stats s.csv --save w.cells --save-every 1 --resume"));
        wait_until("a new snapshot", || modified() != before);
        std::thread::sleep(Duration::from_micros(round * 7919 % 23_000));
        drop(job);
        let tick = saved_tick(&folder);
        assert!(tick > reached);
        reached = tick;
    }
    assert_resumes_like_a_straight_run(&folder);
    assert_eq!(folder.names(), ["s.csv", "straight.csv", "w.cells"], "no partial file is left");
}

#[test]
fn after_a_failed_write_the_last_snapshot_opens() {
    let folder = Folder::new();
    folder.run(&format!("{WORLD} --ticks 5 --save w.cells")).succeeded();
    // A limit on file size fails a write as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" {WORLD} --until 50 --save w.cells --resume");
    let mut limited = Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_cellarium")]).current_dir(folder.path(""));
    Outcome::of(&mut limited).failed_with(1, &["cannot write w.cells"]);
    assert_eq!((saved_tick(&folder), folder.names().len()), (5, 1));
}
