@ r0, r1: the outer and the inner 4x4 matrix. r2: room for their product.

    vldmia      r0, {d16-d23}
    vldmia      r1, {d0-d7}
    vmul.f32    q12, q8, d0[0]
    vmul.f32    q13, q8, d2[0]
    vmul.f32    q14, q8, d4[0]
    vmul.f32    q15, q8, d6[0]
    vmla.f32    q12, q9, d0[1]
    vmla.f32    q13, q9, d2[1]
    vmla.f32    q14, q9, d4[1]
    vmla.f32    q15, q9, d6[1]
    vmla.f32    q12, q10, d1[0]
    vmla.f32    q13, q10, d3[0]
    vmla.f32    q14, q10, d5[0]
    vmla.f32    q15, q10, d7[0]
    vmla.f32    q12, q11, d1[1]
    vmla.f32    q13, q11, d3[1]
    vmla.f32    q14, q11, d5[1]
    vmla.f32    q15, q11, d7[1]
    vstmia      r2, {d24-d31}
