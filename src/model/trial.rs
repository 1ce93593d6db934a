//! What a model gives a device to prove itself on: worlds whose digests are known, and speeds to aim for.

use std::num::NonZeroU64;

use super::{Model, Scenario};
use crate::Result;
use crate::world::{Digest, Edges, Size};

/// One of the sizes at which every trial's digest is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SizeTier(usize);

impl SizeTier {
    /// No side is a whole number of tiles. The first has general shaders and the others specialised ones, and the
    /// last is about the most that one binding holds at 512 bytes a site.
    const SIDES: [[u32; 2]; 4] = [[97, 70], [270, 250], [700, 680], [2040, 2020]];
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];
    pub const SMALLEST: Self = Self(0);
}

/// A busy world, with the digests that it has after [`Trial::TICKS`].
pub struct Trial {
    pub name: &'static str,
    pub edges: Edges,
    /// Multiplies each side, for a model whose sites are cheap.
    pub scale: u32,
    /// `NAME=VALUE` pairs with spaces between.
    pub settings: fn(Size) -> String,
    /// Adds any events.
    pub with_events: fn(Scenario) -> Result<Scenario>,
    /// Without them, the host's engines are trusted.
    pub digests: Option<[u64; SizeTier::ALL.len()]>,
}

impl Trial {
    /// Odd, so that passes which take several ticks at once also have to take fewer.
    pub const TICKS: u64 = 61;
    pub const OF_DEFAULTS: Self = Self {
        name: "the defaults",
        edges: Edges::Torus,
        scale: 1,
        settings: |_| String::new(),
        with_events: Ok,
        digests: None,
    };

    pub fn size(&self, tier: SizeTier) -> Size {
        let [width, height] = SizeTier::SIDES[tier.0].map(|side| side * self.scale);
        Size::fixed(width, height)
    }

    pub fn scenario(&self, model: &'static dyn Model, tier: SizeTier) -> Result<Scenario> {
        self.scenario_of_size(model, self.size(tier))
    }

    pub fn scenario_of_size(&self, model: &'static dyn Model, size: Size) -> Result<Scenario> {
        let size = size.rounded_up_to(model.about().multiple);
        (self.with_events)(scenario(model, size, &(self.settings)(size))?.with_edges(self.edges))
    }

    pub fn digest(&self, tier: SizeTier) -> Option<Digest> {
        Some(Digest(self.digests?[tier.0]))
    }

    /// Rows that make three bands or more, with seams inside tiles.
    pub fn band_rows(&self, tier: SizeTier) -> u32 {
        (self.size(tier).height() * 2 / 7) | 1
    }
}

#[cfg(any(test, feature = "mpi"))]
impl dyn Model {
    /// Every shader that one of its trials needs, each once, with its general source.
    pub fn shaders(&'static self) -> Result<Vec<(super::Shader, String)>> {
        let mut all: Vec<(_, String)> = Vec::new();
        for trial in self.about().trials {
            let scenario = trial.scenario(self, SizeTier::SMALLEST)?;
            for shader in self.program(scenario.size(), &scenario.parameters)?.shaders() {
                let source = shader.source(None);
                if all.iter().all(|(_, known)| *known != source) {
                    all.push((shader, source));
                }
            }
        }
        Ok(all)
    }
}

impl Scenario {
    /// For a model file's trial, the same with the parameters of `world`, since those decide which of its code runs.
    /// They stay as they are where they would be refused at this size.
    #[must_use]
    pub(crate) fn with_rules_of(self, world: &Self) -> Self {
        let takes_them =
            self.about().code.is_some_and(|code| code.check_tables(self.size(), &world.parameters).is_ok());
        if takes_them { Self { parameters: world.parameters.clone(), ..self } } else { self }
    }
}

/// A row of the targets in `docs/performance.md`.
pub struct Target {
    pub side: u32,
    /// `NAME=VALUE` pairs with spaces between.
    pub settings: &'static str,
    pub goal: Goal,
}

/// What a target asks of an H100.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    SitesPerSecond(f64),
    /// Sites a second, added up over this many worlds.
    SitesPerSecondOf(u64, f64),
    TicksPerSecond(f64),
    /// That many ticks a second, with no more than this many bytes of the host's memory.
    TicksPerSecondWithin(f64, u64),
    /// Statistics every so many ticks cost less than this share of the speed of the same world without them.
    StatisticsCost(u64, f64),
    /// A tick and its frame take less than this many seconds.
    FrameSeconds(f64),
}

impl Target {
    pub fn worlds(&self) -> NonZeroU64 {
        if let Goal::SitesPerSecondOf(worlds, _) = self.goal {
            NonZeroU64::new(worlds).unwrap_or(NonZeroU64::MIN)
        } else {
            NonZeroU64::MIN
        }
    }

    /// The target's world, with sides of `side`.
    pub fn scenario(&self, model: &'static dyn Model, side: u32) -> Result<Scenario> {
        scenario(model, Size::new(side, side)?, self.settings)
    }
}

fn scenario(model: &'static dyn Model, size: Size, settings: &str) -> Result<Scenario> {
    let mut pairs = settings.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.try_fold(Scenario::of(model)?.with_size(size).with_seed(1), |scenario, (name, value)| {
        scenario.with(name, value)
    })
}
