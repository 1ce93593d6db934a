//! Version 2 had one command for a setting and another for a seed.

use serde::Deserialize;

use crate::sim::Command;
use crate::text;

/// A command of any version.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum AnyCommand {
    Present(Command),
    Reseed { reseed: u64 },
    Set { set: Set },
}

#[derive(Deserialize)]
pub struct Set {
    name: String,
    value: String,
    /// The spelling of the map that `value` names.
    attached: Option<String>,
}

impl AnyCommand {
    pub fn upgraded(self) -> Command {
        let Set { name, mut value, attached } = match self {
            Self::Present(command) => return command,
            Self::Reseed { reseed } => return Command::reseed(reseed),
            Self::Set { set } => set,
        };
        // A map had its whole path, which must not be handed on.
        if attached.is_some() && text::own_name(&value) != value {
            value = format!("./{}", text::own_name(&value));
        }
        let section = |key: &str, value: &str| toml::Table::from_iter([(key.to_owned(), value.into())]);
        let mut toml = format!("[parameters]\n{}", section(&name, &value));
        toml.extend(attached.map(|spelling| format!("[attached]\n{}", section(value.trim(), &spelling))));
        Command::Configure { summary: format!("{name} = {value:.24}"), toml }
    }
}
