// Ogre's side, on its GLES2 render system, with the least shaders that do the work.
// BENCH_WAY chooses between plain `entities` and `instanced` ones for moving cubes, and between
// `billboards` and `static` geometry for grass.

#include <Ogre.h>
#include <fstream>

extern "C" {
#include "../work/work.h"
}

using namespace Ogre;

static const Work &work = *work_open();

// Three vectors each, and the view's four, within the 128 that ES 2.0 promises.
static const int INSTANCES = (128 - 4) / 3;

static const char *VERTEX_SHADER = R"(#version 100
attribute vec4 vertex;
attribute vec2 uv0;
uniform mat4 toClip;
varying vec2 uv;
#ifdef ROWS
attribute vec4 blendIndices;
uniform vec4 rows[ROWS];
vec4 moved(float number) {
    int at = int(number) * 3;
    return vec4(dot(rows[at], vertex), dot(rows[at + 1], vertex), dot(rows[at + 2], vertex), 1.0);
}
#endif
#ifdef SKINNED
attribute vec4 blendWeights;
#endif
void main() {
    uv = uv0;
#if defined(SKINNED)
    gl_Position = toClip * (moved(blendIndices.x) * blendWeights.x + moved(blendIndices.y) * blendWeights.y);
#elif defined(ROWS)
    gl_Position = toClip * moved(blendIndices.x);
#else
    gl_Position = toClip * vertex;
#endif
})";

static const char *FRAGMENT_SHADER = R"(#version 100
precision mediump float;
uniform sampler2D picture;
varying vec2 uv;
void main() {
    gl_FragColor = texture2D(picture, uv);
#ifdef CUTOUT
    if (gl_FragColor.a < 0.5) discard;
#endif
})";

static Quaternion turn(uint32_t item, uint32_t frame) {
    const float *turn = work.turns[(item + frame) % TURNS];
    return Quaternion(turn[3], turn[0], turn[1], turn[2]);
}

template <typename Movable> static void turnAll(const std::vector<Movable *> &all, const Frame &frame) {
    for (uint32_t at = 0; at < work.moving_count; at++)
        all[work.moving[at]]->setOrientation(turn(work.moving[at], frame.index));
}

static std::vector<SceneNode *> addNodes(SceneManager *scene) {
    std::vector<SceneNode *> nodes;
    for (uint32_t at = 0; at < work.count; at++) {
        const Item &item = work.items[at];
        SceneNode *parent = item.parent < 0 ? scene->getRootSceneNode() : nodes[item.parent];
        nodes.push_back(parent->createChildSceneNode(Vector3(item.position), turn(at, 0)));
    }
    return nodes;
}

static void graph(Root *root) {
    SceneManager *scene = root->createSceneManager();
    std::vector<SceneNode *> nodes = addNodes(scene);
    for (Frame frame; work_next_frame(&frame);) {
        turnAll(nodes, frame);
        scene->getRootSceneNode()->_update(true, false); // What a rendered frame calls.
    }
    std::vector<Vector3> positions;
    for (SceneNode *node : nodes) positions.push_back(node->_getDerivedPosition());
    work_print_checksum(positions[0].ptr());
}

