@ r0: the job, with one group of four samples or more. A position has 16 bits of fraction, of which
@ the mask's choose the first of some rows of 16 taps. Those have 14 bits of fraction.

    push        {r4-r11, lr}
    ldm         r0, {r0-r7}                 @ source, filter, position, step, out, groups, mask, rows

    .macro      window samples, taps
    lsr         r12, lr, #16
    and         r11, lr, r6
    add         r12, r8, r12, lsl #1
    add         r11, r9, r11, lsr #3
    vld1.16     {\samples}, [r12]
    vld1.16     {\taps}, [r11:128]
    add         lr, lr, r3
    .endm

    .macro      two_windows first, second, start
    window      d0-d3, d4-d7
    window      d16-d19, d20-d23
    \start      \first, d0, d4
    vmlal.s16   \first, d1, d5
    vmlal.s16   \first, d2, d6
    vmlal.s16   \first, d3, d7
    \start      \second, d16, d20
    vmlal.s16   \second, d17, d21
    vmlal.s16   \second, d18, d22
    vmlal.s16   \second, d19, d23
    .endm

1:  mov         r8, r0
    mov         r9, r1
    mov         lr, r2
    subs        r10, r7, #1
    two_windows q12, q13, vmull.s16
    two_windows q14, q15, vmull.s16
    beq         3f

2:  add         r8, r8, #32
    add         r9, r9, #32
    mov         lr, r2
    subs        r10, r10, #1
    two_windows q12, q13, vmlal.s16
    two_windows q14, q15, vmlal.s16
    bne         2b

3:  mov         r2, lr
    vadd.i32    d24, d24, d25
    vadd.i32    d26, d26, d27
    vadd.i32    d28, d28, d29
    vadd.i32    d30, d30, d31
    vpadd.i32   d0, d24, d26
    vpadd.i32   d1, d28, d30
    vqrshrn.s32 d0, q0, #14
    vst1.16     {d0}, [r4]!
    subs        r5, r5, #1
    bne         1b
    .purgem     window
    .purgem     two_windows

    pop         {r4-r11, pc}
