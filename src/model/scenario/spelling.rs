//! Writing a scenario as a file that means the same whatever becomes of the defaults and of the files that it names.

use std::collections::BTreeMap;

use crate::model::{Assignment, Attachment, Event, Scenario, Slot, Value};

/// The files that go at the end, by name.
struct Attached<'a> {
    spellings: BTreeMap<String, &'a str>,
    longest: usize,
}

impl<'a> Attached<'a> {
    /// `NAME = VALUE`. Any file that it names is kept for later.
    fn line(&mut self, slot: Slot, value: &'a Value) -> String {
        let is_bare = slot.zone.is_none() && slot.parameter.name.is_ascii();
        let key = if is_bare { slot.to_string() } else { format!("\"{slot}\"") };
        let text = match value {
            Value::File(Attachment { name, raster: Some(raster), .. }) if raster.spelling.len() <= self.longest => {
                // A fork may have read one file twice, with a change between.
                let is_taken = self.spellings.get(&**name).is_some_and(|known| *known != raster.spelling);
                let name = if is_taken { format!("{name} {}", raster.fingerprint) } else { name.to_string() };
                self.spellings.insert(name.clone(), &raster.spelling);
                name
            }
            Value::Text(text) | Value::File(Attachment { name: text, .. }) => text.to_string(),
            number => return format!("{key} = {number}"),
        };
        format!("{key} = {}", toml::Value::from(text))
    }

    fn section(&self) -> Option<String> {
        let spellings = toml::to_string(&self.spellings).ok().filter(|_| !self.spellings.is_empty())?;
        Some(format!("\n[attached]\n{}", spellings.trim_end()))
    }

    fn event(&mut self, event: &'a Event) -> Vec<String> {
        let mut lines = vec![format!("\n[[events]]\nat = {}", event.at)];
        lines.extend(event.every.map(|every| format!("every = {every}")));
        lines.extend(event.until.map(|until| format!("until = {until}")));
        lines.extend(event.name.as_deref().map(|name| format!("name = {}", toml::Value::from(name))));
        let mut spelt = |all: &'a [Assignment]| Vec::from_iter(all.iter().map(|it| self.line(it.slot, &it.value)));
        lines.extend(spelt(&event.action));
        lines.extend((!event.set.is_empty()).then(|| format!("set = {{ {} }}", spelt(&event.set).join(", "))));
        lines
    }
}

impl Scenario {
    /// A scenario file that spells out every parameter and carries any map or model file, so that it means the
    /// same whatever becomes of the defaults and the files.
    pub fn to_toml(&self) -> String {
        self.toml_with(|_| true, usize::MAX)
    }

    /// As [`Self::to_toml`], but only with the wanted parameters, and only with files of up to `longest` bytes.
    pub(crate) fn toml_with(&self, is_wanted: impl Fn(&str) -> bool, longest: usize) -> String {
        let mut lines = vec![format!("model = {}", toml::Value::from(self.model()))];
        lines.extend(self.given_size().map(|size| format!("size = \"{size}\"")));
        lines.push(format!("edges = \"{}\"", self.edges()));
        lines.extend(self.seed.map(seed_line));
        if !self.species().is_empty() && is_wanted("species") {
            lines.push(format!("species = {}", toml::Value::from(self.species().to_vec())));
        }
        let code = self.about().code.map(|code| code.text()).filter(|text| text.len() <= longest);
        lines.extend(code.map(|text| format!("code = {}", toml::Value::from(text))));
        lines.push("\n[parameters]".to_owned());
        let mut attached = Attached { spellings: BTreeMap::new(), longest };
        let wanted = self.parameters.slots().filter(|(slot, _)| is_wanted(slot.parameter.name));
        lines.extend(wanted.map(|(slot, value)| attached.line(slot, value)));
        lines.extend(self.events.iter().flat_map(|event| attached.event(event)));
        lines.extend(attached.section());
        lines.join("\n") + "\n"
    }
}

fn seed_line(seed: u64) -> String {
    // TOML's integers are signed.
    if seed >> 63 == 0 { format!("seed = {seed}") } else { format!("seed = \"{seed}\"") }
}

/// A scenario file that has only a seed, some values and some events, to be laid over another scenario.
pub fn partial_toml(seed: Option<u64>, values: &[(Slot, Value)], events: &[Event]) -> String {
    let mut attached = Attached { spellings: BTreeMap::new(), longest: usize::MAX };
    let mut lines = Vec::from_iter(seed.map(seed_line));
    lines.push("[parameters]".to_owned());
    lines.extend(values.iter().map(|(slot, value)| attached.line(*slot, value)));
    lines.extend(events.iter().flat_map(|event| attached.event(event)));
    lines.extend(attached.section());
    lines.join("\n")
}
