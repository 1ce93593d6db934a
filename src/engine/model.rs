//! What a model tells the rest of the program about itself.

use std::io::Write;
use std::path::Path;

use super::{
    Brush, Cells, Dab, Engine, Field, Parameter, Parameters, Place, Scenario, Simulation, Statistics, Target, Trial,
};
use crate::error::refuse;
use crate::gpu::Layout;
use crate::world::{Direction, Edges, Grid, Rect, Rgb, Shading, Site, Size};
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

    pub parameters: &'static [Parameter],
    pub presets: &'static [Preset],
    /// The size of a site's record. An empty site's is all zeros.
    pub record_bytes: usize,
    pub fields: &'static [Field],
    /// How many counts [`Engine::advance`] returns.
    pub events: usize,
    /// The first is the default.
    pub colors: &'static [Named],

    /// The brush that the window starts with, and its width. By default it starts with the inspector.
    pub first_brush: Option<(usize, u32)>,
    /// What the keys 1 to 8 give [`Model::stamp`].
    pub stamps: &'static [&'static str],
    /// Files of its own that [`Model::write_product`] writes, by the names of their flags.
    pub products: &'static [&'static str],

    /// A device must pass the first before it runs the model, and `certify` gives it all of them.
    pub trials: &'static [Trial],
    pub targets: &'static [Target],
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
    /// Takes anything about the start that the user should hear.
    pub warn: &'a (dyn Fn(String) + Sync),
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
        let color = |position: usize| Rgb::on_wheel([0.64, 0.18, 0.92][position % 3]);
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

    /// All the shaders of its GPU engine.
    fn shaders(&self) -> Vec<crate::gpu::Shader>;

    /// The most memory that its CPU or reference engine takes.
    fn host_bytes(&self, size: Size, place: &Place) -> u64;

    fn engine(&self, setup: &Setup<'_>) -> Result<Box<dyn Engine>>;

    /// Turns an engine's counts into named columns, of which the first is `population`.
    fn statistics(&self, parameters: &Parameters, census: &[u64], events: &[u64]) -> Statistics;

    /// The fewest bytes that a tick like the last must move to and from memory, for the benchmark's limit.
    /// By default, each record is read and written once.
    fn traffic(&self, scenario: &Scenario, _statistics: &Statistics) -> f64 {
        2.0 * scenario.size().area() as f64 * self.about().record_bytes as f64
    }

    /// Says what is wrong with a record that is not all zeros, if no engine could hold it.
    fn check_record(&self, record: &[u8]) -> Result<(), &'static str>;

    fn shading(&self, mode: usize, world: &mut Simulation) -> Result<Shading>;

    fn brushes(&self, parameters: &Parameters) -> &'static [Brush];

    fn charts(&self, parameters: &Parameters) -> Vec<Chart>;

    fn inspect(&self, site: Site, world: &mut Simulation) -> Result<Inspection>;

    /// Applies one of its own brushes to the sites of `cells` that the dab covers.
    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()>;

    /// Puts a named or pasted pattern on the world, with its middle at `site`.
    fn stamp(&self, _pattern: &str, _site: Site, _world: &mut Simulation) -> Result<()> {
        refuse!("patterns cannot be pasted into a {} world", self.about().name)
    }

    /// The scenario in a file of the model's own kind. `None` if the text is not of that kind.
    fn read_file(&self, _text: &str) -> Option<Result<Scenario>> {
        None
    }

    fn write_product(&self, name: &str, _world: &mut Simulation, _file: &mut dyn Write, _path: &Path) -> Result<()> {
        refuse!("the model {} has no {name}", self.about().name)
    }

    /// One site's record as a JSON file, for a model whose cells are worth keeping.
    fn record_as_file(&self, _record: &[u8], _world: &Simulation) -> Option<String> {
        None
    }

    /// The record for a brush to paint, from such a file. `None` if the text is not one.
    fn record_from_file(&self, _text: &str) -> Option<Result<Vec<u8>>> {
        None
    }

    /// The world that goes with a valid value for a parameter, as with a Life rule's suffix.
    fn implied_grid(&self, _parameter: &str, _value: &str) -> Option<Grid> {
        None
    }

    fn first_tick(&self, _parameters: &Parameters) -> u64 {
        0
    }

    /// For a start that assumes an endless plane, a size whose edges nothing can reach in `ticks`.
    fn room_for(&self, _parameters: &Parameters, _ticks: u64) -> Result<Option<Size>> {
        Ok(None)
    }

    /// The part of the world that the window opens on, and the ticks a second at which it starts.
    fn opening(&self, scenario: &Scenario) -> (Rect, f64) {
        (scenario.size().rect(), 60.0)
    }
}

impl std::fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about().name)
    }
}
