//! `config.txt`, the same in TOML, and maps.

use cellarium::factions::Plot;
use cellarium::{Backend, Error, Simulation};
use image::{ImageFormat, Rgb, RgbImage};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{Folder, Plot as _, cases, data};

fn sample(name: &str) -> String {
    std::fs::read_to_string(data("factions").join(name)).unwrap()
}

#[test]
fn every_spelling_gives_the_same_world() {
    let toml = "model = \"factions\"\n[parameters]\nmutation = [-0.1, 0.1]\nmutation_chance = 0.2\ndisease = true\n\
        factions = [\"Red 60,90 15,30 120,100\", \"purple 40,70 10,20 300,240\", \"0,255,255 80,120 30,45 450,380\"]";
    let commented = sample("ok-brackets.txt").replace('\n', "  # as before\n\n");
    let folder = Folder::new();
    let digests =
        [sample("ok-brackets.txt"), sample("ok-compact.txt"), sample("ok-labelled.txt"), commented, toml.to_owned()]
            .map(|text| {
                folder.write("config.txt", text);
                let report = folder.json("run config.txt --seed 1 --ticks 60");
                assert!(
                    report["statistics"]["population_3"].as_u64() > Some(50)
                        && report["statistics"]["population_4"].is_null()
                );
                report["digest"].clone()
            });
    assert!(digests.iter().all(|digest| *digest == digests[0]));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let good = sample("ok-brackets.txt");
    let nine = format!("9\n{}-0.1,0.1\n0.2\n1\n", "red 1,2 1,2 5,5\n".repeat(9));
    for (text, words) in [
        (sample("bad-count.txt"), "line 4: faction 3 of 3: `-0.1,0.1` is not a faction"),
        (sample("bad-range.txt"), "line 2: faction 1 of 1: the range of strengths runs backwards: 90 is above 60"),
        (nine, "line 1: the number of factions: there must be 1 to 8 factions, not 9"),
        (good.replacen('3', "2", 1), "line 4: the mutation range: here stands one more faction"),
        (good.replace("purple", "purpel"), "line 3: faction 2 of 3: unknown colour `purpel` (did you mean `purple`?)"),
        (good.replace("450", "600"), "line 4: factions: the home of faction 3, (600, 380), is off the 600x480 map"),
        (good.replace("YES", "maybe"), "line 7: disease: disease must be on or off"),
        (good.replace("YES\n", ""), "line 7: the file ends before disease"),
    ] {
        let folder = Folder::new();
        folder.write("config.txt", text);
        folder.run("run config.txt").failed_with(2, &[&format!("config.txt: {words}")]);
    }
    let folder = Folder::new();
    folder.write("config.txt", good.replace("450", "600"));
    folder.run("run config.txt --size 700x480 --ticks 0").succeeded();
    folder
        .run(&format!("run factions --set factions={}", "red,1,2,1,2,5,5;".repeat(9)))
        .failed_with(2, &["1 to 8 factions, not 9"]);
}

/// Water on the left, and on the right land of two colours that have much blue in them.
fn coast(format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let pixel = |x, y| {
        Rgb(if x < 32 {
            [20, 60, 200]
        } else if y < 16 {
            [250, 20, 200]
        } else {
            [90, 240, 200]
        })
    };
    RgbImage::from_fn(64, 32, pixel).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn a_map_is_scaled_to_the_world_and_found_beside_its_scenario() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let folder = Folder::new();
        folder.write("coast", coast(format));
        folder.write(
            "s.toml",
            "model = 'factions'\nsize = '20x90'\n[parameters]\nmap = 'coast'\nfactions = 'red 5,5 5,5 2,2'",
        );
        let mut world = Simulation::open(folder.path("s.toml"), &Backend::Cpu.into()).unwrap();
        assert!(Plot::all(&mut world).iter().zip(0..).all(|(plot, index)| (plot.water == 1) == (index % 20 < 10)));
        assert_eq!(world.warnings(), ["the home of faction 1, (2, 2), is in water, so it starts on the nearest land"]);

        assert!(
            folder
                .run("run s.toml --ticks 3 --save w.cells")
                .succeeded()
                .stderr
                .contains("warning: the home of faction 1")
        );
        std::fs::remove_file(folder.path("coast")).unwrap();
        folder.run("run w.cells --ticks 3").succeeded();
    }
}

#[test]
fn a_map_that_cannot_be_used_is_refused_with_its_name() {
    let (png, jpeg, mut sea) = (coast(ImageFormat::Png), coast(ImageFormat::Jpeg), std::io::Cursor::new(Vec::new()));
    RgbImage::from_pixel(4, 4, Rgb([0, 0, 9])).write_to(&mut sea, ImageFormat::Png).unwrap();
    for (bytes, words) in [
        (&png[..png.len() / 2], "damaged"),
        (&jpeg[..jpeg.len() - 30], "damaged"),
        (b"GIF89a", "neither a PNG nor a JPEG"),
        (sea.get_ref(), "no land"),
    ] {
        let folder = Folder::new();
        folder.write("world.img", bytes);
        folder.run("run factions --set map=world.img").failed_with(2, &["world.img", words]);
    }
    Folder::new().run("run factions --set land=0").failed_with(2, &["no land"]);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_damaged_config_or_map_is_refused_or_read(at: Index, byte: u8, as_jpeg: bool) {
        let (folder, mut config) = (Folder::new(), b"2\nred (3, 9) (1, 2) (4, 4)\n0,0,9 3,9 1,2 20,9\n-0.1,0.1\n0.2\nYES\n".to_vec());
        let mut map = coast(if as_jpeg { ImageFormat::Jpeg } else { ImageFormat::Png });
        (*at.get_mut(&mut config), *at.get_mut(&mut map)) = (byte % 128, byte);
        folder.write("config.txt", config);
        folder.write("map", map);
        folder.write("s.toml", "model = 'factions'\nsize = 20\n[parameters]\nmap = 'map'");
        for name in ["config.txt", "s.toml"].into_iter().skip(usize::from(byte % 4 != 0)) {
            let outcome = Simulation::open(folder.path(name), &Backend::Cpu.into());
            prop_assert!(matches!(outcome, Ok(_) | Err(Error::Input(_))));
        }
    }
}
