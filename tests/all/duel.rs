//! The two-player game: its rules, whole games, and the computer.

use cellarium::Site;
use cellarium::life::duel::Move::{EndGo, Generate, Kill, Place, Replace, Undo};
use cellarium::life::duel::Player::{First, Second};
use cellarium::life::duel::{Ending, Game, Level, Mode, Move, Player, Settings};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const fn at(x: u32, y: u32) -> Site {
    Site::new(x, y)
}

fn block(x: u32, y: u32, owner: Player) -> Vec<(Site, Player)> {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (at(x + dx, y + dy), owner)).into()
}

fn game(mode: Mode, cells: &[(Site, Player)], change: impl FnOnce(&mut Settings)) -> Game {
    let mut settings = Settings::new(mode);
    (settings.start_cells, settings.reserve) = (2, 0);
    change(&mut settings);
    Game::with_cells(&settings, cells).unwrap()
}

fn two_blocks(change: impl FnOnce(&mut Settings)) -> Game {
    game(Mode::OneVsOne, &[block(2, 2, First), block(10, 10, Second)].concat(), change)
}

#[track_caller]
fn play(game: &mut Game, moves: &[Move]) -> Option<(Option<Player>, Ending)> {
    moves.iter().for_each(|step| game.play(*step).unwrap());
    game.outcome().map(|outcome| (outcome.winner, outcome.ending))
}

#[track_caller]
fn assert_illegal(game: &mut Game, step: Move, why: &str) {
    let before = format!("{game:?}");
    assert_eq!(game.play(step).unwrap_err().to_string(), why);
    assert_eq!(format!("{game:?}"), before);
}

#[test]
fn the_start_of_1_vs_1_is_the_same_for_both_when_turned_half_round() {
    let game = Game::new(&Settings::new(Mode::OneVsOne), 5).unwrap();
    assert_eq!([First, Second].map(|player| game.board().count(player)), [44, 44]);
    for site in cellarium::Rect::new(0, 0, 24, 16).sites() {
        assert_eq!(game.board().owner(site).map(Player::other), game.board().owner(at(23 - site.x, 15 - site.y)));
    }
    assert_ne!(game.board(), Game::new(game.settings(), 6).unwrap().board());
}

#[test]
fn survivors_keep_their_colour_and_a_newborn_takes_that_of_most_parents_across_the_edges() {
    let mut game = game(Mode::OneVsOne, &[(at(23, 0), Second), (at(0, 0), First), (at(1, 0), Second)], |_| {});
    play(&mut game, &[Generate]);
    assert_eq!(
        [at(0, 15), at(0, 0), at(0, 1), at(1, 0)].map(|site| game.board().owner(site)),
        [Some(Second), Some(First), Some(Second), None]
    );
    assert_eq!([at(0, 0), at(0, 1)].map(|site| game.age(site)), [Some(1), Some(0)]);
}

#[test]
fn an_illegal_move_says_why_and_changes_nothing() {
    let mut game = two_blocks(|_| {});
    assert_illegal(&mut game, Place(at(2, 2)), "that site is not empty");
    assert_illegal(&mut game, Place(at(24, 0)), "(24, 0) is not on the board");
    assert_illegal(&mut game, Kill(at(0, 0)), "there is no cell there");
    assert_illegal(&mut game, Replace(at(2, 2)), "that cell is already yours");
    assert_illegal(&mut game, Replace(at(10, 10)), "that costs 2 actions, and you have 1");
    play(&mut game, &[Place(at(7, 7)), Generate]);
    assert_illegal(&mut game, Generate, "the board can be generated only once in a go");
    assert_illegal(&mut game, Undo, "there is no choice to take back");
    assert_illegal(&mut game, Kill(at(10, 10)), "there are no actions left in this go");
}

#[test]
fn saved_actions_replace_a_cell_and_a_choice_can_be_taken_back() {
    let mut game = two_blocks(|_| {});
    play(&mut game, &[Generate, EndGo, EndGo, Replace(at(10, 10))]);
    assert_eq!((game.actions(First), game.board().owner(at(10, 10)), game.age(at(10, 10))), (0, Some(First), Some(0)));
    play(&mut game, &[Undo]);
    assert_eq!((game.actions(First), game.board().owner(at(10, 10)), game.age(at(10, 10))), (2, Some(Second), Some(1)));
}

#[test]
fn with_immunity_old_cells_outlast_the_rule_and_cost_more() {
    for immunity in [true, false] {
        let mut game = two_blocks(|settings| (settings.immunity, settings.actions) = (immunity, [9, 9]));
        let costs =
            |game: &Game| [Kill(at(10, 10)), Replace(at(10, 10)), Kill(at(2, 2))].map(|step| game.cost(step).unwrap());
        for expected in [[1, 2, 1], [2, 3, 1], [2, 3, 1], [4, 5, 1]] {
            play(&mut game, &[Generate, EndGo, Generate, EndGo]);
            assert_eq!(costs(&game), if immunity { expected } else { [1, 2, 1] });
        }
        play(&mut game, &[Kill(at(2, 2)), Kill(at(3, 2)), Kill(at(2, 3)), Generate]);
        assert_eq!(game.board().count(First), u32::from(immunity));
    }
}

