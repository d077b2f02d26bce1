//! The code and the data that checks need at run time.

use std::ffi::CStr;
use std::ptr::null_mut;

use ascribe_arith::FloatFormat;

use crate::llvm::codes::linkage;
use crate::llvm::{self, Value};
use crate::{Error, Type};

const SOURCE: &str = concat!(include_str!("runtime.ll"), "\0");
const SHADOW: &str = concat!(include_str!("shadow.ll"), "\0");
const RECORDS: &CStr = c"ascribe.records";
const COUNT: &CStr = c"ascribe.count";

/// The records of all facts, laid out as `runtime.ll` says.
#[derive(Default)]
pub(super) struct Records {
    bytes: Vec<u8>,
    count: u64,
}

impl Records {
    /// Returns the offset. `ty` is that of the value to print, if there is one.
    pub fn add(&mut self, description: &str, ty: Option<Type>) -> u64 {
        // A precision of zero prints nothing for a zero, which passes over an argument that is not needed.
        let value = match ty {
            None => "",
            Some(Type::Int(..=64)) => ", but the value is %.0lld%lld",
            Some(Type::Int(..=128)) => ", but the value is 0x%llx%016llx",
            Some(Type::Int(_)) => ", but the value ends in 0x%016llx%016llx",
            Some(Type::Float(FloatFormat::Single | FloatFormat::Double)) => ", but the value is %.0lld%.0lld%.17g",
            Some(_) => ", but the value is 0x%.0llx%llx",
        };
        let (offset, description) = (self.bytes.len() as u64, description.replace('%', "%%").replace('\0', ""));
        self.bytes.extend(format!("\0\0ascribe: violated {description}{value}\n\0").bytes());
        self.count += 1;
        offset
    }
}

/// The functions of `runtime.ll` that checks call.
pub(super) struct Runtime {
    pub check: Value,
    pub enter: Value,
    pub leave: Value,
}

impl Runtime {
    /// Links it into a module. All of it ends up internal, so that instrumented modules can be linked together.
    pub fn link(module: llvm::Module, records: &Records, has_shadow: bool) -> Result<Self, Error> {
        let context = llvm::module_context(module);
        let runtime = parse(module, SOURCE)?;
        if has_shadow {
            llvm::link_modules(runtime, parse(module, SHADOW)?);
        }

        let bytes = llvm::const_string(context, records.bytes.as_ptr().cast(), records.bytes.len(), 1);
        let count = llvm::const_int(llvm::int_type(context, 32), 1, &raw const records.count);
        for (name, contents) in [(RECORDS, bytes), (COUNT, count)] {
            let declared = llvm::named_global(runtime, name.as_ptr()).expect("declared in runtime.ll");
            let defined = llvm::add_global(runtime, llvm::type_of(contents), llvm::UNNAMED, 0);
            llvm::set_initializer(defined, contents);
            llvm::set_linkage(defined, linkage::INTERNAL);
            llvm::replace_uses(declared, defined);
            llvm::delete_global(declared);
            llvm::set_name(defined, name.to_bytes());
        }
        if llvm::link_modules(module, runtime) != 0 {
            return Err(Error::Llvm("the module defines a name that the run-time checks need".to_owned()));
        }
        let [check, enter, leave] = [c"ascribe.check", c"ascribe.enter", c"ascribe.leave"].map(|name| {
            let function = llvm::named_function(module, name.as_ptr()).expect("defined in runtime.ll");
            llvm::set_linkage(function, linkage::INTERNAL);
            function
        });
        Ok(Self { check, enter, leave })
    }
}

/// A module for the same target as another.
fn parse(like: llvm::Module, source: &'static str) -> Result<llvm::Module, Error> {
    let buffer = llvm::borrow_buffer(source.as_ptr().cast(), source.len() - 1, llvm::UNNAMED, 1);
    let (mut parsed, mut message) = (None, null_mut());
    llvm::parse_ir(llvm::module_context(like), buffer, &raw mut parsed, &raw mut message);
    llvm::dispose_buffer(buffer);
    let parsed = parsed.ok_or_else(|| Error::Llvm(llvm::take_message(message)))?;
    llvm::set_data_layout(parsed, llvm::data_layout_text(like));
    llvm::set_triple(parsed, llvm::module_triple(like));
    Ok(parsed)
}
