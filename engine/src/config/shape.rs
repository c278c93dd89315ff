//! What serde lacks for reading TOML as people write it: keys that take several shapes, tables
//! that keep their order, and places.
//!
//! Nothing here buffers a value, as `#[serde(untagged)]` would, so every error keeps its span.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

/// A value and the bytes that spell it.
pub struct At<T> {
    pub value: T,
    pub range: Range<usize>,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self { range: spanned.span(), value: spanned.into_inner() })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A table whose keys the user chooses, in the order of the file.
pub struct Named<T>(pub Vec<(At<String>, At<T>)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Named<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
                let mut entries: Vec<(At<String>, At<T>)> = Vec::new();
                while let Some(entry) = map.next_entry()? {
                    entries.push(entry);
                }
                entries.sort_by_key(|(key, _)| key.range.start);
                Ok(Named(entries))
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<T: JsonSchema> JsonSchema for Named<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Named{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
    }
}

/// A string, number or boolean. The last two keep no value, since their spelling is what counts.
pub enum Literal {
    Text(String),
    Bare,
}

impl JsonSchema for Literal {
    fn schema_name() -> Cow<'static, str> {
        "Literal".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Rust source in a string, or a number or boolean.",
            "type": ["string", "number", "boolean"],
        })
    }
}

/// Implements `Deserialize` for an enum with one variant for each shape that a key accepts.
macro_rules! shapes {
    ($name:ident, $expected:literal
        $(, text: $text:expr)? $(, bare: $bare:expr)? $(, list: $list:expr)? $(, table: $table:expr)?
    ) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                use serde::de;

                struct Shapes;

                impl<'de> de::Visitor<'de> for Shapes {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expected)
                    }

                    $(fn visit_str<E: de::Error>(self, text: &str) -> Result<$name, E> {
                        de::Deserialize::deserialize(de::value::StrDeserializer::new(text)).map($text)
                    })?

                    $($crate::config::shape::shapes!(@bare $name, $bare,
                        visit_bool bool, visit_i64 i64, visit_u64 u64,
                        visit_i128 i128, visit_u128 u128, visit_f64 f64);)?

                    $(fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<$name, A::Error> {
                        de::Deserialize::deserialize(de::value::SeqAccessDeserializer::new(list)).map($list)
                    })?

                    $(fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<$name, A::Error> {
                        de::Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map($table)
                    })?
                }

                input.deserialize_any(Shapes)
            }
        }
    };
    (@bare $name:ident, $bare:expr, $($visit:ident $type:ty),*) => {
        $(fn $visit<E: serde::de::Error>(self, _: $type) -> Result<$name, E> {
            Ok($bare)
        })*
    };
}
pub(super) use shapes;

shapes!(Literal, "a string, a number or a boolean", text: Literal::Text, bare: Literal::Bare);

/// Rewords one of serde's messages in TOML's terms, and finds the words that it would have accepted.
pub fn reword(message: &str) -> (String, Option<Vec<&str>>) {
    for (serde_says, we_say) in
        [("unknown field ", "unknown key "), ("unknown variant ", "unknown word ")]
    {
        if let Some(rest) = message.strip_prefix(serde_says)
            && let Some((word, expected)) = rest.rsplit_once(", expected ")
        {
            let choices = expected.split('`').skip(1).step_by(2).collect();
            return (format!("{we_say}{word}"), Some(choices));
        }
    }
    let reworded = message
        .replacen("missing field", "missing key", 1)
        .replacen("invalid type: sequence", "invalid type: list", 1)
        .replacen("invalid type: map", "invalid type: table", 1)
        .replacen("invalid type:", "found", 1)
        .replacen("expected a sequence", "expected a list", 1)
        .replacen("expected usize", "expected a whole number", 1);
    (reworded, None)
}
