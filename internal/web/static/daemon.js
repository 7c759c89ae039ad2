// The daemon's public API, as /v1/openapi.yaml describes it, for the player that ?player= names.
import { parameter, token, withQuery } from "./address.js";
import { request } from "./request.js";

const retry = 1000; // milliseconds
const player = parameter("player");

export const getState = () => request("GET", "v1/state", { player });
export const setName = (name) => request("PATCH", "v1/meta", { player }, { name: name || null });
export const say = (text) => request("POST", "v1/messages", { player }, { text });

let socket;

// Moves go over the socket, because the daemon stops an avatar when the socket that steers it closes.
// Returns whether the move was sent. A refusal comes back as an "error" event.
export function move(position, velocity) {
  if (socket.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify({ type: "move", ...position, velocity }));
  return true;
}

// Calls the handler named by each event's type, and handlers.reset whenever the stream breaks off.
export function listen(handlers) {
  const address = new URL(withQuery("v1/events", { player, token }), location);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    // A new stream starts with everyone in view, which mends whatever was dropped.
    if (event.type === "overflow") socket.close();
    handlers[event.type]?.(event);
  };
  socket.onclose = () => {
    handlers.reset();
    setTimeout(listen, retry, handlers);
  };
}
