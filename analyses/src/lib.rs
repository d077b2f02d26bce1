//! The attributes and rewrites that ship with Ascribe.
