//! Terrain from arrays, pictures and generators.

use std::collections::BTreeSet;

use cellarium::{Backend, Simulation};
use image::{Rgba, RgbaImage};

use crate::support::{BACKENDS, Folder, banded, data, living, npy, scenario};

type Sites = BTreeSet<(u32, u32)>;

/// The sites that hold a cell after one tick of a full world in which nothing divides.
fn survivors(width: u32, height: u32, settings: &str) -> Sites {
    let start = scenario("competition", width, height, &format!("density=1 {settings}"));
    let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
    world.advance(1).unwrap();
    living(&mut world).into_iter().map(|(site, _)| site).collect()
}

/// The sizes of the parts between which no child can pass, on a torus.
fn parts(mut open: Sites, [width, height]: [u32; 2]) -> Vec<usize> {
    let mut sizes = Vec::new();
    while let Some(first) = open.pop_first() {
        let (before, mut edge) = (open.len() + 1, vec![first]);
        while let Some((x, y)) = edge.pop() {
            let around = (0..9).map(|step| ((x + width + step % 3 - 1) % width, (y + height + step / 3 - 1) % height));
            edge.extend(around.filter(|site| open.remove(site)));
        }
        sizes.push(before - open.len());
    }
    sizes
}

#[test]
fn islands_are_apart_and_a_maze_is_all_one_piece() {
    for (size @ [width, height], seed) in
        [[64, 64], [200, 150], [97, 200]].into_iter().flat_map(|it| [(it, 0), (it, 1), (it, 2)])
    {
        let of = |kind| parts(survivors(width, height, &format!("terrain={kind},count=4,seed={seed}")), size);
        let tracts = 4 * ((4 * width.min(height) + width.max(height) / 2) / width.max(height)) as usize;
        let tenth = (width * height) as usize / tracts / 10;
        assert_eq!(of("islands").into_iter().filter(|sites| *sites > tenth).count(), tracts, "{size:?} {seed}");
        assert_eq!(of("maze").len(), 1);
    }
}

#[test]
fn a_gradient_runs_from_west_to_east_and_patches_have_every_zone() {
    let columns = |sites: Sites| Vec::from_iter(BTreeSet::from_iter(sites.into_iter().map(|(x, _)| x)));
    assert_eq!(columns(survivors(12, 3, "terrain=gradient,zones=4 death=1 zone2.death=0")), [3, 4, 5]);
    let in_zone = |zone| survivors(50, 50, &format!("terrain=patches,zones=5 death=1 zone{zone}.death=0")).len();
    let sites: Vec<usize> = (1..=5).map(in_zone).collect();
    assert!(sites.iter().sum::<usize>() == 2500 && sites.iter().all(|sites| *sites > 250), "{sites:?}");
}

#[test]
fn generated_terrain_fits_the_smallest_and_thinnest_worlds_and_ignores_the_worlds_seed() {
    for kind in ["islands,count=256", "patches,count=256", "maze,count=256", "maze,count=1", "gradient,zones=15"] {
        for [width, height] in [[3, 3], [3, 900], [900, 3]] {
            let start = scenario("competition", width, height, &format!("density=1 terrain={kind}"));
            let open = |seed| {
                let mut world = Simulation::new(&start.clone().with_seed(seed), &Backend::Cpu.into()).unwrap();
                world.array("energy", start.size().rect()).unwrap()
            };
            assert_eq!(open(1), open(2));
        }
    }
}

#[test]
fn a_picture_is_stretched_and_takes_the_nearest_colour() {
    let folder = Folder::new();
    let colors = [
        [250, 250, 250, 255],
        [9, 9, 9, 255],
        [237, 28, 36, 255],
        [0, 0, 0, 0],
        [140, 140, 140, 255],
        [110, 110, 110, 255],
    ];
    RgbaImage::from_fn(6, 1, |x, _| Rgba(colors[x as usize])).save(folder.path("t.png")).unwrap();
    let row = |settings| {
        let sites = survivors(12, 3, &format!("terrain={} {settings}", folder.path("t.png").display()));
        (0..12).map(|x| if sites.contains(&(x, 2)) { 'o' } else { '.' }).collect::<String>()
    };
    assert_eq!([row(""), row("zone1.death=1")], ["oo..oooooo..", "oo....oooo.."]);
}

