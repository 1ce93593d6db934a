//! Life on a GPU. The passes themselves are in `shaders/life/`.

use super::ABOUT;
use super::packed::words_across;
use super::rule::{Counts, Rule};
use crate::model::shader::{Declarations, shared_struct, wgsl};
use crate::model::{BandBuffer, Clearing, Groups, Layout, Program, Shader, Step};
use crate::world::{Chance, Size};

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
    let constants = vec![("GENERATIONS", GENERATIONS), ("IS_CONWAY", IS_CONWAY.into())];
    Declarations { constants, structs: vec![Settings::shared(), Sowing::shared()] }.of_model(ABOUT.streams, DEEPEST)
}

macro_rules! shader {
    ($name:literal: $($file:literal),*) => {
        Shader::new($name, declarations::<1, false>, &[wgsl!("life/words"), $(wgsl!($file)),*])
    };
}

/// For one generation at once, and for each number up to the deepest.
fn by_counting<const IS_CONWAY: bool>() -> Vec<Shader> {
    let depths: [fn() -> Declarations; DEEPEST as usize] = [
        declarations::<1, IS_CONWAY>,
        declarations::<2, IS_CONWAY>,
        declarations::<3, IS_CONWAY>,
        declarations::<4, IS_CONWAY>,
    ];
    depths.map(|declarations| Shader { declarations, ..ADVANCE }).into()
}

const ADVANCE: Shader = shader!("advance": "common/tally", "life/window", "life/advance");
const BY_TABLE: Shader = shader!("advance_by_table": "common/tally", "life/window", "life/advance_by_table");
const SOW: Shader = shader!("sow": "life/sow");
const CENSUS: Shader = shader!("census": "common/tally", "life/census");
const DIGEST: Shader = shader!("digest": "common/tally", "common/digest", "life/digest");
const GATHER: Shader = shader!("gather": "common/transfer", "life/gather");
const SCATTER: Shader = shader!("scatter": "common/transfer", "life/scatter");
const PAINT: Shader = shader!("paint": "common/paint", "life/shade");

/// `soup` is the density of a random start, if there is one.
pub fn program(size: Size, rule: &Rule, soup: Option<Chance>) -> Program {
    let pairs_across = size.width().div_ceil(64);
    // Long strips waste the least on their overlap, but a smaller world needs short ones to fill a device.
    let strip_rows = (size.area() >> 23).clamp(8, 64) as u32;
    let table: [u32; 16] =
        std::array::from_fn(|word| (0..32).map(|bit| u32::from(rule.table[32 * word + bit]) << bit).sum());
    let counts = rule.counts();
    let Counts { birth, survival } = counts.unwrap_or(Counts::CONWAY);
    let settings = Settings { table: bytemuck::cast(table), birth, survival, strip_rows, unused: 0 };
    let sowing = Sowing { density: soup.map_or([0; 2], Chance::words) };
    let advances = match counts {
        Some(Counts::CONWAY) => by_counting::<true>(),
        Some(_) => by_counting::<false>(),
        None => vec![BY_TABLE],
    };
    let stride = |advance| {
        vec![Step::Pass(advance, Groups::Strips { across: pairs_across, rows: strip_rows }), Step::Exchange("next")]
    };
    let buffers = ["cells", "next"].map(|name| BandBuffer::with_halo(name, 8 * u64::from(pairs_across)));
    Program {
        layout: Layout { halo: DEEPEST, columns: words_across(size), buffers: buffers.into() },
        constants: vec![
            ("settings", bytemuck::bytes_of(&settings).to_vec()),
            ("sowing", bytemuck::bytes_of(&sowing).to_vec()),
        ],
        start: soup.map_or_else(Vec::new, |_| vec![Step::Pass(SOW, Groups::Tiles), Step::Exchange("cells")]),
        clearing: Clearing::Steps(vec![Step::Zero("cells")]),
        strides: advances.into_iter().map(stride).collect(),
        alternating: Some(["cells", "next"]),
        census: vec![Step::Pass(CENSUS, Groups::Tiles)],
        digest: DIGEST,
        paint: vec![PAINT],
        read: GATHER,
        write: vec![Step::Pass(SCATTER, Groups::Records), Step::Exchange("cells")],
        probes: Vec::new(),
        report: None,
        cost: 0,
    }
}
