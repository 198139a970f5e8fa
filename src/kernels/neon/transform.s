@ r0: a TransformJob with at least one group of four, whose normals may be null.
@ r1, r2: the two matrices.
@ A register holds one axis of four vertices.

    push        {r4, lr}
    vpush       {d8-d13}
    vldmia      r1, {d0-d5}
    vld1.32     {d6-d9}, [r2]!
    vld1.32     {d10[0]}, [r2]
    ldm         r0, {r0-r4}                 @ positions, normals, out, stride, groups
    vmov.i32    q6, #0x4b000000
    vorr.i32    q6, #0x00400000             @ ROUNDER
    vmov.i32    q15, #0x42000000
    vorr.i32    q15, #0x00fe0000            @ 127

1:  vld3.32     {d24, d26, d28}, [r0]!
    vld3.32     {d25, d27, d29}, [r0]!
    vdup.32     q8, d4[1]
    vdup.32     q9, d5[0]
    vdup.32     q10, d5[1]
    vmla.f32    q8, q12, d0[0]
    vmla.f32    q9, q12, d0[1]
    vmla.f32    q10, q12, d1[0]
    vmla.f32    q8, q13, d1[1]
    vmla.f32    q9, q13, d2[0]
    vmla.f32    q10, q13, d2[1]
    vmla.f32    q8, q14, d3[0]
    vmla.f32    q9, q14, d3[1]
    vmla.f32    q10, q14, d4[0]
    vst3.32     {d16[0], d18[0], d20[0]}, [r2], r3
    vst3.32     {d16[1], d18[1], d20[1]}, [r2], r3
    vst3.32     {d17[0], d19[0], d21[0]}, [r2], r3
    vst3.32     {d17[1], d19[1], d21[1]}, [r2], r3
    cmp         r1, #0
    beq         2f

    vld3.32     {d24, d26, d28}, [r1]!
    vld3.32     {d25, d27, d29}, [r1]!
    vmul.f32    q8, q12, d6[0]
    vmul.f32    q9, q12, d6[1]
    vmul.f32    q10, q12, d7[0]
    vmla.f32    q8, q13, d7[1]
    vmla.f32    q9, q13, d8[0]
    vmla.f32    q10, q13, d8[1]
    vmla.f32    q8, q14, d9[0]
    vmla.f32    q9, q14, d9[1]
    vmla.f32    q10, q14, d10[0]
    vabs.f32    q12, q8
    vabs.f32    q13, q9
    vabs.f32    q14, q10
    vmax.f32    q12, q12, q13
    vmax.f32    q12, q12, q14
    vrecpe.f32  q13, q12
    vrecps.f32  q12, q12, q13
    vmul.f32    q13, q13, q15
    vmul.f32    q13, q13, q12               @ 127 over the longest axis
    vmul.f32    q8, q8, q13
    vmul.f32    q9, q9, q13
    vmul.f32    q10, q10, q13
    vadd.f32    q8, q8, q6
    vadd.f32    q9, q9, q6
    vadd.f32    q10, q10, q6
    vsli.32     q8, q9, #8
    vsli.32     q8, q10, #16
    vbic.i32    q8, #0xff000000
    sub         r12, r2, r3, lsl #2
    add         r12, r12, #12
    vst1.32     {d16[0]}, [r12], r3
    vst1.32     {d16[1]}, [r12], r3
    vst1.32     {d17[0]}, [r12], r3
    vst1.32     {d17[1]}, [r12]

2:  subs        r4, r4, #1
    bne         1b
    vpop        {d8-d13}
    pop         {r4, pc}
