//! Two-state rules on the 3×3 neighbourhood, in each of their spellings.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::error::refuse;
use crate::world::{Edges, Grid, Size};
use crate::{Error, Result, text};

/// A neighbourhood is nine bits in reading order, from north-west in bit 8 to south-east in bit 0.
pub const CENTRE: u32 = 1 << 4;
const MOORE: u32 = 0b111_101_111;
const HEXAGONAL: u32 = 0b110_101_011;
const VON_NEUMANN: u32 = 0b010_101_010;

const UNKNOWN: &str = "is not a two-state rule that is supported, such as B3/S23";

/// Hensel's letters for one to four neighbours, each with one arrangement of its kind.
/// The same letters stand for the complements of these with seven, six and five.
const SHAPES: [&[(char, u32)]; 5] = [
    &[],
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('c', 0b101_000_000),
        ('e', 0b010_100_000),
        ('a', 0b110_000_000),
        ('i', 0b000_101_000),
        ('k', 0b100_001_000),
        ('n', 0b001_000_100),
    ],
    &[
        ('c', 0b101_000_100),
        ('e', 0b010_101_000),
        ('a', 0b110_100_000),
        ('i', 0b111_000_000),
        ('k', 0b010_001_100),
        ('n', 0b101_100_000),
        ('j', 0b011_100_000),
        ('q', 0b011_000_100),
        ('r', 0b100_101_000),
        ('y', 0b100_001_100),
    ],
    &[
        ('c', 0b101_000_101),
        ('e', 0b010_101_010),
        ('a', 0b111_100_000),
        ('i', 0b101_101_000),
        ('k', 0b110_001_100),
        ('n', 0b111_000_100),
        ('j', 0b010_101_100),
        ('q', 0b011_001_100),
        ('r', 0b110_101_000),
        ('y', 0b101_001_100),
        ('t', 0b100_101_100),
        ('w', 0b011_100_100),
        ('z', 0b001_101_100),
    ],
];

/// For a rule that only counts its eight neighbours: bit n is set where n of them give a living cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub birth: u32,
    pub survival: u32,
}

impl Counts {
    pub const CONWAY: Self = Self { birth: 0b1000, survival: 0b1100 };
}

/// A suffix by which Golly adds states to a rule. The odd ones are alive, and the rest are dead or are labels.
#[derive(Clone, Copy)]
pub struct Marks {
    pub suffix: &'static str,
    pub states: u32,
}

impl Marks {
    const ALL: [Self; 2] = [Self { suffix: "History", states: 7 }, Self { suffix: "Super", states: 26 }];
    /// The one state that is more than a label.
    pub const BOUNDARY: u32 = 6;

    /// A rule without its bounds and any such suffix, and that suffix.
    pub fn split(given: &str) -> (&str, Option<Self>) {
        let rule = given.split(':').next().unwrap_or_default().trim();
        let without = |marks: Self| {
            let (rest, end) = rule.split_at_checked(rule.len().checked_sub(marks.suffix.len())?)?;
            end.eq_ignore_ascii_case(marks.suffix).then_some((rest, Some(marks)))
        };
        Self::ALL.into_iter().find_map(without).unwrap_or((rule, None))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// As Golly spells it.
    pub name: String,
    /// Whether each neighbourhood gives a living cell.
    pub table: [bool; 512],
}

impl Rule {
    /// A rule, and the world that its suffix asks for.
    pub fn parse(given: &str) -> Result<(Self, Option<Grid>)> {
        let compact: String = given.split_whitespace().collect();
        let (rule, suffix) = compact.split_once(':').unwrap_or((&compact, ""));
        let (rule, _) = Marks::split(rule);
        let blame = |cause: Error| Error::input(format!("the rule {} {cause}", text::quoted(given.trim())));
        let rule = match rule.to_lowercase().as_str() {
            "life" | "conway" | "conwaylife" => from_digits("b3/s23"),
            "highlife" => from_digits("b36/s23"),
            lower if lower.starts_with("map") => from_map(rule.get(3..).unwrap_or_default()),
            lower => from_digits(lower),
        };
        Ok((rule.map_err(blame)?, parse_bounds(suffix).map_err(blame)?))
    }

    pub fn counts(&self) -> Option<Counts> {
        let mask = |centre: u32| {
            let with = |count: u32| ((1 << count) - 1) & 0xF | ((1 << count) - 1) >> 4 << 5 | centre;
            (0..=8).map(|count| u32::from(self.table[with(count) as usize]) << count).sum::<u32>()
        };
        let counts = Counts { birth: mask(0), survival: mask(CENTRE) };
        let agrees = |around: u32| {
            let mask = if around & CENTRE == 0 { counts.birth } else { counts.survival };
            self.table[around as usize] == (mask >> (around & MOORE).count_ones() & 1 != 0)
        };
        (0..512).all(agrees).then_some(counts)
    }

    /// Whether nothing comes of nothing, which B0 rules break.
    pub fn keeps_empty_space(&self) -> bool {
        !self.table[0]
    }

