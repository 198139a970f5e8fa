@ r0, r1: the particles and their count. r2: the bits of the age that is too old.
@ r3: three vectors: carried and kept; displacement and seconds; velocity. The first two receive the
@ least and the greatest position. Returns how many particles live, which are now the first.

    push        {r4, r5, lr}
    vldmia      r3, {d0-d5}
    vmov.i32    q14, #0x7f000000
    vorr.i32    q14, #0x00800000            @ infinity
    vneg.f32    q15, q14
    vdup.32     q3, d0[0]
    vdup.32     q13, d0[1]
    mov         r12, #0
    vmov.32     d7[1], r12                  @ so that no infinity reaches the age through the padding
    vmov.32     d27[1], r12
    mov         r4, r0                      @ read at r4, write at r5
    mov         r5, r0
    cmp         r1, #0
    beq         3f

1:  ldr         r12, [r4, #12]
    vld1.32     {d16-d19}, [r4]!
    cmp         r12, r2
    bge         2f
    vmov        q10, q1
    vmov        q11, q2
    vmla.f32    q10, q9, q3
    vmla.f32    q11, q9, q13
    vadd.f32    q10, q10, q8
    vmin.f32    q14, q14, q10
    vmax.f32    q15, q15, q10
    vst1.32     {d20-d23}, [r5]!
2:  subs        r1, r1, #1
    bne         1b

3:  vst1.32     {d28-d31}, [r3]
    sub         r0, r5, r0
    lsr         r0, r0, #5
    pop         {r4, r5, pc}
