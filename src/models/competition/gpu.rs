//! The GPU engine. The passes themselves are in `shaders/competition/`.

use std::ops::Range;

use super::cell::{Cell, Labels, Rule, Ruleset};
use super::counts::{census, event};
use super::settings::{self, Victory};
use super::{colors, founders, settings::Settings as HostSettings};
use crate::Result;
use crate::engine::{Atlas, Counts, Engine, Mark, Parameters, Setup, Texels};
use crate::gpu::shader::{Declarations, TILE, shared_struct, wgsl};
use crate::gpu::{DeviceWorld, Gpu, Layout, Loan, Plane, Shader, Stepper};
use crate::world::{DigestSum, Rect, Shading, Size, Timings, View};

/// A parent one row outside a band has rivals from two rows outside.
const HALO: u32 = 2;

shared_struct! {
    struct Settings {
        spared: [[u32; 4]; 64],
        density: [u32; 2],
        victory: u32,
        mutates: u32,
        energy: u32,
        threshold_min: u32,
        threshold_max: u32,
        genome_count: u32,
    }
}

impl Settings {
    fn new(settings: &HostSettings) -> Self {
        Self {
            spared: bytemuck::cast(settings.spared.unwrap_or([0; 256])),
            density: settings.density.words(),
            victory: settings.victory as u32,
            mutates: settings.spared.is_some().into(),
            energy: settings.energy.into(),
            threshold_min: settings.threshold_min.into(),
            threshold_max: settings.threshold_max.into(),
            genome_count: settings.genomes.len() as u32,
        }
    }
}

fn declarations() -> Declarations {
    let constants = vec![
        ("HALO", HALO),
        ("NO_CELL", Mark::EMPTY.0),
        ("FIRST_GENOME_HUE", founders::FIRST_GENOME_HUE),
        ("MAX_ENERGY", u16::MAX.into()),
        ("MAX_THRESHOLD", Rule::MAX_THRESHOLD.into()),
        ("HUE_DRIFT", Labels::HUE_DRIFT),
        ("STANDARD", Victory::Standard as u32),
        ("COSTLY", Victory::Costly as u32),
        ("PLACE", settings::PLACE.0.into()),
        ("GENOME", settings::GENOME.0.into()),
        ("LOTTERY", settings::LOTTERY.0.into()),
        ("MUTATE", settings::MUTATE.0.into()),
        ("HUE", settings::HUE.0.into()),
        ("BIRTHS", event::BIRTHS as u32),
        ("DEATHS", event::DEATHS as u32),
        ("FIGHTS", event::FIGHTS as u32),
        ("DIVISIONS", event::DIVISIONS as u32),
        ("ATTACKS", event::ATTACKS as u32),
        ("POPULATION", census::POPULATION as u32),
        ("ENERGY", census::ENERGY as u32),
        ("GENERATIONS", census::GENERATIONS as u32),
        ("THRESHOLDS", census::THRESHOLDS as u32),
        ("FOUNDERS", census::FOUNDERS as u32),
        ("LATEST_GENERATION", census::LATEST_GENERATION as u32),
        ("EARLIEST_GENERATION_INVERTED", census::EARLIEST_GENERATION_INVERTED as u32),
        ("BY_LINEAGE", colors::BY_LINEAGE),
        ("BY_FOUNDER", colors::BY_FOUNDER),
        ("BY_ENERGY", colors::BY_ENERGY),
        ("BY_GENERATION", colors::BY_GENERATION),
        ("FOUNDER_SCRAMBLE", colors::FOUNDER_SCRAMBLE),
    ];
    Declarations { constants, structs: vec![Labels::shared(), Cell::shared(), Settings::shared()] }
}

macro_rules! shader {
    ($name:literal: $($file:literal),*) => {
        Shader { name: $name, declarations, files: &[wgsl!("competition/cell"), $(wgsl!($file)),*] }
    };
}

const INTENT: Shader = shader!("intent": "competition/lookup", "competition/intent");
const RESOLVE: Shader = shader!("resolve": "common/tally", "competition/resolve");
const EMIGRATE: Shader = shader!("emigrate": "competition/emigrate");
const INHERIT: Shader = shader!("inherit": "competition/mutate", "competition/inherit");
const FOUND: Shader = shader!("found": "competition/found");
const CENSUS: Shader = shader!("census": "common/tally", "competition/lookup", "competition/census");
const DIGEST: Shader = shader!("digest": "common/tally", "common/digest", "competition/contents", "competition/digest");
const GATHER: Shader = shader!("gather": "common/transfer", "competition/contents", "competition/gather");
const VACATE: Shader = shader!("vacate": "common/transfer", "competition/contents", "competition/vacate");
const OCCUPY: Shader = shader!("occupy": "common/transfer", "competition/occupy");
const TRACE: Shader = shader!("trace": "common/transfer", "competition/trace");
const ATLAS: Shader = shader!("atlas": "competition/lookup", "competition/atlas");
const PAINT: Shader = shader!("paint": "common/paint", "competition/lookup", "competition/shade");
pub const SHADERS: &[Shader] =
    &[INTENT, RESOLVE, EMIGRATE, INHERIT, FOUND, CENSUS, DIGEST, GATHER, VACATE, OCCUPY, TRACE, ATLAS, PAINT];

/// A band's pool has a slot for each of its sites, so a run cannot run out.
pub fn layout(size: Size) -> Layout {
    let row = |site_bytes: usize| u64::from(size.width()) * site_bytes as u64;
    let planes = vec![
        Plane::with_halo("sites", row(4)),
        Plane::with_halo("slots", row(4)),
        Plane::with_halo("intents", row(8)),
        Plane::rows("rules", row(size_of::<Ruleset>()), 0),
        Plane::rows("labels", row(size_of::<Labels>()), 0),
        Plane::rows("free", row(4), 4),
        Plane::outbox("northbound", row(size_of::<Ruleset>() + size_of::<Labels>()), -1, "from_south"),
        Plane::outbox("southbound", row(size_of::<Ruleset>() + size_of::<Labels>()), 1, "from_north"),
    ];
    Layout { halo: HALO, columns: size.width(), planes }
}

