//! Links. All that matters in one comes after its `#`, which a browser sends to no server.
//!
//! A link may come from anyone. It opens no file, and unpacks to no more than a moment's work.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::timeline::UnpackLimits;
use super::{Provenance, Recorded};
use crate::error::refuse;
use crate::exec::Backend;
use crate::model::scenario_file::{parse_seed, whole_number};
use crate::model::{Attachment, LAST_TICK, LoadContext, Registry, Scenario, Value};
use crate::zipped::{self, Fault};
use crate::{Error, Result, text};

/// The most characters after the `#`. With a site before them, they still fit a command line on Windows.
pub const LONGEST: usize = 32_000;
const LONGEST_PROVENANCE: usize = 1 << 20;
const LIMITS: UnpackLimits = UnpackLimits { timeline_bytes: 8 << 20, points: 1 << 24 };
/// Holds what a picture does, in base64 of zlib.
const WORLD: &str = "world";

#[derive(Debug)]
pub enum Destination {
    /// The link says only how to run.
    Nowhere,
    New {
        scenario: Box<Scenario>,
        until: Option<u64>,
    },
    Shared(Box<Recorded>),
}

#[derive(Debug)]
pub struct Link {
    pub destination: Destination,
    #[cfg_attr(not(page), allow(dead_code, reason = "on a desktop, a flag chooses"))]
    pub backend: Backend,
}

/// Keys that sites add to the links that pass through them, besides any that start with `utm_`.
const TRACKERS: [&str; 16] = [
    "fbclid", "gclid", "gbraid", "wbraid", "dclid", "msclkid", "twclid", "ttclid", "yclid", "igshid", "igsh", "mc_cid",
    "mc_eid", "mibextid", "_hsenc", "_hsmi",
];

/// A link without what a message puts around it: brackets or quotes, the end of a sentence, and breaks between lines.
fn unwrapped(given: &str) -> String {
    let mut lines = given.trim().lines().map(str::trim);
    let first = lines.next().unwrap_or_default();
    let joined: String = std::iter::once(first).chain(lines.map(|line| line.trim_start_matches(['>', ' ']))).collect();
    // Markdown puts words in square brackets before it.
    let link = joined.split_once("](").filter(|_| joined.starts_with('[')).map_or(&*joined, |(_, link)| link);
    let link = link.trim_start_matches(['<', '(', '[', '"', '\'', '“', '‘', '`']);
    link.trim_end_matches(['>', ')', ']', '"', '\'', '”', '’', '`', '.', ',', ';', '?']).to_owned()
}

pub fn is_one(given: &str) -> bool {
    let link = unwrapped(given);
    let has_scheme = |scheme: &&str| link.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    // Several lines that start with a comment are more likely a pattern.
    let is_one_line = !given.trim().contains('\n') || link.starts_with("#world=") || link.starts_with("#source=");
    let is_fragment = link.starts_with('#') && link.contains('=') && is_one_line && !link.contains(char::is_whitespace);
    is_fragment || ["http://", "https://", "file://"].iter().any(has_scheme)
}

/// The address of the page in a link. Its query is left out, since that may hold a token or a tracker.
#[cfg(page)]
pub fn site_of(link: &str) -> &str {
    link.split(['?', '#']).next().unwrap_or_default()
}

/// What follows the `#` in a link to this world. `None` if no link can hold it.
pub fn fragment_for(provenance: &Provenance, registry: &Registry) -> Option<String> {
    let packed = zipped::pack(provenance.to_json().ok()?.as_bytes()).ok()?;
    let fragment = format!("{WORLD}={}", BASE64_URL_SAFE_NO_PAD.encode(packed));
    (provenance.is_whole() && Link::of_fragment(&fragment, registry).is_ok()).then_some(fragment)
}

impl Link {
    pub fn read(link: &str, registry: &Registry) -> Result<Self> {
        let link = unwrapped(link);
        let fragment = link.split_once('#').map_or("", |(_, fragment)| fragment);
        Self::of_fragment(fragment, registry).map_err(|error| error.context("the link"))
    }

    fn of_fragment(fragment: &str, registry: &Registry) -> Result<Self> {
        if fragment.len() > LONGEST {
            let [length, most] = [fragment.len(), LONGEST].map(|count| text::grouped(count as u64));
            refuse!("it has {length} characters after the #, and may have up to {most}");
        }
        let mut pairs = Pairs::read(fragment)?;
        let backend = pairs.take("backend").map_or(Ok(Backend::Auto), |given| given.parse())?;
        let destination = match pairs.take(WORLD) {
            None if pairs.0.is_empty() => Destination::Nowhere,
            None => pairs.new_world(registry)?,
            Some(_) if let Some((key, _)) = pairs.0.first() => {
                refuse!("it holds a whole world, so it cannot also set {}", text::quoted(key))
            }
            Some(packed) => Destination::Shared(Box::new(unpack(&packed, registry)?)),
        };
        Ok(Self { destination, backend })
    }
}

