//! What Ambit knows of the standard libraries of C and C++.

use crate::lang::prelude::*;

/// Projects define these where a system lacks them, and drop them when none does.
pub const BUILT_INS: &str = "abort access alloca asprintf assert basename bcopy bool bzero calloc clock_gettime close \
    dirname dlclose dlerror dlopen dlsym false fdopen fileno fnmatch fopen fprintf free fseeko fstat fsync ftello \
    ftruncate getaddrinfo getcwd getdelim getenv getline getopt getopt_long getpid gettimeofday gmtime_r inet_aton \
    inet_ntop inet_pton isatty isinf isnan localtime_r lseek lstat malloc max memchr memcmp memcpy memmem memmove \
    memrchr memset min mkdir mkdtemp mkstemp mmap munmap nanosleep offsetof open opendir readdir closedir PATH_MAX \
    perror pipe poll pread printf pwrite qsort read readlink realloc reallocarray realpath scandir setenv sleep \
    snprintf sprintf ssize_t stat stpcpy strcasecmp strcasestr strchr strchrnul strdup strerror strerror_r strlcat \
    strlcpy strlen strncasecmp strndup strnlen strptime strsep strstr strtod strtok_r strtol strtoll strtoul strtoull \
    timegm true unlink unsetenv usleep vasprintf vsnprintf write";

/// The types of pointers. One to `char` is apart, because it converts to a string.
pub const POINTER: &str = "pointer";
pub const TEXT: &str = "char*";

const SEQUENCES: &str = "array vector deque list forward_list set multiset unordered_set unordered_multiset span \
    initializer_list queue priority_queue stack";
const MAPS: &str = "map unordered_map multimap unordered_multimap";
const STRINGS: &str = "string string_view";
pub const ITERATORS: &str = "iterator const_iterator reverse_iterator const_reverse_iterator";
const POSITIONS: &str = "begin end cbegin cend rbegin rend crbegin crend find lower_bound upper_bound erase";

pub const RESULTS: LibraryRows = &[
    (SEQUENCES, "for [] at front back top emplace_back emplace_front", "0"),
    (SEQUENCES, POSITIONS, "iterator<0>"),
    (SEQUENCES, "data", "pointer<0>"),
    (MAPS, "[] at", "1"),
    (MAPS, "for", "pair<0,1>"),
    (MAPS, POSITIONS, "iterator<pair<0,1>>"),
    (MAPS, "insert emplace try_emplace insert_or_assign", "pair<iterator<pair<0,1>>,bool>"),
    (SEQUENCES, "size", "size_t"),
    (MAPS, "size", "size_t"),
    (STRINGS, "size length", "size_t"),
    (STRINGS, "c_str data", TEXT),
    (STRINGS, "substr", "s"),
    ("string string_view char*", "for []", "char"),
    (TEXT, "?", "char"),
    ("stringstream ostringstream", "str", "string"),
    ("to_string", "()", "string"),
    ("pair", "first", "0"),
    ("pair", "second", "1"),
    (POINTER, "? [] for", "0"),
    (ITERATORS, "? []", "0"),
    ("unique_ptr shared_ptr auto_ptr", "? []", "0"),
    ("unique_ptr shared_ptr auto_ptr", "get release", "pointer<0>"),
    ("optional expected", "? value value_or", "0"),
    ("atomic", "load exchange", "0"),
    ("reference_wrapper future shared_future", "get", "0"),
    ("weak_ptr", "lock", "shared_ptr<0>"),
    ("enable_shared_from_this", "shared_from_this", "shared_ptr<0>"),
    ("move forward as_const next prev find find_if lower_bound upper_bound min_element max_element", "()", "a"),
];

const NUMBERS: &str = "bool char int8_t uint8_t int16_t uint16_t int uint32_t int64_t size_t longlong ulonglong float \
    double longdouble";

/// Sizes are those of a 64-bit Unix.
pub const CONVERSIONS: ImplicitConversions = ImplicitConversions {
    synonyms: &[
        ("int32_t", "int"),
        ("ssize_t ptrdiff_t intptr_t intmax_t off_t time_t", "int64_t"),
        ("uint64_t uintptr_t uintmax_t", "size_t"),
        ("basic_string", "string"),
        ("basic_string_view", "string_view"),
    ],
    numbers: NUMBERS,
    promotions: &[("bool char int8_t uint8_t int16_t uint16_t", "int"), ("float", "double")],
    standard: &[
        ("pointer char*", "bool"),
        ("stringstream fstream iostream", "iostream istream ostream"),
        ("istringstream ifstream istream", "istream"),
        ("ostringstream ofstream ostream", "ostream"),
    ],
    constructed: &[("char* string", STRINGS)],
    plain: "string string_view vector deque list set map unordered_set unordered_map pair void va_list",
    pointers: [POINTER, TEXT],
    makes_temporary: "move",
    enumerator: "int",
};

/// One name for each of the ways to spell a primitive type.
pub fn primitive(written: &str) -> &str {
    let count = |word| written.split_whitespace().filter(|&it| it == word).count();
    let [signed, unsigned] = match (count("long"), count("short"), count("char")) {
        _ if written.ends_with("double") && count("long") > 0 => return "longdouble",
        (1, ..) => ["int64_t", "size_t"],
        (2, ..) => ["longlong", "ulonglong"],
        (_, 1, _) => ["int16_t", "uint16_t"],
        _ if count("signed") + count("unsigned") == 0 => return written,
        (.., 1) => ["int8_t", "uint8_t"],
        _ => ["int", "uint32_t"],
    };
    if count("unsigned") > 0 { unsigned } else { signed }
}
