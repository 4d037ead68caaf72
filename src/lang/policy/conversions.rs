//! How standard types convert to each other in a language that ranks its conversions.

/// Rows of (types, the types that each converts to).
type Rows = &'static [(&'static str, &'static str)];

#[derive(PartialEq)]
pub struct ImplicitConversions {
    /// Rows of (other names of a type, the name that the other fields use).
    pub synonyms: Rows,
    /// Each converts to all the others.
    pub numbers: &'static str,
    /// The other conversions: those that rank above a number's, just below it, and with a constructor's.
    pub promotions: Rows,
    pub standard: Rows,
    pub constructed: Rows,
    /// Other types that convert only as the rows say.
    pub plain: &'static str,
    /// The pointer that has its target as a type argument, and the pointer to text.
    pub pointers: [&'static str; 2],
    /// The function that turns a value into a temporary one.
    pub makes_temporary: &'static str,
    /// The number that an enum's value is promoted to.
    pub enumerator: &'static str,
}
