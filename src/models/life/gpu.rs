//! The GPU engine. The passes themselves are in `shaders/life/`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::packed::{Events, SOUP, Store, words_across};
use super::rule::{Counts, Rule};
use crate::Result;
use crate::engine::{Setup, Texels};
use crate::gpu::shader::{Declarations, THREADS, shared_struct, wgsl};
use crate::gpu::{DeviceWorld, Gpu, Layout, Plane, Shader, Stepper};
use crate::world::{Band, Chance, DigestSum, Rect, Shading, Size, Timings, View};

/// The most generations in a pass, and so the rows of halo. More would not fit a thread's registers.
const DEEPEST: u32 = 4;

shared_struct! {
    struct Settings {
        /// The rule's 512 outcomes, a bit each.
        table: [[u32; 4]; 4],
        birth: u32,
        survival: u32,
        /// The rows that one thread walks down.
        strip_rows: u32,
        unused: u32,
    }
}

shared_struct! {
    struct Sowing {
        density: [u32; 2],
    }
}

fn declarations<const GENERATIONS: u32, const IS_CONWAY: bool>() -> Declarations {
    let constants =
        vec![("HALO", DEEPEST), ("SOUP", SOUP.0.into()), ("GENERATIONS", GENERATIONS), ("IS_CONWAY", IS_CONWAY.into())];
    Declarations { constants, structs: vec![Settings::shared(), Sowing::shared()] }
}

macro_rules! shader {
    ($name:literal: $($file:literal),*) => {
        Shader { name: $name, declarations: declarations::<1, false>, files: &[wgsl!("life/words"), $(wgsl!($file)),*] }
    };
}

const fn step<const GENERATIONS: u32, const IS_CONWAY: bool>() -> Shader {
    Shader {
        declarations: declarations::<GENERATIONS, IS_CONWAY>,
        ..shader!("advance": "common/tally", "life/window", "life/advance")
    }
}

/// Conway's rule for one to four generations, then any counting rule for as many, then any rule for one.
const STEPS: [Shader; 9] = [
    step::<1, true>(),
    step::<2, true>(),
    step::<3, true>(),
    step::<4, true>(),
    step::<1, false>(),
    step::<2, false>(),
    step::<3, false>(),
    step::<4, false>(),
    shader!("advance_by_table": "common/tally", "life/window", "life/advance_by_table"),
];
const SOW: Shader = shader!("sow": "life/sow");
const SURVEY: Shader = shader!("survey": "common/tally", "common/digest", "life/survey");
const GATHER: Shader = shader!("gather": "common/transfer", "life/gather");
const SCATTER: Shader = shader!("scatter": "common/transfer", "life/scatter");
const PAINT: Shader = shader!("paint": "common/paint", "life/shade");

pub fn shaders() -> Vec<Shader> {
    [&STEPS[..], &[SOW, SURVEY, GATHER, SCATTER, PAINT]].concat()
}

fn pairs_across(size: Size) -> u32 {
    size.width().div_ceil(64)
}

pub fn layout(size: Size) -> Layout {
    let planes = ["cells", "next"].map(|name| Plane::with_halo(name, 8 * u64::from(pairs_across(size))));
    Layout { halo: DEEPEST, columns: words_across(size), planes: planes.into() }
}

pub struct GpuStore {
    world: DeviceWorld,
    settings: wgpu::Buffer,
    strip_rows: u32,
    /// By position in [`STEPS`], each compiled when first needed.
    steppers: HashMap<usize, Stepper>,
    passes_done: u64,
}

impl GpuStore {
    pub fn new(gpu: &Gpu, setup: &Setup<'_>) -> Result<Self> {
        let size = setup.grid.size;
        let world = DeviceWorld::new(gpu, setup.grid, setup.seed, layout(size), setup.band_rows)?;
        // Long strips waste the least on their overlap, but a smaller world needs short ones to fill a device.
        let strip_rows = (size.area() >> 23).clamp(8, 64) as u32;
        let settings = gpu.uniform("settings", &<Settings as bytemuck::Zeroable>::zeroed())?;
        Ok(Self { world, settings, strip_rows, steppers: HashMap::new(), passes_done: 0 })
    }

    fn run(&mut self, step: usize, passes: u64, timings: Option<&mut Timings>) -> Result<Events> {
        let Self { world, settings, strip_rows, steppers, passes_done } = self;
        let pairs = pairs_across(world.grid.size);
        let groups = |band: Band| [(pairs * band.rows.div_ceil(*strip_rows)).div_ceil(THREADS), 1];
        let stepper = match steppers.entry(step) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Stepper::alternating(world, ["cells", "next"], *passes_done, |world| {
                let advance = world.pass(&STEPS[step], &[("settings", settings)], groups)?;
                Ok(advance.into_iter().chain(world.exchange("next")).collect())
            })?),
        };
        let totals = stepper.advance(world, *passes_done..*passes_done + passes, timings)?;
        *passes_done += passes;
        if passes % 2 == 1 {
            world.swap("cells", "next");
        }
        Ok([totals[0], totals[1]])
    }
}

impl Store for GpuStore {
    fn advance(&mut self, generations: u64, rule: &Rule, mut timings: Option<&mut Timings>) -> Result<Events> {
        let counts = rule.counts();
        let table: [u32; 16] =
            std::array::from_fn(|word| (0..32).map(|bit| u32::from(rule.table[32 * word + bit]) << bit).sum());
        let Counts { birth, survival } = counts.unwrap_or(Counts::CONWAY);
        let settings =
            Settings { table: bytemuck::cast(table), birth, survival, strip_rows: self.strip_rows, unused: 0 };
        self.world.gpu.write(&self.settings, bytemuck::bytes_of(&settings))?;

        let (first_step, depth) = match counts {
            Some(Counts::CONWAY) => (0, DEEPEST.into()),
            Some(_) => (DEEPEST as usize, DEEPEST.into()),
            None => (2 * DEEPEST as usize, 1),
        };
        let mut events = [0, 0];
        for (generations, passes) in [(generations % depth, 1), (depth, generations / depth)] {
            if generations * passes != 0 {
                events = self.run(first_step + generations as usize - 1, passes, timings.as_deref_mut())?;
            }
        }
        Ok(events)
    }

    fn sow(&mut self, density: Chance) -> Result<()> {
        if density.share() == 0 {
            return self.world.zero(&["cells"]);
        }
        self.world
            .run(&SOW, &[("sowing", &self.world.gpu.uniform("sowing", &Sowing { density: density.words() })?)])?;
        self.world.refresh_halos("cells")
    }

    fn read(&mut self, rect: Rect) -> Result<Vec<u32>> {
        let mut words = vec![0; rect.area() as usize];
        self.world.read(GATHER, rect, bytemuck::cast_slice_mut(&mut words))?;
        Ok(words)
    }

    fn write(&mut self, rect: Rect, words: &[u32]) -> Result<()> {
        self.world.write(&[SCATTER], rect, bytemuck::cast_slice(words), "cells")
    }

    fn survey(&mut self, _: bool) -> Result<(u64, DigestSum)> {
        let totals = self.world.run(&SURVEY, &[])?;
        Ok((totals[2], DigestSum([totals[0] as u32, totals[1] as u32])))
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels> {
        Ok(Texels::Device(self.world.gpu.clone(), self.world.paint(&PAINT, view, shading)?))
    }

    fn bytes(&self) -> u64 {
        self.world.bytes()
    }

    fn band_count(&self) -> usize {
        self.world.bands.count()
    }
}
