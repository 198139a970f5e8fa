@ r0: two groups of planes. r1: a centre and half a size. Returns whether the box reaches inside each plane.

    vldmia      r0, {d16-d31}
    vldmia      r1, {d0-d2}
    vmla.f32    q11, q8, d0[0]
    vmla.f32    q15, q12, d0[0]
    vmla.f32    q11, q9, d0[1]
    vmla.f32    q15, q13, d0[1]
    vmla.f32    q11, q10, d1[0]
    vmla.f32    q15, q14, d1[0]
    vabs.f32    q8, q8
    vabs.f32    q12, q12
    vabs.f32    q9, q9
    vabs.f32    q13, q13
    vabs.f32    q10, q10
    vabs.f32    q14, q14
    vmla.f32    q11, q8, d1[1]
    vmla.f32    q15, q12, d1[1]
    vmla.f32    q11, q9, d2[0]
    vmla.f32    q15, q13, d2[0]
    vmla.f32    q11, q10, d2[1]
    vmla.f32    q15, q14, d2[1]
    vcge.f32    q11, q11, #0
    vcge.f32    q15, q15, #0
    vand        q11, q11, q15
    vand        d22, d22, d23
    vmov        r0, r1, d22
    and         r0, r0, r1
    and         r0, r0, #1
    mov         pc, lr
