@ r0: a WriteSpritesJob with at least one particle. r1: the Aging. r2: a quad's corners.

    push        {r4-r8, lr}
    vld1.32     {d28-d31}, [r2]
    vld1.32     {d6}, [r1]!                 @ colours a second, and growth
    vmov.i32    d7, #0
    vld1.32     {d7[1]}, [r1]               @ both of them at birth
    ldm         r0, {r0-r7}                 @ particles, count, roots, corners, colors, segments, last_segment, vertices
    vdup.32     d26, r6
    mov         r8, #32

1:  vld4.32     {d0[0], d1[0], d2[0], d3[0]}, [r0], r8
    vmov        d4, d7
    vmla.f32    d4, d6, d3[0]               @ the key, and the size
    vcvt.u32.f32 d5, d4
    vmin.u32    d5, d5, d26
    vmov.32     r12, d5[0]
    add         r12, r5, r12, lsl #5
    vld1.32     {d16-d19}, [r12]
    vmla.f32    q8, q9, d4[0]
    vst3.32     {d0[0], d1[0], d2[0]}, [r2]!
    vst1.32     {d16, d17}, [r4]!
    cmp         r7, #1
    bne         2f
    vdup.32     d20, d4[1]
    vst1.32     {d20}, [r3]!
    subs        r1, r1, #1
    bne         1b
    pop         {r4-r8, pc}

2:  vmul.f32    q10, q14, d4[1]
    vmul.f32    q11, q15, d4[1]
    .rept 3
    vst3.32     {d0[0], d1[0], d2[0]}, [r2]!
    vst1.32     {d16, d17}, [r4]!
    .endr
    vst1.32     {d20-d23}, [r3]!
    subs        r1, r1, #1
    bne         1b
    pop         {r4-r8, pc}
