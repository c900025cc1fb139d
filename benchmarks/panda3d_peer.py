"""The peer: an aerial crowd rendered with Panda3D and written with OpenCV's defaults.

Each frame gives rgb/N.jpg (4x MSAA, shadow-mapped sun), seg/N.png (16-bit person ids) and depth/N.png
(16-bit centimetres). It needs no display, only EGL; Mesa's llvmpipe will do. Prints frames per second,
with start-up and shader compilation left out.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import panda3d.core as p3
from numpy.typing import ArrayLike

NEAR, FAR, HFOV = 1.0, 400.0, 80.0
SUN = np.array([0.55, -0.25, 0.8]) / np.linalg.norm([0.55, -0.25, 0.8])
POSES = 32  # baked frames of the walk cycle
SHIRT, TROUSERS, SKIN = range(3)
# Capsules: joint, far end, radius, parent, material, swing about y as (offset, sin, cos).
PARTS = [
    ((0, 0, 0.92), (0, 0, 1.0), 0.16, None, TROUSERS, (0, 0, 0)),
    ((0, 0, 1.08), (0, 0, 1.36), 0.18, 0, SHIRT, (0.05, 0, 0)),
    ((0, 0, 1.62), (0, 0, 1.67), 0.105, 1, SKIN, (0, 0, 0)),
]
for side in (1, -1):
    arm = len(PARTS)
    PARTS += [
        ((0, 0.23 * side, 1.42), (0, 0.25 * side, 1.15), 0.055, 1, SHIRT, (0, 0.5 * side, 0)),
        ((0, 0.25 * side, 1.15), (0, 0.25 * side, 0.86), 0.045, arm, SKIN, (-0.4, 0, 0)),
        ((0, 0.1 * side, 0.92), (0, 0.1 * side, 0.5), 0.085, 0, TROUSERS, (0, -0.5 * side, 0)),
        ((0, 0.1 * side, 0.5), (0, 0.1 * side, 0.07), 0.065, arm + 2, TROUSERS, (0.4, 0, 0.4 * side)),
    ]

VERTEX = """#version 150
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix, p3d_ModelMatrix;
uniform struct { sampler2DShadow shadowMap; mat4 shadowViewMatrix; } p3d_LightSource[1];
uniform vec3 sun, clothes[3];
in vec4 p3d_Vertex; in vec3 p3d_Normal; in vec2 p3d_MultiTexCoord0;
out vec3 light, albedo; out vec2 uv; out float diffuse;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vec4 eye = p3d_ModelViewMatrix * (p3d_Vertex + vec4(0.05 * p3d_Normal, 0));
    light = (p3d_LightSource[0].shadowViewMatrix * eye).xyz;
    diffuse = max(dot(mat3(p3d_ModelMatrix) * p3d_Normal, sun), 0.0);
    uv = p3d_MultiTexCoord0;
    albedo = clothes[clamp(int(uv.x), 0, 2)];
}"""
FRAGMENT = """#version 150
uniform struct { sampler2DShadow shadowMap; mat4 shadowViewMatrix; } p3d_LightSource[1];
uniform sampler2D p3d_Texture0;
in vec3 light, albedo; in vec2 uv; in float diffuse; out vec4 colour;
void main() {
    float lit = texture(p3d_LightSource[0].shadowMap, light);
    colour = vec4(%s * (0.52 + 0.6 * diffuse * lit), 1);
}"""
FLAT_VERTEX = """#version 150
uniform mat4 p3d_ModelViewProjectionMatrix; in vec4 p3d_Vertex;
void main() { gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex; }"""
FLAT_FRAGMENT = """#version 150
uniform vec4 label; out vec4 colour;
void main() { colour = label; }"""


def person_mesh(phase: float, around: int = 9, rings: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """One walking pose of 1,584 triangles: rows of (position, normal, material, 0), and faces."""
    lat = np.arange(rings) * np.pi / 2 / rings
    lat, lon = np.meshgrid(np.r_[-lat[::-1], lat], np.arange(around) * 2 * np.pi / around, indexing="ij")
    sphere = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)
    normals = np.r_[[(0, 0, -1)], sphere.reshape(-1, 3), [(0, 0, 1)]]
    count, faces = len(normals), []
    for j in range(around):
        k, top = (j + 1) % around, count - 1 - around
        faces += [(0, 1 + k, 1 + j), (count - 1, top + j, top + k)]
        for a in range(1, top, around):
            faces += [(a + j, a + k, a + around + k), (a + j, a + around + k, a + around + j)]
    bones, rows = [], []
    for joint, end, radius, parent, material, swing in PARTS:
        angle = np.dot(swing, (1, np.sin(phase), np.cos(phase)))
        bone = np.eye(4)
        bone[:3, :3] = cv2.Rodrigues(np.array([0, angle, 0]))[0]
        bone[:3, 3] = joint - bone[:3, :3] @ joint
        bone = bone if parent is None else bones[parent] @ bone
        bones.append(bone)
        points = np.repeat(sorted((joint, end), key=lambda p: p[2]), count // 2, 0) + radius * normals
        turn = bone[:3, :3].T
        rows.append(np.c_[points @ turn + bone[:3, 3], normals @ turn, np.tile((material, 0), (count, 1))])
    return np.concatenate(rows), np.array(faces) + count * np.arange(len(PARTS))[:, None, None]


def make_geom(rows: ArrayLike, faces: ArrayLike) -> p3.Geom:
    data = p3.GeomVertexData("mesh", p3.GeomVertexFormat.get_v3n3t2(), p3.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(np.asarray(rows, "f4").tobytes())
    triangles = p3.GeomTriangles(p3.Geom.UH_static)
    triangles.modify_vertices().modify_handle().copy_data_from(np.asarray(faces, "u2").tobytes())
    geom = p3.Geom(data)
    geom.add_primitive(triangles)
    return geom


def ground_texture(size: int = 2048) -> p3.Texture:
    """Paving and grass for a repeating 64 m tile."""
    rng = np.random.default_rng(0)

    def noise(cells: int) -> np.ndarray:
        if cells == size:
            return rng.standard_normal((size, size)).astype("f4")
        tiled = np.tile(rng.standard_normal((cells, cells)).astype("f4"), (2, 2))
        middle = slice(size // 2, size // 2 + size)
        return cv2.resize(tiled, (2 * size, 2 * size), interpolation=cv2.INTER_CUBIC)[middle, middle]

    (y, x), slab = np.mgrid[:size, :size], size // 64
    paving = rng.normal(0, 7, (64, 64))[y // slab, x // slab] - 38 * ((x % slab == 0) | (y % slab == 0))
    paving += 4 * noise(16) + 3 * noise(128) + 4 * noise(size)
    grass = 7 * noise(32) + 6 * noise(256) + 10 * noise(size // 2) + 8 * noise(size)
    mix = np.clip((noise(8) + 0.1 * noise(64) - 0.45) * 25, 0, 1)[..., None]
    bgr = (1 - mix) * (paving[..., None] + (152, 165, 172)) + mix * (grass[..., None] + (58, 116, 84))
    texture = p3.Texture()
    texture.setup_2d_texture(size, size, p3.Texture.T_unsigned_byte, p3.Texture.F_rgb8)
    texture.set_ram_image(np.clip(bgr, 0, 255).astype("u1").tobytes())
    texture.set_minfilter(p3.SamplerState.FT_linear_mipmap_linear)
    return texture


def shader(vertex: str, fragment: str) -> p3.Shader:
    return p3.Shader.make(p3.Shader.SL_GLSL, vertex, fragment)


class Simulator:
    def __init__(self, people: int, width: int, height: int) -> None:
        p3.load_prc_file_data("", "textures-power-2 none\ngl-version 3 2\nnotify-level error")
        self.size = width, height
        self.engine = p3.GraphicsEngine.get_global_ptr()
        self.pipe = p3.GraphicsPipeSelection.get_global_ptr().make_module_pipe("p3headlessgl")
        self.host = self.engine.make_output(
            self.pipe,
            "host",
            0,
            p3.FrameBufferProperties(),
            p3.WindowProperties.size(1, 1),
            p3.GraphicsPipe.BF_refuse_window,
        )
        self.root = p3.NodePath("scene")
        self.root.set_shader_inputs(sun=p3.Vec3(*SUN), label=p3.Vec4(0), clothes=[p3.Vec3(1)] * 3)
        self.root.set_shader(shader(VERTEX, FRAGMENT % "albedo"))
        flat = p3.RenderState.make(p3.ShaderAttrib.make(shader(FLAT_VERTEX, FLAT_FRAGMENT), 10))

        ground = self.root.attach_new_node(p3.GeomNode("ground"))
        corners = [(-96, -96), (96, -96), (96, 96), (-96, 96)]
        rows = [(x, y, 0, 0, 0, 1, x / 64 + 0.5, y / 64 + 0.5) for x, y in corners]
        ground.node().add_geom(make_geom(rows, [0, 1, 2, 0, 2, 3]))
        ground.set_texture(ground_texture())
        ground.set_shader(shader(VERTEX, FRAGMENT % "texture(p3d_Texture0, uv).rgb"))
        ground.hide(p3.BitMask32.bit(1))  # casts no shadow

        rng = np.random.default_rng(1)
        extent, ahead = ((10, 7), 0) if people <= 100 else ((17, 12), 4)
        self.centres = rng.uniform(-1, 1, (people, 2)) * extent + (0, ahead)
        self.headings, self.phases = rng.uniform(0, 6.28, (2, people))
        self.poses = [make_geom(*person_mesh(2 * np.pi * i / POSES)) for i in range(POSES)]
        self.people = []
        for number in range(1, people + 1):
            person = self.root.attach_new_node(p3.GeomNode("person"))
            person.node().add_geom(self.poses[0])
            skin = np.multiply((0.85, 0.62, 0.48), rng.uniform(0.45, 1))
            clothes = [p3.Vec3(*c) for c in (rng.uniform(0.1, 0.95, 3), rng.uniform(0.08, 0.35, 3), skin)]
            label = p3.Vec4(0, number // 256, number % 256, 255) / 255
            person.set_shader_inputs(clothes=clothes, label=label)
            self.people.append(person)

        sun = self.root.attach_new_node(p3.DirectionalLight("sun"))
        sun.set_pos(*SUN * 60)
        sun.look_at(0, 0, 0)
        sun.node().set_shadow_caster(True, 2048, 2048)
        sun.node().set_camera_mask(p3.BitMask32.bit(1))
        sun.node().set_initial_state(flat.add_attrib(p3.ColorWriteAttrib.make(0)))
        sun.node().get_lens().set_film_size(2 * (extent[0] + ahead + 8))
        sun.node().get_lens().set_near_far(1, 150)
        self.root.set_light(sun)

        self.drone = self.root.attach_new_node("drone")
        self.colour, self.labels, self.depth = p3.Texture(), p3.Texture(), p3.Texture()
        self.add_view(4, p3.RenderState.make(p3.AntialiasAttrib.make(p3.AntialiasAttrib.M_multisample)), self.colour)
        self.add_view(0, flat, self.labels, self.depth)

    def add_view(
        self, samples: int, state: p3.RenderState, colour: p3.Texture, depth: p3.Texture | None = None
    ) -> None:
        wanted = p3.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 8)
        wanted.set_depth_bits(32)
        wanted.set_float_depth(True)
        wanted.set_multisamples(samples)
        buffer = self.engine.make_output(
            self.pipe,
            "view",
            1,
            wanted,
            p3.WindowProperties.size(*self.size),
            p3.GraphicsPipe.BF_refuse_window,
            self.host.get_gsg(),
            self.host,
        )
        buffer.add_render_texture(colour, buffer.RTM_copy_ram, buffer.RTP_color)
        if depth is not None:
            buffer.add_render_texture(depth, buffer.RTM_copy_ram, buffer.RTP_depth)
        lens = p3.PerspectiveLens()
        lens.set_aspect_ratio(self.size[0] / self.size[1])
        lens.set_fov(HFOV)
        lens.set_near_far(NEAR, FAR)
        camera = p3.Camera("camera", lens)
        camera.set_initial_state(state)
        buffer.make_display_region().set_camera(self.drone.attach_new_node(camera))

    def read(self, texture: p3.Texture, dtype: str) -> np.ndarray:
        width, height = self.size
        return cv2.flip(np.frombuffer(texture.get_ram_image(), dtype).reshape(height, width, -1), 0)

    def render(self, t: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return BGR, person ids and depth in metres at `t` seconds."""
        headings = self.headings + 0.6 * t
        places = self.centres + 2 * np.c_[np.sin(headings), -np.cos(headings)]
        poses = ((self.phases + 6 * t) / (2 * np.pi) * POSES % POSES).astype(int)
        for person, (x, y), heading, pose in zip(self.people, places, np.degrees(headings), poses, strict=True):
            person.set_pos_hpr(x, y, 0, heading, 0, 0)
            person.node().set_geom(0, self.poses[pose])
        pitch, height = 52 + 3 * np.sin(0.5 * t), 20 + 1.5 * np.sin(0.4 * t)
        self.drone.set_pos_hpr(0, 0, 0, np.degrees(0.3 * np.sin(0.3 * t + 0.4)), -pitch, 0)
        self.drone.set_y(self.drone, -height / np.sin(np.radians(pitch)))
        self.engine.render_frame()
        bgr = cv2.cvtColor(self.read(self.colour, "u1"), cv2.COLOR_BGRA2BGR)
        labels = self.read(self.labels, "u1")
        ids = labels[..., 1].astype("u2") * 256 + labels[..., 0]
        return bgr, ids, NEAR * FAR / (FAR - (FAR - NEAR) * self.read(self.depth, "f4"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--size", default="1280x720", help="WIDTHxHEIGHT")
    parser.add_argument("--out", type=Path, default=Path("peer_frames"))
    args = parser.parse_args()
    for folder in ("rgb", "seg", "depth"):
        (args.out / folder).mkdir(parents=True, exist_ok=True)
    simulator = Simulator(args.people, *map(int, args.size.split("x")))
    for _ in range(2):  # compile shaders and create the shadow buffer
        simulator.render(0)
    print("ready", flush=True)
    input()  # so that all copies are timed over the same stretch
    start = time.perf_counter()
    for i in range(args.frames):
        bgr, ids, depth = simulator.render(i / 30)
        cv2.imwrite(str(args.out / "rgb" / f"{i:06d}.jpg"), bgr)
        cv2.imwrite(str(args.out / "seg" / f"{i:06d}.png"), ids)
        cv2.imwrite(str(args.out / "depth" / f"{i:06d}.png"), (depth * 100 + 0.5).astype("u2"))
    print(args.frames / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
