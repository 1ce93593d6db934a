//! The computer's go: a beam search over its own moves, each judged by the generations that would follow.

use std::collections::HashSet;

use super::{Board, Game, Mode, Move, Player};
use crate::machine::tasks;
use crate::world::{Key, Site, Stream};

const TIE_BREAK: Stream = Stream(10);
/// Lines of play kept from one move to the next.
const BEAM: usize = 4;
const MOST_MOVES: usize = 8;
/// Generations looked at beyond the go.
const HORIZON: usize = 3;
/// A cell now is worth this much. Scores are integers, so that the computer plays alike everywhere.
const CELL: i64 = 16;
const WON: i64 = 1 << 20;

/// How well the computer plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// The computer considers few of its moves.
    Easy,
    /// The computer overlooks some moves.
    Normal,
    /// The computer weighs every move.
    Hard,
}

impl Level {
    pub(crate) const ALL: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];
    const NAMES: [&str; 3] = ["easy", "normal", "hard"];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The computer considers one site in this many. A board with few cells leaves few to choose from.
    const fn oversight(self, mode: Mode) -> u32 {
        [[40, 5, 1], [6, 2, 1]][mode as usize][self as usize]
    }
}

impl std::str::FromStr for Level {
    type Err = crate::Error;

    fn from_str(given: &str) -> crate::Result<Self> {
        Ok(Self::ALL[crate::text::choose("level", given, &Self::NAMES)?])
    }
}

#[derive(Clone)]
struct Line {
    game: Game,
    moves: Vec<Move>,
}

impl Line {
    fn then(&self, step: Move) -> Option<Self> {
        let mut game = self.game.clone();
        game.play(step).ok()?;
        Some(Self { game, moves: [&self.moves[..], &[step]].concat() })
    }
}

impl Game {
    /// The moves with which the computer would finish the present go. Empty once the game is over.
    pub fn computer_go(&self) -> Vec<Move> {
        self.computer_go_at(Level::Hard)
    }

    /// As [`Self::computer_go`], which plays at the hardest level.
    pub fn computer_go_at(&self, level: Level) -> Vec<Move> {
        let start = Line { game: self.clone(), moves: Vec::new() };
        let generated = start.then(Move::Generate);
        // The computer may generate before its moves, after them, or not at all.
        let openings = [
            generated.clone().map(|line| (line, false)),
            generated.map(|_| (start.clone(), true)),
            Some((start, false)),
        ];
        let lines = openings.into_iter().flatten().map(|(line, generates_last)| best_line(line, generates_last, level));
        let Some((_, mut line)) = lines.max_by_key(|(score, _)| *score) else { return Vec::new() };
        line.moves.extend(line.game.outcome().is_none().then_some(Move::EndGo));
        line.moves
    }

    /// Moves that can matter, each with its cost and the board that it leaves.
    fn options(&self, is_noticed: impl Fn(Site) -> bool) -> impl Iterator<Item = (Move, u32, Board)> {
        let player = self.player();
        self.sites().filter(move |site| self.board().is_near_life(*site) && is_noticed(*site)).flat_map(move |site| {
            let moves = match self.board().owner(site) {
                None => [(!self.only_kills(player)).then_some((Move::Place(site), Some(player))), None],
                Some(owner) => {
                    [Some((Move::Kill(site), None)), (owner != player).then_some((Move::Replace(site), Some(player)))]
                }
            };
            moves.into_iter().flatten().filter_map(move |(step, owner)| {
                let (cost, mut board) = (self.cost(step).ok()?, self.board().clone());
                board.set(site, owner);
                Some((step, cost, board))
            })
        })
    }

    /// How good `board` is for the player whose go it is, and whether it ends the game.
    fn worth(&self, board: &Board, after_last_round: bool) -> (i64, bool) {
        let (player, settings) = (self.player(), self.settings());
        let [own, theirs] = [player, player.other()].map(|side| i64::from(board.count(side)));
        let lead = match settings.mode {
            Mode::OneVsOne => CELL * (own - theirs),
            // The Survivor's last few cells matter far more than its fortieth.
            Mode::SurvivorVsEntropy => (own - theirs).signum() * (CELL * CELL * 16 * (own + theirs)).isqrt(),
        };
        match settings.judge(board, after_last_round) {
            Some(outcome) => {
                (lead + outcome.winner.map_or(0, |winner| if winner == player { WON } else { -WON }), true)
            }
            None => (lead, false),
        }
    }

    /// The score of ending the go on `board`, with `saved` actions in hand.
    fn score(&self, mut board: Board, generates: bool, saved: u32) -> i64 {
        if generates && !self.worth(&board, false).1 {
            board = board.next();
        }
        let goes_left = (2 * self.settings().rounds - self.goes - 1) as usize;
        let (now, has_ended) = self.worth(&board, goes_left == 0);
        if has_ended {
            return 8 * now;
        }
        let mut futures = Vec::with_capacity(HORIZON);
        for _ in 0..HORIZON.min(goes_left) {
            board = board.next();
            // Either side can still act before an ending further off, so that counts only as a strong hint.
            futures.push(self.worth(&board, false).0.clamp(-WON / 256, WON / 256));
        }
        // The opponent generates only if that suits them.
        let reply = futures.first().map_or(now, |next| now.min(*next));
        2 * reply + futures.iter().sum::<i64>() + if goes_left > 1 { 2 * CELL * i64::from(saved) } else { 0 }
    }
}

fn best_line(start: Line, generates_last: bool, level: Level) -> (i64, Line) {
    let (player, key): (Player, _) =
        (start.game.player(), Key::new(start.game.seed, start.game.goes.into(), TIE_BREAK));
    let mut best =
        (start.game.score(start.game.board().clone(), generates_last, start.game.actions(player)), start.clone());
    let mut beam = vec![start];
    for _ in 0..MOST_MOVES {
        let (mut seen, mut candidates) = (HashSet::new(), Vec::new());
        for line in &beam {
            let noticed =
                line.game.options(|site| key.draw(site, 1)[0] % level.oversight(line.game.settings().mode) == 0);
            for (step, cost, board) in noticed.filter(|(.., board)| seen.insert(board.clone())) {
                tasks::yield_now();
                let score = line.game.score(board, generates_last, line.game.actions(player) - cost);
                candidates.push((score, key.draw(Site::new(candidates.len() as u32, 0), 0)[0], step, line));
            }
        }
        candidates.sort_by_key(|(score, lot, ..)| std::cmp::Reverse((*score, *lot)));
        let kept: Vec<(i64, Line)> = candidates
            .iter()
            .take(BEAM)
            .filter_map(|(score, _, step, line)| Some((*score, line.then(*step)?)))
            .collect();
        if let Some(first) = kept.first().filter(|(score, _)| *score > best.0) {
            best = first.clone();
        }
        beam = kept.into_iter().map(|(_, line)| line).collect();
    }
    let generated = best.1.then(Move::Generate).filter(|_| generates_last);
    (best.0, generated.unwrap_or(best.1))
}
