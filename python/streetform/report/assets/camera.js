// A camera that orbits a target, with z up, and the gestures that move it.

const FOCAL = 3.2;  // in halves of the canvas's height
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

class Camera {
  constructor(scene, canOrbit) {
    Object.assign(this, { scene, canOrbit, width: 1, height: 1 });
  }

  look(azimuth, elevation) {
    this.azimuth = azimuth;
    this.elevation = this.canOrbit ? clamp(elevation, -Math.PI / 2, Math.PI / 2) : Math.PI / 2;
    const cos = Math.cos(azimuth), sin = Math.sin(azimuth);
    const level = Math.cos(this.elevation), rise = Math.sin(this.elevation);
    this.right = [cos, sin, 0];
    this.up = [-sin * rise, cos * rise, level];
    this.away = [-sin * level, cos * level, -rise];
  }

  // Fills the canvas with the model. Its longest axis is `turn` radians from the horizontal.
  frame(turn, elevation) {
    const count = this.scene.positions.length / 3, points = [];
    for (let i = 0; i < count; i += Math.ceil(count / 5000)) points.push(vertexOf(this.scene, i));
    const mean = value => points.reduce((sum, p) => sum + value(p), 0) / points.length;
    this.target = [0, 1, 2].map(axis => mean(p => p[axis]));
    const moment = (i, j) => mean(p => (p[i] - this.target[i]) * (p[j] - this.target[j]));
    const longest = Math.atan2(2 * moment(0, 1), moment(0, 0) - moment(1, 1)) / 2;
    this.look(longest - (this.canOrbit ? turn : 0), elevation);
    for (let pass = 0; pass < 4; pass++) {
      this.distance = 1.06 * Math.max(32 * this.scene.step, ...points.map(point => {
        const p = minus(point, this.target);
        const x = Math.abs(dot(p, this.right)) * this.height / this.width;
        return FOCAL * Math.max(x, Math.abs(dot(p, this.up))) - dot(p, this.away);
      }));
      if (pass === 3) break;
      const pixels = points.map(point => this.project(point));
      const [x, y] = [0, 1].map(axis => pixels.map(pixel => pixel[axis]))
        .map(values => (Math.min(...values) + Math.max(...values)) / 2);
      this.pan(this.width / 2 - x, this.height / 2 - y);
    }
  }

  // At the target's distance.
  get metresPerPixel() {
    return 2 * this.distance / (FOCAL * this.height);
  }

  // The pixel, and the depth, which is negative behind the camera.
  project(point) {
    const p = minus(point, this.target), depth = this.distance + dot(p, this.away);
    const scale = FOCAL * this.height / (2 * depth);
    return [this.width / 2 + scale * dot(p, this.right), this.height / 2 - scale * dot(p, this.up), depth];
  }

  pan(x, y) {
    this.target = this.target.map((t, i) => t + this.metresPerPixel * (y * this.up[i] - x * this.right[i]));
  }

  // What lies under the pixel stays there.
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    factor = clamp(this.distance * factor, 32 * this.scene.step, 30 * this.scene.size) / this.distance;
    this.pan((x - this.width / 2) * (factor - 1), (y - this.height / 2) * (factor - 1));
    this.distance *= factor;
  }

  drag(x, y, pans) {
    if (pans || !this.canOrbit) this.pan(x, y);
    else this.look(this.azimuth - x / 200, this.elevation + y / 200);
  }
}

function listen(canvas, camera, changed) {
  const pointers = new Map();
  const on = (name, act) => canvas.addEventListener(name, act, { passive: false });
  on("contextmenu", event => event.preventDefault());
  on("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  on("lostpointercapture", event => pointers.delete(event.pointerId));
  on("pointermove", event => {
    const before = pointers.get(event.pointerId), now = [event.offsetX, event.offsetY];
    if (!before) return;
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find(pointer => pointer !== now);
    const [x, y] = [0, 1].map(axis => (now[axis] - before[axis]) / pointers.size);
    camera.drag(x, y, other || event.shiftKey || event.buttons > 1);
    const gap = pointer => 1 + Math.hypot(pointer[0] - other[0], pointer[1] - other[1]);
    if (other) camera.zoom(gap(before) / gap(now));
    changed();
  });
  on("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    camera.zoom(Math.exp(pixels / 600), event.offsetX, event.offsetY);
    changed();
  });
  on("keydown", event => {
    const move = { ArrowLeft: [-25, 0], ArrowRight: [25, 0], ArrowUp: [0, -25], ArrowDown: [0, 25] }[event.key];
    const factor = { "+": 0.8, "=": 0.8, "-": 1.25 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
    event.preventDefault();
    if (move) camera.drag(...move, event.shiftKey);
    else camera.zoom(factor);
    changed();
  });
}
