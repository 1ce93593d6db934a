//! Family trees, lines of descent and Muller plots.

use std::collections::HashMap;

use cellarium::competition::Genome;
use cellarium::{Backend, Simulation};

use crate::support::{BACKENDS, Folder, living, scenario, wait_until};

const ALL: &str = "--phylogeny t.csv --phylogeny t.nwk --descent d.csv --muller m.svg --phylogeny-genomes";
const FILES: [&str; 4] = ["t.csv", "t.nwk", "d.csv", "m.svg"];

fn number(row: &HashMap<String, String>, column: &str) -> u64 {
    row[column].parse().unwrap()
}

#[test]
fn a_family_tree_has_the_standard_form_and_tracing_changes_nothing() {
    let (folder, world) = (Folder::new(), "run --size 40 --seed 1 --ticks 205");
    let flags = "--phylogeny-every 20 --phylogeny-sample 50";
    let trees = BACKENDS.map(|backend| {
        let traced = folder.digest(&format!("{world} --backend {backend} --band-rows 9 {ALL} {flags}"));
        assert_eq!(traced, folder.digest(world));
        FILES.map(|file| folder.text(file))
    });
    assert!(trees[1] == trees[0] && trees[2] == trees[0]);
    folder.run(&format!("{world} --phylogeny t.csv {flags}")).succeeded();
    let tree = folder.text("t.csv");
    assert!(tree.starts_with("id,ancestor_list,origin_time,destruction_time,x,y,founder,generation\n0,[none],0,20,"));
    assert_eq!(tree.lines().filter(|row| row.contains(",205,inf,")).count(), 50);
    assert!(tree.lines().skip(1).zip(0..).all(|(row, id)| row.starts_with(&format!("{id},["))));
    assert!(tree.lines().eq(trees[0][0].lines().map(|row| row.rsplit_once(',').unwrap().0)), "more detail, same tree");
}

#[test]
fn every_row_is_a_cell_that_was_on_that_site_at_that_tick() {
    let folder = Folder::new();
    let flags = "--champion c.json --champion-kind sample --phylogeny-sample 30";
    folder.run(&format!("run --size 20 --seed 1 --ticks 300 {ALL} {flags}")).succeeded();
    let mut world = Simulation::new(&scenario("competition", 20, 20, ""), &Backend::Reference.into()).unwrap();
    let mut moments = vec![living(&mut world)];
    (0..30).for_each(|_| moments.push(world.advance(10).map(|()| living(&mut world)).unwrap()));
    let cell_of = |row: &HashMap<String, String>, column| {
        let site = (number(row, "x") as u32, number(row, "y") as u32);
        let (_, cell) = *moments[number(row, column) as usize / 10].iter().find(|(at, _)| *at == site).unwrap();
        let genome: String = cell.rules().iter().map(|rule| format!("{:04x}", rule.bits())).collect();
        assert_eq!(
            [cell.founder(), cell.generation()].map(u64::from),
            ["founder", "generation"].map(|it| number(row, it))
        );
        assert_eq!(row["genome"], format!("rules:{genome}"));
        cell
    };
    let tree: Vec<_> = folder.rows("t.csv").iter().map(|row| cell_of(row, "origin_time")).collect();
    assert!(tree.len() > 40);

    let line = folder.rows("d.csv");
    assert!(line.iter().map(|row| number(row, "tick")).eq((0..=300).step_by(10)));
    let cells: Vec<_> = line.iter().map(|row| cell_of(row, "tick")).collect();
    assert_eq!(*cells[30].rules(), Genome::load(folder.path("c.json")).unwrap().rules);
    for (row, pair) in line[1..].iter().zip(cells.windows(2)) {
        let rules = pair[0].rules().iter().zip(pair[1].rules()).enumerate().filter(|(_, (was, is))| was != is);
        let changes = Vec::from_iter(rules.map(|(position, (was, is))| format!("{position}: {was:?} > {is:?}")));
        assert_eq!((number(row, "mutations"), &row["changes"]), (changes.len() as u64, &changes.join("; ")));
    }
    assert!(number(&line[0], "mutations") == 0 && line.iter().any(|row| number(row, "mutations") > 1));
    let family = moments[30].iter().filter(|(_, cell)| cell.founder() == cells[0].founder()).count() as u64;
    let descendants: Vec<u64> = line.iter().map(|row| number(row, "descendants")).collect();
    assert!(descendants[0] == family && descendants[30] == 1 && descendants.iter().rev().is_sorted());
}

