//! Telling water from land, and knowing a map by its content.

use cellarium::factions::Plot;
use cellarium::{Backend, Scenario, Simulation};
use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::{Folder, Plot as _, data, scenario};

fn world_on(map: &std::path::Path, width: u32, height: u32) -> Simulation {
    let scenario = scenario("factions", width, height, "founders=0").with("map", map.display()).unwrap();
    Simulation::new(&scenario, &Backend::Cpu.into()).unwrap()
}

fn water(world: &mut Simulation) -> Vec<u8> {
    Plot::all(world).iter().map(|plot| plot.water).collect()
}

/// Land, but for some columns of sea on the left.
pub fn draw(folder: &Folder, name: &str, sea: u32) {
    let pixel = |x, _| Rgba(if x < sea { [20, 60, 200, 255] } else { [90, 160, 60, 255] });
    RgbaImage::from_fn(8, 8, pixel).save(folder.path(name)).unwrap();
}

#[test]
fn a_transparent_sea_is_water_and_a_jpegs_noise_is_not() {
    let [mut drawn, mut noisy, mask] = ["alpha-sea-black.png", "jpeg-grey-land.jpg", "mask-sea.png"]
        .map(|name| world_on(&data("maps").join(name), 200, 160));
    let truth = water(&mut drawn);
    assert_eq!(truth.iter().filter(|water| **water == 1).count(), 22_492);
    let wrong = water(&mut noisy).iter().zip(&truth).filter(|(found, truth)| found != truth).count();
    assert!(wrong < 400, "{wrong} sites, where only the coast's own may bleed");
    assert!(drawn.warnings().is_empty() && mask.warnings()[0].contains("mask-sea.png: the map has no water"));
}

#[test]
fn each_colour_is_what_a_map_means_by_it_in_every_format() {
    let seas =
        [[0, 0, 255], [0, 255, 255], [64, 224, 208], [0, 128, 128], [170, 211, 223], [216, 242, 254], [5, 5, 60]];
    let lands =
        [[150, 150, 158], [250, 250, 255], [0, 0, 0], [90, 240, 200], [128, 0, 128], [34, 139, 34], [200, 180, 120]];
    let pale = [[230, 240, 250], [200, 200, 204], [255, 255, 255]];
    let folder = Folder::new();
    for (colors, wet) in [([seas, lands].concat(), 7), (pale.to_vec(), 1)] {
        let pixel = |x: u32, _| Rgba([0, 1, 2, 3].map(|channel| *colors[x as usize].get(channel).unwrap_or(&255)));
        let image = RgbaImage::from_fn(colors.len() as u32, 3, pixel);
        for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::Tiff] {
            image.save_with_format(folder.path("map"), format).unwrap();
            let expected: Vec<u8> = (0..colors.len()).map(|x| u8::from(x < wet)).collect();
            assert_eq!(water(&mut world_on(&folder.path("map"), image.width(), 3)), expected.repeat(3), "{format:?}");
        }
    }
}

#[test]
fn a_picture_and_a_scenarios_text_need_the_map_no_longer() {
    let folder = Folder::new();
    draw(&folder, "m.png", 2);
    let report = folder.json("run factions --size 30 --set map=m.png --ticks 20 --png p.png");
    let mut world = world_on(&folder.path("m.png"), 30, 30);
    draw(&folder, "m.png", 5);
    assert!(report["parameters"]["map"] == "m.png" && report["digest"] == folder.digest("run p.png --ticks 0"));
    let text = world.scenario().to_toml();
    let mut again = Simulation::new(&Scenario::from_toml(&text).unwrap(), &Backend::Cpu.into()).unwrap();
    assert_eq!(water(&mut again), water(&mut world));
    let refusal = Scenario::from_toml(&text.replace("\"8x8 ", "\"8x9 ")).unwrap_err().to_string();
    assert!(refusal.contains("the attached file is damaged"), "{refusal}");
}

#[test]
fn a_run_resumes_on_the_same_map_by_any_path_and_on_no_other() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("p")).unwrap();
    draw(&folder, "p/m.png", 2);
    folder.write("p/w.toml", "model = 'factions'\nsize = 20\nseed = 1\n[parameters]\nmap = 'm.png'");
    folder.run("run p/w.toml --until 5 --save w.cells --resume").succeeded();
    assert!(folder.run("run ./p/w.toml --until 9 --save w.cells --resume").succeeded().stderr.contains("at tick 5"));
    draw(&folder, "p/m.png", 3);
    folder.run("run p/w.toml --until 12 --save w.cells --resume").failed_with(2, &["`m.png` with other content"]);
}
