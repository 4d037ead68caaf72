//! What the standard library's containers and wrappers return.

use crate::lang::prelude::*;

const SEQUENCES: &str = "list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence Iterable Iterator \
    Collection Generator AsyncIterator AsyncIterable AsyncGenerator Queue";
const MAPS: &str = "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict";

pub const STANDARD_MEMBERS: &str = "add append appendleft capitalize clear close copy count date decode difference discard \
    encode endswith extend find findall flush format get getvalue group groups index insert intersection isdigit \
    isoformat items join keys lower lstrip match partition pop popitem popleft read readline readlines remove replace \
    reverse rfind rpartition rsplit rstrip search seek setdefault sort split splitlines startswith strftime strip sub \
    tell time title translate union update upper values write writelines";

pub const RESULTS: LibraryRows = &[
    ("contents", "for [] pop popleft get setdefault", "0"),
    ("contents", "copy values", "s"),
    ("contents", "items", "list<(_,0)>"),
    (SEQUENCES, "for [] pop popleft get __next__ __enter__ __aenter__", "0"),
    (SEQUENCES, "copy", "s"),
    // What a fixture yields is what its tests get.
    ("Generator Iterator AsyncGenerator AsyncIterator", "?", "0"),
    (MAPS, "[] get pop setdefault", "1"),
    (MAPS, "for", "0"),
    (MAPS, "keys", "list<0>"),
    (MAPS, "values", "list<1>"),
    (MAPS, "items", "list<(0,1)>"),
    (MAPS, "copy", "s"),
    ("list set frozenset tuple sorted reversed iter deque", "()", "list<e>"),
    ("enumerate", "()", "list<(int,e)>"),
    ("next min max", "()", "e"),
    ("copy deepcopy", "()", "a"),
    ("copy", "copy deepcopy", "a"),
    ("property", "()", "r"),
    ("str repr", "()", "str"),
    ("Awaitable Future Task", "await result", "0"),
    ("ContextManager AbstractContextManager ContextVar", "__enter__ get", "0"),
];
