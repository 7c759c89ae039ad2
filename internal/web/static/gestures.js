const tapSlack = 5; // pixels that a finger may slip and still tap

// Turns mouse and touch on the canvas into panning, zooming and calls of onTap(px, py).
export function watchGestures(canvas, camera, onTap) {
  const pointers = new Map();
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    travelled = pointers.size > 1 ? Infinity : 0;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip(pointers);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    const after = grip(pointers);
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    if (travelled <= tapSlack) return;
    camera.pan(after.x - before.x, after.y - before.y);
    if (before.spread > 0) camera.zoom(after.spread / before.spread, after.x, after.y);
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled <= tapSlack) onTap(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY / 500), event.offsetX, event.offsetY);
  }, { passive: false });
}

// The middle of the first two fingers and their distance; one finger is its own middle.
function grip(pointers) {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}
