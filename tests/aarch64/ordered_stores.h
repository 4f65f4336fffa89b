/* Arm keeps a store-release before a later load-acquire, which C's default atomics rely on. qemu on
 * x86-64 does not (seen in 7.2 and 10.2), and threads then miss their wake-ups. So for the
 * emulator, the assembler puts barriers around each such store. */
__asm__(".irp size,,b,h\n"
        ".macro stlr\\size operands:vararg\n"
        "dmb ish\n"
        "str\\size \\operands\n"
        "dmb ish\n"
        ".endm\n"
        ".endr");
