//! The probes that kill and release cells. `shaders/individuals/action.wgsl` and `release.wgsl` read the same question.

use super::labels::{Labels, hue_of_number};
use super::mix::Mix;
use super::record::RecordLayout;
use crate::model::shader::shared_struct;
use crate::model::{Answer, Call, Probe, Scenario};
use crate::world::{Chance, Key, Rect, Site};

/// Each is asked with a [`CellEvent`], a record to put on each site that it strikes, and [`Ranks`].
pub const KILLING: &str = "kill";
pub const RELEASING: &str = "release";

shared_struct! {
    pub struct CellEvent {
        /// If it has any genomes, the event is part of the start. It then strikes each individual that it gives the
        /// genome at `position`.
        pub mix: Mix,
        pub key: [u32; 2],
        pub chance: [u32; 2],
        /// The event's, among the scenario's.
        pub position: u32,
        /// 0 for any ground that can hold a cell.
        pub zone: u32,
        /// A bit for each word of a converted cell that stays as it is.
        pub kept_words: [u32; 2],
        /// 1 if it strikes only living cells.
        pub converts: u32,
        /// 1 if their genes stay as they are.
        pub keeps_genes: u32,
        /// 1 if each site's founder is the record's plus the site's rank.
        pub ranks_founders: u32,
        unused: u32,
    }
}

impl CellEvent {
    /// Whether a site's draw is below the chance. That does not depend on what is there.
    fn draws(&self, site: Site) -> bool {
        Chance::from_words(self.chance).happens(Key(self.key).draw(site, self.position)[0])
    }

    /// Whether it strikes a site of its rectangle and its zone.
    pub fn strikes(&self, site: Site, holds_an_individual: impl FnOnce() -> bool) -> bool {
        if self.mix.count == 0 {
            return self.draws(site) && (self.converts == 0 || holds_an_individual());
        }
        holds_an_individual() && self.mix.genome_of(Key(self.key).draw(site, 0)[1]) == Some(self.position as usize)
    }

    pub fn keep_word(&mut self, word: usize) {
        self.kept_words[word / 32] |= 1 << (word % 32);
    }

    pub fn keeps_word(&self, word: usize) -> bool {
        self.kept_words[word / 32] >> (word % 32) & 1 == 1
    }

    pub fn call(&self, name: &'static str, scenario: &Scenario, rect: Rect, record: Vec<u8>) -> Call {
        Question { event: *self, record, ranks: Ranks(vec![[0; 2]]) }.call(name, scenario, rect)
    }
}

/// Numbers the sites of a rectangle whose draws are below an event's chance, in row order. So a rare release takes only
/// a few founders' numbers, and a thread still finds its own at once.
///
/// For every 32 sites it has a bit for each that is drawn, and how many were drawn before them.
pub struct Ranks(Vec<[u32; 2]>);

impl Ranks {
    /// `rect` must have a site.
    pub fn of(event: &CellEvent, rect: Rect) -> Self {
        let mut entries = vec![[0u32; 2]; rect.area().div_ceil(32) as usize];
        for (index, _) in rect.sites().enumerate().filter(|(_, site)| event.draws(*site)) {
            entries[index / 32][0] |= 1 << (index % 32);
        }
        let mut drawn = 0;
        for [bits, before] in &mut entries {
            *before = drawn;
            drawn += bits.count_ones();
        }
        Self(entries)
    }

    pub fn count(&self) -> u32 {
        self.0.last().map_or(0, |[bits, before]| before + bits.count_ones())
    }

    fn of_site(&self, site: Site, rect: Rect) -> u32 {
        let index = (site.y - rect.y) * rect.width + (site.x - rect.x);
        let [bits, before] = self.0[index as usize / 32];
        before + (bits & ((1 << (index % 32)) - 1)).count_ones()
    }
}

pub struct Question {
    pub event: CellEvent,
    pub record: Vec<u8>,
    pub ranks: Ranks,
}

impl Question {
    pub fn read(call: &Call) -> Self {
        let (event, rest) = call.question.split_at(size_of::<CellEvent>());
        let (record, ranks) = rest.split_at(call.record.len());
        Self {
            event: bytemuck::pod_read_unaligned(event),
            record: record.to_vec(),
            ranks: Ranks(bytemuck::pod_collect_to_vec(ranks)),
        }
    }

    pub fn call(self, name: &'static str, scenario: &Scenario, rect: Rect) -> Call {
        let (Self { event, mut record, ranks }, about) = (self, scenario.about());
        let probe = Probe { name, answer: Answer::Counts(about.events) };
        let call = probe.asking(rect, &[bytemuck::bytes_of(&event), &record, bytemuck::cast_slice(&ranks.0)].concat());
        // A GPU makes room to count founders by this record, so it must have the highest.
        if let Some(layout) = about.heredity.map(|it| it.layout()).filter(|_| event.ranks_founders == 1) {
            let last = layout.labels_as_given(&record).founder + ranks.count().saturating_sub(1);
            layout.put_labels(&mut record, Labels::of_founder(last, 0));
        }
        Call { record, ..call }
    }

    /// Those of the cell that is released on a site of `rect`.
    pub fn labels_at(&self, site: Site, rect: Rect, layout: RecordLayout) -> Labels {
        let given = layout.labels_as_given(&self.record);
        if self.event.ranks_founders == 0 {
            return given;
        }
        let founder = given.founder + self.ranks.of_site(site, rect);
        Labels::of_founder(founder, hue_of_number(founder))
    }
}
