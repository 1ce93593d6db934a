//! Scenario files, as people write and save them.

use cellarium::Scenario;

use crate::support::{Folder, model_names};

const PLAIN: &str = "model = \"competition\"\nsize = \"48x32\"\nseed = 7\nedges = \"walls\"\n\n[parameters]\nvictory = \"costly\"\nmutation = 0.05\n";

#[test]
fn a_scenario_means_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let expected =
        folder.digest("run --size 48x32 --seed 7 --edges walls --set victory=costly --set mutation=0.05 --ticks 30");
    let utf16: Vec<u8> = format!("\u{FEFF}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        PLAIN.into(),
        format!("\u{FEFF}{}", PLAIN.replace('\n', "\r\n")).into(),
        PLAIN.replace('\n', "\r").into(),
        PLAIN.to_uppercase().into(),
        PLAIN
            .replace("48x32", "48 x 32")
            .replace("costly", "Costly_Victory")
            .replace('7', "\"7\"")
            .replace("0.05", "5e-2")
            .into(),
        [b"# caf\xE9\n", PLAIN.as_bytes()].concat(),
        utf16,
    ];
    for (number, bytes) in spellings.iter().enumerate() {
        folder.write("s.toml", bytes);
        assert_eq!(folder.digest("run s.toml --ticks 30"), expected, "spelling {number}");
    }
}

#[test]
fn flags_override_the_file() {
    let folder = Folder::new();
    folder.write("s.toml", PLAIN);
    let report = folder.json("run s.toml --ticks 0 --size 10 --seed 9 --edges torus --set victory=conquest");
    assert!(report["width"] == 10 && report["seed"] == 9 && report["edges"] == "torus");
    assert!(report["parameters"]["victory"] == "conquest" && report["parameters"]["mutation"] == 0.05);
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let mistakes: &[(&str, &[&str])] = &[
        ("seed = 1\nsise = 64", &["line 2", "did you mean `size`"]),
        ("[parameters]\n\nmutaton = 0.1", &["line 3", "did you mean `mutation`"]),
        ("victory = \"costly\"", &["line 1", "below a line `[parameters]`"]),
        ("[parameters]\nseed = 3", &["line 2", "above `[parameters]`"]),
        ("[parameters]\nvictory = costly", &["line 2", "`victory = costly`"]),
        ("[parameters]\nmutation = [0.1, 0.2]", &["line 2", "a number from 0 to 1"]),
        ("[parameters]\nthreshold_min = 99", &["line 2", "must not be above"]),
        ("seed = 1\nSeed = 2", &["twice"]),
        ("seed = -4", &["line 1", "seed must be"]),
        ("model = \"chess\"", &["unknown model `chess`"]),
        ("", &["empty"]),
    ];
    let folder = Folder::new();
    for (text, words) in mistakes {
        folder.write("s.toml", text);
        folder.run("run s.toml").failed_with(2, &[&["s.toml"], *words].concat());
    }
}

#[test]
fn a_written_scenario_reads_back_the_same_with_any_seed() {
    for (name, seed) in model_names().iter().flat_map(|name| [(name, 0), (name, u64::MAX)]) {
        let text = Scenario::new(name).unwrap().with_seed(seed).to_toml();
        let read = Scenario::from_toml(&text).unwrap();
        assert_eq!((read.to_toml(), read.seed()), (text, Some(seed)));
    }
}

#[test]
fn an_older_encoding_is_refused_in_a_name_or_a_path_and_passes_in_a_comment() {
    let folder = crate::support::Folder::new();
    for text in [
        &b"size = 8\n[[events]]\nname = 'caf\xE9'\nat = 1\nkill = 1"[..],
        b"size = 8\n[parameters]\nterrain = '\xEEle.png'",
    ] {
        folder.write("s.toml", text);
        folder.run("run s.toml").failed_with(2, &["s.toml: line 3", "not UTF-8"]);
    }
    folder.write("s.toml", b"size = 8 # caf\xE9");
    folder.run("run s.toml --ticks 0").succeeded();
}