    pub fn fills_empty_space_for_good(&self) -> bool {
        self.table[0] && self.table[511]
    }

    /// The rule that the dead cells follow.
    pub fn inverted(&self) -> Self {
        let table: [bool; 512] = std::array::from_fn(|around| !self.table[511 - around]);
        let byte = |bits: &[bool]| bits.iter().fold(0, |byte, bit| byte << 1 | u8::from(*bit));
        let map = BASE64_STANDARD_NO_PAD.encode(table.chunks(8).map(byte).collect::<Vec<_>>());
        let mut rule = Self { name: format!("MAP{map}"), table };
        if let Some(Counts { birth, survival }) = rule.counts() {
            let digits =
                |mask: u32| ('0'..='8').zip(0..).filter(|(_, n)| mask >> n & 1 != 0).map(|it| it.0).collect::<String>();
            rule.name = format!("B{}/S{}", digits(birth), digits(survival));
        }
        rule
    }
}

/// `T20,14`, `P30` and the like.
fn parse_bounds(suffix: &str) -> Result<Option<Grid>> {
    let mut letters = suffix.chars();
    let edges = match letters.next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(None),
        Some('T') => Edges::Torus,
        Some('P') => Edges::Walls,
        Some('K') => refuse!("asks for a Klein bottle, which is not supported"),
        Some('C') => refuse!("asks for a cross-surface, which is not supported"),
        Some('S') => refuse!("asks for a sphere, which is not supported"),
        Some(_) => refuse!("has a suffix that is neither :Tw,h nor :Pw,h"),
    };
    let unshifted = |side: &str| match side.split_once(['+', '-']) {
        Some((length, shift)) if shift.parse() == Ok(0u32) => length.to_owned(),
        _ => side.to_owned(),
    };
    let sides = letters.as_str().split(',').map(unshifted).collect::<Vec<_>>().join(",");
    if sides.contains(['+', '-', '*']) {
        refuse!("asks for shifted or twisted edges, which are not supported");
    }
    if sides.split(',').all(|side| side == "0") {
        return Ok(None);
    }
    if sides.split(',').any(|side| side == "0") {
        refuse!("asks for a world that is endless in one direction, which is not supported");
    }
    let size: Size =
        sides.replace(',', "x").parse().map_err(|cause| Error::input(format!("has a bad suffix: {cause}")))?;
    Ok(Some(Grid { size, edges }))
}

fn from_map(base64: &str) -> Result<Rule> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let base64 = base64.trim_end_matches('=');
    let Some(digits) = base64.chars().map(|digit| DIGITS.find(digit)).collect::<Option<Vec<_>>>() else {
        refuse!("has a letter after MAP that is not base64");
    };
    let used = CENTRE
        | match digits.len() {
            86 => MOORE,
            22 => HEXAGONAL,
            6 => VON_NEUMANN,
            length => refuse!("has {length} letters after MAP, and needs 86, 22 or 6"),
        };
    let table = std::array::from_fn(|around| {
        let bits = (0..9).rev().filter(|bit| used >> bit & 1 != 0);
        let index = bits.fold(0, |index, bit| index << 1 | around >> bit & 1);
        digits[index / 6] >> (5 - index % 6) & 1 != 0
    });
    Ok(Rule { name: format!("MAP{base64}"), table })
}

/// The birth and survival parts, whichever way round and however they are marked.
fn halves(rule: &str) -> Result<(&str, &str)> {
    let parts: Vec<&str> = rule.split(['/', '_']).collect();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if parts.len() == 3 && is_number(parts[2].trim_start_matches(['c', 'g'])) {
        refuse!("is a Generations rule, with more than two states, which is not supported");
    }
    if rule.strip_prefix('r').is_some_and(|rest| rest.split_once(',').is_some_and(|(range, _)| is_number(range))) {
        refuse!("is a Larger than Life rule, with a range of its own, which is not supported");
    }
    let (first, second) = match parts[..] {
        [first, second] => (first, second),
        [only] if only.starts_with(['b', 's']) => {
            only.split_at(only.rfind(['b', 's']).filter(|at| *at > 0).unwrap_or(only.len()))
        }
        _ => refuse!("{UNKNOWN}"),
    };
    let (birth, survival) =
        if first.starts_with('b') || second.starts_with('s') { (first, second) } else { (second, first) };
    Ok((birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)))
}

fn from_digits(rule: &str) -> Result<Rule> {
    let (rule, neighbours, suffix) = match (rule.strip_suffix('v'), rule.strip_suffix('h')) {
        (Some(rest), _) => (rest, VON_NEUMANN, "V"),
        (_, Some(rest)) => (rest, HEXAGONAL, "H"),
        _ => (rule, MOORE, ""),
    };
    let (birth, survival) = halves(rule)?;
    if [birth, survival].iter().any(|half| half.starts_with(|first: char| !first.is_ascii_digit())) {
        refuse!("{UNKNOWN}");
    }
    let [(birth_name, births), (survival_name, survivals)] =
        [conditions(birth, neighbours)?, conditions(survival, neighbours)?];
    let table = std::array::from_fn(
        |around| if around as u32 & CENTRE == 0 { &births } else { &survivals }[around & neighbours as usize],
    );
    Ok(Rule { name: format!("B{birth_name}/S{survival_name}{suffix}"), table })
}

