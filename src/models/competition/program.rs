//! The game on a GPU. The passes themselves are in `shaders/competition/`.

use super::cell::{LAYOUT, RULES, Rule, Ruleset};
use super::counts::{census, event};
use super::ecology::Ecology;
use super::parameters::Settings as HostSettings;
use super::settings::Victory;
use super::terrain::Ground;
use super::{ABOUT, atlas, colors, event_actions};
use crate::model::individuals::labels::{FIRST_GENOME_HUE, Labels};
use crate::model::individuals::mix::Mix;
use crate::model::individuals::passes::{Passes, PoolLayout};
use crate::model::shader::{Declarations, Generator, shared_struct, wgsl};
use crate::model::{BandBuffer, Clearing, Groups, Layout, Parameters, Program, Shader, Step, Tally};
use crate::world::Size;

/// A parent one row outside a band has rivals from two rows outside.
const HALO: u32 = 2;

shared_struct! {
    struct Settings {
        /// A table for each rate of mutation.
        spared: [[u32; 4]; Ground::KINDS * RULES / 4],
        mix: Mix,
        density: [u32; 2],
        /// Four bits for each kind of ground, which pick its table.
        rates: [u32; 2],
        /// A bit for each rate that is not 0.
        mutating: u32,
        victories: u32,
        energy: u32,
        threshold_min: u32,
        threshold_max: u32,
        unused: u32,
        also_unused: [u32; 2],
    }
}

