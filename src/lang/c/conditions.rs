//! The value of an `#if` in a default build: 64-bit Linux, GCC or Clang, and no options.
//!
//! Only this file's own `#define`s are known. A macro that a header or a configure script may define gets a likely value,
//! so that all of a file's conditions agree with each other, and the answer is marked as unsure.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Token, bracketed};
use crate::lang::is_constant_name;
use crate::text::is_among;

const PREDEFINED: &str = "__linux__ __linux __unix__ __unix __GNUC__ __STDC__ __LP64__ _LP64 __ELF__";
/// Other systems and compilers, as their macros and as the folders and files for them are named.
const OTHER_SYSTEMS: &str = "win win32 win64 windows wince winrt msvc mingw mingw32 mingw64 cygwin msdos os2 apple \
    darwin macos osx android bsd freebsd netbsd openbsd aix ibmi os390 os400 zos sunos solaris hpux haiku hurd qnx \
    vms vxworks fuchsia emscripten wasi";
/// Those that are systems only in a compiler's own macro, such as `__sun`.
const OTHER_COMPILERS: &str = "msc mach sun mvs pase dragonfly borlandc turboc watcomc";

#[derive(Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: i64,
    pub is_sure: bool,
}

impl Estimate {
    pub const TRUE: Self = Self { value: 1, is_sure: true };
    const UNKNOWN: Self = Self { value: 0, is_sure: false };

    pub fn holds(self) -> bool {
        self.value != 0
    }

    pub fn surely_fails(self) -> bool {
        self.is_sure && !self.holds()
    }

    pub fn not(self) -> Self {
        Self { value: (!self.holds()).into(), ..self }
    }

    pub fn and(self, other: Self) -> Self {
        let is_sure = (self.is_sure && other.is_sure) || self.surely_fails() || other.surely_fails();
        Self { value: (self.holds() && other.holds()).into(), is_sure }
    }
}

/// Whether a path or a macro's name says that it is for another system.
pub fn names_other_system(name: &str) -> bool {
    has_word(name, OTHER_SYSTEMS)
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| is_among(&word.to_ascii_lowercase(), words))
}

pub struct Macros<'c> {
    /// For each macro that the file has defined or undefined so far: whether it is defined, and its value.
    known: FxHashMap<&'c str, [Estimate; 2]>,
    /// The constants that the file's code uses.
    used: FxHashSet<&'c str>,
}

impl<'c> Macros<'c> {
    pub fn of(code: &[Token<'c>]) -> Self {
        let used = code.iter().filter(|token| token.is_word() && is_constant_name(token.text));
        Self { known: FxHashMap::default(), used: used.map(|token| token.text).collect() }
    }

    /// Notes a `#define`, or an `#undef` if there is no body. `reached` is whether the build reads its line.
    pub fn set(&mut self, name: &'c str, body: Option<&[Token]>, reached: Estimate) {
        if reached.surely_fails() {
            return;
        }
        let mut state = body.map_or([Estimate::TRUE.not(); 2], |body| [Estimate::TRUE, self.evaluate(body)]);
        if !reached.is_sure {
            state = if reached.holds() { state } else { self.get(name) }.map(|it| Estimate { is_sure: false, ..it });
        }
        self.known.insert(name, state);
    }

    fn get(&self, name: &str) -> [Estimate; 2] {
        let unsure = |value| [Estimate { value, is_sure: false }; 2];
        match self.known.get(name) {
            Some(&known) => known,
            None if is_among(name, PREDEFINED) => [Estimate::TRUE, Estimate { value: 12, is_sure: name != "__GNUC__" }],
            None if name == "__cplusplus" || name == "__STDC_VERSION__" => unsure(201703),
            None if names_other_system(name) && !has_word(name, "no not") => [Estimate::TRUE.not(); 2],
            None if name.starts_with('_') && has_word(name, OTHER_COMPILERS) => [Estimate::TRUE.not(); 2],
            None if has_word(name, "have has") || self.used.contains(name) => unsure(1),
            None if name.starts_with('_') || has_word(name, "use uses enable with config") => unsure(0),
            // An option is off unless it is asked for, but a macro whose value is compared is defined somewhere.
            None => [Estimate::TRUE.not(), Estimate::UNKNOWN],
        }
    }

    pub fn is_defined(&self, name: &[Token]) -> Estimate {
        name.iter().find(|token| token.is_word()).map_or(Estimate::UNKNOWN, |name| self.get(name.text)[0])
    }

    /// Splits a condition at its loosest operator. Arithmetic is rare in conditions, and is left unknown.
    pub fn evaluate(&self, tokens: &[Token]) -> Estimate {
        const LONGEST: usize = 150;
        if tokens.len() > LONGEST {
            return Estimate::UNKNOWN;
        }
        for operators in ["||", "&&", "== != < > <= >="] {
            let mut depth = 0;
            let is_outermost = |token: &Token| {
                depth += token.nesting();
                depth == 0 && is_among(token.text, operators)
            };
            let Some(at) = tokens.iter().position(is_outermost) else { continue };
            let (left, right) = (self.evaluate(&tokens[..at]), self.evaluate(&tokens[at + 1..]));
            let holds = match tokens[at].text {
                "||" => return left.not().and(right.not()).not(),
                "&&" => return left.and(right),
                "!=" => left.value != right.value,
                other if left.value == right.value => other.ends_with('='),
                other => other.starts_with(if left.value < right.value { '<' } else { '>' }),
            };
            return Estimate { value: holds.into(), is_sure: left.is_sure && right.is_sure };
        }
        match tokens {
            [first, rest @ ..] if first.text == "!" => self.evaluate(rest).not(),
            [first, rest @ ..] if first.text == "defined" => self.is_defined(rest),
            [first, inside @ .., _] if first.text == "(" && bracketed(tokens) == tokens.len() => self.evaluate(inside),
            [name] if name.is_word() => self.get(name.text)[1],
            [number] if let Ok(value) = number.text.trim_end_matches(['L', 'U', 'l', 'u']).parse() => {
                Estimate { value, is_sure: true }
            }
            _ => Estimate::UNKNOWN,
        }
    }
}
