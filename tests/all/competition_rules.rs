//! Each rule of the competition game, in a tiny world built for it, on every backend.

use cellarium::Direction::{self, *};
use cellarium::competition::{Cell, Rule};
use cellarium::{Backend, Edges, Scenario, Simulation, Site, Statistics};

use crate::support::{BACKENDS, every_engine, living, scenario};

type Placed = ((u32, u32), Cell);
/// A living cell's site, energy and founder.
type Seen = ((u32, u32), u16, u32);

fn with_rule(energy: u16, threshold: u16, children: [Direction; 2], founder: u32) -> Cell {
    Cell::new(energy, &[Rule::new(threshold, children[0], children[1]).unwrap(); 256], founder).unwrap()
}

fn divider(energy: u16, children: [Direction; 2], founder: u32) -> Cell {
    with_rule(energy, 1, children, founder)
}

fn stayer(energy: u16, founder: u32) -> Cell {
    with_rule(energy, 1023, [North, South], founder)
}

fn empty(settings: &str) -> Scenario {
    scenario("competition", 7, 7, &format!("density=0 mutation=0 {settings}"))
}

fn place(world: &mut Simulation, cells: &[Placed]) {
    for ((x, y), cell) in cells {
        let site = Site::new(*x, *y);
        world.edit(site.into(), |cells| Cell::put(cells, site, Some(cell))).unwrap();
    }
}

/// The cells in row order after one tick, and the statistics, on which all engines must agree.
fn tick(scenario: &Scenario, cells: &[Placed]) -> (Vec<Seen>, Statistics) {
    let results = every_engine().map(|options| {
        let mut world = Simulation::new(scenario, &options).unwrap();
        place(&mut world, cells);
        world.advance(1).unwrap();
        (living(&mut world), world.statistics().unwrap())
    });
    for (result, options) in results.iter().zip(every_engine()) {
        assert!(*result == results[0], "{options:?} differs from the reference");
    }
    let [(cells, statistics), ..] = results;
    (cells.iter().map(|(site, cell)| (*site, cell.energy(), cell.founder())).collect(), statistics)
}

fn after(settings: &str, cells: &[Placed]) -> Vec<Seen> {
    tick(&empty(settings), cells).0
}

const AROUND_THE_MIDDLE: [(u32, u32); 8] = [(3, 2), (4, 2), (4, 3), (4, 4), (3, 4), (2, 4), (2, 3), (2, 2)];

#[test]
fn children_go_clockwise_from_north() {
    for (direction, site) in Direction::ALL.into_iter().zip(AROUND_THE_MIDDLE) {
        assert_eq!(after("", &[((3, 3), divider(8, [direction; 2], 1))]), [(site, 4, 1)]);
    }
}

#[test]
fn neighbourhood_bits_go_clockwise_from_north() {
    for (bit, neighbour) in AROUND_THE_MIDDLE.into_iter().enumerate() {
        let mut rules = *stayer(1, 1).rules();
        let away = Direction::ALL[(bit + 4) % 8];
        rules[1 << bit] = Rule::new(1, away, away).unwrap();
        let result = after("", &[((3, 3), Cell::new(8, &rules, 1).unwrap()), (neighbour, stayer(1, 2))]);
        assert!(result.contains(&(AROUND_THE_MIDDLE[(bit + 4) % 8], 4, 1)), "bit {bit}: {result:?}");
    }
}

#[test]
fn a_cell_divides_at_its_threshold_and_gains_energy_below_it() {
    assert_eq!(after("", &[((3, 3), with_rule(5, 6, [West, East], 1))]), [((3, 3), 6, 1)]);
    assert_eq!(after("", &[((3, 3), with_rule(6, 6, [West, East], 1))]), [((2, 3), 3, 1), ((4, 3), 3, 1)]);
}

#[test]
fn children_get_half_rounded_down() {
    assert_eq!(after("", &[((3, 3), divider(65_535, [North, South], 1))]), [((3, 2), 32_767, 1), ((3, 4), 32_767, 1)]);
}

#[test]
fn child_beats_an_equal_occupant_but_not_a_stronger_one() {
    let against = |energy| after("", &[((3, 2), divider(10, [South, North], 1)), ((3, 3), stayer(energy, 2))])[1];
    assert_eq!(against(4), ((3, 3), 5, 1));
    assert_eq!(against(5), ((3, 3), 6, 2));
}

#[test]
fn equal_children_draw_lots() {
    let rivals = [((3, 2), divider(8, [South, North], 1)), ((3, 4), divider(8, [North, South], 2))];
    let northern_wins =
        (0..40).filter(|seed| tick(&empty("").with_seed(*seed), &rivals).0[1] == ((3, 3), 4, 1)).count();
    assert!((10..=30).contains(&northern_wins), "{northern_wins} of 40");
}

