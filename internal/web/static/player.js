// The daemon's page: the world as one node sees it. Events move those in view; the state, asked for
// a few times a second, adds the node itself, its farther neighbours and everybody's roles.
import { Avatar, keyOf } from "./avatar.js";
import { connectChat, showLine } from "./chat.js";
import { getState, listen, setName } from "./daemon.js";
import { byId, fillLegend, plural, warn } from "./dom.js";
import { activityColour, colours, roleLegend } from "./palette.js";
import { refusal } from "./request.js";
import { Stage } from "./stage.js";
import { Steering } from "./steering.js";

const pollEvery = 333; // milliseconds
const glide = 250;
const viewInAoIs = 3.2;

export const stage = new Stage((px, py) => steering.walkTo(stage.camera.worldX(px), stage.camera.worldY(py)));
const me = new Avatar();
const steering = new Steering(me, stage.camera);
const inView = new Set();
let myID = "";

function show({ id, position, velocity, meta }) {
  const avatar = stage.avatars.get(id) ?? new Avatar();
  stage.avatars.set(id, avatar);
  avatar.report(position, glide, velocity);
  avatar.faint = !inView.has(id);
  if (meta) dress(avatar, meta);
}

function dress(avatar, { name = "", activity = "" }) {
  avatar.label = name.slice(0, byId("name").maxLength);
  avatar.colour = activityColour(activity);
}

function speaker(id) {
  const avatar = stage.avatars.get(id);
  return { key: keyOf(id), name: avatar?.label || keyOf(id), colour: avatar?.colour ?? colours.text };
}

function showState(state) {
  const { id, world, neighbors } = state;
  warn("daemon", state.ready ? "" : "This node has not joined a mesh yet.");
  if (!world) return;

  stage.camera.world = world.size;
  if (!myID) stage.camera.span(viewInAoIs * world.aoi);
  if (id !== myID) byId("name").value ||= state.meta.name ?? "";
  myID = id;
  if (!steering.leading) me.report(state.position, glide, state.velocity);
  dress(me, state.meta);

  const kept = new Set([...inView, ...neighbors.map((neighbor) => neighbor.id)]);
  for (const known of stage.avatars.keys()) if (!kept.has(known)) stage.avatars.delete(known);
  stage.avatars.set(id, me);
  for (const neighbor of neighbors) if (!inView.has(neighbor.id)) show(neighbor);

  const links = neighbors.map((neighbor) => ({ to: stage.avatars.get(neighbor.id), roles: neighbor.roles }));
  stage.followed = me;
  stage.focus = { avatar: me, aoi: world.effective_aoi, links, missing: [] };
  describe(state, links);
}

function describe({ player, players, position }, links) {
  byId("summary").textContent = [
    players > 1 && `player ${player}`,
    keyOf(myID),
    `at (${position.x.toFixed(0)}, ${position.y.toFixed(0)})`,
    `${plural(inView.size, "player")} in view`,
  ].filter(Boolean).join("  ·  ");
  fillLegend(byId("links"), roleLegend(links));
  fillLegend(byId("near"), [...inView].map((id) => {
    const { x, y } = stage.avatars.get(id), { name, colour } = speaker(id);
    return { label: name, colour, value: `${Math.hypot(x - me.x, y - me.y).toFixed(0)} m` };
  }));
}

async function poll() {
  if (!document.hidden) await getState().then(showState).catch((error) => warn("daemon", `No news from the daemon: ${error.message}`));
  setTimeout(poll, pollEvery);
}

byId("naming").onsubmit = (event) => {
  event.preventDefault();
  byId("world").focus({ preventScroll: true });
  setName(byId("name").value.trim()).then(() => warn("name", ""), (error) => warn("name", `Cannot set the name: ${error.message}`));
};

listen({
  enter(event) {
    inView.add(event.id);
    show(event);
  },
  move: show,
  leave: ({ id }) => inView.delete(id),
  // Only UTF-8 has text, and the game traffic of bots never is.
  message: ({ id, text }) => text && showLine(speaker(id), text),
  // The page sends only moves over the socket.
  error: ({ error, status }) => steering.refuse(refusal(status, error)),
  reset() {
    inView.clear();
    steering.halt();
  },
});
connectChat(() => speaker(myID));
poll();
