//! What is handed on names no folder of the machine that made it.

use std::path::Path;

use crate::support::{Folder, data, npy};

fn assert_names_no_folder(path: &Path) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| assert_names_no_folder(&entry.unwrap().path()));
    }
    let bytes = std::fs::read(path).unwrap();
    let said = match png::Decoder::new(std::io::Cursor::new(&bytes)).read_info() {
        Ok(picture) => picture.info().utf8_text[0].get_text().unwrap(),
        Err(_) => String::from_utf8_lossy(&bytes).into_owned(),
    };
    assert!(!said.contains("private"), "{}: {said}", path.display());
}

#[test]
fn pictures_snapshots_sweeps_and_tournaments_keep_only_a_files_own_name() {
    let folder = Folder::new();
    for (name, ground) in [("private/a", 1), ("private/b", 2), ("out", 0)] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
        if ground > 0 {
            folder.write(&format!("{name}/t.npy"), npy("|u1", false, "8, 8", &[ground; 64]));
            folder.write(&format!("{name}/islands"), npy("|u1", false, "8, 8", &[ground; 64]));
            folder.run(&format!("run --size 8 --seed {ground} --ticks 0 --champion {name}/g.json")).succeeded();
        }
    }
    std::fs::copy(data("maps/mask-sea.png"), folder.path("private/map.png")).unwrap();
    let [a, b] = ["a", "b"].map(|name| folder.path("private").join(name).display().to_string());
    let event = format!("--event at=2,set={{terrain='{b}/t.npy'}},release='{b}/g.json' --set zone2.death=0.5");
    for (world, name) in [
        (format!("--set terrain={a}/t.npy --set genomes={a}/g.json {event}"), "a"),
        (format!("--size 8 --set terrain={a}/islands"), "b"),
        ("factions --size 20 --set map=private/map.png".to_owned(), "c"),
    ] {
        let digest = folder.digest(&format!("run {world} --ticks 5 --png out/{name}.png --save out/{name}.cells"));
        assert_eq!(folder.digest(&format!("run out/{name}.png --ticks 0")), digest);
    }
    let vary = format!("terrain = ['{a}/t.npy', '{b}/t.npy']\ngenomes = ['{a}/g.json;{b}/g.json']");
    folder.write("s.toml", format!("ticks = 1\noutputs = ['png', 'snapshot', 'species']\n[vary]\n{vary}"));
    folder.run("sweep s.toml --out out/sweep").succeeded();
    folder
        .run(&format!("tournament {a}/g.json {b}/g.json --size 8 --ticks 1 --set terrain={a}/t.npy --out out/games"))
        .succeeded();
    assert_names_no_folder(&folder.path("out"));

    let rows = folder.rows("out/sweep/results.csv");
    assert_eq!(
        [&rows[0]["terrain"], &rows[3]["terrain"], &rows[3]["genomes"]],
        ["t.npy", "t.npy (2)", "g.json;g.json"]
    );
    assert!(folder.text("out/games/matrix.csv").starts_with("genome,g,g (2)\n"));
}