impl Settings {
    fn new(settings: &HostSettings) -> Self {
        let ecology = &settings.ecology;
        let table = |rate: usize| -> [u32; RULES] {
            let spared = ecology.rates.get(rate).and_then(Option::as_ref);
            std::array::from_fn(|entry| spared.map_or(0, |spared| spared.0[entry]))
        };
        let rates = ecology.locals().iter().rev().fold(0u64, |packed, local| packed << 4 | local.rate as u64);
        Self {
            spared: bytemuck::cast(std::array::from_fn::<_, { Ground::KINDS }, _>(table)),
            mix: settings.mix,
            density: settings.density.words(),
            rates: bytemuck::cast(rates),
            mutating: ecology.rates.iter().rev().fold(0, |bits, rate| bits << 1 | u32::from(rate.is_some())),
            victories: ecology.victories(),
            energy: settings.energy.into(),
            threshold_min: settings.threshold_min.into(),
            threshold_max: settings.threshold_max.into(),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

shared_struct! {
    struct Costs {
        /// For each kind of ground and each number of neighbours, in one load: the low words of the chances to die and
        /// to gain; and their high bits below the cost of dividing.
        by_crowd: [[u32; 4]; Ground::KINDS * 9],
        /// All zeros for none.
        neutral: [[u32; 4]; RULES / 8],
    }
}

impl Costs {
    fn new(ecology: &Ecology) -> Self {
        let by_crowd = std::array::from_fn(|index| {
            let local = ecology.locals()[index / 9];
            let ([death, dies_for_sure], [gain, gains_for_sure]) = (local.death.words(), local.gain[index % 9].words());
            [death, gain, u32::from(local.division_cost) << 2 | gains_for_sure << 1 | dies_for_sure, 0]
        });
        Self { by_crowd, neutral: ecology.neutral.map_or_else(Default::default, bytemuck::cast) }
    }
}

fn declarations<const ECOLOGY: bool>() -> Declarations {
    let constants = vec![
        ("ECOLOGY", ECOLOGY.into()),
        ("KINDS_OF_GROUND", Ground::KINDS as u32),
        ("FIRST_GROUND_SHADE", colors::FIRST_GROUND_SHADE),
        ("DIMMING", colors::DIMMING),
        ("HATCHING", colors::HATCHING),
        ("FINE_ENERGIES", colors::FINE_ENERGIES),
        ("ENERGIES_IN_A_STEP", colors::ENERGIES_IN_A_STEP),
        ("FIRST_GENOME_HUE", FIRST_GENOME_HUE),
        ("SEEN_IN_A_BINDING", Tally::SEEN_IN_A_BINDING),
        ("MAX_ENERGY", u16::MAX.into()),
        ("MAX_THRESHOLD", Rule::MAX_THRESHOLD.into()),
        ("STANDARD", Victory::Standard as u32),
        ("COSTLY", Victory::Costly as u32),
        ("BIRTHS", event::BIRTHS as u32),
        ("DEATHS", event::DEATHS as u32),
        ("FIGHTS", event::FIGHTS as u32),
        ("DIVISIONS", event::DIVISIONS as u32),
        ("ATTACKS", event::ATTACKS as u32),
        ("RELEASED", event::RELEASED as u32),
        ("TWINS", event::TWINS as u32),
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
    ];
    let own = Declarations { constants, structs: vec![Settings::shared(), Costs::shared()] };
    own.of_model(ABOUT.streams, HALO).with_individuals(LAYOUT, PoolLayout { staged_rows: 0, slots_per_site: 1 })
}

/// How the passes that models with individuals share get at the game's sites.
struct Store;

impl Generator for Store {
    fn source(&self, entry: &str, _: usize) -> String {
        match entry {
            Passes::POLL => {
                [wgsl!("competition/cell"), wgsl!("competition/lookup"), wgsl!("competition/habit")].concat()
            }
            _ => [wgsl!("competition/cell"), wgsl!("competition/store")].concat(),
        }
    }
}

macro_rules! shader {
    ($name:literal: $($file:literal),*) => {
        Shader::new($name, declarations::<true>, &[wgsl!("competition/cell"), $(wgsl!($file)),*])
    };
}

const INTENT: Shader = shader!("intent": "competition/lookup", "competition/ecology", "competition/intent");
const RESOLVE: Shader = shader!("resolve": "common/tally", "common/span", "individuals/pool", "competition/resolve");
const EMIGRATE: Shader = shader!("emigrate": "competition/emigrate");
const INHERIT: Shader = shader!(
    "inherit": "individuals/pool", "individuals/mutate", "competition/copy", "competition/mutate", "competition/inherit"
);
const FOUND: Shader = shader!("found": "individuals/pool", "individuals/mix", "competition/found");
const CENSUS: Shader = shader!("census": "common/tally", "competition/lookup", "competition/census");
const ATLAS: Shader = shader!("atlas": "competition/lookup", "competition/atlas");
const PAINT: Shader = shader!(
    "paint": "common/paint", "individuals/mix", "individuals/family", "competition/lookup", "competition/ecology",
    "competition/shade"
);
const LAY: Shader = shader!(
    "cull": "common/tally", "common/transfer", "individuals/pool", "competition/store", "competition/lay",
    "individuals/cull"
);
const RECOUNT: Shader =
    shader!("recount": "common/tally", "individuals/contents", "competition/store", "competition/recount");
const SHARED: Passes = Passes(Shader { generated: Some((&Store, 0)), ..Shader::new("", declarations::<true>, &[]) });

/// A band's pool has a slot for each of its sites, so a run cannot run out.
fn layout(size: Size) -> Layout {
    let row = |site_bytes: usize| u64::from(size.width()) * site_bytes as u64;
    let buffers = vec![
        BandBuffer::with_halo("sites", row(4)),
        BandBuffer::with_halo("slots", row(4)),
        BandBuffer::with_halo("intents", row(8)),
        BandBuffer::rows("genes", row(size_of::<Ruleset>()), 0),
        BandBuffer::rows("labels", row(size_of::<Labels>()), 0),
        BandBuffer::rows("free", row(4), 4),
        BandBuffer::outbox("northbound", row(size_of::<Ruleset>() + size_of::<Labels>()), -1, "from_south"),
        BandBuffer::outbox("southbound", row(size_of::<Ruleset>() + size_of::<Labels>()), 1, "from_north"),
    ];
    Layout { halo: HALO, columns: size.width(), buffers }
}

pub fn program(size: Size, parameters: &Parameters) -> Program {
    let settings = HostSettings::new(parameters);
    let declarations = if settings.ecology.is_plain { declarations::<false> } else { declarations::<true> };
    let in_tick = |shader| Step::Pass(Shader { declarations, ..shader }, Groups::Tiles);
    let changing = |shader| vec![Step::Pass(shader, Groups::Tiles), Step::Exchange("sites")];
    let tick = vec![
        in_tick(INTENT),
        Step::Exchange("intents"),
        in_tick(RESOLVE),
        Step::Pass(EMIGRATE, Groups::Seams),
        Step::Deliver,
        in_tick(INHERIT),
    ];
    let mut probes = SHARED.probes(LAYOUT);
    probes.extend([
        (atlas::PROBE.name, vec![Step::Pass(ATLAS, Groups::Tiles)]),
        (event_actions::RECOUNTING.name, vec![Step::Pass(RECOUNT, Groups::Tiles)]),
        (event_actions::LAYING.name, changing(LAY)),
    ]);
    Program {
        layout: layout(size),
        constants: vec![
            ("settings", bytemuck::bytes_of(&Settings::new(&settings)).to_vec()),
            ("ecology", bytemuck::bytes_of(&Costs::new(&settings.ecology)).to_vec()),
            ("genomes", bytemuck::cast_slice(&settings.genomes).to_vec()),
        ],
        start: changing(FOUND),
        clearing: Clearing::Steps(vec![SHARED.free_all(), Step::Exchange("sites")]),
        strides: vec![tick],
        alternating: None,
        census: vec![Step::Pass(CENSUS, Groups::Tiles)],
        digest: SHARED.digest(),
        paint: vec![PAINT],
        read: SHARED.read(),
        write: SHARED.write(),
        report: None,
        cost: 0,
        probes,
    }
}
