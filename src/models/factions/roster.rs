//! The factions that a world starts with, as people write them.

use std::fmt;

use super::Plot;
use super::plot::MOST_FACTIONS;
use crate::error::refuse;
use crate::world::{Key, Rgb, Site, Size};
use crate::{Error, Result, text};

pub const COLORS: [(&str, [u8; 3]); 10] = [
    ("red", [255, 0, 0]),
    ("blue", [0, 0, 255]),
    ("green", [0, 255, 0]),
    ("yellow", [255, 255, 0]),
    ("magenta", [255, 0, 255]),
    ("cyan", [0, 255, 255]),
    ("orange", [255, 165, 0]),
    ("purple", [128, 0, 128]),
    ("white", [255, 255, 255]),
    ("black", [0, 0, 0]),
];

/// One coordinate of a home.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Sites(i64),
    /// Of the world's side, so that it suits any size.
    Percent(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Faction {
    pub color: Rgb,
    /// Inclusive ranges.
    pub strength: [u16; 2],
    pub period: [u16; 2],
    pub home: [Position; 2],
}

/// The words and numbers of a line, whatever brackets, commas and quotes stand between them.
pub fn tokens(line: &str) -> Vec<&str> {
    line.split(|letter: char| letter.is_whitespace() || ",;()[]{}\"'".contains(letter))
        .filter(|token| !token.is_empty())
        .collect()
}

impl Faction {
    /// A colour, two ranges and a home.
    pub fn parse(line: &str) -> Result<Self> {
        let tokens = tokens(line);
        let (color, numbers) = match tokens[..] {
            [name, ref numbers @ ..] if name.starts_with(char::is_alphabetic) && numbers.len() == 6 => {
                (COLORS[text::choose("colour", name, &COLORS.map(|(name, _)| name))?].1, numbers)
            }
            [red, green, blue, ref numbers @ ..] if numbers.len() == 6 => {
                match [red, green, blue].map(|channel| channel.parse().ok()) {
                    [Some(red), Some(green), Some(blue)] => ([red, green, blue], numbers),
                    _ => refuse!("a colour's red, green and blue must be from 0 to 255, not {red},{green},{blue}"),
                }
            }
            _ => refuse!(
                "{} is not a faction: a colour, two strengths, two periods and a home, such as `red 60,90 15,30 120,100`",
                text::quoted(line.trim())
            ),
        };
        let range = |name: &str, low: &str, high: &str| match (low.parse(), high.parse()) {
            (Ok(low @ 1..), Ok(high)) if low <= high => Ok([low, high]),
            (Ok(low @ 1..), Ok(high @ 1..)) => refuse!("the range of {name} runs backwards: {low} is above {high}"),
            _ => {
                refuse!("{name} must be whole numbers from 1 to 65,535, not {}", text::quoted(&format!("{low},{high}")))
            }
        };
        let position = |given: &str| {
            let position = match given.strip_suffix('%') {
                Some(percent) => percent.parse().ok().filter(|percent| *percent <= 100).map(Position::Percent),
                None => given.parse().ok().map(Position::Sites),
            };
            position.ok_or_else(|| {
                Error::input(format!(
                    "a home is two whole numbers, or percentages up to 100%, not {}",
                    text::quoted(given)
                ))
            })
        };
        Ok(Self {
            color: Rgb(color),
            strength: range("strengths", numbers[0], numbers[1])?,
            period: range("periods", numbers[2], numbers[3])?,
            home: [position(numbers[4])?, position(numbers[5])?],
        })
    }

    /// Its home, or the coordinates of one that is off the map.
    pub fn home(&self, size: Size) -> Result<Site, [i64; 2]> {
        let coordinate = |position, side: u32| match position {
            Position::Sites(sites) => sites,
            Position::Percent(percent) => (i64::from(side) * i64::from(percent) / 100).min(i64::from(side) - 1),
        };
        let [x, y] = [coordinate(self.home[0], size.width()), coordinate(self.home[1], size.height())];
        let site = u32::try_from(x).ok().zip(u32::try_from(y).ok()).map(|(x, y)| Site::new(x, y));
        site.filter(|site| size.rect().contains(*site)).ok_or([x, y])
    }

    /// A founder of the faction with this `number`, with values drawn from the ranges.
    pub fn founder(&self, number: usize, site: Site, key: Key) -> Plot {
        let within = |[low, high]: [u16; 2], random: u32| low + (random % (u32::from(high - low) + 1)) as u16;
        let [w0, w1] = key.draw(site, 0);
        Plot::founder(number as u8, within(self.strength, w0), within(self.period, w1))
    }
}

impl fmt::Display for Faction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.color.0;
        let color = COLORS
            .iter()
            .find(|(_, known)| *known == self.color.0)
            .map_or_else(|| format!("{red},{green},{blue}"), |(name, _)| (*name).to_owned());
        let [x, y] = self.home.map(|position| match position {
            Position::Sites(sites) => sites.to_string(),
            Position::Percent(percent) => format!("{percent}%"),
        });
        write!(f, "{color} {},{} {},{} {x},{y}", self.strength[0], self.strength[1], self.period[0], self.period[1])
    }
}

/// Factions with semicolons or line ends between them.
pub fn parse(given: &str) -> Result<Vec<Faction>> {
    let entries: Vec<&str> = given.split([';', '\n']).filter(|entry| !entry.trim().is_empty()).collect();
    if !(1..=MOST_FACTIONS).contains(&entries.len()) {
        refuse!("there must be 1 to {MOST_FACTIONS} factions, not {}", entries.len());
    }
    let numbered = |(entry, number): (&str, usize)| {
        Faction::parse(entry).map_err(|cause| Error::input(format!("faction {number}: {cause}")))
    };
    entries.into_iter().zip(1..).map(numbered).collect()
}

pub fn spelling(factions: &[Faction]) -> String {
    factions.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