#[test]
fn newick_is_the_same_tree_as_the_table() {
    let folder = Folder::new();
    for (ticks, has_one_root) in [(40, false), (3000, true)] {
        folder.run(&format!("run --size 12 --seed 1 --ticks {ticks} --phylogeny t.csv --phylogeny t.nwk")).succeeded();
        let rows = folder.rows("t.csv");
        fn below(rows: &[HashMap<String, String>], parent: &str, since: u64) -> Vec<String> {
            let spelt = |row: &HashMap<String, String>| {
                let children = below(rows, &row["id"], number(row, "origin_time"));
                let children = if children.is_empty() { String::new() } else { format!("({})n", children.join(",")) };
                format!("{children}{}:{}", row["id"], number(row, "origin_time") - since)
            };
            rows.iter().filter(|row| row["ancestor_list"] == format!("[{parent}]")).map(spelt).collect()
        }
        let roots = below(&rows, "none", 0).join(",");
        assert_eq!(folder.text("t.nwk"), if has_one_root { format!("{roots};\n") } else { format!("({roots});\n") });
    }
    folder.run(&format!("run --size 9 --set death=1 --ticks 20 {ALL}")).succeeded();
    assert_eq!((folder.text("t.nwk"), folder.rows("d.csv").len()), (String::new(), 0));
}

#[test]
fn a_muller_plot_shows_a_clade_that_took_over_and_one_that_died_out() {
    let folder = Folder::new();
    let release = |at, more| format!("--event at={at},release='threshold:9',{more}");
    let events = [release(0, "rect=[0,0,20,20]"), release(200, "rect=[0,0,20,20]")].join(" ");
    folder.run(&format!("run --size 20 --seed 1 --ticks 400 --set density=0 {events} --muller m.svg")).succeeded();
    let plot = folder.text("m.svg");
    let spans = plot.lines().filter(|line| line.starts_with("<polygon")).skip(1).map(|polygon| {
        let points = polygon.split_once("points=\"").unwrap().1;
        let xs = points.split(' ').map(|point| point.split(',').next().unwrap().parse());
        xs.map(Result::unwrap).fold([f64::MAX, 0.0], |[west, east], x: f64| [west.min(x), east.max(x)])
    });
    // Ticks 200 and 210 are at 560 and 585.
    let (early, late): (Vec<_>, Vec<_>) = spans.partition(|[west, _]| *west < 560.0);
    assert!(early.len() > 1 && late.len() > 1 && early.iter().all(|[_, east]| *east <= 585.0), "{early:?} {late:?}");
}

#[test]
fn a_tree_survives_resuming_and_kill_9_unchanged() {
    let (folder, straight) = (Folder::new(), Folder::new());
    let world = format!("run --size 20 --seed 1 --phylogeny-every 2 {ALL}");
    let resumed = format!("{world} --save w.cells --save-every 7 --resume");
    for (end, backend) in [(0, "cpu"), (31, "gpu"), (31, "cpu"), (60, "reference")] {
        assert!(
            !folder.run(&format!("{resumed} --until {end} --backend {backend}")).succeeded().stderr.contains("afresh")
        );
    }
    let tick = || Simulation::open(folder.path("w.cells"), &Backend::Cpu.into()).unwrap().tick();
    let job = folder.spawn(&format!("{resumed} --until 99999999"));
    wait_until("a later snapshot", || tick() > 200);
    drop(job);
    let end = tick() + 2100;
    folder.run(&format!("{world} --save w.cells --save-every 1001 --resume --until {end}")).succeeded();
    straight.run(&format!("{world} --until {end}")).succeeded();
    assert!(FILES.iter().all(|file| folder.read(file) == straight.read(file)) && folder.names().len() == 5);
}

