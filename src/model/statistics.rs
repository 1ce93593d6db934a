//! Named figures about a world.

use std::fmt;

/// One figure.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Statistic {
    /// A whole number.
    Count(u64),
    /// A mean or a share, as two exact sums. It has no value when there is nothing to divide by.
    Ratio(u64, u64),
    /// A whole number that may be negative.
    Signed(i64),
    /// A sum of floats, which may be infinite or NaN.
    Real(f64),
}

/// Floats are compared by their bits, so two worlds with one history have equal figures even where those are NaN.
impl PartialEq for Statistic {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Count(a), Self::Count(b)) => a == b,
            (Self::Ratio(a, of_a), Self::Ratio(b, of_b)) => (a, of_a) == (b, of_b),
            (Self::Signed(a), Self::Signed(b)) => a == b,
            (Self::Real(a), Self::Real(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl Statistic {
    pub(crate) fn value(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Ratio(sum, count) => (count != 0).then(|| sum as f64 / count as f64),
            Self::Signed(number) => Some(number as f64),
            Self::Real(sum) => Some(sum),
        }
    }
}

/// As a table has it: a ratio with no value is an empty field.
impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.value()) {
            (Self::Count(count), _) => count.fmt(f),
            (Self::Signed(number), _) => number.fmt(f),
            (_, Some(value)) => f.write_str(&crate::text::decimal(value)),
            (_, None) => Ok(()),
        }
    }
}

impl From<Statistic> for serde_json::Value {
    fn from(statistic: Statistic) -> Self {
        match statistic {
            Statistic::Count(count) => count.into(),
            Statistic::Signed(number) => number.into(),
            Statistic::Ratio(..) | Statistic::Real(_) => statistic.value().into(),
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
