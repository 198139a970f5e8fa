@ r0: a SkinJob with at least one vertex and one influence for each, whose normals may be null.
@ q8 to q10 sum the twelve floats of the weighted matrices.
@ Returns whether it flushed a denormal to zero, as NEON does and the scalar loop does not.

    push        {r4-r10, lr}
    ldm         r0, {r0-r6}                 @ positions, normals, count, influences, per_vertex, palette, joints
    mov         r7, #48
    vmrs        r8, fpscr
    bic         r8, r8, #0x88               @ the flags for a flushed operand, and a flushed result
    vmsr        fpscr, r8

1:  mov         r8, r3                      @ this vertex's influences run from r8 to r3
    add         r3, r3, r4, lsl #3
    ldrh        r9, [r8], #4
    ldr         r10, [r8]
    cmp         r9, r6
    bhs         5f
    cmp         r10, #0
    ble         5f
    mla         r9, r7, r9, r5
    vld1.32     {d0[0]}, [r8]!
    vldmia      r9, {d22-d27}
    vmul.f32    q8, q11, d0[0]
    vmul.f32    q9, q12, d0[0]
    vmul.f32    q10, q13, d0[0]
    cmp         r8, r3
    beq         3f

2:  ldr         r10, [r8, #4]
    cmp         r10, #0
    ble         3f
    ldrh        r9, [r8], #4
    cmp         r9, r6
    bhs         3f
    mla         r9, r7, r9, r5
    vld1.32     {d0[0]}, [r8]!
    vldmia      r9, {d22-d27}
    vmla.f32    q8, q11, d0[0]
    vmla.f32    q9, q12, d0[0]
    vmla.f32    q10, q13, d0[0]
    cmp         r8, r3
    bne         2b

3:  vld3.32     {d0[0], d1[0], d2[0]}, [r0]
    vext.32     q11, q8, q9, #3             @ the axes are q8, q11 and q12
    vext.32     q12, q9, q10, #2
    vext.32     q13, q10, q10, #1           @ the translation
    vmul.f32    q14, q8, d0[0]              @ in the scalar loop's order, so that it rounds alike
    vmla.f32    q14, q11, d1[0]
    vmla.f32    q14, q12, d2[0]
    vadd.f32    q13, q14, q13
    vst1.32     {d26}, [r0]!
    vst1.32     {d27[0]}, [r0]!
    cmp         r1, #0
    beq         4f
    vld3.32     {d3[0], d4[0], d5[0]}, [r1]
    vmul.f32    q14, q8, d3[0]
    vmla.f32    q14, q11, d4[0]
    vmla.f32    q14, q12, d5[0]
    vst1.32     {d28}, [r1]!
    vst1.32     {d29[0]}, [r1]!

4:  subs        r2, r2, #1
    bne         1b
    vmrs        r0, fpscr
    ands        r0, r0, #0x88
    it          ne
    movne       r0, #1
    pop         {r4-r10, pc}

5:  add         r0, r0, #12                 @ nothing moves this vertex
    cmp         r1, #0
    beq         4b
    add         r1, r1, #12
    b           4b
