// What is bright spills over its neighbours.
vec4 pixel(Pixel p) {
    vec3 spill = vec3(0.0);
    for (int i = 0; i < 8; i++) {
        float angle = float(i) * 2.4;
        vec2 aside = vec2(cos(angle), sin(angle)) * (2.0 + float(i)) / picture_size;
        spill += max(picture(p.uv + aside).rgb - 0.5, 0.0);
    }
    return vec4(p.color.rgb + spill * 0.2, 1.0);
}
