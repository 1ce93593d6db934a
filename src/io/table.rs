//! Results as values, and as CSV.

use std::fmt;
use std::io::Write;

use crate::model::{Statistic, Statistics};

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// A whole number, exactly.
    Count(u64),
    /// A whole number below zero, exactly.
    Negative(i64),
    /// A mean, a share or a sum of floats. CSV has six decimals of it, and at least six significant digits.
    Number(f64),
    /// A name, or a setting as it was spelt.
    Text(String),
    /// As for a mean over no cells.
    Missing,
}

impl Datum {
    /// A count or a number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Negative(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// Undoes writing anything but text.
    fn figure(field: &str) -> Option<Self> {
        let number = || field.parse().ok().map(Self::Number);
        let negative = || field.parse().ok().map(Self::Negative);
        field
            .parse()
            .ok()
            .map(Self::Count)
            .or_else(negative)
            .or_else(number)
            .or(field.is_empty().then_some(Self::Missing))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Negative(number) => number.fmt(f),
            Self::Number(number) => f.write_str(&crate::text::decimal(*number)),
            Self::Text(text) => f.write_str(text),
            Self::Missing => Ok(()),
        }
    }
}

impl From<Option<f64>> for Datum {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Missing, Self::Number)
    }
}

impl From<Statistic> for Datum {
    fn from(statistic: Statistic) -> Self {
        match statistic {
            Statistic::Count(count) => Self::Count(count),
            Statistic::Signed(number) => number.try_into().map_or(Self::Negative(number), Self::Count),
            _ => statistic.value().into(),
        }
    }
}

/// Rows under named columns: what the command line writes as CSV.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Datum>>,
}

impl Table {
    pub(crate) fn new<Name: Into<String>>(
        columns: impl IntoIterator<Item = Name>,
        rows: impl IntoIterator<Item = Vec<Datum>>,
    ) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: rows.into_iter().collect() }
    }

    /// Their names, in order.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Each has an entry for each column.
    pub fn rows(&self) -> &[Vec<Datum>] {
        &self.rows
    }

    /// A column from top to bottom. `None` for an unknown name.
    pub fn column(&self, name: &str) -> Option<impl Iterator<Item = &Datum>> {
        let position = self.columns.iter().position(|column| column == name)?;
        Some(self.rows.iter().map(move |row| &row[position]))
    }

    /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
    ///
    /// # Errors
    /// If `to` fails.
    pub fn write_csv(&self, mut to: impl Write) -> std::io::Result<()> {
        to.write_all(&heading(&self.columns)?)?;
        self.rows.iter().try_for_each(|row| to.write_all(&line(row)?))
    }
}

/// One row of CSV with its ending, whole, so that it can go out in one write.
pub fn line<'a>(row: impl IntoIterator<Item = &'a Datum>) -> std::io::Result<Vec<u8>> {
    let fields: Vec<String> = row.into_iter().map(guarded).collect();
    // Some spreadsheets also split at semicolons and tabs, so those are quoted too.
    let has_tab = fields.iter().any(|field| field.contains('\t'));
    let mut writer = csv::WriterBuilder::new()
        .comment(Some(b';'))
        .quote_style(if has_tab { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary })
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(fields)?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

pub fn heading(columns: &[impl AsRef<str>]) -> std::io::Result<Vec<u8>> {
    line(&columns.iter().map(|name| Datum::text(name.as_ref())).collect::<Vec<_>>())
}

fn guarded(datum: &Datum) -> String {
    match datum {
        Datum::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() => {
            format!("'{text}")
        }
        plain => plain.to_string(),
    }
}

/// With no heading of its own, and rows of any length.
pub fn reader<R: std::io::Read>(from: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(from)
}

/// `None` unless every field is a figure.
pub fn figures(record: &csv::ByteRecord) -> Option<Vec<Datum>> {
    record.iter().map(|field| Datum::figure(str::from_utf8(field).ok()?)).collect()
}

/// Whatever is not a figure is text.
pub fn data(record: &csv::ByteRecord) -> Vec<Datum> {
    record
        .iter()
        .map(String::from_utf8_lossy)
        .map(|field| Datum::figure(&field).unwrap_or(Datum::text(field)))
        .collect()
}

/// The columns of a world's statistics over time.
pub fn columns_by_tick<'a>(statistics: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    ["tick"].into_iter().chain(statistics).collect()
}

pub fn row_at(tick: u64, statistics: &Statistics) -> Vec<Datum> {
    [Datum::Count(tick)].into_iter().chain(statistics.0.iter().map(|(_, statistic)| (*statistic).into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_any_spreadsheet() {
        let written = |text: &str| String::from_utf8(line(&[Datum::Count(1), Datum::text(text)]).unwrap()).unwrap();
        let cases = [
            ("plain", "plain"),
            ("-0.5", "-0.5"),
            (" =1+1", "' =1+1"),
            ("a,\"b\"", "\"a,\"\"b\"\"\""),
            ("a;=b", "\"a;=b\""),
            ("a\t=b", "\"a\t=b\""),
            ("a\rb", "\"a\rb\""),
        ];
        for (text, expected) in cases {
            assert_eq!(written(text), format!("1,{expected}\n"));
        }
    }

    #[test]
    fn figures_read_back_as_they_were_written() {
        let row = [
            Datum::Count(u64::MAX),
            Datum::Negative(-7),
            Datum::Missing,
            Datum::Number(0.25),
            Datum::Number(4e9 + 0.5),
        ];
        let written = line(&row).unwrap();
        assert_eq!(figures(&reader(&written[..]).byte_records().next().unwrap().unwrap()).unwrap(), row);
    }
}
