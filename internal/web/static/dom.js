// Builds the page from elements and text nodes only, so that nothing a peer sends is read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

// Each row is {label, colour, value, mark}; mark is "ring", "solid", "dashed" or absent for a dot.
export function fillLegend(list, rows) {
  list.replaceChildren(...rows.map(({ label, colour, value, mark = "dot" }) => {
    const swatch = element("i");
    swatch.className = mark;
    swatch.style.color = colour;
    return element("li", swatch, element("span", label), element("b", value));
  }));
}

const warnings = new Map();

// Shows text over the world, replacing the earlier warning of that topic. Empty text withdraws it.
export function warn(topic, text) {
  if ((warnings.get(topic) ?? "") === text) return;
  warnings.set(topic, text);
  byId("warnings").replaceChildren(...[...warnings.values()].filter(Boolean).map((line) => element("p", line)));
}

// Matches a canvas's pixels to its size on the page, and returns its context, scaled to CSS pixels.
export function sharpContext(canvas, options) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", options);
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return context;
}
