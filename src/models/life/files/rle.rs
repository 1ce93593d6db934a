//! Run-length encoding, the usual format.

use super::{LONGEST_RUN, Reading, generation, lines, on_line, pair};
use crate::error::refuse;
use crate::models::life::pattern::Frame;
use crate::models::life::rule::Marks;
use crate::{Result, text};

pub fn is_header(line: &str) -> bool {
    line.strip_prefix(['x', 'X']).is_some_and(|rest| rest.trim_start().starts_with('='))
}

pub fn is_body(line: &str) -> bool {
    let body = line.split('!').next().unwrap_or_default();
    !line.is_empty()
        && body.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '$' | '.' | ' ' | '\t'))
}

/// A header, and whatever of the body stands on its line because a line end was lost.
fn parted(line: &str) -> Result<(&str, &str)> {
    let Some(sign) = line.find(['$', '!']) else { return Ok((line, "")) };
    let value = line[..sign].rsplit('=').next().unwrap_or_default().trim_start();
    let is_cells = |letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase() || "bop. \t".contains(letter);
    let mut spaces = value.match_indices([' ', '\t']).map(|(at, _)| &value[at..]);
    // A rule may have spaces of its own, before `S23` or `/`.
    match spaces.find(|rest| rest.chars().all(is_cells) && !rest.trim_start().starts_with('S')) {
        Some(rest) => Ok(line.split_at(sign - rest.len())),
        None => refuse!("the header runs into the pattern. Put a line end between them"),
    }
}

/// The size, and the rule if there is one. The rule comes last, as it may have commas of its own.
fn header(line: &str) -> Result<([i64; 2], Option<&str>)> {
    let (sizes, rule) = match line.to_ascii_lowercase().find("rule") {
        Some(at) => {
            (&line[..at], Some(line[at + 4..].trim_start().trim_start_matches('=').trim().trim_end_matches(',')))
        }
        None => (line, None),
    };
    match pair(&sizes.replace(['x', 'X', 'y', 'Y', '='], " ")) {
        Ok(size) => Ok((size, rule.filter(|rule| !rule.is_empty()))),
        Err(_) => refuse!("{} is not a header like `x = 3, y = 3, rule = B3/S23`", text::quoted(line)),
    }
}

fn read_extension(fields: &str, reading: &mut Reading) -> Result<()> {
    let fields = fields.replace(", ", ",").replace(" =", "=").replace("= ", "=");
    for (name, value) in fields.split_whitespace().filter_map(|field| field.split_once('=')) {
        match name.to_ascii_lowercase().as_str() {
            "pos" => reading.origin = Some(pair(value)?),
            "gen" => reading.generation = generation(value)?,
            _ => {}
        }
    }
    Ok(())
}

pub fn read(text: &str, reading: &mut Reading) -> Result<()> {
    let mut body = Body::default();
    for (line, number) in lines(text) {
        on_line(number, || {
            let mut rule = line.strip_prefix("#r").filter(|rule| rule.starts_with(' '));
            let mut cells = "";
            if let Some(fields) = line.strip_prefix("#CXRLE") {
                read_extension(fields, reading)?;
            } else if is_header(line) && reading.declared.is_none() {
                let head;
                (head, cells) = parted(line)?;
                let (size, named) = header(head)?;
                (reading.declared, rule) = (Some(size), named);
            } else if !line.starts_with('#') {
                cells = line;
            }
            if let Some(rule) = rule {
                body.marks = Marks::split(rule).1;
                reading.set_rule(rule, number)?;
            }
            body.read(cells, reading)
        })?;
        if body.has_ended {
            return Ok(());
        }
    }
    let rows = body.y + i64::from(body.x > 0);
    match reading.declared {
        Some([_, height]) if rows < height => {
            refuse!("it is cut short: it ends with no `!`, after {rows} of its {height} rows")
        }
        _ if body.count.is_some() => refuse!("it is cut short: it ends with a count, and no `!`"),
        _ => reading.warn("it may be cut short, as it ends with no `!`"),
    }
    Ok(())
}

/// The state of reading a body, which may be broken across lines anywhere.
#[derive(Default)]
struct Body {
    x: i64,
    y: i64,
    count: Option<i64>,
    marks: Option<Marks>,
    has_ended: bool,
}

impl Body {
    fn read(&mut self, line: &str, reading: &mut Reading) -> Result<()> {
        let mut letters = line.chars().filter(|letter| !letter.is_whitespace()).peekable();
        while let Some(letter) = letters.next() {
            let state = match letter {
                '0'..='9' => {
                    let count = self.count.unwrap_or(0) * 10 + i64::from(letter as u8 - b'0');
                    if count > LONGEST_RUN {
                        refuse!("a run is longer than any world");
                    }
                    self.count = Some(count);
                    continue;
                }
                '$' => {
                    (self.x, self.y) = (0, self.y + self.count.take().unwrap_or(1));
                    continue;
                }
                '!' | '#' => {
                    self.has_ended = letter == '!';
                    break;
                }
                'b' | '.' => 0,
                'A'..='X' => letter as u32 - '@' as u32,
                'p'..='y' if letters.peek().is_some_and(|next| ('A'..='X').contains(next)) => {
                    24 * (letter as u32 - 'o' as u32) + letters.next().map_or(0, |capital| capital as u32 - '@' as u32)
                }
                'a'..='z' => 1,
                _ => refuse!("{} cannot stand in RLE", text::quoted(&letter.to_string())),
            };
            match (state, self.marks) {
                (2.., None) => refuse!("a cell has state {state}, and the rule has only two states"),
                (_, Some(Marks { suffix, states })) if state >= states => {
                    refuse!("a cell has state {state}, and a {suffix} rule has only {states}")
                }
                (Marks::BOUNDARY, _) => refuse!(
                    "a cell has state 6, which in Golly is a boundary that kills its neighbours. That is not supported"
                ),
                _ => {}
            }
            let length = self.count.take().unwrap_or(1);
            if state % 2 == 1 && length > 0 {
                reading.add(self.x, self.y, length)?;
            }
            self.x += length;
        }
        Ok(())
    }
}

/// The two lines that come before a body.
pub fn written_header(frame: Frame, rule: Option<&str>) -> String {
    let Frame { corner: [x, y], width, height, generation } = frame;
    let generation = if generation == 0 { String::new() } else { format!(" Gen={generation}") };
    let rule = rule.map(|rule| format!(", rule = {rule}")).unwrap_or_default();
    format!("#CXRLE Pos={x},{y}{generation}\nx = {width}, y = {height}{rule}\n")
}

/// The frame in what [`written_header`] wrote, and the body after it.
pub fn written_parts(rle: &str) -> Option<(Frame, &str)> {
    let (mut lines, mut reading) = (rle.splitn(3, '\n'), Reading::default());
    read_extension(lines.next()?.strip_prefix("#CXRLE")?, &mut reading).ok()?;
    let [width, height] = header(lines.next()?).ok()?.0.map(|side| side as u32);
    Some((Frame { corner: reading.origin?, width, height, generation: reading.generation }, lines.next()?))
}
