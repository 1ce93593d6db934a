//! No file hangs or crashes the loader: files that are made to, and files that are damaged at random.

use cellarium::{Backend, Scenario, Simulation, Size};

use super::random::Dice;
use super::{BUSY, SHIPPED};
use crate::support::{Folder, Outcome};

fn with_rule(declarations: &str, body: &str) -> String {
    format!(
        "struct Cell {{ a: u32 }}\n{declarations}\n\
         fn tick(me: Cell) -> Cell {{ var x = me.a;\n{body}\nreturn Cell(x); }}"
    )
}

/// `pattern` for each number from 1 to `count`, with that for `$` and the one before for `#`.
fn chain(count: usize, pattern: &str) -> String {
    (1..=count).map(|at| pattern.replace('$', &at.to_string()).replace('#', &(at - 1).to_string()) + "\n").collect()
}

fn nested(depth: usize, open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

/// Under a cap on processor time and on memory, where the system has those.
fn check(folder: &Folder, text: &str) -> Outcome {
    folder.write("m.wgsl", text);
    if !cfg!(target_os = "linux") {
        return folder.run("check m.wgsl");
    }
    let script = "ulimit -t 60; ulimit -v 1000000; exec $0 check m.wgsl";
    Outcome::of(
        std::process::Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_cellarium")])
            .current_dir(folder.path("")),
    )
}

#[test]
fn files_beyond_each_limit_are_refused() {
    let folder = Folder::new();
    let doubling = "fn g0(x: u32) -> u32 { return x * x + 1; }".to_owned();
    for (text, words) in [
        (with_rule(&"// padding\n".repeat(24_000), ""), "up to 256.0 KiB"),
        (with_rule("", &format!("x = x{};", " + x".repeat(50_000))), "up to 256 operators"),
        (with_rule("", &format!("x = {}x;", "~".repeat(200_000))), "up to 256 operators"),
        (with_rule("", &format!("x = max(x{}, 1);", " + array<u32, 2>()[0]".repeat(900))), "up to 256 operators"),
        (with_rule("", &format!("x = vec2(x){}.x;", ".xy".repeat(50_000))), "up to 256 operators"),
        (with_rule("", &format!("x = {};", nested(100_000, "(", "x", ")"))), "up to 100 deep"),
        (with_rule("", &format!("{}{{}}", chain(9000, "if x == $ {} else "))), "up to 100 deep"),
        (with_rule("", &nested(17, "while x < 9 {", "x++;", "}")), "up to 16 deep"),
        (with_rule(&chain(5000, "fn g$() { g#(); }"), ""), "up to 1,000 declarations"),
        (with_rule(&("fn g0() {}".to_owned() + &chain(900, "fn g$() { g#(); }")), "g900();"), "up to 160 deep"),
        (with_rule(&(doubling + &chain(60, "fn g$(x: u32) -> u32 { return g#(g#(x)); }")), "x = g60(x);"), "too large"),
        (with_rule(&("const c0 = 1;".to_owned() + &chain(60, "const c$ = array(c#, c#);")), ""), "constants"),
        (with_rule(&("const c0 = 1;".to_owned() + &chain(900, "const c$ = c#;")), ""), "constants"),
        (with_rule("const c = 1;", &nested(60, "{ const c = array(c, c);", "", "}")), "constants"),
        (
            with_rule(&("alias S0 = u32;".to_owned() + &chain(28, "struct S$ { a: S#, b: S# }")), "x = S28() + 1;"),
            "constants",
        ),
        (with_rule("", &("let a0 = x;".to_owned() + &chain(5000, "let a$ = array(a#);"))), "`array` up to 1,000 times"),
        (with_rule("", &("let a0 = x;".to_owned() + &chain(25, "let a$ = array(a#, a#);"))), "up to 16,384 numbers"),
        (with_rule("const N = 1 << 28;", "x = array<u32, N>()[x];"), "up to 16,384 numbers"),
        (with_rule("", "x = array<u32, 500000000>() + 1;"), "line 4"),
        (with_rule("", "var big: array<u32, 3000>; x = big[x];"), "up to 2,048 numbers"),
        (with_rule("", &chain(3000, "x = u32(f32(x) / 3.$);")), "more than 60,000 instructions"),
        (with_rule("/// @table(1000000)\nfn t(i: u32) -> vec2u { return vec2(i); }", ""), "1,048,576 numbers in all"),
        (
            with_rule(
                "/// @table(900000)\nfn t(i: u32) -> u32 {
                    var s = i; for (var k = 0; k < 50000; k++) { s *= 3; } return s; }",
                "",
            ),
            "take too long",
        ),
    ] {
        let outcome = check(&folder, &text);
        assert!(outcome.stderr.len() < 1000, "{:.1000}", outcome.stderr);
        outcome.failed_with(2, &[words]);
    }
}

