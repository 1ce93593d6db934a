//! What an author is told of a mistake.

use cellarium::{Error, Scenario};

use super::refusal;

const HEAD: &str = "struct Cell { state: u32, heat: f32 }\noverride rate: f32 = 0.5;\n";
const TICK: &str = "fn tick(me: Cell) -> Cell { return me; }\n";

/// Each line has some code with `«` and `»` around what the carets must mark, and after `=>` words of the message.
fn assert_refusals(file: impl Fn(&str) -> String, cases: &str) {
    let mut wrong = Vec::new();
    for (code, words) in cases.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let marked = file(&code.replace('¶', "\n"));
        let (before, within) = marked.split_once('«').unwrap();
        let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count());
        let carets = "^".repeat(within.split('»').next().unwrap().chars().count());
        let said = refusal(&marked.replace(['«', '»'], ""));
        let has_place = said.starts_with(&format!("m.wgsl: line {line}, column {}: ", column + 1));
        if !has_place || !said.contains(words) || !said.ends_with(&format!("| {}{carets}", " ".repeat(column))) {
            wrong.push(format!("{code}\n{said}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_mistake_shows_the_authors_line_with_carets_and_its_line_is_data() {
    let text = format!("{HEAD}fn tick(me: Cell) -> Cell {{\n\treturn arond(0); // é\x1b\n}}");
    let Err(Error::Input(why)) = Scenario::from_wgsl("m.wgsl", &text) else { panic!() };
    let expected = "m.wgsl: line 4, column 9: unknown name `arond` (did you mean `around`?)\n  \
        4 |  return arond(0); // é\n    |         ^^^^^";
    assert_eq!((why.to_string().as_str(), why.line()), (expected, Some(4)));
}

#[test]
fn mistakes_in_a_rule_are_explained() {
    assert_refusals(
        |code| format!("{HEAD}fn tick(me: Cell) -> Cell {{\n{code}\nreturn me; }}"),
        "let x = me.«stat»; => did you mean `state`?
         let x = «heat»; => as in `me.heat`
         let x = «rat»; => did you mean `rate`?
         let x = «sqr»(2.0); => did you mean `sqrt`?
         { let y = 1; } let x = «y»; => only to the end of its block
         let «active» = 1; => WGSL reserves the word `active`
         if «me.state & 1 == 0» {} => needs brackets: `(x & 1) == 0`
         let x = «me.state + me.heat»; => cannot take `u32` and `f32`. WGSL converts nothing by itself
         let x = «me.state * 0.5»; => mixes a whole number with a fraction
         let x = «Cell(1)»; => takes all its fields, or none: `state: u32, heat: f32`
         let x = «Cell(me.heat, 1)»; => value 1 of this `Cell` is for `state: u32`
         if «me.state» {} => write `x != 0`
         «me.state» = 1; => Write `var next = me;`
         let x = 1; «x» = 2; => Only a `var` can
         «rate» = 1; => `rate` is a parameter
         let x = «1» let y = 2; => a `;` is missing after this
         let x = «at(1)»; => `at(dx: i32, dy: i32)`
         for (var d = 0; d < 8; d++) { let c = «around(d)»; } => A plain `0` is an `i32`
         float «x» = 1.0; => `var x: f32`
         var x: «float»; => Write `f32`
         if true «and» false {} => Write `&&`
         if (true) «return» me; => every body has braces
         if me.state «=» 1 {} => write `==`
         let x = me.heat *«* 2»; => `pow(x, y)`
         let x = «me.heat ^ 2»; => `pow(x, y)`
         let x = true «?» 1 : 2; => `select(b, a, c)`
         let x = 1 «−» 2; => pasted from a document
         let x = «exp»(me.state); => has type `u32`
         let x = «random»; => `random(…)`
         let x = «-me.state»; => `-i32(x)`
         let x = «(»1 + 2; => is not closed
         «/*» open => has no `*/`
         let x: «f16» = 1; => no `f16`
         let x = «1.0lf»; => only `u32`, `i32`, `f32` and `bool`
         let x = «at(33, 0)»; => may be up to 32
         «discard;» => cannot use this statement",
    );
}

#[test]
fn mistakes_in_declarations_are_explained() {
    assert_refusals(
        |code| format!("{HEAD}{TICK}{code}"),
        "«@group»(0) @binding(0) var<storage> b: array<u32>; => no bindings
         «@compute» @workgroup_size(1) fn main() {} => no entry points
         «var»<workgroup> w: u32; => no workgroup memory
         var<private> a: «atomic»<u32>; => no atomics
         var «x»: u32; => `var<private>`
         «let» x = 1; => write `const`
         const X «=» => ends in the middle of `X`
         const X = «rate»; => Make it an `override` too
         fn «chance»(p: f32) -> bool { return true; } => every model can call
         fn «again»() { again(); } => no recursion
         fn «start»(me: Cell) -> Cell { return me; } => this must be `fn start() -> Cell`
         fn «measure»(me: Cell) -> f32 { return 1; } => a struct of numbers
         fn «color_hot»(me: Cell) -> vec4f { return vec4f(); } => `fn color_hot(me: Cell) -> vec3f`
         fn «colour»(me: Cell) -> vec3f { return vec3f(); } => did you mean `color`?
         fn «Start»() -> Cell { return Cell(); } => did you mean `start`?
         fn «color_Heat»(me: Cell) -> vec3f { return vec3f(); } => called `heat`, and letter case does not count
         fn near() -> Cell { return «at(0, 1)»; }¶fn start() -> Cell { return near(); } => cannot be called from `start`
         fn color(me: Cell) -> vec3f { return vec3(«random()»); } => Use `draw` there
         /// @table(4)¶fn t(i: u32) -> u32 { return «now()»; } => cannot be called from a table
         var<private> p = 1u;¶/// @table(4)¶fn t(i: u32) -> u32 { return «p»; } => only on its index and the parameters
         /// @table(4)¶fn «t»(i: i32) -> i32 { return i; } => a table takes a `u32`
         /// «@table(0)»¶fn t(i: u32) -> u32 { return i; } => a whole number from 1
         override «speed»: f32; => needs a default
         override «Seed» = 1; => cellarium has its own use for that
         override «RATE» = 1; => already a parameter called `rate`
         override a = 1; «///» Help => on the line above
         /// «@rnage(0, 1)»¶override a = 0.5; => did you mean `range`?
         /// «@range(1, 0)»¶override a = 0.5; => the least and the greatest
         /// «@range(0, 1.5)»¶override a = 1u; => the least and the greatest
         /// «@range» 0 to 1¶override a = 0.5; => in round brackets
         /// @range(0, 1)¶override «a» = 1.5; => must be a number from 0 to 1, not 1.5
         /// @choices(a, b)¶override «c» = 2u; => from 0 to 1, for its choices
         /// «@choices(a, A)»¶override c = 0u; => different names
         const «REACH» = 33; => from 0 to 32
         const REACH = 1;¶fn far() -> Cell { return «at(0, -2)»; } => beyond `REACH`, which is 1
         struct F { «Tick»: u32 }¶fn measure(me: Cell) -> F { return F(); } => a column cannot be called `Tick`
         //! «@size(2)» => each side from 3
         //! «@size(9)» @multiple(2) => multiples of 2
         //! «@edges(plane)» => `torus` or `walls`",
    );
    assert_refusals(
        |code| format!("{code}\n{TICK}"),
        "struct «cell» { a: u32 } => needs a `struct Cell`
         struct Cell { a: u32«;» b: u32 } => commas between them
         struct Cell { «a»: vec2f } => the first field must be one number
         struct Cell { a: u32, «m»: mat2x2f } => a field is a `u32`
         struct «Cell» { a: u32, b: array<u32, 64> } => has 260 bytes, and may have up to 256
         struct Cell { a: u32, «population»: u32 } => cellarium has its own use
         struct Cell { v_x: u32, «v»: vec2u } => already a column called `v_x`",
    );
    assert!(
        refusal(&format!("{HEAD}fn Tick(me: Cell) -> Cell {{ return me; }}"))
            .contains("3, column 4: a model needs its rule")
    );
    assert!(refusal("").contains("a model needs a `struct Cell`"));
}
