//! All that decides a history.

use std::path::PathBuf;

use super::{About, Assignment, Attachment, Model, Parameters, Value, Whence};
use crate::error::{Position, Subject, refuse};
use crate::world::{Edges, Grid, Size};
use crate::{Error, Result, text};

/// A model with its world, seed and parameters: all that decides a history.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) model: &'static dyn Model,
    pub(crate) grid: Grid,
    pub(crate) seed: Option<u64>,
    pub(crate) parameters: Parameters,
    /// False while the size is only the model's default, which a start that assumes an endless plane replaces.
    pub(crate) size_is_chosen: bool,
    /// For a world that stands for an endless plane, the last tick at which nothing can have reached an edge.
    pub(crate) horizon: Option<u64>,
    /// Where values were written. Some mistakes in a file can be judged only once the flags have been laid over it.
    pub(crate) origins: Vec<(Subject, Position)>,
    /// The files that values were read from, which no output may replace.
    pub(crate) inputs: Vec<PathBuf>,
    /// What was odd about a value, which stands until its parameter is set again.
    pub(crate) warnings: Vec<(Subject, String)>,
}

impl Scenario {
    pub(crate) fn of(model: &'static dyn Model) -> Result<Self> {
        let about = model.about();
        let grid = Grid { size: about.size, edges: about.edges };
        Ok(Self {
            model,
            grid,
            seed: None,
            parameters: Parameters::defaults(about.parameters)?,
            size_is_chosen: false,
            horizon: None,
            origins: Vec::new(),
            inputs: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// The same with another size.
    #[must_use]
    pub fn with_size(mut self, size: Size) -> Self {
        (self.grid.size, self.size_is_chosen, self.horizon) = (size, true, None);
        self
    }

    /// The same with other edges.
    #[must_use]
    pub fn with_edges(mut self, edges: Edges) -> Self {
        self.grid.edges = edges;
        self
    }

    /// The same with this seed. Without one, each simulation draws its own.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// The same with one parameter changed. The value is read as `--set` reads it.
    pub fn with(mut self, parameter: &str, value: impl ToString) -> Result<Self> {
        self.set(parameter, &value.to_string()).map_err(Error::plain)?;
        Ok(self)
    }

    pub(crate) fn set(&mut self, parameter: &str, value: &str) -> Result<()> {
        self.assign(&self.parameters.read(parameter, value, &Whence::default())?);
        Ok(())
    }

    pub(crate) fn assign(&mut self, Assignment { parameter, value, grid, remarks }: &Assignment) {
        self.parameters.put(parameter.name, value.clone());
        self.origins.retain(|(subject, _)| subject.parameter != parameter.name);
        self.warnings.retain(|(subject, _)| subject.parameter != parameter.name);
        self.warnings.extend(remarks.warnings.iter().map(|warning| (parameter.subject(), warning.clone())));
        self.inputs.extend_from_slice(&remarks.files);
        if let Some(grid) = grid {
            (self.grid, self.size_is_chosen) = (*grid, true);
        }
    }

    /// Reads again, as version 1 did, each file that `find` gives a path for.
    pub(crate) fn read_by_first_edition(&mut self, find: impl Fn(&Attachment) -> Option<PathBuf>) -> Result<()> {
        for (parameter, value) in self.parameters.clone().iter() {
            parameter.read_by_first_edition(value, &find)?.inspect(|assignment| self.assign(assignment));
        }
        Ok(())
    }

    /// Refuses values that do not go together, with the position of the first that a file gave.
    pub(crate) fn check(&self) -> Result<()> {
        self.model.check(self.sized_for(0)?.size(), &self.parameters).map_err(|error| {
            let blamed = error.blame().map_or(&[][..], |blame| &blame.subjects);
            match self.origins.iter().find(|(given, _)| blamed.iter().any(|subject| given.covers(*subject))) {
                Some((_, position)) => error.of_position(position),
                None => error,
            }
        })
    }

    pub(crate) fn brushes(&self) -> &'static [super::Brush] {
        self.model.about().tools.brushes(&self.parameters)
    }

    /// The brush that paints copies of one cell, if the model has one.
    pub(crate) fn copying_brush(&self) -> Option<usize> {
        self.brushes().iter().position(|brush| brush.role == super::Role::Copy)
    }

    /// The names of its statistics.
    pub(crate) fn columns(&self) -> Vec<&'static str> {
        let about = self.about();
        let blank = self.model.statistics(self, &vec![0; about.census.len()], &vec![0; about.events]);
        blank.0.iter().map(|(name, _)| *name).collect()
    }

    pub(crate) fn first_tick(&self) -> u64 {
        self.model.about().endless_plane.map_or(0, |plane| plane.first_tick(&self.parameters))
    }

    /// With its size settled: where that is still open, large enough for `ticks` on an endless plane.
    pub(crate) fn sized_for(&self, ticks: u64) -> Result<Self> {
        let plane = self.model.about().endless_plane.filter(|_| !self.size_is_chosen);
        let room = plane.map_or(Ok(None), |plane| plane.room_for(&self.parameters, ticks))?;
        let sized = |size| Self { horizon: Some(self.first_tick() + ticks), ..self.clone().with_size(size) };
        Ok(room.map_or_else(|| self.clone(), sized))
    }

    /// What to say of a run that goes up to tick `end`, if that is past the horizon.
    pub(crate) fn horizon_warning(&self, end: u64) -> Option<String> {
        let horizon = text::grouped(self.horizon.filter(|horizon| end > *horizon)?);
        Some(format!(
            "This {} world stands for an endless plane only up to tick {horizon}. After that, cells may reach its \
             edges. For a longer run, start from the pattern again, with all the ticks or with a larger --size.",
            self.size()
        ))
    }

    /// The model's name.
    pub fn model(&self) -> &'static str {
        self.model.about().name
    }

