//! Named figures about a world.

use std::fmt;

/// One figure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Statistic {
    /// A whole number.
    Count(u64),
    /// A mean or a share, as two exact sums. It has no value when there is nothing to divide by.
    Ratio(u64, u64),
}

impl Statistic {
    pub(crate) fn value(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Ratio(sum, count) => (count != 0).then(|| sum as f64 / count as f64),
        }
    }
}

/// As a table has it: a ratio with no value is an empty field.
impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.value()) {
            (Self::Count(count), _) => count.fmt(f),
            (_, Some(value)) => f.write_str(&crate::text::decimal(value)),
            (_, None) => Ok(()),
        }
    }
}

impl From<Statistic> for serde_json::Value {
    fn from(statistic: Statistic) -> Self {
        match statistic {
            Statistic::Count(count) => count.into(),
            Statistic::Ratio(..) => statistic.value().into(),
        }
    }
}

/// A world's figures at one tick, under the names of the columns that `--stats` writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics(pub(crate) Vec<(&'static str, Statistic)>);

impl Statistics {
    /// For a model of your own: its columns, in order.
    pub fn new(columns: impl IntoIterator<Item = (&'static str, Statistic)>) -> Self {
        Self(columns.into_iter().collect())
    }

    /// The number of living cells.
    pub fn population(&self) -> u64 {
        self.count("population").unwrap_or(0)
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| *name)
    }

    /// A column that holds a whole number, exactly.
    pub fn count(&self, name: &str) -> Option<u64> {
        if let Statistic::Count(count) = self.find(name)? { Some(count) } else { None }
    }

    /// Any column. `None` for an unknown name, or for a mean over no cells.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.find(name)?.value()
    }

    fn find(&self, name: &str) -> Option<Statistic> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, statistic)| *statistic)
    }
}
