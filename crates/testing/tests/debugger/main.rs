//! What a debugger is shown under `-g`.
//!
//! Each program stores markers, such as `out[0] = 9000`. The module is rewritten to store, in a marker's place, what
//! the debug information gives as the value of some variable there.

use std::collections::HashMap;

use tephrite::spirv::{assemble, disassemble};
use tephrite_run::{Job, Program};
use tephrite_testing::{Build, Rig, validate};

const FIRST_MARKER: usize = 9000;

/// A module's assembly, word by word.
struct Listing(Vec<Vec<String>>);

impl Listing {
    fn new(rig: &Rig, name: &str, source: &str, build: Build) -> Self {
        let words = rig.compile_source(name, source.as_bytes(), &["-g".into()], build).unwrap();
        validate(&words).unwrap();
        let text = disassemble(&words, &Default::default()).unwrap();
        // The source's text is one string of many lines, which stays whole enough for the assembler.
        Self(text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect())
    }

    /// The operands of a definition, after its opcode or its number in an extended set.
    fn operands(&self, id: &str) -> &[String] {
        let line = self.0.iter().find(|line| line.len() > 2 && line[0] == id && line[1] == "=").unwrap();
        &line[if line[2] == "OpExtInst" { 6 } else { 3 }..]
    }

    /// The name that is a description's first operand.
    fn name(&self, id: &str) -> &str {
        self.operands(&self.operands(id)[0])[0].trim_matches('"')
    }

    fn kind(&self, id: &str) -> &str {
        &self.0.iter().find(|line| line.len() > 5 && line[0] == id).unwrap()[5]
    }

    /// The operands of each debug instruction of one kind above a position, last first.
    fn above(&self, at: usize, kind: &str) -> impl Iterator<Item = &[String]> {
        self.0[..at].iter().rev().filter(move |line| line.get(5).is_some_and(|it| it == kind)).map(|line| &line[6..])
    }

    fn marker(&self, index: usize) -> usize {
        let ending = format!("_{}", FIRST_MARKER + index);
        self.0.iter().position(|line| line.len() > 2 && line[0] == "OpStore" && line[2].ends_with(&ending)).unwrap()
    }

    /// The descriptions of the variables that are in scope at a position, and where they are kept, by name.
    fn visible(&self, at: usize) -> HashMap<&str, &[String]> {
        let mut scopes = vec![&self.above(at, "DebugScope").next().unwrap()[0]];
        while self.kind(scopes[scopes.len() - 1]) == "DebugLexicalBlock" {
            scopes.push(&self.operands(scopes[scopes.len() - 1])[3]);
        }
        let mut visible = HashMap::new();
        for declared in self.above(at, "DebugDeclare").filter(|it| scopes.contains(&&self.operands(&it[0])[5])) {
            visible.entry(self.name(&declared[0])).or_insert(declared);
        }
        visible
    }

    fn names_at(&self, marker: usize) -> String {
        let mut names: Vec<_> = self.visible(self.marker(marker)).into_keys().collect();
        names.sort_unstable();
        names.join(" ")
    }

    fn lines(&self) -> Vec<u32> {
        self.above(self.0.len(), "DebugLine").map(|line| self.operands(&line[1])[1].parse().unwrap()).collect()
    }

    /// Replaces a marker with the `int` at a path such as `item.counts.1`.
    fn probe(&mut self, marker: usize, path: &str) {
        let (at, mut steps) = (self.marker(marker), path.split('.'));
        let declared = self.visible(at)[steps.next().unwrap()];
        let (mut ty, mut indices) = (&self.operands(&declared[0])[1], String::new());
        for step in steps {
            let operands = self.operands(ty);
            let index =
                step.parse().unwrap_or_else(|_| operands[9..].iter().position(|it| self.name(it) == step).unwrap());
            ty = if self.kind(ty) == "DebugTypeComposite" {
                &self.operands(&operands[9 + index])[1]
            } else {
                &operands[0]
            };
            indices += &format!(" %index{index}");
        }
        assert_eq!(self.name(ty), "int", "{path}");
        let code = format!(
            "%place{marker} = OpAccessChain %probed {} {indices}
             %value{marker} = OpLoad %int %place{marker}
             %word{marker} = OpBitcast %uint %value{marker}
             OpStore {} %word{marker}",
            declared[1], self.0[at][1]
        );
        self.0[at] = vec![code];
    }

    fn assemble(mut self) -> Vec<u32> {
        let mut declarations = vec!["%probed = OpTypePointer Function %int".to_string()];
        declarations.extend((0..8).map(|index| format!("%index{index} = OpConstant %uint {index}")));
        let first_function = self.0.iter().position(|line| line.get(2).is_some_and(|it| it == "OpFunction")).unwrap();
        self.0.insert(first_function, declarations);
        let lines: Vec<_> = self.0.iter().map(|line| line.join(" ")).collect();
        assemble(lines.join("\n"), &Default::default()).unwrap()
    }
}