#[test]
fn an_array_gives_the_size_and_snapshots_and_pictures_never_need_it_again() {
    let folder = Folder::new();
    let grounds: Vec<u8> = (0..20 * 9).map(|site| [0, 0, 1, 255, 0, 15, 0][site % 7]).collect();
    folder.write("t.npy", npy("|u1", false, "9, 20", &grounds));
    let world = "run --seed 1 --set terrain=t.npy --set zone15.death=0.5 --set density=0.5";
    let straight = folder.json(&format!("{world} --ticks 30"));
    assert_eq!([&straight["width"], &straight["height"]], [20, 9]);
    folder.run(&format!("{world} --ticks 10 --save w.cells --png w.png")).succeeded();
    folder.run(&format!("{world} --png t.npy")).failed_with(2, &["same file"]);
    std::fs::remove_file(folder.path("t.npy")).unwrap();
    for file in ["w.cells", "w.png"] {
        assert_eq!(folder.digest(&format!("run {file} --until 30")), straight["digest"]);
    }
}

#[test]
fn bad_terrain_is_refused_by_name_and_line() {
    let folder = Folder::new();
    let mut odd = [0; 24];
    odd[9] = 16;
    for (file, given, words) in [
        (npy("|u1", false, "4, 6", &odd), "t.npy", "at the site (3, 1), which is [1, 3] in NumPy, 16 is not"),
        (npy("|u1", false, "6, 4", &[0; 24]), "t.npy", "has the shape (6, 4), and a 6x4 world needs (4, 6)"),
        (npy("|u1", false, "24,", &[0; 24]), "t.npy", "(height, width), not (24,)"),
        (npy("<f8", false, "4, 6", &1.5f64.to_le_bytes().repeat(24)), "t.npy", "1.5 is not a whole number"),
        (npy("|u1", false, "4, 6", &[0; 23]), "t.npy", "truncated"),
        (b"0,0,255".to_vec(), "t.npy", "not an array"),
        (Vec::new(), "other.png", "other.png"),
        (Vec::new(), "iland", "did you mean `islands`?"),
        (Vec::new(), "maze,zones=2", "unknown option of maze `zones`"),
        (Vec::new(), "patches,zones=16", "from 1 to 15"),
    ] {
        folder.write("t.npy", file);
        folder.write("w.toml", format!("size = '6x4'\n[parameters]\nterrain = '{given}'"));
        folder.run("run w.toml").failed_with(2, &["w.toml: line 3: ", words]);
    }
}

#[test]
fn new_terrain_removes_the_cells_on_rock_counts_nowhere_and_is_drawn_alike_everywhere() {
    let pictures = BACKENDS.map(|backend| {
        let mut world = Simulation::new(&scenario("competition", 40, 40, "density=1"), &banded(backend, 7)).unwrap();
        let before = world.picture(None).unwrap();
        world.set("terrain", "islands,count=2,zones=4").unwrap();
        let statistics = world.statistics().unwrap();
        assert!((300..1300).contains(&statistics.population()) && statistics.count("deaths") == Some(0));
        world.advance(5).unwrap();
        assert!(world.picture(None).unwrap() != before);
        world.picture(None).unwrap()
    });
    assert!(pictures[1] == pictures[0] && pictures[2] == pictures[0]);

    // Without the rock, the first tick has other founders.
    let folder = Folder::new();
    folder.run("run --size 30 --set terrain=maze --ticks 0 --save w.cells").succeeded();
    let digest = folder.digest("run w.cells --set terrain= --ticks 1 --png w.png");
    assert_eq!(folder.digest("run w.png --ticks 0"), digest);
}