#[test]
fn two_children_on_one_site_fight_each_other() {
    let twins = [((3, 3), divider(9, [East, East], 1))];
    assert_eq!(after("victory=standard", &twins), [((4, 3), 4, 1)]);
    assert_eq!(after("victory=costly", &twins), []);
    assert_eq!(after("victory=conquest", &twins), [((4, 3), 8, 1)]);
}

#[test]
fn a_fight_of_three_is_settled_at_once() {
    let three =
        [((3, 2), divider(40, [South, North], 1)), ((3, 3), stayer(5, 2)), ((3, 4), divider(6, [North, South], 3))];
    for (victory, energy) in [("standard", 20), ("costly", 20 - 6 - 3), ("conquest", 20 + 6 + 3)] {
        assert_eq!(
            after(&format!("victory={victory}"), &three),
            [((3, 1), 20, 1), ((3, 3), energy, 1), ((3, 5), 3, 3)]
        );
    }
}

#[test]
fn parents_swap_places_without_a_fight() {
    let pair = [((3, 3), divider(20, [South, North], 1)), ((3, 4), divider(4, [North, South], 2))];
    let (cells, statistics) = tick(&empty("victory=costly"), &pair);
    assert_eq!(cells, [((3, 2), 10, 1), ((3, 3), 2, 2), ((3, 4), 10, 1), ((3, 5), 2, 2)]);
    assert_eq!(statistics.count("fights"), Some(0));
}

#[test]
fn a_winner_left_with_nothing_dies() {
    assert_eq!(after("", &[((3, 3), divider(1, [North, South], 1))]), []);
    let worn_down = [((3, 2), divider(8, [South, South], 1)), ((3, 3), stayer(5, 2))];
    assert_eq!(after("victory=costly", &worn_down), []);
}

#[test]
fn conquest_saturates() {
    let giants = [((3, 2), divider(65_535, [South; 2], 1)), ((3, 4), divider(60_000, [North; 2], 2))];
    assert_eq!(after("victory=conquest", &giants), [((3, 3), 65_535, 1)]);
}

#[test]
fn a_torus_wraps_and_walls_swallow_children() {
    let corner = [((0, 0), divider(8, [NorthWest, East], 1))];
    assert_eq!(after("", &corner), [((1, 0), 4, 1), ((6, 6), 4, 1)]);
    assert_eq!(tick(&empty("").with_edges(Edges::Walls), &corner).0, [((1, 0), 4, 1)]);
}

#[test]
fn beyond_a_wall_looks_empty() {
    let mut only_when_alone = *stayer(1, 1).rules();
    only_when_alone[0] = Rule::new(1, SouthEast, SouthEast).unwrap();
    let cells = [((0, 0), Cell::new(8, &only_when_alone, 1).unwrap()), ((6, 0), stayer(1, 2)), ((0, 6), stayer(1, 3))];
    assert!(after("", &cells).contains(&((0, 0), 9, 1)));
    assert!(tick(&empty("").with_edges(Edges::Walls), &cells).0.contains(&((1, 1), 4, 1)));
}

#[test]
fn statistics_count_what_happened() {
    let cells = [((3, 2), divider(40, [South, North], 1)), ((3, 3), stayer(5, 2)), ((6, 6), stayer(7, 3))];
    let statistics = tick(&empty(""), &cells).1;
    let expected = [
        ("population", 3.0),
        ("births", 2.0),
        ("deaths", 2.0),
        ("fights", 1.0),
        ("mean_energy", 16.0),
        ("mean_generation", 2.0 / 3.0),
        ("founders", 2.0),
        ("mean_threshold", 1025.0 / 3.0),
        ("attack_share", 0.5),
        ("divisions", 1.0),
        ("total_energy", 48.0),
        ("min_generation", 0.0),
        ("max_generation", 1.0),
    ];
    assert_eq!(statistics.names().map(|name| (name, statistics.value(name).unwrap())).collect::<Vec<_>>(), expected);
}

/// The 2,048 children of 1,024 identical parents that stand too far apart to fight, and their parent.
fn brood(backend: Backend, mutation: f64, threshold: u16) -> (Vec<Cell>, Cell) {
    let scenario = scenario("competition", 96, 96, &format!("density=0 mutation={mutation}"));
    let (mut world, parent) =
        (Simulation::new(&scenario, &backend.into()).unwrap(), with_rule(2000, threshold, [North, NorthWest], 1));
    let outcome = world.edit(scenario.size().rect(), |cells| {
        cells
            .rect()
            .sites()
            .filter(|site| site.x % 3 == 1 && site.y % 3 == 1)
            .try_for_each(|site| Cell::put(cells, site, Some(&parent)))
    });
    outcome.and_then(|()| world.advance(1)).unwrap();
    (living(&mut world).into_iter().map(|(_, child)| child).collect(), parent)
}

