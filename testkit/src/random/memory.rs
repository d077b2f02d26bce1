//! Loads, stores and the ways in which pointers travel.

use super::builder::Builder;
use super::types::{Access, I32, I64, RECORD, RECORD_SIZE, Type, Value};

impl Builder<'_> {
    /// A pointer with at least this access. A quiet function does not fall back on a global.
    pub fn find_pointer(&mut self, least: Access) -> Option<Value> {
        let wanted = Type::Pointer(least);
        let found = self.find(|ty| ty.fits(wanted));
        if self.role.quiet || (found.is_some() && self.program.chance(85)) {
            return found;
        }
        let records: Vec<_> = self.program.records.iter().filter(|record| record.ty.fits(wanted)).cloned().collect();
        Some(self.program.choose(&records))
    }

    pub fn null_test(&mut self, predicate: &str, pointer: &Value) -> Value {
        self.compare(predicate, pointer, &Value::new(pointer.ty, "null"))
    }

    /// Runs `body` on a pointer, behind a null test if it needs one.
    fn unless_null(&mut self, pointer: Value, body: impl FnOnce(&mut Self, Value)) {
        let access = pointer.ty.access();
        if !access.nullable {
            return body(self, pointer);
        }
        let is_set = self.null_test("ne", &pointer);
        self.only_if(&is_set, |b| {
            body(b, Value::new(Type::Pointer(Access { nullable: false, ..access }), pointer.name))
        });
    }

    /// The address of `size` bytes behind `pointer`, at an offset that is a multiple of `size`.
    fn element(&mut self, pointer: &Value, size: u32) -> String {
        let count = pointer.ty.access().size / size;
        let flags = self.program.choose(&["", "inbounds ", "inbounds ", "inbounds nuw "]);
        if count > 1 && self.program.chance(15) {
            let any = self.pick(I64);
            let index = self.binary_with("and", &any, (count - 1).into());
            return self.name(format!("getelementptr {flags}i{}, {pointer}, {index}", size * 8));
        }
        match self.program.below(count) * size {
            0 => pointer.name.clone(),
            offset @ (4 | 8) if size * count == RECORD_SIZE && self.program.chance(50) => {
                self.name(format!("getelementptr {flags}{RECORD}, {pointer}, i32 0, i32 {}", offset / 4))
            }
            offset => self.name(format!("getelementptr {flags}i8, {pointer}, i64 {offset}")),
        }
    }

    /// The type, address and size of some integer behind `pointer`.
    pub fn field(&mut self, pointer: &Value) -> (Type, String, u32) {
        let size = self.program.choose(&[1, 2, 4, 4, 4, 4, 4, 8]).min(pointer.ty.access().size);
        (Type::Int(size * 8), self.element(pointer, size), size)
    }

    pub fn load(&mut self, pointer: &Value) -> Value {
        let (ty, address, size) = self.field(pointer);
        let alignment = self.program.choose(&[1, size, size]);
        self.compute(ty, format!("load {ty}, ptr {address}, align {alignment}"))
    }

    fn store(&mut self, pointer: &Value) {
        let (ty, address, size) = self.field(pointer);
        let (value, volatile) = (self.pick_or_constant(ty), self.program.maybe(4, "volatile "));
        if self.program.chance(6) {
            let operation = self.program.choose(&["add", "xchg", "or"]);
            let ordering = self.program.choose(&["monotonic", "seq_cst"]);
            let old =
                self.compute(ty, format!("atomicrmw {operation} ptr {address}, {value} {ordering}, align {size}"));
            return self.bind(old);
        }
        self.emit(format!("store {volatile}{value}, ptr {address}, align {size}"));
    }

    /// Two ranges of one power-of-two size, each at a multiple of it, are equal or disjoint, as `memcpy` needs.
    fn copy_into(&mut self, target: &Value) {
        let source = self.find_pointer(Access::READ).unwrap_or_else(|| target.clone());
        let size = source.ty.access().size.min(target.ty.access().size);
        let name = self.program.choose(&["memcpy", "memcpy", "memmove"]);
        let is_volatile = self.program.chance(8);
        self.emit(format!("call void @llvm.{name}.p0.p0.i64({target}, {source}, i64 {size}, i1 {is_volatile})"));
    }

    pub fn fill(&mut self, target: &Value, size: u32) {
        let (byte, is_volatile) = (self.pick_or_constant(Type::Int(8)), self.program.chance(8));
        self.emit(format!("call void @llvm.memset.p0.i64({target}, {byte}, i64 {size}, i1 {is_volatile})"));
    }

    pub fn memory_access(&mut self) {
        let writable = self.program.chance(50);
        let Some(pointer) = self.find_pointer(Access { writable, nullable: true, ..Access::READ }) else { return };
        self.unless_null(pointer, |b, pointer| match b.program.below(8) {
            _ if !writable => {
                let loaded = b.load(&pointer);
                b.bind(loaded);
            }
            0 => b.copy_into(&pointer),
            1 => {
                let size = b.program.below(pointer.ty.access().size + 1);
                b.fill(&pointer, size);
            }
            _ => b.store(&pointer),
        });
    }

    pub fn global_variable(&mut self) {
        if self.role.quiet {
            return;
        }
        let (ty, name) = self.program.choose(&self.program.variables.clone());
        if self.program.chance(50) {
            let value = if self.program.chance(60) { self.program.constant(ty) } else { self.pick(ty) };
            self.emit(format!("store {value}, ptr {name}"));
        } else {
            let loaded = self.compute(ty, format!("load {ty}, ptr {name}"));
            self.bind(loaded);
        }
    }

    /// A pointer to part of an object, or one that has been through a local variable.
    pub fn derived_pointer(&mut self) {
        let Some(pointer) = self.find_pointer(Access::READ) else { return };
        let derived = if self.program.chance(30) {
            let cell = self.alloca("ptr");
            self.emit(format!("store {pointer}, ptr {cell}"));
            self.compute(pointer.ty, format!("load ptr, ptr {cell}"))
        } else {
            let access = pointer.ty.access();
            let size = self.program.choose(&[4, 8]).min(access.size);
            Value::new(Type::Pointer(Access { size, ..access }), self.element(&pointer, size))
        };
        self.bind(derived);
    }

    /// Stores a pointer in the program's pointer global, or uses the one that is there.
    pub fn escape(&mut self) {
        if self.role.quiet {
            return;
        }
        let (global, ty) = (self.program.symbol("escaped"), Type::Pointer(Access::ESCAPED));
        if self.program.chance(50) {
            let pointer = self.pick(ty);
            self.emit(format!("store {pointer}, ptr {global}"));
        } else {
            let pointer = self.compute(ty, format!("load ptr, ptr {global}"));
            self.bind(pointer.clone());
            self.unless_null(pointer, |b, pointer| b.store(&pointer));
        }
    }

    /// Clears the program's pointer global. This must happen whenever an object that may have escaped dies.
    pub fn forget_escaped(&mut self) {
        self.emit(format!("store ptr null, ptr {}", self.program.symbol("escaped")));
    }

    pub fn compare_addresses(&mut self, address: &Value) -> Value {
        let other = self.pick_or_constant(address.ty);
        let predicate = self.program.choose(&["eq", "ne"]);
        self.compare(predicate, address, &other)
    }

    pub fn pointer_comparison(&mut self) {
        let Some(pointer) = self.find_pointer(Access { nullable: true, ..Access::READ }) else { return };
        let result = if self.program.chance(75) {
            self.compare_addresses(&pointer)
        } else {
            let address = self.compute(I32, format!("ptrtoint {pointer} to i32"));
            self.binary_with("and", &address, (pointer.ty.access().alignment() - 1).into())
        };
        self.bind(result);
    }
}
