//! The game on a GPU. The passes themselves are in `shaders/competition/`.

use super::cell::{Cell, Labels, Rule, Ruleset};
use super::counts::{census, event};
use super::phylogeny::Mark;
use super::settings::{Settings as HostSettings, Victory};
use super::{ABOUT, colors, founders};
use crate::model::shader::{Declarations, shared_struct, wgsl};
use crate::model::{Clearing, Groups, Layout, Parameters, Plane, Program, Shader, Step};
use crate::world::Size;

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
        ("NO_CELL", Mark::EMPTY.0),
        ("FIRST_GENOME_HUE", founders::FIRST_GENOME_HUE),
        ("MAX_ENERGY", u16::MAX.into()),
        ("MAX_THRESHOLD", Rule::MAX_THRESHOLD.into()),
        ("HUE_DRIFT", Labels::HUE_DRIFT),
        ("STANDARD", Victory::Standard as u32),
        ("COSTLY", Victory::Costly as u32),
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
        .of_model(&ABOUT, HALO)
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
const FREE_ALL: Shader = shader!("free_all": "competition/free_all");
const CENSUS: Shader = shader!("census": "common/tally", "competition/lookup", "competition/census");
const DIGEST: Shader = shader!("digest": "common/tally", "common/digest", "competition/contents", "competition/digest");
const GATHER: Shader = shader!("gather": "common/transfer", "competition/contents", "competition/gather");
const VACATE: Shader = shader!("vacate": "common/transfer", "competition/contents", "competition/vacate");
const OCCUPY: Shader = shader!("occupy": "common/transfer", "competition/occupy");
const TRACE: Shader = shader!("trace": "common/transfer", "competition/trace");
const ATLAS: Shader = shader!("atlas": "competition/lookup", "competition/atlas");
const PAINT: Shader = shader!("paint": "common/paint", "competition/lookup", "competition/shade");

/// A band's pool has a slot for each of its sites, so a run cannot run out.
fn layout(size: Size) -> Layout {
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

pub fn program(size: Size, parameters: &Parameters) -> Program {
    let settings = HostSettings::new(parameters);
    let tick = vec![
        Step::Pass(INTENT, Groups::Tiles),
        Step::Exchange("intents"),
        Step::Pass(RESOLVE, Groups::Tiles),
        Step::Pass(EMIGRATE, Groups::Seams),
        Step::Deliver,
        Step::Pass(INHERIT, Groups::Tiles),
    ];
    Program {
        layout: layout(size),
        constants: vec![
            ("settings", bytemuck::bytes_of(&Settings::new(&settings)).to_vec()),
            ("genomes", bytemuck::cast_slice(&settings.genomes).to_vec()),
        ],
        start: vec![Step::Pass(FOUND, Groups::Tiles), Step::Exchange("sites")],
        clearing: Clearing::Steps(vec![Step::Zero("sites"), Step::Zero("free"), Step::Pass(FREE_ALL, Groups::Tiles)]),
        prelude: Vec::new(),
        strides: vec![tick],
        alternating: None,
        census: CENSUS,
        digest: DIGEST,
        paint: PAINT,
        read: GATHER,
        write: vec![Step::Pass(VACATE, Groups::Records), Step::Pass(OCCUPY, Groups::Records), Step::Exchange("sites")],
        probes: vec![ATLAS, TRACE],
    }
}