    /// The model's parameters, fields and colour modes.
    pub fn about(&self) -> &'static About {
        self.model.about()
    }

    /// The world's size.
    pub fn size(&self) -> Size {
        self.grid.size
    }

    /// The world's edges.
    pub fn edges(&self) -> Edges {
        self.grid.edges
    }

    /// The seed, if one has been chosen.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// A parameter's value, in a form that [`Self::with`] accepts.
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.parameters.value(name).map(ToString::to_string)
    }

    /// A scenario file that spells out every parameter and carries any map, so that it means the same whatever becomes
    /// of the defaults and the files.
    pub fn to_toml(&self) -> String {
        self.toml_with(|_| true, usize::MAX)
    }

    /// With only the parameters of some names, and only the files that take up to `longest` bytes there.
    pub(crate) fn toml_with(&self, is_wanted: impl Fn(&str) -> bool, longest: usize) -> String {
        let mut lines = vec![format!("model = \"{}\"", self.model())];
        if self.sized_for(0).is_ok_and(|sized| sized.horizon == self.horizon) {
            lines.push(format!("size = \"{}\"", self.size()));
        }
        lines.push(format!("edges = \"{}\"", self.edges()));
        lines.extend(self.horizon.map(|horizon| format!("horizon = {horizon}")));
        // TOML's integers are signed.
        lines.extend(
            self.seed.map(|seed| if seed >> 63 == 0 { format!("seed = {seed}") } else { format!("seed = \"{seed}\"") }),
        );
        lines.push("\n[parameters]".to_owned());
        let mut attached = std::collections::BTreeMap::new();
        for (parameter, value) in self.parameters.iter().filter(|(parameter, _)| is_wanted(parameter.name)) {
            lines.push(match value {
                Value::Text(text) | Value::File(Attachment { name: text, .. }) => {
                    format!("{} = {}", parameter.name, toml::Value::from(&**text))
                }
                number => format!("{} = {number}", parameter.name),
            });
            if let Value::File(Attachment { name, raster: Some(raster) }) = value
                && raster.spelling.len() <= longest
            {
                attached.insert(&**name, &raster.spelling);
            }
        }
        if !attached.is_empty() {
            lines.push(format!("\n[attached]\n{}", toml::to_string(&attached).unwrap_or_default().trim_end()));
        }
        lines.join("\n") + "\n"
    }

    /// Below 2⁵³, so that R and JSON keep every digit.
    pub(crate) fn random_seed() -> u64 {
        rand::random::<u64>() >> 11
    }

    /// This scenario with the live parameters of `wanted`, which must not differ in anything else.
    pub(crate) fn forked(&self, wanted: &Self) -> Result<Self> {
        let mut fork = self.clone();
        if wanted.model() == self.model() {
            for (parameter, value) in wanted.parameters.iter().filter(|(parameter, _)| parameter.live) {
                fork.parameters.put(parameter.name, value.clone());
            }
        }
        if let Some(Difference { what, ours, theirs }) = fork.difference(wanted) {
            refuse!("{what} is fixed once a world has started: it is {ours}, and cannot become {theirs}");
        }
        fork.check()?;
        Ok(fork)
    }

    /// The first thing in which `other` differs. An open seed matches any.
    pub(crate) fn difference(&self, other: &Self) -> Option<Difference> {
        fn compare<T: PartialEq + ToString>(what: &'static str, ours: T, theirs: T) -> Option<Difference> {
            (ours != theirs).then(|| {
                let [ours, theirs] = [ours, theirs].map(|value| text::quoted(&value.to_string()));
                let theirs = if ours == theirs { format!("{theirs} with other content") } else { theirs };
                Difference { what, ours, theirs }
            })
        }
        let mut parameters = self.parameters.iter().zip(other.parameters.iter());
        compare("model", self.model(), other.model())
            .or_else(|| compare("size", self.size(), other.size()))
            .or_else(|| compare("edges", self.edges(), other.edges()))
            .or_else(|| compare("seed", self.seed?, other.seed?))
            .or_else(|| parameters.find_map(|((parameter, ours), (_, theirs))| compare(parameter.name, ours, theirs)))
    }
}

/// Something in which two scenarios differ, with both values ready for a message.
pub struct Difference {
    pub what: &'static str,
    pub ours: String,
    pub theirs: String,
}