#[test]
fn a_tree_that_cannot_be_carried_on_starts_afresh_and_the_earlier_one_is_kept() {
    let folder = Folder::new();
    let until = |end, flags: &str| {
        folder.run(&format!("run --size 20 --seed 1 --until {end} {flags} --save w.cells --resume")).succeeded().stderr
    };
    until(30, "--phylogeny t.csv");
    let first = folder.text("t.csv");
    let said = until(60, "--phylogeny t.csv --phylogeny-every 5");
    assert!(said.contains("starts afresh at tick 30") && said.contains("holds a family tree"), "{said}");
    until(90, "--phylogeny t.csv --phylogeny-every 5");
    let later = folder.text("t.from-30.csv");
    assert!(folder.text("t.csv") == first && later.contains(",[none],30,") && later.contains(",90,inf,"));
    assert_eq!(folder.json("run w.cells.previous --ticks 0")["tick"], 30);
}

#[test]
fn a_saved_tree_is_carried_on_by_a_run_that_does_not_ask_for_it() {
    let (folder, world) = (Folder::new(), "run --size 20 --seed 1");
    folder.run(&format!("{world} --until 99 --phylogeny straight.csv")).succeeded();
    for command in [
        format!("{world} --until 25 --phylogeny t.csv --muller m.svg --phylogeny-genomes --resume"),
        format!("{world} --until 47 --resume"),
        "run w.cells --until 61".to_owned(),
        format!("{world} --until 99 --every 7 --phylogeny t.csv --resume"),
    ] {
        let said = folder.run(&format!("{command} --save w.cells")).succeeded().stderr;
        assert!(!said.contains("warning") && !said.contains("afresh"), "{said}");
    }
    assert_eq!(folder.text("t.csv"), folder.text("straight.csv"));
    let with_tree = folder.read("w.cells");
    folder.run(&format!("{world} --until 120 --save w.cells")).succeeded();
    assert!(folder.read("w.cells.previous") == with_tree);
}

#[test]
fn a_run_and_a_sweep_carry_on_the_tree_of_the_snapshot_that_they_start_from() {
    let (folder, world) = (Folder::new(), "run --size 20 --seed 1 --phylogeny-every 4");
    let files = |name: &str| format!("--phylogeny {name}.csv --descent {name}-d.csv --muller {name}.svg");
    folder.run(&format!("{world} --until 25 {} --save a.cells", files("early"))).succeeded();
    folder.run(&format!("{world} --until 70 {}", files("straight"))).succeeded();
    folder.run("run a.cells --until 41 --save b.cells").succeeded();
    assert!(!folder.run(&format!("run b.cells --until 70 {}", files("late"))).succeeded().stderr.contains("afresh"));
    for ending in [".csv", "-d.csv", ".svg"] {
        assert_eq!(folder.text(&format!("late{ending}")), folder.text(&format!("straight{ending}")));
    }

    folder.write("s.toml", "source = 'a.cells'\nticks = 30\nevery = 9\noutputs = ['phylogeny']\nvary.seed = [5]");
    folder.run("sweep s.toml --out s").succeeded();
    folder.run("run a.cells --reseed 5 --ticks 30 --every 9 --phylogeny fork.csv --stats fork-s.csv").succeeded();
    assert!(folder.text("fork.csv").contains(",[none],0,4,"));
    assert_eq!(folder.text("s/runs/0/0.phylogeny.csv"), folder.text("fork.csv"));
    let births =
        |name| Vec::from_iter(folder.rows(name).iter().map(|row| [number(row, "tick"), number(row, "births")]));
    assert_eq!(births("s/results.csv"), births("fork-s.csv"));
}
