//! All that decides a history.

mod checks;

mod dry_run;
mod forks;
mod spelling;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::forks::Difference;
pub use self::spelling::partial_toml;
use super::{Assignment, Event, LoadContext, Model, Parameters, Slot, Statistic, Value};
use crate::error::{Position, Subject, refuse};
use crate::world::{Edges, Grid, Size};
use crate::{Result, text};

/// A model with its world, seed, parameters and events: all that decides a history.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) model: &'static dyn Model,
    pub(crate) grid: Grid,
    pub(crate) seed: Option<u64>,
    pub(crate) parameters: Parameters,
    pub(crate) events: Arc<Vec<Event>>,
    /// The parameter that holds the first cells, with a name for each kind of them. Names are no part of its meaning.
    pub(crate) species: Option<(&'static str, Vec<String>)>,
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
            events: Arc::default(),
            species: None,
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

    /// The same with one parameter changed. The name and the value are read as `--set` reads them.
    pub fn with(mut self, parameter: &str, value: impl ToString) -> Result<Self> {
        self.set(parameter, &value.to_string())?;
        Ok(self)
    }

    pub(crate) fn set(&mut self, parameter: &str, value: &str) -> Result<()> {
        self.assign(&self.parameters.read(parameter, value, &LoadContext::default())?);
        Ok(())
    }

    pub(crate) fn assign(&mut self, Assignment { slot, value, grid, notes }: &Assignment) {
        self.parameters.put_in(*slot, value.clone());
        let Slot { parameter, zone: None } = slot else { return };
        self.origins.retain(|(subject, _)| subject.parameter() != Some(parameter.name));
        self.warnings.retain(|(subject, _)| subject.parameter() != Some(parameter.name));
        self.warnings.extend(notes.warnings.iter().map(|warning| (parameter.subject(), warning.clone())));
        self.inputs.extend_from_slice(&notes.files);
        self.species.take_if(|(holder, _)| *holder == parameter.name);
        if !notes.species.is_empty() {
            self.species = Some((parameter.name, notes.species.clone()));
        }
        if let Some(grid) = grid {
            (self.grid, self.size_is_chosen) = (*grid, true);
        }
        if let Some(raster) = value.raster().filter(|raster| raster.is_exact && !self.size_is_chosen) {
            self.grid.size = Size::new(raster.width, raster.height).unwrap_or(self.grid.size);
        }
    }

    pub(crate) fn add_event(&mut self, event: Event, position: Position) -> Result<()> {
        if self.events.len() == Event::MOST {
            refuse!("a scenario may have up to {} events", text::grouped(Event::MOST as u64));
        }
        let subject = Subject::Event(self.events.len());
        for notes in event.assignments().map(|assignment| &assignment.notes) {
            self.inputs.extend_from_slice(&notes.files);
            self.warnings.extend(notes.warnings.iter().map(|warning| (subject, warning.clone())));
        }
        self.origins.push((subject, position));
        Arc::make_mut(&mut self.events).push(event);
        Ok(())
    }

    /// Names for the kinds of cell that it starts with.
    pub(crate) fn species(&self) -> &[String] {
        self.species.as_ref().map_or(&[], |(_, names)| names)
    }

    /// What was odd about its files, and what in it will have no effect.
    pub(crate) fn find_warnings(&self) -> Vec<String> {
        let of_model =
            self.about().event_actions.map(|event_actions| event_actions.find_warnings(self)).unwrap_or_default();
        self.warnings.iter().map(|(_, warning)| warning.clone()).chain(of_model).collect()
    }

    /// The names of its statistics.
    pub(crate) fn columns(&self) -> Vec<&'static str> {
        let about = self.about();
        let blank = self.model.statistics(self, &vec![0; about.census.len()], &vec![0; about.events]);
        blank.0.iter().map(|(name, _)| *name).collect()
    }

    /// The columns that count events. They are found as the counts that are not 0 in an empty world which has had
    /// events.
    pub(crate) fn columns_of_events(&self) -> Vec<&'static str> {
        let about = self.about();
        let busy = self.model.statistics(self, &vec![0; about.census.len()], &vec![1; about.events]);
        busy.0.into_iter().filter(|(_, figure)| matches!(figure, Statistic::Count(1..))).map(|(name, _)| name).collect()
    }

    pub(crate) fn first_tick(&self) -> u64 {
        self.model.about().endless_plane.map_or(0, |plane| plane.first_tick(&self.parameters))
    }

    /// The scenario with its size settled. If that was still open, it is made large enough for `ticks` on an endless
    /// plane.
    pub(crate) fn sized_for(&self, ticks: u64) -> Result<Self> {
        let plane = self.model.about().endless_plane.filter(|_| !self.size_is_chosen);
        let room = plane.map_or(Ok(None), |plane| plane.room_for(&self.parameters, ticks))?;
        if room.is_some() {
            self.check_events_keep_the_plane(0)?;
        }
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

    /// A parameter's value, in a form that [`Self::with`] accepts. `None` for an unknown name, or for what a zone
    /// leaves unset.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let found = self.parameters.slots().find(|(slot, _)| slot.to_string() == name);
        found.map(|(_, value)| match value {
            Value::File(super::Attachment { path: Some(path), .. }) => path.display().to_string(),
            other => other.to_string(),
        })
    }

    /// Below 2⁵³, so that R and JSON keep every digit.
    pub(crate) fn random_seed() -> u64 {
        rand::random::<u64>() >> 11
    }
}
