//! A run of ticks as one long row of workgroups, which a submission may leave at any point.

use crate::model::Counting;
use crate::model::shader::{MOMENT, STREAMS, Tick};
use crate::world::{Key, Stream};

/// How many [`Tick`]s one submission can have.
pub const TICK_SLOTS: usize = 256;
/// Two timestamps for each must fit one set of queries.
pub const MOST_PIECES: usize = 2048;
/// What every device allows along each side of a dispatch.
const LONGEST_SIDE: u64 = 65_535;

/// A rectangle of one step's workgroups, in one tick.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub segment: usize,
    pub phase: usize,
    pub step: usize,
    /// Its position in [`Submission::uniforms`], which says where the rectangle begins.
    pub slot: u32,
    pub groups: [u32; 2],
    pub ends_segment: bool,
}

/// The work of one submission.
#[derive(Default)]
pub struct Submission {
    pub pieces: Vec<Piece>,
    pub uniforms: Vec<Tick>,
    pub groups: u64,
}

/// Rounds of the same steps, each of which advances a world by the same number of ticks.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub seed: u64,
    pub first_tick: u64,
    pub ticks_each: u64,
    pub count: u64,
    pub counting: Counting,
    /// Phases take turns.
    pub first_phase: usize,
}

impl Rounds {
    pub const fn once(seed: u64, tick: u64, phase: usize) -> Self {
        Self { seed, first_tick: tick, ticks_each: 1, count: 1, counting: Counting::LastTick, first_phase: phase }
    }

    /// Takes `count` off the front, where so many phases take turns.
    pub fn pass(&mut self, count: u64, phases: usize) {
        self.first_tick += count * self.ticks_each;
        self.first_phase = ((self.first_phase as u64 + count) % phases as u64) as usize;
        self.count -= count;
    }
}

/// A part of a schedule, such as the ticks up to a census, or that census.
pub struct Segment<'a> {
    /// The workgroups of each step, in each phase.
    pub shapes: &'a [Vec<[u32; 2]>],
    pub rounds: Rounds,
}

pub struct Schedule<'a> {
    streams: &'a [Stream],
    segments: Vec<Segment<'a>>,
    /// The next workgroup to run is given by these three: its segment, its step in the round, and its position in that
    /// step in row order.
    segment: usize,
    step: usize,
    group: u64,
}

