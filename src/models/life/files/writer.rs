//! Writing the body of an RLE pattern.

use std::fmt::Write;

use crate::models::life::pattern::Run;

const LONGEST_LINE: usize = 70;

/// Writes a body, from runs that come in row order.
#[derive(Default)]
pub struct RleWriter {
    /// What has been written and not yet taken away.
    pub text: String,
    line_length: usize,
    x: u32,
    y: u32,
}

impl RleWriter {
    fn item(&mut self, count: u32, letter: char) {
        let length = match count {
            0 => return,
            1 => 1,
            _ => count.ilog10() as usize + 2,
        };
        if self.line_length + length > LONGEST_LINE {
            self.text.push('\n');
            self.line_length = 0;
        }
        if count > 1 {
            let _ = write!(self.text, "{count}");
        }
        self.text.push(letter);
        self.line_length += length;
    }

    pub fn add(&mut self, run: Run) {
        self.item(run.y - self.y, '$');
        self.item(run.x - if run.y == self.y { self.x } else { 0 }, 'b');
        self.item(run.length, 'o');
        (self.x, self.y) = (run.x + run.length, run.y);
    }

    pub fn finish(mut self) -> String {
        self.item(1, '!');
        self.text
    }
}
