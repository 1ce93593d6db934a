//! Seeded random programs give one result on every backend. `RANDOM_PROGRAMS` asks for more of them.

use std::ops::Range;

use cellarium::model::{Key, Stream};
use cellarium::{Backend, Edges, Options, Scenario, Simulation, Site};

use super::scenario;
use crate::support::banded;

pub struct Dice(Key, u32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Key::new(seed, 0, Stream(0)), 0)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.1 += 1;
        self.0.draw(Site::new(0, self.1), 0)[0] as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())]
    }
}

/// A grammar. `$U`, `$I`, `$F` and `$B` are expressions of the four types, and `$S` is some statements. The first list
/// of each ends the recursion.
const UNSIGNED: [&[&str]; 2] = [
    &["u", "u", "v", "k", "3u", "count", "now()", "me.a", "me.list[1]", "total", "u32(here().y)", "random_below(9)"],
    &[
        "($U + $U)",
        "($U * $U)",
        "($U - $U)",
        "($U / ($U + z))",
        "($U % ($U + z))",
        "($U % 7)",
        "($U ^ $U)",
        "($U & $U)",
        "($U << ($U + z))",
        "($U >> ($U + z))",
        "min($U, $U)",
        "u32($F)",
        "u32($B)",
        "u32($I)",
        "select($U, $U, $B)",
        "small[$U % 4]",
        "large[$U % 20]",
        "me.list[$U % 3]",
        "TABLE[$U % 5]",
        "tabled($U % 6)",
        "around($U % 8).a",
        "at($I % 3, $I % 2).list[2]",
        "draw(32 + $U % 3, $U % 9).y",
        "countOneBits($U)",
        "bitcast<u32>($F)",
    ],
];
const SIGNED: [&[&str]; 2] = [
    &["i", "i", "i32(k)", "(shift)", "me.b", "here().x", "at(-1, 2).b", "size().y", "(-2i)"],
    &[
        "($I + $I)",
        "($I * $I)",
        "($I - $I)",
        "($I / ($I + i32(z)))",
        "($I % ($I + i32(z)))",
        "($I >> ($U + z))",
        "(-$I)",
        "abs($I)",
        "max($I, $I)",
        "clamp($I, -3, 9)",
        "i32($F)",
        "i32($U)",
        "offset($U % 8).y",
        "select($I, $I, $B)",
    ],
];
const FLOAT: [&[&str]; 2] = [
    &["f", "f", "rate", "me.c", "me.w.y", "at(1, 0).c", "random()", "(0.3 + zero)", "(1e-39 + zero)"],
    &[
        "($F + $F)",
        "($F * $F)",
        "($F - $F)",
        "($F / $F)",
        "($F * 0.5)",
        "(-$F)",
        "f32($I)",
        "f32($U)",
        "floor($F)",
        "trunc($F)",
        "abs($F)",
        "sign($F)",
        "f32($B)",
        "select(0.0, -1.0, $B)",
        "select(1.0, -0.0, $B)",
        "min($F, $F)",
        "select($F, $F, $B)",
        "(vec2($F, $F) + me.w)[$U % 2]",
        "sqrt($F + zero)",
        "exp($F + zero)",
    ],
];
const TRUTH: [&[&str]; 2] = [
    &["b", "b", "me.d", "is_on", "(k == 1)", "at(0, -1).d", "chance(rate)", "inside(2, -1)"],
    &[
        "($U < $U)",
        "($U % 3 == 0)",
        "($I >= $I)",
        "($F < $F)",
        "($F != $F)",
        "($B && $B)",
        "($B || $B)",
        "(!$B)",
        "chance($F)",
    ],
];
const STATEMENTS: [&[&str]; 2] = [
    &[
        "u = $U;",
        "u += $U;",
        "v ^= $U;",
        "i = $I;",
        "f = $F;",
        "f += $F;",
        "b = $B;",
        "small[$U % 4] = $U;",
        "large[$U % 20] += $U;",
        "total += $U;",
        "{ let old = u; u = v; v = old; }",
        "if $B && $B { $R }",
        "$J",
        "$J",
        "$C",
        "$X",
        "$P",
        "$P",
    ],
    &[
        "if $B { $S }",
        "if $B { $S } else { $S }",
        "if $B { $S } else if $B { $S $R } else { $S }",
        "switch $U % 5 { case 0, 3: { $S } default: { $S } case 1: { if $B { break; } $S } }",
        "for (var k = 0u; k < 3; k++) { $L }",
        "for (var k = 0u; k < count; k++) { $L }",
        "for (var k = $U % 4; k > 0; k--) { $L }",
        "{ var k = 0u; loop { $L continuing { k++; v += k; break if k > 2 || $B; } } }",
        "for (var k = 0u; k < 140; k++) { u += k * v; if $B && k > 9 { break; } }",
    ],
];
/// Few programs have one of these, and few of their sites come to it.
const RISKS: [&str; 4] =
    ["if $U % 97 == 1 { u += small[($U + z) % 5]; }", "if $U % 97 == 1 { i += at(($I + i32(z)) % 4, 0).b; }", "", ""];

