//! Just enough of a lexer to find directives, brackets and words before the grammar sees a file.

use std::ops::Range;

/// A word, a literal, a mark or a whole directive.
#[derive(Clone, Copy)]
pub struct Token<'c> {
    pub at: usize,
    pub text: &'c str,
}

impl<'c> Token<'c> {
    pub fn end(self) -> usize {
        self.at + self.text.len()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !self.text.ends_with('"')
    }

    pub fn is_directive(self) -> bool {
        self.text.len() > 1 && self.text.starts_with('#')
    }

    /// What follows the `#` of a directive.
    pub fn parts(self) -> Vec<Token<'c>> {
        pieces(&self.text[1..], self.at + 1).filter(|piece| !piece.is_space()).collect()
    }

    pub fn is_comment(self) -> bool {
        self.text.starts_with("/*") || self.text.starts_with("//")
    }

    fn is_space(self) -> bool {
        self.is_comment() || self.text.starts_with(|c: char| c.is_whitespace() || c == '\\')
    }

    /// By how much it changes the depth of brackets.
    pub fn nesting(self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The bytes from the first token to the last.
pub fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.at..last.end())
}

/// The number of tokens up to and with the bracket that closes the first one, or else all of them.
pub fn bracketed(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += token.nesting();
        depth <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}

pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let (mut found, mut starts_line) = (Vec::new(), true);
    let mut pieces = pieces(code, 0);
    while let Some(piece) = pieces.next() {
        if piece.text == "#" && starts_line {
            let end = pieces.find(|piece| piece.text == "\n").map_or(code.len(), |newline| newline.at);
            found.push(Token { text: &code[piece.at..end], ..piece });
        } else if piece.is_space() {
            starts_line |= piece.text == "\n";
        } else {
            found.push(piece);
            starts_line = false;
        }
    }
    found
}

/// All of a text that starts at the offset `at`, with its spaces and comments.
pub fn pieces(mut rest: &str, mut at: usize) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let text;
        (text, rest) = rest.split_at(length(rest)?);
        at += text.len();
        Some(Token { at: at - text.len(), text })
    })
}

fn length(rest: &str) -> Option<usize> {
    let until = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
    let run = |is_part: fn(char) -> bool| rest.find(|c| !is_part(c)).unwrap_or(rest.len());
    Some(match rest.as_bytes() {
        [] => return None,
        [b' ', ..] => run(|c| c == ' '),
        [b'/', b'*', ..] => until(2, "*/"),
        [b'/', b'/', ..] => run(|c| c != '\n'),
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'\\', b'\n', ..] | [b':', b':', ..] | [b'-', b'>', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
        [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let mut is_escaped = false;
            let ends = |byte: &u8| {
                let is_end = !is_escaped && (byte == quote || *byte == b'\n');
                is_escaped = (!is_escaped && *byte == b'\\') || (is_escaped && *byte == b'\r');
                is_end
            };
            inside.iter().position(ends).map_or(rest.len(), |at| at + 1 + usize::from(inside[at] == *quote))
        }
        [b'0'..=b'9', ..] => run(|c| c.is_ascii_alphanumeric() || c == '.' || c == '\''),
        _ => match run(|c| c.is_alphanumeric() || c == '_') {
            0 => rest.chars().next()?.len_utf8(),
            word if matches!(&rest[..word], "R" | "LR" | "uR" | "UR" | "u8R") && rest[word..].starts_with('"') => {
                let inside = until(word, "(");
                until(inside, &format!("){}\"", rest[word + 1..inside].trim_end_matches('(')))
            }
            word => word,
        },
    })
}
