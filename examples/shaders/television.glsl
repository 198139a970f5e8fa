uniform float bulge;

vec4 pixel(Pixel p) {
    vec2 from_middle = p.uv * 2.0 - 1.0;
    from_middle *= 1.0 + bulge * dot(from_middle, from_middle);
    vec2 uv = from_middle * 0.5 + 0.5;
    vec2 edge = smoothstep(0.0, 0.04, 1.0 - abs(from_middle));
    float lines = 0.75 + 0.5 * abs(fract(p.uv.y * picture_size.y / 4.0) - 0.5);
    return vec4(picture(uv).rgb * lines * edge.x * edge.y, 1.0);
}
