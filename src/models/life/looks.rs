//! How Life shows itself.

use super::Life;
use super::settings::frame;
use crate::model::{Chart, Looks, Named, Opening, Parameters, Scenario, Statistics};
use crate::world::{Rgb, Shading};

pub const MODES: &[Named] = &[Named::new("alive", "Living cells are light")];
const ALIVE: Rgb = Rgb([232, 240, 214]);

impl Looks for Life {
    fn shading(&self, _: u32, _: &Parameters, _: Option<&Statistics>) -> Shading {
        Shading::plain(0, vec![Rgb::EMPTY, ALIVE], vec![(ALIVE, "alive".to_owned())])
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![Chart::of("Population", &["population"]), Chart::of("Events in a tick", &["births", "deaths"])]
    }

    /// A pattern is seen close up, and slowly.
    fn opening(&self, scenario: &Scenario) -> Opening {
        let size = scenario.size();
        let Some(rect) = frame(&scenario.parameters).and_then(|frame| frame.start_in(size).ok()) else {
            return Opening { sites: size.centred(scenario.bounds.size), ticks_per_second: 30.0 };
        };
        Opening { sites: rect.with_room_to_grow(size), ticks_per_second: 10.0 }
    }
}
