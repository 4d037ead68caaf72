//! What the core library's containers return.

use crate::lang::prelude::*;

pub const STANDARD_MEMBERS: &str = "add all? any? call clear close concat count delete dig each each_with_index empty? \
    fetch find first flatten flush gsub has_key? include? index insert join key? keys last length map match merge \
    merge! new pop push read reject replace reverse rewind scan select shift size slice sort split strip sub to_a \
    to_f to_h to_i to_str to_sym unshift update values write";

pub const RESULTS: LibraryRows = &[
    ("Array contents", "for [] first last pop shift find detect fetch sample min_by max_by", "0"),
    ("Array contents", "select reject compact reverse sort sort_by uniq to_a flatten drop take", "s"),
    ("Array contents", "fn", "(0,_)"),
    ("Array contents", "fn:inject fn:reduce", "(_,0)"),
    ("contents", "values", "s"),
    ("contents", "fn:each fn:each_pair fn:map", "(0,0)"),
    ("Hash", "[] fetch delete", "0"),
    ("Hash", "values", "Array<0>"),
    ("Hash", "merge", "s"),
    ("Hash", "fn", "(_,0)"),
    ("Hash", "fn:each_value", "(0,_)"),
    ("Array", "()", "a"),
    ("*", "dup clone freeze tap", "s"),
];
