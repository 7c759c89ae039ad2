import { colours } from "./palette.js";
import { line, setPen, write } from "./pen.js";

// Returns the least of 1, 2, 5, 10, 20, … times a power of ten that is not below value.
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((step) => step * power >= value);
}

const gridStep = (camera) => roundUp(56 / camera.scale);

export function paintGround(context, camera) {
  const { world, width, height } = camera;
  const left = camera.screenX(0), top = camera.screenY(world), side = world * camera.scale;
  context.fillStyle = colours.outside;
  context.fillRect(0, 0, width, height);
  context.fillStyle = colours.ground;
  context.fillRect(left, top, side, side);

  const step = gridStep(camera);
  const first = (metres) => Math.max(1, Math.ceil(metres / step)) * step;
  context.fillStyle = colours.grid;
  for (let x = first(camera.worldX(0)); x < Math.min(world, camera.worldX(width)); x += step) {
    context.fillRect(Math.round(camera.screenX(x)), top, 1, side);
  }
  for (let y = first(camera.worldY(height)); y < Math.min(world, camera.worldY(0)); y += step) {
    context.fillRect(left, Math.round(camera.screenY(y)), side, 1);
  }
  setPen(context, colours.edge);
  context.strokeRect(left, top, side, side);
}

// Shows the length of one grid square.
export function paintRuler(context, camera) {
  const step = gridStep(camera), x = 22, y = camera.height - 22;
  setPen(context, colours.quiet, 2);
  line(context, x, y, x + step * camera.scale, y);
  write(context, `${step.toLocaleString("en")} m`, x, y - 7, colours.quiet, "left");
}
