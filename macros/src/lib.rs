//! Compiles GLSL and HLSL to SPIR-V while a Rust program is built.
//!
//! Each macro takes a shader's path, and then any flags, as string literals. The flags are DXC's if `-T` is among them,
//! and otherwise glslc's. Paths start at the folder of the package's `Cargo.toml`.
//!
//! The shader's errors and warnings are those of the build, and cargo builds again when it or an included file changes.

use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use shaderproof::cli::package::{self, Built};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, LitStr, Result, Token};

/// A shader's module, as a constant `&'static [u32]`.
///
/// ```ignore
/// static SKY: &[u32] = shaderproof_macros::include_spirv!("shaders/sky.frag", "-O", "-DCLOUDS=1");
/// static FILL: &[u32] = shaderproof_macros::include_spirv!("shaders/fill.hlsl", "-T", "cs_6_0");
/// ```
#[proc_macro]
pub fn include_spirv(arguments: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expansion = Shader::compile(arguments).map(|shader| shader.words());
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

/// Declares a shader's module as `SPIRV`, and a `bytemuck::Pod` structure for each of its blocks.
///
/// The package needs bytemuck with the features `derive` and `min_const_generics`.
///
/// ```ignore
/// mod sky {
///     shaderproof_macros::include_shader!("shaders/sky.frag");
/// }
/// let scene = sky::Scene { time: 2.5, ..bytemuck::Zeroable::zeroed() };
/// ```
#[proc_macro]
pub fn include_shader(arguments: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expansion = Shader::compile(arguments).and_then(|shader| shader.items());
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

struct Shader {
    built: Built,
    /// Of the path, where every message points.
    span: Span,
}

impl Shader {
    fn compile(arguments: proc_macro::TokenStream) -> Result<Self> {
        let mut literals = Punctuated::<LitStr, Token![,]>::parse_terminated.parse(arguments)?.into_iter();
        let path = literals.next().ok_or_else(|| Error::new(Span::call_site(), "the path of a shader is needed"))?;
        let (span, flags) = (path.span(), Vec::from_iter(literals.map(|flag| flag.value())));
        let root = std::env::var("CARGO_MANIFEST_DIR")
            .map_err(|error| Error::new(span, format!("paths start at `CARGO_MANIFEST_DIR`: {error}")))?;
        let built = package::compile(PathBuf::from(root), &path.value(), &flags);
        Ok(Self { built: built.map_err(|message| Error::new(span, message))?, span })
    }

    fn words(&self) -> TokenStream {
        let Built { words, files, warnings, .. } = &self.built;
        // On stable Rust, a macro names its inputs only by `include_bytes!`, and warns only by a deprecated item.
        let warning = warnings.iter().map(|text| {
            quote_spanned! {self.span=>
                #[deprecated = #text]
                const SHADER_WARNING: () = ();
                const _: () = SHADER_WARNING;
            }
        });
        quote!({
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*
            #(#warning)*
            const WORDS: &[::core::primitive::u32] = &[#(#words),*];
            WORDS
        })
    }

    fn items(&self) -> Result<TokenStream> {
        let structs = self.built.reflection.to_rust_structs("").map_err(|error| Error::new(self.span, error))?;
        let (structs, words): (TokenStream, _) = (structs.parse()?, self.words());
        Ok(quote! {
            /// The shader's module.
            #[allow(dead_code)]
            pub const SPIRV: &[::core::primitive::u32] = #words;
            #structs
        })
    }
}
