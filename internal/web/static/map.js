// The live map of a whole mesh. The selected node is in the address, as #node=KEY, so it can be shared.
import { parameter } from "./address.js";
import { Avatar, keyOf } from "./avatar.js";
import { drawCharts } from "./charts.js";
import { connectControls } from "./controls.js";
import { byId } from "./dom.js";
import { Feed } from "./feed.js";
import { activityColour, colours } from "./palette.js";
import { describeMesh, describeNode, flag } from "./panel.js";
import { Stage } from "./stage.js";

// A little longer than the gap between frames, so that a late one does not stop everybody.
const glide = 1150;

export const stage = new Stage((px, py) => select(stage.pick(px, py)));
const feed = new Feed({ start: greet, frame: showFrame, node: showNode });
let history = [];

const selected = () => keyOf(parameter("node"));
const select = (key) => location.replace(`#node=${key}`);

function greet(start) {
  byId("controls").hidden = !start.controls;
  history = start.history;
}

function showFrame(frame) {
  const tints = frame.activities.map(activityColour);
  const avatars = frame.keys.map((key, i) => {
    const avatar = stage.avatars.get(key) ?? new Avatar(), flags = frame.flags[i];
    avatar.report({ x: frame.centimetres[2 * i] / 100, y: frame.centimetres[2 * i + 1] / 100 }, glide);
    avatar.colour = flags & flag.unreachable ? colours.edge : tints[frame.activity[i]];
    avatar.ring = flags & flag.unreachable ? colours.unreachable : flags & flag.misses ? colours.missing : "";
    avatar.faint = Boolean(flags & flag.joining);
    avatar.cutOff = Boolean(flags & flag.cutOff);
    return avatar;
  });
  stage.avatars = new Map(frame.keys.map((key, i) => [key, avatars[i]]));
  stage.mesh = frame.bindings.map((i) => avatars[i]);
  if (frame.world > 0) stage.camera.world = frame.world;

  if (history.at(-1)?.time_s !== frame.figures.time_s) history.push(frame.figures);
  drawCharts(history);
  describeMesh(frame);
}

function showNode(node) {
  const avatar = (key) => stage.avatars.get(key);
  describeNode(selected(), node);
  stage.focus = node && {
    avatar: avatar(node.key),
    aoi: node.aoi,
    links: node.links.map(({ key, roles }) => ({ to: avatar(key), roles })),
    missing: node.missing.map(avatar),
  };
}

function followSelection() {
  if (!selected()) showNode(null);
  feed.follow(selected());
}

function selectNext() {
  const keys = [...stage.avatars.keys()];
  select(keys[(keys.indexOf(selected()) + 1) % keys.length] ?? "");
}

byId("world").addEventListener("keydown", (event) => {
  if (event.code === "KeyN") selectNext();
  if (event.code === "Escape") select("");
});
byId("zoom-fit").onclick = () => { stage.camera.fitted = true; };
addEventListener("hashchange", followSelection);
connectControls();
followSelection();
