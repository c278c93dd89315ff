//! ```
//! assert_eq!(pad::pad("a ", pad::Side::Both, 3, true), " a ");
//! ```
