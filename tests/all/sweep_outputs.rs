//! Sweeps that start from a snapshot, keep files, and pair their seeds.

use crate::support::Folder;

const SWEEP: &str = "source = '../w.cells'\nticks = 30\nevery = 20\nreplicates = 2\npaired_seeds = true\n\
    outputs = ['snapshot', 'champion', 'phylogeny', 'png', 'species']\n\
    [vary]\nzone1.death = [0, 1]\n[[events]]\nat = 25\nrelease = 'threshold:5'\nrect = [0, 0, 4, 4]\n";
const KEPT: [&str; 5] = ["cells", "champion.json", "phylogeny.csv", "png", "species.csv"];

fn with_snapshot() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("s")).unwrap();
    folder.write("s/s.toml", SWEEP);
    folder.run("run --size 20 --seed 1 --ticks 25 --set terrain=gradient,zones=1 --save w.cells").succeeded();
    folder
}

#[test]
fn replicates_are_futures_of_the_snapshot_and_their_files_are_those_of_a_plain_run() {
    let folder = with_snapshot();
    folder.run("sweep s/s.toml --out out").succeeded();
    let rows = folder.rows("out/results.csv");
    assert!(rows.iter().map(|row| &row["tick"]).eq(["25", "40", "55"].repeat(4)));
    let seeds: Vec<&String> = rows.iter().step_by(3).map(|row| &row["seed"]).collect();
    assert!(seeds[0] != seeds[1] && seeds[..2] == seeds[2..]);

    let outputs =
        "--save 1.cells --champion 1.champion.json --phylogeny 1.phylogeny.csv --png 1.png --species 1.species.csv";
    let fork = "--set zone1.death=0 --event at=25,release='threshold:5',rect=[0,0,4,4] --ticks 30 --every 20";
    let digest = folder.digest(&format!("run w.cells --reseed {} {fork} {outputs}", seeds[1]));
    assert_eq!(folder.digest("run out/runs/0/1.cells --ticks 0"), digest);
    for ending in &KEPT[1..] {
        assert!(folder.read(&format!("1.{ending}")) == folder.read(&format!("out/runs/0/1.{ending}")), "{ending}");
    }
    assert_eq!(KEPT.map(|it| folder.path(&format!("out/runs/0/3.{it}")).exists()), [true, false, true, true, true]);

    let species = folder.rows("out/species.csv");
    assert!(folder.text("out/species.csv").starts_with("run,seed,zone1.death,tick,species,cells\n"));
    assert_eq!((species.len(), &species[0]["cells"]), (2 * rows.len(), &rows[0]["population"]));
}

#[test]
fn another_snapshot_other_outputs_or_other_pairing_is_another_sweep() {
    let folder = with_snapshot();
    folder.run("sweep s/s.toml --out out --shard 0/2").succeeded();
    for (from, to, words) in
        [("true", "false", "paired_seeds"), ("'png', ", "", "outputs"), ("at = 25", "at = 26", "event")]
    {
        folder.write("s/other.toml", SWEEP.replace(from, to));
        folder.run("sweep s/other.toml --out out").failed_with(2, &["different sweep", words]);
    }
    folder.run("run w.cells --ticks 0 --save copy.cells").succeeded();
    folder.write("s/other.toml", SWEEP.replace("w.cells", "copy.cells"));
    assert_eq!(folder.json("sweep s/other.toml --out out")["done_before"], 2);
    folder.run("run --size 20 --seed 1 --ticks 24 --set terrain=gradient,zones=1 --save w.cells").succeeded();
    folder.run("sweep s/s.toml --out out").failed_with(2, &["`source` differs"]);
}

#[test]
fn what_a_snapshot_or_a_model_cannot_do_is_refused_before_any_run() {
    let folder = with_snapshot();
    for (text, words) in [
        (SWEEP.replace("'png'", "'video'"), "line 6: unknown output `video`"),
        (SWEEP.replace("w.cells", "none.cells"), "line 1: "),
        (SWEEP.replace("zone1.death", "density"), "density is fixed"),
        (SWEEP.replace("at = 25", "at = 24"), "too late"),
        (format!("size = 30\n{SWEEP}"), "size is fixed"),
        (format!("model = 'life'\n{SWEEP}"), "line 1: unknown model for this source"),
        ("model = 'life'\nticks = 1\noutputs = ['champion']".to_owned(), "use snapshot, png or pattern"),
    ] {
        folder.write("s/s.toml", text);
        folder.run("sweep s/s.toml --out out").failed_with(2, &[words]);
    }
    assert!(!folder.path("out").exists());
}

#[cfg(feature = "mpi")]
#[test]
fn mpi_ranks_start_from_the_snapshot_and_keep_the_same_files() {
    let folder = with_snapshot();
    folder.run("sweep s/s.toml --out out").succeeded();
    crate::sweeps::under_mpirun(&folder, "sweep s/s.toml --out ranks").succeeded();
    let kept = KEPT.map(|ending| format!("runs/0/1.{ending}"));
    for file in kept.iter().map(String::as_str).chain(["results.csv", "species.csv"]) {
        assert!(folder.read(&format!("out/{file}")) == folder.read(&format!("ranks/{file}")), "{file}");
    }
}
