//! A world's constants: all words that depend only on its size and its parameters, which the host works out.

use std::collections::HashMap;
use std::ops::Range;

use super::interpreter::{Environment, Interpreter, Neighbourhood};
use super::ir::{Address, Expression, Operand, Operator, Routine};
use super::mistake::{Checked, mistake};
use crate::model::FaultCode;
use crate::text;
use crate::world::Size;

/// The most statements that all tables may take to work out, which is under a second.
const MOST_STEPS: u64 = 100_000_000;
const MOST_WORDS: usize = 1 << 20;

/// Values that a routine gives for each index below `entries`. A single value is a table of one entry.
pub struct Table {
    pub first: Address,
    pub entries: u32,
    pub routine: Routine,
    /// Where it is declared in the file.
    pub span: Option<Range<usize>>,
}

/// Why a table could not be worked out.
pub enum TableError {
    Fault { code: FaultCode, entry: Option<u32> },
    TooSlow { span: Option<Range<usize>> },
}

/// How to work the constants out. They start with the world's size and the parameters.
pub struct Recipe {
    /// `None` for a word that is not known from the file alone.
    known: Vec<Option<u32>>,
    arrays: HashMap<Vec<u32>, Address>,
    /// Each needs only those before it.
    tables: Vec<Table>,
    /// What the optimiser has taken out of the kernels. Each needs only the tables and those before it.
    hoisted: Vec<(Address, Expression)>,
}

/// The length of a recipe, to which it can be cut back.
#[derive(Clone, Copy)]
pub struct Length(usize, usize);

impl Recipe {
    pub const SIZE: [Address; 2] = [Address(0), Address(1)];

    pub fn new(parameters: usize) -> Self {
        let known = vec![None; Self::SIZE.len() + parameters];
        Self { known, arrays: HashMap::new(), tables: Vec::new(), hoisted: Vec::new() }
    }

    pub fn parameter(position: usize) -> Address {
        Address((Self::SIZE.len() + position) as u32)
    }

    /// With zeros for all that are not known from the file alone.
    pub fn known_words(&self) -> Vec<u32> {
        self.known.iter().map(|word| word.unwrap_or(0)).collect()
    }

    /// An address can be out of range only after a fault, so any word will do for that.
    pub fn operand_at(&self, address: u32) -> Operand {
        match self.known.get(address as usize) {
            Some(None) => Operand::Uniform(Address(address)),
            known => Operand::Literal(known.copied().flatten().unwrap_or(0)),
        }
    }

    fn append(&mut self, words: impl Iterator<Item = Option<u32>>) -> Address {
        let first = Address(self.known.len() as u32);
        self.known.extend(words);
        first
    }

    pub fn add_array(&mut self, words: Vec<u32>) -> Address {
        if let Some(address) = self.arrays.get(&words) {
            return *address;
        }
        let address = self.append(words.iter().copied().map(Some));
        self.arrays.insert(words, address);
        address
    }

    pub fn add_table(&mut self, routine: Routine, entries: u32, span: Option<Range<usize>>) -> Checked<Address> {
        let words = entries as usize * routine.outputs.len();
        if self.known.len() + words > MOST_WORDS {
            mistake!(span, "tables may hold up to {} numbers in all", text::grouped(MOST_WORDS as u64));
        }
        let first = self.append(std::iter::repeat_n(None, words));
        self.tables.push(Table { first, entries, routine, span });
        Ok(first)
    }

    /// `expression` has no temporaries.
    pub fn hoist(&mut self, expression: Expression) -> Address {
        let address = self.append([None].into_iter());
        self.hoisted.push((address, expression));
        address
    }

    pub fn has_tables(&self) -> bool {
        self.tables.iter().any(|table| table.routine.has_loops() || table.entries > 1)
    }

    pub fn length(&self) -> Length {
        Length(self.known.len(), self.hoisted.len())
    }

    /// Forgets what has been hoisted since, and returns that.
    pub fn truncate(&mut self, Length(words, hoisted): Length) -> impl Iterator<Item = Expression> {
        self.known.truncate(words);
        self.hoisted.drain(hoisted..).map(|(_, expression)| expression)
    }

    /// `parameters` has a word for each.
    pub fn evaluate(&self, size: Size, parameters: &[u32]) -> Result<Vec<u32>, TableError> {
        let mut words = self.known_words();
        let given = [&[size.width(), size.height()], parameters].concat();
        words[..given.len()].copy_from_slice(&given);
        let mut steps = 0;
        for table in &self.tables {
            let values = table.evaluate(&words, &mut steps)?;
            words[table.first.0 as usize..][..values.len()].copy_from_slice(&values);
        }
        for (address, Expression { operator, operands }) in &self.hoisted {
            let word_at = |address: u32| words.get(address as usize).copied().unwrap_or(0);
            let [a, b, c] = operands.map(|operand| match operand {
                Operand::Uniform(address) => word_at(address.0),
                other => other.literal().unwrap_or(0),
            });
            words[address.0 as usize] = match operator {
                Operator::Op(op) => op.apply(a, b),
                Operator::Select => [a, b][usize::from(c != 0)],
                _ => word_at(a),
            };
        }
        Ok(words)
    }
}

impl Table {
    fn evaluate(&self, constants: &[u32], steps: &mut u64) -> Result<Vec<u32>, TableError> {
        let mut interpreter = Interpreter::new(&self.routine, Environment { constants, ..Environment::default() });
        let mut values = Vec::new();
        for index in 0..self.entries {
            let fault = |code| TableError::Fault { code, entry: (self.entries > 1).then_some(index) };
            values.extend(interpreter.call([index, 0], Neighbourhood::EMPTY).map_err(fault)?);
            *steps += std::mem::take(&mut interpreter.steps);
            if *steps > MOST_STEPS {
                return Err(TableError::TooSlow { span: self.span.clone() });
            }
        }
        Ok(values)
    }
}
