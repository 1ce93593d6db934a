//! The text of each shader: constants, files from `shaders/`, and kernels.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::strips::Strip;
use super::writer::{self, put_each};
use crate::model::FaultCode;
use crate::model::Stream;
use crate::model::file::compile::Compiled;
use crate::model::file::engine::PASS_OF_GENES;
use crate::model::file::fate::{Fate, LOTS, MATING};
use crate::model::file::ir::{Operand, Operator, Query};
use crate::model::file::kernel::{Instruction, Kernel};
use crate::model::individuals::cell_event::CellEvent;
use crate::model::individuals::mix::Mix;
use crate::model::individuals::passes::{Passes, PoolLayout};
use crate::model::individuals::{HUE, MUTATE};
use crate::model::shader::{Declarations, MOMENT, TALLIES, wgsl};

/// The streams that the engine's own passes draw from, in a file with post. Their keys come first.
const OWN_STREAMS: [(&str, Stream); 4] = [("LOTS", LOTS), ("MATING", MATING), ("MUTATE", MUTATE), ("HUE", HUE)];

macro_rules! entries {
    ($($entry:ident $name:literal),*) => {
        /// The entry points of the shaders that only model files have.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Entry { $($entry),* }

        impl Entry {
            const ALL: &[Self] = &[$(Self::$entry),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$entry => $name),* }
            }
        }
    };
}
entries!(
    Start "start", Tick "tick_cells", Settle "settle", Census "census", Range "find_range", Paint "paint",
    Report "report", Kill "kill", PostHalo "post_halo", Stage "stage", Rank "rank", Bequeath "bequeath", Copy "copy",
    Raise "raise", RaiseFirst "raise_first"
);

macro_rules! files {
    ($($path:literal),*) => { [$(wgsl!($path)),*].concat() };
}

/// Gives `word_of_world`, for the buffer that a kernel reads.
fn reading(buffer: &str, words: u32) -> String {
    format!(
        "const READ_WORDS = {words}u;\n@group(0) @binding(0) var<storage, read> {buffer}: array<u32>;\n\
         fn word_of_world(index: u32) -> u32 {{ return {buffer}[index]; }}\n"
    )
}

/// Gives `write_word`.
fn writing(buffer: &str, words: u32) -> String {
    format!(
        "const WRITTEN_WORDS = {words}u;\n@group(0) @binding(1) var<storage, read_write> {buffer}: array<u32>;\n\
         fn write_word(index: u32, word: u32) {{ {buffer}[index] = word; }}\n"
    )
}

fn entry_point(entry: Entry, body: &str) -> String {
    format!(
        "@compute @workgroup_size(THREADS)\n\
         fn {}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {{\n{body}\n}}\n",
        entry.name()
    )
}

/// For a pass of a tick or of the start, whose faults stop later ticks.
fn stopping(can_fault: bool) -> String {
    if can_fault { files!("file/faults", "file/stopped") } else { files!("file/no_faults") }
}

/// For any other.
fn noting(can_fault: bool) -> String {
    if can_fault { files!("file/faults") + "fn stop() {}\n" } else { files!("file/no_faults") }
}

impl Compiled {
    /// The streams whose keys the host works out. A shader does that itself for any other.
    pub fn streams(&self) -> Vec<Stream> {
        let stream = |instruction: &Instruction| match instruction {
            Instruction::Let(_, value) if matches!(value.operator, Operator::Draw(_)) => value.operands[0].literal(),
            _ => None,
        };
        let all = BTreeSet::from_iter(self.kernels().flat_map(|kernel| &kernel.code).filter_map(stream));
        let own = OWN_STREAMS.into_iter().map(|(_, stream)| stream).filter(|_| self.needs.has_post);
        own.chain(all.into_iter().filter_map(|stream| stream.try_into().ok().map(Stream)).rev())
            .take(2 * MOMENT)
            .collect()
    }

    /// The words that each site has in `sites` and `next`.
    pub(super) fn site_words(&self) -> u32 {
        self.words() as u32 + u32::from(self.needs.has_individuals)
    }

    /// The same for `halfway`, where each send has a route, a cell and a priority.
    pub(super) fn halfway_words(&self) -> u32 {
        self.site_words() + if self.needs.has_post { self.needs.sends * (self.words() as u32 + 2) } else { 0 }
    }

    /// Whether any arrival but the first is asked for.
    pub(super) fn orders_arrivals(&self) -> bool {
        let mut queries = self.passes.iter().flat_map(|pass| pass.kernel.queries());
        queries.any(|(query, position)| query == Query::Arrival && position != Operand::ZERO)
    }

    pub(super) fn ticks_can_fault(&self) -> bool {
        let of_genes = self.genetics.iter().flat_map(|genetics| genetics.kernels());
        self.passes.iter().map(|pass| &pass.kernel).chain(of_genes).any(Kernel::can_fault) || self.has_long_loops()
    }

