//! Life's parameters.

use std::sync::Arc;

use super::pattern::{Frame, Pattern};
use super::pattern_names;
use super::rule::Rule;
use crate::Result;
use crate::model::{Parameter, Parameters, Setting};
use crate::world::{Chance, Stream};

pub const SOUP: Stream = Stream(8);

pub const RULE: Setting<Arc<str>> = Setting::text(
    pattern_names::RULE,
    "a rule such as B36/S23, B2/S34H, B3/S2-i34q or MAP…",
    |given, _| Ok(Rule::parse(given)?.0.name),
    "B3/S23",
    "Which neighbourhoods give a living cell. A suffix :Tw,h or :Pw,h also sets the world",
)
.live()
.implying(|given| Rule::parse(given).ok()?.1);
const DENSITY: Setting<f64> = Setting::share("density", "0.2", "Chance for each cell of a soup to be alive");
pub const PATTERN: Setting<Arc<str>> = Setting::text(
    "pattern",
    "soup, glider, small-exploder, exploder, lightweight-spaceship, tumbler, gosper-gun, pentadecathlon, r-pentomino, or RLE",
    Pattern::spelling,
    pattern_names::SOUP,
    "What the world starts with",
);

pub const PARAMETERS: &[Parameter] = &[RULE.parameter(), DENSITY.parameter(), PATTERN.parameter()];

pub fn rule(parameters: &Parameters) -> Result<Rule> {
    Ok(Rule::parse(&parameters.get(&RULE))?.0)
}

/// The density of a start that is a soup with anything in it.
pub fn soup(parameters: &Parameters) -> Option<Chance> {
    let density = Chance::new(parameters.get(&DENSITY));
    (*parameters.get(&PATTERN) == *pattern_names::SOUP && density.share() != 0).then_some(density)
}

pub fn frame(parameters: &Parameters) -> Option<Frame> {
    Pattern::frame_from_parameter(&parameters.get(&PATTERN))
}
