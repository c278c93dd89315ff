//! Fuzzes rules, values and whole configs. Inputs come from a grammar, and half are then damaged.
//!
//! The seed is fixed unless `COVAUDIT_FUZZ=N` asks for N rounds of each. A failure prints its config.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::model;
use crate::config::{Config, Model};
use crate::cover::{Effort, Request};

use crate::text::SourceText;

/// Each line is a name and what it may stand for. The first choice of a name never recurses.
const GRAMMAR: &str = r#"
BOOL: flag ; side == SIDE ; opt != OPT ; name == TEXT ; INT CMP INT ; INT as f64 CMP FLOAT
BOOL: ! ( BOOL ) ; ( BOOL ) LOGIC ( BOOL ) ; if BOOL { BOOL } else { BOOL } ; matches! ( n , N )
BOOL: matches! ( ( n , opt , side ) , ( N , O , S ) | ( .. , S ) if BOOL )
BOOL: match opt { O if BOOL => BOOL , O => BOOL , _ => BOOL }
BOOL: if let S = side { BOOL } else { BOOL } ; [ INT , LIMIT ] . contains ( & n )
BOOL: ( LIMIT .. LIMIT ) . contains ( & ( INT ) ) ; opt . is_some ( ) && opt . unwrap ( ) CMP INT
BOOL: name . TEST ( TEXT ) ; name . is_empty ( ) ; ( n , side ) == ( LIMIT , SIDE )
INT: n ; n ; LIMIT ; ( INT OP INT ) ; ( - INT ) ; n . pow ( INT ) ; n . min ( INT )
INT: ( INT ) . abs ( ) ; name . len ( ) ; ( flag as u8 ) ; ( FLOAT as i32 )
LIMIT: 1 ; 0 ; -1 ; 2u8 ; 0x7f ; b'a' ; 127 ; usize::MAX ; i128::MIN ; i128::MAX
FLOAT: 2.5 ; 1e308 ; -0.0 ; 3f32 ; f64::INFINITY
OP: + ; - ; * ; / ; % ; & ; | ; ^ ; << ; >>
CMP: == ; != ; < ; <= ; > ; >=
LOGIC: && ; || ; ^ ; ==
SIDE: Left ; Side::Right ; a::Side::Left ; "Side::Left"
OPT: None ; Some ( 1 ) ; Option::Some ( 0x1 )
TEXT: "é" ; "" ; r"é"
TEST: contains ; starts_with ; ends_with
N: _ ; LIMIT ; LIMIT ..= LIMIT ; LIMIT .. ; N | N ; ( N )
O: _ ; None ; Some ( _ ) ; Some ( 0 .. 9 ) ; O | O
S: _ ; Left ; Side::Right ; & Left
VALUE: Left ; LIMIT ; FLOAT ; TEXT ; 'é' ; b"a" ; true ; a::B ; r#if ; 4k ; x-y.1 ; - VALUE
VALUE: & VALUE ; Some ( VALUE ) ; Some ( VALUE ) ; ( VALUE , VALUE ) ; [ VALUE , VALUE ]
VALUE: P { x : VALUE } ; Vec::<u8>::new ( ) ; vec! [ VALUE ]
USE: true ; v != VALUE ; v == v ; v . is_none ( ) ; matches! ( v , SHAPE | _ )
USE: matches! ( v , SHAPE )
SHAPE: _ ; Left ; Some ( SHAPE ) ; Some ( -5 .. 5 ) ; Some ( 'a' ..= 'é' ) ; ( SHAPE , .. )
SHAPE: P { x : SHAPE }
CONFIG: TOP \n [space.s] \n SHARE \n RULES \n ROWS \n [space.s.params] \n a = A \n b = B \n c-d = [ true , false ]
TOP: #comment ; fail-under = 90 ; lints = { missing = 'deny' }
SHARE: strength = 1 ; strength = 3 ; fail-under = 0.5
SHARE: stronger = [ { params = [ 'a' , 'b' , 'c-d' ] , strength = 3 } ]
RULES: forbid = [ ] ; forbid = [ RULE , RULE ] ; require = [ RULE ]
RULE: 'a==1&&b==x' ; "c_d||a>1" ; { when = '''a==2&&!c_d''' , rejected = true }
RULE: { when = 'b!=y' , reason = 'é' }
ROWS: rows = [ ] ; rows = [ ROW , ROW ] ; must-include = [ ROW , ROW ]
ROW: { a = 2 } ; { b = 'x' , c-d = true } ; { a = 0x1 , b = 'y' , c_d = false }
A: [ 1 , 2 ] ; [ +1 , '2' , 1e3 ] ; { values = [ 1 , 2 ] , invalid = [ 0 , -1 ] , default = 1 }
B: [ 'x' , 'y' ] ; [ { name = 'x' , match = '_' , example = 1 } , 'y' ]
"#;

/// What damage puts in, beside the words of the grammar.
const STRAYS: &str = "u0::MAX é::MAX 1e999 0x 170141183460469231731687303715884105728 # #[a] @ ; \" ' \\ // /* */ /// \
                      \u{feff} \u{a0} \u{0} \r \t inf nan 1979-05-27 'auto' call [[space]] space.t.params.a";

const PARAMS: &str = "n = [0, 1, 5, 'i128::MIN']\nside = ['Side::Left', 'Side::Right']\n\
                      opt = ['None', 'Some(1)']\nname = ['', 'é']\nflag = [false, true]";

