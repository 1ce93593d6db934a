//! What ticks, rows and frames may ask of a device. These are counts, so they hold on any machine.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::own_gpu;
use crate::exec::gpu::Gpu;
use crate::exec::{Backend, Processor};
use crate::model::{Registry, SizeTier};
use crate::render::{Camera, Presenter};
use crate::{Result, Simulation};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Requests {
    pub submissions: u32,
    pub waits: u32,
    pub allocations: u32,
}

impl Gpu {
    pub(in crate::exec::gpu) fn count(&self, kind: fn(&mut Requests) -> &mut u32) {
        *kind(&mut self.requests.lock().unwrap()) += 1;
    }
}

/// Those of `work`, for each model, once it has been done before.
fn requests(mut work: impl FnMut(&mut Simulation, &mut Presenter, &Gpu) -> Result<()>) -> Vec<Requests> {
    let mut gpu = own_gpu();
    // Otherwise the clock decides how much a submission holds.
    gpu.submission_groups = 1 << 20..=1 << 20;
    let mut presenter = Presenter::new(&gpu, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let of_model = |model: &'static dyn crate::model::Model| {
        let mut scenario = model.about().trials[0].scenario(model, SizeTier::SMALLEST).unwrap();
        scenario.events = Arc::default();
        let mut world = Simulation::build(&scenario, &Backend::Gpu.into(), Processor::Gpu(gpu.clone()), None).unwrap();
        work(&mut world, &mut presenter, &gpu).unwrap();
        *gpu.requests.lock().unwrap() = Requests::default();
        work(&mut world, &mut presenter, &gpu).unwrap();
        *gpu.requests.lock().unwrap()
    };
    Registry::built_in().all().into_iter().map(of_model).collect()
}

#[test]
fn ticks_share_their_submissions_and_waits_and_allocate_nothing() {
    let one = requests(|world, _, _| world.advance(1));
    // The keys go up, and the totals come back.
    assert_eq!(one, [2; 4].map(|each| Requests { submissions: each, waits: each, allocations: 0 }));
    assert_eq!(requests(|world, _, _| world.advance(40)), one);
}

#[test]
fn rows_of_statistics_add_no_submission_wait_or_allocation() {
    let with_rows = requests(|world, _, _| {
        world.counts = Some(crate::sim::Counts::FIRST);
        let rows = world.advance_with_rows(40, NonZeroU64::new(4), None)?;
        assert_eq!(rows.len(), 10);
        Ok(())
    });
    // A call's last tick runs by itself, since `statistics` has its counts alone.
    assert_eq!(with_rows, requests(|world, _, _| world.advance(39).and_then(|()| world.advance(1))));
}

#[test]
fn a_frame_keeps_to_its_budget_and_allocates_nothing() {
    let mut target = None;
    let frames = requests(|world, presenter, gpu| {
        let size = world.scenario().size();
        let (camera, shading) = (Camera::fitting(size.rect(), [0.0; 2], [32.0; 2], 1.0), world.shading(0)?);
        let (canvas, mut encoder) = (Arc::new(world.paint(camera.running_view(size), &shading)?), gpu.encoder());
        let target = target.get_or_insert_with(|| presenter.offscreen([32; 2]).unwrap());
        presenter.draw(&mut encoder, target, &[(&canvas, camera)])?;
        gpu.finish(encoder)
    });
    assert!(frames.iter().all(|it| it.submissions <= 7 && it.waits <= 6 && it.allocations == 0), "{frames:?}");
}
