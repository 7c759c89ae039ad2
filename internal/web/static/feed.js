import { token, tokenHint, withQuery } from "./address.js";
import { warn } from "./dom.js";

const patience = 5000; // milliseconds without a frame before the page says so and connects again

// Feed follows the server's events: "start" once per connection, then "frame" and "node" each second.
export class Feed {
  #handlers;
  #source = null;
  #selected = "";
  #watchdog = 0;

  constructor(handlers) {
    this.#handlers = handlers;
    // A hidden tab lets go of the feed, so the server does no work for it.
    document.addEventListener("visibilitychange", () => this.follow(this.#selected));
  }

  // Connects, asking for the links of the node with this key, if any.
  follow(key) {
    this.#selected = key;
    this.#source?.close();
    clearTimeout(this.#watchdog);
    if (document.hidden) return;

    this.#source = new EventSource(withQuery("feed", { node: key, token }));
    for (const [name, handle] of Object.entries(this.#handlers)) {
      this.#source.addEventListener(name, (event) => handle(JSON.parse(event.data)));
    }
    this.#source.addEventListener("frame", () => {
      warn("feed", "");
      this.#expectFrame();
    });
    this.#source.onerror = () => warn("feed", this.#source.readyState === EventSource.CLOSED
      ? `The server refused the feed: it has too many viewers, or the mesh is private. ${tokenHint}`
      : "The feed is lost, so the map is out of date. Reconnecting…");
    this.#expectFrame();
  }

  #expectFrame() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => {
      if (this.#source.readyState === EventSource.OPEN) warn("feed", "No new figures are arriving, so the map is out of date.");
      this.follow(this.#selected);
    }, patience);
  }
}