static void makeMaterial(bool isInstanced) {
    Image image;
    image.loadDynamicImage(const_cast<uint8_t *>(work.texture), TEXTURE_SIDE, TEXTURE_SIDE, 1, PF_BYTE_RGBA);
    TextureManager::getSingleton().loadImage("texture", RGN_DEFAULT, image, TEX_TYPE_2D, 0);
    auto shader = [](const char *name, GpuProgramType type, const char *source, const String &defines) {
        auto program = HighLevelGpuProgramManager::getSingleton().createProgram(name, RGN_DEFAULT, "glsles", type);
        program->setSource(source);
        program->setParameter("preprocessor_defines", defines);
        program->setSkeletalAnimationIncluded(work.kind == SKINNED && type == GPT_VERTEX_PROGRAM);
    };
    int matrices = work.kind == SKINNED ? JOINTS : isInstanced ? INSTANCES : 0;
    String defines = matrices ? "ROWS=" + std::to_string(3 * matrices) : "";
    shader("vertex", GPT_VERTEX_PROGRAM, VERTEX_SHADER, defines + (work.kind == SKINNED ? ",SKINNED=1" : ""));
    shader("fragment", GPT_FRAGMENT_PROGRAM, FRAGMENT_SHADER, work.kind == GRASS ? "CUTOUT=1" : "");

    Pass *pass = MaterialManager::getSingleton().create("material", RGN_DEFAULT)->getTechnique(0)->getPass(0);
    pass->setLightingEnabled(false);
    pass->createTextureUnitState("texture")->setTextureFiltering(FO_LINEAR, FO_LINEAR, FO_NONE);
    pass->setVertexProgram("vertex");
    pass->setFragmentProgram("fragment");
    GpuProgramParametersSharedPtr uniforms = pass->getVertexProgramParameters();
    if (matrices) {
        uniforms->setNamedAutoConstant("toClip", GpuProgramParameters::ACT_VIEWPROJ_MATRIX);
        uniforms->setNamedAutoConstant("rows", GpuProgramParameters::ACT_WORLD_MATRIX_ARRAY_3x4);
    } else {
        uniforms->setNamedAutoConstant("toClip", GpuProgramParameters::ACT_WORLDVIEWPROJ_MATRIX);
    }
}

// With shadow copies, since StaticGeometry reads the buffers back and ES 2.0 cannot.
static MeshPtr makeMesh(const char *name, const std::vector<Corner> &corners, const std::vector<uint16_t> &indices) {
    HardwareBufferManager &buffers = HardwareBufferManager::getSingleton();
    const HardwareBuffer::Usage usage = HardwareBuffer::HBU_STATIC_WRITE_ONLY;
    MeshPtr mesh = MeshManager::getSingleton().createManual(name, RGN_DEFAULT);
    SubMesh *part = mesh->createSubMesh();
    part->setMaterialName("material");
    part->useSharedVertices = false;
    part->vertexData = new VertexData;
    part->vertexData->vertexCount = corners.size();
    part->vertexData->vertexDeclaration->addElement(0, offsetof(Corner, position), VET_FLOAT3, VES_POSITION);
    part->vertexData->vertexDeclaration->addElement(0, offsetof(Corner, uv), VET_FLOAT2, VES_TEXTURE_COORDINATES);
    HardwareVertexBufferSharedPtr vertices = buffers.createVertexBuffer(sizeof(Corner), corners.size(), usage, true);
    vertices->writeData(0, sizeof(Corner) * corners.size(), corners.data());
    part->vertexData->vertexBufferBinding->setBinding(0, vertices);
    part->indexData->indexCount = indices.size();
    part->indexData->indexBuffer = buffers.createIndexBuffer(HardwareIndexBuffer::IT_16BIT, indices.size(), usage, true);
    part->indexData->indexBuffer->writeData(0, 2 * indices.size(), indices.data());
    AxisAlignedBox bounds;
    for (const Corner &corner : corners) bounds.merge(Vector3(corner.position));
    mesh->_setBounds(bounds);
    return mesh;
}

static void makeCube() {
    std::vector<uint16_t> indices;
    for (int face = 0; face < 6; face++)
        for (int corner : {0, 1, 2, 0, 2, 3}) indices.push_back(4 * face + corner);
    makeMesh("cube", {work.cube, work.cube + 24}, indices)->load();
}

// The start of the buffer that driver/crowd.py writes.
struct Character {
    enum { VERTICES = RINGS * AROUND };
    float positions[VERTICES][3], normals[VERTICES][3], uvs[VERTICES][2];
    uint8_t joints[VERTICES][4];
    float weights[VERTICES][4];
    uint16_t indices[6 * (RINGS - 1) * (AROUND - 1)];
    float turns[JOINTS][KEYS][4];
};