/// Snapshots hold only a generator's name and options.
#[test]
fn generators_never_change() {
    for (kind, digest) in [
        ("islands", "cc1c7535f8eba60d"),
        ("patches", "24c44d5f786f9b2d"),
        ("gradient", "02e2daef76ca878b"),
        ("maze", "500870df4cb98229"),
    ] {
        let start = scenario("competition", 90, 70, &format!("density=1 zone2.death=1 terrain={kind}"));
        let mut world = Simulation::new(&start, &Backend::Cpu.into()).unwrap();
        world.advance(1).unwrap();
        assert_eq!(world.digest().unwrap().to_string(), digest, "{kind}");
    }
}

/// The zones in which any cell stands when the world is full.
fn zones_in(picture: &std::path::Path, width: u32, height: u32) -> Vec<u32> {
    let terrain = format!("terrain={}", picture.display());
    let all = survivors(width, height, &terrain);
    (1..=15).filter(|zone| survivors(width, height, &format!("{terrain} zone{zone}.death=1")) != all).collect()
}

#[test]
fn a_smoothed_or_compressed_picture_has_only_the_zones_that_were_drawn() {
    for name in ["island-hard.png", "island-soft.png", "island.jpg"] {
        assert_eq!(zones_in(&data("terrain").join(name), 48, 32), [1], "{name}");
    }
    // Between red and yellow lies orange, which is a zone of its own here, and a line is two pixels thin.
    let (folder, [red, yellow, orange, blue]) = (Folder::new(), [0xFF0000FF, 0xFFFF00FF, 0xFF8000FF, 0x0000FFFFu32]);
    let drawn = RgbaImage::from_fn(240, 120, |x, y| {
        let color = if x > 180 {
            orange
        } else if x + y < 130 {
            red
        } else {
            yellow
        };
        Rgba(if y / 6 == 17 { blue } else { color }.to_be_bytes())
    });
    let smooth = image::imageops::resize(&drawn, 80, 40, image::imageops::FilterType::Triangle);
    smooth.save(folder.path("t.png")).unwrap();
    image::DynamicImage::from(smooth).into_rgb8().save(folder.path("t.jpg")).unwrap();
    for name in ["t.png", "t.jpg"] {
        let but_orange = survivors(80, 40, &format!("terrain={} zone7.death=1", folder.path(name).display()));
        assert!(
            (0..50).all(|x| (0..30).all(|y| but_orange.contains(&(x, y)))) && !but_orange.contains(&(70, 20)),
            "{name}"
        );
    }
    assert_eq!(zones_in(&folder.path("t.png"), 80, 40), [1, 3, 4, 7]);
}

#[test]
fn a_grey_picture_of_class_numbers_is_the_same_terrain_as_its_array() {
    let folder = Folder::new();
    let run = |file: &std::path::Path| {
        format!("run --size 48x32 --seed 1 --ticks 100 --set zone2.death=0.1 --set terrain={}", file.display())
    };
    let expected = folder.digest(&run(&data("terrain/classes.npy")));
    let classes = image::open(data("terrain/classes.tif")).unwrap().into_luma8();
    let deep = image::ImageBuffer::from_fn(48, 32, |x, y| image::Luma([u16::from(classes.get_pixel(x, y)[0])]));
    deep.save(folder.path("deep.png")).unwrap();
    for file in [data("terrain/classes.tif"), folder.path("deep.png")] {
        assert_eq!(folder.digest(&run(&file)), expected);
    }
    image::GrayImage::from_fn(48, 32, |x, _| image::Luma([x as u8 / 2])).save(folder.path("many.png")).unwrap();
    folder.run(&run(&folder.path("many.png"))).failed_with(2, &["class numbers, and 23 is not"]);
}
