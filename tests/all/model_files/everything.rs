//! A model file gets all that a built-in model does.

use cellarium::{Backend, Rect, Scenario, Simulation, Values};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{BUSY, SHIPPED, folder_with_files, scenario, words};
use crate::batches::assert_same_in_batches;
use crate::shared::assert_same_files;
use crate::support::{BACKENDS, Folder, data, npy};

/// A world with events, and every output that it has.
pub const EVERYTHING: &str = "run busy.wgsl --seed 7 --ticks 12 --every 5 --stats s.csv --png p.png --save w.cells \
    --event at=4,set.diffusion=0.7 --video v.gif --frame-size 15x12 --export arrays";

#[test]
fn the_samples_have_their_known_answers() {
    let (folder, table) = (folder_with_files(), std::fs::read_to_string(data("model-files/expected.tsv")).unwrap());
    let rows = Vec::from_iter(table.lines().filter(|line| line.contains(".wgsl\t")));
    assert_eq!(rows.len(), 10);
    for (row, backend) in rows.into_iter().flat_map(|row| BACKENDS.map(|backend| (row, backend))) {
        let [file, flags, population, arrays] = Vec::from_iter(row.split('\t'))[..] else { panic!() };
        let report = folder.json(&format!("run {file} {flags} --export {file}.arrays --backend {backend}"));
        assert_eq!(report["population"].to_string(), population);
        for (name, hash) in arrays.split(' ').filter_map(|array| array.split_once('=')) {
            let mut values = folder.read(&format!("{file}.arrays/{name}.npy")).split_off(128);
            if name == "genes" {
                values = values.chunks(2).flat_map(|gene| [gene[0], gene[1], 0, 0]).collect();
            }
            let found = Sha256::digest(&values);
            assert_eq!(
                String::from_iter(found[..8].iter().map(|byte| format!("{byte:02x}"))),
                hash,
                "{row} on {backend}"
            );
        }
    }
}

#[test]
fn every_output_is_the_same_on_every_engine_and_on_several_devices() {
    for edges in ["torus", "walls"] {
        let expected = folder_with_files();
        expected.run(&format!("{EVERYTHING} --edges {edges} --backend reference")).succeeded();
        for engine in ["--backend cpu --band-rows 3", "--backend gpu --band-rows 3", "--device 0,0,0"] {
            let found = folder_with_files();
            found.run(&format!("{EVERYTHING} --edges {edges} {engine}")).succeeded();
            assert_same_files(&found, &expected);
        }
    }
}

#[test]
fn every_colour_mode_is_painted_alike_and_differs_from_the_others() {
    let mut worlds = BACKENDS.map(|backend| Simulation::new(&scenario(BUSY, 44, 36), &backend.into()).unwrap());
    worlds.iter_mut().for_each(|world| world.advance(7).unwrap());
    let (mut seen, modes) = (Vec::new(), worlds[0].scenario().about().colors);
    assert_eq!(
        Vec::from_iter(modes.iter().map(|it| it.name)),
        ["color", "light", "heat", "charge", "lit", "wind", "seen"]
    );
    for mode in modes {
        let pictures = worlds.each_mut().map(|world| world.picture(Some(mode.name)).unwrap());
        assert!(
            pictures.iter().all(|picture| *picture == pictures[0]) && !seen.contains(&pictures[0]),
            "{}",
            mode.name
        );
        seen.push(pictures[0].clone());
    }
}

