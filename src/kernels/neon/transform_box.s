@ r0: a matrix. r1: a centre and half a size. r2: room for the same.

    vldmia      r0, {d16-d21}
    vldmia      r1, {d0-d2}
    vext.32     q11, q8, q9, #3             @ the axes are q8, q11 and q12
    vext.32     q12, q9, q10, #2
    vext.32     q13, q10, q10, #1           @ the translation
    vmul.f32    q14, q8, d0[0]
    vabs.f32    q8, q8
    vmla.f32    q14, q11, d0[1]
    vabs.f32    q11, q11
    vmul.f32    q15, q8, d1[1]
    vmla.f32    q14, q12, d1[0]
    vabs.f32    q12, q12
    vmla.f32    q15, q11, d2[0]
    vadd.f32    q14, q14, q13
    vmla.f32    q15, q12, d2[1]
    mov         r3, #12
    vst1.32     {q14}, [r2], r3
    vst1.32     {d30}, [r2]!
    vst1.32     {d31[0]}, [r2]