/// Runs a program, whose `given` is 2, 3, and compares what is shown at each marker.
fn assert_shown(name: &str, source: &str, expected: &[(&str, i32)]) {
    let rig = Rig::new();
    for build in Build::ALL.into_iter().filter(|build| build.optimize) {
        let mut listing = Listing::new(&rig, name, source, build);
        expected.iter().enumerate().for_each(|(marker, (path, _))| listing.probe(marker, path));
        let program = Program::new(rig.device(build.driver), &listing.assemble()).unwrap();
        let out = format!("result=zeros:{}", expected.len());
        let outcome = Job::parse(["--global", "1", "given=2,3", &out]).unwrap().run(&[program]).unwrap();
        let result = outcome.read("result").unwrap();
        let shown = result.numbers().map(|word| word.to_string().parse::<u32>().unwrap() as i32);
        let paths = expected.iter().map(|it| it.0);
        assert_eq!(paths.zip(shown).collect::<Vec<_>>(), expected, "{build}");
    }
}

const KERNEL: &str = "
typedef struct { char tag; int counts[2]; union { int whole; uint bits; } either; } Item;
void bump(Item *item, int by) { item->counts[1] += by; }
kernel void test(global uint *result, global const int *given)
{
    int sign = 1;
    if (given[0] > 1) sign = -1; else sign = 7;
    result[0] = 9000;
    Item item = {1, {-3, 4}, {-8}};
    result[1] = 9001;
    for (int i = 0; i < given[0]; i++) {
        int twice = 2 * i;
        result[2] = 9002;
        bump(&item, twice);
        if (twice > 100)
            break;
    }
    result[3] = 9003;
    int other = 5, *chosen = given[1] > 2 ? &item.either.whole : &other;
    *chosen = -20;
    result[4] = 9004;
    int8 wide = (int8)(0, 1, 2, 3, 4, 5, 6, 7) - given[1];
    result[5] = 9005;
    item.counts[given[0] - 2] = 11;
    result[6] = 9006;
}";

const SHADER: &str = "#version 450
layout(binding = 0) buffer Result { uint words[]; } result;
layout(binding = 1) buffer Given { int numbers[]; } given;
struct Pair { float first; int second; };
void negate(int value, out int negated)
{
    negated = -value;
    result.words[0] = 9000;
}
void main()
{
    Pair pair = Pair(0, 0);
    negate(given.numbers[1], pair.second);
    if (given.numbers[0] > 1) pair.second *= 2; else pair.second = 6;
    result.words[1] = 9001;
    for (int i = 0; i < given.numbers[0]; i++) {
        const ivec2 both = ivec2(i, i + 10);
        result.words[2] = 9002;
        if (i > 100)
            break;
    }
    result.words[3] = 9003;
}";

#[test]
fn values_in_a_kernel_follow_branches_loops_calls_and_pointers() {
    let expected = [
        ("sign", -1),
        ("item.counts.0", -3),
        ("i", 1),
        ("item.counts.1", 6),
        ("item.either.whole", -20),
        ("wide.7", 4),
        ("item.counts.0", 11),
    ];
    assert_shown("test.cl", KERNEL, &expected);
}

#[test]
fn values_in_a_shader_follow_branches_loops_and_calls() {
    assert_shown("test.comp", SHADER, &[("negated", -3), ("pair.second", -6), ("both.1", 11)]);
}

#[test]
fn variables_end_with_their_blocks() {
    let rig = Rig::new();
    let kernel = Listing::new(&rig, "test.cl", KERNEL, Build::ALL[0]);
    assert_eq!(kernel.names_at(2), "chosen given i item other result sign twice wide");
    assert_eq!(kernel.names_at(3), "chosen given item other result sign wide");
    let shader = Listing::new(&rig, "test.comp", SHADER, Build::ALL[0]);
    assert_eq!([0, 2, 3].map(|marker| shader.names_at(marker)), ["negated value", "both i pair", "pair"]);
}

#[test]
fn a_break_has_its_line() {
    let rig = Rig::new();
    for (name, source) in [("test.cl", KERNEL), ("test.comp", SHADER)] {
        let line = source.lines().position(|line| line.contains("break;")).unwrap() as u32 + 1;
        assert!(Listing::new(&rig, name, source, Build::ALL[0]).lines().contains(&line), "{name}");
    }
}

#[test]
fn functions_globals_and_the_entry_point_are_described() {
    let rig = Rig::new();
    let names = |listing: &Listing, kind| -> Vec<String> {
        listing.above(listing.0.len(), kind).map(|it| listing.operands(&it[0])[0].replace('"', "")).collect()
    };
    let kernel = Listing::new(&rig, "test.cl", KERNEL, Build::ALL[0]);
    assert_eq!(names(&kernel, "DebugFunction"), ["test", "bump"]);
    assert_eq!(kernel.name(&kernel.above(kernel.0.len(), "DebugEntryPoint").next().unwrap()[0]), "test");
    let shader = Listing::new(&rig, "test.comp", SHADER, Build::ALL[0]);
    assert_eq!(names(&shader, "DebugFunction"), ["main", "negate"]);
    assert_eq!(names(&shader, "DebugSource"), ["test.comp"]);
    assert!(names(&shader, "DebugGlobalVariable").contains(&"given".into()));
}