    /// `part` is a colour mode, or which of the census's passes it is, each of which has room for only so many sums.
    fn kernel_of(&self, entry: Entry, part: usize) -> Option<Cow<'_, Kernel>> {
        Some(Cow::Borrowed(match entry {
            Entry::Start => &self.start.as_ref()?.kernel,
            Entry::Tick => &self.passes[0].kernel,
            Entry::Settle => &self.passes.get(1)?.kernel,
            Entry::Range => &self.modes[part].field.as_ref()?.1.kernel,
            Entry::Paint => &self.modes[part].paint.kernel,
            Entry::Census => {
                let outputs = self.census.kernel.outputs.chunks(TALLIES).nth(part)?.to_vec();
                return Some(Cow::Owned(Kernel { outputs, ..self.census.kernel.clone() }.pruned()));
            }
            _ => return None,
        }))
    }

    pub(super) fn strip_rows(&self, entry: Entry, part: usize) -> u32 {
        self.kernel_of(entry, part).map_or(1, |kernel| Strip::of(&kernel).rows)
    }

    fn declarations(&self, entry: Option<Entry>) -> Declarations {
        let pass = match entry {
            Some(Entry::Settle) => 1,
            Some(Entry::Raise | Entry::RaiseFirst) => PASS_OF_GENES,
            _ => 0,
        };
        let mut all =
            Declarations::default().of_model(if self.needs.has_post { &OWN_STREAMS } else { &[] }, self.halo());
        all.constants.extend([("MOMENT", MOMENT as u32), ("PASS", pass), ("SITE_WORDS", self.site_words())]);
        if self.needs.has_post {
            all.constants.extend([
                ("REACH", self.needs.reach),
                ("SENDS", self.needs.sends),
                ("HALFWAY_WORDS", self.halfway_words()),
                ("IS_ORDERED", self.orders_arrivals().into()),
                ("CUT_SHORT", if self.has_long_loops() { FaultCode::CUT_SHORT.0 } else { 0 }),
            ]);
        }
        if !self.needs.has_individuals {
            all.constants.extend(["CELL_WORDS", "RECORD_WORDS"].map(|name| (name, self.words() as u32)));
            all.structs.extend([Mix::shared(), CellEvent::shared()].into_iter().filter(|_| entry == Some(Entry::Kill)));
            return all;
        }
        let fates = [
            ("EMPTY", Fate::Empty),
            ("STAYS", Fate::Stays),
            ("CHILD", Fate::Child),
            ("MOVED", Fate::Moved),
            ("MATED", Fate::Mated),
        ];
        all.constants.extend(fates.map(|(name, fate)| (name, fate as u32)));
        all.constants.extend([("FATE_BITS", Fate::BITS), ("MATES", self.needs.mates.into())]);
        all.constants.extend([
            ("FIRST_SPARED", self.recipe.known_words().len() as u32),
            ("DEATHS", 0),
            ("RELEASED", 1),
        ]);
        all.with_individuals(
            self.layout(),
            PoolLayout { staged_rows: 4 * self.halo(), slots_per_site: self.slots_per_site() },
        )
    }

    /// All of a shader that has no files of its own, and for any other what those need.
    pub fn generated(&self, name: &str, part: usize) -> String {
        let entry = Entry::ALL.iter().copied().find(|entry| entry.name() == name);
        let halfway = || files!("file/rows", "file/post") + &writing("halfway", self.halfway_words());
        let breeding = || {
            let common = files!("file/rows", "file/post", "file/inboxes", "file/fates", "individuals/pool");
            common + &stopping(self.ticks_can_fault())
        };
        let between_worlds = || reading("halfway", self.halfway_words()) + &writing("next", self.site_words());
        self.declarations(entry).wgsl()
            + &match entry {
                None if name == Passes::POLL => files!("file/rows", "file/store", "file/habit"),
                None if self.needs.has_individuals => files!("file/rows", "file/store"),
                None => String::new(),
                Some(Entry::Report) => files!("file/faults", "file/stopped", "file/report"),
                Some(Entry::Kill) => {
                    files!(
                        "common/transfer",
                        "file/rows",
                        "file/store",
                        "individuals/action",
                        "individuals/kill",
                        "file/kill"
                    )
                }
                Some(Entry::PostHalo) => halfway() + &files!("file/heads", "file/post_halo"),
                Some(Entry::Stage) => halfway() + &files!("file/pool", "file/stage"),
                Some(Entry::Rank) => {
                    halfway() + &files!("file/heads", "file/inboxes", "file/rank") + &stopping(self.has_long_loops())
                }
                Some(Entry::Bequeath) => breeding() + &between_worlds() + wgsl!("file/bequeath"),
                Some(Entry::Copy) => breeding() + &between_worlds() + &files!("file/pool", "file/copy"),
                Some(entry @ (Entry::Raise | Entry::RaiseFirst)) => self.raising(entry),
                Some(entry) => self.kernel_of(entry, part).map(|it| self.running(entry, &it)).unwrap_or_default(),
            }
    }

    fn raising(&self, entry: Entry) -> String {
        let mut source = files!(
            "file/arithmetic",
            "file/site",
            "file/rows",
            "file/inboxes",
            "file/fates",
            "file/pool",
            "individuals/pool",
            "individuals/mutate",
            "file/raise"
        );
        source += &stopping(self.ticks_can_fault());
        let world = if entry == Entry::Raise { "next" } else { "sites" };
        source += &writing(world, self.site_words());
        source += &format!("fn written_word(index: u32) -> u32 {{ return {world}[index]; }}\n");
        for (name, kernel) in
            ["founder_gene", "mutate"].into_iter().zip(self.genetics.iter().flat_map(|it| it.kernels()))
        {
            let ending = |outputs: &[String]| format!("new_gene = {};\n", outputs[0]);
            source += &writer::function(name, (kernel, &Strip::ONE_SITE), &self.streams(), ending);
        }
        source + &entry_point(entry, "raise_tile(group, thread);")
    }

    /// The buffers that a kernel reads and writes, and the files that visit its sites.
    fn surroundings(&self, entry: Entry, kernel: &Kernel) -> String {
        let (sites, halfway, needs) = (self.site_words(), self.halfway_words(), self.needs);
        let advancing = |can_fault| files!("file/advance") + &stopping(can_fault);
        let if_there = |is_there: bool, text: String| if is_there { text } else { String::new() };
        let fates = if_there(needs.has_individuals, files!("file/fates", "file/put_fate"));
        match entry {
            Entry::Start => {
                let buffers = reading("next", sites) + &writing("sites", sites);
                buffers
                    + &advancing(kernel.can_fault())
                    + &if_there(needs.has_individuals, files!("file/inboxes"))
                    + &fates
            }
            Entry::Tick => {
                let written = if self.passes.len() > 1 { writing("halfway", halfway) } else { writing("next", sites) };
                let post = if_there(needs.has_post, files!("file/post", "file/heads", "file/send"));
                reading("sites", sites) + &written + &advancing(self.ticks_can_fault()) + &post
            }
            Entry::Settle => {
                let post = if_there(needs.has_post, files!("file/post", "file/inboxes", "file/arrivals"));
                reading("halfway", halfway)
                    + &writing("next", sites)
                    + &advancing(self.ticks_can_fault())
                    + &post
                    + &fates
            }
            Entry::Paint => {
                let highlight = match needs.has_individuals {
                    true => files!("individuals/mix", "individuals/family", "file/highlight"),
                    false => "fn highlighted(place: vec2i, shade: u32) -> u32 { return shade; }\n".to_owned(),
                };
                reading("sites", sites)
                    + &files!("common/paint", "file/shade")
                    + &noting(kernel.can_fault())
                    + &highlight
            }
            _ => {
                // A loop would keep the sums out of registers, and lavapipe might cut it short.
                let (outputs, takes_greatest) = (kernel.outputs.len(), entry == Entry::Range);
                let calls = String::from_iter((0..outputs).map(|total| format!("hand_over({total}u);\n")));
                let totals = format!(
                    "const OUTPUTS = {outputs};\nconst TAKES_GREATEST = {takes_greatest};\n\
                     fn hand_over_all() {{\n{calls}}}\n"
                );
                reading("sites", sites) + &files!("common/tally", "file/gather") + &noting(kernel.can_fault()) + &totals
            }
        }
    }

    /// What a kernel does with its outputs.
    fn ending(&self, entry: Entry, outputs: &[String]) -> String {
        if ![Entry::Start, Entry::Tick, Entry::Settle].contains(&entry) {
            return put_each(outputs);
        }
        let (cell, rest) = outputs.split_at(self.words());
        if entry != Entry::Tick {
            return put_each(cell) + &String::from_iter(rest.iter().map(|fate| format!("put_fate(place, {fate});\n")));
        }
        let send = |(k, send): (usize, &[String])| {
            let words = send[2..].iter().zip(0..).map(|(word, at)| format!("halfway[message + {at}u] = {word};\n"));
            let (route, priority, words) = (&send[0], &send[1], String::from_iter(words));
            format!("if {route} != 0u {{\nlet message = open_message(place, {k}u, {priority});\n{words}}}\n")
                + &format!("post(place, {k}u, {route});\n")
        };
        let slot = if self.needs.has_individuals { "keep_slot(place);\n" } else { "" };
        put_each(cell) + slot + &String::from_iter(rest.chunks(2 + self.words()).enumerate().map(send))
    }

    /// For a pass that runs a kernel on each site.
    fn running(&self, entry: Entry, kernel: &Kernel) -> String {
        let mut source =
            files!("file/arithmetic", "file/site", "file/rows", "file/read") + &self.surroundings(entry, kernel);
        if kernel.asks(Query::Gene) {
            source += wgsl!("file/gene");
        }
        let strip = if entry == Entry::Paint { Strip::ONE_SITE } else { Strip::of(kernel) };
        if entry != Entry::Paint {
            let opening = if entry == Entry::Tick && self.needs.has_post { "open_post(strip);\n" } else { "" };
            let body = format!("let strip = thread_in_pass(group, thread);\n{opening}visit_strip(strip, thread);");
            source += &(entry_point(entry, &body) + &strip.wgsl(kernel.has_loops()));
        }
        source + &writer::function("rule", (kernel, &strip), &self.streams(), |outputs| self.ending(entry, outputs))
    }
}
