// Ogre's side, on its GLES2 render system, with the least shaders that do the work.
// BENCH_WAY chooses between plain `entities` and `instanced` ones for moving cubes.

#include <Ogre.h>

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
#endif
void main() {
    uv = uv0;
#ifdef ROWS
    int at = int(blendIndices.x) * 3;
    gl_Position = toClip * vec4(dot(rows[at], vertex), dot(rows[at + 1], vertex), dot(rows[at + 2], vertex), 1.0);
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
    };
    shader("vertex", GPT_VERTEX_PROGRAM, VERTEX_SHADER, isInstanced ? "ROWS=" + std::to_string(3 * INSTANCES) : "");
    shader("fragment", GPT_FRAGMENT_PROGRAM, FRAGMENT_SHADER, work.kind == GRASS ? "CUTOUT=1" : "");

    Pass *pass = MaterialManager::getSingleton().create("material", RGN_DEFAULT)->getTechnique(0)->getPass(0);
    pass->setLightingEnabled(false);
    pass->createTextureUnitState("texture")->setTextureFiltering(FO_LINEAR, FO_LINEAR, FO_NONE);
    pass->setVertexProgram("vertex");
    pass->setFragmentProgram("fragment");
    GpuProgramParametersSharedPtr uniforms = pass->getVertexProgramParameters();
    if (isInstanced) {
        uniforms->setNamedAutoConstant("toClip", GpuProgramParameters::ACT_VIEWPROJ_MATRIX);
        uniforms->setNamedAutoConstant("rows", GpuProgramParameters::ACT_WORLD_MATRIX_ARRAY_3x4);
    } else {
        uniforms->setNamedAutoConstant("toClip", GpuProgramParameters::ACT_WORLDVIEWPROJ_MATRIX);
    }
}

// With shadow copies, since StaticGeometry reads the buffers back and ES 2.0 cannot.
static void makeCube() {
    HardwareBufferManager &buffers = HardwareBufferManager::getSingleton();
    const HardwareBuffer::Usage usage = HardwareBuffer::HBU_STATIC_WRITE_ONLY;
    MeshPtr mesh = MeshManager::getSingleton().createManual("cube", RGN_DEFAULT);
    SubMesh *cube = mesh->createSubMesh();
    cube->setMaterialName("material");
    cube->useSharedVertices = false;
    cube->vertexData = new VertexData;
    cube->vertexData->vertexCount = 24;
    cube->vertexData->vertexDeclaration->addElement(0, offsetof(Corner, position), VET_FLOAT3, VES_POSITION);
    cube->vertexData->vertexDeclaration->addElement(0, offsetof(Corner, uv), VET_FLOAT2, VES_TEXTURE_COORDINATES);
    HardwareVertexBufferSharedPtr corners = buffers.createVertexBuffer(sizeof(Corner), 24, usage, true);
    corners->writeData(0, sizeof work.cube, work.cube);
    cube->vertexData->vertexBufferBinding->setBinding(0, corners);

    std::vector<uint16_t> indices;
    for (int face = 0; face < 6; face++)
        for (int corner : {0, 1, 2, 0, 2, 3}) indices.push_back(4 * face + corner);
    cube->indexData->indexCount = indices.size();
    cube->indexData->indexBuffer = buffers.createIndexBuffer(HardwareIndexBuffer::IT_16BIT, indices.size(), usage, true);
    cube->indexData->indexBuffer->writeData(0, 2 * indices.size(), indices.data());
    mesh->_setBounds(AxisAlignedBox(Vector3(-0.5f), Vector3(0.5f)));
    mesh->load();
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
    if (work.kind == GRASS) addGrass(scene);
    else if (work.kind == CUBES_STATIC) addStaticCubes(scene);
    else if (isInstanced) instances = addInstances(scene);
    else nodes = addNodes(scene);
    for (SceneNode *node : nodes) node->attachObject(scene->createEntity("cube"));

    for (Frame frame; work_next_frame(&frame);) {
        if (isInstanced) turnAll(instances, frame);
        else turnAll(nodes, frame);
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
