//! Tests of pages rendered from real core output and from mutated JSON.

mod characters;
mod outcomes;
mod support;
