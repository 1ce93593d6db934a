//! Life beside Golly's `bgolly`, on the patterns that its package installs. Those files are not ours to ship.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Folder, Outcome};

fn collection() -> PathBuf {
    std::env::var_os("GOLLY_PATTERNS").map_or_else(|| "/usr/share/golly/Patterns".into(), PathBuf::from)
}

/// The body of the RLE that bgolly writes after `ticks`, which is the shape whatever its position, and its population.
fn by_golly(folder: &Folder, file: &Path, ticks: u64) -> (String, u64) {
    let mut bgolly = Command::new("bgolly");
    bgolly.args(["-a", if file.to_string_lossy().contains(".mc") { "HashLife" } else { "QuickLife" }]);
    bgolly.args(["-m", &ticks.to_string(), "-o"]).arg(folder.path("golly.rle")).arg(file);
    let said = Outcome::of(&mut bgolly).succeeded().stdout;
    let population = said.lines().rev().find_map(|line| line.split_once(": ")?.1.replace(',', "").parse().ok());
    (body(&folder.text("golly.rle")), population.unwrap_or_else(|| panic!("{said}")))
}

fn body(rle: &str) -> String {
    rle.lines().filter(|line| !line.starts_with(['#', 'x'])).collect()
}

/// Runs a file in both programs up to generation `end`. Then bgolly carries on from what we wrote.
#[track_caller]
fn assert_same_as_golly(file: &Path, end: u64, flags: &str) {
    let folder = Folder::new();
    let ours = |end: u64| {
        let said =
            Outcome::of(folder.command(&format!("run --until {end} --pattern-out ours.rle --json {flags}")).arg(file))
                .succeeded();
        (
            body(&folder.text("ours.rle")),
            serde_json::from_str::<serde_json::Value>(&said.stdout).unwrap()["population"].as_u64().unwrap(),
        )
    };
    let later = ours(end + 8);
    assert!(ours(end) == by_golly(&folder, file, end), "{file:?}: {}", folder.text("ours.rle").lines().nth(1).unwrap());
    assert!(by_golly(&folder, &folder.path("ours.rle"), end + 8) == later, "{file:?}, carried on by bgolly");
}

#[test]
fn patterns_from_the_collection_run_as_they_do_in_golly() {
    for (name, backend) in [
        ("Life/Bounded-Grids/agar-p3.rle", "gpu"),
        ("Life/Bounded-Grids/lightspeed-bubble.rle", "gpu"),
        ("Life/Guns/period-52-glider-gun.rle", "reference"),
        ("Life/Guns/infinite-Corderships-gun.rle.gz", "cpu"),
        ("Life/Methuselahs/acorn.lif", "gpu"),
        ("Life/Breeders/breeder.lif", "cpu"),
        ("Life/Miscellaneous/four-primers.rle.gz", "cpu"),
        ("HashLife/jagged.mc", "cpu"),
        ("HashLife/gotts-dots.mc", "cpu"),
        ("Life-Like/Day-and-Night-gun-and-antigun.rle", "gpu"),
        ("Life-Like/persian-rugs.lif", "cpu"),
        ("Life-Like/replicator.rle", "cpu"),
        ("Non-Totalistic/p42-knightship.rle", "gpu"),
        ("Non-Totalistic/JustFriends/spaceships.rle", "cpu"),
    ] {
        assert_same_as_golly(&collection().join(name), 100, &format!("--backend {backend}"));
    }
}

#[test]
fn patterns_that_spread_run_as_in_golly_for_long() {
    for (name, ticks) in [
        ("Methuselahs/acorn.lif", 30_000),
        ("Guns/period-52-glider-gun.rle", 5000),
        ("Puffers/puffer-train.rle", 3000),
        ("Rakes/spider-rake.rle", 3000),
        ("Breeders/spacefiller.rle", 1000),
        ("Breeders/switch-engine-ping-pong.rle", 3000),
    ] {
        assert_same_as_golly(&collection().join("Life").join(name), ticks, "");
    }
}

#[test]
fn each_family_of_rules_runs_as_it_does_in_golly() {
    let folder = Folder::new();
    let letters = ["ce", "ceaikn", "ceaiknjqry", "ceaiknjqrytwz", "ceaiknjqry", "ceaikn", "ce"];
    let hensel = letters
        .iter()
        .zip(1..)
        .flat_map(|(letters, count)| letters.chars().map(move |letter| format!("B{count}{letter}/S012345678")));
    let map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    let others = [
        "B36/S125",
        "B2/S34H",
        "B13/S012V",
        "B37/S2-i34q",
        &map.replace("7oaI", "7pbI"),
        "MAPFgFoF2gXgH5oF4B+gH4A6A",
        "MAPHmlphg",
    ];
    for (rule, edges) in hensel.chain(others.map(str::to_owned)).zip(["torus", "walls"].into_iter().cycle()) {
        folder.run(&format!("run life --set rule={rule} --size 70x45 --edges {edges} --set density=0.5 --seed 1 --ticks 0 --pattern-out soup.rle")).succeeded();
        assert_same_as_golly(&folder.path("soup.rle"), 3, "--backend cpu");
    }
}
