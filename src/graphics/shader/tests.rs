use super::*;
use crate::ErrorKind;

fn parse(source: &str) -> Result<Shader> {
    Shader::from_source("own.glsl", source)
}

/// The body starts on line 3.
fn in_pixel(body: &str) -> Result<Shader> {
    parse(&format!("uniform float count;\nvec4 pixel(Pixel p) {{\n{body}\nreturn p.color; }}"))
}

#[track_caller]
fn assert_refused(result: Result<Shader>, line: usize, words: &str) {
    let error = result.unwrap_err();
    assert!(error.reason().starts_with(&format!("own.glsl:{line}: ")), "{error}");
    assert!(error.reason().contains(words), "{error}");
    assert_eq!(error.kind(), ErrorKind::InvalidData);
}

#[test]
fn each_stage_gets_only_what_it_calls_on_the_lines_where_it_was() {
    let shader = parse(
        "#version 100\nprecision mediump float;\nuniform float height, u_color; uniform sampler2D base;\n\
         float wave(float x) { return sin(x) * height; } // é\n\
         #define GRAIN(at) grain(at)\n\
         float grain(vec2 at) { return texture2D(base, at).r; }\n\
         void vertex(inout Vertex v) { v.position.y += wave(time); }\n\
         /* two\nlines */ vec4 pixel(Pixel p) { return p.base * GRAIN(p.uv) * u_color; }",
    )
    .unwrap();
    let source = shader.source();
    let (vertex, pixel) = (source.vertex.as_ref().unwrap(), source.pixel.as_ref().unwrap());
    let line_of =
        |text: &str, word| text.lines().position(|line| line.contains(word)).map(|at| at + 1);
    let lines = |text| {
        ["float wave", "float grain", "void vertex", "vec4 pixel"].map(|it| line_of(text, it))
    };
    assert_eq!(lines(&vertex.text), [Some(4), None, Some(7), None]);
    assert_eq!(lines(&pixel.text), [None, Some(6), None, Some(9)]);
    assert!(
        pixel.text.contains("p.base * GRAIN(p.uv) * own_u_color") && !pixel.text.contains("(base")
    );
    assert_eq!(vertex.values, [Some("height".into()), None]);
    assert!(vertex.uses.has("time") && !pixel.uses.has("time"));
    assert!(pixel.uses.has("uv") && pixel.uses.has("base") && !pixel.uses.has("normal"));
}

#[test]
fn line_endings_and_odd_spaces_change_nothing() {
    let clean = "uniform float a;\n// note\nvec4 pixel(Pixel p) {\n return p.color * a;\n}\n";
    let text = |source: &str| parse(source).unwrap().source().pixel.as_ref().unwrap().text.clone();
    for other in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\u{a0}"),
        format!("\u{feff}{clean}"),
    ] {
        assert_eq!(text(&other), text(clean));
    }
}

#[test]
fn what_only_a_desktop_takes_is_refused_with_its_line() {
    for (body, words) in [
        ("while (p.uv.x > 0.0) p.uv.x -= 1.0;", "`while`"),
        ("do { p.uv.x -= 1.0; } while (false);", "`do`"),
        ("for (float i = 0.0; i < count; i++) {}", "constant bounds"),
        ("for (float i = p.uv.x; i < 1.0; i++) {}", "constant bounds"),
        ("for (float i = 1.0; i < 9.0; i *= 2.0) {}", "constant bounds"),
        ("int i; for (i = 0; i < 3; i++) {}", "constant bounds"),
        ("for (;;) {}", "constant bounds"),
        ("for (int i = 0; i < 3; i++) { i += 1; }", "change its index"),
        ("for (int i = 0; i < 3; i++) ++i;", "change its index"),
        ("float x = p.color[int(count)];", "indexing"),
        ("for (int i = 0; i < 3; i++) {} int i = 1; p.color[i] = 0.0;", "indexing"),
        ("highp float x = 1.0;", "highp"),
        ("gl_FragColor = p.color;", "gl_FragColor"),
        ("float x = 1.0 \u{2212} count;", "no character"),
        ("float x = (1.0;", "never closed"),
    ] {
        assert_refused(in_pixel(body), 3, words);
    }
    for (source, words) in [
        ("#version 300 es", "#version 100"),
        ("#extension GL_OES_standard_derivatives : enable", "extension"),
        (
            "uniform sampler2D a; void vertex(inout Vertex v) { v.color = texture2D(a, v.uv); }",
            "read a texture",
        ),
        ("uniform float a, b, c, d, e, f, g, h, i;", "only 8"),
        ("uniform sampler2D a, b, c, d, e;", "4 textures"),
        ("uniform mat4 a;", "`mat4`"),
        ("uniform float a[4];", "followed by"),
        ("uniform float a\nvec4 pixel(Pixel p) { return p.color; }", "followed by"),
        ("const float a = 1.0\nvec4 pixel(Pixel p) { return p.color; }", "never ends"),
        ("void vertex(Vertex v) {}", "signature"),
        ("void main() {}", "main"),
        ("varying float a;", "varyings"),
        ("/* on and on", "comment"),
    ] {
        assert_refused(parse(&format!("\n{source}")), 2, words);
    }
}

