//! A row's counts cover all ticks since the row before.

use std::collections::HashMap;

use crate::support::Folder;

const COUNTS: [&str; 7] = ["births", "deaths", "fights", "divisions", "released", "battles", "eaten"];

/// Busy worlds of every model, with events, and with each of Life's shaders.
const WORLDS: [&str; 6] = [
    "competition --set death=0.01 --event every=13,release='threshold:5',density=0.1 --event at=20,kill=0.5 \
     --event at=41,set={terrain='islands'}",
    "life --set rule=B3/S23 --event at=30,set={rule='B36/S23'}",
    "life --edges walls --set rule=B03/S23",
    "life --set rule=B37/S2-i34q",
    "factions --set founders=60",
    "foragers --set max_agents=60 --set agents=50",
];

fn figure(row: &HashMap<String, String>, column: &str) -> i64 {
    row.get(column).map_or(0, |field| field.parse().unwrap())
}

#[track_caller]
pub fn assert_adds_up(folder: &Folder, table: &str) {
    let rows = folder.rows(table);
    assert!(rows.len() > 2 && COUNTS.iter().all(|column| figure(&rows[0], column) == 0));
    for [before, row] in rows.array_windows() {
        let change = figure(row, "births") + figure(row, "released") - figure(row, "deaths");
        assert_eq!(figure(row, "population") - figure(before, "population"), change, "{row:?}");
    }
}

#[test]
fn counts_are_the_sums_of_their_ticks_in_every_model_on_every_backend() {
    for world in WORLDS {
        let (folder, run) = (Folder::new(), format!("run {world} --size 97x45 --seed 1 --until 61"));
        let last_tick =
            folder.json(&format!("{run} --backend reference --every 1 --stats each.csv"))["statistics"].clone();
        assert_eq!(folder.json(&format!("{run} --backend cpu"))["statistics"], last_tick);
        let each = folder.rows("each.csv");
        for engine in ["cpu --band-rows 7", "gpu --band-rows 20", "gpu --device 0,0"] {
            let report = folder.json(&format!("{run} --backend {engine} --every 11 --stats s.csv"));
            assert_eq!(report["statistics"], last_tick, "{world} on {engine}");
            assert_adds_up(&folder, "s.csv");
            for [before, row] in folder.rows("s.csv").array_windows() {
                let ticks = &each[figure(before, "tick") as usize + 1..=figure(row, "tick") as usize];
                let sums = COUNTS.map(|column| ticks.iter().map(|tick| figure(tick, column)).sum::<i64>());
                assert_eq!(COUNTS.map(|column| figure(row, column)), sums, "{world} on {engine}");
            }
        }
        for (end, backend) in [(5, "gpu"), (22, "cpu"), (27, "cpu"), (61, "gpu")] {
            let part = run.replace("--until 61", &format!("--until {end} --backend {backend}"));
            folder.run(&format!("{part} --every 11 --stats parts.csv --save w.cells --resume")).succeeded();
        }
        assert_eq!(folder.text("parts.csv"), folder.text("s.csv"), "{world}");
        folder.run("run w.cells --ticks 30 --stats later.csv").succeeded();
        assert_adds_up(&folder, "later.csv");
    }
}

#[test]
fn a_batchs_rows_add_up_although_its_worlds_stop_at_different_ticks() {
    let folder = Folder::new();
    let sweep =
        "size = 20\nticks = 60\nevery = 25\n[[events]]\nname = 'e'\nat = 1\nkill = 0.3\n[vary]\ne.at = [3, 31, 32]";
    folder.write("s.toml", sweep);
    for backend in ["gpu", "cpu"] {
        folder.run(&format!("sweep s.toml --out {backend} --backend {backend}")).succeeded();
    }
    let results = folder.text("gpu/results.csv");
    assert_eq!(results, folder.text("cpu/results.csv"));
    folder.write("first.csv", results.lines().take(5).collect::<Vec<_>>().join("\n"));
    assert_adds_up(&folder, "first.csv");
    let plot = folder.text("gpu/results.svg");
    assert!(plot.contains(">births a tick<") && plot.contains(">founders<") && plot.contains(">attack_share<"));
}

#[test]
fn a_small_share_keeps_its_digits() {
    let folder = Folder::new();
    folder.run("run life --set pattern=glider --size 4000 --ticks 0 --stats s.csv").succeeded();
    assert_eq!(folder.rows("s.csv")[0]["density"], "0.0000003125");
}
