//! Storage on a GPU. A tick reads one plane and writes the other.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Dense, REACH, chunks};
use crate::Result;
use crate::engine::{Counts, Engine, Parameters, Setup, Texels};
use crate::gpu::shader::{Declarations, SharedStruct};
use crate::gpu::{DeviceWorld, Gpu, Layout, Plane, Shader, Stepper};
use crate::world::{DigestSum, Rect, Shading, Size, Timings, View};

/// The shaders that are not part of a tick.
pub struct Shaders {
    pub census: Shader,
    pub paint: Shader,
    pub digest: Shader,
    pub gather: Shader,
    pub scatter: Shader,
}

impl Shaders {
    pub fn with(&self, passes: &[Shader]) -> Vec<Shader> {
        [&[self.census, self.paint, self.digest, self.gather, self.scatter], passes].concat()
    }
}

/// From a model's declarations, and its files that define `Record`; `count`; and `shade_of` with `arrows_of`.
macro_rules! shaders_from {
    ($declarations:expr, $record:literal, $count:literal, $shade:literal) => {{
        use $crate::gpu::{Shader, shader::wgsl};
        let declarations = $declarations;
        $crate::engine::dense::Shaders {
            census: Shader {
                name: "census",
                declarations,
                files: &[wgsl!("common/tally"), wgsl!($record), wgsl!($count), wgsl!("dense/census")],
            },
            paint: Shader {
                name: "paint",
                declarations,
                files: &[wgsl!("common/paint"), wgsl!($record), wgsl!($shade), wgsl!("dense/shade")],
            },
            digest: Shader {
                name: "digest",
                declarations,
                files: &[wgsl!("common/tally"), wgsl!("common/digest"), wgsl!("dense/digest")],
            },
            gather: Shader { name: "gather", declarations, files: &[wgsl!("common/transfer"), wgsl!("dense/gather")] },
            scatter: Shader {
                name: "scatter",
                declarations,
                files: &[wgsl!("common/transfer"), wgsl!("dense/scatter")],
            },
        }
    }};
}
pub(crate) use shaders_from as shaders;

/// A model's own constants and its rules, with what the shared shaders need.
pub fn declarations<M: Dense>(constants: &[(&'static str, u32)], rules: SharedStruct) -> Declarations {
    let shared = [("HALO", REACH), ("RECORD_WORDS", size_of::<M::Record>() as u32 / 4)];
    Declarations { constants: [&shared, constants].concat(), structs: vec![rules] }
}

pub fn layout<M: Dense>(size: Size) -> Layout {
    let planes =
        ["sites", "next"].map(|name| Plane::with_halo(name, u64::from(size.width()) * size_of::<M::Record>() as u64));
    Layout { halo: REACH, columns: size.width(), planes: planes.into() }
}

pub struct GpuEngine<M: Dense> {
    world: DeviceWorld,
    /// Built for the first tick that runs, and again if the rules change or the ticks skip.
    stepper: Option<(Stepper, u64)>,
    rules: M::Rules,
    uniform: wgpu::Buffer,
    /// The population at the start of a tick, at that tick's number modulo 4.
    living: wgpu::Buffer,
    model: PhantomData<fn() -> M>,
}

impl<M: Dense> GpuEngine<M> {
    pub fn new(gpu: &Gpu, setup: &Setup<'_>) -> Result<Self> {
        let world = DeviceWorld::new(gpu, setup.grid, setup.seed, layout::<M>(setup.grid.size), setup.band_rows)?;
        let rules = M::rules(setup.grid.size, setup.parameters)?;
        let (uniform, living) = (gpu.uniform("rules", &rules)?, gpu.storage("living", 16)?);
        Ok(Self { world, stepper: None, rules, uniform, living, model: PhantomData })
    }
}

impl<M: Dense> Engine for GpuEngine<M> {
    fn advance(&mut self, ticks: Range<u64>, timings: Option<&mut Timings>) -> Result<Counts> {
        if M::needs_population(&self.rules) {
            let mut living = [0u32; 4];
            living[(ticks.start % 4) as usize] = self.census()?[0] as u32;
            self.world.gpu.write(&self.living, bytemuck::bytes_of(&living))?;
        }
        let extras = [("rules", &self.uniform), ("living", &self.living)];
        let mut stepper = match self.stepper.take() {
            Some((stepper, next_tick)) if next_tick == ticks.start => stepper,
            _ => Stepper::alternating(&mut self.world, ["sites", "next"], ticks.start, |world| {
                Ok(M::passes(world, &self.rules, &extras)?.into_iter().chain(world.exchange("next")).collect())
            })?,
        };
        let events = stepper.advance(&self.world, ticks.clone(), timings)?;
        if (ticks.end - ticks.start) % 2 == 1 {
            self.world.swap("sites", "next");
        }
        self.stepper = Some((stepper, ticks.end));
        Ok(events[..M::EVENTS].into())
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.rules = M::rules(self.world.grid.size, parameters)?;
        self.stepper = None;
        self.world.gpu.write(&self.uniform, bytemuck::bytes_of(&self.rules))
    }

    fn census(&mut self) -> Result<Counts> {
        Ok(self.world.run(&M::SHADERS.census, &[])?[..M::SUMS].into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        self.world.digest(&M::SHADERS.digest)
    }

    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()> {
        self.world.read(M::SHADERS.gather, chunk, records)
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()> {
        self.world.write(&[M::SHADERS.scatter], chunk, records, "sites")
    }

    fn clear(&mut self) -> Result<()> {
        chunks::<M>(self.world.grid.size).try_for_each(|chunk| {
            let mut records: Vec<M::Record> = bytemuck::zeroed_vec(chunk.area() as usize);
            self.read(chunk, bytemuck::cast_slice_mut(&mut records))?;
            records.iter_mut().for_each(|record| *record = M::cleared(*record));
            self.write(chunk, bytemuck::cast_slice(&records))
        })
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Texels> {
        Ok(Texels::Device(self.world.gpu.clone(), self.world.paint(&M::SHADERS.paint, view, shading)?))
    }

    fn bytes(&self) -> u64 {
        self.world.bytes()
    }

    fn band_count(&self) -> usize {
        self.world.bands.count()
    }
}