/// One tick. Each pass runs over every band before the next begins.
fn tick(world: &DeviceWorld, settings: &wgpu::Buffer) -> Result<Stepper> {
    let (settings, tiles) = ([("settings", settings)], |band| world.tiles(band));
    let mut steps = world.pass(&INTENT, &[], tiles)?;
    steps.extend(world.exchange("intents"));
    steps.extend(world.pass(&RESOLVE, &settings, tiles)?);
    if world.bands.count() > 1 {
        steps.extend(world.pass(&EMIGRATE, &[], |_| [world.grid.size.width().div_ceil(TILE), 2])?);
    }
    steps.extend(world.pass(&INHERIT, &settings, tiles)?);
    Ok(Stepper::new(steps))
}

pub struct GpuEngine {
    world: DeviceWorld,
    stepper: Stepper,
    settings: wgpu::Buffer,
    /// Above every founder's number.
    founder_limit: u32,
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, setup: &Setup<'_>) -> Result<Self> {
        let world = DeviceWorld::new(gpu, setup.grid, setup.seed, layout(setup.grid.size), setup.band_rows)?;
        let on_host = HostSettings::new(setup.parameters);
        let settings = gpu.uniform("settings", &Settings::new(&on_host))?;
        let stepper = tick(&world, &settings)?;
        let mut engine = Self { world, stepper, settings, founder_limit: setup.grid.size.area() as u32 + 1 };
        engine.founders_seen()?;
        if setup.populate {
            let genomes = gpu.upload("genomes", bytemuck::cast_slice(&on_host.genomes))?;
            engine.world.run(&FOUND, &[("settings", &engine.settings), ("genomes", &genomes)])?;
            engine.world.refresh_halos("sites")?;
        } else {
            engine.clear()?;
        }
        Ok(engine)
    }

    /// A clear bit for each founder.
    fn founders_seen(&self) -> Result<Loan> {
        self.world.spares.zeroed("founders seen", self.founder_limit.div_ceil(8).into())
    }

    /// For each band, the slots that its cells hold followed by those on its free list.
    #[cfg(test)]
    pub fn slots_by_band(&self) -> Vec<Vec<u32>> {
        let (gpu, width) = (&self.world.gpu, self.world.grid.size.width() as usize);
        let of_band = |band: crate::world::Band| {
            let [sites, slots, free] = ["sites", "slots", "free"].map(|name| {
                let plane = self.world.plane(band, name);
                let mut words = vec![0u32; plane.size() as usize / 4];
                gpu.download(gpu.encoder(), plane, bytemuck::cast_slice_mut(&mut words)).unwrap();
                words
            });
            let own = HALO as usize * width..(HALO + band.rows) as usize * width;
            let held = own.filter(|index| sites[*index] & 0xFFFF != 0).map(|index| slots[index]);
            held.chain(free[1..][..free[0] as usize].iter().copied()).collect()
        };
        self.world.bands.iter().map(of_band).collect()
    }
}

impl Engine for GpuEngine {
    fn advance(&mut self, ticks: Range<u64>, timings: Option<&mut Timings>) -> Result<Counts> {
        Ok(self.stepper.advance(&self.world, ticks, timings)?[..event::COUNT].into())
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        let settings = Settings::new(&HostSettings::new(parameters));
        self.stepper.forget_pace();
        self.world.gpu.write(&self.settings, bytemuck::bytes_of(&settings))
    }

    fn census(&mut self) -> Result<Counts> {
        let seen = self.founders_seen()?;
        Ok(self.world.run(&CENSUS, &[("founders_seen", &seen)])?[..census::COUNT].into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        self.world.digest(&DIGEST)
    }

    fn read(&mut self, chunk: Rect, records: &mut [u8]) -> Result<()> {
        self.world.read(GATHER, chunk, records)
    }

    fn write(&mut self, chunk: Rect, records: &[u8]) -> Result<()> {
        let cells = records.chunks_exact(size_of::<Cell>()).map(bytemuck::pod_read_unaligned::<Cell>);
        self.founder_limit = cells.fold(self.founder_limit, |limit, cell| limit.max(cell.founder() + 1));
        self.world.write(&[VACATE, OCCUPY], chunk, records, "sites")
    }

    fn trace(&mut self, chunk: Rect) -> Result<Vec<Mark>> {
        let mut marks = vec![Mark::EMPTY; chunk.area() as usize];
        self.world.read(TRACE, chunk, bytemuck::cast_slice_mut(&mut marks))?;
        Ok(marks)
    }

    fn atlas(&mut self) -> Result<Atlas> {
        let (gpu, mut atlas) = (&self.world.gpu, Atlas::default());
        let entries = self.world.spares.zeroed("atlas", size_of_val(&atlas.0[..]) as u64)?;
        self.world.run(&ATLAS, &[("entries", &entries)])?;
        gpu.download(gpu.encoder(), &entries, bytemuck::cast_slice_mut(&mut atlas.0))?;
        Ok(atlas)
    }

    fn clear(&mut self) -> Result<()> {
        self.world.zero(&["sites", "free"])?;
        // Founding with a density of zero puts every slot on the free list.
        let barren = self.world.gpu.uniform("settings", &<Settings as bytemuck::Zeroable>::zeroed())?;
        self.world.run(&FOUND, &[("settings", &barren), ("genomes", &self.world.gpu.storage("genomes", 0)?)]).map(drop)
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
