uniform sampler2D noise;
// From 0, whole, to 1, gone.
uniform float progress;
uniform vec3 glow;

vec4 pixel(Pixel p) {
    float left = texture2D(noise, p.uv * vec2(3.0, 1.0)).r - (progress * 1.2 - 0.1);
    if (left < 0.0) discard;
    return mix(vec4(glow, 1.0), p.color, smoothstep(0.02, 0.09, left));
}
