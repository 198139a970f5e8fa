uniform float height;
uniform vec3 sky;

// One wave: its height, and its slopes along X and Z.
vec3 wave(vec2 at, vec2 heading, float speed) {
    float phase = dot(at, heading) + time * speed;
    return vec3(sin(phase), heading * cos(phase));
}

void vertex(inout Vertex v) {
    vec2 at = v.position.xz;
    vec3 sum = height * (wave(at, vec2(0.9, 0.5), 1.3) + 0.6 * wave(at, vec2(-0.7, 1.5), 1.9)
        + 0.3 * wave(at, vec2(2.3, -1.1), 2.6));
    v.position.y += sum.x;
    v.normal = normalize(vec3(-sum.y, 1.0, -sum.z));
    v.custom.x = sum.x / height;
}

vec4 pixel(Pixel p) {
    // Water mirrors more of the sky at a slant, and foams on its crests.
    float slant = 1.0 - max(dot(p.normal, p.view), 0.0);
    vec4 water = mix(p.color, vec4(sky, 1.0), slant * slant * slant);
    return mix(water, vec4(1.0), 0.6 * smoothstep(1.45, 1.85, p.custom.x));
}
