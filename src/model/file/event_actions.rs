//! What events can do to a model file's cells.

use crate::Result;
use crate::model::individuals::events::{self, DENSITY, FOUNDERS, KEEP, KILLED, RECT, RELEASED};
use crate::model::{Call, Event, EventActions, EventContext, Parameter, Scenario};

/// A file with no individuals has only the first two.
const KEYS: &[Parameter] = &[
    KILLED.parameter(),
    RECT.parameter(),
    RELEASED.parameter(),
    DENSITY.parameter(),
    KEEP.parameter(),
    FOUNDERS.parameter(),
];

pub struct FileEvents {
    pub has_individuals: bool,
    /// About the file itself.
    pub warnings: Vec<String>,
}

impl EventActions for FileEvents {
    fn keys(&self) -> &'static [Parameter] {
        if self.has_individuals { KEYS } else { &KEYS[..2] }
    }

    fn check(&self, event: &Event, scenario: &Scenario) -> Result<()> {
        events::check(event, scenario, &[])
    }

    fn find_warnings(&self, scenario: &Scenario) -> Vec<String> {
        let kills = scenario.events.iter().any(|event| events::has(event, KILLED.name()));
        let of_namesake = (kills && scenario.parameters.slot(KILLED.name()).is_ok())
            .then(|| "an event's `kill` removes cells. To change the parameter, write `set = { kill = … }`".to_owned());
        let of_file = self.warnings.iter().map(|warning| format!("{}: {warning}", scenario.model()));
        of_file.chain(of_namesake).chain(events::find_warnings(scenario)).collect()
    }

    fn calls(&self, context: EventContext<'_>) -> Vec<Call> {
        events::calls(context, 0)
    }
}
