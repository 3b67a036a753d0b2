"""The video's shaders. They write sRGB."""

from typing import Any

import gpu

TABLE_WIDTH = 256
_SKIN = """
void main() {
  vec3 n = normalize(v_normal);
  vec3 base = v_colour * v_colour;
  float key = max((dot(n, vec3(-0.48, -0.66, 0.58)) + 0.25) / 1.25, 0.0);
  float fill = max(dot(n, vec3(0.80, -0.55, 0.05)), 0.0);
  float edge = 1.0 - abs(dot(n, vec3(0.0, -0.99, 0.16)));
  float gloss = max(dot(n, vec3(-0.26, -0.88, 0.40)), 0.0);
  gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;
  vec3 light = base * (0.17 + 0.07 * n.z + 0.84 * key * key * vec3(1.0, 0.98, 0.94)
                     + 0.2 * fill * vec3(0.85, 0.92, 1.0));
  light += 0.07 * gloss + edge * edge * edge * (0.3 * base + vec3(0.05, 0.06, 0.09))
                        * max(0.6 + 0.6 * n.x + 0.4 * n.z, 0.0);
  result = vec4(sqrt(light), 1.0);
}
"""
# A pool of light that follows the dancer over boards that stay put, with soft shadows under the low parts.
_FLOOR = """
float shade(vec3 point, float size) {
  vec2 away = (v_place - point.xy) / (size + 0.35 * point.z);
  return max(1.0 - 2.2 * point.z, 0.0) / (1.0 + dot(away, away) * dot(away, away));
}
void main() {
  vec2 spot = (v_place - pool.xy) / pool.zw;
  float lit = max(1.0 - dot(spot, spot), 0.0);
  vec2 cell = v_place / 0.5;
  vec2 seam = abs(fract(cell) - 0.5) / fwidth(cell);
  float lines = max(1.0 - min(seam.x, seam.y), 0.0);
  vec2 under = (v_place - body.xy) / 0.42;
  float dark = 0.3 / (1.0 + dot(under, under) * dot(under, under)) + 0.42 * (
      shade(feet[0].xyz, 0.075) + shade(feet[1].xyz, 0.075) + shade(feet[2].xyz, 0.075) + shade(feet[3].xyz, 0.075));
  result = vec4((vec3(0.29, 0.30, 0.37) + 0.07 * lines) * max(1.0 - dark, 0.2), lit * lit * (3.0 - 2.0 * lit));
}
"""


def skin() -> Any:
    """Its `table` has three texels for each bone's transform, and then one for each kind of vertex's colour."""
    return _shader(
        {"pos": "VEC4", "normal": "VEC3", "bones": "VEC4", "weights": "VEC4"},
        {"v_normal": "VEC3", "v_colour": "VEC3"},
        {"camera": "MAT4"},
        f"""
        #define ROW(n) texelFetch(table, ivec2((n) % {TABLE_WIDTH}, (n) / {TABLE_WIDTH}), 0)
        #define MIXED(n) (weights.x * ROW(at.x + n) + weights.y * ROW(at.y + n) + weights.z * ROW(at.z + n) \\
            + weights.w * ROW(at.w + n))
        ivec4 at = 3 * ivec4(bones);
        mat3x4 turn = mat3x4(MIXED(0), MIXED(1), MIXED(2));
        gl_Position = camera * vec4(vec4(pos.xyz, 1.0) * turn, 1.0);
        v_normal = vec4(normal, 0.0) * turn;
        v_colour = ROW(int(pos.w)).rgb;
        """,
        _SKIN,
        sampler="table",
    )


def floor() -> Any:
    return _shader(
        {"pos": "VEC4", "place": "VEC2"},
        {"v_place": "VEC2"},
        {"feet": "MAT4", "pool": "VEC4", "body": "VEC2"},
        "gl_Position = pos; v_place = place;",
        _FLOOR,
    )


def picture() -> Any:
    return _shader(
        {"pos": "VEC2", "uv": "VEC2"},
        {"v_uv": "VEC2"},
        {"tint": "VEC4"},
        "gl_Position = vec4(pos, 0.0, 1.0); v_uv = uv;",
        # Four exact texels are quicker in software than one filtered look-up.
        """void main() {
          ivec2 at = 2 * ivec2(v_uv);
          result = 0.25 * tint * (texelFetch(image, at, 0) + texelFetch(image, at + ivec2(1, 0), 0)
              + texelFetch(image, at + ivec2(0, 1), 0) + texelFetch(image, at + ivec2(1, 1), 0));
        }""",
        sampler="image",
    )


def copy() -> Any:
    fragment = "void main() { result = texelFetch(image, ivec2(gl_FragCoord.xy), 0); }"
    return _shader(
        {"pos": "VEC2"}, {"v_uv": "VEC2"}, {}, "gl_Position = vec4(pos, 0.0, 1.0); v_uv = pos;", fragment, "image"
    )


def _shader(
    inputs: dict[str, str],
    varying: dict[str, str],
    constants: dict[str, str],
    vertex: str,
    fragment: str,
    sampler: str = "",
) -> Any:
    info, between = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo("eightcount")
    for slot, (name, kind) in enumerate(inputs.items()):
        info.vertex_in(slot, kind, name)
    for name, kind in varying.items():
        between.smooth(kind, name)
    for name, kind in constants.items():
        info.push_constant(kind, name)
    if sampler:
        info.sampler(0, "FLOAT_2D", sampler)
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(f"void main() {{ {vertex} }}")
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)
