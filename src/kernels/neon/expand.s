@ r0: an ExpandJob with at least one group of four.
@ r1: the stages' constants, loaded in turn into q0 to q2.
@ A register holds one value of four sprites: q8 to q10 the root, q11 the gust, q12 the rank, and
@ q6 the scale.

    push        {r4-r10, lr}
    vpush       {d8-d15}
    ldm         r0, {r2-r8}                 @ roots, corners, colors, out, groups, vertices, flags
    add         r9, r7, r7, lsl #1
    lsl         r9, r9, #2                  @ from one root to the next
    lsl         r10, r7, #4                 @ from one colour to the next
    add         r4, r4, #12
    mov         lr, #32
    vmov.i32    q7, #0x4b000000
    vorr.i32    q7, #0x00400000             @ ROUNDER

1:  vld3.32     {d16[0], d18[0], d20[0]}, [r2], r9
    vld3.32     {d16[1], d18[1], d20[1]}, [r2], r9
    vld3.32     {d17[0], d19[0], d21[0]}, [r2], r9
    vld3.32     {d17[1], d19[1], d21[1]}, [r2], r9
    vmov.i32    q11, #0
    vmov.i32    q12, #0
    tst         r8, #4
    beq         2f
    vld1.32     {d24[0]}, [r4], r10
    vld1.32     {d24[1]}, [r4], r10
    vld1.32     {d25[0]}, [r4], r10
    vld1.32     {d25[1]}, [r4], r10

2:  tst         r8, #1                      @ swaying: waves and phase; the curve and SWAY_LAG
    beq         3f
    vld1.32     {d0-d3}, [r1]
    vdup.32     q13, d1[1]
    vmls.f32    q13, q8, d0[0]
    vmls.f32    q13, q9, d0[1]
    vmls.f32    q13, q10, d1[0]
    vmla.f32    q13, q12, d3[1]
    vadd.f32    q14, q13, q7
    vsub.f32    q14, q14, q7
    vabd.f32    q13, q13, q14
    vdup.32     q14, d2[1]
    vdup.32     q11, d2[0]
    vmla.f32    q14, q13, d3[0]
    vmul.f32    q13, q13, q13
    vmla.f32    q11, q13, q14

3:  tst         r8, #2                      @ tiling: shift and side; lean
    beq         4f
    add         r12, r1, #48
    vld1.32     {d0-d3}, [r12]
    vdup.32     q13, d0[0]
    vdup.32     q14, d0[1]
    vdup.32     q15, d1[0]
    vadd.f32    q8, q8, q13
    vadd.f32    q9, q9, q14
    vadd.f32    q10, q10, q15
    vadd.f32    q13, q8, q7
    vadd.f32    q14, q9, q7
    vadd.f32    q15, q10, q7
    vsub.f32    q13, q13, q7
    vsub.f32    q14, q14, q7
    vsub.f32    q15, q15, q7
    vsub.f32    q8, q8, q13
    vsub.f32    q9, q9, q14
    vsub.f32    q10, q10, q15
    vmul.f32    q8, q8, d1[1]
    vmul.f32    q9, q9, d1[1]
    vmul.f32    q10, q10, d1[1]
    vmla.f32    q8, q11, d2[0]
    vmla.f32    q9, q11, d2[1]
    vmla.f32    q10, q11, d3[0]

4:  vmov.f32    q6, #1.0
    tst         r8, #4                      @ thinning: centre and end; slope
    beq         5f
    add         r12, r1, #96
    vld1.32     {d0-d3}, [r12]
    vdup.32     q13, d0[0]
    vdup.32     q14, d0[1]
    vdup.32     q15, d1[0]
    vsub.f32    q13, q8, q13
    vsub.f32    q14, q9, q14
    vsub.f32    q15, q10, q15
    vmov.i32    q2, #0x10000000             @ next to nothing, since zero has no inverse square root
    vmla.f32    q2, q13, q13
    vmla.f32    q2, q14, q14
    vmla.f32    q2, q15, q15
    vrsqrte.f32 q13, q2
    vmul.f32    q2, q2, q13
    vrsqrts.f32 q13, q2, q13
    vdup.32     q14, d1[1]
    vmls.f32    q14, q2, q13                @ end, less the distance
    vmul.f32    q14, q14, d3[1]
    vmov.i32    q15, #0
    vmax.f32    q14, q14, q15
    vmin.f32    q14, q14, q6
    vmul.f32    q14, q14, q14
    vmov.f32    q13, #8.0                   @ Thinning::STEEPNESS
    vsub.f32    q12, q14, q12
    vmla.f32    q14, q12, q13
    vmax.f32    q14, q14, q15
    vmin.f32    q6, q14, q6                 @ the scale

