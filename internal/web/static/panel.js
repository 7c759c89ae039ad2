// The words around the live map: summary, warnings, legend and the selected node.
import { byId, fillLegend, plural, warn } from "./dom.js";
import { activityColour, colours, roleLegend } from "./palette.js";

// The bits of a frame's flags.
export const flag = { joining: 1, misses: 2, cutOff: 4, unreachable: 8 };

export function describeMesh({ figures, world, aoi, activities, activity, flags }) {
  byId("summary").textContent = [
    plural(figures.nodes, "node"),
    plural(figures.components, "component"),
    aoi && `${figures.aoi_neighbors?.toFixed(1) ?? "no"} neighbours in a ${aoi} m AoI`,
    world && `${world.toLocaleString("en")} m world`,
  ].filter(Boolean).join("  ·  ");

  const { unreachable_nodes: nodes, silent_join_addresses: addresses } = figures;
  warn("nodes", nodes ? `${plural(nodes, "node")} could not be reached: crashed, or cut off from the observer.` : "");
  warn("addresses", addresses ? `No answer from ${plural(addresses, "join address", "join addresses")}.` : "");
  warn("load", figures.overloaded ? "This machine cannot keep up, so the figures describe it and not the protocol." : "");
  warn("split", figures.components > 1 ? `The mesh is split into ${figures.components} parts.` : "");

  const players = activities.map(() => 0);
  activity.forEach((index, i) => { if (!(flags[i] & flag.unreachable)) players[index]++; });
  const flagged = (bit) => flags.filter((bits) => bits & bit).length;
  fillLegend(byId("activities"), [
    ...activities
      .map((name, i) => ({ label: name || "none", colour: activityColour(name), value: players[i] }))
      .sort((a, b) => a.label.localeCompare(b.label)),
    { label: "still joining", colour: colours.edge, value: flagged(flag.joining) },
    { label: "cut off", colour: colours.quiet, value: flagged(flag.cutOff), mark: "diamond" },
    { label: "misses a node", colour: colours.missing, value: flagged(flag.misses), mark: "ring" },
    { label: "unreachable", colour: colours.unreachable, value: flagged(flag.unreachable), mark: "ring" },
  ].filter((row) => row.value > 0));
}

// node is null if no node has this key; key is empty if nothing is selected.
export function describeNode(key, node) {
  byId("node-key").textContent = key;
  byId("node-id").textContent = node?.id ?? "";
  byId("node-hint").textContent = hint(key, node);
  fillLegend(byId("node-links"), !node || node.unreachable ? [] : [
    ...roleLegend(node.links),
    { label: "Missing", colour: colours.missing, mark: "dashed", value: node.missing.length },
  ]);
}

function hint(key, node) {
  if (!key) return "Click a node to see its area of interest, quadrants and links.";
  if (!node) return "This node is not in the mesh.";
  const place = `(${node.position.x.toFixed(0)}, ${node.position.y.toFixed(0)})`;
  if (node.unreachable) return `Does not answer. Last known at ${place}.`;
  return [node.activity, `at ${place}`, `AoI ${node.aoi.toFixed(0)} m`, node.ghosts && plural(node.ghosts, "ghost")]
    .filter(Boolean).join(" · ");
}
