//! The rule language of `ascribe-framework`. Use it through that crate's `rules!`, which documents it.

mod check;
mod expand;
mod expand_body;
mod expand_rule;
mod plan;
mod syntax;

use proc_macro::TokenStream;

/// Expands a block of rules. The first token is the path of `ascribe-framework`.
#[doc(hidden)]
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    syn::parse(input).map_or_else(|error| error.to_compile_error(), |block| expand::block(&block)).into()
}

/// Lists the columns of a row. The tokens are the path of `ascribe-framework`, the row, and a group for each column.
#[doc(hidden)]
#[proc_macro]
pub fn fields(input: TokenStream) -> TokenStream {
    let tokens: Vec<_> = proc_macro2::TokenStream::from(input).into_iter().collect();
    expand::fields(&tokens[0], &tokens[1].clone().into(), tokens.len() - 2).into()
}
