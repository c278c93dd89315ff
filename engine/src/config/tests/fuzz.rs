//! Seeded fuzzing of rules, values and whole configs. `COVAUDIT_FUZZ=N` runs N rounds of each.

use super::model;
use crate::config::Config;
use crate::text::SourceText;

const WORDS: &str = "n side opt name flag Left Side::Right Some None _ .. ..= ( ) ( ) [ ] { } , == != < <= >> << && || ! - + * / % & | ^ = => . :: \
    if else match let as matches! contains pow abs len unwrap is_some starts_with f64 u8 i128::MIN usize::MAX u0::MAX é é::MAX r#if 0 1 -1 2.5 1e999 0x \
    170141183460469231731687303715884105728 \"a\" \"é\" 'é' b'a' b\"a\" true # #[a] @ ; \" \\ // /* */ /// \u{feff} \u{0} \n";

const RULES: [&str; 8] = [
    "n == 1 && side != Left || ! flag",
    "if n / 2 > 0 { opt == Some ( 1 ) } else { name . len ( ) < 2 }",
    "matches! ( ( n , opt ) , ( 0 ..= 1 , Some ( _ ) ) | ( .. , None ) if flag )",
    "match side { Left if flag => n . pow ( 2 ) << 1 == 2 , _ => true }",
    "[ 0 , 1 ] . contains ( & n ) && ( 1 .. 3 ) . contains ( & n )",
    "opt . is_some ( ) && opt . unwrap ( ) as f64 > 2.5",
    "if let Some ( 0 .. 9 ) = opt { name . starts_with ( 'é' ) } else { true }",
    "( n , side ) == ( 1 , Side::Right )",
];

const PARAMS: &str = "n = [0, 1, 'i128::MIN']\nside = ['Side::Left', 'Side::Right']\nopt = ['None', 'Some(1)']\n\
                      name = ['', 'é']\nflag = [false, true]";

/// Xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }

    /// `text` with a few of its words replaced, added or dropped.
    fn mutate(&mut self, text: &str, words: &[&str]) -> String {
        let mut parts: Vec<&str> = text.split(' ').collect();
        for _ in 0..self.below(4) {
            let (at, word) = (self.below(parts.len()), words[self.below(words.len())]);
            match self.below(3) {
                0 => parts[at] = word,
                1 => parts.insert(at, word),
                _ => parts[at] = "",
            }
        }
        parts.join(if self.below(8) == 0 { "" } else { " " })
    }
}

/// Every config is read or refused, with a place that exists, and some are each.
fn fuzz(mut config: impl FnMut(&mut Random, &[&str]) -> String) {
    let rounds = std::env::var("COVAUDIT_FUZZ").map_or(500, |rounds| rounds.parse().unwrap());
    let (mut random, words) = (Random(0x9e37_79b9_7f4a_7c15), WORDS.split(' ').collect::<Vec<_>>());
    let is_read = |toml: String| {
        let has_no_space =
            Config::parse(&SourceText::new("", &toml)).is_ok_and(|config| config.spaces.is_empty());
        let outcome = std::panic::catch_unwind(|| {
            has_no_space
                || model(&toml).map_err(|error| (error.at.text().len(), error.at.column())).is_ok()
        });
        outcome.unwrap_or_else(|_| panic!("this config panics:\n{toml}"))
    };
    let read = (0..rounds).filter(|_| is_read(config(&mut random, &words))).count();
    assert!(read > rounds / 20 && read < rounds, "{read} of {rounds} were read");
}

fn quoted(text: &str) -> String {
    if text.contains("'''") || text.contains('\0') {
        serde_json::to_string(text).unwrap()
    } else {
        format!("'''{text}'''")
    }
}

#[test]
fn rules() {
    fuzz(|random, words| {
        let rule = RULES[random.below(RULES.len())];
        format!(
            "[space.s]\nforbid = [{}]\n[space.s.params]\n{PARAMS}",
            quoted(&random.mutate(rule, words))
        )
    });
}

#[test]
fn values() {
    fuzz(|random, words| {
        let [one, other, asked] = ["Some ( - 1 )", "Some ( P { x : u8::MAX } )", "Some ( - 0x1 )"]
            .map(|value| quoted(&random.mutate(value, words)));
        format!(
            "[space.s]\nrequire = ['matches!(v, Some(-5..5 | P {{ x: 255 }}))']\nrows = [{{ v = {asked} }}]\nparams.v = [{one}, {other}]"
        )
    });
}

#[test]
fn configs() {
    const CONFIG: &str = "fail-under = 90 \n [space.s] \n strength = 1 \n stronger = [ { params = [ 'a' , 'b' ] , strength = 2 } ] \n \
        forbid = [ { when = 'a==1&&b==x' , rejected = true } ] \n rows = [ { a = 2 } ] \n [space.s.params] \n \
        a = { values = [ 1 , 2 ] , invalid = [ 0 ] } \n b = [ { name = 'x' , match = '_' } , 'y' ]";
    fuzz(|random, words| {
        random.mutate(CONFIG, &[words, &CONFIG.split(' ').collect::<Vec<_>>()].concat())
    });
}
