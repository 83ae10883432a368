// What is drawn over the surface: the sensor's path, the slices' outlines and a scale bar.

function drawOverlay(context, camera, { path, slices }) {
  const scale = context.canvas.width / camera.width;
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, camera.width, camera.height);
  Object.assign(context, { font: "600 13px system-ui, sans-serif", lineJoin: "round" });
  const line = (pixels, color) => {
    context.beginPath();
    pixels.forEach(([x, y, depth], i) => {
      if (depth > 0 && pixels[i - 1]?.[2] > 0) context.lineTo(x, y);
      else context.moveTo(x, y);
    });
    Object.assign(context, { strokeStyle: "#0008", lineWidth: 3.5 }).stroke();
    Object.assign(context, { strokeStyle: color, lineWidth: 1.5 }).stroke();
  };
  const text = (words, x, y) => {
    Object.assign(context, { strokeStyle: "#000a", lineWidth: 3 }).strokeText(words, x, y);
    Object.assign(context, { fillStyle: "#fff" }).fillText(words, x, y);
  };

  line(path.map(point => camera.project(point)), "#4df3ff");
  for (const [name, corners] of Object.entries(slices)) {
    const pixels = [...corners, corners[0]].map(point => camera.project(point));
    line(pixels, "#fff");
    if (pixels[0][2] > 0) text(name, pixels[0][0] + 4, pixels[0][1] - 6);
  }

  const most = 140 * camera.metresPerPixel, power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find(factor => factor * power <= most) ?? 1);
  const y = camera.height - 14, end = 14 + metres / camera.metresPerPixel;
  line([[14, y - 5, 1], [14, y, 1], [end, y, 1], [end, y - 5, 1]], "#fff");
  text(`${+metres.toPrecision(1)} m`, 20, y - 7);
}
