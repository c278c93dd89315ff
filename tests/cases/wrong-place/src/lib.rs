pub struct Options(other::Options);

impl Options {
    pub fn new() -> Self {
        Self(other::Options::new())
    }

    pub fn sync(&mut self, yes: bool) -> &mut Self {
        self.0.sync(yes);
        self
    }

    pub fn append(&mut self, yes: bool) -> &mut Self {
        self.0.append(yes);
        self
    }

    pub fn open(&self) {}
}

#[test]
fn opens() {
    Options::new().sync(true).open();
}
