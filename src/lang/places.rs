//! Finds where a piece of text lies in a file's bytes.
//!
//! Hooks pass names around as slices of the text that was parsed, so a slice's address says where it is written, and
//! no hook has to carry positions. A name that a hook makes up lies in no such text, and has no place.

use std::ops::Range;

use crate::model::ByteRange;
use crate::text::Source;

pub struct Places<'a> {
    source: &'a Source,
    /// The addresses of the source's text and of each live copy of a part of it, with that part's offset.
    texts: Vec<(Range<usize>, usize)>,
}

fn addresses(text: &str) -> Range<usize> {
    text.as_ptr().addr()..text.as_ptr().addr() + text.len()
}

impl<'a> Places<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, texts: vec![(addresses(source.text()), 0)] }
    }

    /// Says that `copy` starts where `original` does, and has its names at the same offsets.
    pub fn enter_copy(&mut self, copy: &str, original: &str) {
        self.texts.push(self.offset_of(original).map_or((0..0, 0), |offset| (addresses(copy), offset)));
    }

    /// Forgets the last copy. It must be called before that is freed, since its addresses may be used again.
    pub fn leave_copy(&mut self) {
        self.texts.pop();
    }

    pub fn offset_of(&self, slice: &str) -> Option<usize> {
        let address = slice.as_ptr().addr();
        let (text, offset) = self.texts.iter().find(|(text, _)| text.contains(&address))?;
        Some(offset + address - text.start)
    }

    pub fn range_of(&self, slice: &str) -> Option<ByteRange> {
        let offset = self.offset_of(slice)?;
        let [start, end] = [offset, offset + slice.len()].map(|at| self.source.raw_offset(at) as u32);
        Some(ByteRange { start, len: end - start })
    }
}
