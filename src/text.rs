//! Wording shared by messages, tables and the window.

use crate::{Error, Result};

/// A byte count in binary units, such as `1.5 GiB`.
pub fn bytes(count: u64) -> String {
    bytesize::ByteSize(count).display().iec().to_string()
}

/// A whole number with its thousands apart, such as `11,520`.
pub fn grouped(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// As [`grouped`], for a number that may be negative.
pub fn signed(number: i64) -> String {
    format!("{}{}", if number < 0 { "-" } else { "" }, grouped(number.unsigned_abs()))
}

/// A rate to about three figures, such as `12.4 million`.
pub fn rate(value: f64) -> String {
    if !(0.0..1e18).contains(&value) {
        return if (-1e18..0.0).contains(&value) { format!("-{}", rate(-value)) } else { format!("{value:.2e}") };
    }
    let (scaled, unit) = match value {
        1e12.. => (value / 1e12, " trillion"),
        1e9.. => (value / 1e9, " billion"),
        1e6.. => (value / 1e6, " million"),
        _ => (value, ""),
    };
    match scaled {
        100.0.. => format!("{}{unit}", grouped(scaled.round() as u64)),
        10.0.. => format!("{scaled:.1}{unit}"),
        _ => format!("{scaled:.2}{unit}"),
    }
}

/// A number with six decimals, or with as many more as show six significant digits.
pub fn decimal(number: f64) -> String {
    const LEAST: usize = 6;
    let exponent = format!("{number:.5e}").split_once("e-").and_then(|(_, exponent)| exponent.parse().ok());
    let decimals = LEAST + exponent.unwrap_or(1usize) - 1;
    let mut text = format!("{number:.decimals$}");
    text.truncate(text.trim_end_matches('0').len().max(text.len() - (decimals - LEAST)));
    text
}

/// A rough length of time, such as `3 hours`.
pub fn duration(seconds: f64) -> String {
    const UNITS: [(f64, &str); 4] = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (length, unit) = UNITS.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "seconds"));
    format!("{} {unit}", grouped((seconds / length).round() as u64))
}

/// `a, b or c`.
pub fn alternatives(names: &[&str]) -> String {
    match names {
        [] => "nothing".to_owned(),
        [only] => (*only).to_owned(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// Someone's text in quotes, cut short and with control characters made visible.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::from("`");
    for (index, letter) in text.chars().enumerate() {
        match letter {
            _ if index == LONGEST => return shown + "…`",
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown + "`"
}

/// The step between an axis's marks: 1, 2 or 5 times a power of ten, and no less than `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|step| *step >= least).unwrap_or(10.0 * power)
}

/// Also as `5.0` or `1e6`, where a float holds the number exactly.
pub fn whole_number(given: &str) -> Option<u64> {
    let from_float =
        || given.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0 && (0.0..9e15).contains(number));
    given.trim().parse().ok().or_else(|| Some(from_float()? as u64))
}

/// A path without its folders, whichever system wrote it.
pub fn own_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `name`, or if that `is_taken`, the first of `name (2)`, `name (3)` and so on that is not.
pub fn unlike(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|count| format!("{name} ({count})")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Whether two names are the same but for letter case, outer spaces, and `-` against `_`.
pub fn same_name(given: &str, name: &str) -> bool {
    let plain = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    given.trim().bytes().map(plain).eq(name.bytes().map(plain))
}

/// ` (did you mean X?)` where one of `names` is close to `given`, and otherwise nothing.
pub fn suggestion(given: &str, names: &[&str]) -> String {
    let given: String = given.trim().to_lowercase().chars().take(64).collect();
    names
        .iter()
        .map(|name| (strsim::jaro_winkler(&given, name), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!(" (did you mean `{name}`?)"))
}

/// The position of `given` among `names`, or an error that lists them. `what` is the kind of name.
pub fn choose(what: &str, given: &str, names: &[&str]) -> Result<usize> {
    names.iter().position(|name| same_name(given, name)).ok_or_else(|| {
        let (hint, allowed) = (suggestion(given, names), alternatives(names));
        Error::input(format!("unknown {what} {}{hint}: use {allowed}", quoted(given)))
    })
}

/// The refusal of a file whose format is later than any that this program knows.
pub fn newer_than_this(found: u32, known: u32) -> String {
    format!("it has format version {found}, and this program reads up to {known}. Use a newer cellarium")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(bytes(1023), "1023 B");
        assert_eq!(bytes(3 << 29), "1.5 GiB");
        assert_eq!(grouped(1_048_576u32), "1,048,576");
        assert_eq!(grouped(999u32), "999");
        assert_eq!(rate(12_400_000.0), "12.4 million");
        assert_eq!(rate(25_000.0), "25,000");
        assert_eq!([90.0, 11_000.0, 1e11].map(duration), ["90 seconds", "3 hours", "3,169 years"]);
    }

    #[test]
    fn small_numbers_keep_their_digits() {
        let written = [0.0, 12.5, 0.25, 0.0625, 1.0 / 30.0, 5.0 / 16e6, 2f64.powi(-40), f64::INFINITY].map(decimal);
        let expected = "0.000000 12.500000 0.250000 0.062500 0.0333333 0.0000003125 0.000000000000909495 inf";
        assert_eq!(written.join(" "), expected);
    }

    #[test]
    fn whole_numbers_may_be_written_as_floats() {
        let read = ["7", " 5.0", "1e6", "18446744073709551615", "1.5", "-1", "1e19", "nan"].map(whole_number);
        assert_eq!(read, [Some(7), Some(5), Some(1_000_000), Some(u64::MAX), None, None, None, None]);
    }

    #[test]
    fn an_unknown_name_gets_the_nearest_and_the_list() {
        let names = ["torus", "walls"];
        assert_eq!(choose("edges", " Walls", &names).unwrap(), 1);
        assert_eq!(
            choose("edges", "wall", &names).unwrap_err().to_string(),
            "unknown edges `wall` (did you mean `walls`?): use torus or walls"
        );
    }

    #[test]
    fn quoted_text_is_short_and_harmless_to_a_terminal() {
        assert_eq!(quoted("a\x1b[2J"), "`a\\u{1b}[2J`");
        assert_eq!(quoted(&"é".repeat(1000)).chars().count(), 63);
    }
}
