import { colours, roles } from "./palette.js";
import { circle, line, setPen } from "./pen.js";

// With more avatars than this in view, the links between them are a slow grey fog.
const meshLimit = 700;

export function paintMesh(context, camera, ends, visible) {
  if (visible > meshLimit) return;
  // A line of one device pixel takes the rasteriser's fast path.
  setPen(context, colours.mesh, 1 / devicePixelRatio);
  context.beginPath();
  for (let i = 0; i < ends.length; i += 2) {
    const a = ends[i], b = ends[i + 1];
    if (!camera.sees(a.px, a.py, 200) && !camera.sees(b.px, b.py, 200)) continue;
    context.moveTo(a.px, a.py);
    context.lineTo(b.px, b.py);
  }
  context.stroke();
}

// Draws one node's area of interest, its quadrants, its links by role and the nodes that it misses.
export function paintFocus(context, camera, { avatar, aoi, links, missing }) {
  const { px, py } = avatar;
  setPen(context, `${colours.quiet}70`, 1, [2, 5]);
  line(context, px, py, 0, py);
  line(context, px, py, camera.width, py);
  line(context, px, py, px, 0);
  line(context, px, py, px, camera.height);

  circle(context, px, py, aoi * camera.scale);
  context.fillStyle = `${colours.area}16`;
  context.fill();
  setPen(context, `${colours.area}b0`, 1.5);
  context.stroke();

  for (const role of roles) {
    setPen(context, role.colour, role.width, role.dash);
    for (const { to } of links.filter((link) => link.roles.includes(role.name))) line(context, px, py, to.px, to.py);
  }
  setPen(context, colours.missing, 2, [3, 3]);
  for (const to of missing) line(context, px, py, to.px, to.py);
}