#[test]
fn saved_worlds_carry_the_text_and_need_no_file() {
    let folder = folder_with_files();
    folder.write(
        "w.toml",
        "model = 'busy.wgsl'\nseed = 3\n[parameters]\n'σ' = 1e30\n[[events]]\nat = 9\nset = { shift = 4 }",
    );
    let whole = folder.digest("run w.toml --ticks 14");
    folder.run("run w.toml --ticks 6 --save w.cells --png w.png").succeeded();
    folder.run("run w.toml --stats busy.wgsl").failed_with(2, &["busy.wgsl"]);

    std::fs::rename(folder.path("busy.wgsl"), folder.path("renamed.wgsl")).unwrap();
    for source in ["w.cells --backend gpu", "w.png"] {
        assert_eq!(folder.digest(&format!("run {source} --until 14")), whole);
    }
    let resume = "run renamed.wgsl --seed 3 --set σ=1e30 --event at=9,set={shift=4} --until 14 --save w.cells --resume";
    folder.write("renamed.wgsl", BUSY.replace("0.2 *", "0.3 *"));
    folder.run(resume).failed_with(2, &["model"]);
    folder.write("renamed.wgsl", BUSY.replace('\n', "\r\n"));
    assert_eq!(folder.digest(resume), whole);
}

#[test]
fn a_file_of_another_name_is_known_by_what_follows_its_comments() {
    let folder = Folder::new();
    let config = "// Two armies\n2\nred (3, 9) (1, 2) (4, 4)\n0,0,9 3,9 1,2 20,9\n-0.1,0.1\n0.2\nYES\n";
    for (text, model) in [(BUSY, "notes.wgsl"), (config, "factions")] {
        folder.write("notes.txt", text);
        assert_eq!(folder.json("run notes.txt --ticks 0")["model"], model);
    }
}

#[test]
fn a_scenario_spells_out_any_code_and_a_saved_one_opens_no_file() {
    let awkward = format!("{BUSY}// ''' \"\"\" \\ \u{7} \u{FFFD}");
    let scenario = Scenario::from_wgsl("folder/a\"b.txt", &awkward).unwrap().with("weather", "north-wind").unwrap();
    let again = Scenario::from_toml(&scenario.to_toml()).unwrap();
    assert_eq!((again.model(), again.to_toml()), ("a\"b.wgsl", scenario.to_toml()));
    folder_with_files().run("run #source=brain.wgsl").failed_with(2, &["unknown model"]);
}

