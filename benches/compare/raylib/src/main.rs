//! raylib's side, on its C functions, so that it is charged nothing for the Rust wrappers.
//! `BENCH_WAY` chooses between a `mesh` for each cube and rlgl's `batch`.

use raylib::ffi::*;
use std::ffi::{CStr, CString};
use work::{Frame, HEIGHT, Kind, TEXTURE_SIDE, WIDTH, Work};

/// raylib's own has medium precision, which moves the corners by part of a pixel.
const VERTEX_SHADER: &CStr = c"#version 100
attribute vec4 vertexPosition;
attribute vec2 vertexTexCoord;
uniform mat4 mvp;
varying vec2 uv;
void main() {
    uv = vertexTexCoord;
    gl_Position = mvp * vertexPosition;
}";

/// With two joints to a vertex, as the character has.
const SKINNING_SHADER: &CStr = c"#version 100
attribute vec4 vertexPosition;
attribute vec2 vertexTexCoord;
attribute vec4 vertexBoneIndices;
attribute vec4 vertexBoneWeights;
uniform mat4 mvp;
uniform mat4 boneMatrices[24];
varying vec2 uv;
void main() {
    uv = vertexTexCoord;
    gl_Position = mvp * (vertexPosition * boneMatrices[int(vertexBoneIndices.x)] * vertexBoneWeights.x
        + vertexPosition * boneMatrices[int(vertexBoneIndices.y)] * vertexBoneWeights.y);
}";

/// Draws one frame's scene.
type Draw = Box<dyn Fn(&Frame)>;

fn vector([x, y, z]: [f32; 3]) -> Vector3 {
    Vector3 { x, y, z }
}

fn image(pixels: &[u8], side: u32, format: PixelFormat) -> Image {
    let (data, side) = (pixels.as_ptr().cast_mut().cast(), side as i32);
    Image { data, width: side, height: side, mipmaps: 1, format: format as i32 }
}

fn shader(work: &Work) -> Shader {
    let cutout = if work.kind == Kind::Grass { "if (gl_FragColor.a < 0.5) discard;" } else { "" };
    let fragment = format!(
        "#version 100
        precision mediump float;
        uniform sampler2D texture0;
        varying vec2 uv;
        void main() {{ gl_FragColor = texture2D(texture0, uv); {cutout} }}"
    );
    let fragment = CString::new(fragment).expect("it has no zero byte");
    let vertex = if work.kind == Kind::Skinned { SKINNING_SHADER } else { VERTEX_SHADER };
    // SAFETY: the window is open, and both sources outlive the call.
    unsafe { LoadShaderFromMemory(vertex.as_ptr(), fragment.as_ptr()) }
}

fn pose(work: &Work, frame: &Frame, item: usize) -> Matrix {
    let ([x, y, z, w], [m12, m13, m14]) =
        (work.turns[frame.turn(item)], work.items()[item].position);
    // SAFETY: it is plain arithmetic.
    Matrix { m12, m13, m14, ..unsafe { QuaternionToMatrix(Quaternion { x, y, z, w }) } }
}

fn cube_meshes(work: &'static Work, texture: Texture) -> Draw {
    let mut positions: Vec<_> = work.cube.iter().flat_map(|corner| corner.position).collect();
    let mut uvs: Vec<_> = work.cube.iter().flat_map(|corner| corner.uv).collect();
    let indices = (0..6).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|corner| 4 * face + corner));
    let mut mesh = Mesh {
        vertexCount: 24,
        triangleCount: 12,
        vertices: positions.as_mut_ptr(),
        texcoords: uvs.as_mut_ptr(),
        indices: indices.collect::<Vec<u16>>().leak().as_mut_ptr(),
        ..Mesh::default()
    };
    // SAFETY: the window is open, and only the upload reads the positions and UVs.
    unsafe {
        UploadMesh(&mut mesh, false);
        let mut material = Material { shader: shader(work), ..LoadMaterialDefault() };
        SetMaterialTexture(&mut material, MaterialMapIndex::MATERIAL_MAP_ALBEDO as i32, texture);
        Box::new(move |frame| {
            work.moving().for_each(|item| DrawMesh(mesh, material, pose(work, frame, item)));
        })
    }
}

