//! Roundabout ways from a pointer to itself, and values that are loaded twice.

use super::builder::Builder;
use super::types::{Access, I64, PREDICATES, Type, Value};

impl Builder<'_> {
    /// Sends one of two pointers through memory or integers, and then uses it.
    pub fn travelling_pointer(&mut self) {
        let writable = self.program.chance(70);
        let Some(pointer) = self.find_pointer(Access { writable, ..Access::READ }) else { return };
        let decoy = self.pick(pointer.ty);
        let arrived = match self.program.below(6) {
            0 => self.through_integers(&pointer),
            1 => self.through_bytes(&pointer, &decoy),
            2 => self.through_copy(&pointer, &decoy),
            3 => self.through_heap(&pointer, &decoy),
            4 => self.through_index(&pointer, &decoy),
            _ => self.through_exchange(&pointer, &decoy),
        };
        self.bind(Value::new(pointer.ty, arrived));
        self.memory_access();
    }

    fn at(&mut self, base: &str, offset: u32) -> String {
        self.name(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    /// Two pointers in a row.
    fn store_pair(&mut self, cells: &str, first: &Value, second: &Value) {
        let later = self.at(cells, 8);
        self.emit(format!("store {first}, ptr {cells}"));
        self.emit(format!("store {second}, ptr {later}"));
    }

    fn through_integers(&mut self, pointer: &Value) -> String {
        let (address, key) = (self.compute(I64, format!("ptrtoint {pointer} to i64")), self.pick_or_constant(I64));
        let hidden = self.binary("xor", &address, &key);
        let again = self.binary("xor", &hidden, &key);
        if self.program.chance(50) {
            return self.name(format!("inttoptr {again} to ptr"));
        }
        let cell = self.alloca("ptr");
        self.emit(format!("store {again}, ptr {cell}"));
        let loaded = self.name(format!("load i64, ptr {cell}"));
        self.name(format!("inttoptr i64 {loaded} to ptr"))
    }

    fn through_bytes(&mut self, pointer: &Value, decoy: &Value) -> String {
        let (cells, size) = (self.alloca("[2 x ptr]"), self.program.choose(&[2, 4, 8]));
        self.store_pair(&cells, pointer, decoy);
        for offset in (0..8).step_by(size as usize) {
            let (from, to) = (self.at(&cells, offset), self.at(&cells, 8 + offset));
            let piece = self.compute(Type::Int(8 * size), format!("load i{}, ptr {from}", 8 * size));
            self.emit(format!("store {piece}, ptr {to}"));
        }
        let later = self.at(&cells, 8);
        let address = self.name(format!("load i64, ptr {later}"));
        self.name(format!("inttoptr i64 {address} to ptr"))
    }

    fn through_copy(&mut self, pointer: &Value, decoy: &Value) -> String {
        let cells = self.alloca("[3 x ptr]");
        self.store_pair(&cells, pointer, decoy);
        let (later, length) = (self.at(&cells, 8), Value::int(I64, 16));
        let length = if self.program.chance(30) { self.disguise(length) } else { length };
        self.emit(format!("call void @llvm.memmove.p0.p0.i64(ptr {later}, ptr {cells}, {length}, i1 false)"));
        self.name(format!("load ptr, ptr {later}"))
    }

    fn through_heap(&mut self, pointer: &Value, decoy: &Value) -> String {
        let mut block = self.name(format!("call ptr {}()", self.program.symbol("allocate")));
        self.store_pair(&block, decoy, pointer);
        if self.program.chance(50) {
            block = self.name(format!("call ptr @realloc(ptr {block}, i64 64)"));
        }
        self.few_statements();
        let later = self.at(&block, 8);
        let found = self.name(format!("load ptr, ptr {later}"));
        self.emit(format!("call void @free(ptr {block})"));
        found
    }

    fn through_index(&mut self, pointer: &Value, decoy: &Value) -> String {
        let cells = self.alloca("[2 x ptr]");
        self.store_pair(&cells, decoy, decoy);
        let [written, read] = [(); 2].map(|()| {
            let any = self.pick_or_constant(I64);
            let index = self.binary_with("and", &any, 1);
            self.name(format!("getelementptr inbounds ptr, ptr {cells}, {index}"))
        });
        self.emit(format!("store {pointer}, ptr {written}"));
        self.name(format!("load ptr, ptr {read}"))
    }

    fn through_exchange(&mut self, pointer: &Value, decoy: &Value) -> String {
        let cell = self.alloca("ptr");
        self.emit(format!("store {decoy}, ptr {cell}"));
        let overwrites = self.condition();
        self.only_if(&overwrites, |b| b.emit(format!("store {pointer}, ptr {cell}")));
        self.name(format!("atomicrmw xchg ptr {cell}, {decoy} monotonic, align 8"))
    }

    /// Tests a field, does what may change it, and tests it again.
    pub fn reloaded_condition(&mut self) {
        let Some(pointer) = self.find_pointer(Access::READ) else { return };
        let (ty, address, _) = self.field(&pointer);
        let (bound, predicate) = (self.pick_or_constant(ty), self.program.choose(&PREDICATES));
        let test = |b: &mut Self| {
            let loaded = b.compute(ty, format!("load {ty}, ptr {address}, align 1"));
            b.compare(predicate, &loaded, &bound)
        };
        let first = test(self);
        self.only_if(&first, |b| {
            b.few_statements();
            let second = test(b);
            b.bind(second);
        });
    }
}