static void makeCharacter() {
    static Character own;
    String gltf = getenv("BENCH_CHARACTER");
    std::ifstream file(gltf.substr(0, gltf.rfind('.')) + ".bin", std::ios::binary);
    OgreAssert(file.read(reinterpret_cast<char *>(&own), sizeof own), "no character");

    SkeletonPtr skeleton = SkeletonManager::getSingleton().create("skeleton", RGN_DEFAULT, true);
    for (int joint = 0; joint < JOINTS; joint++) {
        Bone *bone = skeleton->createBone(std::to_string(joint), joint);
        if (joint == 0) continue;
        bone->setPosition(Vector3::UNIT_Y / BONES_A_METRE);
        skeleton->getBone(joint - 1)->addChild(bone);
    }
    skeleton->setBindingPose();
    Animation *sway = skeleton->createAnimation("sway", 1);
    for (int joint = 0; joint < JOINTS; joint++) {
        NodeAnimationTrack *track = sway->createNodeTrack(joint, skeleton->getBone(joint));
        for (int key = 0; key < KEYS; key++) {
            const float *turn = own.turns[joint][key];
            track->createNodeKeyFrame(key / (KEYS - 1.0f))->setRotation(Quaternion(turn[3], turn[0], turn[1], turn[2]));
        }
    }

    std::vector<Corner> corners(Character::VERTICES);
    for (size_t at = 0; at < corners.size(); at++) {
        std::copy_n(own.positions[at], 3, corners[at].position);
        std::copy_n(own.uvs[at], 2, corners[at].uv);
    }
    MeshPtr mesh = makeMesh("character", corners, {std::begin(own.indices), std::end(own.indices)});
    mesh->_notifySkeleton(skeleton);
    for (uint32_t at = 0; at < corners.size(); at++)
        for (int place : {0, 1}) mesh->getSubMesh(0)->addBoneAssignment({at, own.joints[at][place], own.weights[at][place]});
    mesh->load();
}

static std::vector<AnimationState *> addCrowd(SceneManager *scene) {
    makeCharacter();
    std::vector<AnimationState *> states;
    for (uint32_t at = 0; at < work.count; at++) {
        Entity *character = scene->createEntity("character");
        scene->getRootSceneNode()->createChildSceneNode(Vector3(work.items[at].position))->attachObject(character);
        OgreAssert(character->isHardwareAnimationEnabled(), "skinned on the CPU");
        states.push_back(character->getAnimationState("sway"));
        states.back()->setEnabled(true);
    }
    return states;
}

static std::vector<InstancedEntity *> addInstances(SceneManager *scene) {
    InstanceManager *manager =
        scene->createInstanceManager("cubes", "cube", RGN_DEFAULT, InstanceManager::ShaderBased, INSTANCES);
    OgreAssert(manager->getMaxOrBestNumInstancesPerBatch("material", INSTANCES, 0) == INSTANCES, "smaller batches");
    std::vector<InstancedEntity *> cubes;
    for (uint32_t at = 0; at < work.count; at++) {
        cubes.push_back(scene->createInstancedEntity("material", "cubes"));
        cubes.back()->setPosition(Vector3(work.items[at].position));
    }
    return cubes;
}

static void addStaticCubes(SceneManager *scene) {
    StaticGeometry *cubes = scene->createStaticGeometry("cubes");
    cubes->setOrigin(-cubes->getRegionDimensions() / 2); // One region holds them all.
    Entity *cube = scene->createEntity("cube");
    for (uint32_t at = 0; at < work.count; at++)
        cubes->addEntity(cube, Vector3(work.items[at].position), turn(at, 0));
    cubes->build();
}

