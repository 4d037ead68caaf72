//! The text from which the hashes of symbols are taken. Users store those hashes in notes, so this must not change.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text;

pub fn without_attribute_macros(code: &str) -> String {
    const PATTERNS: [&str; 4] = [
        r"(?m)^[ \t]*(?:typedef )?(?:class|struct) +([A-Z][A-Z0-9_]{2,}) +\w+ *(?:final|:|\{|$)",
        r"(?m)^(?:[a-zA-Z0-9_ \t*]*?[ \t*])??([A-Z0-9_]*(?:_API|_EXPORT|_EXTERN|_PUBLIC|INLINE|_NODISCARD|_CONSTEXPR|_NORETURN|WINAPI|CALLBACK|_CDECL))\s+[A-Za-z_]",
        r"[\w)]\s+([A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\)|[A-Z_]+_NOEXCEPT)\s*[;{=]",
        r#"(?m)^(# *if[^\n]*__cplusplus\)?\s+(?:extern "C" *\{|\}[^\n]*)\s+# *endif)"#,
    ];
    static MACROS: LazyLock<[Regex; 4]> = LazyLock::new(|| PATTERNS.map(text::fixed_pattern));
    let blank = |found: &Captures| found[0].replacen(&found[1], &text::blanked(&found[1]), 1);
    MACROS.iter().fold(code.to_owned(), |code, pattern| pattern.replace_all(&code, blank).into_owned())
}

#[cfg(test)]
mod tests {
    use crate::lang::plain::hash_without_spaces;
    use crate::text::Source;

    #[test]
    fn a_hash_covers_the_branches_that_the_grammar_is_not_shown() {
        let body = "{\n#ifdef WIDE\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}";
        let source = Source::for_fingerprints(format!("int LIB_API run(void) {body}\n").as_bytes());
        let symbols = crate::lang::extract("run.c", &source, false).outline.symbols;
        assert_eq!(symbols[1].body_hash, hash_without_spaces(&format!("int (void) {body}")));
    }
}
