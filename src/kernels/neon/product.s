@ r0, r1: the outer and the inner matrix. r2: room for their product.

    vldmia      r0, {d16-d21}
    vldmia      r1, {d0-d5}
    vext.32     q11, q8, q9, #3             @ the axes are q8, q11 and q12
    vext.32     q12, q9, q10, #2
    vext.32     q13, q10, q10, #1           @ the translation
    vmul.f32    q9, q8, d0[0]
    vmul.f32    q10, q8, d1[1]
    vmul.f32    q14, q8, d3[0]
    vmul.f32    q15, q8, d4[1]
    vmla.f32    q9, q11, d0[1]
    vmla.f32    q10, q11, d2[0]
    vmla.f32    q14, q11, d3[1]
    vmla.f32    q15, q11, d5[0]
    vmla.f32    q9, q12, d1[0]
    vmla.f32    q10, q12, d2[1]
    vmla.f32    q14, q12, d4[0]
    vmla.f32    q15, q12, d5[1]
    vadd.f32    q15, q15, q13
    mov         r3, #12                     @ each store's fourth lane is overwritten by the next
    vst1.32     {q9}, [r2], r3
    vst1.32     {q10}, [r2], r3
    vst1.32     {q14}, [r2], r3
    vst1.32     {d30}, [r2]!
    vst1.32     {d31[0]}, [r2]
