//! What WGSL's operators and statements, and the functions that a model can call, come to.

use cellarium::model::{Chance, Key, Stream};
use cellarium::{Backend, Edges, Simulation, Site};

use super::{scenario, words, world};
use crate::support::{BACKENDS, every_engine};

/// `u`, `i` and `f` hide a number from naga and from the optimiser, so that each backend has to work it out.
const OPAQUE: &str = "
    fn u(x: u32) -> u32 { return x + at(0, 0).zero; }
    fn i(x: i32) -> i32 { return i32(u(u32(x))); }
    fn f(x: f32) -> f32 { return bitcast<f32>(u(bitcast<u32>(x))); }";

/// Checks that each expression has the bits that stand beside it.
fn assert_values(helpers: &str, cases: &[(&str, u32)]) {
    for cases in cases.chunks(63) {
        let values = Vec::from_iter(cases.iter().map(|(code, _)| format!("bitcast<u32>({code})"))).join(",\n");
        let text = format!(
            "struct Cell {{ zero: u32, values: array<u32, {}> }} {OPAQUE} {helpers}
             fn tick(me: Cell) -> Cell {{ return Cell(0, array({values})); }}",
            cases.len()
        );
        for backend in BACKENDS {
            let mut world = world(&text, 3, backend);
            world.advance(1).unwrap();
            for ((code, expected), found) in cases.iter().zip(words(&mut world, "values")) {
                assert_eq!(found, *expected, "{code} on {backend}");
            }
        }
    }
}

#[test]
fn integers_have_the_known_answers_of_wgsl() {
    let minus = |number: u32| number.wrapping_neg();
    assert_values(
        "const LEAST = -2147483647 - 1;",
        &[
            ("u(7) / u(0)", 7),
            ("u(7) % u(0)", 0),
            ("u(0xFFFFFFFF) / 7", u32::MAX / 7),
            ("u(0xFFFFFFFE) % 0xFFFFFFFF", u32::MAX - 1),
            ("i(-7) / i(0)", minus(7)),
            ("i(-7) % i(0)", 0),
            ("i(-7) / i(2)", minus(3)),
            ("i(-7) % i(3)", minus(1)),
            ("i(7) % i(-3)", 1),
            ("i(LEAST) / i(-1)", 1 << 31),
            ("i(LEAST) % i(-1)", 0),
            ("abs(i(LEAST))", 1 << 31),
            ("u(1) << u(33)", 2),
            ("0xFFFFFFFFu << u(4)", 0xFFFF_FFF0),
            ("i(-8) >> u(33)", minus(4)),
            ("u(0x80000000) >> u(63)", 1),
            ("u(0xFFFFFFFF) * u(3) + 5", 2),
            ("u32(i(-1) < i(1)) + 2 * u32(u(0xFFFFFFFF) < u(1))", 1),
            ("clamp(i(5), i(9), i(2))", 2),
            ("sign(i(-9))", minus(1)),
            ("countLeadingZeros(u(0))", 32),
            ("countTrailingZeros(u(0))", 32),
            ("countTrailingZeros(i(-16))", 4),
            ("countOneBits(i(-1))", 32),
            ("firstLeadingBit(u(0))", u32::MAX),
            ("firstLeadingBit(i(-9))", 3),
            ("firstTrailingBit(u(40))", 3),
            ("reverseBits(u(3))", 0xC000_0000),
            ("extractBits(u(0xABCD1234), u(12), u(8))", 0xD1),
            ("extractBits(i(0x0000F000), u(12), u(4))", u32::MAX),
            ("extractBits(u(0xABCD1234), u(28), u(40))", 0xA),
            ("extractBits(i(-1), u(32), u(1))", 0),
            ("insertBits(u(0xFFFF), u(0x10), u(4), u(8))", 0xF10F),
            ("insertBits(u(1), u(7), u(0), u(32))", 7),
            ("dot(vec3(i(1), 2, 3), vec3(4, -5, 6))", 12),
            ("pack4xI8Clamp(vec4(i(-200), 200, -1, 2))", 0x02FF_7F80),
            ("unpack4xI8(u(0x00800000)).z", minus(128)),
            ("dot4U8Packed(u(0x01020304), 0x01010101u)", 10),
        ],
    );
}

