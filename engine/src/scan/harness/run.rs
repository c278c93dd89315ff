//! Runs one test: its arguments and fixtures, then its body.

use super::{Argument, Body, Expected, TestCase};
use crate::scan::domain::Reading;
use crate::scan::eval::ty::{Number, Ty};
use crate::scan::eval::value::{Data, Value};
use crate::scan::eval::{Author, Context, Flow, Hint, Instance, Jump, MAX_TEST_STEPS, Machine};
use crate::scan::record::Seen;
use crate::source::ast::{Attr, ExprKind, Param};
use crate::source::doctest::Mode;
use crate::source::program::{DefId, DocCode, DoctestCrate, Head, Namespace, Presence, Res, Site};
use crate::source::token::{Span, Tokens};
use crate::source::{lex, parse};

/// How deep fixtures may use fixtures.
const MAX_FIXTURE_DEPTH: usize = 32;

/// What one test did.
#[derive(Clone)]
pub struct Ran {
    /// Whether all code that may reach a target was followed.
    pub is_whole: bool,
    pub calls: Vec<Seen>,
    pub unfinished: Option<Span>,
    pub shortfalls: Vec<(Span, String)>,
}

impl Machine<'_> {
    pub fn run_test(&mut self, test: &TestCase) -> Ran {
        if let Some(doubt) = test.doubt {
            self.doubt(doubt.why, doubt.at);
        }
        let flow = match &test.body {
            Body::Function { def, args, result } => self.run_test_function(*def, args, *result),
            Body::Doc(doctest) => self.run_doctest(doctest),
        };
        let mut run = self.restart();
        if matches!(flow, Err(Jump::GiveUp)) {
            let reason = format!(
                "the rest of this test is past the limit of {MAX_TEST_STEPS} steps or nests too deep"
            );
            run.shortfalls.push((test.at, reason));
        }
        for call in &mut run.recording.calls {
            for (reading, domain) in
                call.readings.iter_mut().zip(&self.watch.spaces[call.target.space].domains)
            {
                if let Reading::Type(ty) = reading {
                    *reading = domain.classify_type(&with_fallbacks(ty, &run.numbers_met));
                }
            }
        }
        Ran {
            is_whole: run.shortfalls.is_empty() && !run.has_cut_short,
            calls: run.recording.calls,
            unfinished: run.unfinished,
            shortfalls: run.shortfalls,
        }
    }

    fn run_doctest(&mut self, doctest: &DoctestCrate) -> Flow {
        let scope = self.program[doctest.krate].root;
        self.run.local_names = self.program[doctest.krate].contents().names(self.program);
        match &doctest.code {
            Ok(DocCode::Statements(block)) => {
                let cx =
                    Context::new(Site { scope, macros: None }, Author::Test, Presence::TEST_ONLY);
                self.in_context(
                    cx.returning(Hint { is_unused: true, ..Hint::SUCCEEDS.clone() }),
                    |this| {
                        this.meet_names(&block.tokens);
                        this.frame(|this, output| this.body(block, output))
                    },
                )
            }
            Ok(DocCode::Main) => {
                match self.names.in_module(scope, &"main".into(), Namespace::Value) {
                    Some(Res::Def(main)) => self.run_test_function(main, &[], Expected::Success),
                    _ => Ok(Value::unit()),
                }
            }
            Err(error) => {
                if doctest.mode != Mode::Ignored {
                    self.run.shortfalls.push((
                        error.span,
                        format!("this doctest does not parse: {}", error.message),
                    ));
                }
                Ok(Value::unit())
            }
        }
    }

    fn run_test_function(&mut self, def: DefId, args: &[Argument], expected: Expected) -> Flow {
        let instance = self.instance(def, &Ty::Unknown, &[]);
        self.in_context(self.context_of(&instance, Author::Test), |this| {
            let values = this.arguments(&instance, args, 0)?;
            let result = this.run_test_body(
                instance,
                values,
                &Hint {
                    succeeds: expected == Expected::Success,
                    is_unused: expected != Expected::Failure,
                    ..Hint::default()
                },
            )?;
            if expected == Expected::Failure {
                this.assume(&result, false);
            }
            Ok(result)
        })
    }

    /// Each value is evaluated with the earlier ones in scope, as the generated `let`s have it.
    fn arguments(
        &mut self,
        function: &Instance,
        args: &[Argument],
        depth: usize,
    ) -> Flow<Vec<Value>> {
        let definition = &self.program[function.def];
        let awaits_all = definition.attrs().iter().any(|attr| attr.name() == "awt");
        let params = definition.params();
        let mut values = Vec::new();
        for (index, (param, arg)) in params.iter().zip(args).enumerate() {
            let hint = Hint::of(function.param(index));
            let future = attr(param, "future");
            let mut value = match arg {
                Argument::Written(expr) => match expr.get() {
                    Ok(expr) => {
                        let value = self.eval(expr, &hint)?;
                        // rstest parses a string literal into a parameter of another type.
                        let is_parsed = value.as_text().is_some()
                            && matches!(expr.bare().kind, ExprKind::Literal(_))
                            && hint.ty.head().is_some();
                        if is_parsed { self.parsed(value, &hint.ty)? } else { value }
                    }
                    Err(_) => Value::unknown(hint.ty),
                },
                Argument::Int(int) => Data::Int(*int, Number::AnyInt).into(),
                Argument::Fixture if depth < MAX_FIXTURE_DEPTH => self.fixture(param, depth)?,
                Argument::Fixture | Argument::Unknown => Value::unknown(hint.ty),
            };
            if future.is_some_and(|future| awaits_all || future.tokens.mentions("awt")) {
                value = self.await_value(value, Hint::NONE)?;
            }
            self.bind(&param.pat, value.clone());
            values.push(value);
        }
        Ok(values)
    }

    fn parsed(&mut self, text: Value, ty: &Ty) -> Flow {
        if ty.is(Head::TEXT) {
            return Ok(text);
        }
        let result = self.call_method(text, "parse", Vec::new(), &Hint::wrapping(ty, true))?;
        Ok(self.payload(&result))
    }

    fn fixture(&mut self, param: &Param, depth: usize) -> Flow {
        let named = param.name().and_then(|name| lex::lex_text(name.trim_prefix('_')).ok());
        let path = attr(param, "from")
            .and_then(Attr::args)
            .or(named)
            .and_then(|tokens| parse::expr(&tokens).ok());
        let found = match path.map(|expr| expr.kind) {
            Some(ExprKind::Path(path)) => {
                self.names.whole_path(self.cx.site.scope, &path, Namespace::Value)
            }
            _ => None,
        };
        let Some((def, function)) = found.and_then(|found| match found {
            Res::Def(def) => Some((def, self.program[def].function()?)),
            _ => None,
        }) else {
            return Ok(Value::unknown(Ty::Unknown));
        };
        let given: Vec<Tokens> =
            attr(param, "with").and_then(Attr::args).map_or_default(|args| parse::arguments(&args));
        let instance = self.instance(def, &Ty::Unknown, &[]);
        let mut values = Vec::new();
        for (index, tokens) in given.iter().enumerate() {
            values.push(self.eval_tokens(tokens, &Hint::of(instance.param(index)))?);
        }
        self.in_context(self.context_of(&instance, self.author_of(def)), |this| {
            for (index, param) in function.params.iter().enumerate().skip(given.len()) {
                values.push(match attr(param, "default").and_then(Attr::args) {
                    Some(tokens) => this.eval_tokens(&tokens, &Hint::of(instance.param(index)))?,
                    None if depth + 1 < MAX_FIXTURE_DEPTH => this.fixture(param, depth + 1)?,
                    None => Value::unknown(Ty::Unknown),
                });
            }
            Ok(())
        })?;
        self.call_instance(instance, values, Hint::NONE)
    }
}

fn attr<'a>(param: &'a Param, name: &str) -> Option<&'a Attr> {
    param.attrs.iter().find(|attr| attr.name() == name)
}

/// An untyped literal has rustc's fallback type if the test meets no other that it could have
/// taken.
fn with_fallbacks(ty: &Ty, met: &[Number]) -> Ty {
    ty.map_args(&|part| match part {
        Ty::Number(number) if number.is_untyped() => {
            let is_rival = |other: &Number| {
                !other.is_untyped()
                    && other.is_float() == number.is_float()
                    && *other != number.or_fallback()
            };
            Some(if met.iter().any(is_rival) {
                Ty::Unknown
            } else {
                Ty::Number(number.or_fallback())
            })
        }
        _ => None,
    })
}
