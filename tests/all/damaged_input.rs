//! Damaged, foreign and dishonest files are refused by name.

use cellarium::{Backend, Error, Scenario, Simulation};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{Folder, cases, data};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(data("released").join(name)).unwrap()
}

fn open(bytes: &[u8]) -> Result<Simulation, String> {
    let folder = Folder::new();
    folder.write("given", bytes);
    Simulation::open(folder.path("given"), &Backend::Cpu.into()).map_err(|error| {
        assert!(
            matches!(error, Error::Input(_) | Error::TooLarge(_)) && error.to_string().contains("given: "),
            "{error}"
        );
        error.to_string()
    })
}

/// The fixture with one of its two frames changed, and that frame's length and checksum made right again.
fn forged(frame: usize, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let file = fixture("v1.cells");
    let end_of = |start: usize| start + 8 + u32::from_le_bytes(file[start..start + 4].try_into().unwrap()) as usize;
    let start = (0..frame).fold(12, |start, _| end_of(start));
    let mut body = file[start + 4..end_of(start) - 4].to_vec();
    change(&mut body);
    [
        &file[..start],
        &(body.len() as u32).to_le_bytes(),
        &body,
        &crc32fast::hash(&body).to_le_bytes(),
        &file[end_of(start)..],
    ]
    .concat()
}

fn with_header(from: &str, to: &str) -> Vec<u8> {
    forged(0, |header| {
        let text = String::from_utf8(header.clone()).unwrap();
        assert!(text.contains(from));
        *header = text.replace(from, to).into();
    })
}

fn contents(scenario: &Scenario) -> impl PartialEq + std::fmt::Debug + use<> {
    let about = scenario.about();
    let values: Vec<_> = about.parameters.iter().map(|parameter| scenario.parameter(parameter.name)).collect();
    (about.name, scenario.size(), scenario.edges(), scenario.seed(), values)
}

#[test]
fn each_kind_of_bad_file_is_refused_with_its_cause() {
    let whole = fixture("v1.cells");
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let mut foreign_picture = Vec::new();
    png::Encoder::new(&mut foreign_picture, 1, 1).write_header().unwrap().write_image_data(&[0]).unwrap();
    let refusals = [
        (whole[..whole.len() - 100].to_vec(), "truncated"),
        (whole[..5].to_vec(), "truncated"),
        (flipped, "checksum"),
        ([&whole[..8], &[2, 0, 0, 0], &whole[12..]].concat(), "format version 2"),
        ([&whole[..12], &[0xFF; 4], &whole[16..]].concat(), "impossible length"),
        (with_header("9x7", "1048576x1048576"), "TiB of memory"),
        (with_header("9x7", "2000x2000"), "do not make a 2000x2000 competition world"),
        (with_header("\"tick\":12", "\"tick\":18446744073709551615"), "out of range"),
        (with_header("competition", "chess"), "unknown model"),
        (b"\x7fELF\x02\x01\x01\0\0\0".to_vec(), "not a model file, a scenario"),
        (foreign_picture, "carries no world"),
    ];
    for (bytes, words) in refusals {
        let message = open(&bytes).unwrap_err();
        assert!(message.contains(words), "expected {words:?} in: {message}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_flipped_bit_or_cut_in_a_snapshot_is_refused(at: Index, near_the_start: bool, bit in 0..8) {
        let mut bytes = fixture("v1.cells");
        let at = at.index(if near_the_start { 500 } else { bytes.len() });
        prop_assert!(open(&bytes[..at]).is_err());
        bytes[at] ^= 1u8 << bit;
        prop_assert!(open(&bytes).is_err());
    }

    #[test]
    fn damage_under_a_right_checksum_never_gives_another_world(at: Index, near_the_start: bool, byte: u8) {
        let bytes = forged(1, |block| {
            let at = at.index(if near_the_start { 60 } else { block.len() });
            block[at] = byte;
        });
        if let Ok(mut world) = open(&bytes) {
            prop_assert_eq!(world.digest().unwrap(), open(&fixture("v1.cells")).unwrap().digest().unwrap());
        }
    }

    #[test]
    fn a_damaged_picture_is_refused_or_gives_the_right_world(at: Index, byte: u8, cut: bool) {
        let mut bytes = fixture("v1.png");
        let at = at.index(bytes.len());
        if cut { bytes.truncate(at) } else { bytes[at] = byte }
        if let Ok(mut world) = open(&bytes) {
            prop_assert_eq!(world.digest().unwrap(), open(&fixture("v1.cells")).unwrap().digest().unwrap());
        }
    }

    #[test]
    fn a_damaged_scenario_is_refused_or_is_valid(edits: Vec<(Index, char)>) {
        let mut letters: Vec<char> = String::from_utf8(fixture("v1.toml")).unwrap().chars().collect();
        edits.iter().take(3).for_each(|(at, letter)| *at.get_mut(&mut letters) = *letter);
        match Scenario::from_toml(&letters.into_iter().collect::<String>()) {
            Ok(scenario) => {
                let again = Scenario::from_toml(&scenario.to_toml()).unwrap();
                prop_assert_eq!(contents(&again), contents(&scenario));
            }
            Err(error) => prop_assert!(matches!(error, Error::Input(_))),
        }
    }
}
