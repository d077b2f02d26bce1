//! The values of the enumerations in `llvm-c/Core.h`. They stay numbers, since LLVM may return one that is not listed.

use ascribe_arith::Predicate::{self, *};

const FIRST_PREDICATE: u32 = 32;
const PREDICATES: [Predicate; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];

pub fn to_predicate(code: u32) -> Predicate {
    PREDICATES[(code - FIRST_PREDICATE) as usize]
}

pub fn of_predicate(predicate: Predicate) -> u32 {
    FIRST_PREDICATE + PREDICATES.iter().take_while(|&&other| other != predicate).count() as u32
}

macro_rules! codes {
    ($($group:ident { $($name:ident = $value:expr),* $(,)? })*) => {$(
        pub mod $group {
            $(pub const $name: u32 = $value;)*
        }
    )*};
}

codes! {
    opcode {
        RET = 1, BR = 2, SWITCH = 3, INDIRECT_BR = 4, INVOKE = 5, UNREACHABLE = 7,
        ADD = 8, FADD = 9, SUB = 10, FSUB = 11, MUL = 12, FMUL = 13, UDIV = 14, SDIV = 15, FDIV = 16,
        UREM = 17, SREM = 18, FREM = 19, SHL = 20, LSHR = 21, ASHR = 22, AND = 23, OR = 24, XOR = 25,
        ALLOCA = 26, LOAD = 27, STORE = 28, GET_ELEMENT_PTR = 29,
        TRUNC = 30, ZEXT = 31, SEXT = 32, FP_TO_UI = 33, FP_TO_SI = 34, UI_TO_FP = 35, SI_TO_FP = 36,
        FP_TRUNC = 37, FP_EXT = 38, PTR_TO_INT = 39, INT_TO_PTR = 40, BIT_CAST = 41,
        ICMP = 42, FCMP = 43, PHI = 44, CALL = 45, SELECT = 46,
        EXTRACT_ELEMENT = 50, INSERT_ELEMENT = 51, SHUFFLE_VECTOR = 52, EXTRACT_VALUE = 53, INSERT_VALUE = 54,
        FENCE = 55, ATOMIC_CMP_XCHG = 56, ATOMIC_RMW = 57, RESUME = 58, LANDING_PAD = 59, ADDR_SPACE_CAST = 60,
        CATCH_PAD = 63, CLEANUP_PAD = 64, CATCH_SWITCH = 65,
        FNEG = 66, CALL_BR = 67, FREEZE = 68, PTR_TO_ADDR = 69,
    }
    type_kind {
        VOID = 0, HALF = 1, FLOAT = 2, DOUBLE = 3, LABEL = 7, INTEGER = 8, STRUCT = 10, ARRAY = 11, POINTER = 12,
        VECTOR = 13, METADATA = 14, TOKEN = 16, SCALABLE_VECTOR = 17, BFLOAT = 18, TARGET_EXT = 20,
    }
    value_kind {
        ARGUMENT = 0, BASIC_BLOCK = 1, FUNCTION = 5, GLOBAL_ALIAS = 6, GLOBAL_VARIABLE = 8, BLOCK_ADDRESS = 9,
        CONSTANT_EXPR = 10, CONSTANT_ARRAY = 11, CONSTANT_STRUCT = 12, UNDEF_VALUE = 14, CONSTANT_AGGREGATE_ZERO = 15,
        CONSTANT_DATA_ARRAY = 16, CONSTANT_DATA_VECTOR = 17, CONSTANT_INT = 18, CONSTANT_FP = 19,
        CONSTANT_POINTER_NULL = 20, METADATA_AS_VALUE = 22, INLINE_ASM = 23, INSTRUCTION = 24, POISON_VALUE = 25,
    }
    linkage {
        EXTERNAL = 0, AVAILABLE_EXTERNALLY = 1, LINK_ONCE_ODR = 3, WEAK_ODR = 6, APPENDING = 7, INTERNAL = 8,
        PRIVATE = 9, EXTERNAL_WEAK = 12,
    }
    ordering { NOT_ATOMIC = 0, UNORDERED = 1, MONOTONIC = 2 }
    metadata_kind { MD_STRING = 0, CONSTANT_AS_METADATA = 1, MD_TUPLE = 4 }
    record_kind { VALUE = 2 }
    tail_kind { NONE = 0, TAIL = 1, MUST_TAIL = 2 }
    gep_flag { IN_BOUNDS = 1, NUSW = 2, NUW = 4 }
    fast_math { NO_NANS = 2, NO_INFS = 4 }
    attribute_index { RETURN = 0, FUNCTION = u32::MAX }
}
