const margin = 14; // pixels around a fitted world
const closest = 60; // pixels per metre

// Camera maps metres to pixels. North, the larger y, is up.
export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 1;
  height = 1;
  world = 1000;
  // While fitted, the camera keeps the whole world in view as the window or the world changes.
  fitted = true;

  // The shorter side goes on showing as many metres.
  resize(width, height) {
    const before = this.#scaleFor(1);
    this.width = width;
    this.height = height;
    this.scale *= this.#scaleFor(1) / before;
    if (!this.fitted) return;
    this.x = this.y = this.world / 2;
    this.scale = this.#scaleFor(this.world);
  }

  screenX(x) { return (x - this.x) * this.scale + this.width / 2; }
  screenY(y) { return (this.y - y) * this.scale + this.height / 2; }
  worldX(px) { return (px - this.width / 2) / this.scale + this.x; }
  worldY(py) { return this.y - (py - this.height / 2) / this.scale; }

  sees(px, py, slack) {
    return px > -slack && py > -slack && px < this.width + slack && py < this.height + slack;
  }

  lookAt(x, y) {
    this.fitted = false;
    this.x = clamp(x, 0, this.world);
    this.y = clamp(y, 0, this.world);
  }

  // Zooms until so many metres span the shorter side.
  span(metres) {
    this.fitted = false;
    this.scale = this.#scaleFor(metres);
  }

  pan(dx, dy) {
    this.lookAt(this.x - dx / this.scale, this.y + dy / this.scale);
  }

  // Keeps the point under the pixel (px, py) where it is.
  zoom(factor, px = this.width / 2, py = this.height / 2) {
    const x = this.worldX(px), y = this.worldY(py);
    this.scale = clamp(this.scale * factor, this.#scaleFor(this.world) / 2, closest);
    this.pan(px - this.screenX(x), py - this.screenY(y));
  }

  #scaleFor(metres) {
    return Math.max(1, Math.min(this.width, this.height) - 2 * margin) / metres;
  }
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
