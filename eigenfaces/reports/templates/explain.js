const size = lab.width * lab.height;
const components = Int8Array.from(atob(lab.components), (letter) => letter.charCodeAt(0));
const byId = (id) => document.getElementById(id);
const movers = [...document.querySelectorAll(".move")];

function rebuild(weights) {
  const picture = Float32Array.from(lab.mean);
  weights.forEach((weight, k) => {
    const step = weight * lab.scales[k];
    for (let i = 0; i < size; i++) picture[i] += step * components[k * size + i];
  });
  return picture;
}

function draw(id, picture) {
  const canvas = Object.assign(byId(id), { width: lab.width, height: lab.height });
  const image = new ImageData(lab.width, lab.height);
  picture.forEach((level, i) => image.data.set([255 * level, 255 * level, 255 * level, 255], 4 * i));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function showRebuilt() {
  const count = byId("components").valueAsNumber;
  const picture = rebuild(lab.weights.slice(0, count));
  draw("rebuilt", picture);
  draw("difference", picture.map((level, i) => 0.5 + lab.face[i] - level));
  byId("count").value = count;
  byId("residual").value = lab.residuals[count - 1].toFixed(3);
}

function showMoved() {
  const weights = [...lab.weights];
  movers.forEach((mover, k) => {
    weights[k] += mover.valueAsNumber * lab.spreads[k];
    mover.previousElementSibling.value = `${mover.valueAsNumber.toFixed(1)} σ`;
  });
  draw("moved", rebuild(weights));
}

byId("components").addEventListener("input", showRebuilt);
movers.forEach((mover) => mover.addEventListener("input", showMoved));
byId("reset").addEventListener("click", () => {
  movers.forEach((mover) => (mover.value = 0));
  showMoved();
});
draw("original", lab.face);
showRebuilt();
showMoved();
