//! All that decides a history.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{About, Assignment, Attachment, Event, Model, Parameters, Raster, Slot, Value, Whence};
use crate::error::{Position, Subject, refuse};
use crate::world::{Edges, Grid, Size};
use crate::{Error, Result, text};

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
        self.set(parameter, &value.to_string()).map_err(Error::plain)?;
        Ok(self)
    }

    pub(crate) fn set(&mut self, parameter: &str, value: &str) -> Result<()> {
        self.assign(&self.parameters.read(parameter, value, &Whence::default())?);
        Ok(())
    }

    pub(crate) fn assign(&mut self, Assignment { slot, value, grid, remarks }: &Assignment) {
        self.parameters.put_in(*slot, value.clone());
        let Slot { parameter, zone: None } = slot else { return };
        self.origins.retain(|(subject, _)| subject.parameter != parameter.name);
        self.warnings.retain(|(subject, _)| subject.parameter != parameter.name);
        self.warnings.extend(remarks.warnings.iter().map(|warning| (parameter.subject(), warning.clone())));
        self.inputs.extend_from_slice(&remarks.files);
        self.species.take_if(|(holder, _)| *holder == parameter.name);
        if !remarks.species.is_empty() {
            self.species = Some((parameter.name, remarks.species.clone()));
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
        let subject = Self::event_subject(self.events.len());
        for remarks in event.assignments().map(|assignment| &assignment.remarks) {
            self.inputs.extend_from_slice(&remarks.files);
            self.warnings.extend(remarks.warnings.iter().map(|warning| (subject, warning.clone())));
        }
        self.origins.push((subject, position));
        Arc::make_mut(&mut self.events).push(event);
        Ok(())
    }

    fn event_subject(position: usize) -> Subject {
        Subject { parameter: "[[events]]", item: Some(position) }
    }

    /// Names for the kinds of cell that it starts with.
    pub(crate) fn species(&self) -> &[String] {
        self.species.as_ref().map_or(&[], |(_, names)| names)
    }

    /// What was odd about its files, and what in it will have no effect.
    pub(crate) fn doubts(&self) -> Vec<String> {
        let of_model = self.about().deeds.map(|deeds| deeds.doubts(self)).unwrap_or_default();
        self.warnings.iter().map(|(_, warning)| warning.clone()).chain(of_model).collect()
    }

    /// Reads again, as version 1 did, each file that `find` gives a path for.
    pub(crate) fn read_by_first_edition(&mut self, find: impl Fn(&Attachment) -> Option<PathBuf>) -> Result<()> {
        for (parameter, value) in self.parameters.clone().iter() {
            parameter.read_by_first_edition(value, &find)?.inspect(|assignment| self.assign(assignment));
        }
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.check_from(self.first_tick())
    }

    /// Refuses values that do not go together, at `tick` or after the events to come, with the position of the first
    /// that a file gave.
    pub(crate) fn check_from(&self, tick: u64) -> Result<()> {
        let size = self.sized_for(0)?.size();
        self.check_values(size, &self.parameters).map_err(|error| self.placed(error))?;
        let setting = self.events.iter().enumerate().filter(|(_, event)| !event.set.is_empty());
        // Two rounds of each show it beside every other. A rarer meeting stops the run when it comes.
        let rounds = setting.flat_map(|(position, event)| {
            let ticks = std::iter::successors(event.next_from(tick), |at| event.next_from(at + 1));
            ticks.take(2).map(move |at| (at, position))
        });
        let mut parameters = self.parameters.clone();
        for (at, position) in BTreeSet::from_iter(rounds) {
            self.apply_event(position, at, size, &mut parameters)?;
        }

        let of_events = self.events.iter().flat_map(Event::assignments).map(|assignment| &assignment.value);
        let rasters = self.parameters.slots().map(|(_, value)| value).chain(of_events).filter_map(Value::raster);
        let lengths = BTreeSet::from_iter(rasters.map(|it| (it.fingerprint.bytes(), it.spelling.len())));
        if lengths.iter().map(|(_, length)| length).sum::<usize>() > Raster::LONGEST_SPELLING {
            refuse!("packed, its files take more than {}", text::bytes(Raster::LONGEST_SPELLING as u64));
        }
        Ok(())
    }

    /// Makes an event's changes, and refuses what they lead to if no world could run with that.
    pub(crate) fn apply_event(&self, position: usize, tick: u64, size: Size, to: &mut Parameters) -> Result<()> {
        let event = &self.events[position];
        event.apply_to(to);
        let outcome = match event.set.iter().find(|it| it.grid.is_some_and(|grid| grid != self.grid)) {
            _ if event.set.is_empty() => Ok(()),
            Some(it) => Err(Error::Input(format!("its {} belongs to a world of another size or edges", it.slot))),
            None => self.check_values(size, to),
        };
        outcome.map_err(|cause| {
            let refusal = Error::Input(format!("the event at tick {}: {cause}", text::grouped(tick)));
            self.placed(refusal.about(Self::event_subject(position)))
        })
    }

    fn check_values(&self, size: Size, parameters: &Parameters) -> Result<()> {
        for (parameter, value) in parameters.iter() {
            if let Some(Raster { width, height, is_exact: true, .. }) = value.raster()
                && (*width, *height) != (size.width(), size.height())
            {
                let refusal = format!(
                    "{} {value} has the shape ({height}, {width}), and a {size} world needs ({}, {})",
                    parameter.name,
                    size.height(),
                    size.width()
                );
                return Err(Error::Input(refusal).about(parameter.subject()));
            }
        }
        self.model.check(size, parameters)
    }

    fn placed(&self, error: Error) -> Error {
        let blamed = error.blame().map_or(&[][..], |blame| &blame.subjects);
        match self.origins.iter().find(|(given, _)| blamed.iter().any(|subject| given.covers(*subject))) {
            Some((_, position)) => error.of_position(position),
            None => error,
        }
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

    /// A parameter's value, in a form that [`Self::with`] accepts. `None` for an unknown name, or for what a zone leaves
    /// unset.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let found = self.parameters.slots().find(|(slot, _)| slot.to_string() == name);
        found.map(|(_, value)| value.to_string())
    }

    /// Below 2⁵³, so that R and JSON keep every digit.
    pub(crate) fn random_seed() -> u64 {
        rand::random::<u64>() >> 11
    }

    /// This scenario, as a world has it at `tick`, with the seed, the live parameters and the further events of
    /// `wanted`, which must not differ in anything else.
    pub(crate) fn forked(&self, wanted: &Self, tick: u64) -> Result<Self> {
        let mut fork = Self { seed: wanted.seed.or(self.seed), origins: wanted.origins.clone(), ..self.clone() };
        if wanted.model() == self.model() {
            for slot in self.parameters.differences(&wanted.parameters).filter(|slot| slot.parameter.live) {
                fork.parameters.put_in(slot, wanted.parameters.held(slot));
            }
            if wanted.events.starts_with(&self.events) {
                fork.events = Arc::clone(&wanted.events);
            }
        }
        fork.check_is(wanted)?;
        fork.check_from(tick)?;
        Ok(fork)
    }

    /// For a world that has started.
    pub(crate) fn check_is(&self, wanted: &Self) -> Result<()> {
        let Some(Difference { what, ours, theirs }) = self.difference(wanted) else { return Ok(()) };
        let hint = if what == "seed" { ". --reseed gives it another future" } else { "" };
        refuse!("{what} is fixed once a world has started: it is {ours}, and cannot become {theirs}{hint}")
    }

    /// The first thing in which `other` differs. An open seed matches any.
    pub(crate) fn difference(&self, other: &Self) -> Option<Difference> {
        fn compare<T: PartialEq + ToString>(what: impl ToString, ours: T, theirs: T) -> Option<Difference> {
            (ours != theirs).then(|| {
                let [ours, theirs] = [ours, theirs].map(|value| text::quoted(&value.to_string()));
                let theirs = if ours == theirs { format!("{theirs} with other content") } else { theirs };
                Difference { what: what.to_string(), ours, theirs }
            })
        }
        let of_parameters = || {
            let slot = self.parameters.differences(&other.parameters).next()?;
            compare(slot, self.parameters.held(slot), other.parameters.held(slot))
        };
        let of_events = || {
            let mut pairs = self.events.iter().zip(other.events.iter()).zip(1..);
            let ((ours, theirs), number) = pairs.find(|((ours, theirs), _)| ours != theirs)?;
            let [ours, theirs] =
                [("one", ours), ("another", theirs)].map(|(it, event)| format!("{it} at {}", event.at));
            Some(Difference { what: format!("event number {number}"), ours, theirs })
        };
        compare("model", self.model(), other.model())
            .or_else(|| compare("size", self.size(), other.size()))
            .or_else(|| compare("edges", self.edges(), other.edges()))
            .or_else(|| compare("seed", self.seed?, other.seed?))
            .or_else(of_parameters)
            .or_else(|| compare("number of events", self.events.len(), other.events.len()))
            .or_else(of_events)
    }
}

/// Something in which two scenarios differ, with both values ready for a message.
pub struct Difference {
    pub what: String,
    pub ours: String,
    pub theirs: String,
}