#[test]
fn floats_have_the_known_answers_of_the_manual() {
    const NAN: u32 = 0x7FC0_0000;
    let (a, b, t) = (0.1f32, 0.7f32, 0.3f32);
    let bits = f32::to_bits;
    assert_values(
        "const E = exp(1.0); const TWICE = exp(vec2(log(E), 2.0)); const SIDE = u32(pow(2.0, 3.0));
         override rate = exp(1.0); override slower = log(rate) / 3;
         fn local() -> f32 { const k = sin(2.0); const twice = 2 * k; return twice; }",
        &[
            ("f(0) / f(0)", NAN),
            ("-(f(0) / f(0))", NAN),
            ("sqrt(f(-1))", NAN),
            ("bitcast<f32>(u(0xFFC12345))", NAN),
            ("f(1) / f(-0.0)", bits(f32::NEG_INFINITY)),
            ("f(1e-38) * f(0.01)", bits(1e-38 * 0.01)),
            ("f(0.1) * f(0.7) + f(0.3)", bits(a * b + t)),
            ("fma(f(0.1), 0.1, -0.01)", bits(a * a - 0.01)),
            ("fma(0.1f, 0.1, -0.01)", bits(a * a - 0.01)),
            ("f(16777216) + f(1) + f(1)", bits(16_777_216.0)),
            ("f(1) * (0.1 + 0.2)", bits((0.1f64 + 0.2) as f32)),
            ("f(3) / 4", bits(0.75)),
            ("u32(f(-3.5))", 0),
            ("u32(f(5e9))", u32::MAX),
            ("i32(f(-5e9))", 1 << 31),
            ("i32(f(0) / f(0))", 0),
            ("f32(u(0xFFFFFFFF))", bits(4_294_967_296.0)),
            ("u32(bool(f(-0.0))) + 2 * u32(bool(f(0) / f(0)))", 2),
            ("min(f(0) / f(0), 2)", bits(2.0)),
            ("max(2, f(0) / f(0))", bits(2.0)),
            ("saturate(f(0) / f(0))", 0),
            ("round(f(2.5))", bits(2.0)),
            ("round(f(-3.5))", bits(-4.0)),
            ("ceil(f(-0.5))", bits(-0.0)),
            ("trunc(f(-1.7))", bits(-1.0)),
            ("fract(f(-0.25))", bits(0.75)),
            ("f(-7.5) % 2", bits(-1.5)),
            ("sign(f(-0.0))", 0),
            ("mix(f(0.1), 0.7, 0.3)", bits(a * (1.0 - t) + b * t)),
            ("smoothstep(0, 1, f(0.3))", bits(t * t * (3.0 - 2.0 * t))),
            ("dot(vec3(f(0.1), 0.7, 0.3), vec3(0.7, 0.3, 0.1))", bits(a * b + b * t + t * a)),
            ("length(vec2(f(3), 4))", bits(5.0)),
            ("normalize(vec2(f(3), 4)).y", bits(0.8)),
            ("cross(vec3(f(1), 2, 3), vec3(4, 5, 6)).y", bits(6.0)),
            ("reflect(vec2(f(1), -1), vec2(0, 1)).y", bits(1.0)),
            ("(mat2x3(f(1), 2, 3, 4, 5, 6) * vec2(10, 1)).z", bits(36.0)),
            ("(vec3(f(1), 10, 100) * mat2x3(1, 2, 3, 4, 5, 6)).y", bits(654.0)),
            ("(mat2x2(f(1), 2, 3, 4) * mat2x2(5, 6, 7, 8))[1][0]", bits(31.0)),
            ("transpose(mat2x3(f(1), 2, 3, 4, 5, 6))[2].x", bits(3.0)),
            ("determinant(mat3x3(f(2), 0, 1, 1, 3, 2, 1, 1, 4))", bits(18.0)),
            ("modf(vec2(f(1.25), -2.5)).whole.y", bits(-2.0)),
            ("frexp(vec2(f(12), 1e-40)).exp.y", (-132i32) as u32),
            ("ldexp(f(3), -149)", 3),
            ("pack4x8unorm(vec4(f(0.5), 2, -1, 0.2))", 0x3300_FF80),
            ("pow(f(10), 3)", bits(1000.0)),
            ("pow(f(-2), 3)", bits(-8.0)),
            ("pow(f(-2), 0.5)", NAN),
            ("pow(f(0), 0)", bits(1.0)),
            ("log2(f(0.125))", bits(-3.0)),
            ("exp(f(0)) + cos(f(0)) + log(f(1))", bits(2.0)),
            ("E - exp(f(1))", 0),
            ("TWICE.y - exp(f(2))", 0),
            ("array<u32, SIDE>(0, 1, 2, 3, 4, 5, 6, 7)[u(7)]", 7),
            ("slower - log(exp(f(1))) / 3", 0),
            ("local() - 2 * sin(f(2))", 0),
        ],
    );
}