struct Writer {
    random: Rng,
    grammar: BTreeMap<&'static str, Vec<&'static str>>,
    words: Vec<&'static str>,
}

impl Writer {
    fn new(random: Rng) -> Self {
        let mut grammar: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, choices) in GRAMMAR.lines().filter_map(|line| line.split_once(": ")) {
            grammar.entry(name).or_default().extend(choices.split(" ; "));
        }
        let words = GRAMMAR.split_whitespace().chain(STRAYS.split(' ')).collect();
        Self { random, grammar, words }
    }

    fn expand(&mut self, word: &'static str, depth: usize, out: &mut Vec<&'static str>) {
        let Some(choices) = self.grammar.get(word) else {
            return out.push(if word == r"\n" { "\n" } else { word });
        };
        let choice = choices[if depth == 0 { 0 } else { self.random.usize(..choices.len()) }];
        choice.split(' ').for_each(|word| self.expand(word, depth.saturating_sub(1), out));
    }

    /// A text of the grammar, perhaps with a few words replaced, added or dropped, or a character lost.
    fn write(&mut self, name: &'static str) -> String {
        let (mut parts, depth) = (Vec::new(), self.random.usize(2..6));
        self.expand(name, depth, &mut parts);
        for _ in 0..self.random.usize(..6).saturating_sub(3) {
            let at = self.random.usize(..parts.len());
            let word = self.words[self.random.usize(..self.words.len())];
            match self.random.usize(..3) {
                0 => parts[at] = word,
                1 => parts.insert(at, word),
                _ => parts[at] = "",
            }
        }
        let mut text = parts.join(if self.random.usize(..8) == 0 { "" } else { " " });
        if self.random.usize(..8) == 0 && !text.is_empty() {
            text.remove(text.floor_char_boundary(self.random.usize(..text.len())));
        }
        text
    }

    /// As a TOML string, without escapes if it can be, since only then do errors point into it.
    fn quoted(&mut self, name: &'static str) -> String {
        let text = self.write(name);
        if text.contains("'''") || text.contains(['\0', '\r']) {
            serde_json::to_string(&text).unwrap()
        } else {
            format!("'''{text}'''")
        }
    }
}

/// Every config is refused at a place that exists, or else is read and can be completed.
fn check(toml: &str) -> Option<Model> {
    if Config::parse(&SourceText::new("", toml)).is_ok_and(|config| config.spaces.is_empty()) {
        return None;
    }
    let model = model(toml).map_err(|error| (error.at.text().len(), error.at.column())).ok()?;
    let request = Request { effort: Effort::Quick, ..Request::default() };
    let (existing, must_include) = (&model.declared[..], &model.must_include[..]);
    model.goal.generate(&Request { existing, must_include, ..request }).unwrap();
    model.rejections.generate(&request).unwrap();
    assert!(model.goal.excluded().all(|(_, why)| !why.rules.is_empty()));
    Some(model)
}

/// `is_read` checks a config. A fair share must be read, or the rounds would test only the refusals.
fn fuzz(write: fn(&mut Writer) -> String, is_read: fn(&str) -> bool) {
    let asked = std::env::var("COVAUDIT_FUZZ").ok().map(|rounds| rounds.parse().unwrap());
    let (rounds, random) = asked.map_or((500, Rng::with_seed(0)), |rounds| (rounds, Rng::new()));
    let mut writer = Writer::new(random);
    let read = (0..rounds).map(|_| write(&mut writer)).filter(|toml| {
        std::panic::catch_unwind(|| is_read(toml))
            .unwrap_or_else(|_| panic!("in this config:\n{toml}"))
    });
    let read = read.count();
    println!("{read} of {rounds} were read");
    assert!(read > rounds / 10 && read < rounds);
}

fn valid_rows(model: &Model) -> usize {
    model.space.valid_rows(usize::MAX).unwrap().len()
}

#[test]
fn rules() {
    fuzz(
        |writer| {
            format!("[space.s]\nforbid = [{}]\n[space.s.params]\n{PARAMS}", writer.quoted("BOOL"))
        },
        |toml| {
            let Some(forbidden) = check(toml) else { return false };
            // Forbidding and requiring one rule divide the rows between them.
            let required = match model(&toml.replacen("forbid", "require", 1)) {
                Ok(required) => valid_rows(&required),
                Err(error) if error.message.contains("no valid row") => 0,
                // It cannot be evaluated on a row that, as a `forbid` rule, it excludes anyway.
                Err(_) => return true,
            };
            assert_eq!(valid_rows(&forbidden) + required, 64);
            true
        },
    );
}

#[test]
fn values() {
    let write = |writer: &mut Writer| {
        let [rule, one, other, stray] =
            ["USE", "VALUE", "VALUE", "VALUE"].map(|name| writer.quoted(name));
        // Another spelling of the first value is found by its tokens, not by its text.
        let asked = if writer.random.usize(..4) == 0 { stray } else { one.replace(' ', "  ") };
        let key = if writer.random.bool() {
            format!("require = [{rule}]")
        } else {
            format!("rows = [{{ v = {asked} }}]")
        };
        format!("[space.s]\n{key}\nparams.v = [{one}, {other}]")
    };
    fuzz(write, |toml| check(toml).is_some());
}

#[test]
fn configs() {
    fuzz(|writer| writer.write("CONFIG"), |toml| check(toml).is_some());
}
