// Reads the scene that viewer.py wrote. The page joins these files into one module.

// The inverse of `_packed`: rows of three numbers, each times `scale`.
async function unpack(text, Type, scale = 1) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const n = planes.length / 4, rows = new Type(n);
  for (let column = 0, i = 0, value = 0; column < 3; column++)
    for (let at = column; at < n; at += 3, i++) {
      const code = planes[i] | planes[n + i] << 8 | planes[2 * n + i] << 16 | planes[3 * n + i] << 24;
      value = value + (code >>> 1 ^ -(code & 1)) | 0;
      rows[at] = value * scale;
    }
  return rows;
}

async function readScene(element) {
  const scene = JSON.parse(element.textContent);
  scene.positions = await unpack(scene.positions, Float32Array, scene.step);
  scene.corners = await unpack(scene.corners, Uint32Array);
  scene.photo &&= await unpack(scene.photo, Uint8Array);
  let first = 0;
  scene.groups = scene.groups.map((count, group) => ({
    label: group >> 1, observed: group % 2 === 1, first: (first += count) - count, count,
  })).filter(group => group.count);
  scene.low = [Infinity, Infinity, Infinity];
  scene.high = [-Infinity, -Infinity, -Infinity];
  scene.positions.forEach((value, i) => {
    scene.low[i % 3] = Math.min(scene.low[i % 3], value);
    scene.high[i % 3] = Math.max(scene.high[i % 3], value);
  });
  scene.size = Math.max(scene.step, Math.hypot(...scene.high.map((x, i) => x - scene.low[i])));
  return scene;
}

function vertexOf(scene, index) {
  return scene.positions.subarray(3 * index, 3 * index + 3);
}
