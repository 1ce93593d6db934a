//! Turns, costs and endings.

use super::{Board, Mode, Player, Settings};
use crate::Result;
use crate::error::refuse;
use crate::world::{Key, Rect, Site, Stream};

const START: Stream = Stream(9);

/// Something that the player whose go it is can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Move {
    /// Put a cell of your own on an empty site.
    Place(Site),
    /// Kill any living cell.
    Kill(Site),
    /// Turn an opponent's cell into a new one of your own.
    Replace(Site),
    /// Take back the last of the above, if the board has not been generated since.
    Undo,
    /// Advance the board one generation. Free, once in a go.
    Generate,
    /// Hand over, saving any actions that are left.
    EndGo,
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// A side reached the target.
    Target,
    /// The Survivor has no cells.
    EmptyBoard,
    /// The last round was played.
    LastRound,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` for a draw.
    pub winner: Option<Player>,
    /// Why.
    pub ending: Ending,
}

/// A choice that can still be taken back.
#[derive(Clone, Debug)]
struct Choice {
    site: Site,
    cost: u32,
    board_before: Board,
    age_before: u32,
}

/// A game at one moment.
#[derive(Clone, Debug)]
pub struct Game {
    settings: Settings,
    pub(crate) seed: u64,
    board: Board,
    /// Generations lived, for each site in row order.
    ages: Vec<u32>,
    /// Goes that have ended.
    pub(crate) goes: u32,
    actions: [u32; 2],
    spent_in_this_go: u32,
    has_generated: bool,
    choices: Vec<Choice>,
    outcome: Option<Outcome>,
}

impl Game {
    /// A game on a random board. The same settings and seed give the same one.
    pub fn new(settings: &Settings, seed: u64) -> Result<Self> {
        settings.check()?;
        let (Settings { width, height, start_cells, .. }, key) = (settings.clone(), Key::new(seed, 0, START));
        let drawn = |sites: &mut dyn Iterator<Item = Site>, count: u32| {
            let mut sites: Vec<Site> = sites.collect();
            sites.sort_by_cached_key(|site| key.draw(*site, 0));
            sites.into_iter().take(count as usize)
        };
        let cells: Vec<(Site, Player)> = if settings.mode == Mode::OneVsOne {
            let mut half = Rect::new(0, 0, width, height).sites().take((width * height / 2) as usize);
            let with_twin = |site: Site| {
                let owner = if key.draw(site, 1)[0] & 1 == 0 { Player::First } else { Player::Second };
                [(site, owner), (Site::new(width - 1 - site.x, height - 1 - site.y), owner.other())]
            };
            drawn(&mut half, start_cells / 2).flat_map(with_twin).collect()
        } else {
            // Scattered over the whole board, they would all die alone.
            let side = (START_SPREAD * start_cells).isqrt() + 1;
            let columns = side.max(start_cells.div_ceil(height)).min(width);
            let rows = side.max(start_cells.div_ceil(columns)).min(height);
            let patch = Rect::new((width - columns) / 2, (height - rows) / 2, columns, rows);
            drawn(&mut patch.sites(), start_cells).map(|site| (site, Player::First)).collect()
        };
        Ok(Self { seed, ..Self::with_cells(settings, &cells)? })
    }

    /// A game that starts from these cells.
    pub fn with_cells(settings: &Settings, cells: &[(Site, Player)]) -> Result<Self> {
        settings.check()?;
        let mut game = Self {
            settings: settings.clone(),
            seed: 0,
            board: Board::empty(settings.width, settings.height),
            ages: vec![0; (settings.width * settings.height) as usize],
            goes: 0,
            actions: [settings.actions[0], settings.reserve],
            spent_in_this_go: 0,
            has_generated: false,
            choices: Vec::new(),
            outcome: None,
        };
        for (site, owner) in cells {
            game.check_on_board(*site)?;
            if game.only_kills(*owner) {
                refuse!("Entropy has no cells");
            }
            game.board.set(*site, Some(*owner));
        }
        Ok(game)
    }

    /// The rules of this game.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The cells as they are now.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Whose go it is.
    pub fn player(&self) -> Player {
        if self.goes.is_multiple_of(2) { Player::First } else { Player::Second }
    }

    /// From 1.
    pub fn round(&self) -> u32 {
        (self.goes / 2 + 1).min(self.settings.rounds)
    }

    /// The actions that a player holds, saved ones included.
    pub fn actions(&self, player: Player) -> u32 {
        self.actions[player as usize]
    }

    /// How many generations the cell on `site` has lived through.
    pub fn age(&self, site: Site) -> Option<u32> {
        self.board.owner(site).map(|_| self.ages[self.index(site)])
    }

    /// `None` while the game goes on.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub(crate) fn has_generated(&self) -> bool {
        self.has_generated
    }

    /// What is left of the actions that this go itself granted.
    pub(crate) fn fresh_actions(&self) -> u32 {
        self.settings.actions[self.player() as usize].saturating_sub(self.spent_in_this_go)
    }

    /// The sites of the choices that can be taken back, oldest first.
    pub(crate) fn chosen(&self) -> impl DoubleEndedIterator<Item = Site> {
        self.choices.iter().map(|choice| choice.site)
    }

    pub(crate) fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        Rect::new(0, 0, self.settings.width, self.settings.height).sites()
    }

    pub(crate) fn only_kills(&self, player: Player) -> bool {
        (self.settings.mode, player) == (Mode::SurvivorVsEntropy, Player::Second)
    }

    fn index(&self, site: Site) -> usize {
        (site.y * self.settings.width + site.x) as usize
    }

    fn check_on_board(&self, site: Site) -> Result<()> {
        if site.x >= self.settings.width || site.y >= self.settings.height {
            refuse!("{site} is not on the board");
        }
        Ok(())
    }

    /// What it costs an opponent to kill the cell on `site`.
    pub(crate) fn toughness(&self, site: Site) -> u32 {
        let Settings { immunity, immune_ages, immune_costs, .. } = self.settings;
        let reached =
            immune_ages.into_iter().zip(immune_costs).filter(|(age, _)| immunity && self.age(site) >= Some(*age));
        reached.map(|(_, cost)| cost).max().unwrap_or(1)
    }

    /// What a move would cost, or why it cannot be made.
    pub fn cost(&self, step: Move) -> Result<u32> {
        let (player, owner) = (self.player(), |site| self.check_on_board(site).map(|()| self.board.owner(site)));
        let cost = match step {
            _ if self.outcome.is_some() => refuse!("the game is over"),
            Move::Undo if self.choices.is_empty() => refuse!("there is no choice to take back"),
            Move::Generate if self.has_generated => refuse!("the board can be generated only once in a go"),
            Move::Undo | Move::Generate | Move::EndGo => 0,
            Move::Place(_) | Move::Replace(_) if self.only_kills(player) => refuse!("Entropy only kills"),
            Move::Place(site) if owner(site)?.is_some() => refuse!("that site is not empty"),
            Move::Place(_) => 1,
            Move::Kill(site) | Move::Replace(site) if owner(site)?.is_none() => refuse!("there is no cell there"),
            Move::Kill(site) if owner(site)? == Some(player) => 1,
            Move::Kill(site) => self.toughness(site),
            Move::Replace(site) if owner(site)? == Some(player) => refuse!("that cell is already yours"),
            Move::Replace(site) => self.toughness(site) + self.settings.replace_surcharge,
        };
        match self.actions(player) {
            held if held >= cost => Ok(cost),
            0 => refuse!("there are no actions left in this go"),
            held => refuse!("that costs {cost} actions, and you have {held}"),
        }
    }

    /// Makes a move. An illegal one changes nothing, and the error says why.
    pub fn play(&mut self, step: Move) -> Result<()> {
        let (cost, player) = (self.cost(step)?, self.player());
        match step {
            Move::Place(site) | Move::Replace(site) => self.choose(site, Some(player), cost),
            Move::Kill(site) => self.choose(site, None, cost),
            Move::Undo => self.undo(),
            Move::Generate => self.generate(),
            Move::EndGo => self.end_go(),
        }
        Ok(())
    }

    fn choose(&mut self, site: Site, owner: Option<Player>, cost: u32) {
        let index = self.index(site);
        self.choices.push(Choice {
            site,
            cost,
            board_before: self.board.clone(),
            age_before: std::mem::take(&mut self.ages[index]),
        });
        self.board.set(site, owner);
        self.actions[self.player() as usize] -= cost;
        self.spent_in_this_go += cost;
    }

    fn undo(&mut self) {
        let Some(Choice { site, cost, board_before, age_before }) = self.choices.pop() else { return };
        let index = self.index(site);
        (self.board, self.ages[index]) = (board_before, age_before);
        self.actions[self.player() as usize] += cost;
        self.spent_in_this_go -= cost;
    }

    /// Makes the choices final. Only then can they end the game.
    fn commit(&mut self, after_last_round: bool) {
        self.choices.clear();
        self.outcome = self.settings.judge(&self.board, after_last_round);
    }

    fn generate(&mut self) {
        self.commit(false);
        if self.outcome.is_some() {
            return;
        }
        let mut next = self.board.next();
        for (site, age) in self.sites().zip(&mut self.ages) {
            *age = if self.board.owner(site).is_some() && next.owner(site).is_some() { *age + 1 } else { 0 };
            if self.settings.immunity && self.settings.immune_ages.iter().any(|immune| *age >= *immune) {
                next.make_immune(site);
            }
        }
        (self.board, self.has_generated) = (next, true);
        self.commit(false);
    }

    fn end_go(&mut self) {
        self.commit(self.goes + 1 == 2 * self.settings.rounds);
        if self.outcome.is_none() {
            (self.goes, self.spent_in_this_go, self.has_generated) = (self.goes + 1, 0, false);
            self.actions[self.player() as usize] += self.settings.actions[self.player() as usize];
        }
    }
}

/// Sites for each of the Survivor's starting cells, in the patch where they lie.
const START_SPREAD: u32 = 4;

impl Settings {
    /// How a game with this board has ended, if it has.
    pub(crate) fn judge(&self, board: &Board, after_last_round: bool) -> Option<Outcome> {
        let counts = [Player::First, Player::Second].map(|player| board.count(player));
        let leader =
            (counts[0] != counts[1]).then_some(if counts[0] > counts[1] { Player::First } else { Player::Second });
        let (winner, ending) = match counts {
            [0, _] if self.mode == Mode::SurvivorVsEntropy => (Some(Player::Second), Ending::EmptyBoard),
            _ if counts[0].max(counts[1]) >= self.target => (leader, Ending::Target),
            _ if after_last_round => (leader, Ending::LastRound),
            _ => return None,
        };
        Some(Outcome { winner, ending })
    }
}
