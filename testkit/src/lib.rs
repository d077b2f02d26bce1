//! Generated programs for testing and measuring Ascribe.
