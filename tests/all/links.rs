//! Links as SOURCE.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use cellarium::{Backend, Simulation};
use serde_json::{Value, json};

use crate::support::{Folder, data, scenario};

fn zipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).and_then(|()| packer.finish()).unwrap()
}

/// A link to tick 0 of `scenario`, with `more` in its record.
fn forged(scenario: &str, more: Value) -> String {
    let mut record = json!({
        "format": 2, "program": "", "scenario": scenario, "tick": 0, "digest": "", "replayable": true, "events": [], "added": 0
    });
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("#world={}", BASE64_URL_SAFE_NO_PAD.encode(zipped(record.to_string().as_bytes())))
}

#[test]
fn only_the_fragment_is_read_and_its_keys_are_the_flags() {
    let folder = Folder::new();
    let wanted = folder.digest("run life --size 40x30 --seed 1 --edges walls --set rule=B36/S23 --ticks 25");
    for site in ["", "https://site.invalid/a/index.html?size=9", "HTTP://site.invalid"] {
        let link = format!("{site}#source=life&size=40x30&seed=1&edges=walls&until=20&backend=gpu&rule=B36%2FS23");
        assert_eq!(folder.digest(&format!("run {link} --ticks 5")), wanted);
        assert_eq!(folder.digest(&format!("run {link} --until 25")), wanted);
    }
    let glider = folder.digest("run life --set pattern=glider --ticks 30");
    assert_eq!(folder.digest("run #source=life&pattern=glider&until=30 --ticks 0"), glider);
    folder.write("#a=b", "size = 8\nseed = 1");
    assert_eq!(folder.digest("run #a=b --ticks 1"), folder.digest("run --size 8 --seed 1 --ticks 1"));
}

#[test]
fn a_released_link_opens_and_a_run_from_it_resumes() {
    let (folder, link) = (Folder::new(), std::fs::read_to_string(data("released/v1-link.txt")).unwrap());
    assert_eq!(folder.digest(&format!("run {link} --ticks 0")), "b91f5fafba94e8f4");
    folder.run(&format!("run {link} --until 20 --save a.cells --resume")).succeeded();
    let resumed = folder.digest(&format!("run {link} --until 30 --save a.cells --resume"));
    assert_eq!(resumed, folder.digest(&format!("run {link} --until 30")));
}

#[test]
fn a_link_never_opens_a_file() {
    let folder = Folder::new();
    std::fs::copy(data("ecology/plain.json"), folder.path("g.json")).unwrap();
    std::fs::copy(data("maps/mask-sea.png"), folder.path("m.png")).unwrap();
    let record = |rest: &str| forged(&format!("size = 8\nseed = 1\n{rest}"), json!({}));
    let change = json!({ "origin": "size = 8\nseed = 1", "changes": [[0, { "set": { "name": "neutral", "value": "g.json" } }]] });
    let log = BASE64_STANDARD.encode(zipped(change.to_string().as_bytes()));
    for link in [
        "#genomes=g.json".to_owned(),
        "#neutral=g.json".to_owned(),
        "#terrain=m.png".to_owned(),
        "#source=factions&map=m.png".to_owned(),
        record("[parameters]\ngenomes = 'g.json'"),
        record("model = 'factions'\n[parameters]\nmap = 'm.png'"),
        record("[[events]]\nat = 1\nrelease = 'g.json'"),
        record("[[events]]\nat = 1\nset = { terrain = 'm.png' }"),
        forged("size = 8\nseed = 1", json!({ "replayable": false, "log": log })),
    ] {
        folder.run(&format!("run {link} --ticks 0")).failed_with(2, &["the link", "no file can be named here"]);
    }
    folder.run("run #source=g.json").failed_with(2, &["the link", "model or preset"]);
}

#[test]
fn a_damaged_or_oversized_link_is_refused_by_its_cause() {
    let (folder, whole) = (Folder::new(), forged("size = 8\nseed = 1", json!({})));
    let mut plain = Simulation::new(&scenario("competition", 8, 8, "").with_seed(1), &Backend::Cpu.into()).unwrap();
    assert_eq!(folder.digest(&format!("run {whole} --ticks 0")), plain.digest().unwrap().to_string());
    let log = BASE64_STANDARD.encode(zipped(&vec![b' '; 9 << 20]));
    for (link, cause) in [
        (whole[..whole.len() - 4].to_owned(), "damaged or cut short"),
        (whole.replacen("eJ", "eK", 1), "damaged or cut short"),
        (format!("{whole}&seed=2"), "cannot also set `seed`"),
        (format!("#world={}", "A".repeat(40_000)), "may have up to 32,000"),
        (forged(&" ".repeat(2 << 20), json!({})), "takes more than 1"),
        (forged("seed = 1", json!({ "replayable": false, "log": log })), "timeline takes more than 8"),
        (forged("seed = 1\n[attached]\nm = '30000x30000 eJw='", json!({})), "more than 16,777,216 points"),
        (forged("seed = 1", json!({ "replayable": false })), "no timeline"),
        (forged("seed = 1", json!({ "format": 9 })), "Use a newer cellarium"),
        (forged("size = 8\nseed = 1", json!({ "digest": "0" })), "did not give the world"),
        ("https://site.invalid/world.toml".to_owned(), "nothing is fetched"),
        ("#seed=1&SEED=2".to_owned(), "given twice"),
        ("#seed=1&size".to_owned(), "is not NAME=VALUE"),
        ("#until=-1".to_owned(), "until must be"),
        ("#densty=1".to_owned(), "density"),
    ] {
        folder.run(&format!("run {link} --ticks 0")).failed_with(2, &["the link", cause]);
    }
}

#[test]
fn a_link_opens_with_whatever_a_message_has_put_around_it() {
    let (folder, shared) = (Folder::new(), std::fs::read_to_string(data("released/v1-link.txt")).unwrap());
    let fragment = &shared.trim()[shared.find('#').unwrap()..];
    for link in
        [&format!("https://site.invalid/{fragment}"), fragment, "https://site.invalid/#size=9&seed=1&source=colonies"]
    {
        let digest = folder.digest(&format!("run {link} --ticks 0"));
        let (head, tail) = link.split_at(link.len() - 12);
        for pasted in [
            format!("{link}&fbclid=IwAR0-x_y"),
            format!("{link}?utm_source=chat&utm_medium=x"),
            format!("<{link}>"),
            format!("({link})."),
            format!("[my world]({link})"),
            format!("“{link}”,"),
            format!("{link}.\n"),
            format!("{head}\r\n  {tail}"),
            format!("{head}\n> {tail}"),
        ] {
            let said = crate::support::Outcome::of(folder.command("run --ticks 0").arg(&pasted)).succeeded().stderr;
            assert!(said.contains(&digest), "{pasted}");
        }
    }
    folder.run("run #source=life&rule=B3%E9").failed_with(2, &["not UTF-8"]);
}