/// What `tick` and `settle` can do about the post. The counters keep most programs from faulting.
const SENDING: [&str; 4] = [
    "if sent < SENDS && me.a != 0 { sent++; send($I % 3, $I % 3, $U % 3, Cell($U, $I, f, b, me.w, me.list)); }",
    "if sent < SENDS && me.a != 0 { sent++; send(offset($U % 8).x, 1, 0, me); }",
    "if sent < SENDS && (me.a != 0 || $U % 61 == 1) { sent++; send(0, 0, $U, me); }",
    "u += gene($U % GENES);",
];
const RECEIVING: [&str; 6] = [
    "u += arrivals() + arrival($U % 3).a;",
    "for (var k = 0u; k < arrivals(); k++) { v = v * 3 + arrival(k).list[k % 3]; }",
    "i += arrival(0).b; b = won($U % 4);",
    "v ^= gene($U % GENES);",
    "if sent == 0 && arrivals() > 0 { sent++; $A }",
    "if sent == 0 && arrivals() > 0 && $B { sent++; $A }",
];
/// A program has the first few of these, so some have no individuals, and some no mates.
const ARRIVING: [&str; 4] = ["u++;", "inherit();", "move_in();", "mate($U % arrivals());"];
const GENETICS: [&str; 3] = [
    "",
    "fn founder_gene(i: u32) -> u32 { return draw(33, i).y; }
     fn mutate(gene: u32, word: u32) -> u32 { return gene ^ word; }",
    "fn founder_gene(i: u32) -> u32 { var g = i; while g % 5 != 0 { g += count + 1; } return g + u32(here().x); }
    fn mutate(gene: u32, word: u32) -> u32 { return gene + TABLE[word % 5 + u32(word % 499 == 1)]; }",
];

struct Writer<'a> {
    dice: &'a mut Dice,
    /// What `return` takes, and whether there is a helper to call.
    result: &'static str,
    has_helper: bool,
    /// The statements about the post that this function may have, and the ways of arriving.
    post: &'static [&'static str],
    arriving: &'static [&'static str],
}

impl Writer<'_> {
    fn expand(&mut self, pattern: &str, depth: usize, is_in_loop: bool) -> String {
        let mut parts = pattern.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            text += &(self.symbol(&part[..1], depth, is_in_loop) + &part[1..]);
        }
        text
    }

    fn symbol(&mut self, symbol: &str, depth: usize, is_in_loop: bool) -> String {
        let goes_deeper = |dice: &mut Dice| usize::from(dice.below(4) > depth);
        let pattern = match symbol {
            "S" | "L" => {
                let count = if depth == 0 { 5 } else { 1 + self.dice.below(2) };
                let statement = |_| {
                    let kind = goes_deeper(self.dice);
                    let pattern = self.dice.pick(STATEMENTS[kind]);
                    self.expand(pattern, if kind == 0 { 1 } else { depth + 1 }, is_in_loop || symbol == "L")
                };
                return Vec::from_iter((0..count).map(statement)).join("\n");
            }
            "R" => self.result,
            "J" if is_in_loop => self.dice.pick(&["if $B { break; }", "if $B { continue; }"]),
            "C" if self.has_helper => "v += helper(me, $U, &i);",
            "X" => self.dice.pick(&RISKS),
            "P" if !self.post.is_empty() => self.dice.pick(self.post),
            "A" => self.dice.pick(self.arriving),
            "J" | "C" | "P" => "v = v * 5 + u;",
            _ => {
                let lists = [UNSIGNED, SIGNED, FLOAT, TRUTH]["UIFB".find(symbol).unwrap()];
                let kind = goes_deeper(self.dice);
                self.dice.pick(lists[kind])
            }
        };
        self.expand(pattern, depth + 1, is_in_loop)
    }
}