fn cube_batch(work: &'static Work, texture: Texture) -> Draw {
    let shader = shader(work);
    // SAFETY: the window is open.
    Box::new(move |frame| unsafe {
        BeginShaderMode(shader);
        rlSetTexture(texture.id);
        rlBegin(RL_QUADS as i32);
        rlColor4ub(255, 255, 255, 255);
        for item in work.moving() {
            rlPushMatrix();
            rlMultMatrixf(MatrixToFloatV(pose(work, frame, item)).v.as_ptr());
            for work::Corner { position: [x, y, z], uv: [u, v] } in &work.cube {
                rlTexCoord2f(*u, *v);
                rlVertex3f(*x, *y, *z);
            }
            rlPopMatrix();
        }
        rlEnd();
        rlSetTexture(0);
        EndShaderMode();
    })
}

/// Straight into the batch, since `DrawBillboard` works out the view again for each one.
fn grass(work: &'static Work, texture: Texture) -> Draw {
    let shader = shader(work);
    // SAFETY: the window is open.
    Box::new(move |&Frame { eye, .. }| unsafe {
        let right = Vector3Normalize(vector([eye[2], 0.0, -eye[0]]));
        BeginShaderMode(shader);
        rlSetTexture(texture.id);
        rlBegin(RL_QUADS as i32);
        rlColor4ub(255, 255, 255, 255);
        for [x, y, z] in work.items().iter().map(|item| item.position) {
            for (u, v) in [(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)] {
                rlTexCoord2f(u, v);
                rlVertex3f(x + right.x * (u - 0.5), y + 1.0 - v, z + right.z * (u - 0.5));
            }
        }
        rlEnd();
        rlSetTexture(0);
        EndShaderMode();
    })
}

/// Each character is posed by itself, as it would be in a game.
fn crowd(work: &'static Work, texture: Texture) -> Draw {
    let path = CString::new(std::env::var("BENCH_CHARACTER").unwrap_or_default());
    let path = path.expect("it has no zero byte");
    // SAFETY: the window is open, and the file has one animation, and one material after raylib's default.
    unsafe {
        let (model, sway) = (LoadModel(path.as_ptr()), *LoadModelAnimations(path.as_ptr(), &mut 0));
        let material = model.materials.add(1);
        (*material).shader = shader(work);
        SetMaterialTexture(material, MaterialMapIndex::MATERIAL_MAP_ALBEDO as i32, texture);
        Box::new(move |frame| {
            for item in work.items() {
                UpdateModelAnimation(model, sway, ((frame.index + 1) % 60) as f32);
                DrawModel(model, vector(item.position), 1.0, Color::WHITE);
            }
        })
    }
}

/// After a first draw, so that the driver's own start-up is left out.
fn mark_heap(work: &Work) {
    // SAFETY: the window is open.
    unsafe {
        BeginDrawing();
        ClearBackground(Color::BLACK);
        DrawRectangle(0, 0, 100, 100, Color::WHITE);
        EndDrawing();
    }
    work.mark_heap();
}

fn level(work: &Work) -> Draw {
    let (path, shader) =
        (CString::new(std::env::var("BENCH_LEVEL").unwrap_or_default()), shader(work));
    mark_heap(work);
    // SAFETY: the window is open, and each of the model's materials has its maps. The first is raylib's default.
    unsafe {
        let model = LoadModel(path.expect("it has no zero byte").as_ptr());
        for material in
            &mut std::slice::from_raw_parts_mut(model.materials, model.materialCount as usize)[1..]
        {
            let texture = &mut (*material.maps).texture;
            GenTextureMipmaps(texture);
            SetTextureFilter(*texture, TextureFilter::TEXTURE_FILTER_TRILINEAR as i32);
            material.shader = shader;
        }
        Box::new(move |_| DrawModel(model, vector([0.0; 3]), 1.0, Color::WHITE))
    }
}

