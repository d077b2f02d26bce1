//! What the functions of one program share: the source of randomness, globals and callable families.

use super::function::{self, Family};
use super::statements;
use super::types::{Access, RECORD, Type, Value, mask};

pub struct Program {
    rng: fastrand::Rng,
    prefix: String,
    /// The definitions so far.
    pub text: String,
    pub may_throw: bool,
    pub may_exit: bool,
    /// The weight of each kind of statement. Leaving kinds out lets the others meet more often.
    pub weights: Vec<u32>,
    /// Few widths per program, so that values meet without casts.
    widths: Vec<u32>,
    /// Few constants per program, so that comparisons land on each other's boundaries.
    favourites: [u128; 3],
    pub records: Vec<Value>,
    /// Globals that are only loaded and stored whole, with the type that they hold.
    pub variables: Vec<(Type, String)>,
    pub families: Vec<Family>,
    pub tables: usize,
    inputs: usize,
}

impl Program {
    /// The definitions of one program, each named with `prefix`.
    pub fn generate(seed: u64, prefix: &str, allow_exceptions: bool) -> String {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut widths = vec![32, [8, 16, 32, 64][rng.usize(..4)]];
        if rng.bool() {
            widths.push([2, 3, 7, 8, 33, 64, 65, 128][rng.usize(..8)]);
        }
        let mut program = Program {
            prefix: prefix.to_owned(),
            text: String::new(),
            may_throw: rng.u8(..4) == 0 && allow_exceptions,
            may_exit: rng.u8(..6) == 0,
            weights: statements::random_weights(&mut rng),
            widths,
            favourites: [rng.u128(..8), rng.u128(..20), rng.u128(..300)],
            records: Vec::new(),
            variables: Vec::new(),
            families: Vec::new(),
            tables: 0,
            inputs: 0,
            rng,
        };
        program.define_globals();
        for _ in 0..2 + program.below(2) {
            function::define_family(&mut program);
        }
        function::define_main(&mut program);
        program.define_helpers();
        program.text
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.rng.u32(..limit)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn choose<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize].clone()
    }

    /// `text`, or nothing.
    pub fn maybe(&mut self, percent: u32, text: &'static str) -> &'static str {
        if self.chance(percent) { text } else { "" }
    }

    pub fn symbol(&self, name: &str) -> String {
        format!("@{}{name}", self.prefix)
    }

    pub fn int_type(&mut self) -> Type {
        let index = self.below(self.widths.len() as u32);
        Type::Int(self.widths[index as usize])
    }

    /// The type of a parameter, result, phi or select.
    pub fn any_type(&mut self) -> Type {
        match self.below(20) {
            0 => self.choose(&[Type::Float, Type::Double]),
            1 | 2 => Type::Int(1),
            3..=6 => Type::Pointer(Access {
                size: self.choose(&[4, 8, 16, 16]),
                nullable: self.chance(40),
                writable: self.chance(60),
                may_escape: self.chance(30),
            }),
            7 if !self.families.is_empty() => Type::Code(self.below(self.families.len() as u32) as usize),
            _ => self.int_type(),
        }
    }

    /// The bits of an integer constant, most often small or at a boundary.
    pub fn bits(&mut self, width: u32) -> u128 {
        let nudge = self.choose(&[0, 0, 1, u128::MAX]);
        let bits = match self.below(12) {
            0..=2 => self.below(4).into(),
            3..=6 => self.favourites[self.below(3) as usize].wrapping_add(nudge),
            7 => u128::from(self.below(4) + 1).wrapping_neg(),
            8 => (1u128 << (width - 1)).wrapping_add(nudge),
            9 => (1u128 << self.below(width)).wrapping_add(nudge),
            10 => self.below(16).into(),
            _ => self.rng.u128(..),
        };
        bits & mask(width)
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        let name = match ty {
            Type::Int(width) => return Value::int(ty, self.bits(width)),
            Type::Float | Type::Double => {
                // All are exact as `float`, which the parser demands.
                let (tiny, huge) = (f32::from_bits(1).into(), f32::MAX.into());
                let magnitude = self.choose(&[0.0, 0.0, 1.0, 0.5, 3.0, 255.75, tiny, huge, f64::INFINITY, f64::NAN]);
                format!("0x{:016X}", if self.chance(35) { -magnitude } else { magnitude }.to_bits())
            }
            Type::Pointer(access) if access.nullable && self.chance(50) => "null".to_owned(),
            Type::Pointer(_) => {
                let fitting: Vec<_> = self.records.iter().filter(|record| record.ty.fits(ty)).cloned().collect();
                self.choose(&fitting).name
            }
            Type::Code(family) => self.choose(&self.families[family].members.clone()),
        };
        Value::new(ty, name)
    }

    /// A new global that holds `value`, to be read by a volatile load.
    pub fn input(&mut self, value: &Value) -> String {
        self.inputs += 1;
        let name = self.symbol(&format!("input{}", self.inputs));
        self.text += &format!("{name} = global {value}\n");
        name
    }

    fn define_globals(&mut self) {
        self.text += &format!("{} = internal global i32 0\n", self.symbol("checksum"));
        self.text += &format!("{} = internal global ptr null\n", self.symbol("escaped"));
        for (index, writable) in [true, true, false].into_iter().enumerate() {
            let name = self.symbol(&format!("record{index}"));
            let (linkage, kind) = (self.maybe(80, "internal "), if writable { "global" } else { "constant" });
            let [a, b, c] = [32, 32, 64].map(|width| self.constant(Type::Int(width)));
            self.text += &format!("{name} = {linkage}{kind} {RECORD} {{ {a}, {b}, {c} }}, align 8\n");
            self.records.push(Value::new(Type::Pointer(Access { writable, may_escape: true, ..Access::LOCAL }), name));
        }
        for index in 0..2 {
            let (name, ty) = (self.symbol(&format!("variable{index}")), self.int_type());
            let (linkage, initial) = (self.maybe(85, "internal "), self.constant(ty));
            self.text += &format!("{name} = {linkage}global {initial}\n");
            self.variables.push((ty, name));
        }
    }

    /// Defines those helpers that the program uses.
    fn define_helpers(&mut self) {
        let (checksum, noreturn) = (self.symbol("checksum"), self.maybe(50, " noreturn"));
        let finish = format!(
            "(){noreturn} {{
  %sum = load i32, ptr {checksum}
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  call void @exit(i32 %sum)
  unreachable"
        );
        let throw = "(i32 %payload) {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 %payload, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable";
        let helpers = [
            ("void", "finish", finish.as_str()),
            ("void", "throw", throw),
            ("i32", "personality", "(...) {\n  ret i32 0"),
            ("ptr", "allocate", "() {\n  %object = call ptr @malloc(i64 16)\n  ret ptr %object"),
            ("void", "release", "(ptr %object) {\n  call void @free(ptr %object)\n  ret void"),
        ];
        for (result, name, rest) in helpers {
            let name = self.symbol(name);
            if self.text.contains(&name) {
                self.text += &format!("define internal {result} {name}{rest}\n}}\n");
            }
        }
    }
}