/// Reads `2-i34q`. Returns it in order, and whether it includes each arrangement of neighbours.
fn conditions(part: &str, neighbours: u32) -> Result<(String, [bool; 512])> {
    let (mut included, mut groups, mut rest) = ([false; 512], Vec::new(), part);
    while let Some(first) = rest.chars().next() {
        let Some(count) = first.to_digit(10) else { refuse!("{UNKNOWN}") };
        if count > neighbours.count_ones() {
            refuse!("counts {count} neighbours, and a cell has only {}", neighbours.count_ones());
        }
        let (group, after) =
            rest.split_at(rest[1..].find(|letter: char| letter.is_ascii_digit()).map_or(rest.len(), |at| at + 1));
        let (negated, letters) = group[1..].strip_prefix('-').map_or((false, &group[1..]), |letters| (true, letters));
        if neighbours != MOORE && group.len() > 1 {
            refuse!("has letters on a smaller neighbourhood, which is not supported");
        }
        let mut named = Vec::new();
        for letter in letters.chars() {
            let Some((_, shape)) = SHAPES[count.min(8 - count) as usize].iter().find(|(known, _)| *known == letter)
            else {
                refuse!(
                    "has {} after {count}, which is not one of that count's letters",
                    text::quoted(&letter.to_string())
                );
            };
            named.extend(symmetries(if count > 4 { shape ^ MOORE } else { *shape }));
        }
        for around in (0..512u32).filter(|around| around.count_ones() == count) {
            included[around as usize] |= letters.is_empty() || named.contains(&around) != negated;
        }
        groups.push(if letters.is_empty() { &group[..1] } else { group });
        rest = after;
    }
    groups.sort_unstable();
    groups.dedup();
    Ok((groups.concat(), included))
}

/// An arrangement's four turns, and their mirror images.
fn symmetries(shape: u32) -> impl Iterator<Item = u32> {
    let moved =
        |shape: u32, to: fn(u32, u32) -> u32| (0..9).map(|bit| (shape >> bit & 1) << to(bit % 3, bit / 3)).sum::<u32>();
    let turns = std::iter::successors(Some(shape), move |shape| Some(moved(*shape, |x, y| 3 * x + 2 - y)));
    turns.take(4).flat_map(move |turned| [turned, moved(turned, |x, y| 3 * y + 2 - x)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(given: &str) -> Rule {
        Rule::parse(given).unwrap().0
    }

    #[test]
    fn every_usual_spelling_gives_one_rule() {
        for given in ["B36/S23", "b36s23", "S23/B36", "s23b36", "23/36", "B36_S23", " B63 / S32 ", "HighLife", "B36/23"]
        {
            assert_eq!(
                (rule(given).name.as_str(), rule(given).counts()),
                ("B36/S23", Some(Counts { birth: 0b100_1000, survival: 0b1100 }))
            );
        }
        assert_eq!([rule("B2").name, rule("/2").name, rule("b2/s34h").name], ["B2/S", "B2/S", "B2/S34H"]);
        assert_eq!(rule("B3ceaiknjqry/S2-c2c3").counts(), Some(Counts::CONWAY));
        assert_eq!(rule("B3/S2-i34q").counts(), None);
    }

    #[test]
    fn the_dead_cells_follow_the_inverted_rule() {
        assert_eq!(rule("B0123478/S01234678").inverted(), rule("B3/S23"));
        assert_eq!(rule("B3678/S34678").inverted().name, "B3678/S34678");
        let inverted = rule("B2-a/S12").inverted();
        assert_eq!(rule(&inverted.name).inverted().table, rule("B2-a/S12").table);
    }

    #[test]
    fn the_letters_of_a_count_share_out_all_of_its_arrangements() {
        for (shapes, count) in SHAPES.iter().zip(0..).skip(1) {
            for around in (0..512u32).filter(|around| around & CENTRE == 0 && around.count_ones() == count) {
                assert_eq!(shapes.iter().filter(|(_, shape)| symmetries(*shape).any(|it| it == around)).count(), 1);
            }
        }
    }

    #[test]
    fn what_is_not_supported_is_refused_by_name() {
        for (given, words) in [
            ("345/2/4", "more than two states"),
            ("B2/S/C3", "more than two states"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("B3/S23:K40*,30", "Klein bottle"),
            ("B3/S23:T40+1,30", "shifted"),
            ("B3/S23:T0,30", "endless"),
            ("WireWorld", "`WireWorld` is not a two-state rule"),
            ("B5/S2V", "only 4"),
            ("B2o/S2m34H", "smaller neighbourhood"),
            ("B1k/S", "`k` after 1"),
            ("MAPabc", "needs 86"),
            ("", "not a two-state rule"),
        ] {
            let message = Rule::parse(given).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
    }
}
