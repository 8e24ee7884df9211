//! The reserved words. Those that can start a declaration come first, and among them those that can start a type.

use tephrite_source::{Name, vocabulary};

vocabulary! {
    pub(crate) static VOCABULARY;
    VOID = "void", BOOL = "bool", BOOL_C99 = "_Bool", CHAR = "char", SHORT = "short", INT = "int", LONG = "long",
    HALF = "half", FLOAT16 = "_Float16", FLOAT = "float", DOUBLE = "double", COMPLEX = "_Complex",
    SIGNED = "signed", SIGNED_GNU = "__signed__", UNSIGNED = "unsigned",
    STRUCT = "struct", UNION = "union", ENUM = "enum", ATOMIC = "_Atomic",
    TYPEOF = "typeof", TYPEOF_SHORT = "__typeof", TYPEOF_GNU = "__typeof__", AUTO_TYPE = "__auto_type",
    CONST = "const", CONST_SHORT = "__const", CONST_GNU = "__const__",
    VOLATILE = "volatile", VOLATILE_SHORT = "__volatile", VOLATILE_GNU = "__volatile__",
    RESTRICT = "restrict", RESTRICT_SHORT = "__restrict", RESTRICT_GNU = "__restrict__",
    NONNULL = "_Nonnull", NULLABLE = "_Nullable",
    GLOBAL = "global", GLOBAL_LONG = "__global", LOCAL = "local", LOCAL_LONG = "__local",
    CONSTANT = "constant", CONSTANT_LONG = "__constant", PRIVATE = "private", PRIVATE_LONG = "__private",
    GENERIC = "generic", GENERIC_LONG = "__generic",
    READ_ONLY = "read_only", READ_ONLY_LONG = "__read_only", WRITE_ONLY = "write_only",
    WRITE_ONLY_LONG = "__write_only", READ_WRITE = "read_write", READ_WRITE_LONG = "__read_write",
    ATTRIBUTE = "__attribute__", ATTRIBUTE_SHORT = "__attribute",

    TYPEDEF = "typedef", STATIC = "static", EXTERN = "extern", AUTO = "auto", REGISTER = "register",
    INLINE = "inline", INLINE_SHORT = "__inline", INLINE_GNU = "__inline__", NORETURN = "_Noreturn",
    KERNEL = "kernel", KERNEL_LONG = "__kernel", ALIGNAS = "_Alignas", DECLSPEC = "__declspec",
    STATIC_ASSERT = "_Static_assert",

    IF = "if", ELSE = "else", FOR = "for", WHILE = "while", DO = "do", SWITCH = "switch", CASE = "case",
    DEFAULT = "default", GOTO = "goto", BREAK = "break", CONTINUE = "continue", RETURN = "return",
    ASM_SHORT = "__asm", ASM_GNU = "__asm__", EXTENSION = "__extension__", LABEL = "__label__",
    SIZEOF = "sizeof", ALIGNOF = "_Alignof", ALIGNOF_SHORT = "__alignof", ALIGNOF_GNU = "__alignof__",
    VEC_STEP = "vec_step", TRUE = "true", FALSE = "false", GENERIC_SELECTION = "_Generic",
    FUNC = "__func__", FUNCTION = "__FUNCTION__", PRETTY_FUNCTION = "__PRETTY_FUNCTION__",
}

#[inline]
pub(crate) fn is_keyword(name: Name) -> bool {
    name <= PRETTY_FUNCTION
}

#[inline]
pub(crate) fn starts_type(name: Name) -> bool {
    name < TYPEDEF
}

#[inline]
pub(crate) fn starts_declaration(name: Name) -> bool {
    name < IF
}
