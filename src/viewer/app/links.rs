//! Following links, with a question first where one is costly.

use super::{App, Sought};
use crate::exec::Processor;
use crate::experiment::Source;
use crate::text;
use crate::viewer::action::Action;
use crate::viewer::panels::{Dialog, Offer};

/// A link asks first if its world takes more memory than this,
const MOST_BYTES: u64 = 256 << 20;
/// or if more sites than this have to be stepped or painted: some seconds on a laptop's GPU.
const MOST_WORK: u64 = 1 << 30;
/// A tick counts as at least this many sites, since none is quicker than that.
const LEAST_SITES: u64 = 1 << 13;

/// The instructions that a site counts as, against which a model file's own are weighed.
const USUAL_COST: u64 = 800;
/// A model file's code runs this often before a user can leave its world, even at tick 0.
const FIRST_PASSES: u64 = 10;
/// How often its tables may have to be worked out.
const MOST_TABLES: u64 = 10;

/// How often its text may have been changed. Each is compiled, and those past this many are not weighed.
const MOST_REWRITES: usize = 20;

/// What a tick on the plane may come to cost, in sites of a bounded world. Cells may spread by a site a tick each way
/// from a square of about this many bytes, and 64 of the plane's sites take about as long as one of those.
fn sites_on_plane(first_bytes: u64, ticks: u64) -> u64 {
    (2 * first_bytes.isqrt() + 2 * ticks).saturating_pow(2) / 64
}

/// A sentence on what it takes to open a source, and whether that is much.
fn cost(source: &Source) -> (String, bool) {
    let timeline = source.history().timeline;
    let (origin, edits) = match &timeline {
        Some(timeline) => (timeline.origin.clone(), timeline.entries().len() as u64),
        None => (source.scenario.clone(), 0),
    };
    let (scenario, ticks) = (&origin, source.tick().saturating_sub(origin.first_tick()));
    // A model file counts as the costliest of the texts that it has had.
    let texts = Vec::from_iter(timeline.iter().flat_map(|timeline| timeline.texts().skip(1)));
    let rewritten = texts.iter().take(MOST_REWRITES).filter_map(|text| origin.rewritten(text).ok());
    let scenarios = Vec::from_iter(rewritten.map(|it| it.scenario).chain([origin.clone()]));
    let bytes = scenarios.iter().map(|it| it.bytes(&Processor::Cpu(None), None).unwrap_or(u64::MAX)).fold(0, u64::max);
    let sites = if scenario.is_endless() { sites_on_plane(bytes, ticks) } else { scenario.size().area() };
    let happenings = scenario.events.iter().map(|event| event.times_before(source.tick()));
    let changes = happenings.fold(edits, u64::saturating_add);
    let passes = changes.saturating_add(ticks);
    let mut words = format!(
        "It is a {}, which {} {} of memory, and has to be run up to tick {}.",
        scenario.world_in_words(),
        if scenario.is_endless() { "may grow from" } else { "takes" },
        text::bytes(bytes),
        text::grouped(source.tick())
    );
    let work = |passes: u64| sites.max(LEAST_SITES).saturating_mul(passes);
    let mut is_costly = bytes > MOST_BYTES || work(passes) > MOST_WORK;
    let codes = || scenarios.iter().filter_map(|it| it.about().code);
    if let Some(code) = codes().max_by_key(|code| code.cost()) {
        let is_heavy = work(passes.saturating_add(FIRST_PASSES)).saturating_mul(code.cost() / USUAL_COST) > MOST_WORK;
        if is_heavy {
            words += &format!(
                " Its rules may take up to {} operations for each site and tick.",
                text::rate(code.cost() as f64)
            );
        }
        let is_slow = codes().any(|code| code.is_slow_to_compile()) || texts.len() > MOST_REWRITES;
        if is_slow {
            words += " A GPU may take a minute to prepare its rules.";
        }
        is_costly |= is_heavy || is_slow || codes().any(|code| code.has_tables()) && changes > MOST_TABLES;
    }
    (words, is_costly)
}

impl App {
    /// Opens a source that the user has asked for, perhaps without knowing what is in it.
    pub fn follow(&mut self, source: Source) {
        let link = source.link();
        match source.is_link.then(|| cost(&source)) {
            Some((words, true)) => {
                let (question, accept) = ("Open this link's world?", Some(Action::Accept(Box::new(source))));
                self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Offer(_)));
                self.dialogs.push(Dialog::Offer(Box::new(Offer { question, words, verb: "Open it", accept })));
            }
            _ => self.accept(source),
        }
        link.into_iter().for_each(|link| self.seek_in_my_worlds(Sought::Link(link)));
    }

    pub(super) fn accept(&mut self, source: Source) {
        if source.is_link {
            (self.dialogs, self.is_playing) = (Vec::new(), false);
        }
        self.open(source, false);
    }

    /// Stays until it has been read, whatever else opens meanwhile.
    #[cfg(page)]
    pub fn show_error(&mut self, error: &crate::Error) {
        self.dismiss_errors(crate::viewer::messages::Topic::Opening);
        self.greet_if_idle();
        self.dialogs.push(Dialog::Trouble(error.to_string()));
    }

    /// Shows the welcome if the first world failed to open or was declined.
    pub(super) fn greet_if_idle(&mut self) {
        if self.shown().is_some() || self.is_welcoming() {
            return;
        }
        let config = &self.worker.config;
        if let Ok(welcome) = config.registry.welcome().map(|scenario| config.suited(scenario)) {
            self.dialogs = vec![Dialog::Welcome];
            self.open(welcome.into(), false);
        }
    }

    /// What is in front, and any notices, for those who cannot see them.
    #[cfg(page)]
    pub fn announcements(&self) -> Vec<String> {
        let of_dialog = self.dialogs.last().and_then(Dialog::words);
        let notices = self.notices.iter().map(|(notice, _)| notice.text.clone());
        of_dialog.into_iter().chain(notices).chain(self.worker.config.why_on_cpu.map(str::to_owned)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;

    /// A loop with no known end counts as the longest that is allowed.
    #[test]
    fn a_link_to_a_small_world_of_the_library_asks_nothing() {
        let registry = Registry::built_in();
        for model in registry.library_models() {
            let link = format!("#source={}&size=64&seed=1&until=1000", model.name);
            let (words, is_costly) = cost(&Source::from_link(&registry, &link).unwrap());
            assert!(!is_costly, "{words}");
        }
    }
}
