import { Camera } from "./camera.js";
import { byId, sharpContext } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { paintAvatars } from "./paint-avatars.js";
import { paintGround, paintRuler } from "./paint-ground.js";
import { paintFocus, paintMesh } from "./paint-links.js";

const reach = 18; // pixels from a tap to the avatar that it picks
const zoomStep = 1.6;

// Stage draws the world on the page's canvas, once per screen refresh. Pages fill in its fields.
export class Stage {
  camera = new Camera();
  avatars = new Map();
  // The two ends of each faint background link, one after the other.
  mesh = [];
  // {avatar, aoi, links: [{to, roles}], missing: [avatar]}, or null.
  focus = null;
  // The avatar that the camera stays on, or null.
  followed = null;

  #canvas = byId("world");

  constructor(onTap) {
    watchGestures(this.#canvas, this.camera, onTap);
    byId("zoom-in").onclick = () => this.camera.zoom(zoomStep);
    byId("zoom-out").onclick = () => this.camera.zoom(1 / zoomStep);
    this.camera.resize(this.#canvas.clientWidth, this.#canvas.clientHeight);
    const loop = () => {
      requestAnimationFrame(loop);
      this.paint(performance.now());
    };
    requestAnimationFrame(loop);
  }

  // Returns the key of the avatar nearest to a pixel, or "" if none is within reach.
  pick(px, py) {
    let best = "", nearest = reach;
    for (const [key, avatar] of this.avatars) {
      const distance = Math.hypot(avatar.px - px, avatar.py - py);
      if (distance < nearest) [best, nearest] = [key, distance];
    }
    return best;
  }

  paint(now) {
    const { camera } = this;
    camera.resize(this.#canvas.clientWidth, this.#canvas.clientHeight);
    for (const avatar of this.avatars.values()) avatar.advance(now, camera.world);
    if (this.followed) camera.lookAt(this.followed.x, this.followed.y);

    const visible = [];
    for (const avatar of this.avatars.values()) {
      avatar.px = camera.screenX(avatar.x);
      avatar.py = camera.screenY(avatar.y);
      if (camera.sees(avatar.px, avatar.py, reach)) visible.push(avatar);
    }

    const context = sharpContext(this.#canvas, { alpha: false });
    paintGround(context, camera);
    paintMesh(context, camera, this.mesh, visible.length);
    if (this.focus) paintFocus(context, camera, this.focus);
    paintAvatars(context, camera, visible, this.focus);
    paintRuler(context, camera);
  }
}