5:  add         r12, r1, #144
    vldmia      r12, {d0-d5}
    cmp         r7, #1
    beq         6f

    add         r12, r3, #12                @ quads: right; up; lean
    add         r3, r3, #128
    vld4.32     {d24[0], d26[0], d28[0], d30[0]}, [r12], lr
    vld4.32     {d24[1], d26[1], d28[1], d30[1]}, [r12], lr
    vld4.32     {d25[0], d27[0], d29[0], d31[0]}, [r12], lr
    vld4.32     {d25[1], d27[1], d29[1], d31[1]}, [r12]
    vdup.32     q3, d2[0]
    vdup.32     q4, d2[1]
    vdup.32     q5, d3[0]
    vmla.f32    q3, q11, d4[0]
    vmla.f32    q4, q11, d4[1]
    vmla.f32    q5, q11, d5[0]              @ q3 to q5: the direction of the height
    vsub.f32    q13, q13, q15
    vsub.f32    q14, q14, q12
    vmul.f32    q12, q12, q6                @ bottom
    vmul.f32    q13, q13, q6                @ width
    vmul.f32    q14, q14, q6                @ height
    vmul.f32    q15, q15, q6                @ left
    vmla.f32    q8, q3, q12                 @ the root walks round the corners
    vmla.f32    q9, q4, q12
    vmla.f32    q10, q5, q12
    vmla.f32    q8, q15, d0[0]
    vmla.f32    q9, q15, d0[1]
    vmla.f32    q10, q15, d1[0]
    .macro store_corner at
    add         r12, r5, #\at
    vst3.32     {d16[0], d18[0], d20[0]}, [r12], r9
    vst3.32     {d16[1], d18[1], d20[1]}, [r12], r9
    vst3.32     {d17[0], d19[0], d21[0]}, [r12], r9
    vst3.32     {d17[1], d19[1], d21[1]}, [r12]
    .endm
    store_corner 0
    vmla.f32    q8, q13, d0[0]
    vmla.f32    q9, q13, d0[1]
    vmla.f32    q10, q13, d1[0]
    store_corner 12
    vmla.f32    q8, q3, q14
    vmla.f32    q9, q4, q14
    vmla.f32    q10, q5, q14
    store_corner 24
    vmls.f32    q8, q13, d0[0]
    vmls.f32    q9, q13, d0[1]
    vmls.f32    q10, q13, d1[0]
    store_corner 36
    .purgem store_corner
    add         r5, r5, #192
    b           7f

6:  vld2.32     {d24-d27}, [r3]!            @ points: depth; POINT_EPSILON and pixels
    vdup.32     q13, d1[1]
    vdup.32     q15, d2[0]
    vmla.f32    q13, q8, d0[0]
    vmla.f32    q13, q9, d0[1]
    vmla.f32    q13, q10, d1[0]
    vcgt.f32    q14, q13, q15               @ vmax would keep a NaN
    vbif        q13, q15, q14
    vrecpe.f32  q14, q13
    vrecps.f32  q13, q13, q14
    vmul.f32    q11, q12, q6
    vmul.f32    q11, q11, d3[1]
    vmul.f32    q11, q11, q14
    vmul.f32    q11, q11, q13
    vcgt.f32    q14, q11, q15
    vbif        q11, q15, q14
    vst4.32     {d16, d18, d20, d22}, [r5]!
    vst4.32     {d17, d19, d21, d23}, [r5]!

7:  subs        r6, r6, #1
    bne         1b
    vpop        {d8-d15}
    pop         {r4-r10, pc}
