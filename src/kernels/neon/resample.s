@ r0: the job, with one group of four samples or more. A position has 16 bits of fraction, of which
@ the top 9 choose 8 taps. Those have 14 bits of fraction.

    push        {r4, r5, r6, lr}
    ldm         r0, {r0-r5}                 @ source, filter, position, step, out, groups
    mov         lr, #0xff00
    orr         lr, lr, #0x80               @ the bits of the phase

    .macro      window samples, taps
    lsr         r12, r2, #16
    and         r6, r2, lr
    add         r12, r0, r12, lsl #1
    add         r6, r1, r6, lsr #3
    vld1.16     {\samples}, [r12]
    vld1.16     {\taps}, [r6:128]
    add         r2, r2, r3
    .endm

1:  window      q0, q1
    window      q2, q3
    vmull.s16   q12, d0, d2
    vmull.s16   q13, d4, d6
    window      q8, q9
    window      q10, q11
    vmull.s16   q14, d16, d18
    vmull.s16   q15, d20, d22
    vmlal.s16   q12, d1, d3
    vmlal.s16   q13, d5, d7
    vmlal.s16   q14, d17, d19
    vmlal.s16   q15, d21, d23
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

    pop         {r4, r5, r6, pc}