impl<'a> Schedule<'a> {
    /// Every segment has a round at least, and every phase a step.
    pub fn new(streams: &'a [Stream], segments: Vec<Segment<'a>>) -> Self {
        Self { streams, segments, segment: 0, step: 0, group: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.segment == self.segments.len()
    }

    /// Takes up to `most_groups` workgroups off the front.
    pub fn cut(&mut self, most_groups: u64) -> Submission {
        let mut submission = Submission::default();
        let mut last_start = None;
        while !self.is_done()
            && submission.groups < most_groups
            && submission.uniforms.len() < TICK_SLOTS
            && submission.pieces.len() < MOST_PIECES
        {
            let Segment { shapes, rounds } = self.segments[self.segment];
            let (segment, phase, step) = (self.segment, rounds.first_phase, self.step);
            let [across, down] = shapes[phase][step].map(u64::from);
            let first_group = [self.group % across, self.group / across];
            let room = most_groups - submission.groups;
            let groups = if first_group[0] == 0 && across <= room.min(LONGEST_SIDE) {
                [across, (down - first_group[1]).min(room / across).min(LONGEST_SIDE)]
            } else {
                [(across - first_group[0]).min(room).min(LONGEST_SIDE), 1]
            };
            let start = Some((rounds.first_tick, rounds.count, rounds.ticks_each, self.group));
            if std::mem::replace(&mut last_start, start) != start {
                submission.uniforms.push(self.uniform(rounds, first_group.map(|side| side as u32)));
            }
            submission.groups += groups[0] * groups[1];
            self.group = (self.group + groups[0] * groups[1]) % (across * down);
            if self.group == 0 {
                self.end_step();
            }
            let (slot, groups) = (submission.uniforms.len() as u32 - 1, groups.map(|side| side as u32));
            submission.pieces.push(Piece { segment, phase, step, slot, groups, ends_segment: self.segment != segment });
        }
        submission
    }

    fn end_step(&mut self) {
        let Segment { shapes, rounds } = &mut self.segments[self.segment];
        self.step = (self.step + 1) % shapes[rounds.first_phase].len();
        if self.step == 0 {
            rounds.pass(1, shapes.len());
            self.segment += usize::from(rounds.count == 0);
        }
    }

    fn uniform(&self, rounds: Rounds, first_group: [u32; 2]) -> Tick {
        let tick = rounds.first_tick;
        let mut keys = [[0; 2]; STREAMS];
        keys[2 * MOMENT..].copy_from_slice(&[rounds.seed, tick].map(|it| [it as u32, (it >> 32) as u32]));
        keys.iter_mut().zip(self.streams).for_each(|(key, stream)| *key = Key::new(rounds.seed, tick, *stream).0);
        let counts_events = match rounds.counting {
            Counting::LastTick => (rounds.count == 1).into(),
            Counting::AllTicks => rounds.ticks_each as u32,
        };
        Tick { keys: bytemuck::cast(keys), counts_events, number: tick as u32, first_group }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tick, the step and the place of each workgroup in a rectangle.
    fn spelt_out(tick: u32, step: usize, [x, y]: [u32; 2], [across, down]: [u32; 2]) -> Vec<(u32, usize, u32, u32)> {
        (0..across * down).map(|group| (tick, step, x + group % across, y + group / across)).collect()
    }

    #[test]
    fn every_workgroup_runs_once_and_in_order_however_the_work_is_cut() {
        let phases = [vec![[7, 5], [1, 1], [70_000, 2]], vec![[1, 70_000], [3, 3]]];
        let whole = |tick: u32| {
            let steps = phases[tick as usize % 2].iter().enumerate();
            steps.flat_map(move |(step, groups)| spelt_out(tick, step, [0, 0], *groups))
        };
        let expected: Vec<_> = (5..8).flat_map(whole).collect();
        for most_groups in [6, 16, 1000, 100_000, u64::MAX] {
            let first = Rounds { count: 2, ..Rounds::once(1, 5, 1) };
            let segments = [first, Rounds::once(1, 7, 1)].map(|rounds| Segment { shapes: &phases, rounds });
            let (mut schedule, mut ends) = (Schedule::new(&[], segments.into()), Vec::new());
            let mut ran = Vec::new();
            while !schedule.is_done() {
                let (submission, before) = (schedule.cut(most_groups), ran.len());
                for piece in &submission.pieces {
                    let uniform = submission.uniforms[piece.slot as usize];
                    assert!(piece.groups.iter().all(|side| *side <= 65_535));
                    assert_eq!(uniform.counts_events == 1, uniform.number != 5);
                    ran.extend(spelt_out(uniform.number, piece.step, uniform.first_group, piece.groups));
                    ends.extend(piece.ends_segment.then_some((piece.segment, ran.len())));
                }
                assert!(submission.groups == (ran.len() - before) as u64 && submission.groups <= most_groups);
            }
            assert!(ran == expected, "{most_groups} at a time");
            assert_eq!(ends, [(0, (5..7).flat_map(whole).count()), (1, expected.len())]);
        }
    }

    #[test]
    fn quick_ticks_share_a_submission_as_far_as_its_buffers_reach() {
        let rounds = Rounds { ticks_each: 4, count: 1000, ..Rounds::once(1, 0, 0) };
        let cut =
            |steps: usize| Schedule::new(&[], vec![Segment { shapes: &[vec![[2, 2]; steps]], rounds }]).cut(u64::MAX);
        assert_eq!((cut(3).uniforms.len(), cut(3).pieces.len()), (TICK_SLOTS, 3 * (TICK_SLOTS - 1) + 1));
        assert_eq!(cut(50).pieces.len(), MOST_PIECES);
    }
}