#[test]
fn games_of_1_vs_1_reach_each_ending() {
    let mut by_target = two_blocks(|settings| settings.target = 6);
    assert_eq!(
        play(
            &mut by_target,
            &[EndGo, Place(at(0, 8)), EndGo, Kill(at(0, 8)), EndGo, EndGo, Place(at(8, 0)), Place(at(16, 0))]
        ),
        None
    );
    assert_eq!(play(&mut by_target, &[EndGo]), Some((Some(First), Ending::Target)));
    assert_illegal(&mut by_target, EndGo, "the game is over");

    let (mut on_points, mut drawn) = (two_blocks(|_| {}), two_blocks(|_| {}));
    assert_eq!(play(&mut on_points, &[[Generate, EndGo]; 39].concat()), None);
    assert_eq!(play(&mut on_points, &[Replace(at(2, 2)), EndGo]), Some((Some(Second), Ending::LastRound)));
    assert_eq!(play(&mut drawn, &[EndGo; 40]), Some((None, Ending::LastRound)));
}

#[test]
fn games_of_survivor_vs_entropy_reach_each_ending() {
    let start = |target| game(Mode::SurvivorVsEntropy, &block(2, 2, First), |settings| settings.target = target);
    let mut wiped_out = start(50);
    play(&mut wiped_out, &[EndGo]);
    assert_eq!([First, Second].map(|player| wiped_out.actions(player)), [2, 1]);
    assert_illegal(&mut wiped_out, Place(at(9, 9)), "Entropy only kills");
    assert_illegal(&mut wiped_out, Replace(at(2, 2)), "Entropy only kills");
    assert_eq!(
        play(&mut wiped_out, &[EndGo, EndGo, Kill(at(2, 2)), Kill(at(3, 3)), Generate]),
        Some((Some(Second), Ending::EmptyBoard))
    );
    assert_eq!(play(&mut start(6), &[Place(at(9, 9)), Place(at(12, 9)), EndGo]), Some((Some(First), Ending::Target)));
    assert_eq!(play(&mut start(50), &[[Generate, EndGo]; 40].concat()), Some((Some(First), Ending::LastRound)));
}

/// Spends its actions on any legal moves, and generates half of the time.
fn random_go(game: &mut Game, random: &mut TestRng) {
    while game.actions(game.player()) > 0 {
        let site = at(random.next_u32() % 24, random.next_u32() % 16);
        let _illegal_moves_are_tried_again = game.play([Place(site), Kill(site)][random.next_u32() as usize % 2]);
    }
    if random.next_u32().is_multiple_of(2) {
        play(game, &[Generate]);
    }
    if game.outcome().is_none() {
        play(game, &[EndGo]);
    }
}

fn winner(mode: Mode, seed: u8, random_side: Option<Player>) -> Option<Player> {
    let (mut game, mut random) =
        (Game::new(&Settings::new(mode), seed.into()).unwrap(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    while game.outcome().is_none() {
        if Some(game.player()) == random_side {
            random_go(&mut game, &mut random);
        } else {
            let moves = game.computer_go();
            play(&mut game, &moves);
        }
    }
    game.outcome()?.winner
}

#[test]
fn the_computer_beats_a_random_player() {
    let side = |seed: u8| [First, Second][usize::from(seed % 2)];
    let wins =
        (0..100).filter(|seed| winner(Mode::OneVsOne, *seed, Some(side(*seed).other())) == Some(side(*seed))).count();
    println!("the computer won {wins} of 100");
    assert!(wins >= 90);
}

#[test]
fn against_itself_the_computer_wins_some_as_the_survivor_and_some_as_entropy() {
    let survived = (0..40).filter(|seed| winner(Mode::SurvivorVsEntropy, *seed, None) == Some(First)).count();
    println!("the Survivor won {survived} of 40");
    assert!((8..=32).contains(&survived));
}

/// Who wins, and in which round.
fn self_play(settings: &Settings, seed: u64, levels: [Level; 2]) -> (Option<Player>, u32) {
    let mut game = Game::new(settings, seed).unwrap();
    while game.outcome().is_none() {
        game.computer_go_at(levels[game.player() as usize]).into_iter().for_each(|step| game.play(step).unwrap());
    }
    (game.outcome().unwrap().winner, game.round())
}

#[test]
fn against_itself_the_computer_makes_a_siege_long_and_even() {
    let games = Vec::from_iter((100..160).map(|seed| self_play(&Settings::siege(), seed, [Level::Hard; 2])));
    let survived = games.iter().filter(|(winner, _)| *winner == Some(First)).count();
    let long = games.iter().filter(|(_, round)| *round >= 10).count();
    println!("the Survivor won {survived} of 60 sieges, and {long} lasted ten rounds or more");
    assert!((20..=40).contains(&survived) && long > 45);
}

#[test]
fn each_level_of_the_computer_beats_the_one_below() {
    for [lower, higher] in [[Level::Easy, Level::Normal], [Level::Normal, Level::Hard]] {
        let is_won = |seed: &u64| {
            let (levels, side) = [([higher, lower], First), ([lower, higher], Second)][*seed as usize % 2];
            self_play(&Settings::new(Mode::OneVsOne), *seed, levels).0 == Some(side)
        };
        let wins = (0..20).filter(is_won).count();
        println!("{higher:?} won {wins} of 20 against {lower:?}");
        assert!(wins >= 15);
    }
}