#[test]
fn what_every_gpu_takes_is_let_through() {
    for body in [
        "const int N = 3, M = 2; for (int i = 0; i < N * M; ++i) { if (float(i) >= count) break; }",
        "for (mediump float x = -1.0; x <= 1.0; x += 0.5) for (int i = 2; i >= 0; i--) p.color[i] += x;",
        "#define LAST 2\nfloat weights[3]; weights[LAST] = 1e-3; for (int i = 0; i != LAST; i++) p.color.r += weights[i + 1];",
        "for (int i = 0; i < 3; i++) { if (i == 1) continue; p.uv += float(i) - -1.0; }",
    ] {
        in_pixel(body).unwrap();
    }
    parse("highp float big() { return 1e9; } void vertex(inout Vertex v) { v.uv.x = big(); } vec4 pixel(Pixel p) { return p.color; }").unwrap();
}

#[test]
fn a_uniform_takes_only_its_own_type_and_finite_numbers() {
    let source = "uniform float speed; uniform vec3 glow; uniform sampler2D noise; uniform float time;\n\
        vec4 pixel(Pixel p) { return p.color; }";
    let mut shader = parse(source).unwrap();
    let before = shader.clone();
    shader.set_uniform("glow", Color::RED).unwrap();
    assert_eq!((shader.values()[1].x, before.values()[1].x), (1.0, 0.0));
    let error = shader.set_uniform("sped", 1.0).unwrap_err();
    assert!(error.reason().contains("own.glsl") && error.reason().contains("`sped`"));
    assert!(error.remedy().contains("`speed`, `glow`, `noise`"));
    assert!(shader.set_uniform("speed", Vec2::ONE).unwrap_err().remedy().contains("f32"));
    assert!(
        shader.set_uniform("speed", f32::NAN).is_err() && shader.set_uniform("time", 1.0).is_err()
    );
    assert!(shader.textures().next().unwrap().unwrap_err().reason().contains("`noise`"));
}

#[test]
fn no_cut_or_shuffle_of_a_shader_panics() {
    let source = "#define N 3\nuniform float a; const float b = 2.0; struct S { float x[2]; };\n\
        vec4 pixel(Pixel p) { for (int i = 0; i < N; i++) p.color[i] *= a; return p.color; }";
    let words = Vec::from_iter(tokens::tokenize(source).ok().unwrap().iter().map(|it| it.text));
    let refused = (0..source.len()).filter(|&end| parse(&source[..end]).is_err()).count();
    assert_eq!(refused, source.len());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut words = words[4..].to_vec();
        for _ in 0..random.usize(1..4) {
            let (a, b) = (random.usize(..words.len()), random.usize(..words.len()));
            if random.bool() { words.swap(a, b) } else { _ = words.remove(a) }
        }
        if let Err(error) = parse(&words.join(" ")) {
            assert!(error.reason().starts_with("own.glsl:"));
        }
    }
    assert_eq!(parse(&" ".repeat(1 << 20)).unwrap_err().kind(), ErrorKind::TooLarge);
}
