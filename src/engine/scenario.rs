//! All that decides a history.

use super::{Model, Parameters, Value};
use crate::Result;
use crate::error::refuse;
use crate::world::{Edges, Grid, Size};

/// A model with its world, seed and parameters: all that decides a history.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) model: &'static dyn Model,
    pub(crate) grid: Grid,
    pub(crate) seed: Option<u64>,
    pub(crate) parameters: Parameters,
}

impl Scenario {
    pub(crate) fn of(model: &'static dyn Model) -> Result<Self> {
        let about = model.about();
        let grid = Grid { size: about.size, edges: about.edges };
        Ok(Self { model, grid, seed: None, parameters: Parameters::defaults(about.parameters)? })
    }

    /// The same with another size.
    #[must_use]
    pub fn with_size(mut self, size: Size) -> Self {
        self.grid.size = size;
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
        self.parameters.set(parameter, &value.to_string())?;
        Ok(self)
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

    /// A parameter's value, in a form that [`Self::with`] accepts.
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.parameters.get(name).map(ToString::to_string)
    }

    /// A scenario file that spells out every parameter, so that it means the same whatever the defaults become.
    pub fn to_toml(&self) -> String {
        let mut lines = vec![
            format!("model = \"{}\"", self.model()),
            format!("size = \"{}\"", self.size()),
            format!("edges = \"{}\"", self.edges()),
        ];
        // TOML's integers are signed.
        lines.extend(
            self.seed.map(|seed| if seed >> 63 == 0 { format!("seed = {seed}") } else { format!("seed = \"{seed}\"") }),
        );
        lines.push("\n[parameters]".to_owned());
        lines.extend(self.parameters.iter().map(|(parameter, value)| match value {
            Value::Text(text) => format!("{} = {}", parameter.name, toml::Value::from(text.as_str())),
            number => format!("{} = {number}", parameter.name),
        }));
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
                fork = fork.with(parameter.name, value)?;
            }
        }
        if let Some((what, ours, theirs)) = fork.difference(wanted) {
            refuse!("{what} is fixed once a world has started: it is {ours}, and cannot become {theirs}");
        }
        fork.check()?;
        Ok(fork)
    }

    /// The first thing in which `other` differs, as `what`, ours and theirs. An open seed matches any.
    pub(crate) fn difference(&self, other: &Self) -> Option<(&'static str, String, String)> {
        fn compare<T: PartialEq + ToString>(what: &'static str, a: T, b: T) -> Option<(&'static str, String, String)> {
            (a != b).then(|| (what, a.to_string(), b.to_string()))
        }
        let mut parameters = self.parameters.iter().zip(other.parameters.iter());
        compare("model", self.model(), other.model())
            .or_else(|| compare("size", self.size(), other.size()))
            .or_else(|| compare("edges", self.edges(), other.edges()))
            .or_else(|| compare("seed", self.seed?, other.seed?))
            .or_else(|| parameters.find_map(|((parameter, ours), (_, theirs))| compare(parameter.name, ours, theirs)))
    }
}
