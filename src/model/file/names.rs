//! The names that a file gives to parameters, arrays, columns and colours must each mean one thing.

use std::collections::HashMap;
use std::ops::Range;

use super::mistake::{Checked, mistake};

/// Keys of scenarios, sweeps and links, keywords in Python, and the columns and arrays that any world may have.
const RESERVED: &str = include_str!("reserved.txt");

/// Names of one kind. Users may type them in any letter case, and an array's is also a file's.
#[derive(Default)]
pub struct Names {
    given: HashMap<String, String>,
    taken: Vec<&'static str>,
}

impl Names {
    /// Keeps one more name for the engine.
    pub fn take(&mut self, name: &'static str) {
        self.taken.push(name);
    }

    /// `what` is the kind of name, with its article.
    pub fn add(&mut self, what: &str, name: &str, span: Option<Range<usize>>) -> Checked<()> {
        let plain = name.to_lowercase();
        if RESERVED.split_whitespace().chain(self.taken.iter().copied()).any(|reserved| reserved == plain) {
            mistake!(
                span,
                "{what} cannot be called `{name}`, as cellarium has its own use for that. Choose another name"
            );
        }
        match self.given.insert(plain, name.to_owned()) {
            Some(other) if other == name => mistake!(span, "there is already {what} called `{name}`"),
            Some(other) => mistake!(span, "there is already {what} called `{other}`, and letter case does not count"),
            None => Ok(()),
        }
    }
}
