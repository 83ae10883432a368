// Joins the scene, the camera and the legend. A frame is drawn only when something has changed.

const byId = id => document.getElementById(id);
const checked = id => byId(id)?.checked ?? false;
const surface = byId("surface"), overlay = byId("overlay");
const scene = await readScene(byId("scene"));
const gl = surface.getContext("webgl2", { preserveDrawingBuffer: true });
const camera = new Camera(scene, Boolean(gl));
let draw = gl ? webglRenderer(gl, scene) : plainRenderer(surface.getContext("2d"), scene);
let waiting = false;
if (!gl) byId("hint").textContent = "Without WebGL the model is shown from above. Drag to pan, scroll to zoom.";

function shown() {
  const low = scene.low[2], high = scene.high[2] + scene.step;
  return {
    groups: scene.groups.filter(group =>
      checked(`label-${group.label}`) && checked(group.observed ? "observed" : "inferred")),
    ceiling: low + (high - low) * byId("ceiling").valueAsNumber,
    photo: checked("photo"),
  };
}

function redraw() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    draw(camera, shown());
    drawOverlay(overlay.getContext("2d"), camera, {
      path: checked("path") ? scene.path : [],
      slices: checked("slices") ? scene.slices : {},
    });
    surface.dataset.drawn = gl ? "webgl" : "plain";
  });
}

function resize() {
  camera.width = Math.max(1, overlay.clientWidth);
  camera.height = Math.max(1, overlay.clientHeight);
  for (const canvas of [surface, overlay]) {
    canvas.width = camera.width * Math.min(devicePixelRatio, 2);
    canvas.height = camera.height * Math.min(devicePixelRatio, 2);
  }
  redraw();
}

// Orbits about the nearest visible vertex under the pointer, from closer by.
function centre({ offsetX, offsetY }) {
  const { groups, ceiling } = shown();
  let best = null, nearest = Infinity;
  for (const { first, count } of groups)
    for (let i = 3 * first; i < 3 * (first + count); i += 3) {
      const point = vertexOf(scene, scene.corners[i]), [x, y, depth] = camera.project(point);
      const reach = 6 + 32 * scene.step * FOCAL * camera.height / (2 * depth);
      if (depth > 0 && depth < nearest && point[2] <= ceiling && Math.hypot(x - offsetX, y - offsetY) < reach)
        [best, nearest] = [point, depth];
    }
  if (!best) return;
  Object.assign(camera, { target: [...best], distance: nearest });
  camera.zoom(0.5);
  redraw();
}

function reset() {
  camera.frame(0.5, 0.7);
  redraw();
}

listen(overlay, camera, redraw);
overlay.addEventListener("dblclick", centre);
document.querySelector("aside").addEventListener("input", redraw);
byId("reset").addEventListener("click", reset);
byId("above").addEventListener("click", () => {
  camera.frame(0, Math.PI / 2);
  redraw();
});
surface.addEventListener("webglcontextlost", event => event.preventDefault());
surface.addEventListener("webglcontextrestored", () => {
  draw = webglRenderer(gl, scene);
  redraw();
});
resize();
reset();
new ResizeObserver(resize).observe(overlay);