/// The cliff that Palmlight draws round a terrain. It goes through the batch, and so adds nothing to the heap.
fn draw_rim(work: &Work) {
    let ([width, height, depth], last) = (work.terrain_size, work.count as usize - 1);
    let level = |sample: u8| f32::from(sample) / 255.0 * height;
    let base = level(work.heights().iter().copied().min().unwrap_or_default());
    let sides: [fn(usize, usize) -> [usize; 2]; 4] = [
        |at, last| [at, last],
        |at, last| [last, last - at],
        |at, last| [last - at, 0],
        |at, _| [0, at],
    ];
    for (side, at) in sides.into_iter().flat_map(|side| (0..last).map(move |at| (side, at))) {
        let [left, right] = [at, at + 1].map(|at| {
            let [x, z] = side(at, last);
            let across = |sample: usize| sample as f32 / last as f32 - 0.5;
            [across(x) * width, level(work.heights()[z * (last + 1) + x]), across(z) * depth]
        });
        let foot = |[x, _, z]: [f32; 3]| [x, base, z];
        let strip = [left, foot(left), right, foot(right)].map(vector);
        // SAFETY: the window is open, and the strip has four points.
        unsafe { DrawTriangleStrip3D(strip.as_ptr(), 4, Color::WHITE) }
    }
}

fn terrain(work: &'static Work) -> Draw {
    mark_heap(work);
    let heights =
        image(work.heights(), work.count, PixelFormat::PIXELFORMAT_UNCOMPRESSED_GRAYSCALE);
    let [width, _, depth] = work.terrain_size;
    // SAFETY: the window is open, and drawing reads none of the arrays that are freed.
    unsafe {
        let mesh = GenMeshHeightmap(heights, vector(work.terrain_size));
        // raylib keeps this second copy, but a careful user need not.
        for array in [mesh.vertices, mesh.normals, mesh.texcoords] {
            MemFree(array.cast());
        }
        let (material, centred) =
            (LoadMaterialDefault(), MatrixTranslate(-width / 2.0, 0.0, -depth / 2.0));
        Box::new(move |_| {
            DrawMesh(mesh, material, centred);
            draw_rim(work);
        })
    }
}

fn main() {
    let work = Work::open();
    let pixels = image(&work.texture, TEXTURE_SIDE, PixelFormat::PIXELFORMAT_UNCOMPRESSED_R8G8B8A8);
    // SAFETY: the window opens before the calls that need it, and the pixels outlive the upload.
    let texture = unsafe {
        SetTraceLogLevel(TraceLogLevel::LOG_NONE as i32);
        InitWindow(WIDTH as i32, HEIGHT as i32, c"raylib".as_ptr());
        assert!(IsWindowReady(), "raylib could not open a window");
        // Nothing here is translucent, and the other sides do not blend.
        rlDisableColorBlend();
        rlSetClipPlanes(work.near.into(), work.far.into());
        let texture = LoadTextureFromImage(pixels);
        SetTextureFilter(texture, TextureFilter::TEXTURE_FILTER_BILINEAR as i32);
        texture
    };
    let draw = match (work.kind, std::env::var("BENCH_WAY").as_deref()) {
        (Kind::CubesMoving, Ok("mesh")) => cube_meshes(work, texture),
        (Kind::CubesMoving, _) => cube_batch(work, texture),
        (Kind::Grass, _) => grass(work, texture),
        (Kind::Skinned, _) => crowd(work, texture),
        (Kind::Terrain, _) => terrain(work),
        (Kind::Level, _) => level(work),
        (Kind::Graph | Kind::CubesStatic, _) => panic!("raylib has no scene graph"),
    };
    for frame in work.frames() {
        let camera = Camera3D {
            position: vector(frame.eye),
            target: vector([0.0; 3]),
            up: vector([0.0, 1.0, 0.0]),
            fovy: work.fov.to_degrees(),
            projection: CameraProjection::CAMERA_PERSPECTIVE as i32,
        };
        // SAFETY: the window is open, and the path outlives the call.
        unsafe {
            BeginDrawing();
            ClearBackground(Color::BLACK);
            BeginMode3D(camera);
            draw(&frame);
            EndMode3D();
            if frame.is_last
                && let Some(path) = work.picture()
            {
                TakeScreenshot(CString::new(path).expect("it was a C string").as_ptr());
            }
            EndDrawing();
        }
    }
}
