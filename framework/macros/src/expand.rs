//! Expands a block into its marker types and its list of rules.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Index, Type};

use crate::syntax::{Block, Declaration};
use crate::{check, expand_rule};

pub fn block(block: &Block) -> TokenStream {
    let Block { framework, attributes, visibility, name, generics, includes, .. } = block;
    let (impl_generics, type_generics, _) = generics.split_for_impl();
    let parameters: Vec<_> = generics.type_params().map(|parameter| &parameter.ident).collect();
    let fields = (!parameters.is_empty()).then(|| quote!((::core::marker::PhantomData<fn(#(#parameters),*)>)));
    let declarations = block.declarations.iter().map(|declared| declaration(block, declared));
    // A faulty rule becomes its error and the rest still expands, so that one mistake gives one message.
    let rules = block.rules.iter().map(|rule| {
        let expanded = check::rule(block, rule).and_then(|()| expand_rule::rule(block, rule));
        expanded.unwrap_or_else(|error| error.to_compile_error())
    });
    let stages = block
        .stages
        .iter()
        .flat_map(|stage| expand_rule::stage(block, stage).unwrap_or_else(|error| vec![error.to_compile_error()]));
    let rules = rules.chain(stages);
    quote! {
        #(#attributes)*
        #visibility struct #name #generics #fields;

        #(#declarations)*

        #[allow(clippy::all, unused_braces, unused_parens, irrefutable_let_patterns)]
        impl #impl_generics #framework::Rules for #name #type_generics {
            fn rules() -> ::std::vec::Vec<#framework::Rule> {
                let mut __rules = #framework::__runtime::written_in::<Self>(::std::vec![#(#rules),*]);
                #(__rules.extend(<#includes as #framework::Rules>::rules());)*
                __rules
            }
        }
    }
}

fn declaration(block: &Block, declared: &Declaration) -> TokenStream {
    let Declaration { attributes, visibility, name, columns, is_bag, value } = declared;
    let (framework, home) = (&block.framework, &block.name);
    if block.generics.lt_token.is_some() {
        return syn::Error::new(name.span(), "a generic block cannot declare relations").to_compile_error();
    }
    let (kind, types) = match value {
        Some(value) => {
            let key = key(framework, columns);
            (quote!(LatticeRelation), quote!(type Value = #value; #key))
        }
        None => {
            let fields = fields(framework, &quote!(row), columns.len());
            let fields = quote!(fn fields(row: &Self::Row) -> ::std::vec::Vec<#framework::Field<'_>> { #fields });
            (quote!(Relation), quote!(type Row = (#(#columns,)*); const IS_BAG: bool = #is_bag; #fields))
        }
    };
    quote! {
        #(#attributes)*
        #[allow(non_camel_case_types)]
        #visibility enum #name {}

        impl #framework::#kind for #name {
            #types
            const NAME: &'static str = ::core::stringify!(#name);

            fn home() -> ::core::option::Option<#framework::RuleSet> {
                ::core::option::Option::Some(#framework::RuleSet::of::<#home>())
            }
        }
    }
}

/// A single column that implements `Key` is its own number. Any other key is interned.
fn key(framework: &TokenTree, columns: &[Type]) -> TokenStream {
    let runtime = quote!(#framework::__runtime);
    if let [only] = columns {
        let is_dense =
            quote!({ #[allow(unused_imports)] use #runtime::NotDense as _; #runtime::Probe::<#only>::IS_DENSE });
        return quote_spanned!(only.span()=> type Key = <#runtime::Dense<#is_dense> as #runtime::KeyFor<#only>>::Key;);
    }
    let fields = fields(framework, &quote!(name), columns.len());
    quote! {
        type Key = #framework::Handle<(#(#columns,)*)>;

        fn fields(name: &dyn ::core::any::Any) -> ::core::option::Option<::std::vec::Vec<#framework::Field<'_>>> {
            name.downcast_ref::<(#(#columns,)*)>().map(|name| #fields)
        }
    }
}

/// The columns of a tuple, each printable if its type is.
pub fn fields(framework: &TokenTree, tuple: &TokenStream, columns: usize) -> TokenStream {
    let positions = (0..columns).map(Index::from);
    quote!({
        #[allow(unused_imports)]
        use #framework::__runtime::NotPrintable as _;
        let _ = #tuple;
        ::std::vec![#(#framework::__runtime::Column(&#tuple.#positions).field()),*]
    })
}