pub fn program(dice: &mut Dice) -> String {
    const LOCALS: &str = "var u = me.a; var v = 1u; var i = me.b; var f = me.c; var b = me.d; let k = 1u;
        var small = array(u, 2, 3, me.list[0]); var large: array<u32, 20>;";
    const CELL: &str = "return Cell(u + total, i, select(0.5, f, abs(f) < 1e30), b, vec2(f, me.w.x),
        array(v, small[u % 4], large[v % 20]));";
    let (has_post, arriving) = (dice.below(2) == 0, &ARRIVING[..=dice.below(4)]);
    let mut body = |result, has_helper, post: &'static [&'static str]| {
        let post = if has_post { post } else { &[] };
        let pattern = if post.is_empty() { "$S\n$R" } else { "$P\n$P\n$S\n$P\nif $B && $B { u = 0 - total; }\n$R" };
        format!("{LOCALS}\n{}", Writer { dice, result, has_helper, post, arriving }.expand(pattern, 0, false))
    };
    let helper = body("{ *out += i; return u + v + given + u32(f) + large[3]; }", false, &[]);
    let [tick, settle] = [&SENDING[..], &RECEIVING].map(|post| body(CELL, true, post));
    let settles = has_post || dice.below(3) == 0;
    let settle = if settles { format!("fn settle(me: Cell) -> Cell {{ {settle} }}") } else { String::new() };
    let (sends, genes, genetics) = (dice.pick(&[1, 2, 3, 8]), dice.pick(&[1, 5, 70]), dice.pick(&GENETICS));
    format!(
        "struct Cell {{ a: u32, b: i32, c: f32, d: bool, w: vec2f, list: array<u32, 3> }}
        override count = 2u; override shift = -3; override rate = 0.4; override is_on = true;
        override z = 0u; override zero = 0.0;
        const REACH = 2; const TABLE = array(3u, 1, 4, 1, 5); var<private> total = 7u;
        const SENDS = {sends}; const GENES = {genes}; var<private> sent = 0u;
        {genetics}
        /// @table(6)
        fn tabled(i: u32) -> u32 {{ return i * i + count; }}
        fn start() -> Cell {{
            return Cell(random_below(50), i32(random_below(9)) - 4, random(), chance(0.5), vec2(random()),
                array(draw(32, 0).x, 1, 2));
        }}
        fn helper(me: Cell, given: u32, out: ptr<function, i32>) -> u32 {{ {helper} }}
        fn tick(me: Cell) -> Cell {{ {tick} }}\n{settle}\n"
    )
}

/// The digest after each tick, with any fault.
fn history(scenario: &Scenario, options: &Options) -> Vec<String> {
    let mut world = Simulation::new(scenario, options).unwrap();
    let step = |_| format!("{:?} {}", world.advance(1).map_err(|fault| fault.to_string()), world.digest().unwrap());
    (0..3).map(step).collect()
}

/// Returns how many of the programs faulted.
fn compare(seeds: Range<u64>, engines: &[Options]) -> usize {
    let faults = |seed: &u64| {
        let mut dice = Dice::new(*seed);
        let (text, [width, height]) = (program(&mut dice), dice.pick(&[[3, 4], [13, 9], [50, 23]]));
        let scenario =
            scenario(&text, width, height).with_edges(dice.pick(&[Edges::Torus, Edges::Walls])).with_seed(*seed);
        let scenario = scenario.clone().with("mutation", 0.2).unwrap_or(scenario);
        let expected = history(&scenario, &Backend::Reference.into());
        for options in engines {
            assert_eq!(history(&scenario, options), expected, "program {seed} with {options:?}:\n{text}");
        }
        expected[2].starts_with("Err")
    };
    seeds.filter(faults).count()
}

fn programs(usual: u64) -> u64 {
    std::env::var("RANDOM_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_programs_give_the_references_results_on_the_cpu() {
    let mut portable = banded(Backend::Cpu, 2);
    portable.portable = true;
    let (count, faulted) = (programs(300), compare(0..programs(300), &[Backend::Cpu.into(), portable]) as u64);
    assert!((1..count / 2).contains(&faulted), "{faulted} of {count} faulted");
}

#[test]
fn random_programs_are_the_same_everywhere() {
    compare(1_000_000..1_000_000 + programs(8), &[banded(Backend::Gpu, 5)]);
}
