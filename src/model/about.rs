//! The fixed facts about a model.

use super::individuals::Heredity;
use super::scenario::Scenario;
use super::tools::PlainTools;
use super::totals::Tally;
use super::{
    CellFiles, EndlessPlane, EventActions, Field, Format, Importer, Kind, Looks, Named, Parameter, Stamps, Target,
    Tools, Trial, UserCode,
};
use crate::world::{Edges, Size, Stream};
use crate::{Result, text};

/// A scenario that is built into the program.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// What [`Scenario::new`](crate::Scenario::new) and the command line call it.
    pub name: &'static str,
    /// A scenario file, whose first line is a comment that describes it.
    pub(crate) file: &'static str,
}

impl Preset {
    /// A line on what it shows.
    pub fn help(&self) -> &'static str {
        self.file.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

/// The preset in `presets/NAME.toml`.
macro_rules! preset {
    ($name:literal) => {
        $crate::model::Preset {
            name: $name,
            file: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/", $name, ".toml")),
        }
    };
}
pub(crate) use preset;

/// How engines keep records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    Whole,
    /// Each record is a byte that is 0 or 1, kept 32 to a word with the westmost in bit 0, and with zeros past the
    /// eastern edge. Engines' rectangles then count words across.
    Bits,
}

/// The fixed facts about a model.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct About {
    /// As a user types it.
    pub name: &'static str,
    /// A line on what happens.
    pub help: &'static str,
    /// The default size.
    pub size: Size,
    /// The default edges.
    pub edges: Edges,
    /// What `--set` can change.
    pub parameters: &'static [Parameter],
    /// Scenarios that come with it.
    pub presets: &'static [Preset],
    /// The parts of a site's record, which are the arrays that it exports.
    pub fields: &'static [Field],
    /// What colour can show. The first is the default.
    pub colors: &'static [Named],

    /// The largest world that its labels can number.
    pub(crate) most_sites: u64,
    /// The size of a site's record. An empty site's is all zeros.
    pub(crate) record_bytes: usize,
    pub(crate) packing: Packing,
    /// How many sites away a tick may look, where that is more than a partition's fewest rows.
    pub(crate) reach: u32,
    /// Both sides of a world must be multiples of this.
    pub(crate) multiple: u32,
    /// The streams that its shaders draw from, each with the name of its constant there.
    pub(crate) streams: &'static [(&'static str, Stream)],
    /// Whether Clear also removes what the cells live on.
    pub(crate) clear_takes_ground: bool,
    /// Whether the seed matters after the start.
    pub(crate) ticks_draw: bool,
    /// How many kinds of event a tick counts. They are sums.
    pub(crate) events: usize,
    pub(crate) census: &'static [Tally],
    /// A device must pass the first before it runs the model, and `certify` gives it all of them.
    pub(crate) trials: &'static [Trial],
    pub(crate) targets: &'static [Target],

    pub(crate) looks: &'static dyn Looks,
    pub(crate) tools: &'static dyn Tools,
    pub(crate) stamps: Option<&'static dyn Stamps>,
    pub(crate) heredity: Option<&'static dyn Heredity>,
    pub(crate) cell_files: Option<&'static dyn CellFiles>,
    pub(crate) event_actions: Option<&'static dyn EventActions>,
    pub(crate) importer: Option<&'static dyn Importer>,
    pub(crate) format: Option<Format>,
    pub(crate) endless_plane: Option<&'static dyn EndlessPlane>,
    pub(crate) code: Option<&'static dyn UserCode>,
}

impl About {
    /// Its name, without a model file's extension.
    pub(crate) fn stem(&self) -> &'static str {
        self.name.rsplit_once('.').filter(|_| self.code.is_some()).map_or(self.name, |(stem, _)| stem)
    }

    /// Its model file's text. `None` for a model that is written in Rust.
    pub(crate) fn text(&self) -> Option<&'static str> {
        self.code.map(UserCode::text)
    }

    /// Whether its code may go wrong as it runs.
    pub(crate) fn can_fault(&self) -> bool {
        self.code.is_some_and(UserCode::can_fault)
    }

    /// Whether the two have the same rules. A model file is known by its text, whatever it is called.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let identity = |it: &Self| (it.code.is_some(), it.code.map_or(it.name, UserCode::text));
        identity(self) == identity(other)
    }

    /// The parameter that takes a picture, if one does.
    pub(crate) fn picture_parameter(&self) -> Option<&'static Parameter> {
        self.parameters.iter().find(|parameter| matches!(parameter.kind, Kind::Raster { .. }))
    }

    /// A model on a 512×512 torus, with no parameters. `colors` are the modes that `looks` can show.
    pub const fn new(
        name: &'static str,
        help: &'static str,
        fields: &'static [Field],
        colors: &'static [Named],
        looks: &'static dyn Looks,
    ) -> Self {
        Self {
            name,
            help,
            size: Size::fixed(512, 512),
            edges: Edges::Torus,
            parameters: &[],
            presets: &[],
            fields,
            colors,
            most_sites: u64::MAX,
            record_bytes: 0,
            packing: Packing::Whole,
            reach: 1,
            multiple: 1,
            streams: &[],
            clear_takes_ground: false,
            ticks_draw: true,
            events: 0,
            census: &[],
            trials: &[Trial::OF_DEFAULTS],
            targets: &[],
            looks,
            tools: &PlainTools,
            stamps: None,
            heredity: None,
            cell_files: None,
            event_actions: None,
            importer: None,
            format: None,
            endless_plane: None,
            code: None,
        }
    }

    /// The same with another default world.
    ///
    /// # Panics
    /// Unless each side is 3 to 1,048,576. In a constant, that stops the build.
    #[must_use]
    pub const fn with_world(mut self, width: u32, height: u32, edges: Edges) -> Self {
        self.size = Size::fixed(width, height);
        self.edges = edges;
        self
    }

    /// The same with these parameters, each from [`Setting::parameter`](super::Setting::parameter).
    #[must_use]
    pub const fn with_parameters(mut self, parameters: &'static [Parameter]) -> Self {
        self.parameters = parameters;
        self
    }

    /// The same with up to 30 streams for its shaders to draw from, each with the name of its constant there.
    #[must_use]
    pub const fn with_streams(mut self, streams: &'static [(&'static str, Stream)]) -> Self {
        self.streams = streams;
        self
    }

    pub(crate) fn field(&self, name: &str) -> Result<&'static Field> {
        let names: Vec<&str> = self.fields.iter().map(|field| field.name).collect();
        Ok(&self.fields[text::choose("field", name, &names)?])
    }

    /// The position of a colour mode in [`Self::colors`].
    pub(crate) fn color_mode(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<&str> = self.colors.iter().map(|color| color.name).collect();
        name.map_or(Ok(0), |name| text::choose("color", name, &names))
    }
}

impl std::fmt::Debug for About {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("About").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Scenario {
    /// The model's parameters, fields and colour modes.
    pub fn about(&self) -> &'static About {
        self.model.about()
    }
}