struct Pairs(Vec<(String, String)>);

impl Pairs {
    fn read(fragment: &str) -> Result<Self> {
        let decode = |part: &str| match percent_encoding::percent_decode_str(part).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(Error::input(format!("{} is not UTF-8", text::quoted(part)))),
        };
        let is_tracker =
            |pair: &str| pair.split('=').next().is_some_and(|key| key.starts_with("utm_") || TRACKERS.contains(&key));
        let mut pairs: Vec<(String, String)> = Vec::new();
        for pair in fragment.split(['&', '?']).filter(|pair| !pair.is_empty() && !is_tracker(pair)) {
            let Some((key, value)) = pair.split_once('=') else {
                refuse!("{} is not NAME=VALUE, such as seed=1", text::quoted(&decode(pair)?))
            };
            let (key, value) = (decode(key)?, decode(value)?);
            if pairs.iter().any(|(earlier, _)| text::same_name(&key, earlier)) {
                refuse!("{} is given twice", text::quoted(&key));
            }
            pairs.push((key, value));
        }
        Ok(Self(pairs))
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let position = self.0.iter().position(|(key, _)| text::same_name(key, name))?;
        Some(self.0.remove(position).1)
    }

    /// The world that the flags of the same names would make.
    fn new_world(mut self, registry: &Registry) -> Result<Destination> {
        let [source, size, edges, seed, until] = ["source", "size", "edges", "seed", "until"].map(|key| self.take(key));
        let mut scenario =
            source.map_or_else(|| Scenario::of(registry.default_model()), |it| registry.scenario(&it))?;
        for (name, given) in &self.0 {
            scenario.assign(&scenario.parameters.read(
                name,
                given,
                &LoadContext { is_record: true, ..LoadContext::default() },
            )?);
        }
        if let Some(size) = size {
            scenario = scenario.with_size(size.parse()?);
        }
        scenario.bounds.edges = edges.map_or(Ok(scenario.bounds.edges), |edges| edges.parse())?;
        scenario.seed = seed.map(|seed| parse_seed(&seed)).transpose()?.or(scenario.seed);
        check_names_no_file(&scenario)?;
        let until = until.map(|until| whole_number("until", &until)).transpose()?;
        if let Some(until) = until {
            let first = scenario.first_tick();
            if !(first..=LAST_TICK).contains(&until) {
                refuse!("until must be from {} to {}", text::grouped(first), text::grouped(LAST_TICK));
            }
        }
        scenario.check().map(|()| Destination::New { scenario: Box::new(scenario), until })
    }
}

fn unpack(packed: &str, registry: &Registry) -> Result<Recorded> {
    let damaged = || Error::input("it is damaged or cut short. Ask for it again, and copy all of it");
    // A browser turns the breaks in a link into spaces, and escapes a bracket or a quote after it.
    let packed: String = packed
        .trim_end_matches(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it))
        .split_whitespace()
        .collect();
    let packed = BASE64_URL_SAFE_NO_PAD.decode(packed).map_err(|_| damaged())?;
    let json = match zipped::unpack(&packed, LONGEST_PROVENANCE) {
        Err(Fault::TooLong) => refuse!("unpacked, it takes more than {}", text::bytes(LONGEST_PROVENANCE as u64)),
        unpacked => unpacked.map_err(|_| damaged())?,
    };
    let recorded = Provenance::from_json(&json)?.recorded_within(registry, LIMITS)?;
    let Some(timeline) = &recorded.history.timeline else { refuse!("it has no timeline of its world's edits") };
    [&recorded.scenario, &recorded.history.start, &timeline.origin].into_iter().try_for_each(check_names_no_file)?;
    Ok(recorded)
}

fn check_names_no_file(scenario: &Scenario) -> Result<()> {
    let of_events = scenario.events.iter().flat_map(|event| event.assignments()).map(|it| (it.slot, &it.value));
    for (slot, value) in scenario.parameters.slots().chain(of_events) {
        if let Value::File(Attachment { name, raster: None, .. }) = value {
            refuse!("{slot} is {}, and no file can be named here", text::quoted(name));
        }
    }
    Ok(())
}
