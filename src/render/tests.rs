//! Painting on every backend, and the render pass.

use super::*;
use crate::exec::gpu::tests::gpu;
use crate::exec::{Backend, Options};
use crate::model::Scenario;
use crate::sim::Simulation;
use crate::world::{Rect, Rgb, Site, Size, View};
use crate::{Direction, Registry, competition};

fn running(scenario: &Scenario, backend: Backend) -> Simulation {
    let mut world = Simulation::new(scenario, &Options { backend, band_rows: Some(5), ..Options::default() }).unwrap();
    world.advance(25).unwrap();
    world
}

fn drawn(world: &mut Simulation, camera: Camera) -> Vec<[u8; 3]> {
    let mut presenter = Presenter::new(&gpu(), wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let shading = world.shading(0).unwrap();
    presenter.capture(world, &shading, camera).unwrap().rgb.as_chunks().0.to_vec()
}

fn whole(size: Size) -> Camera {
    Camera::fitting(size.rect(), [0.0; 2], [64.0; 2], 1.0)
}

#[test]
fn every_backend_paints_the_same_texels_across_bands() {
    for model in Registry::models_for_tests() {
        let size = Size::fixed(75, 43).rounded_up_to(model.about().multiple);
        let scenario = Scenario::of(model).unwrap().with_size(size).with_seed(2);
        let mut worlds = [Backend::Reference, Backend::Cpu, Backend::Gpu].map(|backend| running(&scenario, backend));
        let (all, part) = (scenario.size().rect(), Rect::new(9, 11, 50, 23));
        let views = [
            View { arrows: true, ..View::covering(part, 1, 16) },
            View::covering(all, 3, 16),
            View::covering(part, 7, 16),
            View::covering(all, 17, 4),
        ];
        for (mode, view) in (0..model.about().colors.len()).flat_map(|mode| views.map(|view| (mode, view))) {
            let [expected, cpu, gpu] = worlds.each_mut().map(|world| world.texels(view, mode).unwrap());
            assert!(expected.iter().any(|texel| *texel != expected[0]), "{model:?} is blank in mode {mode}");
            assert!(cpu == expected && gpu == expected, "{model:?}, mode {mode}, {view:?}");
        }
    }
}

#[test]
fn the_render_pass_draws_what_a_picture_shows() {
    for side in [32, 64, 192] {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(side, side)).with_seed(3);
        for backend in [Backend::Gpu, Backend::Cpu] {
            let mut world = running(&scenario, backend);
            let picture =
                Picture::of(&mut world, scenario.size().rect(), 0, FrameSize { width: 64, height: 64 }).unwrap();
            let pixels = drawn(&mut world, whole(scenario.size()));
            let worst = pixels.as_flattened().iter().zip(&picture.rgb).map(|(a, b)| a.abs_diff(*b)).max();
            assert!(worst <= Some(1), "{side} on {backend}: {worst:?}");
        }
    }
}

#[test]
fn sliding_a_zoomed_out_world_by_a_little_changes_pixels_by_a_little() {
    let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(400, 400)).with_seed(3);
    let mut world = running(&scenario, Backend::Cpu);
    let at =
        |step: u32| Camera { centre: [200.0 + f64::from(step) * 0.25, 200.0], zoom: 0.21, ..whole(scenario.size()) };
    let frames: Vec<_> = (0..8).map(|step| drawn(&mut world, at(step))).collect();
    for pair in frames.windows(2) {
        let worst = pair[0].as_flattened().iter().zip(pair[1].as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!((Some(1)..=Some(24)).contains(&worst), "{worst:?}");
    }
}

#[test]
fn a_close_view_has_grid_lines_and_an_arrow_for_each_child() {
    let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(3, 3)).with("density", 0).unwrap();
    let (mut world, site) = (Simulation::new(&scenario, &Backend::Gpu.into()).unwrap(), Site::new(1, 1));
    let rules = [competition::Rule::new(4, Direction::North, Direction::East).unwrap(); 256];
    let mut with_energy = |energy| {
        let cell = competition::Cell::new(energy, &rules, 1).unwrap();
        world.edit(site.into(), |cells| competition::Cell::put(cells, site, Some(&cell))).unwrap();
        drawn(&mut world, Camera { zoom: 48.0, ..whole(scenario.size()) })
    };
    let (staying, dividing) = (with_energy(3), with_energy(4));
    let changed = |x: usize, y: usize| staying[y * 64 + x] != dividing[y * 64 + x];
    assert_eq!([changed(32, 18), changed(46, 32), changed(32, 46), changed(18, 32)], [true, true, false, false]);
    assert_eq!(staying[2 * 64 + 2], Rgb::EMPTY.0);
    assert_ne!(staying[2 * 64 + 7], Rgb::EMPTY.0, "a grid line runs between empty sites");
}