#[test]
fn statements_have_their_known_answers() {
    assert_values(
        "var<private> calls = 10u;
         fn counted(value: bool) -> bool { calls++; return value; }
         fn short_circuit() -> u32 {
             _ = counted(false) && counted(true) || counted(true) || counted(true);
             return calls;
         }
         fn collatz(first: u32) -> u32 {
             var steps = 0u;
             for (var n = first; n != 1; steps++) { n = select(n / 2, 3 * n + 1, n % 2 == 1); }
             return steps;
         }
         fn fibonacci(n: u32) -> u32 {
             var a = 0u; var b = 1u;
             for (var k = 0u; k < n; k++) { let old = a; a = b; b += old; }
             return a;
         }
         fn first_factors(n: u32) -> u32 {
             for (var a = 2u; a < n; a++) {
                 if a % 2 == 0 { continue; }
                 for (var b = a; b < n; b++) { if a * b == n { return 100 * a + b; } if a * b > n { break; } }
             }
             return 0;
         }
         fn cases(x: i32) -> u32 {
             var out = 1u;
             loop {
                 switch x {
                     case 1, 2: { out += 10; }
                     case 3, default: { if x == 9 { break; } out += 20; continue; }
                     case 4: { return 7; }
                 }
                 out += 100;
                 continuing { var fresh: u32; fresh++; out += 1000 * fresh; break if out > 2000; }
             }
             return out;
         }
         fn swap(a: ptr<function, u32>, b: ptr<function, u32>) { let old = *a; *a = *b; *b = old; }
         fn sorted(n: u32, at: u32) -> u32 {
             var all: array<u32, 40>;
             for (var k = 0u; k < n; k++) { all[k] = k * 37 % 41; }
             for (var k = 1u; k < n; k++) {
                 for (var j = k; j > 0 && all[j - 1] > all[j]; j--) { swap(&all[j - 1], &all[j]); }
             }
             return all[at];
         }
         struct Inner { a: vec2u, b: array<vec2u, 3> }
         fn nested(k: u32) -> u32 {
             var all = array(Inner(), Inner());
             all[k].b[k + 1][k] = 5;
             let copy = all;
             return copy[1].b[2].y * 10 + copy[k].b[k + 1][k - 1];
         }",
        &[
            ("short_circuit()", 12),
            ("collatz(u(27))", 111),
            ("fibonacci(u(30))", 832_040),
            ("fibonacci(20)", 6765),
            ("first_factors(u(91))", 713),
            ("first_factors(u(13))", 0),
            ("cases(i(2))", 2221),
            ("cases(i(3))", 2041),
            ("cases(i(9))", 2201),
            ("cases(i(4))", 7),
            ("sorted(u(40), u(39))", 40),
            ("nested(u(1))", 50),
        ],
    );
}

#[test]
fn random_words_are_the_projects_own_draws() {
    let text = "struct Cell { first: u32, words: array<u32, 7> }
        fn start() -> Cell { return Cell(random_below(0xFFFFFFFF), array<u32, 7>()); }
        fn tick(me: Cell) -> Cell {
            if here().x == 1 { _ = random(); }
            let words = array(bitcast<u32>(random()), random_below(1000), u32(chance(0.3)), 0,
                draw(u32(here().x) + 40, 9).y,
                draw_at(-7, 2147483647, 32, 4095).x, now());
            return Cell(me.first, words);
        }
        fn settle(me: Cell) -> Cell { var next = me; next.words[3] = random_below(1u << 31); return next; }";
    let seed = 0x1234_5678_9ABC_DEF0;
    for options in every_engine() {
        let mut world =
            Simulation::new(&scenario(text, 5, 4).with_edges(Edges::Walls).with_seed(seed), &options).unwrap();
        world.advance(3).unwrap();
        let (firsts, all) = (words(&mut world, "first"), words(&mut world, "words"));
        for (site, (first, found)) in world.scenario().size().rect().sites().zip(firsts.into_iter().zip(all.chunks(7)))
        {
            let draw = |tick, stream, site, n| Key::new(seed, tick, Stream(stream)).draw(site, n);
            let word = |k: u32| {
                let k = k + u32::from(site.x == 1);
                draw(2, 129, site, k / 2)[k as usize % 2]
            };
            let expected = [
                ((word(0) >> 8) as f32 / 16_777_216.0).to_bits(),
                ((u64::from(word(1)) * 1000) >> 32) as u32,
                Chance::new(0.3f32.into()).happens(word(2)).into(),
                draw(2, 130, site, 0)[0] >> 1,
                draw(2, site.x as u8 + 40, site, 9)[1],
                draw(2, 32, Site::new((site.x + 3) % 5, (site.y + 3) % 4), 4095)[0],
                2,
            ];
            assert_eq!((first, found), (draw(0, 128, site, 0)[0] - 1, &expected[..]), "{site} with {options:?}");
        }
    }
}

