//! Parts of a world that have settings of their own.

use crate::error::refuse;
use crate::{Result, text};

/// A kind of ground, numbered from 1. Where it lies is for the model to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Zone(u8);

impl Zone {
    pub const LAST: u8 = 15;
    /// The value that makes a zone follow the world again.
    pub const UNSET: &str = "unset";

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=Self::LAST).map(Self)
    }

    pub const fn number(self) -> u8 {
        self.0
    }

    /// `zone2.speed` as zone 2 and `speed`.
    pub fn split(name: &str) -> Result<(Option<Self>, &str)> {
        let lower = name.trim().to_lowercase();
        let number = lower.strip_prefix("zone").and_then(|rest| Some(rest.split_once('.')?.0));
        let Some((number, (_, rest))) = number.zip(name.split_once('.')) else { return Ok((None, name)) };
        match number.parse() {
            Ok(number @ 1..=Self::LAST) => Ok((Some(Self(number)), rest)),
            _ => refuse!("{} names no zone: they are zone1 to zone{}", text::quoted(name), Self::LAST),
        }
    }
}
