@ r0: samples. r1: the bus. r2: how many groups of four, one or more.
@ r3: two vectors: the gain of each of the first four samples, and how much each grows in a group.

    vld1.32     {d0-d3}, [r3]

1:  vld1.16     {d4}, [r0]!
    vshrn.i32   d5, q0, #16
    vld1.32     {q8}, [r1]
    vmull.s16   q9, d4, d5
    vadd.i32    q0, q0, q1
    vsra.s32    q8, q9, #8
    vst1.32     {q8}, [r1]!
    subs        r2, r2, #1
    bne         1b

    mov         pc, lr