#[test]
fn a_chance_is_exact_at_its_very_threshold() {
    // Each site's chances lie half a step on either side of its own word.
    let text = "struct Cell { word: u32, happened: array<bool, 5> }
        override zero = 0.0;
        fn tick(me: Cell) -> Cell {
            let word = draw(129, 0).x;
            let p = (f32(word) + select(0.49, 0.5, now() == 0)) * 0x1p-32;
            return Cell(word, array(chance(p), chance(1), chance(-1), chance(zero / zero), chance(1e-30)));
        }";
    let mut world = world(text, 1024, Backend::Cpu);
    for half in [0.5, 0.49] {
        world.advance(1).unwrap();
        let (all, happened) = (words(&mut world, "word"), words(&mut world, "happened"));
        assert!(all.iter().filter(|word| **word < 1 << 16).count() > 5);
        for (word, happened) in all.into_iter().zip(happened.chunks(5)) {
            let chance = Chance::new(f64::from(word as f32 + half) / 4_294_967_296.0);
            assert_eq!(happened, [chance.happens(word).into(), 1, 0, 0, 0], "{word}");
        }
    }
}

#[test]
fn neighbours_go_round_a_small_torus_and_are_zeros_beyond_a_wall() {
    let text = "struct Cell { number: i32, far: i32, clockwise: array<i32, 8>, is_inside: bool }
        fn start() -> Cell { var me: Cell; me.number = 1 + here().x + size().x * here().y; return me; }
        fn tick(me: Cell) -> Cell {
            var next = Cell(me.number, at(-32, 31).number, me.clockwise, inside(-2, 1));
            for (var d = 0u; d < 8; d++) { next.clockwise[d] = around(d).number; }
            return next;
        }";
    for (options, edges) in every_engine().into_iter().flat_map(|it| [(it.clone(), Edges::Torus), (it, Edges::Walls)]) {
        let mut world = Simulation::new(&scenario(text, 3, 5).with_edges(edges), &options).unwrap();
        world.advance(2).unwrap();
        let mut at_corner = |field: &str, count: usize| words(&mut world, field)[..count].to_vec();
        let found = [at_corner("far", 1), at_corner("clockwise", 8), at_corner("is_inside", 3)].concat();
        let expected = match edges {
            Edges::Torus => [5, 13, 14, 2, 5, 4, 6, 3, 15, 1, 1, 1],
            _ => [0, 0, 0, 2, 5, 4, 0, 0, 0, 0, 0, 1],
        };
        assert_eq!(found, expected, "{edges} with {options:?}");
    }
}

#[test]
fn sums_are_exact_and_do_not_wrap() {
    let text = "struct Cell { x: f32 }
        struct Figures { large: u32, negative: i32, tiny: f32, cancelling: f32, rising: f32, both: f32 }
        fn start() -> Cell { return Cell(select(-0.0, 1, here().y > 0)); }
        fn tick(me: Cell) -> Cell { return me; }
        fn measure(me: Cell) -> Figures {
            let cancelling = array(3e38, 0.25, -3e38, -1.0)[here().x % 4];
            return Figures(0xFFFFFFFF, -2000000000, 0x1.8p-32, cancelling, 1 / abs(me.x),
                select(1.0, -1.0, here().x == 0) / me.x);
        }";
    for backend in BACKENDS {
        let statistics = world(text, 8, backend).statistics().unwrap();
        let values = Vec::from_iter(statistics.names().map(|name| statistics.value(name).unwrap().to_string()));
        let expected = [56.0, 64.0 * f64::from(u32::MAX), -128e9, 2f64.powi(-25), -12.0, f64::INFINITY, f64::NAN];
        assert_eq!(values, expected.map(|it| it.to_string()), "{backend}");
    }
}

#[test]
fn an_authors_names_never_meet_the_engines() {
    let text = "struct Cell { sites: u32 }
        const THREADS = 3u; const SIGN = 4u; override band = 5u;
        fn stored(place: u32) -> u32 { return place + THREADS; }
        fn high_product(a: u32, b: u32) -> u32 { return a + b; }
        fn exp(x: u32) -> u32 { return x + 1; }
        fn tick(me: Cell) -> Cell { let size = exp(stored(SIGN)); return Cell(high_product(size, band)); }";
    for backend in BACKENDS {
        let mut world = world(text, 3, backend);
        world.advance(1).unwrap();
        assert_eq!(words(&mut world, "sites"), [13; 9]);
    }
}
