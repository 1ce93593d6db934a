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
    /// The size and the edges as they were given, or the model's own. [`Self::grid`] is the world that results.
    pub(crate) bounds: Grid,
    pub(crate) seed: Option<u64>,
    pub(crate) parameters: Parameters,
    pub(crate) events: Arc<Vec<Event>>,
    /// The parameter that holds the first cells, with a name for each kind of them. Names are no part of its meaning.
    pub(crate) species: Option<(&'static str, Vec<String>)>,
    /// False while the size is only the model's default, which a start that assumes the endless plane does without.
    pub(crate) size_is_chosen: bool,
    /// Set for a bounded world that an earlier release made for the plane, and that has run too long to move there.
    pub(crate) has_outgrown_plane: bool,
    /// The parameters that were set by name, which keep their values whatever another value implies.
    pub(crate) chosen: Vec<&'static str>,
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
        Ok(Self {
            model,
            bounds: Grid { size: about.size, edges: about.edges },
            seed: None,
            parameters: Parameters::defaults(about.parameters)?,
            events: Arc::default(),
            species: None,
            size_is_chosen: false,
            has_outgrown_plane: false,
            chosen: Vec::new(),
            origins: Vec::new(),
            inputs: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// The same with another size. A pattern then leaves the endless plane, while a random start there fills that size.
    #[must_use]
    pub fn with_size(mut self, size: Size) -> Self {
        if size == Size::PLANE {
            return self.with_edges(Edges::Plane);
        }
        if self.bounds.edges == Edges::Plane && self.assumes_plane() {
            self.bounds.edges = self.about().edges;
        }
        self.has_outgrown_plane &= size == self.bounds.size;
        (self.bounds.size, self.size_is_chosen) = (size, true);
        self
    }

    /// The same with other edges. A pattern stays on the endless plane until it has a size too.
    #[must_use]
    pub fn with_edges(mut self, edges: Edges) -> Self {
        self.bounds.edges = edges;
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
        if !self.chosen.contains(&parameter.name) {
            self.chosen.push(parameter.name);
        }
        self.origins.retain(|(subject, _)| subject.parameter() != Some(parameter.name));
        self.warnings.retain(|(subject, _)| subject.parameter() != Some(parameter.name));
        self.warnings.extend(notes.warnings.iter().map(|warning| (parameter.subject(), warning.clone())));
        self.inputs.extend_from_slice(&notes.files);
        self.species.take_if(|(holder, _)| *holder == parameter.name);
        if !notes.species.is_empty() {
            self.species = Some((parameter.name, notes.species.clone()));
        }
        for (name, value) in &notes.implied {
            if !self.chosen.contains(name) {
                self.parameters.put(name, value.clone());
            } else if let Some(own) = self.parameters.value(name).filter(|own| *own != value) {
                let warning = format!("the {} is meant for the {name} {value}, and runs under {own}", parameter.name);
                self.warnings.push((parameter.subject(), warning));
            }
        }
        if let Some(grid) = grid.or(notes.implied_grid.filter(|_| !self.size_is_chosen)) {
            (self.bounds, self.size_is_chosen) = (grid, true);
        }
        if let Some(raster) = value.raster().filter(|raster| raster.is_exact && !self.size_is_chosen) {
            self.bounds.size = Size::new(raster.width, raster.height).unwrap_or(self.bounds.size);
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
        let of_bounds = self.has_outgrown_plane.then(|| {
            let edges = if self.edges() == Edges::Torus { "a torus" } else { "between walls" };
            format!(
                "this world stays {edges}, of {}. An earlier release made that to stand for the endless plane, and \
                 cells may since have reached its edges. For the plane, start again from the pattern",
                self.size()
            )
        });
        self.warnings.iter().map(|(_, warning)| warning.clone()).chain(of_model).chain(of_bounds).collect()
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

    /// Whether its start runs on the endless plane unless it is given a size.
    pub(crate) fn assumes_plane(&self) -> bool {
        self.about().endless_plane.is_some_and(|plane| plane.is_assumed(&self.parameters))
    }

    /// Whether its world is the endless plane.
    pub(crate) fn is_endless(&self) -> bool {
        let is_asked_for = self.bounds.edges == Edges::Plane && self.about().endless_plane.is_some();
        is_asked_for || !self.size_is_chosen && self.assumes_plane()
    }

    pub(crate) fn grid(&self) -> Grid {
        if self.is_endless() { Grid::PLANE } else { self.bounds }
    }

    /// The sites that a backend sets aside for it before it runs, which on the plane are none.
    pub(crate) fn fixed_sites(&self) -> u64 {
        if self.is_endless() { 0 } else { self.size().area() }
    }

    /// The size that a user would give for it: the world's, or on the plane that of a random start. `None` for a
    /// pattern on the plane.
    pub(crate) fn given_size(&self) -> Option<Size> {
        (!self.is_endless() || !self.assumes_plane()).then_some(self.bounds.size)
    }

    pub(crate) fn size_in_words(&self) -> String {
        if self.is_endless() { "endless plane".to_owned() } else { self.size().to_string() }
    }

    /// Words that can follow `a`.
    pub(crate) fn world_in_words(&self) -> String {
        match self.is_endless() {
            true => format!("{} world on the endless plane", self.model()),
            false => format!("{} {} world", self.size(), self.model()),
        }
    }

    /// The model's name.
    pub fn model(&self) -> &'static str {
        self.model.about().name
    }

    /// The world's size, which on the endless plane is [`Size::PLANE`].
    pub fn size(&self) -> Size {
        self.grid().size
    }

    /// The world's edges.
    pub fn edges(&self) -> Edges {
        self.grid().edges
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
