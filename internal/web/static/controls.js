import { byId, warn } from "./dom.js";
import { request } from "./request.js";

const share = () => ({ share: byId("share").value });
const actions = { crash: share, partition: share, heal: () => ({}), add: () => ({ nodes: 25 }) };

// Makes the swarm's buttons work. A refusal is shown with the server's reason.
export function connectControls() {
  for (const [action, parameters] of Object.entries(actions)) {
    const button = byId(action);
    button.onclick = async () => {
      button.disabled = true;
      try {
        await request("POST", `control/${action}`, parameters());
        warn("control", "");
      } catch (error) {
        warn("control", `Cannot ${action}: ${error.message}`);
      }
      button.disabled = false;
    };
  }
}