#[test]
fn mutation_has_the_stated_rate_and_even_odds() {
    for (backend, mutation) in BACKENDS.into_iter().flat_map(|backend| [(backend, 0.01), (backend, 0.3)]) {
        let (children, _) = brood(backend, mutation, 500);
        assert_eq!(children.len(), 2048);
        let mut counts = [0.0; 6];
        for rule in children.iter().flat_map(Cell::rules) {
            match (rule.threshold(), rule.first(), rule.second()) {
                (500, North, NorthWest) => {}
                (501, North, NorthWest) => counts[0] += 1.0,
                (499, North, NorthWest) => counts[1] += 1.0,
                (500, NorthEast, NorthWest) => counts[2] += 1.0,
                (500, NorthWest, NorthWest) => counts[3] += 1.0,
                (500, North, North) => counts[4] += 1.0,
                (500, North, West) => counts[5] += 1.0,
                _ => panic!("{rule:?} is more than one step from its parent"),
            }
        }
        for (count, share) in counts.into_iter().zip([0.25, 0.25, 0.125, 0.125, 0.125, 0.125]) {
            let expected: f64 = 2048.0 * 256.0 * mutation * share;
            assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{backend}: {counts:?} at {mutation}");
        }
    }
}

#[test]
fn mutation_keeps_thresholds_in_range() {
    for (backend, (threshold, range)) in
        BACKENDS.into_iter().flat_map(|it| [(it, (1, [1, 2])), (it, (1023, [1022, 1023]))])
    {
        let (children, _) = brood(backend, 1.0, threshold);
        let thresholds = || children.iter().flat_map(Cell::rules).map(|rule| rule.threshold());
        assert_eq!([thresholds().min().unwrap(), thresholds().max().unwrap()], range);
    }
}

#[test]
fn a_child_keeps_its_founder_and_its_hue_drifts_only_if_it_mutates() {
    for backend in BACKENDS {
        let (children, parent) = brood(backend, 0.003, 500);
        let drift = |child: &Cell| child.hue().wrapping_sub(parent.hue()) as i16;
        assert!(
            children.iter().all(|child| (child.founder(), child.generation()) == (1, 1) && drift(child).abs() <= 384)
        );
        let (unchanged, mutated): (Vec<&Cell>, Vec<_>) =
            children.iter().partition(|child| child.rules() == parent.rules());
        assert!(unchanged.len() > 500 && unchanged.iter().all(|child| drift(child) == 0));
        assert!(mutated.iter().any(|child| drift(child) > 300) && mutated.iter().any(|child| drift(child) < -300));
    }
}

#[test]
fn a_cell_that_dies_is_still_seen_but_contends_for_nothing() {
    let world = empty("terrain=gradient,zones=7 zone4.death=1");
    let (cells, statistics) =
        tick(&world, &[((2, 3), divider(4, [East, North], 1)), ((3, 3), divider(900, [West; 2], 2))]);
    assert_eq!(cells, [((2, 2), 2, 1), ((3, 3), 2, 1)]);
    let counts = ["deaths", "divisions", "fights"].map(|name| statistics.count(name).unwrap());
    assert_eq!((counts, statistics.value("attack_share")), ([2, 1, 0], Some(0.5)));
}

#[test]
fn costs_are_those_of_where_a_cell_stands_and_victory_that_of_where_it_fights() {
    let world = empty("terrain=gradient,zones=7 zone3.division_cost=5 zone4.victory=conquest zone4.fertility=0");
    let (cells, _) = tick(&world, &[((2, 3), divider(20, [East, West], 1)), ((3, 3), stayer(2, 2))]);
    assert_eq!(cells, [((1, 3), 7, 1), ((3, 3), 9, 1)]);
}

#[test]
fn a_child_with_no_energy_still_makes_a_fight() {
    let (cells, statistics) =
        tick(&empty("division_cost=9"), &[((2, 3), divider(4, [East, West], 1)), ((3, 3), stayer(2, 2))]);
    assert_eq!((cells, statistics.count("fights")), (vec![((3, 3), 3, 2)], Some(1)));
}

#[test]
fn children_sent_onto_rock_are_lost_with_no_fight_and_no_cell_can_be_put_there() {
    let world = empty("terrain=maze,count=1");
    let (cells, statistics) = tick(&world, &[((1, 3), divider(8, [West; 2], 1)), ((0, 5), stayer(2, 2))]);
    assert!(cells.is_empty());
    assert_eq!(["fights", "deaths"].map(|name| statistics.count(name).unwrap()), [0, 1]);
}

#[test]
fn under_a_neutral_control_a_cell_acts_by_that_and_reports_its_own_rules() {
    let (cells, statistics) = tick(&empty("neutral=threshold:9"), &[((2, 3), divider(4, [East, West], 1))]);
    assert_eq!((cells, statistics.value("mean_threshold")), (vec![((2, 3), 5, 1)], Some(1.0)));
}
