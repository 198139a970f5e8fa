@ r0: two quaternions. r1: their weights, and that of the sum. r2: room for the sum.

    vldmia      r0, {d16-d19}
    vld1.32     {d0}, [r1]!
    vld1.32     {d1[0]}, [r1]
    vmul.f32    q8, q8, d0[0]
    vmla.f32    q8, q9, d0[1]
    vmul.f32    q8, q8, d1[0]
    vst1.32     {q8}, [r2]
