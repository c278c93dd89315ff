//! The number types, with their widths and ranges.

macro_rules! numbers {
    ($($variant:ident $name:literal $bits:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Number {
            $($variant,)*
            /// Of a literal that nothing has typed yet.
            AnyInt,
            AnyFloat,
        }

        impl Number {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::AnyInt | Self::AnyFloat => self.or_fallback().name(),
                }
            }

            pub fn bits(self) -> u32 {
                match self {
                    $(Self::$variant => $bits,)*
                    Self::AnyInt | Self::AnyFloat => 128,
                }
            }
        }
    };
}

numbers! {
    I8 "i8" 8, I16 "i16" 16, I32 "i32" 32, I64 "i64" 64, I128 "i128" 128, Isize "isize" isize::BITS,
    U8 "u8" 8, U16 "u16" 16, U32 "u32" 32, U64 "u64" 64, U128 "u128" 128, Usize "usize" usize::BITS,
    F32 "f32" 32, F64 "f64" 64,
}

impl Number {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::AnyFloat)
    }

    pub fn is_untyped(self) -> bool {
        matches!(self, Self::AnyInt | Self::AnyFloat)
    }

    pub fn is_signed(self) -> bool {
        !self.name().starts_with('u')
    }

    /// The type that rustc gives a literal when nothing else does.
    pub fn or_fallback(self) -> Self {
        match self {
            Self::AnyInt => Self::I32,
            Self::AnyFloat => Self::F64,
            typed => typed,
        }
    }

    /// The least and the greatest integer; the top half of `u128` is out of reach.
    pub fn range(self) -> (i128, i128) {
        match (self.is_signed(), self.bits()) {
            (true, bits) => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
            (false, 128) => (0, i128::MAX),
            (false, bits) => (0, (1 << bits) - 1),
        }
    }

    /// What `as` makes of an integer.
    pub fn wrap(self, value: i128) -> Option<i128> {
        let unused = 128 - self.bits();
        match self.is_signed() {
            true => Some((value << unused) >> unused),
            false => i128::try_from(((value as u128) << unused) >> unused).ok(),
        }
    }

    /// The type of two numbers that must have the same one.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self.is_untyped(), other.is_untyped()) {
            _ if self.is_float() != other.is_float() => None,
            (true, _) => Some(other),
            (_, true) => Some(self),
            _ => (self == other).then_some(self),
        }
    }
}