#[test]
fn parameters_keep_to_their_ranges_and_only_those_of_the_start_are_fixed() {
    let mut world = Simulation::new(&scenario(BUSY, 6, 6), &Backend::Cpu.into()).unwrap();
    let live = Vec::from_iter(world.scenario().about().parameters.iter().map(|it| (it.name, it.default, it.live)));
    let expected =
        [("diffusion", "0.25", true), ("weather", "stormy", true), ("shift", "-2", true), ("σ", "2.5", true)];
    assert_eq!(live, [&expected[..], &[("seeded", "on", false)]].concat());
    for (name, value, words) in [
        ("diffusion", "1.5", "a number from 0 to 1"),
        ("shift", "-6", "a whole number from -5 to 5"),
        ("σ", "1e39", "a finite number"),
        ("σ", "nan", "a finite number"),
        ("weather", "storm", "did you mean `stormy`?"),
        ("falloff", "1", "unknown parameter"),
        ("seeded", "off", "fixed once a world has started"),
    ] {
        let said = world.set(name, value).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    let before = world.statistics().unwrap();
    world.set("diffusion", 1).unwrap();
    assert_ne!(world.statistics().unwrap().value("powers_3"), before.value("powers_3"));
    let odd = Simulation::new(&scenario(BUSY, 7, 6), &Backend::Cpu.into()).unwrap_err().to_string();
    assert!(odd.contains("multiples of 2, such as 8x6"), "{odd}");
}

#[test]
fn arrays_go_out_and_come_in_with_their_types() {
    let folder = folder_with_files();
    let digest = folder.digest("run busy.wgsl --seed 2 --ticks 4 --export arrays");
    let header =
        |name: &str| String::from_utf8_lossy(&folder.read(&format!("arrays/{name}.npy"))[10..128]).into_owned();
    for (name, kind, shape) in
        [("heat", "<f4", "44)"), ("charge", "<i4", "44)"), ("lit", "|b1", "44)"), ("wind", "<f4", "44, 2)")]
    {
        assert!(header(name).contains(kind) && header(name).contains(shape), "{}", header(name));
    }
    assert_eq!(folder.digest("run busy.wgsl --import arrays --ticks 0 --export w.npz --backend gpu"), digest);
    assert_eq!(folder.digest("run busy.wgsl --import w.npz --ticks 0"), digest);
    folder.write("arrays/lit.npy", npy("<u1", false, "36, 44", &[2; 36 * 44]));
    folder.run("run busy.wgsl --import arrays").failed_with(2, &["2 is not from 0 to 1"]);
    folder.write("arrays/heat.npy", npy("<f8", false, "36, 44", bytemuck::cast_slice(&[1e300; 36 * 44])));
    folder.run("run busy.wgsl --import arrays").failed_with(2, &["1e300 is too large for an f32"]);
}

#[test]
fn a_site_keeps_its_other_fields_when_its_first_becomes_zero() {
    let mut world = Simulation::new(&scenario(SHIPPED[3].1, 4, 4), &Backend::Cpu.into()).unwrap();
    let (before, rect) = (words(&mut world, "u"), Rect::new(0, 0, 2, 1));
    world.write_array("v", rect, &Values::F32(vec![0.0, -f32::NAN])).unwrap();
    assert_eq!((&words(&mut world, "v")[..2], words(&mut world, "u")), (&[0, 0x7FC0_0000][..], before));
    assert_eq!(world.statistics().unwrap().population(), 15);
    let said = world.write_array("v", rect, &Values::U8(vec![1])).unwrap_err().to_string();
    assert_eq!(said, "v: 1 values do not make the shape (1, 2)");
}

#[test]
fn a_sweep_is_the_same_in_a_batch() {
    let sweep = "source = 'busy.wgsl'\nsize = 12\nticks = 7\nevery = 3\nreplicates = 2\noutputs = ['snapshot', 'png']\n\
        [vary]\n'σ' = [1, 3]\nshift = [-1, 2]\n[[events]]\nat = 4\nset = { diffusion = 1 }";
    assert_same_in_batches(&folder_with_files(), sweep, &[("", 8)]);
}

#[test]
fn new_writes_files_that_check_describes_and_verify_and_bench_run() {
    let folder = Folder::new();
    for (file, text) in SHIPPED {
        folder.run(&format!("new {file} --from {}", file.trim_end_matches(".wgsl"))).succeeded();
        assert!(
            folder.text(file) == text && folder.run(&format!("check {file}")).succeeded().stderr.contains("is sound")
        );
    }
    folder.run("new mine").succeeded();
    folder.write("mine.wgsl", folder.text("mine.wgsl") + "// mine");
    folder.run("new mine.wgsl").failed_with(2, &["already there"]);
    folder.run("new other.wgsl --from brian").failed_with(2, &["did you mean `brain`?"]);
    assert!(folder.text("mine.wgsl").ends_with("// mine") && folder.names().len() == 8);

    let found = folder.json("check mine.wgsl");
    assert_eq!(found, folder.json("models mine.wgsl")["models"][0]);
    assert_eq!(found["fields"], json!([{ "name": "tree", "type": "bool" }, { "name": "burning", "type": "bool" }]));
    assert_eq!(folder.json("verify mine.wgsl --size 40 --ticks 20 --set lightning=0.001")["matches"], true);
    assert!(
        folder
            .run("bench dilemma.wgsl --size 32 --ticks 2 --warmup 1 --backend cpu")
            .succeeded()
            .stdout
            .contains("settle")
    );
}

#[test]
fn the_files_in_the_manual_run_and_stay_alive() {
    for page in [include_str!("../../../README.md"), include_str!("../../../docs/own-model.md")] {
        let blocks = page.split("```wgsl\n").skip(1).filter_map(|rest| rest.split("```").next());
        let mut world = Simulation::new(&scenario(&String::from_iter(blocks), 256, 256), &Backend::Cpu.into()).unwrap();
        world.advance(300).unwrap();
        assert!(world.statistics().unwrap().population() > 1000);
    }
}
