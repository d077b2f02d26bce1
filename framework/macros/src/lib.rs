//! The rule language of ascribe-framework.
