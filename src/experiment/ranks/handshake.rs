//! What each rank says of itself before a run, and the refusal of any that does not go with the leader.

use serde::{Deserialize, Serialize};

use super::transport::Failure;
use crate::Result;
use crate::error::refuse;
use crate::exec::group::GroupMember;
use crate::experiment::Source;
use crate::io::record;
use crate::model::{Difference, Registry};

/// Every version must keep this form, or it could not be named.
#[derive(Serialize, Deserialize)]
pub struct Name {
    pub title: String,
    pub version: String,
}

/// The release, and since builds between releases may differ too, a checksum of the shaders.
pub fn version(registry: &Registry) -> String {
    let shaders = registry.all().into_iter().flat_map(|model| model.shaders().unwrap_or_default());
    let checksum = crc32fast::hash(shaders.map(|(_, source)| source).collect::<String>().as_bytes());
    format!("{} (shaders {checksum:08x})", env!("CARGO_PKG_VERSION"))
}

/// A rank that is ready to run what its own command line says.
#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub member: GroupMember,
    pub warnings: Vec<String>,
    scenario: String,
    start: String,
}

impl Ready {
    pub fn new(member: GroupMember, warnings: Vec<String>, source: &Source) -> Self {
        let imported = source.history().branch.0.map(|branch| format!("imported arrays ({branch})"));
        let start = source.identity().or(imported).unwrap_or_else(|| "a new world".to_owned());
        Self { member, warnings, scenario: source.scenario.to_toml(), start }
    }

    /// `said` is the rest of what a rank of this version said.
    pub fn other(&self, registry: &Registry, name: &Name, said: &[u8]) -> Result<Self> {
        let (title, our_version) = (&name.title, version(registry));
        let said = serde_json::from_slice::<Result<Self, Failure>>(said).ok().filter(|_| name.version == our_version);
        let Some(said) = said else {
            refuse!("{title} runs another version: it has {}, and rank 0 has {our_version}", name.version)
        };
        let theirs = said.map_err(|failure| failure.into_error().context(title))?;
        let [their_scenario, our_scenario] = [&theirs, self].map(|it| record::parse_record(registry, &it.scenario));
        let unequal = |what: &str, ours: String, theirs: String| {
            (ours != theirs).then(|| Difference { what: what.to_owned(), ours, theirs })
        };
        let (their_scenario, our_scenario) = (their_scenario?, our_scenario?);
        let [our_seed, their_seed] = [&our_scenario, &their_scenario]
            .map(|it| it.seed.map_or_else(|| "open".to_owned(), |seed| seed.to_string()));
        let difference = our_scenario.difference(&their_scenario).or_else(|| unequal("seed", our_seed, their_seed));
        if let Some(Difference { what, ours, theirs }) =
            difference.or_else(|| unequal("start", self.start.clone(), theirs.start.clone()))
        {
            refuse!("{title} has another scenario: its {what} is {theirs}, and rank 0's is {ours}");
        }
        let [their_backend, our_backend] = [&theirs, self].map(|it| it.member.backend());
        if their_backend != our_backend {
            refuse!(
                "{title} is on the backend {their_backend}, and rank 0 on {our_backend}. Choose one with --backend"
            );
        }
        Ok(theirs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::Processor;

    #[test]
    fn a_rank_of_another_version_is_named_whatever_else_it_says() {
        let registry = Registry::for_tests();
        let source = Source::open(&registry, None).unwrap();
        let ready = Ready::new(Processor::Cpu(None).as_member("rank 0".into(), "a".into()), Vec::new(), &source);
        let said = serde_json::to_vec(&Ok::<_, Failure>(&ready)).unwrap();
        let judged = |version: &str, said: &[u8]| {
            ready.other(&registry, &Name { title: "rank 3 on b".into(), version: version.into() }, said).map(drop)
        };
        judged(&version(&registry), &said).unwrap();
        for said in [&said[..], b"in a later form"] {
            let refusal = judged("9.0.0", said).unwrap_err().to_string();
            assert!(refusal.starts_with("rank 3 on b runs another version: it has 9.0.0"), "{refusal}");
        }
    }
}
