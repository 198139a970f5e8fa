@ r0: a quaternion. r1: a scale. r2: room for the three axes.

    vld1.32     {q0}, [r0]
    vld1.32     {d2}, [r1]!
    vld1.32     {d3[]}, [r1]
    vext.32     d16, d0, d1, #1             @ q8 is y z x
    vmov        d17, d0
    vmov        d18, d1                     @ q9 is z x y
    vmov        d19, d0
    vtrn.32     d18, d19
    vrev64.32   d19, d0
    vext.32     d4, d2, d3, #1              @ q2 is the scale's y z x
    vmov        d5, d2
    vadd.f32    q10, q8, q8
    vadd.f32    q11, q9, q9
    vmul.f32    q8, q8, q10
    vmla.f32    q8, q9, q11                 @ yy + zz, zz + xx, xx + yy
    vmul.f32    q10, q0, q10                @ xy yz zx
    vmul.f32    q11, q11, d1[1]             @ wz wx wy
    vmov.f32    q9, #1.0
    vsub.f32    q8, q9, q8
    vadd.f32    q9, q10, q11
    vsub.f32    q10, q10, q11
    vmul.f32    q8, q8, q1                  @ the diagonal
    vmul.f32    q9, q9, q1                  @ what follows it in each column
    vmul.f32    q10, q10, q2                @ what comes before it in the next
    vst2.32     {d16[0], d18[0]}, [r2]!
    vst1.32     {d21[0]}, [r2]!
    vst1.32     {d20[0]}, [r2]!
    vst2.32     {d16[1], d18[1]}, [r2]!
    vst1.32     {d19[0]}, [r2]!
    vst1.32     {d20[1]}, [r2]!
    vst1.32     {d17[0]}, [r2]
