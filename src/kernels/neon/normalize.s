@ r0: four numbers. r1: room for them at unit length. Returns 0 if their length is 0 or not finite.

    vld1.32     {q8}, [r0]
    vmul.f32    q9, q8, q8
    vpadd.f32   d0, d18, d18                @ from left to right, as the scalar form adds them
    vrev64.32   d20, d19
    vadd.f32    d0, d0, d19
    vadd.f32    d0, d0, d20
    vmov        r2, s0
    mov         r0, #0
    sub         r3, r2, #1
    cmp         r3, #0x7f000000
    it          hs
    movhs       pc, lr
    cmp         r2, #0x3f800000             @ most rotations are of unit length to the bit
    beq         1f
    vmov.f32    d1, #1.0
    vsqrt.f32   s0, s0                      @ NEON has only estimates of these
    vdiv.f32    s0, s2, s0
    vmul.f32    q8, q8, d0[0]
1:  vst1.32     {q8}, [r1]
