use expect_test::expect;

use super::*;

#[test]
fn a_trait_object_does_not_have_the_inherent_method() {
    check(
        "pub trait Draw { fn draw(&self, bold: bool) {} }
         pub struct Pen;
         impl Pen { pub fn new() -> Self { Pen } pub fn draw(&self, bold: bool) {} }
         impl Draw for Pen {}
         pub struct Desk { pub tool: Box<dyn Draw> }
         pub fn tool() -> Box<dyn Draw> { Box::new(Pen::new()) }
         pub fn some_tool() -> impl Draw { Pen }
         pub fn desk() -> Desk { Desk { tool: tool() } }",
        "call = 'Pen::draw'\nparams = { bold = 'auto' }",
        "#[test] fn hidden() { tool().draw(true); let tool = some_tool(); tool.draw(true); }
         #[test] fn in_a_field() { desk().tool.draw(true); }
         fn by(pen: &Pen) { pen.draw(false); }
         #[test] fn own() { Pen.draw(false); let pen = Pen::new(); pen.draw(false); by(&pen); }",
        expect![[r#"
            uncertain bold=true: may mean one of several functions
            sure bold=false
            sure bold=false
            sure bold=false
        "#]],
    );
}

#[test]
fn an_impl_for_references_is_no_rival_where_the_value_is_owned() {
    check(
        "pub trait Widget { fn render(self, bold: bool); }
         pub trait Shared { fn show(&self, bold: bool) {} }
         impl<W: Shared> Widget for &W { fn render(self, bold: bool) { self.show(bold) } }
         #[derive(Default)] pub struct Chart { wide: bool }
         impl Shared for Chart {}
         impl Widget for Chart { fn render(self, bold: bool) {} }",
        "call = 'Chart::render'\nparams = { bold = 'auto' }",
        "#[test] fn owned() { let chart = Chart::default(); chart.render(false); }
         #[test] fn borrowed() { let chart = &Chart::default(); chart.render(true); }",
        expect![[r#"
            sure bold=false
            uncertain bold=true: may mean one of several functions
        "#]],
    );
}