// As in Ogre's own grass sample, but of single quads, which face the camera of the frame that is compared.
static void addStaticGrass(SceneManager *scene) {
    std::vector<Corner> quad = {{{-0.5f, 0, 0}, {0, 1}}, {{0.5f, 0, 0}, {1, 1}}, {{0.5f, 1, 0}, {1, 0}}, {{-0.5f, 1, 0}, {0, 0}}};
    makeMesh("tuft", quad, {0, 1, 2, 0, 2, 3})->load();
    StaticGeometry *grass = scene->createStaticGeometry("grass");
    grass->setOrigin(-grass->getRegionDimensions() / 2);
    Entity *tuft = scene->createEntity("tuft");
    Quaternion facing(Radian(work_camera_angle(atoi(getenv("BENCH_WARM_UP")))), Vector3::UNIT_Y);
    for (uint32_t at = 0; at < work.count; at++) grass->addEntity(tuft, Vector3(work.items[at].position), facing);
    grass->build();
}

static void addGrass(SceneManager *scene) {
    const uint32_t MOST = 65536 / 4; // A set's indices have 16 bits.
    for (uint32_t first = 0; first < work.count; first += MOST) {
        uint32_t count = std::min(MOST, work.count - first);
        BillboardSet *set = scene->createBillboardSet(count);
        set->setMaterialName("material");
        set->setBillboardType(BBT_ORIENTED_COMMON);
        set->setCommonDirection(Vector3::UNIT_Y);
        set->setBillboardOrigin(BBO_BOTTOM_CENTER);
        set->setDefaultDimensions(1, 1);
        for (uint32_t at = first; at < first + count; at++) set->createBillboard(Vector3(work.items[at].position));
        scene->getRootSceneNode()->attachObject(set);
    }
}

static void draw(Root *root) {
    root->loadPlugin(PLUGINS "/RenderSystem_GLES2");
    root->loadPlugin(PLUGINS "/Codec_STBI");
    root->setRenderSystem(root->getAvailableRenderers().at(0));
    root->initialise(false);
    RenderWindow *window = root->createRenderWindow("Ogre", WIDTH, HEIGHT, false);
    SceneManager *scene = root->createSceneManager();
    Camera *camera = scene->createCamera("camera");
    camera->setFOVy(Radian(work.fov));
    camera->setAspectRatio(Real(WIDTH) / HEIGHT);
    camera->setNearClipDistance(work.near);
    camera->setFarClipDistance(work.far);
    SceneNode *eye = scene->getRootSceneNode()->createChildSceneNode();
    eye->setFixedYawAxis(true);
    eye->attachObject(camera);
    window->addViewport(camera);

    const char *way = getenv("BENCH_WAY");
    bool isInstanced = way && String(way) == "instanced";
    makeMaterial(isInstanced);
    makeCube();
    std::vector<SceneNode *> nodes;
    std::vector<InstancedEntity *> instances;
    std::vector<AnimationState *> animations;
    if (work.kind == SKINNED) animations = addCrowd(scene);
    else if (work.kind == GRASS && way && String(way) == "static") addStaticGrass(scene);
    else if (work.kind == GRASS) addGrass(scene);
    else if (work.kind == CUBES_STATIC) addStaticCubes(scene);
    else if (isInstanced) instances = addInstances(scene);
    else nodes = addNodes(scene);
    for (SceneNode *node : nodes) node->attachObject(scene->createEntity("cube"));

    for (Frame frame; work_next_frame(&frame);) {
        if (isInstanced) turnAll(instances, frame);
        else turnAll(nodes, frame);
        for (AnimationState *animation : animations) animation->addTime(1 / 60.0f);
        eye->setPosition(Vector3(frame.eye));
        eye->lookAt(Vector3::ZERO, Node::TS_WORLD);
        if (frame.is_last && work.picture) {
            window->update(false);
            window->writeContentsToFile(work.picture);
        }
        root->renderOneFrame();
    }
    printf("draws %zu\n", window->getStatistics().batchCount);
}

int main() {
    // Made first, it keeps Ogre's log off the output. The process's end frees both.
    (new LogManager)->createLog("ogre", true, false, true);
    Root *root = new Root("", "", "");
    if (work.kind == GRAPH) graph(root);
    else draw(root);
}
