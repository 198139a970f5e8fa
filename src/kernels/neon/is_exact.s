@ Ends a function, and returns whether nothing has been flushed to zero since the flags were cleared.
@ They are sticky, so they are cleared only when set. A flag from other code just costs one scalar run.

    vmrs        r1, fpscr
    mov         r0, #1
    tst         r1, #0x88                   @ a flushed operand, and a flushed result
    it          eq
    moveq       pc, lr
    bic         r1, r1, #0x88
    vmsr        fpscr, r1
    mov         r0, #0
    mov         pc, lr
