//! What a model tells the rest of the program about itself.

use super::{Brush, Cells, Dab, Engine, Field, Parameter, Parameters, Place, Scenario, Simulation, Statistics};
use crate::gpu::Layout;
use crate::world::{Direction, Edges, Grid, Rgb, Shading, Site, Size};
use crate::{Result, text};

/// A name with a line of help.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    pub name: &'static str,
    pub help: &'static str,
}

/// A scenario file that is built into the program. Its first line is a comment that describes it.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    pub name: &'static str,
    pub file: &'static str,
}

impl Preset {
    pub fn help(&self) -> &'static str {
        self.file.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

/// The preset in `presets/NAME.toml`.
macro_rules! preset {
    ($name:literal) => {
        $crate::engine::Preset {
            name: $name,
            file: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/", $name, ".toml")),
        }
    };
}
pub(crate) use preset;

/// The fixed facts about a model.
pub struct About {
    pub name: &'static str,
    pub help: &'static str,
    pub size: Size,
    pub edges: Edges,
    /// The largest world that its labels can number.
    pub most_sites: u64,
    /// Ticks a second at which the window starts.
    pub speed: f64,
    pub parameters: &'static [Parameter],
    pub presets: &'static [Preset],
    /// The size of a site's record. An empty site's is all zeros.
    pub record_bytes: usize,
    pub fields: &'static [Field],
    /// How many counts [`Engine::advance`] returns.
    pub events: usize,
    /// The first is the default.
    pub colors: &'static [Named],
    pub brushes: &'static [Brush],
}

impl About {
    /// The position of a colour mode in [`Self::colors`].
    pub fn color_mode(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<&str> = self.colors.iter().map(|color| color.name).collect();
        name.map_or(Ok(0), |name| text::choose("color", name, &names))
    }
}

/// Everything needed to build an engine.
pub struct Setup<'a> {
    pub grid: Grid,
    pub seed: u64,
    pub parameters: &'a Parameters,
    pub place: &'a Place,
    pub band_rows: Option<u32>,
    pub portable: bool,
    /// False for a world that starts empty, to be filled from a snapshot.
    pub populate: bool,
}

/// What the inspector shows of a site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    pub facts: Vec<(&'static str, String)>,
    pub rules: Option<RuleChart>,
}

/// A threshold and two directions for each neighbourhood, and the neighbourhood that holds now.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleChart {
    pub rules: Vec<(u16, [Direction; 2])>,
    pub current: u8,
}

/// A live plot: columns of the statistics, each with its colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: &'static str,
    pub lines: Vec<(&'static str, Rgb)>,
}

impl Chart {
    /// With colours that mean nothing but are easy to tell apart.
    pub fn of(title: &'static str, columns: &[&'static str]) -> Self {
        let color = |position: usize| Rgb::on_wheel(0.62 + 0.55 * position as f32);
        Self { title, lines: columns.iter().enumerate().map(|(position, column)| (*column, color(position))).collect() }
    }
}

/// A kind of world, apart from what executes it.
pub trait Model: Sync {
    fn about(&self) -> &'static About;

    /// Refuses parameters that are each in range but do not go together.
    fn check(&self, size: Size, parameters: &Parameters) -> Result<()>;

    /// The buffers of its GPU engine.
    fn layout(&self, size: Size) -> Layout;

    /// All the shaders of its GPU engine, to be validated.
    #[cfg(test)]
    fn shaders(&self) -> &'static [crate::gpu::Shader];

    /// The most memory that its CPU or reference engine takes.
    fn host_bytes(&self, size: Size, place: &Place) -> u64;

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>>;

    /// Turns an engine's counts into named columns, of which the first is `population`.
    fn statistics(&self, parameters: &Parameters, census: &[u64], events: &[u64]) -> Statistics;

    /// The fewest bytes that a tick like the last must move to and from memory, for the benchmark's limit.
    fn traffic(&self, scenario: &Scenario, statistics: &Statistics) -> f64;

    /// Says what is wrong with a record that is not all zeros, if no engine could hold it.
    fn check_record(&self, record: &[u8]) -> Result<(), &'static str>;

    fn shading(&self, mode: usize, world: &mut Simulation) -> Result<Shading>;

    fn charts(&self, parameters: &Parameters) -> Vec<Chart>;

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection>;

    /// Applies one of its own brushes to the sites of `cells` that the dab covers.
    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()>;
}

impl std::fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about().name)
    }
}
