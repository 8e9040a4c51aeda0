//! A linker script that puts the code and constants of usual compilations side by side.
//!
//! Linux maps a program 64 KiB at a time, and mapping and unmapping scattered code costs a third of a compile.

/// Patterns for the symbols of Rust functions, and names of C objects.
const HOT_CODE: &str = include_str!("hot_code.txt");

pub fn linker_script() -> String {
    let (mut code, mut constants) = (String::new(), String::new());
    for pattern in HOT_CODE.lines().filter(|line| !line.starts_with('#')) {
        if pattern.ends_with(".o") {
            let file = if pattern.starts_with("crt") { format!("*/{pattern}") } else { format!("*:{pattern}") };
            code += &format!("{file}(.text .text.*)\n");
            constants += &format!("{file}(.rodata)\n");
        } else {
            code += &format!("*(.text.{pattern} .text.unlikely.{pattern})\n");
            constants += &format!("*(.rodata.{pattern})\n");
        }
    }
    // Constants without names cannot be told apart, so all of them count as hot.
    let nameless = "*(.rodata.cst* .rodata.str1.1 .rodata..Lanon.* .rodata.anon.* .rodata..Lswitch.table.*)";
    // Start-up reads the first word of the unwinding tables.
    let unwinding = ".eh_frame : { KEEP(*(.eh_frame)) }";
    format!(
        "SECTIONS {{ .text.hot : {{ *(.iplt .text.main)\n{code}}} }} INSERT BEFORE .text;\n\
         SECTIONS {{ .rodata.hot : {{ {constants}{nameless} }} {unwinding} }} INSERT BEFORE .rodata;\n"
    )
}
