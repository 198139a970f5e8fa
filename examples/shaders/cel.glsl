uniform vec3 shade;

vec4 pixel(Pixel p) {
    // Three flat bands of light, and ink where the surface turns away.
    float light = p.light.g;
    float band = 0.5 * smoothstep(0.38, 0.40, light) + 0.5 * smoothstep(0.80, 0.82, light);
    float ink = smoothstep(0.22, 0.28, dot(p.normal, p.view));
    return vec4(p.base.rgb * mix(shade, vec3(1.0), band) * mix(0.15, 1.0, ink), p.base.a);
}
