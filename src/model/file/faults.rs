//! The ways in which a model's code can go wrong as it runs, each at a place in its file.

use std::ops::Range;

use super::ir::MOST_ROUNDS;
use super::mistake::{Checked, Mistake, mistake};
use crate::model::FaultCode;
use crate::text;

/// The draws that a site has in each stream and tick.
pub const DRAWS: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Index { length: u32 },
    Direction,
    Offset { reach: u32 },
    Stream,
    Draws,
    Words,
    Rounds,
    Sends { sends: u32 },
    NoArrival,
    NoIndividual,
    Twice,
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Index { length } => write!(f, "this index is out of range: it must be from 0 to {}", length - 1),
            Self::Direction => f.write_str("this direction is out of range: it must be from 0 to 7"),
            Self::Offset { reach } => {
                write!(f, "this offset is beyond `REACH`, which is {reach}. `const REACH` sets it")
            }
            Self::Stream => f.write_str("this stream is above 255. Those from 32 to 127 are your own"),
            Self::Draws => write!(f, "this is too many draws: n must be below {}", text::grouped(DRAWS)),
            Self::Words => write!(f, "this is too many draws: a call has {} random words", text::grouped(2 * DRAWS)),
            Self::Sends { sends } => {
                write!(f, "this is more sends than `SENDS`, which is {sends}. `const SENDS` sets it")
            }
            Self::NoArrival => f.write_str("there is no such arrival. `arrivals()` says how many there are"),
            Self::NoIndividual => f.write_str("the sender held no individual, as its site was not occupied"),
            Self::Twice => f.write_str("the site has already called `inherit`, `mate` or `move_in` in this tick"),
            Self::Rounds => {
                write!(f, "loops have gone round more than {} times in one call", text::grouped(MOST_ROUNDS))
            }
        }
    }
}

/// All places where a file can fault. A code is a position here, counted from 1.
#[derive(Default)]
pub struct FaultPlaces(Vec<(Option<Range<usize>>, Cause)>);

impl FaultPlaces {
    pub fn code(&mut self, span: Option<Range<usize>>, cause: Cause) -> Checked<FaultCode> {
        let place = (span, cause);
        let position = self.0.iter().position(|known| *known == place).unwrap_or(self.0.len());
        let code = FaultCode(position as u32 + 1);
        if code >= FaultCode::CUT_SHORT {
            mistake!(place.0, "a file may have up to {} loops, indices and draws", text::grouped(position as u64));
        }
        self.0.extend((position == self.0.len()).then_some(place));
        Ok(code)
    }

    /// `when` says where and when it happened, and ends with a comma.
    pub fn mistake(&self, code: FaultCode, when: &str) -> Mistake {
        match self.0.get((code.0 as usize).wrapping_sub(1)) {
            Some((span, cause)) => Mistake::at(span.clone(), format!("{when} {cause}")),
            None => Mistake::at(None, format!("{when} the device reported a fault that the file cannot have")),
        }
    }
}