#[test]
fn files_just_within_the_limits_run() {
    let folder = Folder::new();
    for text in [
        with_rule(&"// padding\n".repeat(23_000), ""),
        with_rule("", &format!("x = x{};", " + x".repeat(250))),
        with_rule("", &format!("x = {};", nested(90, "abs(", "x", ")"))),
        with_rule("", &format!("{}{{}}", chain(95, "if x == $ { x += draw(32, $).x; } else "))),
        with_rule("", &nested(16, "for (var k = 0u; k < x % 2; k++) {", "x += 2;", "}")),
        with_rule(
            "",
            &nested(15, "for (var k = 0; k < 2; k++) {", "x = x * 3 + 1;", "}").replacen("k < 2", "k < 1", 1),
        ),
        with_rule(&("fn g0() {}".to_owned() + &chain(150, "fn g$() { g#(); }")), "g150();"),
        with_rule(&format!("const BIG = array({});", chain(16_384, "$u,")), "x = BIG[x % 16384];"),
        with_rule("", "var big: array<u32, 2000>; big[x % 2000] = 1; x = big[now()];"),
        with_rule("", &chain(1000, "if x == $ { return Cell(x * $); }")),
        with_rule("", &chain(300, "x = u32(f32(x) / 3.$);")),
    ] {
        assert!(check(&folder, &text).succeeded().stderr.contains("is sound"), "{text:.500}");
    }
}

/// Words, and each other character by itself.
fn pieces(text: &str) -> Vec<&str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut cuts =
        Vec::from_iter(text.match_indices(|letter| !is_in_word(letter)).flat_map(|(at, it)| [at, at + it.len()]));
    cuts.dedup();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

#[test]
fn a_damaged_file_is_refused_with_a_message_or_else_runs() {
    const ODD: &str = "0 -1 32 2147483648 4294967295u 1e38 1e-45 0x1p127 [0] [9] .x .xyzw () & * ! ~ << % / < > , ; \
        array array<u32,0> array<f32> array<Cell,2> mat2x2f vec4 vec2<bool> ptr<function,u32> bitcast select exp pow \
        frexp modf clamp break continue return loop switch default const override var let alias const_assert @id(1) \
        @size(9) @align(8) @must_use texture_2d<f32> sampler arrayLength é /// //! /* */";
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let (odd, mut loaded) = (Vec::from_iter(ODD.split_whitespace()), 0);
    for round in 0..rounds {
        let mut dice = Dice::new(round);
        let random = super::random::program(&mut dice);
        let mut parts = pieces(dice.pick(&[BUSY, BUSY, SHIPPED[2].1, SHIPPED[3].1, &random]));
        for _ in 0..=dice.below(2) {
            let [at, other] = [(); 2].map(|()| dice.below(parts.len()));
            match dice.below(5) {
                0 => _ = parts.remove(at),
                1 => parts.insert(at, dice.pick(&odd)),
                2 => parts[at] = dice.pick(&odd),
                3 => parts[at] = parts[other],
                _ => parts.swap(at, other),
            }
        }
        let text = parts.concat();
        let run = |scenario: Scenario| {
            loaded += 1;
            let mut world = Simulation::new(&scenario.with_size(Size::new(6, 6)?), &Backend::Cpu.into())?;
            world.advance(2).and_then(|()| world.statistics())
        };
        if let Err(error) = Scenario::from_wgsl("m.wgsl", &text).and_then(run) {
            let said = error.to_string();
            assert!(!said.contains("compiler failed") && !said.contains("engine_"), "round {round}: {said}\n{text}");
        }
    }
    assert!(loaded > rounds / 10, "only {loaded} loaded");
}
