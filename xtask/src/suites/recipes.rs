//! Which programs there are, and how each is compiled.

/// A library and the tests that its authors wrote for it.
pub struct Suite {
    /// The name on the command line, and of its files.
    pub name: &'static str,
    /// Where its sources come from.
    pub origin: Origin,
    /// How they are compiled.
    pub language: Language,
    /// What the tests print when all have run and passed.
    pub summary: &'static str,
    /// A folder of the sources that the tests read and write.
    pub resources: Option<&'static str>,
}

/// A registry and a package in it.
pub enum Origin {
    /// A crate that `corpus/suites.toml` pins.
    Crate(&'static str),
    /// `NAME=VERSION` in a release.
    Debian { package: &'static str, release: &'static str },
}

/// A compiler and what it is given.
pub enum Language {
    /// C or C++. Paths are relative to the sources.
    Clang { flags: &'static [&'static str], sources: &'static [&'static str] },
    /// A crate's unit tests. `dependencies` have none of their own, and need no features.
    Rust { edition: &'static str, features: &'static [&'static str], dependencies: &'static [&'static str] },
}

/// All of them.
pub const SUITES: [Suite; 5] = [
    Suite {
        name: "expat",
        origin: Origin::Crate("expat-sys"),
        language: Language::Clang {
            flags: &[
                "-std=gnu99",
                "-DHAVE_MEMMOVE",
                "-DXML_DTD",
                "-DXML_NS",
                "-DXML_CONTEXT_BYTES=1024",
                "-Iexpat/lib",
            ],
            sources: &[
                "expat/lib/xmlparse.c",
                "expat/lib/xmlrole.c",
                "expat/lib/xmltok.c",
                "expat/tests/chardata.c",
                "expat/tests/minicheck.c",
                "expat/tests/runtests.c",
            ],
        },
        summary: "100%: Checks: 50, Failed: 0",
        resources: None,
    },
    Suite {
        name: "tinyxml2",
        origin: Origin::Debian { package: "tinyxml2=9.0.0+dfsg-3.1", release: "bookworm" },
        language: Language::Clang { flags: &[], sources: &["tinyxml2.cpp", "xmltest.cpp"] },
        summary: "Pass 463, Fail 0",
        resources: Some("resources"),
    },
    Suite {
        name: "miniz_oxide",
        origin: Origin::Crate("miniz_oxide"),
        language: Language::Rust { edition: "2021", features: &["with-alloc"], dependencies: &["adler2"] },
        summary: "ok. 29 passed; 0 failed",
        resources: None,
    },
    Suite {
        name: "regex-lite",
        origin: Origin::Crate("regex-lite"),
        language: Language::Rust { edition: "2021", features: &["std", "string"], dependencies: &[] },
        summary: "ok. 65 passed; 0 failed",
        resources: None,
    },
    Suite {
        name: "rustc-demangle",
        origin: Origin::Crate("rustc-demangle"),
        language: Language::Rust { edition: "2015", features: &[], dependencies: &[] },
        summary: "ok. 58 passed; 0 failed",
        resources: None,
    },
];
