use expect_test::expect;

use super::*;

#[test]
fn a_setter_is_the_state_that_it_writes() {
    check(
        r#"#[derive(Default)] pub struct Walk { lo: u8, hi: u8, quiet: bool, flags: u8 }
           impl Walk {
               pub fn new() -> Self { Self { hi: 9, ..Default::default() } }
               pub fn min(mut self, n: u8) -> Self { self.lo = n; if self.lo > self.hi { self.lo = self.hi } self }
               pub fn with_max(self, hi: u8) -> Self { Self { hi, ..self } }
               pub fn set_verbose(mut self, yes: bool) -> Self { self.quiet = !yes; self }
               pub fn follow(mut self) -> Self { self.flags |= 4; self }
               pub fn shallow(self) -> Self { self.with_max(1).follow() }
               pub fn run(self) {}
           }"#,
        r#"call = 'Walk::run'
           params = { min = [0, 1, 3], max = [1, 2, 9], verbose = 'auto', follow = 'auto' }"#,
        r#"#[test] fn t() {
               Walk::new().run();
               Walk::new().shallow().min(3).set_verbose(false).run();
               Walk::new().with_max(2).min(3).run();
               Walk::new().min(other::depth()).run();
           }"#,
        expect![[r#"
            sure min=0 max=9 verbose=true follow=false
            sure min=1 max=1 verbose=false follow=true
            sure min=!2 max=2 verbose=true follow=false
            sure min=? max=9 verbose=true follow=false
        "#]],
    );
}

#[test]
fn an_unreadable_setter_is_the_value_last_passed() {
    check(
        r#"pub struct Pool { inner: other::Pool }
           impl Pool {
               pub fn new() -> Self { Self { inner: other::Pool::new() } }
               pub fn threads(&mut self, n: u8) -> &mut Self { self.inner.set_threads(n); self }
               pub fn lazy(&mut self, yes: bool) -> &mut Self { self.inner.set_lazy(yes); self }
               pub fn tuned(&mut self) -> &mut Self { self.inner.tune(); self }
               pub fn build(&self) {}
           }"#,
        r#"call = 'Pool::build'
           params = { threads = { default = 1, values = [1, 4] }, lazy = [false, true] }"#,
        r#"#[test] fn t() {
               Pool::new().build();
               Pool::new().threads(1).threads(4).lazy(true).build();
               Pool::new().lazy(false).build();
               Pool::new().threads(4).tuned().build();
               let mut pool = Pool::new(); other::configure(&mut pool); pool.build();
               let mut pool = Pool::new(); if other::coin() { pool.threads(4); } pool.build();
           }"#,
        expect![[r#"
            sure threads=1 lazy=?
            sure threads=4 lazy=true
            sure threads=1 lazy=false
            sure threads=? lazy=?
            sure threads=? lazy=?
            sure threads=? lazy=?
        "#]],
    );
}

#[test]
fn default_stands_only_for_what_nothing_set() {
    check(
        r#"pub struct Config { pub jobs: u8, pub fast: bool }
           impl Default for Config { fn default() -> Self { Self { jobs: other::cpus(), fast: false } } }
           pub fn run(config: &Config) {}"#,
        r#"call = 'run'
           params = { jobs = { default = 8, values = [1, 8] }, fast = { default = true, values = 'auto' } }"#,
        r#"#[test] fn t() {
               run(&Config::default());
               run(&Config { fast: true, ..Default::default() });
               run(&Config { jobs: other::cpus(), ..Default::default() });
               let mut config = Config::default(); config.fast = true; run(&config);
               config.jobs = other::cpus(); run(&config);
               run(&other::config());
           }"#,
        expect![[r#"
            sure jobs=8 fast=false
            sure jobs=8 fast=true
            sure jobs=? fast=false
            sure jobs=8 fast=true
            sure jobs=? fast=true
            sure jobs=? fast=?
        "#]],
    );
}

#[test]
fn only_a_listed_wrapper_is_followed() {
    check(
        r#"pub fn pad_with(left: bool, fill: char) {}
           pub fn pad(left: bool) { pad_with(left, ' ') }
           pub fn dots(left: bool) { pad_with(left, '.') }
           pub fn guess(left: bool) { if other::coin() { pad_with(left, '.') } }"#,
        r#"call = ['pad_with', 'pad', 'guess']
           params = { left = 'auto', fill = ["' '", "'.'"] }"#,
        r#"#[test] fn t() { pad(true); dots(true); guess(false); }"#,
        expect![[r#"
            sure left=true fill=' '
            sure left=false fill=?
        "#]],
    );
}

#[test]
fn an_argument_is_converted_to_the_struct_that_it_stands_for() {
    check(
        r#"pub struct Options { pub width: usize, pub wrap: bool }
           impl From<usize> for Options { fn from(width: usize) -> Self { Self { width, wrap: true } } }
           pub fn fill(options: impl Into<Options>) {}"#,
        r#"call = 'fill'
           params.wrap = 'auto'"#,
        r#"#[test] fn t() { fill(80); fill(Options { width: 1, wrap: false }); fill(other::options()); }"#,
        expect![[r#"
            sure wrap=true
            sure wrap=false
            sure wrap=?
        "#]],
    );
}

#[test]
fn flags_are_one_value() {
    check(
        r#"bitflags::bitflags! { pub struct Flags: u8 { const A = 1; const B = 1 << 1; } }
           pub fn open(flags: Flags) {}"#,
        r#"call = 'open'
           params.flags = ['Flags::empty()', 'Flags::A', 'Flags::A | Flags::B']"#,
        r#"#[test] fn t() { open(Flags::all()); let mut flags = Flags::B; flags.remove(Flags::B); open(flags); flags |= Flags::A; open(flags); }"#,
        expect![[r#"
            sure flags=Flags::A | Flags::B
            sure flags=Flags::empty()
            sure flags=Flags::A
        "#]],
    );
}

#[test]
fn a_getter_tells_what_an_option_is_when_it_is_not_set() {
    check(
        r#"pub enum Kind { First, All }
           #[derive(Default)] pub struct Config { kind: Option<Kind>, fast: Option<bool>, deep: Option<bool> }
           impl Config {
               pub fn kind(mut self, kind: Kind) -> Self { self.kind = Some(kind); self }
               pub fn get_kind(&self) -> Kind { self.kind.unwrap_or(Kind::First) }
               pub fn fast(mut self, yes: bool) -> Self { self.fast = Some(yes); self }
               pub fn is_fast(&self) -> bool { !self.fast.unwrap_or(false) }
               pub fn deep(mut self, yes: bool) -> Self { self.deep = Some(yes); self }
               pub fn build(&self) {}
           }
           pub fn config() -> Config { Config::default() }
           pub fn tuned() -> Config { other::tune(Config::default()) }"#,
        r#"call = 'Config::build'
           params = { kind = 'auto', fast = 'auto', deep = { default = true, values = 'auto' } }"#,
        r#"#[test] fn t() {
               config().build();
               config().kind(Kind::All).fast(true).build();
               tuned().build();
           }"#,
        expect![[r#"
            sure kind=Kind::First fast=? deep=true
            sure kind=Kind::All fast=true deep=true
            sure kind=? fast=? deep=?
        "#]],
    );
}

#[test]
fn a_derived_builder_is_a_target_like_any_other() {
    check(
        r#"#[derive(Builder)] #[builder(pattern = "immutable")]
           pub struct Job<'a, T> {
               name: &'a T,
               #[builder(default = "3")] tries: u8,
               #[builder(default, setter(name = "hurry"))] r#async: bool,
               #[cfg(any())] gone: bool,
           }"#,
        "call = 'JobBuilder::build'\nparams = { tries = [1, 3], hurry = 'auto' }",
        r#"#[test] fn t() {
               let base = JobBuilder::default().name(&1);
               base.tries(1).hurry(true).build().unwrap();
               base.build().unwrap();
           }"#,
        expect![[r#"
            sure tries=1 hurry=true
            sure tries=3 hurry=false
        "#]],
    );
}
