//! Objects on the stack and the heap. Each lives for one scope, so no pointer to it can dangle.

use super::builder::Builder;
use super::types::{Access, I32, I64, RECORD, RECORD_SIZE, Type, Value};

impl Builder<'_> {
    pub fn temporary_object(&mut self) {
        let may_escape = !self.role.quiet && self.program.chance(30);
        self.with_object(may_escape, |b| {
            b.memory_access();
            b.few_statements();
            b.call_statement();
        });
    }

    /// Runs `body` with a new, initialised object in scope.
    pub fn with_object(&mut self, may_escape: bool, body: impl FnOnce(&mut Self)) {
        let ty = Type::Pointer(Access { may_escape, ..Access::LOCAL });
        let on_stack = self.program.chance(60);
        let (object, release) = if on_stack { self.stack_object(ty) } else { self.heap_object(ty) };
        self.stack_objects += u32::from(on_stack);
        self.escaping_objects += u32::from(may_escape);
        self.scoped(|b| {
            b.bind(object.clone());
            body(b);
        });
        if self.program.chance(70) {
            let content = self.load(&object);
            self.bind(content);
        }
        self.stack_objects -= u32::from(on_stack);
        self.escaping_objects -= u32::from(may_escape);
        if may_escape {
            self.forget_escaped();
        }
        if let Some(function) = release {
            self.emit(format!("call void {function}({object})"));
        }
    }

    /// The object, and the function that ends its life.
    fn stack_object(&mut self, ty: Type) -> (Value, Option<String>) {
        // The second has padding, which the program reads and writes like any other byte.
        let layout = self.program.choose(&[RECORD, RECORD, RECORD, "{ i8, i32, i64 }", "[4 x i32]"]);
        let object = Value::new(ty, self.alloca(layout));
        let has_markers = self.program.chance(60);
        if has_markers {
            self.emit(format!("call void @llvm.lifetime.start.p0({object})"));
        }
        self.initialise(&object);
        (object, has_markers.then(|| "@llvm.lifetime.end.p0".to_owned()))
    }

    fn heap_object(&mut self, ty: Type) -> (Value, Option<String>) {
        let (call, is_zeroed) = match self.program.below(8) {
            0 => (format!("{}()", self.program.symbol("allocate")), false),
            1 => {
                let size = self.disguise(Value::int(I64, RECORD_SIZE.into()));
                (format!("@malloc({size})"), false)
            }
            2..=4 => (format!("@calloc(i64 4, i64 {})", RECORD_SIZE / 4), true),
            _ => (format!("@malloc(i64 {RECORD_SIZE})"), false),
        };
        let object = self.compute(ty, format!("call ptr {call}"));
        if !is_zeroed {
            self.initialise(&object);
        }
        let free = || Some("@free".to_owned());
        let release = self.program.choose(&[free(), free(), free(), Some(self.program.symbol("release")), None]);
        (object, release)
    }

    fn initialise(&mut self, object: &Value) {
        match self.program.below(4) {
            0 => self.fill(object, RECORD_SIZE),
            1 => {
                let source = self.pick(Type::Pointer(Access { size: RECORD_SIZE, ..Access::READ }));
                self.emit(format!("call void @llvm.memcpy.p0.p0.i64({object}, {source}, i64 {RECORD_SIZE}, i1 false)"));
            }
            _ => {
                for (index, ty) in [I32, I32, I64].into_iter().enumerate() {
                    let value = self.pick_or_constant(ty);
                    let field = self.name(format!("getelementptr inbounds {RECORD}, {object}, i32 0, i32 {index}"));
                    self.emit(format!("store {value}, ptr {field}"));
                }
            }
        }
    }
}
