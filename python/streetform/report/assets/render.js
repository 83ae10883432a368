// Two ways to draw the surface. Each returns draw(camera, shown), where `shown` holds the visible
// groups, the height above which nothing is drawn, and whether to use the images' colours.

const LIGHT = [0.45, -0.35, 0.82];

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 photo;
uniform vec3 target, range;  // the target's distance, and the nearest and farthest depths
uniform mat3 axes;
uniform vec2 focal;
out vec3 offset, seen;
void main() {
  offset = position - target;
  seen = photo;
  vec3 p = offset * axes;
  float depth = p.z + range.x;
  float z = (depth * (range.z + range.y) - 2. * range.z * range.y) / (range.z - range.y);
  gl_Position = vec4(focal * p.xy, z, depth);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 offset, seen;
uniform vec3 color;
uniform float ceiling, paler, usePhoto;
out vec4 pixel;
void main() {
  vec3 normal = normalize(cross(normalize(dFdx(offset)), normalize(dFdy(offset))));
  if (offset.z > ceiling) discard;
  float light = .7 + .36 * dot(normal, vec3(${LIGHT}));
  light = mix(light, .6 + .5 * light, usePhoto);
  pixel = vec4(mix(mix(color, seen, usePhoto), vec3(1), paler) * light, 1);
}`;

function webglRenderer(gl, scene) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);
  const upload = (kind, data) => {
    gl.bindBuffer(kind, gl.createBuffer());
    gl.bufferData(kind, data, gl.STATIC_DRAW);
  };
  upload(gl.ELEMENT_ARRAY_BUFFER, scene.corners);
  [[scene.positions, gl.FLOAT], [scene.photo, gl.UNSIGNED_BYTE]].forEach(([data, type], location) => {
    if (!data) return;
    upload(gl.ARRAY_BUFFER, data);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, 3, type, true, 0, 0);
  });
  gl.enable(gl.DEPTH_TEST);
  const at = name => gl.getUniformLocation(program, name);

  return (camera, shown) => {
    const { target, distance } = camera, far = distance + scene.size + Math.hypot(...target);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3fv(at("target"), target);
    gl.uniform3f(at("range"), distance, distance / 50, far);
    gl.uniformMatrix3fv(at("axes"), false, [...camera.right, ...camera.up, ...camera.away]);
    gl.uniform2f(at("focal"), FOCAL * camera.height / camera.width, FOCAL);
    gl.uniform1f(at("ceiling"), shown.ceiling - target[2]);
    gl.uniform1f(at("usePhoto"), shown.photo);
    for (const { label, observed, first, count } of shown.groups) {
      gl.uniform3fv(at("color"), scene.colors[label].map(channel => channel / 255));
      gl.uniform1f(at("paler"), observed ? 0 : scene.paler);
      gl.drawElements(gl.TRIANGLES, 3 * count, gl.UNSIGNED_INT, 12 * first);
    }
  };
}

// Without WebGL: a depth buffer in JavaScript, for a camera that looks straight down.
function plainRenderer(context, scene) {
  const pixels = new Float32Array(scene.positions.length);
  return (camera, shown) => {
    const { width, height } = camera, image = context.createImageData(width, height);
    const nearest = new Float32Array(width * height).fill(Infinity);
    for (let i = 0; i < pixels.length / 3; i++) pixels.set(camera.project(vertexOf(scene, i)), 3 * i);
    for (const { label, observed, first, count } of shown.groups)
      for (let i = 3 * first; i < 3 * (first + count); i += 3) {
        const a = 3 * scene.corners[i], b = 3 * scene.corners[i + 1], c = 3 * scene.corners[i + 2];
        if (scene.positions[a + 2] > shown.ceiling) continue;
        if (Math.min(pixels[a + 2], pixels[b + 2], pixels[c + 2]) <= 0) continue;
        const x0 = pixels[a], x1 = pixels[b] - x0, x2 = pixels[c] - x0;
        const y0 = pixels[a + 1], y1 = pixels[b + 1] - y0, y2 = pixels[c + 1] - y0;
        const area = x1 * y2 - x2 * y1, depth = (pixels[a + 2] + pixels[b + 2] + pixels[c + 2]) / 3;
        const right = Math.min(width - 1, x0 + Math.max(0, x1, x2));
        const bottom = Math.min(height - 1, y0 + Math.max(0, y1, y2));
        const source = shown.photo ? scene.photo : scene.colors[label], start = shown.photo ? a : 0;
        for (let y = Math.max(0, Math.ceil(y0 + Math.min(0, y1, y2))); y <= bottom; y++)
          for (let x = Math.max(0, Math.ceil(x0 + Math.min(0, x1, x2))); x <= right; x++) {
            const u = ((x - x0) * y2 - x2 * (y - y0)) / area, v = (x1 * (y - y0) - (x - x0) * y1) / area;
            const at = y * width + x;
            if (!(u >= -1e-4 && v >= -1e-4 && u + v <= 1.0001 && depth < nearest[at])) continue;
            nearest[at] = depth;
            for (let k = 0; k < 3; k++)
              image.data[4 * at + k] = 255 - (255 - source[start + k]) * (observed ? 1 : 1 - scene.paler);
            image.data[4 * at + 3] = 255;
          }
      }
    // What lies below its neighbour is in shade.
    for (let at = width + 1; at < nearest.length; at++) {
      const drop = (nearest[at] - nearest[at - width - 1]) / camera.metresPerPixel;
      if (drop > 0) for (let k = 0; k < 3; k++) image.data[4 * at + k] *= 1 - Math.min(0.4, drop / 12);
    }
    Object.assign(context.canvas, { width, height });
    context.putImageData(image, 0, 0);
  };
}
